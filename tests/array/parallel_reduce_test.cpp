#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "array/loop_fixture.hpp"
#include "support/pinned.hpp"
#include "support/queue_hold.hpp"
#include "support/scoped_setting.hpp"

namespace ferry::test {

template <class T, class Reducer>
struct combine_element {
  view<const T> values;
  Reducer combine;

  FERRY_KERNEL void operator()(index_t i, T& part) const { part = combine(part, values(i)); }
};

template <class T, class Result, class Reducer = sum_t>
void reduce_into(queue& on, const array<T>& values, Result&& result, Reducer combine = {}) {
  parallel_reduce(on, "values", values.size(), combine_element<T, Reducer>{values.view(), combine}, result, combine);
}

template <class T, class Reducer = sum_t>
T reduced(const device& target, const std::vector<T>& values, Reducer combine = {}) {
  queue on{target};
  T result = 42;
  reduce_into(on, array_of(target, values), result, combine);
  return result;
}

/// Its sum over a box has a closed form, which a missed or repeated index would change.
struct add_product_of_indices {
  template <class... Arguments>
  FERRY_KERNEL void operator()(Arguments&&... arguments) const {
    add(1, arguments...);
  }
  template <class Part>
  FERRY_KERNEL static void add(index_t product, Part& part) {
    part += static_cast<Part>(product);
  }
  template <class Next, class... Rest>
  FERRY_KERNEL static void add(index_t product, index_t index, Next& next, Rest&... rest) {
    add(product * index, next, rest...);
  }
};

template <class T, int N>
void check_reduction_over(queue& on, indices<N> extents) {
  box<N> space;
  index_t expected = 1;
  for (int d = 0; d < N; ++d) {
    space[d] = {d + 1, d + 1 + extents[d]};
    expected *= (space[d].begin + space[d].end - 1) * extents[d] / 2;
  }
  for (const layout order : {layout::row_major, layout::column_major}) {
    space.order = order;
    T found = -1;
    parallel_reduce(on, "products", space, add_product_of_indices{}, found);
    EXPECT_EQ(found, static_cast<T>(expected)) << "rank " << N << ", first extent " << extents[0];
  }
}

struct located_value {
  int value;
  index_t at;
};

located_value find_first_greatest(queue& on, view<const int> values) {
  const reducer first_greatest{located_value{INT32_MIN, -1}, [] FERRY_KERNEL(located_value a, located_value b) {
                                 return b.value > a.value || (b.value == a.value && b.at < a.at) ? b : a;
                               }};
  located_value found{};
  parallel_reduce(
      on, "greatest", values.bounds(),
      [=] FERRY_KERNEL(index_t i, located_value & part) { part = first_greatest(part, {values(i), i}); }, found,
      first_greatest);
  return found;
}

/// Large, and not a whole number of words.
struct digit_counts {
  std::uint16_t of[101];

  FERRY_KERNEL friend digit_counts operator+(digit_counts a, const digit_counts& b) {
    for (int i = 0; i < 101; ++i) a.of[i] = static_cast<std::uint16_t>(a.of[i] + b.of[i]);
    return a;
  }
};

digit_counts count_digits(queue& on, view<const int> digits) {
  digit_counts counts{};
  parallel_reduce(
      on, "digits", digits.size(), [=] FERRY_KERNEL(index_t i, digit_counts & part) { ++part.of[digits(i)]; }, counts);
  return counts;
}

bool any_is_negative(queue& on, view<const int> values) {
  bool found = false;
  parallel_reduce(
      on, "any", values.size(), [=] FERRY_KERNEL(index_t i, bool& part) { part = ferry::maximum(part, values(i) < 0); },
      found, ferry::maximum);
  return found;
}

namespace {

using reductions = on_each_backend;
FERRY_TEST_WHERE_KERNELS_RUN(reductions);

template <class T>
void check_built_in_reducers(const device& target, dice& roll, index_t count) {
  const std::vector<T> values = random_whole_numbers<T>(roll, count, -500, 499);
  EXPECT_EQ(reduced(target, values), std::accumulate(values.begin(), values.end(), T{})) << count;
  EXPECT_EQ(reduced(target, values, minimum), std::ranges::min(values)) << count;
  EXPECT_EQ(reduced(target, values, maximum), std::ranges::max(values)) << count;
}

TEST_P(reductions, give_the_sum_the_minimum_and_the_maximum) {
  dice roll{1};
  for (const index_t count : awkward_counts(target())) {
    check_built_in_reducers<int>(target(), roll, count);
    check_built_in_reducers<double>(target(), roll, count);
  }
}

TEST_P(reductions, visit_every_index_of_a_box_once) {
  queue on{target()};
  for (const indices<2> extents : {indices<2>{1, 1}, {1, 5000}, {3, 40000}, {129, 257}, {300, 700}}) {
    check_reduction_over<index_t>(on, extents);
    check_reduction_over<double>(on, extents);
  }
  if (is_cuda_or_hip(GetParam())) check_reduction_over<double, 2>(on, {9001, 5003});
  check_reduction_over<double, 3>(on, {70, 3, 90});
  check_reduction_over<index_t, 8>(on, {3, 1, 4, 2, 5, 3, 2, 7});
}

TEST_P(reductions, give_the_identity_for_an_empty_space) {
  EXPECT_EQ(reduced<double>(target(), {}), 0);
  EXPECT_EQ(reduced<double>(target(), {}, minimum), std::numeric_limits<double>::infinity());
  EXPECT_EQ(reduced<double>(target(), {}, maximum), -std::numeric_limits<double>::infinity());
  EXPECT_EQ(reduced<int>(target(), {}, minimum), INT32_MAX);
  EXPECT_EQ(reduced<int>(target(), {}, maximum), INT32_MIN);
  queue on{target()};
  check_reduction_over<double, 3>(on, {4, 0, 4});
  check_reduction_over<index_t, 2>(on, {4, 0});
}

TEST_P(reductions, never_lose_a_nan) {
  for (const std::size_t position : {0, 1, 63, 2500, 4999}) {
    std::vector<double> values(5000, 1);
    values[position] = std::numeric_limits<double>::quiet_NaN();
    EXPECT_TRUE(std::isnan(reduced(target(), values, minimum))) << position;
    EXPECT_TRUE(std::isnan(reduced(target(), values, maximum))) << position;
  }
}

TEST_P(reductions, take_the_programs_own_reducers_and_types) {
  dice roll{2};
  const std::vector<int> digits = random_whole_numbers<int>(roll, 20000, 0, 100);
  const array<int> on_device = array_of(target(), digits);
  queue on{target()};

  const located_value greatest = find_first_greatest(on, on_device.view());
  EXPECT_EQ(greatest.value, 100);
  EXPECT_EQ(greatest.at, std::ranges::max_element(digits) - digits.begin());

  const digit_counts counts = count_digits(on, on_device.view());
  for (int digit = 0; digit <= 100; ++digit) EXPECT_EQ(counts.of[digit], std::ranges::count(digits, digit));

  EXPECT_FALSE(any_is_negative(on, on_device.view()));
  deep_copy(on, on_device.slice({777, 778}), -1);
  EXPECT_TRUE(any_is_negative(on, on_device.view()));
}

TEST_P(reductions, repeat_bit_for_bit) {
  dice roll{3};
  const std::vector<float> values = random_floats(roll, awkward_counts(target()).back());
  const float first = reduced(target(), values);
  EXPECT_NEAR(first, std::accumulate(values.begin(), values.end(), 0.0), 1e-2);
  for (int round = 0; round < 10; ++round) EXPECT_EQ(reduced(target(), values), first);
}

TEST_P(reductions, leave_their_results_on_the_device_without_blocking) {
  const array<int> values = array_of(target(), std::vector(3000, 2));
  const array<int> results("results", target(), {3});
  const pinned<int> mapped{target(), 1};
  queue on{target()};
  reduce_into(on, values, results.slice({0, 1}));  // CUDA may wait for the device when it loads a kernel

  std::optional<queue_hold> hold;
  if (GetParam() != backend::host) hold.emplace(on);
  reduce_into(on, values.slice({0, 1000}), results.view().slice({1, 2}));
  reduce_into(on, results.slice({0, 2}), results.slice({2, 3}));
  reduce_into(on, results, mapped.view());
  EXPECT_EQ(on.idle(), GetParam() == backend::host);
  hold.reset();
  EXPECT_THAT(values_of(results), testing::ElementsAre(6000, 2000, 8000));
  EXPECT_THAT(mapped.values(), testing::ElementsAre(16000));
}

TEST_P(reductions, write_to_the_data_of_a_task) {
  std::vector<int> values(3000, 2);
  int total = 0;
  flow flow{{.devices = GetParam() == backend::host ? std::vector<device>{} : std::vector{target()}}};
  const data<int> all = flow.adopt("all", as_view(values));
  const data<int> result = flow.adopt("result", view<int>(&total, {1}));
  flow.task("sum", reads(all), writes(result)).on(target()).run([](queue& on, view<const int> from, view<int> to) {
    parallel_reduce(on, "sum", from.size(), combine_element<int, sum_t>{from, {}}, to);
  });
  flow.wait();
  EXPECT_EQ(total, 6000);
}

TEST_P(reductions, take_nothing_of_the_devices_limit) {
  const array<int> values = array_of(target(), std::vector(100'000, 2));
  const scoped_setting limit{"FERRY_DEVICE_MEMORY", "1K"};
  queue on{target()};
  for (int round = 0; round < 2; ++round) {
    int total = 0;
    reduce_into(on, values, total);
    EXPECT_EQ(total, 200'000);
  }
}

TEST_P(reductions, refuse_a_result_that_they_cannot_write) {
  const array<int> values("values", target(), {4});
  const array<int> elsewhere("elsewhere", GetParam() == backend::host ? make_emulated_device() : host(), {1});
  queue on{target()};
  EXPECT_THAT([&] { reduce_into(on, values, values); }, fails_with("\"values\"", "one element, but has 4"));
  EXPECT_THAT([&] { reduce_into(on, values, view<int>(nullptr, {1})); }, fails_with("\"values\"", "null"));
  EXPECT_THAT([&] { reduce_into(on, values, elsewhere); }, fails_with("\"values\"", "lives on", target().name()));
}

}  // namespace
}  // namespace ferry::test
