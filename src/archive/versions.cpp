#include "archive/versions.hpp"

#include <archive.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/text.hpp"

namespace cuship::archive {

std::map<std::string, std::string> library_versions() {
  return {{"libarchive", split(archive_version_string(), " ").back()},
          {"libdeflate", LIBDEFLATE_VERSION_STRING},
          {"liblzma", lzma_version_string()},
          {"libzstd", ZSTD_versionString()}};
}

}  // namespace cuship::archive
