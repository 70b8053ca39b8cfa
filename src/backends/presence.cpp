#include "backends/presence.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <string_view>

#include "core/fail.hpp"

namespace ferry::detail {
namespace {

unsigned long long libraries_loaded_so_far() {
  unsigned long long count = 0;
  const auto read_first = [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
    *static_cast<unsigned long long*>(result) = library->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read_first, &count);
  return count;
}

/// The vendors' libraries in this process. Looking for them is slow, so that is done only after some library was
/// loaded.
struct vendor_libraries {
  static const vendor_libraries& now() {
    static vendor_libraries known;
    if (const unsigned long long loaded = libraries_loaded_so_far(); known.looked_at != loaded) {
      known.look();
      known.looked_at = loaded;
    }
    return known;
  }

  void look() {
    const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* self) {
      const std::string_view path = library->dlpi_name;
      const std::string_view name = path.substr(path.rfind('/') + 1);
      if (name.starts_with("libamdhip64.so")) static_cast<vendor_libraries*>(self)->has_hip = true;
      if (name.starts_with("libsycl.so")) static_cast<vendor_libraries*>(self)->has_sycl = true;
      return 0;
    };
    dl_iterate_phdr(note, this);
    if (count_cuda_devices != nullptr) return;
    if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
      count_cuda_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  }

  std::atomic<unsigned long long> looked_at = 0;
  std::atomic<int (*)(int*)> count_cuda_devices = nullptr;  ///< which fails until something starts the driver
  std::atomic<bool> has_hip = false, has_sycl = false;
};

}  // namespace

bool program_uses(backend kind) {
  switch (kind) {
    case backend::cuda: {
      int devices = 0;
      auto* const count = vendor_libraries::now().count_cuda_devices.load();
      return count != nullptr && count(&devices) == 0;
    }
    case backend::hip: return vendor_libraries::now().has_hip;
    case backend::sycl: return vendor_libraries::now().has_sycl;
    case backend::opencl:  // its buffers have no addresses
    case backend::host:
    case backend::emulated: break;
  }
  return false;
}

// Debian 12 builds HIP's compiler with a clang of its own on the system's LLVM, which aborts when PoCL brings another.
void require_room_for_opencl() {
  void* const compiler = dlopen("libamd_comgr.so.2", RTLD_LAZY | RTLD_NOLOAD);
  if (compiler == nullptr) return;
  const auto is_from = [&](const char* symbol, std::string_view library) {
    Dl_info found{};
    return dladdr(dlsym(compiler, symbol), &found) != 0 &&
           std::string_view{found.dli_fname}.find(library) != std::string_view::npos;
  };
  const bool clashes =
      is_from("LLVMContextCreate", "libLLVM") && !is_from("_ZN5clang19getClangFullVersionB5cxx11Ev", "libclang-cpp");
  dlclose(compiler);
  if (clashes) fail("this build of HIP is in use, and cannot share a process with drivers such as PoCL");
}

}  // namespace ferry::detail
