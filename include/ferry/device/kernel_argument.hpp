#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <ferry/core/view.hpp>

namespace ferry {

/// Uninitialised memory that the items of one group share.
template <class T>
struct local_memory {
  template <std::integral Count>
  explicit local_memory(Count elements) : count(static_cast<index_t>(elements)) {}

  index_t count;
};

/// An argument of a source kernel without its C++ type. `of` makes one, which points to what it was given, so that must
/// last until the launch. The other members are for Ferry's own use.
struct kernel_argument {
  enum class form : std::uint8_t { value, pointer, view, local };
  enum class number : std::uint8_t { none, integer, floating };

  /// Of a value, or of the elements of the other forms.
  struct element_type {
    number kind = number::none;
    std::size_t size = 0;  ///< 0 for void
    bool is_const = false;
  };

  template <class T>
  static constexpr element_type type_of() {
    if constexpr (std::is_void_v<T>) {
      return {number::none, 0, std::is_const_v<T>};
    } else {
      static_assert(std::is_trivially_copyable_v<T>,
                    "a kernel takes trivially copyable values; pass the view() of an array or the data() of a buffer");
      constexpr number other = std::is_integral_v<T> || std::is_enum_v<T> ? number::integer : number::none;
      return {std::is_floating_point_v<T> ? number::floating : other, sizeof(T), std::is_const_v<T>};
    }
  }

  template <class T>
  static kernel_argument of(const T& value) {
    return {form::value, type_of<T>(), &value};
  }
  template <class T>
  static kernel_argument of(T* const& pointer) {
    return {form::pointer, type_of<T>(), pointer};
  }
  static kernel_argument of(std::nullptr_t) { return {form::pointer, {}, nullptr}; }
  template <class T, int N>
  static kernel_argument of(const view<T, N>& all) {
    return {form::view, type_of<T>(), all.data(), N, all.extents().values, all.strides().values};
  }
  template <class T>
  static kernel_argument of(const local_memory<T>& memory) {
    return {form::local, type_of<T>(), nullptr, 1, &memory.count};
  }
  template <class T>
    requires(!std::is_pointer_v<T> && !std::is_null_pointer_v<T>)
  static void of(const T&& temporary) = delete;

  form passed_as;
  element_type type;
  const void* data;  ///< the address of a value; otherwise the memory
  int rank = 0;
  const index_t* extents = nullptr;  ///< of a view, or the one count of local memory
  const index_t* strides = nullptr;
};

}  // namespace ferry
