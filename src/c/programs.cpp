// Source kernels from C.
#include <ferry/device/program.hpp>

#include "c/handles.hpp"

struct ferry_program_s {
  ferry::program program;
};

struct ferry_kernel_s {
  ferry::kernel kernel;
};

namespace ferry::c {
namespace {

const program& program_of(ferry_program handle) { return required(handle, "the program").program; }

kernel_argument argument_from(const ferry_argument& given) {
  using form = kernel_argument::form;
  const ferry_view& view = given.view;
  const int number = choice<int>(view.number, FERRY_COMPLEX, "the kind of an argument's numbers");
  kernel_argument made{choice<form>(given.form, FERRY_BY_LOCAL, "the form of an argument"),
                       {static_cast<kernel_argument::number>(number == FERRY_COMPLEX ? 0 : number), view.element_size},
                       view.data,
                       view.rank,
                       view.extents,
                       view.strides};
  if (made.passed_as == form::value) required(static_cast<const char*>(view.data), "the address of a value");
  if (made.passed_as == form::view) erase(&view, "a view for a kernel");
  if (made.passed_as == form::local) made.rank = 1;
  return made;
}

}  // namespace
}  // namespace ferry::c

using namespace ferry::c;  // NOLINT(google-build-using-namespace)

ferry_status ferry_program_create(const char* text, ferry_language language, const char* const* flags,
                                  size_t flag_count, ferry_program* result) {
  return produce(result, [&] {
    ferry::program_options options{.language = choice<ferry::language>(language, FERRY_HIP_SOURCE, "the language")};
    for (const char* each : list(flags, flag_count, "the list of flags"))
      options.flags.emplace_back(string_of(each, "a flag"));
    return new ferry_program_s{ferry::program{string_of(text, "the text"), std::move(options)}};
  });
}

void ferry_program_destroy(ferry_program program) { delete program; }

ferry_status ferry_program_runs_on(ferry_program program, ferry_device device, int* result) {
  return produce(result, [&] { return program_of(program).runs_on(device_of(device)) ? 1 : 0; });
}

ferry_status ferry_program_build(ferry_program program, ferry_device device) {
  return guarded([&] { program_of(program).build(device_of(device)); });
}

ferry_status ferry_kernel_create(ferry_program program, const char* name, ferry_kernel* result) {
  return produce(result, [&] { return new ferry_kernel_s{program_of(program).kernel(string_of(name, "the name"))}; });
}

void ferry_kernel_destroy(ferry_kernel kernel) { delete kernel; }

ferry_status ferry_launch(ferry_queue queue, ferry_kernel kernel, const ferry_grid* grid,
                          const ferry_argument* arguments, size_t argument_count) {
  return guarded([&] {
    const auto& [items, group] = required(grid, "the grid");
    ferry::grid over{items[0], items[1], items[2]};
    if (group[0] != 0 || group[1] != 0 || group[2] != 0) over = over.in_groups_of(group[0], group[1], group[2]);
    std::vector<ferry::kernel_argument> erased;
    erased.reserve(argument_count);
    for (const ferry_argument& each : list(arguments, argument_count, "the list of arguments"))
      erased.push_back(argument_from(each));
    ferry::launch(queue_of(queue), required(kernel, "the kernel").kernel, over, erased);
  });
}
