// The module "hiprtc".
#include <hip/hiprtc.h>

#include <algorithm>

#include "backends/gpu/source_compiler.hpp"
#include "backends/hip/code_object.hpp"
#include "device/module.hpp"

namespace ferry::detail::gpu {
namespace {

void check_hiprtc(hiprtcResult status) {
  if (status != HIPRTC_SUCCESS) fail("a call of hiprtc failed: {}", hiprtcGetErrorString(status));
}

struct program_destroyer {
  void operator()(hiprtcProgram program) const { hiprtcDestroyProgram(&program); }
};

class hiprtc_compiler final : public hip_source_compiler {
 public:
  std::string version() override {
    int major = 0;
    int minor = 0;
    check_hiprtc(hiprtcVersion(&major, &minor));
    return fmt::format("hiprtc {}.{}", major, minor);
  }

  std::string compile(const kernel_source& source, const std::string& architecture) override {
    hiprtcProgram program = nullptr;
    // The name becomes that of a file, so a text's own would have to be a valid one.
    check_hiprtc(hiprtcCreateProgram(&program, source.text.c_str(), "program", 0, nullptr, nullptr));
    const std::unique_ptr<std::remove_pointer_t<hiprtcProgram>, program_destroyer> owner{program};

    const std::string target = "--gpu-architecture=" + architecture;
    std::vector<const char*> flags = flags_with_target(source, target);
    if (const hiprtcResult status = hiprtcCompileProgram(program, static_cast<int>(flags.size()), flags.data());
        status != HIPRTC_SUCCESS) {
      const std::string log = output_of(program, hiprtcGetProgramLogSize, hiprtcGetProgramLog, check_hiprtc);
      throw_compile_error(source, "HIP's " + architecture, log.size() > 1 ? log : hiprtcGetErrorString(status));
    }
    return output_of(program, hiprtcGetCodeSize, hiprtcGetCode, check_hiprtc);
  }

  std::vector<std::size_t> parameter_sizes(const std::string& code, const std::string& kernel) override {
#if defined(__HIP_PLATFORM_NVIDIA__)
    fail("the {} bytes of PTX for \"{}\" have no notes", code.size(), kernel);
#else
    return parameter_sizes_in(code, kernel);
#endif
  }
};

}  // namespace
}  // namespace ferry::detail::gpu

FERRY_MODULE_ENTRY {
  return static_cast<ferry::detail::gpu::hip_source_compiler*>(new ferry::detail::gpu::hiprtc_compiler);
}
