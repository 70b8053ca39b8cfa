#include "blas/dense/algorithms.hpp"
#include "blas/dense/product_order.hpp"
#include "blas/dense/tiled_matrix.hpp"
#include "blas/kernels/tile_kernels.hpp"
#include "flow/replay/recording_state.hpp"

namespace ferry::blas::detail {
namespace {

std::optional<triangle> triangle_of_output(const dense_call& call) {
  return has_triangular_output(call.what) ? std::optional{call.stored} : std::nullopt;
}

template <class T>
matrix created_as(flow& flow, index_t rows, index_t columns, layout order) {
  return flow.create<T, 2>("partial sums", {rows, columns}, order).erased();
}

matrix created(flow& flow, precision type, index_t rows, index_t columns, layout order) {
  const auto make = std::array{created_as<float>, created_as<double>, created_as<std::complex<float>>,
                               created_as<std::complex<double>>}[static_cast<std::size_t>(type)];
  return make(flow, rows, columns, order);
}

class product {
 public:
  product(flow& into, const matrix_call& call, const options& given)
      : flow_(into),
        call_(call),
        cut_(tiling_for(into, call, anchor(), given)),
        a_(call.a, cut_.tile, call.of_a),
        b_(call.b, cut_.tile, is_rank_update(call.what) ? call.of_a : call.of_b),
        c_(call.c, cut_.tile),
        homes_(into, anchor(), cut_, triangle_of_output(call)) {}

  void submit() const {
    const product_shape shape{c_.rows(), c_.columns(), a_.columns(), is_rank_update(call_.what) && call_.b ? 2 : 1};
    const auto step = [this](index_t i, index_t j, index_t k) {
      if (lies_in(triangle_of_output(call_), i, j)) add_term(c_(i, j), call_.beta, i, j, k);
    };
    if (flow_.ranks() == 1)
      return shape.tiles() <= cut_.room ? submit_with_lead(shape) : stream_past_blocks(shape, cut_.room, step);
    for (index_t k = 0; k < shape.depth; ++k) {
      for (index_t j = 0; j < shape.columns; ++j)
        for (index_t i = 0; i < shape.rows; ++i) step(i, j, k);
      drop_copies_of_term(k);
    }
  }

 private:
  /// Tasks go to the tiles of the output, except that a vector is smaller than its matrix.
  [[nodiscard]] const matrix& anchor() const { return call_.what == routine::gemv ? call_.a : call_.c; }

  /// A recording would keep the sums of each of its products.
  [[nodiscard]] bool pays_to_sum_apart(const product_shape& shape, const leading_order& order) const {
    return call_.beta != 0.0 && cut_.devices[0] != host() && std::min({shape.rows, shape.columns, shape.depth}) > 2 &&
           shape.tiles() + order.rows() * order.columns() <= cut_.room &&
           ferry::detail::recorder_of(*flow_.state()) == nullptr &&
           std::ranges::all_of(cut_.devices, [&](const device& each) { return can_add_tiles(each, call_.type); });
  }

  /// The link is busiest at the start. So where there is room, the leading tiles are summed apart, and their old values
  /// arrive later.
  void submit_with_lead(const product_shape& shape) const {
    const leading_order order{shape, triangle_of_output(call_)};
    const bool sums_apart = pays_to_sum_apart(shape, order);
    const tiled_matrix sums{sums_apart
                                ? created(flow_, call_.type, std::min(order.rows() * cut_.tile, call_.c.rows()),
                                          std::min(order.columns() * cut_.tile, call_.c.columns()), call_.c.order())
                                : matrix{},
                            cut_.tile};
    const auto step = [&](index_t i, index_t j, index_t k) {
      if (sums_apart && order.leads(i, j)) return add_term(sums(i, j), 0, i, j, k);
      add_term(c_(i, j), call_.beta, i, j, k);
    };
    order.visit(step, [&](index_t i, index_t j) {
      if (sums_apart) submit_sum(flow_, homes_(i, j), {call_.form(), sums(i, j), {}, c_(i, j)});
    });
  }

  /// `beta` is for the first term.
  void add_term(const matrix& to, std::complex<double> beta, index_t i, index_t j, index_t k) const {
    matrix_call term{call_.form()};
    term.c = to;
    term.beta = k == 0 ? beta : 1;
    if (has_symmetric_input(call_.what)) return add_symmetric_term(term, i, j, k);
    if (is_rank_update(call_.what)) return add_rank_update(term, i, j, k);
    term.a = a_(i, k);
    term.b = b_(k, j);
    if (call_.what == routine::gemv)
      return submit_tile(flow_, call_.of_a == transpose::no ? homes_(i, k) : homes_(k, i), term);
    if (i != j) term.what = routine::gemm;
    submit_tile(flow_, homes_(i, j), term);
  }

  void add_symmetric_term(matrix_call& term, index_t i, index_t j, index_t k) const {
    const bool is_left = call_.a_on == side::left;
    const auto [row, column] = is_left ? std::pair{i, k} : std::pair{k, j};
    const bool is_stored = lies_in(call_.stored, row, column);
    term.a = is_stored ? a_(row, column) : a_(column, row);
    term.b = is_left ? b_(k, j) : b_(i, k);
    if (row != column) {
      term.what = routine::gemm;
      (is_left ? term.of_a : term.of_b) = is_stored ? transpose::no : mirror_of(call_.what);
      if (!is_left) std::swap(term.a, term.b);
    }
    submit_tile(flow_, homes_(i, j), term);
  }

  void add_rank_update(matrix_call& term, index_t i, index_t j, index_t k) const {
    term.a = a_(i, k);
    if (call_.b) term.b = b_(j, k);
    if (i == j) return submit_tile(flow_, homes_(i, j), term);

    term.what = routine::gemm;
    term.of_b = call_.of_a == transpose::no ? mirror_of(call_.what) : transpose::no;
    if (call_.b) {
      submit_tile(flow_, homes_(i, j), term);
      term.a = b_(i, k);
      term.beta = 1;
      if (is_hermitian(call_.what)) term.alpha = std::conj(term.alpha);
    }
    term.b = a_(j, k);
    submit_tile(flow_, homes_(i, j), term);
  }

  void drop_copies_of_term(index_t k) const {
    const bool b_by_rows = is_rank_update(call_.what) || (has_symmetric_input(call_.what) && call_.a_on == side::right);
    // A tile of a symmetric matrix serves two terms.
    const index_t rows_of_a = has_symmetric_input(call_.what) ? k + 1 : a_.rows();
    for (index_t i = 0; i < rows_of_a; ++i)
      drop_copies_of(flow_, has_symmetric_input(call_.what) && call_.stored == triangle::lower ? a_(k, i) : a_(i, k));
    for (index_t i = 0; call_.b && i < (b_by_rows ? b_.rows() : b_.columns()); ++i)
      drop_copies_of(flow_, b_by_rows ? b_(i, k) : b_(k, i));
  }

  flow& flow_;
  const matrix_call& call_;
  call_tiling cut_;
  tiled_matrix a_, b_, c_;
  tile_homes homes_;
};

}  // namespace

void submit_product(flow& flow, const matrix_call& call, const options& given) { product{flow, call, given}.submit(); }

void submit_scaling(flow& flow, const matrix_call& call, const options& given) {
  const call_tiling cut = tiling_for(flow, call, call.c, given);
  const std::optional<triangle> part = triangle_of_output(call);
  const tiled_matrix c{call.c, cut.tile};
  const tile_homes homes{flow, call.c, cut, part};
  for (index_t j = 0; j < c.columns(); ++j) {
    for (index_t i = 0; i < c.rows(); ++i) {
      if (!lies_in(part, i, j)) continue;
      matrix_call tile{{.what = routine::gemm, .type = call.type, .beta = call.beta, .stored = call.stored}};
      if ((part && i == j) || call.what == routine::gemv) tile.what = call.what;
      tile.c = c(i, j);
      submit_tile(flow, homes(i, j), tile);
    }
  }
}

}  // namespace ferry::blas::detail
