#pragma once

// The questions that compare_architectures() asks of one CUDA file.

#include "audit/gates/comparison.hpp"
#include "audit/gates/device_pass.hpp"
#include "audit/gates/text_difference.hpp"

namespace cuship::audit {

/// It preprocesses the file once for each architecture that it is asked about.
class FileComparison {
 public:
  FileComparison(const CudaFile& file, const ComparisonOptions& options, Watching& watching);

  /// Where the two texts differ. Throws as DevicePass does.
  TextDifference difference(const Substitution& substitution);
  /// Whether the certain gates, or the suspected ones, change the IR. True also if there is no IR to compare.
  bool code_differs(const Substitution& substitution, bool suspected);
  /// Gives each of `gates` its sides: the oldest architecture from which on it is as for the GPU's own.
  void find_edges(const Substitution& substitution, std::vector<Gate>& gates);

 private:
  const DevicePass& pass(cuda::Arch arch);
  const UnitText& text(cuda::Arch arch);

  const CudaFile& file_;
  const ComparisonOptions& options_;
  Watching& watching_;
  CompileGroup unit_;
  std::map<cuda::Arch, DevicePass> passes_;
  std::map<cuda::Arch, UnitText> texts_;
};

}  // namespace cuship::audit
