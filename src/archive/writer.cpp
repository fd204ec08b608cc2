#include "archive/writer.hpp"

#include <deque>
#include <mutex>
#include <set>

#include "archive/checks.hpp"
#include "archive/encoders.hpp"
#include "archive/links.hpp"
#include "archive/names.hpp"
#include "archive/pending_file.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "base/sha256.hpp"

namespace cuship::archive {
namespace {

constexpr std::int64_t latest_tar_time = 077777777777;

/// Runs `action`, and turns a failure of the file system into an error about the archive `path`.
template <typename Action>
void writing(const fs::path& path, const Action& action) {
  try {
    action();
  } catch (const std::system_error& problem) {
    throw Error(Failure::system, "cannot write the archive: " + problem.code().message(),
                "check the folder's permissions and free space", {to_text(path)});
  }
}

/// An archive on its way to disk: it gathers small writes, and counts and hashes what passes.
class Output {
 public:
  Output(const fs::path& path, bool hash) : written{.path = path}, file_(path) {
    if (hash) hash_.emplace();
  }

  void write(std::string_view bytes) {
    constexpr std::size_t block = std::size_t{256} << 10;
    if (gathered_.size() + bytes.size() > block / 2) flush();
    if (bytes.size() < block / 2) {
      gathered_ += bytes;
      return;
    }
    // The bytes are hashed and written block by block, so that each block is still in the CPU's cache when it
    // is written.
    for (std::size_t at = 0; at < bytes.size(); at += block) pass_on(bytes.substr(at, block));
  }

  void finish() {
    flush();
    if (hash_) written.sha256 = hash_->finish();
    readable = file_.finish();
  }

  void commit() { file_.commit(); }

  Written written;
  fs::path readable;

 private:
  void flush() {
    pass_on(gathered_);
    gathered_.clear();
  }

  void pass_on(std::string_view bytes) {
    if (hash_) hash_->update(bytes);
    file_.write(bytes);
    written.bytes += bytes.size();
  }

  PendingFile file_;
  std::optional<Sha256> hash_;
  std::string gathered_;
};

void encode(Format format, const Entries& members, const WriteOptions& options, const Sink& sink) {
  switch (format) {
    case Format::zip:
      return encode_zip(members, options, sink);
    case Format::tar:
      return encode_tar(members, options, sink);
    case Format::tar_gz:
      return encode_tar_gz(members, options, sink);
    case Format::tar_zst:
      return encode_tar_zst(members, options, sink);
    case Format::tar_xz:
      return encode_tar_xz(members, options, sink);
  }
}

/// Finds what would fail later, before any time goes into compressing.
void check_request(const Entries& members, const std::vector<fs::path>& outputs) {
  Findings problems = check_names(members);
  std::set<fs::path> seen;
  bool has_zip = false;
  for (const fs::path& path : outputs) {
    has_zip = format_of(path) == Format::zip || has_zip;
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      throw Error(Failure::input, "a folder has this name", "choose another name for the archive",
                  {to_text(path)});
    }
    if (!seen.insert(fs::absolute(path).lexically_normal()).second) {
      throw Error(Failure::input, "the archive is named twice", "name each output once", {to_text(path)});
    }
  }
  if (has_zip) append(problems, check_zip_names(members));
  if (!problems.empty()) throw Error(Failure::input, std::move(problems));
}

void verify_outputs(const std::deque<Output>& outputs, const Entries& entries, const WriteOptions& options,
                    const std::function<void(double)>& progress) {
  const auto total = static_cast<double>(total_size(entries) * outputs.size());
  std::mutex mutex;
  std::uint64_t done = 0;
  parallel_for(outputs.size(), options.threads, [&](std::size_t index) {
    Findings differences =
        compare_archive(outputs[index].readable, entries, options.prefix, [&](std::uint64_t bytes) {
          const std::lock_guard lock(mutex);
          progress(static_cast<double>(done += bytes) / total);
        });
    for (Finding& finding : differences) finding.location.file = to_text(outputs[index].written.path);
    if (!differences.empty()) throw Error(Failure::check, std::move(differences));
  });
}

Finding no_zstd_threads(const fs::path& path) {
  return {"zstd-threads",
          "this zstd library has no threads, so packing used one core and gave other bytes than usual",
          "link cuship with a multithreaded libzstd, or use its release binary",
          {to_text(path)}};
}

}  // namespace

std::int64_t parse_source_date(const std::string& text) {
  if (text.empty()) return default_timestamp;
  const auto seconds = parse_integer(trim(text));
  if (seconds && *seconds >= 0 && *seconds <= latest_tar_time) return *seconds;
  throw Error(Failure::input, "SOURCE_DATE_EPOCH is '" + text + "', which is not a time",
              "set it to whole seconds since 1970, as `git log -1 --format=%ct` prints");
}

std::vector<Written> write_archives(const Entries& entries, const std::vector<fs::path>& outputs,
                                    const WriteOptions& options) {
  WriteOptions settings = options;
  settings.threads = std::max(options.threads, 1);
  const Entries members = stored_members(entries, options.prefix);
  check_request(members, outputs);
  const auto progress_of = [&](std::size_t step) {
    return [&options, step, steps = outputs.size() + (options.verify ? 1 : 0)](double fraction) {
      if (options.on_progress)
        options.on_progress((static_cast<double>(step) + fraction) / static_cast<double>(steps));
    };
  };

  std::deque<Output> pending;
  for (const fs::path& path : outputs) {
    writing(path, [&] {
      if (path.has_parent_path()) fs::create_directories(path.parent_path());
      pending.emplace_back(path, options.hash);
    });
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    Output& output = pending[index];
    const Format format = format_of(outputs[index]);
    writing(outputs[index], [&] {
      encode(format, members, settings,
             {[&](std::string_view bytes) { output.write(bytes); }, progress_of(index)});
      output.finish();
    });
    if (format == Format::tar_zst && !zstd_has_threads())
      output.written.findings.push_back(no_zstd_threads(outputs[index]));
  }
  if (options.verify) verify_outputs(pending, entries, settings, progress_of(outputs.size()));

  throw_if_interrupted();
  std::vector<Written> written;
  for (Output& output : pending) {
    writing(output.written.path, [&] { output.commit(); });
    written.push_back(output.written);
  }
  return written;
}

}  // namespace cuship::archive
