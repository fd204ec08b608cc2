#include "package/wheel_file.hpp"

#include <fmt/format.h>

#include <set>

#include "archive/extract.hpp"
#include "archive/listing.hpp"
#include "archive/writer.hpp"
#include "base/sha256.hpp"
#include "config/release_names.hpp"
#include "package/patterns.hpp"

namespace cuship::package {
namespace {

/// RECORD spells a digest in URL-safe base64, with no padding.
std::string record_digest(const std::string& hex) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  for (std::size_t at = 0; at < hex.size(); at += 3) {
    const unsigned long twelve_bits = std::stoul((hex.substr(at, 3) + "00").substr(0, 3), nullptr, 16);
    text += digits[twelve_bits >> 6];
    if (at + 1 < hex.size()) text += digits[twelve_bits & 63];
  }
  return text;
}

std::string csv_field(const std::string& text) {
  return text.find_first_of(",\"\r\n") == std::string::npos ? text
                                                            : '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

bool can_install(const host::Python& python, const audit::WheelName& name) {
  const Strings abis = split(name.abi, ".");
  if (has(abis, python.abi())) return true;
  const bool stable = has(abis, python.free_threaded ? "abi3t" : "abi3");
  return (stable || has(abis, "none")) &&
         std::ranges::any_of(split(name.python, "."), [&](const std::string& tag) {
           if (!tag.starts_with("py3") && !tag.starts_with("cp3")) return false;
           const auto minor = parse_integer(tag.substr(3)).value_or(0);
           return stable || tag.starts_with("py") ? minor <= python.version.part(1)
                                                  : minor == python.version.part(1);
         });
}

std::vector<fs::path> wheels_in(const fs::path& stage) {
  std::vector<fs::path> wheels;
  for (const fs::path& path : matches_of("**/*.whl", stage)) {
    if (fs::is_regular_file(fs::symlink_status(path))) wheels.push_back(path);
  }
  return wheels;
}

audit::WheelName name_of_wheel(const fs::path& wheel) {
  if (auto name = audit::WheelName::parse(to_text(wheel.filename()))) return *name;
  throw Error(Failure::input, "pip takes no wheel of this name",
              "name it NAME-VERSION-PYTHON-ABI-PLATFORM.whl", {to_text(wheel)});
}

std::vector<fs::path> wheels_for(const std::vector<fs::path>& wheels, const host::Python& python) {
  std::vector<fs::path> chosen;
  std::set<std::string> packages;
  for (const fs::path& wheel : wheels) {
    const audit::WheelName name = name_of_wheel(wheel);
    if (can_install(python, name) && packages.insert(name.distribution).second) chosen.push_back(wheel);
  }
  return chosen;
}

UnpackedWheel::UnpackedWheel(fs::path wheel, fs::path folder)
    : wheel_(std::move(wheel)), folder_(std::move(folder)), name_(name_of_wheel(wheel_)) {
  archive::extract_archive(wheel_, folder_);
  const std::set<fs::path> described = matches_of("*.dist-info/WHEEL", folder_);
  if (described.size() != 1 || !fs::is_regular_file(described.begin()->parent_path() / "METADATA")) {
    throw Error(Failure::input, "it is not a wheel: it needs one dist-info folder, with WHEEL and METADATA",
                "build it with `pip wheel`", {to_text(wheel_)});
  }
  dist_info_ = described.begin()->parent_path();
}

void UnpackedWheel::set_field(const char* file, const std::string& field,
                              const std::function<std::string(const std::string&)>& value) {
  Strings lines = split_exactly(read_file(dist_info_ / file), '\n');
  for (std::string& line : lines) {
    if (line.empty() || line == "\r") break;
    if (!lower(line).starts_with(lower(field) + ":")) continue;
    line = fmt::format("{}: {}{}", field, value(std::string(trim(line.substr(field.size() + 1)))),
                       line.ends_with('\r') ? "\r" : "");
  }
  write_file(dist_info_ / file, join(lines, "\n"));
}

UnpackedWheel UnpackedWheel::copied_to(fs::path wheel, fs::path folder) const {
  UnpackedWheel copy = *this;
  copy.wheel_ = std::move(wheel);
  copy.folder_ = std::move(folder);
  copy.dist_info_ = copy.folder_ / dist_info_.filename();
  return copy;
}

void UnpackedWheel::add_to_name(const std::string& suffix, const std::set<std::string>& siblings) {
  set_field("METADATA", "Requires-Dist", [&](std::string value) {
    const std::size_t end = std::min(value.find_first_of("[(<>=!~@; \t"), value.size());
    return siblings.contains(config::package_spelling(value.substr(0, end))) ? value.insert(end, "-" + suffix)
                                                                             : value;
  });
  const std::string metadata = read_file(dist_info_ / "METADATA");
  const fs::path old_dist_info = dist_info_.filename();
  set_field("METADATA", "Name", [&](const std::string& old) { return old + "-" + suffix; });
  name_.distribution = config::package_spelling(name_.distribution + "-" + suffix);
  const std::string old_stem = to_text(dist_info_.stem());
  const std::string stem = name_.distribution + old_stem.substr(old_stem.rfind('-'));
  rename_folders(stem);
  // The package may ask for its own version by its old name, and other packages require it by that. This
  // record answers both. It has no RECORD, so pip refuses to uninstall it alone, and names the INSTALLER.
  const fs::path record = folder_ / to_path(stem + ".data") / "platlib" / old_dist_info;
  write_file(record / "METADATA", metadata);
  write_file(record / "INSTALLER", name_.distribution + "\n");
}

void UnpackedWheel::set_version(const std::string& version) {
  name_.version = version;
  set_field("METADATA", "Version", [&](const std::string& /*old*/) { return version; });
  const std::string old_stem = to_text(dist_info_.stem());
  rename_folders(old_stem.substr(0, old_stem.rfind('-') + 1) + version);
}

void UnpackedWheel::rename_folders(const std::string& stem) {
  const std::string old_stem = to_text(dist_info_.stem());
  for (const char* ending : {".dist-info", ".data"}) {
    const fs::path old_folder = folder_ / to_path(old_stem + ending);
    if (fs::exists(old_folder)) fs::rename(old_folder, folder_ / to_path(stem + ending));
  }
  dist_info_ = folder_ / to_path(stem + ".dist-info");
}

void UnpackedWheel::set_platform(const std::string& tag) {
  name_.platform = tag;
  set_field("WHEEL", "Tag", [&](const std::string& old) { return old.substr(0, old.rfind('-') + 1) + tag; });
  set_field("WHEEL", "Root-Is-Purelib", [](const std::string& /*old*/) { return "false"; });
}

void UnpackedWheel::require(const std::string& package, const std::string& versions) {
  Strings lines = split_exactly(read_file(dist_info_ / "METADATA"), '\n');
  const std::string ending = lines.at(0).ends_with('\r') ? "\r" : "";
  const auto head_end =
      std::ranges::find_if(lines, [&](const std::string& line) { return line.empty() || line == "\r"; });
  const auto bare = std::find_if(lines.begin(), head_end, [&](const std::string& line) {
    return split(lower(line), ":") == Strings{"requires-dist", package};
  });
  const std::string line = "Requires-Dist: " + package + versions + ending;
  if (bare != head_end) {
    *bare = line;
  } else {
    lines.insert(head_end, line);
  }
  write_file(dist_info_ / "METADATA", join(lines, "\n"));
}

void UnpackedWheel::rename(const audit::WheelName& name) {
  if (name.platform != name_.platform) set_platform(name.platform);
  name_ = name;
}

fs::path UnpackedWheel::pack(const plan::Plan& plan) {
  const auto files = [&] {
    archive::Entries entries = archive::read_folder(folder_);
    std::erase_if(entries,
                  [](const archive::Entry& entry) { return entry.type == archive::EntryType::folder; });
    return archive::arrange(std::move(entries)).entries;
  };
  const std::string record_name = to_text(dist_info_.filename()) + "/RECORD";
  const Strings unlisted = {record_name, record_name + ".jws", record_name + ".p7s"};
  std::string record;
  for (const archive::Entry& entry : files()) {
    if (entry.type != archive::EntryType::file || has(unlisted, entry.name)) continue;
    record += fmt::format("{},sha256={},{}\n", csv_field(entry.name),
                          record_digest(sha256_file(entry.source)), entry.size);
  }
  write_file(dist_info_ / "RECORD", record + csv_field(record_name) + ",,\n");

  const TempFolder aside(plan.workspace.root);
  archive::write_archives(files(), {aside.path() / "wheel.zip"},
                          {.threads = plan.facts.resources.cores,
                           .effort = archive::parse_effort(plan.variant.effort),
                           .timestamp = archive::parse_source_date(plan.source_date),
                           .verify = true,
                           .hash = false,
                           .sizes_first = true});
  return wheel_ = replace_wheel(wheel_, aside.path() / "wheel.zip", to_path(to_string(name_)));
}

fs::path replace_wheel(const fs::path& staged, const fs::path& made, const fs::path& name) {
  fs::remove(staged);
  fs::path wheel = staged.parent_path() / name;
  if (is_present(wheel)) {
    throw Error(Failure::input, {{"stage-collision",
                                  "two staged wheels come to have this name",
                                  "stage only one of them",
                                  {to_text(wheel)}}});
  }
  fs::rename(made, wheel);
  return wheel;
}

}  // namespace cuship::package
