#include <string.h>

#include "c/cases.h"

static ferry_buffer buffer_of(ferry_device device, size_t doubles, double** first) {
  ferry_buffer memory = NULL;
  void* address = NULL;
  OK(ferry_buffer_create(device, doubles * sizeof(double), FERRY_MEMORY_DEVICE, &memory));
  OK(ferry_buffer_data(memory, &address));
  *first = address;
  return memory;
}

void copies_keep_strides_and_order(ferry_device device) {
  double values[6] = {1, 2, 3, 4, 5, 6}, back[6] = {0}, *first = NULL;
  const double seven = 7;
  ferry_buffer memory = buffer_of(device, 8, &first);
  ferry_device owner = NULL;
  ferry_memory_kind kind = FERRY_MEMORY_SHARED;
  OK(ferry_location_of(first + 3, &owner, &kind));
  EXPECT(owner == device && kind == FERRY_MEMORY_DEVICE);

  ferry_view padded = matrix_at(first, 3, 2), by_rows = matrix_at(back, 3, 2);
  padded.strides[1] = 4;
  by_rows.strides[0] = 2;
  by_rows.strides[1] = 1;
  const ferry_view source = matrix_at(values, 3, 2), corner = vector_at(first + 6, 1);
  ferry_queue queue = NULL;
  OK(ferry_queue_create(device, FERRY_PRIORITY_NORMAL, &queue));
  OK(ferry_copy(queue, &padded, &source));
  OK(ferry_fill(queue, &corner, &seven));
  OK(ferry_deep_copy(&by_rows, &padded));
  const double expected[6] = {1, 4, 2, 5, 3, 7};
  for (int i = 0; i < 6; ++i) EXPECT(back[i] == expected[i]);

  OK(ferry_deep_fill(&padded, &seven));
  OK(ferry_deep_copy(&source, &padded));
  for (int i = 0; i < 6; ++i) EXPECT(values[i] == 7);
  ferry_queue_destroy(queue);
  ferry_buffer_destroy(memory);
}

static int count_call(void* counter) {
  ++*(int*)counter;
  return 0;
}

static int copy_counter(void* pair) {
  int* both = pair;
  both[1] = both[0];
  return 0;
}

void events_and_calls_follow_their_queue(ferry_device device) {
  ferry_queue one = NULL, other = NULL;
  ferry_event start = NULL, end = NULL;
  ferry_device owner = NULL;
  int counters[2] = {0, 0}, done = 0, idle = 0;
  double seconds = -1;
  OK(ferry_queue_create(device, FERRY_PRIORITY_NORMAL, &one));
  OK(ferry_queue_create(device, FERRY_PRIORITY_HIGH, &other));
  OK(ferry_queue_device(other, &owner));
  OK(ferry_queue_record(one, 1, &start));
  OK(ferry_queue_call(one, count_call, counters));
  OK(ferry_queue_record(one, 1, &end));
  OK(ferry_queue_wait_for(other, end));
  OK(ferry_queue_call(other, copy_counter, counters));
  OK(ferry_queue_wait(other));
  OK(ferry_event_wait(end));
  OK(ferry_event_done(end, &done));
  OK(ferry_queue_idle(other, &idle));
  OK(ferry_event_seconds_since(end, start, &seconds));
  EXPECT(owner == device && counters[1] == 1 && done && idle && seconds >= 0);
  ferry_event_destroy(start);
  ferry_event_destroy(end);
  ferry_queue_destroy(one);
  ferry_queue_destroy(other);
}

void null_handles_and_bad_values_are_errors(ferry_device device) {
  ferry_queue queue = NULL;
  ferry_buffer memory = NULL;
  ferry_device_info info;
  FAILS(ferry_queue_create(NULL, FERRY_PRIORITY_NORMAL, &queue), FERRY_ERROR, "the device is null");
  FAILS(ferry_queue_create(device, FERRY_PRIORITY_NORMAL, NULL), FERRY_ERROR, "the place for the result is null");
  FAILS(ferry_event_wait(NULL), FERRY_ERROR, "the event is null");
  FAILS(ferry_program_build(NULL, device), FERRY_ERROR, "the program is null");
  FAILS(ferry_submit(NULL, NULL), FERRY_ERROR, "is null");
  FAILS(ferry_potrf(NULL, FERRY_LOWER, NULL), FERRY_ERROR, "is null");
  FAILS(ferry_device_at(1000, &device), FERRY_ERROR, "no device at position 1000");
  FAILS(ferry_configure("FERRY_DEVCES", "host"), FERRY_ERROR, "FERRY_DEVCES");
  FAILS(ferry_buffer_create(device, 8, (ferry_memory_kind)3, &memory), FERRY_ERROR, "the kind of memory is 3");
  OK(ferry_device_describe(device, &info));
  if (strcmp(info.backend, "host") != 0)
    FAILS(ferry_buffer_create(device, 2 * info.memory, FERRY_MEMORY_DEVICE, &memory), FERRY_OUT_OF_MEMORY, info.name);
  EXPECT(queue == NULL && memory == NULL);

  double values[4] = {0};
  const ferry_view two = vector_at(values, 2), one = vector_at(values + 2, 1);
  ferry_view odd = two;
  FAILS(ferry_deep_copy(&two, &one), FERRY_ERROR, "");
  odd.strides[0] = 0;
  FAILS(ferry_deep_copy(&two, &odd), FERRY_ERROR, "no stride");
  odd.number = FERRY_INTEGER;
  FAILS(ferry_deep_copy(&two, &odd), FERRY_ERROR, "one type");
  odd.rank = 5;
  FAILS(ferry_deep_fill(&odd, values), FERRY_ERROR, "rank 5");

  ferry_queue_destroy(NULL);
  ferry_event_destroy(NULL);
  ferry_buffer_destroy(NULL);
  ferry_program_destroy(NULL);
  ferry_kernel_destroy(NULL);
  ferry_data_destroy(NULL);
  OK(ferry_flow_destroy(NULL));
}

void kernels_take_every_form_of_argument(ferry_device device) {
  const char* const text =
      "FERRY_KERNEL void mirror(double a, FERRY_GLOBAL const double* x, FERRY_VIEW(double, 1) y,\n"
      "                         FERRY_LOCAL double* shared) {\n"
      "  const index_t i = ferry_index(0);\n"
      "  shared[i] = a * x[i] + OFFSET;\n"
      "  ferry_barrier();\n"
      "  FERRY_AT(y, i) = shared[3 - i];\n"
      "}";
  const char* const flag = "-DOFFSET=10";
  ferry_program program = NULL, broken = NULL;
  ferry_kernel mirror = NULL;
  int runs = 0;
  OK(ferry_program_create(text, FERRY_PORTABLE_SOURCE, NULL, 0, &broken));
  FAILS(ferry_program_build(broken, device), FERRY_COMPILE_ERROR, "OFFSET");
  OK(ferry_program_create(text, FERRY_PORTABLE_SOURCE, &flag, 1, &program));
  OK(ferry_program_runs_on(program, device, &runs));
  OK(ferry_kernel_create(program, "mirror", &mirror));
  ferry_program_destroy(program);
  ferry_program_destroy(broken);

  double values[4] = {1, 2, 3, 4}, factor = 2, *first = NULL;
  ferry_buffer memory = buffer_of(device, 8, &first);
  const ferry_view own = vector_at(values, 4), x = vector_at(first, 4), y = vector_at(first + 4, 4);
  const ferry_argument arguments[] = {{FERRY_BY_VALUE, vector_at(&factor, 1)},
                                      {FERRY_BY_POINTER, x},
                                      {FERRY_BY_VIEW, y},
                                      {FERRY_BY_LOCAL, vector_at(NULL, 4)}};
  const ferry_grid grid = {{4, 1, 1}, {4, 1, 1}};
  ferry_queue queue = NULL;
  OK(ferry_queue_create(device, FERRY_PRIORITY_NORMAL, &queue));
  OK(ferry_copy(queue, &x, &own));
  FAILS(ferry_launch(queue, mirror, &grid, arguments, 3), FERRY_ERROR, "mirror");
  OK(ferry_launch(queue, mirror, &grid, arguments, 4));
  OK(ferry_deep_copy(&own, &y));
  EXPECT(runs && values[0] == 18 && values[1] == 16 && values[2] == 14 && values[3] == 12);
  ferry_queue_destroy(queue);
  ferry_buffer_destroy(memory);
  ferry_kernel_destroy(mirror);
}
