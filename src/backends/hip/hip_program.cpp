// Source kernels on HIP.
#include "backends/gpu/checks.hpp"
#include "backends/gpu/gpu_kernel.hpp"
#include "backends/gpu/source_compiler.hpp"
#include "device/module.hpp"

namespace ferry::detail::gpu {
namespace {

hip_source_compiler& hiprtc() {
  static auto* const loaded = static_cast<hip_source_compiler*>(load_module("hiprtc"));
  return *loaded;
}

class hip_kernel final : public gpu_kernel {
 public:
  hip_kernel(int ordinal, hipFunction_t function, const std::string& name, language text, const std::string& code)
      : gpu_kernel(ordinal, name, text), function_(function), name_(name), code_(code) {
    set_limits(of_function(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
               attribute(ordinal, hipDeviceAttributeMaxSharedMemoryPerBlock) -
                   of_function(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  }

 private:
  std::vector<std::size_t> parameter_sizes(std::size_t /*most*/) override {
#if defined(__HIP_PLATFORM_NVIDIA__)
    std::vector<std::size_t> found;
    for (std::size_t offset = 0, size = 0; cuFuncGetParamInfo(function_, found.size(), &offset, &size) == CUDA_SUCCESS;)
      found.push_back(size);
    return found;
#else
    return hiprtc().parameter_sizes(code_, name_);
#endif
  }

  hipError_t start(sizes groups, sizes group, unsigned local_bytes, hipStream_t stream, void** values) override {
    for (std::size_t axis = 0; axis < 3; ++axis)
      if (std::uint64_t{groups[axis]} * group[axis] > UINT32_MAX)
        refuse("HIP takes fewer than 2^32 items along an axis");
    return hipModuleLaunchKernel(function_, groups[0], groups[1], groups[2], group[0], group[1], group[2], local_bytes,
                                 stream, values, nullptr);
  }

  [[nodiscard]] int of_function(hipFunction_attribute which) const {
    int value = 0;
    verify(hipFuncGetAttribute(&value, which, function_));
    return value;
  }

  hipFunction_t function_;
  std::string name_;
  const std::string& code_;
};

class hip_program final : public program_driver {
 public:
  hip_program(int ordinal, language text, std::string code)
      : ordinal_(ordinal), language_(text), code_(std::move(code)) {
    const context_scope scope{ordinal_};
#if defined(__HIP_PLATFORM_NVIDIA__)
    check(hipFree(nullptr), ordinal_, "starting the device");
#endif
    check(hipModuleLoadData(&module_, code_.c_str()), ordinal_, "loading a program");
  }

  std::unique_ptr<kernel_driver> find(const std::string& name) override {
    const context_scope scope{ordinal_};
    hipFunction_t function = nullptr;
    const hipError_t status = hipModuleGetFunction(&function, module_, name.c_str());
    if (!succeeded(status) && status == hipErrorNotFound) return nullptr;
    check(status, ordinal_, "loading a kernel");
    return std::make_unique<hip_kernel>(ordinal_, function, name, language_, code_);
  }

 private:
  int ordinal_;
  language language_;
  std::string code_;  ///< which HIP does not promise to copy
  hipModule_t module_ = nullptr;
};

class hip_compiler_driver final : public compiler_driver {
 public:
  explicit hip_compiler_driver(int ordinal) : ordinal_(ordinal) {}

  [[nodiscard]] bool takes(language text) const override { return text == language::portable || text == language::hip; }

  std::string identity() override {
    int runtime = 0;
    check(hipRuntimeGetVersion(&runtime), ordinal_, "asking for the version");
    return fmt::format("{}, runtime {}, {}", hiprtc().version(), runtime, architecture());
  }

  std::string compile(const kernel_source& source) override { return hiprtc().compile(source, architecture()); }

  std::unique_ptr<program_driver> load(const kernel_source& source, const std::string& binary) override {
    return std::make_unique<hip_program>(ordinal_, source.language, binary);
  }

 private:
  [[nodiscard]] std::string architecture() const {
    hipDeviceProp_t properties{};
    check(hipGetDeviceProperties(&properties, ordinal_), ordinal_, "reading the device's properties");
#if defined(__HIP_PLATFORM_NVIDIA__)
    return fmt::format("compute_{}{}", properties.major, properties.minor);
#else
    return properties.gcnArchName;  // with its features, as in gfx90a:sramecc+:xnack-
#endif
  }

  int ordinal_;
};

}  // namespace

std::unique_ptr<compiler_driver> make_compiler(int ordinal) { return std::make_unique<hip_compiler_driver>(ordinal); }

}  // namespace ferry::detail::gpu
