#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "flow/cell_work.hpp"
#include "support/dice.hpp"

namespace ferry::test {

using ranges = std::array<range, 4>;
using detail::access_mode;

enum class seen_as : std::uint8_t { elements, bytes, flat };

/// A slice of an array, or of one of its aliases.
struct selection {
  ranges box;
  seen_as form = seen_as::elements;
};

std::vector<std::uint8_t> bytes_of(const cells& part);

/// An array of a flow, of a random type, rank and layout, beside a plain model of what it should hold.
class modelled_array {
 public:
  /// Adopted or created, with at most 2 KiB of elements. Adopted memory may be pinned for `near`, or be its own.
  /// On ranks it has a random distribution, and each may adopt only its own blocks.
  static std::unique_ptr<modelled_array> make(flow& owner, dice& roll, const device& near, bool on_ranks);
  virtual ~modelled_array() = default;

  [[nodiscard]] bool adopted() const { return memory_.has_value(); }
  [[nodiscard]] selection whole(seen_as form = seen_as::elements) const;
  /// Of the elements, if the memory cannot be seen in that form.
  [[nodiscard]] selection random_slice(dice& roll, seen_as form = seen_as::elements) const;
  [[nodiscard]] bool overlap(const selection& a, const selection& b) const;

  [[nodiscard]] virtual any_access access(const selection& slice, access_mode mode) const = 0;
  /// A function that finds the cells in a body's list.
  [[nodiscard]] virtual auto finder(seen_as form) const -> cells (*)(const view_list&, std::size_t) = 0;
  virtual void borrow(flow& owner, const selection& slice, access_mode mode, queue& to,
                      const std::function<void(const cells&)>& use) const = 0;
  /// Returns a function that waits for the copy, and lists its bytes.
  [[nodiscard]] virtual std::function<std::vector<std::uint8_t>()> fetch(flow& owner, const selection& slice) const = 0;
  virtual void prefetch(flow& owner, const selection& slice, const device& to) const = 0;
  virtual void discard(flow& owner, const selection& slice) const = 0;
  /// Submits a split loop that adds 1 to each byte.
  virtual void increment_in_a_loop(flow& owner, const selection& slice, double host_percent) const = 0;
  /// Submits a write to the file, what `between` does, and a read of the same bytes.
  virtual void save_and_restore(flow& owner, const selection& slice, const file& in,
                                const std::function<void()>& between) const = 0;
  virtual void drop_handle() = 0;

  [[nodiscard]] cells model(const selection& slice) { return cells_in(model_.data(), slice); }
  /// Changes both the adopted memory and the model.
  void increment(const selection& slice);

  [[nodiscard]] bool is_poisoned(const selection& slice);
  void set_poisoned(const selection& slice, bool poisoned);

  /// Compares adopted memory with the model, padding included. Poisoned bytes may be anything: the model takes them.
  [[nodiscard]] bool matches_and_heal();

 protected:
  [[nodiscard]] cells cells_in(std::uint8_t* storage, const selection& slice) const;
  void lay_out(dice& roll, int rank, index_t element_size, const device& near);

  cells shape_;
  layout order_ = layout::row_major;
  std::optional<buffer> memory_;
  std::optional<std::vector<selection>> own_blocks_;  ///< if only those are adopted

 private:
  [[nodiscard]] view<std::uint8_t> adopted_bytes() const;
  [[nodiscard]] cells shape_as(seen_as form) const;

  int fastest_ = 0;
  bool is_dense_ = true;
  std::vector<std::uint8_t> model_;
  std::vector<std::uint8_t> poison_;
};

}  // namespace ferry::test
