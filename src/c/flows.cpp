// Flows and their data from C.
#include <ferry/array/deep_copy.hpp>

#include "c/handles.hpp"
#include "flow/flow_state.hpp"

using namespace ferry::c;  // NOLINT(google-build-using-namespace)

ferry_status ferry_flow_create(const ferry_flow_options* options, ferry_flow* result) {
  return produce(result, [&] {
    const ferry_flow_options given = options != nullptr ? *options : ferry_flow_options{};
    ferry::flow_options own{.device_memory = given.device_memory,
                            .workers = narrow(given.workers, "the number of workers"),
                            .window = given.window};
    if (given.device_count != 0) own.devices = devices_of(given.devices, given.device_count);
    return new ferry_flow_s{ferry::flow{own}};
  });
}

ferry_status ferry_flow_destroy(ferry_flow flow) {
  if (flow == nullptr) return FERRY_OK;
  ferry::detail::flow_state& state = *flow->flow.state();
  if (state.is_inside()) return guarded([] { fail("a flow cannot be destroyed by one of its own tasks"); });
  const ferry_status waited = ferry_flow_wait(flow);
  const ferry_status closed = guarded([&] {
    if (const std::optional<std::string> unseen = state.close(); unseen && waited == FERRY_OK) fail("{}", *unseen);
  });
  delete flow;
  return waited != FERRY_OK ? waited : closed;
}

ferry_status ferry_flow_wait(ferry_flow flow) {
  return guarded([&] { flow_of(flow).wait(); });
}

ferry_status ferry_flow_wait_for_tasks(ferry_flow flow) {
  return guarded([&] { flow_of(flow).wait_for_tasks(); });
}

ferry_status ferry_data_adopt(ferry_flow flow, const char* name, const ferry_view* memory, ferry_release release,
                              void* context, ferry_data* result) {
  return guarded([&] {
    std::shared_ptr<const void> owner = own_context(release, context);
    ferry_data& place = required(result, "the place for the result");
    const ferry::detail::erased_view elements = erase(memory, "the memory to adopt");
    place = new ferry_data_s{flow_of(flow).state()->adopt(string_of(name, "the name"), elements, alignment_of(*memory),
                                                          true, std::move(owner), {}),
                             memory->element_size, memory->number, memory->rank};
  });
}

ferry_status ferry_data_create(ferry_flow flow, const char* name, const ferry_view* shape, ferry_layout layout,
                               ferry_data* result) {
  return produce(result, [&] {
    const ferry::detail::erased_view elements = erase(shape, "the shape");
    const auto order = choice<ferry::layout>(layout, FERRY_COLUMN_MAJOR, "the layout");
    return new ferry_data_s{
        flow_of(flow).state()->create(string_of(name, "the name"), elements, alignment_of(*shape), order, {}),
        shape->element_size, shape->number, shape->rank};
  });
}

ferry_status ferry_data_slice(ferry_data data, const ferry_box* part, ferry_data* result) {
  return produce(result, [&] {
    ferry_data_s within = required(data, "the data");
    const ferry_box& wanted = required(part, "the box");
    for (int d = 0; d < within.rank; ++d) {
      ferry::range& whole = within.slice.ranges[d];
      const ferry::range along{wanted.begin[d], wanted.end[d]};
      if (!ferry::detail::fits(along, whole.size()))
        ferry::detail::throw_bad_slice(name_of(within.slice), d, along, whole.size());
      whole = {whole.begin + along.begin, whole.begin + along.end};
    }
    return new ferry_data_s{std::move(within)};
  });
}

void ferry_data_destroy(ferry_data data) { delete data; }

ferry_status ferry_fetch(ferry_flow flow, ferry_data data, const ferry_view* to) {
  namespace detail = ferry::detail;
  return guarded([&] {
    const ferry_data_s& from = required(data, "the data");
    const detail::erased_view destination = erase(to, "the destination");
    require_same_type(*to, from.element_size, from.number);
    detail::loan_record record = flow_of(flow).state()->lend({from.slice, detail::access_mode::read}, nullptr);
    const detail::binding at = record.place;
    const ferry::loan<const std::byte> lent{std::move(record)};
    detail::copy_elements(nullptr, {destination, {}},
                          {{at.data, at.extents, at.strides, from.rank, from.element_size}, name_of(from.slice)});
  });
}
