#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "command/descriptor.hpp"

namespace ferry::command {

/// A new file beside `target` that either replaces it whole or vanishes, even if a signal ends the process.
/// Only the last two that were made may still exist.
class temporary_file {
 public:
  /// Errors call the target `name`.
  temporary_file(std::filesystem::path target, std::string name);
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;
  ~temporary_file();

  /// Gives it all of its contents, and returns when they are on the disk.
  void write(std::string_view text);
  void replace_target();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::string name_;
  std::string path_;
  descriptor file_;
};

}  // namespace ferry::command
