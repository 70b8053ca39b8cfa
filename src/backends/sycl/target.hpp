#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include <ferry/backends/sycl/handles.hpp>

#include "core/fail.hpp"

namespace ferry::detail::sycl_backend {

/// One device in one context. Any thread may use it, and it is never destroyed.
class target {
 public:
  /// Without a context it takes the default one of its platform, when that is first needed.
  target(::sycl::device given, std::optional<::sycl::context> context, int ordinal);

  [[nodiscard]] sycl_target& native();
  [[nodiscard]] const ::sycl::context& context() { return native().context; }

  /// A queue whose failures become this device's.
  [[nodiscard]] ::sycl::queue make_queue(const ::sycl::property_list& properties);

  /// Turns what SYCL throws into an error.
  template <class Call>
  auto checked(const char* doing, Call call) {
    try {
      return call();
    } catch (const ::sycl::exception& cause) {
      fail("{} failed on {}: {}", doing, name, cause.what());
    }
  }

  /// For calls that report on earlier work: any failure of theirs is a fault, as is one that came before.
  template <class Call>
  bool watched(Call call) {
    bool has_ended = false;
    try {
      has_ended = call();
    } catch (...) {  // the handler of a wrapped queue may throw anything
      note_fault(describe(std::current_exception()));
    }
    if (has_failed_) fail<device_fault>("{} has failed: {}", name, fault_);
    return has_ended;
  }

  const ::sycl::device device;
  const std::string name;

 private:
  void note_fault(const std::string& cause);

  std::once_flag starting_, failing_;
  std::optional<sycl_target> native_;
  std::string fault_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace ferry::detail::sycl_backend
