#include "launcher/cicc_stand_in.hpp"

#include "base/sha256.hpp"
#include "launcher/preprocessed_text.hpp"

namespace cuship::launcher {
namespace {

std::ptrdiff_t rows_printed(const ProcessResult& result) {
  return std::ranges::count(result.output, '\n') + std::ranges::count(result.errors, '\n');
}

/// The store has two kinds of entry for cicc. One holds a PTX, under its fingerprint. The other is under the
/// real or the steady text, and holds the two streams, the key of such a PTX or nothing, and the name and
/// bytes of each other file.
class CiccStandIn {
 public:
  CiccStandIn(DeviceTool& tool, std::string text)
      : tool_(tool),
        line_(tool.line),
        text_(std::move(text)),
        ptx_file_(line_.value_of("-o")),
        store_(tool.job.settings.store_with_remote()),
        outputs_(line_.words) {}

  ProcessResult run(const std::string& text_digest) {
    if (line_.has_random_names()) return make();
    const std::string key = text_key(text_digest);
    std::optional<ProcessResult> result = restore(key);
    if (!result) {
      result = make();
      if (result->ok()) save(key, *result);
    }
    if (ptx_key_.empty()) tool_.report.entries.push_back(key);
    return *result;
  }

  bool reused() const { return reused_; }

 private:
  static constexpr std::size_t first_file_part = 3;

  std::string text_key(const std::string& text_digest) const {
    const bool makes_id = has(line_.words, "--gen_module_id_file");
    const fs::path id_file = to_path(line_.value_of("--module_id_file_name"));
    const compiler::DeviceToolLine keyed = makes_id ? line_ : line_.without({"--frandom-seed"});
    return tool_.key({"cicc", text_digest, key_of(keyed.without_overridden_path()),
                      makes_id || !fs::is_regular_file(id_file) ? "" : read_file(id_file),
                      line_.records_source_lines() ? tool_.job.folder_name : "",
                      tool_.job.settings.fingerprint ? "" : "no fingerprint"},
                     line_.optimiser_options());
  }

  bool restore_ptx(const std::string& key) {
    const auto entry = store_.get(key);
    if (!entry || entry->size() != 1) return false;
    write_file(to_path(ptx_file_), entry->front());
    use_ptx_entry(key);
    return true;
  }

  void use_ptx_entry(const std::string& key) { tool_.report.entries.push_back(ptx_key_ = key); }

  std::optional<ProcessResult> restore(const std::string& key) {
    const Strings parts = store_.get(key).value_or(Strings{});
    if (parts.size() < first_file_part || (!parts[2].empty() && !restore_ptx(parts[2]))) return std::nullopt;
    for (std::size_t i = first_file_part; i + 1 < parts.size(); i += 2) {
      if (outputs_.watches(parts[i])) write_file(to_path(parts[i]), parts[i + 1]);
    }
    reused_ = true;
    return ProcessResult{.output = parts[0], .errors = parts[1]};
  }

  void save(const std::string& key, const ProcessResult& result) const {
    Strings parts = {result.output, result.errors, ptx_key_};
    for (const std::string& name : outputs_.written()) {
      // The device file is as large as the PTX, and no tool reads it.
      if (name == line_.value_of("--gen_device_file_name") || (name == ptx_file_ && !ptx_key_.empty()))
        continue;
      parts.insert(parts.end(), {name, read_file(to_path(name))});
    }
    store_.put(key, parts);
  }

  ProcessResult make() {
    if (!tool_.job.settings.fingerprint) return tool_.run(line_);
    if (const auto& reason = tool_.job.no_fingerprint_reason) return compile_without_fingerprint(*reason);
    if (const auto option = line_.option_unsafe_for_fingerprint())
      return compile_without_fingerprint("it is not known to be safe when cicc gets " + *option);
    return make_by_fingerprint();
  }

  ProcessResult compile_without_fingerprint(const std::string& reason) {
    ProcessResult result = tool_.run(line_);
    if (result.ok()) tool_.report.code.no_fingerprint_reason = reason;
    return result;
  }

  ProcessResult make_by_fingerprint() {
    // When cicc imitates Clang, a lambda's name in __PRETTY_FUNCTION__ may hold its position.
    const bool positions_count =
        line_.records_source_lines() || has(line_.words, "--clang") || asks_for_positions(text_);
    if (positions_count) return make_from(with_steady_rows(text_), true);
    const std::string steady = with_steady_positions(text_);
    if (tool_.job.host_records_lines) return make_from(steady, false);

    // After an edit to comments or blank lines the steady text is the same, and the front end need not run.
    const std::string key = text_key("steady " + sha256(steady));
    std::optional<ProcessResult> result = restore(key);
    if (!result) {
      result = make_from(steady, false);
      // Messages name their lines, and a PTX that has no fingerprint may too.
      if (!result->ok() || rows_printed(*result) > 0 || ptx_key_.empty()) return *result;
      save(key, *result);
    }
    tool_.report.entries.push_back(key);
    return *result;
  }

  ProcessResult make_from(const std::string& steady_text, bool positions_count) {
    const TempFolder folder(tool_.job.folder);
    const fs::path steady = folder.path() / "steady.ii";
    const fs::path ir = folder.path() / "ir";
    write_file(steady, steady_text);
    ProcessResult front_end =
        tool_.run(line_.replaced(line_.input(".ii"), to_text(steady)).writing_ir(to_text(ir)));
    if (!front_end.ok() || !fs::exists(ir))
      return compile_without_fingerprint("cicc would not stop at the IR");
    const std::string key = tool_.key({"ptx", sha256_file(ir)}, line_.optimiser_options());

    if (restore_ptx(key)) {
      // That run has also written the host's stubs and the warnings. Where their lines matter, they must be
      // true.
      if (!positions_count && (rows_printed(front_end) > 0 || tool_.job.host_records_lines))
        front_end = tool_.run(line_.writing_ir(to_text(ir)));
      reused_ = true;
      return front_end;
    }
    ProcessResult result = tool_.run(line_);
    if (result.ok()) save_ptx(key, rows_printed(result) != rows_printed(front_end));
    return result;
  }

  void save_ptx(const std::string& key, bool optimiser_spoke) {
    const std::string ptx = read_file(to_path(ptx_file_));
    if (optimiser_spoke) {
      tool_.report.code.no_fingerprint_reason =
          "cicc's optimiser prints messages, which a fingerprint could not repeat";
    } else if (contains(ptx, "__cuda_local_var_")) {
      tool_.report.code.no_fingerprint_reason = "the PTX names a variable after its position";
    } else if (!store_.put(key, {ptx})) {
      use_ptx_entry(key);
    }
  }

  DeviceTool& tool_;
  const compiler::DeviceToolLine& line_;
  const std::string text_;
  const std::string ptx_file_;
  const Store store_;
  const OutputWatch outputs_;
  std::string ptx_key_;  ///< Empty unless the store has the PTX under its fingerprint.
  bool reused_ = false;
};

/// ptxas looks up the time and size of each source that a `.file` directive gives none for, and writes them
/// into the cubin's line table. With a fixed time, the cubin depends on the PTX alone.
void fix_source_times(const fs::path& ptx) {
  Strings rows = split_exactly(read_file(ptx), '\n');
  for (std::string& row : rows) {
    if (row.starts_with("\t.file\t") && trim(row).ends_with('"')) row.insert(row.rfind('"') + 1, ", 1, 0");
  }
  write_file(ptx, join(rows, "\n"));
}

}  // namespace

ProcessResult stand_in_for_cicc(DeviceTool& tool) {
  const std::string text_file = tool.line.input(".ii");
  if (text_file.empty()) return tool.run(tool.line);
  const std::string arch = replace_all(tool.line.value_of("-arch"), "compute_", "");
  std::string text = read_file(to_path(text_file));
  const std::string digest = sha256(text);
  tool.report.texts = {digest};
  ProcessResult result;
  bool reused = false;
  if (tool.is_cacheable()) {
    CiccStandIn stand_in(tool, std::move(text));
    result = stand_in.run(digest);
    reused = stand_in.reused();
  } else {
    result = tool.run(tool.line);
  }
  if (!result.ok()) return result;
  (reused ? tool.report.code.reused : tool.report.code.compiled) = {arch};
  const std::string output = tool.line.value_of("-o");
  if (tool.line.records_source_lines() && output.ends_with(".ptx")) fix_source_times(to_path(output));
  return result;
}

}  // namespace cuship::launcher
