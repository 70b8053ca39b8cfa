// Packed storage holds one triangle of a matrix, column after column, as in LAPACK. No call waits.
#pragma once

#include <string_view>

#include <ferry/blas/cholesky.hpp>

namespace ferry::blas {
namespace detail {

/// Throws unless the length is that of some triangle.
index_t rows_of_packed(std::string_view routine, const data_slice& packed);
void submit_packing(flow& flow, bool packs, triangle stored, const data_slice& packed, const data_slice& full);

}  // namespace detail

/// Overwrites one triangle of `a`.
template <element T>
void unpack(flow& flow, triangle stored, const input<T, 1>& packed, const data<T, 2>& a) {
  detail::submit_packing(flow, false, stored, packed.erased(), a.erased());
}

template <element T>
void pack(flow& flow, triangle stored, const input<T, 2>& a, const data<T>& packed) {
  detail::submit_packing(flow, true, stored, packed.erased(), a.erased());
}

/// A new matrix, of which only that triangle is written and takes memory.
template <class T>
  requires element<std::remove_const_t<T>>
[[nodiscard]] data<std::remove_const_t<T>, 2> unpacked(flow& flow, triangle stored, const data<T>& packed) {
  const index_t n = detail::rows_of_packed("unpack", packed.erased());
  const auto full = flow.create<std::remove_const_t<T>, 2>(packed.label(), {n, n}, layout::column_major);
  unpack(flow, stored, packed, full);
  return full;
}

/// potrf from and to packed storage.
template <element T>
void pptrf(flow& flow, triangle stored, const data<T>& packed, const options& given = {}) {
  const data<T, 2> full = unpacked(flow, stored, packed);
  potrf(flow, stored, full, given);
  pack(flow, stored, full, packed);
}

/// potrs with a packed factor.
template <element T>
void pptrs(flow& flow, triangle stored, const input<T, 1>& factor, const data<T, 2>& b, const options& given = {}) {
  potrs(flow, stored, unpacked(flow, stored, factor), b, given);
}

}  // namespace ferry::blas
