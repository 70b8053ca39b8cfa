// The triad and copies on the first SYCL device, even a CPU, beside the same in hand-written SYCL.
#include <ferry/backends/sycl.hpp>

#include "loop_cases.hpp"

namespace ferry::bench {
namespace {

void measure_triad(const device& target, ::sycl::queue& own) {
  constexpr std::size_t size = std::size_t{1} << 24U;
  triad_levels triad{target, size, 10};
  double* const a = triad.a.data();
  const double *const b = triad.b.data(), *const c = triad.c.data();
  const auto by_hand = [&](std::size_t group) {
    return [&, group] {
      const auto start = [&] {
        if (group == 0) return own.parallel_for(size, [=](::sycl::id<1> i) { a[i] = b[i] + triad_factor * c[i]; });
        return own.parallel_for(::sycl::nd_range<1>{size, group}, [=](::sycl::nd_item<1> item) {
          const std::size_t i = item.get_global_id(0);
          a[i] = b[i] + triad_factor * c[i];
        });
      };
      return triad.time(triad.a.view(), start, [&] { own.wait(); });
    };
  };
  const std::vector<double> times =
      medians(15, {[&] { return triad.at_array_level(); }, [&] { return triad.in_tasks(); }, by_hand(0), by_hand(256),
                   by_hand(512)});
  const double best = std::min({times[2], times[3], times[4]});
  triad.report_level("Triad on SYCL, array level", target.model(), times[0], best, "SYCL, best of 3 ranges");
  triad.report_level("Triad on SYCL, task", target.model(), times[1], best, "SYCL, best of 3 ranges");
}

void measure_copy(const std::string& name, const array<double>& to, const array<double>& from, ::sycl::queue& own,
                  const array<double>& values, const std::string& hardware) {
  constexpr int repeats = 8;
  const std::size_t bytes = static_cast<std::size_t>(values.size()) * sizeof(double);
  deep_copy(from, values);
  const auto timed = [&](const std::function<void()>& copy_once) {
    return [&, copy_once] {
      deep_copy(to, 9.0);
      const double seconds = seconds_of([&] {
        for (int i = 0; i < repeats; ++i) copy_once();
      });
      const auto arrived = create_mirror_view_and_copy(to);
      require(std::equal(values.data(), values.data() + values.size(), arrived.data()), name);
      return seconds / repeats;
    };
  };
  const std::vector<double> times = medians(
      15, {timed([&] { deep_copy(to, from); }), timed([&] { own.memcpy(to.data(), from.data(), bytes).wait(); })});
  const double gigabytes = static_cast<double>(bytes) / 1e9;
  report({"64 MiB on SYCL, " + name, hardware, "GB/s", gigabytes / times[0], gigabytes / times[1], "queue::memcpy"});
}

void measure_copies(const device& target, ::sycl::queue& own) {
  constexpr index_t size = index_t{1} << 23U;
  const array<double> values("values", host(), {size}), ordinary("ordinary", host(), {size});
  for (index_t i = 0; i < size; ++i) values(i) = random_value(3, i);
  const array<double> there("there", target, {size}), beside("beside", target, {size});
  const array<double> pinned("pinned", target, {size}, {.memory = memory_kind::pinned});
  measure_copy("up from pinned", there, pinned, own, values, target.model());
  measure_copy("down to pinned", pinned, there, own, values, target.model());
  measure_copy("up from pageable", there, ordinary, own, values, target.model());
  measure_copy("down to pageable", ordinary, there, own, values, target.model());
  measure_copy("within the device", beside, there, own, values, target.model());
}

}  // namespace
}  // namespace ferry::bench

int main(int argc, char** argv) {
  return ferry::bench::run(argc, argv, [](std::span<const long> /*none*/) {
    sycl::queue own{sycl::property::queue::in_order{}};
    const ferry::device target = ferry::sycl::device_of(own);
    ferry::bench::measure_triad(target, own);
    ferry::bench::measure_copies(target, own);
  });
}
