#include "size/survey.hpp"

#include <atomic>
#include <boost/core/demangle.hpp>
#include <mutex>

#include "audit/code.hpp"
#include "audit/scan/scan_names.hpp"
#include "base/parallel.hpp"
#include "binary/source_names.hpp"
#include "size/tally.hpp"

namespace cuship::size {
namespace {

/// A file that is named on the command line is never taken for a bundled one.
bool is_nvidias(const audit::InventoryFile& file, const Strings& paths) {
  return file.binary && !has(paths, file.path) && audit::is_vendor_library(file, {});
}

/// auditwheel and delvewheel put the libraries that they bundle in NAME.libs.
bool is_bundled(const audit::InventoryFile& file, const Strings& paths) {
  return is_nvidias(file, paths) || (file.binary && glob_match("?*.libs/*", file.inner_path));
}

FileSize size_of(const audit::InventoryFile& file, const Strings& paths) {
  FileSize size{file.path, file.inner_path, file.bytes};
  if (is_bundled(file, paths) || !file.binary) {
    size.kinds[file.binary                                   ? bundled_libraries
               : audit::holds_debug_symbols(file.inner_path) ? symbols
                                                             : other_files] = file.bytes;
    return size;
  }
  for (const binary::Module& module : file.binary->modules) {
    size.kinds[device_code] += module.stored_bytes();
    for (const binary::Image& image : module.images)
      size.images[binary::image_name(image)] += image.stored_bytes;
  }
  size.kinds[padding] = file.binary->padding_bytes;
  size.kinds[symbols] = std::min(file.binary->symbol_bytes, file.bytes - sum_of(size.kinds));
  size.kinds[host_code] = file.bytes - sum_of(size.kinds);
  return size;
}

std::string source_of(const binary::Module& module, const ModuleContents& contents,
                      const audit::Origins& origins, const std::map<std::uint64_t, std::string>& in_symbols) {
  if (const auto known = origins.find(module.mark); known != origins.end())
    return first_few({known->second.begin(), known->second.end()}, 2);
  if (module.linkage == binary::Linkage::linked) return "(device link)";
  if (!module.member.empty()) return module.member;
  if (in_symbols.contains(module.offset)) return in_symbols.at(module.offset);
  if (!contents.source.empty()) return contents.source;
  return contents.instances.empty() ? "(modules without kernels)"
                                    : "(files that start with " + contents.instances.front().kernel + ")";
}

}  // namespace

void KernelSize::add(const KernelSize& more) {
  bytes += more.bytes;
  instances += more.instances;
  if (std::tie(more.largest_bytes, more.largest) > std::tie(largest_bytes, largest))
    std::tie(largest_bytes, largest) = std::tie(more.largest_bytes, more.largest);
}

Survey survey_of(const std::vector<fs::path>& paths, audit::ScanOptions options,
                 const audit::Origins& origins) {
  Survey survey;
  std::ranges::transform(paths, std::back_inserter(survey.paths), to_text);
  Tally tally(survey);
  std::mutex mutex;
  options.depth = binary::Depth::layout;
  options.marks = !origins.empty();
  options.only_damage = true;
  options.on_binary = [&](const audit::InventoryFile& file, std::string_view bytes, int threads) {
    const std::vector<binary::Module>& modules = file.binary.value().modules;
    if (modules.empty() || is_bundled(file, survey.paths)) return;
    const std::map<std::uint64_t, std::string> in_symbols = binary::source_names_in_symbol_table(bytes);
    // Each thread keeps its unpacker, since fresh memory for each module would cost as much as its hashes.
    std::atomic<std::size_t> next = 0;
    parallel_for(threads, threads, [&](std::size_t /*thread*/) {
      binary::Unpacker unpacker;
      for (std::size_t i = next++; i < modules.size(); i = next++) {
        const ModuleContents contents = contents_of(modules[i], bytes, unpacker);
        const std::scoped_lock lock(mutex);
        tally.add(file, modules[i], contents, source_of(modules[i], contents, origins, in_symbols));
      }
    });
  };
  const audit::Inventory inventory = audit::scan(paths, options);
  if (!inventory.findings.empty()) throw Error(Failure::input, inventory.findings);
  tally.finish();

  survey.is_lone_file = paths.size() == 1 && inventory.trees.front().kind == audit::Tree::Kind::file;
  std::set<std::string> opened;  // An archive in a folder is counted by its members.
  for (const audit::Tree& tree : inventory.trees) {
    if (has(survey.paths, tree.name)) survey.archive_bytes += tree.bytes;
    if (tree.kind == audit::Tree::Kind::archive) opened.insert(tree.name);
  }
  for (const audit::InventoryFile& file : inventory.files) {
    if (opened.contains(file.path)) continue;
    for (const auto& [kind, bytes] : survey.files.emplace_back(size_of(file, survey.paths)).kinds)
      survey.kinds[kind] += bytes;
    if (is_nvidias(file, survey.paths)) survey.nvidia_bytes += file.bytes;
  }
  return survey;
}

std::uint64_t sum_of(const Shares& shares) {
  std::uint64_t sum = 0;
  for (const auto& [name, bytes] : shares) sum += bytes;
  return sum;
}

Ranking largest_first(const Shares& shares) {
  Ranking ranking(shares.begin(), shares.end());
  std::erase_if(ranking, [](const auto& share) { return share.second == 0; });
  std::ranges::stable_sort(ranking, std::greater(), &Ranking::value_type::second);
  return ranking;
}

Shares sizes_of(const Kernels& kernels) {
  Shares shares;
  for (const auto& [name, kernel] : kernels) shares[name] = kernel.bytes;
  return shares;
}

Shares sizes_of(const std::map<std::string, Shares>& groups) {
  Shares shares;
  for (const auto& [name, group] : groups) shares[name] = sum_of(group);
  return shares;
}

Shares sizes_of(const std::map<ImageKey, ImageSurvey>& images) {
  Shares shares;
  for (const auto& [key, image] : images) shares[image.name] = image.bytes;
  return shares;
}

Shares sizes_of(const std::map<std::string, Repeat>& repeats) {
  Shares shares;
  for (const auto& [name, repeat] : repeats) shares[name] = repeat.bytes;
  return shares;
}

/// A plain name such as `f` would otherwise be read as a type.
std::string demangled(const std::string& symbol) {
  return symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
}

}  // namespace cuship::size
