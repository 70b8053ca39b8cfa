// Heat spreads from a ring and three spots over a square plate whose edges are kept cold.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>

#include <ferry/ferry.hpp>

using ferry::global_view;
using ferry::index_t;
using plate = ferry::data<double, 2>;

namespace {

constexpr const char* usage = "Usage: example_heat [--size 256] [--steps 100] [--host-share 0] [--picture FILE.ppm]";
constexpr double rate = 0.2;  // the scheme is stable up to 0.25

struct options {
  index_t size = 256;
  index_t steps = 100;
  index_t host_percent = 0;
  std::string picture;
};

index_t number_in(const std::string& flag, const std::string& text, index_t least, index_t most) {
  index_t number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem == std::errc{} && end == text.data() + text.size() && least <= number && number <= most) return number;
  throw std::invalid_argument{flag + " needs a whole number from " + std::to_string(least) + " to " +
                              std::to_string(most) + ", not \"" + text + "\""};
}

options parse(int argc, char** argv) {
  options given;
  for (int i = 1; i < argc; i += 2) {
    const std::string flag = argv[i];
    const std::string value = i + 1 < argc ? argv[i + 1] : "";
    if (flag == "--size") {
      given.size = number_in(flag, value, 8, 1'000'000);
    } else if (flag == "--steps") {
      given.steps = number_in(flag, value, 0, 1'000'000'000);
    } else if (flag == "--host-share") {
      given.host_percent = number_in(flag, value, 0, 100);
    } else if (flag == "--picture" && !value.empty()) {
      given.picture = value;
    } else {
      throw std::invalid_argument{flag == "--picture" ? "--picture needs a file" : "there is no option " + flag};
    }
  }
  return given;
}

struct light_the_plate {
  FERRY_KERNEL void operator()(index_t i, index_t j, global_view<double, 2> u) const {
    const auto distance = [&](double y, double x) {
      return std::hypot(static_cast<double>(i) * spacing - y, static_cast<double>(j) * spacing - x);
    };
    const bool in_ring = distance(0.5, 0.5) > 0.3 && distance(0.5, 0.5) < 0.38;
    const bool in_spot = distance(0.42, 0.4) < 0.07 || distance(0.44, 0.62) < 0.04 || distance(0.63, 0.53) < 0.025;
    u(i, j) = in_spot ? 1 : (in_ring ? 0.6 : 0);
  }

  double spacing;
};

struct diffuse {
  FERRY_KERNEL void operator()(index_t i, index_t j, global_view<const double, 2> u, global_view<double, 2> v) const {
    v(i, j) = u(i, j) + rate * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j));
  }
};

/// sin(ai) sin(bj) is an eigenvector of a step, so its part of the field shrinks by a known factor each time.
struct wave {
  explicit wave(double spacing) : a(3 * std::numbers::pi * spacing), b(std::numbers::pi * spacing) {}

  FERRY_KERNEL void operator()(index_t i, index_t j, global_view<const double, 2> u, double& part) const {
    part += u(i, j) * std::sin(a * static_cast<double>(i)) * std::sin(b * static_cast<double>(j));
  }
  [[nodiscard]] double factor() const { return 1 - rate * (4 - 2 * std::cos(a) - 2 * std::cos(b)); }

  double a, b;
};

/// From black through red and yellow to white.
void write_picture(const std::string& path, ferry::view<const double, 2> field) {
  std::ofstream file{path, std::ios::binary};
  file << "P6\n" << field.extent(1) << ' ' << field.extent(0) << "\n255\n";
  for (index_t i = 0; i < field.extent(0); ++i)
    for (index_t j = 0; j < field.extent(1); ++j)
      for (const int channel : {0, 1, 2})
        file.put(static_cast<char>(std::lround(255 * std::clamp(3 * field(i, j) - channel, 0.0, 1.0))));
  if (!file.flush()) throw std::runtime_error{"cannot write " + path};
}

bool run(const options& given) {
  const index_t n = given.size;
  const double spacing = 1 / static_cast<double>(n - 1);
  const wave mode{spacing};
  double amplitudes[2] = {};

  ferry::flow flow;
  plate now = flow.create<double, 2>("even", {n, n});
  plate next = flow.create<double, 2>("odd", {n, n});
  const ferry::data<double> measured = flow.adopt("amplitudes", ferry::view<double>(amplitudes, {2}));
  const auto share = static_cast<double>(given.host_percent);
  const auto measure = [&](index_t which) {
    flow.task("measure", ferry::reads(now, ferry::halo{0}),
              ferry::reduces(measured.slice({which, which + 1}), ferry::sum))
        .host_percent(share)
        .for_each(now.bounds(), mode);
  };

  for (const plate& each : {now, next})
    flow.task("light", ferry::writes(each)).host_percent(share).for_each(each.bounds(), light_the_plate{spacing});
  measure(0);
  for (index_t step = 0; step < given.steps; ++step) {
    const plate inner = next.slice({1, n - 1}, {1, n - 1});
    flow.task("diffuse", ferry::reads(now, ferry::halo{1}.star()), ferry::writes(inner))
        .host_percent(share)
        .for_each(inner.bounds(), diffuse{});
    std::swap(now, next);
  }
  measure(1);
  flow.wait();

  if (!given.picture.empty()) write_picture(given.picture, flow.acquire(ferry::reads(now)).view());
  const double expected = amplitudes[0] * std::pow(mode.factor(), static_cast<double>(given.steps));
  std::printf("A wave of amplitude %.12g has decayed to %.12g; theory gives %.12g\n", amplitudes[0], amplitudes[1],
              expected);
  return std::abs(amplitudes[1] - expected) <= 1e-9 * std::abs(amplitudes[0]);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc == 2 && argv[1] == std::string{"--help"}) return std::puts(usage) < 0 ? 1 : 0;
    return run(parse(argc, argv)) ? 0 : 1;
  } catch (const std::invalid_argument& bad) {
    std::fprintf(stderr, "example_heat: %s\n%s\n", bad.what(), usage);
    return 2;
  } catch (const std::runtime_error& failure) {
    std::fprintf(stderr, "example_heat: %s\n", failure.what());
    return 1;
  }
}
