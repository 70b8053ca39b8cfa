#include "backends/opencl/memory.hpp"

#include <sys/mman.h>

#include <map>
#include <shared_mutex>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::detail::opencl {
namespace {

/// The start of each buffer that has addresses.
struct buffer_map {
  std::shared_mutex mutex;
  std::map<std::uintptr_t, position> starts;
};

buffer_map& buffers() {
  static auto* const only = new buffer_map;
  return *only;
}

std::byte* first_aligned(void* memory) {
  return static_cast<std::byte*>(memory) + -reinterpret_cast<std::uintptr_t>(memory) % memory_alignment;
}

class device_memory final : public allocation {
 public:
  device_memory(const target& on, owned_buffer buffer, std::size_t bytes)
      : buffer_(std::move(buffer)),
        bytes_(bytes),
        addresses_(::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (addresses_ == MAP_FAILED)
      fail<out_of_memory>("cannot reserve {} of addresses for memory of {}; see ulimit -v", size_text(bytes), on.name);
    try {
      const std::scoped_lock lock{buffers().mutex};
      buffers().starts.emplace(reinterpret_cast<std::uintptr_t>(addresses_), position{&on, buffer_.get(), 0, bytes});
    } catch (...) {
      ::munmap(addresses_, bytes_);
      throw;
    }
  }
  ~device_memory() override {
    const std::scoped_lock lock{buffers().mutex};
    buffers().starts.erase(reinterpret_cast<std::uintptr_t>(addresses_));
    ::munmap(addresses_, bytes_);
  }

  [[nodiscard]] std::byte* data() const override { return static_cast<std::byte*>(addresses_); }

 private:
  owned_buffer buffer_;
  std::size_t bytes_;
  void* addresses_;
};

/// OpenCL's only way to page-locked memory: a buffer that stays mapped, and that no command names.
class pinned_memory final : public allocation {
 public:
  pinned_memory(cl_command_queue queue, owned_buffer buffer, std::size_t bytes, cl_int& status)
      : queue_(queue),
        buffer_(std::move(buffer)),
        mapped_(clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                   nullptr, &status)) {}
  ~pinned_memory() override {
    if (mapped_ == nullptr) return;
    if (clEnqueueUnmapMemObject(queue_, buffer_.get(), mapped_, 0, nullptr, nullptr) == CL_SUCCESS) clFinish(queue_);
  }

  [[nodiscard]] std::byte* data() const override { return first_aligned(mapped_); }

 private:
  cl_command_queue queue_;
  owned_buffer buffer_;
  void* mapped_;
};

class shared_memory final : public allocation {
 public:
  shared_memory(cl_context context, std::size_t bytes)
      : context_(context), memory_(clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0)) {}
  ~shared_memory() override {
    if (memory_ != nullptr) clSVMFree(context_, memory_);
  }

  [[nodiscard]] std::byte* data() const override { return first_aligned(memory_); }

 private:
  cl_context context_;
  void* memory_;
};

/// A queue that waits for no other work, so that allocating does not either.
cl_command_queue allocating_queue(const target& of) {
  static auto* const mutex = new std::mutex;
  static auto* const queues = new std::map<const target*, owned_queue>;
  const std::scoped_lock lock{*mutex};
  owned_queue& queue = (*queues)[&of];
  if (!queue) queue = of.make_queue(false);
  return queue.get();
}

bool found_room(const target& on, cl_int status) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
      status == CL_INVALID_BUFFER_SIZE || status == CL_MAP_FAILURE)
    return false;
  on.check(status, "allocating memory");
  return true;
}

std::unique_ptr<allocation> allocate_on_device(const target& on, std::size_t bytes) {
  cl_command_queue queue = allocating_queue(on);
  cl_int status = CL_SUCCESS;
  owned_buffer buffer{clCreateBuffer(on.context(), CL_MEM_READ_WRITE, bytes, nullptr, &status)};
  if (!found_room(on, status)) return nullptr;
  // Drivers allocate at first use, when a refusal could no longer be answered by making room.
  cl_mem handle = buffer.get();
  cl_event event = nullptr;
  status = clEnqueueMigrateMemObjects(queue, 1, &handle, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, &event);
  const owned_event placed{event};
  if (!found_room(on, status) || !found_room(on, clFinish(queue))) return nullptr;
  // clFinish need not tell that a command has failed.
  const auto progress = query<cl_int>(clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS, event);
  if (progress < 0 && !found_room(on, progress)) return nullptr;
  return give_addresses(on, std::move(buffer), bytes);
}

std::unique_ptr<allocation> allocate_pinned(const target& on, std::size_t bytes) {
  cl_command_queue queue = allocating_queue(on);
  cl_int status = CL_SUCCESS;
  owned_buffer buffer{clCreateBuffer(on.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status)};
  if (!found_room(on, status)) return nullptr;
  auto made = std::make_unique<pinned_memory>(queue, std::move(buffer), bytes, status);
  return found_room(on, status) ? std::move(made) : nullptr;
}

}  // namespace

std::unique_ptr<allocation> allocate(const target& on, std::size_t bytes, memory_kind kind) {
  if (kind == memory_kind::device) return allocate_on_device(on, bytes);
  const std::size_t padded = bytes + memory_alignment;  // OpenCL promises an alignment of only 128 bytes
  if (kind == memory_kind::pinned) return allocate_pinned(on, padded);
  auto made = std::make_unique<shared_memory>(on.context(), padded);
  return made->data() != nullptr ? std::move(made) : nullptr;
}

std::unique_ptr<allocation> give_addresses(const target& on, owned_buffer buffer, std::size_t bytes) {
  return std::make_unique<device_memory>(on, std::move(buffer), bytes);
}

std::optional<position> position_of(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  const std::shared_lock lock{buffers().mutex};
  const auto after = buffers().starts.upper_bound(wanted);
  if (after == buffers().starts.begin()) return {};
  auto [start, found] = *std::prev(after);
  found.offset = wanted - start;
  return found.offset < found.buffer_size ? std::optional{found} : std::nullopt;
}

}  // namespace ferry::detail::opencl
