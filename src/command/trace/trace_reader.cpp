#include "command/trace/trace_reader.hpp"

#include <cmath>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "command/descriptor.hpp"
#include "command/trace/event_reader.hpp"
#include "command/trace/spelling.hpp"
#include "core/fail.hpp"
#include "core/report_path.hpp"

namespace ferry::command {
namespace {

using event = trace_event;

const event& member_of(const event& of, const char* key, bool (event::*is_right)() const noexcept, const char* right) {
  const auto found = of.find(key);
  if (found == of.end()) detail::fail("it has no \"{}\"", key);
  if (!((*found).*is_right)()) detail::fail("its \"{}\" is not {}", key, right);
  return *found;
}

const std::string& text_in(const event& of, const char* key) {
  return member_of(of, key, &event::is_string, "text").get_ref<const std::string&>();
}
std::uint64_t count_in(const event& of, const char* key) {
  return member_of(of, key, &event::is_number_unsigned, "a whole number");
}
const event& arguments_of(const event& of) { return member_of(of, "args", &event::is_object, "an object"); }

double time_in(const event& of, const char* key) {
  const double microseconds = member_of(of, key, &event::is_number, "a number");
  if (microseconds < 0 || microseconds > 1e15) detail::fail("its \"{}\" is out of range", key);
  return std::round(microseconds * 1000);
}

class timeline_builder {
 public:
  [[nodiscard]] bool is_from_ferry() const { return version_ != 0; }

  void add(const event& next) {
    const std::string& phase = text_in(next, "ph");
    if (phase == "M") return add_metadata(text_in(next, "name"), next);
    if (!is_from_ferry()) return;
    if (phase == "b") pending_since_ = time_in(next, "ts");
    if (phase == "e") add_slice(next, {std::min(pending_since_, time_in(next, "ts")), time_in(next, "ts")});
    if (phase == "X") add_slice(next, {time_in(next, "ts"), time_in(next, "ts") + time_in(next, "dur")});
  }

  timeline finish() && {
    sort_lanes();
    std::ranges::sort(made_.slices, {}, [](const slice& each) { return std::pair{each.when.start, -each.when.end}; });
    const double origin = made_.slices.empty() ? 0 : made_.slices.front().when.start;
    for (slice& each : made_.slices) made_.whole.extend(each.when = {each.when.start - origin, each.when.end - origin});
    return std::move(made_);
  }

 private:
  void add_metadata(const std::string& name, const event& next) {
    if (name == "ferry_trace") {
      version_ = count_in(arguments_of(next), "version");
      if (version_ != 1)
        detail::fail("it says version {}, and this command reads version 1; use the Ferry that wrote it", version_);
    }
    if (!is_from_ferry()) return;
    if (name == "process_name") devices_[count_in(next, "pid")] = text_in(arguments_of(next), "name");
    if (name == "thread_name") add_lane(next);
    if (name != "ferry_edges") return;
    for (const event& list : member_of(arguments_of(next), "lists", &event::is_array, "a list")) add_edges(list);
  }

  void add_lane(const event& next) {
    const auto device = devices_.find(count_in(next, "pid"));
    if (device == devices_.end()) detail::fail("its device has not been named");
    if (lanes_.try_emplace({device->first, count_in(next, "tid")}, made_.lanes.size()).second)
      made_.lanes.push_back({device->second, text_in(arguments_of(next), "name")});
  }

  void add_edges(const event& list) {
    if (!list.is_array() || list.size() < 2 ||
        !std::all_of(list.begin(), list.end(), std::mem_fn(&event::is_number_unsigned)))
      detail::fail("a list of edges is not a flow, an operation, and distances back from it");
    const operation_key later{list[0], list[1]};
    for (std::size_t i = 2; i < list.size(); ++i) {
      const std::uint64_t back = list[i];
      if (back == 0 || back >= later.id)
        detail::fail("operation {} cannot follow one that is {} before it", later.id, back);
      made_.edges.push_back({later, later.id - back});
    }
  }

  void add_slice(const event& next, const period& when) {
    const auto lane = lanes_.find({count_in(next, "pid"), count_in(next, "tid")});
    if (lane == lanes_.end()) detail::fail("its lane has not been named");
    const auto kind = std::ranges::find(activity_names, text_in(next, "cat")) - activity_names.begin();
    if (kind == std::ssize(activity_names))
      detail::fail("its category \"{}\" is unknown", printable(text_in(next, "cat"), 40));
    const auto [label, is_new] = labels_.try_emplace(text_in(next, "name"), made_.labels.size());
    if (is_new) made_.labels.push_back(label->first);

    const event& more = arguments_of(next);
    ending outcome = ending::done;
    if (more.contains("outcome")) outcome = text_in(more, "outcome") == "skipped" ? ending::skipped : ending::failed;
    made_.slices.push_back({{count_in(more, "flow"), count_in(more, "id")},
                            when,
                            take_bytes(more),
                            lane->second,
                            label->second,
                            static_cast<activity>(kind),
                            outcome});
  }

  /// No sum of them can overflow.
  std::uint64_t take_bytes(const event& arguments) {
    const std::uint64_t bytes = arguments.contains("bytes") ? count_in(arguments, "bytes") : 0;
    if (bytes > bytes_left_) detail::fail("its \"bytes\" is out of range");
    bytes_left_ -= bytes;
    return bytes;
  }

  /// "worker 9" comes before "worker 10", and the queues of copies after those of kernels.
  void sort_lanes() {
    std::vector<std::uint32_t> order(made_.lanes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t position) {
      const auto& [device, name] = made_.lanes[position];
      const bool copies = name.find("loads") != std::string::npos;
      return std::tuple{device != "host",
                        device,
                        copies,
                        name.find("down") != std::string::npos,
                        name.starts_with("staged"),
                        name.substr(0, name.find(' ')),
                        name.size(),
                        name};
    });
    std::vector<timeline::lane> sorted;
    std::vector<std::uint32_t> new_position(order.size());
    for (const std::uint32_t old : order) {
      new_position[old] = static_cast<std::uint32_t>(sorted.size());
      sorted.push_back(made_.lanes[old]);
    }
    made_.lanes = std::move(sorted);
    for (slice& each : made_.slices) each.lane = new_position[each.lane];
  }

  timeline made_;
  std::uint64_t version_ = 0;
  std::map<std::uint64_t, std::string> devices_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> lanes_;
  std::unordered_map<std::string, std::uint32_t> labels_;
  double pending_since_ = 0;
  std::uint64_t bytes_left_ = std::uint64_t{1} << 63U;
};

[[noreturn]] void throw_unreadable(const std::string& path) {
  const std::string reason = system_reason();
  const std::string of_first_rank = detail::tagged_path(path, "0");
  if (std::ifstream{of_first_rank})
    detail::fail(R"(cannot read "{}": {}; each rank writes a trace of its own, such as "{}")", path, reason,
                 of_first_rank);
  detail::fail("cannot read \"{}\": {}", path, reason);
}

}  // namespace

timeline read_trace(const std::string& path) {
  const bool piped = path == "-";
  const std::string name = piped ? "standard input" : path;
  std::ifstream file;
  if (!piped) file.open(path, std::ios::binary);
  if (!piped && !file) throw_unreadable(path);

  timeline_builder builder;
  for_each_event(piped ? std::cin : file, name, [&](const event& next) { builder.add(next); });
  if (!builder.is_from_ferry()) detail::fail("{} is JSON, but not a trace that FERRY_TRACE wrote", name);
  return std::move(builder).finish();
}

}  // namespace ferry::command
