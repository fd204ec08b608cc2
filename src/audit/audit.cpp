#include "audit/audit.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "audit/acceptance.hpp"
#include "audit/coverage.hpp"
#include "audit/file_rules.hpp"
#include "audit/gpu_rules.hpp"
#include "audit/local_version.hpp"
#include "audit/promise_rules.hpp"
#include "audit/unjudged_code.hpp"
#include "audit/unsearched_code.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

std::vector<int> gpus_to_report(const Request& request, const std::vector<Code>& codes) {
  std::set<int> gpus(request.gpus.begin(), request.gpus.end());
  gpus.insert(request.only_gpus.begin(), request.only_gpus.end());
  if (!request.only_gpus.empty()) return {gpus.begin(), gpus.end()};
  for (const cuda::GpuFacts& facts : cuda::known_gpus()) gpus.insert(facts.capability);
  // A target newer than the table still gets its row.
  for (const Code& code : codes) {
    for (const ModuleSet& modules : code.required) {
      for (const cuda::Target& target : modules.fatbin.targets) {
        if (target.arch.number >= 100) gpus.insert(target.arch.number);
      }
    }
  }
  return {gpus.begin(), gpus.end()};
}

Verdict judge(const Code& code, int gpu, const Request& request) {
  Verdict verdict = verdict_on(code, gpu, request.driver);
  verdict.promised = has(request.gpus, gpu);
  verdict.degraded = verdict.runs() && is_degraded(code, gpu, request);
  if (verdict.runs() && !is_searched(code, gpu, request)) verdict.status = Status::unknown;
  return verdict;
}

/// The GPU's row in the report. It describes the project's own code: NVIDIA's libraries can only raise the
/// driver that it needs, or make it "cannot run".
Verdict judge_all(const std::vector<Code>& codes, int gpu, const Request& request) {
  const bool any_own = std::any_of(codes.begin(), codes.end(), [](const Code& code) { return !code.vendor; });
  std::optional<Verdict> sum;
  cuda::DriverNeed vendors_need;
  for (const Code* code : codes_used_on(codes, gpu, request.driver)) {
    Verdict verdict = judge(*code, gpu, request);
    if (code->vendor && any_own) verdict.count = {};
    if (code->vendor && any_own && verdict.status != Status::none) {
      vendors_need = std::max(vendors_need, verdict.need);
    } else {
      sum = sum ? combine(*sum, verdict) : verdict;
    }
  }
  if (sum && sum->image) sum->need = std::max(sum->need, vendors_need);
  return sum.value_or(Verdict{gpu, has(request.gpus, gpu)});
}

Report judge_codes(const std::vector<Code>& codes, const Request& request) {
  Report report{request.name, request.cuda, request.archs, request.driver};
  report.gates = request.gates.all();
  report.gates_searched = request.gates.searched;
  if (!request.uses_cuda && codes.empty()) return report;
  const std::vector<int> gpus = gpus_to_report(request, codes);
  report.findings = check_promise(codes, request);
  append(report.findings, check_gpus(codes, gpus, request));
  for (const int gpu : gpus) {
    Verdict& row = report.gpus.emplace_back(judge_all(codes, gpu, request));
    const bool loads = row.image && row.status != Status::none;
    if (!row.promised || !(loads || row.excused)) continue;
    append(report.findings, check_real_kernels(codes, row, request));
    if (row.count.traps > 0 && row.count.traps == row.count.kernels)
      row = {.gpu = gpu, .promised = true, .count = row.count};
  }
  return report;
}

/// An acceptance of a whole library's gap also hides the next file that loses its code by mistake.
Findings check_broad_acceptances(const Findings& findings, const Request& request) {
  std::map<const config::Acceptance*, std::set<std::string>> hidden;
  for (const Finding& finding : findings) {
    const config::Acceptance* acceptance = find_acceptance(finding, request.accept);
    if (finding.rule == "gpu-uncovered" && acceptance != nullptr &&
        !names_all(acceptance->file, finding.modules))
      hidden[acceptance].insert(finding.modules.begin(), finding.modules.end());
  }
  Findings warnings;
  for (const auto& [acceptance, modules] : hidden) {
    if (modules.size() < 2 || request.provenance.origins.empty()) continue;
    warnings.push_back(
        {"accept-broad",
         fmt::format("this acceptance hides a gap in each of {}: {}", count_of(modules.size(), "CUDA file"),
                     first_few({modules.begin(), modules.end()}, 5)),
         "give the files that are meant to have it their own list, with `file-archs`", acceptance->location});
  }
  return warnings;
}

/// The faults of the request itself, which do not depend on the list or the files that are audited.
Findings check_request(const Request& request) {
  Findings findings = request.gates.findings;
  append(findings, check_acceptances(request.accept));
  return findings;
}

using Sizes = std::map<std::tuple<cuda::Arch, binary::ImageType, int>, ImageSize>;

void add_sizes(Sizes& sizes, const binary::Binary& contents) {
  for (const binary::Module& module : contents.modules) {
    for (const binary::Image& image : module.images) {
      ImageSize& size = sizes[{image.arch, image.type, image.kind_code}];
      if (size.count++ == 0) size.image = binary::image_name(image);
      size.bytes += image.stored_bytes;
      size.unpacked_bytes += image.unpacked_bytes;
    }
  }
}

std::vector<ImageSize> in_order(const Sizes& sizes) {
  std::vector<ImageSize> list;
  list.reserve(sizes.size());
  for (const auto& [key, size] : sizes) list.push_back(size);
  return list;
}

FileReport report_file(const InventoryFile& file, const Code& code, const Report& whole,
                       const Request& request) {
  FileReport report{file.path, file.bytes, code.vendor, code.required.empty() && !code.all_sets().empty()};
  report.group = code.group;
  report.amd_targets = file.binary.value().amd_targets;
  for (const ModuleSet* modules : code.all_sets()) report.modules += modules->size;
  report.ignored_modules = file.binary.value().modules.size() - report.modules;
  Sizes sizes;
  add_sizes(sizes, file.binary.value());
  report.images = in_order(sizes);
  if (report.modules == 0) return report;
  for (const Verdict& row : whole.gpus) report.gpus.push_back(judge(code, row.gpu, request));
  return report;
}

Finding no_device_code(const Request& request) {
  return {Rule("no-device-code", request.gpus.empty() ? Severity::warning : Severity::error),
          "nothing here holds a CUDA kernel, so no GPU is covered",
          "name the library or program that has the kernels", request.location};
}

Finding nothing_compiled(const Request& request) {
  return {"nothing-compiled",
          "the release holds kernels, and cuship saw no CUDA compile in this build, so they may be of "
          "another commit",
          "stop the build from downloading or copying a ready-made binary; if it hides its variables from "
          "nvcc, have it pass on LD_PRELOAD and the CUSHIP_ ones",
          request.location};
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::string_view names[] = {"native", "jit", "unknown", "none"};
  return names[static_cast<int>(status)];
}

bool is_minor_row(const Verdict& verdict) {
  const cuda::GpuFacts* facts = cuda::find_gpu_facts(verdict.gpu);
  if (verdict.promised || facts == nullptr) return false;
  if (verdict.gpu < 50) return !verdict.image;
  const bool has_own_code = verdict.image && verdict.image->arch.number == verdict.gpu;
  return (facts->isolated || !facts->has_products) && !has_own_code;
}

Request narrowed_to(Request request, const std::vector<int>& gpus) {
  std::erase_if(request.gpus, [&](int gpu) { return !has(gpus, gpu); });
  request.only_gpus = gpus;
  request.archs.clear();
  return request;
}

Report audit_list(const Request& request) {
  Report report =
      judge_codes(request.uses_cuda ? std::vector{code_of_list(request)} : std::vector<Code>{}, request);
  append(report.findings, check_request(request));
  report.findings = apply_acceptances(std::move(report.findings), request.accept);
  return report;
}

Report audit_files(const Inventory& inventory, const Request& request,
                   const std::optional<LoaderOptions>& load) {
  std::vector<std::pair<const InventoryFile*, Code>> files;
  std::vector<Code> with_kernels;
  for (const InventoryFile& file : inventory.files) {
    if (!file.binary || (file.binary->modules.empty() && file.binary->amd_targets.empty())) continue;
    const Code& code = files.emplace_back(&file, code_of_file(file, request)).second;
    if (!code.all_sets().empty()) with_kernels.push_back(code);
  }

  Report report = judge_codes(with_kernels, request);
  report.complete = inventory.findings.empty();
  if (has_module_of_unknown_origin(with_kernels, request)) report.gates_searched = false;
  Findings findings = inventory.findings;
  const bool has_own_kernels = !std::ranges::all_of(with_kernels, &Code::vendor);
  const bool at_run_time = compiles_at_run_time(inventory, request);
  const bool amd_only = with_kernels.empty() && holds_amd_code(inventory);
  if (with_kernels.empty() && request.uses_cuda && !at_run_time && !(amd_only && request.gpus.empty()))
    findings.push_back(no_device_code(request));
  if (has_own_kernels && request.provenance.nvcc_never_ran) findings.push_back(nothing_compiled(request));
  for (Verdict& row : report.gpus) {
    const bool is_open =
        amd_only || (at_run_time && !has_own_kernels && (with_kernels.empty() || row.runs()));
    if (is_open) row = {row.gpu, row.promised, Status::unknown};
  }
  append(findings, check_unjudged_code(inventory, request, has_own_kernels));
  append(findings, check_requested_archs(with_kernels, request));
  append(findings, check_local_versions(inventory));
  append(findings, report.findings);
  append(findings, check_broad_acceptances(report.findings, request));
  append(findings, check_request(request));

  Sizes own_sizes;
  Sizes vendor_sizes;
  for (const auto& [file, code] : files) {
    report.files.push_back(report_file(*file, code, report, request));
    add_sizes(code.vendor ? vendor_sizes : own_sizes, file->binary.value());
    if (!code.vendor) append(findings, check_images(*file, request));
  }
  report.images = in_order(own_sizes.empty() ? vendor_sizes : own_sizes);

  if (load) {
    const Loadability loadability = check_loadability(inventory, *load);
    append(findings, loadability.findings);
    report.glibc = loadability.glibc;
    report.libstdcxx = loadability.libstdcxx;
  }
  report.findings = apply_acceptances(std::move(findings), request.accept);
  return report;
}

}  // namespace cuship::audit
