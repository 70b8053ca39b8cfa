// Launches on SYCL. The functions are those of launch_by_runtime.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include <ferry/array/loops/grid.hpp>
#include <ferry/backends/sycl/handles.hpp>

namespace ferry::detail {
inline namespace FERRY_DETAIL_COMPILER {

/// Gives a kernel the bytes of a value, as CUDA does. SYCL would refuse one that holds an array, for its destructor.
template <class T>
class alignas(T) bytes_of {
 public:
  explicit bytes_of(const T& value) { std::memcpy(bytes_, static_cast<const void*>(&value), sizeof(T)); }
  [[nodiscard]] const T& get() const { return *reinterpret_cast<const T*>(bytes_); }

  /// A bit for each of the first words of 8 bytes, set if the word is 1.
  [[nodiscard]] std::uint64_t ones() const {
    std::uint64_t found = 0;
    for (std::size_t i = 0; i < words; ++i) found |= std::uint64_t{std::memcmp(bytes_ + 8 * i, &one, 8) == 0} << i;
    return found;
  }

  /// The same value, if the bits are among those of ones().
  [[nodiscard]] bytes_of with_ones(std::uint64_t bits) const {
    bytes_of same = *this;
#pragma unroll
    for (std::size_t i = 0; i < words; ++i)
      if ((bits >> i & 1U) != 0) __builtin_memcpy(same.bytes_ + 8 * i, &one, 8);
    return same;
  }

 private:
  static constexpr std::size_t words = std::min<std::size_t>(sizeof(T) / 8, 64);
  static constexpr std::uint64_t one = 1;

  unsigned char bytes_[sizeof(T)];
};

constexpr std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char each : text) hash = (hash ^ static_cast<unsigned char>(each)) * 0x100000001b3U;
  return hash;
}

#if !defined(FERRY_OBJECT_FILE)  // which ferry_kernel_sources defines, since one source may be built twice
#define FERRY_OBJECT_FILE __BASE_FILE__
#endif

/// DPC++ finds a kernel by its name alone, which is the same for the lambdas of two files' private functions of one
/// name. As a template argument, this becomes part of that name.
using this_file = std::integral_constant<std::uint64_t, hash_of(FERRY_OBJECT_FILE)>;

inline ::sycl::nd_range<3> range_of(const grid_shape& shape) {
  const ::sycl::range<3> threads{shape.threads.z, shape.threads.y, shape.threads.x};
  return {::sycl::range<3>{shape.blocks.z, shape.blocks.y, shape.blocks.x} * threads, threads};
}

template <class Commands>
void submit_to_sycl(queue& on, std::string_view label, const Commands& commands) {
  try {
    sycl_queue_of(on).submit(commands);
  } catch (const ::sycl::exception& cause) {
    throw_launch_failure(on, label, cause.what());
  }
}

template <auto Entry, class... Values, class = this_file>
void launch_on_gpu(queue& on, std::string_view label, const grid_shape& shape, const Values&... values) {
  submit_to_sycl(on, label, [&](::sycl::handler& commands) {
    commands.parallel_for(range_of(shape),
                          [... kept = bytes_of<Values>{values}](::sycl::nd_item<3>) { Entry(kept.get()...); });
  });
}

template <class Body, class = this_file>
void launch_with_scratch(queue& on, std::string_view label, const grid_shape& shape, const Body& body) {
  submit_to_sycl(on, label, [&](::sycl::handler& commands) {
    const ::sycl::local_accessor<scratch_line> lines{shape.scratch_bytes / sizeof(scratch_line) + 1, commands};
    commands.parallel_for(range_of(shape), [kept = bytes_of<Body>{body}, lines](::sycl::nd_item<3>) {
      kept.get()(reinterpret_cast<std::byte*>(&lines[0]));
    });
  });
}

template <class Body>
block_limits limits_with_scratch(queue& on, std::string_view /*label*/, std::size_t /*scratch_bytes*/) {
  namespace about = ::sycl::info::device;
  const ::sycl::device gpu = sycl_queue_of(on).get_device();
  // A kernel's own limits are known only once it is built, so these leave room for what its reductions need.
  constexpr std::size_t kept_back = 8192;
  return {static_cast<int>(std::min<std::size_t>(gpu.get_info<about::max_work_group_size>(), block_threads)),
          gpu.get_info<about::local_mem_size>() - kept_back};
}

}  // namespace FERRY_DETAIL_COMPILER
}  // namespace ferry::detail
