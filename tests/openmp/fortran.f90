! gfortran's own entries: arguments by address, 64-bit integers, and locks of other sizes.
program fortran
  use, intrinsic :: iso_fortran_env, only: int64
  use omp_lib
  implicit none

  integer, parameter :: n = 500
  integer(int64) :: total, chain, values(n)
  integer :: i, counted, depths
  integer(omp_sched_kind) :: schedule
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nested

  total = 0
  chain = 1
  counted = 0
  depths = 0
  call omp_init_lock(lock)
  call omp_init_nest_lock(nested)
  !$omp parallel
  !$omp workshare
  values = 3
  !$omp end workshare
  !$omp do schedule(dynamic, 4) reduction(+:total)
  do i = 1, n
    total = total + i * values(i)
    call omp_set_lock(lock)
    counted = counted + 1
    call omp_unset_lock(lock)
    call omp_set_nest_lock(nested)
    depths = depths + omp_test_nest_lock(nested)
    call omp_unset_nest_lock(nested)
    call omp_unset_nest_lock(nested)
  end do
  !$omp single
  do i = 1, n
    !$omp task depend(inout: chain) firstprivate(i)
    chain = mod(31 * chain + i, 1000003_int64)
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  call omp_destroy_lock(lock)
  call omp_destroy_nest_lock(nested)
  print *, total, chain, counted, depths, omp_get_max_threads()

  call omp_set_num_threads(3_int64)
  call omp_set_schedule(omp_sched_guided, 9_int64)
  call omp_get_schedule(schedule, total)
  print *, schedule, total
  !$omp parallel
  !$omp master
  print *, omp_get_num_threads(), omp_in_parallel(), omp_get_team_size(1)
  !$omp end master
  !$omp end parallel
end program fortran
