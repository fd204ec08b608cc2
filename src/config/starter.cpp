#include "config/starter.hpp"

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/quoting.hpp"
#include "config/yaml.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> matrix_schema_file();
}

namespace cuship::config {
namespace {

std::string variant_line(const std::string& setting, const std::string& comment = {}) {
  return comment.empty() ? "    " + setting + "\n" : fmt::format("    {:<32}  # {}\n", setting, comment);
}

std::string flow_list(const Strings& words) {
  Strings items;
  for (const std::string& word : words) {
    const bool plain = is_plain_word(word) && word.find_first_of(",:@%") == std::string::npos;
    items.push_back(plain ? word : yaml_scalar(word));
  }
  return "[" + join(items, ", ") + "]";
}

std::string building_lines(const Survey& survey) {
  std::string text;
  if (!survey.cuda_switch.empty() || !survey.native_option.empty()) text += variant_line("cmake:");
  for (const auto& [name, value] : survey.cuda_switch) {
    text += variant_line("  " + yaml_scalar(name) + ": " + value, "turns CUDA on");
  }
  if (!survey.native_option.empty()) {
    text += variant_line("  " + yaml_scalar(survey.native_option) + ": OFF",
                         "run on other CPUs than the builder's");
  }
  if (!survey.commands.empty())
    text += variant_line("command:", "gets CUDAARCHS, NVCC_GENCODE and TORCH_CUDA_ARCH_LIST");
  for (const Strings& command : survey.commands) text += variant_line("  - " + flow_list(command));
  if (!survey.arch_variable.empty()) {
    text += variant_line("arch-variable: " + yaml_scalar(survey.arch_variable),
                         "the project takes its list from here");
  }
  if (survey.force_archs)
    text += variant_line("force-archs: true", "the project takes no list, so overrule its own");
  return text;
}

std::string shipping_lines(const Survey& survey) {
  std::string text;
  if (!survey.built.empty()) {
    text += variant_line("stage: {built: " + yaml_scalar(survey.built) + "}",
                         "it installs nothing, so ship what it builds");
  }
  if (!survey.libraries.empty()) {
    text += variant_line("cuda-libraries: " + flow_list(survey.libraries), "installed with the toolkit");
  }
  if (survey.links_cuda) {
    text +=
        variant_line("bundle-runtime: true", "ship the CUDA libraries it loads, or list them as `external`");
  }
  if (!survey.external.empty())
    text += variant_line("external: " + flow_list(survey.external), "other packages bring these");
  if (survey.system == "pip") {
    text +=
        variant_line("accept: {rule: absolute-runpath, reason: Python's link flags may name its own folder}");
  }
  return text;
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
  text += variant_line("profile: " + yaml_scalar(options.profile.empty() ? survey.profile : options.profile),
                       "the GPUs promised: broad, consumer, datacenter or jetson");
  return text + building_lines(survey) + shipping_lines(survey);
}

std::string matrix_schema() { return std::string(embedded::matrix_schema_file().at(0).text); }

}  // namespace cuship::config
