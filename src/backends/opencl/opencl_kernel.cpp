#include "backends/opencl/opencl_kernel.hpp"

#include <algorithm>

#include "backends/opencl/memory.hpp"
#include "backends/opencl/opencl_queue.hpp"
#include "core/text.hpp"
#include "device/device_state.hpp"
#include "device/location.hpp"

namespace ferry::detail::opencl {
namespace {

using form = kernel_argument::form;

char letter_of(form passed_as) { return passed_as == form::value ? 'v' : passed_as == form::pointer ? 'p' : 'l'; }

char letter_of(cl_kernel kernel, cl_uint parameter) {
  cl_kernel_arg_address_qualifier space = 0;
  if (clGetKernelArgInfo(kernel, parameter, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space), &space, nullptr) !=
      CL_SUCCESS)
    return '?';
  const auto type = query<std::string>(clGetKernelArgInfo, CL_KERNEL_ARG_TYPE_NAME, kernel, parameter);
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) return type == "sampler_t" ? 'o' : 'v';
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return 'l';
  return type.starts_with("image") && type.ends_with("_t") ? 'o' : 'p';
}

const char* letter_text(char letter) {
  switch (letter) {
    case 'v': return "a value";
    case 'p': return "a pointer";
    case 'l': return "local memory";
    default: return "an image or a sampler";
  }
}

kernel_limits limits_of(const target& on, const kernel_description& what) {
  const auto kernel =
      on.create<owned_kernel>("making a kernel object", clCreateKernel, what.program, what.name.c_str());
  const auto group = on.property<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto local = on.property<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  const auto used = query<cl_ulong>(clGetKernelWorkGroupInfo, CL_KERNEL_LOCAL_MEM_SIZE, kernel.get(), on.id);
  if (used > local) {
    fail("kernel \"{}\" has {} of local arrays, but {} has only {}", name_in_text(what.name), size_text(used), on.name,
         size_text(local));
  }
  const auto required =
      query<std::vector<std::size_t>>(clGetKernelWorkGroupInfo, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, kernel.get(), on.id);
  std::size_t items = required.at(0) * required.at(1) * required.at(2);
  if (items == 0) items = query<std::size_t>(clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, kernel.get(), on.id);
  // OpenCL has no limit on the number of groups, but drivers count them in 32 bits.
  return {{{INT32_MAX, INT32_MAX, INT32_MAX}, {group.at(0), group.at(1), group.at(2)}},
          items,
          local - used,
          {required[0], required[1], required[2]},
          what.language == language::opencl};
}

class opencl_kernel final : public kernel_driver {
 public:
  opencl_kernel(const target& on, kernel_description what)
      : kernel_driver(what.name, on.name), device_(on), what_(std::move(what)), limits_(limits_of(on, what_)) {}

  [[nodiscard]] const kernel_limits& limits() const override { return limits_; }

  void launch(queue_driver& on, const launch_shape& shape, std::span<const plain_argument> arguments) override {
    if (!takes_offsets()) check_forms(arguments);
    const bool has_group = shape.group[0] != 0;
    launch_size items = shape.groups;
    if (has_group) std::ranges::transform(items, shape.group, items.begin(), std::multiplies{});
    add_work(on, [&](stream& queue) {
      binding call{queue.kernel(what_.program, what_.name)};
      for (const plain_argument& each : arguments)
        each.passed_as == form::pointer ? set_pointer(call, each) : set(call, each, each.bytes, each.data);
      queue.enqueue(doing_.c_str(), clEnqueueNDRangeKernel, call.kernel, 3U, nullptr, items.data(),
                    has_group ? shape.group.data() : nullptr);
    });
  }

 private:
  struct binding {
    cl_kernel kernel;
    cl_uint next = 0;
    std::vector<owned_buffer> parts = {};  ///< the command keeps them once it is enqueued
  };

  [[nodiscard]] bool takes_offsets() const { return what_.language == language::portable; }

  /// A driver would take any eight bytes for a buffer.
  void check_forms(std::span<const plain_argument> arguments) const {
    if (arguments.size() != what_.parameters.size())
      refuse("it takes {} arguments, but was given {}, counting a view as two", what_.parameters.size(),
             arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (const char given = letter_of(arguments[i].passed_as);
          given != what_.parameters[i] && what_.parameters[i] != '?')
        refuse("argument {} is {}, but the parameter is {}", arguments[i].position, letter_text(given),
               letter_text(what_.parameters[i]));
    }
  }

  void set(binding& call, const plain_argument& given, std::size_t bytes, const void* value) const {
    const cl_int status = clSetKernelArg(call.kernel, call.next++, bytes, value);
    if (status == CL_INVALID_ARG_SIZE)
      refuse("argument {} has {} bytes, which is not the size of its parameter", given.position, bytes);
    device_.check(status, doing_.c_str());
  }

  void set_pointer(binding& call, const plain_argument& given) const {
    if (given.memory == memory_kind::pinned)
      refuse("argument {} is in pinned memory, which OpenCL's kernels cannot reach", given.position);
    position at = position_of(given.data).value_or(position{});
    if (at.owner != nullptr && at.owner != &device_)
      refuse("argument {} is in memory of {}, which is out of its reach", given.position, at.owner->name);
    if (given.memory == memory_kind::shared) {
      if (const device_state& owner = *locate(given.data).owner; owner.driver().native() != device_.context())
        refuse("argument {} is in memory that is shared with {}, of another platform or context", given.position,
               owner.name());
      device_.check(clSetKernelArgSVMPointer(call.kernel, call.next++, given.data), doing_.c_str());
    } else {
      if (!takes_offsets() && at.offset != 0) at.buffer = call.parts.emplace_back(rest_of(at, given)).get();
      set(call, given, sizeof(cl_mem), &at.buffer);  // NOLINT(bugprone-sizeof-expression)
    }
    if (takes_offsets()) set(call, given, sizeof(at.offset), &at.offset);
  }

  /// A buffer that starts at the position.
  [[nodiscard]] owned_buffer rest_of(const position& at, const plain_argument& given) const {
    const cl_uint alignment = device_.property<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    if (at.offset % alignment != 0) {
      refuse(
          "argument {} points {} bytes into its buffer, but native source needs a multiple of {}; portable source "
          "takes any address",
          given.position, at.offset, alignment);
    }
    // OpenCL cuts no part from a part, which a wrapped buffer may be.
    auto* const whole = query<cl_mem>(clGetMemObjectInfo, CL_MEM_ASSOCIATED_MEMOBJECT, at.buffer);
    const cl_buffer_region rest{query<std::size_t>(clGetMemObjectInfo, CL_MEM_OFFSET, at.buffer) + at.offset,
                                at.buffer_size - at.offset};
    return device_.create<owned_buffer>(doing_.c_str(), clCreateSubBuffer, whole != nullptr ? whole : at.buffer,
                                        cl_mem_flags{0}, cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &rest);
  }

  const target& device_;
  const kernel_description what_;
  const kernel_limits limits_;
  const std::string doing_ = fmt::format("launching kernel \"{}\"", name_in_text(what_.name));
};

}  // namespace

std::string parameter_letters(cl_kernel kernel) {
  std::string letters;
  for (cl_uint i = 0; i < query<cl_uint>(clGetKernelInfo, CL_KERNEL_NUM_ARGS, kernel); ++i)
    letters += letter_of(kernel, i);
  return letters;
}

std::unique_ptr<kernel_driver> make_kernel(const target& on, kernel_description what) {
  return std::make_unique<opencl_kernel>(on, std::move(what));
}

}  // namespace ferry::detail::opencl
