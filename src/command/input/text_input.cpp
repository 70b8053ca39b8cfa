#include "command/input/text_input.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <string_view>

#include "command/input/plain_text.hpp"
#include "core/fail.hpp"

namespace ferry::command {
namespace {

using detail::fail;

struct foreign_format {
  std::string_view signature;
  std::string_view name;
  std::string_view advice;
};

constexpr auto foreign_formats = std::to_array<foreign_format>({
    {"\x1f\x8b", "compressed with gzip", "unpack it with gunzip (tar xf for a .tar.gz), or pipe it in from zcat"},
    {"BZh", "compressed with bzip2", "unpack it with bunzip2, or pipe it in from bzcat"},
    {"\xfd\x37zXZ", "compressed with xz", "unpack it with unxz, or pipe it in from xzcat"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it with unzstd, or pipe it in from zstdcat"},
    {"PK\x03\x04", "a zip archive", "unpack it with unzip"},
    {"MATLAB ", "a MATLAB file", "save the matrix with mmwrite"},
    {"\x93NUMPY", "a NumPy file", "save the matrix with scipy.io.mmwrite"},
});

constexpr std::size_t longest_signature = 8;

/// Only comments have a use for the rest of Unicode, so it need not survive.
char narrow(unsigned utf16_unit) {
  if (utf16_unit == u'\u00a0') return ' ';
  if (utf16_unit == u'\u2212') return '-';
  return utf16_unit < 128 ? static_cast<char>(utf16_unit) : '?';
}

int open_for_reading(const std::string& path) {
  return path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

}  // namespace

text_input::text_input(const std::string& path, std::size_t block_size)
    : name_(path == "-" ? "standard input" : path), file_(open_for_reading(path)), block_size_(block_size) {
  struct stat status = {};
  if (!file_ || ::fstat(file_.number(), &status) != 0) fail("cannot read \"{}\": {}", name_, system_reason());
  if (S_ISDIR(status.st_mode)) fail("cannot read \"{}\": it is a folder; name a file in it", name_);
  if (!S_ISREG(status.st_mode)) return;
  start_ = ::lseek(file_.number(), 0, SEEK_CUR);
  if (start_ >= 0 && status.st_size > start_) size_ = static_cast<std::size_t>(status.st_size - start_);
}

bool text_input::is_terminal() const { return ::isatty(file_.number()) == 1; }

bool text_input::append_to(std::string& text) {
  const std::size_t before = text.size();
  if (encoding_ == encoding::unknown) {
    detect_encoding();
    decode_into(text);
    if (text.find('\0', before) != std::string::npos) {
      fail("{} is not text, or is in an unusual encoding; save it as ASCII or UTF-8", name_);
    }
  }
  while (text.size() == before && !ended_) {
    read_block();
    decode_into(text);
  }
  return text.size() > before;
}

bool text_input::rewind() {
  if (!size_ || ::lseek(file_.number(), start_, SEEK_SET) < 0) return false;
  bytes_read_.store(0, std::memory_order_relaxed);
  undecoded_.clear();
  narrowed_.clear();
  encoding_ = encoding::unknown;
  ended_ = false;
  return true;
}

bool text_input::read_block() {
  if (ended_) return false;  // a terminal reports its end only once
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + block_size_);
  ssize_t result = 0;
  while ((result = ::read(file_.number(), undecoded_.data() + kept, block_size_)) < 0) {
    if (errno != EINTR) fail("cannot read \"{}\": {}", name_, system_reason());
  }
  const auto count = static_cast<std::size_t>(result);
  undecoded_.resize(kept + count);
  bytes_read_.fetch_add(count, std::memory_order_relaxed);
  ended_ = count == 0;
  return !ended_;
}

void text_input::detect_encoding() {
  while (undecoded_.size() < longest_signature && read_block()) {
  }
  for (const foreign_format& format : foreign_formats) {
    if (undecoded_.starts_with(format.signature)) fail("{} is {}; {}", name_, format.name, format.advice);
  }
  const auto skip = [&](std::string_view mark) {
    while (undecoded_.size() < mark.size() && read_block()) {
    }
    const bool found = undecoded_.starts_with(mark);
    if (found) undecoded_.erase(0, mark.size());
    return found;
  };
  if (skip("\xff\xfe")) {
    encoding_ = encoding::utf16_little_endian;
  } else if (skip("\xfe\xff")) {
    encoding_ = encoding::utf16_big_endian;
  } else {
    encoding_ = encoding::bytes;
    while (skip("\xef\xbb\xbf")) {  // a tool that takes the mark for text saves it after its own
    }
  }
}

void text_input::decode_into(std::string& text) {
  if (encoding_ == encoding::bytes) {
    move_as_plain_text(undecoded_, text, !ended_);
    return;
  }
  const std::size_t low = encoding_ == encoding::utf16_little_endian ? 0 : 1;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(undecoded_[at]); };
  std::size_t unit = 0;
  for (; unit + 1 < undecoded_.size(); unit += 2) {
    narrowed_ += narrow(byte(unit + low) + (256U * byte(unit + 1 - low)));
  }
  undecoded_.erase(0, unit);
  // A tool that takes UTF-16 for bytes, such as head, ends it with half of a line ending.
  if (ended_ && undecoded_.find_first_not_of("\r\n\x1a") != std::string::npos)
    fail("{} is truncated: it ends in the middle of a UTF-16 character", name_);
  move_as_plain_text(narrowed_, text, !ended_);
}

}  // namespace ferry::command
