// How the rows of vectors and sparse matrices are dealt to tasks.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <ferry/blas/sparse.hpp>

namespace ferry::blas::detail {

struct row_block {
  std::size_t number;
  device on;
  range rows;
  // Of a matrix:
  range entries;
  range columns;
  int rank = 0;  ///< on another than this one, `on` is of no account
  /// How many partial sums it leaves in a step over its rows, and in one over its products.
  std::array<index_t, 2> parts = {};
};

/// There is at least one block, and they are in order. Each device or worker gets an equal run of rows, which is then
/// cut until several blocks fit on the device. Vectors and matrices of one height therefore meet on the same devices.
/// Each rank cuts its own run of rows, and the call blocks until all have.
std::vector<row_block> cut_rows(const flow& flow, precision type, index_t rows, const options& given);
std::vector<row_block> cut_rows(const flow& flow, const untyped_csr& a, const options& given);
/// Leaves out the devices that have no kernels for cg, and throws if one is asked for.
std::vector<row_block> cut_rows_for_cg(const flow& flow, const untyped_csr& a, const options& given);

}  // namespace ferry::blas::detail
