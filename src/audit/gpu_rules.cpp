#include "audit/gpu_rules.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "audit/fixes.hpp"
#include "audit/gate_judge.hpp"
#include "audit/unsearched_code.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::audit {
namespace {

// Each rule's message goes on from "on 9.0 (Hopper: H100, H200, GH200), ".

/// "the build", "libx.so", or "2 modules of libx.so (a.cu, b.cu)"
std::string subject_of(const Code& code, const ModuleSet& modules) {
  if (code.path.empty()) return modules.declared != nullptr ? first_few(modules.names, 2) : "the build";
  std::string file = to_text(to_path(code.path).filename());
  if (!code.alternatives.empty() || code.all_sets().size() == 1) return file;
  return fmt::format("{} of {} ({})", count_of(modules.names.size(), "module"), file,
                     first_few(modules.names, 2));
}

/// "sm_80, compute_80"
std::string image_list(const ModuleSet& modules) {
  Strings images;
  for (const cuda::Target& target : modules.fatbin.targets) images.push_back(to_string(target));
  return join(images, ", ");
}

Location place_of(const Code& code, const Request& request) {
  return code.path.empty() ? request.location : Location{code.path};
}

Finding gpu_uncovered(const Code& code, const ImageChoice& choice, int gpu, const Request& request) {
  const std::string images = image_list(*choice.modules);
  const bool listed = !code.required.empty() && !images.empty();
  return {"gpu-uncovered",
          fmt::format("{} cannot run: {}", subject_of(code, *choice.modules),
                      listed ? "the GPU can use none of " + images : "there is no code for this GPU"),
          fix_for_no_code(code, choice, gpu, request), place_of(code, request)};
}

Finding not_known_to_run(const Code& code, const ImageChoice& choice, const Request& request) {
  const std::string subject = subject_of(code, *choice.modules);
  if (cuda::is_beyond_known_drivers(choice.need.driver)) {
    return {
        "image-unknown",
        subject + " is from a toolkit newer than cuship's tables, so whether the driver runs it is unknown",
        "try it with that driver, or use a newer cuship", place_of(code, request)};
  }
  if (choice.modules->fatbin.has_unknown_kinds) {
    return {
        "image-unknown",
        subject +
            " has code of a kind that cuship cannot judge, such as Tile IR, so whether it runs is unknown",
        "try it on the GPU, or add a target for it",
        {code.path}};
  }
  return {"loaded-code",
          to_text(to_path(code.path).filename()) +
              " holds kernels as data that have no code for the GPU and its driver; the program loads them "
              "by itself, so whether it needs them there is unknown",
          "add code for this GPU or, if the program does without them there, accept this finding; if it "
          "picks among such code, declare that with `dispatching` or `alternatives`",
          {code.path}};
}

Finding driver_too_old(const Code& code, const ImageChoice& choice, int gpu, const Request& request) {
  Rule rule = "toolkit-driver";
  std::string cause = fmt::format("code from CUDA {}", code.toolkit.value_or(Version{}).part(0));
  if (choice.need.cause == cuda::DriverNeed::Cause::ptx) {
    rule = "ptx-driver";
    cause = fmt::format("the GPU has only PTX ({}), and compiling this toolkit's PTX",
                        to_string(choice.image.value()));
  } else if (choice.need.cause == cuda::DriverNeed::Cause::compression) {
    rule = "compression-driver";
    cause = "its zstd compression";
  }
  const cuda::GpuFacts* facts = cuda::find_gpu_facts(gpu);
  const int last = facts != nullptr ? facts->last_driver : 0;
  const bool is_dropped = last != 0 && choice.need.driver > last;
  const std::string needed = cuda::is_beyond_known_drivers(choice.need.driver)
                                 ? "a driver " + cuda::driver_text(choice.need.driver)
                                 : fmt::format("driver {} or later", choice.need.driver);
  return {rule,
          fmt::format("{} cannot run with driver {}{}: {} needs {}", subject_of(code, *choice.modules),
                      is_dropped ? last : std::max(request.driver.value_or(0), cuda::first_driver_of(gpu)),
                      is_dropped ? ", the last for this GPU" : "", cause, needed),
          is_dropped ? "build native code for it with an older toolkit"
                     : fix_for_no_code(code, choice, gpu, request),
          place_of(code, request)};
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
    edges.push_back(edge_text(edge) + (at_edge.empty() ? "" : " (" + first_few(at_edge, 3) + ")"));
  }
  return (edges.size() == 1 ? "the gate at " : "the gates at ") + join(edges, " and ");
}

Finding crossing(const Code& code, const ImageChoice& choice, int gpu, const Request& request,
                 const std::vector<const Gate*>& gates) {
  const GateJudge judge(request);
  const cuda::Target& image = choice.image.value();
  const cuda::GpuFacts* era = cuda::find_gpu_facts(image.source.number);
  const std::string runs =
      fmt::format("{} would run {} ({}__CUDA_ARCH__ {})", subject_of(code, *choice.modules), to_string(image),
                  era != nullptr ? era->family + " code, " : "", image.source.number * 10);
  Finding finding{judge.rule(*gates.front()), "", fix_for_crossing(code, choice, gpu, request),
                  gates.front()->location.file.empty() ? place_of(code, request) : gates.front()->location};
  if (gates.front()->suspected) {
    Strings places;
    for (const Gate* gate : gates) places.push_back(to_string(gate->location));
    finding.message = runs +
                      ", which may differ from the GPU's own by what it makes of the architecture at " +
                      first_few(places, 3);
    finding.fix =
        "if the code decides by it, declare each threshold with `gates` or --gates; if not, accept this "
        "finding";
  } else if (judge.uses_feature_levels()) {
    Strings features;
    for (const Gate* gate : gates) features.push_back(gate->condition);
    finding.message = runs + ", which predates " + join(features, "; ");
  } else {
    finding.message = runs + ", on the wrong side of " + describe_gates(gates, gpu);
  }
  return finding;
}

/// Native code serves all the later GPUs of its generation by design, so a feature level counts only across
/// generations.
std::vector<const Gate*> gates_crossed_by(const ImageChoice& choice, int gpu, const Request& request) {
  const GateJudge judge(request);
  std::vector<cuda::Arch> sources = choice.sources;
  std::erase_if(sources, [&](cuda::Arch source) {
    return judge.uses_feature_levels() && source.number / 10 == gpu / 10;
  });
  return judge.crossed(sources, gpu, choice.modules->named_by_file ? choice.modules->names : Strings{});
}

/// Reports the gates that this GPU crosses. Those under each acceptance make a finding of their own, so that
/// accepting one file's gates cannot hide another's.
Findings gate_crossed(const Code& code, const ImageChoice& choice, int gpu, const Request& request) {
  const GateJudge judge(request);
  if (judge.uses_feature_levels() && request.gpus.empty()) return {};  // The table shows that much.
  std::map<std::pair<bool, const config::Acceptance*>, std::vector<const Gate*>> groups;
  for (const Gate* gate : gates_crossed_by(choice, gpu, request))
    groups[{gate->suspected, judge.acceptance(*gate, gpu)}].push_back(gate);
  Findings findings;
  for (auto& [kind, gates] : groups) {
    std::stable_sort(gates.begin(), gates.end(), [&](const Gate* one, const Gate* other) {
      return edge_before(*one, gpu) < edge_before(*other, gpu);
    });
    findings.push_back(crossing(code, choice, gpu, request, gates));
  }
  return findings;
}

Findings check_choice(const Code& code, const ImageChoice& choice, int gpu, const Request& request) {
  if (choice.status == Status::native || choice.status == Status::jit) {
    Findings findings = code.vendor ? Findings{} : gate_crossed(code, choice, gpu, request);
    append(findings, check_searched(code, choice, gpu, request));
    return findings;
  }
  const config::FileArchs* declared = choice.modules->declared;
  if (!choice.image && declared != nullptr && choice.modules->is_excused_on(gpu)) return {};
  if (!choice.image && request.gpus.empty() && choice.status == Status::none) return {};
  Finding finding = choice.status == Status::unknown ? not_known_to_run(code, choice, request)
                    : choice.image                   ? driver_too_old(code, choice, gpu, request)
                                                     : gpu_uncovered(code, choice, gpu, request);
  if ((!code.path.empty() || declared != nullptr) && code.alternatives.empty())
    finding.modules = choice.modules->names;
  return {finding};
}

Findings check_gpu(const Code& code, int gpu, const Request& request) {
  if (!cuda::can_be_in(gpu, code.cpu, code.os)) return {};
  Findings findings;
  // A file may load hundreds of kernels. Those under each acceptance make one finding.
  std::map<const config::Acceptance*, Finding> loaded;
  for (const ImageChoice& choice : image_choices(code, gpu, request.driver)) {
    for (Finding& finding : check_choice(code, choice, gpu, request)) {
      finding.subject = request.gpus.empty() ? "" : cuda::capability_text(gpu);
      if (finding.rule != "loaded-code") {
        findings.push_back(std::move(finding));
      } else if (auto [first, is_new] = loaded.try_emplace(find_acceptance(finding, request.accept), finding);
                 !is_new) {
        first->second.modules.insert(first->second.modules.end(), finding.modules.begin(),
                                     finding.modules.end());
      }
    }
  }
  for (auto& [acceptance, finding] : loaded) {
    if (!request.gpus.empty() && !finding.modules.empty())
      finding.message += ": " + first_few(finding.modules, 2);
    findings.push_back(std::move(finding));
  }
  return findings;
}

Findings warn_without_promise(const std::vector<Code>& codes, const std::vector<int>& gpus,
                              const Request& request) {
  std::vector<std::pair<Finding, Strings>> concerned;
  std::map<std::string, std::size_t> indexes;
  for (const int gpu : gpus) {
    for (const Code* code : codes_used_on(codes, gpu, request.driver)) {
      const Verdict verdict = verdict_on(*code, gpu, request.driver);
      if (is_minor_row(verdict) || (verdict.status == Status::none && !verdict.image)) continue;
      for (Finding& finding : check_gpu(*code, gpu, request)) {
        finding.set_severity(Severity::warning);
        const auto [entry, is_new] = indexes.try_emplace(code->path + to_string(finding), concerned.size());
        if (is_new) concerned.emplace_back(std::move(finding), Strings{});
        Strings& names = concerned[entry->second].second;
        if (!has(names, cuda::capability_text(gpu))) names.push_back(cuda::capability_text(gpu));
      }
    }
  }
  Findings findings;
  for (auto& [finding, names] : concerned) {
    finding.message = "on " + join(names, ", ") + ", " + finding.message;
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace

Findings check_gpus(const std::vector<Code>& codes, const std::vector<int>& gpus, const Request& request) {
  if (request.gpus.empty()) return warn_without_promise(codes, gpus, request);
  Findings findings;
  for (const int gpu : request.gpus) {
    for (const Code* code : codes_used_on(codes, gpu, request.driver)) {
      for (Finding& finding : check_gpu(*code, gpu, request)) {
        finding.message = "on " + cuda::describe_gpu(gpu) + ", " + finding.message;
        findings.push_back(std::move(finding));
      }
    }
  }
  return findings;
}

bool is_degraded(const Code& code, int gpu, const Request& request) {
  if (code.vendor) return false;
  return std::ranges::any_of(image_choices(code, gpu, request.driver), [&](const ImageChoice& choice) {
    return !std::ranges::all_of(gates_crossed_by(choice, gpu, request), &Gate::suspected);
  });
}

}  // namespace cuship::audit
