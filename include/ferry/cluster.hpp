// Programs of several ranks. Link ferry::cluster.
#pragma once

#include <ferry/cluster/channel.hpp>
#include <ferry/cluster/thread_ranks.hpp>
#include <ferry/ferry.hpp>

#if !defined(FERRY_CLUSTER_WITHOUT_MPI)
#if !__has_include(<mpi.h>)
#error "<ferry/cluster.hpp> needs MPI: ask find_package(ferry) for the component cluster, and link ferry::cluster"
#endif
#include <ferry/cluster/mpi_ranks.hpp>
#endif
