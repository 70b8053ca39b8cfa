// What a reduction combines its elements with.
#pragma once

#include <concepts>
#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>

#include <ferry/array/reducers.hpp>
#include <ferry/mpi/collective_call.hpp>

namespace ferry::mpi {

/// Lets MPI apply a function in any order. Otherwise it keeps the order of the ranks.
template <class Function>
struct commutative {
  template <class T>
    requires std::is_invocable_v<const Function&, const T&, const T&>
  auto operator()(const T& a, const T& b) const {
    return function(a, b);
  }

  Function function;
};

template <class Function>
commutative(Function) -> commutative<Function>;

namespace detail {

template <class Function>
inline constexpr bool is_commutative = std::same_as<Function, minimum_t> || std::same_as<Function, maximum_t>;
template <class Function>
inline constexpr bool is_commutative<commutative<Function>> = true;

template <class Function, template <class> class Standard, class T>
concept is_standard = std::same_as<Function, Standard<void>> || std::same_as<Function, Standard<T>>;

/// MPI has no arithmetic on characters or on bool.
template <class T>
concept counting = std::integral<T> && predefined_number<T> && !has_own_datatype<T> && !std::same_as<T, bool> &&
                   !std::same_as<T, char> && !std::same_as<T, wchar_t>;

/// MPI_OP_NULL if MPI has no operator that does the same.
template <class Function, class T>
MPI_Op operator_for() {
  // Some libraries saturate sums of narrow integers, where C++ wraps round.
  constexpr bool is_number = (counting<T> && sizeof(T) >= 4) || predefined_real<T> || is_complex<T>;
  constexpr bool is_logical = std::same_as<T, bool>;
  if constexpr (is_number && (is_standard<Function, std::plus, T> || std::same_as<Function, sum_t>)) return MPI_SUM;
  if constexpr (is_number && is_standard<Function, std::multiplies, T>) return MPI_PROD;
  if constexpr ((counting<T> || is_logical) && is_standard<Function, std::logical_and, T>) return MPI_LAND;
  if constexpr ((counting<T> || is_logical) && is_standard<Function, std::logical_or, T>) return MPI_LOR;
  if constexpr (counting<T> && is_standard<Function, std::bit_and, T>) return MPI_BAND;
  if constexpr (counting<T> && is_standard<Function, std::bit_or, T>) return MPI_BOR;
  if constexpr (counting<T> && is_standard<Function, std::bit_xor, T>) return MPI_BXOR;
  // MPI's may lose a NaN, and some libraries compare unsigned numbers as signed ones.
  if constexpr (counting<T> && std::is_signed_v<T> && std::same_as<Function, minimum_t>) return MPI_MIN;
  if constexpr (counting<T> && std::is_signed_v<T> && std::same_as<Function, maximum_t>) return MPI_MAX;
  return MPI_OP_NULL;
}

template <class Function, class T>
void combine_each(const void* function, const void* earlier, void* later, int count) {
  struct alignas(T) bytes {
    unsigned char of[sizeof(T)];
  };
  for (std::size_t at = 0; at < static_cast<std::size_t>(count) * sizeof(T); at += sizeof(T)) {
    bytes a, b;  // NOLINT(*-member-init)
    std::memcpy(&a, static_cast<const char*>(earlier) + at, sizeof(T));
    std::memcpy(&b, static_cast<const char*>(later) + at, sizeof(T));
    const auto both = static_cast<T>((*static_cast<const Function*>(function))(
        *std::launder(reinterpret_cast<const T*>(&a)), *std::launder(reinterpret_cast<const T*>(&b))));
    std::memcpy(static_cast<char*>(later) + at, static_cast<const void*>(&both), sizeof(T));
  }
}

/// The result points to the function.
template <class T, class Function>
reduction reduction_of(const Function& function) {
  if constexpr (std::same_as<Function, MPI_Op>) {
    return {function};
  } else if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    constexpr bool can_combine = std::is_invocable_v<const Function&, const T&, const T&>;
    static_assert(can_combine,
                  "a reduction needs an MPI_Op, or a function of two of the buffer's elements that is not mutable");
    if (MPI_Op own = operator_for<Function, T>(); own != MPI_OP_NULL) return {own};
    if constexpr (can_combine) return {MPI_OP_NULL, combine_each<Function, T>, &function, is_commutative<Function>};
    return {};
  }
}

}  // namespace detail
}  // namespace ferry::mpi
