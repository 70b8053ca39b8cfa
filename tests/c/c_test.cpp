#include <thread>

#include "c/cases.h"
#include "support/backends.hpp"

int check_that(int holds, const char* text, const char* file, int line) {
  if (holds == 0) ADD_FAILURE_AT(file, line) << "Expected: " << text;
  return holds;
}

int check_status(ferry_status got, ferry_status expected, const char* part_of_message, const char* file, int line) {
  const std::string message = ferry_last_error();
  const bool holds = got == expected && message.find(part_of_message) != std::string::npos;
  if (!holds) ADD_FAILURE_AT(file, line) << "The status is " << got << ", and the last error: " << message;
  return holds ? 1 : 0;
}

ferry_view vector_at(double* first, int64_t count) { return {first, sizeof(double), FERRY_REAL, 1, {count}, {1}}; }

ferry_view matrix_at(double* first, int64_t rows, int64_t columns) {
  return {first, sizeof(double), FERRY_REAL, 2, {rows, columns}, {1, rows}};
}

ferry_flow flow_on(ferry_device device) {
  const ferry_flow_options options{&device, 1, 0, 0, 0};
  ferry_flow flow = nullptr;
  OK(ferry_flow_create(&options, &flow));
  return flow;
}

ferry_data adopted(ferry_flow flow, const char* name, ferry_view memory) {
  ferry_data data = nullptr;
  OK(ferry_data_adopt(flow, name, &memory, nullptr, nullptr, &data));
  return data;
}

namespace ferry::test {
namespace {

class from_c : public on_each_backend {
 protected:
  [[nodiscard]] ferry_device handle() const {
    const scoped_setting chosen{"FERRY_DEVICES", GetParam() == backend::emulated ? "emulated:0" : target().name()};
    ferry_device found = nullptr;
    OK(GetParam() == backend::host ? ferry_host(&found) : ferry_device_at(0, &found));
    return found;
  }
};
FERRY_TEST_ON_ALL_BACKENDS(from_c);
using kernels_from_c = from_c;
FERRY_TEST_WHERE_SOURCE_RUNS(kernels_from_c);
using algebra_from_c = from_c;
FERRY_TEST_ON(algebra_from_c, backend::host, backend::emulated, backend::cuda);

#define FERRY_CASE(suite, name) \
  TEST_P(suite, name) { name(handle()); }

FERRY_CASE(from_c, copies_keep_strides_and_order)
FERRY_CASE(from_c, events_and_calls_follow_their_queue)
FERRY_CASE(from_c, null_handles_and_bad_values_are_errors)
FERRY_CASE(from_c, tasks_on_overlapping_slices_run_in_order)
FERRY_CASE(from_c, a_failed_callback_fails_the_wait)
FERRY_CASE(from_c, every_context_is_released_once)
FERRY_CASE(from_c, a_loop_covers_each_index_once)
FERRY_CASE(kernels_from_c, kernels_take_every_form_of_argument)
FERRY_CASE(algebra_from_c, real_routines_equal_their_definitions)
FERRY_CASE(algebra_from_c, complex_routines_equal_their_definitions)
FERRY_CASE(algebra_from_c, cholesky_solves_or_names_the_bad_block)
FERRY_CASE(algebra_from_c, vector_routines_equal_their_definitions)

TEST(messages_for_c, belong_to_their_threads) {
  FAILS(ferry_queue_wait(nullptr), FERRY_ERROR, "the queue is null");
  std::thread{[] {
    EXPECT_STREQ(ferry_last_error(), "");
    FAILS(ferry_flow_wait(nullptr), FERRY_ERROR, "the flow is null");
  }}.join();
  EXPECT_STREQ(ferry_last_error(), "the queue is null");
}

TEST(callbacks_for_c, let_no_exception_out) {
  ferry_flow flow = nullptr;
  OK(ferry_flow_create(nullptr, &flow));
  ferry_task task{};
  task.host_body = [](void*, const ferry_view*) -> int { throw std::runtime_error{"from C++"}; };
  OK(ferry_submit(flow, &task));
  FAILS(ferry_flow_destroy(flow), FERRY_ERROR, "from C++");
}

}  // namespace
}  // namespace ferry::test
