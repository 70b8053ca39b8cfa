// What a task's builder gathers besides its accesses.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ferry/flow/access.hpp>
#include <ferry/flow/place.hpp>

namespace ferry::detail {

class flow_state;
class group_state;
class task_cost;

struct task_options {
  std::optional<place> where = {};  ///< none leaves the choice to the flow
  int priority = 0;
  int rank = -1;              ///< negative leaves it to the owners of the data
  bool every_replay = false;  ///< its queue body is never captured
  bool is_special = false;    ///< it needs a node of its own, on the memory that was planned for it
  bool has_children = false;  ///< its body takes a flow
  bool repeatable = false;    ///< timing may choose only among devices that give the same bits
  /// A piece of a loop. Its slices may be unwritten, and the host takes it if `where` is lost or has no room.
  bool is_piece = false;
  task_cost* cost = nullptr;  ///< takes its measured times, in place of the one for its kind
  std::vector<access_record> tokens = {};
  std::shared_ptr<group_state> group = {};
};

/// A task without its accesses and its body. Its functions are not inline, since every task would compile them again.
struct task_heading {
  task_heading(const std::shared_ptr<flow_state>& of, std::string_view name);
  task_heading(const task_heading& other);
  task_heading(task_heading&& other) noexcept;
  task_heading& operator=(const task_heading& other);
  task_heading& operator=(task_heading&& other) noexcept;
  ~task_heading();

  std::shared_ptr<flow_state> flow;
  std::string label;
  task_options options;
};

}  // namespace ferry::detail
