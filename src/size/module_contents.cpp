#include "size/module_contents.hpp"

#include <unordered_map>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "binary/cubin.hpp"
#include "binary/fatbin.hpp"
#include "binary/source_names.hpp"

namespace cuship::size {
namespace {

/// Each thread holds one unpacked image, so this bounds the memory.
constexpr std::uint64_t largest_image = std::uint64_t{512} << 20;

/// CUB and Thrust put their kernels in a namespace that spells out the list, as in CUB_200802_SM_750_800.
/// Without it a name is shorter, and the same in every release.
std::string template_name(std::string_view symbol) {
  Strings scopes = split(binary::kernel_name(symbol), ":");
  if (scopes.size() > 1)
    scopes.erase(std::remove_if(scopes.begin(), scopes.end() - 1,
                                [](const std::string& scope) { return contains(scope, "_SM_"); }),
                 scopes.end() - 1);
  return join(scopes, "::");
}

class ModuleReader {
 public:
  void add(const binary::Image& image, std::string_view payload, binary::Unpacker& unpacker) {
    ModuleContents::Image& to = contents.images.emplace_back();
    to.is_open = binary::can_open(image) &&
                 image.unpacked_bytes <= std::min(largest_image, binary::plausible_size(payload));
    if (!to.is_open) return;
    const std::string_view bytes = unpacker.start_of(image, payload, image.unpacked_bytes);
    const binary::ImageContents found =
        image.type == binary::ImageType::cubin ? binary::cubin_contents(bytes) : binary::ptx_contents(bytes);
    to.variables_hash = found.variables_hash;
    std::uint64_t owned = 0;
    for (const binary::Function& function : found.functions) owned += function.bytes;
    const double scale = static_cast<double>(image.stored_bytes) /
                         static_cast<double>(std::max<std::uint64_t>(owned + 1, bytes.size()));
    for (const binary::Function& function : found.functions) {
      to.codes.push_back({index_of(function.symbol),
                          static_cast<std::uint64_t>(scale * static_cast<double>(function.bytes)),
                          function.code_bytes, function.code_hash, function.settings_hash});
    }
    std::ranges::sort(to.codes, {}, &ModuleContents::Code::instance);
  }

  ModuleContents contents;

 private:
  std::size_t index_of(std::string_view symbol) {
    if (const auto found = indexes_.find(symbol); found != indexes_.end()) return found->second;
    contents.instances.push_back({std::string(symbol), template_name(symbol)});
    if (contents.source.empty()) contents.source = binary::source_name_in_symbol(symbol);
    return indexes_[contents.instances.back().symbol] = contents.instances.size() - 1;
  }

  std::unordered_map<std::string_view, std::size_t> indexes_;
};

}  // namespace

const ModuleContents::Code* ModuleContents::Image::find(std::size_t instance) const {
  const auto found = std::ranges::lower_bound(codes, instance, {}, &Code::instance);
  return found != codes.end() && found->instance == instance ? &*found : nullptr;
}

ModuleContents contents_of(const binary::Module& module, std::string_view file, binary::Unpacker& unpacker) {
  const binary::Container container =
      module.bare ? binary::Container{.payloads = binary::entries_of(module, file)}
                  : binary::read_containers(file, module.offset, module.stored_bytes()).at(0);
  ModuleReader reader;
  reader.contents.source = container.module.name;
  for (std::size_t i = 0; i < module.images.size(); ++i) {
    throw_if_interrupted();
    try {
      reader.add(module.images[i], container.payloads.at(i), unpacker);
    } catch (const Error& error) {
      throw binary::corrupt_image(module, module.images[i], error);
    }
  }
  return std::move(reader.contents);
}

}  // namespace cuship::size
