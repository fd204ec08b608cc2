#include "config/yaml_edit.hpp"
#include "init/build_files.hpp"

namespace cuship::init {
namespace {

/// The text of the first `name = "text"` after `opening`.
std::string name_after(const std::string& text, std::string_view opening) {
  for (auto at = text.find("name", text.find(opening)); at != std::string::npos;
       at = text.find("name", at + 1)) {
    const auto open = text.find_first_not_of(" =", at + 4);
    if (open == std::string::npos || !contains(" \t\n(", text.substr(at - 1, 1)) ||
        !contains("\"'", text.substr(open, 1)))
      continue;
    return text.substr(open + 1, text.find(text[open], open + 1) - open - 1);
  }
  return {};
}

std::string python_build_text(const fs::path& folder) {
  return script_text(folder, {"pyproject.toml", "setup.py"}, true);
}

/// The first variable that the script reads whose name holds one of `words`, with the value that the script
/// compares it to.
std::optional<std::pair<std::string, std::string>> switch_named_like(const std::string& script,
                                                                     const Strings& words) {
  for (const std::string& line : split(script, "\n")) {
    if (!contains(line, "getenv") && !contains(line, "environ")) continue;
    const Strings pieces = split_exactly(replace_all(line, "'", "\""), '"');  // Every second one is a string.
    for (std::size_t i = 1; i < pieces.size(); i += 2) {
      if (std::ranges::none_of(words, [&](const std::string& word) { return contains(pieces[i], word); }))
        continue;
      for (std::size_t j = i + 2; j < pieces.size(); j += 2) {
        if (trim(pieces[j - 1]).ends_with("==")) return std::pair(pieces[i], pieces[j]);
      }
      return std::pair(pieces[i], "1");
    }
  }
  return std::nullopt;
}

/// Finds the variables that make a setup.py compile its kernels on a machine that releases them.
void note_switches(const std::string& script, const fs::path& folder, ProjectTraits& traits) {
  const auto need = [&](const Strings& words, const std::string& comment, const std::string& fault,
                        const std::string& fix) {
    if (const auto found = switch_named_like(script, words)) {
      traits.switches[found->first] = {found->second, comment};
    } else {
      traits.findings.push_back({"build-skips-cuda", fault, fix, {to_text(folder / "setup.py")}});
    }
  };
  if (contains(script, "bdist_wheel") && contains(script, ".whl") &&
      (contains(script, "urlretrieve") || contains(script, "urlopen") || contains(script, "requests.get"))) {
    need({"FORCE_BUILD", "FORCE_COMPILE", "FROM_SOURCE"}, "or setup.py downloads a published wheel",
         "it seems to download a published wheel in place of building one",
         "if a variable stops that, set it under `env`");
  }
  if (contains(script, "torch.cuda.is_available()")) {
    need({"FORCE_CUDA", "FORCE_GPU"}, "or setup.py leaves CUDA out where there is no GPU",
         "it asks whether the building machine has a GPU, and may leave its kernels out where there is none",
         "have it go by CUDA_HOME, or build on a machine with a GPU");
  }
}

Strings torch_requirements_in(const std::string& text) {
  Strings found = split(text, "\"'\n");
  std::erase_if(found, [](const std::string& piece) {
    return !piece.starts_with("torch") || piece.find_first_of("<>=~") != piece.find_first_not_of(' ', 5) ||
           contains(piece, ";") || piece.find_first_of("0123456789") == std::string::npos;
  });
  return found;
}

/// Some projects keep a file such as pyproject_cuda.toml, which their release copies into place.
void note_other_pyproject(const fs::path& folder, ProjectTraits& traits) {
  for (const fs::path& file : build_files(folder, {".toml"})) {
    const std::string name = to_text(file.filename());
    if (file.parent_path() != folder || !contains(name, "pyproject") ||
        (!contains(name, "cuda") && !contains(name, "gpu")))
      continue;
    traits.findings.push_back({"other-build-system",
                               "pip reads only pyproject.toml, and this file seems to be the one for CUDA",
                               "to build with it, give the variant `command: [" +
                                   config::yaml_flow(config::yaml_list({"cp", name, "pyproject.toml"})) +
                                   R"(, [pip, wheel, ., --no-deps, -w, "${CUSHIP_STAGE}"]]`)",
                               {to_text(file)}});
  }
}

}  // namespace

bool compiles_cuda_for_wheel(const fs::path& folder) {
  const std::string script = lower(script_text(folder, {"setup.py"}, true));
  if (contains(script, "nvcc") || contains(script, ".cu") || builds_torch_extension(folder)) return true;
  const std::string text = replace_all(lower(python_build_text(folder)), "_", "-");
  const bool compiles =
      std::ranges::any_of(Strings{"scikit-build", "skbuild", "mesonpy", "maturin", "cmake", "backend-path"},
                          [&](const std::string& sign) { return contains(text, sign); });
  return compiles &&
         (contains(text + lower(script_text(folder, {"CMakeLists.txt", "meson.build"})), "cuda") ||
          !build_files(folder, {".cu"}).empty());
}

bool builds_wheel_with_cmake(const fs::path& folder) {
  const std::string text = replace_all(python_build_text(folder), "_", "-");
  return fs::exists(folder / "CMakeLists.txt") &&
         (contains(text, "scikit-build") || contains(text, "skbuild"));
}

bool builds_torch_extension(const fs::path& folder) {
  const std::string text = python_build_text(folder);
  return contains(text, "CUDAExtension") || contains(text, "cpp_extension");
}

void read_pip_project(const fs::path& folder, ProjectTraits& traits) {
  const std::string text = python_build_text(folder);
  if (builds_wheel_with_cmake(folder)) read_cmake_project(folder, traits);
  if (contains(text, "mesonpy")) note_meson_libraries(folder, traits.libraries);
  traits.stage.clear();
  traits.name = name_after(text, "[project]");
  if (traits.name.empty()) traits.name = name_after(text, "setup(");
  note_script_libraries(text, traits.libraries);
  traits.uses_pytorch = builds_torch_extension(folder);
  traits.torch_requirements = torch_requirements_in(text);
  note_switches(script_text(folder, {"setup.py"}, true), folder, traits);
  note_other_pyproject(folder, traits);
  if (traits.uses_cmake) return;
  // PyTorch and CMake read the list themselves, unless the script gives flags of its own.
  const bool delegates = (traits.uses_pytorch || fs::exists(folder / "CMakeLists.txt")) &&
                         !contains(text, "-gencode") && !contains(text, "-arch=");
  traits.fixes_archs = !delegates && !chooses_archs_well(text);
}

}  // namespace cuship::init
