#pragma once

#include <optional>

#include <ferry/backends/opencl.hpp>

#include "blas/kernels/tile_kernels.hpp"

namespace ferry::blas::detail::opencl {

/// A tile as CLBlast takes it. Its kernels count elements from the start of a buffer in an int, so a tile that they
/// cannot address where it is gets copied, in the queue's order, to a buffer that holds nothing else.
class placed_tile {
 public:
  placed_tile(queue& on, const operand& given, precision type, bool needs_own_buffer = false);

  /// For an output, after the work that changes it.
  void write_back(queue& on) const;

  std::size_t rows, columns, leading;
  _cl_mem* buffer = nullptr;
  std::size_t offset = 0;  ///< in elements

 private:
  void copy(queue& on, const operand& to, const operand& from) const;
  [[nodiscard]] operand packed() const;

  operand given_;
  std::size_t element_size_;
  std::optional<ferry::opencl::wrapped_buffer> own_;  ///< which OpenCL keeps until its commands have ended
};

}  // namespace ferry::blas::detail::opencl
