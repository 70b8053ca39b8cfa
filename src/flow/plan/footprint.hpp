#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "flow/plan/device_space.hpp"

namespace ferry::detail {

/// A read of only some parts of its slice. The view spans the whole slice, and the rest of it holds rubbish.
struct partial_access : access_details {
  std::vector<std::array<range, max_data_rank>> parts;  ///< in the array's indices
};

/// One access of a task in the planner's terms, or one region of an access that is not a box. Such regions follow a
/// use of the mode `hold`, which gives the view.
struct use {
  static constexpr std::uint32_t no_hold = UINT32_MAX;

  use(data_state& of, const data_shape& seen_as, const range* slice, const region& bytes, access_mode how)
      : data(&of), shape(&seen_as), ranges(slice), where(bytes), mode(how) {}

  data_state* data;
  const data_shape* shape;  ///< the array's own, or an alias's
  const range* ranges;      ///< null if the body gets no view for it
  region where;             ///< may be empty
  access_mode mode;
  std::uint32_t held_by = no_hold;
  std::size_t demand = 0;  ///< its entry in the footprint's demands, unless it is empty
  instance* in = nullptr;

  [[nodiscard]] bool reads() const { return mode >= access_mode::read && mode <= access_mode::concurrent; }
  [[nodiscard]] bool writes() const { return mode >= access_mode::update; }
  /// Whether it may run out of order with its like.
  [[nodiscard]] bool is_unordered() const { return mode == access_mode::commute || mode == access_mode::concurrent; }

  void bind(binding& result) const {
    if (shape != &data->shape) return bind_alias(result);
    data->bind(in != nullptr ? *in : data->host, in != nullptr ? in->address_of(where) : nullptr, ranges, result);
  }

 private:
  void bind_alias(binding& result) const;
};

/// All that one task touches. It is reused from task to task, and so stops allocating.
class footprint {
 public:
  void clear() {
    uses.clear();
    tokens.clear();
    grouped_ = is_unordered_ = false;
  }

  void add(data_state& data, const range* ranges, access_mode mode) {
    is_unordered_ |= uses.emplace_back(data, data.shape, ranges, data.shape.region_of(ranges), mode).is_unordered();
  }
  /// For any shape, and for a partial read.
  void add(data_state& data, const data_shape& shape, const access_record& access);
  /// Adds a use that gives no view, within the latest hold if `held`.
  void add_region(data_state& data, const region& where, access_mode mode, bool held = false);
  void add_hold(data_state& data, const data_shape& shape, const range* ranges, const region& where);
  void add_token(data_state& token, access_mode mode);

  /// Whether it has tokens, or uses that may run out of order.
  [[nodiscard]] bool is_unordered() const { return is_unordered_; }
  /// Makes plain updates of the unordered uses that overlap a use of another mode.
  void settle_modes();

  /// What the task needs of a device. Uses that overlap share a demand if that saves memory, or if one is written, so
  /// that their views alias as they would on the host.
  [[nodiscard]] std::span<demand> demands() {
    if (!std::exchange(grouped_, true)) group();
    return demands_;
  }

  std::vector<use> uses;
  std::vector<use> tokens;  ///< each is in the host's instance, wherever the task runs

 private:
  struct set {
    std::size_t leader;
    region hull;  ///< kept up only for a leader
  };

  void group();

  bool grouped_ = false;
  bool is_unordered_ = false;
  std::uint32_t latest_hold_ = use::no_hold;
  std::vector<demand> demands_;
  std::vector<set> sets_;
};

}  // namespace ferry::detail
