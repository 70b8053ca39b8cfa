#include "dropin/dispatch.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <mutex>
#include <string>
#include <utility>

#include "dropin/cost_model.hpp"
#include "dropin/offload.hpp"

namespace ferry::dropin {
namespace {

constexpr float no_call_is_worth_it = std::numeric_limits<float>::infinity();

/// A value that makes no sense counts as 0, so that the library gets to say what is wrong with it.
std::optional<int> given_threshold() {
  const char* text = std::getenv("FERRY_BLAS_THRESHOLD");  // NOLINT(concurrency-mt-unsafe)
  std::array<char, 64> configured{};
  // Only a program that has the library can have overridden the environment.
  if (void* const copy = ::dlsym(RTLD_DEFAULT, "ferry_copy_blas_threshold")) {
    reinterpret_cast<void (*)(char*, std::size_t)>(copy)(configured.data(), configured.size() - 1);
    text = configured.data();
  }
  if (text == nullptr || *text == '\0') return {};
  char* rest = nullptr;
  const long value = std::strtol(text, &rest, 10);
  return std::in_range<int>(value) && rest[std::strspn(rest, " \t\r\n")] == '\0' ? static_cast<int>(value) : 0;
}

int usable_cores() {
  cpu_set_t mask;
  return ::sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
}

const char* own_path() noexcept {
  Dl_info library{};
  static const char* const path =
      ::dladdr(&least_work_to_consider, &library) != 0 ? ::realpath(library.dli_fname, nullptr) : nullptr;
  return path != nullptr ? path : "/";
}

// At the latest, since the path may be relative to a working directory that the program later leaves.
[[gnu::constructor]] void find_own_path() { own_path(); }

template <class Step>
double seconds_of(Step step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class dispatcher {
 public:
  static dispatcher& instance() {
    static auto* const only = new dispatcher;
    return *only;
  }

  /// False if the call is left to the host.
  bool try_device(const valid_call& call, int* info) {
    if (!wants_device(call)) return false;
    // While another thread has the devices, the host is the faster way.
    std::unique_lock turn{device_mutex_, std::try_to_lock};
    if (!turn && threshold_) turn.lock();
    if (!turn || least_work_to_consider == no_call_is_worth_it) return false;

    offload_result result;
    const double seconds = seconds_of([&] { result = offload(call); });
    if (result.how != offload_result::kind::done) return give_way(call, result);
    if (info != nullptr) *info = result.info;
    const std::scoped_lock lock{model_mutex_};
    if (result.info == 0 && !threshold_) model_.note_device(call, seconds);  // it has the record, and cannot throw
    return true;
  }

  void note_host(const valid_call& call, double seconds) {
    const std::scoped_lock lock{model_mutex_};
    model_.note_host(call, seconds);
  }

 private:
  dispatcher() {
    if (!threshold_) least_work_to_consider = cost_model::least_work;
    // A child has none of the threads of its parent's flow, and no driver lets it use its parent's devices.
    ::pthread_atfork([] { instance().model_mutex_.lock(); }, [] { instance().model_mutex_.unlock(); },
                     [] {
                       if (instance().has_started_) least_work_to_consider = no_call_is_worth_it;
                       instance().model_mutex_.unlock();
                     });
  }

  bool wants_device(const valid_call& call) {
    const std::scoped_lock lock{model_mutex_};
    const bool wants =
        threshold_ ? std::min({call.c.rows, call.c.columns, call.depth}) >= *threshold_ : model_.prefers_device(call);
    has_started_ = has_started_ || wants;
    return wants;
  }

  offload_result offload(const valid_call& call) {
    if (offloader_ != nullptr) return offloader_->run(call);
    const std::string own = own_path();
    void* const module =
        ::dlopen((own.substr(0, own.rfind('/') + 1) + "ferry/blas_offload.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (void* const entry = module != nullptr ? ::dlsym(module, FERRY_MODULE_SYMBOL_TEXT) : nullptr) {
      offloader_ = static_cast<offloader*>(reinterpret_cast<void* (*)()>(entry)());
      return offloader_->run(call);
    }
    offload_result failure{offload_result::kind::failed};
    std::snprintf(failure.message, sizeof(failure.message), "%s", ::dlerror());  // NOLINT(concurrency-mt-unsafe)
    return failure;
  }

  static bool give_way(const valid_call& call, const offload_result& result) {
    using enum offload_result::kind;
    if (result.how == spoiled) {
      const std::string name = "sdcz"[static_cast<int>(call.form.type)] + std::string{name_of(call.form.what)};
      std::fprintf(stderr, "ferry: %s has failed with its output half changed, so the program cannot go on: %s\n",
                   name.c_str(), result.message);
      std::abort();
    }
    if (result.how == failed)
      std::fprintf(stderr, "ferry: BLAS calls stay on the host from now on: %s\n", result.message);
    if (result.how != unsuited) least_work_to_consider = no_call_is_worth_it;
    return false;
  }

  const std::optional<int> threshold_ = given_threshold();

  std::mutex model_mutex_;
  cost_model model_{usable_cores()};
  bool has_started_ = false;

  std::mutex device_mutex_;
  offloader* offloader_ = nullptr;
};

}  // namespace

void dispatch(const foreign_call& call, const own_function& own, forwarding forward) {
  std::optional<valid_call> valid;
  try {
    dispatcher& chooser = dispatcher::instance();
    if (is_worth_a_look(call.m, call.n, call.k) && own.takes_short_integers()) valid = understand(call);
    if (valid && chooser.try_device(*valid, call.info)) return;
  } catch (const std::bad_alloc&) {
    valid.reset();
  }
  // The program's xerbla may throw or jump, so nothing is held meanwhile.
  const double seconds = seconds_of([&] { forward.run(forward.context); });
  try {
    if (valid && (call.info == nullptr || *call.info == 0)) dispatcher::instance().note_host(*valid, seconds);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the model learns from the next call
  }
}

}  // namespace ferry::dropin
