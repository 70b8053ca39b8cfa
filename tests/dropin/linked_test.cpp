#include "dropin/linked.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csetjmp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "support/scratch_folder.hpp"

namespace {
std::jmp_buf after_xerbla;
int refused_argument = 0;
}  // namespace

extern "C" void xerbla_(const char* /*routine*/, const int* argument) {
  refused_argument = *argument;
  std::longjmp(after_xerbla, 1);
}

namespace ferry::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe)
/// For libraries that read the environment as a process starts.
struct scoped_variable {
  scoped_variable(const char* variable, const char* value) : name(variable) { ::setenv(name, value, 1); }
  ~scoped_variable() { ::unsetenv(name); }
  const char* name;
};
// NOLINTEND(concurrency-mt-unsafe)

bool has_loaded_its_module() {
  std::ifstream maps{"/proc/self/maps"};
  for (std::string line; std::getline(maps, line);)
    if (line.ends_with("blas_offload.so")) return true;
  return false;
}

TEST_P(forced_offload, reads_nothing_past_operands_with_huge_leading_dimensions) {
  expect_offloaded(
      8, [] { expect_product(5, random_block(5, 600'000'000), random_block(5, 5), 1, random_block(5, 700'000'001)); });
}

TEST_P(forced_offload, takes_blocks_of_one_matrix_and_inputs_that_overlap) {
  expect_offloaded(24, [] {
    const block whole = random_block(20, 20);
    const auto at = [&](int i, int j) { return block{&whole(i, j), 20}; };
    expect_product(8, at(8, 0), at(0, 8), 1, at(8, 8));
    expect_product(8, at(0, 0), at(0, 0), 1, at(8, 0));
    expect_product(8, at(0, 0), at(3, 2), 1, at(12, 12));
  });
}

TEST_P(forced_offload, lets_no_unused_nan_in_and_leaves_those_outside_its_triangle) {
  expect_offloaded(3, [] {
    const block a = random_block(6, 6), c = random_block(7, 7);
    std::fill_n(c.first, 49, NAN);
    cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, 6, 6, 1, a.first, 6, 0, c.first, 7);
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 6, 6, 1, c.first, 7, a.first, 6);
    for (int j = 0; j < 7; ++j)
      for (int i = 0; i < 7; ++i) EXPECT_EQ(std::isnan(c(i, j)), i > j || j == 6);
    EXPECT_TRUE(std::none_of(a.first, a.first + 36, [](double each) { return std::isnan(each); }));
  });
}

TEST_P(forced_offload, leaves_a_call_with_an_alpha_of_zero_to_the_host) {
  expect_offloaded(0, [] {
    const block a = random_block(6, 7), c = random_block(6, 6);
    const double before = c(5, 4);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 6, 6, 6, 0, a.first, 7, a.first, 7, 2, c.first, 6);
    EXPECT_EQ(c(5, 4), 2 * before);
    EXPECT_EQ(devices().at(0).statistics().tasks, 0U);
  });
}

TEST_P(forced_offload, serves_many_threads) {
  expect_offloaded(4 * 8, [] {
    std::vector<std::jthread> threads(4);
    for (std::jthread& each : threads) each = std::jthread{[] { expect_some_product(7); }};
  });
}

// Under a sanitizer, a child reports the memory and threads of its parent.
#if !defined(FERRY_TEST_SANITIZED)
TEST_P(forced_offload, is_right_in_both_processes_after_a_fork) {
  expect_offloaded(16, [] {
    expect_some_product(8);
    const pid_t child = ::fork();
    expect_some_product(8);
    if (child == 0) std::exit(HasFailure() ? 1 : 0);  // NOLINT(concurrency-mt-unsafe)
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}
#endif

/// For each thread of this process, whether it blocks SIGTERM.
std::map<std::string, bool> deafness_of_threads() {
  std::map<std::string, bool> all;
  for (const auto& thread : std::filesystem::directory_iterator{"/proc/self/task"}) {
    const std::string status = contents_of(thread.path() / "status");
    const std::size_t mask = status.find("SigBlk:");
    if (mask != std::string::npos)
      all[thread.path()] = (std::stoull(status.substr(mask + 7), nullptr, 16) & (1U << (SIGTERM - 1U))) != 0;
  }
  return all;
}

TEST_P(forced_offload, leaves_signals_to_the_threads_of_the_program) {
  const scoped_variable only_its_own{"OPENBLAS_NUM_THREADS", "1"};
  expect_offloaded(8, [] {
    const auto before = deafness_of_threads();
    expect_some_product(8);
    const auto after = deafness_of_threads();
    EXPECT_GT(after.size(), before.size());
    for (const auto& [thread, is_deaf] : after) EXPECT_EQ(is_deaf, !before.contains(thread) || before.at(thread));
  });
}

TEST_P(forced_offload, lets_an_xerbla_jump_out_and_goes_on) {
  expect_offloaded(8, [] {
    const block a = random_block(4, 4);
    if (setjmp(after_xerbla) == 0)
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 4, 4, 4, 1, a.first, 3, a.first, 4, 0, a.first, 4);
    EXPECT_EQ(refused_argument, 8);
    expect_some_product(8);
  });
}

TEST_F(dropin, starts_nothing_for_small_calls_from_many_threads) {
  const auto calls = [] {
    std::vector<std::jthread> threads(4);
    for (std::jthread& each : threads) {
      each = std::jthread{[] {
        const block a = random_block(4, 4), c = random_block(4, 5);
        for (int left = 2000; left > 0; --left) expect_product(4, a, a, 0, c);
      }};
    }
    threads.clear();
    expect_some_product(210);
    EXPECT_FALSE(has_loaded_its_module());
  };
  EXPECT_EXIT(run_with({{"FERRY_DEVICES", "emulated:0"}}, calls), ExitedWithCode(0), no_output);
}

TEST_F(dropin, offloads_from_the_threshold_on) {
  const auto calls = [] {
    expect_some_product(9);
    EXPECT_FALSE(has_loaded_its_module());
    expect_some_product(10);
    EXPECT_EQ(devices().at(0).statistics().tasks, 1U);
  };
  EXPECT_EXIT(run_with({{"FERRY_DEVICES", "emulated:0"}, {"FERRY_BLAS_THRESHOLD", " 10 "}}, calls), ExitedWithCode(0),
              no_output);
}

TEST_F(dropin, forwards_quietly_without_a_device) {
  EXPECT_EXIT(run_with({{"FERRY_DEVICES", "host"}, {"FERRY_BLAS_THRESHOLD", "0"}}, [] { expect_some_product(9); }),
              ExitedWithCode(0), no_output);
}

}  // namespace

FERRY_TEST_ON(forced_offload, backend::emulated, backend::cuda);

}  // namespace ferry::test
