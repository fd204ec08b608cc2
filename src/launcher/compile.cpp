#include "launcher/compile.hpp"

#include <fmt/format.h>

#include "base/quoting.hpp"
#include "base/stopwatch.hpp"
#include "launcher/compiler_identity.hpp"
#include "launcher/inside_nvcc.hpp"
#include "launcher/object_key.hpp"
#include "launcher/slots.hpp"

namespace cuship::launcher {
namespace {

/// The fingerprint has been tested from the first of these toolkits on, and is trusted up to the second.
std::optional<std::string> why_not_fingerprint_with(const Version& toolkit) {
  if (toolkit >= Version{{12, 4}} && toolkit < Version{{14}}) return std::nullopt;
  return "it is not known to be safe with CUDA " + to_string(toolkit.release());
}

/// The parts of an object's entry in the store.
enum ObjectPart { output_part, errors_part, object_part, archs_part, device_entries_part, object_part_count };

class Compile {
 public:
  Compile(const LauncherSettings& settings, const compiler::CompileLine& line, const ModuleName& module,
          CompileRecord& record)
      : settings_(settings),
        line_(line),
        module_(module),
        record_(record),
        all_words_(line.driver == compiler::Driver::nvcc
                       ? compiler::with_nvcc_variables(line.argv, current_environment())
                       : line.argv) {}

  ProcessResult run() {
    record_.uncacheable_reason = uncacheable_reason();
    if (record_.uncacheable_reason) return run_compiler();
    const ObjectKey key = take_key();
    record_.uncacheable_reason = key.uncacheable_reason;
    record_.inputs = key.inputs;
    const Store store = settings_.store_with_remote();
    if (auto result = key.uncacheable_reason ? std::nullopt : restore(store, key.inputs.key)) return *result;

    ProcessResult result = run_compiler();
    if (result.ok() && !key.uncacheable_reason) save(store, key, result);
    if (!result.ok() || !record_.uncacheable_reason) record_.result = CacheResult::miss;
    return result;
  }

 private:
  std::optional<std::string> uncacheable_reason() const {
    if (!settings_.store) return "the cache is off";
    if (line_.uncacheable_reason) return line_.uncacheable_reason;
    if (is_tied_to_folder(line_) && (get_env("CL") || get_env("_CL_")))
      return "CL or _CL_ adds options to it";
    return compiler::read_compile_line(all_words_).uncacheable_reason;
  }

  /// Debug information names the working folder. Compilers take that name from PWD, if it leads there.
  bool hides_folder() const { return !settings_.in_place && fs::exists("/proc/self/cwd"); }

  /// What the output may record of the working folder.
  std::string folder_name() const {
    if (!is_tied_to_folder(line_) && (hides_folder() || !compiler::records_source_lines(all_words_)))
      return {};
    return to_text(record_.folder) + "\n" + get_env("PWD").value_or("");
  }

  Command command() const {
    Command compile{.argv = line_.argv, .separate_errors = true, .own_group = false};
    if (hides_folder()) compile.env["PWD"] = "/proc/self/cwd";
    return compile;
  }

  /// The threads go in a variable, where they come last and so overrule the project's.
  Command command_with_threads(int threads) const {
    Command compile = command();
    const std::string appended = get_env("NVCC_APPEND_FLAGS").value_or("");
    if (line_.cuda && (threads > 1 || compiler::nvcc_threads_in(all_words_)))
      compile.env["NVCC_APPEND_FLAGS"] = fmt::format("{} --threads={}", appended, threads);
    return compile;
  }

  ObjectKey take_key() const {
    return take_object_key(settings_, line_, command_with_threads(1), folder_name() + module_.seed);
  }

  std::optional<ProcessResult> restore(const Store& store, const std::string& key) {
    const auto entry = store.get(key);
    if (!entry || entry->size() != object_part_count) return std::nullopt;
    write_file(to_path(line_.output), entry->at(object_part));
    // The next edit will need this object's kernels, however long the object itself has served.
    for (const std::string& device_entry : split(entry->at(device_entries_part), " "))
      store.touch(device_entry);
    record_.result = CacheResult::hit;
    if (line_.cuda) record_.device.reused = split_exactly(entry->at(archs_part), ' ');
    return ProcessResult{.output = entry->at(output_part), .errors = entry->at(errors_part)};
  }

  /// Whether the compiler saw what `key` was taken of. The stand-ins say so exactly. Without them, the key is
  /// taken again, and no file may have been touched in between.
  bool compiled_what_was_keyed(const ObjectKey& key) const {
    if (!report_.texts.empty()) return std::ranges::includes(key.texts, report_.texts);
    const ObjectKey again = take_key();
    return again.inputs.key == key.inputs.key && again.stamps == key.stamps;
  }

  void save(const Store& store, const ObjectKey& key, const ProcessResult& result) {
    if (!fs::is_regular_file(to_path(line_.output))) {
      record_.uncacheable_reason = "it does not write the object that it names";
    } else if (!compiled_what_was_keyed(key)) {
      record_.uncacheable_reason = "its source changed during the compile, or holds the time of day";
    } else {
      Strings archs = record_.device.reused;
      archs.insert(archs.end(), record_.device.compiled.begin(), record_.device.compiled.end());
      record_.uncacheable_reason =
          store.put(key.inputs.key, {result.output, result.errors, read_file(to_path(line_.output)),
                                     join(archs, " "), join(report_.entries, " ")});
      record_.refused_by_store = record_.uncacheable_reason.has_value();
    }
  }

  ProcessResult run_compiler() {
    // A wrapper that cuship does not know takes no slot, since the compiler behind it will.
    std::optional<Slot> slot;
    if (line_.driver != compiler::Driver::other) slot.emplace(settings_);
    const Stopwatch clock;
    ProcessResult result =
        line_.cuda && line_.driver == compiler::Driver::nvcc ? run_nvcc() : cuship::run(command());
    // Borrowed slots shorten the wait, but not the work that the next build must plan for.
    record_.seconds = std::max(clock.seconds(), result.cpu_seconds);
    record_.memory = result.peak_memory;
    return result;
  }

  ProcessResult run_nvcc() {
    const fs::path nvcc = find_compiler(line_.argv.at(0));
    const Strings passes = compiler::device_passes_of(all_words_);
    const auto inside =
        on_windows && !settings_.fingerprint ? std::nullopt : nvcc_with_stand_ins(settings_, nvcc);
    if (!inside) {
      ProcessResult result = cuship::run(command_with_threads(settings_.nvcc_threads));
      if (result.ok()) record_.device.compiled = passes;
      if (settings_.store && settings_.fingerprint)
        record_.device.no_fingerprint_reason =
            "cuship cannot stand inside " + to_text(nvcc) + ", which has no nvcc.profile beside it";
      return result;
    }
    // Threads are only offered: the stand-ins wait for slots. A command that also links keeps the project's
    // choice.
    const int side_by_side = std::min(static_cast<int>(passes.size()), settings_.compiles_at_once);
    Command compile = command_with_threads(line_.source.empty() ? settings_.nvcc_threads : side_by_side);
    compile.argv.front() = to_text(*inside);
    const TempFolder folder(settings_.workspace);
    const DeviceJob job = device_job(nvcc, folder.path());
    compile.env.merge(start_device_job(job));
    ProcessResult result = cuship::run(compile);
    report_ = read_device_reports(job);
    record_.device = report_.code;
    return result;
  }

  DeviceJob device_job(const fs::path& nvcc, const fs::path& folder) const {
    const Version toolkit = nvcc_version(nvcc, settings_.memos());
    // With --keep and its kin, the user wants to see the real tools' files.
    const bool cached = settings_.store && !compiler::has_option(compiler::read_arguments(all_words_),
                                                                 compiler::Option::uncacheable);
    return {
        settings_,
        folder,
        cached ? toolkit_digest(nvcc, settings_.memos()) : "",
        why_not_fingerprint_with(toolkit),
        folder_name(),
        compiler::records_source_lines(all_words_) || compiler::uncacheable_option(all_words_).has_value(),
        toolkit < Version{{13}} ? module_.seed : ""};
  }

  const LauncherSettings& settings_;
  const compiler::CompileLine& line_;
  const ModuleName& module_;
  CompileRecord& record_;
  const Strings all_words_;  ///< With those that nvcc reads from its variables.
  DeviceReport report_;
};

}  // namespace

ProcessResult compile(const LauncherSettings& settings, const compiler::CompileLine& line,
                      const ModuleName& module, CompileRecord& record) {
  compiler::CompileLine named = line;
  if (!module.seed.empty()) {
    const Version toolkit = nvcc_version(find_compiler(line.argv.front()), settings.memos());
    for (std::string& flag : module_flags(module, line, toolkit)) named.argv.push_back(std::move(flag));
  }
  return Compile(settings, named, module, record).run();
}

}  // namespace cuship::launcher
