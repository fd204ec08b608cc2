#pragma once

// All that cuship knows of NVIDIA's libraries. Lists have spaces between their items.

#include <array>
#include <string_view>

namespace cuship::cuda {

/// The major versions of CUDA that NVIDIA has packages for on PyPI, in the order of Library::sonames.
inline constexpr std::array packaged_cuda_majors = {13, 12, 11};

struct Library {
  enum class Origin {
    toolkit,
    separate,  ///< It has versions of its own, and projects search for it apart from the toolkit.
    driver,    ///< It belongs to the installed driver, and must never be shipped.
  };

  std::string_view name;  ///< As `cuda-libraries` and the extras of pip's cuda-toolkit have it.
  Origin origin = Origin::toolkit;

  // Its files. Each is a stem, such as cublasLt for libcublasLt.so.13 and cublasLt64_13.dll, or a glob.
  std::string_view files;
  std::string_view unlisted_files;  ///< More files, which its licence does not list as redistributable.
  std::string_view licence = "NVIDIA CUDA Toolkit EULA";  ///< An SPDX identifier, or the agreement's name.
  std::string_view opens;  ///< FILE=GLOB, where that file opens others at run time and needs them.

  // Building with it. Only a library that has a header can be named in `cuda-libraries`.
  std::string_view header;  ///< A toolkit that has this header has the library.
  /// How the names of its headers start. Empty where an include does not show that a project needs it: the
  /// runtime is always there, and projects mostly include NCCL and cuDNN under an option.
  std::string_view header_prefix;
  std::string_view dev_packages;  ///< On conda-forge.

  // Depending on it. Folders and sonames are as in the catalogue of NVIDIA's cuda-pathfinder.
  /// On PyPI this name ends in -cu11 or -cu12, and the package installs into `pip_folder`. From CUDA 13 on,
  /// the parts of the toolkit have no such ending and share nvidia/cu13/lib.
  std::string_view pip_name;
  std::string_view pip_folder;
  std::string_view conda_names;
  std::array<int, 3> sonames{};      ///< The soname's number for each CUDA. 0: any. -1: that CUDA lacks it.
  std::string_view required_by;      ///< The libraries whose packages bring this one's along.
  std::string_view loaded_by_torch;  ///< Those of its files that importing PyTorch loads.
};

// clang-format off
// For the toolkit's libraries, `files` follows Attachment A of its licence.
inline constexpr Library library_table[] = {
  {.name = "cublas", .files = "cublas cublasLt nvblas",
   .header = "cublas_v2.h", .header_prefix = "cublas", .dev_packages = "libcublas-dev",
   .pip_name = "nvidia-cublas", .pip_folder = "nvidia/cublas/lib", .conda_names = "libcublas",
   .sonames = {13, 12, 11}, .required_by = "cudnn cusolver", .loaded_by_torch = "cublas cublasLt"},
  {.name = "cudart", .files = "cudart cudadevrt culibos",
   .header = "cuda_runtime.h", .dev_packages = "cuda-cudart-dev",
   .pip_name = "nvidia-cuda-runtime", .pip_folder = "nvidia/cuda_runtime/lib", .conda_names = "cuda-cudart",
   .sonames = {13, 12, 11}, .loaded_by_torch = "cudart"},
  {.name = "cudnn", .origin = Library::Origin::separate, .files = "cudnn cudnn_graph cudnn_*",
   .licence = "NVIDIA cuDNN Software License Agreement", .opens = "cudnn=cudnn_* cudnn_graph=cudnn_*",
   .header = "cudnn.h", .dev_packages = "cudnn",
   .pip_name = "nvidia-cudnn", .pip_folder = "nvidia/cudnn/lib", .conda_names = "cudnn libcudnn",
   .loaded_by_torch = "cudnn"},
  {.name = "cufft", .files = "cufft cufftw",
   .header = "cufft.h", .header_prefix = "cufft", .dev_packages = "libcufft-dev",
   .pip_name = "nvidia-cufft", .pip_folder = "nvidia/cufft/lib", .conda_names = "libcufft",
   .sonames = {12, 11, 10}, .loaded_by_torch = "cufft"},
  {.name = "cufile", .files = "cufile cufile_rdma",
   .header = "cufile.h", .header_prefix = "cufile", .dev_packages = "libcufile-dev",
   .pip_name = "nvidia-cufile", .pip_folder = "nvidia/cufile/lib", .conda_names = "libcufile",
   .loaded_by_torch = "cufile"},
  {.name = "cuobj", .files = "cuobjclient cuobjserver"},
  {.name = "cupti", .files = "cupti", .unlisted_files = "nvperf_*",
   .pip_name = "nvidia-cuda-cupti", .pip_folder = "nvidia/cuda_cupti/lib", .conda_names = "cuda-cupti",
   .sonames = {13, 12, 11}, .loaded_by_torch = "cupti"},
  {.name = "curand", .files = "curand",
   .header = "curand.h", .header_prefix = "curand", .dev_packages = "libcurand-dev",
   .pip_name = "nvidia-curand", .pip_folder = "nvidia/curand/lib", .conda_names = "libcurand",
   .sonames = {10, 10, 10}, .loaded_by_torch = "curand"},
  {.name = "cusolver", .files = "cusolver", .unlisted_files = "cusolverMg",
   .header = "cusolverDn.h", .header_prefix = "cusolver",
   .dev_packages = "libcusolver-dev libcublas-dev libcusparse-dev",
   .pip_name = "nvidia-cusolver", .pip_folder = "nvidia/cusolver/lib", .conda_names = "libcusolver",
   .sonames = {12, 11, 11}, .loaded_by_torch = "cusolver"},
  {.name = "cusparse", .files = "cusparse",
   .header = "cusparse.h", .header_prefix = "cusparse", .dev_packages = "libcusparse-dev",
   .pip_name = "nvidia-cusparse", .pip_folder = "nvidia/cusparse/lib", .conda_names = "libcusparse",
   .sonames = {12, 12, 11}, .required_by = "cusolver", .loaded_by_torch = "cusparse"},
  {.name = "cusparselt", .origin = Library::Origin::separate, .unlisted_files = "cusparseLt",
   .licence = "NVIDIA cuSPARSELt Software License Agreement",
   .pip_name = "nvidia-cusparselt", .pip_folder = "nvidia/cusparselt/lib", .conda_names = "cusparselt",
   .loaded_by_torch = "cusparseLt"},
  {.name = "cutensor", .origin = Library::Origin::separate, .unlisted_files = "cutensor cutensorMg",
   .licence = "NVIDIA cuTENSOR Software License Agreement",
   .pip_name = "cutensor", .pip_folder = "cutensor/lib", .conda_names = "cutensor"},
  {.name = "driver", .origin = Library::Origin::driver,
   .files = "cuda nvcuda nvapi nvidia-*compiler nvidia-nvvm* nvidia-gpucomp nvidia-encode nvidia-opticalflow "
            "nvcuvid nvEncodeAPI nvoptix cudadebugger"},
  {.name = "nccl", .origin = Library::Origin::separate, .files = "nccl", .licence = "BSD-3-Clause",
   .header = "nccl.h", .dev_packages = "nccl",
   .pip_name = "nvidia-nccl", .pip_folder = "nvidia/nccl/lib", .conda_names = "nccl", .loaded_by_torch = "nccl"},
  {.name = "npp", .files = "nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps",
   .header = "npp.h", .header_prefix = "npp", .dev_packages = "libnpp-dev",
   .pip_name = "nvidia-npp", .pip_folder = "nvidia/npp/lib", .conda_names = "libnpp", .sonames = {13, 12, 11}},
  {.name = "nvfatbin", .unlisted_files = "nvfatbin", .header = "nvFatbin.h", .dev_packages = "libnvfatbin-dev",
   .pip_name = "nvidia-nvfatbin", .pip_folder = "nvidia/nvfatbin/lib", .conda_names = "libnvfatbin",
   .sonames = {13, 12, -1}},
  {.name = "nvjitlink", .files = "nvJitLink",
   .header = "nvJitLink.h", .header_prefix = "nvJitLink", .dev_packages = "libnvjitlink-dev",
   .pip_name = "nvidia-nvjitlink", .pip_folder = "nvidia/nvjitlink/lib", .conda_names = "libnvjitlink",
   .sonames = {13, 12, -1}, .required_by = "cusolver cusparse", .loaded_by_torch = "nvJitLink"},
  {.name = "nvjpeg", .files = "nvjpeg",
   .header = "nvjpeg.h", .header_prefix = "nvjpeg", .dev_packages = "libnvjpeg-dev",
   .pip_name = "nvidia-nvjpeg", .pip_folder = "nvidia/nvjpeg/lib", .conda_names = "libnvjpeg",
   .sonames = {13, 12, 11}},
  {.name = "nvml", .origin = Library::Origin::driver, .files = "nvml nvidia-ml",
   .header = "nvml.h", .header_prefix = "nvml.", .dev_packages = "cuda-nvml-dev"},
  {.name = "nvrtc", .files = "nvrtc nvrtc-builtins nvrtc.alt nvrtc-builtins.alt",
   .opens = "nvrtc=nvrtc-builtins nvrtc.alt=nvrtc-builtins.alt",
   .header = "nvrtc.h", .header_prefix = "nvrtc", .dev_packages = "cuda-nvrtc-dev",
   .pip_name = "nvidia-cuda-nvrtc", .pip_folder = "nvidia/cuda_nvrtc/lib", .conda_names = "cuda-nvrtc",
   .sonames = {13, 12, 11}, .loaded_by_torch = "nvrtc"},
  {.name = "nvshmem", .origin = Library::Origin::separate, .unlisted_files = "nvshmem_host",
   .licence = "NVIDIA NVSHMEM Software License Agreement",
   .pip_name = "nvidia-nvshmem", .pip_folder = "nvidia/nvshmem/lib", .conda_names = "libnvshmem3",
   .loaded_by_torch = "nvshmem_host"},
  {.name = "nvtx", .files = "nvToolsExt nvtx3interop",
   .header = "nvtx3/nvToolsExt.h", .header_prefix = "nvtx3/", .dev_packages = "cuda-nvtx-dev",
   .pip_name = "nvidia-nvtx", .pip_folder = "nvidia/nvtx/lib", .conda_names = "cuda-nvtx"},
  {.name = "nvvm", .files = "nvvm"},
  {.name = "profiler-api",
   .header = "cuda_profiler_api.h", .header_prefix = "cuda_profiler_api", .dev_packages = "cuda-profiler-api"},
};
// clang-format on

}  // namespace cuship::cuda
