#pragma once

#include <ferry/flow/rank_set.hpp>
#include <ferry/mpi/comm.hpp>

namespace ferry::cluster {

/// The processes of a communicator, all of which make this call. Ferry's messages go by one of its own, so the
/// program may go on using `comm`, or free it. Throws unless MPI is running with MPI_THREAD_MULTIPLE.
rank_set ranks(mpi::comm_view comm);

}  // namespace ferry::cluster
