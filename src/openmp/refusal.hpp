// OpenMP's calls can report nothing, so what cannot be done ends the program with a message.
#pragma once

#include <string_view>

#include "core/fail.hpp"

namespace ferry::openmp {

[[noreturn]] void refuse(std::string_view construct);
[[noreturn]] void give_up(std::string_view cause);

template <class Call>
auto or_give_up(Call call) noexcept {
  try {
    return call();
  } catch (...) {
    give_up(detail::describe(std::current_exception()));
  }
}

}  // namespace ferry::openmp

/// For the stubs that stand in for all else that GCC's runtime has.
extern "C" [[noreturn]] void ferry_refuse_symbol(const char* symbol);
