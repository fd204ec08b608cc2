#include "audit/gpu_rules.hpp"

#include <fmt/core.h>

#include "audit/fixes.hpp"
#include "audit/gate_judge.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

// Each rule's message goes on from "on 9.0 (Hopper: H100, H200, GH200), ".

std::string first_few(const Strings& items, std::size_t most) {
  if (items.size() <= most) return join(items, ", ");
  return fmt::format("{} and {} more",
                     join({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most)}, ", "),
                     items.size() - most);
}

/// "the build", "libx.so", or "2 modules of libx.so (a.cu, b.cu)"
std::string subject_of(const Code& code, const ModuleSet& modules) {
  if (code.path.empty()) return "the build";
  std::string file = to_text(to_path(code.path).filename());
  if (code.required.empty() || code.required.size() + code.alternatives.size() == 1) return file;
  return fmt::format("{} of {} ({})", count_of(modules.names.size(), "module"), file,
                     first_few(modules.names, 2));
}

Location place_of(const Code& code, const Request& request) {
  return code.path.empty() ? request.location : Location{code.path};
}

Finding gpu_uncovered(const Code& code, const Load& load, int gpu, const Request& request) {
  Strings images;
  for (const cuda::Target& target : load.modules->fatbin.targets) images.push_back(to_string(target));
  const bool listed = !code.required.empty() && !images.empty();
  return {
      "gpu-uncovered", Severity::error,
      fmt::format("{} cannot run: {}", subject_of(code, *load.modules),
                  listed ? "the GPU can use none of " + join(images, ", ") : "there is no code for this GPU"),
      fix_for_no_code(code, load, gpu, request), place_of(code, request)};
}

Finding driver_too_old(const Code& code, const Load& load, int gpu, const Request& request) {
  std::string rule = "toolkit-driver";
  std::string cause = fmt::format("code from CUDA {}", code.toolkit.value_or(Version{}).part(0));
  if (load.need.cause == cuda::DriverNeed::Cause::ptx) {
    rule = "ptx-driver";
    cause = fmt::format("there is only PTX ({}), and compiling this toolkit's PTX",
                        to_string(load.image.value()));
  } else if (load.need.cause == cuda::DriverNeed::Cause::compression) {
    rule = "compression-driver";
    cause = "its zstd compression";
  }
  return {rule, Severity::error,
          fmt::format("{} cannot run with driver {}: {} needs driver {} or later",
                      subject_of(code, *load.modules), request.driver.value_or(0), cause, load.need.driver),
          fix_for_no_code(code, load, gpu, request), place_of(code, request)};
}

/// The values at which `gates` change between the code that runs and the GPU's own.
std::string edges_between(const std::vector<const Gate*>& gates, const Load& load, int gpu) {
  std::vector<Gate> between;
  for (const Gate* gate : gates) {
    between.push_back(*gate);
    std::erase_if(between.back().sides, [&](const auto& side) {
      const cuda::Arch arch = side.first;
      return arch.number > gpu || (arch.suffix != cuda::Suffix::none && arch != cuda::fullest_arch(gpu));
    });
    // Below the code that runs, nothing counts as a change.
    const int own_side = gate->side_of(load.image.value().source);
    for (auto& [arch, side] : between.back().sides) {
      if (arch <= load.image.value().source) side = own_side;
    }
  }
  return edges_text(between);
}

std::string describe_gates(const std::vector<const Gate*>& gates, const Load& load, int gpu) {
  Strings places;
  for (const Gate* gate : gates) {
    const std::string place = to_string(gate->location);
    if (!place.empty() && !has(places, place)) places.push_back(place);
  }
  const std::string edges = edges_between(gates, load, gpu);
  return fmt::format("the wrong side of {}{}{}", gates.size() == 1 ? "the gate" : "the gates",
                     edges.empty() ? "" : " at " + edges,
                     places.empty() ? "" : " (" + first_few(places, 4) + ")");
}

Finding crossing(const Code& code, const Load& load, int gpu, const Request& request,
                 const std::vector<const Gate*>& gates) {
  const GateJudge judge(request);
  const cuda::Target& image = load.image.value();
  const cuda::GpuFacts* era = cuda::find_gpu_facts(image.source.number);
  const std::string runs =
      fmt::format("{} would run {} ({}__CUDA_ARCH__ {})", subject_of(code, *load.modules), to_string(image),
                  era != nullptr ? era->family + " code, " : "", image.source.number * 10);
  Finding finding{judge.rule(), Severity::error, "", fix_for_crossing(code, load, gpu, request),
                  gates.front()->location.file.empty() ? place_of(code, request) : gates.front()->location};
  if (judge.uses_feature_levels()) {
    Strings features;
    for (const Gate* gate : gates) features.push_back(gate->condition);
    finding.severity = Severity::warning;
    finding.message = runs + ", which predates " + join(features, "; ");
  } else {
    finding.message = runs + ", " + describe_gates(gates, load, gpu);
  }
  return finding;
}

/// Gates are reported apart as they are accepted, so that accepting one file's cannot hide another's.
Findings gate_crossed(const Code& code, const Load& load, int gpu, const Request& request) {
  const GateJudge judge(request);
  std::map<const config::Acceptance*, std::vector<const Gate*>> groups;
  for (const Gate* gate : judge.crossed(load.sources, gpu))
    groups[judge.acceptance(*gate, gpu)].push_back(gate);
  Findings findings;
  for (const auto& [acceptance, gates] : groups)
    findings.push_back(crossing(code, load, gpu, request, gates));
  return findings;
}

Findings check_gpu(const Code& code, int gpu, const Request& request) {
  Findings findings;
  for (const Load& load : loads_on(code, gpu, request.driver)) {
    if (!load.image) {
      if (!request.gpus.empty()) findings.push_back(gpu_uncovered(code, load, gpu, request));
    } else if (load.status == Status::none) {
      findings.push_back(driver_too_old(code, load, gpu, request));
    } else if (!code.vendor) {
      append(findings, gate_crossed(code, load, gpu, request));
    }
  }
  return findings;
}

Findings warn_without_promise(const Code& code, const std::vector<int>& gpus, const Request& request) {
  Findings findings;
  std::vector<Strings> concerned;
  for (const int gpu : gpus) {
    // Nobody means to serve a Tegra with a desktop build, unless it has code for that very chip.
    const cuda::GpuFacts* facts = cuda::find_gpu_facts(gpu);
    const auto image = verdict_on(code, gpu, request.driver).image;
    if (facts != nullptr && facts->isolated && image && image->arch.number != gpu) continue;
    for (Finding& finding : check_gpu(code, gpu, request)) {
      finding.severity = Severity::warning;
      const auto index =
          static_cast<std::size_t>(std::find(findings.begin(), findings.end(), finding) - findings.begin());
      if (index == findings.size()) {
        findings.push_back(std::move(finding));
        concerned.emplace_back();
      }
      concerned[index].push_back(cuda::capability_text(gpu));
    }
  }
  for (std::size_t i = 0; i < findings.size(); ++i) {
    findings[i].message = "on " + join(concerned[i], ", ") + ", " + findings[i].message;
  }
  return findings;
}

}  // namespace

Findings check_gpus(const std::vector<Code>& codes, const std::vector<int>& gpus, const Request& request) {
  Findings findings;
  for (const Code& code : codes) {
    if (request.gpus.empty()) append(findings, warn_without_promise(code, gpus, request));
    for (const int gpu : request.gpus) {
      for (Finding& finding : check_gpu(code, gpu, request)) {
        finding.message = "on " + cuda::describe_gpu(gpu) + ", " + finding.message;
        finding.subject = cuda::capability_text(gpu);
        findings.push_back(std::move(finding));
      }
    }
  }
  return findings;
}

bool is_degraded(const Code& code, int gpu, const Request& request) {
  if (code.vendor) return false;
  const std::vector<Load> loads = loads_on(code, gpu, request.driver);
  return std::any_of(loads.begin(), loads.end(), [&](const Load& load) {
    return !GateJudge(request).crossed(load.sources, gpu).empty();
  });
}

}  // namespace cuship::audit
