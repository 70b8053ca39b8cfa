#include "cluster/links/mpi_link.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include <ferry/device/queue.hpp>
#include <ferry/mpi/comm.hpp>
#include <ferry/mpi/route.hpp>

#include "cluster/links/packet.hpp"
#include "mpi/base/runtime.hpp"

namespace ferry::detail {
namespace {

constexpr int packet_tag = 0;
constexpr int bulk_tag = 1;
constexpr int most_packets_per_poll = 64;

void check_link(int code) { mpi::detail::check(code, "a message between ranks"); }

/// A communicator and the requests on it.
class mpi_traffic {
 public:
  /// A duplicate would get the program's attributes, and before MPI 4 its hints, which may let messages overtake.
  explicit mpi_traffic(MPI_Comm original)
      : comm_(mpi::comm_view{original}.split(0)), has_left_(static_cast<std::size_t>(comm_.size())) {}

  void post(int to, std::string packet) {
    auto kept = std::make_shared<std::string>(std::move(packet));
    send(to, packet_tag, kept->data(), kept->size(), [kept] {});
  }

  // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the requests are tested in other calls
  void send(int to, int tag, const void* bytes, std::size_t size, std::function<void()> done) {
    check_link(MPI_Isend(bytes, static_cast<int>(size), MPI_BYTE, to, tag, comm_.native(), add(to, std::move(done))));
  }

  void receive(int from, int tag, void* bytes, std::size_t size, std::function<void()> done) {
    check_link(
        MPI_Irecv(bytes, static_cast<int>(size), MPI_BYTE, from, tag, comm_.native(), add(from, std::move(done))));
  }
  // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

  /// Takes what has arrived with a tag, and the calls to make for the requests that have ended.
  void collect(int tag, std::vector<std::pair<int, std::string>>& packets, std::vector<std::function<void()>>& calls) {
    collect_ended(calls);
    for (int i = 0; i < most_packets_per_poll && match(tag); ++i) continue;
    for (; !arrivals_.empty(); arrivals_.pop_front()) {
      arrival& next = arrivals_.front();
      int is_whole = 0;
      check_link(MPI_Test(&next.request, &is_whole, MPI_STATUS_IGNORE));
      if (is_whole == 0) return;
      if (next.tag != packet_tag) continue;
      if (head_of(next.bytes).kind == packet_kind::farewell) has_left_[static_cast<std::size_t>(next.from)] = true;
      packets.emplace_back(next.from, std::move(next.bytes));
    }
  }

  [[nodiscard]] bool is_busy() const {
    const auto is_there = [&](const pending& each) { return !has_left_[static_cast<std::size_t>(each.peer)]; };
    return !arrivals_.empty() || std::ranges::any_of(pending_, is_there);
  }

  /// Drops what arrives. Returns whether nothing more can.
  bool drain() {
    std::vector<std::pair<int, std::string>> packets;
    std::vector<std::function<void()>> calls;
    collect(MPI_ANY_TAG, packets, calls);
    return arrivals_.empty() && requests_.empty() && std::ranges::count(has_left_, false) == 0;
  }

 private:
  struct pending {
    int peer;
    std::function<void()> done;
  };
  struct arrival {
    int from;
    int tag;
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Request* add(int peer, std::function<void()> done) {
    pending_.push_back({peer, std::move(done)});
    return &requests_.emplace_back(MPI_REQUEST_NULL);
  }

  bool match(int tag) {
    int found = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    MPI_Status status;
    check_link(MPI_Improbe(MPI_ANY_SOURCE, tag, comm_.native(), &found, &matched, &status));
    if (found == 0) return false;
    int size = 0;
    check_link(MPI_Get_count(&status, MPI_BYTE, &size));
    arrivals_.push_back({status.MPI_SOURCE, status.MPI_TAG, std::string(static_cast<std::size_t>(size), '\0')});
    check_link(MPI_Imrecv(arrivals_.back().bytes.data(), size, MPI_BYTE, &matched, &arrivals_.back().request));
    return true;
  }

  void collect_ended(std::vector<std::function<void()>>& calls) {
    if (requests_.empty()) return;
    int ended = 0;
    indices_.resize(requests_.size());
    statuses_.resize(requests_.size());
    check_link(
        MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &ended, indices_.data(), statuses_.data()));
    if (ended == 0) return;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      if (requests_[i] == MPI_REQUEST_NULL) {
        calls.push_back(std::move(pending_[i].done));
      } else {
        std::swap(requests_[kept], requests_[i]);
        std::swap(pending_[kept++], pending_[i]);
      }
    }
    requests_.resize(kept);
    pending_.resize(kept);
  }

  mpi::communicator comm_;
  std::vector<bool> has_left_;
  std::vector<MPI_Request> requests_;
  std::vector<pending> pending_;  ///< one for each request
  std::vector<int> indices_;
  std::vector<MPI_Status> statuses_;
  std::deque<arrival> arrivals_;
};

struct all_links {
  /// Held for every call of MPI, because MPICH stops locking when MPI_Finalize starts, while links still run.
  std::mutex mutex;
  std::list<std::unique_ptr<mpi_traffic>> ended;
  std::list<std::unique_ptr<mpi_traffic>> broken;  ///< kept, since MPI may still use their buffers
};

all_links& links() {
  static auto* const only = new all_links;
  return *only;
}

class mpi_link final : public link, bulk_link {
 public:
  explicit mpi_link(MPI_Comm comm) { traffic_.push_back(std::make_unique<mpi_traffic>(comm)); }
  mpi_link(const mpi_link&) = delete;
  mpi_link& operator=(const mpi_link&) = delete;
  ~mpi_link() override {
    const std::scoped_lock lock{links().mutex};
    if (has_said_farewell_) {
      links().ended.splice(links().ended.end(), traffic_);
    } else {
      links().broken.splice(links().broken.end(), traffic_);
    }
  }

  void post(int to, std::string packet) override {
    has_said_farewell_ = has_said_farewell_ || head_of(packet).kind == packet_kind::farewell;
    const std::scoped_lock lock{links().mutex};
    traffic().post(to, std::move(packet));
  }

  bool poll(const packet_taker& take) override {
    std::vector<std::pair<int, std::string>> packets;
    std::vector<std::function<void()>> calls;
    {
      const std::scoped_lock lock{links().mutex};
      traffic().collect(packet_tag, packets, calls);
    }
    for (const std::function<void()>& each : calls) each();
    for (const auto& [from, packet] : packets) take(from, packet);
    return !packets.empty() || !calls.empty();
  }

  [[nodiscard]] bool is_busy() const override { return traffic().is_busy(); }
  bulk_link* bulk() override { return this; }

  void send_bulk(int to, const void* bytes, std::size_t size, std::function<void()> done) override {
    const std::scoped_lock lock{links().mutex};
    traffic().send(to, bulk_tag, bytes, size, std::move(done));
  }

  void receive_bulk(int from, void* bytes, std::size_t size, std::function<void()> done) override {
    const std::scoped_lock lock{links().mutex};
    traffic().receive(from, bulk_tag, bytes, size, std::move(done));
  }

  bool takes_memory_of(const device& accelerator) override {
    if (mpi::route_of(accelerator) != mpi::route::direct) return false;
    if (!current_) current_.emplace(accelerator);
    return true;
  }

 private:
  [[nodiscard]] mpi_traffic& traffic() const { return *traffic_.front(); }

  /// A GPU-aware MPI needs a context on the thread that polls it.
  struct current_device {
    explicit current_device(const device& chosen) : kept(chosen), scope(chosen) {}
    device kept;
    device_scope scope;
  };

  std::list<std::unique_ptr<mpi_traffic>> traffic_;  ///< just one, which the destructor passes on without allocating
  std::optional<current_device> current_;
  bool has_said_farewell_ = false;
};

}  // namespace

std::unique_ptr<link> make_mpi_link(MPI_Comm comm) { return std::make_unique<mpi_link>(comm); }

bool sweep_ended_links() {
  const std::scoped_lock lock{links().mutex};
  links().ended.remove_if([](const std::unique_ptr<mpi_traffic>& each) { return each->drain(); });
  return links().ended.empty();
}

}  // namespace ferry::detail
