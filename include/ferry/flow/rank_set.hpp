#pragma once

#include <cstdint>
#include <memory>
#include <utility>

namespace ferry {
namespace detail {
class rank_source;
}  // namespace detail

/// One rank's handle to the processes, or threads, that run a program together. <ferry/cluster.hpp> makes them.
class rank_set {
 public:
  /// For Ferry's own use.
  explicit rank_set(std::shared_ptr<detail::rank_source> source) : source_(std::move(source)) {}

  /// The caller's, from 0.
  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;

  /// For Ferry's own use. Throws if the handle was moved from.
  [[nodiscard]] detail::rank_source& source() const;

 private:
  std::shared_ptr<detail::rank_source> source_;
};

/// What a rank's flow has planned to exchange with the others since it was made.
struct rank_traffic {
  std::uint64_t messages_sent = 0, bytes_sent = 0;
  std::uint64_t messages_received = 0, bytes_received = 0;
};

}  // namespace ferry
