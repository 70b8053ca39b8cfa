#include "command/output/temporary_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <random>
#include <utility>

#include "command/output/stream.hpp"
#include "core/fail.hpp"

namespace ferry::command {
namespace {

/// The latest files, to remove when a signal arrives. Their storage is static, because a handler may run on any thread
/// at any time.
std::array<std::array<char, PATH_MAX>, 2> doomed_paths;
std::size_t files_made = 0;

void remove_and_die(int signal) {
  for (const auto& each : doomed_paths) ::unlink(each.data());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// The name is known to the handler before the file exists, so that no moment is left uncovered.
int create_doomed(const std::string& path) {
  auto& doomed = doomed_paths[files_made++ % doomed_paths.size()];
  doomed[path.copy(doomed.data(), doomed.size() - 1)] = '\0';
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action = {};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // what nohup ignores stays ignored
    action = {};
    action.sa_handler = remove_and_die;
    ::sigaction(signal, &action, nullptr);
  }
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

std::string unused_name() {
  std::random_device random;
  return fmt::format(".ferry-{:08x}{:08x}", random(), random());
}

}  // namespace

temporary_file::temporary_file(std::filesystem::path target, std::string name)
    : target_(std::move(target)),
      name_(std::move(name)),
      path_(target_.parent_path() / unused_name()),
      file_(create_doomed(path_)) {
  if (!file_) fail();
}

temporary_file::~temporary_file() { ::unlink(path_.c_str()); }

void temporary_file::write(std::string_view text) {
  // Some file systems have no permissions to keep.
  if (struct stat old = {}; ::stat(target_.c_str(), &old) == 0) ::fchmod(file_.number(), old.st_mode & 0777U);
  write_all(file_.number(), name_, text);
  if ((::fsync(file_.number()) != 0 && errno != EINVAL) || !file_.close()) fail();
}

void temporary_file::replace_target() {
  if (std::rename(path_.c_str(), target_.c_str()) != 0) fail();
}

void temporary_file::fail() const { detail::fail("cannot write \"{}\": {}", name_, system_reason()); }

}  // namespace ferry::command
