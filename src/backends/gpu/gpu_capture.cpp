#include "backends/gpu/gpu_capture.hpp"

#include <algorithm>
#include <vector>

#include <ferry/backends/native.hpp>

#include "backends/gpu/checks.hpp"
#include "backends/gpu/gpu_queue.hpp"
#include "backends/gpu/graph_nodes.hpp"

namespace ferry::detail::gpu {
namespace {

cudaStream_t stream_of(queue_driver& queue) { return static_cast<cudaStream_t>(queue.native()); }

struct destroy_graph {
  void operator()(cudaGraph_t graph) const {
    release_in(ordinal, [&] { return cudaGraphDestroy(graph); });
  }
  void operator()(cudaGraphExec_t graph) const {
    release_in(ordinal, [&] { return cudaGraphExecDestroy(graph); });
  }
  int ordinal;
};
template <class Handle>
using owned_graph = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_graph>;

class gpu_graph final : public graph_driver {
 public:
  gpu_graph(int ordinal, cudaGraph_t plan, [[maybe_unused]] queue_driver& idle_queue)
      : ordinal_(ordinal), graph_(nullptr, {ordinal}) {
    cudaGraphExec_t made = nullptr;
    check(cudaGraphInstantiateWithFlags(&made, plan, 0), ordinal_, "instantiating a graph");
    graph_.reset(made);
#if defined(FERRY_FOR_HIP)
    last_launch_ = make_event(ordinal_, event_timing::off);
#else
    check(cudaGraphUpload(made, stream_of(idle_queue)), ordinal_, "uploading a graph");  // or the first launch would
    idle_queue.wait();
#endif
  }

  void launch(queue_driver& on) override {
    const context_scope scope{ordinal_};
    if (last_launch_) on.wait_for(*last_launch_);
    check(cudaGraphLaunch(graph_.get(), stream_of(on)), ordinal_, "launching a graph");
    if (last_launch_) on.record(*last_launch_);
  }

 private:
  int ordinal_;
  owned_graph<cudaGraphExec_t> graph_;
  std::unique_ptr<event_driver> last_launch_;  ///< null where the runtime promises to order the launches of a graph
};

/// Sets which calls the runtime lets this thread make during its capture, and in the end puts the program's choice
/// back.
class thread_mode {
 public:
  thread_mode() = default;
  thread_mode(const thread_mode&) = delete;
  thread_mode& operator=(const thread_mode&) = delete;
  ~thread_mode() { exchange(original_); }

  static cudaStreamCaptureMode exchange(cudaStreamCaptureMode mode) noexcept {
    succeeded(cudaThreadExchangeStreamCaptureMode(&mode));
    return mode;
  }

 private:
  cudaStreamCaptureMode original_ = exchange(cudaStreamCaptureModeRelaxed);
};

/// The capture begins and ends on a stream that takes no work. Those of the steps fork from it and join it.
class gpu_capture final : public capture_driver {
 public:
  explicit gpu_capture(int ordinal) : ordinal_(ordinal) {
    check(cudaStreamBeginCapture(stream_of(*origin_), cudaStreamCaptureModeThreadLocal), ordinal_,
          "beginning a capture");
  }
  gpu_capture(const gpu_capture&) = delete;
  gpu_capture& operator=(const gpu_capture&) = delete;
  ~gpu_capture() override {
    if (!has_ended_) end();
    if (has_succeeded_) return;
    static_cast<void>(cudaGetLastError());
    cuda_runtime_copy::clear_last_errors();
  }

  // Several of AMD's runtimes drop edges between the branches of a graph, and list its nodes in an order of their own.
  [[nodiscard]] bool can_branch() const override { return own_backend != backend::hip; }

  std::unique_ptr<queue_driver> make_queue() override {
    std::unique_ptr<queue_driver> made = make_stream_to_capture(ordinal_);
    origin_->record(*link_);
    made->wait_for(*link_);
    streams_.push_back(stream_of(*made));
    return made;
  }

  void follow(queue_driver& on, std::size_t step) override { on.wait_for(*ends_of_steps_[step]); }

  bool end_step(queue_driver& on) override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaGraph_t so_far = nullptr;
    if (cudaStreamGetCaptureInfo(stream_of(on), &status, nullptr, &so_far) != cudaSuccess ||
        status != cudaStreamCaptureStatusActive)
      return false;
    nodes_after_steps_.push_back(count_nodes(ordinal_, so_far));
    on.record(*ends_of_steps_.emplace_back(make_event(ordinal_, event_timing::off)));
    return true;
  }

  void be_strict(bool strict) noexcept override {
    thread_mode::exchange(strict ? cudaStreamCaptureModeThreadLocal : cudaStreamCaptureModeRelaxed);
  }

  outcome finish() override {
    const owned_graph<cudaGraph_t> plan = end();
    if (!plan) return {};
    if (const std::optional<std::size_t> node = first_unrepeatable_node(ordinal_, plan.get())) {
      const auto step = std::ranges::upper_bound(nodes_after_steps_, *node);
      return {nullptr, static_cast<std::size_t>(step - nodes_after_steps_.begin())};
    }
    outcome made{std::make_unique<gpu_graph>(ordinal_, plan.get(), *origin_)};
    has_succeeded_ = true;
    return made;
  }

 private:
  /// Takes every stream out of the capture, even a spoiled one. Null if no graph came of it.
  owned_graph<cudaGraph_t> end() noexcept {
    has_ended_ = true;
    auto* const link = static_cast<cudaEvent_t>(link_->native());
    // A stream that fails to join makes the capture fail.
    for (cudaStream_t each : streams_)
      if (cudaEventRecord(link, each) == cudaSuccess) succeeded(cudaStreamWaitEvent(stream_of(*origin_), link, 0));
    cudaGraph_t plan = nullptr;
    if (cudaStreamEndCapture(stream_of(*origin_), &plan) != cudaSuccess) plan = nullptr;
    return {plan, {ordinal_}};
  }

  int ordinal_;
  thread_mode mode_;
  std::unique_ptr<queue_driver> origin_ = make_stream(ordinal_, queue_priority::normal);
  std::unique_ptr<event_driver> link_ = make_event(ordinal_, event_timing::off);
  std::vector<cudaStream_t> streams_;
  std::vector<std::unique_ptr<event_driver>> ends_of_steps_;
  std::vector<std::size_t> nodes_after_steps_;
  bool has_ended_ = false;
  bool has_succeeded_ = false;
};

}  // namespace

std::unique_ptr<capture_driver> begin_capture(int ordinal) { return std::make_unique<gpu_capture>(ordinal); }

}  // namespace ferry::detail::gpu
