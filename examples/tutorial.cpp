// The program of docs/tutorial.md. A drop of ink spreads over a plate. Each step adds 1 to its mean squared distance
// from the middle, which is the check.
#include <cmath>
#include <cstdio>
#include <vector>

#include <ferry/ferry.hpp>

using ferry::global_view;
using ferry::index_t;
using ferry::view;
using plate = ferry::data<double, 2>;

namespace {

constexpr index_t n = 256;
constexpr index_t middle = n / 2;

void step(ferry::flow& flow, const plate& from, const plate& to) {
  const auto average = [] FERRY_KERNEL(index_t i, index_t j, global_view<const double, 2> u, global_view<double, 2> v) {
    v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
  };
  const plate inner = to.slice({1, n - 1}, {1, n - 1});
  flow.task("step", ferry::reads(from, ferry::halo{1}), ferry::writes(inner)).for_each(inner.bounds(), average);
}

}  // namespace

int main() {
  std::vector<double> ink(n * n);
  ferry::flow flow;
  const plate a = flow.adopt("a", view<double, 2>(ink.data(), {n, n}));
  const plate centre = a.slice({middle, middle + 1}, {middle, middle + 1});
  flow.task("drop", ferry::writes(centre)).run([](view<double, 2> cell) { cell(0, 0) = 1; });

  const plate b = flow.create<double, 2>("b", {n, n});
  flow.task("clear", ferry::writes(b)).on(ferry::default_device()).run([](ferry::queue& queue, view<double, 2> all) {
    ferry::parallel_for(queue, "clear", all.bounds(), [=] FERRY_KERNEL(index_t i, index_t j) { all(i, j) = 0; });
  });

  const ferry::recording two_steps = flow.record([&] {
    step(flow, a, b);
    step(flow, b, a);
  });
  for (int i = 0; i < 50; ++i) flow.replay(two_steps);

  const ferry::data<double> total = flow.create<double>("total", {1});
  flow.task("measure", ferry::reads(a, ferry::halo{0}), ferry::reduces(total, ferry::sum, ferry::replacing))
      .for_each(a.bounds(), [] FERRY_KERNEL(index_t i, index_t j, global_view<const double, 2> u, double& part) {
        part += u(i, j) * static_cast<double>((i - middle) * (i - middle) + (j - middle) * (j - middle));
      });
  const double spread = flow.fetch(total).get()(0);
  flow.wait();

  const double left = ink[middle * n + middle];
  std::printf("The spread is %.1f, and %.4f of the ink is in the middle\n", spread, left);
  return std::abs(spread - 100) < 1e-9 && left < 0.01 ? 0 : 1;
}
