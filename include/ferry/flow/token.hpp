#pragma once

#include <string>
#include <utility>

#include <ferry/flow/access.hpp>

namespace ferry {
namespace detail {

/// An access that gives the body no argument.
struct token_access : access_record {};

}  // namespace detail

/// Stands for something that tasks share and that is not data, such as a library or a stream of output. It orders them
/// as data would, but moves nothing and carries no failure. flow::token makes one, and copies share it.
class token {
 public:
  token() = default;
  explicit token(detail::data_slice slice) : slice_(std::move(slice)) {}

  [[nodiscard]] const std::string& label() const { return detail::name_of(slice_); }
  [[nodiscard]] detail::token_access access(detail::access_mode mode) const { return {{slice_, mode}}; }

 private:
  detail::data_slice slice_;
};

[[nodiscard]] inline detail::token_access reads(const token& it) { return it.access(detail::access_mode::read); }
[[nodiscard]] inline detail::token_access writes(const token& it) { return it.access(detail::access_mode::update); }
[[nodiscard]] inline detail::token_access updates(const token& it) { return writes(it); }
[[nodiscard]] inline detail::token_access commutes(const token& it) { return it.access(detail::access_mode::commute); }

}  // namespace ferry
