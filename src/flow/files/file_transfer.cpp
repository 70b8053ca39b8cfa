#include "flow/files/file_transfer.hpp"

#include <cerrno>
#include <climits>
#include <system_error>

#include "core/fail.hpp"
#include "flow/files/file_state.hpp"

namespace ferry::detail {
namespace {

constexpr index_t shortest_direct_run = 256;

void skip_bytes(file_request& request, std::size_t bytes) {
  request.offset += static_cast<index_t>(bytes);
  request.bytes -= static_cast<index_t>(bytes);
  auto first = request.parts.begin();
  for (; bytes >= first->iov_len; ++first) bytes -= first->iov_len;
  *first = {static_cast<std::byte*>(first->iov_base) + bytes, first->iov_len - bytes};
  request.parts.erase(request.parts.begin(), first);
}

}  // namespace

file_transfer::file_transfer(file_job job, const binding& memory)
    : job_(std::move(job)), runs_(memory.data, nullptr, job_.block.element_size), file_offset_(job_.block.offset) {
  const file_block& block = job_.block;
  for (int d = 0; d < block.rank; ++d)
    runs_.add_axis({block.extents[d], memory.strides[d] * block.element_size, block.strides[d]});
  runs_.simplify(&transfer::axis::from_stride);
}

int file_transfer::descriptor() const { return job_.stored.state()->descriptor(); }

void file_transfer::begin() noexcept {
  try {
    if (job_.group) job_.group->throw_if_cancelled();
    const index_t run = runs_.axes[0].extent;
    if (run < shortest_direct_run && runs_.rank > 1 && runs_.axes[1].from_stride == run) use_buffer();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void file_transfer::use_buffer() {
  buffer_ = std::make_unique_for_overwrite<std::byte[]>(runs_.bytes());
  unpacking_ = runs_.unpacking_from(buffer_.get());
  runs_ = runs_.packing_into(buffer_.get());
  runs_.simplify(&transfer::axis::from_stride);
  if (writes()) copy_on_host(unpacking_->with_sides_swapped());
}

bool file_transfer::next(file_request& request) noexcept {
  if (exhausted_ || failure_) return false;
  request.offset = file_offset_;
  request.bytes = 0;
  request.parts.clear();
  try {
    do {
      request.parts.push_back({runs_.to + memory_offset_, runs_.run()});
      request.bytes += runs_.axes[0].extent;
      step();
    } while (!exhausted_ && file_offset_ == request.offset + request.bytes && request.parts.size() < IOV_MAX);
  } catch (const std::bad_alloc&) {
    note_failure(request, ENOMEM);
  }
  return !failure_;
}

void file_transfer::step() {
  for (int level = 1; level < runs_.rank; ++level) {
    const transfer::axis& along = runs_.axes[level];
    const index_t by = position_[level] + 1 < along.extent ? 1 : -position_[level];
    position_[level] += by;
    memory_offset_ += by * along.to_stride;
    file_offset_ += by * along.from_stride;
    if (by == 1) return;
  }
  exhausted_ = true;
}

bool file_transfer::settle(file_request& request, index_t result) noexcept {
  if (result == request.bytes) return true;
  if (result > 0) skip_bytes(request, static_cast<std::size_t>(result));
  if (result > 0 || result == -EINTR || result == -EAGAIN) return false;
  note_failure(request, static_cast<int>(-result));
  return true;
}

void file_transfer::note_failure(const file_request& request, int code) noexcept {
  if (failure_ && failed_at_ < request.offset) return;
  failed_at_ = request.offset;
  try {
    std::string cause = code != 0 ? std::generic_category().message(code) : "the system took none of them";
    if (code == 0 && !writes()) cause = fmt::format("the file ends after {} bytes", job_.stored.size());
    fail("cannot {} {} bytes at offset {} of \"{}\": {}", writes() ? "write" : "read", request.bytes, request.offset,
         job_.stored.path(), cause);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void file_transfer::end(std::unique_ptr<file_transfer> done) noexcept {
  if (done->unpacking_ && !done->writes() && !done->failure_) copy_on_host(*done->unpacking_);
  completion task = std::move(done->task_);
  std::exception_ptr failure = std::move(done->failure_);
  // The task's body still holds the file. So this is not the last handle, whose end might have to wait for a flow.
  done.reset();
  if (failure) return task.fail(std::move(failure));
  task.complete();
}

}  // namespace ferry::detail
