#pragma once

#include <memory>
#include <string>
#include <vector>

#include <ferry/flow/task.hpp>

namespace ferry::detail {

/// A task that owns its parts, and can be submitted any number of times. Its bodies are run through run_with.
struct stored_task {
  /// Takes the request's bodies.
  static stored_task from(const task_request& request);

  /// Calls `take(const task_request&)`.
  template <class Take>
  auto as_request(Take take) const {
    std::vector<const access_record*> records;
    records.reserve(accesses.size());
    for (const access_record& each : accesses) records.push_back(&each);
    return take(request_with(records));
  }

  std::string label;
  std::vector<access_record> accesses = {};
  task_options options = {};
  std::shared_ptr<view_body> host_body = {}, queue_body = {};  ///< one may be null
  backend compiled_for = backend::host;
  const void* kind = nullptr;  ///< tasks with the same kind and label are expected to take as long

 private:
  [[nodiscard]] task_request request_with(std::span<const access_record* const> records) const;
};

inline void submit_stored(flow_state& flow, const stored_task& task) {
  task.as_request([&](const task_request& request) { submit(flow, request); });
}

inline access_record scratch_access(index_t count, std::size_t element_size, std::size_t alignment) {
  return {data_slice{nullptr, {0, count}}, access_mode::scratch,
          std::make_shared<element_details>(element_size, alignment, 1)};
}

/// A task whose scratch and reductions have their memory.
struct recorded_task {
  stored_task task;
  bool is_fold = false;
  /// The accesses that its submission would have checked. The first piece of a loop has those of the whole loop.
  std::vector<access_record> to_check = {};
};

/// A body that has no views of its own.
class unbound_body : public view_body {
 public:
  void run(queue& on, std::string_view label) final { run_with(on, label, nullptr); }
};

}  // namespace ferry::detail
