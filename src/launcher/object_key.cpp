#include "launcher/object_key.hpp"

#include "base/sha256.hpp"
#include "compiler/device_tool_line.hpp"
#include "compiler/inspection.hpp"
#include "launcher/compiler_identity.hpp"
#include "launcher/preprocessed_text.hpp"

namespace cuship::launcher {
namespace {

class KeyTaker {
 public:
  KeyTaker(OpenCache& cache, const compiler::CompileLine& line, const Command& base)
      : cache_(cache), line_(line), base_(base), folder_(cache.settings.workspace) {}

  ObjectKey take(const std::string& folder_name) {
    if (line_.cuda && line_.driver != compiler::Driver::nvcc) {
      key_.uncacheable_reason = "Clang's CUDA mode is cached only where its lookups can be watched";
    } else if (compiler::passes_on_dependency_options(line_)) {
      key_.uncacheable_reason = "it passes options straight to the preprocessor";
    } else {
      read_texts();
    }
    if (!key_.uncacheable_reason) read_tool_commands();
    if (key_.uncacheable_reason) return key_;
    CompileInputs& inputs = key_.inputs;
    inputs.compiler = compiler_identity(line_, cache_).digest;
    Strings parts = {
        "object",    inputs.compiler, inputs.tool_commands,
        inputs.text, folder_name,     cache::key_of(compiler::without_preprocessor_options(line_))};
    for (const std::string& file : files_) {
      key_.states.push_back(file_state(file));
      const std::string digest = cache_.digests.of(file, key_.states.back());
      inputs.files[file] = digest.substr(0, 16);
      // nvcc compiles the preprocessed text, so that text is key enough. Other compilers read the source
      // files again, and their columns and comments can reach the output.
      if (!line_.cuda) parts.push_back(digest);
    }
    inputs.key = cache::key_of(parts);
    note_options(inputs, line_);
    return key_;
  }

 private:
  ProcessResult run_like_the_compile(Strings argv) const {
    Command command = base_;
    command.argv = compiler::with_response_files(std::move(argv), line_.response_files);
    return run(command);
  }

  void read_text(const std::string& text, Strings& digests) {
    digests.push_back(sha256(text));
    if (!key_.texts.insert(digests.back()).second) return;
    files_.merge(files_named_in(text));
    if (const auto hidden = hidden_input_in(text)) key_.uncacheable_reason = "it uses " + *hidden;
  }

  void read_texts() {
    const ProcessResult result = run_like_the_compile(compiler::preprocessing_command(line_, folder_.path()));
    if (!result.ok()) {
      key_.uncacheable_reason = "the compiler cannot preprocess it apart from the compile";
      return;
    }
    Strings digests = {result.errors};  // A new #warning must be shown.
    if (line_.driver == compiler::Driver::nvcc) {
      const std::set<fs::path> kept(fs::directory_iterator(folder_.path()), {});
      for (const fs::path& file : kept) {
        if (file.extension() == ".ii" || file.extension() == ".i") read_text(read_file(file), digests);
      }
      if (line_.cuda && digests.size() - 1 < compiler::device_passes_of(line_.argv).size() + 1)
        key_.uncacheable_reason = "this nvcc does not leave the text of every pass";
    } else {
      read_text(result.output, digests);
    }
    if (files_.empty())
      key_.uncacheable_reason = "its preprocessed text does not name the files that it read";
    key_.inputs.text = cache::key_of(digests);
  }

  /// What nvcc takes for the host compiler may be a wrapper, whose own flags only it can show.
  void add_commands_of_host_compiler(std::vector<Strings>& commands) const {
    Command asking = base_;
    asking.argv = {
        to_text(host_compiler_of(line_)), "-###", "-pipe", "-c", "-x", "c++", "/dev/null", "-o", "/dev/null"};
    const ProcessResult result = run(asking);
    std::ranges::move(compiler::read_dry_run(compiler::Driver::gcc_like, result.errors).commands,
                      std::back_inserter(commands));
  }

  void read_tool_commands() {
    const Strings argv = compiler::dry_run_command(line_, folder_.path());
    if (argv.empty()) return;
    const ProcessResult result = run_like_the_compile(argv);
    std::vector<Strings> commands =
        compiler::read_dry_run(line_.driver, result.errors + result.output).commands;
    if (line_.driver == compiler::Driver::nvcc && !on_windows) add_commands_of_host_compiler(commands);
    compiler::DeviceToolLine all_commands;
    for (const Strings& command : commands)
      all_commands.words.insert(all_commands.words.end(), command.begin(), command.end());
    Strings words = all_commands.without_overridden_path();
    if (!result.ok() || words.empty()) key_.uncacheable_reason = "the compiler does not show its commands";
    // A variable such as PTXAS_FLAGS can add an option that the compile's own words do not show.
    key_.uncacheable_option = compiler::uncacheable_option(words);
    for (std::string& word : words) word = without_our_folder(word);
    for (const std::string& name : possible_file_names(words)) {
      if (name == line_.source || name == line_.output) continue;
      if (std::string digest = cache_.digests.of(to_path(name)); !digest.empty())
        words.push_back(std::move(digest));
    }
    key_.inputs.tool_commands = cache::key_of(words);
  }

  std::string without_our_folder(const std::string& word) const {
    const std::string text = on_windows ? replace_all(word, "\\", "/") : word;
    return replace_all(text, to_text(folder_.path()), "<temporary folder>");
  }

  OpenCache& cache_;
  const compiler::CompileLine& line_;
  const Command& base_;
  const TempFolder folder_;
  std::set<std::string> files_;
  ObjectKey key_;
};

}  // namespace

ObjectKey take_object_key(OpenCache& cache, const compiler::CompileLine& line, const Command& base,
                          const std::string& folder_name) {
  return KeyTaker(cache, line, base).take(folder_name);
}

void note_options(CompileInputs& inputs, const compiler::CompileLine& line) {
  const bool is_nvcc = line.driver == compiler::Driver::nvcc;
  const Strings words = is_nvcc ? compiler::with_nvcc_variables(line.argv, current_environment()) : line.argv;
  for (const auto& [name, values] : compiler::options_by_name(words, line.driver))
    inputs.options[name] = cache::key_of(values).substr(0, 16);
  if (line.cuda) inputs.archs = compiler::arch_names_in(words);
}

}  // namespace cuship::launcher
