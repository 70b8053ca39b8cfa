#include <cblas.h>

#include <cmath>

#include "rows.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

using testing::ElementsAre;

class vector_operations : public on_each_blas {};

TEST_P(vector_operations, agree_with_the_hosts_blas_on_strided_vectors_in_any_blocks) {
  flow flow = make_flow();
  for_each_seed(12, [&](dice& roll) {
    const int n = static_cast<int>(roll.between(0, roll.one_in(3) ? 3 : 3000));
    const int step = static_cast<int>(roll.between(1, 3));
    const blas::options given{.tile = roll.one_in(2) ? 0 : roll.between(n / 8, n)};
    numbers x = whole_numbers(roll, n * step);
    numbers y = whole_numbers(roll, n);
    numbers expected_x = x;
    numbers expected_y = y;
    const data<double> own_x = flow.adopt("x", view<double>(x.data(), {n}, indices<1>{step}));
    const data<double> own_y = flow.adopt("y", y);
    const data<double> scalars = data_of(flow, "scalars", {6, 2, poison, poison});
    const auto at = [&](index_t k) { return scalars.slice({k, k + 1}); };

    blas::axpy(flow, -blas::quotient(at(0), at(1)), own_x, own_y, given);
    cblas_daxpy(n, -3, expected_x.data(), step, expected_y.data(), 1);
    blas::scal(flow, blas::reciprocal(at(1)), own_x, given);
    cblas_dscal(n, 0.5, expected_x.data(), step);
    blas::axpby(flow, 4.0, own_x, at(0), own_y, given);
    cblas_daxpby(n, 4, expected_x.data(), step, 6, expected_y.data(), 1);
    blas::dot(flow, own_x, own_y, at(2), given);
    const double product = cblas_ddot(n, expected_x.data(), step, expected_y.data(), 1);
    blas::copy(flow, own_y, own_x, given);
    cblas_dcopy(n, expected_y.data(), 1, expected_x.data(), step);
    blas::nrm2(flow, own_x, at(3), given);
    const double norm = cblas_dnrm2(n, expected_y.data(), 1);
    flow.wait();

    EXPECT_EQ(x, expected_x);
    EXPECT_EQ(y, expected_y);
    EXPECT_THAT(values_of(flow, scalars), ElementsAre(6, 2, product, testing::DoubleEq(norm)));
  });
}

TEST_P(vector_operations, drop_a_term_whose_factor_is_zero) {
  flow flow = make_flow();
  const data<double> zero = data_of(flow, "zero", {0});
  const data<double> x = data_of(flow, "x", {1, 2});
  const data<double> y = data_of(flow, "y", {poison, poison});
  blas::axpy(flow, zero, y, x);
  blas::axpby(flow, 3.0, x, zero, y);
  EXPECT_THAT(values_of(flow, y), ElementsAre(3, 6));
}

TEST_P(vector_operations, find_a_norm_at_any_scale_and_keep_nan) {
  flow flow = make_flow();
  const data<double> result = flow.create<double>("result", {1});
  const auto norm_of = [&](const numbers& x) {
    blas::nrm2(flow, data_of(flow, "x", x), result);
    return values_of(flow, result).front();
  };
  for (const double scale : {0x1p-1070, 1e-200, 0x1.4p-482, 1.0, 0x1.4p478, 1e200, 3e307})
    EXPECT_DOUBLE_EQ(norm_of({3 * scale, 0, -4 * scale}), 5 * scale);
  EXPECT_TRUE(std::isnan(norm_of({INFINITY, poison})));
  EXPECT_EQ(norm_of({1, -INFINITY}), INFINITY);
}

TEST_P(vector_operations, sum_a_long_vector_alike_each_time) {
  flow flow = make_flow();
  dice roll{1};
  // More than an accelerator's groups take at once.
  numbers x(GetParam() == backend::cuda || GetParam() == backend::opencl ? 1'000'003 : 50'003);
  for (double& each : x) each = roll.real();
  const data<double> own = data_of(flow, "x", x);
  const data<double> results = flow.create<double>("results", {8});
  for (index_t k = 0; k < results.size(); ++k) blas::dot(flow, own, own, results.slice({k, k + 1}));
  const numbers found = values_of(flow, results);
  EXPECT_THAT(found, testing::Each(found.front()));
  EXPECT_NEAR(found.front() / cblas_ddot(static_cast<int>(x.size()), x.data(), 1, x.data(), 1), 1, 1e-12);
}

TEST_P(vector_operations, read_their_scalars_afresh_in_each_replay) {
  flow flow = make_flow();
  const data<double> x = data_of(flow, "x", {1, 1});
  const data<double> square = flow.create<double>("square", {1});
  const recording step = flow.record([&] {
    blas::dot(flow, x, x, square);
    blas::scal(flow, square, x);
  });
  for (int k = 0; k < 4; ++k) flow.replay(step);
  EXPECT_THAT(values_of(flow, x), testing::Each(0x1p40));  // x becomes 2 x³
  EXPECT_EQ(step.counts().graphs_built, target() == host() || GetParam() == backend::opencl ? 0 : 1);
}

FERRY_TEST_ON_ALL_BACKENDS(vector_operations);

TEST(vector_arguments, overlap_or_are_the_same_also_through_aliases) {
  flow flow{{.devices = std::vector<device>{}}};
  std::vector<double> values{1, 2, 3, 4};
  const data<double, 2> m = flow.adopt("m", view<double, 2>(values.data(), {2, 2}));
  EXPECT_THAT([&] { blas::copy(flow, m.flat().slice({0, 3}), m.flat().slice({1, 4})); },
              fails_with("overlap in \"m\""));
  blas::axpy(flow, 2.0, m.flat(), m.flat());
  flow.wait();
  EXPECT_THAT(values, ElementsAre(3, 6, 9, 12));
}

TEST(vector_arguments, that_do_not_fit_are_refused) {
  flow flow{{.devices = std::vector<device>{}}};
  const data<double> x = data_of(flow, "x", {1, 2, 3});
  const data<double> y = data_of(flow, "y", {4, 5});
  EXPECT_THAT([&] { blas::axpy(flow, 1.0, x, y); }, fails_with("axpy needs \"y\" to have length 3, but it has 2"));
  EXPECT_THAT([&] { blas::dot(flow, x, y, x.slice({0, 1})); }, fails_with("dot", "\"y\""));
  EXPECT_THAT([&] { blas::nrm2(flow, x, y); }, fails_with("nrm2 needs \"y\" to have length 1"));
  EXPECT_THAT([&] { blas::scal(flow, y, x); }, fails_with("scal needs \"y\" to have length 1"));
  EXPECT_THAT([&] { blas::scal(flow, x.slice({0, 1}), x); }, fails_with("overlap in \"x\""));
  EXPECT_THAT([&] { blas::copy(flow, x.slice({0, 2}), x.slice({1, 3})); }, fails_with("overlap in \"x\""));
  EXPECT_THAT([&] { blas::copy(flow, {}, x); }, testing::Throws<error>());
  EXPECT_THAT([&] { blas::scal(flow, data<double>{}, x); }, testing::Throws<error>());
  EXPECT_THAT([&] { blas::scal(flow, 2.0, x, {.tile = -1}); }, fails_with("-1 rows"));
  EXPECT_THAT(values_of(flow, x), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace ferry::test
