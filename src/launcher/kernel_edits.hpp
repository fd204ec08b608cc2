#pragma once

// A guess at whether an edit changes a file's kernels, from its two preprocessed texts. It only decides
// whether a fingerprint is worth its time, so a wrong guess costs time and never gives wrong code. Nothing
// here touches the disk.

#include <string_view>

namespace cuship::launcher {

/// True if the edit changes or removes a declaration that a kernel names, directly or through others, or
/// changes which kernels there are.
bool edit_seems_to_change_kernels(std::string_view before, std::string_view after);

}  // namespace cuship::launcher
