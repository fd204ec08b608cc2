#pragma once

#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::monitor {

/// A library's header that gives megabytes of text to some CUDA files. nvcc reads a file once for the host
/// and once for each architecture, and no reuse of kernels saves that.
struct HeavyHeader {
  std::string name;  ///< As an #include would have it: "torch/extension.h".
  Strings files;     ///< Those that were compiled with it.
  double share = 0;  ///< The least of their texts that it gives.
  double seconds = 0;
};

/// The one whose files took longest, if there is any.
std::optional<HeavyHeader> find_heavy_header(const plan::CompilePlan& plan,
                                             const launcher::LauncherSettings& launcher,
                                             const std::vector<launcher::CompileRecord>& records);

/// "torch/extension.h is 80% of the text of k.cu, which took 2 min 05 s"
std::string to_string(const HeavyHeader& header);

}  // namespace cuship::monitor
