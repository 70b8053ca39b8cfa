#include <cblas.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "blas/modelled_call.hpp"
#include "flow/fixtures.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace ferry::test {
namespace {

using blas::diagonal;
using blas::side;
using blas::transpose;
using blas::triangle;

class square {
 public:
  explicit square(index_t side, std::uint64_t seed = 1)
      : n(static_cast<int>(side)), values(static_cast<std::size_t>(side * side)) {
    dice roll{seed};
    for (double& each : values) each = roll.real();
  }
  data<double, 2> in(flow& flow, std::string_view name) {
    return flow.adopt(name, view<double, 2>(values.data(), {n, n}, layout::column_major));
  }
  double* at(index_t i, index_t j) { return values.data() + i + j * n; }

  int n;
  std::vector<double> values;
};

auto is_near(const square& expected) { return testing::Pointwise(testing::DoubleNear(1e-11), expected.values); }

using dense_calls = on_each_backend;
FERRY_TEST_ON(dense_calls, backend::host, backend::emulated, backend::cuda);

TEST_P(dense_calls, equal_their_definitions_in_every_precision_and_form) {
  flow flow{GetParam() == backend::host ? host_only() : with_device(target())};
  for_each_seed(16, [&](dice& roll) {
    for (const std::string_view routine : dense_routines)
      for (const char type : {'s', 'd', 'c', 'z'})
        check_random_call(roll, flow, routine, type, {.options = {.tile = roll.between(3, 8), .on = target()}});
  });
}

TEST(dense_calls_on_devices, that_are_several_and_too_small_equal_their_definitions) {
  std::uint64_t evictions = 0;
  for_each_seed(3, [&](dice& roll) {
    std::vector<device> devices;
    for (index_t left = roll.between(1, 3); left > 0; --left)
      devices.push_back(make_emulated_device({.seed = static_cast<std::uint64_t>(left)}));
    flow flow{{.devices = devices, .device_memory = 12 * 1024, .workers = 2}};
    for (const std::string_view routine : dense_routines)
      check_random_call(roll, flow, routine, 'z', {.longest_side = 40, .options = {.tile = 8}});
    for (const device& each : devices) evictions += each.statistics().evictions;
  });
  EXPECT_GT(evictions, 0U);
}

#if defined(FERRY_TEST_CLBLAST)

/// CLBlast takes seconds to build each routine in each precision, so only a soak covers them all.
TEST(dense_calls_on_opencl, equal_their_definitions) {
  const device on = opencl_device();
  const bool is_soak = seeds(2).size() > 2 || gpu_is_required();
  std::vector<std::string_view> routines{"gemm", "gemmt", "gemv", "trsm", "potrf"};
  if (is_soak) routines.assign(dense_routines.begin(), dense_routines.end());
  flow flow{with_device(on)};
  for_each_seed(is_soak ? 6 : 12, [&](dice& roll) {
    for (const std::string_view routine : routines)
      for (const char type : std::string_view{is_soak ? "sdcz" : "d"})
        check_random_call(roll, flow, routine, type, {.options = {.tile = 8, .on = on}});
  });
  EXPECT_GT(on.statistics().tasks, 0U);
}

#endif

TEST(dense_calls_in_a_chain, wait_for_nothing_and_leave_their_blocks_on_the_device) {
  const device on = make_emulated_device();
  square whole{32}, expected{32};
  flow flow{with_device(on)};
  const data<double, 2> all = whole.in(flow, "all");
  const gate submitted;
  flow.task("slow", updates(all)).run([submitted](auto /*all*/) { EXPECT_TRUE(submitted.pass()); });
  const range first{0, 16}, second{16, 32};
  const blas::options small{.tile = 8};
  blas::gemm(flow, 1.0, all.slice(first, first), all.slice(first, first), 1.0, all.slice(second, first), small);
  blas::trmm(flow, side::right, triangle::upper, transpose::no, diagonal::unit, 0.5, all.slice(first, first),
             all.slice(second, first), small);
  blas::syrk(flow, triangle::lower, transpose::no, -1.0, all.slice(second, first), 1.0, all.slice(second, second),
             small);
  submitted.open();
  flow.wait_for_tasks();
  EXPECT_EQ(on.statistics().bytes_in, (4 + 4 + 3) * 64 * sizeof(double));
  EXPECT_EQ(on.statistics().bytes_out, 0U);
  flow.wait();

  double *a = expected.at(0, 0), *b = expected.at(16, 0);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 16, 16, 16, 1, a, 32, a, 32, 1, b, 32);
  cblas_dtrmm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasUnit, 16, 16, 0.5, a, 32, b, 32);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, 16, 16, -1, b, 32, 1, expected.at(16, 16), 32);
  EXPECT_THAT(whole.values, is_near(expected));
}

TEST(dense_calls_on_a_triangle, move_only_its_tiles) {
  constexpr std::size_t tile_bytes = 64 * sizeof(double);
  const device on = make_emulated_device();
  square first{32}, second{32}, third{32};
  flow flow{with_device(on)};
  const data<double, 2> a = first.in(flow, "a"), b = second.in(flow, "b"), c = third.in(flow, "c");
  blas::symm(flow, side::left, triangle::upper, 1.0, a, b, 0.0, c, {.tile = 8});
  flow.wait();
  EXPECT_EQ(on.statistics().bytes_in, (10 + 16) * tile_bytes);
  blas::syrk(flow, triangle::lower, transpose::no, 1.0, a, 1.0, c, {.tile = 8});
  flow.wait();
  EXPECT_EQ(on.statistics().bytes_out, (16 + 10) * tile_bytes);
}

TEST(a_product, that_fits_starts_on_most_tiles_before_their_old_values_are_there) {
  const device on = make_emulated_device();
  square left{32, 1}, right{32, 2}, sum{32, 3}, expected{32, 3};
  flow flow{with_device(on)};
  const data<double, 2> a = left.in(flow, "a"), b = right.in(flow, "b"), c = sum.in(flow, "c");
  flow.task("slow", updates(c)).run([&flow](auto /*c*/) {
    const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds{30};
    while (flow.progress().finished < 3 * 3 * 4 && std::chrono::steady_clock::now() < patience)
      std::this_thread::yield();
    EXPECT_GE(flow.progress().finished, 3U * 3 * 4);
  });
  blas::gemm(flow, 2.0, a, b, -1.0, c, {.tile = 8});
  flow.wait();
  EXPECT_EQ(on.statistics().bytes_in, 3 * 32 * 32 * sizeof(double));
  EXPECT_EQ(on.statistics().bytes_out, 32 * 32 * sizeof(double));
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 32, 32, 32, 2, left.at(0, 0), 32, right.at(0, 0), 32, -1,
              expected.at(0, 0), 32);
  EXPECT_THAT(sum.values, is_near(expected));
}

TEST(a_product, that_is_recorded_keeps_no_memory_of_its_own) {
  const device on = make_emulated_device();
  square left{32, 1}, sum{32, 2};
  flow flow{with_device(on, 5 * 32 * 32 * sizeof(double))};
  const data<double, 2> a = left.in(flow, "a"), c = sum.in(flow, "c");
  flow.replay(flow.record([&] {
    for (int call = 0; call < 10; ++call) blas::gemm(flow, 1.0, a, a, 1.0, c, {.tile = 8});
  }));
  flow.wait();
  EXPECT_EQ(on.statistics().bytes_out, 32 * 32 * sizeof(double));
}

TEST(a_product, that_is_too_large_writes_each_tile_back_once_and_reads_few_again) {
  constexpr std::size_t tile_bytes = 256 * sizeof(double);
  const device on = make_emulated_device();
  square left{128, 1}, right{128, 2}, sum{128, 3}, expected{128, 3};
  flow flow{with_device(on, 48 * tile_bytes)};
  blas::gemm(flow, 2.0, left.in(flow, "a"), right.in(flow, "b"), -1.0, sum.in(flow, "c"), {.tile = 16});
  flow.wait();
  EXPECT_EQ(on.statistics().bytes_out, 64 * tile_bytes);
  EXPECT_LE(on.statistics().bytes_in, 5 * 64 * tile_bytes);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 128, 128, 128, 2, left.at(0, 0), 128, right.at(0, 0), 128, -1,
              expected.at(0, 0), 128);
  EXPECT_THAT(sum.values, is_near(expected));
}

TEST(dense_calls_with_a_beta_of_zero, take_an_output_that_was_never_written_and_can_be_replayed) {
  flow flow{with_device(make_emulated_device())};
  std::vector<double> column{1, 2, 3};
  const auto a = flow.adopt("a", view<double, 2>(column.data(), {3, 1}));
  const auto half = flow.create<double, 2>("half", {3, 3});
  const recording update = flow.record(
      [&] { blas::gemmt(flow, triangle::lower, transpose::no, transpose::yes, 1.0, a, a, 0.0, half, {.tile = 2}); });
  for (const double last : {3, 5}) {
    column[2] = last;
    flow.replay(update);
    EXPECT_EQ(flow.fetch(half).get()(2, 2), last * last);
    flow.wait();
  }
}

TEST(dense_calls_that_make_no_sense, are_refused_with_the_names_of_their_matrices) {
  flow flow{host_only()};
  const auto a = flow.create<double, 2>("a", {2, 3});
  const auto b = flow.create<double, 2>("b", {4, 5});
  const auto c = flow.create<double, 2>("c", {2, 5});
  const auto z = flow.create<std::complex<float>, 2>("z", {4, 4});
  const auto x = flow.create<double>("x", {4});
  EXPECT_THAT([&] { blas::gemm(flow, 1.0, a, b, 0.0, c); },
              fails_with(R"(gemm needs "b" to be 3 x 5 to match "a", but it is 4 x 5)"));
  EXPECT_THAT([&] { blas::gemm(flow, 1.0, a, {}, 0.0, c); }, fails_with("no data"));
  EXPECT_THAT([&] { blas::syrk(flow, triangle::lower, transpose::no, 1.0, a, 0.0, c); }, fails_with("square", "\"c\""));
  EXPECT_THAT([&] { blas::gemv(flow, transpose::no, 1.0, b, x, 0.0, x); }, fails_with("\"x\" to be of length 5"));
  EXPECT_THAT([&] { blas::gemm(flow, 1.0F, z, z, 0.0F, z); }, fails_with("overlap in \"z\""));
  EXPECT_THAT([&] { blas::herk(flow, triangle::lower, transpose::yes, 1.0F, z, 0.0F, z); },
              fails_with("transpose::conjugate"));
  EXPECT_THAT([&] { blas::pptrf(flow, triangle::lower, x); }, fails_with("\"x\"", "length 4"));
  EXPECT_EQ(flow.progress().submitted, 0U);
}

TEST(dense_calls_with_scratch, leave_out_a_device_that_has_no_room_for_it) {
  const device small = make_emulated_device();
  square left{32}, half{32};
  flow flow{with_device(small, 3 * 1024 * sizeof(double))};
  const data<double, 2> a = left.in(flow, "a");
  blas::gemmt(flow, triangle::lower, transpose::no, transpose::no, 1.0, a, a, 0.0, half.in(flow, "c"), {.tile = 32});
  flow.wait();
  EXPECT_NEAR(*half.at(1, 0), cblas_ddot(32, left.at(1, 0), 32, left.at(0, 0), 1), 1e-12);
  EXPECT_EQ(small.statistics().tasks, 0U);
}

}  // namespace
}  // namespace ferry::test
