#include "backends/gpu/strided_copy.hpp"

#include <algorithm>

#include "backends/strided_write.hpp"

namespace ferry::detail::gpu {
namespace {

constexpr unsigned threads_per_block = 256;
constexpr std::uint64_t most_blocks = 1U << 16U;

template <class Write>
__global__ void write_words(std::uint64_t words, const Write write) {
  for (std::uint64_t word = blockIdx.x * blockDim.x + threadIdx.x; word < words; word += gridDim.x * blockDim.x)
    write(word);
}

struct launch_on {
  template <class Write>
  cudaError_t operator()(std::uint64_t words, Write write) const {
    const auto blocks =
        static_cast<unsigned>(std::min(most_blocks, (words + threads_per_block - 1) / threads_per_block));
    void* arguments[] = {&words, &write};
    return cudaLaunchKernel(reinterpret_cast<const void*>(write_words<Write>), blocks, threads_per_block, arguments, 0,
                            stream);
  }

  cudaStream_t stream;
};

}  // namespace

cudaError_t launch_strided_copy(const transfer& what, cudaStream_t stream) {
  return write_strided(what, from_memory{}, 0, launch_on{stream});
}

cudaError_t launch_fill(const transfer& where, const pattern& value, cudaStream_t stream) {
  return write_strided(where, from_pattern{value}, value.size, launch_on{stream});
}

}  // namespace ferry::detail::gpu
