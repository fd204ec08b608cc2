#include "cuda/removals.hpp"

#include "cuda/toolkits.hpp"

namespace cuship::cuda {
namespace {

/// A message shows a removal if it has `context` and one of the words in `names`.
struct RemovalRow {
  std::string_view context;
  std::string_view names;
  std::string_view what;  ///< Empty: the name.
  std::string_view last;
  std::string_view signs;  ///< What source that uses it holds, with commas between. Empty: one of the names.
};

constexpr RemovalRow removal_rows[] = {
    {"is not a template", "texture surface", "texture and surface references", "11.8",
     "texture<,texture <,surface<"},
    {"error",
     "cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaUnbindTexture cudaBindSurfaceToArray", "",
     "11.8"},
    {"calling a __host__ function", "cudaDeviceSynchronize", "cudaDeviceSynchronize in a kernel", "11.8",
     "cudadevrt"},
    {"No such file", "nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h", "", "12.8"},
    {"No such file",
     "texture_fetch_functions.h surface_functions.h cuda_texture_types.h cuda_surface_types.h", "", "12.9"},
    {"cudaDeviceProp",
     "clockRate memoryClockRate computeMode deviceOverlap kernelExecTimeoutEnabled maxTexture1DLinear "
     "singleToDoublePrecisionPerfRatio cooperativeMultiDeviceLaunch",
     "", "12.9"},
    {"error",
     "cudaThreadSynchronize cudaThreadExit cudaThreadSetLimit cudaThreadSetCacheConfig "
     "cudaLaunchCooperativeKernelMultiDevice",
     "", "12.9"},
    {"error", "cudaMemLocation", "a device's number in cudaMemAdvise and cudaMemPrefetchAsync", "12.9",
     "cudaMemAdvise,cudaMemPrefetchAsync"},
    {"error", "CUctxCreateParams cuCtxCreate_v4", "cuCtxCreate with three arguments", "12.9", "cuCtxCreate"},
    {"requires at least C++", "libcu++ CUB Thrust", "C++14 in Thrust, CUB and libcu++", "12.9",
     "c++11,c++14"},
    {"thrust", "unary_function binary_function", "", "12.9"},
    {"namespace \"cub\"", "CountingInputIterator ConstantInputIterator TransformInputIterator Sum Max Min",
     "", "12.9", "InputIterator<,cub::Sum,cub::Max,cub::Min"},
};

std::optional<Removal> removed_target(const Strings& words) {
  const std::string& name = words.back();
  const std::optional<Arch> arch = parse_arch(name.substr(name.find('_') + 1));
  std::optional<Removal> removal;
  for (const ToolkitFacts& toolkit : known_toolkits()) {
    if (arch && has(toolkit.targets, *arch)) removal = Removal{name, toolkit.version};
  }
  return removal;
}

}  // namespace

bool may_use_removed(std::string_view text, const Strings& flags, const Version& toolkit) {
  // The language's standard matters only to a file that includes one of these libraries.
  const bool has_cccl = contains(text, "thrust/") || contains(text, "cub/") || contains(text, "<cuda/");
  const std::string command = has_cccl ? join(flags, " ") : "";
  return std::ranges::any_of(removal_rows, [&](const RemovalRow& row) {
    const Strings signs = row.signs.empty() ? split(row.names, " ") : split(row.signs, ",");
    return Version::parse(row.last).value() < toolkit &&
           std::ranges::any_of(signs, [&](const std::string& sign) {
             return contains(text, sign) || contains(command, sign);
           });
  });
}

std::optional<Removal> removal_in(std::string_view line) {
  if (line.starts_with(' ') || !(contains(line, "error") || contains(line, "fatal"))) return std::nullopt;
  std::string spaced(line);
  for (char& c : spaced) {
    if (!is_letter_or_digit(c) && !has(std::string_view("_.+/"), c)) c = ' ';
  }
  const Strings words = split(spaced, " ");
  if (contains(line, "Unsupported gpu architecture")) return removed_target(words);
  for (const RemovalRow& row : removal_rows) {
    if (!contains(line, row.context)) continue;
    for (const std::string& name : split(row.names, " ")) {
      if (has(words, name))
        return Removal{row.what.empty() ? name : std::string(row.what), Version::parse(row.last).value()};
    }
  }
  return std::nullopt;
}

}  // namespace cuship::cuda
