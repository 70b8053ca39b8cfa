// Accesses whose number and types are known only at run time.
#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <ferry/flow/access.hpp>

namespace ferry {
namespace detail {

struct view_type {
  const std::type_info* element;
  int rank;
  bool writable;

  template <class T, int N>
  static view_type of() {
    return {&typeid(T), N, !std::is_const_v<T>};
  }
};

}  // namespace detail

/// Any access that gives a view. A std::vector<any_access> is a list of accesses made at run time.
class any_access {
 public:
  template <class T, int N>
  any_access(detail::typed_access<T, N> typed) : record_(std::move(typed)), type_(detail::view_type::of<T, N>()) {}

  [[nodiscard]] const detail::access_record& record() const { return record_; }
  [[nodiscard]] const detail::view_type& type() const { return type_; }

 private:
  detail::access_record record_;
  detail::view_type type_;
};

/// What a body gets for a std::vector<any_access>: one view for each, in the same order.
class view_list {
 public:
  view_list(const std::vector<any_access>& accesses, const detail::binding* bindings);
  /// The same types of view over other memory.
  view_list(const view_list& types, const detail::binding* bindings);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Throws unless the access at `position` has that element type and rank. T is const for one that only reads.
  template <class T, int N = 1>
  [[nodiscard]] view<T, N> get(std::size_t position) const {
    return checked(position, detail::view_type::of<T, N>()).template as_view<T, N>();
  }

 private:
  struct entry {
    detail::binding place;
    detail::view_type type;
  };

  [[nodiscard]] const detail::binding& checked(std::size_t position, const detail::view_type& wanted) const;

  std::vector<entry> entries_;
};

}  // namespace ferry
