// The module "nvrtc". It gives machine code, or PTX for a GPU that is newer than NVRTC.
#include <nvrtc.h>

#include <algorithm>

#include "backends/gpu/source_compiler.hpp"
#include "device/module.hpp"

namespace ferry::detail::gpu {
namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail("a call of NVRTC failed: {}", nvrtcGetErrorString(status));
}

struct program_destroyer {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};

/// The newest one that NVRTC knows and that a GPU of the wanted one runs.
int nearest_architecture(int wanted) {
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check_nvrtc(nvrtcGetSupportedArchs(known.data()));
  std::erase_if(known, [&](int each) { return each > wanted; });
  if (known.empty()) fail("this version of NVRTC no longer compiles for sm_{}", wanted);
  return std::ranges::max(known);
}

class nvrtc_compiler final : public source_compiler {
 public:
  std::string version() override {
    int major = 0;
    int minor = 0;
    check_nvrtc(nvrtcVersion(&major, &minor));
    return fmt::format("NVRTC {}.{}", major, minor);
  }

  std::string compile(const kernel_source& source, const std::string& wanted) override {
    const int architecture = std::stoi(wanted);
    nvrtcProgram program = nullptr;
    check_nvrtc(nvrtcCreateProgram(&program, source.text.c_str(), source.name.c_str(), 0, nullptr, nullptr));
    const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, program_destroyer> owner{program};

    const int nearest = nearest_architecture(architecture);
    const std::string target = fmt::format("-arch={}_{}", nearest == architecture ? "sm" : "compute", nearest);
    const std::vector<const char*> flags = flags_with_target(source, target);

    if (const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data());
        status != NVRTC_SUCCESS) {
      const std::string log = output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, check_nvrtc);
      throw_compile_error(source, fmt::format("CUDA's sm_{}", architecture),
                          log.size() > 1 ? log : nvrtcGetErrorString(status));
    }
    const std::string code = output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN, check_nvrtc);
    return code.empty() ? output_of(program, nvrtcGetPTXSize, nvrtcGetPTX, check_nvrtc) : code;
  }
};

}  // namespace
}  // namespace ferry::detail::gpu

FERRY_MODULE_ENTRY { return static_cast<ferry::detail::gpu::source_compiler*>(new ferry::detail::gpu::nvrtc_compiler); }
