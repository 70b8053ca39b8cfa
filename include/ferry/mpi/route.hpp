// How a buffer reaches MPI.
#pragma once

#include <cstdint>

#include <ferry/mpi/buffer.hpp>

namespace ferry::mpi {

enum class route : std::uint8_t {
  host,    ///< it is host memory
  direct,  ///< MPI gets a device's address
  staged,  ///< it is copied through pinned host memory
};

/// MPI libraries that take device memory do not take it in every operation.
enum class call_kind : std::uint8_t {
  transfer,         ///< all that is no reduction
  reduction,        ///< a blocking one with one of MPI's own operators
  other_reduction,  ///< a non-blocking one, one with a function of the program's, and reduce_scatter
};

/// For that device's own memory. Follows FERRY_MPI_ROUTE, and throws if that asks for what cannot work.
route route_of(const device& where, call_kind kind = call_kind::transfer);

namespace detail {
route route_of(const operand& buffer, call_kind kind);
}

template <send_buffer Buffer>
route route_of(Buffer&& buffer, call_kind kind = call_kind::transfer) {
  return detail::route_of(detail::operand_of<false>(buffer), kind);
}

}  // namespace ferry::mpi
