#include "backends/opencl/strided_kernels.hpp"

#include <algorithm>
#include <bit>

#include "backends/opencl/compiler.hpp"
#include "backends/opencl/memory.hpp"
#include "core/fail.hpp"

namespace ferry::detail::opencl {
namespace {

constexpr const char* strided_text = R"(
typedef struct { long extent, to_stride, from_stride; } axis;
typedef struct { long to, from, word_size, words, rank; axis axes[9]; } walk;
typedef struct { ulong words[16]; } pattern;

// The offsets of the word with that number: x in the destination, y in the source.
static inline long2 offsets_of(const walk what, ulong rest) {
  long2 offsets = (long2)(what.to, what.from);
  for (int a = 0; a < 9; ++a) {
    if (a >= what.rank) continue;  // a fixed count can be unrolled, which keeps the axes in registers
    const ulong next = a + 1 == what.rank ? 0 : rest / (ulong)what.axes[a].extent;
    offsets += (long)(rest - next * what.axes[a].extent) * (long2)(what.axes[a].to_stride, what.axes[a].from_stride);
    rest = next;
  }
  return offsets;
}

__kernel void strided_copy(__global uchar* to, const walk what, __global const uchar* from) {
  for (long word = get_global_id(0); word < what.words; word += get_global_size(0)) {
    const long2 at = offsets_of(what, word);
    if (what.word_size == 8) *(__global ulong*)(to + at.x) = *(__global const ulong*)(from + at.y);
    else if (what.word_size == 4) *(__global uint*)(to + at.x) = *(__global const uint*)(from + at.y);
    else to[at.x] = from[at.y];
  }
}

// Here the offset in the source is that within a run.
__kernel void strided_fill(__global uchar* to, const walk what, const pattern value, const long period) {
  for (long word = get_global_id(0); word < what.words; word += get_global_size(0)) {
    const long2 at = offsets_of(what, word);
    const int first = at.y % period;
    const ulong bytes = value.words[first / 8] >> (first % 8 * 8);
    if (what.word_size == 8) *(__global ulong*)(to + at.x) = bytes;
    else if (what.word_size == 4) *(__global uint*)(to + at.x) = (uint)bytes;
    else to[at.x] = (uchar)bytes;
  }
}
)";

/// As in the kernels. The first axis counts words.
struct walk {
  index_t to, from, word_size, words, rank;
  transfer::axis axes[transfer::max_axes];
};

/// Uses the widest word that divides every offset, and `bits`.
walk walk_of(const transfer& what, std::size_t to, std::size_t from, std::size_t bits) {
  bits |= to | from | what.run();
  for (int a = 1; a < what.rank; ++a)
    bits |= static_cast<std::size_t>(what.axes[a].to_stride | what.axes[a].from_stride);
  const index_t word = bits % 8 == 0 ? 8 : bits % 4 == 0 ? 4 : 1;
  walk result{static_cast<index_t>(to),
              static_cast<index_t>(from),
              word,
              static_cast<index_t>(what.bytes()) / word,
              what.rank,
              {}};
  std::ranges::copy(what.axes, result.axes);
  result.axes[0] = {what.axes[0].extent / word, word, word};
  return result;
}

cl_program strided_program(const target& on) {
  static auto* const mutex = new std::mutex;
  static auto* const built = new std::map<const target*, std::unique_ptr<program_driver>>;
  const std::scoped_lock lock{*mutex};
  std::unique_ptr<program_driver>& program = (*built)[&on];
  if (!program) program = build_program(*make_compiler(on), {"strided copies", language::opencl, strided_text});
  return handle_of(*program);
}

/// The program may have made a wrapped buffer with such a flag, and a kernel that ignores it has undefined results.
void refuse_flag(const target& on, cl_mem buffer, cl_mem_flags flag, const char* name) {
  if ((query<cl_mem_flags>(clGetMemObjectInfo, CL_MEM_FLAGS, buffer) & flag) != 0)
    fail("this copy or fill on {} needs a kernel, which {} forbids; create the buffer with CL_MEM_READ_WRITE", on.name,
         name);
}

template <class... Rest>
void run_walk(stream& on, const char* name, cl_mem destination, const walk& what, const Rest&... rest) {
  constexpr std::size_t most_groups = 8192;
  refuse_flag(on.device, destination, CL_MEM_READ_ONLY, "CL_MEM_READ_ONLY");
  cl_kernel kernel = on.kernel(strided_program(on.device), name);
  cl_uint next = 0;
  const auto set = [&]<class Argument>(const Argument& each) {  // NOLINTNEXTLINE(bugprone-sizeof-expression)
    on.device.check(clSetKernelArg(kernel, next++, sizeof(Argument), &each), name);
  };
  set(destination), set(what), (set(rest), ...);
  const auto group = std::min<std::size_t>(
      {256, query<std::size_t>(clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, kernel, on.device.id),
       on.device.property<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0)});
  const std::size_t items = std::min(most_groups, (static_cast<std::size_t>(what.words) + group - 1) / group) * group;
  on.enqueue(name, clEnqueueNDRangeKernel, kernel, 1U, nullptr, &items, &group);
}

}  // namespace

void copy_on_device(stream& on, const transfer& what) {
  const position to = position_of(what.to).value();
  const position from = position_of(what.from).value();
  if (what.rank == 1)
    return on.enqueue("a copy", clEnqueueCopyBuffer, from.buffer, to.buffer, from.offset, to.offset, what.run());
  refuse_flag(on.device, from.buffer, CL_MEM_WRITE_ONLY, "CL_MEM_WRITE_ONLY");
  run_walk(on, "strided_copy", to.buffer, walk_of(what, to.offset, from.offset, 0), from.buffer);
}

void fill_on_device(stream& on, const transfer& where, const pattern& value) {
  const position to = position_of(where.to).value();
  if (where.rank == 1 && std::has_single_bit(value.size) && to.offset % value.size == 0 && where.run() <= INT32_MAX)
    return on.enqueue("a fill", clEnqueueFillBuffer, to.buffer, value.bytes, value.size, to.offset, where.run());

  walk runs = walk_of(where, to.offset, 0, value.size);
  for (int a = 1; a < where.rank; ++a) runs.axes[a].from_stride = 0;
  run_walk(on, "strided_fill", to.buffer, runs, value.bytes, static_cast<index_t>(value.size));
}

}  // namespace ferry::detail::opencl
