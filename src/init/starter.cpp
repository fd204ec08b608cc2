#include "init/starter.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "config/yaml.hpp"
#include "cuda/libraries.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> matrix_schema_file();
}

namespace cuship::init {
namespace {

std::string variant_line(const std::string& setting, const std::string& comment = {}) {
  return comment.empty() ? "    " + setting + "\n" : fmt::format("    {:<32}  # {}\n", setting, comment);
}

std::string flow_list(const Strings& words) { return config::yaml_flow(config::yaml_list(words)); }

std::string building_lines(const ProjectTraits& traits) {
  std::string text;
  if (!traits.torch.empty()) {
    text += variant_line("python: [\"" + traits.python + "\"]", "a wheel is built for each Python");
    text += variant_line("torch: [\"" + traits.torch + "\"]", "and each torch, which --install-toolkit gets");
  } else if (traits.system == "pip") {
    text += variant_line("python: host", "or a wheel for each of [\"3.12\", \"3.13\"]");
  }
  if (traits.system == "pip") text += variant_line("formats: [whl]", "release the wheels themselves");
  if (!traits.commands.empty())
    text += variant_line("command:", "gets CUDAARCHS, NVCC_GENCODE and TORCH_CUDA_ARCH_LIST");
  for (const Strings& command : traits.commands) text += variant_line("  - " + flow_list(command));
  if (!traits.commands.empty() && !traits.stage.empty())
    text += variant_line("stage: " + traits.stage, "the files to ship, from those that it builds");
  return text;
}

}  // namespace

Settings library_settings(const CudaLibraries& libraries, const config::Variant& variant) {
  Settings settings;
  const auto extend = [&](const char* key, Strings list, const Strings& more, const char* why) {
    const std::size_t given = list.size();
    std::ranges::copy_if(more, std::back_inserter(list),
                         [&](const std::string& item) { return !has(list, item); });
    if (list.size() > given) settings.push_back({key, "", flow_list(list), why});
  };
  extend("cuda-libraries", variant.cuda_libraries, libraries.all(), "it uses these parts of the toolkit");
  const bool has_chosen = std::ranges::any_of(variant.external, [](const std::string& glob) {
    return glob == "*" || contains(glob, "cuda") || contains(glob, "cu*") ||
           cuda::library_named(glob.substr(0, glob.find_first_of("*."))) != nullptr;
  });
  if (!libraries.links_shared || variant.bundle_runtime != config::Bundling::none || has_chosen)
    return settings;
  if (!variant.releases_wheels()) {
    settings.push_back(
        {"bundle-runtime", "", "true", "ship the CUDA libraries it loads, or list them as `external`"});
    return settings;
  }
  // A wheel's users get these from NVIDIA's own wheels, or from their toolkit.
  Strings patterns = {"libcudart.so*"};
  for (const std::string& library : libraries.linked) patterns.push_back("lib" + library + "*.so*");
  extend("external", variant.external, patterns, "other packages bring these");
  return settings;
}

Settings guessed_settings(const ProjectTraits& traits) {
  Settings settings;
  const auto add = [&](Setting setting, const std::string& why) {
    setting.why = "a guess: " + why;
    settings.push_back(std::move(setting));
  };
  for (const auto& [name, value] : traits.cuda_switch)
    add(option_setting(traits.commands, name, value), "it turns CUDA on");
  if (!traits.native_option.empty())
    add({"cmake", traits.native_option, "OFF"}, "it lets other CPUs than the builder's run the code");
  for (const auto& [name, setting] : traits.switches) add({"env", name, setting.first}, setting.second);
  if (!traits.arch_variable.empty())
    add({"arch-variable", "", config::yaml_scalar(traits.arch_variable)},
        "the project takes its list from here");
  if (!traits.arch_spelling.empty())
    add({"arch-spelling", "", config::yaml_scalar(traits.arch_spelling)}, "it is written like this");
  if (traits.fixes_archs) add({"force-archs", "", "true"}, "the project would keep its own architectures");
  if (traits.commands.empty() && !traits.stage.empty())
    add({"stage", "", traits.stage}, "it installs nothing, so ship what it builds");
  const config::Variant variant{.formats = {traits.system == "pip" ? config::wheel_format : "tar.zst"}};
  for (const Setting& setting : library_settings(traits.libraries, variant)) add(setting, setting.why);
  return settings;
}

std::string starter_matrix(const ProjectTraits& traits, const StarterOptions& options) {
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
      options.schema, config::yaml_scalar(traits.name), config::yaml_scalar(options.source),
      to_string(options.os), to_string(options.cpu), any_toolkit ? "" : "-" + options.cuda);
  if (options.os != Os::linux_os) text += variant_line("os: windows");
  if (options.cpu != Cpu::x64) text += variant_line("cpu: arm64");
  const std::string cuda = options.found_cuda ? to_string(*options.found_cuda) : options.cuda;
  text += variant_line("cuda: " + config::yaml_scalar(cuda),
                       cuda == "host" ? "whichever toolkit is found; pin one with \"13.0\"" : "");
  if (cuda.starts_with("11.") && options.os == Os::linux_os && options.cpu == Cpu::x64)
    text += variant_line("container: " + cuda::ubuntu_image_for(Version::parse(cuda).value()),
                         "for GitHub: NVIDIA has this CUDA for no later Ubuntu");
  if (traits.system == "meson" && options.os == Os::linux_os)
    text += variant_line("packages: [meson]", "for the GitHub runner");
  text += variant_line("profile: " + config::yaml_scalar(options.profile.value_or(traits.profile)),
                       "the GPUs promised: broad, consumer, datacenter or jetson");
  return text + building_lines(traits);
}

std::string matrix_schema() { return std::string(embedded::matrix_schema_file().at(0).text); }

}  // namespace cuship::init
