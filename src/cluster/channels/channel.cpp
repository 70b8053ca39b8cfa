#include <ferry/cluster/channel.hpp>

#include "cluster/channels/ends.hpp"
#include "cluster/transport/hub.hpp"
#include "core/fail.hpp"
#include "device/host_call.hpp"

#if !defined(FERRY_CLUSTER_WITHOUT_MPI)
#include <ferry/mpi/comm.hpp>
#endif

namespace ferry {
namespace detail {

struct channel_ends {
  std::unique_ptr<sending_end> out;
  std::unique_ptr<receiving_end> in;
  cluster::channel_route route = cluster::channel_route::none;
};

namespace {

channel_ends& existing(const std::unique_ptr<channel_ends>& ends) {
  if (!ends) fail("a channel was used after it was moved from");
  return *ends;
}

int checked_peer(const rank_set& ranks, int peer) {
#if !defined(FERRY_CLUSTER_WITHOUT_MPI)
  if (peer == mpi::no_rank) return cluster::no_rank;
#endif
  if (peer < cluster::no_rank || peer >= ranks.size())
    fail("cannot make a channel with rank {}: the ranks are 0 to {}, and cluster::no_rank is none", peer,
         ranks.size() - 1);
  return peer;
}

std::unique_ptr<channel_ends> open_ends(const rank_set& ranks, const cluster::channel_peers& given) {
  const cluster::channel_peers peers{checked_peer(ranks, given.to), checked_peer(ranks, given.from)};
  hub& own = dynamic_cast<hub&>(ranks.source());
  auto ends = std::make_unique<channel_ends>();
#if !defined(FERRY_CLUSTER_WITHOUT_MPI)
  const auto is_process = [&](int peer) { return peer != cluster::no_rank && peer != own.rank && !own.joins_threads; };
  if (is_process(peers.to)) ends->out = make_process_sender(own, peers.to);
  if (is_process(peers.from)) ends->in = make_process_receiver(own, peers.from);
#endif
  if (!ends->out && peers.to != cluster::no_rank) ends->out = make_thread_sender(own, peers.to);
  if (!ends->in && peers.from != cluster::no_rank) ends->in = make_thread_receiver(own, peers.from);
  return ends;
}

}  // namespace
}  // namespace detail

namespace cluster {

std::string_view to_string(channel_route route) {
  constexpr std::array names{"none", "same_process", "ipc", "host", "direct", "staged"};
  return names.at(static_cast<std::size_t>(route));
}

channel::channel(const rank_set& ranks, channel_peers peers) : ends_(detail::open_ends(ranks, peers)) {}
channel::channel(channel&& other) noexcept = default;
channel& channel::operator=(channel&& other) noexcept = default;
channel::~channel() = default;

channel_route channel::route() const { return detail::existing(ends_).route; }

void channel::send_erased(queue& on, const detail::erased_view& from) {
  detail::refuse_in_host_call_or_capture("use a channel");
  if (const auto& out = detail::existing(ends_).out) out->send(on, {from, "send"});
}

void channel::receive_erased(queue& on, const detail::erased_view& to) {
  detail::refuse_in_host_call_or_capture("use a channel");
  if (const auto& in = detail::existing(ends_).in) ends_->route = in->receive(on, {to, "receive into"});
}

}  // namespace cluster
}  // namespace ferry
