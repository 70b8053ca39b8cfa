#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include <ferry/core/view.hpp>
#include <ferry/device/queue.hpp>
#include <ferry/flow/rank_set.hpp>

namespace ferry {
namespace detail {
struct channel_ends;
}  // namespace detail

namespace cluster {

/// The rank beyond the edge of a grid. Nothing is sent to it or received from it. mpi::no_rank means the same.
inline constexpr int no_rank = -1;

struct channel_peers {
  int to = no_rank;
  int from = no_rank;
};

enum class channel_route : std::uint8_t {
  none,          ///< no message has come
  same_process,  ///< copied from the sender's memory, after an event
  ipc,           ///< copied from a mapping of the sender's device memory
  host,          ///< by MPI, to host memory
  direct,        ///< by MPI, to device memory
  staged,        ///< by MPI, in chunks through pinned memory
};

std::string_view to_string(channel_route route);

/// A lasting link for views, whose messages keep their order and are ordered with the work of queues. One thread may
/// send while another receives. Neither making nor destroying one waits for another rank, and what was sent can still
/// be received afterwards.
class channel {
 public:
  /// The nth channel that one rank makes to another meets the nth that the other makes from the first.
  channel(const rank_set& ranks, channel_peers peers);
  /// To and from one rank.
  channel(const rank_set& ranks, int peer) : channel(ranks, {.to = peer, .from = peer}) {}
  channel(channel&& other) noexcept;
  channel& operator=(channel&& other) noexcept;
  ~channel();

  /// Sends what the view holds after the queue's earlier work; its later work may overwrite the view. The caller waits
  /// for the other rank only while two earlier messages have not been received.
  template <class T, int N>
  void send(queue& on, const view<T, N>& from) {
    static_assert(std::is_trivially_copyable_v<T>, "a channel needs trivially copyable elements");
    send_erased(on, detail::erase(from));
  }

  /// Overwrites the view between the queue's earlier and later work. The caller waits until the sender has called
  /// send, or, if that is another process, until its queue has come that far. Throws, and leaves the message for the
  /// next call, unless the shape and the size of an element are the sender's. The layout may differ.
  template <class T, int N>
  void receive(queue& on, const view<T, N>& to) {
    static_assert(!std::is_const_v<T>, "receive needs a writable view");
    static_assert(std::is_trivially_copyable_v<T>, "a channel needs trivially copyable elements");
    receive_erased(on, detail::erase(to));
  }

  /// How the latest message that was received came.
  [[nodiscard]] channel_route route() const;

 private:
  void send_erased(queue& on, const detail::erased_view& from);
  void receive_erased(queue& on, const detail::erased_view& to);

  std::unique_ptr<detail::channel_ends> ends_;
};

}  // namespace cluster
}  // namespace ferry
