#pragma once

// The reader for each build system, and what they share.

#include "init/project_traits.hpp"

namespace cuship::init {

void read_cmake_project(const fs::path& folder, ProjectTraits& traits);
void read_make_project(const fs::path& folder, ProjectTraits& traits);
void read_autotools_project(const fs::path& folder, ProjectTraits& traits);
void read_meson_project(const fs::path& folder, ProjectTraits& traits);
void read_pip_project(const fs::path& folder, ProjectTraits& traits);
void read_cargo_project(const fs::path& folder, ProjectTraits& traits);
void read_go_project(const fs::path& folder, ProjectTraits& traits);

/// Whether pip would compile CUDA in `folder`, which a package that only depends on CUDA does not.
bool compiles_cuda_for_wheel(const fs::path& folder);

/// Whether the project's pyproject.toml or setup.py has scikit-build run its CMake files.
bool builds_wheel_with_cmake(const fs::path& folder);

/// Whether they build an extension with PyTorch's own tools.
bool builds_torch_extension(const fs::path& folder);
void note_meson_libraries(const fs::path& folder, CudaLibraries& found);

/// The value of `stage` that ships the built files whose names match `glob`.
std::string stage_built(const std::string& glob);

/// The project's own files of these names or extensions, nearest the top first.
std::vector<fs::path> build_files(const fs::path& top, const Strings& kinds);

/// All those files as one text, with continued lines joined and comments left out.
std::string script_text(const fs::path& top, const Strings& kinds, bool top_only = false);

/// Notes the library of the toolkit that one word of a link command names, if it names one.
void note_link_argument(const std::string& word, CudaLibraries& found);

/// The same for a word of a build file, which may also be a bare name, a CMake target or a variable.
void note_libraries(const std::string& word, CudaLibraries& found);

/// Notes every library of the toolkit that a Makefile, configure script or setup.py links.
void note_script_libraries(const std::string& script, CudaLibraries& found);

/// Notes the libraries whose headers the source includes, for some are used without being linked.
void note_included_libraries(const fs::path& top, CudaLibraries& found);

/// What the text of a source file includes, such as "nvtx3/nvToolsExt.h", whatever the conditions around it.
Strings includes_in(std::string_view text);
/// The name of the library of NVIDIA's that has a header of this name, or empty.
std::string library_of_include(const std::string& header);

/// Whether a variable or option is the one that turns CUDA on (true), like PROJECT_USE_CUDA, or off (false),
/// like NO_GPU. Nothing for any other, such as CUDA_FORCE_MMQ. `subject` is the word to look for.
std::optional<bool> switches_on(const std::string& name, const std::string& subject);
inline constexpr const char* switch_subjects[] = {"cuda", "gpu", "nvidia"};

/// The numbers of the targets that `text` names as sm_80 or compute_80.
std::set<int> archs_named_in(std::string_view text);

/// Whether `text` names a target such as sm_90a or 120f. Such code may compile for no other.
bool names_specific_arch(std::string_view text);

/// Whether a script's commands get their architectures from a variable that cuship sets, or must keep their
/// own.
bool chooses_archs_well(const std::string& script);

}  // namespace cuship::init
