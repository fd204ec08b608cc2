#pragma once

// The verdict on gates. For each promised GPU that would run another architecture's code, each CUDA file is
// preprocessed for both. Where the texts differ, cicc's front end says whether the device code does.

#include "audit/gates/gates.hpp"
#include "audit/gates/memory.hpp"
#include "compiler/compile_commands.hpp"

namespace cuship::audit {

struct CudaFile {
  compiler::CompileCommand command;
  std::string name;  ///< As source_name() gives it.
  cuda::ArchList archs;
};

/// The nvcc commands among `commands`, each with the list that it asks for. `fallback` is for those that name
/// none.
std::vector<CudaFile> cuda_files_of(const std::vector<compiler::CompileCommand>& commands,
                                    const fs::path& source_root, const Environment& env,
                                    const cuda::ArchList& fallback);

struct ComparisonOptions {
  fs::path source_root;
  Environment env;
  int threads = 1;
  /// False where the build will compare again: a file that cannot be preprocessed yet then counts as having
  /// no gates, and not as having all that the quick search found.
  bool is_final = true;
  Memory memory;
};

/// Whether each of `gpus` runs code that each of `files` has for that very architecture. No gate can matter
/// then.
bool all_run_their_own_code(const std::vector<CudaFile>& files, const std::vector<int>& gpus);

/// Adds to `gates.compared` for each of `gpus`. With any GPU, its findings replace the quick search's. A gate
/// that is in `gates.compared` already is not confirmed again.
Gates compare_architectures(Gates gates, const std::vector<CudaFile>& files, const std::vector<int>& gpus,
                            const ComparisonOptions& options);

}  // namespace cuship::audit
