#include "launcher/launcher.hpp"

#include "base/quoting.hpp"
#include "compiler/clang_line.hpp"
#include "compiler/interception.hpp"
#include "launcher/compile.hpp"
#include "launcher/module_name.hpp"
#include "launcher/python_packages.hpp"
#include "launcher/queue.hpp"
#include "launcher/shard_share.hpp"
#include "launcher/shims.hpp"

namespace cuship::launcher {
namespace {

/// `argv`, whose response files have been read, with its architectures, compression and host compiler pinned.
Strings pinned(const LauncherSettings& settings, Strings argv) {
  const bool is_nvcc = compiler::is_nvcc(argv.at(0));
  if (!is_nvcc && !(compiler::is_clang(argv.at(0)) && compiler::read_compile_line(argv).cuda)) return argv;
  const Strings all_words = compiler::with_nvcc_variables(argv, current_environment());
  if (is_nvcc && !settings.default_compression.empty() && !compiler::compress_mode_in(all_words))
    argv.push_back("-compress-mode=" + settings.default_compression);
  argv = compiler::with_host_compiler(argv, settings.forced_host_compiler);
  if (settings.in_place) argv = compiler::with_arch_of_image(argv, settings.forced_archs);
  const bool has_list =
      compiler::has_option(compiler::read_arguments(all_words), compiler::Option::architecture);
  return compiler::with_archs(
      argv, settings.forced_archs.empty() && !has_list ? settings.default_archs : settings.forced_archs);
}

/// Whether the user will see the names of nvcc's temporary files, so that cuship must not choose them.
bool shows_temporary_files(const LauncherSettings& settings, const compiler::CompileLine& line) {
  const Strings all_words = compiler::with_nvcc_variables(line.argv, current_environment());
  return settings.in_place &&
         (line.uncacheable_reason || compiler::passes_on_dependency_options(line) ||
          compiler::has_option(compiler::read_arguments(all_words), compiler::Option::uncacheable));
}

/// Whether nvcc can name its temporary files after the object. MSVC takes no path beyond 259 characters.
bool has_room_for_temporary_names(const compiler::CompileLine& line) {
  constexpr std::string_view longest_ending = ".compute_120a.cudafe1.stub.c";
  return !on_windows || fs::absolute(to_path(line.output)).native().size() + longest_ending.size() < 260;
}

/// Rewrites the command so that its output and its key are the same in every checkout.
compiler::CompileLine normalised(const LauncherSettings& settings, compiler::CompileLine line) {
  if (line.source.empty()) return line;
  std::vector<compiler::ResponseFile> files = std::move(line.response_files);
  const fs::path folder = fs::current_path();
  Strings argv = line.argv;
  if (!is_tied_to_folder(line) && is_within(folder, settings.workspace) &&
      std::ranges::all_of(files, &compiler::ResponseFile::is_certain)) {
    std::vector<compiler::PathAlias> aliases = package_aliases(settings, line);
    aliases.insert(aliases.end(), settings.aliases.begin(), settings.aliases.end());
    for (compiler::PathAlias& item : aliases)
      item.alias = to_text(to_path(item.alias).lexically_relative(folder));
    argv = compiler::with_aliases(argv, aliases);
  }
  if (line.driver == compiler::Driver::nvcc) argv = compiler::without_nvcc_threads(argv);
  line = compiler::read_compile_line(argv);
  line.response_files = std::move(files);
  if (line.driver != compiler::Driver::nvcc || shows_temporary_files(settings, line)) return line;

  // The name of a temporary file, which holds the process id, would end up in the object's symbol table. For
  // a C++ file it does not, and nvcc would leave its temporary file behind.
  if (line.cuda && has_room_for_temporary_names(line)) line.argv.emplace_back("--objdir-as-tempdir");
  // __FILE__ in the toolkit's own headers would tie the output to where it is installed.
  const std::string& root = settings.toolkit_root;
  if (root.starts_with('/') && is_plain_word(root) && root.find_first_of(",=") == std::string::npos)
    line.argv.push_back("-Xcompiler=-ffile-prefix-map=" + root + "=/cuda");
  return line;
}

bool is_projects_work(const compiler::CompileLine& line) {
  const auto is_probe = [](const std::string& word) { return compiler::is_compiler_probe(to_path(word)); };
  // An nvcc that has run past the launcher may still reach it with its last step.
  if (contains(line.source, ".cudafe1.")) return false;
  return (line.cuda || !line.source.empty() || line.driver == compiler::Driver::other ||
          compiler::compiles_for_native_cpu(line.argv)) &&
         std::ranges::none_of(line.argv, is_probe) && !compiler::is_compiler_probe(fs::current_path());
}

bool is_compiler_cache(const std::string& program) {
  return has(Strings{"ccache", "sccache"}, lower(to_text(to_path(program).stem())));
}

/// A folder such as /usr/lib/ccache has links to ccache under the compilers' names. Takes those folders off
/// PATH, and spells a command that ran such a link as `ccache COMPILER`.
Strings without_ccache_links(Strings argv) {
  const auto ccache_behind = [](const std::optional<fs::path>& program) {
    std::error_code absent;
    const bool is_link = program && !is_compiler_cache(to_text(*program)) && fs::is_symlink(*program, absent);
    const std::string target = is_link ? to_text(fs::canonical(*program, absent)) : "";
    return is_compiler_cache(target) ? target : "";
  };
  const std::string ccache = ccache_behind(find_program(argv.at(0)));
  const std::string name = to_text(to_path(argv.at(0)).filename());
  if (ccache.empty() && !compiler::is_nvcc(name)) return argv;
  Strings folders = split_exactly(get_env("PATH").value_or(""), path_list_separator());
  const auto has_links = [&](const std::string& folder) {
    return !ccache_behind(to_path(folder) / "gcc").empty() ||
           !ccache_behind(to_path(folder) / to_path(name)).empty();
  };
  if (std::erase_if(folders, has_links) > 0)
    set_env("PATH", join(folders, std::string(1, path_list_separator())));
  if (ccache.empty()) return argv;
  argv.front() = name;
  argv.insert(argv.begin(), ccache);
  return argv;
}

/// Whether cuship caches the command behind a project's own ccache or sccache.
bool is_ours_to_cache(const Strings& argv) {
  return std::ranges::any_of(argv, compiler::is_nvcc) ||
         (!argv.empty() && !compiler::read_compile_line(argv).source.empty());
}

/// Compiles this shard's architectures, and then the whole file if the other shards have made theirs.
ProcessResult compile_share(const LauncherSettings& settings, const compiler::CompileLine& line,
                            const ModuleName& module, Slot& slot, CompileRecord& record) {
  CompileRecord whole = record;
  ProcessResult result = compile(settings, line, module, slot, record);
  DeviceCode& code = record.device;
  if (code.awaited.empty() || !other_shards_have_made(settings, code.awaited)) return result;
  result = compile(settings, line, module, slot, whole);
  for (const std::string& arch : whole.device.reused) {
    if (!has(code.compiled, arch) && !has(code.reused, arch)) code.reused.push_back(arch);
  }
  code.awaited = whole.device.awaited;
  record.inputs = whole.inputs;
  record.steps.insert(record.steps.end(), whole.steps.begin(), whole.steps.end());
  return result;
}

/// Returns false if the compile is in the queue, and that has been closed.
bool wait_if_queued(const LauncherSettings& settings, const compiler::CompileLine& line, Slot& slot) {
  const PlaceInQueue place(settings, fs::current_path() / to_path(line.output));
  if (!place.exists()) return true;
  if (fs::exists(cache::RelayAddress::file_in(settings.workspace)))
    ask_ahead(settings, normalised(settings, line), slot);
  return slot.take_in_turn(place);
}

}  // namespace

ProcessResult launch(const LauncherSettings& settings, Strings argv, const AfterCudaCompile& after) {
  if (const auto flags = get_env("NVCC_PREPEND_FLAGS"); flags && !settings.stray_flag.empty())
    set_env("NVCC_PREPEND_FLAGS", replace_all(*flags, settings.stray_flag, ""));
  argv = without_ccache_links(std::move(argv));
  if (is_compiler_cache(argv.at(0))) {
    if (!is_ours_to_cache({argv.begin() + 1, argv.end()})) {
      if (!settings.user_disabled_ccache) unset_env("CCACHE_DISABLE");
      unset_env(compiler::intercept_settings_variable);
      return {run_in_our_place(argv)};
    }
    argv.erase(argv.begin());
  }
  if (on_windows) argv = without_shims(argv);
  if (compiler::is_nvcc(argv.at(0)) && find_program(argv.at(0)) == settings.nvcc_shim())
    return {run_in_our_place(argv)};
  compiler::ExpandedCommand given = compiler::expand_response_files(argv, {});
  compiler::CompileLine line = compiler::read_compile_line(pinned(settings, given.argv));
  line.response_files = std::move(given.files);
  const auto run_as = [&](const Strings& words) {
    return ProcessResult{run_in_our_place(
        words == given.argv ? argv : compiler::with_response_files(words, line.response_files))};
  };
  // The interceptor stays on behind an unknown wrapper, so that it catches the compiler which that wrapper
  // starts. It is switched off for a known compiler, whose own child processes must not be launched a second
  // time.
  if (line.driver != compiler::Driver::other) unset_env(compiler::intercept_settings_variable);
  if (!is_projects_work(line)) {
    const bool in_shard = settings.share && !line.cuda && !compiler::is_compiler_probe(fs::current_path());
    return run_as(in_shard ? tolerating_placeholders(line) : line.argv);
  }
  CompileRecord record{line.argv, fs::current_path(), line.source, line.output, line.cuda};
  record.python_index = settings.python_index;
  if (is_another_shards(settings, line)) {
    write_record(settings.records_of_others(), record);
    return run_as(placeholder_command(settings, line));
  }

  Slot slot(settings);
  if (line.driver != compiler::Driver::other && !wait_if_queued(settings, line, slot)) {
    // Ninja has failed already and starts nothing more. If it runs again, it makes the missing object.
    fs::remove(to_path(line.output));
    return {};
  }
  record.span.begin = steady_seconds();
  std::optional<ModuleClaim> module;
  if (line.cuda && line.driver == compiler::Driver::nvcc && !line.source.empty())
    module.emplace(settings, line);
  ProcessResult result = compile_share(settings, normalised(settings, line),
                                       module ? module->name() : ModuleName{}, slot, record);
  const bool is_part = !record.device.awaited.empty();
  record.exit_code = is_part ? 0 : result.exit_code;
  if (module && record.exit_code == 0) module->keep();
  for (const std::string& arch : archs_of_other_shards(settings, line))
    record.archs_of_others += has(record.device.compiled, arch) ? 0 : 1;
  // A wrapper may change the flags, so only the compiler behind it counts.
  if (!is_part && result.ok() && line.cuda && line.driver != compiler::Driver::other &&
      !stream_of(compiler::with_nvcc_variables(line.argv, current_environment()))) {
    const double began = steady_seconds();
    after(settings, line.argv, slot);
    record.steps.push_back({{"gates", began, steady_seconds()}});
  }
  record.span.end = steady_seconds();
  // A shard may run its command twice, and its second run has only hits.
  write_record(settings.records(), record, settings.share && record.result == CacheResult::hit);
  return is_part ? run_as(placeholder_command(settings, line)) : result;
}

}  // namespace cuship::launcher
