#include "init/build_files.hpp"

namespace cuship::init {
namespace {

/// The arguments of each call of `function`, as words without quotes or punctuation.
std::vector<Strings> meson_calls(const std::string& text, const std::string& function) {
  std::vector<Strings> calls;
  const std::string opening = function + "(";
  for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
    if (at > 0 && (is_letter_or_digit(text[at - 1]) || text[at - 1] == '_')) continue;
    const std::size_t start = at + opening.size();
    std::size_t end = start;
    for (int depth = 1; end < text.size() && (depth -= text[end] == ')' ? 1 : 0) > 0; ++end)
      depth += text[end] == '(' ? 1 : 0;
    Strings words = split(text.substr(start, end - start), " \t\n'[],:");
    if (!words.empty()) calls.push_back(std::move(words));
  }
  return calls;
}

/// The option that turns CUDA on, with its value. Empty if there is none.
Environment meson_switch(const std::string& options) {
  for (const Strings& words : meson_calls(options, "option")) {
    if (has(words, "choices") && has(words, "cuda")) return {{words[0], "cuda"}};
    for (const char* subject : switch_subjects) {
      const std::optional<bool> on = switches_on(words[0], subject);
      if (on && has(words, "feature")) return {{words[0], *on ? "enabled" : "disabled"}};
      if (on && has(words, "boolean")) return {{words[0], *on ? "true" : "false"}};
    }
  }
  return {};
}

}  // namespace

void note_meson_libraries(const fs::path& folder, CudaLibraries& found) {
  const std::string text = script_text(folder, {"meson.build"});
  note_script_libraries(text, found);
  // Unless it is told to link statically, this dependency brings the shared runtime.
  for (const Strings& words : meson_calls(text, "dependency"))
    found.links_shared |= words[0] == "cuda" && !has(words, "static") && !has(words, "cudart_static");
}

void read_meson_project(const fs::path& folder, ProjectTraits& traits) {
  const std::string text = script_text(folder, {"meson.build"});
  if (const auto projects = meson_calls(text, "project"); !projects.empty()) traits.name = projects[0][0];
  note_meson_libraries(folder, traits.libraries);
  traits.fixes_archs = !names_specific_arch(text);

  Strings setup = {"meson", "setup", "_build", "--buildtype=release", "--prefix=/", "--libdir=lib"};
  // Meson installs files with no RUNPATH, unless their link commands name one.
  for (const std::string option :
       {"-Dc_link_args=-Wl,", "-Dcpp_link_args=-Wl,", "-Dcuda_link_args=-Xlinker="}) {
    if (!on_windows) setup.push_back(option + "-rpath=$ORIGIN/../lib");
  }
  traits.cuda_switch = meson_switch(script_text(folder, {"meson.options", "meson_options.txt"}, true));
  traits.commands = {setup, {"meson", "compile", "-C", "_build", "-j", "${CUSHIP_JOBS}"}};
  if (contains(join(split(text, " \t\n"), ""), "install:true")) {
    traits.commands.push_back({"meson", "install", "-C", "_build", "--destdir", "${CUSHIP_STAGE}"});
  } else {
    traits.stage = stage_built("*");
  }
}

}  // namespace cuship::init
