#include "backends/gpu/graph_nodes.hpp"

#include <vector>

#include "backends/gpu/checks.hpp"

namespace ferry::detail::gpu {
namespace {

bool copies_only_known_memory(cudaGraphNode_t node) {
  cudaMemcpy3DParms copy{};
  if (cudaGraphMemcpyNodeGetParams(node, &copy) != cudaSuccess) return false;
  if (copy.kind == cudaMemcpyDeviceToDevice) return true;  // the graph's own allocations have no location yet
  return (copy.srcArray != nullptr || locate(copy.srcPtr.ptr)) && (copy.dstArray != nullptr || locate(copy.dstPtr.ptr));
}

}  // namespace

std::size_t count_nodes(int ordinal, cudaGraph_t graph) {
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph, nullptr, &count), ordinal, "counting the nodes of a graph");
  return count;
}

std::optional<std::size_t> first_unrepeatable_node(int ordinal, cudaGraph_t graph) {
  std::size_t count = count_nodes(ordinal, graph);
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) check(cudaGraphGetNodes(graph, nodes.data(), &count), ordinal, "listing the nodes of a graph");

  std::vector<std::size_t> unfreed;
  for (std::size_t place = 0; place < count; ++place) {
    cudaGraphNodeType type = cudaGraphNodeTypeKernel;
    check(cudaGraphNodeGetType(nodes[place], &type), ordinal, "reading a node of a graph");
    switch (type) {
      case cudaGraphNodeTypeKernel:
      case cudaGraphNodeTypeMemset:
      case cudaGraphNodeTypeEmpty: break;
      case cudaGraphNodeTypeMemcpy:
        if (own_backend == backend::hip || !copies_only_known_memory(nodes[place])) return place;
        break;
#if !defined(FERRY_FOR_HIP)  // whose older versions have no such nodes
      case cudaGraphNodeTypeMemAlloc: unfreed.push_back(place); break;
      case cudaGraphNodeTypeMemFree:
        if (unfreed.empty()) return place;
        unfreed.pop_back();
        break;
#endif
      default: return place;
    }
  }
  return unfreed.empty() ? std::nullopt : std::optional{unfreed.front()};
}

}  // namespace ferry::detail::gpu
