// Tests that need a GPU, and tests that run once for each back end.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <ferry/backends/emulated.hpp>
#include <ferry/device/device.hpp>

#include "support/scoped_setting.hpp"

namespace ferry::test {

// NOLINTNEXTLINE(concurrency-mt-unsafe)
inline bool gpu_is_required() { return std::getenv("FERRY_TEST_REQUIRE_GPU") != nullptr; }

/// Those that are GPUs are looked for among the default devices. OpenCL and SYCL run on any CPU, so for them this
/// throws if there are none, and their tests never skip.
inline std::vector<device> devices_of(backend kind) {
  if (kind == backend::opencl || kind == backend::sycl) {
    const scoped_setting chosen{"FERRY_DEVICES", std::string{to_string(kind)}};
    return devices();
  }
  std::vector<device> all = devices();
  std::erase_if(all, [&](const device& each) { return each.backend() != kind; });
  return all;
}

inline std::vector<device> cuda_devices() { return devices_of(backend::cuda); }
inline std::vector<device> opencl_devices() { return devices_of(backend::opencl); }

constexpr bool is_cuda_or_hip(backend kind) { return kind == backend::cuda || kind == backend::hip; }

/// The one that CUDA also sees, if there is one.
inline device opencl_device() {
  const std::vector<device> all = opencl_devices();
  for (const device& gpu : cuda_devices())
    if (const auto twin = std::ranges::find(all, gpu.model(), &device::model); twin != all.end()) return *twin;
  EXPECT_FALSE(gpu_is_required()) << "FERRY_TEST_REQUIRE_GPU is set, but OpenCL does not see the GPU";
  return all.back();
}

/// Call from SetUp.
inline void require_gpu(backend kind) {
  if (!devices_of(kind).empty()) return;
  if (gpu_is_required()) FAIL() << "FERRY_TEST_REQUIRE_GPU is set, but there is no GPU";
  GTEST_SKIP() << "there is no GPU for " << to_string(kind);
}

class with_cuda : public testing::Test {
 protected:
  void SetUp() override { require_gpu(backend::cuda); }
  [[nodiscard]] static device gpu() { return cuda_devices().front(); }
};

class on_each_backend : public testing::TestWithParam<backend> {
 protected:
  void SetUp() override {
    if (GetParam() == backend::host) device_ = host();
    if (GetParam() == backend::emulated) device_ = make_emulated_device({.seed = 1});
    if (GetParam() == backend::opencl) device_ = opencl_device();
    if (!is_cuda_or_hip(GetParam()) && GetParam() != backend::sycl) return;
    require_gpu(GetParam());
    if (const std::vector<device> all = devices_of(GetParam()); !all.empty()) device_ = all.front();
  }
  [[nodiscard]] const device& target() const { return device_; }

 private:
  device device_ = host();
};

inline std::string name_of_backend(const testing::TestParamInfo<backend>& info) {
  return std::string{to_string(info.param)};
}

/// Leaves out the back ends that this build lacks, except CUDA, whose tests say that they skip.
inline std::vector<backend> those_built(std::vector<backend> wanted) {
  const auto modules = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/ferry";
  std::erase_if(wanted, [&](backend each) {
    return each > backend::cuda && !std::filesystem::exists(modules / (std::string{to_string(each)} + ".so"));
  });
  return wanted;
}

}  // namespace ferry::test

#define FERRY_TEST_ON(suite, ...)                                                               \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(ferry::test::those_built({__VA_ARGS__})), \
                           ferry::test::name_of_backend)
#define FERRY_KERNEL_BACKENDS backend::cuda, backend::hip, backend::sycl
#define FERRY_TEST_ON_ALL_BACKENDS(suite) \
  FERRY_TEST_ON(suite, backend::host, backend::emulated, FERRY_KERNEL_BACKENDS, backend::opencl)
#define FERRY_TEST_ON_ACCELERATORS(suite) \
  FERRY_TEST_ON(suite, backend::emulated, FERRY_KERNEL_BACKENDS, backend::opencl)
#define FERRY_TEST_WHERE_SOURCE_RUNS(suite) FERRY_TEST_ON(suite, backend::cuda, backend::hip, backend::opencl)
