#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/exact_index.hpp"
#include "core/region.hpp"
#include "core/region_tree.hpp"
#include "core/small_vector.hpp"

namespace ferry::detail {

/// Gives every byte of a region a State, kept as disjoint fragments. A query that is exactly one fragment takes
/// constant time; any other goes through a spatial index. Queries must be non-empty and lie within the map.
template <class State>
class region_map {
 public:
  region_map(const region& whole, const State& initial) : whole_(whole) { add(whole, initial); }

  [[nodiscard]] const region& whole() const { return whole_; }
  [[nodiscard]] std::size_t fragments() const { return tree_.size(); }

  /// The other must have the same whole.
  void copy_fragments_of(const region_map& other) {
    tree_.clear();
    index_.clear();
    other.tree_.visit(whole_, [&](const fragment& each) { add(each.where, each.value); });
  }

  /// Null unless `query` is exactly one fragment. It lasts until the map's fragments change.
  [[nodiscard]] State* find_exactly(const region& query) {
    fragment* exact = index_.find(query);
    return exact != nullptr ? &exact->value : nullptr;
  }

  /// Calls `visitor(part, state)` for each fragment's part within `query`.
  template <class Visitor>
  void visit(const region& query, Visitor visitor) const {
    if (const fragment* exact = index_.find(query)) return visitor(query, exact->value);
    tree_.visit(query, [&](const fragment& each) { visitor(intersection(each.where, query), each.value); });
  }

  /// Calls `change(State&)` for the bytes of `query` whose state is `wanted`, splitting fragments that reach beyond it.
  /// If that leaves many fragments, all alike, they become one. Returns how many it changed.
  template <class Wanted, class Change>
  std::size_t update_if(const region& query, Wanted wanted, Change change) {
    if (fragment* exact = index_.find(query)) {
      if (!wanted(exact->value)) return 0;
      change(exact->value);
      return 1;
    }
    small_vector<fragment*, few> found;
    bool covered = true;
    tree_.visit(query, [&](fragment& each) {
      if (wanted(each.value)) {
        found.push_back(&each);
      } else {
        covered = false;
      }
    });
    for (fragment*& each : found) {
      if (!query.contains(each->where)) each = &cut(*each, query);
      change(each->value);
    }
    const auto like_first = [&](const fragment* each) { return each->value == found[0]->value; };
    if (covered && found.size() > few && std::all_of(found.begin(), found.end(), like_first)) {
      const State shared = found[0]->value;
      for (const fragment* each : found) remove(*each);
      add(query, shared);
    }
    return found.size();
  }

  template <class Change>
  std::size_t update(const region& query, Change change) {
    return update_if(query, [](const State&) { return true; }, change);
  }

  /// Calls `change(State&)` for every fragment, and leaves their bounds as they are.
  template <class Change>
  void update_each(Change change) {
    tree_.visit(whole_, [&](fragment& each) { change(each.value); });
  }

  /// Calls `simplify(State&)` for every fragment, and joins neighbours that are then alike.
  template <class Simplify>
  void compact(Simplify simplify) {
    struct state_of {
      const fragment* origin;
      bool operator==(const state_of& other) const { return origin->value == other.origin->value; }
    };
    std::vector<tagged_region<state_of>> pieces;
    pieces.reserve(tree_.size());
    tree_.visit(whole_, [&](fragment& each) {
      simplify(each.value);
      pieces.push_back({each.where, {&each}});
    });
    coalesce(pieces);
    if (pieces.size() == tree_.size()) return;

    const region_tree<State> old = std::exchange(tree_, {});
    index_.clear();
    for (const auto& piece : pieces) add(piece.where, piece.tag.origin->value);
  }

 private:
  using fragment = typename region_tree<State>::node;

  /// So few fragments are left apart even when alike: a tile's halos (up to 3³ parts) would only be cut out again.
  static constexpr std::uint32_t few = 27;

  fragment& add(const region& where, const State& state) {
    fragment& added = tree_.insert(where, state);
    index_.insert(added);
    return added;
  }

  void remove(const fragment& unwanted) {
    index_.erase(unwanted);
    tree_.erase(unwanted);
  }

  /// Splits `whole`, and returns its part within `query`.
  fragment& cut(const fragment& whole, const region& query) {
    for_each_remainder(whole.where, query, [&](const region& rest) { add(rest, whole.value); });
    fragment& inside = add(intersection(whole.where, query), whole.value);
    remove(whole);
    return inside;
  }

  exact_index<fragment> index_;
  region_tree<State> tree_;
  region whole_;
};

}  // namespace ferry::detail
