#include "e2e/project.hpp"

#include <unistd.h>

namespace cuship::test {
namespace {

Built built_from(const ProcessResult& result) {
  const Json document = Json::parse(result.output);
  if (!document.contains("variants")) throw std::runtime_error(result.errors);
  return {result.exit_code, result.errors, document.at("variants").at(0)};
}

}  // namespace

Command as_ordinary_user(Command command) {
  const std::string lost = "-dac_override,-dac_read_search,-fowner";
  if (geteuid() == 0)
    command.argv.insert(command.argv.begin(), {"setpriv", "--bounding-set=" + lost, "--inh-caps=" + lost});
  return command;
}

Json Built::manifest(const Scratch& scratch) const {
  return Json::parse(read_file(scratch / variant.at("manifest").get<std::string>()));
}

Strings Built::rules() const {
  Strings names;
  for (const Json& finding : variant.at("findings")) names.push_back(finding.at("rule"));
  return names;
}

Strings Built::released() const {
  Strings names;
  for (const Json& archive : variant.at("archives"))
    names.push_back(to_text(to_path(archive.at("path").get<std::string>()).filename()));
  return names;
}

void Project::matrix(const std::string& keys) const {
  write("matrix.yaml",
        "schema: 1\nproject: {name: p, source: ., version: '1'}\nvariants:\n  - {name: v, " + keys + "}\n");
}

void Project::cmake(const std::string& languages, const std::string& body) const {
  // CMake's second trial of nvcc takes a second. The tests of the examples and of `init` leave it in.
  const std::string no_trial = contains(languages, "CUDA") ? "set(CMAKE_CUDA_COMPILER_FORCED ON)\n" : "";
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\n" + no_trial + "project(p " + languages + ")\n" + body + "\n");
}

void Project::small_program(const std::string& more_cmake) const {
  write("include/value.h", "#define VALUE \"first\"\n");
  write("main.cpp",
        "#include \"value.h\"\nextern \"C\" int puts(const char*);\nint main() { puts(VALUE); }\n");
  cmake("CXX",
        "add_executable(app main.cpp)\ntarget_include_directories(app PRIVATE include)\ninstall(TARGETS "
        "app)\n" +
            more_cmake);
  matrix("");
}

void Project::small_kernel(const std::string& before_target, const std::string& after_target) const {
  write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  cmake("CUDA", before_target + "\nadd_library(k SHARED k.cu)\ninstall(TARGETS k)\n" + after_target);
}

void Project::commit() const {
  const auto git = [&](const Strings& words) {
    Strings argv = {"git",
                    "-C",
                    folder_,
                    "-c",
                    "user.name=test",
                    "-c",
                    "user.email=test@example.com",
                    "-c",
                    "commit.gpgsign=false"};
    argv.insert(argv.end(), words.begin(), words.end());
    scratch_.must_run(argv);
  };
  git({"init", "-q"});
  git({"add", "-A"});
  git({"commit", "-q", "-m", "Change"});
}

Strings Project::build_arguments(const Strings& more) const {
  Strings arguments = {"build", "v", "-m", folder_ + "/matrix.yaml", "--json"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

Built Project::build(const Strings& more, const Environment& env) const {
  return built_from(scratch_.cuship(build_arguments(more), env));
}

Built Project::build_as_ordinary_user(const Strings& more) const {
  return built_from(run(as_ordinary_user(scratch_.cuship_command(build_arguments(more)))));
}

Built Project::must_build(const Strings& more, const Environment& env) const {
  Built built = build(more, env);
  if (built.status != 0) throw std::runtime_error("the build failed:\n" + built.messages);
  return built;
}

}  // namespace cuship::test
