// Tasks and loops from C.
#include <ferry/flow/loops/request.hpp>

#include <bit>
#include <tuple>

#include "c/handles.hpp"

namespace ferry::c {
namespace {

using detail::access_mode;
using detail::access_record;
using detail::binding;

/// Room for a few on the stack, since most tasks have no more and an allocation would be much of their cost.
template <class T>
class few {
 public:
  explicit few(std::size_t count) : count_(count), many_(count > inside ? std::make_unique<T[]>(count) : nullptr) {}
  [[nodiscard]] std::span<T> all() { return {many_ ? many_.get() : some_, count_}; }

 private:
  static constexpr std::size_t inside = 4;

  std::size_t count_;
  std::unique_ptr<T[]> many_;
  T some_[inside];
};

/// What a body must know of an access to describe its view.
struct element_form {
  std::uint64_t size : 31, number : 2, rank : 3;
  std::uint64_t accesses : 28;  ///< of the whole task

  static element_form of(const ferry_data_s& data, std::size_t count = 0) {
    return {data.element_size & 0x7fff'ffffU, data.number & 3U, static_cast<unsigned>(data.rank) & 7U,
            count & 0xfff'ffffU};
  }
  void describe(ferry_view& view, void* data, const index_t* extents, const index_t* strides) const {
    view.data = data;
    view.element_size = size;
    view.number = static_cast<ferry_number>(number);
    view.rank = rank;
    for (int d = 0; d < FERRY_MAX_RANK; ++d) {
      view.extents[d] = d < rank ? extents[d] : 1;
      view.strides[d] = d < rank ? strides[d] : 0;
    }
  }
};

/// A context that has not yet found its owner.
class loose_context {
 public:
  loose_context(ferry_release release, void* context) : release_(release), context_(context) {}
  loose_context(loose_context&& other) noexcept
      : release_(std::exchange(other.release_, nullptr)), context_(other.context_) {}
  loose_context& operator=(loose_context&&) = delete;
  ~loose_context() {
    if (release_ != nullptr) release_(context_);
  }

  [[nodiscard]] void* get() const { return context_; }

 private:
  ferry_release release_;
  void* context_;
};

/// Its views follow it in memory, each as its form, its address, its extents and its strides. So a task with up to
/// four vectors or two matrices fits the flow's node.
template <bool TakesQueue>
class callback_task final : public detail::view_body {
 public:
  static view_body* make(const ferry_task& task, loose_context&& context, const binding* bindings, void* storage) {
    std::size_t bytes = sizeof(callback_task) + (task.access_count == 0 ? sizeof(element_form) : 0);
    for (const ferry_access& each : std::span{task.accesses, task.access_count})
      bytes += sizeof(index_t) * static_cast<std::size_t>(2 + 2 * each.data->rank);
    void* const memory = storage != nullptr && bytes <= inline_size ? storage : ::operator new(bytes);
    return new (memory) callback_task{task, std::move(context), bindings};
  }
  static void operator delete(void* memory) { ::operator delete(memory); }  // NOLINT(*-new-delete-overloads)

  void run(queue& on, std::string_view label) override { run_with(on, label, nullptr); }

  void run_with(queue& on, std::string_view /*label*/, const binding* bindings) override {
    few<ferry_view> views{std::bit_cast<element_form>(*words()).accesses};
    const index_t* next = words();
    for (ferry_view& each : views.all()) {
      const auto form = std::bit_cast<element_form>(next[0]);
      if (bindings != nullptr) {
        form.describe(each, bindings->data, bindings->extents, bindings->strides);
        ++bindings;
      } else {
        form.describe(each, std::bit_cast<void*>(next[1]), next + 2, next + 2 + form.rank);
      }
      next += 2 + 2 * form.rank;
    }
    call_back([&] {
      if constexpr (TakesQueue) return function_(context_.get(), handle_of(on), views.all().data());
      if constexpr (!TakesQueue) return function_(context_.get(), views.all().data());
    });
  }

 private:
  static constexpr auto member =
      std::get<TakesQueue ? 1 : 0>(std::tuple{&ferry_task::host_body, &ferry_task::queue_body});

  callback_task(const ferry_task& task, loose_context&& context, const binding* at)
      : function_(task.*member), context_(std::move(context)) {
    index_t* next = words();
    *next = 0;
    for (const ferry_access& each : std::span{task.accesses, task.access_count}) {
      *next++ = std::bit_cast<index_t>(element_form::of(*each.data, task.access_count));
      *next++ = std::bit_cast<index_t>(at->data);
      for (int d = 0; d < each.data->rank; ++d) *next++ = at->extents[d];
      for (int d = 0; d < each.data->rank; ++d) *next++ = at->strides[d];
      ++at;
    }
  }

  index_t* words() { return reinterpret_cast<index_t*>(this + 1); }

  std::remove_cvref_t<decltype(std::declval<ferry_task>().*member)> function_;
  loose_context context_;
};

void record_access(const ferry_access& given, access_record& into) {
  constexpr access_mode modes[] = {access_mode::read, access_mode::write, access_mode::update, access_mode::commute};
  into.slice = required(given.data, "the data of an access").slice;
  into.mode = modes[choice<int>(given.mode, FERRY_COMMUTES, "the mode of an access")];
}

/// C has no compiler that would say where its queue bodies can run, so they go wherever there is an accelerator.
std::optional<place> place_for(const flow& in, const ferry_device* named, std::size_t count, bool has_queue_body,
                               bool may_use_host) {
  if (count != 0) return devices_of(named, count);
  if (!has_queue_body || in.devices().empty()) return {};
  std::vector<device> all = in.devices();
  if (may_use_host) all.push_back(host());
  return all;
}

void submit_task(flow& to, const ferry_task& task, loose_context& context) {
  if (task.host_body == nullptr && task.queue_body == nullptr) fail("a task needs a host body or a queue body");
  if (task.access_count >> 28U != 0) fail("a task cannot have {} accesses", task.access_count);
  few<access_record> records{task.access_count};
  few<const access_record*> pointers{task.access_count};
  for (std::size_t i = 0; const ferry_access& each : list(task.accesses, task.access_count, "the list of accesses")) {
    if (each.has_halo != 0) fail("a halo is for loops; to run a task, read a wider slice");
    record_access(each, records.all()[i]);
    pointers.all()[i] = &records.all()[i];
    ++i;
  }
  const detail::task_options options{
      .where = place_for(to, task.devices, task.device_count, task.queue_body != nullptr, task.host_body != nullptr),
      .priority = narrow(task.priority, "the priority")};

  struct offer {
    const ferry_task& task;
    loose_context& context;
  } bodies{task, context};
  const auto make_body = [](void* from, bool with_queue, const binding* bindings, void* storage) {
    const auto& [given, own] = *static_cast<offer*>(from);
    return (with_queue ? callback_task<true>::make : callback_task<false>::make)(given, std::move(own), bindings,
                                                                                 storage);
  };
  const auto* const kind = task.host_body != nullptr ? reinterpret_cast<const void*>(task.host_body)
                                                     : reinterpret_cast<const void*>(task.queue_body);
  detail::submit(*to.state(),
                 {task.label != nullptr ? task.label : "task", pointers.all(), options, task.host_body != nullptr,
                  task.queue_body != nullptr, backend::host, &bodies, make_body, kind, true});
}

ferry_box box_of(const detail::index_box& of) {
  ferry_box plain{};
  for (int d = 0; d < FERRY_MAX_RANK; ++d) plain.begin[d] = of[d].begin, plain.end[d] = of[d].end;
  return plain;
}

class callback_loop final : public detail::loop_body {
 public:
  callback_loop(const ferry_loop& loop, loose_context&& context) : body_(loop.body), context_(std::move(context)) {
    for (const ferry_access& each : std::span{loop.accesses, loop.access_count})
      forms_.push_back(element_form::of(*each.data));
  }

  void run(queue& on, std::string_view /*label*/, const detail::loop_piece& piece) const override {
    std::vector<ferry_view> views(forms_.size());
    std::vector<ferry_box> bounds;
    for (std::size_t i = 0; i < forms_.size(); ++i) {
      const detail::piece_view& at = piece.views[i];
      index_t extents[FERRY_MAX_RANK];
      for (int d = 0; d < FERRY_MAX_RANK; ++d) extents[d] = at.bounds[d].size();
      forms_[i].describe(views[i], at.data, extents, at.strides);
      bounds.push_back(box_of(at.bounds));
    }
    const ferry_box space = box_of(piece.space);
    call_back([&] { return body_(context_.get(), handle_of(on), &space, views.data(), bounds.data()); });
  }

 private:
  decltype(ferry_loop::body) body_;
  loose_context context_;
  std::vector<element_form> forms_;
};

void submit_loop(flow& to, const ferry_loop& loop, loose_context& context) {
  required(loop.body, "the loop's body");
  if (loop.rank < 1 || loop.rank > FERRY_MAX_RANK) fail("a loop has 1 to 4 dimensions, and not {}", loop.rank);
  const std::span accesses = list(loop.accesses, loop.access_count, "the list of accesses");
  std::vector<access_record> records(accesses.size());
  std::vector<detail::halo_record> halos(accesses.size());
  std::vector<detail::loop_argument> arguments;
  detail::index_box space;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const ferry_access& each = accesses[i];
    record_access(each, records[i]);
    if (each.has_halo != 0 && each.mode != FERRY_READS) fail("only an access that reads can have a halo");
    halos[i] = {{each.halo}, 1};
    arguments.push_back(
        {&records[i], each.has_halo != 0 ? &halos[i] : nullptr, each.data->rank, each.data->element_size, 1});
    if (each.mode != FERRY_READS) space.order = layout_of(each.data->slice);
  }
  for (int d = 0; d < FERRY_MAX_RANK; ++d)
    space[d] = d < loop.rank ? range{loop.space.begin[d], loop.space.end[d]} : range{0, 1};

  detail::task_heading heading{to.state(), loop.label != nullptr ? loop.label : "loop"};
  heading.options.where = place_for(to, loop.devices, loop.device_count, true, false);
  detail::split_options splitting{.host_percent = loop.host_percent < 0 ? 0 : loop.host_percent,
                                  .by_speed = loop.host_percent < 0};
  if (loop.grain != 0) splitting.grain = loop.grain;
  detail::submit_loop({heading, splitting, static_cast<int>(loop.rank), space, arguments,
                       std::make_shared<callback_loop>(loop, std::move(context)), true, backend::host, 0});
}

}  // namespace
}  // namespace ferry::c

using namespace ferry::c;  // NOLINT(google-build-using-namespace)

ferry_status ferry_submit(ferry_flow flow, const ferry_task* task) {
  return guarded([&] {
    loose_context context{required(task, "the task").release, task->context};
    submit_task(flow_of(flow), *task, context);
  });
}

ferry_status ferry_submit_loop(ferry_flow flow, const ferry_loop* loop) {
  return guarded([&] {
    loose_context context{required(loop, "the loop").release, loop->context};
    submit_loop(flow_of(flow), *loop, context);
  });
}
