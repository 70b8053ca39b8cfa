// MPI's datatypes for C++ types.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <complex>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ferry/core/conversions.hpp>

namespace ferry::mpi {

/// Specialise it with `static MPI_Datatype type()` to give a type a committed datatype whose extent is its size.
template <class T>
struct datatype_traits {};

template <class T>
MPI_Datatype datatype_of();

namespace detail {

template <class T>
concept has_own_datatype = requires { datatype_traits<T>::type(); };

template <class T>
concept iterable = requires(T& it) { it.begin(); };

/// Types that only point to their contents.
template <class T>
concept refers_elsewhere =
    std::is_pointer_v<T> || std::input_or_output_iterator<T> || !std::same_as<std::unwrap_reference_t<T>, T> ||
    std::is_member_pointer_v<T> || std::is_null_pointer_v<T> || ferry::detail::is_view<T> ||
    ferry::detail::strided_mdspan<T> || std::ranges::enable_borrowed_range<T>;

template <class T>
inline constexpr bool has_datatype = has_own_datatype<T> || (std::is_trivially_copyable_v<T> && !refers_elsewhere<T>);
template <class T, std::size_t N>
inline constexpr bool has_datatype<T[N]> = has_datatype<std::remove_cv_t<T>>;
template <class T, std::size_t N>
inline constexpr bool has_datatype<std::array<T, N>> = has_datatype<T[N]>;
template <class... Members>
inline constexpr bool has_datatype<std::tuple<Members...>> =
    ((!std::is_reference_v<Members> && has_datatype<std::remove_cv_t<Members>>) && ...);
template <class A, class B>
inline constexpr bool has_datatype<std::pair<A, B>> = has_datatype<std::tuple<A, B>>;

/// MPI has no datatypes for the other floating-point types, such as __float128 and std::float32_t.
template <class T>
concept predefined_real = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, long double>;

template <class T>
inline constexpr bool is_complex = false;
template <predefined_real T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
inline constexpr bool is_tuple = false;
template <class... Members>
inline constexpr bool is_tuple<std::tuple<Members...>> = true;
template <class A, class B>
inline constexpr bool is_tuple<std::pair<A, B>> = true;

template <class T>
struct as_built_in_array {
  using type = T;
};
template <class T, std::size_t N>
struct as_built_in_array<std::array<T, N>> {
  using type = T[N];
};

template <class T>
concept predefined_number = (std::integral<T> && sizeof(T) <= 8) || predefined_real<T> || is_complex<T>;

template <predefined_number T>
MPI_Datatype number_type() {
  using std::same_as;
  if constexpr (same_as<T, bool>) return MPI_CXX_BOOL;
  if constexpr (same_as<T, char>) return MPI_CHAR;
  if constexpr (same_as<T, wchar_t>) return MPI_WCHAR;
  if constexpr (same_as<T, float>) return MPI_FLOAT;
  if constexpr (same_as<T, double>) return MPI_DOUBLE;
  if constexpr (same_as<T, long double>) return MPI_LONG_DOUBLE;
  if constexpr (same_as<T, std::complex<float>>) return MPI_C_FLOAT_COMPLEX;
  if constexpr (same_as<T, std::complex<double>>) return MPI_C_DOUBLE_COMPLEX;
  if constexpr (same_as<T, std::complex<long double>>) return MPI_C_LONG_DOUBLE_COMPLEX;
  if constexpr (same_as<T, long long>) return MPI_LONG_LONG;
  if constexpr (same_as<T, unsigned long long>) return MPI_UNSIGNED_LONG_LONG;
  constexpr bool is_signed = std::is_signed_v<T>;
  if constexpr (sizeof(T) == 1) return is_signed ? MPI_SIGNED_CHAR : MPI_UNSIGNED_CHAR;
  if constexpr (sizeof(T) == sizeof(short)) return is_signed ? MPI_SHORT : MPI_UNSIGNED_SHORT;
  if constexpr (sizeof(T) == sizeof(int)) return is_signed ? MPI_INT : MPI_UNSIGNED;
  return is_signed ? MPI_LONG : MPI_UNSIGNED_LONG;
}

/// The pairs that MPI_MINLOC and MPI_MAXLOC take.
template <class T>
inline constexpr bool is_located_number = false;
template <class T>
inline constexpr bool is_located_number<std::pair<T, int>> =
    predefined_real<T> || std::same_as<T, short> || std::same_as<T, int> || std::same_as<T, long>;

template <class T>
MPI_Datatype located_type() {
  if constexpr (std::same_as<T, float>) return MPI_FLOAT_INT;
  if constexpr (std::same_as<T, double>) return MPI_DOUBLE_INT;
  if constexpr (std::same_as<T, long double>) return MPI_LONG_DOUBLE_INT;
  if constexpr (std::same_as<T, short>) return MPI_SHORT_INT;
  return std::same_as<T, int> ? MPI_2INT : MPI_LONG_INT;
}

struct member {
  MPI_Datatype type;
  std::size_t count;
  std::size_t offset;
};

/// A datatype that is made at first use, and freed when MPI ends.
struct cached_type {
  void make(std::span<const member> members, std::size_t size);

  std::atomic<bool> is_made = false;
  MPI_Datatype type{};
};

template <class T>
auto members_of() {
  using built_in = typename as_built_in_array<T>::type;
  if constexpr (std::is_array_v<built_in>) {
    return std::array{member{datatype_of<std::remove_extent_t<built_in>>(), std::extent_v<built_in>, 0}};
  } else if constexpr (is_tuple<T>) {
    const T sample{};
    const auto place = [&]<class Member>(const Member& each) {
      const auto offset = reinterpret_cast<const std::byte*>(&each) - reinterpret_cast<const std::byte*>(&sample);
      return member{datatype_of<Member>(), 1, static_cast<std::size_t>(offset)};
    };
    return std::apply([&](const auto&... each) { return std::array<member, sizeof...(each)>{place(each)...}; }, sample);
  } else {
    return std::array{member{MPI_BYTE, sizeof(T), 0}};
  }
}

}  // namespace detail

/// Numbers, enums, arrays, pairs and tuples of such types, and trivially copyable structs, which travel as bytes.
template <class T>
concept transferable = detail::has_datatype<std::remove_cv_t<T>>;

/// Ferry keeps owning it.
template <class T>
MPI_Datatype datatype_of() {
  static_assert(transferable<T>, "this type has no MPI datatype: specialise ferry::mpi::datatype_traits");
  if constexpr (!std::same_as<T, std::remove_cv_t<T>>) {
    return datatype_of<std::remove_cv_t<T>>();
  } else if constexpr (detail::has_own_datatype<T>) {
    return datatype_traits<T>::type();
  } else if constexpr (std::same_as<T, std::byte>) {
    return MPI_BYTE;
  } else if constexpr (std::is_enum_v<T>) {
    return datatype_of<std::underlying_type_t<T>>();
  } else if constexpr (detail::predefined_number<T>) {
    return detail::number_type<T>();
  } else if constexpr (detail::is_located_number<T>) {
    return detail::located_type<typename T::first_type>();
  } else {
    static detail::cached_type cached;
    if (!cached.is_made.load(std::memory_order_acquire)) cached.make(detail::members_of<T>(), sizeof(T));
    return cached.type;
  }
}

}  // namespace ferry::mpi
