add_library(ferry_mpi SHARED
  base/comm_facts.cpp base/datatypes.cpp base/runtime.cpp
  collectives/collective_job.cpp collectives/compact_blocks.cpp collectives/entry.cpp collectives/neighbour_order.cpp
  collectives/posting.cpp collectives/sizes.cpp collectives/user_function.cpp collectives/variable_posting.cpp
  handles/comm.cpp handles/environment.cpp handles/group.cpp handles/info.cpp handles/request.cpp handles/status.cpp
  memory/operand.cpp memory/pieces.cpp memory/route.cpp memory/wire.cpp
  messages/entry.cpp messages/envelope.cpp messages/message_jobs.cpp messages/probe.cpp messages/send_space.cpp
  progress/job.cpp progress/waiting_room.cpp)
add_library(ferry::mpi ALIAS ferry_mpi)
ferry_own_target(ferry_mpi)
target_compile_options(ferry_mpi PRIVATE -fno-semantic-interposition -fno-plt)
target_link_options(ferry_mpi PRIVATE LINKER:-Bsymbolic-functions)
target_compile_definitions(ferry_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(ferry_mpi PUBLIC ferry::ferry MPI::MPI_C PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
