#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flow/modelled_array.hpp"

namespace ferry::test {

struct planned_failure {
  std::uint64_t task;
};

struct argument {
  modelled_array* array;
  selection slice;
  access_mode mode;
};

/// A token, and the state that it guards beside what that should be.
struct modelled_token {
  token handle;
  std::uint64_t actual = 0;
  std::uint64_t expected = 0;
};

/// A task of a random program. It can be submitted to a flow, and carried out on the models.
struct modelled_task {
  enum class outcome : std::uint8_t { ran, threw, was_skipped };
  /// Who does the work of a host body that stands alone.
  enum class doer : std::uint8_t { body, child, other_thread };

  void submit(flow& to) const;
  [[nodiscard]] outcome carry_out() const;

  std::uint64_t seed;
  std::vector<argument> arguments;
  std::vector<device> places = {};  ///< none for a host body alone
  int priority = 0;
  bool throws = false;
  bool has_scratch = false;  ///< which takes two more parts
  modelled_token* guard = nullptr;
  bool guard_commutes = false;
  std::optional<int> rank = {};
  doer done_by = doer::body;
  std::optional<task_group> group = {};

 private:
  [[nodiscard]] cell_work work_without_memory() const;
};

}  // namespace ferry::test
