// The settings, parsed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ferry::detail {

/// An amount of memory, or a share of a device's.
struct memory_amount {
  std::size_t bytes = 0;
  double share = 0;

  [[nodiscard]] std::size_t of(std::size_t capacity) const;
};

/// One entry of FERRY_DEVICES. Without an ordinal it means every device of the back end.
struct device_choice {
  std::string backend;
  std::optional<int> ordinal;
};

/// FERRY_RANK_DEVICES.
struct rank_map {
  enum class kind : std::uint8_t { automatic, all, own, listed };

  kind rule = kind::automatic;
  std::vector<std::vector<int>> entries = {};  ///< for each rank of a node, positions among the node's devices
};

enum class route_choice : std::uint8_t { automatic, staged, direct };

struct configuration {
  std::optional<std::vector<device_choice>> devices;
  rank_map rank_devices;
  memory_amount device_memory{.share = 0.9};
  int workers = 0;  ///< 0 is one for each usable core
  std::size_t window = 16384;
  std::string statistics;  ///< empty for none, "1" for a table, else a file's path
  std::string trace;       ///< a file's path, or empty for none
  bool check = false;
  std::optional<std::string> cache;  ///< the folder of compiled kernels; empty for none
  route_choice mpi_route = route_choice::automatic;
  int mpi_patience = 10;      ///< in seconds
  std::size_t blas_tile = 0;  ///< 0 leaves it to the problem
  bool help = false;
  std::size_t emulated_memory = std::size_t{1} << 30U;
  std::uint64_t emulated_seed = 0;
  double emulated_failure_rate = 0;
};

inline constexpr int most_workers = 4096;
inline constexpr std::size_t largest_window = std::size_t{1} << 24U;

/// A snapshot, which later calls of configure() leave as it is. Throws if a value makes no sense.
std::shared_ptr<const configuration> current_configuration();

}  // namespace ferry::detail
