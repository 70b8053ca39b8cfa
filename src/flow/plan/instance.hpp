#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include <ferry/flow/access.hpp>

#include "core/region_map.hpp"
#include "core/region_tree.hpp"
#include "device/location.hpp"
#include "flow/graph/draft.hpp"
#include "flow/plan/data_shape.hpp"
#include "flow/plan/open_groups.hpp"
#include "flow/plan/user_list.hpp"
#include "flow/plan/wide_reads.hpp"

namespace ferry::detail {

class device_space;
struct data_state;

/// Some bytes of an instance, as they will be once all planned operations have run.
struct fragment {
  bool valid = false;        ///< whether they hold the array's current contents
  bool second_hand = false;  ///< whether they came from another device, by a copy that may yet turn out to fail
  operation_ref writer = {};
  user_list readers = {};  ///< since that write

  // Each gives the draft the edges that the access needs, and remembers the access.
  void read(draft& reader);
  void write(draft& later, access_mode mode, bool on_host);

  friend bool operator==(const fragment&, const fragment&) = default;
};

/// Memory that holds one region of an array, on the host or on one device. Edges come only from what operations do to
/// the same bytes of the same instance; between instances, the copies carry the order.
class instance {
 public:
  instance(data_state& of, const region& where, const memory_strides& strides, const fragment& initial)
      : data(of), fragments_(where, initial), strides_(strides), valid_bytes_(initial.valid ? where.bytes() : 0) {}

  [[nodiscard]] const region& where() const { return fragments_.whole(); }
  [[nodiscard]] const region_map<fragment>& fragments() const { return fragments_; }
  [[nodiscard]] const memory_strides& strides() const { return strides_; }
  [[nodiscard]] std::byte* address_of(const region& part) const {
    index_t offset = 0;
    for (std::size_t axis = 0; axis < region::axes; ++axis)
      offset += (part.begin[axis] - where().begin[axis]) * strides_.bytes_by_axis[axis];
    return base + offset;
  }

  /// Whether it is adopted memory of a device.
  [[nodiscard]] bool is_home() const;
  /// Whether it must stay where it is.
  [[nodiscard]] bool is_fixed() const { return holds > 0; }

  [[nodiscard]] std::size_t valid_bytes() const { return valid_bytes_; }
  [[nodiscard]] std::size_t valid_bytes(const region& part) const;
  /// Appends every pending operation that touches it.
  void list_users(std::vector<operation_ref>& users) const;
  /// Adds the pending readers of `part` that its fragments do not list.
  void list_wide_readers(const region& part, user_list& readers) const;
  [[nodiscard]] open_groups& groups();

  /// The fragment that is exactly `part`, if an access to it would change nothing else in this instance. Otherwise
  /// null.
  [[nodiscard]] fragment* settled_tile(const region& part) {
    fragment* tile = valid_bytes_ != 0 && wide_reads_.empty() ? fragments_.find_exactly(part) : nullptr;
    return tile != nullptr && tile->valid && !tile->readers.is_long() ? tile : nullptr;
  }

  // As for a fragment.
  void read(draft& reader, const region& part);
  void write(draft& writer, const region& part, access_mode mode, bool second_hand = false);
  /// Gives the draft the edges of a write, and remembers nothing.
  void await_users(draft& later, const region& part);
  /// Between drafts: adds markers that stand for many operations, if the latest accesses have met many.
  void summarise(graph& operations) {
    if (wide_read_ || much_read_ || !wide_reads_.empty()) add_markers(operations);
  }

  void invalidate(const region& part);
  /// Undoes that, for bytes that have not changed anywhere since.
  void revalidate(const region& part);
  /// Declares it healthy. No operation may be pending.
  void forget_writers();
  /// Drops what is known of finished operations, and lists the writers whose poison still matters.
  void tidy(const graph& operations, std::vector<operation_ref>& poisoned_writers);

  data_state& data;
  std::byte* base = nullptr;  ///< null until the host instance of created data is needed
  location memory{};

  // Null and unused on the host.
  device_space* space = nullptr;
  region_tree<instance*>::node* entry = nullptr;
  std::list<instance>::iterator age;
  std::uint64_t last_use = 0;
  int holds = 0;                  ///< one for each loan, and one if it is the home
  std::size_t slivers_given = 0;  ///< see gather_slivers

 private:
  void add_markers(graph& operations);
  void limit_fragments(const graph& operations, std::size_t visited);

  /// Below this, neighbours that are alike stay apart, since they are most likely tiles that will be used again.
  static constexpr std::size_t plenty_of_fragments = std::size_t{1} << 17U;

  region_map<fragment> fragments_;
  memory_strides strides_;
  std::size_t valid_bytes_;
  std::size_t most_fragments_ = plenty_of_fragments;
  std::size_t wide_visits_ = 0;  ///< fragments that wide accesses have met since the map was last compacted
  wide_reads wide_reads_;
  std::unique_ptr<open_groups> groups_;
  std::optional<region> wide_read_;  ///< a read that has just met many fragments
  std::optional<region> much_read_;  ///< one that has met a long list of readers
};

}  // namespace ferry::detail
