#include "backends/sycl_twin.hpp"

namespace ferry::test {
namespace {

void store(queue& on, view<int> to) {
  parallel_for(on, "store", 1, [=] FERRY_KERNEL(index_t i) { to(i) = 2; });
}

}  // namespace

void store_two(queue& on, view<int> to) { store(on, to); }

}  // namespace ferry::test
