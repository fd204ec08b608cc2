#pragma once

// A release is several files, and a system replaces only one at a time. So all are first written to a hidden
// folder in the output folder:
//
//   .cuship-incoming-TOKEN   is being filled. The earlier release is untouched, and whoever finds
//                            this folder deletes it.
//   .cuship-ready            is the same folder, renamed once it is complete. Its files are being
//                            moved out, and whoever finds it moves the rest.
//
// Both exist only under the output folder's lock, or after the process that held it has died.

#include "archive/writer.hpp"
#include "base/system.hpp"
#include "manifest/checksums.hpp"

namespace cuship::manifest {

/// Throws a system error if nothing can be written to `folder`. Does not create it.
void require_writable_out(const fs::path& folder);

/// Completes or undoes a write to `folder` that was cut short, if there was one. Returns a note if it has
/// completed one, and an error if it cannot.
Findings recover_release_folder(const fs::path& folder);
/// The same for the folder of each file, or for the path itself if it is a folder.
Findings recover_release_folders(const Strings& paths);

/// One release on its way into `folder`, whose lock it holds. Unless commit() returns, the earlier release
/// stays.
class IncomingRelease {
 public:
  explicit IncomingRelease(fs::path folder);
  ~IncomingRelease();
  IncomingRelease(const IncomingRelease&) = delete;
  IncomingRelease& operator=(const IncomingRelease&) = delete;

  /// Takes the file away from where it is. Both return it with the path that it will have.
  archive::Written take(archive::Written file);
  archive::Written write(const fs::path& name, const std::string& text);

  /// Names the files of the earlier release. Those that this one lacks go, unless someone has changed them.
  void replace(Checksums earlier) { earlier_ = std::move(earlier); }

  /// Flushes the files to the disk, and puts them in place with their lines in SHA256SUMS.
  void commit();

 private:
  fs::path folder_;
  FileLock lock_;
  fs::path incoming_;
  Checksums sums_;
  Checksums earlier_;
};

}  // namespace cuship::manifest
