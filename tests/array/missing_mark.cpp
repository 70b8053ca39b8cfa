// Each macro leaves FERRY_KERNEL off one function. nvcc must refuse it, even where Ferry's headers are the system's.
#include <ferry/ferry.hpp>

using ferry::global_view;
using ferry::index_t;

struct unmarked {
  void operator()(index_t i) const { out(i) = 1; }
  void operator()(index_t i, global_view<int> to) const { to(i) = 1; }
  int operator()(int a, int b) const { return a + b; }

  ferry::view<int> out;
};

struct count {
  FERRY_KERNEL void operator()(index_t /*any*/, int& part) const { ++part; }
};

void use([[maybe_unused]] ferry::queue& queue, [[maybe_unused]] ferry::flow& flow, [[maybe_unused]] int& total) {
#if defined(UNMARKED_LOOP)
  ferry::parallel_for(queue, "loop", 4, unmarked{});
#elif defined(UNMARKED_SPLIT_LOOP)
  flow.task("loop", ferry::writes(flow.create<int>("x", {4}))).for_each(4, unmarked{});
#elif defined(UNMARKED_REDUCER)
  ferry::parallel_reduce(queue, "sum", 4, count{}, total, ferry::reducer{0, unmarked{}});
#endif
}
