// A runtime captures some native calls that do not bear repeating. They show only as nodes of the graph.
#pragma once

#include "backends/gpu/api.hpp"

#include <cstddef>
#include <optional>

namespace ferry::detail::gpu {

std::size_t count_nodes(int ordinal, cudaGraph_t graph);

/// The place among the graph's nodes of the first that calls the host, copies pageable memory, touches an outside
/// event, or allocates what the graph does not free. What those refer to may be gone by the next launch.
std::optional<std::size_t> first_unrepeatable_node(int ordinal, cudaGraph_t graph);

}  // namespace ferry::detail::gpu
