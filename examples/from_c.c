// Two tasks on the halves of an array, from C.
#include <ferry/ferry.h>
#include <stdio.h>

static int scale(void* factor, const ferry_view* views) {
  double* const x = views[0].data;
  for (int64_t i = 0; i < views[0].extents[0]; ++i) x[i] *= *(const double*)factor;
  return 0;
}

static ferry_status scale_part(ferry_flow flow, ferry_data whole, ferry_box part, double* factor) {
  ferry_access access = {.mode = FERRY_UPDATES};
  const ferry_task task = {
      .label = "scale", .accesses = &access, .access_count = 1, .host_body = scale, .context = factor};
  ferry_status status = ferry_data_slice(whole, &part, &access.data);
  if (status == FERRY_OK) status = ferry_submit(flow, &task);
  ferry_data_destroy(access.data);  // the task keeps what it needs
  return status;
}

int main(void) {
  double values[4] = {1, 1, 1, 1}, two = 2, three = 3;
  const ferry_view memory = {values, sizeof(double), FERRY_REAL, .rank = 1, .extents = {4}, .strides = {1}};
  ferry_flow flow = NULL;
  ferry_data x = NULL;
  const int failed = ferry_flow_create(NULL, &flow) || ferry_data_adopt(flow, "x", &memory, NULL, NULL, &x) ||
                     scale_part(flow, x, (ferry_box){{0}, {3}}, &two) ||
                     scale_part(flow, x, (ferry_box){{2}, {4}}, &three) || ferry_flow_wait(flow);
  if (failed) fprintf(stderr, "%s\n", ferry_last_error());
  ferry_data_destroy(x);
  ferry_flow_destroy(flow);

  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
  return failed || values[0] != 2 || values[2] != 6 || values[3] != 3;
}
