#include "flow/flow_state.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "flow/data_owner.hpp"
#include "flow/trace/validity.hpp"
#include "flow/turn.hpp"

namespace ferry::detail {
namespace {

/// Most parents have few children.
constexpr std::size_t first_nodes_for_children = 4;

}  // namespace

flow_state::flow_state(const flow_options& options)
    : setup_(options), graph_(setup_.window), engine_(std::in_place, graph_, setup_) {
  offer_idle_memory();
}

flow_state::flow_state(const running_task& parent, const parent_views& views)
    : parent_(&parent),
      parents_views_(&views),
      setup_(parent),
      graph_(setup_.window, first_nodes_for_children, &parent.of),
      engine_(std::in_place, graph_, setup_, parent) {}

flow_state::~flow_state() = default;

flow_progress flow_state::progress() const {
  const std::uint64_t finished = graph_.finished();
  return {std::max(graph_.submitted(), finished), finished};
}

data_slice flow_state::make_handle(std::string_view name, const data_shape& shape) {
  data_slice whole{std::make_shared<data_owner>(shared_from_this(), std::string{name}, shape)};
  std::ranges::copy(shape.bounds, whole.ranges);
  return whole;
}

data_slice flow_state::adopt(std::string_view name, const erased_view& memory, std::size_t alignment, bool writable,
                             std::shared_ptr<const void> owner, const distribution& owners) {
  data_slice whole = make_handle(name, data_shape::of_memory(name, memory, alignment));
  data_owner& added = *whole.owner;
  added.adopted_base = memory.data;
  added.adopted_strides = memory_strides::of_view(added.shape, memory);
  added.adopted_array = std::move(owner);
  set_owners(whole, owners);
  const turn mine{*this, {"the new array", name}};
  if (parents_views_ != nullptr) parents_views_->check(name, memory, writable);
  refuse_in_own_block("adopt");
  added.state = &engine_->adopt(added.name, added.shape, memory, added.adopted_array);
  spread(whole, spread_array::kind::replicated);
  return whole;
}

data_slice flow_state::create(std::string_view name, const erased_view& shape, std::size_t alignment, layout order,
                              const distribution& owners) {
  data_slice whole = make_handle(name, data_shape::of_new(name, shape, alignment, order));
  set_owners(whole, owners);
  const turn mine{*this, {"the new array", name}};
  whole.owner->state = &engine_->plans().create(whole.owner->name, whole.owner->shape);
  spread(whole, spread_array::kind::created);
  return whole;
}

data_slice flow_state::create_token(std::string_view name) {
  data_slice token = make_handle(name, {.rank = 1, .element_size = 1});
  const turn mine{*this, {"the new token", name}};
  token.owner->state = &engine_->plans().create_token(token.owner->name);
  spread(token, spread_array::kind::order);
  return token;
}

data_owner& flow_state::owner_for(const caller& who, const data_slice& slice) const {
  data_owner* owner = slice.owner.get();
  if (owner == nullptr) fail("{} was given a data handle that refers to nothing", who.text());
  if (owner->flow.get() != this) fail("{} uses \"{}\", which belongs to another flow", who.text(), owner->name);
  return *owner;
}

void flow_state::add_use(const caller& who, const access_record& access, bool may_be_unwritten) {
  const data_owner& owner = owner_for(who, access.slice);
  data_state& data = *owner.state;
  const std::size_t first = touched_.uses.size();
  if (owner.alias_of || access.details) {
    touched_.add(data, owner.shape, access);
  } else {
    touched_.add(data, access.slice.ranges, access.mode);
  }
  check_uses(who, std::span{touched_.uses}.subspan(first), may_be_unwritten);
}

void flow_state::check_uses(const caller& who, std::span<const use> of_one_access, bool may_be_unwritten) const {
  bool reads = false;
  bool finds_any = false;
  for (const use& each : of_one_access) {
    if (loans_.conflicts(each))
      fail("{} conflicts with a slice of \"{}\" that is on loan; release the loan first", who.text(), each.data->name);
    if (each.data->adopted || may_be_unwritten || !each.reads() || each.where.empty()) continue;
    reads = true;
    finds_any = finds_any || (each.data->spread ? each.data->spread->held.any_written(each.where)
                                                : each.data->any_written(each.where));
  }
  if (!reads || finds_any) return;
  const bool updates = of_one_access[0].mode == access_mode::update;
  fail("{} reads a slice of \"{}\" none of which has been written{}", who.text(), of_one_access[0].data->name,
       updates ? "; if it needs no old values, declare ferry::writes, or pass ferry::replacing to ferry::reduces" : "");
}

void flow_state::resume_slowly() {
  if (!graph_.has_room()) await_room();
  if (!engine_->resume()) return;
  // A wait forgets copies, but the program cannot have changed what is still lent, and no copy may land under a reader.
  engine_->plans().revalidate_read_loans();
  for (const loan_book::entry& each : loans_.copies())
    if (!each.writes) each.data->host.revalidate(each.where);
}

std::string flow_state::validity(const data_slice& slice) {
  const caller who{"validity"};
  const turn mine{*this, who};
  return describe_validity(*owner_for(who, slice).state);
}

}  // namespace ferry::detail
