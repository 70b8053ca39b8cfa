#include "command/output/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "command/support/reading.hpp"
#include "command/support/scratch_folder.hpp"

namespace ferry::command::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

void save(const std::string& path, std::string_view text) {
  output_file file(path);
  file.write(text);
  file.commit();
}

TEST(OutputFile, ChangesOnlyWhenItIsCommitted) {
  scratch_folder folder;
  const std::string path = folder.write("x", "a long old text");
  {
    output_file abandoned(path);
    EXPECT_THAT(folder.names(), ElementsAre("x"));
    abandoned.write("new");
  }
  EXPECT_EQ(contents_of(path), "a long old text");
  save(path, "new");
  EXPECT_EQ(contents_of(path), "new");
  EXPECT_THAT(folder.names(), ElementsAre("x"));
}

TEST(OutputFileDeathTest, LeavesNeitherOfTwoDraftsAfterASignal) {
  const scratch_folder folder;
  const auto interrupted = [&] {
    std::signal(SIGTERM, SIG_DFL);
    output_file picture(folder.path("picture"));
    output_file graph(folder.path("graph"));
    picture.write("new");
    graph.write("new");
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST(OutputFile, KeepsPermissionsAndSymbolicLinks) {
  scratch_folder folder;
  constexpr fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("x", "old"), only_mine);
  fs::create_symlink("x", folder.path("link"));
  save(folder.path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(contents_of(folder.path("x")), "new");
  EXPECT_EQ(fs::status(folder.path("x")).permissions(), only_mine);
}

TEST(OutputFile, WritesIntoAPipeAndDoesNotReplaceIt) {
  const scratch_folder folder;
  const std::string path = folder.path("pipe");
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  const descriptor reader(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  save(path, "new");
  std::string received(3, ' ');
  EXPECT_EQ(::read(reader.number(), received.data(), received.size()), 3);
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(OutputFile, RefusesABadPathAtOnce) {
  const scratch_folder folder;
  fs::create_symlink("loop", folder.path("loop"));
  const auto refusal = [](const std::string& path) { return error_of([&] { const output_file file(path); }); };
  EXPECT_THAT(refusal(folder.path("absent/x")), HasSubstr("absent/x\": No such file"));
  EXPECT_THAT(refusal(folder.path(".")), HasSubstr("it is a folder"));
  EXPECT_THAT(refusal(folder.path("loop")), HasSubstr("symbolic links"));
  EXPECT_THAT(refusal(""), HasSubstr("cannot write"));
}

}  // namespace
}  // namespace ferry::command::test
