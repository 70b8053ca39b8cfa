#include <ferry/device/program.hpp>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "device/device_state.hpp"
#include "device/host_call.hpp"
#include "device/program/program_state.hpp"
#include "device/program/translation.hpp"

namespace ferry {
namespace detail {

/// One program on one device. The first thread that needs it builds it, and the others wait. It is never destroyed.
class built_program {
 public:
  static built_program& of(const device& target, const kernel_source& source, std::uint64_t edition) {
    using key = std::tuple<const device_state*, std::uint64_t, language, std::vector<std::string>, std::string>;
    static auto* const mutex = new std::mutex;
    static auto* const all = new std::map<key, built_program>;
    const std::scoped_lock lock{*mutex};
    return (*all)[{&target.state(), edition, source.language, source.flags, source.text}];
  }

  template <class Build>
  void build_once(Build build) {
    const std::scoped_lock lock{mutex_};
    if (!driver_) driver_ = build();
  }

  /// Null if there is no such kernel.
  kernel_driver* find(const std::string& name) {
    const std::scoped_lock lock{mutex_};
    std::unique_ptr<kernel_driver>& found = kernels_[name];
    if (!found) found = driver_->find(name);
    return found.get();
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<program_driver> driver_;
  std::map<std::string, std::unique_ptr<kernel_driver>> kernels_;
};

namespace {

std::string_view devices_for(language text) {
  switch (text) {
    case language::portable: return "portable source needs a CUDA, HIP or OpenCL device";
    case language::cuda: return "CUDA source needs a CUDA device";
    case language::hip: return "HIP source needs a HIP device";
    case language::ptx: return "PTX needs a CUDA device";
    case language::opencl: return "OpenCL source needs an OpenCL device";
  }
  return "its language is unknown";
}

}  // namespace

program_state::program_state(std::string text, program_options options)
    : source_{std::move(options.name), options.language, std::move(text), std::move(options.flags)} {
  if (source_.text.find('\0') != std::string::npos)
    fail<compile_error>("\"{}\" is not text: it has a null character", name());
  if (source_.language == language::ptx && !source_.flags.empty()) fail("\"{}\" is PTX, which takes no flags", name());
  if (source_.language == language::portable) signatures_ = signatures_in(source_.text, source_.flags, name());
  static std::atomic<std::uint64_t> editions = 0;
  if (reads_other_files(source_)) edition_ = ++editions;
}

bool program_state::runs_on(const device& target) const {
  const compiler_driver* compiler = target.state().driver().compiler();
  return compiler != nullptr && compiler->takes(source_.language);
}

const source_signature* program_state::signature_of(const std::string& kernel_name) const {
  if (source_.language != language::portable) return nullptr;
  const auto found = std::ranges::find(signatures_, kernel_name, &source_signature::name);
  if (found != signatures_.end()) return &*found;
  std::string others;
  for (const source_signature& each : signatures_) others += (others.empty() ? "" : ", ") + each.name;
  fail("\"{}\" has no kernel named \"{}\"; it has {}", name(), kernel_name,
       others.empty() ? "none that is marked FERRY_KERNEL" : others);
}

built_program& program_state::built_for(const device& target) const {
  refuse_in_host_call("build a program");
  if (!runs_on(target)) {
    fail("\"{}\" cannot run on {}: {}; see FERRY_DEVICES, and place a task with on()", name(), target.name(),
         devices_for(source_.language));
  }
  const capture_pause loading;
  built_program& built = built_program::of(target, source_, edition_);
  built.build_once([&] {
    kernel_source source = source_;
    if (source.language == language::portable) {
      source.text = translate(source_.text, name(), signatures_, target.backend());
      source.prelude_lines =
          static_cast<std::size_t>(std::ranges::count(source.text, '\n') - std::ranges::count(source_.text, '\n'));
    }
    return build_program(*target.state().driver().compiler(), source);
  });
  return built;
}

kernel_state::kernel_state(std::shared_ptr<const program_state> of, std::string kernel_name)
    : program(std::move(of)), name(std::move(kernel_name)), signature(program->signature_of(name)) {}

const loaded_kernel& kernel_state::loaded_on(const device& target) {
  {
    const std::scoped_lock lock{mutex_};
    if (const auto known = loaded_.find(&target.state()); known != loaded_.end()) return known->second;
  }
  const capture_pause loading;
  built_program& built = program->built_for(target);
  loaded_kernel found{built.find(signature != nullptr ? std::string{portable_prefix} + name : name), {}};
  if (found.driver == nullptr) {
    fail("\"{}\" has no kernel named \"{}\" on {}{}", program->name(), name, target.name(),
         target.backend() != backend::opencl && signature == nullptr ? "; a CUDA or HIP kernel must be extern \"C\""
                                                                     : "");
  }
  for (std::size_t i = 0; signature != nullptr && i < signature->parameters.size(); ++i) {
    const kernel_driver* gauge =
        signature->parameters[i].has_own_type ? built.find(gauge_name(*signature, i)) : nullptr;
    found.gauges.push_back(gauge != nullptr ? gauge->limits().items_in_group : 0);
  }
  const std::scoped_lock lock{mutex_};
  return loaded_.try_emplace(&target.state(), std::move(found)).first->second;
}

}  // namespace detail

program::program(std::string text, program_options options)
    : state_(std::make_shared<detail::program_state>(std::move(text), std::move(options))) {}

bool program::runs_on(const device& target) const { return state_->runs_on(target); }

void program::build(const device& target) const { static_cast<void>(state_->built_for(target)); }

kernel program::kernel(const std::string& name) const {
  return ferry::kernel{std::make_shared<detail::kernel_state>(state_, name)};
}

}  // namespace ferry
