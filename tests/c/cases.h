// The cases are C11. c_test.cpp runs each on the back ends that suit it.
#pragma once

#include <ferry/ferry.h>

#ifdef __cplusplus
extern "C" {
#endif

void copies_keep_strides_and_order(ferry_device device);
void events_and_calls_follow_their_queue(ferry_device device);
void null_handles_and_bad_values_are_errors(ferry_device device);
void kernels_take_every_form_of_argument(ferry_device device);

void tasks_on_overlapping_slices_run_in_order(ferry_device device);
void a_failed_callback_fails_the_wait(ferry_device device);
void every_context_is_released_once(ferry_device device);
void a_loop_covers_each_index_once(ferry_device device);

void real_routines_equal_their_definitions(ferry_device device);
void complex_routines_equal_their_definitions(ferry_device device);
void cholesky_solves_or_names_the_bad_block(ferry_device device);
void vector_routines_equal_their_definitions(ferry_device device);

/// Each records a failure unless its check holds, and returns whether it does.
int check_that(int holds, const char* text, const char* file, int line);
int check_status(ferry_status got, ferry_status expected, const char* part_of_message, const char* file, int line);

/// A view of doubles. A matrix is column-major.
ferry_view vector_at(double* first, int64_t count);
ferry_view matrix_at(double* first, int64_t rows, int64_t columns);
/// These record a failure, and return null, if the call fails.
ferry_flow flow_on(ferry_device device);
ferry_data adopted(ferry_flow flow, const char* name, ferry_view memory);

#ifdef __cplusplus
}
#endif

#define EXPECT(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define OK(call) check_status(call, FERRY_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, part_of_message) check_status(call, status, part_of_message, __FILE__, __LINE__)
