#include "build/advice.hpp"

#include <fmt/format.h>

#include "cuda/libraries.hpp"
#include "cuda/removals.hpp"
#include "host/compatibility.hpp"
#include "host/libraries.hpp"
#include "probe/checkout.hpp"

namespace cuship::build {
namespace {

using compiler::Symptom;

std::string advice_on_cuda_library(const plan::CompilePlan& plan, const cuda::Library& library) {
  if (plan.facts.toolkit &&
      host::missing_libraries(*plan.facts.toolkit, {std::string(library.name)}).empty()) {
    return fmt::format(
        "the toolkit has {}, and the build does not look there: use CMake's find_package(CUDAToolkit), "
        "or name $CUDA_HOME/include and $CUDA_HOME/lib64",
        library.name);
  }
  if (has(plan.variant.cuda_libraries, library.name))
    return fmt::format("build with --install-toolkit: the toolkit lacks {}", library.name);
  return fmt::format("list {} under `cuda-libraries`, and build with --install-toolkit: the toolkit lacks it",
                     library.name);
}

/// `line` is the linker's "cannot find -lNAME", or CMake's "CUDA::NAME".
std::string advice_on_missing_library(const plan::CompilePlan& plan, const std::string& line) {
  const std::string rest = line.substr(line.starts_with("CUDA::") ? 6 : line.rfind(" -l") + 3);
  const std::string name = rest.substr(0, rest.find_first_of(": ", 1));
  const cuda::Library* library = cuda::library_linked_as(name);
  if (library != nullptr && plan.variant.uses_cuda) return advice_on_cuda_library(plan, *library);
  if (line.starts_with("CUDA::")) return {};
  if (name == "cuda")
    return "libcuda comes with the driver: link the toolkit's stub, with "
           "`env: {LIBRARY_PATH: \"${CUDA_HOME}/lib64/stubs:${LIBRARY_PATH}\"}`";
  return fmt::format(
      "the library {} is missing: install its development package, or name its folder in LIBRARY_PATH under "
      "`env`",
      name);
}

/// An error in the C++ library's headers is the compiler's fault only if the toolkit does not take it.
std::string advice_on_host_compiler(const plan::CompilePlan& plan, const std::string& line,
                                    const std::string& cuda) {
  const auto& compiler = plan.facts.programs.compiler;
  if (compiler && plan.facts.toolkit) {
    const Findings misfit = host::check_host_compiler(*compiler, *plan.facts.toolkit, true);
    if (!misfit.empty()) return misfit.front().message + ": " + misfit.front().fix;
  }
  if (!contains(line, "unsupported")) return {};
  return "the host compiler is too new for " + cuda +
         ": name an older one with `host-compiler`, or use a newer toolkit";
}

std::string advice_on_removal(const plan::CompilePlan& plan, const cuda::Removal& removal) {
  if (!plan.pins.cuda || plan.pins.cuda->release() <= removal.last) return {};
  const std::string last = to_string(removal.last);
  const std::string pin = "write `cuda: \"" + last + "\"` in the matrix";
  return fmt::format("the project needs an older toolkit, since CUDA {} is the last with {}: {}", last,
                     removal.what,
                     removal.last < Version{{12}} ? "install it with NVIDIA's installer, and " + pin
                                                  : pin + ", and build with --install-toolkit");
}

bool tells_of_something_missing(const std::string& text) {
  return std::ranges::any_of(Strings{"no such file", "no rule to make", "not find", "not found", "notfound",
                                     "not exist", "not an existing", "not contain", "is missing"},
                             std::bind_front(contains, lower(text)));
}

/// A project looks for NCCL and cuDNN apart from the toolkit, and is led there only if the variant names
/// them.
std::string advice_on_separate_library(const plan::CompilePlan& plan, const std::string& missing) {
  if (!plan.facts.toolkit) return {};
  Strings words;
  for (const std::string& word : split(lower(missing), " \"'`:(),<>"))
    std::ranges::move(split(word.substr(word.rfind('/') + 1), "_-."), std::back_inserter(words));
  for (const std::string& name : cuda::library_names()) {
    if (!cuda::is_separate_library(name) || !has_any(words, {name, "lib" + name})) continue;
    Strings steps;
    if (!has(plan.variant.cuda_libraries, name)) steps.push_back("list " + name + " under `cuda-libraries`");
    if (!host::missing_libraries(*plan.facts.toolkit, {name}).empty())
      steps.push_back(fmt::format("run `cuship toolkit install {} --with {}`",
                                  to_string(plan.facts.toolkit->version.release()), name));
    if (!steps.empty()) return join(steps, ", and ");
  }
  return {};
}

/// `line` is CMake's "Could NOT find NAME", or its `provided by "NAME"`.
std::string advice_on_missing_package(const plan::CompilePlan& plan, const std::string& line) {
  const Strings words = split(line, " \"(:");
  const auto before = std::ranges::find(words, contains(line, "provided by") ? "by" : "find");
  if (words.end() - before < 2) return {};
  if (std::string advice = advice_on_separate_library(plan, before[1]); !advice.empty()) return advice;
  return fmt::format(
      "install the development package of {}, or name its prefix in CMAKE_PREFIX_PATH under `env`",
      before[1]);
}

std::string advice_on_symptom(const plan::CompilePlan& plan, Symptom symptom, const std::string& line) {
  const std::string cuda = plan.pins.cuda ? "CUDA " + to_string(*plan.pins.cuda) : "this toolkit";
  switch (symptom) {
    case Symptom::link_overflow:
      return "the binary has passed 2 GB, which its code cannot address: drop architectures (`cuship audit "
             "--suggest`), use `compress-mode: size` with CUDA 12.8 or later, or split the library";
    case Symptom::removed_feature:
      return advice_on_removal(plan, cuda::removal_in(line).value());
    case Symptom::new_glibc:
      return "this glibc is too new for " + cuda +
             ", and their math headers clash: use a newer toolkit, or compile against an older glibc with "
             "`glibc: \"2.28\"`, no `host-compiler` and --install-toolkit";
    case Symptom::unsupported_compiler:
      return advice_on_host_compiler(plan, line, cuda);
    case Symptom::kernel_template_stub:
      if (plan.pins.cuda < Version{{13}}) return {};
      return "from CUDA 13 on, a kernel template can be launched only in the file that instantiates it: if "
             "that "
             "is this symbol, add -static-global-template-stub=false to `cuda-flags`, or compile with "
             "-rdc=true";
    case Symptom::no_compress_mode:
      return "-compress-mode works from CUDA 12.8 on, and this is " + cuda +
             ": take it out of the project's flags, since cuship adds it wherever it works";
    case Symptom::missing_header: {
      const cuda::Library* library = cuda::library_of_header_in(line);
      return library != nullptr && plan.variant.uses_cuda ? advice_on_cuda_library(plan, *library) : "";
    }
    case Symptom::missing_library:
      return advice_on_missing_library(plan, line);
    case Symptom::old_libstdcxx:
      return "that library needs a newer libstdc++ than this system's: use another build of it, or a newer "
             "system";
    case Symptom::no_host_compiler:
      return "nvcc cannot run the host compiler that it was given: name a working one with `host-compiler`, "
             "which also replaces a -ccbin in the project's own flags";
    case Symptom::missing_package:
      return advice_on_missing_package(plan, line);
    case Symptom::lfs_pointer:
      return "a file is only a pointer of Git LFS: run `git lfs install` and `git lfs pull`";
    case Symptom::no_cuda_toolset:
      return "this toolkit has no files for Visual Studio's own projects: give CMake -G Ninja";
  }
  return {};
}

std::string advice_on_first_symptom(const plan::CompilePlan& plan, const compiler::Diagnosis& diagnosis) {
  for (const auto& [symptom, line] : diagnosis.symptoms()) {
    if (std::string advice = advice_on_symptom(plan, symptom, line); !advice.empty()) return advice;
  }
  for (const std::string& line : diagnosis.excerpt()) {
    if (!tells_of_something_missing(line) && !contains(line, "is required")) continue;
    if (std::string advice = advice_on_separate_library(plan, line); !advice.empty()) return advice;
  }
  return {};
}

std::string advice_on_submodules(const plan::CompilePlan& plan, const Strings& absent) {
  return fmt::format("the checkout lacks the submodule {}: {}", first_few(absent, 3),
                     probe::repository_around(plan.source)
                         ? "run `git submodule update --init --recursive`"
                         : "a download of the source has none, so use `git clone --recursive`");
}

/// The words of an error, less the name of the file that has it and the source that it quotes.
Strings words_of_error(const compiler::Diagnosis& diagnosis) {
  const std::string file = diagnosis.location().file;
  const Strings lines = diagnosis.excerpt();
  return split(lower(file.empty() ? join(lines, "\n") : lines.front().substr(file.size())),
               " \n/\\\"'`:(),<>");
}

}  // namespace

std::string advice_on(const plan::CompilePlan& plan, const compiler::Diagnosis& diagnosis) {
  std::string advice = advice_on_first_symptom(plan, diagnosis);
  if (!tells_of_something_missing(join(diagnosis.excerpt(), "\n"))) return advice;
  // A build that misses a file or a package may need any submodule that is not there, and most likely needs
  // one that it names.
  const Strings absent = probe::absent_submodules(plan.source);
  const Strings words = words_of_error(diagnosis);
  Strings named;
  std::ranges::copy_if(absent, std::back_inserter(named), [&](const std::string& folder) {
    return has(words, lower(to_text(to_path(folder).filename())));
  });
  if (!named.empty())
    return advice_on_submodules(plan, named) +
           (advice.empty() ? "" : "; if that is not the cause, " + advice);
  if (!advice.empty()) return advice;
  if (!absent.empty()) return "the cause may be that " + advice_on_submodules(plan, absent);
  return probe::is_sparse_checkout(plan.source) ? "the checkout is sparse: run `git sparse-checkout disable`"
                                                : "";
}

}  // namespace cuship::build
