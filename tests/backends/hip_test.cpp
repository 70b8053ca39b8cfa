#include <ferry/backends/hip.hpp>

#include <ferry/ferry.hpp>

#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/queue_hold.hpp"

namespace ferry::test {
namespace {

TEST(hip_backend, has_the_devices_that_hip_has_and_otherwise_stays_out_of_the_way) {
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess) count = 0;
  const std::vector<backend_status> all = backends();
  const backend_status& status = *std::ranges::find(all, backend::hip, &backend_status::backend);
  EXPECT_EQ(status.available, count > 0);
  EXPECT_EQ(location_of(&count).device, host());
  EXPECT_THAT([&] { hip::device_of(count); }, fails_with("there is no hip:"));
  if (count > 0) return;

  EXPECT_EQ(status.detail, "no HIP device was found");
  EXPECT_THAT(devices_of(backend::hip), testing::IsEmpty());
  const scoped_setting wanted{"FERRY_DEVICES", "hip:0"};
  EXPECT_THAT([] { devices(); }, fails_with("names hip", "no HIP device was found"));
}

using native_level = on_each_backend;
FERRY_TEST_ON(native_level, backend::hip);

TEST_P(native_level, mixes_the_programs_stream_memory_and_events_with_ferrys) {
  const device_scope scope{target()};
  hipStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), hipSuccess);
  ASSERT_EQ(hipMalloc(&memory, 4), hipSuccess);
  EXPECT_EQ(location_of(memory).device, target());
  {
    queue wrapped = hip::wrap(target(), stream), other{target()};
    EXPECT_EQ(hip::stream(wrapped), stream);
    enqueue_delay(wrapped);
    ASSERT_EQ(hipMemsetAsync(memory, 1, 4, stream), hipSuccess);
    const event set = wrapped.record();
    other.wait_for(hip::wrap_event(target(), hip::event(set)));
    const array<int> copied("copied", target(), {1}, uninitialised);
    deep_copy(other, copied, view<int>{static_cast<int*>(memory), {1}});
    EXPECT_THAT(values_of(copied), testing::ElementsAre(0x01010101));
  }
  EXPECT_THAT([&] { hip::wrap(target(), hipStreamPerThread); }, fails_with("hipStreamPerThread"));
  EXPECT_EQ(hipFree(memory), hipSuccess);
  EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}

}  // namespace
}  // namespace ferry::test
