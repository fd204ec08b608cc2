#include "launcher/shard_share.hpp"

#include "launcher/device_tool.hpp"

namespace cuship::launcher {
namespace {

std::string file_name_of(const std::string& source) { return to_text(to_path(source).filename()); }

/// Empty if every shard compiles it.
Owners owners_of(const LauncherSettings& settings, const compiler::CompileLine& line) {
  const bool is_nvcc = line.driver == compiler::Driver::nvcc;
  if (!settings.share || line.source.empty() || (!is_nvcc && line.driver != compiler::Driver::gcc_like) ||
      !compiler::has_option(compiler::read_arguments(line.argv, line.driver), compiler::Option::compiles))
    return {};
  const ShardShare& share = *settings.share;
  if (!line.cuda && (!share.shares_cpp || !is_cpp_source(to_path(line.source)))) return {};
  const auto whole_unless_nvcc = [&](const Owners& owners) {
    return is_nvcc ? owners : Owners{owners.front()};
  };
  for (const std::string& file : {line.output, line.source}) {
    if (const auto listed = share.objects.find(full_path_of(fs::current_path(), file));
        listed != share.objects.end())
      return whole_unless_nvcc(listed->second);
  }
  const std::string name = file_name_of(line.source);
  if (share.sources.contains(name)) return whole_unless_nvcc(share.sources.at(name));
  // Any other C++ file has been generated, and may be a test of the compiler.
  if (!line.cuda || !share.meets_every_file) return {};
  return {static_cast<int>(std::stoul(sha256(name).substr(0, 7), nullptr, 16)) % share.count + 1};
}

}  // namespace

std::string full_path_of(const fs::path& folder, const std::string& file) {
  return to_text((folder / to_path(file)).lexically_normal());
}

bool is_cpp_source(const fs::path& file) {
  return has(Strings{".c", ".cc", ".cpp", ".cxx"}, to_text(file.extension()));
}

bool is_another_shards(const LauncherSettings& settings, const compiler::CompileLine& line) {
  const Owners owners = owners_of(settings, line);
  return !owners.empty() && !has(owners, settings.share.value().index);
}

Strings archs_of_other_shards(const LauncherSettings& settings, const compiler::CompileLine& line) {
  const Owners owners = owners_of(settings, line);
  if (owners.size() < 2) return {};
  // A command may have another list than the one that was dealt out.
  const Strings passes =
      compiler::device_passes_of(compiler::with_nvcc_variables(line.argv, current_environment()));
  Strings archs;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    if (owners[i * owners.size() / passes.size()] != settings.share.value().index) archs.push_back(passes[i]);
  }
  return archs;
}

bool other_shards_have_made(const LauncherSettings& settings, const Strings& steps) {
  cache::RelayClient(settings.workspace).catch_up();
  cache::Store store(settings.store.value(), cache::Purpose::steps);
  return std::ranges::all_of(steps,
                             [&](const std::string& key) { return store.peek<Step>(key).has_value(); });
}

Strings placeholder_command(const LauncherSettings& settings, const compiler::CompileLine& line) {
  const bool is_nvcc = line.driver == compiler::Driver::nvcc;
  const fs::path empty =
      (settings.placeholders() / (line.cuda ? "cuda" : "host") / "empty")
          .replace_extension(is_nvcc && line.cuda ? ".cpp" : to_path(line.source).extension());
  // ISO C forbids a file that declares nothing.
  if (!fs::exists(empty)) write_file(empty, "typedef int cuship_placeholder;\n");
  compiler::Arguments arguments = compiler::read_arguments(line.argv, line.driver);
  std::erase_if(arguments, [&](const auto& argument) {
    return (is_nvcc && argument.is("-x")) || argument.is("-include");
  });
  Strings argv = compiler::words_of(arguments);
  std::ranges::replace(argv, line.source, to_text(empty));
  if (!compiler::has_option(arguments, "-o")) argv.insert(argv.end(), {"-o", line.output});
  return argv;
}

Strings tolerating_placeholders(const compiler::CompileLine& line) {
  Strings argv = line.argv;
  const compiler::Arguments arguments = compiler::read_arguments(argv, line.driver);
  const bool links = compiler::has_option(arguments, "-o") &&
                     !compiler::has_option(arguments, compiler::Option::compiles) &&
                     !compiler::has_option(arguments, compiler::Option::makes_no_code);
  if (links && !on_windows) argv.insert(argv.end(), {"-Xlinker", "--unresolved-symbols=ignore-all"});
  return argv;
}

bool has_placeholders(const LauncherSettings& settings) { return fs::exists(settings.placeholders()); }

bool has_cpp_placeholders(const LauncherSettings& settings) {
  return fs::exists(settings.placeholders() / "host");
}

bool has_met_own_files(const ShardShare& share, const std::vector<CompileRecord>& records) {
  std::set<std::string> met;
  for (const CompileRecord& record : records) {
    met.insert({full_path_of(record.folder, record.output), full_path_of(record.folder, record.source),
                file_name_of(record.source)});
  }
  return std::ranges::all_of(share.objects.empty() ? share.sources : share.objects, [&](const auto& file) {
    return !has(file.second, share.index) || met.contains(file.first);
  });
}

}  // namespace cuship::launcher
