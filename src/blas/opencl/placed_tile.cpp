#include "blas/opencl/placed_tile.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <climits>
#include <memory>

#include <ferry/device/copy.hpp>

#include "core/fail.hpp"

namespace ferry::blas::detail::opencl {
namespace {

/// CLBlast's gemm pads its three tiles into one buffer.
constexpr std::size_t most_elements = INT_MAX / 4;

ferry::opencl::wrapped_buffer make_buffer(const device& on, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)> made{
      clCreateBuffer(ferry::opencl::context(on), CL_MEM_READ_WRITE, bytes, nullptr, &status), &clReleaseMemObject};
  if (!made)
    ferry::detail::fail<out_of_memory>("cannot allocate a tile for CLBlast on {}: OpenCL's status is {}", on.name(),
                                       status);
  return {on, made.get()};
}

}  // namespace

placed_tile::placed_tile(queue& on, const operand& given, precision type, bool needs_own_buffer)
    : rows(static_cast<std::size_t>(given.rows)),
      columns(static_cast<std::size_t>(given.columns)),
      leading(static_cast<std::size_t>(given.leading)),
      given_(given),
      element_size_(size_of(type)) {
  if (given.data == nullptr) return;
  if (rows * columns > most_elements)
    ferry::detail::fail("CLBlast cannot take a tile of {} x {} elements; use smaller tiles", rows, columns);
  const ferry::opencl::buffer_position at = ferry::opencl::buffer_of(given.data);
  if (!needs_own_buffer && at.offset % element_size_ == 0 && at.offset / element_size_ + leading * columns <= INT_MAX) {
    buffer = at.buffer;
    offset = at.offset / element_size_;
    return;
  }
  buffer =
      ferry::opencl::buffer_of(own_.emplace(make_buffer(on.device(), rows * columns * element_size_)).data()).buffer;
  leading = rows;
  copy(on, packed(), given_);
}

void placed_tile::write_back(queue& on) const {
  if (own_) copy(on, given_, packed());
}

void placed_tile::copy(queue& on, const operand& to, const operand& from) const {
  const index_t extents[2] = {to.rows, to.columns};
  const index_t to_strides[2] = {1, to.leading}, from_strides[2] = {1, from.leading};
  ferry::detail::copy(on, {to.data, extents, to_strides, 2, element_size_},
                      {from.data, extents, from_strides, 2, element_size_});
}

operand placed_tile::packed() const {
  return {own_ ? own_->data() : nullptr, given_.rows, given_.columns, given_.rows};
}

}  // namespace ferry::blas::detail::opencl
