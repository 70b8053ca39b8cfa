// A BLAS knows only column-major memory. An input in another layout than the output's stands for its transpose where
// the routine allows that, and is otherwise copied. A row-major output then turns the whole call into its transpose.
#include "blas/dense/tile_task.hpp"

#include <climits>

#include <ferry/device/copy.hpp>

#include "blas/kernels/tile_kernels.hpp"
#include "core/fail.hpp"
#include "flow/front/stored_task.hpp"

namespace ferry::blas::detail {
namespace {

using ferry::detail::access_mode;
using ferry::detail::binding;
using ferry::detail::erased_view;

transpose flipped(transpose op, transpose mirror = transpose::yes) {
  return op == transpose::no ? mirror : transpose::no;
}

/// The same call on the transposes of all its matrices.
void transpose_call(kernel_call& call) {
  if (call.what == routine::gemm || call.what == routine::gemmt) {
    std::swap(call.a, call.b);
    std::swap(call.of_a, call.of_b);
  }
  if (is_rank_update(call.what)) call.of_a = flipped(call.of_a, mirror_of(call.what));
  if (call.what == routine::her2k) call.alpha = std::conj(call.alpha);
  call.stored = opposite(call.stored);
  call.a_on = opposite(call.a_on);
}

/// The same for gemv, whose vectors have no layout. No gemv conjugates without transposing, but gemm on rows does.
void transpose_gemv(kernel_call& call) {
  if (call.of_a != transpose::conjugate) {
    call.of_a = flipped(call.of_a);
    return;
  }
  call.what = routine::gemm;
  std::swap(call.a, call.b);
  call.of_b = std::exchange(call.of_a, transpose::no);
}

/// The memory of a tile, which is the tile's transpose if that is row-major.
operand memory_of(const binding& tile, layout order) {
  const int fast = order == layout::column_major ? 0 : 1;
  const int slow = 1 - fast;
  const index_t leading = tile.extents[slow] == 1 ? tile.extents[fast] : tile.strides[slow];
  if ((tile.strides[fast] != 1 && tile.extents[fast] != 1) || std::max(leading, tile.extents[slow]) > INT_MAX) {
    ferry::detail::fail(
        "a BLAS cannot take a matrix with the strides {} and {}: one must be 1, and the other below 2^31",
        tile.strides[0], tile.strides[1]);
  }
  return {tile.data, static_cast<int>(tile.extents[fast]), static_cast<int>(tile.extents[slow]),
          static_cast<int>(leading)};
}

operand row_of(const binding& vector) {
  return memory_of({vector.data, {1, vector.extents[0]}, {1, vector.strides[0]}}, layout::column_major);
}

/// Its accesses are the output, the inputs, and then scratch for each input that is copied and for the routine itself.
class tile_body final : public ferry::detail::unbound_body {
 public:
  tile_body(const matrix_call& tiles, std::function<void(int)> report)
      : call_(tiles.form()),
        order_(tiles.what == routine::gemv && tiles.a ? tiles.a.order() : tiles.c.order()),
        report_(std::move(report)) {
    only_scales_ = !tiles.a && call_.what != routine::potrf;
    if (only_scales_) call_.alpha = 1;
    if (tiles.a) add_input(tiles.a, call_.of_a);
    if (tiles.b) add_input(tiles.b, call_.of_b);
  }

  /// In elements.
  [[nodiscard]] std::vector<index_t> scratch_for(const matrix_call& tiles) const {
    std::vector<index_t> sizes;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      if (const matrix& each = i == 0 ? tiles.a : tiles.b; inputs_[i].is_copied)
        sizes.push_back(each.rows() * each.columns());
    if (only_scales_) sizes.push_back(std::max(tiles.c.rows(), tiles.c.columns()));
    if (call_.what == routine::gemmt) sizes.push_back(tiles.c.rows() * tiles.c.rows());
    return sizes;
  }

  void run_with(queue& on, std::string_view /*label*/, const binding* bindings) override {
    const binding* scratch = bindings + 1 + inputs_.size();
    kernel_call call{call_};
    call.c = call.what == routine::gemv ? row_of(bindings[0]) : memory_of(bindings[0], order_);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const binding& given = bindings[1 + i];
      (i == 0 ? call.a : call.b) = inputs_[i].is_vector   ? row_of(given)
                                   : inputs_[i].is_copied ? copied(on, given, *scratch++)
                                                          : memory_of(given, inputs_[i].order);
    }
    if (order_ == layout::row_major) call.what == routine::gemv ? transpose_gemv(call) : transpose_call(call);
    if (only_scales_) multiply_zeros(on, call, *scratch++);

    const tile_kernels& kernels = kernels_for(on.device().backend());
    if (call.what == routine::potrf) return kernels.potrf(on, call, report_);
    if (call.what != routine::gemmt) return kernels.run(on, call);
    kernel_call product = call;
    product.what = routine::gemm;
    product.beta = 0;
    product.c = {scratch->data, call.c.rows, call.c.rows, call.c.rows};
    kernels.run(on, product);
    call.a = product.c;
    add_tile(on, call, call.stored);
  }

 private:
  struct input_form {
    layout order;
    bool is_vector;
    bool is_copied = false;
  };

  void add_input(const matrix& tile, transpose& op) {
    input_form& added = inputs_.emplace_back(input_form{tile.order(), tile.is_vector()});
    if (added.is_vector || added.order == order_) return;
    const bool is_triangular = has_triangular_input(call_.what);
    added.is_copied = op == transpose::conjugate || (call_.what > routine::gemmt && !is_triangular);
    if (added.is_copied) return;
    op = flipped(op);
    if (is_triangular) call_.stored = opposite(call_.stored);
  }

  [[nodiscard]] operand copied(queue& on, const binding& tile, const binding& scratch) const {
    const index_t rows = tile.extents[0], columns = tile.extents[1];
    const bool by_rows = order_ == layout::row_major;
    const binding dense{scratch.data, {rows, columns}, {by_rows ? columns : 1, by_rows ? 1 : rows}};
    const auto erased = [&](const binding& of) {
      return erased_view{of.data, of.extents, of.strides, 2, size_of(call_.type)};
    };
    ferry::detail::copy(on, erased(dense), erased(tile));
    return memory_of(dense, order_);
  }

  /// No BLAS has a routine that scales a matrix, and not all take a product without terms.
  static void multiply_zeros(queue& on, kernel_call& call, const binding& scratch) {
    const std::complex<double> zero;
    ferry::detail::fill(on, {scratch.data, scratch.extents, scratch.strides, 1, size_of(call.type)}, &zero);
    const int rows = call.what == routine::gemv ? call.c.columns : call.c.rows;
    call.of_a = call.of_b = transpose::no;
    call.a = {scratch.data, rows, 1, rows};
    call.b = {scratch.data, 1, call.what == routine::gemv ? 1 : call.c.columns, 1};
    if (is_rank_update(call.what)) call.b = call.a;
  }

  dense_call call_;
  layout order_;
  std::function<void(int)> report_;
  std::vector<input_form> inputs_;
  bool only_scales_;
};

class sum_body final : public ferry::detail::unbound_body {
 public:
  explicit sum_body(const matrix_call& tiles) : call_(tiles.form()), order_(tiles.c.order()) {}

  void run_with(queue& on, std::string_view /*label*/, const binding* bindings) override {
    add_tile(on, {call_, memory_of(bindings[1], order_), {}, memory_of(bindings[0], order_)}, std::nullopt);
  }

 private:
  dense_call call_;
  layout order_;
};

}  // namespace

void submit_sum(flow& flow, const tile_place& place, const matrix_call& tiles) {
  static const char kind = 0;
  submit_stored(*flow.state(),
                {.label = "add",
                 .accesses = {{tiles.c.slice(), access_mode::update}, {tiles.a.slice(), access_mode::read}},
                 .options = {.where = place.on, .priority = place.priority, .rank = place.rank},
                 .queue_body = std::make_shared<sum_body>(tiles),
                 .kind = &kind});
}

void submit_tile(flow& flow, const tile_place& place, const matrix_call& tiles, std::function<void(int)> report) {
  static const char kind = 0;
  const bool drops_old = tiles.beta == 0.0;
  const bool is_whole = !has_triangular_output(tiles.what);
  const auto body = std::make_shared<tile_body>(tiles, std::move(report));
  // As a piece it may update a tile that has not been written.
  ferry::detail::stored_task task{
      .label = std::string{name_of(tiles.what)},
      .accesses = {{tiles.c.slice(), drops_old && is_whole ? access_mode::write : access_mode::update}},
      .options = {.where = place.on,
                  .priority = place.priority,
                  .rank = place.rank,
                  .is_piece = drops_old && !is_whole},
      .queue_body = body,
      .kind = &kind};
  for (const matrix* each : {&tiles.a, &tiles.b})
    if (*each) task.accesses.push_back({each->slice(), access_mode::read});
  for (const index_t elements : body->scratch_for(tiles))
    task.accesses.push_back(ferry::detail::scratch_access(elements, size_of(tiles.type), size_of(tiles.type)));
  submit_stored(*flow.state(), task);
}

}  // namespace ferry::blas::detail
