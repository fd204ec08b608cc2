#include "config/starter.hpp"

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "config/yaml.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> matrix_schema_file();
}

namespace cuship::config {
namespace {

std::string variant_line(const std::string& setting, const std::string& comment = {}) {
  return comment.empty() ? "    " + setting + "\n" : fmt::format("    {:<32}  # {}\n", setting, comment);
}

std::string cmake_lines(const Survey& survey, const StarterOptions& options) {
  std::string text;
  if (!survey.cuda_switch.empty() || !survey.native_option.empty()) text += variant_line("cmake:");
  for (const auto& [name, value] : survey.cuda_switch) {
    text += variant_line("  " + yaml_scalar(name) + ": " + value, "turns CUDA on");
  }
  if (!survey.native_option.empty()) {
    text += variant_line("  " + yaml_scalar(survey.native_option) + ": OFF",
                         "run on other CPUs than the builder's");
  }
  if (!survey.arch_variable.empty()) {
    text += variant_line("arch-variable: " + yaml_scalar(survey.arch_variable),
                         "the project takes its list from here");
  }
  for (std::string pattern : survey.outputs) {
    if (options.os == Os::windows) {
      pattern = pattern.ends_with(".*") ? replace_all(pattern, "**/lib", "**/") : pattern + ".exe";
    }
    text +=
        variant_line("stage: [" + yaml_scalar(pattern) + "]", "it installs no target, so list what to ship");
  }
  return text;
}

std::string command_lines(const Survey& survey) {
  const std::string given = "gets CUDAARCHS, NVCC_GENCODE and TORCH_CUDA_ARCH_LIST";
  const std::string install = variant_line("  - [make, install, \"DESTDIR=${CUSHIP_STAGE}\"]");
  std::string text = variant_line("command:", given);
  if (survey.system == BuildSystem::pip) {
    return text +
           variant_line("  - [python3, -m, pip, install, ., --no-deps, --target, \"${CUSHIP_STAGE}\"]");
  }
  if (survey.system == BuildSystem::autotools) {
    return text + variant_line("  - [./configure, --prefix=/]") + variant_line("  - [make]") + install;
  }
  text += variant_line("  - [make]");
  if (survey.installs) return text + install;
  Strings patterns;
  for (const std::string& output : survey.outputs) patterns.push_back(yaml_scalar(output));
  return text + variant_line("stage: [" + (patterns.empty() ? "\"build/*\"" : join(patterns, ", ")) + "]",
                             "a guess, for there is no `make install`: list what to ship");
}

}  // namespace

std::string starter_matrix(const Survey& survey, const StarterOptions& options) {
  const bool any_toolkit = options.cuda == "host";
  std::string text = fmt::format(
      "# yaml-language-server: $schema={}\n"
      "# `cuship plan` explains this matrix, `cuship audit` checks its GPUs, `cuship build` releases it.\n"
      "schema: 1\n"
      "project:\n"
      "  name: {}\n"
      "  source: {}\n"
      "variants:\n"
      "  - name: {}-{}-cuda{}\n",
      options.schema, yaml_scalar(survey.name), yaml_scalar(options.source), to_string(options.os),
      to_string(options.cpu), any_toolkit ? "" : "-" + options.cuda);
  if (options.os != Os::linux_os) text += variant_line("os: windows");
  if (options.cpu != Cpu::x64) text += variant_line("cpu: arm64");
  text += variant_line("cuda: " + yaml_scalar(options.cuda),
                       any_toolkit ? "whichever toolkit is found; pin one with \"13.0\"" : "");
  text += variant_line("profile: " + yaml_scalar(options.profile),
                       "the GPUs promised: broad, consumer, datacenter or jetson");
  text += survey.system == BuildSystem::cmake ? cmake_lines(survey, options) : command_lines(survey);
  if (!survey.libraries.empty()) {
    text +=
        variant_line("cuda-libraries: [" + join(survey.libraries, ", ") + "]", "installed with the toolkit");
  }
  if (survey.links_cuda) {
    text +=
        variant_line("bundle-runtime: true", "ship the CUDA libraries it loads, or list them as `external`");
  }
  return text;
}

std::string matrix_schema() { return std::string(embedded::matrix_schema_file().at(0).text); }

}  // namespace cuship::config
