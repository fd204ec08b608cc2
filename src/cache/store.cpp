#include "cache/store.hpp"

namespace cuship::cache {
namespace {

fs::path fault_file(const StoreSettings& settings) { return settings.notes / "cache-fault"; }

/// A note that cannot be written costs only a warning or a figure.
void add_note(const fs::path& file, std::string_view text) {
  try {
    append_to_file(file, text);
  } catch (const std::exception&) {
    return;
  }
}

bool is_readable(const std::string& name, std::string_view bytes,
                 const std::function<void(std::string_view)>& read) {
  try {
    const std::optional<std::string> value = unpacked_entry(name, bytes);
    if (value) read(*value);
    return value.has_value();
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> noted_fault(const StoreSettings& settings) {
  const std::optional<std::string> lines = read_if_readable(fault_file(settings));
  return lines ? std::optional(lines->substr(0, lines->find('\n'))) : std::nullopt;
}

void note_fault(const StoreSettings& settings, const std::string& what) {
  if (!noted_fault(settings)) add_note(fault_file(settings), what + "\n");
}

std::set<std::string> entries_used(const StoreSettings& settings) {
  Strings names = split(read_if_readable(settings.notes / "cache-used").value_or(""), "\n");
  std::erase_if(names, [](const std::string& name) { return !is_entry_name(name); });
  return {names.begin(), names.end()};
}

Store::Store(StoreSettings settings, Purpose purpose)
    : settings_(std::move(settings)), local_(settings_.folder), relay_(settings_.notes), uses_{purpose} {}

Store::~Store() {
  try {
    if (used_.empty()) return;
    relay_.tell(uses_);
    append_to_file(settings_.notes / "cache-used", join(used(), "\n") + "\n");
  } catch (const std::exception&) {
    return;  // The build's use of the cache then seems smaller than it was.
  }
}

bool Store::touch(const std::string& name) {
  const bool is_there = is_entry_name(name) && local_.touch(name);
  if (is_there) note(used_, name);
  return is_there;
}

Strings Store::used() const {
  const std::scoped_lock lock(mutex_);
  return {used_.begin(), used_.end()};
}

void Store::note(std::set<std::string>& names, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  names.insert(name);
}

void Store::load(const std::string& name, From from, const Reader& read) {
  if (const auto bytes = from == From::anywhere ? local_.read(name) : std::nullopt) {
    if (is_readable(name, *bytes, read)) return;
    note_fault(settings_, "an entry is damaged");
    std::error_code kept;
    fs::remove(local_.file_of(name), kept);
  }
  if (!settings_.reads_remote) return;
  if (const std::optional<std::string> bytes = relay_.fetch(name)) is_readable(name, *bytes, read);
}

bool Store::has_whole(const std::string& name) const {
  return is_readable(name, local_.read(name).value_or(""), [](std::string_view /*value*/) {});
}

void Store::save(const EntryKey& key, std::string_view value) {
  try {
    const std::string name = key.name();
    local_.write(name, packed_entry(key, value));
    note(used_, name);
    note(uses_.written, name);
  } catch (const std::exception& problem) {
    note_fault(settings_, problem.what());
  }
}

}  // namespace cuship::cache
