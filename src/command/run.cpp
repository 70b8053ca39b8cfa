#include "command/run.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "command/output/stream.hpp"
#include "core/configuration.hpp"
#include "core/fail.hpp"

namespace ferry::command {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread looks at the environment

std::filesystem::path own_library(std::string_view name, std::string_view what, std::string_view needs) {
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&detail::current_configuration), &library);
  std::filesystem::path path = std::filesystem::canonical(library.dli_fname)
                                   .replace_filename(fmt::format("libferry_{}{}", name, FERRY_LIBRARY_SUFFIX));
  if (!std::filesystem::exists(path))
    detail::fail("this build of Ferry has no {} ({} does not exist); it needs {}", what, path.string(), needs);
  return path;
}

void add_to_list(const char* variable, const std::string& entry) {
  const char* old = std::getenv(variable);
  ::setenv(variable, (old != nullptr && *old != '\0' ? fmt::format("{}:{}", old, entry) : entry).c_str(), 1);
}

/// The loader splits LD_PRELOAD at spaces too.
void preload(const std::filesystem::path& library) {
  if (library.native().find(':') != std::string::npos)
    detail::fail("the loader cannot preload {}, whose path has a colon", library.string());
  const bool has_space = library.native().find(' ') != std::string::npos;
  if (has_space) add_to_list("LD_LIBRARY_PATH", library.parent_path());
  add_to_list("LD_PRELOAD", has_space ? library.filename() : library);
}

std::filesystem::path find_program(const std::string& name) {
  const char* folders = std::getenv("PATH");
  if (name.find('/') != std::string::npos || folders == nullptr) return name;
  std::istringstream list{folders};
  for (std::string folder; std::getline(list, folder, ':');)
    if (std::filesystem::path path = std::filesystem::path{folder} / name; ::access(path.c_str(), X_OK) == 0)
      return path;
  return {};
}

// NOLINTEND(concurrency-mt-unsafe)

bool is_linked_statically(const std::filesystem::path& program) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(program, ignored)) return false;
  std::ifstream file{program, std::ios::binary};
  const auto read = [&](auto& to) { return static_cast<bool>(file.read(reinterpret_cast<char*>(&to), sizeof(to))); };
  ElfW(Ehdr) head{};
  if (!read(head) || std::memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 || head.e_phentsize != sizeof(ElfW(Phdr)))
    return false;
  file.seekg(static_cast<std::streamoff>(head.e_phoff));
  ElfW(Phdr) segment{};
  for (int left = head.e_phnum; left > 0; --left)
    if (!read(segment) || segment.p_type == PT_INTERP) return false;
  return true;
}

}  // namespace

int run_program(const run_arguments& given) {
  (void)detail::current_configuration();  // a bad setting is best told now
  const std::vector<std::string>& words = given.words;
  const bool is_static = is_linked_statically(find_program(words[0]));
  if (given.openmp) {
    if (is_static) detail::fail("{} is linked statically, so its OpenMP cannot be taken over", words[0]);
    preload(own_library("openmp", "OpenMP runtime", "GCC's"));
    // GCC's runtime is still loaded, and would bind the first thread, and so all others, to one place.
    for (const char* each : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"})
      ::unsetenv(each);  // NOLINT(concurrency-mt-unsafe)
  }
  if (given.blas || !given.openmp) {
    preload(own_library("dropin", "drop-in", "OpenBLAS"));
    if (is_static)
      print_aside(fmt::format("ferry: {} is linked statically, so its BLAS calls stay on the host\n", words[0]));
  }

  std::vector<std::string> own = words;
  std::vector<char*> pointers(own.size() + 1);
  for (std::size_t i = 0; i < own.size(); ++i) pointers[i] = own[i].data();
  ::execvp(pointers[0], pointers.data());
  const int cause = errno;
  print_aside(fmt::format("ferry: cannot run {}: {}\n", words[0], std::generic_category().message(cause)));
  return cause == ENOENT ? 127 : 126;
}

}  // namespace ferry::command
