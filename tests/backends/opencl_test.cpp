#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <csignal>
#include <optional>
#include <random>
#include <thread>

#include <ferry/ferry.hpp>

#include "device/device_state.hpp"
#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/kernels.hpp"
#include "support/pinned.hpp"
#include "support/queue_hold.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

template <auto Release, class Handle>
auto owning(Handle* handle) {
  return std::shared_ptr<Handle>{handle, Release};
}

class opencl_backend : public testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  [[nodiscard]] auto make_context() const {
    cl_device_id id = opencl::device_id(main_);
    return owning<clReleaseContext>(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
  }
  [[nodiscard]] auto make_queue(cl_context context, cl_command_queue_properties properties = 0) const {
    return owning<clReleaseCommandQueue>(clCreateCommandQueue(context, opencl::device_id(main_), properties, nullptr));
  }
  static auto make_buffer(cl_context context, std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    return owning<clReleaseMemObject>(clCreateBuffer(context, flags, bytes, nullptr, nullptr));
  }
  [[nodiscard]] auto make_user_event() const {
    return owning<clReleaseEvent>(clCreateUserEvent(opencl::context(main_), nullptr));
  }

  const device main_ = opencl_device();
  const device other_ = opencl_devices().front();  ///< the same, if there is only one
};

TEST_F(opencl_backend, leaves_cpus_and_gpus_that_cuda_has_out_of_the_default_devices_and_says_so) {
  const scoped_setting all{"FERRY_DEVICES", ""};
  cl_device_type type = 0;
  clGetDeviceInfo(opencl::device_id(main_), CL_DEVICE_TYPE, sizeof(type), &type, nullptr);
  const bool is_left_out =
      (type & CL_DEVICE_TYPE_CPU) != 0 || (!cuda_devices().empty() && cuda_devices().front().model() == main_.model());
  EXPECT_EQ(std::ranges::count(devices(), main_), is_left_out ? 0 : 1);
  EXPECT_EQ(backends().back().detail.find(main_.name() + " is") != std::string::npos, is_left_out);
}

TEST_F(opencl_backend, makes_no_context_for_listing_and_so_can_use_the_programs) {
  const auto use_own_context = [&] {
    flow{}.wait();
    const auto own = make_context();
    opencl::use_context(main_, own.get());
    const array<int> numbers("numbers", main_, {3});
    count_up(numbers);
    std::_Exit(opencl::context(main_) == own.get() && values_of(numbers) == std::vector{0, 1, 2} ? 0 : 1);
  };
  EXPECT_EXIT(use_own_context(), testing::ExitedWithCode(0), "");
  opencl::context(main_);
  EXPECT_THAT([&] { opencl::use_context(main_, make_context().get()); }, fails_with("has a context already"));
}

TEST_F(opencl_backend, still_uses_the_devices_that_the_programs_context_lacks) {
  const auto use_both = [&] {
    opencl::use_context(main_, make_context().get());
    const array<int> here("here", main_, {3}), there("there", other_, {3});
    count_up(here);
    deep_copy(there, here);
    std::_Exit(values_of(there) == std::vector{0, 1, 2} ? 0 : 1);
  };
  EXPECT_EXIT(use_both(), testing::ExitedWithCode(0), "");
}

TEST_F(opencl_backend, gives_addresses_that_the_host_cannot_read) {
  const auto read_on_the_host = [&] {
    const buffer memory{main_, 256};
    std::signal(SIGSEGV, SIG_DFL);
    std::_Exit(*memory.data<volatile int>());
  };
  EXPECT_EXIT(read_on_the_host(), testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(opencl_backend, gives_the_handles_behind_its_objects) {
  EXPECT_EQ(opencl::device_of(opencl::device_id(other_)), other_);
  const array<int> numbers("numbers", main_, {4});
  queue on{main_};
  const auto [buffer, offset] = opencl::buffer_of(numbers.data() + 2);
  const int value = 42;
  ASSERT_EQ(clEnqueueFillBuffer(opencl::command_queue(on), buffer, &value, 4, offset, 4, 0, nullptr, nullptr), 0);
  const event filled = on.record();
  cl_event native = opencl::event(filled);
  EXPECT_EQ(clWaitForEvents(1, &native), CL_SUCCESS);
  EXPECT_THAT(values_of(numbers), ElementsAre(0, 0, 42, 0));

  EXPECT_THAT([] { opencl::context(host()); }, fails_with("host is not an OpenCL device"));
  EXPECT_THAT([] { opencl::command_queue(queue{host()}); }, fails_with("not an OpenCL device"));
  EXPECT_THAT([] { opencl::event({}); }, fails_with("no OpenCL event"));
  EXPECT_THAT([&] { opencl::buffer_of(&value); }, fails_with("no OpenCL buffer"));
  EXPECT_THAT([] { opencl::device_of(nullptr); }, fails_with("no OpenCL device"));
}

TEST_F(opencl_backend, works_on_the_programs_queue_event_and_buffer_and_leaves_them_alive) {
  const auto own_queue = make_queue(opencl::context(main_));
  const auto own_buffer = make_buffer(opencl::context(main_), 24);
  const auto own_event = make_user_event();
  std::array<std::int64_t, 3> numbers{1, 2, 3};
  ASSERT_EQ(
      clEnqueueWriteBuffer(own_queue.get(), own_buffer.get(), CL_TRUE, 0, 24, numbers.data(), 0, nullptr, nullptr), 0);
  const void* address = nullptr;
  {
    const opencl::wrapped_buffer memory{main_, own_buffer.get()};
    address = memory.data();
    EXPECT_EQ(memory.size(), 24U);
    EXPECT_EQ(location_of(address).device, main_);
    EXPECT_EQ(opencl::buffer_of(address).buffer, own_buffer.get());
    queue on = opencl::wrap(main_, own_queue.get());
    on.wait_for(opencl::wrap_event(main_, own_event.get()));
    enqueue_scale(on, view<std::int64_t>(memory.data<std::int64_t>() + 1, {2}), 10, 0);
    EXPECT_FALSE(on.idle());
  }
  EXPECT_EQ(location_of(address).device, host());
  clSetUserEventStatus(own_event.get(), CL_COMPLETE);
  ASSERT_EQ(clEnqueueReadBuffer(own_queue.get(), own_buffer.get(), CL_TRUE, 0, 24, numbers.data(), 0, nullptr, nullptr),
            0);
  EXPECT_THAT(numbers, ElementsAre(1, 20, 30));
}

TEST_F(opencl_backend, gives_native_kernels_addresses_within_a_wrapped_sub_buffer) {
  const std::size_t step = main_.state().description().alignment;
  const array<char> whole("whole", main_, {3 * step});
  const cl_buffer_region last_two{step, 2 * step};
  const auto part = owning<clReleaseMemObject>(
      clCreateSubBuffer(opencl::buffer_of(whole.data()).buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &last_two, nullptr));
  const opencl::wrapped_buffer memory{main_, part.get()};
  const program native{"kernel void one(global char* to) { *to = 1; }", {.language = language::opencl}};
  queue on{main_};
  launch(on, native.kernel("one"), grid{1}, memory.data<char>() + step);
  std::vector<char> expected(3 * step);
  expected[2 * step] = 1;
  EXPECT_EQ(values_of(whole), expected);
}

TEST_F(opencl_backend, copies_what_it_can_without_a_kernel_that_the_flags_of_a_wrapped_buffer_forbid) {
  const opencl::wrapped_buffer input{main_, make_buffer(opencl::context(main_), 16, CL_MEM_READ_ONLY).get()};
  const opencl::wrapped_buffer output{main_, make_buffer(opencl::context(main_), 16, CL_MEM_WRITE_ONLY).get()};
  const auto all = [](const opencl::wrapped_buffer& of) { return view<int>(of.data<int>(), {4}); };
  const auto even = [](const opencl::wrapped_buffer& of) { return view<int>(of.data<int>(), {2}, indices<1>{2}); };
  const array<int> pair("pair", main_, {2});
  queue on{main_};
  fill(on, all(input), 1);
  copy(on, all(output), all(input));
  copy(on, even(output), pair.view());
  EXPECT_THAT([&] { fill(on, even(input), 2); }, fails_with("CL_MEM_READ_ONLY"));
  EXPECT_THAT([&] { copy(on, even(input), pair.view()); }, fails_with("CL_MEM_READ_ONLY"));
  EXPECT_THAT([&] { copy(on, pair.view(), even(output)); }, fails_with("CL_MEM_WRITE_ONLY"));
  EXPECT_THAT(values_of(all(output)), ElementsAre(0, 1, 0, 1));
}

TEST_F(opencl_backend, sees_the_work_that_the_program_puts_on_a_queue_itself) {
  const auto opened = make_user_event();
  cl_event awaited = opened.get();
  queue on{main_};
  ASSERT_EQ(clEnqueueBarrierWithWaitList(opencl::command_queue(on), 1, &awaited, nullptr), CL_SUCCESS);
  EXPECT_FALSE(on.idle());
  clSetUserEventStatus(awaited, CL_COMPLETE);
  while (!on.idle()) std::this_thread::yield();
}

TEST_F(opencl_backend, keeps_a_wait_that_no_command_of_its_own_follows) {
  const auto opened = make_user_event();
  const event gate = opencl::wrap_event(main_, opened.get());
  queue recording{main_};
  queue exposed{main_};
  for (int i = 0; i < 100; ++i) recording.wait_for(gate);
  exposed.wait_for(recording.record());
  cl_event marker = nullptr;
  ASSERT_EQ(clEnqueueMarkerWithWaitList(opencl::command_queue(exposed), 0, nullptr, &marker), CL_SUCCESS);
  const event behind = opencl::wrap_event(main_, owning<clReleaseEvent>(marker).get());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // time to go wrong
  EXPECT_FALSE(recording.idle() || behind.done());
  clSetUserEventStatus(opened.get(), CL_COMPLETE);
  behind.wait();
}

TEST_F(opencl_backend, lends_a_flows_data_to_the_programs_queue) {
  std::vector<std::int64_t> numbers(4, 1);
  const auto own = make_queue(opencl::context(main_));
  queue wrapped = opencl::wrap(main_, own.get());
  flow flow{{.devices = std::vector{main_}}};
  const data<std::int64_t> x = flow.adopt("x", as_view(numbers));
  const auto triple = [](queue& on, view<std::int64_t> all) { enqueue_scale(on, all, 3, 0); };
  flow.task("before", updates(x)).on(main_).run(triple);
  {
    const loan<std::int64_t> lent = flow.acquire(updates(x.slice({1, 2})), wrapped);
    const auto [buffer, offset] = opencl::buffer_of(lent.view().data());
    const std::int64_t value = 5;
    ASSERT_EQ(clEnqueueFillBuffer(own.get(), buffer, &value, 8, offset, 8, 0, nullptr, nullptr), CL_SUCCESS);
  }
  flow.task("after", updates(x)).on(main_).run(triple);
  flow.wait();
  EXPECT_THAT(numbers, ElementsAre(9, 15, 9, 9));
}

TEST_F(opencl_backend, refuses_to_wrap_what_it_cannot_use) {
  cl_context own = opencl::context(main_);
  const auto other = make_context();
  EXPECT_THAT([&] { opencl::wrap(main_, make_queue(other.get()).get()); }, fails_with("another context"));
  EXPECT_THAT([&] { opencl::wrapped_buffer(main_, make_buffer(other.get(), 8).get()); }, fails_with("another context"));
  EXPECT_THAT([&] { opencl::wrap(main_, make_queue(own, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get()); },
              fails_with("out of order"));
  EXPECT_THAT([&] { opencl::wrap(main_, nullptr); }, fails_with("null queue"));
  EXPECT_THAT([&] { opencl::wrap_event(main_, nullptr); }, fails_with("null event"));
  EXPECT_THAT([&] { opencl::wrapped_buffer(main_, nullptr); }, fails_with("null buffer"));
}

TEST_F(opencl_backend, copies_between_its_devices_on_the_queue_of_either_without_blocking) {
  constexpr index_t rows = 1100;  // more than the scratch memory holds
  const array<int, 2> from("from", main_, {rows, 1000});
  count_up(from);
  for (const device& each : {main_, other_}) {
    const array<int, 2> to("to", other_, {rows, 1000}, layout::column_major);
    const array<int, 2> back("back", main_, {rows, 1000}, {.memory = memory_kind::pinned});
    queue on{each};
    const queue_hold hold{on};
    deep_copy(on, to, from);
    deep_copy(on, back, to);
    EXPECT_EQ(back(rows - 1, 999), 0);
    hold.release();
    on.wait();
    EXPECT_TRUE(values_of(back) == values_of(from));
  }
}

TEST_F(opencl_backend, refuses_memory_beyond_one_allocation_with_the_limit) {
  const std::size_t largest = main_.state().description().largest_allocation;
  EXPECT_THAT([&] { buffer(main_, largest + 1); }, fails_with<out_of_memory>("cannot allocate", main_.name()));
}

TEST_F(opencl_backend, refuses_cpp_kernels_and_gets_no_unplaced_queue_body) {
  queue on{main_};
  EXPECT_THAT([&] { parallel_for(on, "plain", 1, [](index_t) {}); }, fails_with("\"plain\"", "ferry::program"));

  flow flow{{.devices = std::vector{main_}}};
  std::string ran_on;
  flow.task("anywhere").run([&](queue& given) { ran_on = given.device().name(); });
  flow.wait();
  EXPECT_EQ(ran_on, "host");
}

TEST_F(opencl_backend, refuses_kernel_arguments_that_it_cannot_pass) {
  const program native{"kernel void take(global int* to) {}", {.language = language::opencl}};
  const array<int> numbers("numbers", main_, {4});
  const pinned<int> on_host{main_, 1};
  queue on{main_};
  const auto taking = [&](auto argument) {
    return [&, argument] { launch(on, native.kernel("take"), {1}, argument); };
  };
  EXPECT_THAT(taking(std::int64_t{1}), fails_with("argument 1 is a value, but the parameter is a pointer"));
  EXPECT_THAT(taking(numbers.data() + 1), fails_with("4 bytes into its buffer", "portable source"));
  EXPECT_THAT(taking(on_host.data()), fails_with("pinned memory"));
  if (other_ == main_) return;
  const buffer elsewhere{other_, 4};
  EXPECT_THAT(taking(elsewhere.data<int>()), fails_with("memory of " + other_.name()));
}

TEST_F(opencl_backend, gives_native_kernels_exactly_their_grid_and_the_group_that_they_require) {
  const program native{R"(kernel void size(global int* to) { to[get_global_id(0)] = get_global_size(0); }
                          kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs(global int* to) {
                            to[get_global_id(0)] += 10 * get_local_id(0);
                          })",
                       {.language = language::opencl}};
  const array<int> numbers("numbers", main_, {5});
  queue on{main_};
  launch(on, native.kernel("size"), grid{3}, numbers.data());
  launch(on, native.kernel("pairs"), grid{4}, numbers.data());
  EXPECT_THAT(values_of(numbers), testing::ElementsAre(3, 13, 3, 10, 0));
  EXPECT_THAT([&] { launch(on, native.kernel("pairs"), grid{3}, numbers.data()); }, fails_with("whole groups of 2"));
  EXPECT_THAT([&] { launch(on, native.kernel("pairs"), grid{4}.in_groups_of(1), numbers.data()); },
              fails_with("requires groups of 2 x 1 x 1"));
}

TEST_F(opencl_backend, gives_native_kernels_whole_data_of_any_size_in_tasks) {
  const kernel one =
      program{"kernel void one(global char* to) { *to = 1; }", {.language = language::opencl}}.kernel("one");
  std::array<std::array<char, 1>, 4> cells{};
  flow flow{{.devices = std::vector{main_}}};
  std::vector<data<char>> all;
  for (auto& each : cells) {
    flow.task("one", writes(all.emplace_back(flow.adopt("cell", each)))).on(main_).run([&](queue& on, view<char> to) {
      launch(on, one, grid{1}, to.data());
    });
  }
  flow.wait();
  EXPECT_THAT(cells, Each(Each(1)));
}

TEST_F(opencl_backend, runs_native_kernels_without_parameters) {
  const program native{"kernel void nothing() {}", {.language = language::opencl}};
  queue on{main_};
  launch(on, native.kernel("nothing"), {1});
  EXPECT_THAT([&] { launch(on, native.kernel("nothing"), {1}, 1); }, fails_with("takes 0 arguments"));
}

TEST_F(opencl_backend, takes_work_for_a_queue_that_another_thread_waits_for) {
  const array<int> numbers("numbers", main_, {3});
  queue on{main_};
  const queue_hold hold{on};
  const std::jthread waiter{[held = on.record()] { held.wait(); }};
  for (int value = 1; value <= 100; ++value) fill(on, numbers.view(), value);
  EXPECT_FALSE(on.idle());
  hold.release();
  EXPECT_THAT(values_of(numbers), Each(100));
}

TEST_F(opencl_backend, ends_the_work_of_a_queue_that_outlives_main) {
  const auto launch_and_exit = [&] {
    static std::optional<queue> lasting;
    lasting.emplace(main_);
    const array<int> number("number", main_, {1});
    // A text that no cache has, so that the driver is still compiling at the exit.
    const scoped_setting uncached{"FERRY_CACHE", "0"};
    const program fresh{"FERRY_KERNEL void store(FERRY_GLOBAL int* to) { *to = VALUE; }",
                        {.flags = {"-DVALUE=" + std::to_string(std::random_device{}() / 2)}}};
    launch(*lasting, fresh.kernel("store"), {1}, number.data());
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(launch_and_exit(), testing::ExitedWithCode(0), "");
}

TEST_F(opencl_backend, loses_a_device_whose_work_fails) {
  const auto fail_and_report = [&] {
    const auto doomed = make_user_event();
    const event failed = opencl::wrap_event(main_, doomed.get());
    queue on{main_};
    clSetUserEventStatus(doomed.get(), CL_OUT_OF_RESOURCES);
    EXPECT_THAT([&] { failed.wait(); }, fails_with<device_fault>(main_.name() + " has failed", "CL_OUT_OF_RESOURCES"));
    EXPECT_THROW(on.wait(), device_fault);
    std::_Exit(main_.lost() && !HasFailure() ? 0 : 1);
  };
  EXPECT_EXIT(fail_and_report(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace ferry::test
