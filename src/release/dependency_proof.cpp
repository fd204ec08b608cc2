#include "release/dependency_proof.hpp"

#include "base/process.hpp"
#include "release/msvc_line.hpp"

namespace cuship::release {

std::string doubt_about_msvc(const fs::path& compiler) {
  const TempFolder folder;
  write_file(folder.path() / "proof.h", "int proof;\n");
  write_file(folder.path() / "proof.cpp", "#include \"proof.h\"\n");
  const ProcessResult result =
      run({.argv = {to_text(compiler), "/nologo", "/showIncludes", "/Zs", "proof.cpp"},
           .folder = folder.path(),
           .own_group = false});
  if (contains(join(shown_includes(result.output), " "), "proof.h")) return {};
  return "the compiler does not list headers in English; add Visual Studio's English language pack";
}

std::string doubt_about_nvcc(const fs::path& nvcc, const fs::path& host_compiler) {
  const TempFolder folder;
  const Strings headers = {"host.h", "first.h", "last.h"};
  for (const std::string& header : headers) write_file(folder.path() / header, "extern int proof;\n");
  write_file(folder.path() / "proof.cu",
             "#ifndef __CUDA_ARCH__\n#include \"host.h\"\n"
             "#elif __CUDA_ARCH__ < 800\n#include \"first.h\"\n"
             "#else\n#include \"last.h\"\n#endif\n");
  const ProcessResult result = run(
      {.argv = {to_text(nvcc), "-ccbin", to_text(host_compiler), "-allow-unsupported-compiler", "-gencode",
                "arch=compute_75,code=compute_75", "-gencode", "arch=compute_80,code=compute_80", "-MD",
                "-MF", "proof.d", "-c", "proof.cu", "-o", "proof.obj"},
       .folder = folder.path(),
       .unset = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"},
       .own_group = false});
  const fs::path depfile = folder.path() / "proof.d";
  const std::string listed = result.ok() && fs::exists(depfile) ? read_file(depfile) : "";
  const bool whole = std::all_of(headers.begin(), headers.end(),
                                 [&](const auto& header) { return contains(listed, header); });
  return whole ? "" : "this nvcc could not be shown to list the headers of every architecture";
}

}  // namespace cuship::release
