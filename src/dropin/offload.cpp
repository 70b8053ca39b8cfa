#include "dropin/offload.hpp"

#include "core/configuration.hpp"
#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "device/module.hpp"
#include "dropin/adopted_call.hpp"
#include "dropin/deaf_thread.hpp"

namespace ferry::dropin {
namespace {

using result_kind = offload_result::kind;

class flow_offloader final : public offloader {
 public:
  offload_result run(const valid_call& call) noexcept override {
    offload_result result;
    try {
      if (!thread_) thread_.emplace();
      thread_->run([&] { result = run_here(call); });
    } catch (...) {
      result = failure(result_kind::failed);
    }
    return result;
  }

 private:
  static offload_result failure(result_kind how) {
    offload_result result{how};
    detail::describe(std::current_exception()).copy(result.message, sizeof(result.message) - 1);
    return result;
  }

  [[nodiscard]] std::uint64_t downloads() const {
    std::uint64_t count = 0;
    for (const device& each : flow_->devices()) count += each.state().counters().downloads_begun.read();
    return count;
  }

  offload_result run_here(const valid_call& call) noexcept {
    std::optional<std::uint64_t> downloads_before;
    try {
      if (!flow_ && devices().empty()) return {result_kind::no_device};
      if (reinterpret_cast<std::uintptr_t>(call.c.data) % (blas::detail::is_single(call.form.type) ? 4 : 8) != 0)
        return {result_kind::unsuited};
      // With more workers, the flow would lower the thread count of the program's BLAS to their share of the cores.
      if (!flow_) flow_.emplace(flow_options{.workers = 1});
      const blas::options chosen = options_for(call);
      may_have_written_ = is_used_in_place(call.c);
      downloads_before = downloads();
      run_or_throw(call, chosen);
      return {};
    } catch (const blas::not_positive_definite& cause) {
      return {result_kind::done, static_cast<int>(cause.order())};
    } catch (...) {
      const bool has_changed = downloads_before && (may_have_written_ || downloads_before != downloads());
      return failure(has_changed && call.form.beta != 0.0 ? result_kind::spoiled : result_kind::failed);
    }
  }

  static bool is_used_in_place(const foreign_matrix& matrix) {
    const memory_location where = location_of(matrix.data);
    return where.device != host() && where.kind != memory_kind::pinned;
  }

  [[nodiscard]] blas::options options_for(const valid_call& call) const {
    blas::options chosen{.tile = static_cast<index_t>(detail::current_configuration()->blas_tile)};
    const index_t longest = std::max({call.c.rows, call.c.columns, call.depth});
    const std::size_t element_size = blas::detail::size_of(call.form.type);
    blas::tiling cut = blas::detail::choose_dense_tiling(*flow_, longest, element_size, chosen);
    if (cut.devices[0] == host()) {
      chosen.on = flow_->devices()[0];  // so that the error says why it takes no tiles
      cut = blas::detail::choose_dense_tiling(*flow_, longest, element_size, chosen);
    }
    chosen.tile = cut.tile;
    return chosen;
  }

  void run_or_throw(const valid_call& call, const blas::options& chosen) {
    switch (call.form.type) {
      case precision::single: return run_as<float>(call, chosen);
      case precision::twice: return run_as<double>(call, chosen);
      case precision::complex_single: return run_as<std::complex<float>>(call, chosen);
      case precision::complex_twice: return run_as<std::complex<double>>(call, chosen);
    }
  }

  template <class T>
  void run_as(const valid_call& call, const blas::options& chosen) {
    const adopted_call<T> matrices{*flow_, call};
    try {
      matrices.submit(chosen, may_have_written_);
    } catch (...) {
      flow_->wait();
      throw;
    }
    flow_->wait();
  }

  std::atomic<bool> may_have_written_ = false;  ///< to the output of this call, other than by a download
  std::optional<flow> flow_;
  std::optional<deaf_thread> thread_;
};

}  // namespace
}  // namespace ferry::dropin

FERRY_MODULE_ENTRY { return static_cast<ferry::dropin::offloader*>(new ferry::dropin::flow_offloader); }
