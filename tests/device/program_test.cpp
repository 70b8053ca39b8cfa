#include <ferry/ferry.hpp>

#include "device/programs.hpp"
#include "support/arrays.hpp"
#include "support/backends.hpp"
#include "support/dice.hpp"
#include "support/errors.hpp"

namespace ferry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

kernel portable(const std::string& name) { return program{portable_text}.kernel(name); }

using source_kernels = on_each_backend;
FERRY_TEST_WHERE_SOURCE_RUNS(source_kernels);

TEST_P(source_kernels, take_pointers_to_any_element) {
  const array<double> all("all", target(), {3000});
  queue on{target()};
  for_each_seed(5, [&](dice& roll) {
    count_up(all);
    std::vector<double> expected = values_of(all);
    const index_t n = roll.between(1, 900);
    const std::array at{roll.between(0, 99), roll.between(1000, 1099), roll.between(2000, 2099)};
    launch(on, portable("triad"), {n}, all.data() + at[0], all.data() + at[1], all.data() + at[2], 0.5, n);
    double* model = expected.data();
    for (index_t i = 0; i < n; ++i) model[at[0] + i] = model[at[1] + i] + 0.5 * model[at[2] + i];
    EXPECT_EQ(values_of(all), expected);
  });
}

TEST_P(source_kernels, take_slices_of_any_layout_on_a_grid_of_three_axes) {
  const array<short, 2> from("from", target(), {4, 6}, layout::column_major);
  const array<unsigned char> more("more", target(), {9});
  count_up(from);
  count_up(more);
  const view<unsigned char> backwards(more.data() + 8, {7}, indices<1>{-1});
  queue on{target()};
  for (const layout order : {layout::row_major, layout::column_major}) {
    const array<std::int64_t, 3> to("to", target(), {4, 6, 9}, order);
    const grid over = order == layout::row_major ? grid{7, 5, 3} : grid{7, 5, 3}.in_groups_of(4, 2, 2);
    launch(on, portable("place"), over, to.view().slice({1, 4}, {0, 5}, {2, 9}), from.view(), backwards);

    std::vector<std::int64_t> expected(4 * 6 * 9);
    const view<std::int64_t, 3> model(expected.data(), {4, 6, 9});
    for (index_t i = 0; i < 3; ++i)
      for (index_t j = 0; j < 5; ++j)
        for (index_t k = 0; k < 7; ++k) model(i + 1, j, k + 2) = (100 * i + 10 * j + k) + (6 * i + j) + (8 - k);
    EXPECT_EQ(values_of(to), expected);
  }
}

TEST_P(source_kernels, take_numbers_of_every_size_structs_and_null) {
  struct pair {
    std::int8_t small;
    double large;
  };
  const array<double> seen("seen", target(), {8});
  queue on{target()};
  launch(on, portable("values"), {1}, seen.data(), std::int8_t{-1}, std::uint16_t{65535}, -3, 0.25F,
         std::uint64_t{1} << 40U, pair{6, 7.5}, nullptr);
  launch(on, portable("nothing"), {1});
  EXPECT_THAT(values_of(seen), ElementsAre(-1, 65535, -3, 0.25, 0x1p40, 6, 7.5, 1));
}

TEST_P(source_kernels, share_local_memory_within_a_group) {
  const array<std::int64_t> seen("seen", target(), {21});
  const array<int> count("count", target(), {1});
  queue on{target()};
  launch(on, portable("mirror"), grid{20}.in_groups_of(7), seen.data(), local_memory<std::uint8_t>(7),
         local_memory<std::int64_t>(4000), count.data());
  std::vector<std::int64_t> expected;
  for (int i = 0; i < 21; ++i) expected.push_back(300 + 10 * (i / 7) + (6 - i % 7));
  EXPECT_EQ(values_of(seen), expected);
  EXPECT_THAT(values_of(count), ElementsAre(21));
}

TEST_P(source_kernels, run_in_tasks_whose_errors_name_them) {
  std::vector<double> numbers(101, 1);
  flow flow{{.devices = std::vector{target()}}};
  const data<double> x = flow.adopt("x", as_view(numbers));
  const auto submit = [&](auto scalar) {
    flow.task("step", writes(x.slice({1, 51})), reads(x.slice({51, 101})))
        .on(target())
        .run([=](queue& on, view<double> to, view<const double> from) {
          launch(on, portable("triad"), {50}, to.data(), from.data(), from.data(), scalar, to.size());
        });
    flow.wait();
  };
  EXPECT_THAT([&] { submit(2); }, fails_with("\"step\"", "\"triad\"", "argument 4"));
  submit(2.0);
  EXPECT_THAT((std::array{numbers[0], numbers[1], numbers[50], numbers[51]}), ElementsAre(1, 3, 3, 1));
}

TEST_P(source_kernels, are_compiled_once_for_each_set_of_flags) {
  const array<int> seen("seen", target(), {2});
  queue on{target()};
  for (const int i : {0, 1}) {
    const program flagged{"FERRY_KERNEL void store(FERRY_GLOBAL int* to) { *to = VALUE; }",
                          {.flags = {"-DVALUE=" + std::to_string(i + 5)}}};
    launch(on, flagged.kernel("store"), grid{1}.in_groups_of(1), seen.data() + i);
  }
  EXPECT_THAT(values_of(seen), ElementsAre(5, 6));
}

TEST_P(source_kernels, reach_shared_memory_where_the_device_has_it) {
  const auto make = [&] { return array<double>("shared", target(), {3}, {.memory = memory_kind::shared}); };
  if (!target().has_shared_memory()) {
    EXPECT_THAT(make, fails_with(target().name(), "no shared memory"));
    return;
  }
  const array<double> shared = make();
  shared(2) = 4;
  queue on{target()};
  launch(on, portable("triad"), {1}, &shared(1), &shared(2), &shared(2), 2.0, index_t{1});
  on.wait();
  EXPECT_THAT(as_span(shared), ElementsAre(0, 12, 4));
}

TEST_P(source_kernels, refuse_arguments_that_do_not_suit_the_parameters) {
  const array<double> x("x", target(), {4});
  const array<float, 2> other("other", target(), {2, 2});
  const array<double> elsewhere("elsewhere", make_emulated_device(), {4});
  double on_host = 0;
  queue on{target()};
  const auto triad = [&](auto first, auto... last) {
    return [&, first, last...] { launch(on, portable("triad"), {4}, first, x.data(), x.data(), last...); };
  };
  const index_t n = 4;
  EXPECT_THAT(triad(x.data(), 1.0), fails_with("\"triad\" on " + target().name(), "takes 5", "given 4"));
  EXPECT_THAT(triad(x.data(), 1.0, 4), fails_with("argument 5 is a value of type int32", "\"index_t n\""));
  EXPECT_THAT(triad(x.data(), n, n), fails_with("argument 4 is a value of type int64", "double scalar"));
  EXPECT_THAT(triad(n, 1.0, n), fails_with("argument 1 is a value", "FERRY_GLOBAL double*"));
  EXPECT_THAT(triad(other.data(), 1.0, n), fails_with("argument 1 is a pointer to float"));
  EXPECT_THAT(triad(static_cast<const double*>(x.data()), 1.0, n), fails_with("a pointer to const double"));
  EXPECT_THAT(triad(x.view(), 1.0, n), fails_with("a view of double of rank 1"));
  EXPECT_THAT(triad(&on_host, 1.0, n), fails_with("argument 1", "the host's own memory"));
  EXPECT_THAT(triad(elsewhere.data(), 1.0, n), fails_with("argument 1", elsewhere.device().name()));

  const array<std::int64_t, 2> flat("flat", target(), {2, 2});
  EXPECT_THAT([&] { launch(on, portable("place"), {1}, flat.view(), 0, 0); },
              fails_with("rank 2", "FERRY_VIEW(int64_t, 3) to"));
  EXPECT_THAT(values_of(x), Each(0));
}

TEST_P(source_kernels, refuse_another_size_for_a_type_of_their_own) {
  const program typed{"FERRY_KERNEL void take(real x, FERRY_VIEW(real, 1) y, FERRY_GLOBAL void* z) { *y.data = x; }",
                      {.flags = {"-Dreal=double"}}};
  const kernel take = typed.kernel("take");
  const array<double> wide("wide", target(), {1});
  const array<float> narrow("narrow", target(), {1});
  queue on{target()};
  EXPECT_THAT([&] { launch(on, take, {1}, 1.0F, wide.view(), nullptr); }, fails_with("argument 1", "float", "real x"));
  EXPECT_THAT([&] { launch(on, take, {1}, index_t{1}, wide.view(), nullptr); }, fails_with("argument 1", "int64"));
  EXPECT_THAT([&] { launch(on, take, {1}, 1.0, narrow.view(), nullptr); }, fails_with("argument 2", "view of float"));
  launch(on, take, grid{1}.in_groups_of(1), 2.0, wide.view(), narrow.data());
  EXPECT_THAT(values_of(wide), ElementsAre(2));
}

TEST_P(source_kernels, may_have_the_names_of_built_in_functions_and_know_their_typedefs) {
  const kernel dot = program{R"(#define REAL float
                                typedef REAL real;
                                FERRY_KERNEL void dot(FERRY_GLOBAL real* to, real x) { *to = x; })"}
                         .kernel("dot");
  const array<float> seen("seen", target(), {1});
  queue on{target()};
  EXPECT_THAT([&] { launch(on, dot, {1}, seen.data(), 2); }, fails_with("kernel \"dot\"", "int32", "real x"));
  launch(on, dot, {1}, seen.data(), 2.0F);
  EXPECT_THAT(values_of(seen), ElementsAre(2));
}

TEST_P(source_kernels, refuse_types_and_local_arrays_that_a_device_would_misread) {
  EXPECT_THAT([] { program{"FERRY_KERNEL void wide(unsigned long long x) {}"}; }, fails_with("long long", "int64_t"));
  const program large{R"(FERRY_KERNEL void large(FERRY_GLOBAL int* to) {
                           FERRY_LOCAL_ARRAY int all[1 << 24];
                           all[to[0]] = 1;
                           ferry_barrier();
                           to[0] = all[to[1]];
                         })"};
  const array<int> numbers("numbers", target(), {2});
  queue on{target()};
  EXPECT_THROW(launch(on, large.kernel("large"), {1}, numbers.data()), error);
}

TEST_P(source_kernels, refuse_grids_and_local_memory_beyond_the_device_and_skip_empty_grids) {
  queue on{target()};
  const auto over = [&](grid items, index_t local = 1) {
    return [&, items, local] {
      launch(on, portable("mirror"), items, nullptr, local_memory<std::uint8_t>(1), local_memory<std::int64_t>(local),
             nullptr);
    };
  };
  EXPECT_THAT(over({-1}), fails_with("-1 x 1 x 1 items"));
  EXPECT_THAT(over({INT64_MAX}), fails_with("groups along x"));
  EXPECT_THAT(over(grid{8}.in_groups_of(0)), fails_with("a group of 0 x 1 x 1"));
  EXPECT_THAT(over(grid{8}.in_groups_of(1024, 1024)), fails_with("a group of 1024 x 1024 x 1", "limit"));
  EXPECT_THAT(over({8}, -1), fails_with("argument 3", "-1 elements"));
  EXPECT_THAT(over({8}, INT64_MAX), fails_with("argument 3", "local memory"));
  over(grid{8, 0})();
  EXPECT_NO_THROW(on.wait());
}

TEST_P(source_kernels, that_do_not_compile_give_the_log_with_their_own_lines) {
  const program wrong{"\nFERRY_KERNEL void wrong(int a,\n  FERRY_VIEW(int, 2) b) {\n  FERRY_AT(b, a) = undeclared;\n}",
                      {.name = "mine"}};
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT([&] { wrong.build(target()); }, fails_with<compile_error>("\"mine\"", "undeclared", "of_rank_1"));
  EXPECT_THAT([&] { wrong.build(target()); },
              testing::ThrowsMessage<compile_error>(testing::ContainsRegex("mine[:(]4[:)]")));
  EXPECT_THROW(program("FERRY_KERNEL void fine() {}", {.flags = {"--no-such-flag"}}).build(target()), compile_error);
}

program native_program(const device& target) {
  if (target.backend() == backend::opencl) {
    return program{R"(typedef struct { long extent, stride; } shape;
                      kernel void add(global int* to, shape of, int term, local int* spare) {
                        spare[0] = term;
                        to[(of.extent - 1) * of.stride] += spare[0];
                      })",
                   {.language = language::opencl}};
  }
  return program{R"(struct shape { long extent, stride; };
                    extern "C" __global__ void add(int* to, shape of, int term) {
                      extern __shared__ int spare[];
                      spare[0] = term;
                      to[(of.extent - 1) * of.stride] += spare[0];
                    })",
                 {.language = target.backend() == backend::hip ? language::hip : language::cuda}};
}

TEST_P(source_kernels, may_be_in_the_devices_own_language) {
  const array<int> numbers("numbers", target(), {2000});
  const kernel add = native_program(target()).kernel("add");
  const local_memory<int> spare{1};
  queue on{target()};
  launch(on, add, grid{1}.in_groups_of(1), numbers.view().slice({0, 3}), 5, spare);
  launch(on, add, grid{1}.in_groups_of(1), numbers.view().slice({1024, 1026}), 6, spare);
  std::vector<int> expected(2000);
  expected[2] = 5;
  expected[1025] = 6;
  EXPECT_EQ(values_of(numbers), expected);

  EXPECT_THAT([&] { launch(on, add, {1}, numbers.view()); }, fails_with("\"add\"", "given 2"));
  EXPECT_THAT([&] { launch(on, add, {1}, numbers.view(), 5.0, spare); }, fails_with("argument 2 has 8 bytes"));
  EXPECT_THAT([&] { launch(on, native_program(target()).kernel("absent"), {1}); }, fails_with("no kernel", "absent"));
}

TEST_P(source_kernels, in_another_back_ends_language_are_refused) {
  const program foreign{"", {.language = GetParam() == backend::cuda ? language::opencl : language::ptx}};
  EXPECT_FALSE(foreign.runs_on(target()));
  EXPECT_TRUE(program{""}.runs_on(target()));
  EXPECT_THAT([&] { foreign.build(target()); }, fails_with("cannot run on " + target().name(), "needs"));
}

using ptx_on_cuda = with_cuda;

TEST_F(ptx_on_cuda, loads_or_gives_the_drivers_log) {
  const std::string text = R"(
    .version 7.0
    .target sm_60
    .address_size 64
    .visible .entry store(.param .u64 to, .param .u32 value) {
      .reg .u64 address;
      .reg .u32 number;
      ld.param.u64 address, [to];
      ld.param.u32 number, [value];
      st.u32 [address], number;
      ret;
    })";
  const array<int> seen("seen", gpu(), {1});
  queue on{gpu()};
  launch(on, program{text, {.language = language::ptx}}.kernel("store"), grid{1}.in_groups_of(1), seen.data(), 42);
  EXPECT_THAT(values_of(seen), ElementsAre(42));
  EXPECT_THAT([&] { program(text + "rubbish", {.language = language::ptx}).build(gpu()); },
              fails_with<compile_error>("rubbish"));
}

TEST(programs, are_refused_by_the_host_and_emulated_devices) {
  for (const device& each : {host(), make_emulated_device()}) {
    queue on{each};
    EXPECT_FALSE(program{portable_text}.runs_on(each));
    EXPECT_THAT([&] { launch(on, portable("nothing"), {1}); }, fails_with(each.name(), "CUDA, HIP or OpenCL device"));
  }
}

TEST(programs, know_their_portable_kernels_without_a_device) {
  EXPECT_THAT([] { portable("in_a_comment"); }, fails_with("it has triad, place, values, mirror, nothing"));
  const auto reading = [](const std::string& text) { return [text] { program{"\n" + text, {.name = "mine"}}; }; };
  for (const char* heading : {"FERRY_KERNEL", "FERRY_KERNEL int f() {}", "FERRY_KERNEL void f(int a);",
                              "FERRY_KERNEL void f(int a {}", "FERRY_KERNEL void (int a) {}"})
    EXPECT_THAT(reading(heading), fails_with<compile_error>("mine:2", "must start as")) << heading;
  for (const std::string parameter : {"int", "int* a", "int a[2]", "FERRY_GLOBAL int** a", "FERRY_VIEW(int, 9) a",
                                      "FERRY_VIEW(int) a", "FERRY_VIEW(int, N) a", "int a,", "int (a"})
    EXPECT_THAT(reading("FERRY_KERNEL void f(" + parameter + ") {}"), fails_with<compile_error>("mine:2", "\"f\""))
        << parameter;
  EXPECT_THAT(reading("FERRY_KERNEL void f(int a) {} FERRY_KERNEL void f(long a) {}"), fails_with("declared again"));
  EXPECT_THAT(reading({'a', '\0'}), fails_with("null character"));
}

TEST(programs, that_are_cut_off_anywhere_are_read_or_refused) {
  const std::string whole = portable_text;
  std::size_t refused = 0;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    try {
      const program part{whole.substr(0, size)};
    } catch (const compile_error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0U);
  EXPECT_LT(refused, whole.size() / 2);
}

}  // namespace
}  // namespace ferry::test
