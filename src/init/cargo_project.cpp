// Rust crates whose build.rs runs nvcc.

#include "cuda/arch_spelling.hpp"
#include "init/build_files.hpp"

namespace cuship::init {
namespace {

/// The keys and values of one table of a Cargo.toml, as far as each stands on one line.
Environment toml_table(const std::string& text, const std::string& heading) {
  Environment values;
  bool is_inside = false;
  for (const std::string& line : split(text, "\n")) {
    if (line.starts_with('[')) is_inside = line.starts_with(heading);
    const Strings sides = split(line, "=\"'");
    if (is_inside && has(line, '=') && sides.size() > 1) values.emplace(sides[0], sides[1]);
  }
  return values;
}

/// The command's options for the crate of this manifest.
Strings cargo_options(const fs::path& top, const std::string& manifest) {
  Strings options = {"-j", "${CUSHIP_JOBS}"};
  // Rust's linker does not read LD_RUN_PATH. Unlike RUSTFLAGS, this adds to the project's own flags.
  if (!on_windows) options.emplace_back("--config=build.rustflags=['-Clink-arg=-Wl,-rpath,$ORIGIN/../lib']");
  if (fs::exists(top / "Cargo.lock")) options.emplace_back("--locked");
  for (const auto& [feature, unused] : toml_table(manifest, "[features]")) {
    if (switches_on(feature, "cuda").value_or(false)) options.push_back("--features=" + feature);
  }
  return options;
}

/// A script that makes bare PTX keeps its own architecture under `force-archs`, so it must be given one.
void note_arch_variable(const std::string& script, ProjectTraits& traits) {
  for (const std::string& word : split(script, "\"")) {
    const bool is_variable =
        contains(script, "var(\"" + word + "\")") || contains(script, "var_os(\"" + word + "\")");
    if (is_variable && (cuda::names_arch_list(word) || contains(word, "COMPUTE_CAP")))
      traits.arch_variable = word;
  }
  // This crate asks nvidia-smi, unless the variable is set.
  if (contains(script, "bindgen_cuda")) traits.arch_variable = "CUDA_COMPUTE_CAP";
  if (!traits.arch_variable.empty())
    traits.arch_spelling = contains(script, "\"sm_") && !contains(script, "sm_{") ? "sm_80" : "80";
}

}  // namespace

void read_cargo_project(const fs::path& folder, ProjectTraits& traits) {
  traits.name = toml_table(read_file(folder / "Cargo.toml"), "[package]")["name"];
  const std::string script = script_text(folder, {"build.rs"});
  for (const std::string& word : split(script, " \t\n\"=")) note_libraries(word, traits.libraries);
  traits.fixes_archs = !chooses_archs_well(script);
  note_arch_variable(script, traits);

  Strings stage;
  for (const fs::path& file : build_files(folder, {"Cargo.toml"})) {
    const fs::path crate = file.parent_path();
    const std::string manifest = read_file(file);
    const auto add = [&](Strings command, const std::string& staged) {
      std::ranges::move(cargo_options(folder, manifest), std::back_inserter(command));
      traits.commands.push_back(std::move(command));
      if (!has(stage, staged)) stage.push_back(staged);
    };
    if (contains(manifest, "[[bin]]") || fs::exists(crate / "src/main.rs") || fs::exists(crate / "src/bin")) {
      add({"cargo", "install", "--path", to_text(crate.lexically_relative(folder)), "--root",
           "${CUSHIP_STAGE}", "--no-track"},
          "install");
    } else if (contains(manifest, "cdylib") || contains(manifest, "staticlib")) {
      const std::string shared = on_windows ? "dll" : "so";
      const std::string kind = contains(manifest, "cdylib") ? shared : (on_windows ? "lib" : "a");
      add({"cargo", "build", "--release", "--manifest-path", to_text(file.lexically_relative(folder)),
           "--target-dir", "target"},
          "{from: \"target/release/*." + kind + "\", to: lib}");
    }
    if (crate == folder && !stage.empty()) break;  // The other crates then only serve this one.
  }
  if (stage.empty()) {
    throw Error(
        Failure::input, "no crate here makes a program, a cdylib or a staticlib, so there is nothing to ship",
        "for the cache alone, run `cuship exec -- cargo build`; to ship other files, write a matrix whose "
        "variant has a `command` and a `stage`",
        {to_text(folder / "Cargo.toml")});
  }
  if (stage != Strings{"install"}) traits.stage = "[" + join(stage, ", ") + "]";
}

}  // namespace cuship::init
