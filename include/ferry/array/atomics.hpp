// Atomic operations for kernels, on numbers of 4 or 8 bytes. Each returns the value that it found. They are atomic
// among the kernels of one device, and order no other access to memory.
#pragma once

#include <concepts>
#include <type_traits>

#include <ferry/array/reducers.hpp>
#include <ferry/core/compiler.hpp>
#include <ferry/core/kernel_call.hpp>

namespace ferry {
namespace detail {

template <class T>
concept atomic_number = std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);
template <class T>
concept atomic_integer = atomic_number<T> && std::integral<T>;

/// The types that CUDA's atomic functions take.
template <class T>
using word_of = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
template <class T>
using integer_of = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<word_of<T>>, word_of<T>>;

template <class To, class From>
FERRY_KERNEL To same_bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T>
FERRY_KERNEL word_of<T> word(T value) {
  return same_bits<word_of<T>>(value);
}
template <class T>
FERRY_KERNEL word_of<T>* word_at(T& target) {
  return reinterpret_cast<word_of<T>*>(&target);
}

}  // namespace detail

template <detail::atomic_number T>
FERRY_KERNEL T atomic_load(const T& source) {
#if defined(__CUDA_ARCH__)
  return *static_cast<const volatile T*>(&source);
#else
  T found;
  __atomic_load(&source, &found, __ATOMIC_RELAXED);
  return found;
#endif
}

template <detail::atomic_number T>
FERRY_KERNEL T atomic_exchange(T& target, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  return detail::same_bits<T>(atomicExch(detail::word_at(target), detail::word(value)));
#else
  T found;
  __atomic_exchange(&target, &value, &found, __ATOMIC_RELAXED);
  return found;
#endif
}

/// Stores `desired` if it finds the bits of `expected`.
template <detail::atomic_number T>
FERRY_KERNEL T atomic_compare_exchange(T& target, std::type_identity_t<T> expected, std::type_identity_t<T> desired) {
#if defined(__CUDA_ARCH__)
  return detail::same_bits<T>(atomicCAS(detail::word_at(target), detail::word(expected), detail::word(desired)));
#else
  __atomic_compare_exchange(&target, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// Stores `combine(found, value)`, for any function. It may call that several times.
template <detail::atomic_number T, class Combine>
FERRY_KERNEL T atomic_combine(T& target, std::type_identity_t<T> value, const Combine& combine) {
  for (T expected = ferry::atomic_load(target);;) {
    const T desired = FERRY_DETAIL_CALL(combine, expected, value);
    if (detail::word(desired) == detail::word(expected)) return expected;
    const T found = ferry::atomic_compare_exchange(target, expected, desired);
    if (detail::word(found) == detail::word(expected)) return found;
    expected = found;
  }
}

/// Integers wrap around.
template <detail::atomic_number T>
FERRY_KERNEL T atomic_add(T& target, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::integral<T>) {
    return detail::same_bits<T>(atomicAdd(detail::word_at(target), detail::word(value)));
  } else {
    return atomicAdd(&target, value);
  }
#else
  if constexpr (std::integral<T>) {
    return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
  } else {
    return ferry::atomic_combine(target, value, sum_t{});
  }
#endif
}

/// As ferry::minimum, it keeps a NaN.
template <detail::atomic_number T>
FERRY_KERNEL T atomic_min(T& target, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  using integer = detail::integer_of<T>;
  if constexpr (std::integral<T>)
    return atomicMin(reinterpret_cast<integer*>(&target), static_cast<integer>(value));
  else
#endif
    return ferry::atomic_combine(target, value, minimum_t{});
}

/// As ferry::maximum, it keeps a NaN.
template <detail::atomic_number T>
FERRY_KERNEL T atomic_max(T& target, std::type_identity_t<T> value) {
#if defined(__CUDA_ARCH__)
  using integer = detail::integer_of<T>;
  if constexpr (std::integral<T>)
    return atomicMax(reinterpret_cast<integer*>(&target), static_cast<integer>(value));
  else
#endif
    return ferry::atomic_combine(target, value, maximum_t{});
}

template <detail::atomic_integer T>
FERRY_KERNEL T atomic_and(T& target, std::type_identity_t<T> bits) {
#if defined(__CUDA_ARCH__)
  return static_cast<T>(atomicAnd(detail::word_at(target), detail::word(bits)));
#else
  return __atomic_fetch_and(&target, bits, __ATOMIC_RELAXED);
#endif
}

template <detail::atomic_integer T>
FERRY_KERNEL T atomic_or(T& target, std::type_identity_t<T> bits) {
#if defined(__CUDA_ARCH__)
  return static_cast<T>(atomicOr(detail::word_at(target), detail::word(bits)));
#else
  return __atomic_fetch_or(&target, bits, __ATOMIC_RELAXED);
#endif
}

template <detail::atomic_integer T>
FERRY_KERNEL T atomic_xor(T& target, std::type_identity_t<T> bits) {
#if defined(__CUDA_ARCH__)
  return static_cast<T>(atomicXor(detail::word_at(target), detail::word(bits)));
#else
  return __atomic_fetch_xor(&target, bits, __ATOMIC_RELAXED);
#endif
}

}  // namespace ferry
