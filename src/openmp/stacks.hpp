// A task that ends only after its children keeps its frames meanwhile, so a long line of descendants needs more stack
// than any thread has.
#pragma once

#include <functional>

namespace ferry::openmp {

/// Whether less than a quarter is left of the stack that the caller is on.
bool stack_is_low();
void run_on_new_stack(const std::function<void()>& work);

template <class Work>
void run_with_room(const Work& work) {
  stack_is_low() ? run_on_new_stack(std::cref(work)) : work();
}

}  // namespace ferry::openmp
