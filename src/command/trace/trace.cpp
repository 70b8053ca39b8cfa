#include "command/trace/trace.hpp"

#include <filesystem>

#include "command/output/output_file.hpp"
#include "command/output/stream.hpp"
#include "command/trace/dot_export.hpp"
#include "command/trace/timeline_picture.hpp"
#include "command/trace/trace_reader.hpp"
#include "command/trace/trace_report.hpp"
#include "core/fail.hpp"

namespace ferry::command {
namespace {

void open_apart_from(const std::string& input, const std::string& path, std::optional<output_file>& file) {
  if (std::error_code ignored; std::filesystem::equivalent(input, path, ignored))
    detail::fail("{} is the trace itself; write to another file", path);
  file.emplace(path);
}

/// Nobody has named this picture, so the report is worth having without it.
std::optional<std::string> open_beside(const std::string& input, std::optional<output_file>& file) {
  if (std::error_code ignored; input.starts_with("/dev/") || !std::filesystem::is_regular_file(input, ignored))
    return {};
  std::string path = std::filesystem::path{input}.replace_extension("svg");
  try {
    open_apart_from(input, path, file);
    return path;
  } catch (const error& cause) {
    print_aside(fmt::format("ferry: no timeline is drawn: {}; --svg names another place\n", cause.what()));
    return {};
  }
}

}  // namespace

void show_trace(const trace_options& options) {
  const std::string input = options.file.value_or("-");
  if (options.svg && options.svg == options.dot) detail::fail("--svg and --dot both name {}", *options.svg);
  std::optional<output_file> picture, dot;
  if (options.svg) open_apart_from(input, *options.svg, picture);
  if (options.dot) open_apart_from(input, *options.dot, dot);

  timeline trace = read_trace(input);
  narrow(trace, options.part);
  const task_graph graph{trace};
  const trace_summary summary{trace, graph};
  const trace_report report{input == "-" ? "standard input" : input, trace, summary,
                            options.svg || options.no_svg ? options.svg : open_beside(input, picture)};

  if (picture) picture->write(draw_timeline(trace, graph, summary));
  if (dot) dot->write(as_dot(trace, graph, summary));
  const std::string text = options.json ? as_json(report) : as_text(report);
  if ((picture && picture->is_standard_output()) || (dot && dot->is_standard_output())) {
    print_aside(text);
  } else {
    print(text);
  }
  if (picture) picture->commit();
  if (dot) dot->commit();
}

}  // namespace ferry::command
