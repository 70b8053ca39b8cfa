// The kernel that carries out any copy or fill on CUDA, HIP and SYCL.
#pragma once

#include <cstdint>

#include <ferry/core/compiler.hpp>

#include "device/pattern.hpp"
#include "device/transfer.hpp"

namespace ferry::detail {

struct alignas(16) wide_word {
  std::uint64_t halves[2];
};

struct from_memory {
  template <class Word>
  FERRY_DETAIL_DEVICE Word load(const std::byte* from, index_t /*place_in_run*/) const {
    return *reinterpret_cast<const Word*>(from);
  }
};

struct from_pattern {
  template <class Word>
  FERRY_DETAIL_DEVICE Word load(const std::byte* /*from*/, index_t place_in_run) const {
    const auto* words = reinterpret_cast<const Word*>(value.bytes);
    return value.size == sizeof(Word) ? words[0]
                                      : words[place_in_run % static_cast<index_t>(value.size / sizeof(Word))];
  }

  pattern value;
};

/// Writes one word. Axis 0 of `what` counts words. Index is 32 bits wide when it can be, since the divisions dominate.
template <class Word, class Index, class Source>
struct strided_write {
  FERRY_DETAIL_DEVICE void operator()(std::uint64_t word) const {
    auto rest = static_cast<Index>(word);
    std::byte* to = what.to;
    const std::byte* from = what.from;
    index_t place_in_run = 0;
#pragma unroll
    for (int a = 0; a < transfer::max_axes; ++a) {
      const bool is_last = a + 1 == what.rank;
      const auto extent = static_cast<Index>(what.axes[a].extent);
      const auto at = static_cast<index_t>(is_last ? rest : rest % extent);
      if (a == 0) place_in_run = at;
      to += at * what.axes[a].to_stride;
      from += at * what.axes[a].from_stride;
      if (is_last) break;
      rest /= extent;
    }
    *reinterpret_cast<Word*>(to) = source.template load<Word>(from, place_in_run);
  }

  transfer what;
  Source source;
};

template <class Word, class Source, class Launch>
auto write_in_words(transfer what, const Source& source, const Launch& launch) {
  constexpr auto size = static_cast<index_t>(sizeof(Word));
  const std::uint64_t words = what.bytes() / sizeof(Word);
  what.axes[0] = {what.axes[0].extent / size, size, size};
  if (words <= UINT32_MAX) return launch(words, strided_write<Word, std::uint32_t, Source>{what, source});
  return launch(words, strided_write<Word, std::uint64_t, Source>{what, source});
}

/// Calls `launch(words, write)`, which must enqueue `write(word)` for each. Uses the widest word that divides every
/// address, and `bits`.
template <class Source, class Launch>
auto write_strided(const transfer& what, const Source& source, std::uintptr_t bits, const Launch& launch) {
  bits |= reinterpret_cast<std::uintptr_t>(what.to) | reinterpret_cast<std::uintptr_t>(what.from) | what.run();
  for (int a = 1; a < what.rank; ++a)
    bits |= static_cast<std::uintptr_t>(what.axes[a].to_stride) | static_cast<std::uintptr_t>(what.axes[a].from_stride);
  if (bits % 16 == 0) return write_in_words<wide_word>(what, source, launch);
  if (bits % 8 == 0) return write_in_words<std::uint64_t>(what, source, launch);
  if (bits % 4 == 0) return write_in_words<std::uint32_t>(what, source, launch);
  return write_in_words<std::uint8_t>(what, source, launch);
}

}  // namespace ferry::detail
