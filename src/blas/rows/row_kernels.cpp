#include "blas/rows/row_kernels.hpp"

#include "blas/device_choice.hpp"
#include "blas/rows/opencl_row_kernels.hpp"
#include "device/module.hpp"

namespace ferry::blas::detail {
namespace {

/// Serves the host and emulated devices. One thread runs a block, since the flow runs several blocks at once.
class serial_row_kernels final : public row_kernels {
 public:
  [[nodiscard]] index_t parts_for(const device& /*on*/, index_t /*rows*/, index_t /*entries*/) const override {
    return 1;
  }

  void for_rows(queue& on, index_t rows, const row_step& step, view<sums> parts) const override {
    enqueue_loop(on, rows, step, parts, [](const auto& started, index_t i, sums& part) { started(i, part); });
  }

  void for_products(queue& on, const sparse_rows& a, view<const untyped_number> x, const product_step& step,
                    view<sums> parts) const override {
    enqueue_loop(on, a.rows(), step, parts, [a, x]<class Step>(const Step& started, index_t i, sums& part) {
      using number = typename Step::number;
      const view<const number> typed = view_as<const number>(x);
      wide_number<number> product{};
      for (range left = a.entries_of({i, i + 1}); left.begin < left.end; ++left.begin)
        product += a.times(left.begin, typed);
      started(i, product, part);
    });
  }

  void for_total(queue& on, view<const sums> parts, const final_step& step) const override {
    ferry::detail::enqueue_call(on, [=] {
      sums total;
      for (index_t k = 0; k < parts.size(); ++k) total += parts(k);
      std::visit([&](const auto& chosen) { chosen(total); }, step);
    });
  }

 private:
  template <class Step, class Row>
  static void enqueue_loop(queue& on, index_t rows, const Step& step, view<sums> parts, Row row) {
    const auto loop = [=](auto chosen) {
      sums part;
      if (chosen.start())
        for (index_t i = 0; i < rows; ++i) row(chosen, i, part);
      if (parts.size() != 0) parts(0) = part;
    };
    ferry::detail::enqueue_call(on, [=] { std::visit(loop, step); });
  }
};

}  // namespace

const row_kernels& row_kernels_for(const device& on) {
  static const auto* const serial = new serial_row_kernels;
  if (on.backend() == backend::opencl) return opencl_row_kernels_for(on);
  if (ferry::detail::runs_kernels(on.backend(), backend::host)) return *serial;
  if (on.backend() != backend::cuda) throw_no_blas(on.backend());
  static const auto* const loaded = static_cast<const row_kernels*>(ferry::detail::load_module("blas_cuda_rows"));
  return *loaded;
}

}  // namespace ferry::blas::detail
