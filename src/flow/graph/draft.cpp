#include "flow/graph/draft.hpp"

#include <algorithm>

namespace ferry::detail {
namespace {

constexpr std::uint32_t many_edges = 160;

}  // namespace

draft::draft(graph& into, operation_kind kind, executor* runner, std::string_view label)
    : graph_(into), node_(into.free_node()) {
  // First what may throw. The old operation has already lost its poison, so it loses its name too.
  std::atomic_ref{node_.sequence}.store(0, std::memory_order_release);
  if (runner != nullptr) runner->prepare();
  if (node_.label != label) node_.label = label;

  node_.last_dependent = graph_.submitted() + 1;
  std::atomic_ref{node_.sequence}.store(node_.last_dependent, std::memory_order_release);
  graph_.submitted_.store(node_.sequence, std::memory_order_relaxed);
  graph_.dependencies_.clear();
  node_.finished.reset();
  node_.under_way.store(false, std::memory_order_relaxed);
  node_.kind = kind;
  node_.priority = 0;
  node_.runner = runner;
  node_.cost = nullptr;
  node_.expected_end = 0;
  node_.edges.reset();
  if (node_.runs_on_device()) {
    node_.issued.reset();
    node_.ends_loan = false;
    node_.ender = nullptr;
    node_.waits.reset();
  }
}

void draft::take_poison(const operation_ref& writer) {
  const bool is_reused = writer.node->sequence != writer.sequence;
  const shared_failure poison = is_reused ? graph_.poison_of(writer) : graph_.failures_.poison_of(*writer.node);
  if (poison) graph_.failures_.infect(node_, poison);
}

operation_ref draft::launch() {
  if (graph_.trace_) graph_.trace_->launch(node_);
  const auto by_event = [&](const graph::dependency& earlier) {
    return node_.follows_by_event() && follows_by_event_ && earlier.on->runs_on_device();
  };
  const auto all = static_cast<std::uint32_t>(graph_.dependencies_.size());
  const auto events = static_cast<std::uint32_t>(std::ranges::count_if(graph_.dependencies_, by_event));
  node_.edges.reserve(all + events);
  if (all > many_edges) {
    graph_.heavy_.push_back({{&node_, node_.sequence}, all});
    graph_.heavy_edges_ += all;
  }
  for (std::uint32_t slot = 0; slot < events; ++slot) node_.waits.push_back({});
  node_.until_start.store(all, std::memory_order_relaxed);
  node_.until_finish.store(1 + events, std::memory_order_relaxed);
  launched_ = true;

  // The operation may start as soon as its last edge is linked, unless some were found to be met already.
  std::uint32_t met = 0;
  std::uint32_t slot = 0;
  for (const graph::dependency& earlier : graph_.dependencies_) {
    if (!by_event(earlier)) {
      if (!link(earlier.on->finished, earlier, true, 0)) ++met;
      continue;
    }
    // Some failures show only when the work completes. This edge lets them reach what was issued behind it.
    if (!link(earlier.on->finished, earlier, false, 0)) node_.until_finish.fetch_sub(1, std::memory_order_relaxed);
    if (!link(earlier.on->issued, earlier, true, slot)) {
      node_.waits[slot] = earlier.on->position;
      ++met;
    }
    ++slot;
  }

  if (met == all || (met > 0 && node_.until_start.fetch_sub(met, std::memory_order_acq_rel) == met)) {
    if (node_.kind == operation_kind::marker) {
      graph_.finish(node_);
    } else {
      node_.under_way.store(true, std::memory_order_relaxed);
      node_.runner->accept_new(node_);
    }
  }
  return {&node_, node_.sequence};
}

bool draft::link(milestone& to_await, const graph::dependency& earlier, bool holds_start, std::uint32_t wait_slot) {
  node_.edges.push_back({&node_, nullptr, wait_slot, holds_start, earlier.carries_data});
  if (to_await.add(node_.edges.back())) return true;
  if (earlier.carries_data) take_poison_of(*earlier.on);
  return false;
}

void draft::abandon() noexcept {
  graph_.damaged_ |= committed_;
  if (graph_.trace_) graph_.trace_->abandon();
  node_.kind = operation_kind::marker;
  graph_.finish(node_);
}

}  // namespace ferry::detail
