#include "audit/loader/dependencies.hpp"

#include <fmt/format.h>

#include "base/library_name.hpp"
#include "cuda/libraries.hpp"

namespace cuship::audit {
namespace {

using cuda::packaged_cuda_majors;

bool has_stem(std::string_view globs, const std::string& stem) {
  return std::ranges::any_of(split(lower(globs), " "),
                             [&](const std::string& glob) { return glob_match(glob, stem); });
}

/// The row of the table for one of NVIDIA's libraries, if pip and conda have a package of it.
const cuda::Library* packaged_library_of(const std::string& library) {
  const cuda::LibraryFile* file = cuda::find_library_file(library);
  return file == nullptr || file->library->pip_name.empty() ? nullptr : file->library;
}

bool is_in_toolkit(const cuda::Library& row) { return row.origin == cuda::Library::Origin::toolkit; }

std::string pip_name_for(const cuda::Library& row, int cuda) {
  return is_in_toolkit(row) && cuda >= 13 ? std::string(row.pip_name)
                                          : fmt::format("{}-cu{}", row.pip_name, cuda);
}

std::string folder_for(const Package& package, const cuda::Library& row, int cuda) {
  if (!package.is_wheel()) return "lib";
  return fmt::format("{}/{}", site_packages,
                     is_in_toolkit(row) && cuda >= 13 ? "nvidia/cu13/lib" : row.pip_folder);
}

bool names_package(const Package& package, const Requirement& requirement, const cuda::Library& row,
                   int cuda) {
  return package.is_wheel() ? requirement.name == pip_name_for(row, cuda)
                            : has(split(row.conda_names, " "), requirement.name);
}

/// Whether `requirement` installs the row's build for this CUDA, itself or through another package.
bool brings(const Package& package, const Requirement& requirement, const cuda::Library& row, int cuda) {
  const bool is_whole_toolkit =
      package.is_wheel()
          ? requirement.name == "cuda-toolkit" &&
                (has(requirement.extras, "all") || has(requirement.extras, row.name))
          : has(split("cudatoolkit cuda cuda-toolkit cuda-runtime cuda-libraries", " "), requirement.name);
  return names_package(package, requirement, row, cuda) ||
         (is_in_toolkit(row) && is_whole_toolkit && requirement.admits({{cuda}})) ||
         std::ranges::any_of(split(row.required_by, " "), [&](const std::string& name) {
           return brings(package, requirement, cuda::find_library(name), cuda);
         });
}

bool has_soname(const cuda::Library& row, std::size_t cuda_index, int number) {
  return number == 0 || row.sonames.at(cuda_index) == 0 || row.sonames.at(cuda_index) == number;
}

Supply supply_from_nvidia(const Package& package, const cuda::Library& row, const std::string& library) {
  const int number = LibraryName(library).major_version();
  // Most packages' versions start with their soname's number.
  const bool version_tells = number > 1;
  Supply installed{Supply::Kind::installed};
  Supply other;
  for (const Requirement& requirement : package.requirements) {
    for (std::size_t i = 0; i < packaged_cuda_majors.size(); ++i) {
      const int cuda = packaged_cuda_majors.at(i);
      if (!brings(package, requirement, row, cuda)) continue;
      const bool is_named = names_package(package, requirement, row, cuda);
      if (has_soname(row, i, number) && !(is_named && version_tells && !requirement.admits({{number}}))) {
        installed.requirement = requirement.name;
        installed.folders.push_back(folder_for(package, row, cuda));
      } else if (!requirement.optional) {
        other = {Supply::Kind::other_version, requirement.name + requirement.versions};
      }
    }
  }
  return installed.folders.empty() ? other : installed;
}

/// Importing PyTorch loads its own libraries and those of NVIDIA that it uses. Its package for conda does
/// too.
bool is_loaded_by_torch(const Requirement& requirement, const std::string& stem, const cuda::Library* row) {
  return has(Strings{"torch", "pytorch", "libtorch"}, requirement.name) &&
         has_stem(row != nullptr ? row->loaded_by_torch : "torch* c10* caffe2* shm gomp", stem);
}

/// "png" for libpng and png16, and "yamlcpp" for yaml-cpp.
std::string core_of_name(const std::string& name) {
  std::string core = name.substr(name.starts_with("lib") ? 3 : 0);
  std::erase_if(core, [](char c) { return !is_letter_or_digit(c); });
  return core.substr(0, core.find_last_not_of("0123456789") + 1);
}

/// A conda package has libraries whose names are like its own: libpng has libpng16, and openmpi has libmpi.
bool has_like_name(const Requirement& requirement, const std::string& stem) {
  const std::string package = core_of_name(requirement.name);
  const std::string library = core_of_name(stem);
  return std::min(package.size(), library.size()) >= 3 &&
         (library.starts_with(package) || package.starts_with(library) || package.ends_with(library));
}

/// librmm-cu12 has librmm.so, and whatever else a RUNPATH looks for in its folder.
bool seems_to_have(const Requirement& requirement, const std::string& stem, const Strings& search_path) {
  std::string name = replace_all(requirement.name, "-", "_");
  if (glob_match("*_cu??", name)) name.resize(name.size() - 5);
  if (name == stem || name == "lib" + stem || (name == "python" && stem.starts_with("python3"))) return true;
  if (stem == "gomp" && (name.starts_with("libgcc") || name == "_openmp_mutex")) return true;
  return std::ranges::any_of(search_path, [&](const std::string& entry) {
    return entry.starts_with('$') && contains(lower(entry) + "/", "../" + name + "/");
  });
}

}  // namespace

Supply supply_of(const Package& package, const std::string& library, const Strings& search_path) {
  const std::string stem = LibraryName(library).stem;
  const cuda::Library* row = packaged_library_of(library);
  for (const Requirement& requirement : package.requirements) {
    if (is_loaded_by_torch(requirement, stem, row) ||
        (row == nullptr && (seems_to_have(requirement, stem, search_path) ||
                            (!package.is_wheel() && has_like_name(requirement, stem)))))
      return {Supply::Kind::declared, requirement.name};
  }
  return row == nullptr ? Supply{} : supply_from_nvidia(package, *row, library);
}

Strings requirements_of_unknown_content(const Package& package, const Strings& needed) {
  Strings names;
  for (const Requirement& requirement : package.requirements) {
    const auto is_its = [&](const std::string& library) {
      return has_like_name(requirement, LibraryName(library).stem);
    };
    const auto is_nvidias = [&](const cuda::Library& row) {
      return has(split(row.conda_names, " "), requirement.name);
    };
    if (!has_stem("_* cuda* libgcc* libstdcxx* libzlib python python_abi numpy", requirement.name) &&
        std::ranges::none_of(needed, is_its) && std::ranges::none_of(cuda::library_table, is_nvidias))
      names.push_back(requirement.name);
  }
  return names;
}

std::vector<Supply> possible_supplies(const Package& package, const std::string& library) {
  const cuda::Library* row = packaged_library_of(library);
  std::vector<Supply> supplies;
  for (std::size_t i = 0; row != nullptr && i < packaged_cuda_majors.size(); ++i) {
    if (!has_soname(*row, i, LibraryName(library).major_version())) continue;
    const int cuda = packaged_cuda_majors.at(i);
    supplies.push_back({Supply::Kind::installed,
                        package.is_wheel() ? pip_name_for(*row, cuda) : split(row->conda_names, " ")[0],
                        {folder_for(package, *row, cuda)},
                        cuda});
  }
  return supplies;
}

bool aims_at_package_of(const std::string& library, const std::string& entry) {
  const cuda::Library* row = packaged_library_of(library);
  return row != nullptr && (contains(entry, row->pip_folder) || contains(entry, "nvidia/cu13/lib"));
}

}  // namespace cuship::audit
