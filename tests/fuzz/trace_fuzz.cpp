// An input is read as a trace, which is then summarised and drawn: all of it, a flow, and a stretch of time.
#include <algorithm>

#include "command/trace/dot_export.hpp"
#include "command/trace/selection.hpp"
#include "command/trace/timeline_picture.hpp"
#include "command/trace/trace_reader.hpp"
#include "command/trace/trace_report.hpp"
#include "fuzz/fuzzing.hpp"

namespace ferry::fuzz {
namespace {

using namespace command;

void check_timeline(const timeline& trace) {
  double previous = trace.whole.start;
  for (const slice& each : trace.slices) {
    require(each.lane < trace.lanes.size() && each.label < trace.labels.size(), "a slice has a lane and a label");
    require(previous <= each.when.start && each.when.start <= each.when.end && each.when.end <= trace.whole.end,
            "slices are in order, and within the whole");
    previous = each.when.start;
  }
}

void check_figures(const timeline& trace, const task_graph& graph, const trace_summary& summary) {
  for (const auto& [earlier, later] : graph.edges)
    require(earlier < later && later < graph.nodes.size(), "edges lead forwards");
  constexpr double rounding = 1 + 1e-9;
  require(summary.critical_time <= summary.work * rounding, "the critical path is part of the work");
  std::uint64_t bytes = 0;
  for (const device_use& each : summary.devices) {
    require(each.utilisation >= 0 && each.utilisation <= rounding, "utilisation is from 0 to 1");
    require(each.overlapped >= 0 && each.overlapped <= each.copying * rounding, "overlap is from 0 to 1");
    bytes = std::max({bytes, each.bytes_uploaded, each.bytes_downloaded, each.bytes_copied});
  }
  for (const slice& each : trace.slices) require(!is_copy(each.kind) || each.bytes <= bytes, "bytes add up");
}

/// Labels stand only between tags, so a tag that says "nan" or "inf" has it for a number.
void check_picture(std::string_view picture) {
  require(is_plain_text(picture) && picture.ends_with("</svg>\n"), "the picture is whole, and plain text");
  for (std::size_t end = 0; (end = picture.find('>')) != std::string_view::npos; picture.remove_prefix(end + 1)) {
    const std::size_t start = picture.find('<');
    require(start < end && picture.rfind('<', end) == start, "brackets come in pairs");
    const std::string_view tag = picture.substr(start, end - start);
    for (const char* bad : {"nan", "inf", "\"-"})
      require(tag.find(bad) == std::string_view::npos, "coordinates are finite and not negative");
  }
}

void check_dot(std::string_view dot) {
  require(is_plain_text(dot), "the graph is plain text");
  bool quoted = false;
  for (const char* at = dot.data(); at < dot.data() + dot.size(); at += *at == '\\' ? 2 : 1) {
    if (*at == '"') quoted = !quoted;
    if (*at == '\n') require(!quoted, "quotes come in pairs");
  }
}

void check_outputs(const timeline& trace) {
  check_timeline(trace);
  const task_graph graph{trace};
  const trace_summary summary{trace, graph};
  check_figures(trace, graph, summary);
  const trace_report report{"trace", trace, summary};
  require(is_plain_text(as_text(report)) && is_plain_text(as_json(report)), "the reports are plain text");
  check_picture(draw_timeline(trace, graph, summary));
  check_dot(as_dot(trace, graph, summary));
}

bool check_trace_file(std::string_view input) {
  const std::string path = file_with(input);
  timeline trace;
  if (const std::string refusal = refusal_by([&] { trace = read_trace(path); }); !refusal.empty()) {
    require(refusal.starts_with(path) && is_plain_text(refusal), "a refusal names the file, in plain text");
    return false;
  }
  // Drawing takes far longer than reading, so an input gets only one of these.
  const std::array<selection, 4> parts{{{}, {.flow = 1}, {.from = 5e-6, .to = -5e-6}, {.flow = 2, .to = 1e-9}}};
  if (refusal_by([&] { narrow(trace, parts[input.size() % parts.size()]); }).empty()) check_outputs(trace);
  return true;
}

}  // namespace

subject trace_subject() {
  const auto trace_of = [](const std::string& events) {
    return R"({"traceEvents":[
{"ph":"M","name":"ferry_trace","args":{"version":1}},
{"ph":"M","pid":1,"name":"process_name","args":{"name":"host"}},
{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"worker 0"}},)" +
           events + R"(
{"ph":"X","pid":1,"tid":2,"cat":"task","name":"fill","ts":0,"dur":20.125,"args":{"flow":1,"id":1}}
]})";
  };
  return {check_trace_file,
          {trace_of(R"(
{"ph":"M","pid":3,"name":"process_name","args":{"name":"gpu"}},
{"ph":"M","pid":3,"tid":4,"name":"thread_name","args":{"name":"uploads"}},
{"ph":"X","pid":3,"tid":4,"cat":"upload","name":"a","ts":2,"dur":9,"args":{"flow":1,"id":2,"bytes":1024}},
{"ph":"X","pid":3,"tid":4,"cat":"upload","name":"a","ts":30,"dur":0.01,"args":{"flow":1,"id":2,"bytes":8}},
{"ph":"X","pid":3,"tid":4,"cat":"task","name":"b","ts":8,"dur":40,"args":{"flow":1,"id":4,"outcome":"failed"}},
{"ph":"M","name":"ferry_edges","args":{"lists":[[1,2,1],[1,3,1,2],[1,4,1],[1,5,1]]}},)"),
           trace_of(R"(
{"ph":"X","pid":1,"tid":2,"cat":"task","name":"<\"é&","ts":5,"dur":3,"args":{"flow":2,"id":1,"outcome":"skipped"}},
{"ph":"b","ts":20},
{"ph":"e","pid":1,"tid":2,"cat":"pending","name":"fill","ts":90,"args":{"flow":1,"id":1}},)")},
          {"X",        "b",    "e",    "M",           "task",    "upload",
           "download", "copy", "loan", "pending",     "host",    "staged downloads",
           "null",     "true", "{}",   "[]",          "\\u0000", "\\u001b",
           "\\\\",     "\\\"", "<",    "\xef\xbf\xbf"}};
}

}  // namespace ferry::fuzz
