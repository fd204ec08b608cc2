#pragma once

// A fingerprint is the digest of the IR that cicc's front end makes of a text. It needs a run of its own,
// because asking one run for both the IR and the PTX changes the PTX.

#include "launcher/device_tool.hpp"

namespace cuship::launcher {

/// Whether the lines and file names of `text` may reach the PTX that `line` makes.
bool positions_count(const compiler::DeviceToolLine& line, std::string_view text);
/// The text that a fingerprint is taken of. Code that only moves keeps its place there, unless positions
/// count.
std::string normalised_text(std::string_view text, bool positions_count);

struct FrontEndRun {
  ProcessResult result;
  std::string fingerprint;  ///< Empty if cicc failed, or would not stop at the IR.
};

/// Runs `line` on `text` in place of its own, as far as the IR. That also writes the host's stubs.
FrontEndRun run_front_end(DeviceTool& tool, const compiler::DeviceToolLine& line, const std::string& text,
                          const fs::path& folder = {});

/// Why equal fingerprints may not mean equal PTX with this cicc and these options, if they may not. The first
/// call for them runs a short self-test, and the store keeps its verdict.
std::optional<std::string> doubt_about_fingerprints(DeviceTool& tool);

}  // namespace cuship::launcher
