// Loops on the threads of the host.
#pragma once

#include <type_traits>
#include <vector>

#include <ferry/array/loops/kinds.hpp>

namespace ferry::detail {

/// Calls `run` on several threads, for parts that cover [0, count). What it throws comes out of here.
void share_parts(index_t count, void (*run)(const void* context, range part), const void* context);

template <class Function>
void share_parts(index_t count, const Function& function) {
  share_parts(
      count, [](const void* context, range part) { (*static_cast<const Function*>(context))(part); }, &function);
}

/// Cuts a count into pieces that depend on nothing else, so that sums round alike on any number of threads.
class fixed_pieces {
 public:
  explicit fixed_pieces(index_t count);

  [[nodiscard]] index_t size() const { return size_; }
  [[nodiscard]] range operator[](index_t piece) const;

 private:
  index_t count_;
  index_t size_;
};

/// A value for each piece. The wrapper keeps std::vector<bool> away.
template <class T>
class piece_values {
 public:
  piece_values(const fixed_pieces& pieces, const T& initial)
      : slots_(static_cast<std::size_t>(pieces.size()), slot{initial}) {}
  T& operator[](index_t piece) { return slots_[static_cast<std::size_t>(piece)].value; }

 private:
  struct slot {
    T value;
  };
  std::vector<slot> slots_;
};

/// No store of a kernel can change a local copy of it, so what it captured stays in registers.
template <class Kernel>
using local_kernel = std::conditional_t<std::is_trivially_copy_constructible_v<Kernel> && sizeof(Kernel) <= 1024,
                                        const Kernel, const Kernel&>;

/// Calls `walk(at, length)` for each run along the fastest level within `part` of the nest's flat indices.
template <int N, layout Order, class Walk>
void for_each_run(const loop_nest<N, Order>& nest, range part, const Walk& walk) {
  indices<N> at;
  index_t rest = part.begin;
  for (int level = 0; level < N - 1; ++level) {
    at[level] = nest.levels[level].begin + rest % nest.levels[level].size();
    rest /= nest.levels[level].size();
  }
  at[N - 1] = nest.levels[N - 1].begin + rest;

  for (index_t left = part.size(); left > 0;) {
    const index_t in_row = nest.levels[0].end - at[0];
    walk(at, left < in_row ? left : in_row);
    left -= in_row;
    at[0] = nest.levels[0].begin;
    for (int level = 1; level < N && ++at[level] == nest.levels[level].end; ++level)
      at[level] = nest.levels[level].begin;
  }
}

template <class Nest, class Kernel>
void run_on_host(const for_loop<Nest, Kernel>& loop) {
  share_parts(loop.nest.size, [&](range part) {
    local_kernel<Kernel> kernel = loop.kernel;
    for_each_run(loop.nest, part, [&](indices<Nest::rank> at, index_t length) {
      const index_t first = at[0];
      FERRY_DETAIL_GCC_PRAGMA("GCC ivdep")
      for (index_t i = 0; i < length; ++i) {
        at[0] = first + i;
        Nest::call(kernel, at);
      }
    });
  });
}

/// A compiler may not reorder arithmetic in floating point. It can vectorise a sum in which neighbours add to separate
/// lanes.
template <class Nest, class T, class Combine, class Kernel>
T reduce_in_lanes(const reduce_loop<Nest, T, Combine, Kernel>& loop, range piece) {
  constexpr index_t width = 128 / sizeof(T);
  T lanes[width];
  for (T& each : lanes) each = loop.identity;
  T rest = loop.identity;  // for the ends of runs

  local_kernel<Kernel> kernel = loop.kernel;
  for_each_run(loop.nest, piece, [&](indices<Nest::rank> at, index_t length) {
    index_t first = at[0];
    const index_t end = first + length;
    for (; end - first >= width; first += width) {
      FERRY_DETAIL_GCC_PRAGMA("GCC ivdep")
      FERRY_DETAIL_GCC_PRAGMA("GCC unroll 8")  // only after it is vectorised, which leaves the lanes in registers
      for (index_t lane = 0; lane < width; ++lane) {
        at[0] = first + lane;
        Nest::call(kernel, at, lanes[lane]);
      }
    }
    for (at[0] = first; at[0] < end; ++at[0]) Nest::call(kernel, at, rest);
  });

  for (const T& each : lanes) rest = loop.combine(rest, each);
  return rest;
}

template <class Nest, class T, class Combine, class Kernel>
T reduce_piece(const reduce_loop<Nest, T, Combine, Kernel>& loop, range piece) {
  if constexpr (std::is_floating_point_v<T>) {
    return reduce_in_lanes(loop, piece);
  } else {
    T part = loop.identity;
    local_kernel<Kernel> kernel = loop.kernel;
    for_each_run(loop.nest, piece, [&](indices<Nest::rank> at, index_t length) {
      for (const index_t end = at[0] + length; at[0] < end; ++at[0]) Nest::call(kernel, at, part);
    });
    return part;
  }
}

template <class Nest, class T, class Combine, class Kernel>
void run_on_host(const reduce_loop<Nest, T, Combine, Kernel>& loop) {
  const fixed_pieces pieces{loop.nest.size};
  piece_values<T> parts{pieces, loop.identity};
  share_parts(pieces.size(), [&](range some) {
    for (index_t piece = some.begin; piece < some.end; ++piece) parts[piece] = reduce_piece(loop, pieces[piece]);
  });
  T total = loop.identity;
  for (index_t piece = 0; piece < pieces.size(); ++piece) total = loop.combine(total, parts[piece]);
  *loop.result = total;
}

template <class T, class Combine, class Kernel>
void run_on_host(const scan_loop<T, Combine, Kernel>& loop) {
  const fixed_pieces pieces{loop.count};
  piece_values<T> running{pieces, loop.identity};
  const auto pass = [&](auto is_final) {
    share_parts(pieces.size(), [&](range some) {
      local_kernel<Kernel> kernel = loop.kernel;
      for (index_t piece = some.begin; piece < some.end; ++piece) {
        const range all = pieces[piece];
        T value = running[piece];
        for (index_t i = all.begin; i < all.end; ++i) kernel(loop.first + i, value, is_final.value);
        running[piece] = value;
      }
    });
  };

  pass(std::false_type{});
  T before = loop.identity;
  for (index_t piece = 0; piece < pieces.size(); ++piece)
    running[piece] = std::exchange(before, loop.combine(before, running[piece]));
  pass(std::true_type{});
  if (loop.total != nullptr) *loop.total = loop.count > 0 ? running[pieces.size() - 1] : loop.identity;
}

}  // namespace ferry::detail
