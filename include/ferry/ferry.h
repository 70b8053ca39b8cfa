// Ferry from C11, and from any language that can call C. docs/languages.md is its manual.
//
// A call that can fail returns a status, leaves its results untouched unless that is FERRY_OK, and lets no exception
// out. Handles are opaque pointers. A null one is an error, except that destroying it does nothing. Indices count from
// 0, and ranges are half-open. In options, tasks and loops, a member that is left 0 selects the default.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming)

typedef enum ferry_status {
  FERRY_OK,
  FERRY_ERROR,
  FERRY_OUT_OF_MEMORY,
  FERRY_DEVICE_FAULT,
  FERRY_COMPILE_ERROR,
  FERRY_NOT_POSITIVE_DEFINITE,
  FERRY_CALLBACK_FAILED,
} ferry_status;

/// The message of this thread's latest failure. It lasts until the next one.
const char* ferry_last_error(void);
/// What that failure carries: the result of a callback, or the order of a block that is not positive definite.
int64_t ferry_last_error_number(void);
/// Gives the failure of a callback its message. Call it before returning other than 0.
void ferry_set_error(const char* message);

const char* ferry_version(void);
/// Overrides a setting such as FERRY_DEVICES.
ferry_status ferry_configure(const char* name, const char* value);

// Devices. Their handles are never destroyed, and are equal if the devices are.

typedef struct ferry_device_s* ferry_device;

typedef struct ferry_device_info {
  const char* name;  ///< as in FERRY_DEVICES; the texts last as long as the process
  const char* model;
  const char* backend;
  size_t memory, memory_limit;
  int64_t compute_units;
  uint64_t tasks, bytes_in, bytes_out, evictions;
} ferry_device_info;

ferry_status ferry_host(ferry_device* result);
/// The accelerators that FERRY_DEVICES selects.
ferry_status ferry_device_count(size_t* result);
ferry_status ferry_device_at(size_t position, ferry_device* result);
ferry_status ferry_device_describe(ferry_device device, ferry_device_info* result);

// Queues and events.

typedef struct ferry_queue_s* ferry_queue;
typedef struct ferry_event_s* ferry_event;

typedef enum ferry_priority { FERRY_PRIORITY_NORMAL, FERRY_PRIORITY_HIGH } ferry_priority;

ferry_status ferry_queue_create(ferry_device device, ferry_priority priority, ferry_queue* result);
/// Waits for its work.
void ferry_queue_destroy(ferry_queue queue);
ferry_status ferry_queue_device(ferry_queue queue, ferry_device* result);
ferry_status ferry_queue_wait(ferry_queue queue);
ferry_status ferry_queue_idle(ferry_queue queue, int* result);
ferry_status ferry_queue_record(ferry_queue queue, int is_timed, ferry_event* result);
ferry_status ferry_queue_wait_for(ferry_queue queue, ferry_event event);
/// Calls the function on some thread, in the queue's order. It may not use queues, events or flows.
ferry_status ferry_queue_call(ferry_queue queue, int (*function)(void* context), void* context);
/// The cudaStream_t, hipStream_t or cl_command_queue; null on the host and on emulated devices. SYCL has none for C.
ferry_status ferry_queue_native(ferry_queue queue, void** result);

void ferry_event_destroy(ferry_event event);
ferry_status ferry_event_done(ferry_event event, int* result);
ferry_status ferry_event_wait(ferry_event event);
ferry_status ferry_event_seconds_since(ferry_event event, ferry_event start, double* result);

// Memory and copies.

typedef struct ferry_buffer_s* ferry_buffer;

typedef enum ferry_memory_kind { FERRY_MEMORY_DEVICE, FERRY_MEMORY_PINNED, FERRY_MEMORY_SHARED } ferry_memory_kind;
typedef enum ferry_number { FERRY_OPAQUE, FERRY_INTEGER, FERRY_REAL, FERRY_COMPLEX } ferry_number;
enum { FERRY_MAX_RANK = 4 };

/// Elements on any device. It owns nothing.
typedef struct ferry_view {
  void* data;
  size_t element_size;
  ferry_number number;
  int rank;
  int64_t extents[FERRY_MAX_RANK];
  int64_t strides[FERRY_MAX_RANK];  ///< in elements
} ferry_view;

ferry_status ferry_buffer_create(ferry_device device, size_t bytes, ferry_memory_kind kind, ferry_buffer* result);
/// Queued work may still be using the memory.
void ferry_buffer_destroy(ferry_buffer buffer);
ferry_status ferry_buffer_data(ferry_buffer buffer, void** result);
ferry_status ferry_location_of(const void* address, ferry_device* device, ferry_memory_kind* kind);

/// In the queue's order, between views of one shape and type, with any strides and on any devices.
ferry_status ferry_copy(ferry_queue queue, const ferry_view* to, const ferry_view* from);
ferry_status ferry_fill(ferry_queue queue, const ferry_view* to, const void* value);
/// These block, and come after the work that the calling thread has queued.
ferry_status ferry_deep_copy(const ferry_view* to, const ferry_view* from);
ferry_status ferry_deep_fill(const ferry_view* to, const void* value);

// Source kernels.

typedef struct ferry_program_s* ferry_program;
typedef struct ferry_kernel_s* ferry_kernel;

typedef enum ferry_language {
  FERRY_PORTABLE_SOURCE,
  FERRY_CUDA_SOURCE,
  FERRY_PTX_SOURCE,
  FERRY_OPENCL_SOURCE,
  FERRY_HIP_SOURCE,
} ferry_language;

typedef enum ferry_argument_form {
  FERRY_BY_VALUE,
  FERRY_BY_POINTER,
  FERRY_BY_VIEW,
  FERRY_BY_LOCAL
} ferry_argument_form;

/// The view gives the type for all forms. Its data is the address of a value, or the pointer itself. Its first extent
/// is the count of local memory.
typedef struct ferry_argument {
  ferry_argument_form form;
  ferry_view view;
} ferry_argument;

/// Items along x, y and z. All three count, so an axis that is not used has 1. A group of zeros is left to Ferry.
typedef struct ferry_grid {
  int64_t items[3];
  int64_t group[3];
} ferry_grid;

ferry_status ferry_program_create(const char* text, ferry_language language, const char* const* flags,
                                  size_t flag_count, ferry_program* result);
void ferry_program_destroy(ferry_program program);
ferry_status ferry_program_runs_on(ferry_program program, ferry_device device, int* result);
ferry_status ferry_program_build(ferry_program program, ferry_device device);
/// The kernel may outlive its program.
ferry_status ferry_kernel_create(ferry_program program, const char* name, ferry_kernel* result);
void ferry_kernel_destroy(ferry_kernel kernel);
ferry_status ferry_launch(ferry_queue queue, ferry_kernel kernel, const ferry_grid* grid,
                          const ferry_argument* arguments, size_t argument_count);

// Flows and their data.

typedef struct ferry_flow_s* ferry_flow;
typedef struct ferry_data_s* ferry_data;

typedef enum ferry_layout { FERRY_ROW_MAJOR, FERRY_COLUMN_MAJOR } ferry_layout;

typedef struct ferry_flow_options {
  const ferry_device* devices;  ///< by default those of FERRY_DEVICES; name the host alone for no accelerator
  size_t device_count;
  size_t device_memory;
  int64_t workers;
  size_t window;
} ferry_flow_options;

typedef struct ferry_box {
  int64_t begin[FERRY_MAX_RANK];
  int64_t end[FERRY_MAX_RANK];
} ferry_box;

/// Called once, on any thread, when Ferry needs a context no more, even if the call that gave it fails. It may destroy
/// data handles.
typedef void (*ferry_release)(void* context);

/// The options may be null.
ferry_status ferry_flow_create(const ferry_flow_options* options, ferry_flow* result);
/// Waits, and returns a failure that no wait has reported. The flow is gone all the same, unless a task of it calls
/// this.
ferry_status ferry_flow_destroy(ferry_flow flow);
/// Afterwards adopted memory is current, and the program may use it until it submits more.
ferry_status ferry_flow_wait(ferry_flow flow);
/// Leaves data where it is.
ferry_status ferry_flow_wait_for_tasks(ferry_flow flow);

/// `release` may be null. It is called when the adoption has ended.
ferry_status ferry_data_adopt(ferry_flow flow, const char* name, const ferry_view* memory, ferry_release release,
                              void* context, ferry_data* result);
/// The shape's data and strides are not used.
ferry_status ferry_data_create(ferry_flow flow, const char* name, const ferry_view* shape, ferry_layout layout,
                               ferry_data* result);
/// The box counts from the start of `data`.
ferry_status ferry_data_slice(ferry_data data, const ferry_box* part, ferry_data* result);
/// The last handle to adopted memory, slices included, waits for its tasks and writes it back.
void ferry_data_destroy(ferry_data data);
/// Copies the slice to any memory, and waits only for the tasks that write it.
ferry_status ferry_fetch(ferry_flow flow, ferry_data data, const ferry_view* to);

// Tasks. A callback returns 0, or else fails its task.

typedef enum ferry_access_mode { FERRY_READS, FERRY_WRITES, FERRY_UPDATES, FERRY_COMMUTES } ferry_access_mode;

typedef struct ferry_access {
  ferry_data data;
  ferry_access_mode mode;
  int has_halo;  ///< only in a loop: each piece then reads its own indices, widened by `halo`, and not the whole slice
  int64_t halo;
} ferry_access;

/// It needs one body or both. Each gets a view for each access. The second enqueues work and does not wait; the queue
/// stays the flow's.
typedef struct ferry_task {
  const char* label;
  const ferry_access* accesses;
  size_t access_count;
  int (*host_body)(void* context, const ferry_view* views);
  int (*queue_body)(void* context, ferry_queue queue, const ferry_view* views);
  void* context;
  ferry_release release;
  const ferry_device* devices;  ///< where it may run; by default a queue body goes to the flow's accelerators, if any
  size_t device_count;
  int64_t priority;
} ferry_task;

ferry_status ferry_submit(ferry_flow flow, const ferry_task* task);

/// A loop that Ferry cuts into pieces for cores and devices. The body gets the host's queue for a piece on the host,
/// and several threads may call it at once. `bounds` has the array's own indices that each view covers.
typedef struct ferry_loop {
  const char* label;
  const ferry_access* accesses;
  size_t access_count;
  int (*body)(void* context, ferry_queue queue, const ferry_box* piece, const ferry_view* views,
              const ferry_box* bounds);
  void* context;
  ferry_release release;
  const ferry_device* devices;  ///< the accelerators to use; by default all of the flow's
  size_t device_count;
  int64_t rank;
  ferry_box space;
  double host_percent;  ///< from 0 to 100, or negative to share by measured speed
  int64_t grain;        ///< the fewest indices that are worth a piece
} ferry_loop;

ferry_status ferry_submit_loop(ferry_flow flow, const ferry_loop* loop);

// Linear algebra, as tasks. The data gives the precision. A factor points to one element of that type, or to its real
// part where the reference BLAS has a real one.

typedef enum ferry_transpose { FERRY_NO_TRANSPOSE, FERRY_TRANSPOSE, FERRY_CONJUGATE_TRANSPOSE } ferry_transpose;
typedef enum ferry_triangle { FERRY_LOWER, FERRY_UPPER } ferry_triangle;
typedef enum ferry_side { FERRY_LEFT, FERRY_RIGHT } ferry_side;
typedef enum ferry_diagonal { FERRY_STORED_DIAGONAL, FERRY_UNIT_DIAGONAL } ferry_diagonal;

/// Sets the rows and columns of a tile for this flow's later calls. 0 leaves it to Ferry.
ferry_status ferry_set_tile(ferry_flow flow, int64_t tile);

ferry_status ferry_gemm(ferry_flow flow, ferry_transpose of_a, ferry_transpose of_b, const void* alpha, ferry_data a,
                        ferry_data b, const void* beta, ferry_data c);
ferry_status ferry_gemmt(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_a, ferry_transpose of_b,
                         const void* alpha, ferry_data a, ferry_data b, const void* beta, ferry_data c);
ferry_status ferry_symm(ferry_flow flow, ferry_side side, ferry_triangle triangle, const void* alpha, ferry_data a,
                        ferry_data b, const void* beta, ferry_data c);
ferry_status ferry_hemm(ferry_flow flow, ferry_side side, ferry_triangle triangle, const void* alpha, ferry_data a,
                        ferry_data b, const void* beta, ferry_data c);
ferry_status ferry_syrk(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_a, const void* alpha, ferry_data a,
                        const void* beta, ferry_data c);
ferry_status ferry_herk(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_a, const void* alpha, ferry_data a,
                        const void* beta, ferry_data c);
ferry_status ferry_syr2k(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_both, const void* alpha,
                         ferry_data a, ferry_data b, const void* beta, ferry_data c);
ferry_status ferry_her2k(ferry_flow flow, ferry_triangle triangle, ferry_transpose of_both, const void* alpha,
                         ferry_data a, ferry_data b, const void* beta, ferry_data c);
ferry_status ferry_trmm(ferry_flow flow, ferry_side side, ferry_triangle triangle, ferry_transpose of_a,
                        ferry_diagonal diagonal, const void* alpha, ferry_data a, ferry_data b);
ferry_status ferry_trsm(ferry_flow flow, ferry_side side, ferry_triangle triangle, ferry_transpose of_a,
                        ferry_diagonal diagonal, const void* alpha, ferry_data a, ferry_data b);
ferry_status ferry_gemv(ferry_flow flow, ferry_transpose of_a, const void* alpha, ferry_data a, ferry_data x,
                        const void* beta, ferry_data y);
ferry_status ferry_potrf(ferry_flow flow, ferry_triangle triangle, ferry_data a);
ferry_status ferry_potrs(ferry_flow flow, ferry_triangle triangle, ferry_data factor, ferry_data b);

/// y = alpha x + beta y. With a beta of 0, y is not read, and x may be y.
ferry_status ferry_axpby(ferry_flow flow, const void* alpha, ferry_data x, const void* beta, ferry_data y);
/// These overwrite the one element of `result`, which for a norm is real. dotc conjugates x.
ferry_status ferry_dot(ferry_flow flow, ferry_data x, ferry_data y, ferry_data result);
ferry_status ferry_dotc(ferry_flow flow, ferry_data x, ferry_data y, ferry_data result);
ferry_status ferry_nrm2(ferry_flow flow, ferry_data x, ferry_data result);

// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#ifdef __cplusplus
}
#endif
