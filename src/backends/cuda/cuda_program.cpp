// Source kernels on CUDA.
#include <cuda.h>

#include "backends/cuda/driver_api.hpp"
#include "backends/gpu/checks.hpp"
#include "backends/gpu/gpu_kernel.hpp"
#include "backends/gpu/source_compiler.hpp"
#include "device/module.hpp"

namespace ferry::detail::gpu {
namespace {

/// The runtime has had these only since CUDA 12.8.
struct module_api {
  decltype(&cuModuleLoadDataEx) load = driver_function<decltype(load)>("cuModuleLoadDataEx");
  decltype(&cuModuleGetFunction) find = driver_function<decltype(find)>("cuModuleGetFunction");
  decltype(&cuFuncGetAttribute) get_attribute = driver_function<decltype(get_attribute)>("cuFuncGetAttribute");
  decltype(&cuFuncSetAttribute) set_attribute = driver_function<decltype(set_attribute)>("cuFuncSetAttribute");
  decltype(&cuLaunchKernel) launch = driver_function<decltype(launch)>("cuLaunchKernel");
  CUresult (*get_parameter)(CUfunction, std::size_t, std::size_t*,
                            std::size_t*) = driver_function<decltype(get_parameter)>("cuFuncGetParamInfo", 12040);
};

const module_api& modules() {
  static const module_api api;
  return api;
}

/// The runtime's statuses have the numbers of the driver's.
cudaError_t as_runtime_status(CUresult status) { return static_cast<cudaError_t>(status); }

source_compiler& nvrtc() {
  static auto* const loaded = static_cast<source_compiler*>(load_module("nvrtc"));
  return *loaded;
}

class cuda_kernel final : public gpu_kernel {
 public:
  cuda_kernel(int ordinal, CUfunction function, const std::string& name, language text)
      : gpu_kernel(ordinal, name, text), function_(function) {
    const int local_bytes =
        attribute(ordinal, cudaDevAttrMaxSharedMemoryPerBlockOptin) - of_function(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    set_limits(of_function(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), local_bytes);
    verify(as_runtime_status(
        modules().set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, local_bytes)));
  }

 private:
  std::vector<std::size_t> parameter_sizes(std::size_t most) override {
    std::vector<std::size_t> found;
    for (std::size_t offset = 0, size = 0;
         found.size() < most && modules().get_parameter(function_, found.size(), &offset, &size) == CUDA_SUCCESS;)
      found.push_back(size);
    return found;
  }

  cudaError_t start(sizes groups, sizes group, unsigned local_bytes, cudaStream_t stream, void** values) override {
    return as_runtime_status(modules().launch(function_, groups[0], groups[1], groups[2], group[0], group[1], group[2],
                                              local_bytes, stream, values, nullptr));
  }

  [[nodiscard]] int of_function(CUfunction_attribute which) const {
    int value = 0;
    verify(as_runtime_status(modules().get_attribute(&value, which, function_)));
    return value;
  }

  CUfunction function_;
};

class cuda_program final : public program_driver {
 public:
  cuda_program(int ordinal, const kernel_source& source, const std::string& binary)
      : ordinal_(ordinal), language_(source.language) {
    const context_scope scope{ordinal_};
    std::string log(8192, '\0');
    std::array names{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const CUresult status = modules().load(&module_, binary.c_str(), names.size(), names.data(), values.data());
    if (status == CUDA_ERROR_INVALID_PTX || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
        status == CUDA_ERROR_INVALID_IMAGE || status == CUDA_ERROR_NO_BINARY_FOR_GPU) {
      throw_compile_error(source, name_of(ordinal),
                          fmt::format("{}\n{}", cudaGetErrorString(as_runtime_status(status)), log));
    }
    check(as_runtime_status(status), ordinal_, "loading a program");
  }

  std::unique_ptr<kernel_driver> find(const std::string& name) override {
    const context_scope scope{ordinal_};
    CUfunction function = nullptr;
    const CUresult status = modules().find(&function, module_, name.c_str());
    if (status == CUDA_ERROR_NOT_FOUND) return nullptr;
    check(as_runtime_status(status), ordinal_, "loading a kernel");
    return std::make_unique<cuda_kernel>(ordinal_, function, name, language_);
  }

 private:
  int ordinal_;
  language language_;
  CUmodule module_ = nullptr;
};

class cuda_compiler_driver final : public compiler_driver {
 public:
  explicit cuda_compiler_driver(int ordinal) : ordinal_(ordinal) {}

  [[nodiscard]] bool takes(language text) const override { return text != language::opencl && text != language::hip; }

  std::string identity() override {
    return fmt::format("{}, driver {}, sm_{}", nvrtc().version(), driver_version(), architecture());
  }

  std::string compile(const kernel_source& source) override {
    return source.language == language::ptx ? source.text : nvrtc().compile(source, architecture());
  }

  std::unique_ptr<program_driver> load(const kernel_source& source, const std::string& binary) override {
    return std::make_unique<cuda_program>(ordinal_, source, binary);
  }

 private:
  [[nodiscard]] std::string architecture() const {
    return std::to_string(10 * attribute(ordinal_, cudaDevAttrComputeCapabilityMajor) +
                          attribute(ordinal_, cudaDevAttrComputeCapabilityMinor));
  }

  int ordinal_;
};

}  // namespace

std::unique_ptr<compiler_driver> make_compiler(int ordinal) { return std::make_unique<cuda_compiler_driver>(ordinal); }

}  // namespace ferry::detail::gpu
