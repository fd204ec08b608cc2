#include "cache/digests.hpp"

#include <thread>

#include "base/sha256.hpp"
#include "support/support.hpp"

namespace cuship::cache {
namespace {

using namespace test;

std::string digest_of_text(const std::string& text) { return sha256(text).substr(0, 32); }

TEST(Digests, ShowEveryRewriteOfTheSameSizeAndDate) {
  const Scratch scratch;
  const fs::path file = scratch.write("file", "000");
  const auto date = fs::last_write_time(file);
  for (int number = 100; number < 400; ++number) {
    std::ofstream(file, std::ios::in) << number;
    fs::last_write_time(file, date);
    ASSERT_EQ(Digests(scratch / "table").of(file), digest_of_text(std::to_string(number)));
  }
}

TEST(Digests, AreRememberedBetweenRunsUnlessTheTableIsDamaged) {
  const Scratch scratch;
  const fs::path file = scratch.write("file", "text");
  const FileState state = file_state(to_text(file));
  while (!shows_next_change(state)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  ASSERT_EQ(Digests(scratch / "table").of(file), digest_of_text("text"));
  // Only the table can answer for a file that is gone.
  fs::remove(file);
  EXPECT_EQ(Digests(scratch / "table").of(to_text(file), state), digest_of_text("text"));

  scratch.write("table",
                replace_all(read_file(scratch / "table"), digest_of_text("text"), digest_of_text("")));
  EXPECT_EQ(Digests(scratch / "table").of(to_text(file), state), "");
}

TEST(Digests, NeedNoTable) {
  const Scratch scratch;
  Digests digests(scratch / "absent/table");
  EXPECT_EQ(digests.of(scratch.write("file", "text")), digest_of_text("text"));
  EXPECT_EQ(digests.of(scratch.path()), "");
}

}  // namespace
}  // namespace cuship::cache
