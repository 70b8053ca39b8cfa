// Back ends for which Ferry has no BLAS.
#include <ferry/blas.hpp>

#include "flow/fixtures.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

using a_device_without_a_blas = on_each_backend;
FERRY_TEST_ON(a_device_without_a_blas, backend::hip, backend::sycl);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(a_device_without_a_blas);

TEST_P(a_device_without_a_blas, takes_no_tiles_and_gives_up_its_data) {
  flow flow{with_device(target())};
  const auto a = flow.create<double, 2>("a", {3, 3}), c = flow.create<double, 2>("c", {3, 3});
  const auto x = flow.create<double>("x", {3});
  flow.task("fill", writes(a), writes(x)).on(target()).run([](queue& on, view<double, 2> matrix, view<double> vector) {
    fill(on, matrix, 2.0);
    fill(on, vector, 1.0);
  });
  flow.wait_for_tasks();
  const std::uint64_t tasks = target().statistics().tasks;
  blas::gemm(flow, 1.0, a, a, 0.0, c, {.tile = 2});
  blas::scal(flow, 3.0, x);
  flow.wait_for_tasks();
  EXPECT_EQ(target().statistics().tasks, tasks);
  EXPECT_EQ(flow.fetch(c).get()(2, 1), 12);
  EXPECT_EQ(flow.fetch(x).get()(2), 3);
  EXPECT_THAT([&] { blas::gemm(flow, 1.0, a, a, 0.0, c, {.on = target()}); }, fails_with("no BLAS for"));
  EXPECT_THAT([&] { blas::scal(flow, 3.0, x, {.on = target()}); }, fails_with("no BLAS for"));
}

}  // namespace
}  // namespace ferry::test
