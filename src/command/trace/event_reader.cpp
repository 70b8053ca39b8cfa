#include "command/trace/event_reader.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/fail.hpp"

namespace ferry::command {
namespace {

/// Listens to the JSON library's parser. The library's own filter would do, but that it takes quadratic time over a
/// list of objects.
class event_splitter {
 public:
  event_splitter(std::istream& file, const std::string& name, const std::function<void(const trace_event&)>& take)
      : file_(file), name_(name), take_(take) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*spelling*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const trace_event::binary_t& /*never in text*/) { return null(); }
  bool start_object(std::size_t /*size*/) { return open(trace_event::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(trace_event::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& next) {
    if (depth_ == 1) in_list_ = next == "traceEvents";
    key_ = next;
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/, const trace_event::exception& cause) const {
    constexpr int number_overflow = 406;
    if (cause.id == number_overflow) detail::fail("{}, event {}: a number in it is too large", name_, events_ + 1);
    if (file_.eof() && byte <= 1) detail::fail("{} is empty", name_);
    if (file_.eof() && events_ > 0)
      detail::fail("{} is cut short after event {}; is it still being written?", name_, events_);
    detail::fail("{} is not a trace: it stops being JSON at byte {}", name_, byte);
  }

 private:
  [[nodiscard]] bool in_event() const { return in_list_ && depth_ >= 2; }

  trace_event& next_place() {
    if (unclosed_.empty()) return event_;
    trace_event& parent = *unclosed_.back();
    return parent.is_array() ? parent.emplace_back() : parent[key_];
  }

  bool add(trace_event value) {
    if (!in_event()) return true;
    next_place() = std::move(value);
    return pass_on_if_whole();
  }

  bool open(trace_event::value_t kind) {
    if (in_event()) unclosed_.push_back(&(next_place() = kind));
    ++depth_;
    return true;
  }

  bool close() {
    --depth_;
    if (!in_event()) return true;
    unclosed_.pop_back();
    return pass_on_if_whole();
  }

  bool pass_on_if_whole() {
    if (!unclosed_.empty()) return true;
    ++events_;
    try {
      take_(event_);
    } catch (const error& cause) {
      detail::fail("{}, event {}: {}", name_, events_, cause.what());
    }
    return true;
  }

  std::istream& file_;
  const std::string& name_;
  const std::function<void(const trace_event&)>& take_;
  std::size_t depth_ = 0;
  bool in_list_ = false;
  std::size_t events_ = 0;
  std::string key_;
  trace_event event_;
  std::vector<trace_event*> unclosed_;  ///< the parts of event_ that are being read, outermost first
};

}  // namespace

void for_each_event(std::istream& file, const std::string& name, const std::function<void(const trace_event&)>& take) {
  event_splitter splitter{file, name, take};
  try {
    trace_event::sax_parse(file, &splitter);
  } catch (const std::ios_base::failure& cause) {
    detail::fail("cannot read \"{}\": {}", name, cause.code().message());
  }
}

}  // namespace ferry::command
