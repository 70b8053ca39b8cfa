#include <ferry/mpi/route.hpp>

#include <dlfcn.h>

#include <cstdlib>
#include <optional>

#include "core/configuration.hpp"
#include "mpi/base/runtime.hpp"
#include "mpi/memory/wire.hpp"

namespace ferry::mpi {
namespace {

/// Nothing if the library has no way to say.
std::optional<bool> library_takes_memory(std::initializer_list<const char*> questions, const char* switch_of_mvapich) {
  for (const char* name : questions)
    if (auto* ask = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name))) return ask() == 1;
  // Cray's MPICH and MVAPICH2 take it when they are told to.
  for (const char* name : {"MPICH_GPU_SUPPORT_ENABLED", switch_of_mvapich})
    if (const char* value = std::getenv(name)) return std::string_view{value} == "1";  // NOLINT(concurrency-mt-unsafe)
  return {};
}

std::optional<bool> library_takes_memory_of(backend kind) {
  static const auto of_cuda = library_takes_memory({"MPIX_Query_cuda_support"}, "MV2_USE_CUDA");
  static const auto of_hip =
      library_takes_memory({"MPIX_Query_rocm_support", "MPIX_Query_hip_support"}, "MV2_USE_ROCM");
  switch (kind) {
    case backend::cuda: return of_cuda;
    case backend::hip: return of_hip;
    case backend::opencl: return false;
    default: return {};  // for SYCL that depends on the device's platform, so it is the user's to say
  }
}

}  // namespace

route route_of(const device& where, call_kind kind) {
  using ferry::detail::route_choice;
  detail::require_running();
  if (where.backend() == backend::host) return route::host;
  const route_choice wanted = ferry::detail::current_configuration()->mpi_route;
  if (wanted == route_choice::staged) return route::staged;

  const bool is_direct = library_takes_memory_of(where.backend()).value_or(wanted == route_choice::direct);
  if (wanted == route_choice::direct && !is_direct)
    detail::fail("FERRY_MPI_ROUTE is direct, but this MPI library cannot take memory of {}", where.name());
  return is_direct && kind != call_kind::other_reduction ? route::direct : route::staged;
}

route detail::route_of(const operand& buffer, call_kind kind) { return route_to(location_of(buffer), kind); }

}  // namespace ferry::mpi
