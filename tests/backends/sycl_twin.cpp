// Built twice: as it is, and with FERRY_TEST_THREE.
#include "backends/sycl_twin.hpp"

namespace ferry::test {
namespace {

#if defined(FERRY_TEST_THREE)
constexpr int stored = 3;
#else
constexpr int stored = 2;
#endif

void store(queue& on, view<int> to) {
  parallel_for(on, "store", 1, [=] FERRY_KERNEL(index_t i) { to(i) = stored; });
}

}  // namespace

template <>
void store_from_twin<stored>(queue& on, view<int> to) {
  store(on, to);
}

}  // namespace ferry::test
