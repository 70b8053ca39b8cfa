#include <array>
#include <cstring>

#include <ferry/ferry.hpp>

#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"
#include "support/kernels.hpp"
#include "support/pinned.hpp"
#include "support/queue_hold.hpp"

namespace ferry::test {
namespace {

using testing::Each;

template <std::size_t Size>
using blob = std::array<std::uint8_t, Size>;

template <class T>
void check_fill_of_a_block(const device& target, dice& roll) {
  const indices<3> extents{roll.between(1, 5), roll.between(1, 9), roll.between(1, 70)};
  const std::array kinds{memory_kind::device, memory_kind::pinned};
  const array<T, 3> cells("cells", roll.one_in(4) ? host() : target, extents, {.memory = roll.one_of(kinds)});
  const std::array block{roll.within(extents[0]), roll.within(extents[1]), roll.within(extents[2])};
  T value;
  for (std::uint8_t& byte : value) byte = static_cast<std::uint8_t>(roll.between(1, 255));
  if (roll.one_in(4)) value.fill(value[0]);

  queue on{target};
  fill(on, cells.view().slice(block[0], block[1], block[2]), value);
  on.wait();

  std::vector<T> expected(static_cast<std::size_t>(cells.size()));
  const view<T, 3> model(expected.data(), extents);
  for (index_t i = block[0].begin; i < block[0].end; ++i)
    for (index_t j = block[1].begin; j < block[1].end; ++j)
      for (index_t k = block[2].begin; k < block[2].end; ++k) model(i, j, k) = value;
  EXPECT_EQ(values_of(cells), expected);
}

using fills = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(fills);

TEST_P(fills, set_exactly_the_block_for_elements_of_any_size_in_any_memory) {
  for_each_seed(10, [&](dice& roll) {
    check_fill_of_a_block<blob<1>>(target(), roll);
    check_fill_of_a_block<blob<3>>(target(), roll);
    check_fill_of_a_block<blob<8>>(target(), roll);
    check_fill_of_a_block<blob<48>>(target(), roll);
    check_fill_of_a_block<blob<301>>(target(), roll);
  });
}

using pitched_buffers = on_each_backend;
FERRY_TEST_ON_ALL_BACKENDS(pitched_buffers);

TEST_P(pitched_buffers, align_each_row_and_copy_like_any_view) {
  const pitched_buffer<float> rows{target(), 3, 70};
  EXPECT_EQ(rows.pitch(), 512U);
  EXPECT_EQ((pitched_buffer<blob<3>>{target(), 2, 1}.pitch()), 768U);
  count_up(rows.view());
  EXPECT_THAT(values_of(view<float>(rows.data() + 256, {2})), testing::ElementsAre(140, 141));
  EXPECT_THROW((pitched_buffer<float>{target(), -1, 1}), error);
  EXPECT_THROW((pitched_buffer<float>{target(), index_t{1} << 40, index_t{1} << 40}), error);
}

using locations = on_each_backend;
FERRY_TEST_ON_ACCELERATORS(locations);

TEST_P(locations, are_known_for_any_address_within_an_allocation) {
  for (const memory_kind kind : {memory_kind::device, memory_kind::pinned}) {
    const buffer memory{target(), 1000, kind};
    const memory_location found = location_of(memory.data<char>() + 999);
    EXPECT_EQ(found.device, target());
    EXPECT_EQ(found.kind, kind);
    EXPECT_EQ(found.on_host(), kind == memory_kind::pinned);
  }
  const int ordinary = 0;
  EXPECT_EQ(location_of(&ordinary).device, host());
  EXPECT_TRUE(location_of(nullptr).on_host());
}

// Every device of these has shared memory.
using unified_memory = on_each_backend;
FERRY_TEST_ON(unified_memory, backend::emulated, FERRY_KERNEL_BACKENDS);

TEST_P(unified_memory, that_is_shared_serves_host_and_kernels_whatever_the_hints) {
  const array<std::int64_t> shared("shared", target(), {5000}, {.memory = memory_kind::shared});
  const std::size_t bytes = 5000 * sizeof(std::int64_t);
  EXPECT_EQ(location_of(shared.data()).kind, memory_kind::shared);
  queue on{target()};
  std::int64_t expected = 0;
  for (const advice hint : {advice::read_mostly, advice::prefer, advice::accessed_by, advice::none}) {
    advise(shared.data(), bytes, hint, target());
    for (index_t i = 0; i < shared.size(); ++i) ++shared(i);
    prefetch(on, shared.data(), bytes);
    enqueue_scale(on, shared.view(), 2, 0);
    prefetch(on, shared.data(), bytes, host());
    on.wait();
    expected = 2 * (expected + 1);
  }
  EXPECT_THAT(as_span(shared), Each(expected));
}

TEST_P(unified_memory, is_the_only_kind_that_takes_hints) {
  const buffer own{target(), 256};
  const buffer shared{target(), 256, memory_kind::shared};
  queue on{target()};
  EXPECT_THAT([&] { prefetch(on, own.data(), 256); }, fails_with("prefetch", "shared memory"));
  EXPECT_THAT([&] { advise(own.data(), 256, advice::prefer, target()); }, fails_with("advise", "shared memory"));
  EXPECT_THAT([&] { prefetch(on, shared.data(), std::size_t{1} << 40U); }, fails_with("within one allocation"));
}

using own_memory = on_each_backend;
FERRY_TEST_ON(own_memory, backend::emulated, backend::cuda, backend::hip, backend::opencl);  // SYCL pins none

TEST_P(own_memory, that_is_pinned_in_place_is_copied_without_blocking) {
  std::vector<std::int64_t> values(3000);
  const array<std::int64_t> there("there", target(), {values.size()});
  count_up(there);
  queue on{target()};
  {
    const pin pinned{target(), values.data(), values.size() * sizeof(std::int64_t)};
    EXPECT_EQ(location_of(&values.back()).kind, memory_kind::pinned);
    EXPECT_THAT([&] { (void)pin(target(), &values[5], 8); }, fails_with("pinned already"));
    EXPECT_THAT([&] { (void)pin(target(), there.data(), 8); }, fails_with("not the host's"));
    const queue_hold hold{on};
    copy(on, as_view(values), there.view());
    EXPECT_EQ(values.back(), 0);
  }
  EXPECT_EQ(values.back(), 2999);
  EXPECT_EQ(location_of(values.data()).device, host());
}

using pinned_copies = on_each_backend;
FERRY_TEST_ON(pinned_copies, backend::emulated, backend::cuda, backend::hip, backend::opencl);

TEST_P(pinned_copies, do_not_block_when_both_sides_are_pinned) {
  const pinned<int> ones{target(), 1000, 1}, twos{target(), 1000, 2}, into{target(), 1000};
  queue on{target()};
  copy(on, into.view(), ones.view());  // CUDA may wait for the device when it loads a kernel
  on.wait();
  const queue_hold hold{on};
  copy(on, into.view(), twos.view());
  EXPECT_THAT(into.values(), Each(1));
  hold.release();
  on.wait();
  EXPECT_THAT(into.values(), Each(2));
}

}  // namespace
}  // namespace ferry::test
