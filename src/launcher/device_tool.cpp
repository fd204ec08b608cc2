#include "launcher/device_tool.hpp"

#include "compiler/interception.hpp"
#include "launcher/audience.hpp"
#include "launcher/compiler_identity.hpp"

namespace cuship::launcher {

DeviceTool::DeviceTool(fs::path program, const Strings& arguments, const DeviceJob& its_job)
    : job(its_job), line{arguments}, program_(std::move(program)) {
  report.files.insert(to_text(program_));
  report.unwatched_option = compiler::uncacheable_option(line.words);
  if (job.toolkit_digest.empty() || report.unwatched_option) return;
  cache_.emplace(job.settings, cache::Purpose::steps);
  for (const std::string& name : possible_file_names(line.words)) states_[name] = file_state(name);
}

ProcessResult DeviceTool::run(const compiler::DeviceToolLine& arguments, const fs::path& folder) {
  if (!slot_) {
    slot_.emplace(job.settings).take_or_borrow(job.own_turn());
    began = steady_seconds();
  }
  Command command{.argv = arguments.words, .folder = folder, .unset = {compiler::watch_log_variable}};
  command.argv.insert(command.argv.begin(), to_text(program_));
  report.ran_a_tool = true;
  return cuship::run(facing_the_user(command));
}

std::string DeviceTool::key(Strings parts, const Strings& options) {
  parts.insert(parts.end(), {job.toolkit_digest, cache_->digests.of(program_), cache::key_of(options)});
  for (const std::string& name : possible_file_names(options)) {
    parts.push_back(cache_->digests.of(to_path(name)));
    if (!parts.back().empty()) report.files.insert(name);
  }
  return cache::key_of(parts);
}

Strings DeviceTool::written() const {
  Strings names;
  for (const auto& [name, before] : states_) {
    if (const FileState now = file_state(name); now.kind == FileState::Kind::file && now != before)
      names.push_back(name);
  }
  return names;
}

Step DeviceTool::step_of(const ProcessResult& result) const {
  Step step{
      result.output, result.errors, {}, {}, result.cpu_seconds, audience_of(result.output, result.errors)};
  for (const std::string& name : written()) {
    // The device file is as large as the PTX, and no tool reads it.
    if (name != line.value_of("--gen_device_file_name"))
      step.files[compiler::lasting_name(name)] = read_file(to_path(name));
  }
  return step;
}

std::optional<Step> DeviceTool::restore(const std::string& key) {
  std::optional<Step> step = store().get<Step>(key);
  if (!step || (!step->audience.empty() && step->audience != audience())) return std::nullopt;
  if (!step->result.empty()) {
    const auto blob = store().get<cache::Blob>(step->result);
    if (!blob) return std::nullopt;
    write_file(to_path(line.value_of("-o")), blob->bytes);
  }
  for (const auto& [name, state] : states_) {
    if (const auto file = step->files.find(compiler::lasting_name(name)); file != step->files.end())
      write_file(to_path(name), file->second);
  }
  return step;
}

DeviceReport DeviceTool::final_report() {
  if (cache_) report.entries = store().used();
  return report;
}

}  // namespace cuship::launcher
