#include "c/cases.h"

static ferry_data part_of(ferry_data whole, int64_t row, int64_t column, int64_t side) {
  const ferry_box box = {{row, column}, {row + side, column + side}};
  ferry_data part = NULL;
  OK(ferry_data_slice(whole, &box, &part));
  return part;
}

static double* entry_of(const ferry_view* matrix, int64_t i, int64_t j) {
  return (double*)matrix->data + i * matrix->strides[0] + j * matrix->strides[1];
}

static int add_second_to_first(void* context, const ferry_view* views) {
  (void)context;
  for (int64_t j = 0; j < views[0].extents[1]; ++j)
    for (int64_t i = 0; i < views[0].extents[0]; ++i) *entry_of(&views[0], i, j) += *entry_of(&views[1], i, j);
  return 0;
}

static int copy_second_to_first(void* context, ferry_queue queue, const ferry_view* views) {
  (void)context;
  return (int)ferry_copy(queue, &views[0], &views[1]);
}

// Each step copies a block of `a` to scratch data on the device, and adds that to another block on the host. Every
// third task has more accesses than fit its node.
void tasks_on_overlapping_slices_run_in_order(ferry_device device) {
  enum { n = 8, side = 3 };
  double values[n * n], expected[n * n], fetched[side * side], block[side * side];
  for (int i = 0; i < n * n; ++i) values[i] = expected[i] = i;
  ferry_flow flow = flow_on(device);
  ferry_data a = adopted(flow, "a", matrix_at(values, n, n)), scratch = NULL;
  const ferry_view shape = matrix_at(fetched, side, side);
  OK(ferry_data_create(flow, "scratch", &shape, FERRY_ROW_MAJOR, &scratch));

  for (int step = 0; step < 30; ++step) {
    const int from[2] = {step % 6, step * 5 % 6}, to[2] = {step / 5, step % 4};
    ferry_data source = part_of(a, from[0], from[1], side), target = part_of(a, to[0], to[1], side);
    const ferry_access out[] = {{.data = scratch, .mode = FERRY_WRITES}, {.data = source}};
    const ferry_access in[] = {{.data = target, .mode = step % 2 == 0 ? FERRY_UPDATES : FERRY_COMMUTES},
                               {.data = scratch},
                               {.data = scratch},
                               {.data = scratch},
                               {.data = scratch},
                               {.data = scratch}};
    OK(ferry_submit(flow, &(ferry_task){.accesses = out, .access_count = 2, .queue_body = copy_second_to_first}));
    OK(ferry_submit(
        flow, &(ferry_task){.accesses = in, .access_count = step % 3 == 0 ? 6 : 2, .host_body = add_second_to_first}));
    ferry_data_destroy(source);
    ferry_data_destroy(target);
    for (int k = 0; k < side * side; ++k) block[k] = expected[from[0] + k % side + n * (from[1] + k / side)];
    for (int k = 0; k < side * side; ++k) expected[to[0] + k % side + n * (to[1] + k / side)] += block[k];
  }
  OK(ferry_fetch(flow, scratch, &shape));
  for (int k = 0; k < side * side; ++k) EXPECT(fetched[k] == block[k]);
  OK(ferry_flow_wait_for_tasks(flow));
  OK(ferry_flow_wait(flow));
  for (int i = 0; i < n * n; ++i) EXPECT(values[i] == expected[i]);

  ferry_device_info info;
  OK(ferry_device_describe(device, &info));
  EXPECT(info.tasks >= 30);
  FAILS(ferry_data_slice(a, &(ferry_box){{0, 0}, {n + 1, n}}, &scratch), FERRY_ERROR, "\"a\"");
  OK(ferry_flow_destroy(flow));
  ferry_data_destroy(a);
  ferry_data_destroy(scratch);
}

static int fail_with_a_message(void* context, ferry_queue queue, const ferry_view* views) {
  (void)queue, (void)views;
  if (context != NULL) ferry_set_error(context);
  return 42;
}

static int destroy_own_flow(void* flow, const ferry_view* views) {
  (void)views;
  return (int)ferry_flow_destroy(flow);
}

void a_failed_callback_fails_the_wait(ferry_device device) {
  char message[] = "the mesh is tangled";
  ferry_flow flow = flow_on(device);
  OK(ferry_submit(flow, &(ferry_task){.label = "refine", .queue_body = fail_with_a_message, .context = message}));
  FAILS(ferry_flow_wait(flow), FERRY_CALLBACK_FAILED, message);
  EXPECT(ferry_last_error_number() == 42);
  OK(ferry_submit(flow, &(ferry_task){.host_body = destroy_own_flow, .context = flow}));
  FAILS(ferry_flow_wait(flow), FERRY_CALLBACK_FAILED, "its own tasks");
  OK(ferry_submit(flow, &(ferry_task){.queue_body = fail_with_a_message}));
  FAILS(ferry_flow_destroy(flow), FERRY_CALLBACK_FAILED, "returned 42");
}

static void count_release(void* counter) { ++*(_Atomic int*)counter; }

static int do_nothing(void* context, const ferry_view* views) {
  (void)context, (void)views;
  return 0;
}

static int fail_quietly(void* context, const ferry_view* views) { return !do_nothing(context, views); }

void every_context_is_released_once(ferry_device device) {
  _Atomic int released = 0;
  double value = 0;
  const ferry_view memory = vector_at(&value, 1);
  ferry_flow flow = flow_on(device);
  ferry_access access = {.mode = FERRY_UPDATES};
  FAILS(ferry_data_adopt(NULL, "a", &memory, count_release, &released, &access.data), FERRY_ERROR, "the flow is null");
  OK(ferry_data_adopt(flow, "a", &memory, count_release, &released, &access.data));
  EXPECT(released == 1);

  ferry_task task = {.accesses = &access, .access_count = 1, .context = &released, .release = count_release};
  FAILS(ferry_submit(flow, &task), FERRY_ERROR, "needs a host body or a queue body");
  FAILS(ferry_submit_loop(flow, &(ferry_loop){.context = &released, .release = count_release}), FERRY_ERROR, "body");
  task.host_body = do_nothing;
  OK(ferry_submit(flow, &task));
  task.host_body = fail_quietly;
  OK(ferry_submit(flow, &task));
  OK(ferry_submit(flow, &task));  // it is skipped, since its data is spoiled
  FAILS(ferry_flow_wait(flow), FERRY_CALLBACK_FAILED, "returned 1");
  ferry_data_destroy(access.data);
  OK(ferry_flow_destroy(flow));
  EXPECT(released == 7);
}

/// v(i) = u(i - 1), by a copy, which every device can do.
static int shift_piece(void* covered, ferry_queue queue, const ferry_box* piece, const ferry_view* views,
                       const ferry_box* bounds) {
  const int64_t first = piece->begin[0], count = piece->end[0] - first;
  const ferry_view from = vector_at((double*)views[0].data + (first - 1 - bounds[0].begin[0]), count);
  const ferry_view to = vector_at((double*)views[1].data + (first - bounds[1].begin[0]), count);
  *(_Atomic int*)covered += (int)count;
  return (int)ferry_copy(queue, &to, &from);
}

void a_loop_covers_each_index_once(ferry_device device) {
  enum { n = 1000 };
  double before[n], after[n] = {0};
  for (int i = 0; i < n; ++i) before[i] = i + 1;
  _Atomic int covered = 0;
  ferry_flow flow = flow_on(device);
  const ferry_access accesses[] = {{.data = adopted(flow, "u", vector_at(before, n)), .has_halo = 1, .halo = 1},
                                   {.data = adopted(flow, "v", vector_at(after, n)), .mode = FERRY_UPDATES}};
  OK(ferry_submit_loop(flow, &(ferry_loop){.accesses = accesses,
                                           .access_count = 2,
                                           .body = shift_piece,
                                           .context = &covered,
                                           .rank = 1,
                                           .space = {{1}, {n - 1}},
                                           .host_percent = 40,
                                           .grain = 100}));
  OK(ferry_flow_destroy(flow));
  EXPECT(covered == n - 2 && after[n - 1] == 0);
  for (int i = 0; i < n - 1; ++i) EXPECT(after[i] == i);
  ferry_data_destroy(accesses[0].data);
  ferry_data_destroy(accesses[1].data);
}
