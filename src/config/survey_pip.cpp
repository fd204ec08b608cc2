#include "config/survey_parts.hpp"

namespace cuship::config {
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

}  // namespace

void survey_pip(const fs::path& folder, Survey& survey) {
  const std::string text = script_text(folder, {"pyproject.toml", "setup.py"}, true);
  survey.name = name_after(text, "[project]");
  if (survey.name.empty()) survey.name = name_after(text, "setup(");
  for (const std::string& word : split(text, " \t\n\"'[],=")) note_libraries(word, survey);
  // Nothing can be bundled into a finished wheel. Its users get these from NVIDIA's own.
  const bool torch = contains(text, "CUDAExtension") || contains(text, "cpp_extension");
  if (survey.links_cuda || torch) survey.external = {"libcudart.so*"};
  for (const std::string& library : survey.libraries) survey.external.push_back("lib" + library + "*.so*");
  survey.links_cuda = false;

  Strings pip = {on_windows ? "python" : "python3",
                 "-m",
                 "pip",
                 "wheel",
                 ".",
                 "--no-deps",
                 "--wheel-dir",
                 "${CUSHIP_STAGE}"};
  if (torch) {
    pip.emplace_back("--no-build-isolation");  // It must be built against the PyTorch that is installed.
    survey.external.insert(survey.external.end(), {"libtorch*.so", "libc10*.so"});
  }
  survey.commands = {pip};
  // PyTorch and CMake read the list themselves, unless the script gives flags of its own.
  const bool delegates = (torch || fs::exists(folder / "CMakeLists.txt")) && !contains(text, "-gencode") &&
                         !contains(text, "-arch=");
  survey.force_archs = !delegates && !chooses_archs_well(text);
}

}  // namespace cuship::config
