#include "github/machines.hpp"

#include <fmt/format.h>

#include "plan/pins.hpp"

namespace cuship::github {
namespace {

struct HostedRunner {
  Platform platform;
  bool is_ubuntu_22 = false;
};

std::optional<HostedRunner> hosted_runner_of(const config::Variant& variant) {
  const Strings labels = runner_labels(variant);
  const Strings words = split(lower(labels.at(0)), "-");
  const bool is_arm = words.size() == 3 && words[2] == "arm";
  if (labels.size() != 1 || (words.size() != 2 && !is_arm) ||
      (words[1] != "latest" && !is_digit(words[1][0])) || (words[0] != "ubuntu" && words[0] != "windows"))
    return std::nullopt;
  return HostedRunner{{words[0] == "windows" ? Os::windows : Os::linux_os, is_arm ? Cpu::arm64 : Cpu::x64},
                      words[1] == "22.04"};
}

/// By the names that such images have.
bool cannot_run_node(const std::string& image) {
  constexpr const char* marks[] = {"manylinux1",     "manylinux2010", "manylinux2014", "manylinux_2_17",
                                   "manylinux_2_24", "musllinux",     "centos6",       "centos7",
                                   "ubi7",           "ubuntu14.04",   "ubuntu16.04",   "ubuntu18.04"};
  const std::string name = replace_all(lower(image), ":", "");
  return std::ranges::any_of(marks, [&](const char* mark) { return contains(name, mark); });
}

class MachineCheck {
 public:
  explicit MachineCheck(const config::Variant& variant)
      : variant_(variant), hosted_(hosted_runner_of(variant)) {}

  Findings run() {
    check_runner();
    if (variant_.cuda) check_toolkit(*variant_.cuda);
    if (variant_.uses_cuda && !variant_.cuda) check_any_toolkit();
    return findings_;
  }

 private:
  void refuse(const char* key, const std::string& why, const std::string& fix) {
    findings_.push_back({"job-cannot-run", variant_.name + ": " + why, fix, variant_.place(key)});
  }

  bool has_no_toolkit() const {
    return hosted_ && variant_.container.empty() && variant_.steps.children.empty();
  }

  void check_runner() {
    const std::string label = runner_labels(variant_).at(0);
    if (lower(label).starts_with("macos-")) {
      refuse("runner", "cuship does not run on macOS",
             "write that job under `github: jobs:`, with its `files`");
    } else if (hosted_ && (hosted_->platform.os != variant_.os ||
                           (hosted_->platform.cpu != variant_.cpu && !variant_.may_cross_compile()))) {
      refuse("runner",
             fmt::format("it is for {} {}, and its runner is {}", to_string(variant_.os),
                         to_string(variant_.cpu), label),
             "correct `os` and `cpu`, or write 'runner: " + hosted_runner_for({variant_.os, variant_.cpu}) +
                 "'");
    }
    if (hosted_ && variant_.timeout_minutes > default_timeout_minutes) {
      refuse("timeout-minutes", "GitHub ends a job on a hosted runner after 360 minutes",
             "share the compiles out with `shards`, or use a runner of your own");
    }
    if (cannot_run_node(variant_.container)) {
      refuse("container", "GitHub's actions need glibc 2.28, which " + variant_.container + " lacks",
             "use a newer image; `glibc: \"2.17\"` builds for an older glibc without one");
    }
  }

  void check_toolkit(const Version& cuda) {
    const std::string name = "CUDA " + to_string(cuda);
    const bool conda_has_it = cuda >= Version{{12}};
    if (variant_.os == Os::windows) {
      const std::string fix = "run NVIDIA's installer in the variant's `steps`";
      if (variant_.cpu == Cpu::arm64 && cuda < Version{{13, 4}}) {
        refuse("cuda", "CUDA for Windows on Arm starts at 13.4", "name 13.4 or later, and " + fix);
      } else if (variant_.cuda_from == "nvidia") {
        refuse("cuda-from", "NVIDIA's package repository is for Linux",
               "write 'cuda-from: conda-forge', or " + fix);
      } else if (has_no_toolkit() && (!conda_has_it || variant_.cpu == Cpu::arm64)) {
        refuse("cuda", "conda-forge has no " + name + " for this runner", fix);
      }
    } else if (variant_.cuda_from == "conda-forge" && !conda_has_it) {
      refuse("cuda-from", "conda-forge has nvcc from CUDA 12.0 on", "write 'cuda-from: nvidia'");
    } else if (has_no_toolkit() && uses_nvidia_repository(variant_)) {
      check_nvidia_repository(cuda, hosted_ && hosted_->is_ubuntu_22);
    } else if (has_no_toolkit() && cuda < Version{{12, 9}} && plan::promises_only_tegra(variant_)) {
      refuse("cuda", "conda-forge has no " + name + " for Tegra",
             "name 12.9 or later, or a JetPack image as `container`");
    }
  }

  void check_nvidia_repository(const Version& cuda, bool is_ubuntu_22) {
    if (cuda >= (is_ubuntu_22 ? cuda::first_for_ubuntu_22() : Version{{12, 5}})) return;
    refuse(
        "cuda",
        fmt::format("NVIDIA's repository has no CUDA {} for {}{}", to_string(cuda),
                    runner_labels(variant_).at(0),
                    cuda < Version{{12}} ? ", and conda-forge starts at 12.0" : ""),
        fmt::format("write 'container: {}', or name one of NVIDIA's nvidia/cuda:VERSION-devel images there",
                    cuda::ubuntu_image_for(cuda)));
  }

  void check_any_toolkit() {
    const std::string fix = "name the version, as in cuda: \"12.8\"";
    if (variant_.cuda_from == "nvidia") return refuse("cuda", "`cuda-from: nvidia` needs a version", fix);
    if (!has_no_toolkit()) return;
    findings_.push_back({"toolkit-unpinned",
                         variant_.name +
                             ": the runner has no toolkit, so `cuda: host` gets the newest, which may "
                             "drop GPUs that yours compiles for",
                         fix, variant_.place("cuda")});
  }

  const config::Variant& variant_;
  const std::optional<HostedRunner> hosted_;
  Findings findings_;
};

}  // namespace

std::string hosted_runner_for(Platform platform) {
  if (platform.os == Os::windows) return platform.cpu == Cpu::arm64 ? "windows-11-arm" : "windows-2022";
  return platform.cpu == Cpu::arm64 ? "ubuntu-24.04-arm" : "ubuntu-24.04";
}

Strings runner_labels(const config::Variant& variant) {
  return variant.runner.empty() ? Strings{hosted_runner_for({variant.os, variant.cpu})} : variant.runner;
}

Platform runner_platform(const config::Variant& variant) {
  if (const auto hosted = hosted_runner_of(variant)) return hosted->platform;
  const Strings labels = split(lower(join(variant.runner, ",")), ",");
  if (has(labels, "x64")) return {variant.os, Cpu::x64};
  return {variant.os, has(labels, "arm64") ? Cpu::arm64 : variant.cpu};
}

bool uses_nvidia_repository(const config::Variant& variant) {
  return variant.cuda && variant.os == Os::linux_os &&
         (variant.cuda_from == "nvidia" || (variant.cuda_from.empty() && variant.cuda < Version{{12}}));
}

Findings check_machine(const config::Variant& variant) { return MachineCheck(variant).run(); }

}  // namespace cuship::github
