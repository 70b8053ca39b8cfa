// MPI for any container, on any device. Link ferry::mpi.
#pragma once

#if !__has_include(<mpi.h>)
#error "<ferry/mpi.hpp> needs MPI: ask find_package(ferry) for the component mpi, and link ferry::mpi"
#endif

#include <ferry/mpi/collectives.hpp>
#include <ferry/mpi/environment.hpp>
#include <ferry/mpi/error.hpp>
#include <ferry/mpi/messages.hpp>
#include <ferry/mpi/persistent.hpp>
#include <ferry/mpi/probe.hpp>
#include <ferry/mpi/reductions.hpp>
#include <ferry/mpi/route.hpp>
#include <ferry/mpi/send_space.hpp>
#include <ferry/mpi/views/basic.hpp>
#include <ferry/mpi/views/counts.hpp>
#include <ferry/mpi/views/flatten.hpp>
