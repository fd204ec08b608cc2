#pragma once

// The record of one release. schemas/manifest.schema.json is its contract, and manifest.cpp alone writes and
// reads it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "archive/extract.hpp"
#include "audit/audit.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "config/matrix.hpp"
#include "plan/artifact.hpp"
#include "plan/measurements.hpp"

namespace cuship::manifest {

/// A file that was released beside the manifest.
struct Asset {
  std::string name;  ///< Never has a folder in it.
  std::uint64_t bytes = 0;
  std::string sha256;
};

struct Archive : Asset {
  bool companion = false;                   ///< It holds the runtime libraries, and unpacks over the others.
  std::vector<archive::HashedEntry> files;  ///< Its files and links.
  std::string extra;                        ///< Its name under `archives`, if it is one of those.
  std::string packed_sha256;                ///< Set if `after-pack` changed it: what it had before.
  std::string part;                         ///< The name of the part that it holds, if it is not the whole.
  std::string torch;                        ///< The version that a wheel was built against, if any.
};

struct Part : plan::Part {
  audit::Report coverage;  ///< Its own audit, with a row for each of its GPUs.
};

inline constexpr std::size_t most_changed_files = 100;

struct Source {
  std::optional<std::string> commit;  ///< Unset outside git, as is `dirty`.
  std::optional<bool> dirty;
  Strings changed;     ///< The first of the files that differed from the commit.
  std::string folder;  ///< Within the repository.
  std::string path;    ///< On the machine that built it.
};

struct Tool {
  std::string version;
  std::string path;    ///< Empty for a library.
  std::string commit;  ///< Only cuship itself has one.

  std::string text() const { return commit.empty() ? version : version + " (" + commit + ")"; }
};

struct RecordedStep {
  std::string name;
  Strings argv;
};

/// What the build saw of its CUDA compiles. With it, an audit of the release judges gates as the build did.
struct Compiles {
  audit::Provenance provenance;
  audit::Gates gates;  ///< Those of the source, without the declared ones.
};

struct Manifest {
  std::string project;
  std::string version;
  Source source;
  config::Variant variant;  ///< With its defaults, profile and toolkit resolved.
  std::map<std::string, Tool> tools;
  Strings cuda_flags;
  Environment environment;
  std::vector<RecordedStep> steps;
  int jobs = 1;
  std::vector<PhaseTime> timings;
  plan::CacheCounts cuda_cache;
  audit::Report coverage;
  Compiles compiles;
  std::vector<Archive> archives;
  std::vector<Part> parts;
  std::optional<Asset> sbom;
  std::vector<Asset> attachments;  ///< What `after-pack` made beside the archives.
  /// The stage before `before-pack` ran, if that changed it. A wheel's files are named WHEEL/FILE.
  std::vector<archive::HashedEntry> unsigned_files;

  /// The archives, the attachments and the list of bundled libraries.
  std::vector<Asset> assets() const;
};

/// The manifest as its file holds it. Whatever looks like a secret is withheld.
std::string to_json_text(const Manifest& manifest);

/// The manifests in `folder` that this user may read, by their file names, with their provenance. A fault
/// of the disk throws, since a release that went unseen would not be replaced whole.
std::map<std::string, Manifest> manifests_in(const fs::path& folder);

/// A command reads only the sections that it needs, so that a key or a verdict from a later cuship stops only
/// the commands that would have to understand it. Every section comes with the archives and the parts' GPUs.
struct Section {
  enum : unsigned {
    provenance = 1U << 0,  ///< How it was built: every member that the other sections do not name.
    variant = 1U << 1,
    coverage = 1U << 2,  ///< With the timings.
    compiles = 1U << 3,
  };
};

/// Throws an input error for anything that is not a manifest, or is of a newer schema.
Manifest read_manifest(const fs::path& file, unsigned sections);

/// Seconds by phase, and {"hits", "misses", "uncached"}, as both a manifest and `build --json` have them.
Json timings_json(const std::vector<PhaseTime>& timings);
Json cache_counts_json(const plan::CacheCounts& counts);

}  // namespace cuship::manifest
