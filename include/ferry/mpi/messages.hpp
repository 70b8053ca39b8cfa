// Messages between two ranks. Without a tag, a send has the tag 0 and a receive takes any.
#pragma once

#include <cstdint>
#include <utility>

#include <ferry/mpi/comm.hpp>
#include <ferry/mpi/request.hpp>

namespace ferry::mpi {
namespace detail {

enum class send_mode : std::uint8_t { standard, buffered, synchronous, ready };

struct envelope {
  int peer;
  int tag;
  MPI_Comm comm;
};

void send(operand&& what, const envelope& to, send_mode mode);
void receive(operand&& into, const envelope& from, status& how);
void exchange(operand&& what, const envelope& to, operand&& into, const envelope& from, status& how);
job_handle start_send(operand&& what, const envelope& to, send_mode mode);
job_handle start_receive(operand&& into, const envelope& from);
job_handle start_exchange(operand&& what, const envelope& to, operand&& into, const envelope& from);

template <send_mode Mode>
struct blocking_send {
  template <class Buffer>
  void operator()(Buffer&& buffer, int destination, int tag, comm_view comm) const {
    send(operand_of<false>(buffer), {destination, tag, comm.native()}, Mode);
  }
  template <class Buffer>
  void operator()(Buffer&& buffer, int destination, comm_view comm) const {
    (*this)(buffer, destination, 0, comm);
  }
};

template <send_mode Mode>
struct starting_send {
  template <class Buffer>
  request<Buffer> operator()(Buffer&& buffer, int destination, int tag, comm_view comm) const {
    const envelope to{destination, tag, comm.native()};
    return request_for([&](auto& kept, auto& /*none*/) { return start_send(operand_of<false>(kept), to, Mode); },
                       std::forward<Buffer>(buffer));
  }
  template <class Buffer>
  request<Buffer> operator()(Buffer&& buffer, int destination, comm_view comm) const {
    return (*this)(std::forward<Buffer>(buffer), destination, 0, comm);
  }
};

}  // namespace detail

// Each is called with (buffer, destination, comm) or (buffer, destination, tag, comm).

inline constexpr detail::blocking_send<detail::send_mode::standard> send;
inline constexpr detail::starting_send<detail::send_mode::standard> isend;
/// Buffered: needs a send_space.
inline constexpr detail::blocking_send<detail::send_mode::buffered> bsend;
inline constexpr detail::starting_send<detail::send_mode::buffered> ibsend;
/// Synchronous: ends only when its receive has started.
inline constexpr detail::blocking_send<detail::send_mode::synchronous> ssend;
inline constexpr detail::starting_send<detail::send_mode::synchronous> issend;
/// Ready: its receive must have been started.
inline constexpr detail::blocking_send<detail::send_mode::ready> rsend;
inline constexpr detail::starting_send<detail::send_mode::ready> irsend;

template <class Buffer>
result<Buffer> recv(Buffer&& buffer, int source, int tag, comm_view comm) {
  status how;
  detail::receive(detail::operand_of<true>(buffer), {source, tag, comm.native()}, how);
  return detail::result_of(how, std::forward<Buffer>(buffer));
}

template <class Buffer>
result<Buffer> recv(Buffer&& buffer, int source, comm_view comm) {
  return mpi::recv(std::forward<Buffer>(buffer), source, any_tag, comm);
}

template <class Buffer>
request<Buffer> irecv(Buffer&& buffer, int source, int tag, comm_view comm) {
  const detail::envelope from{source, tag, comm.native()};
  const auto start = [&](auto& kept, auto& /*none*/) {
    return detail::start_receive(detail::operand_of<true>(kept), from);
  };
  return detail::request_for(start, std::forward<Buffer>(buffer));
}

template <class Buffer>
request<Buffer> irecv(Buffer&& buffer, int source, comm_view comm) {
  return mpi::irecv(std::forward<Buffer>(buffer), source, any_tag, comm);
}

template <class Send, class Receive>
result<Receive, Send> sendrecv(Send&& what, int destination, int send_tag, Receive&& into, int source, int receive_tag,
                               comm_view comm) {
  status how;
  detail::exchange(detail::operand_of<false>(what), {destination, send_tag, comm.native()},
                   detail::operand_of<true>(into), {source, receive_tag, comm.native()}, how);
  return detail::result_of(how, std::forward<Receive>(into), std::forward<Send>(what));
}

template <class Send, class Receive>
result<Receive, Send> sendrecv(Send&& what, int destination, Receive&& into, int source, comm_view comm) {
  return mpi::sendrecv(std::forward<Send>(what), destination, 0, std::forward<Receive>(into), source, any_tag, comm);
}

template <class Send, class Receive>
request<Receive, Send> isendrecv(Send&& what, int destination, int send_tag, Receive&& into, int source,
                                 int receive_tag, comm_view comm) {
  const auto start = [&](auto& kept_into, auto& kept_what) {
    return detail::start_exchange(detail::operand_of<false>(kept_what), {destination, send_tag, comm.native()},
                                  detail::operand_of<true>(kept_into), {source, receive_tag, comm.native()});
  };
  return detail::request_for(start, std::forward<Receive>(into), std::forward<Send>(what));
}

template <class Send, class Receive>
request<Receive, Send> isendrecv(Send&& what, int destination, Receive&& into, int source, comm_view comm) {
  return mpi::isendrecv(std::forward<Send>(what), destination, 0, std::forward<Receive>(into), source, any_tag, comm);
}

}  // namespace ferry::mpi
