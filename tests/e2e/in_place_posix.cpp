#include "e2e/in_place.hpp"

#include <fmt/format.h>

#include "base/quoting.hpp"

namespace cuship::test {

std::string Executed::kernels() const {
  return fmt::format("{} reused, {} compiled", count("device_cache", "reused"),
                     count("device_cache", "compiled"));
}

Strings Executed::recompiled() const {
  Strings rows;
  for (const Json& item : report.at("recompiled"))
    rows.push_back(item.at("file").get<std::string>() + ": " + item.at("why").get<std::string>());
  return rows;
}

Strings Executed::rules() const {
  Strings names;
  for (const Json& finding : report.at("findings")) names.push_back(finding.at("rule"));
  return names;
}

Executed exec(const Scratch& scratch, const std::string& line, const Strings& options, const Environment& env,
              const std::string& folder) {
  const fs::path report = scratch / ("report-" + random_token());
  Strings arguments = {"exec", "--report", to_text(report)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), {"--", "sh", "-c", line});
  Command command = scratch.cuship_command(arguments, env);
  command.folder = scratch / folder;
  const ProcessResult result = run(command);
  if (!fs::exists(report)) throw std::runtime_error("exec wrote no report:\n" + result.errors);
  Executed executed{result.exit_code, result.output, result.errors, Json::parse(read_file(report))};
  fs::remove(report);
  return executed;
}

Executed must_exec(const Scratch& scratch, const std::string& line, const Strings& options,
                   const Environment& env, const std::string& folder) {
  Executed executed = exec(scratch, line, options, env, folder);
  if (executed.status != 0)
    throw std::runtime_error(line + " failed:\n" + executed.output + executed.messages);
  return executed;
}

void write_nvcc_with_watched_cicc(const Scratch& scratch, const std::string& before,
                                  const std::string& after) {
  const fs::path root = cuda_root();
  fs::create_directories(scratch / "cuda/bin");
  fs::create_symlink(root / "bin/nvcc", scratch / "cuda/bin/nvcc");
  fs::create_directory_symlink(root / "bin/crt", scratch / "cuda/bin/crt");
  fs::create_directory_symlink(root / "targets", scratch / "cuda/targets");
  scratch.write("cuda/bin/nvcc.profile",
                fmt::format("_HERE_ = {}/bin\n{}\nCICC_PATH = {}\n", to_text(root),
                            read_file(root / "bin/nvcc.profile"), to_text(scratch / "tools")));
  scratch.script("tools/cicc",
                 fmt::format("{}; {} \"$@\" && {}", before, to_text(root / "nvvm/bin/cicc"), after));
}

std::string images_in(const Scratch& scratch, const std::string& file) {
  const Json report = Json::parse(scratch.cuship({"audit", file, "--json"}).output);
  Strings names;
  for (const Json& image : report.at("images")) names.push_back(image.at("image"));
  return join(names, " ");
}

std::string nvcc_of(const std::string& version) {
  return shell_line({to_text(version == "12.4" ? cuda_12_4() / "bin/nvcc" : find_program("nvcc").value())});
}

}  // namespace cuship::test
