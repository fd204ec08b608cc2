#include "cli/audit_options.hpp"

#include <fmt/format.h>

#include <climits>

#include "audit/acceptance.hpp"
#include "base/error.hpp"
#include "cuda/arch_syntax.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"
#include "host/gpus.hpp"
#include "host/machine.hpp"

namespace cuship::cli {
namespace {

std::optional<std::string> choice_option(const Arguments& arguments, const std::string& name,
                                         const Strings& choices) {
  auto text = arguments.value(name);
  if (text && !has(choices, *text)) throw bad_value(name, *text, "one of " + join(choices, ", "));
  return text;
}

std::optional<Os> os_option(const Arguments& arguments) {
  const auto name = choice_option(arguments, "--os", {"linux", "windows"});
  return name ? std::optional(name == "windows" ? Os::windows : Os::linux_os) : std::nullopt;
}

void read_promise(const Arguments& arguments, audit::Request& request) {
  const NamedGpus named = read_gpus_option(arguments);
  if (!named.gpus.empty()) request.only_gpus = request.gpus = named.gpus;
  if (named.host_driver) {
    request.driver = named.host_driver;
    if (request.name.empty()) request.os = host::this_os();
  }
  if (const auto driver =
          arguments.version("--driver", 300, 9999, 1, "a driver's version, such as 580 or 580.65.06")) {
    request.driver = driver->part(0);
  }
}

Findings read_compiler_settings(const Arguments& arguments, audit::Request& request) {
  if (const auto toolkit =
          arguments.version("--cuda", 10, 99, 2, "a toolkit's version from 10.0 on, such as 13.0")) {
    request.cuda = toolkit->release();
  }
  if (const auto list = arguments.value("--archs"))
    request.archs = cuda::parse_arch_list(*list, request.cuda);
  request.os = os_option(arguments).value_or(request.os);
  const auto mode =
      choice_option(arguments, "--compress-mode", {"size", "balance", "speed", "none", "default"});
  if (mode && request.cuda && !cuda::supports_compress_mode(*request.cuda)) {
    return {{"compression-omitted",
             fmt::format("-compress-mode works from CUDA 12.8 on, so with {} it is left out",
                         to_string(*request.cuda))}};
  }
  if (mode) request.compress_mode = mode;
  return {};
}

void refuse_options(const Arguments& arguments, const Strings& names, const std::string& why,
                    const std::string& fix) {
  for (const std::string& name : names) {
    if (arguments.flag(name)) throw Error(Failure::input, name + " " + why, fix);
  }
}

}  // namespace

std::vector<Option> audit_options() {
  return {
      {"PATH", "PATH", "Binaries, folders or archives. With neither these nor a list, the matrix is audited",
       true},
      {"--each", "", "Judge each path as a release of its own, not all as one"},
      {"--archs", "LIST", "A list as CMake, nvcc or PyTorch spells it; with paths, what they must hold"},
      {"--cuda", "VERSION", "The toolkit that compiles the list"},
      {"--compress-mode", "MODE", "The list's -compress-mode (default: nvcc's own)"},
      {"--os", "OS", "linux or windows (default: linux for a list, each file's own for paths)"},
      {"--gpus", "LIST",
       "The promise: capabilities, product names, or host for this machine's GPU and driver", true},
      {"--driver", "N", "The oldest driver that must work"},
      {"--profile", "NAME", "The promise of this profile; without paths, also its list"},
      {"--accept", "RULE[:GLOB]", "Live with this rule's findings, or with those about these files", true},
      {"--strict", "", "Fail on warnings too"},
      gates_option(),
      {"--compile-commands", "FILE", "Find the gates in the source, from this compile_commands.json"},
      {"--suggest", "", "Give the cheapest list that keeps the promise"},
      {"--no-jit", "", "With --suggest: native code for every promised GPU"},
      {"--dispatching", "GLOBS", "Files that pick among their modules at run time", true},
      {"--alternatives", "GLOBS", "Each names files of which the program picks one for the GPU", true},
      {"--glibc", "VERSION", "The oldest glibc that the files must load with"},
      {"--external", "GLOBS", "Libraries that the user's machine provides", true},
      {"--companion", "PATH", "An archive or folder that is unpacked over the audited one", true},
      {"--standalone", "",
       "Lone files, wheels and conda packages too must ship the libraries that they need"},
      max_unpacked_option(),
      max_entries_option(),
      matrix_option(),
      {"--variant", "NAMES",
       "Audit only these variants of the matrix; with paths, check those against one's promise", true},
      {"--no-configure", "", "Do not configure the matrix's variants to find their gates"},
      {"--markdown", "FILE", "Also write the report as Markdown; - for standard output"},
      {"--html", "FILE", "Also write it as a self-contained page; - for standard output"},
      {"-v,--verbose", "", "Show every GPU, file and finding by itself, with whole paths"},
      json_option()};
}

AuditMode audit_mode(const Arguments& arguments) {
  const int to_output = static_cast<int>(arguments.flag("--json")) +
                        static_cast<int>(arguments.value("--markdown") == "-") +
                        static_cast<int>(arguments.value("--html") == "-");
  if (to_output > 1)
    throw Error(Failure::input, "only one report can go to standard output", "give the others a file name");
  if (!arguments.flag("--suggest"))
    refuse_options(arguments, {"--no-jit"}, "applies to a suggestion", "add --suggest");

  AuditMode mode = arguments.flag("--archs") || arguments.flag("--cuda") || arguments.flag("--profile")
                       ? AuditMode::list
                       : AuditMode::matrix;
  if (arguments.flag("PATH")) mode = AuditMode::paths;
  if (mode != AuditMode::paths) {
    refuse_options(arguments,
                   {"--each", "--dispatching", "--alternatives", "--glibc", "--external", "--companion",
                    "--standalone", "--max-unpacked", "--max-entries"},
                   "applies to built files", "name a file, folder or archive");
  }
  if (mode != AuditMode::matrix) {
    Strings unused = {"--no-configure"};
    if (mode == AuditMode::list) unused.emplace_back("--variant");
    if (!arguments.flag("--variant") && !arguments.flag("--profile")) unused.emplace_back("--matrix");
    refuse_options(arguments, unused, "applies to an audit of the matrix",
                   "leave it out, or give no path, --archs or --cuda");
  }
  if (arguments.flag("--variant"))
    refuse_options(arguments, {"--profile"}, "and --variant each give a promise", "leave one of them out");
  if (mode == AuditMode::paths)
    refuse_options(arguments, {"--compress-mode"}, "is read from the files themselves", "leave it out");
  if (mode == AuditMode::matrix)
    refuse_options(arguments, {"--compress-mode", "--os"}, "is set by each variant",
                   "change it in the matrix");
  return mode;
}

Strings listed_values(const Arguments& arguments, const std::string& name) {
  Strings values = arguments.list(name);
  // An unset shell variable must not turn a check off.
  if (values.empty() && arguments.flag(name))
    throw Error(Failure::input, name + " is empty", "give it a value, or leave it out");
  return values;
}

NamedGpus read_gpus_option(const Arguments& arguments) {
  Strings names = listed_values(arguments, "--gpus");
  if (std::erase(names, "host") == 0) return {cuda::resolve_gpus(names)};
  const host::GpuReport host = host::probe_gpus();
  for (const host::Gpu& gpu : host.gpus) names.push_back(gpu.capability);
  return {cuda::resolve_gpus(names), host.driver.part(0)};
}

void read_gates(const Arguments& arguments, audit::Gates& gates) {
  for (const std::string& text : listed_values(arguments, "--gates")) {
    const auto value = cuda::parse_arch_value(text);
    if (!value) throw bad_value("--gates", text, "values of __CUDA_ARCH__, such as 800,890");
    if (!has(gates.list, audit::threshold_gate(*value))) gates.list.push_back(audit::threshold_gate(*value));
  }
}

Findings read_audit_request(const Arguments& arguments, audit::Request& request) {
  read_promise(arguments, request);
  Findings notes = read_compiler_settings(arguments, request);
  std::ranges::move(listed_values(arguments, "--dispatching"), std::back_inserter(request.dispatching));
  std::ranges::move(listed_values(arguments, "--alternatives"), std::back_inserter(request.alternatives));
  for (const std::string& text : listed_values(arguments, "--accept")) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    request.accept.push_back({.rule = lower(text.substr(0, colon)),
                              .file = text.substr(std::min(colon + 1, text.size())),
                              .reason = "--accept"});
  }
  read_gates(arguments, request.gates);
  return notes;
}

void put_first(audit::Report& report, const Findings& findings, const audit::Request& request) {
  const Findings accepted = audit::apply_acceptances(findings, request.accept);
  report.findings.insert(report.findings.begin(), accepted.begin(), accepted.end());
}

audit::ScanOptions read_scan_options(const Arguments& arguments) {
  audit::ScanOptions options;
  options.count_kernels = arguments.flag("--gpus") || arguments.flag("--profile");
  if (const auto entries = arguments.integer("--max-entries", 1, INT_MAX)) options.max_entries = *entries;
  if (const auto text = arguments.value("--max-unpacked")) {
    const auto size = parse_size(*text);
    if (!size) throw bad_value("--max-unpacked", *text, "a size, such as 100GB");
    options.max_unpacked_bytes = *size;
  }
  return options;
}

void read_loader_options(const Arguments& arguments, audit::LoaderOptions& options) {
  options.strict = arguments.flag("--standalone");
  std::ranges::move(listed_values(arguments, "--external"), std::back_inserter(options.external));
  if (const auto glibc = arguments.version("--glibc", 2, 9, 2, "a version of glibc, such as 2.28"))
    options.glibc = glibc;
  if (const auto os = os_option(arguments)) options.os = os;
  for (const std::string& path : arguments.values("--companion"))
    add_companion(to_path(path), arguments, options);
}

void add_companion(const fs::path& path, const Arguments& arguments, audit::LoaderOptions& options) {
  const audit::Inventory companion = audit::scan({path}, read_scan_options(arguments));
  if (!companion.findings.empty()) throw Error(Failure::input, companion.findings);
  for (const audit::InventoryFile& file : companion.files) {
    options.companion.push_back(file.inner_path);
    if (file.binary) options.companion_libraries.push_back(*file.binary);
  }
  for (const audit::InventoryLink& link : companion.links) options.companion.push_back(link.inner_path);
}

}  // namespace cuship::cli
