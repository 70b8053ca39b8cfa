#include "blas/rows/opencl_row_kernels.hpp"

#include <algorithm>
#include <string>

#include <ferry/device/program.hpp>

#include "blas/build_trials.hpp"
#include "blas/rows/opencl_row_text.hpp"
#include "core/fail.hpp"

namespace ferry::blas::detail {
namespace {

class opencl_row_kernels final : public row_kernels {
 public:
  void build_for(const device& on) {
    if (const std::string refusal = trials_.refusal_of(on); !refusal.empty())
      ferry::detail::fail<compile_error>("{} cannot build the vector kernels, which need double precision: {}",
                                         on.name(), refusal);
  }

  [[nodiscard]] index_t parts_for(const device& on, index_t rows, index_t /*entries*/) const override {
    return std::clamp<index_t>((rows + run - 1) / run, 1, groups_per_unit * on.compute_units());
  }

  void for_rows(queue& on, index_t rows, const row_step& step, view<sums> parts) const override {
    const grid over = groups(parts.size() != 0 ? parts.size() : parts_for(on.device(), rows, 0));
    std::visit([&](const auto& chosen) { this->enqueue(on, chosen, over, rows, static_cast<void*>(parts.data())); },
               step);
  }

  void for_products(queue& on, const sparse_rows& a, view<const untyped_number> x, const product_step& step,
                    view<sums> /*parts*/) const override {
    std::visit([&](const auto& chosen) { this->enqueue(on, chosen, a, x); }, step);
  }

  void for_total(queue& on, view<const sums> parts, const final_step& step) const override {
    std::visit([&](const auto& chosen) { this->enqueue(on, chosen, parts); }, step);
  }

 private:
  static constexpr index_t group = 64;
  static constexpr index_t run = 16 * group;
  static constexpr index_t groups_per_unit = 32;

  template <class T>
  static constexpr int kind =
      static_cast<int>(precision_of<std::conditional_t<std::is_floating_point_v<T>, T, std::complex<real_number<T>>>>);

  static grid groups(index_t count) { return grid{count * group}.in_groups_of(group); }

  /// The address of an empty view need not be of the device.
  template <class T>
  static auto address(const view<T>& of) {
    return static_cast<std::conditional_t<std::is_const_v<T>, const void*, void*>>(of.size() != 0 ? of.data()
                                                                                                  : nullptr);
  }

  template <class T>
  static int form_of(const factor<T>& of) {
    return (of.has_real_data ? kind<real_number<T>> : kind<T>)+(of.numerator != nullptr ? 4 : 0) +
           (of.denominator != nullptr ? 8 : 0);
  }

  static wide_complex both_parts(double value) { return {value, 0}; }
  static wide_complex both_parts(wide_complex value) { return value; }

  template <class T, class... Rest>
  static void launch_addition(queue& on, const kernel& what, const grid& over, const add_product<T>& step,
                              Rest... rest) {
    const wide_complex alpha = both_parts(step.alpha.value);
    const wide_complex beta = both_parts(step.beta.value);
    launch(on, what, over, kind<T>, alpha.re, alpha.im, form_of(step.alpha), step.alpha.numerator,
           step.alpha.denominator, beta.re, beta.im, form_of(step.beta), step.beta.numerator, step.beta.denominator,
           address(step.y), step.y.stride(0), rest...);
  }

  template <class T>
  void enqueue(queue& on, const add_vector<T>& step, const grid& over, index_t rows, void* /*parts*/) const {
    launch_addition<T>(on, add_vector_, over, step, address(step.x), step.x.stride(0), rows);
  }

  template <class T>
  void enqueue(queue& on, const sum_products<T>& step, const grid& over, index_t rows, void* parts) const {
    launch(on, sum_rows_, over, kind<T>, 0, int{step.conjugates}, address(step.x), step.x.stride(0), address(step.y),
           step.y.stride(0), rows, parts);
  }

  template <class T>
  void enqueue(queue& on, const sum_squares<T>& step, const grid& over, index_t rows, void* parts) const {
    launch(on, sum_rows_, over, kind<T>, 1, 0, address(step.x), step.x.stride(0), nullptr, index_t{0}, rows, parts);
  }

  template <class T>
  void enqueue(queue& on, const add_product<T>& step, const sparse_rows& a, view<const untyped_number> x) const {
    int lanes = 1;
    while (lanes < group && a.entries > a.rows() * lanes * 8) lanes *= 2;
    launch_addition<T>(on, add_product_, groups((a.rows() * lanes + group - 1) / group), step, address(x), x.stride(0),
                       a.rows(), a.offsets.data(), a.entries != 0 ? a.columns : nullptr,
                       a.entries != 0 ? a.values : nullptr, a.first_entry, a.first_column, lanes);
  }

  template <class T>
  void enqueue(queue& on, const store_sum<T>& step, view<const sums> parts) const {
    launch(on, store_total_, groups(1), kind<T>, 0, address(parts), parts.size(), static_cast<void*>(step.result));
  }

  template <class T>
  void enqueue(queue& on, const store_norm<T>& step, view<const sums> parts) const {
    launch(on, store_total_, groups(1), kind<T>, 1, address(parts), parts.size(), static_cast<void*>(step.result));
  }

  /// The steps of cg, whose blocks are never put here.
  template <class... Others>
  void enqueue(queue& on, const Others&... /*others*/) const {
    ferry::detail::fail("{} has no kernels for cg", on.device().name());
  }

  program program_{
      opencl_row_text,
      {.name = "vector kernels", .flags = {fmt::format("-DGROUP={}", group), fmt::format("-DRUN={}", run)}}};
  kernel add_vector_ = program_.kernel("add_vector");
  kernel add_product_ = program_.kernel("add_product");
  kernel sum_rows_ = program_.kernel("sum_rows");
  kernel store_total_ = program_.kernel("store_total");
  build_trials<compile_error> trials_{program_};
};

}  // namespace

const row_kernels& opencl_row_kernels_for(const device& on) {
  static auto* const kernels = new opencl_row_kernels;
  kernels->build_for(on);
  return *kernels;
}

}  // namespace ferry::blas::detail
