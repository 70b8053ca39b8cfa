// Compiles as it stands. Each macro turns on one mistake, which must then be refused with its message.
#include <ferry/ferry.hpp>

using ferry::global_view;
using ferry::index_t;

static_assert(!std::is_convertible_v<ferry::view<int>, global_view<int>>);
static_assert(!std::is_convertible_v<global_view<int>, ferry::view<int>>);
static_assert(std::is_convertible_v<global_view<int>, global_view<const int>>);

void make_a_mistake_in_a_loop(ferry::flow& flow, const ferry::data<int>& x) {
  flow.task("right", ferry::reads(x)).for_each(3, [](index_t /*i*/, global_view<const int> /*all*/) {});
#if defined(HALO_IN_RUN)
  flow.task("task", ferry::reads(x, ferry::halo{1})).run([](ferry::view<const int>) {});
#elif defined(PERIODIC_BY_FLAGS)
  static_cast<void>(ferry::halo{1}.periodic(true, false));
#elif defined(VIEW_IN_LOOP)
  flow.task("loop", ferry::reads(x)).for_each(3, [](index_t, ferry::view<const int>) {});
#elif defined(LOOP_PART_BY_VALUE)
  flow.task("loop", ferry::reduces(x, ferry::sum)).for_each(3, [](index_t, int part) { ++part; });
#elif defined(CALLBACK_WITHOUT_BOX)
  flow.task("loop", ferry::reads(x)).for_each_piece(3, [](ferry::queue&, global_view<const int>) {});
#endif
}
