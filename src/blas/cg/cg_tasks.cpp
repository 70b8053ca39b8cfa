#include "blas/cg/cg_tasks.hpp"

#include <utility>

#include <ferry/device/copy.hpp>

#include "blas/rows/reductions.hpp"

namespace ferry::blas::detail {

cg_tasks::cg_tasks(flow& flow, const csr_matrix<double>& a, data<const double> b, data<double> x, const options& given)
    : flow_(flow),
      a_(a.erased()),
      b_(std::move(b)),
      x_(std::move(x)),
      blocks_(cut_rows_for_cg(flow, a_, given)),
      of_rows_(flow, blocks_, partial_sums::of_rows),
      of_products_(flow, blocks_, partial_sums::of_products),
      inverse_diagonal_(flow.create<double>("cg.inverse_diagonal", {a.extent(0)})),
      r_(flow.create<double>("cg.r", {a.extent(0)})),
      p_(flow.create<double>("cg.p", {a.extent(0)})),
      q_(flow.create<double>("cg.q", {a.extent(0)})),
      state_(flow.create<cg_state>("cg.state", {1})),
      snapshots_(flow.create<cg_state>("cg.snapshots", {2})) {
  for (const row_block& block : blocks_) {
    const auto step = [block](const view_list& matrix, const auto&... vectors) {
      return invert_diagonal{{}, bind_rows(block, matrix), vectors...};
    };
    submit_rows(flow_, "cg diagonal", block, {}, step, reads_of(a_, block), writes(inverse_diagonal_.slice(block.rows)),
                writes(x_.slice(block.rows)));
  }
}

future<double> cg_tasks::fetch_norm_of_b() {
  const data<double> norm = flow_.create<double>("cg.norm", {1});
  submit_norm(flow_, blocks_, a_.type, without_type(b_), without_type(norm));
  return flow_.fetch(norm);
}

void cg_tasks::restart(const cg_state& initial) {
  const auto residual = [unit = initial.unit](const auto&... vectors) { return find_residual{{}, unit, vectors...}; };
  const auto reset = [initial](cg_state* state) { return reset_state{initial, state}; };
  for (const row_block& block : blocks_) {
    submit_products(flow_, "cg residual", block, of_products_, a_, without_type(x_), residual,
                    reads(b_.slice(block.rows)), reads(inverse_diagonal_.slice(block.rows)),
                    writes(r_.slice(block.rows)), writes(p_.slice(block.rows)));
  }
  submit_total(flow_, "cg restart", home(), of_products_, reset, writes(state_));
}

void cg_tasks::iterate() {
  const auto curvature = [](const auto&... vectors) { return find_curvature{{}, vectors...}; };
  const auto alpha = [](cg_state* state) { return choose_alpha{state}; };
  const auto advance = [](auto state, const auto&... vectors) { return advance_solution{state.data(), vectors...}; };
  const auto beta = [](cg_state* state) { return choose_beta{state}; };
  const auto turn = [](auto state, const auto&... vectors) { return turn_direction{state.data(), vectors...}; };

  for (const row_block& block : blocks_) {
    submit_products(flow_, "cg product", block, of_products_, a_, without_type(p_), curvature,
                    reads(p_.slice(block.rows)), writes(q_.slice(block.rows)));
  }
  submit_total(flow_, "cg alpha", home(), of_products_, alpha, updates(state_));
  for (const row_block& block : blocks_) {
    submit_rows(flow_, "cg advance", block, of_rows_, advance, reads(state_),
                reads(inverse_diagonal_.slice(block.rows)), reads(p_.slice(block.rows)), reads(q_.slice(block.rows)),
                updates(x_.slice(block.rows)), updates(r_.slice(block.rows)));
  }
  submit_total(flow_, "cg beta", home(), of_rows_, beta, updates(state_));
  for (const row_block& block : blocks_) {
    submit_rows(flow_, "cg turn", block, {}, turn, reads(state_), reads(inverse_diagonal_.slice(block.rows)),
                reads(r_.slice(block.rows)), updates(p_.slice(block.rows)));
  }
}

future<cg_state> cg_tasks::fetch_state() {
  // If the host fetched the state itself, the next iteration could not change it until that copy had ended.
  const data<cg_state> snapshot = snapshots_.slice({next_snapshot_, next_snapshot_ + 1});
  next_snapshot_ = 1 - next_snapshot_;
  flow_.task("cg snapshot", reads(state_), writes(snapshot))
      .on(home())
      .run([](queue& on, view<const cg_state> from, view<cg_state> to) { ferry::copy(on, to, from); });
  return flow_.fetch(snapshot);
}

}  // namespace ferry::blas::detail
