// What every call of the C API does at its boundary: check arguments, and turn exceptions into statuses.
#pragma once

#include <ferry/ferry.h>

#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include <ferry/core/error.hpp>

#include "core/fail.hpp"

namespace ferry::c {

using detail::fail;

/// An error with a status and a number of its own.
class numbered_error : public error {
 public:
  numbered_error(ferry_status of, std::int64_t carried, const std::string& message)
      : error(message), status(of), number(carried) {}

  ferry_status status;
  std::int64_t number;
};

/// Within a handler: makes the exception this thread's latest failure.
ferry_status note_failure() noexcept;

template <class Call>
ferry_status guarded(Call call) noexcept {
  try {
    call();
    return FERRY_OK;
  } catch (...) {
    return note_failure();
  }
}

void forget_message() noexcept;
[[noreturn]] void throw_callback_failure(int result);

/// Throws if `callback()` returns other than 0, with the message that it has left.
template <class Callback>
void call_back(Callback callback) {
  forget_message();
  if (const int result = callback(); result != 0) throw_callback_failure(result);
}

template <class T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) fail("{} is null", what);
  return *pointer;
}

/// For a call that has a result.
template <class T, class Make>
ferry_status produce(T* result, Make make) noexcept {
  return guarded([&] {
    T& place = required(result, "the place for the result");
    place = make();
  });
}

inline const char* string_of(const char* pointer, const char* what) { return &required(pointer, what); }

inline int narrow(std::int64_t number, const char* what) {
  if (!std::in_range<int>(number)) fail("{} is {}, which does not fit 32 bits", what, number);
  return static_cast<int>(number);
}

template <class T>
std::span<const T> list(const T* first, std::size_t count, const char* what) {
  return {count == 0 ? nullptr : &required(first, what), count};
}

/// C may pass any integer for an enumeration, which C++ may not even load.
template <class To, class From>
To choice(const From& given, From last, const char* what) {
  static_assert(sizeof(From) == sizeof(int));
  int number = 0;
  std::memcpy(&number, &given, sizeof(number));
  if (number < 0 || number > static_cast<int>(last)) fail("{} is {}, which is none of its values", what, number);
  return static_cast<To>(number);
}

/// Owns a context that the program has handed over. Null if there is nothing to release.
std::shared_ptr<const void> own_context(ferry_release release, void* context);

}  // namespace ferry::c
