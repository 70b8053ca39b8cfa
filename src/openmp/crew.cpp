#include "openmp/crew.hpp"

#include <system_error>

#include "core/configuration.hpp"
#include "device/device_state.hpp"
#include "flow/graph/draft.hpp"
#include "openmp/controls.hpp"
#include "openmp/refusal.hpp"

namespace ferry::openmp {
namespace {

thread_local detail::host_executor::guest* this_guest = nullptr;
thread_local crew* own_crew = nullptr;

/// Ends the crew with its thread, which completes the trace. After an exit from within a region, the others may never
/// return.
struct crew_keeper {
  crew_keeper() = default;
  crew_keeper(const crew_keeper&) = delete;
  crew_keeper& operator=(const crew_keeper&) = delete;
  ~crew_keeper() {
    if (this_guest == nullptr) delete std::exchange(own_crew, nullptr);
  }
};

}  // namespace

class crew::shift final : public detail::task_body {
 public:
  explicit shift(post& at) : at_(at) {}
  void run(queue& /*on*/, std::string_view /*label*/) noexcept override {
    do {
      at_.of->take_part(at_);
    } while (at_.of->stays(at_) && at_.of->await_region(at_));
  }

 private:
  post& at_;
};

crew& crew::of_size(int threads) {
  if (own_crew != nullptr && std::ssize(own_crew->posts_) == threads) return *own_crew;
  // A forked child has none of its parent's threads.
  [[maybe_unused]] static const int watching = ::pthread_atfork(nullptr, nullptr, [] { own_crew = nullptr; });
  thread_local const crew_keeper keeper;
  delete std::exchange(own_crew, nullptr);
  own_crew = or_give_up([&] { return new crew{threads}; });
  return *own_crew;
}

crew::crew(int threads)
    : graph_(std::max(detail::current_configuration()->window, 2 * static_cast<std::size_t>(threads))),
      workers_(graph_, threads),
      posts_(static_cast<std::size_t>(threads)) {
  for (std::size_t i = 0; i < posts_.size(); ++i) posts_[i].of = this, posts_[i].number = i;
  if (graph_.trace() != nullptr) graph_.trace()->add_worker(0);

  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  if (const std::size_t bytes = environment::get().stack_size) ::pthread_attr_setstacksize(&attributes, bytes);
  int failure = 0;
  while (started_ < posts_.size() &&
         (failure = ::pthread_create(&posts_[started_].thread, &attributes, serve, &posts_[started_])) == 0)
    ++started_;
  ::pthread_attr_destroy(&attributes);
  if (failure == 0) return;
  stop();
  detail::fail("cannot start a team of {} threads: {}", threads, std::generic_category().message(failure));
}

crew::~crew() { stop(); }

void crew::stop() noexcept {
  stopping_ = true;
  wake();
  for (std::size_t i = 1; i < started_; ++i) ::pthread_join(posts_[i].thread, nullptr);
}

void* crew::serve(void* at) noexcept {
  post& own = *static_cast<post*>(at);
  crew& self = *own.of;
  detail::host_executor::guest guest{self.workers_, own.number};
  this_guest = &guest;
  if (self.graph_.trace() != nullptr) self.graph_.trace()->add_worker(own.number);
  while (self.await_region(own)) guest.run(*own.task);
  return nullptr;
}

bool crew::await_region(const post& own) {
  work_until([&] { return own.region != nullptr || stopping_; });
  return !stopping_;
}

void crew::take_part(post& own) {
  (*own.region)(static_cast<int>(own.number));
  own.region = nullptr;
  wake();
}

void crew::run(const share& each) {
  for (post& member : posts_) {
    if (stays(member) && member.task != nullptr) break;
    detail::draft task{graph_, detail::operation_kind::host_task, this, "parallel"};
    task.node().body = new (task.node().body_storage) shift{member};
    task.launch();
    member.task = drafted_;
  }
  for (post& member : posts_) member.region = &each;
  wake();
  host().state().counters().tasks.add(posts_.size());

  detail::host_executor::guest guest{workers_, 0};
  this_guest = &guest;
  guest.run(*posts_[0].task);
  for (const post& member : posts_) work_until([&] { return member.region == nullptr; });
  this_guest = nullptr;
}

void crew::work_until(const std::function<bool()>& met) { this_guest->work_until(met); }

}  // namespace ferry::openmp
