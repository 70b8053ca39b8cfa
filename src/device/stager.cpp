#include "device/stager.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "core/fail.hpp"
#include "device/copy_engine.hpp"
#include "device/device_state.hpp"

namespace ferry::detail {
namespace {

/// One thread copies about 7 GB/s, so a dozen fill a PCIe 5 link.
std::size_t most_threads() { return static_cast<std::size_t>(std::clamp(host().compute_units() * 3 / 4, 2, 12)); }

}  // namespace

/// The stager's mutex guards the members that change.
struct stager::job {
  chunked_transfer chunks;
  direction way;
  bool is_direct;  ///< it needs no slot's memory
  completion ended;
  chunk_observer observe = {};
  index_t started = 0;
  index_t finished = 0;
  std::exception_ptr failure = nullptr;
};

struct stager::chunk {
  std::shared_ptr<job> of;
  transfer what;
};

/// Pinned memory for one chunk on its way.
class stager::slot {
 public:
  explicit slot(stager& owner) : owner_(owner), device_(owner.device_) {}
  slot(const slot&) = delete;
  slot& operator=(const slot&) = delete;
  ~slot() {
    if (memory_ != nullptr) device_.driver().release(memory_, slot_size, memory_kind::pinned);
  }

  [[nodiscard]] bool busy() const { return held_.has_value(); }

  void start(const chunk& next) {
    try {
      prepare();
      const location pinned{&device_, memory_kind::pinned};
      const location on_device{&device_};
      const bool upload = next.of->way == direction::upload;
      queue_driver& queue = upload ? *owner_.uploads_ : *owner_.downloads_;
      const auto enqueue = [&] {
        if (next.of->is_direct) return queue.copy(next.what);
        if (upload) return enqueue_transfer(device_, queue, next.what.unpacking_from(memory_), on_device, pinned);
        enqueue_transfer(device_, queue, next.what.packing_into(memory_), pinned, on_device);
      };
      if (upload && !next.of->is_direct) copy_on_host(next.what.packing_into(memory_));
      next.of->observe ? watch_of(next).time(queue, next.of->observe, next.what.bytes(), enqueue) : enqueue();
      queue.record(*copied_);
      held_ = next;
    } catch (...) {
      settle();
      watch_of(next).forget_all();
      owner_.finish(next, std::current_exception());
    }
  }

  void complete() {
    if (!held_) return;
    std::exception_ptr failure;
    try {
      device_.watching([&] { copied_->wait(); });
      if (held_->of->observe) watch_of(*held_).tell_of_ended();
      if (held_->of->way == direction::download && !held_->of->is_direct)
        copy_on_host(held_->what.unpacking_from(memory_));
    } catch (...) {
      failure = std::current_exception();
      watch_of(*held_).forget_all();
    }
    owner_.finish(*held_, failure);
    held_.reset();
  }

 private:
  [[nodiscard]] chunk_watch& watch_of(const chunk& one) const {
    return one.of->way == direction::upload ? owner_.upload_watch_ : owner_.download_watch_;
  }

  void prepare() {
    if (!copied_) copied_ = device_.driver().make_event(event_timing::off);
    if (memory_ == nullptr) memory_ = device_.driver().allocate(slot_size, memory_kind::pinned);
    if (memory_ == nullptr) fail<out_of_memory>("cannot allocate pinned memory for copies with {}", device_.name());
  }

  /// After a failure, part of the chunk may have been enqueued. It must end before its memory is used again.
  void settle() noexcept {
    try {
      device_.watching([&] {
        owner_.uploads_->wait();
        owner_.downloads_->wait();
      });
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
  }

  stager& owner_;
  device_state& device_;
  void* memory_ = nullptr;
  std::unique_ptr<event_driver> copied_;
  std::optional<chunk> held_;
};

stager::stager(device_state& device)
    : device_(device), upload_watch_(device.driver()), download_watch_(device.driver()) {}

stager::~stager() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& each : threads_) each.join();
}

std::shared_ptr<stager::job> stager::make_job(transfer what, direction way, completion ended) const {
  // In the device's order, so that the copies that cross the link are as long as they can be.
  what.simplify(way == direction::upload ? &transfer::axis::to_stride : &transfer::axis::from_stride);
  const bool is_direct = what.rank == 1 && device_.description().copies_any_memory;
  return std::make_shared<job>(job{{what, is_direct ? what.bytes() : slot_size}, way, is_direct, std::move(ended)});
}

void stager::start_queues() {
  if (!uploads_) uploads_ = device_.driver().make_queue(queue_priority::high);
  if (!downloads_) downloads_ = device_.driver().make_queue(queue_priority::high);
}

void stager::carry_out(const transfer& what, direction way) {
  // Shared with the stager's thread, which may still be returning from it when this one goes on.
  const auto outcome = std::make_shared<std::promise<void>>();
  const auto ended = [outcome](const std::exception_ptr& failure) {
    failure ? outcome->set_exception(failure) : outcome->set_value();
  };
  if (const auto small = make_job(what, way, ended); small->chunks.size() == 1) {
    std::unique_lock lock{mutex_};
    start_queues();
    if (spare_slots_.empty()) spare_slots_.push_back(std::make_unique<slot>(*this));
    std::unique_ptr<slot> own = std::move(spare_slots_.back());
    spare_slots_.pop_back();
    lock.unlock();
    own->start({small, small->chunks[0]});
    own->complete();
    lock.lock();
    spare_slots_.push_back(std::move(own));
  } else {
    submit(what, way, ended);
  }
  outcome->get_future().get();
}

void stager::submit(const transfer& what, direction way, completion ended, chunk_observer observe) {
  std::shared_ptr<job> added = make_job(what, way, std::move(ended));
  added->observe = std::move(observe);
  const index_t chunks = added->chunks.size();

  const std::scoped_lock lock{mutex_};
  start_queues();
  while (threads_.size() < std::min(most_threads(), static_cast<std::size_t>(chunks_waiting_ + chunks)))
    threads_.emplace_back([this] { work(); });
  jobs_.push_back(std::move(added));
  chunks_waiting_ += chunks;
  if (chunks == 1) {
    wake_.notify_one();
  } else {
    wake_.notify_all();
  }
}

void stager::work() {
  std::array<slot, 2> slots{slot{*this}, slot{*this}};
  for (std::size_t turn = 0;; turn ^= 1U) {
    slot& other = slots[turn ^ 1U];
    if (const auto next = next_chunk(!other.busy())) {
      slots[turn].start(*next);
    } else if (!other.busy()) {
      return;
    }
    other.complete();
  }
}

std::optional<stager::chunk> stager::next_chunk(bool wait) {
  std::unique_lock lock{mutex_};
  if (wait) wake_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
  if (jobs_.empty()) return {};
  chunk next{jobs_.front(), jobs_.front()->chunks[jobs_.front()->started++]};
  --chunks_waiting_;
  if (next.of->started == next.of->chunks.size()) jobs_.pop_front();
  return next;
}

void stager::finish(const chunk& done, const std::exception_ptr& failure) {
  job& whole = *done.of;
  {
    const std::scoped_lock lock{mutex_};
    if (!whole.failure) whole.failure = failure;
    if (++whole.finished < whole.chunks.size()) return;
  }
  std::exchange(whole.ended, {})(std::exchange(whole.failure, {}));
}

}  // namespace ferry::detail
