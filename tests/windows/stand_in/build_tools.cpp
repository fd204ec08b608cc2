#include <cstdio>
#include <map>

#include "base/quoting.hpp"
#include "parts.hpp"

namespace cuship::stand_in {
namespace {

std::string joined_value(const Strings& arguments, const std::string& option) {
  for (const std::string& word : arguments) {
    if (word.starts_with(option)) return word.substr(option.size());
  }
  return {};
}

/// With backslashes, as CMake writes paths for MSVC.
std::string windows_spelling(const std::string& path) { return replace_all(path, "/", "\\"); }

std::string json_string(const std::string& text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// The two compile lines of CMake's Windows-MSVC.cmake and Windows-NVIDIA-CUDA.cmake.
std::map<std::string, std::string> compile_lines(const Strings& arguments) {
  const auto option = [&](const std::string& name) { return joined_value(arguments, "-D" + name + "="); };
  const auto quoted = [](const std::string& path) { return windows_line({windows_spelling(path)}); };
  const std::string source = after(arguments, "-S");
  std::string nvcc = quoted(option("CMAKE_CUDA_COMPILER")) + " -forward-unknown-to-host-compiler -I" +
                     quoted(source) + " " + option("CMAKE_CUDA_FLAGS");
  for (const std::string& entry : split(option("CMAKE_CUDA_ARCHITECTURES"), ";")) {
    const std::string arch = entry.substr(0, entry.find('-'));
    nvcc += " \"--generate-code=arch=compute_" + arch + ",code=[" +
            (entry.ends_with("real") ? "sm_" : "compute_") + arch + "]\"";
  }
  return {
      {"kernel.cu", nvcc +
                        " -Xcompiler=\"-O2 -Ob2\" -Xcompiler=-MD -MD -MT obj\\kernel.cu.obj -MF "
                        "obj\\kernel.cu.obj.d -x cu -c " +
                        quoted(source + "/kernel.cu") + " -o obj\\kernel.cu.obj -Xcompiler=-Fdobj\\,-FS"},
      {"host.cpp", quoted(to_text(find_program(get_env("CXX").value()).value())) + " /nologo /TP -I" +
                       quoted(source) + " /EHsc /O2 -MD /showIncludes /Foobj\\host.cpp.obj /Fdobj\\ /FS -c " +
                       quoted(source + "/host.cpp")}};
}

int configure(const Strings& arguments) {
  const std::string build = after(arguments, "-B");
  const std::string launcher = windows_line(split(joined_value(arguments, "-DCUSHIP_LAUNCHER="), ";"));
  std::string ninja = "rule run\n  command = $line\n";
  Strings listing;
  for (const auto& [name, line] : compile_lines(arguments)) {
    ninja += "build obj\\" + name + ".obj: run\n  line = " + launcher + " " + line + "\n";
    listing.push_back("{\"directory\": " + json_string(build) + ", \"command\": " + json_string(line) +
                      ", \"file\": " + json_string(windows_spelling(after(arguments, "-S") + "/" + name)) +
                      "}");
  }
  ninja += "build all: phony obj\\kernel.cu.obj obj\\host.cpp.obj\ndefault all\n";
  write_file(to_path(build) / "build.ninja", ninja);
  write_file(to_path(build) / "compile_commands.json", "[" + join(listing, ",") + "]");
  return 0;
}

}  // namespace

int cl(const Strings& arguments) {
  // ...\MSVC\14.44.35207\bin\Hostx64\x64
  const std::string toolset =
      to_text(own_executable().parent_path().parent_path().parent_path().parent_path().filename());
  if (!has(arguments, "/nologo")) {
    std::fputs(
        ("Microsoft (R) C/C++ Optimizing Compiler Version 19" + toolset.substr(2) + " for x64\r\n").c_str(),
        stderr);
  }
  if (arguments.empty()) return 0;
  const fs::path source = to_path(arguments.back());
  for (const std::string& line : split(read_file(source), "\n")) {
    if (!line.starts_with("#include") || !has(arguments, "/showIncludes")) continue;
    print((get_env("VSLANG") == "1033" ? "Note: including file: " : "Hinweis: Einlesen der Datei: ") +
          windows_spelling(to_text(fs::absolute(source).parent_path() / split(line, "\"").at(1))) + "\r\n");
  }
  if (const std::string object = joined_value(arguments, "/Fo"); !object.empty())
    write_file(to_path(object), "object");
  return 0;
}

int nvcc(const Strings& arguments) {
  const std::string version = read_file(beside("nvcc.profile"));
  if (has(arguments, "--version")) {
    print("Cuda compilation tools, release " + version.substr(0, 4) + ", V" + version + "\r\n");
    return 0;
  }
  if (has(arguments, "--help")) {
    print("Allowed values for this option: 'sm_75'.\r\n");
    return 0;
  }
  if (!find_program("cl") || !get_env("INCLUDE"))
    throw std::runtime_error("Cannot find compiler 'cl.exe' in PATH");
  log("nvcc " + join(arguments, "|"));
  const std::string object = after(arguments, "-o");
  if (object.empty()) return 0;
  const std::string source = after(arguments, "-c");
  write_file(to_path(object), read_file(to_path(source)));
  std::string listed = object + " : " + replace_all(source, " ", "\\ ");
  for (const std::string& line : split(read_file(to_path(source)), "\n")) {
    if (line.starts_with("#include")) listed += " " + split(line, "\"").at(1);
  }
  if (has(arguments, "-MF")) write_file(to_path(after(arguments, "-MF")), listed + "\r\n");
  return 0;
}

/// Always misses. What the real one does with MSVC's command lines is tested on Linux.
int ccache(const Strings& arguments) {
  if (arguments.at(0) == "--version") print("ccache version 4.13.6\r\n");
  if (arguments.at(0).starts_with("--")) return 0;
  if (!contains(read_file(to_path(get_env("CCACHE_CONFIGPATH").value())), "depend_mode = true")) return 98;
  log("ccache " + to_text(to_path(arguments.at(0)).filename()));
  write_file(to_path(get_env("CCACHE_STATSLOG").value()), "# file\r\ncache_miss\r\n");
  const ProcessResult result = run({.argv = arguments, .own_group = false});
  print(result.output);
  return result.exit_code;
}

/// Configures a project of one CUDA and one C++ file for the real Ninja, and installs a real CUDA DLL as its
/// result.
int cmake(const Strings& arguments) {
  if (has(arguments, "--version")) {
    print("cmake version 4.1.0\r\n");
    return 0;
  }
  log("cmake " + join(arguments, "|"));
  if (!has(arguments, "--install")) return configure(arguments);
  if (!fs::exists(to_path(after(arguments, "--install")) / "obj/kernel.cu.obj")) return 1;
  const fs::path folder = to_path(get_env("DESTDIR").value() + after(arguments, "--prefix")) / "bin";
  fs::create_directories(folder);
  fs::copy_file(to_path(get_env("CUSHIP_TEST_CUDA_DLL").value()), folder / "ggml-cuda.dll");
  return 0;
}

}  // namespace cuship::stand_in
