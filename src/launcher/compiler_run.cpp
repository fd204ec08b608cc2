#include "launcher/compiler_run.hpp"

#include <fmt/format.h>

#include "launcher/audience.hpp"
#include "launcher/compiler_identity.hpp"
#include "launcher/shard_share.hpp"

namespace cuship::launcher {
namespace {

/// The mark that some build has compiled a file of one name with one toolkit.
struct KnownSource {
  static constexpr std::string_view type = "known source 1";
  std::string name;

  static auto fields(auto& self) { return std::tie(self.name); }
};

/// Each step inside nvcc keeps a core idle while it asks remote storage for its result. For a source that is
/// new there, only a cubin of another file's with the same PTX could be found. So this asks once for all the
/// steps, and marks the source as known.
LauncherSettings settings_for_steps(LauncherSettings settings, const std::string& toolkit_digest,
                                    const std::string& source) {
  if (!settings.store || toolkit_digest.empty()) return settings;
  const KnownSource mark{to_text(to_path(source).filename())};
  const std::string key = cache::key_of({toolkit_digest, mark.name});
  cache::Store store(*settings.store, cache::Purpose::steps);
  settings.store->reads_remote = store.peek<KnownSource>(key).has_value();
  // The mark is written anew each time, so that a bucket which expires old objects keeps it as long as the
  // steps.
  store.put(key, mark);
  return settings;
}

}  // namespace

CompilerRun::CompilerRun(const LauncherSettings& settings, const compiler::CompileLine& line,
                         std::string seed, Slot& slot, CompileRecord& record)
    : settings_(settings),
      line_(line),
      seed_(std::move(seed)),
      slot_(slot),
      record_(record),
      all_words_(line.driver == compiler::Driver::nvcc
                     ? compiler::with_nvcc_variables(line.argv, current_environment())
                     : line.argv) {}

/// Debug information names the working folder. Compilers take that name from PWD, if it leads there.
bool CompilerRun::hides_folder() const { return !settings_.in_place && fs::exists("/proc/self/cwd"); }

std::string CompilerRun::folder_name() const {
  if (!is_tied_to_folder(line_) && (hides_folder() || !compiler::records_source_lines(all_words_))) return {};
  return to_text(record_.folder) + "\n" + get_env("PWD").value_or("");
}

/// The threads go in a variable, where they come last and so overrule the project's.
Command CompilerRun::command_with_threads(int threads, const Environment& more) const {
  Command compile{.argv = compiler::with_response_files(line_.argv, line_.response_files),
                  .env = more,
                  .separate_errors = true,
                  .own_group = false};
  if (hides_folder()) compile.env["PWD"] = "/proc/self/cwd";
  if (line_.cuda && line_.driver == compiler::Driver::nvcc &&
      (threads > 1 || compiler::nvcc_threads_in(all_words_)))
    compile.env["NVCC_APPEND_FLAGS"] =
        fmt::format("{} --threads={}", get_env("NVCC_APPEND_FLAGS").value_or(""), threads);
  return compile;
}

std::optional<fs::path> CompilerRun::nvcc_with_our_tools() const {
  if (!line_.cuda || line_.driver != compiler::Driver::nvcc || (on_windows && !settings_.fingerprint))
    return std::nullopt;
  return nvcc_with_stand_ins(settings_, find_compiler(line_.argv.at(0)));
}

ProcessResult CompilerRun::run_instead(const Command& command) {
  // A wrapper that cuship does not know takes no slot, since the compiler behind it will.
  if (line_.driver != compiler::Driver::other) slot_.take();
  if (fs::exists(settings_.begun())) write_record(settings_.begun(), record_);
  Span span{to_text(to_path(command.argv.at(0)).filename()), steady_seconds()};
  Command facing = facing_the_user(command);
  facing.share_streams = !collects_messages_;
  ProcessResult result = cuship::run(facing);
  span.end = steady_seconds();
  record_.steps.push_back({span});
  // A compile that borrowed slots ends sooner by the clock. The next build may have none to lend, so it plans
  // by the CPU time.
  record_.seconds = std::max(span.seconds(), result.cpu_seconds);
  record_.memory = result.peak_memory;
  return result;
}

ProcessResult CompilerRun::run(const std::string& toolkit_digest, const Environment& more) {
  if (line_.cuda && line_.driver == compiler::Driver::nvcc) return run_nvcc(toolkit_digest, more);
  ProcessResult result = run_instead(command(more));
  if (result.ok() && line_.cuda && line_.driver == compiler::Driver::gcc_like)
    record_.device.compiled = compiler::device_passes_of(all_words_);
  return result;
}

ProcessResult CompilerRun::run_aloud(const std::string& toolkit_digest) {
  collects_messages_ = false;
  return run(toolkit_digest);
}

ProcessResult CompilerRun::run_nvcc(const std::string& toolkit_digest, const Environment& more) {
  const fs::path nvcc = find_compiler(line_.argv.at(0));
  const Strings passes = compiler::device_passes_of(all_words_);
  const auto inside = nvcc_with_our_tools();
  if (!inside) {
    ProcessResult result = run_instead(command_with_threads(settings_.nvcc_threads, more));
    if (result.ok()) record_.device.compiled = passes;
    if (settings_.store && settings_.fingerprint)
      record_.device.no_fingerprint_reason =
          "cuship cannot stand inside " + to_text(nvcc) + ", which has no nvcc.profile beside it";
    return result;
  }
  // nvcc gets a thread for each architecture, and the stand-ins still wait for slots, so the job count holds.
  // A command that also links keeps the project's thread count. Threads make nvcc drop its colours and repeat
  // each error, so under `exec` it gets none on a terminal, and a failed compile runs again without them.
  const bool adds_threads = settings_.in_place && !compiler::nvcc_threads_in(all_words_);
  const bool stays_serial = adds_threads && (terminal_width() || !collects_messages_);
  const int side_by_side =
      stays_serial ? 1 : std::min(static_cast<int>(passes.size()), settings_.compiles_at_once);
  const int threads = line_.source.empty() ? settings_.nvcc_threads : side_by_side;
  ProcessResult result = run_inside(*inside, toolkit_digest, command_with_threads(threads, more));
  if (!result.ok() && result.signal == 0 && adds_threads && collects_messages_ && threads > 1)
    result = run_inside(*inside, toolkit_digest, command(more));
  return result;
}

ProcessResult CompilerRun::run_inside(const fs::path& link, const std::string& toolkit_digest,
                                      Command compile) {
  const fs::path nvcc = find_compiler(line_.argv.at(0));
  compile.argv.front() = to_text(link);
  const TempFolder folder(settings_.workspace);
  const compiler::Arguments arguments = compiler::read_arguments(all_words_);
  const DeviceJob job{
      settings_for_steps(settings_, toolkit_digest, line_.source),
      folder.path(),
      toolkit_digest,
      folder_name(),
      compiler::records_source_lines(all_words_) || compiler::uncacheable_option(all_words_).has_value(),
      nvcc_version(nvcc, settings_.memos()) < Version{{13}} ? seed_ : "",
      line_.output,
      compiler::has_option(arguments, compiler::Option::makes_one_image) ||
          compiler::has_option(arguments, compiler::Option::makes_fatbin),
      archs_of_other_shards(settings_, line_)};
  compile.env.merge(start_device_job(job, nvcc));
  ProcessResult result = run_instead(compile);
  report_ = read_device_reports(job);
  record_.device = report_.code;
  record_.steps.insert(record_.steps.end(), report_.steps.begin(), report_.steps.end());
  if (report_.tool_failed) record_.device.awaited.clear();  // The compile has an error of its own.
  return result;
}

}  // namespace cuship::launcher
