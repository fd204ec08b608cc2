#pragma once

// What a project's build files say, when they are read and not run.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "base/system.hpp"

namespace cuship::init {

/// NVIDIA's libraries, by their names in `cuda-libraries`.
struct CudaLibraries {
  Strings linked;
  Strings included;           ///< Those whose headers the source includes.
  bool links_shared = false;  ///< One of them, or the runtime, is linked as a shared library.

  /// Those linked or included.
  Strings all() const;
};

struct ProjectTraits {
  fs::path folder;                ///< The one that its build starts in.
  std::string system;             ///< cmake, pip, meson, autotools, make, cargo or go
  Strings other_systems;          ///< Those that the folder also has files for.
  std::string name;               ///< Fit for a file name.
  std::string profile = "broad";  ///< The built-in one that suits it.
  std::vector<Strings> commands;  ///< In place of CMake.
  bool uses_cmake = false;        ///< By itself, or through pip.
  bool uses_pytorch = false;
  Strings torch_requirements;  ///< Such as "torch>=2.4", wherever its Python files have one.
  std::string python;          ///< With `torch`, the versions to build a PyTorch extension for.
  std::string torch;
  Findings findings;
  std::set<int> own_archs;  ///< Those that its build files name for nvcc.
  std::string stage;        ///< If it does not install, the value of `stage`.

  // Guesses. Trials put them to the test.
  Environment cuda_switch;    ///< The build system's options that turn CUDA on.
  std::string arch_variable;  ///< The one that it takes its list from.
  std::string arch_spelling;
  bool fixes_archs = false;   ///< It gives nvcc architectures of its own, or none.
  std::string native_option;  ///< One that is on by default and tunes for the building machine's CPU.
  /// Variables without which setup.py would not compile its kernels, each with its value and what it does.
  std::map<std::string, std::pair<std::string, std::string>> switches;
  CudaLibraries libraries;

  // Further leads for trials.
  Strings settable;              ///< CMake variables that are declared, or tested and never assigned.
  bool has_cuda_choice = false;  ///< The word cuda is an argument somewhere, as in a list of backends.
  Strings cuda_goals;            ///< A Makefile's goals whose names speak of CUDA.
  Environment
      driver_variables;  ///< Those that find_library() fills with a library of the driver, and its file.
};

struct ProjectPlace {
  fs::path folder;
  std::string system;
};

/// The ways to build what lies at `top` or below it, with `system` if that is given. The likeliest to compile
/// CUDA comes first. Throws an input error if there is none.
std::vector<ProjectPlace> find_projects(const fs::path& top, const std::string& system = {});

/// Reads the files of `place`, which is one of `all` that were found.
ProjectTraits read_project_traits(const fs::path& top, const ProjectPlace& place,
                                  const std::vector<ProjectPlace>& all);

/// The leads for a matrix that exists, whose variant builds `folder` with `commands`, or else with CMake.
ProjectTraits read_leads(const fs::path& folder, const std::vector<Strings>& commands);

}  // namespace cuship::init
