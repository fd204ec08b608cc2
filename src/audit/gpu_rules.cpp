#include "audit/gpu_rules.hpp"

#include <fmt/core.h>

#include "audit/fixes.hpp"
#include "audit/gate_judge.hpp"
#include "audit/table.hpp"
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
    cause = fmt::format("the GPU has only PTX ({}), and compiling this toolkit's PTX",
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

/// Where `gate` last changes on the way from the code that runs to the GPU's own.
cuda::Arch edge_before(const Gate& gate, int gpu) {
  const cuda::Arch own = cuda::fullest_arch(gpu);
  cuda::Arch last = own;
  for (const cuda::Arch edge : gate.edges()) {
    const bool on_the_way = edge.suffix == cuda::Suffix::none ? edge.number <= gpu : edge == own;
    if (on_the_way) last = edge;
  }
  return last;
}

/// "the gates at 800 (a.cu:3, b.cu:7 and 2 more) and 890 (c.cu:12)".
std::string describe_gates(const std::vector<const Gate*>& gates, int gpu) {
  std::map<cuda::Arch, Strings> places;
  for (const Gate* gate : gates) {
    Strings& at_edge = places[edge_before(*gate, gpu)];
    const std::string place = to_string(gate->location);
    if (!place.empty() && !has(at_edge, place)) at_edge.push_back(place);
  }
  Strings edges;
  for (const auto& [edge, at_edge] : places) {
    edges.push_back(to_string(cuda::Arch{edge.number * 10, edge.suffix}) +
                    (at_edge.empty() ? "" : " (" + first_few(at_edge, 3) + ")"));
  }
  return (edges.size() == 1 ? "the gate at " : "the gates at ") + join(edges, " and ");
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
    finding.message = runs + ", on the wrong side of " + describe_gates(gates, gpu);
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
  for (auto& [acceptance, gates] : groups) {
    std::stable_sort(gates.begin(), gates.end(), [&](const Gate* one, const Gate* other) {
      return edge_before(*one, gpu) < edge_before(*other, gpu);
    });
    findings.push_back(crossing(code, load, gpu, request, gates));
  }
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
    if (is_minor_row(verdict_on(code, gpu, request.driver))) continue;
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
