// Matrices at addresses that a vendor's BLAS cannot take.
#include <algorithm>
#include <complex>
#include <vector>

#include <ferry/blas.hpp>

#include "device/device_state.hpp"
#include "flow/fixtures.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

using tiles_on_cuda = with_cuda;

TEST_F(tiles_on_cuda, that_are_aligned_only_as_cpp_needs_are_refused_and_lose_no_device) {
  using number = std::complex<double>;
  const buffer memory{gpu(), 5 * sizeof(number)};
  const view<number, 2> shifted(reinterpret_cast<number*>(memory.data<double>() + 1), {2, 2});
  flow flow{with_device(gpu())};
  const data<number, 2> a = flow.adopt("a", shifted);
  blas::gemm(flow, 1.0, a, a, 0.0, flow.create<number, 2>("c", {2, 2}), {.on = gpu()});
  EXPECT_THAT([&] { flow.wait(); }, fails_with("gemm on CUDA", "multiple of 16 bytes"));
  EXPECT_FALSE(gpu().lost());
}

#if defined(FERRY_TEST_CLBLAST)

/// Squares a matrix, which starts `skipped` bytes into a buffer, into the columns beside it.
void check_square_at(const device& on, const buffer& memory, std::size_t skipped) {
  const view<float, 2> both(reinterpret_cast<float*>(memory.data<std::byte>() + skipped), {2, 4}, layout::column_major,
                            3);
  std::vector<float> values{1, 2, 3, 4, 1, 1, 1, 1};
  const view<float, 2> on_host(values.data(), {2, 4}, layout::column_major);
  queue copying{on};
  copy(copying, both, on_host);
  {
    flow flow{with_device(on)};
    const data<float, 2> all = flow.adopt("all", both), a = all.slice({0, 2}, {0, 2});
    blas::gemm(flow, 1.0F, a, a, 1.0F, all.slice({0, 2}, {2, 4}), {.on = on});
    flow.wait();
  }
  copy(copying, on_host, both);
  EXPECT_THAT(values, testing::ElementsAre(1, 2, 3, 4, 8, 11, 16, 23));
}

/// A device whose buffers are smaller than that reach tests only the end of its largest one.
TEST(tiles_on_opencl, are_right_beyond_the_reach_of_an_int_and_at_any_alignment) {
  const device on = opencl_device();
  constexpr std::size_t reach = sizeof(float) << 31U;
  const buffer memory{on, std::min(reach + 256, on.state().description().largest_allocation)};
  check_square_at(on, memory, memory.size() - 11 * sizeof(float));
  check_square_at(on, memory, 2);
}

#endif

}  // namespace
}  // namespace ferry::test
