#include "release/provenance.hpp"

#include "archive/versions.hpp"
#include "base/process.hpp"
#include "manifest/variant_json.hpp"

namespace cuship::release {

std::map<std::string, manifest::Tool> tools_of(const plan::Plan& plan, probe::Depth depth) {
  const bool may_ask = depth != probe::Depth::inert;
  std::map<std::string, manifest::Tool> tools = {
      {"cuship", {.version = std::string(program_version()), .commit = std::string(program_commit())}}};
  for (const auto& [name, version] : archive::library_versions()) tools[name] = {version};
  const auto add = [&](const char* name, const std::optional<host::Program>& program) {
    if (program) tools[name] = {to_string(program->version), to_text(program->path)};
  };
  const host::Programs& programs = plan.facts.programs;
  if (plan.variant.build_kind() == config::BuildKind::cmake) {
    add("cmake", programs.cmake);
    add("ninja", programs.ninja);
  } else if (const std::string& first = plan.compile.at(0).argv.at(0);
             may_ask && !contains(first, "/") && plan.variant.pythons.empty()) {
    add("command", host::probe_program(first, plan.env));
  }
  for (const host::Python& python : plan.facts.pythons) {
    if (python.found() && !plan.variant.pythons.empty())
      add(("python" + python.name()).c_str(), host::Program{python.path, python.version});
    if (python.torch && !python.torch_request.empty())
      tools["torch" + to_string(python.torch->version.release())] = {to_string(python.torch->version),
                                                                     to_text(python.torch->site)};
  }
  add("auditwheel", plan.facts.auditwheel);
  add("patchelf", plan.facts.patchelf);
  if (plan.cache) add("ccache", programs.ccache);
  if (const auto& toolkit = plan.facts.toolkit) add("nvcc", host::Program{toolkit->nvcc, toolkit->version});
  if (const auto& compiler = programs.compiler; compiler && (may_ask || !compiler->version.parts.empty())) {
    const std::string path = to_text(compiler->path);
    tools["compiler"] = {std::string(to_string(compiler->kind)) + " " + to_string(compiler->version), path};
    if (may_ask && compiler->kind != host::CompilerKind::msvc) {
      add("linker", host::probe_program(capture({path, "-print-prog-name=ld"}).value_or("ld"), plan.env));
    }
  }
  // The C library's start-up files and headers end up in every binary.
  if (const auto libc = capture({"getconf", "GNU_LIBC_VERSION"})) tools["libc"] = {*libc};
  if (const auto& sysroot = plan.facts.sysroot; sysroot && plan.facts.has_sysroot())
    tools["libc"] = {"glibc " + to_string(sysroot->glibc), to_text(sysroot->libraries())};
  return tools;
}

const Strings& output_variables() {
  static const Strings names = split(
      "CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CUDAFLAGS CUDAHOSTCXX NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS "
      "NVCC_CCBIN "
      "CUDAFE_FLAGS PTXAS_FLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH CMAKE_PREFIX_PATH "
      "CMAKE_TOOLCHAIN_FILE CMAKE_INSTALL_MODE PKG_CONFIG_PATH SOURCE_DATE_EPOCH CL _CL_ LINK _LINK_",
      " ");
  return names;
}

manifest::Manifest manifest_of(const plan::Plan& plan, const Strings& changed, int jobs) {
  const plan::Source& source = plan.facts.source;
  manifest::Manifest manifest{.project = plan.name,
                              .version = source.version,
                              .source = {.folder = ".", .path = to_text(plan.source)},
                              .variant = manifest::resolved_variant(plan),
                              .tools = tools_of(plan),
                              .cuda_flags = plan.cuda_flags,
                              .jobs = jobs};
  manifest.source.changed = changed;
  manifest.source.changed.resize(std::min(changed.size(), manifest::most_changed_files));
  if (source.repository) {
    manifest.source.commit = source.commit;
    manifest.source.dirty = !changed.empty();
    manifest.source.folder = to_text(plan.source.lexically_relative(*source.repository));
  }
  for (const auto& [name, value] : plan.facts.environment) {
    if (has(output_variables(), name) && !value.empty()) manifest.environment[name] = value;
  }
  for (const plan::Step& step : plan::steps_of(plan, jobs)) manifest.steps.push_back({step.name, step.argv});
  return manifest;
}

}  // namespace cuship::release
