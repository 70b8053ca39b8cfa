#include "device/module.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/fail.hpp"

namespace ferry::detail {
namespace {

constexpr const char* entry_name = FERRY_MODULE_SYMBOL_TEXT;

std::filesystem::path find_module_folder() noexcept {
  Dl_info library{};
  if (dladdr(&entry_name, &library) == 0) return {};
  std::error_code ignored;
  return std::filesystem::weakly_canonical(library.dli_fname, ignored).parent_path() / "ferry";
}

// Found while the library loads, since its path may be relative to a working directory that the program later leaves.
const auto* const module_folder = new std::filesystem::path(find_module_folder());  // NOLINT(*-initialization)

}  // namespace

void* load_module(std::string_view name) {
  const std::string path = *module_folder / fmt::format("{}.so", name);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored))
    fail("this build of Ferry has no {} module ({} does not exist)", name, path);
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) fail("the {} module does not load: {}", name, dlerror());  // NOLINT(concurrency-mt-unsafe)
  void* entry = dlsym(module, entry_name);
  if (entry == nullptr) fail("{} belongs to another version of Ferry", path);
  return reinterpret_cast<void* (*)()>(entry)();
}

}  // namespace ferry::detail
