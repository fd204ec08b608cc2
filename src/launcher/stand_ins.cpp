#include "launcher/stand_ins.hpp"

#include "base/mapped_file.hpp"
#include "base/sha256.hpp"
#include "launcher/cicc_stand_in.hpp"
#include "launcher/host_stand_in.hpp"
#include "launcher/largest_includes.hpp"
#include "launcher/watcher/watch_log.hpp"

namespace cuship::launcher {
namespace {

/// Returns where the random end of a module id starts. The id names a file's internal symbols. It ends in the
/// file's first ordinary external symbol or, before CUDA 13 and for a file with none, in a hash of the time
/// and a process id.
std::optional<std::size_t> random_end_of(const std::string& module_id) {
  const Strings parts = split(module_id, "_");
  if (parts.size() < 5 || !parse_integer(parts.back())) return std::nullopt;
  const std::string& time = parts[parts.size() - 2];
  if (time.size() != 8 || time.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return module_id.rfind(time);
}

/// Runs cudafe++, and does what CUDA 13's --frandom-seed does.
ProcessResult run_cudafe(DeviceTool& tool) {
  ProcessResult result = tool.run(tool.line);
  const fs::path id_file = to_path(tool.line.value_of("--module_id_file_name"));
  if (!result.ok() || tool.job.seed.empty()) return result;
  const std::string id = read_if_readable(id_file).value_or("");
  const auto random = random_end_of(id);
  if (!random) return result;
  write_file(id_file, id.substr(0, *random) + sha256(tool.job.seed).substr(0, 8));
  if (!contains(read_file(to_path(tool.line.value_of("--gen_c_file_name"))), id.substr(*random)))
    return result;
  compiler::DeviceToolLine reading_the_id = tool.line;
  std::erase(reading_the_id.words, "--gen_module_id_file");
  return tool.run(reading_the_id);
}

ProcessResult stand_in_for_cudafe(DeviceTool& tool) {
  const std::string text = tool.line.input(".ii");
  if (text.empty() || !tool.is_cacheable()) return run_cudafe(tool);
  const std::string digest = sha256_file(to_path(text));
  tool.report.texts = {digest};
  // CUDA's own headers give every file a megabyte or two.
  tool.report.code.largest_includes = largest_includes(MappedFile(to_path(text)).bytes(), 2'500'000);
  const bool makes_id = has(tool.line.words, "--gen_module_id_file");
  const fs::path id_file = to_path(tool.line.value_of("--module_id_file_name"));
  const std::string key = tool.key({"cudafe++", digest, cache::key_of(tool.line.without_overridden_path()),
                                    makes_id ? tool.job.seed : read_if_readable(id_file).value_or("")},
                                   tool.line.optimiser_options());
  std::optional<Step> step = tool.restore(key);
  if (!step) {
    ProcessResult result = run_cudafe(tool);
    if (!result.ok()) return result;
    step = tool.step_of(result);
    if (!tool.line.has_random_names()) tool.store().put(key, *step);
  }
  write_file(tool.job.parse_time_file(), to_bytes(step->cpu_seconds));
  return replayed(*step);
}

ProcessResult stand_in_for_ptxas(DeviceTool& tool) {
  const std::string ptx = tool.line.input(".ptx");
  const std::string cubin = tool.line.value_of("-o");
  const bool is_anothers = std::ranges::any_of(tool.job.archs_of_others, [&](const std::string& arch) {
    return ptx.ends_with(".compute_" + arch + ".ptx");
  });
  if (is_anothers && !fs::exists(to_path(ptx))) return {};
  if (!tool.is_cacheable() || ptx.empty() || cubin.empty()) return tool.run(tool.line);
  const std::string any_name = "<the PTX file>";
  const Strings options = tool.line.without({"-o"}).replaced(ptx, any_name).words;
  // Only a cubin for the debugger records the name of its PTX file.
  const std::string key =
      tool.key({"cubin", sha256_file(to_path(ptx)), has(options, "-g") ? ptx : ""}, options);
  if (const auto step = tool.restore(key))
    return {.output = replace_all(step->output, any_name, ptx),
            .errors = replace_all(step->errors, any_name, ptx)};
  if (is_anothers) {
    tool.report.code.awaited = {key};
    return {};
  }
  ProcessResult result = tool.run(tool.line);
  if (result.ok() && tool.written() == Strings{cubin}) {
    tool.store().put(key,
                     Step{.output = replace_all(result.output, ptx, any_name),
                          .errors = replace_all(result.errors, ptx, any_name),
                          .result = tool.store().put_by_contents(cache::Blob{read_file(to_path(cubin))})});
  }
  return result;
}

/// With -compress-mode=size, packing the images can take as long as compiling the host code.
ProcessResult stand_in_for_fatbinary(DeviceTool& tool) {
  if (!tool.job.archs_of_others.empty() && !read_device_reports(tool.job).code.awaited.empty())
    return {.exit_code = 1};
  if (!tool.is_cacheable() || tool.line.has_random_names() || tool.line.fatbin_outputs().empty())
    return tool.run(tool.line);
  Strings parts = {"fatbin", cache::key_of(tool.line.words)};
  for (const std::string& image : tool.line.fatbin_images()) {
    if (!fs::is_regular_file(to_path(image))) return tool.run(tool.line);
    parts.push_back(sha256_file(to_path(image)));
  }
  const std::string key = tool.key(parts, {});
  if (const auto step = tool.restore(key)) return replayed(*step);
  ProcessResult result = tool.run(tool.line);
  if (!result.ok()) return result;
  Step step{result.output, result.errors};
  for (const std::string& name : tool.line.fatbin_outputs()) step.files[name] = read_file(to_path(name));
  tool.store().put(key, step);
  return result;
}

/// The architecture of cicc's `-arch compute_90` or of ptxas's `-arch=sm_90`.
std::string arch_in(const compiler::DeviceToolLine& line) {
  std::string target = line.value_of("-arch");
  for (const std::string& word : line.words) {
    if (word.starts_with("-arch=")) target = word;
  }
  return target.substr(target.find('_') + 1);
}

std::string decision_in(const DeviceReport& report) {
  if (!report.code.awaited.empty()) return "left to another shard";
  if (!report.ran_a_tool) return "cached";
  return report.code.reused.empty() ? "ran" : "same fingerprint";
}

}  // namespace

ProcessResult stand_in_for(const std::string& name, const Strings& arguments, const DeviceJob& job) {
  if (name == host_stand_in_name) {
    DeviceReport report;
    const double began = steady_seconds();
    ProcessResult result = stand_in_for_host_compiler(arguments, job, report);
    report.steps = {{{"host compiler", began, steady_seconds()}, "", decision_in(report)}};
    write_device_report(job, report);
    return result;
  }
  const std::map<std::string, ProcessResult (*)(DeviceTool&)> stand_ins = {
      {"cudafe++", stand_in_for_cudafe},
      {"cicc", stand_in_for_cicc},
      {"ptxas", stand_in_for_ptxas},
      {"fatbinary", stand_in_for_fatbinary}};
  DeviceTool tool(real_device_tool(name), arguments, job);
  ProcessResult result = stand_ins.at(name)(tool);
  tool.report.tool_failed = tool.report.ran_a_tool && !result.ok();
  tool.report.steps = {{{name, tool.began, steady_seconds()}, arch_in(tool.line), decision_in(tool.report)}};
  write_device_report(job, tool.final_report());
  return result;
}

}  // namespace cuship::launcher
