#pragma once

// cicc is a front end and then an optimiser, which on a heavy file takes several times as long. The stand-in
// skips both when it has seen the text before, or one that differs only in its positions.
//
// Where the optimiser outweighs the front end, it also keeps the text beside the PTX. After an edit that
// seems to leave the kernels alone, it takes the fingerprints of both texts. If they are equal, the optimiser
// would make the same PTX again. So a cold build, a light file and an edit to a kernel pay for no
// fingerprint.

#include "launcher/device_tool.hpp"

namespace cuship::launcher {

ProcessResult stand_in_for_cicc(DeviceTool& tool);

}  // namespace cuship::launcher
