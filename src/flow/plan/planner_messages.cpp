// The planner's part in messages between ranks.
#include <sys/mman.h>
#include <unistd.h>

#include "flow/plan/coherence.hpp"
#include "flow/plan/planner.hpp"

namespace ferry::detail {
namespace {

/// A marker's body, which gives the system the pages that lie wholly within some bytes.
class page_release final : public task_body {
 public:
  explicit page_release(const transfer& bytes) : bytes_(bytes) {}

  void run(queue& /*on*/, std::string_view /*label*/) override {}
  void end(const shared_failure& /*poison*/) noexcept override {
    static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    bytes_.for_each_part(1, [](const transfer& row) {
      void* first = row.to;
      if (std::size_t size = row.run(); std::align(page, page, first, size) != nullptr)
        madvise(first, size / page * page, MADV_DONTNEED);
    });
  }

 private:
  transfer bytes_;
};

}  // namespace

void planner::find_instance_for_message(footprint& touched, device_space* wanted_on) try {
  use& access = touched.uses[0];
  data_state& data = *access.data;
  const bool host_has_it = access.reads() && data.host.valid_bytes(access.where) == access.where.bytes();
  data.visit_replicas(access.where, [&](instance& each, const region& overlap) {
    const bool suits = overlap == access.where && !each.space->device().lost() &&
                       (!access.reads() || (!host_has_it && each.valid_bytes(overlap) == overlap.bytes()));
    if (suits && (access.in == nullptr || each.last_use > access.in->last_use)) access.in = &each;
  });
  if (access.in != nullptr) return;
  const bool goes_there = wanted_on != nullptr && !access.reads() &&
                          wanted_on->bytes_for(touched.demands()) <= wanted_on->share() &&
                          try_to_make_room(*wanted_on, touched);
  assign_instances(touched, goes_there ? wanted_on : nullptr);
} catch (const std::bad_alloc&) {
  give_up();
}

void planner::plan_message(footprint& touched, executor& runner, executor* ender, std::string_view label,
                           std::unique_ptr<task_body> body) {
  draft message{graph_, ender != nullptr ? operation_kind::device_task : operation_kind::host_task, &runner, label};
  message.node().body = body.release();
  message.node().ender = ender;
  record(message, touched);
  message.launch();
  clean_up(touched, nullptr);
}

void planner::forget(data_state& data, const region& part, bool keeps_memory) try {
  if (!data.adopted && data.host.valid_bytes(part) != 0) {
    draft marker{graph_, operation_kind::marker, nullptr, {}};
    marker.node().body = new page_release{transfer_of(data.host, data.host, part)};
    data.host.write(marker, part, access_mode::write);
    marker.launch();
  }
  footprint touched;
  touched.add_region(data, part, access_mode::write);
  discard(touched, keeps_memory);
} catch (const std::bad_alloc&) {
  give_up();
}

}  // namespace ferry::detail
