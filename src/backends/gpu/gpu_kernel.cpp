#include "backends/gpu/gpu_kernel.hpp"

#include <algorithm>

#include "backends/gpu/checks.hpp"

namespace ferry::detail::gpu {

gpu_kernel::gpu_kernel(int ordinal, const std::string& name, language text)
    : kernel_driver(name, name_of(ordinal)),
      ordinal_(ordinal),
      takes_offsets_(text == language::portable),
      doing_(fmt::format("launching kernel \"{}\"", name_in_text(name))) {}

void gpu_kernel::set_limits(int items_in_group, int local_bytes) {
  const auto of_device = [&](cudaDeviceAttr which) { return static_cast<std::size_t>(attribute(ordinal_, which)); };
  limits_ = {
      {{of_device(cudaDevAttrMaxGridDimX), of_device(cudaDevAttrMaxGridDimY), of_device(cudaDevAttrMaxGridDimZ)},
       {of_device(cudaDevAttrMaxBlockDimX), of_device(cudaDevAttrMaxBlockDimY), of_device(cudaDevAttrMaxBlockDimZ)}},
      static_cast<std::size_t>(items_in_group),
      static_cast<std::size_t>(local_bytes)};
}

void gpu_kernel::verify(cudaError_t status) const { check(status, ordinal_, doing_.c_str()); }

void gpu_kernel::launch(queue_driver& on, const launch_shape& shape, std::span<const plain_argument> arguments) {
  const auto is_parameter = [&](const plain_argument& each) {
    return takes_offsets_ || each.passed_as != kernel_argument::form::local;
  };
  const auto given = static_cast<std::size_t>(std::ranges::count_if(arguments, is_parameter));
  const context_scope scope{ordinal_};
  // Only asking past the end tells the count, and compute-sanitizer reports that. A portable kernel's is checked.
  std::call_once(asking_, [&] { parameter_sizes_ = parameter_sizes(takes_offsets_ ? given : SIZE_MAX); });
  if (given != parameter_sizes_.size())
    refuse("it takes {} arguments, but was given {}, counting a view as two", parameter_sizes_.size(), given);

  std::vector<const void*> values;
  std::vector<std::uint32_t> offsets;
  values.reserve(arguments.size());
  std::uint32_t local_bytes = 0;
  for (const plain_argument& each : arguments) {
    if (each.passed_as == kernel_argument::form::local) {
      offsets.reserve(arguments.size());
      if (takes_offsets_) values.push_back(&offsets.emplace_back(local_bytes));
      local_bytes += static_cast<std::uint32_t>(each.bytes);
      continue;
    }
    if (const std::size_t size = parameter_sizes_[values.size()]; each.bytes != size)
      refuse("argument {} has {} bytes, which is not the size of its parameter, {}", each.position, each.bytes, size);
    values.push_back(each.passed_as == kernel_argument::form::pointer ? &each.data : each.data);
  }

  const auto narrow = [](const launch_size& of) {
    return sizes{static_cast<unsigned>(of[0]), static_cast<unsigned>(of[1]), static_cast<unsigned>(of[2])};
  };
  verify(start(narrow(shape.groups), narrow(shape.group), local_bytes, static_cast<cudaStream_t>(on.native()),
               const_cast<void**>(values.data())));  // NOLINT(*-const-cast): they are only read
}

}  // namespace ferry::detail::gpu
