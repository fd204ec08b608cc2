#include <cerrno>
#include <fstream>
#include <system_error>

#include "archive/pending_file.hpp"

#include "base/system.hpp"

namespace cuship::archive {

struct PendingFile::State {
  fs::path destination;
  fs::path aside;
  std::ofstream stream;

  void check() const {
    if (!stream) throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
  }
};

PendingFile::PendingFile(const fs::path& destination) : state_(std::make_unique<State>()) {
  state_->destination = destination;
  state_->aside = destination.parent_path() / (".cuship-" + random_token());
  state_->stream.open(state_->aside, std::ios::binary);
  state_->check();
}

PendingFile::~PendingFile() {
  state_->stream.close();
  std::error_code ignored;
  fs::remove(state_->aside, ignored);
}

void PendingFile::write(std::string_view bytes) {
  state_->stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  state_->check();
}

fs::path PendingFile::finish() {
  state_->stream.close();
  state_->check();
  flush_to_disk(state_->aside);
  return state_->aside;
}

void PendingFile::commit() { fs::rename(state_->aside, state_->destination); }

}  // namespace cuship::archive
