#include "command/trace/timeline_picture.hpp"
#include "command/trace/written_trace.hpp"

namespace ferry::command::test {
namespace {

using testing::HasSubstr;
using testing::Not;

written_trace with_awkward_label() {
  written_trace trace;
  trace.add(1, written_trace::worker_0, "<b>&\"\\\x1b\xef\xbf\xbf\xc2\x9bé", 0, 100, R"(,"outcome":"failed")");
  return trace;
}

TEST(trace_pictures, keep_labels_as_escaped_text_and_need_no_other_file) {
  const std::string picture = with_awkward_label().output_with({"--svg", "-"});
  EXPECT_THAT(picture, testing::AllOf(testing::StartsWith("<svg "), testing::EndsWith("</svg>\n")));
  EXPECT_THAT(picture, HasSubstr(">&#60;b&#62;&#38;\"\\\ufffd\ufffd\ufffdé</text>"));
  EXPECT_THAT(picture, HasSubstr(">failed</text>"));
  for (const char* unwanted : {"<b>", "\x1b", "href", "<script", "url("})
    EXPECT_THAT(picture, Not(HasSubstr(unwanted)));
  EXPECT_THAT(with_awkward_label().output_with({}), Not(HasSubstr("\x1b")));
}

TEST(trace_pictures, have_standard_output_to_themselves_by_any_of_its_names) {
  for (const char* option : {"--svg", "--dot"})
    EXPECT_EQ(small_run().output_with({option, "/dev/stdout"}), small_run().output_with({option, "-"}));
}

TEST(trace_pictures, place_a_slice_by_its_times) {
  EXPECT_THAT(small_run().output_with({"--svg", "-"}),
              testing::ContainsRegex(R"(<rect x="590.0" [^>]*width="449.5"[^>]*><title>long, 50 µs)"));
}

TEST(trace_pictures, stay_small_with_many_tasks) {
  timeline trace{.whole = {}, .lanes = {}, .labels = {"a", "b", "c"}, .slices = {}, .edges = {}};
  for (int lane = 0; lane < 16; ++lane) trace.lanes.push_back({"host", fmt::format("worker {}", lane)});
  for (std::uint32_t task = 0; task < 50000; ++task) {
    const std::uint32_t round = task / 16;
    const double start = round * 1000.0;
    trace.slices.push_back({{1, task + 1}, {start, start + task * 7919 % 997}, 0, task % 16, task % 3});
    trace.whole.extend(trace.slices.back().when);
  }
  const task_graph graph{trace};
  const std::string picture = draw_timeline(trace, graph, {trace, graph});
  EXPECT_THAT(picture, HasSubstr("50,000 tasks"));
  EXPECT_THAT(picture.size(), testing::AllOf(testing::Gt(20000), testing::Lt(400000)));
}

TEST(dot_exports, have_every_edge_and_the_critical_path_in_bold) {
  const std::string dot = small_run().output_with({"--dot", "-"});
  EXPECT_THAT(dot, testing::EndsWith("  f1_1 -> f1_3 [penwidth=3];\n  f1_2 -> f1_4;\n  f1_3 -> f1_4 [penwidth=3];\n"
                                     "  f1_4 -> f1_5 [penwidth=3];\n  f1_4 -> f1_6;\n}\n"));
  EXPECT_THAT(dot, HasSubstr(R"(f1_3 [label="upload of a\ngpu, 25 µs, 3 KiB")"));
  EXPECT_THAT(dot, HasSubstr("f1_4 [shape=point]"));
  EXPECT_THAT(with_awkward_label().output_with({"--dot", "-"}), HasSubstr(R"(label="<b>&amp;\"\\)"));
}

}  // namespace
}  // namespace ferry::command::test
