#include <cstdio>
#include <map>
#include <ranges>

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

/// The source and the headers that it includes by name.
std::vector<fs::path> files_read_for(const fs::path& source) {
  std::vector<fs::path> files = {fs::absolute(source)};
  for (const std::string& line : split(read_file(source), "\n")) {
    if (line.starts_with("#include")) files.push_back(files[0].parent_path() / split(line, "\"").at(1));
  }
  return files;
}

/// Each file follows a line marker as MSVC writes it.
std::string preprocessed(const fs::path& source) {
  std::string text;
  for (const fs::path& file : files_read_for(source))
    text += "#line 1 " + json_string(windows_spelling(to_text(file))) + "\r\n" + read_file(file);
  return text;
}

/// What `nvcc --keep` leaves of the preprocessor's work: a text for the host, and one for each architecture.
void keep_texts(const Strings& arguments, const fs::path& source) {
  const fs::path folder = to_path(after(arguments, "--keep-dir"));
  write_file(folder / "kernel.cpp4.ii", preprocessed(source));
  for (const std::string& word : arguments) {
    if (word.starts_with("--generate-code="))
      write_file(folder / ("kernel." + split(word, "=,").at(2) + ".cpp1.ii"), preprocessed(source));
  }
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
  if (has(arguments, "/showIncludes")) {
    const std::string lead =
        get_env("VSLANG") == "1033" ? "Note: including file: " : "Hinweis: Einlesen der Datei: ";
    for (const fs::path& header : files_read_for(source) | std::views::drop(1)) {
      const std::string note = lead + windows_spelling(to_text(header)) + "\r\n";
      std::fputs(note.c_str(), has(arguments, "/E") ? stderr : stdout);
    }
  }
  if (has(arguments, "/E")) print(preprocessed(source));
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
  if (has(arguments, "--dryrun")) {
    const std::string text = windows_spelling(after(arguments, "--keep-dir") + "/kernel.cpp4.ii");
    std::fputs(("#$ PATH=elsewhere\r\n#$ cudafe++ " + windows_line({text}) + "\r\n").c_str(), stderr);
    return 0;
  }
  log("nvcc " + join(arguments, "|"));
  const auto source = std::ranges::find_if(arguments, [](const auto& word) { return word.ends_with(".cu"); });
  if (source == arguments.end()) return 0;
  if (has(arguments, "--keep")) keep_texts(arguments, to_path(*source));
  if (has(arguments, "-o")) write_file(to_path(after(arguments, "-o")), read_file(to_path(*source)));
  std::string listed = after(arguments, "-MT") + " :";
  for (const fs::path& file : files_read_for(to_path(*source)))
    listed += " " + replace_all(to_text(file), " ", "\\ ");
  if (has(arguments, "-MF")) write_file(to_path(after(arguments, "-MF")), listed + "\r\n");
  return 0;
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
