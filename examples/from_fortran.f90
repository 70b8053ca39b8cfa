! Factors a Fortran matrix on the default devices, through the C API.
program from_fortran
  use, intrinsic :: iso_c_binding
  implicit none (type, external)

  integer(c_int), parameter :: ferry_real = 2, ferry_lower = 0

  type, bind(c) :: ferry_view
    type(c_ptr) :: data
    integer(c_size_t) :: element_size
    integer(c_int) :: number, rank
    integer(c_int64_t) :: extents(4), strides(4)
  end type ferry_view

  interface
    integer(c_int) function ferry_flow_create(options, flow) bind(c)
      import
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: flow
    end function ferry_flow_create

    integer(c_int) function ferry_data_adopt(flow, name, memory, release, context, data) bind(c)
      import
      type(c_ptr), value :: flow, context
      character(kind=c_char), intent(in) :: name(*)
      type(ferry_view), intent(in) :: memory
      type(c_funptr), value :: release
      type(c_ptr), intent(out) :: data
    end function ferry_data_adopt

    integer(c_int) function ferry_potrf(flow, triangle, a) bind(c)
      import
      type(c_ptr), value :: flow, a
      integer(c_int), value :: triangle
    end function ferry_potrf

    subroutine ferry_data_destroy(data) bind(c)
      import
      type(c_ptr), value :: data
    end subroutine ferry_data_destroy

    integer(c_int) function ferry_flow_destroy(flow) bind(c)
      import
      type(c_ptr), value :: flow
    end function ferry_flow_destroy
  end interface

  integer, parameter :: n = 300
  real(c_double), target, save :: a(n, n)
  type(ferry_view) :: memory
  type(c_ptr) :: flow, matrix
  integer :: i, j

  ! The factor of min(i, j) is a triangle of ones.
  do concurrent (i = 1:n, j = 1:n)
    a(i, j) = min(i, j)
  end do
  memory = ferry_view(c_loc(a), c_sizeof(a(1, 1)), ferry_real, 2, [n, n, 0, 0], [1, n, 0, 0])

  if (ferry_flow_create(c_null_ptr, flow) /= 0) error stop "no flow"
  if (ferry_data_adopt(flow, "a"//c_null_char, memory, c_null_funptr, c_null_ptr, matrix) /= 0) error stop "not adopted"
  if (ferry_potrf(flow, ferry_lower, matrix) /= 0) error stop "not submitted"
  if (ferry_flow_destroy(flow) /= 0) error stop "not factored"
  call ferry_data_destroy(matrix)

  print "(a, f0.1)", "The last row of the factor sums to ", sum(a(n, :))
  if (any(abs(a(n, :) - 1) > 1d-10)) error stop "the factor is wrong"
end program from_fortran
