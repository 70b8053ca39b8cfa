#include <ferry/flow/task_options.hpp>

namespace ferry::detail {

// NOLINTNEXTLINE(modernize-pass-by-value): every task would then compile the destructor of a copy
task_heading::task_heading(const std::shared_ptr<flow_state>& of, std::string_view name) : flow(of), label(name) {}
task_heading::task_heading(const task_heading& other) = default;
task_heading::task_heading(task_heading&& other) noexcept = default;
task_heading& task_heading::operator=(const task_heading& other) = default;
task_heading& task_heading::operator=(task_heading&& other) noexcept = default;
task_heading::~task_heading() = default;

}  // namespace ferry::detail
