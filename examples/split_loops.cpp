// A periodic halo, two reductions in one loop, and a loop whose pieces go to a callback.
#include <vector>

#include <ferry/ferry.hpp>

using ferry::global_view;
using ferry::index_t;

int main() {
  const index_t n = 100'000;
  std::vector<int> ring(n), copied(n);
  ring.back() = 7;
  int results[2] = {};

  ferry::flow flow;
  const ferry::data<int> x = flow.adopt("x", ring);
  const ferry::data<int> y = flow.create<int>("y", {n});
  const ferry::data<int> z = flow.adopt("z", copied);
  const ferry::data<int> total = flow.adopt("total", ferry::view<int>(&results[0], {1}));
  const ferry::data<int> peak = flow.adopt("peak", ferry::view<int>(&results[1], {1}));

  flow.task("spread", ferry::reads(x, ferry::halo{1}.periodic()), ferry::writes(y))
      .for_each(n, [] FERRY_KERNEL(index_t i, global_view<const int> from, global_view<int> to) {
        to(i) = from(i - 1) + 2 * from(i) + from(i + 1);
      });

  flow.task("survey", ferry::reads(y, ferry::halo{0}), ferry::reduces(total, ferry::sum),
            ferry::reduces(peak, ferry::maximum, ferry::replacing))
      .host_percent(25)
      .for_each(n, [] FERRY_KERNEL(index_t i, global_view<const int> values, int& sum, int& most) {
        sum += values(i);
        most = ferry::maximum(most, values(i));
      });

  const auto copy_piece = [](ferry::queue& queue, ferry::box<1> piece, global_view<const int> u, global_view<int> v) {
    ferry::copy(queue, v.local(piece), u.local(piece));
  };
  flow.task("copy", ferry::reads(y, ferry::halo{0}), ferry::writes(z)).for_each_piece(n, copy_piece);

  flow.wait();
  return copied.front() == 7 && copied.back() == 14 && results[0] == 28 && results[1] == 14 ? 0 : 1;
}
