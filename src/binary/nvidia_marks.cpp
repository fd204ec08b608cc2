#include "binary/nvidia_marks.hpp"

#include "base/library_name.hpp"
#include "cuda/libraries.hpp"

namespace cuship::binary {

bool is_nvidia_archive(std::string_view name) {
  const cuda::LibraryFile* library = cuda::find_library_file(name);
  if (library == nullptr || library->is_drivers()) return false;
  const std::string stem = LibraryName(name).stem;
  const Strings cudnn_parts = {"adv", "cnn", "engines", "graph", "heuristic", "ops"};
  if (stem.starts_with("cudnn_") && !has(cudnn_parts, split_exactly(stem, '_').at(1))) return false;
  const std::string file = lower(name.substr(name.find_last_of("/\\") + 1));
  const std::string ending = file.substr(0, file.rfind('.')).substr(file.find(stem) + stem.size());
  return stem == "cudadevrt" || ending == "_static" || ending == "_static_nocallback" ||
         glob_match("_static_v?", ending);
}

bool is_made_by_nvidia(const Binary& binary, std::string_view resources) {
  using namespace std::string_view_literals;
  if (binary.role != Role::shared_library) return false;
  // The first version is only the soname again, in anyone's library.
  for (std::size_t i = 1; i < binary.versions_defined.size(); ++i) {
    if (cuda::find_library_file(binary.versions_defined[i]) != nullptr) return true;
  }
  const cuda::LibraryFile* named = cuda::find_library_file(binary.soname);
  if (named == nullptr) return false;
  return named->stem == "nccl" ? binary.defines("ncclGetUniqueId")
                               : contains(resources, "N\0V\0I\0D\0I\0A\0"sv);
}

Strings parts_opened_by_name(std::string_view soname, std::string_view bytes) {
  const cuda::LibraryFile* library = cuda::find_library_file(soname);
  if (library == nullptr || library->opens.empty()) return {};
  const std::string_view glob = library->opens;
  Strings stems;
  const std::string lead =
      (soname.starts_with("lib") ? "lib" : "") + std::string(glob.substr(0, glob.size() - 1));
  for (std::size_t at = 0; glob.ends_with('*') && (at = bytes.find(lead, at)) != std::string_view::npos;
       ++at) {
    const std::string_view name = bytes.substr(at, 64);
    const std::string stem = LibraryName(name.substr(0, name.find('\0'))).stem;
    if (!stem.empty() && !contains(stem, "%") && !has(stems, stem)) stems.push_back(stem);
  }
  return stems.empty() ? Strings{std::string(glob)} : stems;
}

}  // namespace cuship::binary
