#include "flow/modelled_array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "flow/random_distribution.hpp"
#include "support/arrays.hpp"

namespace ferry::test {
namespace {

struct odd_sized {
  std::uint8_t bytes[3];
};

/// Adds the bytes of any elements, each on its own.
struct bytewise_sum {
  template <class T>
  static T identity() {
    return {};
  }
  template <class T>
  T operator()(const T& a, const T& b) const {
    auto total = std::bit_cast<std::array<std::uint8_t, sizeof(T)>>(a);
    std::ranges::transform(total, std::bit_cast<decltype(total)>(b), total.begin(), std::plus{});
    return std::bit_cast<T>(total);
  }
};

template <class T, class Dimensions>
struct incrementing;

template <class T, int... D>
struct incrementing<T, std::integer_sequence<int, D...>> {
  void operator()(detail::repeated<index_t, D>... at, global_view<T, sizeof...(D)> all) const {
    cells::of(view<T>(&all(at...), {1})).for_each_byte([](std::uint8_t& byte) { ++byte; });
  }
};

template <template <class, int> class Whole, class T, int N>
Whole<T, N> part_of(const Whole<T, N>& whole, const ranges& box) {
  return [&]<std::size_t... D>(std::index_sequence<D...>) {
    return whole.slice(box[D]...);
  }(std::make_index_sequence<N>{});
}

template <class T, int N>
any_access access_to(const data<T, N>& part, access_mode mode) {
  switch (mode) {
    case access_mode::read: return reads(part);
    case access_mode::write: return writes(part);
    case access_mode::commute: return commutes(part);
    case access_mode::concurrent: return updates_concurrently(part);
    default: return updates(part);
  }
}

template <class T, int N>
cells find_in(const view_list& views, std::size_t position) {
  return cells::of(views.get<const T, N>(position));
}

template <class T, int N>
class typed_array final : public modelled_array {
 public:
  typed_array(flow& owner, dice& roll, const device& near, bool on_ranks) {
    lay_out(roll, N, sizeof(T), near);
    indices<N> extents;
    indices<N> strides;
    for (int d = 0; d < N; ++d) {
      extents[d] = shape_.extents[d];
      strides[d] = shape_.strides[d];
    }
    const distribution owners = on_ranks ? random_distribution(roll, N, owner.ranks()) : distribution{};
    handle_ = owner.create<T, N>("created", extents, owners, order_);
    if (!memory_) return;
    const view<T, N> all(memory_->data<T>(), extents, strides);
    const bool is_plain = strides[order_ == layout::row_major ? N - 1 : 0] == 1;
    handle_ = on_ranks && is_plain && roll.one_in(2) ? adopt_own_blocks(owner, all, extents)
                                                     : owner.adopt("adopted", all, owners);
  }

  [[nodiscard]] any_access access(const selection& slice, access_mode mode) const override {
    if (slice.form == seen_as::bytes) return access_to(part_of(handle_.template as<std::uint8_t>(), slice.box), mode);
    if (slice.form == seen_as::flat) return access_to(part_of(handle_.flat(), slice.box), mode);
    if (mode < access_mode::reduce) return access_to(part(slice), mode);
    // NOLINTNEXTLINE(cppcoreguidelines-slicing): only loops use the reducer that the access also holds
    return reduces(part(slice), bytewise_sum{}, mode == access_mode::reduce ? old_value::folded : replacing);
  }

  [[nodiscard]] auto finder(seen_as form) const -> cells (*)(const view_list&, std::size_t) override {
    if (form == seen_as::bytes) return find_in<std::uint8_t, N>;
    return form == seen_as::flat ? find_in<T, 1> : find_in<T, N>;
  }

  void borrow(flow& owner, const selection& slice, access_mode mode, queue& to,
              const std::function<void(const cells&)>& use) const override {
    if (mode == access_mode::read) return use(cells::of(owner.acquire(reads(part(slice)), to).view()));
    use(cells::of(owner.acquire(mode == access_mode::write ? writes(part(slice)) : updates(part(slice)), to).view()));
  }

  [[nodiscard]] std::function<std::vector<std::uint8_t>()> fetch(flow& owner, const selection& slice) const override {
    return [copy = owner.fetch(part(slice))] { return bytes_of(cells::of(copy.get().view())); };
  }
  void prefetch(flow& owner, const selection& slice, const device& to) const override {
    owner.prefetch(part(slice), to);
  }
  void discard(flow& owner, const selection& slice) const override { owner.discard(part(slice)); }
  void increment_in_a_loop(flow& owner, const selection& slice, double host_percent) const override {
    owner.task("increment", updates(part(slice)))
        .host_percent(host_percent)
        .grain(16)
        .for_each(part(slice).bounds(), incrementing<T, detail::dimensions<N>>{});
  }
  void save_and_restore(flow& owner, const selection& slice, const file& in,
                        const std::function<void()>& between) const override {
    write_file(owner, in, 0, part(slice), {.chunk_bytes = 512});
    between();
    read_file(owner, part(slice), in, 0, {.chunk_bytes = 768});
  }
  void drop_handle() override { handle_ = {}; }

 private:
  data<T, N> adopt_own_blocks(flow& owner, const view<T, N>& all, const indices<N>& extents) {
    std::vector<local_block<T, N>> blocks;
    std::vector<selection>& own = own_blocks_.emplace();
    for (const data<T, N>& each : handle_.own_blocks()) {
      selection& cells = own.emplace_back(whole());
      std::ranges::copy(each.bounds().ranges, cells.box.begin());
      blocks.push_back({each.bounds(), part_of(all, cells.box)});
    }
    return owner.adopt_local("divided", extents, blocks);
  }

  [[nodiscard]] data<T, N> part(const selection& slice) const { return part_of(handle_, slice.box); }

  data<T, N> handle_;
};

}  // namespace

std::vector<std::uint8_t> bytes_of(const cells& part) {
  std::vector<std::uint8_t> bytes;
  part.for_each_byte([&](std::uint8_t byte) { bytes.push_back(byte); });
  return bytes;
}

std::unique_ptr<modelled_array> modelled_array::make(flow& owner, dice& roll, const device& near, bool on_ranks) {
  switch (roll.between(0, 5)) {
    case 0: return std::make_unique<typed_array<std::uint16_t, 1>>(owner, roll, near, on_ranks);
    case 1: return std::make_unique<typed_array<odd_sized, 3>>(owner, roll, near, on_ranks);
    case 2: return std::make_unique<typed_array<float, 4>>(owner, roll, near, on_ranks);
    default: return std::make_unique<typed_array<double, 2>>(owner, roll, near, on_ranks);
  }
}

void modelled_array::lay_out(dice& roll, int rank, index_t element_size, const device& near) {
  const bool adopt = !roll.one_in(3);
  const auto longest = static_cast<index_t>(std::pow(2048.0 / static_cast<double>(element_size), 1.0 / rank));
  order_ = roll.one_in(2) ? layout::row_major : layout::column_major;
  shape_.element_size = element_size;
  index_t stride = adopt && rank < 4 && roll.one_in(6) ? 2 : 1;
  for (int level = 0; level < rank; ++level) {
    const int d = order_ == layout::column_major ? level : rank - 1 - level;
    shape_.extents[d] = roll.one_in(12) ? 1 : roll.between(longest / 2, longest);
    shape_.strides[d] = stride;
    stride = stride * shape_.extents[d] + (adopt && roll.one_in(2) ? roll.between(1, 3) : 0);
  }
  fastest_ = order_ == layout::column_major ? 0 : rank - 1;
  is_dense_ = stride == shape_.extents[0] * shape_.extents[1] * shape_.extents[2] * shape_.extents[3];
  model_.resize(static_cast<std::size_t>(stride * element_size));
  poison_.resize(model_.size());
  std::ranges::generate(model_, [&] { return static_cast<std::uint8_t>(roll.between(0, 255)); });
  if (!adopt) return;
  const std::array kinds{memory_kind::device, memory_kind::pinned};
  const device owner = roll.one_in(4) ? host() : near;
  memory_.emplace(owner, model_.size(), roll.one_of(kinds));
  deep_copy(adopted_bytes(), model_);
}

view<std::uint8_t> modelled_array::adopted_bytes() const {
  return {memory_.value().data<std::uint8_t>(), {model_.size()}};
}

void modelled_array::increment(const selection& slice) {
  std::vector<std::uint8_t> bytes = values_of(adopted_bytes());
  for (const cells& part : {cells_in(bytes.data(), slice), model(slice)})
    part.for_each_byte([](std::uint8_t& byte) { ++byte; });
  deep_copy(adopted_bytes(), bytes);
}

cells modelled_array::shape_as(seen_as form) const {
  cells seen = shape_;
  if (form == seen_as::flat) {
    seen = {.element_size = shape_.element_size, .strides = {1}};
    seen.extents[0] = std::ssize(model_) / shape_.element_size;
  } else if (form == seen_as::bytes) {
    for (int d = 0; d < 4; ++d) (d == fastest_ ? seen.extents : seen.strides)[d] *= shape_.element_size;
    seen.element_size = 1;
  }
  return seen;
}

selection modelled_array::whole(seen_as form) const {
  selection all{{}, form};
  for (std::size_t d = 0; d < all.box.size(); ++d) all.box[d] = {0, shape_as(form).extents[d]};
  return all;
}

bool modelled_array::overlap(const selection& a, const selection& b) const {
  std::vector<std::uint8_t> marks(model_.size());
  cells_in(marks.data(), a).for_each_byte([](std::uint8_t& mark) { mark = 1; });
  return std::ranges::count(bytes_of(cells_in(marks.data(), b)), 1) > 0;
}

selection modelled_array::random_slice(dice& roll, seen_as form) const {
  // Where extents are 1, strides do not tell which dimension is the fastest.
  const bool has_bytes = shape_.strides[fastest_] == 1 && shape_.extents[fastest_] > 1;
  if (own_blocks_ || !(form == seen_as::flat ? is_dense_ : has_bytes)) form = seen_as::elements;
  ranges slice = whole(form).box;
  const bool tile = roll.one_in(3);  // these recur, and so reuse instances and fragments
  for (range& each : slice) {
    const index_t half = each.end / 2;
    if (tile && half > 0) {
      each = roll.one_in(2) ? range{0, half} : range{half, each.end};
    } else if (!roll.one_in(4)) {
      each = roll.within(each.end);
    }
  }
  if (roll.one_in(50)) slice[0].end = slice[0].begin;
  return {slice, form};
}

cells modelled_array::cells_in(std::uint8_t* storage, const selection& slice) const {
  cells part = shape_as(slice.form);
  part.data = storage;
  for (std::size_t d = 0; d < slice.box.size(); ++d) {
    part.data += slice.box[d].begin * part.strides[d] * part.element_size;
    part.extents[d] = slice.box[d].size();
  }
  return part;
}

bool modelled_array::is_poisoned(const selection& slice) {
  bool any = false;
  cells_in(poison_.data(), slice).for_each_byte([&](std::uint8_t flag) { any = any || flag != 0; });
  return any;
}

void modelled_array::set_poisoned(const selection& slice, bool poisoned) {
  cells_in(poison_.data(), slice).for_each_byte([&](std::uint8_t& flag) { flag = poisoned ? 1 : 0; });
}

bool modelled_array::matches_and_heal() {
  if (!memory_) return true;
  std::vector<std::uint8_t> bytes = values_of(adopted_bytes());
  for (std::size_t i = 0; i < bytes.size(); ++i)
    if (std::exchange(poison_[i], 0) != 0) model_[i] = bytes[i];
  if (!own_blocks_) return std::ranges::equal(bytes, model_);
  return std::ranges::all_of(*own_blocks_, [&](const selection& each) {
    return bytes_of(cells_in(bytes.data(), each)) == bytes_of(model(each));
  });
}

}  // namespace ferry::test
