#pragma once

// Copies the CUDA libraries that a staged release needs.

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "base/text.hpp"
#include "cuda/platform.hpp"
#include "package/search_path.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

struct BundleRequest {
  fs::path stage;
  /// The root to copy into: `stage`, or the folder of a companion archive that unpacks over it.
  fs::path destination;
  std::vector<fs::path> library_folders;  ///< The toolkit's, in search order. Stub folders are ignored.
  Os os = Os::linux_os;
  Strings external;  ///< Globs for libraries to leave out.
  SearchPathEditor editor;
};

struct BundledLibrary {
  std::string name;  ///< As it is asked for: "libcublas.so.13".
  std::string path;  ///< Of the file, under the destination: "lib/libcublas.so.13.0.2.14".
  Strings links;     ///< Paths under the destination that lead to it.
  fs::path source;
  std::string needed_by;  ///< A staged file or another bundled library.
  std::uint64_t bytes = 0;
  std::string sha256;
};

struct Bundle {
  std::vector<BundledLibrary> libraries;  ///< By path.
  Findings findings;

  /// Every file and link, as LoaderOptions::companion wants them.
  Strings paths() const;
};

/// Follows the staged binaries' imports and copies NVIDIA's libraries, unmodified, to where the loader will
/// look: on Linux a folder on the importer's RUNPATH (lib/ for `$ORIGIN:$ORIGIN/../lib`), on Windows the
/// importer's own. The driver's libraries are never copied. A library that the toolkit lacks is an error
/// finding. A staged file changes in one case: a RUNPATH that libnvrtc must inherit becomes an RPATH.
Bundle bundle_runtime(const BundleRequest& request);

/// The same for an artifact of the plan that has `bundles_for`, with the variant's acceptances applied.
Bundle bundle_runtime(const plan::Plan& plan, const plan::Artifact& artifact);

}  // namespace cuship::package
