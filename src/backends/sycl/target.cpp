#include "backends/sycl/target.hpp"

namespace ferry::detail::sycl_backend {

target::target(::sycl::device given, std::optional<::sycl::context> context, int ordinal)
    : device(std::move(given)), name(fmt::format("sycl:{}", ordinal)) {
  if (context) native_.emplace(sycl_target{device, *context});
}

sycl_target& target::native() {
  // That of a queue which names none, so that most programs' memory is known without their saying so.
  std::call_once(starting_, [this] {
    if (!native_)
      checked("creating a context", [&] { native_.emplace(sycl_target{device, ::sycl::queue{device}.get_context()}); });
  });
  return *native_;  // NOLINT(bugprone-unchecked-optional-access)
}

::sycl::queue target::make_queue(const ::sycl::property_list& properties) {
  const auto on_failure = [this](const ::sycl::exception_list& failures) {
    for (const std::exception_ptr& each : failures) note_fault(describe(each));
  };
  return checked("creating a queue", [&] { return ::sycl::queue{context(), device, on_failure, properties}; });
}

void target::note_fault(const std::string& cause) {
  std::call_once(failing_, [&] {
    fault_ = cause;
    has_failed_ = true;
  });
}

}  // namespace ferry::detail::sycl_backend
