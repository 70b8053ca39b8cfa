#include "c/boundary.hpp"

#include <new>

#include <ferry/blas/cholesky.hpp>
#include <ferry/core/settings.hpp>
#include <ferry/core/version.hpp>
#include <ferry/device/program.hpp>

namespace ferry::c {
namespace {

struct latest_failure {
  void set(const char* cause) noexcept {
    try {
      kept = cause;
      message = kept.c_str();
    } catch (const std::bad_alloc&) {
      message = "the host is out of memory";
    }
  }

  std::string kept;
  const char* message = "";
  std::int64_t number = 0;
};

thread_local latest_failure latest;
thread_local bool has_new_message = false;

ferry_status noted(ferry_status status, const char* cause, std::int64_t number = 0) noexcept {
  latest.set(cause);
  latest.number = number;
  has_new_message = true;
  return status;
}

}  // namespace

ferry_status note_failure() noexcept {
  try {
    throw;
  } catch (const numbered_error& cause) {
    return noted(cause.status, cause.what(), cause.number);
  } catch (const blas::not_positive_definite& cause) {
    return noted(FERRY_NOT_POSITIVE_DEFINITE, cause.what(), cause.order());
  } catch (const out_of_memory& cause) {
    return noted(FERRY_OUT_OF_MEMORY, cause.what());
  } catch (const std::bad_alloc&) {
    return noted(FERRY_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const device_fault& cause) {
    return noted(FERRY_DEVICE_FAULT, cause.what());
  } catch (const compile_error& cause) {
    return noted(FERRY_COMPILE_ERROR, cause.what());
  } catch (const std::exception& cause) {
    return noted(FERRY_ERROR, cause.what());
  } catch (...) {
    return noted(FERRY_ERROR, "a callback threw something that is no std::exception");
  }
}

void forget_message() noexcept { has_new_message = false; }

void throw_callback_failure(int result) {
  const std::string cause = has_new_message ? latest.message : fmt::format("its callback returned {}", result);
  throw numbered_error{FERRY_CALLBACK_FAILED, result, detail::task_context::add_to(cause)};
}

std::shared_ptr<const void> own_context(ferry_release release, void* context) {
  if (release == nullptr) return nullptr;
  static const char something = 0;  // a context may be null
  return {&something, [=](const void* /*same*/) { release(context); }};
}

}  // namespace ferry::c

using namespace ferry::c;  // NOLINT(google-build-using-namespace)

const char* ferry_last_error() { return latest.message; }
int64_t ferry_last_error_number() { return latest.number; }
void ferry_set_error(const char* message) {
  if (message != nullptr) noted(FERRY_CALLBACK_FAILED, message);
}

const char* ferry_version() { return ferry::version().data(); }  // NOLINT(*-stringview-data-usage): it is a literal

ferry_status ferry_configure(const char* name, const char* value) {
  return guarded(
      [&] { ferry::configure(string_of(name, "the setting's name"), string_of(value, "the setting's value")); });
}
