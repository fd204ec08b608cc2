#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "archive/pending_file.hpp"

namespace cuship::archive {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

}  // namespace

struct PendingFile::State {
  fs::path destination;
  fs::path aside;
  fs::path readable;  ///< `aside`, or the descriptor's path in /proc while the file has no name.
  int descriptor = -1;
};

PendingFile::PendingFile(const fs::path& destination) : state_(std::make_unique<State>()) {
  State& file = *state_;
  file.destination = destination;
  const fs::path folder = fs::absolute(destination).parent_path();
  file.aside = folder / (".cuship-" + random_token());
  if (access("/proc/self/fd", X_OK) == 0)
    file.descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  file.readable = "/proc/self/fd/" + std::to_string(file.descriptor);
  if (file.descriptor >= 0) return;
  // Not every file system has unnamed files.
  file.descriptor = open(file.aside.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  file.readable = file.aside;
  if (file.descriptor < 0) throw_errno();
}

PendingFile::~PendingFile() {
  close(state_->descriptor);
  unlink(state_->aside.c_str());
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(state_->descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

fs::path PendingFile::finish() {
  // A network file system reports a full disk only now.
  if (fsync(state_->descriptor) != 0 && errno != EINVAL) throw_errno();
  return state_->readable;
}

void PendingFile::commit() {
  const State& file = *state_;
  if (file.readable != file.aside &&
      linkat(AT_FDCWD, file.readable.c_str(), AT_FDCWD, file.aside.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    throw_errno();
  }
  fs::rename(file.aside, file.destination);
}

}  // namespace cuship::archive
