#include <numeric>

#include <ferry/ferry.hpp>

#include "device/copy_engine.hpp"
#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

/// Random numbers in some memory, and what they should be.
template <class T>
class mirrored {
 public:
  mirrored(dice& roll, queue& on, buffer memory) : model(memory.size() / sizeof(T)), memory_(std::move(memory)) {
    std::iota(model.begin(), model.end(), static_cast<T>(roll.between(0, 1000000)));
    copy(on, flat(), view<T>(model.data(), {model.size()}));
  }

  /// The part of the memory that corresponds to a part of the model.
  [[nodiscard]] view<T, 3> actual(const view<T, 3>& part) const {
    return {memory_.data<T>() + (part.data() - model.data()), part.extents(), part.strides()};
  }

  [[nodiscard]] bool is_right(queue& on) const {
    std::vector<T> found(model.size());
    copy(on, view<T>(found.data(), {found.size()}), flat());
    on.wait();
    return found == model;
  }

  std::vector<T> model;

 private:
  [[nodiscard]] view<T> flat() const { return {memory_.data<T>(), {model.size()}}; }

  buffer memory_;
};

class copies : public on_each_backend {
 protected:
  void SetUp() override {
    on_each_backend::SetUp();
    if (GetParam() == backend::opencl) others_.push_back(opencl_devices().front());
  }

  buffer anywhere(dice& roll, std::size_t bytes) {
    switch (roll.between(0, 5)) {
      case 0: return {host(), bytes};
      case 1: return {target(), bytes, memory_kind::pinned};
      case 2: return {roll.one_of(others_), bytes};
      default: return {target(), bytes};
    }
  }

  /// Either layout, with gaps or without, and sometimes backwards.
  template <class T>
  static view<T, 3> random_part(dice& roll, std::vector<T>& within, indices<3> extents) {
    indices<3> padded = extents;
    for (int d = 0; d < 3; ++d) padded[d] += roll.one_in(2) ? 0 : roll.between(1, 2);
    const view<T, 3> whole(within.data() + roll.between(0, 7), padded,
                           roll.one_in(3) ? layout::column_major : layout::row_major);
    if (!roll.one_in(8)) return {whole.data(), extents, whole.strides()};
    return {&whole(0, extents[1] - 1, 0), extents, {whole.stride(0), -whole.stride(1), whole.stride(2)}};
  }

  template <class T>
  void check_random_copy(dice& roll, indices<3> extents) {
    const auto bytes = static_cast<std::size_t>((extents[0] + 2) * (extents[1] + 2) * (extents[2] + 2) + 8) * sizeof(T);
    queue on{target()};
    mirrored<T> destination{roll, on, anywhere(roll, bytes)};
    mirrored<T> other{roll, on, anywhere(roll, bytes)};
    mirrored<T>& source = roll.one_in(4) ? destination : other;
    const view<T, 3> to = random_part(roll, destination.model, extents);
    const view<T, 3> from = random_part(roll, source.model, extents);
    copy(on, destination.actual(to), source.actual(from));
    on.wait();

    queue plain{host()};
    const std::vector<T> before = source.model;
    const view<const T, 3> old(before.data() + (from.data() - source.model.data()), extents, from.strides());
    parallel_for(plain, "model", to.bounds(), [&](index_t i, index_t j, index_t k) { to(i, j, k) = old(i, j, k); });
    EXPECT_TRUE(destination.is_right(on));
    EXPECT_TRUE(other.is_right(on));
  }

 private:
  std::vector<device> others_{make_emulated_device(), make_emulated_device()};
};
FERRY_TEST_ON_ALL_BACKENDS(copies);

TEST_P(copies, are_exact_between_any_layouts_and_memories_even_overlapping) {
  for_each_seed(60, [&](dice& roll) {
    const indices<3> extents{roll.between(1, 5), roll.between(1, 5), roll.one_in(3) ? 70 : roll.between(1, 5)};
    if (roll.one_in(3)) return check_random_copy<std::uint8_t>(roll, extents);
    check_random_copy<double>(roll, extents);
  });
}

TEST_P(copies, are_exact_when_larger_than_a_staging_slot) {
  for_each_seed(4, [&](dice& roll) { check_random_copy<double>(roll, {2, 40, 4099}); });
}

TEST_P(copies, refuse_shapes_that_differ_and_do_nothing_for_empty_ones) {
  std::vector<int> numbers(12, 1);
  queue on{target()};
  const view<int, 2> wide(numbers.data(), {2, 3});
  const view<int, 2> tall(numbers.data() + 6, {3, 2});
  EXPECT_THAT([&] { copy(on, wide, tall); }, fails_with("2 x 3", "3 x 2"));
  EXPECT_THAT([&] { copy(on, view<int, 2>(nullptr, {2, 3}), wide); }, fails_with("null"));
  const view<int, 2> vast(numbers.data(), {index_t{1} << 40, index_t{1} << 40});
  EXPECT_THAT([&] { copy(on, vast, vast); }, fails_with("overflows"));
  EXPECT_NO_THROW(copy(on, view<int, 2>(nullptr, {0, 3}), wide.slice({1, 1}, {0, 3})));
}

TEST(copies_between_peers, use_no_kernel_on_memory_that_the_program_got_from_the_vendor) {
  const device one = make_emulated_device(), peer = make_emulated_device();
  detail::transfer scattered{nullptr, nullptr, 8};
  scattered.add_axis({4, 8, 16});
  scattered.add_axis({4, 32, 128});
  const auto takes_a_kernel = [&](const device& owner, bool foreign) {
    return detail::takes_few_calls(one.state(), scattered, {&one.state()},
                                   {&owner.state(), memory_kind::device, foreign});
  };
  EXPECT_TRUE(takes_a_kernel(one, true));
  EXPECT_TRUE(takes_a_kernel(peer, false));
  EXPECT_FALSE(takes_a_kernel(peer, true));
}

}  // namespace
}  // namespace ferry::test
