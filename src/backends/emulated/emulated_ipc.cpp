#include "backends/emulated/emulated_ipc.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <random>

namespace ferry::detail {
namespace {

class emulated_ipc_memory final : public ipc_driver {
 public:
  explicit emulated_ipc_memory(std::size_t bytes) : bytes_(bytes) {}
  emulated_ipc_memory(const emulated_ipc_memory&) = delete;
  emulated_ipc_memory& operator=(const emulated_ipc_memory&) = delete;
  ~emulated_ipc_memory() override {
    // A process that still reads it then finds poison, as it might on a GPU.
    if (!handle.empty()) poison();
    if (memory != nullptr) ::munmap(memory, bytes_);
    if (file_ >= 0) ::close(file_);
  }

  /// Takes over the file.
  bool map(int file, int access) {
    file_ = file;
    void* mapped = ::mmap(nullptr, bytes_, access, MAP_SHARED, file_, 0);
    if (mapped != MAP_FAILED) memory = mapped;
    return memory != nullptr;
  }
  void poison() { std::memset(memory, 0xff, bytes_); }

 private:
  int file_ = -1;
  std::size_t bytes_;
};

}  // namespace

// The handle is the file's path and its random name, since a process id means another process in another namespace.
std::unique_ptr<ipc_driver> make_emulated_ipc_memory(std::size_t bytes) {
  const std::string name = fmt::format("ferry-ipc-{:08x}", std::random_device{}());
  auto made = std::make_unique<emulated_ipc_memory>(bytes);
  const int file = ::memfd_create(name.c_str(), MFD_CLOEXEC);
  if (!made->map(file, PROT_READ | PROT_WRITE) || ::ftruncate(file, static_cast<off_t>(bytes)) != 0) return nullptr;
  made->poison();
  made->handle = fmt::format("/proc/{}/fd/{} {}", ::getpid(), file, name);
  return made;
}

std::unique_ptr<ipc_driver> map_emulated_ipc_memory(std::string_view handle, std::size_t bytes) {
  const std::string path{handle.substr(0, handle.find(' '))};
  std::error_code unreadable;
  const std::string target = std::filesystem::read_symlink(path, unreadable);
  if (target.find(handle.substr(path.size() + 1)) == std::string::npos) return nullptr;
  auto mapped = std::make_unique<emulated_ipc_memory>(bytes);
  if (!mapped->map(::open(path.c_str(), O_RDONLY | O_CLOEXEC), PROT_READ)) return nullptr;
  return mapped;
}

}  // namespace ferry::detail
