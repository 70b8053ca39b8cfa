// Processes that build OpenCL programs at the same time, as the ranks of a node do.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <thread>

#include <ferry/ferry.hpp>

#include "device/device_state.hpp"
#include "support/backends.hpp"
#include "support/scratch_folder.hpp"

namespace ferry::test {
namespace {

[[noreturn]] void build_and_exit() {
  program{"FERRY_KERNEL void store(FERRY_GLOBAL int* to) { *to = 1; }"}.build(opencl_device());
  std::_Exit(0);
}

using file_times = std::set<std::filesystem::file_time_type>;

/// PoCL keeps a program in CACHE/XX/HASH/program.bc. Files come and go while this looks.
void note_programs_in(const std::filesystem::path& cache, file_times& written) {
  std::error_code gone;
  for (const auto& group : std::filesystem::directory_iterator{cache, gone}) {
    for (const auto& folder : std::filesystem::directory_iterator{group, gone}) {
      const auto time = std::filesystem::last_write_time(folder.path() / "program.bc", gone);
      if (!gone) written.insert(time);
    }
  }
}

/// For a process that has not used OpenCL yet.
bool builders_succeed_and_write_once() {
  const scratch_folder cache;
  ::setenv("POCL_CACHE_DIR", cache.path("").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  const scoped_setting uncached{"FERRY_CACHE", "0"};
  constexpr int builders = 3;
  for (int i = 0; i < builders; ++i)
    if (::fork() == 0) build_and_exit();

  file_times written;
  int built = 0;
  for (int status = 0, ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) >= 0;) {
    if (ended > 0 && status == 0) ++built;
    note_programs_in(cache.path(""), written);
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  const std::size_t expected = opencl_device().state().description().is_cpu ? 1 : 0;  // a GPU's driver is not PoCL
  std::fprintf(stderr, "%d built, and the driver wrote the program %zu times\n", built, written.size());
  return built == builders && written.size() == expected;
}

TEST(opencl_builds, of_one_text_in_several_processes_never_replace_the_drivers_file) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(builders_succeed_and_write_once() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace ferry::test
