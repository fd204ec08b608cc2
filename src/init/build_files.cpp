#include "init/build_files.hpp"

#include <set>

#include "config/yaml.hpp"
#include "cuda/arch.hpp"
#include "cuda/libraries.hpp"

namespace cuship::init {
namespace {

/// Other people's code, and code that a release does not build.
bool is_side_folder(const fs::path& folder) {
  const Strings names = {"third_party", "third-party", "thirdparty",   "3rdparty", "external", "extern",
                         "vendor",      "deps",        "node_modules", "test",     "tests",    "examples",
                         "samples",     "bench",       "benchmarks",   "docs"};
  const std::string name = lower(to_text(folder.filename()));
  std::error_code unreadable;
  return name.starts_with('.') || has(names, name) || fs::exists(folder / "CMakeCache.txt", unreadable) ||
         fs::exists(folder / "pyvenv.cfg", unreadable);
}

void note_linked(const std::string& name, bool is_static, CudaLibraries& found) {
  const cuda::Library* library = cuda::library_linked_as(name);
  if (library == nullptr) return;
  if (library->name != "cudart" && !has(found.linked, library->name))
    found.linked.emplace_back(library->name);
  // NVML comes with the driver, and NVTX is only headers.
  found.links_shared |= !is_static && library->name != "nvml" && library->name != "nvtx";
}

}  // namespace

std::vector<fs::path> build_files(const fs::path& top, const Strings& kinds) {
  std::set<std::pair<int, fs::path>> found;
  fs::recursive_directory_iterator walk(top, fs::directory_options::skip_permission_denied);
  for (; walk != fs::recursive_directory_iterator(); ++walk) {
    const fs::path& path = walk->path();
    std::error_code broken;
    if (walk->is_directory(broken) && is_side_folder(path)) walk.disable_recursion_pending();
    if (walk->is_regular_file(broken) &&
        (has(kinds, to_text(path.filename())) || has(kinds, to_text(path.extension())))) {
      found.emplace(walk.depth(), path);
    }
  }
  std::vector<fs::path> files;
  files.reserve(found.size());
  for (const auto& [depth, path] : found) files.push_back(path);
  return files;
}

std::string script_text(const fs::path& top, const Strings& kinds, bool top_only) {
  std::string text;
  for (const fs::path& file : build_files(top, kinds)) {
    if (top_only && file.parent_path() != top) continue;
    const std::string joined = replace_all(replace_all(read_file(file), "\r", ""), "\\\n", " ");
    for (const std::string& line : split_exactly(joined, '\n')) text += "\n" + line.substr(0, line.find('#'));
  }
  return text;
}

void note_link_argument(const std::string& word, CudaLibraries& found) {
  const std::string file = word.substr(word.find_last_of("/\\") + 1);
  const bool is_static = contains(file, "_static") || file.ends_with(".a");
  if (word.starts_with("-l")) {
    note_linked(word.substr(2), is_static, found);
  } else if (contains(file, ".so") || file.ends_with(".a") || file.ends_with(".lib")) {
    const std::string stem = file.substr(0, file.find('.'));
    note_linked(stem.substr(stem.starts_with("lib") ? 3 : 0), is_static, found);
  }
}

void note_libraries(const std::string& word, CudaLibraries& found) {
  const std::string text = lower(word);
  const bool is_static = contains(text, "static");
  if (const auto target = text.find("cuda::"); target != std::string::npos) {
    note_linked(text.substr(target + 6, text.find_first_of(">;", target) - target - 6), is_static, found);
  } else if (text.starts_with("${") && contains(text, "_lib")) {
    note_linked(text.substr(text.starts_with("${cuda_") ? 7 : 2), is_static, found);
  } else if (text.starts_with("-l")) {
    note_link_argument(word, found);
  } else if (!contains(text, "_") && !text.starts_with("lib")) {
    note_linked(text, false, found);
  }
}

void note_script_libraries(const std::string& script, CudaLibraries& found) {
  for (const std::string& word : split(script, " \t\n\"'[],=")) note_libraries(word, found);
}

void note_included_libraries(const fs::path& top, CudaLibraries& found) {
  for (const fs::path& file : build_files(top, {".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp"})) {
    const std::string text = read_file(file);
    Strings names;
    for (const std::string& header : includes_in(text)) {
      // These headers of PyTorch's include those of three libraries.
      if (header.starts_with("ATen/cuda/CUDAContext") || header == "ATen/cuda/Exceptions.h" ||
          header == "ATen/cuda/CUDABlas.h")
        names.insert(names.end(), {"cublas", "cusolver", "cusparse"});
      if (!fs::exists(file.parent_path() / to_path(header))) names.push_back(library_of_include(header));
    }
    for (const std::string& name : names) {
      if (!name.empty() && !has(found.included, name)) found.included.push_back(name);
    }
  }
}

Strings includes_in(std::string_view text) {
  Strings headers;
  for (const std::string& line : split(text, "\n")) {
    if (!line.starts_with('#') || !trim(std::string_view(line).substr(1)).starts_with("include")) continue;
    const Strings pieces = split(line, "<>\"");
    if (pieces.size() > 1 && pieces[1].size() < 200) headers.push_back(pieces[1]);
  }
  return headers;
}

std::string library_of_include(const std::string& header) {
  for (const cuda::Library& library : cuda::library_table) {
    if (!library.header_prefix.empty() && header.starts_with(library.header_prefix))
      return std::string(library.name);
  }
  return {};
}

std::string stage_built(const std::string& glob) { return "{built: " + config::yaml_scalar(glob) + "}"; }

std::optional<bool> switches_on(const std::string& name, const std::string& subject) {
  Strings words = split(lower(name), "_-");
  if (std::erase(words, subject) != 1) return std::nullopt;
  const auto negatives = std::erase_if(words, [](const std::string& word) {
    return has(Strings{"no", "disable", "without"}, word);
  });
  std::erase_if(words, [](const std::string& word) {
    return has(Strings{"use", "with", "enable", "enabled", "build", "support", "backend"}, word);
  });
  // What is left can only be the project's own prefix.
  const bool prefix_only = words.empty() || (words.size() == 1 && lower(name).starts_with(words[0]) &&
                                             words[0] != "have" && words[0] != "has");
  if (!prefix_only) return std::nullopt;
  return negatives == 0;
}

std::set<int> archs_named_in(std::string_view text) {
  std::set<int> archs;
  for (const std::string& word : split(text, " \t\n;,=[]\"'()\\")) {
    const bool is_target = word.starts_with("sm_") || word.starts_with("compute_");
    if (const auto arch = is_target ? cuda::parse_arch(word.substr(word.find('_') + 1)) : std::nullopt)
      archs.insert(arch->number);
  }
  return archs;
}

bool names_specific_arch(std::string_view text) {
  const Strings words = split(text, " \t\n;,=_-[]\"'()");
  return std::any_of(words.begin(), words.end(), [](const std::string& word) {
    const auto arch = cuda::parse_arch(word);
    return arch && arch->number >= 90 && arch->suffix != cuda::Suffix::none;
  });
}

bool chooses_archs_well(const std::string& script) {
  return contains(script, "NVCC_GENCODE") || contains(script, "CUDAARCHS") ||
         contains(script, "TORCH_CUDA_ARCH_LIST") || names_specific_arch(script);
}

}  // namespace cuship::init
