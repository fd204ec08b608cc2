#pragma once

// Real binaries for the readers' tests, made with nvcc, the host compiler and MinGW's binutils.

#include "binary/binary.hpp"
#include "support/support.hpp"

namespace cuship::test {

class Samples : public Scratch {
 public:
  Samples() { fs::copy(source_root() / "tests/binary/data", path()); }

  /// Runs a command whose words hold no spaces.
  void make(const std::string& line) const { must_run(split(line, " ")); }
  void make_with_12_4(const std::string& arguments) const {
    Strings argv = split(arguments, " ");
    argv.insert(argv.begin(), to_text(cuda_12_4() / "bin/nvcc"));
    must_run(argv);
  }

  /// first.fatbin, second.fatbin, dll.obj, big.obj, cublas.lib and kernel.dll
  void make_windows_files() const {
    make("nvcc -fatbin -gencode arch=compute_86,code=sm_86 -compress-mode=size kernel.cu -o first.fatbin");
    make("nvcc -fatbin -arch=sm_80 -compress-mode=speed -Xfatbin=-compress-all kernel.cu -o second.fatbin");
    make("x86_64-w64-mingw32-as dll.s -o dll.obj");
    make("x86_64-w64-mingw32-as -mbig-obj dll.s -o big.obj");
    write("cublas.def", "LIBRARY cublas64_13.dll\nEXPORTS\ncublasCreate_v2\n");
    make("x86_64-w64-mingw32-dlltool -d cublas.def -l cublas.lib");
    make("x86_64-w64-mingw32-ld -s -shared -e launch dll.obj cublas.lib -o kernel.dll");
  }

  std::string bytes(const std::string& name) const { return read_file(*this / name); }
  binary::Binary read(const std::string& name, const binary::ReadOptions& options = {}) const {
    return binary::read_binary(bytes(name), options).value();
  }
};

/// Such as "sm_90 from compute_75", sorted.
inline Strings targets_in(const binary::Module& module) {
  Strings names;
  for (const binary::Image& image : module.images) {
    const auto target = binary::target_of(image);
    names.push_back(target ? to_string(*target) : binary::image_name(image));
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace cuship::test
