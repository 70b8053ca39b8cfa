// A program that has the drop-in but no BLAS of its own, which would take the calls of its plug-ins.
#include <dlfcn.h>

#include "dropin/linked.hpp"

namespace ferry::test {
namespace {

TEST_P(forced_offload, gives_each_plug_in_its_own_blas_and_leaves_long_integers_to_it) {
  expect_offloaded(1, [] {
    for (const auto& [path, leading, own_calls] :
         {std::tuple{FERRY_TEST_PLUG_IN_32, index_t{2}, 0}, {FERRY_TEST_PLUG_IN_64, (index_t{1} << 32U) + 2, 1}}) {
      const std::span a = before_a_guard_page(static_cast<std::size_t>(leading + 2));
      a[0] = 1, a[1] = 2, a.last(2)[0] = 3, a.last(2)[1] = 4;
      double c[4] = {0, 0, -1, 0};
      void* const square = ::dlsym(::dlopen(path, RTLD_NOW | RTLD_LOCAL), "square_lower_half");
      EXPECT_EQ(reinterpret_cast<std::int64_t (*)(const double*, std::int64_t, double*)>(square)(a.data(), leading, c),
                own_calls);
      EXPECT_THAT(c, testing::ElementsAre(7, 10, -1, 22));
    }
  });
}

FERRY_TEST_ON(forced_offload, backend::emulated, backend::cuda);

}  // namespace
}  // namespace ferry::test
