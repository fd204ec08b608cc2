#include "host/libraries.hpp"

#include "host/toolkit_layout.hpp"

namespace cuship::host {
namespace {

constexpr Library known_libraries[] = {
    {"cublas", "cublas_v2.h", "libcublas-dev"},
    {"cudart", "cuda_runtime.h", "cuda-cudart-dev"},
    {"cudnn", "cudnn.h", "cudnn"},
    {"cufft", "cufft.h", "libcufft-dev"},
    {"cufile", "cufile.h", "libcufile-dev"},
    {"curand", "curand.h", "libcurand-dev"},
    {"cusolver", "cusolverDn.h", "libcusolver-dev libcublas-dev libcusparse-dev"},
    {"cusparse", "cusparse.h", "libcusparse-dev"},
    {"nccl", "nccl.h", "nccl"},
    {"npp", "npp.h", "libnpp-dev"},
    {"nvfatbin", "nvFatbin.h", "libnvfatbin-dev"},
    {"nvjitlink", "nvJitLink.h", "libnvjitlink-dev"},
    {"nvjpeg", "nvjpeg.h", "libnvjpeg-dev"},
    {"nvml", "nvml.h", "cuda-nvml-dev"},
    {"nvrtc", "nvrtc.h", "cuda-nvrtc-dev"},
    {"nvtx", "nvtx3/nvToolsExt.h", "cuda-nvtx-dev"},
    {"profiler-api", "cuda_profiler_api.h", "cuda-profiler-api"},
};

const Library* library_named(std::string_view name) {
  std::string key = lower(name);
  if (key.starts_with("lib")) key.erase(0, 3);
  if (key == "cublaslt") key = "cublas";
  for (const Library& library : known_libraries) {
    if (library.name == key) return &library;
  }
  return nullptr;
}

}  // namespace

Strings library_names() {
  Strings names;
  for (const Library& library : known_libraries) names.emplace_back(library.name);
  return names;
}

const Library& find_library(std::string_view name) {
  if (const Library* library = library_named(name)) return *library;
  const auto guess = closest(lower(name), library_names());
  throw Error(Failure::input, "'" + std::string(name) + "' is not a CUDA library that cuship knows",
              guess ? "did you mean '" + *guess + "'?" : "use one of: " + join(library_names(), ", "));
}

const Library* library_of_header_in(std::string_view text) {
  for (const Library& library : known_libraries) {
    if (contains(text, " " + std::string(library.header) + ":")) return &library;
  }
  return nullptr;
}

Strings missing_libraries(const Toolkit& toolkit, const Strings& libraries) {
  Strings missing;
  for (const std::string& name : libraries) {
    if (!toolkit_header(toolkit, std::string(find_library(name).header))) missing.push_back(name);
  }
  return missing;
}

bool has_libraries(const Toolkit& toolkit, const Strings& libraries) {
  return std::all_of(libraries.begin(), libraries.end(), [&](const std::string& name) {
    const Library* library = library_named(name);
    return library == nullptr || toolkit_header(toolkit, std::string(library->header));
  });
}

}  // namespace cuship::host
