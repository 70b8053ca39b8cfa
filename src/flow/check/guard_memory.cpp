#include "flow/check/guard_memory.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/device_state.hpp"
#include "device/stager.hpp"

namespace ferry::detail {
namespace {

void copy_quietly(const location& memory, transfer what, stager::direction way) {
  what.simplify();
  if (memory.on_host()) return copy_on_host(what);
  memory.owner->watching([&] { memory.owner->staging().carry_out(what, way); });
}

}  // namespace

guard_memory::guard_memory(const location& like, std::size_t bytes, std::string_view array_name)
    : source_(like), bytes_(aligned(bytes)) {
  const auto allocate = [&] { return static_cast<std::byte*>(source_.owner->driver().allocate(bytes_, source_.kind)); };
  // A flow may fill its device. The kernels of all back ends but OpenCL reach host memory as well.
  if (like.owner->backend() == backend::emulated) source_ = {&host().state()};
  data_ = allocate();
  if (data_ == nullptr && !like.owner->runs_host_code() && like.owner->backend() != backend::opencl) {
    source_.kind = memory_kind::pinned;
    data_ = allocate();
  }
  if (data_ == nullptr) {
    fail<out_of_memory>("FERRY_CHECK has no room on {} for a guarded copy of \"{}\", of {}; lower FERRY_DEVICE_MEMORY",
                        like.owner->name(), array_name, size_text(bytes_));
  }
  try {
    if (!like.owner->is_host()) remember_location(data_, bytes_, {like.owner, like.kind});
  } catch (...) {
    release();
    throw;
  }
}

guard_memory::~guard_memory() { release(); }

void guard_memory::release() noexcept {
  forget_location(data_);
  source_.owner->driver().release(data_, bytes_, source_.kind);
}

void copy_quietly_to(const location& memory, transfer what) { copy_quietly(memory, what, stager::direction::upload); }

void copy_quietly_from(const location& memory, transfer what) {
  copy_quietly(memory, what, stager::direction::download);
}

}  // namespace ferry::detail
