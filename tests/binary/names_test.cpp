#include "base/library_name.hpp"
#include "binary/cubin.hpp"
#include "binary/nvidia_marks.hpp"
#include "cuda/libraries.hpp"
#include "support/support.hpp"

namespace cuship::test {

TEST(NvidiaLibraries, AreKnownInEverySpelling) {
  const std::pair<const char*, const char*> cases[] = {{"lib/libcublasLt.so.13.0.2", "cublasLt"},
                                                       {"cublasLt64_13.dll", "cublasLt"},
                                                       {"libcublas-1a2b3c4d.so.12", "cublas"},
                                                       {"libcudart_static.a", "cudart"},
                                                       {"NVRTC64_130_0.DLL", "nvrtc"},
                                                       {"nvrtc64_120_0.alt.dll", "nvrtc.alt"},
                                                       {"nvJitLink_120_0.dll", "nvJitLink"},
                                                       {"nvrtc-builtins64_130.dll", "nvrtc-builtins"},
                                                       {"cudnn_ops64_9.dll", "cudnn_*"},
                                                       {"cupti64_2025.3.1.dll", "cupti"}};
  for (const auto& [name, stem] : cases) {
    const cuda::LibraryFile* library = cuda::find_library_file(name);
    EXPECT_EQ(library != nullptr ? library->stem : "none", stem) << name;
  }
  for (const char* name : {"libggml-cuda.so", "ggml-cuda.dll", "libcublas_helper.so", "cublas",
                           "libcuda.solver", "", "lib.a", ".dll"}) {
    EXPECT_EQ(cuda::find_library_file(name), nullptr) << name;
  }
}

TEST(NvidiaLibraries, EachThatPipHasIsKnownByItsFiles) {
  for (const cuda::Library& library : cuda::library_table) {
    if (library.pip_name.empty()) continue;
    const std::string stem = split(library.files.empty() ? library.unlisted_files : library.files, " ").at(0);
    const cuda::LibraryFile* file = cuda::find_library_file("lib" + stem + ".so.3");
    ASSERT_NE(file, nullptr) << stem;
    EXPECT_EQ(file->library->name, library.name);
  }
  EXPECT_NE(cuda::find_library_file("libnvshmem_host.so.3"), nullptr);
}

TEST(LibraryNames, GiveTheirVersions) {
  const std::tuple<const char*, const char*, int> cases[] = {{"a.so.1/libcublas.so.13.0.2", "13.0.2", 13},
                                                             {"libx.so", "", 0},
                                                             {"cudart64_13.dll", "13", 13},
                                                             {"nvrtc64_130_0.dll", "130_0", 13},
                                                             {"cudart64_110-0a1b2c3d.dll", "110", 11},
                                                             {"cupti64_2025.3.1.dll", "2025.3.1", 0},
                                                             {"libx.so.1/notes.txt", "", 0}};
  for (const auto& [name, version, major] : cases) {
    EXPECT_EQ(LibraryName(name).version, version) << name;
    EXPECT_EQ(LibraryName(name).major_version(), major) << name;
  }
  EXPECT_EQ(without_so_version("lib/_x.so.1.2"), "lib/_x.so");
  EXPECT_EQ(without_so_version("lib/libx.so.1.debug"), "lib/libx.so.1.debug");
}

TEST(NvidiaLibraries, TheDriverIsNotTheRuntime) {
  for (const char* name : {"libcuda.so.1", "libcuda-0a1b2c3d.so.570.133.07", "NVCUDA.dll",
                           "libnvidia-ml.so.1", "libnvidia-ptxjitcompiler.so.1"}) {
    EXPECT_TRUE(cuda::is_driver_library(name)) << name;
  }
  for (const char* name : {"libcudart.so.13", "cudart64_12.dll", "cuda.lib"})
    EXPECT_FALSE(cuda::is_driver_library(name)) << name;
}

TEST(NvidiaLibraries, AStaticLibraryWithALikeNameIsTheProjects) {
  for (const char* name : {"lib/libcublasLt_static.a", "libcufft_static_nocallback.a", "libcudadevrt.a",
                           "libcudnn_engines_precompiled_static_v9.a", "cudart_static.lib"})
    EXPECT_TRUE(binary::is_nvidia_archive(name)) << name;
  for (const char* name : {"libcuda_static_ops.a", "libcuda_static.a", "libcudnn_frontend_static.a",
                           "libcublas_static_helpers.a", "my_static/libcufft.a"})
    EXPECT_FALSE(binary::is_nvidia_archive(name)) << name;
}

TEST(KernelNames, AreShortened) {
  EXPECT_EQ(binary::kernel_name("_ZN2ns5scaleIfEEvPT_"), "ns::scale");
  EXPECT_EQ(binary::kernel_name("_ZL6hiddenPi"), "hidden");
  EXPECT_EQ(binary::kernel_name("_ZN12_GLOBAL__N_14fillEv"), "fill");
  EXPECT_EQ(binary::kernel_name("plain"), "plain");
  EXPECT_EQ(binary::kernel_name("_Z99short"), "_Z99short");
}

}  // namespace cuship::test
