#pragma once

#include <cstddef>
#include <vector>

namespace ferry::mpi {

/// Room for buffered sends, while it lives. Its end waits until they have left.
class [[nodiscard]] send_space {
 public:
  /// For `messages` sends at a time, of `bytes` in all.
  explicit send_space(std::size_t bytes, std::size_t messages = 1);
  send_space(const send_space&) = delete;
  send_space& operator=(const send_space&) = delete;
  ~send_space();

 private:
  std::vector<std::byte> memory_;
};

}  // namespace ferry::mpi
