#include <array>
#include <optional>

#include "flow/fixtures.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

void read_on_host(flow& in, const data<number>& slice) {
  in.task("reader", reads(slice)).run([](view<const number> /*all*/) {});
}

TEST(submission, refuses_data_that_it_cannot_use) {
  flow mine{host_only()};
  flow other{host_only()};
  const data<number> x = mine.create<number>("x", {10});
  EXPECT_THAT([&] { read_on_host(other, x); }, fails_with("\"reader\"", "\"x\"", "another flow"));
  EXPECT_THAT([&] { read_on_host(mine, {}); }, fails_with("\"reader\"", "refers to nothing"));
  EXPECT_THAT([&] { read_on_host(mine, x.slice({5, 11})); }, fails_with("\"x\"", "[5, 11)", "out of bounds"));
  EXPECT_THAT([&] { read_on_host(mine, x.slice({2, 6}).slice({0, 5})); }, fails_with("extent is 4"));
}

TEST(submission, refuses_to_read_created_data_none_of_which_was_written) {
  const device accelerator = make_emulated_device();
  flow flow{with_device(accelerator)};
  const data<number> x = flow.create<number>("x", {10});
  EXPECT_THAT([&] { read_on_host(flow, x); }, fails_with("\"reader\"", "\"x\"", "none of which has been written"));
  flow.task("part", writes(x.slice({0, 3}))).on(accelerator).run(scale(0, 6));
  EXPECT_THAT([&] { flow.task("update", updates(x.slice({3, 10}))).run(set_to(0)); }, fails_with("\"update\""));
  EXPECT_THAT([&] { flow.task("add", reduces(x.slice({3, 4}), sum)).run(set_to(0)); }, fails_with("ferry::replacing"));
  EXPECT_EQ(flow.acquire(reads(x)).view()(2), 6);
}

TEST(submission, refuses_places_where_the_task_cannot_run) {
  const device used = make_emulated_device();
  const device unused = make_emulated_device();
  flow flow{with_device(used)};
  const auto queue_body = [](queue& /*on*/) {};
  EXPECT_THAT([&] { flow.task("t").on(unused).run(queue_body); }, fails_with("\"t\"", unused.name(), "does not use"));
  EXPECT_THAT([&] { flow.task("t").on(backend::cuda).run(queue_body); }, fails_with("any cuda device", "uses none"));
  EXPECT_THAT([&] { flow.task("t").on(std::vector<device>{}).run(queue_body); }, fails_with("empty list"));
  EXPECT_THAT([&] { flow.task("t").on(used).run([] {}); }, fails_with(used.name(), "only on the host"));
  EXPECT_EQ(flow.progress().submitted, 0);
}

TEST(submission, has_no_effect_if_the_body_cannot_be_moved) {
  struct brittle {
    brittle() = default;
    brittle(brittle&& /*other*/) { throw std::logic_error{"brittle"}; }  // NOLINT(*-noexcept-move*,*-exception-escape)
    void operator()(view<number> /*all*/) const {}
  };
  std::vector<number> values{1};
  flow flow{with_device(make_emulated_device())};
  const data<number> x = adopt(flow, "x", values);
  flow.task("before", updates(x)).run(scale(3, 0));
  EXPECT_THROW(flow.task("brittle", writes(x)).run(brittle{}), std::logic_error);
  flow.wait();
  EXPECT_EQ(values[0], 3);
}

TEST(submission, from_a_body_is_an_error_and_not_a_deadlock) {
  flow flow{host_only(1)};
  flow.task("outer").run([&] { flow.task("inner").run([] {}); });
  EXPECT_THAT([&] { flow.wait(); }, fails_with("\"inner\"", "may not call its flow"));
  flow.task("outer").run([&] { flow.wait(); });
  EXPECT_THAT([&] { flow.wait(); }, fails_with("wait", "may not call its flow"));
}

TEST(submission, after_the_flow_has_gone_is_an_error) {
  std::optional<flow> owner{host_only()};
  const auto late = owner->task("late");
  owner.reset();
  EXPECT_THAT([&] { late.run([] {}); }, fails_with("\"late\"", "destroyed"));
}

TEST(access_lists, check_the_type_of_each_view) {
  std::vector<number> values{1, 2};
  flow flow{host_only()};
  const data<number> x = adopt(flow, "x", values);
  flow.task("mixed", std::vector<any_access>{reads(x.slice({0, 1}))}, updates(x.slice({1, 2})))
      .run([](const view_list& list, view<number> last) {
        last(0) += list.get<const number>(0)(0);
        EXPECT_THAT([&] { (void)list.get<number>(0); }, fails_with("const elements"));
        EXPECT_THAT([&] { (void)list.get<const double>(0); }, fails_with("element type"));
        EXPECT_THAT(([&] { (void)list.get<const number, 2>(0); }), fails_with("1 dimensions"));
        EXPECT_THAT([&] { (void)list.get<const number>(1); }, fails_with("list of 1"));
      });
  flow.wait();
  EXPECT_EQ(values[1], 3);
}

TEST(flow_options, must_make_sense) {
  const device twice = make_emulated_device();
  EXPECT_THAT([] { flow{host_only(-1)}; }, fails_with("workers is -1"));
  EXPECT_THAT([] { flow{host_only(1, SIZE_MAX)}; }, fails_with("window"));
  EXPECT_THAT(([&] { flow{{.devices = std::vector{twice, twice}}}; }), fails_with(twice.name(), "twice"));
}

TEST(new_data, must_have_a_shape_that_makes_sense) {
  std::array<int, 16> storage{};
  flow flow{host_only()};
  const auto adopting = [&](int* first, indices<2> strides) {
    return [&flow, first, strides] { (void)flow.adopt("a", view<int, 2>(first, {3, 3}, strides)); };
  };
  EXPECT_THAT(adopting(nullptr, {3, 1}), fails_with("\"a\"", "null"));
  EXPECT_THAT(adopting(storage.data(), {2, 1}), fails_with("\"a\"", "overlap"));
  EXPECT_THAT(adopting(storage.data(), {0, 1}), fails_with("\"a\"", "overlap"));
  EXPECT_THAT(adopting(&storage[8], {-3, 1}), fails_with("\"a\"", "negative"));
  EXPECT_THAT(adopting(storage.data(), {INT64_MAX / 2, 1}), fails_with("\"a\"", "overflows"));
  EXPECT_THAT([&] { (void)flow.create<int>("b", {-1}); }, fails_with("\"b\"", "negative"));
  EXPECT_THAT(([&] { (void)flow.create<int, 2>("b", {INT64_MAX / 2, 4}); }), fails_with("\"b\"", "overflows"));
}

TEST(adoption, of_the_same_memory_twice_names_both_even_across_flows) {
  std::vector<number> values(10);
  flow first{host_only()};
  flow second{host_only()};
  const data<number> x = adopt(first, "x", values);
  for (flow* each : {&first, &second})
    EXPECT_THAT([&] { (void)each->adopt("y", view<number>(&values[9], {1})); }, fails_with("\"x\"", "\"y\""));
}

TEST(adoption, is_refused_exactly_when_two_views_share_a_byte) {
  flow flow{host_only()};
  std::vector<char> storage(256);
  for_each_seed(400, [&](dice& roll) {
    const index_t pitch = roll.between(8, 10);
    const auto random_view = [&] {
      const indices<3> extents{roll.between(1, 3), roll.between(1, 4), roll.between(1, 4)};
      const index_t row = roll.one_in(2) ? pitch : roll.between(8, 12);
      return view<char, 3>(storage.data() + roll.between(0, 40), extents, indices<3>{row * 4, row, roll.between(1, 2)});
    };
    const std::array views{random_view(), random_view()};
    std::ranges::fill(storage, 0);
    queue on{host()};
    for (const auto& each : views) parallel_for(on, "count", each.bounds(), [&](auto... at) { ++each(at...); });

    const data<char, 3> first = flow.adopt("first", views[0]);
    if (std::ranges::count(storage, 2) != 0) {
      EXPECT_THROW((void)flow.adopt("second", views[1]), error);
    } else {
      EXPECT_NO_THROW((void)flow.adopt("second", views[1]));
    }
  });
}

}  // namespace
}  // namespace ferry::test
