#pragma once

// The first two steps of nvcc's work on one CUDA file for one architecture: the preprocessor, and cicc's
// front end. Their commands are the ones that `nvcc --dryrun` prints. In Clang's CUDA mode, Clang does both.

#include <optional>
#include <string>

#include "audit/gates/source_set.hpp"
#include "base/process.hpp"
#include "cuda/arch.hpp"

namespace cuship::audit {

class DevicePass {
 public:
  /// `unit` has one source. `listed` are the architectures that it is really compiled for, which it can see
  /// in __CUDA_ARCH_LIST__. If the toolkit lacks `arch`, only __CUDA_ARCH__ is set to it.
  /// Throws a check error if the compiler refuses the file's flags.
  DevicePass(const CompileGroup& unit, const cuda::ArchList& listed, cuda::Arch arch, const Environment& env);

  /// The text, with its macro definitions. An #error is no failure, since it changes no code. Throws an input
  /// error if the preprocessor stops, as it does at a header that does not exist.
  std::string preprocess() const;

  /// Tells this front end and its options from any other.
  std::string front_end_identity() const;
  /// Whether two texts give the same IR. Nothing if the front end refuses either.
  std::optional<bool> have_same_ir(const std::string& one, const std::string& other) const;

 private:
  bool read_commands(const CompileGroup& unit, cuda::Arch arch);
  bool make_clangs_commands(const CompileGroup& unit, cuda::Arch arch);
  /// The front end's command that turns `text.ii` in `folder` into `ir`.
  Command writing_ir_in(const fs::path& folder) const;
  void define(const std::string& macro, const std::string& value);

  Command preprocessor_;
  Command front_end_;
  bool is_clangs_;
  std::string clang_version_;
  std::string driver_errors_;
};

/// The line of a compiler's output that says what went wrong.
std::string complaint_in(const ProcessResult& result);

}  // namespace cuship::audit
