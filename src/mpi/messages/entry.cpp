// Where sends and receives begin. Plain buffers go straight to MPI, and all others become jobs.
#include <array>

#include <ferry/mpi/persistent.hpp>

#include "mpi/base/runtime.hpp"
#include "mpi/memory/plain.hpp"
#include "mpi/messages/envelope.hpp"
#include "mpi/messages/message_jobs.hpp"
#include "mpi/progress/waiting_room.hpp"

namespace ferry::mpi::detail {
namespace {

/// Also checks the envelope.
bool goes_straight(const operand& buffer, const envelope& peer) {
  check_envelope(peer, buffer.used_as);
  return waiting_room::is_empty() && is_plain(buffer);
}

void check_message(int code, const operand& buffer, const envelope& peer, const status& how = {}) {
  if (code != MPI_SUCCESS)
    throw_message_failure(code, peer, buffer.used_as, buffer.elements * buffer.element_size, how);
}

template <class Post>
job_handle start_plain(const operand& buffer, const envelope& peer, Post post) {
  auto made = std::make_unique<plain_job>(buffer, peer);
  check_message(post(made->request()), buffer, peer);
  return job_handle{made.release()};
}

void check_apart(const operand& what, const operand& into) {
  if (must_collide(what, into)) fail("sendrecv cannot send from and receive into one buffer, or two that overlap");
}

std::unique_ptr<job> make_exchange(const operand& what, const envelope& to, const operand& into, const envelope& from) {
  check_envelope(to, role::send);
  check_envelope(from, role::receive);
  std::unique_ptr<job> sending = make_send(what, to, send_mode::standard);
  std::unique_ptr<job> both = make_receive(into, from);
  both->companion = std::move(sending);
  return both;
}

}  // namespace

void send(operand&& what, const envelope& to, send_mode mode) {
  if (!goes_straight(what, to)) {
    submitted(make_send(what, to, mode), true)->wait();
    return;
  }
  static constexpr std::array calls{MPI_Send, MPI_Bsend, MPI_Ssend, MPI_Send};  // see post_send
  const int code =
      calls[static_cast<std::size_t>(mode)](what.data, count_of(what), what.type, to.peer, to.tag, to.comm);
  if (code != MPI_SUCCESS) check_message(code, what, to);
}

void receive(operand&& into, const envelope& from, status& how) {
  if (!goes_straight(into, from)) {
    how = submitted(make_receive(into, from), true)->wait();
    return;
  }
  check_message(MPI_Recv(into.data, count_of(into), into.type, from.peer, from.tag, from.comm, &how.native()), into,
                from, how);
}

void exchange(operand&& what, const envelope& to, operand&& into, const envelope& from, status& how) {
  check_apart(what, into);
  if (!goes_straight(what, to) || !goes_straight(into, from)) {
    how = submitted(make_exchange(what, to, into, from), true)->wait();
    return;
  }
  const int code = MPI_Sendrecv(what.data, count_of(what), what.type, to.peer, to.tag, into.data, count_of(into),
                                into.type, from.peer, from.tag, from.comm, &how.native());
  check_message(code, into, from, how);
}

job_handle start_send(operand&& what, const envelope& to, send_mode mode) {
  if (!goes_straight(what, to)) return submitted(make_send(what, to, mode));
  return start_plain(what, to, [&](MPI_Request* request) {
    return post_send(what.data, count_of(what), what.type, to, mode, request);
  });
}

job_handle start_receive(operand&& into, const envelope& from) {
  if (!goes_straight(into, from)) return submitted(make_receive(into, from));
  return start_plain(into, from, [&](MPI_Request* request) {
    return MPI_Irecv(into.data, count_of(into), into.type, from.peer, from.tag, from.comm, request);
  });
}

job_handle start_exchange(operand&& what, const envelope& to, operand&& into, const envelope& from) {
  check_apart(what, into);
  return submitted(make_exchange(what, to, into, from));
}

repeater::repeater(const envelope& peer, role as) : peer_(peer) { check_envelope(peer, as); }

repeater::~repeater() {
  if (handle_ != MPI_REQUEST_NULL && is_running()) MPI_Request_free(&handle_);
}

job_handle repeater::start(operand&& buffer) {
  const bool sends = buffer.used_as == role::send;
  if (!goes_straight(buffer, peer_))
    return submitted(sends ? make_send(buffer, peer_, send_mode::standard) : make_receive(buffer, peer_));
  if (handle_ != MPI_REQUEST_NULL && (buffer.data != data_ || buffer.elements != elements_)) MPI_Request_free(&handle_);
  if (handle_ == MPI_REQUEST_NULL) {
    data_ = buffer.data;
    elements_ = buffer.elements;
    const auto& [rank, tag, comm] = peer_;
    check_message(sends ? MPI_Send_init(data_, count_of(buffer), buffer.type, rank, tag, comm, &handle_)
                        : MPI_Recv_init(data_, count_of(buffer), buffer.type, rank, tag, comm, &handle_),
                  buffer, peer_);
  }
  auto made = std::make_unique<plain_job>(buffer, peer_);
  check_message(MPI_Start(&handle_), buffer, peer_);
  made->watch(handle_);
  return job_handle{made.release()};
}

}  // namespace ferry::mpi::detail
