#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace ferry::detail {

/// A vector of plain values that allocates only beyond `Inline` of them.
template <class T, std::uint32_t Inline>
class small_vector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  small_vector() = default;
  small_vector(const small_vector& other) { append(other); }
  small_vector& operator=(const small_vector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  ~small_vector() { reset(); }

  [[nodiscard]] T* begin() { return items_; }
  [[nodiscard]] T* end() { return items_ + size_; }
  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + size_; }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::uint32_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::uint32_t position) { return items_[position]; }
  T& back() { return items_[size_ - 1]; }

  void push_back(const T& item) {
    if (size_ == capacity_) reserve(2 * capacity_);
    items_[size_++] = item;
  }

  void reserve(std::uint32_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }

  template <class Predicate>
  void erase_if(Predicate unwanted) {
    size_ = static_cast<std::uint32_t>(std::remove_if(begin(), end(), unwanted) - begin());
  }

  void clear() { size_ = 0; }

  /// Also gives back what was allocated.
  void reset() {
    if (items_ != inline_) delete[] items_;
    items_ = inline_;
    size_ = 0;
    capacity_ = Inline;
  }

  friend bool operator==(const small_vector& a, const small_vector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  [[gnu::noinline]] void grow(std::uint32_t capacity) {
    T* larger = new T[capacity];
    std::copy_n(items_, size_, larger);
    if (items_ != inline_) delete[] items_;
    items_ = larger;
    capacity_ = capacity;
  }

  void append(const small_vector& other) {
    reserve(size_ + other.size_);
    for (const T& item : other) push_back(item);
  }

  T* items_ = inline_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = Inline;
  T inline_[Inline];
};

}  // namespace ferry::detail
