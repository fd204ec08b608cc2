#pragma once

// What `cuship init` knows about a project.

#include <string>
#include <vector>

#include <map>
#include <set>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "base/system.hpp"
#include "cuda/arch_spelling.hpp"

namespace cuship::init {

/// How the project is given the pinned list, besides CMAKE_CUDA_ARCHITECTURES.
struct ListChoice {
  std::string variable;
  cuda::ArchSpelling spelling;
  bool force = false;

  bool operator==(const ListChoice&) const = default;
};

/// The settings that a trial can show to be wrong.
struct Choices {
  Environment cuda_switch;  ///< The CMake options that turn CUDA on.
  Strings turned_off;       ///< Options for tests and examples, with which it does not configure.
  ListChoice list;

  bool operator==(const Choices&) const = default;
};

struct ProjectTraits {
  std::string system;     ///< cmake, pip, meson, autotools or make
  Strings other_systems;  ///< Those that the project also has files for.
  std::string name;       ///< Fit for a file name.
  Choices choices;
  std::string native_option;      ///< One that is on by default and tunes for the building machine's CPU.
  std::string profile = "broad";  ///< The built-in one that suits it.
  std::vector<Strings> commands;  ///< In place of CMake.
  bool uses_cmake = false;        ///< By itself, or through pip.
  bool uses_pytorch = false;
  Strings torch_requirements;  ///< Such as "torch>=2.4", wherever its Python files have one.
  std::string python;          ///< With `torch`, the versions to build a PyTorch extension for.
  std::string torch;
  /// Variables without which setup.py would not compile its kernels, each with its value and what it does.
  std::map<std::string, std::pair<std::string, std::string>> switches;
  Findings findings;
  std::set<int> own_archs;  ///< Those that its build files name for nvcc.
  std::string built;        ///< If it does not install, a pattern for the names of what to ship.
  Strings linked;           ///< Libraries of the toolkit, such as cublas.
  Strings included;         ///< Those whose headers the source includes.
  bool links_cuda = false;  ///< It links a shared library of the toolkit, the runtime included.

  // Leads for trials.
  std::string likely_arch_variable;
  Strings settable;              ///< CMake variables that are declared, or tested and never assigned.
  bool has_cuda_choice = false;  ///< The word cuda is an argument somewhere, as in a list of backends.

  /// Those linked or included.
  Strings libraries() const;
};

/// Reads, without running them, the files of `system`, or else of the first that the project has. Throws an
/// input error if it has none.
ProjectTraits read_project_traits(const fs::path& folder, const std::string& system = {});

}  // namespace cuship::init
