#include "core/fail.hpp"

#include <ferry/core/view.hpp>

namespace ferry::detail {

const std::string*& task_context::current() {
  thread_local const std::string* label = nullptr;
  return label;
}

std::string task_context::add_to(std::string message) {
  if (current() != nullptr) message += fmt::format(" (in task \"{}\")", *current());
  return message;
}

std::string describe(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

void throw_bad_slice(std::string_view name, int dimension, range part, index_t extent) {
  const std::string subject = name.empty() ? "a view" : fmt::format("\"{}\"", name);
  if (part.end < part.begin)
    fail("slice [{}, {}) in dimension {} of {} ends before it begins", part.begin, part.end, dimension, subject);
  fail("slice [{}, {}) is out of bounds in dimension {} of {}, whose extent is {}", part.begin, part.end, dimension,
       subject, extent);
}

void throw_bad_index(int dimension, index_t index, range bounds, bool in_split_loop) {
  fail("index {} is out of the bounds [{}, {}) in dimension {}{}", index, bounds.begin, bounds.end, dimension,
       in_split_loop ? "; a global_view takes the whole array's indices, within the slice and the halo of the loop's "
                       "index; correct the index, or widen the halo or make it periodic"
                     : "");
}

void throw_negative_extent(int dimension, index_t extent) {
  fail("a view cannot have the negative extent {} in dimension {}", extent, dimension);
}

void throw_short_leading_dimension(index_t leading_dimension, index_t extent) {
  fail("a view's leading dimension is {}, less than its fastest extent of {}", leading_dimension, extent);
}

}  // namespace ferry::detail
