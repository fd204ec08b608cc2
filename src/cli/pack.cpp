#include <fmt/format.h>

#include <set>

#include "archive/checks.hpp"
#include "archive/listing.hpp"
#include "archive/writer.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/stopwatch.hpp"
#include "base/system.hpp"
#include "binary/loader_name.hpp"
#include "cli/audit_options.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/pack_gpus.hpp"
#include "host/machine.hpp"
#include "size/savings.hpp"

namespace cuship::cli {
namespace {

struct PackRequest {
  fs::path folder;
  std::vector<fs::path> outputs;
  archive::ListOptions list;
  archive::WriteOptions write;
  std::optional<std::uint64_t> budget;
  std::vector<int> gpus;  ///< Empty: all the device code is kept.
};

/// The names that `outputs` have within `folder`, so that an archive never holds an earlier one.
std::set<std::string> outputs_inside(const fs::path& folder, const std::vector<fs::path>& outputs) {
  std::set<std::string> names;
  for (const fs::path& output : outputs) {
    const fs::path path = resolved(output.parent_path()) / output.filename();
    if (is_within(path, resolved(folder))) names.insert(to_text(path.lexically_relative(resolved(folder))));
  }
  return names;
}

PackRequest pack_request(const Arguments& arguments) {
  PackRequest request{.folder = to_path(arguments.value("DIR").value_or(""))};
  for (const std::string& output : arguments.values("--output")) {
    request.outputs.push_back(to_path(output));
    if (archive::format_of(request.outputs.back()) == archive::Format::zip) request.list.for_zip = true;
  }
  if (auto own = outputs_inside(request.folder, request.outputs); !own.empty()) {
    // The outputs' folders are left out too, since they exist only from the second run on.
    for (const std::string& name : std::set(own)) {
      for (std::string folder = archive::folder_of(name); own.insert(folder).second;)
        folder = archive::folder_of(folder);
    }
    request.list.keep = [own](const std::string& name) { return !own.contains(name); };
  }
  request.list.link_duplicates = arguments.flag("--link-duplicates");
  request.list.flatten_links = arguments.flag("--flatten-links");
  request.list.for_windows = arguments.flag("--windows") || host::this_os() == Os::windows;
  request.list.loader_name = binary::loader_name_of;

  request.write.threads = arguments.integer("--threads", 1, 256).value_or(host::probe_resources().cores);
  request.write.prefix = arguments.value("--prefix").value_or("");
  request.write.effort = archive::parse_effort(arguments.value("--effort").value_or("default"));
  request.write.timestamp = archive::parse_source_date(get_env("SOURCE_DATE_EPOCH").value_or(""));
  request.write.verify = arguments.flag("--verify") || arguments.flag("--gpus");
  request.write.hash = arguments.flag("--json");
  request.write.on_progress = [](double fraction) { show_live({"packing " + progress_bar(fraction)}); };

  request.gpus = read_gpus_option(arguments).gpus;
  if (const auto limit = arguments.value("--max-size")) {
    request.budget = parse_size(*limit);
    if (!request.budget)
      throw Error(Failure::input, "'" + *limit + "' is not a size", "write it as 500M or 1.5GiB");
  }
  return request;
}

/// Only a release must fit in a GitHub asset, so here that is a warning.
Findings pack_size_findings(const archive::Written& written, const archive::Entries& entries,
                            std::optional<std::uint64_t> budget) {
  Findings findings = archive::check_size(written, entries, budget);
  for (Finding& finding : findings) {
    if (finding.rule == "asset-too-large") finding.set_severity(Severity::warning);
  }
  size::point_to_largest_saving(findings, written.path);
  return findings;
}

Json pack_json(const archive::Entries& entries, const std::vector<archive::Written>& archives, bool verified,
               const Findings& findings) {
  Json rows = Json::array();
  for (const archive::Written& written : archives) {
    rows.push_back({{"path", to_text(written.path)}, {"bytes", written.bytes}, {"sha256", written.sha256}});
  }
  return {{"schema", 1},
          {"archives", rows},
          {"members", entries.size()},
          {"input_bytes", archive::total_size(entries)},
          {"verified", verified},
          {"findings", findings_json(findings)}};
}

int run_pack(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const PackRequest request = pack_request(arguments);
  archive::Entries found = archive::read_folder(request.folder);
  std::optional<TempFolder> thinned;
  const Findings of_thinning =
      request.gpus.empty() || found.empty()
          ? Findings{}
          : thin_entries(found, request.folder, request.gpus, thinned.emplace().path(),
                         {.threads = request.write.threads, .keep = request.list.keep});
  auto [entries, findings] = archive::arrange(std::move(found), request.list);
  append(findings, of_thinning);
  if (entries.empty()) {
    throw Error(Failure::input, "the folder is empty", "name the folder that holds the release",
                {to_text(request.folder)});
  }
  const std::vector<archive::Written> archives =
      archive::write_archives(entries, request.outputs, request.write);
  show_live({});

  std::vector<Strings> rows;
  for (const archive::Written& written : archives) {
    append(findings, written.findings);
    append(findings, pack_size_findings(written, entries, request.budget));
    rows.push_back({to_text(written.path), format_size(written.bytes)});
  }
  say(findings);
  say(fmt::format("packed {}{} ({}) in {}", request.write.verify ? "and verified " : "",
                  count_of(entries.size(), "member"), format_size(archive::total_size(entries)),
                  format_seconds(stopwatch.seconds())));
  print(arguments.flag("--json") ? dump(pack_json(entries, archives, request.write.verify, findings))
                                 : columns(rows));
  return has_errors(findings) ? 1 : 0;
}

}  // namespace

Subcommand pack_command() {
  return {
      .name = "pack",
      .summary = "Archive a folder's contents, on all cores, with links intact",
      .options =
          {{.names = "DIR", .value = "DIR", .help = "The folder whose contents are packed", .required = true},
           {.names = "-o,--output",
            .value = "FILE",
            .help = "An archive to write: .zip, .tar.gz, .tar.zst, .tar.xz or .tar; may be repeated",
            .repeats = true,
            .required = true},
           {"--gpus", "LIST",
            "Keep only the device code that these GPUs would load: capabilities, product names or host",
            true},
           {"--prefix", "NAME", "Put every member under this folder"},
           {"--threads", "N", "Compress on this many threads (default: every usable core)"},
           {"--effort", "LEVEL", "fast, default or best"},
           {"--verify", "", "Read each archive back and compare it with the folder"},
           {"--link-duplicates", "", "Store identical large files once, with links to it"},
           {"--flatten-links", "",
            "Store no links: each library once, under the name that the loader asks for"},
           {"--windows", "", "Refuse names that Windows cannot extract (always on there)"},
           {"--max-size", "SIZE", "Fail if an archive is larger than this, such as 500M"},
           json_option()},
      .examples = {"cuship pack stage -o demo.tar.zst",
                   "cuship pack stage -o demo.zip -o demo.tar.gz --prefix demo-1.0 --verify",
                   "cuship pack stage -o demo.zip --flatten-links",
                   "cuship pack stage -o demo-ada.tar.zst --gpus 8.9"},
      .run = run_pack};
}

}  // namespace cuship::cli
