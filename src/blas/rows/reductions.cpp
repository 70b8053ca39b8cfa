#include "blas/rows/reductions.hpp"

#include <ferry/blas/vectors.hpp>

#include "blas/rows/arguments.hpp"
#include "blas/rows/row_tasks.hpp"

namespace ferry::blas::detail {
namespace {

/// Makes the final step of a dot product or a norm.
struct total_maker {
  precision type;
  bool is_norm;

  final_step operator()(void* result) const {
    return with_number_type<final_step>(type, [&]<class T>(T /*zero*/) -> final_step {
      if (is_norm) return store_norm<real_number<T>>{static_cast<real_number<T>*>(result)};
      return store_sum<T>{static_cast<T*>(result)};
    });
  }
};

}  // namespace

void multiply_vectors(flow& flow, precision type, bool conjugates, const untyped_input& x, const untyped_input& y,
                      const untyped_output& result, const options& given) {
  const std::string_view call = conjugates ? "dotc" : "dot";
  require_length(call, x, x.extent(0));
  require_length(call, y, x.extent(0));
  require_length(call, result, 1);
  const std::vector<row_block> blocks = cut_rows(flow, type, x.extent(0), given);
  const partial_sums parts{flow, blocks, partial_sums::of_rows};
  const auto sum = [type, conjugates](view<const untyped_number> left, view<const untyped_number> right) {
    return with_number_type<row_step>(type, [&]<class T>(T /*zero*/) {
      return sum_products<T>{{}, view_as<const T>(left), view_as<const T>(right), conjugates};
    });
  };
  for (const row_block& block : blocks)
    submit_rows(flow, call, block, parts, sum, reads(x.slice(block.rows)), reads(y.slice(block.rows)));
  submit_total(flow, "total", blocks.front().on, parts, total_maker{type, false}, writes(result));
}

void submit_norm(flow& flow, std::span<const row_block> blocks, precision type, const untyped_input& x,
                 const untyped_output& result) {
  const partial_sums parts{flow, blocks, partial_sums::of_rows};
  const auto sum = [type](view<const untyped_number> part) {
    return with_number_type<row_step>(type,
                                      [&]<class T>(T /*zero*/) { return sum_squares<T>{{}, view_as<const T>(part)}; });
  };
  for (const row_block& block : blocks) submit_rows(flow, "nrm2", block, parts, sum, reads(x.slice(block.rows)));
  submit_total(flow, "total", blocks.front().on, parts, total_maker{type, true}, writes(result));
}

void measure_vector(flow& flow, precision type, const untyped_input& x, const untyped_output& result,
                    const options& given) {
  require_length("nrm2", x, x.extent(0));
  require_length("nrm2", result, 1);
  submit_norm(flow, cut_rows(flow, type, x.extent(0), given), type, x, result);
}

}  // namespace ferry::blas::detail
