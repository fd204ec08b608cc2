#include "launcher/queue.hpp"

namespace cuship::launcher {
namespace {

fs::path order_file(const LauncherSettings& settings) { return settings.slots() / "order"; }
fs::path closed_mark(const LauncherSettings& settings) { return settings.slots() / "closed"; }
fs::path waiting_folder(const LauncherSettings& settings) { return settings.slots() / "waiting"; }

fs::path file_of_rank(const LauncherSettings& settings, std::int64_t rank) {
  return waiting_folder(settings) / std::to_string(rank);
}

std::string order_line(const fs::path& object) { return "\n" + to_text(object.lexically_normal()) + "\n"; }

}  // namespace

void open_queue(const LauncherSettings& settings, const std::vector<fs::path>& objects) {
  std::string order;
  for (const fs::path& object : objects) order += order_line(object);
  write_file(order_file(settings), order);
  fs::remove(closed_mark(settings));
  remove_tree(waiting_folder(settings));
}

void close_queue(const LauncherSettings& settings) { write_file(closed_mark(settings), ""); }

bool queue_is_closed(const LauncherSettings& settings) { return fs::exists(closed_mark(settings)); }

bool queue_is_empty(const LauncherSettings& settings) {
  std::error_code absent;
  return fs::directory_iterator(waiting_folder(settings), absent) == fs::directory_iterator();
}

PlaceInQueue::PlaceInQueue(const LauncherSettings& settings, const fs::path& object) : settings_(settings) {
  // The place of its line in the file serves as its rank.
  const std::size_t place = read_if_readable(order_file(settings)).value_or("").find(order_line(object));
  if (place == std::string::npos) return;
  rank_ = static_cast<std::int64_t>(place);
  lock_.emplace(file_of_rank(settings, rank_));
}

PlaceInQueue::~PlaceInQueue() {
  std::error_code left;  // The one behind it then removes it.
  if (lock_) fs::remove(file_of_rank(settings_, rank_), left);
}

void PlaceInQueue::wait_until_first() const {
  while (const auto ahead = rank_just_ahead()) {
    const fs::path file = file_of_rank(settings_, *ahead);
    FileLock::sleep_until_free(file);
    std::error_code gone;
    fs::remove(file, gone);
  }
}

std::optional<std::int64_t> PlaceInQueue::rank_just_ahead() const {
  std::optional<std::int64_t> nearest;
  for (const auto& entry : fs::directory_iterator(waiting_folder(settings_))) {
    const auto rank = parse_integer(to_text(entry.path().filename()));
    if (rank && *rank < rank_ && rank > nearest) nearest = rank;
  }
  return nearest;
}

}  // namespace cuship::launcher
