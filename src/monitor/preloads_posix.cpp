#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "compiler/interception.hpp"
#include "host/preload_folder.hpp"
#include "monitor/preloads.hpp"

namespace cuship::embedded {
std::string_view interceptor_library();
std::string_view watcher_library();
std::string_view binary_log_library();
std::string_view empty_library();
}  // namespace cuship::embedded

namespace cuship::monitor {
namespace {

/// Makes `folder` if need be, for anyone to pass through.
void make_private_folder(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  if (!host::is_private_folder(folder) || chmod(folder.c_str(), S_IRWXU | S_IXGRP | S_IXOTH) != 0) {
    throw Error(Failure::system, "cannot make a folder of this user's own for cuship's libraries",
                "check that its disk has room, and remove what is in its place", {to_text(folder)});
  }
}

/// Dating a file keeps it from whatever clears old temporary files away.
void keep_library(const fs::path& file, std::string_view bytes) {
  if (file_state(file).size != bytes.size()) write_file(file, bytes);
  chmod(file.c_str(), S_IRUSR | S_IRGRP | S_IROTH);
  touch_file(file);
}

/// A shell or make may expand the loader's $PLATFORM to nothing, so the libraries are also linked under an
/// empty platform.
void link_for_platform(const fs::path& folder, const std::string& platform, const char* name,
                       const char* library) {
  make_private_folder(folder / platform);
  if (symlink((folder / library).c_str(), (folder / platform / name).c_str()) != 0)
    touch_file(folder / platform / name);
}

}  // namespace

fs::path install_preloads() {
  const std::optional<fs::path> place = host::preload_folder();
  if (!place) {
    throw Error(Failure::system, "neither /tmp, /var/tmp, /dev/shm nor the cache's folder can hold a library",
                "set CUSHIP_CACHE_DIR to a path with no spaces that you can write to, and that is not "
                "mounted noexec");
  }
  fs::create_directories(place->parent_path());
  make_private_folder(*place);
  const std::map<std::string, std::string_view> libraries = {
      {"interceptor.so", embedded::interceptor_library()},
      {"binary-log.so", embedded::binary_log_library()},
      {"nothing.so", embedded::empty_library()},
      {watcher_name, embedded::watcher_library()}};
  std::string digests;
  for (const auto& [name, bytes] : libraries) digests += sha256(bytes);
  fs::path folder = *place / sha256(digests).substr(0, 16);
  make_private_folder(folder);
  for (const auto& [name, bytes] : libraries) keep_library(folder / name, bytes);

  // glibc has names of its own for some of Intel's CPUs.
  const auto* machine =
      reinterpret_cast<const char*>(getauxval(AT_PLATFORM));  // NOLINT(performance-no-int-to-ptr)
  for (const char* platform : {"", machine, "haswell", "xeon_phi"}) {
    link_for_platform(folder, platform, compiler::interceptor_name, "interceptor.so");
    link_for_platform(folder, platform, compiler::binary_log_library, "binary-log.so");
  }
  for (const char* platform : {"i586", "i686"}) {
    for (const char* name : {compiler::interceptor_name, compiler::binary_log_library})
      link_for_platform(folder, platform, name, "nothing.so");
  }
  return folder;
}

}  // namespace cuship::monitor
