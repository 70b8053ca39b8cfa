#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ferry/flow/data.hpp>

#include "flow/plan/data_shape.hpp"

namespace ferry::detail {

class flow_state;
class owner_map;
struct data_state;

/// It may outlive its flow, and then knows only its name and shape.
class data_owner {
 public:
  data_owner(std::shared_ptr<flow_state> of, std::string label, const data_shape& form)
      : flow(std::move(of)), name(std::move(label)), shape(form) {}
  data_owner(const data_owner&) = delete;
  data_owner& operator=(const data_owner&) = delete;
  ~data_owner();

  /// Throws if the handle refers to nothing.
  static data_owner& of(const data_slice& slice);
  [[nodiscard]] data_owner& original() { return alias_of ? *alias_of : *this; }

  const std::shared_ptr<flow_state> flow;
  data_state* state = nullptr;  ///< only the flow follows this, while it is open
  const std::string name;
  const data_shape shape;
  std::shared_ptr<const owner_map> owners;  ///< null for an alias, and if rank 0 has all of it by default
  /// Set for handles that see an array as flat, or with other elements.
  std::shared_ptr<data_owner> alias_of;
  /// Of adopted memory, since they limit how else it can be seen.
  const void* adopted_base = nullptr;
  std::optional<memory_strides> adopted_strides;
  // These keep a loan to the host valid after the flow has gone.
  std::shared_ptr<const void> adopted_array;
  std::shared_ptr<void> lent_memory;
};

/// The bytes of a slice. None is empty.
std::vector<region> regions_of(const data_owner& owner, const range* slice);
/// Also if one or both see the array through an alias.
bool share_elements(const data_slice& a, const data_slice& b);

}  // namespace ferry::detail
