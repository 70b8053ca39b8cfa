// Matrices at addresses that a vendor's BLAS cannot take.
#include <algorithm>
#include <complex>
#include <vector>

#include <ferry/blas.hpp>
#include <ferry/ferry.hpp>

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

using narrow = std::complex<float>;

/// y += A x, for four columns that start `skipped` bytes into a buffer.
void check_product_at(const device& on, const buffer& memory, std::size_t skipped) {
  const view<narrow, 2> all(reinterpret_cast<narrow*>(memory.data<std::byte>() + skipped), {2, 4}, layout::column_major,
                            3);
  std::vector<narrow> values{1, 2, 3, 4, 1, 2, 1, 1};
  const view<narrow, 2> on_host(values.data(), {2, 4}, layout::column_major);
  queue copying{on};
  copy(copying, all, on_host);
  {
    flow flow{with_device(on)};
    blas::gemv(flow, blas::transpose::no, 1, flow.adopt("a", all.slice({0, 2}, {0, 2})),
               flow.adopt("x", subview(all, full_extent, 2)), 1, flow.adopt("y", subview(all, full_extent, 3)),
               {.on = on});
    flow.wait();
  }
  copy(copying, on_host, all);
  EXPECT_EQ(values, (std::vector<narrow>{1, 2, 3, 4, 1, 2, 8, 11}));
}

/// A device whose buffers are smaller than that reach tests only the end of its largest one.
TEST(tiles_on_opencl, are_right_beyond_the_reach_of_an_int_and_at_any_alignment) {
  const device on = opencl_device();
  constexpr std::size_t reach = sizeof(narrow) << 31U;
  const buffer memory{on, std::min(reach + 256, on.state().description().largest_allocation)};
  check_product_at(on, memory, memory.size() - 11 * sizeof(narrow));
  check_product_at(on, memory, alignof(narrow));
}

#endif

}  // namespace
}  // namespace ferry::test
