#pragma once

// What a project's compile commands add to an audit.

#include "audit/audit.hpp"
#include "audit/gates/comparison.hpp"

namespace cuship::audit {

/// The marks of the modules that compiles have put in `file`. None if it cannot be read.
Strings marks_in(const fs::path& file);

/// Those of `marks` that are in NVIDIA's static libraries in `folders`.
std::set<std::string> marks_of_nvidia_among(std::set<std::string> marks,
                                            const std::vector<fs::path>& folders);

/// Reads the object of each file that has been compiled.
Origins origins_of(const std::vector<CudaFile>& files);

/// Adds to the request's file_archs each file that has neither the request's list nor a declared one.
void add_other_lists(Request& request, const std::vector<CudaFile>& files, bool required);

/// native-cpu, if any of `commands` suits its code to the machine that runs it.
Findings check_native_cpu(const std::vector<compiler::CompileCommand>& commands);

/// As suggest(), but it compares the files for each list that it comes to, and goes on until a list holds.
Suggestion suggest_for_sources(Request request, bool allow_jit, std::vector<CudaFile> files,
                               const ComparisonOptions& options);

/// The architectures of `asked` that the project turned into a suffixed form, as ggml turns 120 into 120a.
std::vector<cuda::Arch> rewritten_archs(const cuda::ArchList& asked, const cuda::ArchList& compiled);

}  // namespace cuship::audit
