#include "trial/torch_choice.hpp"

#include "audit/scan/package.hpp"
#include "host/toolkit.hpp"
#include "host/torch.hpp"

namespace cuship::trial {
namespace {

// These are minor numbers of torch 2, from PyTorch's table of its releases.
constexpr int newest_torch = 14;
constexpr int last_torch_for_cuda_11 = 7;
constexpr int first_torch_for_cuda_13 = 9;

void follow_with_toolkit(const Version& wanted, init::StarterOptions& options) {
  if (options.cuda != "host" || (options.found_cuda && options.found_cuda->part(0) == wanted.part(0))) return;
  const host::ToolkitSearch search = host::find_toolkits();
  const host::Toolkit* here = host::select_toolkit(search, Version{{wanted.part(0)}});
  options.found_cuda = here != nullptr ? here->version.release() : wanted;
}

}  // namespace

void choose_torch(init::ProjectTraits& traits, init::StarterOptions& options) {
  if (!traits.uses_pytorch) return;
  const auto is_allowed = [&](const Version& release) {
    return std::ranges::all_of(traits.torch_requirements, [&](const std::string& line) {
      return audit::read_requirement(line).admits(release);
    });
  };
  const host::Python python = host::find_python("host", {}, {}, {});
  const auto own = python.found() ? host::inspect_torch(python) : std::nullopt;
  const auto asked = Version::parse(options.cuda);
  if (own && own->cuda && is_allowed(own->version.release()) &&
      (!asked || asked->part(0) == own->cuda->part(0))) {
    traits.python = python.name();
    traits.torch = to_string(own->version.release());
    return follow_with_toolkit(*own->cuda, options);
  }

  const int cuda = asked.value_or(options.found_cuda.value_or(Version{{13}})).part(0);
  const int newest = cuda == 11 ? last_torch_for_cuda_11 : newest_torch;
  int minor = newest;
  while (minor >= 0 && !is_allowed({{2, minor}})) --minor;
  if (minor < 0) minor = newest;
  traits.torch = to_string(Version{{2, minor}});
  // Each torch from 2.2 on is built for Python 3.12.
  const bool suits = python.found() && minor == newest_torch && python.version >= Version{{3, 10}};
  traits.python = suits ? python.name() : (minor < 2 ? "3.11" : "3.12");
  if (cuda > 12 && minor < first_torch_for_cuda_13) follow_with_toolkit({{12, 6}}, options);
  if (!asked && !options.found_cuda) follow_with_toolkit({{13, 0}}, options);
}

}  // namespace cuship::trial
