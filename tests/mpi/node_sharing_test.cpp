// Ranks that are processes of one node.
#include <gmock/gmock.h>

#include <chrono>
#include <optional>
#include <thread>

#include <ferry/backends/host.hpp>
#include <ferry/ferry.hpp>
#include <ferry/mpi.hpp>
#if defined(FERRY_TEST_OPENCL)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <ferry/backends/opencl.hpp>
#endif

#include "device/device_state.hpp"
#include "device/memory_call.hpp"
#include "support/backends.hpp"
#include "support/turns.hpp"

namespace ferry::test {
namespace {

void meet_all_ranks() { MPI_Barrier(MPI_COMM_WORLD); }

TEST(ranks_of_a_node, get_different_devices_and_no_more_cores_than_there_are) {
  const scoped_setting four{"FERRY_DEVICES", "emulated:0,emulated:1,emulated:2,emulated:3"};
  const int ranks = mpi::world().size();
  ASSERT_EQ(std::ssize(devices()), 4 / ranks);
  EXPECT_EQ(default_device().name(), "emulated:" + std::to_string(mpi::world().rank() * 4 / ranks));
  const topology machine = host_topology();
  EXPECT_LE(machine.usable_cores * ranks, std::max(ranks, machine.cores));
}

#if defined(FERRY_TEST_OPENCL)
TEST(ranks_of_a_node, keep_the_opencl_devices_of_others_out_of_their_contexts_and_can_still_use_them) {
  const scoped_setting chosen{"FERRY_DEVICES", "opencl"};
  const device own = devices().front();
  std::vector<cl_device_id> spanned(64);
  std::size_t bytes = 0;
  clGetContextInfo(opencl::context(own), CL_CONTEXT_DEVICES, 64 * sizeof(cl_device_id), spanned.data(), &bytes);
  EXPECT_LE(bytes / sizeof(cl_device_id), devices().size());

  const scoped_setting everything{"FERRY_RANK_DEVICES", "all"};
  std::vector<std::int64_t> values(1000);
  flow flow;
  const auto x = flow.adopt("x", view<std::int64_t>(values.data(), {1000}));
  fill_on(flow, own, x, 7);
  for (const device& each : devices()) flow.task("visit", updates(x)).on(each).run([](queue&, view<std::int64_t>) {});
  flow.wait();
  EXPECT_THAT(values, testing::Each(7));
}
#endif

class process_ranks_on_one_device : public on_each_backend {
  const scoped_setting shared_{"FERRY_RANK_DEVICES", "all"};
};
FERRY_TEST_ON_ACCELERATORS(process_ranks_on_one_device);

// Only a real GPU refuses one process because of another, so here rank 0 calls without need.
TEST_P(process_ranks_on_one_device, give_back_their_pools_and_idle_flows_when_one_calls) {
  flow flow{{.devices = std::vector{target()}}};
  const auto x = flow.create<std::int64_t>("x", {1000});
  fill_on(flow, target(), x, 7);
  flow.wait();
  static_cast<void>(buffer(target(), 1 << 20));
  EXPECT_GT(target().memory_held(), 1 << 20);
  meet_all_ranks();
  if (mpi::world().size() > 1) {
    const detail::memory_call call{target().state().description()};
    if (mpi::world().rank() == 0) call.raise();
    for (int i = 0; i < 2000 && target().memory_held() != 0; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_EQ(target().memory_held(), 0);
    meet_all_ranks();
  }
  flow.task("check", reads(x)).on(host()).run([](view<const std::int64_t> values) { EXPECT_EQ(values(999), 7); });
  flow.wait();
}

TEST_P(process_ranks_on_one_device, take_turns_to_need_most_of_it) {
  const bool is_gpu = GetParam() != backend::emulated && !target().state().description().is_cpu;
  constexpr std::size_t turn = std::size_t{1} << 30U;
  const scoped_setting everything{"FERRY_DEVICE_MEMORY", "100%"};
  take_turns(target(), 1 << 20, mpi::world().rank(), mpi::world().size(), meet_all_ranks);
  if (!is_gpu) return;

  // Ballast leaves room for one turn and a half, so that the copies stay small. Only CUDA says how much is free.
  require_gpu(backend::cuda);
  if (IsSkipped() || HasFatalFailure()) return;
  const device gpu = cuda_devices().front();
  static_cast<void>(gpu.state().driver().free_memory());  // makes this rank's context, which takes memory too
  meet_all_ranks();
  std::optional<buffer> ballast;
  if (mpi::world().rank() == 0) ballast.emplace(gpu, gpu.state().driver().free_memory() - turn * 3 / 2);
  meet_all_ranks();
  take_turns(target(), turn, mpi::world().rank(), mpi::world().size(), meet_all_ranks);
  ballast.reset();
  gpu.trim();
}

}  // namespace
}  // namespace ferry::test
