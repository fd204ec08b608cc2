#include "support/support.hpp"

#include "base/quoting.hpp"

namespace cuship::test {

fs::path source_root() { return resolved(to_path(CUSHIP_SOURCE_DIR)); }

fs::path program() { return resolved(to_path(CUSHIP_PROGRAM)); }

fs::path cuda_12_4() {
  const auto root = get_env("CUSHIP_TEST_CUDA_12_4");
  if (!root) throw std::runtime_error("CUSHIP_TEST_CUDA_12_4 is not set; run the tests with scripts/test");
  return to_path(*root);
}

std::string cuda_clang() {
  const auto clang = get_env("CUSHIP_TEST_CLANG");
  if (!clang) throw std::runtime_error("CUSHIP_TEST_CLANG is not set; run the tests with scripts/test");
  return *clang;
}

std::int64_t number_in(const char* variable, std::int64_t otherwise) {
  return parse_integer(get_env(variable).value_or("")).value_or(otherwise);
}

fs::path cuda_root() {
  constexpr std::string_view setting = "#$ _HERE_=";
  for (const std::string& line : split(Scratch().must_run({"nvcc", "--dryrun", "-E", "none.cu"}), "\n")) {
    if (line.starts_with(setting)) return resolved(to_path(line.substr(setting.size()))).parent_path();
  }
  throw std::runtime_error("nvcc --dryrun did not name its folder");
}

fs::path Scratch::write(const std::string& name, const std::string& content) const {
  write_file(*this / name, content);
  return *this / name;
}

fs::path Scratch::script(const std::string& name, const std::string& body) const {
  fs::path file = write(name, "#!/bin/sh\n" + body + "\n");
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

void Scratch::make_empty(const std::string& name) const {
  fs::remove_all(*this / name);
  fs::create_directories(*this / name);
}

void Scratch::share_installs() const {
  const auto folder = get_env("CUSHIP_TEST_INSTALLS");
  if (!folder) throw std::runtime_error("CUSHIP_TEST_INSTALLS is not set; run scripts/test");
  fs::create_directories(to_path(*folder));
  fs::create_directories(path() / "cache");
  fs::create_directory_symlink(to_path(*folder), path() / "cache/toolkits");
}

std::string Scratch::must_run(const Strings& argv) const {
  ProcessResult result = run({.argv = argv, .folder = path()});
  if (!result.ok()) throw std::runtime_error(shell_line(argv) + " failed:\n" + result.output);
  return std::move(result.output);
}

Command Scratch::cuship_command(const Strings& arguments, const Environment& env) const {
  Command command{.argv = {to_text(program())}, .folder = path(), .env = env, .separate_errors = true};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  command.env.emplace("CUSHIP_CACHE_DIR", to_text(*this / "cache"));
  command.unset = {"GITHUB_ACTIONS", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "SOURCE_DATE_EPOCH"};
  std::erase_if(command.unset, [&](const std::string& name) { return env.contains(name); });
  return command;
}

ProcessResult Scratch::cuship(const Strings& arguments, const Environment& env) const {
  return run(cuship_command(arguments, env));
}

Error error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::runtime_error("expected an error, and there was none");
}

Strings rules_of(const Findings& findings) {
  Strings rules;
  for (const Finding& finding : findings) rules.push_back(finding.rule);
  return rules;
}

}  // namespace cuship::test
