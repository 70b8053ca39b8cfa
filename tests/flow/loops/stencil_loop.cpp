#include "flow/loops/stencil_loop.hpp"

namespace ferry::test {
namespace {

template <class Dimensions>
struct stencil_kernel;

template <int... D>
struct stencil_kernel<std::integer_sequence<int, D...>> {
  static constexpr int rank = sizeof...(D);
  using input = global_view<const cell, rank>;
  using output = global_view<cell, rank>;
  using lookup = global_view<const cell>;

  struct reader {
    FERRY_KERNEL cell operator()(const position& at) const { return from(at[D]...); }
    const input& from;
  };

  FERRY_KERNEL cell operator()(detail::repeated<index_t, D>... at, const input& from, const lookup& table,
                               const output& to) const {
    position here;
    ((here[D] = at), ...);
    const cell mixed = reach.mix(here, reader{from});
    return to(at...) = mixed + table(mixed % table_size) + (updates ? 3 * to(at...) : 0);
  }
  FERRY_KERNEL void operator()(detail::repeated<index_t, D>... at, const input& from, const lookup& table,
                               const output& to, cell& sum) const {
    sum += (*this)(at..., from, table, to);
  }
  FERRY_KERNEL void operator()(detail::repeated<index_t, D>... at, cell& sum, const input& from, const lookup& table,
                               const output& to, cell& most) const {
    const cell value = (*this)(at..., from, table, to);
    sum += value;
    most = maximum(most, value);
  }

  struct in_callback {
    FERRY_KERNEL void operator()(detail::repeated<index_t, D>... at) const {
      const cell value = kernel(at..., from, table, to);
      atomic_add(sums(value % 2), value);
    }

    stencil_kernel kernel;
    input from;
    lookup table;
    output to;
    global_view<cell> sums;
  };

  static halo halo_of(const neighbourhood& of) {
    halo made{of.widths[D]...};
    ((made = of.periodic[D] ? made.periodic(D) : made), ...);
    return of.star ? made.star() : made;
  }

  neighbourhood reach;
  bool updates;
};

template <int N>
void submit_with_rank(const stencil_loop& loop, flow& into, const data<cell, N>& from, const data<cell, N>& to,
                      const data<cell>& table, const data<cell>& results) {
  using kernel_type = stencil_kernel<detail::dimensions<N>>;
  const kernel_type kernel{loop.reach, loop.updates};
  const box<N> space = detail::narrow_rank<N>(loop.space);
  const auto input = reads(from, kernel_type::halo_of(loop.reach));
  const auto output = loop.updates ? updates(to) : writes(to);
  const auto total = reduces(results.slice({0, 1}), sum, loop.old);
  const auto task = [&](const auto&... accesses) {
    auto builder = into.task("stencil", accesses...).grain(loop.grain);
    if (loop.where) builder.on(*loop.where);
    return loop.host_percent ? builder.host_percent(*loop.host_percent) : builder.share_by_speed();
  };

  switch (loop.form) {
    case loop_form::plain: return task(input, reads(table), output).for_each(space, kernel);
    case loop_form::summing: return task(input, reads(table), output, total).for_each(space, kernel);
    case loop_form::two_reductions:
      return task(total, input, reads(table), output, reduces(results.slice({1, 2}), maximum, loop.old))
          .for_each(space, kernel);
    case loop_form::callback:
      return task(input, reads(table), output, reduces(results, sum, loop.old))
          .for_each_piece(space, [kernel](queue& on, const box<N>& piece, const auto&... views) {
            parallel_for(on, "piece", piece, typename kernel_type::in_callback{kernel, views...});
          });
  }
}

}  // namespace

void stencil_loop::submit(flow& into, const detail::data_slice& from, const detail::data_slice& to,
                          const data<cell>& table, const data<cell>& results) const {
  if (rank == 1) submit_with_rank(*this, into, data<cell, 1>{from}, data<cell, 1>{to}, table, results);
  if (rank == 2) submit_with_rank(*this, into, data<cell, 2>{from}, data<cell, 2>{to}, table, results);
  if (rank == 3) submit_with_rank(*this, into, data<cell, 3>{from}, data<cell, 3>{to}, table, results);
  if (rank == 4) submit_with_rank(*this, into, data<cell, 4>{from}, data<cell, 4>{to}, table, results);
}

}  // namespace ferry::test
