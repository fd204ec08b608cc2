#include "cache/store.hpp"

#include <fmt/format.h>

#include "base/stopwatch.hpp"

namespace cuship::cache {
namespace {

/// A request is slow if it takes a second more than its bytes would at this rate. The third ends the remote's
/// use.
constexpr double slowest_bytes_per_second = 1e6;
constexpr std::size_t slow_requests_allowed = 2;

fs::path fault_file(const StoreSettings& settings, Fault fault) {
  return settings.notes / fmt::format("cache-fault-{}", static_cast<int>(fault));
}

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

std::optional<std::string> noted_fault(const StoreSettings& settings, Fault fault) {
  const std::optional<std::string> lines = read_if_readable(fault_file(settings, fault));
  return lines ? std::optional(lines->substr(0, lines->find('\n'))) : std::nullopt;
}

void note_fault(const StoreSettings& settings, Fault fault, const std::string& what) {
  if (!noted_fault(settings, fault)) add_note(fault_file(settings, fault), what + "\n");
}

bool remote_is_given_up(const StoreSettings& settings) {
  return noted_fault(settings, Fault::remote_url) || noted_fault(settings, Fault::remote_failed) ||
         noted_fault(settings, Fault::remote_slow);
}

std::set<std::string> entries_used(const StoreSettings& settings) {
  Strings names = split(read_if_readable(settings.notes / "cache-used").value_or(""), "\n");
  std::erase_if(names, [](const std::string& name) { return !is_entry_name(name); });
  return {names.begin(), names.end()};
}

Store::Store(StoreSettings settings, std::string remote, RemoteOpener open)
    : settings_(std::move(settings)),
      local_(settings_.folder),
      remote_text_(std::move(remote)),
      open_(std::move(open)) {}

Store::~Store() {
  try {
    if (!used_.empty()) append_to_file(settings_.notes / "cache-used", join(used(), "\n") + "\n");
  } catch (const std::exception&) {
    return;  // The build's use of the cache then seems smaller than it was.
  }
}

bool Store::touch(const std::string& name) {
  const bool is_there = is_entry_name(name) && local_.touch(name);
  if (is_there) note_use(name);
  return is_there;
}

Strings Store::used() const {
  const std::scoped_lock lock(mutex_);
  return {used_.begin(), used_.end()};
}

void Store::note_use(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  used_.insert(name);
}

void Store::load(const std::string& name, From from, const Reader& read) {
  if (const auto bytes = from == From::anywhere ? local_.read(name) : std::nullopt) {
    if (is_readable(name, *bytes, read)) return;
    note_fault(settings_, Fault::local, "an entry is damaged");
    std::error_code kept;
    fs::remove(local_.file_of(name), kept);
  }
  ask_remotes(name, false, [&](Remote& remote, std::size_t& moved) {
    const std::optional<std::string> bytes = remote.get(name);
    if (!bytes) return false;
    moved = bytes->size();
    if (!is_readable(name, *bytes, read)) {
      note_fault(settings_, Fault::remote_damaged,
                 "an entry is damaged, or is not the one that was asked for");
      return false;
    }
    if (from == From::anywhere) save_locally(name, *bytes);
    fetched_.insert(name);
    return true;
  });
}

bool Store::has_whole(const std::string& name) const {
  return is_readable(name, local_.read(name).value_or(""), [](std::string_view /*value*/) {});
}

void Store::share(const std::string& name) {
  ask_remotes(name, true, [&](Remote& remote, std::size_t& moved) {
    if (fetched_.contains(name) || remote.has(name)) return false;
    const std::string bytes = local_.read(name).value_or("");
    if (!bytes.empty()) remote.put(name, bytes);
    moved = bytes.size();
    return false;
  });
}

void Store::save(const std::string& name, std::string_view value) {
  const std::string bytes = packed_entry(name, value);
  save_locally(name, bytes);
  ask_remotes(name, true, [&](Remote& remote, std::size_t& moved) {
    remote.put(name, bytes);
    moved = bytes.size();
    return false;
  });
}

void Store::save_locally(const std::string& name, std::string_view bytes) {
  try {
    local_.write(name, bytes);
    note_use(name);
  } catch (const std::exception& problem) {
    note_fault(settings_, Fault::local, problem.what());
  }
}

void Store::ask_remotes(const std::string& name, bool writes,
                        const std::function<bool(Remote&, std::size_t&)>& request) {
  const std::scoped_lock lock(mutex_);
  if (remote_text_.empty() || remote_is_given_up(settings_)) return;
  Fault fault = Fault::remote_url;
  try {
    if (storage_.empty()) storage_ = read_remote_storage(remote_text_);
    for (const RemoteStorage& storage : storage_) {
      const RemoteUrl& url = storage.shards[storage.shard_of(name)];
      if (writes && url.is_read_only()) continue;
      fault = Fault::remote_url;
      std::unique_ptr<Remote>& remote = remotes_[&url];
      if (!remote) remote = open_(url);
      fault = Fault::remote_failed;
      const Stopwatch clock;
      std::size_t moved = 0;
      const bool is_done = request(*remote, moved);
      if (clock.seconds() > 1 + static_cast<double>(moved) / slowest_bytes_per_second) {
        const fs::path tally = settings_.notes / "cache-slow-requests";
        add_note(tally, "+");
        if (read_if_readable(tally).value_or("").size() > slow_requests_allowed)
          note_fault(settings_, Fault::remote_slow, "a request took " + format_seconds(clock.seconds()));
      }
      if (is_done) return;
    }
  } catch (const std::exception& problem) {
    note_fault(settings_, fault, problem.what());
    remote_text_.clear();
  }
}

}  // namespace cuship::cache
