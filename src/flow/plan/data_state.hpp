#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "core/region_tree.hpp"
#include "flow/plan/data_shape.hpp"
#include "flow/plan/instance.hpp"

namespace ferry::detail {

struct spread_array;

/// All that the planner knows of one array.
struct data_state {
  /// Adopts `memory`, as the host's instance if `space` is null.
  data_state(std::string label, const data_shape& form, const erased_view& memory, const location& where,
             device_space* space);
  /// Creates an array.
  data_state(std::string label, const data_shape& form);

  /// The instance over adopted memory, or else the host's.
  [[nodiscard]] instance& original() { return home ? *home : host; }
  /// Where bytes go that a device has no room for. It may need its memory yet.
  [[nodiscard]] instance& refuge();

  /// Gives the host instance its memory, if it has none yet.
  instance& allocated_host() {
    if (host.base == nullptr) allocate_host();
    return host;
  }

  /// The instance that the host works on. Adopted shared memory is within its reach.
  instance& for_host() { return home && home->memory.on_host() && &refuge() != &host ? *home : allocated_host(); }

  /// Describes a slice whose first element is at `first` in `holder`.
  void bind(const instance& holder, void* first, const range* ranges, binding& result) const {
    result.data = first;
    for (std::size_t d = 0; d < shape.rank; ++d) {
      result.extents[d] = ranges[d].size();
      result.strides[d] = holder.strides().elements_by_dimension[d];
    }
  }

  /// Calls `visitor(instance&, overlap)` for each instance on a device that overlaps `part`.
  template <class Visitor>
  void visit_replicas(const region& part, Visitor visitor) const {
    replicas.visit(part, [&](const auto& each) { visitor(*each.value, intersection(each.where, part)); });
  }

  [[nodiscard]] std::vector<instance*> all_replicas() const;
  [[nodiscard]] bool any_written(const region& part) const;
  /// The pending operations that touch any of its instances, or the host's memory by way of one that is gone.
  [[nodiscard]] std::vector<operation_ref> users() const;

  const data_shape shape;
  const bool adopted;
  instance host;                   ///< spans the whole array
  std::unique_ptr<instance> home;  ///< over adopted memory of a device; it is one of the replicas
  region_tree<instance*> replicas;
  const std::string name;
  std::shared_ptr<void> host_memory;  ///< unless it is adopted
  user_list past_users;               ///< of replicas of adopted data that are gone
  std::list<data_state>::iterator entry;
  std::shared_ptr<spread_array> spread;  ///< null unless other ranks know the array too

 private:
  void allocate_host();
};

}  // namespace ferry::detail
