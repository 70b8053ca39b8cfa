// The memory behind an array, without its type.
#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <ferry/array/kernel_capture.hpp>
#include <ferry/core/view.hpp>
#include <ferry/device/buffer.hpp>

namespace ferry {

struct array_options {
  layout order = layout::row_major;
  memory_kind memory = memory_kind::device;
  bool pitched = false;    ///< pads each row (or column) to a multiple of 256 bytes
  bool initialise = true;  ///< otherwise the elements start undefined
};

struct uninitialised_t {
  constexpr operator array_options() const { return {.initialise = false}; }
};
inline constexpr uninitialised_t uninitialised;

namespace detail {

struct array_storage {
  [[nodiscard]] void* data() const { return owned ? owned->data() : nullptr; }

  std::string label;
  ferry::device device;  ///< for pinned memory, the one that it is pinned for
  array_options options;
  bool on_host;
  std::optional<buffer> owned;
};

struct array_request {
  std::string_view label;
  const ferry::device& device;
  array_options options;
};

enum class stride_rule : std::uint8_t {
  by_layout,
  in_the_same_order,  ///< as the given strides, without their gaps
  as_given,
};

/// These throw, naming the array.
void choose_strides(const array_request& request, const erased_view& shape, stride_rule rule, index_t* strides);
std::shared_ptr<const array_storage> allocate_storage(const array_request& request, const erased_view& shape,
                                                      const void* initial_value);
std::shared_ptr<const array_storage> wrap_storage(std::string_view label, const erased_view& memory);

/// An array that is new or was moved from has no storage, and counts as an empty one on the host.
const array_storage& or_nothing(const std::shared_ptr<const array_storage>& storage);
[[noreturn]] void throw_not_on_host(const array_storage* storage);
[[noreturn]] void throw_cannot_resize();

/// The host for pinned memory.
const device& home_of(const array_storage& storage);

/// An array's share of its storage. The copies that a kernel has on a device hold none, and may be indexed there.
class storage_share {
 public:
  using pointer = std::shared_ptr<const array_storage>;

  FERRY_KERNEL storage_share() { FERRY_DETAIL_ON_HOST(new (shared_) pointer;) }
  explicit storage_share(pointer storage) : indexable_(storage && storage->on_host) {
    new (shared_) pointer{std::move(storage)};
  }
  FERRY_KERNEL storage_share(const storage_share& other) : indexable_(other.indexable_) {
    FERRY_DETAIL_ON_HOST(const bool captured = !indexable_ && kernel_capture::is_under_way();
                         new (shared_) pointer{captured ? nullptr : other.get()}; indexable_ |= captured;)
  }
  storage_share& operator=(const storage_share&) = delete;
  FERRY_KERNEL ~storage_share() { FERRY_DETAIL_ON_HOST(own().~pointer();) }

  void swap(storage_share& other) noexcept {
    own().swap(other.own());
    std::swap(indexable_, other.indexable_);
  }

  [[nodiscard]] const pointer& get() const { return *std::launder(reinterpret_cast<const pointer*>(shared_)); }
  [[nodiscard]] bool indexable() const { return indexable_; }

 private:
  pointer& own() { return *std::launder(reinterpret_cast<pointer*>(shared_)); }

  alignas(pointer) std::byte shared_[sizeof(pointer)]{};  ///< device code must not even see the type's destructor
  bool indexable_ = false;
};

/// Null stands for bytes that are all zero.
template <class T>
const void* initial_value() {
  if constexpr (std::is_default_constructible_v<T>) {
    static const T value{};
    return &value;
  } else {
    return nullptr;
  }
}

}  // namespace detail
}  // namespace ferry
