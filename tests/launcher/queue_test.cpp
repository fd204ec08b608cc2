#include "launcher/queue.hpp"

#include <future>

#include "launcher/slots.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class QueuedSlots : public ::testing::Test {
 protected:
  QueuedSlots() {
    launcher::open_queue(settings, {scratch / "first.o", scratch / "second.o", scratch / "third.o"});
  }

  /// Joins the queue at once, and takes a slot on another thread.
  std::future<bool> compile(const std::string& object) {
    auto place = std::make_unique<launcher::PlaceInQueue>(settings, scratch / object);
    return std::async(std::launch::async, [this, object, place = std::move(place)]() mutable {
      launcher::Slot slot(settings);
      if (!slot.take_in_turn(*std::exchange(place, nullptr))) return false;
      append_to_file(scratch / "served", object + " ");
      return true;
    });
  }

  const Scratch scratch;
  const launcher::LauncherSettings settings{.workspace = scratch.path()};
  std::optional<FileLock> running{std::in_place, settings.slots() / "0"};
};

TEST_F(QueuedSlots, GoByTheBuildsOrderAndNotByArrival) {
  std::future<bool> compiles[] = {compile("third.o"), compile("first.o"), compile("second.o")};
  EXPECT_FALSE(launcher::queue_is_empty(settings));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Each has now seen the others.
  running.reset();
  for (std::future<bool>& one : compiles) EXPECT_TRUE(one.get());
  EXPECT_EQ(read_file(scratch / "served"), "first.o second.o third.o ");
  EXPECT_TRUE(launcher::queue_is_empty(settings));
}

TEST_F(QueuedSlots, AKilledCompileHoldsNobodyUp) {
  write_file(settings.slots() / "waiting/0", "");
  running.reset();
  EXPECT_TRUE(compile("third.o").get());
  EXPECT_TRUE(launcher::queue_is_empty(settings));
}

TEST_F(QueuedSlots, AClosedQueueSendsItsCompilesAway) {
  std::future<bool> compiles[] = {compile("first.o"), compile("third.o")};
  launcher::close_queue(settings);
  for (std::future<bool>& one : compiles) EXPECT_FALSE(one.get());
  EXPECT_FALSE(launcher::PlaceInQueue(settings, scratch / "unlisted.o").exists());
}

}  // namespace
}  // namespace cuship::test
