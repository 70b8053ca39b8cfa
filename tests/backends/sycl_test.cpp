// What only SYCL has: its handles, its contexts, and the faults of DPC++ that the back end works around.
#include <ferry/backends/sycl.hpp>

#include "backends/sycl_twin.hpp"
#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/queue_hold.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

device sycl_device() { return devices_of(backend::sycl).front(); }

void store(queue& on, view<int> to) {
  parallel_for(on, "store", 1, [=] FERRY_KERNEL(index_t i) { to(i) = 1; });
}

/// The program's own queue, and four numbers that it has allocated.
struct own_side {
  explicit own_side(const ::sycl::context& context)
      : queue(context, sycl::device(sycl_device()), ::sycl::property::queue::in_order{}) {}
  own_side(const own_side&) = delete;
  own_side& operator=(const own_side&) = delete;
  ~own_side() { ::sycl::free(numbers.data(), queue); }

  ::sycl::queue queue;
  view<int> numbers{::sycl::malloc_device<int>(4, queue), {4}};
};

TEST(sycl_backend, leaves_a_cpu_out_of_the_default_devices_and_says_so) {
  const device first = sycl_device();
  const bool is_cpu = sycl::device(first).is_cpu();
  const std::vector<backend_status> all = backends();
  const std::string& said = std::ranges::find(all, backend::sycl, &backend_status::backend)->detail;
  EXPECT_EQ(std::ranges::count(devices(), first), is_cpu ? 0 : 1);
  EXPECT_EQ(said.find("sycl:0 is a CPU") != std::string::npos, is_cpu);
}

TEST(sycl_backend, gives_its_queue_and_events_to_the_programs_own_kernels) {
  queue on{sycl_device()};
  const array<int> numbers("numbers", on.device(), {4});
  int* const first = numbers.data();
  deep_copy(on, numbers, 3);
  sycl::queue(on).parallel_for(::sycl::range{4}, [=](::sycl::id<1> i) { first[i] *= 2; });
  sycl::event(on.record()).wait();
  EXPECT_TRUE(on.idle());
  EXPECT_THAT(values_of(numbers), Each(6));
  EXPECT_EQ(sycl::queue(on).get_context(), sycl::context(on.device()));
}

TEST(sycl_backend, knows_memory_of_the_default_context_unasked) {
  ::sycl::queue own;
  int* const on_device = ::sycl::malloc_device<int>(4, own);
  int* const pinned = ::sycl::malloc_host<int>(4, own);
  int* const shared = ::sycl::malloc_shared<int>(4, own);
  EXPECT_EQ(location_of(on_device + 3).kind, memory_kind::device);
  EXPECT_EQ(location_of(on_device).device, sycl::device_of(own));
  EXPECT_EQ(location_of(pinned).kind, memory_kind::pinned);
  EXPECT_EQ(location_of(shared).kind, memory_kind::shared);
  EXPECT_EQ(location_of(&own).device, host());
  for (int* each : {on_device, pinned, shared}) ::sycl::free(each, own);
}

TEST(sycl_backend, makes_another_context_a_device_of_its_own) {
  const own_side own{::sycl::context{sycl::device(sycl_device())}};
  const device other = sycl::device_of(own.queue);
  EXPECT_NE(other, sycl_device());
  EXPECT_EQ(sycl::device_of(own.queue), other);
  EXPECT_EQ(location_of(own.numbers.data()).device, other);

  const array<int> elsewhere("elsewhere", sycl_device(), {4});
  count_up(elsewhere);
  deep_copy(own.numbers, elsewhere);
  flow flow{{.devices = std::vector{sycl_device(), other}}};
  const data<int> numbers = flow.adopt("numbers", own.numbers);
  flow.task("store", updates(numbers)).on(sycl_device()).run([](queue& on, view<int> to) { store(on, to); });
  flow.wait();
  EXPECT_THAT(values_of(own.numbers), ElementsAre(1, 1, 2, 3));
}

TEST(sycl_backend, follows_the_work_of_a_wrapped_queue_and_of_a_wrapped_event) {
  own_side own{sycl::context(sycl_device())};
  const queue wrapped = sycl::wrap(own.queue);
  const gate released;
  own.queue.submit([&](::sycl::handler& commands) { commands.host_task([released] { released.pass(); }); });
  const event filled = sycl::wrap_event(wrapped.device(), own.queue.fill(own.numbers.data(), 5, 4));
  EXPECT_FALSE(filled.done());
  EXPECT_FALSE(wrapped.idle());
  released.open();
  EXPECT_THAT(values_of(own.numbers), Each(5));
  filled.wait();
  EXPECT_TRUE(filled.done());
}

TEST(sycl_backend, does_not_take_an_event_behind_a_host_call_for_done) {
  queue first{sycl_device()}, second{sycl_device()};
  const queue_hold hold{first};
  const event held = first.record();
  second.wait_for(held);
  const event after = second.record();
  EXPECT_FALSE(held.done());
  EXPECT_FALSE(after.done());
  hold.release();
  after.wait();
  EXPECT_TRUE(held.done());
}

TEST(sycl_backend, reports_failed_work_to_whoever_only_polls_an_event) {
  const auto rethrow = [](const ::sycl::exception_list& failures) {
    for (const std::exception_ptr& each : failures) std::rethrow_exception(each);
  };
  for (const bool is_wrapped : {false, true}) {
    // A context of its own keeps the fault from the other cases.
    const ::sycl::device hardware = sycl::device(sycl_device());
    const ::sycl::queue own{::sycl::context{hardware}, hardware, rethrow, ::sycl::property::queue::in_order{}};
    queue on = is_wrapped ? sycl::wrap(own) : queue{sycl::device_of(own)};
    const gate released;
    sycl::queue(on).submit([&](::sycl::handler& commands) {
      commands.host_task([released] {
        released.pass();
        throw std::runtime_error{"planned"};
      });
    });
    const event after = on.record();
    released.open();
    const auto poll = [&] {
      while (!after.done()) std::this_thread::yield();
    };
    EXPECT_THAT(poll, fails_with<device_fault>("planned"));
  }
}

TEST(sycl_backend, tells_apart_the_kernels_of_two_files_that_have_one_name) {
  queue on{sycl_device()};
  const array<int> numbers("numbers", on.device(), {3});
  store(on, numbers.view().slice({0, 1}));
  store_from_twin<2>(on, numbers.view().slice({1, 2}));
  store_from_twin<3>(on, numbers.view().slice({2, 3}));
  EXPECT_THAT(values_of(numbers), ElementsAre(1, 2, 3));
}

TEST(sycl_backend, leaves_memory_that_the_program_pins_ordinary) {
  std::vector<int> values{1, 2};
  const pin pinned{sycl_device(), values.data(), 2 * sizeof(int)};
  EXPECT_EQ(location_of(values.data()).device, host());
  const array<int> there("there", sycl_device(), {2});
  deep_copy(there, values);
  EXPECT_EQ(values_of(there), values);
}

TEST(sycl_backend, refuses_what_it_cannot_take) {
  const queue on_host{host()};
  queue on{sycl_device()};
  EXPECT_THAT([] { sycl::wrap(::sycl::queue{}); }, fails_with("out of order"));
  EXPECT_THAT([&] { sycl::queue(on_host); }, fails_with("a queue of host has no SYCL queue"));
  EXPECT_THAT([&] { program{"FERRY_KERNEL void f() {}"}.build(on.device()); },
              fails_with("sycl:0", "CUDA, HIP or OpenCL"));
}

}  // namespace
}  // namespace ferry::test
