#pragma once

#include <optional>
#include <string>

#include "base/version.hpp"
#include "cuda/platform.hpp"
#include "init/project_traits.hpp"
#include "init/setting.hpp"

namespace cuship::init {

struct StarterOptions {
  std::string source;  ///< The project's folder, from the matrix's.
  std::string schema;  ///< The JSON Schema, from the matrix's folder.
  std::string cuda = "host";
  std::optional<Version> found_cuda;   ///< Pinned in place of `host`, and left out of the variant's name.
  std::optional<std::string> profile;  ///< Unset: the built-in one that suits the project.
  Os os = Os::linux_os;
  Cpu cpu = Cpu::x64;
};

/// A short, commented matrix for the project, with no more than its name, its GPUs and its kind of build.
std::string starter_matrix(const ProjectTraits& traits, const StarterOptions& options);

/// The rest, for a project that cannot be tried. Each comment says that it is a guess.
Settings guessed_settings(const ProjectTraits& traits);

/// What `variant` lacks to be built with these libraries, and to load them on another machine.
Settings library_settings(const CudaLibraries& libraries, const config::Variant& variant);

/// schemas/matrix.schema.json
std::string matrix_schema();

}  // namespace cuship::init
