#include "backends/opencl/compiler.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "backends/opencl/build_turn.hpp"
#include "backends/opencl/opencl_kernel.hpp"

// A driver need not describe the parameters of a program that was made from a binary. So what is compiled starts with a
// line for each kernel, with its name and a letter for each parameter; the driver's binary follows an empty line.

namespace ferry::detail::opencl {
namespace {

/// NVIDIA's compiler ignores #line, and counts the lines of the prelude too.
std::string renumbered(std::string log, const kernel_source& source) {
  constexpr std::string_view place = "<kernel>:";
  for (std::size_t at = log.find(place); at != std::string::npos; at = log.find(place, at + 1)) {
    std::size_t line = 0;
    const char* end = std::from_chars(&log[at + place.size()], log.data() + log.size(), line).ptr;
    if (line <= source.prelude_lines) continue;
    const std::string own = fmt::format("{}:{}", source.name, line - source.prelude_lines);
    log.replace(at, static_cast<std::size_t>(end - &log[at]), own);
    at += own.size() - 1;
  }
  return log;
}

class opencl_program final : public program_driver {
 public:
  opencl_program(const target& on, owned_program program, language text, std::string kernels)
      : handle(std::move(program)), device_(on), language_(text), kernels_(std::move(kernels)) {}

  std::unique_ptr<kernel_driver> find(const std::string& name) override {
    std::istringstream lines{kernels_};
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(name + ' '))
        return make_kernel(device_, {handle.get(), name, line.substr(name.size() + 1), language_});
    }
    return nullptr;
  }

  const owned_program handle;

 private:
  const target& device_;
  language language_;
  std::string kernels_;
};

class opencl_compiler final : public compiler_driver {
 public:
  explicit opencl_compiler(const target& on) : device_(on) {}

  [[nodiscard]] bool takes(language text) const override {
    return text == language::portable || text == language::opencl;
  }

  std::string identity() override {
    std::string all = query<std::string>(clGetPlatformInfo, CL_PLATFORM_VERSION, device_.platform->platform());
    for (const cl_device_info each : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
      all += ", " + device_.property<std::string>(each);
    return all;
  }

  std::string compile(const kernel_source& source) override {
    if (source.language == language::opencl) {
      try {
        return compile_with("-cl-kernel-arg-info", source);
      } catch (const compile_error&) {  // NOLINT(bugprone-empty-catch): NVIDIA's fails if a kernel has no parameters
      }
    }
    return compile_with("", source);
  }

  std::unique_ptr<program_driver> load(const kernel_source& source, const std::string& compiled) override {
    const std::size_t start = compiled.starts_with('\n') ? 1 : compiled.find("\n\n") + 2;
    const std::size_t size = compiled.size() - start;
    const auto* binary = reinterpret_cast<const unsigned char*>(compiled.data() + start);
    const build_turn turn{device_};
    auto program = device_.create<owned_program>("loading a program", clCreateProgramWithBinary, device_.context(), 1U,
                                                 &device_.id, &size, &binary, nullptr);
    build(program.get(), source, nullptr);  // only null means the flags that the binary was built with
    return std::make_unique<opencl_program>(device_, std::move(program), source.language, compiled.substr(0, start));
  }

 private:
  [[nodiscard]] std::string compile_with(std::string flags, const kernel_source& source) const {
    const char* text = source.text.empty() ? "\n" : source.text.c_str();
    const auto program = device_.create<owned_program>("making a program", clCreateProgramWithSource, device_.context(),
                                                       1U, &text, nullptr);
    for (const std::string& each : source.flags) {
      if (each.starts_with("-D") && each.find(' ', 3) != std::string::npos)
        throw_compile_error(source, device_.name,
                            fmt::format("OpenCL would split \"{}\" at its space; use #define", each));
      flags += ' ' + each;
    }
    {
      const build_turn turn{device_};
      build(program.get(), source, flags.c_str());
    }
    return kernel_lines(program.get()) + '\n' + binary_of(program.get());
  }

  void build(cl_program program, const kernel_source& source, const char* flags) const {
    const cl_int status = clBuildProgram(program, 1, &device_.id, flags, nullptr, nullptr);
    if (status == CL_SUCCESS) return;
    const std::string log =
        renumbered(query<std::string>(clGetProgramBuildInfo, CL_PROGRAM_BUILD_LOG, program, device_.id), source);
    throw_compile_error(source, device_.name,
                        status == CL_BUILD_PROGRAM_FAILURE ? log : status_text(status) + '\n' + log);
  }

  std::string kernel_lines(cl_program program) const {
    std::string lines;
    std::istringstream names{query<std::string>(clGetProgramInfo, CL_PROGRAM_KERNEL_NAMES, program)};
    for (std::string name; std::getline(names, name, ';');) {
      const auto kernel = device_.create<owned_kernel>("making a kernel object", clCreateKernel, program, name.c_str());
      lines += fmt::format("{} {}\n", name, parameter_letters(kernel.get()));
    }
    return lines;
  }

  std::string binary_of(cl_program program) const {
    const auto devices = query<std::vector<cl_device_id>>(clGetProgramInfo, CL_PROGRAM_DEVICES, program);
    const auto sizes = query<std::vector<std::size_t>>(clGetProgramInfo, CL_PROGRAM_BINARY_SIZES, program);
    // Some drivers list only the devices that the program was built for.
    const auto own = sizes.size() == 1 ? 0 : std::ranges::find(devices, device_.id) - devices.begin();
    std::vector<std::string> binaries;
    for (const std::size_t size : sizes) binaries.emplace_back(size, '\0');
    std::vector<char*> addresses(devices.size());
    std::ranges::transform(binaries, addresses.begin(), [](std::string& each) { return each.data(); });
    device_.check(
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, addresses.size() * sizeof(char*), addresses.data(), nullptr),
        "reading a program's binary");
    return binaries.at(static_cast<std::size_t>(own));
  }

  const target& device_;
};

}  // namespace

std::unique_ptr<compiler_driver> make_compiler(const target& on) { return std::make_unique<opencl_compiler>(on); }

cl_program handle_of(program_driver& loaded) { return static_cast<opencl_program&>(loaded).handle.get(); }

}  // namespace ferry::detail::opencl
