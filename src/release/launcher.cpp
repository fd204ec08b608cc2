#include "release/launcher.hpp"

#include "base/quoting.hpp"
#include "base/sha256.hpp"
#include "base/stopwatch.hpp"
#include "cuda/arch_syntax.hpp"
#include "plan/compile_commands.hpp"
#include "plan/sizing.hpp"
#include "release/compiler_identity.hpp"
#include "release/msvc_line.hpp"

namespace cuship::release {
namespace {

/// One compile, as it will really run.
class Launch {
 public:
  Launch(const LauncherSettings& settings, const Strings& argv) : settings_(settings) {
    record_.folder = fs::current_path();
    record_.argv =
        plan::is_nvcc(argv.at(0)) ? cuda::with_archs(with_files_read(argv), settings.forced_archs) : argv;
    line_ = read_compile_line(record_.argv);
    record_.source = line_.source;
    record_.output = line_.output;
    record_.cuda = line_.cuda;
    if (!line_.source.empty()) normalise();
  }

  ProcessResult run() {
    const Stopwatch clock;
    record_.why_uncached = obstacle();
    ProcessResult result = record_.why_uncached.empty() ? through_cache() : directly();
    record_.exit_code = result.exit_code;
    record_.seconds = clock.seconds();
    record_.memory = result.peak_memory;
    const bool compiles = line_.cuda || !line_.source.empty() || line_.driver == Driver::other;
    const auto is_probe = [](const std::string& word) { return is_compiler_probe(to_path(word)); };
    if (compiles && std::none_of(line_.argv.begin(), line_.argv.end(), is_probe))
      write_record(settings_.records(), record_);
    return result;
  }

 private:
  /// MSVC has no supported way to keep paths out of an object, so its results serve only this workspace.
  bool is_tied_to_folder() const { return on_windows || line_.driver == Driver::msvc; }

  Strings with_files_read(const Strings& argv) const {
    const Strings words = plan::expand_option_files(argv, record_.folder);
    return join(words, " ").size() > 30'000 ? argv : words;  // Then the option file is there for a reason.
  }

  void normalise() {
    Strings argv = with_files_read(line_.argv);
    if (!is_tied_to_folder() && is_within(record_.folder, settings_.workspace)) {
      argv = with_aliases(argv, relative_aliases(settings_.aliases, record_.folder));
    }
    if (line_.driver == Driver::nvcc) argv = without_nvcc_threads(argv);
    line_ = read_compile_line(argv);
    if (line_.driver != Driver::nvcc || line_.source.empty() || is_tied_to_folder()) return;
    for (std::string& flag : deterministic_nvcc_flags(line_, settings_.toolkit))
      line_.argv.push_back(std::move(flag));
    // __FILE__ in the toolkit's own headers would tie the output to where it is installed.
    const std::string& root = settings_.toolkit_root;
    if (root.starts_with('/') && is_plain_word(root) && root.find_first_of(",=") == std::string::npos) {
      line_.argv.push_back("-Xcompiler=-ffile-prefix-map=" + root + "=/cuda");
    }
  }

  std::string obstacle() const {
    if (settings_.ccache.empty()) return "the cache is off";
    if (!line_.obstacle.empty()) return line_.obstacle;
    if (is_tied_to_folder() && (get_env("CL") || get_env("_CL_"))) return "CL or _CL_ adds options to it";
    if (line_.driver == Driver::nvcc) {
      const Strings all = plan::with_nvcc_variables(line_.argv, current_environment());
      if (std::string why = read_compile_line(all).obstacle; !why.empty()) return why;
    }
    const fs::path source = to_path(line_.source);
    return fs::is_regular_file(source) && contains(read_file(source), ".incbin") ? "it uses .incbin" : "";
  }

  ProcessResult start(Command command) const {
    command.separate_errors = true;
    command.own_group = false;
    // Debug information names the working folder; compilers take that name from PWD if it leads there.
    if (fs::exists("/proc/self/cwd")) command.env["PWD"] = "/proc/self/cwd";
    const std::string appended = get_env("NVCC_APPEND_FLAGS").value_or("");
    if (line_.cuda && (settings_.nvcc_threads > 1 || plan::nvcc_threads_in(native_words(appended)))) {
      command.env["NVCC_APPEND_FLAGS"] = appended + " --threads=" + std::to_string(settings_.nvcc_threads);
    }
    return cuship::run(command);
  }

  ProcessResult directly() {
    record_.result = CacheResult::uncached;
    return start({.argv = line_.argv});
  }

  ProcessResult through_cache() {
    const CompilerIdentity compiler = identify_compiler(line_, settings_.identities());
    if (record_.why_uncached = compiler.doubt; !compiler.doubt.empty()) return directly();
    // Depend mode needs a dependency file; without one ccache falls back to the mode that goes stale.
    const bool own_depfile = line_.depfile.empty() && line_.driver != Driver::msvc;
    if (own_depfile) {
      line_.depfile = line_.output + ".cuship.d";
      line_.argv.insert(line_.argv.end(), {"-MD", "-MF", line_.depfile});
    }
    // The object's name is in the key because --objdir-as-tempdir puts it in the object.
    const std::string key = compiler.digest + settings_.survey.digest + line_.output;
    ProcessResult result = ask_cache(is_tied_to_folder() ? key + to_text(settings_.workspace) : key);
    if (record_.result == CacheResult::hit && !is_tied_to_folder() && reads_another_checkout(compiler)) {
      result = ask_cache(key + to_text(settings_.workspace));
    }
    if (record_.result == CacheResult::hit) {
      if (record_.why_uncached = doubt_about_hit(); !record_.why_uncached.empty()) result = directly();
    }
    if (own_depfile) fs::remove(to_path(line_.depfile));
    return result;
  }

  ProcessResult ask_cache(const std::string& key) {
    const fs::path log = settings_.records() / (random_token() + ".stats");
    Command command = ccache_command(settings_, line_.argv);
    command.env["CCACHE_COMPILERCHECK"] = "string:" + sha256(key);
    command.env["CCACHE_STATSLOG"] = to_text(log);
    if (const auto remote = get_env(remote_cache_variable)) command.env["CCACHE_REMOTE_STORAGE"] = *remote;
    ProcessResult result = start(command);
    if (line_.driver == Driver::msvc) shown_includes_ = shown_includes(result.output);
    counters_ = fs::exists(log) ? split(read_file(log), "\n") : Strings{};
    fs::remove(log);

    record_.remote_failed =
        has(counters_, "remote_storage_error") || has(counters_, "remote_storage_timeout");
    if (has(counters_, "direct_cache_hit") || has(counters_, "preprocessed_cache_hit")) {
      record_.result = CacheResult::hit;
    } else if (has(counters_, "cache_miss") || !result.ok()) {
      record_.result = CacheResult::miss;
    } else {
      record_.result = CacheResult::uncached;
      std::erase_if(counters_,
                    [](const auto& name) { return name.starts_with('#') || contains(name, "_storage_"); });
      record_.why_uncached = "ccache reports " + (counters_.empty() ? "nothing" : join(counters_, ", "));
    }
    return result;
  }

  Strings dependencies() const {
    return line_.driver == Driver::msvc ? shown_includes_
                                        : read_dependencies(read_file(to_path(line_.depfile)));
  }

  /// A compiler may list a header by its real path. ccache then checks the copy in the checkout that made the
  /// entry, not ours.
  bool reads_another_checkout(const CompilerIdentity& compiler) const {
    Strings folders = compiler.system_folders;
    for (const std::string& folder : include_folders(line_.argv)) folders.push_back(folder);
    for (const PathAlias& alias : settings_.aliases) folders.push_back(alias.real);
    std::vector<fs::path> ours;
    for (const std::string& folder : folders) {
      ours.push_back(to_path(folder).lexically_normal());
      ours.push_back(resolved(to_path(folder)));
    }
    const Strings files = dependencies();
    return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
      const fs::path path = to_path(file).lexically_normal();
      return path.is_absolute() && std::none_of(ours.begin(), ours.end(), [&](const fs::path& folder) {
               return is_within(path, folder);
             });
    });
  }

  std::string doubt_about_hit() const {
    if (!has(counters_, "direct_cache_hit")) return "ccache left depend mode";
    if (settings_.survey.incbin_files.empty()) return {};
    for (const std::string& file : dependencies()) {
      if (has(settings_.survey.incbin_files, to_text(to_path(file).filename()))) return "it uses .incbin";
    }
    return {};
  }

  const LauncherSettings& settings_;
  CompileLine line_;
  CompileRecord record_;
  Strings shown_includes_;
  Strings counters_;  ///< What ccache counted for the last request.
};

}  // namespace

ProcessResult launch(const LauncherSettings& settings, const Strings& argv) {
  if (const auto flags = get_env("NVCC_PREPEND_FLAGS"); flags && !settings.stray_flag.empty()) {
    set_env("NVCC_PREPEND_FLAGS", replace_all(*flags, settings.stray_flag, ""));
  }
  return Launch(settings, argv).run();
}

Command ccache_command(const LauncherSettings& settings, const Strings& arguments) {
  Command command{.argv = {settings.ccache}};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("CCACHE_")) command.unset.push_back(name);
  }
  command.env = {{"CCACHE_DIR", to_text(settings.cache_folder)},
                 {"CCACHE_CONFIGPATH", to_text(settings.ccache_config())},
                 {"CCACHE_TEMPDIR", to_text(settings.workspace / "ccache-temp")}};
  return command;
}

std::vector<PathAlias> relative_aliases(const std::vector<PathAlias>& aliases, const fs::path& folder) {
  std::vector<PathAlias> relative = aliases;
  for (PathAlias& item : relative) item.alias = to_text(to_path(item.alias).lexically_relative(folder));
  return relative;
}

}  // namespace cuship::release
