#include "audit/audit.hpp"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "audit/acceptance.hpp"
#include "audit/coverage.hpp"
#include "audit/file_rules.hpp"
#include "audit/gpu_rules.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

std::vector<int> gpus_to_report(const Request& request, const std::vector<Code>& codes) {
  std::set<int> gpus(request.gpus.begin(), request.gpus.end());
  if (request.only_promised && !gpus.empty()) return {gpus.begin(), gpus.end()};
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
  verdict.degraded = verdict.status != Status::none && is_degraded(code, gpu, request);
  return verdict;
}

/// The row is about the project's own code. NVIDIA's libraries only raise its driver, or stop it.
Verdict judge_all(const std::vector<Code>& codes, int gpu, const Request& request) {
  const bool any_own = std::any_of(codes.begin(), codes.end(), [](const Code& code) { return !code.vendor; });
  std::optional<Verdict> sum;
  cuda::DriverNeed vendors_need;
  for (const Code& code : codes) {
    const Verdict verdict = judge(code, gpu, request);
    if (code.vendor && any_own && verdict.status != Status::none) {
      vendors_need = std::max(vendors_need, verdict.need);
    } else {
      sum = sum ? combine(*sum, verdict) : verdict;
    }
  }
  if (sum && sum->image) sum->need = std::max(sum->need, vendors_need);
  return sum.value_or(Verdict{gpu, has(request.gpus, gpu)});
}

Findings unknown_gpus(const Request& request) {
  Findings findings;
  for (const int gpu : request.gpus) {
    if (cuda::find_gpu_facts(gpu) != nullptr) continue;
    const std::string name = cuda::capability_text(gpu);
    findings.push_back(
        {"gpu-unknown", Severity::warning,
         "no known GPU has capability " + name + ", so only plain PTX and its own targets count for it",
         "check the number, or use a newer cuship", request.location, name});
  }
  return findings;
}

Report judge_codes(const std::vector<Code>& codes, const Request& request) {
  Report report{request.name, request.cuda, request.archs, request.driver};
  report.gates = request.gates.list;
  report.gates_searched = request.gates.searched;
  if (!request.uses_cuda && codes.empty()) return report;
  const std::vector<int> gpus = gpus_to_report(request, codes);
  for (const int gpu : gpus) report.gpus.push_back(judge_all(codes, gpu, request));
  report.findings = unknown_gpus(request);
  append(report.findings, check_gpus(codes, gpus, request));
  return report;
}

/// What is amiss in the request itself, whatever it is held to.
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
  FileReport report{file.path, file.bytes, code.vendor, code.required.empty() && !code.alternatives.empty()};
  for (const auto* sets : {&code.required, &code.alternatives}) {
    for (const ModuleSet& modules : *sets) report.modules += modules.names.size();
  }
  report.ignored_modules = file.binary.value().modules.size() - report.modules;
  Sizes sizes;
  add_sizes(sizes, file.binary.value());
  report.images = in_order(sizes);
  if (report.modules == 0) return report;
  for (const Verdict& row : whole.gpus) report.gpus.push_back(judge(code, row.gpu, request));
  return report;
}

Finding no_device_code(const Request& request) {
  return {"no-device-code", request.gpus.empty() ? Severity::warning : Severity::error,
          "nothing here holds a CUDA kernel, so no GPU is covered",
          "name the library or program that has the kernels", request.location};
}

}  // namespace

std::string_view to_string(Status status) {
  if (status == Status::native) return "native";
  return status == Status::jit ? "jit" : "none";
}

Request request_for(const config::Variant& variant, const plan::Pins& pins, Gates gates) {
  Request request{variant.name, pins.archs, pins.cuda, pins.compress_mode, variant.os};
  request.gpus = cuda::resolve_gpus(pins.gpus);
  request.driver = variant.min_driver;
  request.gates = std::move(gates);
  for (const int value : variant.gates) request.gates.list.push_back(threshold_gate(value));
  request.accept = variant.accept;
  request.location = variant.place(variant.archs.empty() ? "profile" : "archs");
  request.uses_cuda = variant.uses_cuda;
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
                   const std::optional<LoadOptions>& load) {
  std::vector<std::pair<const InventoryFile*, Code>> files;
  std::vector<Code> with_kernels;
  for (const InventoryFile& file : inventory.files) {
    if (!file.binary || file.binary->modules.empty()) continue;
    const Code& code = files.emplace_back(&file, code_of_file(file, request)).second;
    if (!code.required.empty() || !code.alternatives.empty()) with_kernels.push_back(code);
  }

  Report report = judge_codes(with_kernels, request);
  report.complete = inventory.findings.empty();
  Findings findings = inventory.findings;
  if (with_kernels.empty() && request.uses_cuda) findings.push_back(no_device_code(request));
  append(findings, check_requested_archs(with_kernels, request));
  append(findings, report.findings);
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
