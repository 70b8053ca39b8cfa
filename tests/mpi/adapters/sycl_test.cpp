#include <ferry/mpi/adapters/sycl.hpp>

#include <list>
#include <span>

#include "mpi/ring.hpp"

namespace ferry::test {
namespace {

using number = std::int64_t;
using testing::ElementsAre;

/// The parameter tells whether the queue has a context of its own.
class sycl_memory : public testing::TestWithParam<bool>, public ring {
 public:
  sycl_memory() {
    if (GetParam()) sycl::device_of(queue_);
  }
  ~sycl_memory() override {
    for (number* each : allocated_) ::sycl::free(each, queue_);
  }

 protected:
  std::span<number> holding(const numbers& values) {
    number* const memory = allocated_.emplace_back(::sycl::malloc_device<number>(values.size(), queue_));
    queue_.copy(values.data(), memory, values.size()).wait();
    return {memory, values.size()};
  }

  /// What a call of `operation(out, in)` leaves in a buffer of zeros. Rank r sends 10 r + 1 and 10 r + 2.
  template <class Operation>
  numbers received(std::size_t count, Operation operation) {
    numbers values(count);
    const std::span<number> in = holding(values);
    operation(holding(counting(2, 10 * rank + 1)), in);
    queue_.copy(in.data(), values.data(), count).wait();
    return values;
  }

  [[nodiscard]] numbers by_rank(const numbers& first, const numbers& second) const {
    return rank == 0 ? first : second;
  }

  ::sycl::device device_;
  ::sycl::queue queue_{GetParam() ? ::sycl::context{device_} : ::sycl::queue{device_}.get_context(), device_,
                       ::sycl::property::queue::in_order{}};

 private:
  std::list<number*> allocated_;
};
INSTANTIATE_TEST_SUITE_P(, sycl_memory, testing::Bool());

TEST_P(sycl_memory, is_a_buffer_of_every_message) {
  const numbers expected = by_rank({11, 12}, {1, 2});
  EXPECT_EQ(mpi::route_of(holding({1})), mpi::route::staged);
  EXPECT_EQ(received(2, [&](auto out, auto in) { mpi::sendrecv(out, next, in, previous, comm); }), expected);
  const auto without_blocking = [&](auto out, auto in) {
    mpi::wait_all(mpi::irecv(in, previous, comm), mpi::isend(out, next, comm));
  };
  EXPECT_EQ(received(2, without_blocking), expected);
  const auto persistently = [&](auto out, auto in) {
    auto receive = mpi::recv_init(in, previous, comm);
    receive.start();
    mpi::send(out, next, comm);
    receive.wait();
  };
  EXPECT_EQ(received(2, persistently), expected);
}

TEST_P(sycl_memory, is_a_buffer_of_every_collective_operation) {
  const numbers all{1, 2, 11, 12}, sums{12, 14};
  const std::vector<int> ones{1, 1}, twos{2, 2};
  using views::with_counts;
  EXPECT_EQ(received(2, [&](auto out, auto in) { mpi::bcast(rank == 0 ? out : in, 0, comm); }),
            by_rank({0, 0}, {1, 2}));
  EXPECT_EQ(received(4, [&](auto out, auto in) { mpi::gather(out, in, 0, comm); }), by_rank(all, {0, 0, 0, 0}));
  EXPECT_EQ(received(4, [&](auto out, auto in) { mpi::gatherv(out, in | with_counts(twos), 0, comm); }),
            by_rank(all, {0, 0, 0, 0}));
  EXPECT_EQ(received(4, [&](auto out, auto in) { mpi::allgather(out, in, comm); }), all);
  EXPECT_EQ(received(4, [&](auto out, auto in) { mpi::iallgatherv(out, in | with_counts(twos), comm).wait(); }), all);
  EXPECT_EQ(received(1, [&](auto out, auto in) { mpi::scatter(out, in, 1, comm); }), by_rank({11}, {12}));
  EXPECT_EQ(received(1, [&](auto out, auto in) { mpi::scatterv(out | with_counts(ones), in, 1, comm); }),
            by_rank({11}, {12}));
  EXPECT_EQ(received(2, [&](auto out, auto in) { mpi::alltoall(out, in, comm); }), by_rank({1, 11}, {2, 12}));
  EXPECT_EQ(
      received(2, [&](auto out, auto in) { mpi::alltoallv(out | with_counts(ones), in | with_counts(ones), comm); }),
      by_rank({1, 11}, {2, 12}));
  EXPECT_EQ(received(2, [&](auto out, auto in) { mpi::reduce(out, in, sum, 0, comm); }), by_rank(sums, {0, 0}));
  EXPECT_EQ(received(2, [&](auto out, auto in) { mpi::iallreduce(out, in, sum, comm).wait(); }), sums);
  EXPECT_EQ(received(2, [&](auto out, auto in) { mpi::scan(out, in, sum, comm); }), by_rank({1, 2}, sums));
  EXPECT_EQ(received(1, [&](auto out, auto in) { mpi::reduce_scatter(out, in, sum, comm); }), by_rank({12}, {14}));
}

TEST_P(sycl_memory, is_sent_after_the_work_of_a_wrapped_queue) {
  const queue wrapped = sycl::wrap(queue_);
  const auto late = [&](auto out, auto in) {
    queue_.submit([](::sycl::handler& commands) {
      commands.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds{20}); });
    });
    queue_.fill(out.data(), number{7}, 2);
    mpi::sendrecv(out, next, in, previous, comm);
  };
  EXPECT_THAT(received(2, late), ElementsAre(7, 7));
}

/// Each rank has a buffer of 3 x 4 that counts from 1000 rank + 1.
class sycl_accessors : public on_a_ring {
 protected:
  using range2 = ::sycl::range<2>;
  using id2 = ::sycl::id<2>;

  /// Calls `body(accessor, handle)` in a host task, after a kernel has negated the buffer on the device.
  template <class Mode, class Body>
  void in_host_task(range2 part, id2 first, Mode mode, Body body) {
    queue_.submit([&](::sycl::handler& commands) {
      const ::sycl::accessor all{buffer_, commands, ::sycl::read_write};
      commands.parallel_for(all.get_range(), [=](id2 at) { all[at] = -all[at]; });
    });
    queue_.submit([&](::sycl::handler& commands) {
      const ::sycl::accessor accessor{buffer_, commands, part, first, mode};
      commands.host_task([=](const ::sycl::interop_handle& handle) { body(accessor, handle); });
    });
    queue_.wait_and_throw();
  }

  numbers contents() {
    const ::sycl::host_accessor all{buffer_, ::sycl::read_only};
    return {all.begin(), all.end()};
  }

  numbers start_ = outgoing(12);
  ::sycl::buffer<number, 2> buffer_{start_.data(), range2{3, 4}};
  ::sycl::queue queue_{[](const ::sycl::exception_list& all) { std::ranges::for_each(all, std::rethrow_exception); }};
  number other_ = 1000 * previous;
};

TEST_F(sycl_accessors, in_a_host_task_send_the_part_that_they_name) {
  numbers got;
  in_host_task({2, 2}, {1, 1}, ::sycl::read_only, [&](const auto& accessor, const auto& handle) {
    static_assert(!mpi::receive_buffer<decltype(accessor | views::sycl(handle))>);
    mpi::sendrecv(accessor | views::sycl(handle) | views::with_count(3), next, got | views::resize, previous, comm);
  });
  EXPECT_THAT(got, ElementsAre(-other_ - 6, -other_ - 7, -other_ - 10));
}

TEST_F(sycl_accessors, in_a_host_task_receive_into_it_and_keep_the_rest) {
  in_host_task({2, 2}, {0, 2}, ::sycl::read_write, [&](const auto& accessor, const auto& handle) {
    auto receive = mpi::irecv(accessor | views::sycl(handle), previous, comm);
    mpi::send(numbers{1, 2, 3}, next, comm);
    receive.wait();
  });
  numbers expected = outgoing(12);
  for (number& each : expected) each = -each;
  expected[2] = 1, expected[3] = 2, expected[6] = 3;
  EXPECT_EQ(contents(), expected);
}

TEST_F(sycl_accessors, in_a_host_task_take_several_operations_on_other_elements_at_once) {
  MPI_Datatype last = MPI_DATATYPE_NULL;
  const int position = 11;
  MPI_Type_create_indexed_block(1, 1, &position, MPI_INT64_T, &last);
  MPI_Type_commit(&last);
  numbers echo(1);
  in_host_task({3, 4}, {0, 0}, ::sycl::read_write, [&](const auto& accessor, const auto& handle) {
    using views::with_count, views::with_type;
    auto named = accessor | views::sycl(handle);
    auto first = mpi::irecv(named | with_count(1), previous, 1, comm);
    auto second = mpi::irecv(accessor | views::sycl(handle) | with_type(last) | with_count(1), previous, 2, comm);
    mpi::send(numbers{9}, next, 2, comm);
    second.wait();
    mpi::sendrecv(named | with_type(last) | with_count(1), next, 3, echo, previous, 3, comm);
    mpi::send(numbers{7}, next, 1, comm);
    first.wait();
  });
  MPI_Type_free(&last);
  EXPECT_THAT(echo, ElementsAre(9));
  EXPECT_EQ(contents().front(), 7);
  EXPECT_EQ(contents().back(), 9);
}

TEST_F(sycl_accessors, in_a_host_task_take_collective_operations_in_place) {
  in_host_task({3, 4}, {0, 0}, ::sycl::read_write, [&](const auto& accessor, const auto& handle) {
    mpi::allreduce(mpi::in_place, accessor | views::sycl(handle), minimum, comm);
    mpi::bcast(accessor | views::sycl(handle), 0, comm);
  });
  EXPECT_EQ(contents().back(), -1012);
}

TEST_F(sycl_accessors, of_a_sub_buffer_give_its_elements_or_an_error) {
  numbers line = counting(1024, 0), got(2);
  ::sycl::buffer<number> whole{line};
  ::sycl::buffer<number> half{whole, 512, 512};
  queue_.submit([&](::sycl::handler& commands) {
    const ::sycl::accessor accessor{half, commands, ::sycl::read_only};
    commands.host_task([&, accessor](const ::sycl::interop_handle& handle) {
      try {
        mpi::sendrecv(accessor | views::sycl(handle) | views::with_count(2), rank, got, rank, comm);
        EXPECT_THAT(got, ElementsAre(512, 513));
      } catch (const error& cause) {
        EXPECT_THAT(cause.what(), testing::HasSubstr("sub-buffer"));
      }
    });
  });
  queue_.wait_and_throw();
  mpi::sendrecv(::sycl::host_accessor{half} | views::sycl | views::with_count(2), rank, got, rank, comm);
  EXPECT_THAT(got, ElementsAre(512, 513));
}

TEST_F(sycl_accessors, of_the_host_need_no_handle_and_take_other_views) {
  {
    const ::sycl::host_accessor column{buffer_, range2{3, 1}, id2{0, 1}, ::sycl::read_write};
    const std::vector<int> counts{1, 2};
    mpi::allgatherv(numbers(static_cast<std::size_t>(rank + 1), -rank),
                    column | views::sycl | views::with_counts(counts), comm);
  }
  numbers expected = outgoing(12);
  expected[1] = 0, expected[5] = expected[9] = -1;
  EXPECT_EQ(contents(), expected);
}

}  // namespace
}  // namespace ferry::test
