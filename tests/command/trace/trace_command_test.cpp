#include <ferry/backends/emulated.hpp>
#include <ferry/flow/flow.hpp>

#include "command/trace/written_trace.hpp"
#include "support/scoped_setting.hpp"

namespace ferry::command::test {
namespace {

TEST(trace_command, reads_what_a_flow_wrote_and_draws_beside_it) {
  const scratch_folder folder;
  {
    const ferry::test::scoped_setting traced{"FERRY_TRACE", folder.path("run.json")};
    const device gpu = make_emulated_device({});
    std::vector<int> values(1000);
    flow flow{{.devices = std::vector{gpu}}};
    const data<int> x = flow.adopt("x", values);
    flow.task("first", updates(x)).run([](view<int>) {});
    flow.task("second", updates(x)).on(gpu).run([](queue&, view<int>) {});
  }
  const outcome result = run({.arguments = {"trace", folder.path("run.json"), "--json"}});
  ASSERT_EQ(result.status, 0) << result.errors;
  const json report = json::parse(result.output);
  EXPECT_EQ(report["tasks"], 2);
  EXPECT_EQ(report["critical_path"]["operations"], 4);
  EXPECT_EQ(report["devices"][1]["bytes_downloaded"], 4000);
  EXPECT_EQ(report["timeline"], folder.path("run.svg"));
  EXPECT_THAT(contents_of(folder.path("run.svg")), testing::HasSubstr(">second</text>"));
}

TEST(trace_command, takes_a_trace_without_tasks) {
  EXPECT_THAT(written_trace{}.output_with({}), testing::HasSubstr("0 tasks, 0 copies"));
  EXPECT_THAT(written_trace{}.output_with({"--svg", "-"}), testing::Not(testing::ContainsRegex("nan|inf")));
  EXPECT_EQ(written_trace{}.report()["critical_path"]["operations"], 0);
}

TEST(trace_command, says_what_is_wrong_with_a_file_and_draws_nothing) {
  const auto with_event = [](std::string_view event) {
    written_trace trace;
    trace.add_event(event);
    return trace.text();
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "bad.json is empty"},
      {"%%MatrixMarket", "stops being JSON at byte 1"},
      {small_run().text().substr(0, 700), "is cut short after event"},
      {R"({"devices": [{"name": "host"}]})", "not a trace that FERRY_TRACE wrote"},
      {R"([{"ph": "X", "args": {}}])", "not a trace that FERRY_TRACE wrote"},
      {std::string(100000, '['), "stops being JSON"},
      {with_event(R"({"ph":"M","name":"ferry_trace","args":{"version":2}})"), "event 9: it says version 2"},
      {with_event(R"({"ph":"X","ts":1})"), "event 9: it has no \"dur\""},
      {with_event(R"({"ph":"X","ts":"soon","dur":1})"), "its \"ts\" is not a number"},
      {with_event(R"({"ph":"X","ts":1,"dur":-1})"), "its \"dur\" is out of range"},
      {with_event(R"({"ph":"X","ts":1e999})"), "event 9: a number in it is too large"},
      {with_event(R"({"ph":"X","ts":1,"dur":1,"pid":1,"tid":99})"), "its lane has not been named"},
      {with_event(R"({"ph":"X","ts":1,"dur":1,"pid":2,"tid":22,"cat":"upload","name":"a",)"
                  R"("args":{"flow":1,"id":1,"bytes":18446744073709551615}})"),
       "its \"bytes\" is out of range"},
      {with_event(R"({"ph":"M","name":"ferry_edges","args":{"lists":[[1,2,2]]}})"),
       "2 cannot follow one that is 2 before"},
      {with_event(R"({"ph":"M","name":"ferry_edges","args":{"lists":[[1]]}})"), "a list of edges"}};
  for (const auto& [contents, complaint] : cases) {
    scratch_folder folder;
    const outcome result = run({.arguments = {"trace", folder.write("bad.json", contents)}});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, testing::HasSubstr(complaint));
    EXPECT_THAT(folder.names(), testing::ElementsAre("bad.json"));
  }
}

TEST(trace_command, points_to_the_files_of_ranks) {
  scratch_folder folder;
  const std::filesystem::path of_rank = folder.write("run.0.json", small_run().text());
  const outcome result = run({.arguments = {"trace", of_rank.parent_path() / "run.json"}});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, testing::HasSubstr(of_rank.string()));
}

TEST(trace_command, gets_through_long_lists_of_objects) {
  std::string list = "[{}";
  for (int i = 0; i < 500'000; ++i) list += ",{}";
  list += ']';
  EXPECT_THAT(run({.arguments = {"trace", "-"}, .input = list}).errors, testing::HasSubstr("not a trace that"));
  written_trace trace = small_run();
  trace.add_event(R"({"ph":"O","args":{"snapshot":)" + list + "}}");
  EXPECT_EQ(trace.report()["tasks"], 5);
}

TEST(trace_command, refuses_a_newer_version_before_it_looks_at_the_events) {
  const outcome result =
      run({.arguments = {"trace", "-"},
           .input = R"({"traceEvents":[{"ph":"M","name":"ferry_trace","args":{"version":2}},{"new":0}]})"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, testing::HasSubstr("version 2, and this command reads version 1; use the Ferry that"));
}

TEST(trace_command, refuses_arguments_that_make_no_sense_and_keeps_the_trace) {
  scratch_folder folder;
  const std::string path = folder.write("run.json", small_run().text());
  const std::vector<std::tuple<std::vector<std::string>, int, std::string>> cases{
      {{"trace"}, 2, "file is required"},
      {{"trace", folder.path("missing.json")}, 1, "No such file"},
      {{"trace", folder.path("")}, 1, "Is a directory"},
      {{"trace", path, "--from", "soon"}, 2, "--from needs a number of seconds"},
      {{"trace", path, "--from", "1"}, 1, "which lasts 100 µs"},
      {{"trace", path, "--flow", "7"}, 1, "no flow 7"},
      {{"trace", path, "--svg", folder.path("./run.json")}, 1, "is the trace itself"},
      {{"trace", path, "--dot", folder.path("missing/graph.dot")}, 1, "missing/graph.dot"}};
  for (const auto& [arguments, status, complaint] : cases) {
    const outcome result = run({.arguments = arguments});
    EXPECT_EQ(result.status, status);
    EXPECT_THAT(result.errors, testing::HasSubstr(complaint));
  }
  EXPECT_EQ(run({.arguments = {"trace", path, "--no-svg"}}).status, 0);
  EXPECT_THAT(folder.names(), testing::ElementsAre("run.json"));
  EXPECT_EQ(contents_of(path), small_run().text());
}

}  // namespace
}  // namespace ferry::command::test
