#pragma once

#include <atomic>
#include <memory>
#include <span>

#include <ferry/flow/task.hpp>

namespace ferry::openmp {

/// One item of a depend clause.
struct dependence {
  const void* address;  ///< null for all memory
  detail::access_mode mode;
};

/// The deferred children of the calling thread's task, as a flow of its own. They depend on each other through a ledger
/// with an element for each address. Destroying it waits for them.
class children {
 public:
  using body_maker = detail::view_body* (*)(void* context, bool with_queue, const detail::binding*, void* storage);

  children();
  children(const children&) = delete;
  children& operator=(const children&) = delete;
  ~children();

  void submit(std::span<const dependence> after, int priority, const void* kind, body_maker make, void* context);

  /// The calling thread runs descendants while it waits.
  void wait();
  void wait_for(std::span<const dependence> before);

  /// Some of the children. Each of them calls count_one as it ends.
  struct tally {
    void count_one();

    children* of = nullptr;
    std::atomic<std::size_t> unfinished = 0;
  };
  void wait_for(const tally& some);

 private:
  std::shared_ptr<detail::flow_state> flow_;
  std::shared_ptr<detail::data_owner> ledger_;
  detail::task_options options_;
  std::vector<detail::access_record> accesses_;  ///< these two are kept for their memory
  std::vector<const detail::access_record*> pointers_;
};

}  // namespace ferry::openmp
