#include "host/torch.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"
#include "cuda/toolkits.hpp"
#include "host/query.hpp"
#include "host/shared_files.hpp"
#include "host/toolkit_layout.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> torch_questions();
}

namespace cuship::host {
namespace {

constexpr const char* torch_build_variable = "${CUSHIP_TORCH_BUILD}";
constexpr const char* pytorch_index = "https://download.pytorch.org/whl/${CUSHIP_TORCH_BUILD}";

/// A request for 2.9.1 is also met by what an earlier request for 2.9 has installed, if that was 2.9.1.
std::vector<TorchRequest> with_wider_request(const TorchRequest& request) {
  TorchRequest wider = request;
  wider.torch.number = to_string(request.torch.release());
  return wider.torch == request.torch ? std::vector{request} : std::vector{request, wider};
}

std::string version_pattern(const cuda::TorchVersion& torch) {
  return torch.number == to_string(torch.release()) ? torch.number + ".*" : torch.number;
}

Strings conda_packages_for(const TorchRequest& request) {
  std::string build = request.toolkit ? fmt::format("cuda{}", request.toolkit->part(0)) : "cpu";
  if (!request.torch.build.empty()) build = replace_all(request.torch.build, "cu", "cuda");
  Strings packages = request.packages;
  packages.push_back(fmt::format("pytorch={}={}*", version_pattern(request.torch), build));
  return packages;
}

std::string folder_for_pip(const TorchRequest& request, const Python& python) {
  const std::string source =
      join({request.index, request.torch.build, cuda::torch_build_for(request.toolkit)}, "\n");
  return fmt::format("torch-{}-{}-{}", request.torch.number, python.abi(), sha256(source).substr(0, 8));
}

bool is_the_right_build(const Torch& torch, const TorchRequest& request) {
  if (!request.torch.build.empty()) return cuda::torch_build_for(torch.cuda) == request.torch.build;
  return !request.toolkit || (torch.cuda && torch.cuda->part(0) == request.toolkit->part(0));
}

/// Sets the torch of `python` if it has the requested version.
bool take_torch(Python& python, const TorchRequest& request, const fs::path& site = {}) {
  python.torch_request = to_string(request.torch);
  python.torch = python.found() ? inspect_torch(python, site) : std::nullopt;
  if (python.torch && !python.torch->version.matches(request.torch)) python.torch.reset();
  return python.torch.has_value();
}

/// PyTorch is built for few toolkits, and takes any of the same major version. The nearest come first, and
/// the older before the newer, which may need a later driver.
Strings builds_to_try(const TorchRequest& request) {
  if (!request.torch.build.empty()) return {request.torch.build};
  Strings builds = {cuda::torch_build_for(request.toolkit)};
  Strings newer;
  for (const cuda::ToolkitFacts& known : cuda::known_toolkits()) {
    if (!request.toolkit || known.version.part(0) != request.toolkit->part(0)) continue;
    if (known.version < request.toolkit->release())
      builds.insert(builds.begin() + 1, cuda::torch_build_for(known.version));
    if (known.version > request.toolkit->release()) newer.push_back(cuda::torch_build_for(known.version));
  }
  builds.insert(builds.end(), newer.begin(), newer.end());
  return builds;
}

/// pip ends with the same words whether an index lacks a package or is out of order. Only its log tells
/// which. PyTorch's index answers 403 for a build that it lacks.
std::optional<std::string> fault_of_index(const std::string& pip_log) {
  for (const std::string& line : split(pip_log, "\n")) {
    const std::size_t at = line.find("Could not fetch URL");
    if (at != std::string::npos && !contains(line, "404 Client Error") && !contains(line, "403 Client Error"))
      return line.substr(at);
  }
  return std::nullopt;
}

void run_pip_for_torch(const TorchRequest& request, const Python& python, const fs::path& site,
                       const fs::path& downloads, Environment env, const InstallLog& log) {
  const fs::path pip_log = downloads / "pip.log";
  env["PIP_LOG"] = to_text(pip_log);
  env[on_windows ? "TMP" : "TMPDIR"] = to_text(downloads);  // The system's folder may be too small.
  const std::string pattern = request.index.empty() ? pytorch_index : request.index;
  const Strings builds = contains(pattern, torch_build_variable) ? builds_to_try(request) : Strings{""};
  const std::string requirement = "torch==" + version_pattern(request.torch);
  std::optional<std::string> failure;
  for (const std::string& build : builds) {
    failure =
        run_installer({.argv = {to_text(python.path), "-m", "pip", "install", requirement, "--index-url",
                                replace_all(pattern, torch_build_variable, build), "--target", to_text(site),
                                "--only-binary=torch", "--disable-pip-version-check"},
                       .env = env},
                      "Successfully installed", log);
    if (!failure) return;
    const auto fault = fault_of_index(read_if_readable(pip_log).value_or(""));
    if (fault || !contains(*failure, "No matching distribution found for " + requirement)) {
      throw Error(Failure::system,
                  fmt::format("pip could not install torch {} for Python {}:\n  {}", request.torch.number,
                              python.name(), fault.value_or(*failure)),
                  "check the network and the free space; `torch-from` names another index, or conda-forge");
    }
  }
  throw Error(Failure::system,
              fmt::format("the index has no torch {} for Python {}{}", request.torch.number, python.name(),
                          builds[0].empty() ? "" : " among its builds " + join(builds, ", ")),
              "leave that combination out with `exclude`, or name another index in `torch-from`");
}

}  // namespace

std::optional<Torch> inspect_torch(const Python& python, const fs::path& site) {
  Strings argv = {to_text(python.path), "-B", "-c", std::string(embedded::torch_questions().at(0).text)};
  if (!site.empty()) argv.push_back(to_text(site));
  const ProcessResult answer = query(argv);
  const Strings lines = split(answer.output, "\n");
  const auto line =
      std::ranges::find_if(lines, [](const std::string& one) { return one.starts_with("{\"version\""); });
  if (!answer.ok() || line == lines.end()) return std::nullopt;
  const Json facts = parse_json(*line, to_text(python.path));
  const auto version = cuda::TorchVersion::parse(facts.value("version", ""));
  if (!version) return std::nullopt;
  std::vector<cuda::Target> images;
  for (const std::string& name : facts.value("images", Strings{})) {
    if (const auto arch = cuda::parse_arch(name.substr(name.find('_') + 1)))
      images.push_back(
          {name.starts_with("sm_") ? cuda::ImageKind::cubin : cuda::ImageKind::ptx, *arch, *arch});
  }
  return Torch{*version,      Version::parse(facts.value("cuda", "")), to_path(facts.value("site", "")),
               !site.empty(), facts.value("known_archs", Strings{}),   images};
}

Python find_python_with_torch(const TorchRequest& request, const fs::path& source, const Environment& env) {
  using Origin = TorchRequest::Origin;
  if (request.origin == Origin::conda && is_python_version(request.python)) {
    for (const TorchRequest& installed : with_wider_request(request)) {
      Python python = find_python(request.python, conda_packages_for(installed), source, env);
      if (take_torch(python, request)) return python;
    }
    Python missing = find_python(request.python, conda_packages_for(request), source, env);
    missing.torch_request = to_string(request.torch);
    return missing;
  }
  Python python = find_python(request.python, request.packages, source, env);
  if (request.origin != Origin::index && take_torch(python, request) &&
      is_the_right_build(*python.torch, request))
    return python;
  for (const TorchRequest& installed : with_wider_request(request)) {
    const auto prefix =
        request.origin == Origin::conda ? std::nullopt : installed_prefix(folder_for_pip(installed, python));
    if (prefix && take_torch(python, request, *prefix / "site-packages")) return python;
  }
  python.torch_request = to_string(request.torch);
  python.torch.reset();
  return python;
}

void install_python_with_torch(const TorchRequest& request, const fs::path& source, const Environment& env,
                               const InstallLog& log) {
  Python python = find_python_with_torch(request, source, env);
  const bool from_conda = request.origin == TorchRequest::Origin::conda;
  if (!python.found() && is_python_version(request.python)) {
    const fs::path prefix =
        install_python(request.python, from_conda ? conda_packages_for(request) : request.packages, log);
    if (from_conda)
      share_large_files(prefix, expand_pattern(to_text(installed_toolkits_folder() / "python-*-with-*")));
    python = find_python_with_torch(request, source, env);
  }
  if (python.torch || !python.found() || from_conda) return;
  const auto install = [&](const fs::path& prefix, const fs::path& downloads) {
    run_pip_for_torch(request, python, prefix / "site-packages", downloads, env, log);
    share_large_files(prefix, expand_pattern(to_text(installed_toolkits_folder() / "torch-*")));
  };
  install_in_cache({.name = folder_for_pip(request, python),
                    .install = install,
                    .packages = {"torch " + to_string(request.torch)}},
                   log);
}

}  // namespace cuship::host
