#pragma once

#include <optional>

#include <ferry/core/box.hpp>

#include "command/trace/timeline.hpp"

namespace ferry::command {

/// The part of a trace to look at.
struct selection {
  index_t flow = 0;  ///< 0 is all
  /// In seconds, from the start of that flow or of the trace; if negative, from its end.
  std::optional<double> from = {}, to = {};
};

/// Cuts slices to the selection, and drops the operations outside it. Throws if it selects nothing.
void narrow(timeline& trace, const selection& wanted);

}  // namespace ferry::command
