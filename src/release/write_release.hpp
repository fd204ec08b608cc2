#pragma once

#include "manifest/manifest.hpp"
#include "package/bundle.hpp"
#include "package/pack.hpp"
#include "release/kept_wheels.hpp"

namespace cuship::release {

struct WrittenRelease {
  manifest::Manifest manifest;
  std::vector<archive::Written> archives;
  Findings findings;
};

/// Moves the packed files and their attachments to the output folder, and writes the list of bundled
/// libraries, SHA256SUMS and `manifest`, to which it adds those files. If it throws, the earlier
/// release is whole.
WrittenRelease write_release(const plan::Plan& plan, const std::vector<package::PackedFile>& packed,
                             const std::vector<archive::Written>& attachments, const package::Bundle& bundle,
                             const std::optional<KeptWheels>& kept, manifest::Manifest manifest);

/// An error if `changed` files make this build dirty, and it would replace a clean release. write_release()
/// checks that too.
Findings check_keeps_clean_release(const plan::Plan& plan, const Strings& changed);

}  // namespace cuship::release
