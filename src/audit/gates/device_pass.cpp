#include "audit/gates/device_pass.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/quoting.hpp"
#include "base/sha256.hpp"
#include "compiler/device_tool_line.hpp"
#include "compiler/inspection.hpp"
#include "compiler/interception.hpp"

namespace cuship::audit {
namespace {

std::string arch_list_value(const cuda::ArchList& list) {
  std::set<int> numbers;
  for (const cuda::ArchEntry& entry : list) numbers.insert(entry.source.number);
  Strings values;
  for (const int number : numbers) values.push_back(std::to_string(number * 10));
  return join(values, ",");
}

Strings ptx_command(const CompileGroup& unit, cuda::Arch arch) {
  compiler::Arguments arguments = compiler::read_arguments(unit.argv);
  std::erase_if(arguments, [](const compiler::Argument& argument) {
    return argument.has(compiler::Option::architecture) || argument.is("-dlto") || argument.is("-x");
  });
  Strings words = compiler::words_of(arguments);
  for (const std::string& header : unit.forced_includes) words.insert(words.end(), {"-include", header});
  words.insert(words.end(), {"--dryrun", "-w", "-ptx", "-arch=compute_" + to_string(arch), "-x", "cu",
                             to_text(unit.sources.at(0))});
  return words;
}

}  // namespace

std::string complaint_in(const ProcessResult& result) {
  for (const std::string& line : split(result.errors, "\n")) {
    if (contains(line, "error") || contains(line, "fatal")) return line;
  }
  return fmt::format("exit status {}", result.exit_code);
}

DevicePass::DevicePass(const CompileGroup& unit, const cuda::ArchList& listed, cuda::Arch arch,
                       const Environment& env)
    : preprocessor_{.folder = unit.folder, .env = env, .separate_errors = true},
      is_clangs_(unit.is_clangs()) {
  // What these variables add is among the unit's flags already.
  for (const char* name : compiler::nvcc_variables) preprocessor_.env[name] = "";
  preprocessor_.env["SOURCE_DATE_EPOCH"] = "1";  // So that __TIME__ is no difference.
  const bool has_target = read_commands(unit, arch) || read_commands(unit, {arch.number});
  if (!has_target && !read_commands(unit, {listed.at(0).source.number}))
    throw Error(Failure::check, driver_errors_);
  if (is_clangs_ && !has_target)
    preprocessor_.argv.insert(preprocessor_.argv.end(), {"-U__CUDA_ARCH__", "-D__CUDA_ARCH__="});
  define("__CUDA_ARCH__", std::to_string(arch.number * 10));
  define("__CUDA_ARCH_LIST__", arch_list_value(listed));
}

bool DevicePass::make_clangs_commands(const CompileGroup& unit, cuda::Arch arch) {
  preprocessor_.argv = unit.clang_device_pass(arch);
  // Clang's driver would take a preprocessed text for host code, so its front end is run directly.
  front_end_ = preprocessor_;
  front_end_.argv.insert(front_end_.argv.end(),
                         {"-###", "-nocudainc", "-nocudalib", "-g0", "-fuse-cuid=none", "-S", "-emit-llvm",
                          "-Xclang", "-disable-llvm-passes", "-x", "cuda", "-"});
  const ProcessResult result = run(front_end_);
  driver_errors_ = complaint_in(result);
  const Strings lines = split(result.errors, "\n");
  const auto line = std::ranges::find_if(
      lines, [](const std::string& text) { return contains(text, "\"-fcuda-is-device\""); });
  if (!result.ok() || contains(result.errors, " error: ") || line == lines.end()) return false;
  clang_version_ = lines.front();
  front_end_.argv = shell_words(*line);
  front_end_.argv.pop_back();  // This is the input. A later -x and -o overrule the others.
  front_end_.unset = {compiler::watch_log_variable};
  front_end_.env.erase(compiler::watch_log_variable);

  Strings& words = preprocessor_.argv;
  for (const std::string& header : unit.forced_includes) words.insert(words.end(), {"-include", header});
  words.insert(words.end(), {"-E", "-dD", "-x", "cuda", to_text(unit.sources.at(0))});
  return true;
}

bool DevicePass::read_commands(const CompileGroup& unit, cuda::Arch arch) {
  if (is_clangs_) return make_clangs_commands(unit, arch);
  Command nvcc = preprocessor_;
  nvcc.argv = ptx_command(unit, arch);
  const ProcessResult result = run(nvcc);
  compiler::DryRun steps = compiler::read_dry_run(compiler::Driver::nvcc, result.errors + result.output);
  const auto cicc = std::ranges::find_if(
      steps.commands, [](const Strings& words) { return to_path(words.at(0)).stem() == "cicc"; });
  if (!result.ok() || cicc == steps.commands.end() || cicc == steps.commands.begin()) {
    driver_errors_ = result.ok() ? "nvcc --dryrun shows no device pass" : complaint_in(result);
    return false;
  }
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "NVVMIR_LIBRARY_DIR", "INCLUDE"}) {
    if (steps.variables.contains(name)) preprocessor_.env[name] = steps.variables.at(name);
  }
  front_end_ = preprocessor_;
  front_end_.unset = {compiler::watch_log_variable};  // It reads only texts that cuship gives it.
  front_end_.env.erase(compiler::watch_log_variable);
  front_end_.argv = *cicc;
  if (steps.variables.contains("CICC_PATH"))
    front_end_.argv[0] = to_text(to_path(steps.variables.at("CICC_PATH")) / "cicc");
  Strings& words = preprocessor_.argv = compiler::DeviceToolLine{*std::prev(cicc)}.without({"-o", ">"}).words;
  words.emplace_back(on_windows ? "-d1PP" : "-dD");
  return true;
}

void DevicePass::define(const std::string& macro, const std::string& value) {
  const std::string start = "-D" + macro + "=";
  for (std::string& word : preprocessor_.argv) {
    if (word.starts_with(start)) word = start + value;
  }
}

std::string DevicePass::preprocess() const {
  ProcessResult result = run(preprocessor_);
  const bool went_on =
      contains(result.errors, "error:") && !contains(result.errors, "fatal error") && !result.output.empty();
  if (!result.ok() && !went_on) throw Error(Failure::input, complaint_in(result));
  return std::move(result.output);
}

std::string DevicePass::front_end_identity() const {
  if (is_clangs_) return clang_version_ + join(front_end_.argv, " ");
  Strings words =
      compiler::DeviceToolLine{{front_end_.argv.begin() + 1, front_end_.argv.end()}}.optimiser_options();
  for (const std::string& word : preprocessor_.argv) {
    if (word.starts_with("-D__CUDACC_VER_")) words.push_back(word);
  }
  return join(words, " ");
}

Command DevicePass::writing_ir_in(const fs::path& folder) const {
  Command command = front_end_;
  if (is_clangs_) {
    command.argv.insert(command.argv.end(),
                        {"-x", "cuda-cpp-output", to_text(folder / "text.ii"), "-o", to_text(folder / "ir")});
    return command;
  }
  write_file(folder / "id", "_unit");  // cicc would choose a name for internal symbols at random.
  compiler::DeviceToolLine line{compiler::DeviceToolLine{front_end_.argv}.optimiser_options()};
  std::erase(line.words, "--gen_module_id_file");
  line.words.insert(line.words.end(), {"--orig_src_file_name", "unit.cu", "--orig_src_path_name", "unit.cu",
                                       "--module_id_file_name", "id", "text.ii"});
  command.argv = line.writing_ir("ir").words;
  command.folder = folder;
  return command;
}

std::optional<bool> DevicePass::have_same_ir(const std::string& one, const std::string& other) const {
  const TempFolder folder;  // One for both, since the IR names the folder that it was made in.
  const Command command = writing_ir_in(folder.path());
  std::set<std::string> digests;
  for (const std::string* text : {&one, &other}) {
    write_file(folder.path() / "text.ii", *text);
    if (!run(command).ok() || !fs::exists(folder.path() / "ir")) return std::nullopt;
    digests.insert(sha256_file(folder.path() / "ir"));
    fs::remove(folder.path() / "ir");
  }
  return digests.size() == 1;
}

}  // namespace cuship::audit
