#pragma once

// The project of differential_posix_test.cpp. Each @name@ in its files is a place that an edit can change.

#include <map>
#include <vector>

#include "base/text.hpp"

namespace cuship::test::random_edits {

inline const std::map<std::string, std::string> files = {
    {"include/common.h", R"(#pragma once
@declarations@
#include <assert.h>
#include <stdio.h>
#include <linked.h>
#include "shadowed.h"
#if __has_include("optional.h")
#include "optional.h"
#else
#define OPTIONAL 1
#endif
#ifndef VALUE
#define VALUE 1
#endif
struct @struct_attribute@ Item { @layout@ };
@between@
constexpr int scale = @constant@;
enum Kind { @enumerators@ last };
#ifdef __CUDACC__
static __device__ @inlining@ float twist(float x) {
  @device_function@
}
#endif
)"},
    {"far/shadowed.h", "#define SHADOWED 1\n"},
    {"versions/1/linked.h", "#define LINKED 1\n"},
    {"versions/2/linked.h", "#define LINKED 2\n"},
    {"host.cpp",
     "#include \"common.h\"\n@moved@\nint host() { assert(scale); return sizeof(Item) + last + LINKED + "
     "SHADOWED + OPTIONAL + VALUE; }\n"},
    {"k.cu", R"(#include "common.h"
@moved@
@storage@ float table[4] = {@table@};
template <class F> __global__ void apply(F f, float* p) { p[threadIdx.x] = f(p[0]); }
namespace { __global__ void hidden(float* p) { *p = last + LINKED * SHADOWED + OPTIONAL * 4 + VALUE * 16; } }
@linkage@ __global__ void @kernel_attribute@ k(const @parameter@ Item item, float* @aliasing@ p, const float* @aliasing@ q, int n) {
  __shared__ @shared@ float s[64];
  @local@
  float sum = item.b * scale;
  @pragma@
  for (int i = 0; i < n; ++i) {
    if (q[i] > 0) @hint@ { sum += twist(q[i]) / table[i & 3]; }
    s[i & 63] = sum * q[i + 1] + t[i & 3];
  }
  @blank@
  @statement@
#if __CUDA_ARCH__ >= 900
  sum += @newer_only@;
#endif
  p[threadIdx.x] = sum + s[n & 63] + q[0];
}
@linkage@ void launch(float* p) {
  @host_statement@
  k<<<1, 32>>>(Item{}, p, p, 3);
  hidden<<<1, 1>>>(p);
  const float factor = p[0];
  apply<<<1, 1>>>([=] @lambda_space@ (float x) { return x * @lambda@; }, p);
}
static void (*volatile keep)(float*) = launch;
)"},
    {"build.sh", R"(set -e
rm -f k.o k.d host.o host.d current include/optional.h include/shadowed.h
ln -s versions/@link@ current
@appearing@
export @variable@
paths="-Iinclude -Ifar -isystem current @macro@"
$NVCC $paths -objtemp -extended-lambda @standard@ @archs@ @code@ @lines@ @separate@ -MD -MF k.d -c k.cu -o k.o
c++ $paths @host_flags@ -MMD -c host.cpp
)"}};

struct Place {
  std::string name;
  Strings choices;
};

/// Edits here leave the kernels as they are, though they may move them.
inline const std::vector<Place> beside_kernels = {
    {"declarations",
     {"", "// A comment.", "int declared(int);", "\n\n\nstruct Unused { int a; };",
      "template <class T> T unused(T t) { return t; }\n", "inline int on_host() {\n  return 3;\n}",
      "#warning from the header"}},
    {"between", {"", "\n\n", "extern int outside;", "typedef double Real;\nusing Count = int;"}},
    {"moved", {"", "\n", "\n\n\n/* Moved. */", "static int unused_on_host;", "#line 500"}},
    {"host_statement", {"", "puts(\"host\");", "p += 2;\n\n", "int unused_local;"}},
};

inline const std::vector<Place> anywhere = {
    // Attributes
    {"kernel_attribute",
     {"", "__launch_bounds__(64)", "__launch_bounds__(64, 4)", "__launch_bounds__(256)", "__maxnreg__(40)",
      "__maxnreg__(48)", "\n#if __CUDA_ARCH__ >= 900\n__cluster_dims__(2, 1, 1)\n#endif\n",
      "\n#if __CUDA_ARCH__ >= 900\n__cluster_dims__(4, 1, 1)\n#endif\n"}},
    {"inlining",
     {"", "__forceinline__", "__noinline__", "__inline_hint__", "__attribute__((const)) __noinline__"}},
    {"parameter", {"", "__grid_constant__"}},
    {"aliasing", {"", "__restrict__"}},
    {"hint", {"", "[[likely]]", "[[unlikely]]"}},
    {"shared", {"", "__align__(16)", "__align__(64)", "volatile"}},
    {"storage",
     {"static __constant__", "static __device__", "static __device__ const", "__constant__",
      "static __managed__"}},
    {"linkage", {"", "static", "extern \"C\""}},
    {"lambda_space", {"__device__", "__host__ __device__"}},
    // Pragmas
    {"pragma",
     {"", "#pragma unroll 1", "#pragma unroll 2", "#pragma unroll 8", "#pragma unroll scale",
      "#pragma nv_diag_suppress 177", "_Pragma(\"unroll 3\")"}},
    // Constants
    {"constant", {"2", "3", "4", "1 + 2"}},
    {"table", {"1, 2, 3, 4", "1, 2, 3, 5", "1, 2, 3, 4.0000005f", "-0.0f, 2, 3, 4", "0.0f, 2, 3, 4"}},
    {"enumerators", {"first,", "first, second,", "first = 7,"}},
    {"newer_only", {"1", "2", "__CUDA_ARCH__"}},
    {"lambda", {"2", "3", "factor"}},
    {"device_function",
     {"return x * 2;", "return __sinf(x);", "return sinf(x);", "\n\n  return x * 2;",
      "static int calls;\n  return x + ++calls;", "return __fmul_rz(x, x);"}},
    // Layouts
    {"layout",
     {"char a; float b;", "float b; char a;", "double a; float b;", "char a[40]; float b;",
      "int a : 3; float b;"}},
    {"struct_attribute", {"", "alignas(32)", "__attribute__((packed))"}},
    {"local",
     {"float t[4] = {1, 2, 3, 4};", "const float t[4] = {1, 2, 3, 4};",
      "static const float t[4] = {1, 2, 3, 4};", "volatile float t[8] = {};",
      "__shared__ float t[4]; int unused_in_kernel;"}},
    // Inline assembly, and code that knows its place
    {"statement",
     {"", "asm volatile(\"membar.gl;\");", "asm volatile(\"membar.cta;\");",
      "asm(\"add.f32 %0, %0, %0;\" : \"+f\"(sum));", "asm volatile(\"// one\");",
      "asm volatile(\"// two\" ::: \"memory\");", "assert(n > 0);", "sum += __LINE__;",
      "sum += __builtin_LINE();", "printf(\"%s\", __PRETTY_FUNCTION__);", "printf(\"%s\", __FILE__);",
      "sum += __COUNTER__;", "__builtin_assume(n > 4);", "sum += [&] { return q[2]; }();"}},
    {"blank", {"", "\n", "\n\n\n\n\n\n\n\n\n\n\n\n", "// A comment."}},
    // Includes that appear, and links that move
    {"appearing",
     {"", "echo '#define OPTIONAL 2' >include/optional.h", "echo '#define SHADOWED 3' >include/shadowed.h"}},
    {"link", {"1", "2"}},
    // Flags
    {"macro", {"", "-DVALUE=2", "-DUNUSED", "-DNDEBUG"}},
    {"archs",
     {"-gencode arch=compute_90,code=sm_90", "-arch=sm_80", "-gencode arch=compute_80,code=sm_86",
      "-gencode arch=compute_90a,code=sm_90a",
      "-gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=sm_90"}},
    {"code",
     {"", "-use_fast_math", "-fmad=false", "-ftz=true", "-prec-div=false", "-maxrregcount=32", "-Xptxas=-O1",
      "-Xptxas=-v", "-restrict", "-O3", "-extra-device-vectorization", "-Xfatbin=-compress-all", "-Xcicc=-O1",
      "-default-stream=per-thread"}},
    {"lines", {"", "", "", "", "-lineinfo", "-lineinfo", "-G", "-g"}},
    {"separate", {"", "", "-rdc=true"}},
    {"standard", {"-std=c++20", "-std=c++17"}},
    {"host_flags", {"", "-O2", "-g", "-g3 -O1"}},
    {"variable",
     {"UNUSED=1", "UNUSED=2", "NVVM_FLAGS=-fmad=0", "PTXAS_FLAGS=-O2", "NVCC_APPEND_FLAGS=-prec-sqrt=false"}},
};

}  // namespace cuship::test::random_edits
