// Packing and unpacking are tasks of the host, one for each run of columns.
#include <ferry/blas/packed.hpp>

#include <cmath>
#include <cstring>

#include "blas/dense/matrix.hpp"
#include "core/fail.hpp"
#include "flow/front/stored_task.hpp"

namespace ferry::blas::detail {
namespace {

constexpr index_t packed_columns_per_task = 128;

struct packed_triangle {
  [[nodiscard]] range rows_of(index_t j) const { return stored == triangle::lower ? range{j, n} : range{0, j + 1}; }
  [[nodiscard]] index_t start_of(index_t j) const {
    return stored == triangle::lower ? j * (2 * n - j + 1) / 2 : j * (j + 1) / 2;
  }
  /// Those that any of the columns has.
  [[nodiscard]] range rows_of(range columns) const {
    return {rows_of(columns.begin).begin, rows_of(columns.end - 1).end};
  }

  triangle stored;
  index_t n;
};

/// Its accesses are the packed columns, and the box around them in the full matrix.
class packing_body final : public ferry::detail::unbound_body {
 public:
  packing_body(bool packs, packed_triangle form, range columns, index_t element_size)
      : packs_(packs), form_(form), columns_(columns), size_(element_size) {}

  void run_with(queue& /*on*/, std::string_view /*label*/, const ferry::detail::binding* bindings) override {
    const ferry::detail::binding &packed = bindings[0], &full = bindings[1];
    auto* next = static_cast<std::byte*>(packed.data);
    const index_t top = form_.rows_of(columns_).begin;
    for (index_t j = columns_.begin; j < columns_.end; ++j) {
      const range rows = form_.rows_of(j);
      const index_t run = packed.strides[0] == 1 && full.strides[0] == 1 ? rows.size() : 1;
      for (index_t i = rows.begin; i < rows.end; i += run, next += run * packed.strides[0] * size_) {
        std::byte* cell = static_cast<std::byte*>(full.data) +
                          ((i - top) * full.strides[0] + (j - columns_.begin) * full.strides[1]) * size_;
        std::memcpy(packs_ ? next : cell, packs_ ? cell : next, static_cast<std::size_t>(run * size_));
      }
    }
  }

 private:
  bool packs_;
  packed_triangle form_;
  range columns_;
  index_t size_;
};

}  // namespace

index_t rows_of_packed(std::string_view routine, const data_slice& packed) {
  const index_t length = matrix{packed}.rows();
  const auto n = static_cast<index_t>(std::sqrt(2 * static_cast<double>(length)));
  if (n * (n + 1) / 2 != length)
    ferry::detail::fail("{} needs \"{}\" to hold a triangle, but its length {} is n (n + 1) / 2 for no n", routine,
                        ferry::detail::name_of(packed), length);
  return n;
}

void submit_packing(flow& flow, bool packs, triangle stored, const data_slice& packed, const data_slice& full) {
  using ferry::detail::access_mode;
  static const char kind = 0;
  const std::string label = packs ? "pack" : "unpack";
  const packed_triangle form{stored, rows_of_packed(label, packed)};
  const matrix whole{full};
  if (whole.rows() != form.n || whole.columns() != form.n) {
    ferry::detail::fail("{0} needs \"{1}\" to be {2} x {2} to match \"{3}\", but it is {4} x {5}", label, whole.name(),
                        form.n, ferry::detail::name_of(packed), whole.rows(), whole.columns());
  }
  if (&packed.owner->original() == &full.owner->original())
    ferry::detail::fail("{} needs two arrays, but was given two slices of \"{}\"", label, whole.name());

  for (range columns{0, 0}; columns.end < form.n;) {
    columns = {columns.end, std::min(columns.end + packed_columns_per_task, form.n)};
    const matrix run = matrix{packed}.part({form.start_of(columns.begin), form.start_of(columns.end)}, {});
    const matrix box = whole.part(form.rows_of(columns), columns);
    // As a piece it may update a box that has not been written.
    const ferry::detail::stored_task task{
        .label = label,
        .accesses = {{run.slice(), packs ? access_mode::write : access_mode::read},
                     {box.slice(), packs ? access_mode::read : access_mode::update}},
        .options = {.is_piece = !packs},
        .host_body = std::make_shared<packing_body>(packs, form, columns, full.owner->shape.element_size),
        .kind = &kind};
    submit_stored(*flow.state(), task);
  }
}

}  // namespace ferry::blas::detail
