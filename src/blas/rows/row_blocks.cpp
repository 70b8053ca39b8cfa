#include "blas/rows/row_blocks.hpp"

#include <algorithm>

#include <ferry/blas/cg.hpp>

#include "blas/calls.hpp"
#include "blas/device_choice.hpp"
#include "blas/rows/csr_pattern.hpp"
#include "blas/rows/row_kernels.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "flow/ranks/agreement.hpp"
#include "flow/ranks/owner_map.hpp"

namespace ferry::blas {
namespace detail {
namespace {

range share_of_rank(const flow& flow, index_t rows) {
  const auto cut = [&](index_t rank) { return ferry::detail::start_of_run(rows, rank, flow.ranks()); };
  return {cut(flow.rank()), cut(flow.rank() + 1)};
}

class row_cutter {
 public:
  /// A vector has no pattern.
  row_cutter(const flow& flow, precision type, index_t rows, const csr_pattern* pattern, const options& given,
             bool is_for_cg = false)
      : flow_(flow),
        number_size_(static_cast<index_t>(size_of(type))),
        rows_(share_of_rank(flow, rows)),
        pattern_(pattern),
        given_(given),
        is_for_cg_(is_for_cg) {}

  [[nodiscard]] std::vector<row_block> cut_on_all_ranks() const {
    std::vector<row_block> own;
    ferry::detail::do_on_all_ranks(*flow_.state(), "the choice of devices", [&] { own = cut(); });
    std::vector<index_t> numbers;
    for (const row_block& each : own) {
      const auto parts = [&](index_t entries) {
        return row_kernels_for(each.on).parts_for(each.on, each.rows.size(), entries);
      };
      numbers.insert(numbers.end(), {each.rows.begin, each.rows.end, parts(0), parts(each.entries.size())});
    }
    std::vector<row_block> all;
    for (int rank = 0;
         const auto& of_rank : ferry::detail::gather_numbers(*flow_.state(), "the choice of rows", numbers)) {
      for (std::size_t i = 0; i < of_rank.size(); i += 4) {
        row_block& added = all.emplace_back(
            block_of(all.size(), own[rank == flow_.rank() ? i / 4 : 0].on, {of_rank[i], of_rank[i + 1]}));
        added.rank = rank;
        added.parts = {of_rank[i + 2], of_rank[i + 3]};
      }
      ++rank;
    }
    return all;
  }

  [[nodiscard]] std::vector<row_block> cut() const {
    std::vector<device> takers = choose_devices(flow_, given_, [this](const device& on) {
      if (is_for_cg_ && on.backend() == backend::opencl)
        ferry::detail::fail("cg cannot run on {}: it has no kernels for OpenCL; choose other devices or the host",
                            on.name());
      std::vector<row_block> trial;
      add_blocks(trial, on, rows_);
      row_kernels_for(on);
    });
    if (takers == std::vector{host()}) takers.resize(static_cast<std::size_t>(flow_.workers()), host());
    const index_t shares = std::clamp<index_t>(worthwhile_shares(takers.front()), 1, std::ssize(takers));

    std::vector<row_block> blocks;
    for (index_t k = 0; k < shares; ++k) {
      range left{rows_.begin + rows_.size() * k / shares, rows_.begin + rows_.size() * (k + 1) / shares};
      do {
        const index_t end = given_.tile == 0 ? left.end : left.begin + std::min(given_.tile, left.size());
        add_blocks(blocks, takers[static_cast<std::size_t>(k)], {left.begin, end});
        left.begin = end;
      } while (left.size() != 0);
    }
    return blocks;
  }

  [[nodiscard]] tiling summary() const {
    tiling chosen{1, {}};
    for (const row_block& block : cut()) {
      chosen.tile = std::max(chosen.tile, block.rows.size());
      if (std::ranges::count(chosen.devices, block.on) == 0) chosen.devices.push_back(block.on);
    }
    return chosen;
  }

 private:
  [[nodiscard]] range entries_of(range rows) const {
    return pattern_ != nullptr ? pattern_->entries_of(rows) : range{};
  }

  /// With less work than this each, exchanging sums and halos would take longer than the work.
  [[nodiscard]] index_t worthwhile_shares(const device& on) const {
    if (on == host()) return (rows_.size() + entries_of(rows_).size()) / 16'384;
    return rows_.size() / (on.backend() == backend::emulated ? 16 : index_t{1} << 19U);
  }

  /// Room for four such blocks and two parts of x, so that copies overlap with kernels.
  [[nodiscard]] std::size_t room_for(const row_block& block) const {
    constexpr index_t padding = 2048;
    const index_t own = (5 * number_size_ * block.rows.size()) + ((number_size_ + 4) * block.entries.size()) + padding;
    return static_cast<std::size_t>((4 * own) + (2 * number_size_ * block.columns.size()));
  }

  [[nodiscard]] row_block block_of(std::size_t number, const device& on, range rows) const {
    return {number, on, rows, entries_of(rows), pattern_ != nullptr ? pattern_->columns_of(rows) : range{}};
  }

  void add_blocks(std::vector<row_block>& blocks, const device& on, range rows) const {
    const row_block whole = block_of(blocks.size(), on, rows);
    if (on == host() || room_for(whole) <= flow_.memory_limit(on)) return blocks.push_back(whole);
    if (rows.size() <= 1) {
      ferry::detail::fail<out_of_memory>(
          "even blocks of one row need {} on {}, but the limit is {}; raise FERRY_DEVICE_MEMORY",
          ferry::detail::size_text(room_for(whole)), on.name(), ferry::detail::size_text(flow_.memory_limit(on)));
    }
    const index_t middle = rows.begin + (rows.size() / 2);
    add_blocks(blocks, on, {rows.begin, middle});
    add_blocks(blocks, on, {middle, rows.end});
  }

  const flow& flow_;
  index_t number_size_;
  range rows_;
  const csr_pattern* pattern_;
  const options& given_;
  bool is_for_cg_;
};

}  // namespace

std::vector<row_block> cut_rows(const flow& flow, precision type, index_t rows, const options& given) {
  return row_cutter{flow, type, rows, nullptr, given}.cut_on_all_ranks();
}

std::vector<row_block> cut_rows(const flow& flow, const untyped_csr& a, const options& given) {
  return row_cutter{flow, a.type, a.extents[0], a.pattern, given}.cut_on_all_ranks();
}

std::vector<row_block> cut_rows_for_cg(const flow& flow, const untyped_csr& a, const options& given) {
  return row_cutter{flow, a.type, a.extents[0], a.pattern, given, true}.cut_on_all_ranks();
}

tiling choose_sparse_tiling(const flow& flow, const untyped_csr& a, const options& given) {
  return row_cutter{flow, a.type, a.extents[0], a.pattern, given}.summary();
}

}  // namespace detail

tiling choose_cg_tiling(const flow& flow, const csr_matrix<double>& a, const options& given) {
  const detail::untyped_csr erased = a.erased();
  return detail::row_cutter{flow, erased.type, a.extent(0), erased.pattern, given, true}.summary();
}

}  // namespace ferry::blas
