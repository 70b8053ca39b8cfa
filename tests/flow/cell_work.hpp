// The one computation that all tasks of a random program do. Every byte that it writes depends on all that it has read.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include <ferry/ferry.hpp>

namespace ferry::test {

/// A view without its type.
struct cells {
  std::uint8_t* data = nullptr;
  index_t element_size = 0;
  index_t extents[4] = {1, 1, 1, 1};
  index_t strides[4] = {};

  template <class T, int N>
  static cells of(const view<T, N>& typed) {
    // NOLINTNEXTLINE(*-const-cast)
    cells result{reinterpret_cast<std::uint8_t*>(const_cast<std::remove_const_t<T>*>(typed.data())), sizeof(T)};
    for (int d = 0; d < N; ++d) {
      result.extents[d] = typed.extent(d);
      result.strides[d] = typed.stride(d);
    }
    return result;
  }

  template <class Visitor>
  FERRY_KERNEL void for_each_byte(Visitor visitor) const {
    for (index_t i = 0; i < extents[0]; ++i)
      for (index_t j = 0; j < extents[1]; ++j)
        for (index_t k = 0; k < extents[2]; ++k)
          for (index_t l = 0; l < extents[3]; ++l)
            for (index_t byte = 0; byte < element_size; ++byte)
              visitor(data[(i * strides[0] + j * strides[1] + k * strides[2] + l * strides[3]) * element_size + byte]);
  }
};

struct cell_work {
  static constexpr int most_parts = 4;

  struct part {
    cells where;
    bool reads = false;
    bool writes = false;
    bool adds = false;  ///< then it does neither, and the result does not depend on the order of tasks
  };

  /// Takes the parts in turn, so that it sees how overlapping ones alias.
  FERRY_KERNEL void operator()(index_t /*only*/ = 0) const {
    std::uint64_t state = seed;
    for (int p = 0; p < count; ++p) {
      parts[p].where.for_each_byte([&](std::uint8_t& byte) {
        state = (state + (parts[p].reads ? byte : 1U)) * 6364136223846793005U + 1;
        if (parts[p].writes) byte = static_cast<std::uint8_t>(state >> 56U);
        if (parts[p].adds) add_to(byte, static_cast<std::uint8_t>(state >> 56U));
      });
    }
  }

  /// Only the threads of the host and of emulated devices add atomically.
  FERRY_KERNEL static void add_to(std::uint8_t& byte, std::uint8_t term) {
#if defined(FERRY_DETAIL_DEVICE_PASS)
    byte += term;
#else
    std::atomic_ref{byte}.fetch_add(term, std::memory_order_relaxed);
#endif
  }

  std::uint64_t seed = 0;
  int count = 0;
  part parts[most_parts];
};

/// As a kernel, on any back end.
void enqueue_work(queue& on, const cell_work& work);

}  // namespace ferry::test
