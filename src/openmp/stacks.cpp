#include "openmp/stacks.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "openmp/controls.hpp"
#include "openmp/refusal.hpp"

namespace ferry::openmp {
namespace {

/// The last quarter of the stack that is in use. Stacks grow downwards.
struct stack_reserve {
  static stack_reserve of(void* lowest, std::size_t bytes) {
    return {reinterpret_cast<std::uintptr_t>(lowest), bytes / 4};
  }

  std::uintptr_t first, bytes;
};

thread_local stack_reserve reserve{};
thread_local const std::function<void()>* work_for_new_stack = nullptr;

stack_reserve reserve_of_this_thread() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t bytes = 4;
  if (::pthread_getattr_np(::pthread_self(), &attributes) == 0) {
    ::pthread_attr_getstack(&attributes, &lowest, &bytes);
    ::pthread_attr_destroy(&attributes);
  }
  return stack_reserve::of(lowest, bytes);
}

}  // namespace

bool stack_is_low() {
  if (reserve.bytes == 0) reserve = reserve_of_this_thread();
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - reserve.first < reserve.bytes;
}

void run_on_new_stack(const std::function<void()>& work) {
  const std::size_t bytes = std::max<std::size_t>(environment::get().stack_size, 8U << 20U);
  void* const memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) give_up("there is no memory for the stack of a deeply nested task");
  ::mprotect(memory, static_cast<std::size_t>(::getpagesize()), PROT_NONE);

  ucontext_t here, there;
  ::getcontext(&there);
  there.uc_stack = {memory, 0, bytes};
  there.uc_link = &here;
  ::makecontext(&there, [] { (*work_for_new_stack)(); }, 0);
  work_for_new_stack = &work;
  const stack_reserve outer = std::exchange(reserve, stack_reserve::of(memory, bytes));
  ::swapcontext(&here, &there);
  reserve = outer;
  ::munmap(memory, bytes);
}

}  // namespace ferry::openmp
