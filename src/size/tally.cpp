#include "size/tally.hpp"

#include "cuda/gpus.hpp"
#include "size/candidates.hpp"

namespace cuship::size {
namespace {

/// This capability stands for the GPUs that do not exist yet, which will run the newest plain PTX.
constexpr int future_gpu = 990;

bool is_cubin(const binary::Image& image) { return image.type == binary::ImageType::cubin; }

/// Whether `earlier` could be the twin of `image`. Machine code changes with each major version.
bool is_neighbour(const binary::Image& earlier, const binary::Image& image) {
  return is_cubin(earlier) && is_cubin(image) && earlier.arch < image.arch &&
         earlier.arch.number / 10 == image.arch.number / 10;
}

void compare(Likeness& likeness, const ModuleContents& contents, const ModuleContents::Image& earlier,
             const ModuleContents::Image& image) {
  likeness.variables_differ = likeness.variables_differ || earlier.variables_hash != image.variables_hash;
  for (std::size_t index = 0; index < contents.instances.size(); ++index) {
    const ModuleContents::Code* was = earlier.find(index);
    const ModuleContents::Code* is = image.find(index);
    if (was == nullptr && is == nullptr) continue;
    const bool has_same_code = was != nullptr && is != nullptr && was->code_hash == is->code_hash;
    if (has_same_code) likeness.same_code_bytes += is->code_bytes;
    if (has_same_code && was->settings_hash == is->settings_hash) continue;
    const std::uint64_t bytes = (is != nullptr ? is : was)->stored_bytes;
    likeness.differing[contents.instances[index].kernel].add(
        {bytes, 1, contents.instances[index].symbol, bytes});
  }
}

/// The GPUs that such a file can meet, with any that only its images show to exist.
std::vector<int> gpus_for(const binary::Binary& file, const binary::Module& module) {
  std::vector<int> gpus = cuda::gpus_of_platform(file.cpu, file.os.value_or(Os::linux_os));
  for (const binary::Image& image : module.images) {
    if (cuda::find_gpu_facts(image.arch.number) == nullptr) gpus.push_back(image.arch.number);
  }
  return gpus;
}

}  // namespace

void Tally::add(const audit::InventoryFile& file, const binary::Module& module,
                const ModuleContents& contents, const std::string& source) {
  add_sizes(module, contents, source);
  if (file.binary.value().nvidia) return;  // Nothing can be taken out of it.
  add_copies(file.tree, module, contents);
  add_parts(file.binary.value(), module);
  const bool is_read = std::ranges::all_of(contents.images, &ModuleContents::Image::is_open);
  if (module.images.size() <= most_images) add_likenesses(module, contents);
  if (contents.instances.empty() && is_read) return;
  add_choices(file.binary.value(), module, contents);
}

void Tally::finish() {
  for (const auto& [key, copies] : copies_) {
    if (copies.count < 2) continue;
    Repeat& repeat = survey_.repeats[*copies.kernel];
    repeat.bytes += copies.bytes - copies.largest;
    repeat.copies = std::max<std::size_t>(repeat.copies, copies.count);
  }
}

ImageSurvey& Tally::row_of(const binary::Image& image) {
  const auto [row, is_new] = survey_.images.try_emplace({image.arch, image.type, image.kind_code});
  const cuda::ImageKind kind = is_cubin(image) ? cuda::ImageKind::cubin : cuda::ImageKind::ptx;
  if (is_new) row->second = {binary::image_name(image), {kind, image.arch, image.arch}};
  return row->second;
}

void Tally::add_sizes(const binary::Module& module, const ModuleContents& contents,
                      const std::string& source) {
  Shares& of_source = survey_.sources[source];
  std::vector<std::uint64_t> instance_bytes(contents.instances.size());
  std::uint64_t data_bytes = module.stored_bytes();
  for (std::size_t i = 0; i < module.images.size(); ++i) {
    ImageSurvey& row = row_of(module.images[i]);
    ++row.count;
    row.bytes += module.images[i].stored_bytes;
    row.unpacked_bytes += module.images[i].unpacked_bytes;
    std::uint64_t owned = 0;
    for (const ModuleContents::Code& code : contents.images[i].codes) {
      row.code_bytes += code.code_bytes;
      row.kernels[contents.instances[code.instance].kernel] += code.stored_bytes;
      instance_bytes[code.instance] += code.stored_bytes;
      owned += code.stored_bytes;
    }
    row.kernels[image_data] += module.images[i].stored_bytes - owned;
    data_bytes -= owned;
  }
  for (std::size_t i = 0; i < instance_bytes.size(); ++i) {
    const auto& [symbol, kernel] = contents.instances[i];
    of_source[kernel] += instance_bytes[i];
    survey_.kernels[kernel].add({instance_bytes[i], 1, symbol, instance_bytes[i]});
  }
  of_source[image_data] += data_bytes;
  survey_.kernels[image_data].bytes += data_bytes;
}

/// A device link copies relocatable code, which is no repeat that its author could remove.
void Tally::add_copies(std::size_t tree, const binary::Module& module, const ModuleContents& contents) {
  if (module.linkage == binary::Linkage::relocatable) return;
  for (std::size_t i = 0; i < module.images.size(); ++i) {
    if (!is_cubin(module.images[i])) continue;
    const std::string place = std::to_string(tree) + " " + binary::image_name(module.images[i]) + " ";
    for (const ModuleContents::Code& code : contents.images[i].codes) {
      const std::string& kernel = survey_.kernels.find(contents.instances[code.instance].kernel)->first;
      Copies& copies = copies_[std::hash<std::string>()(place + kernel) ^ code.code_hash];
      copies = {&kernel, copies.bytes + code.stored_bytes,
                std::max(copies.largest, static_cast<std::uint32_t>(code.stored_bytes)), copies.count + 1};
    }
  }
}

void Tally::add_likenesses(const binary::Module& module, const ModuleContents& contents) {
  for (std::size_t i = 0; i < module.images.size(); ++i) {
    std::set<cuda::Arch> compared;
    for (std::size_t j = 0; j < module.images.size(); ++j) {
      if (!is_neighbour(module.images[j], module.images[i]) || !contents.images[i].is_open ||
          !contents.images[j].is_open || !compared.insert(module.images[j].arch).second)
        continue;
      compare(row_of(module.images[i]).likenesses[binary::image_name(module.images[j])], contents,
              contents.images[j], contents.images[i]);
    }
  }
}

void Tally::add_choices(const binary::Binary& file, const binary::Module& module,
                        const ModuleContents& contents) {
  if (reason_to_leave(module)) {
    for (const binary::Image& image : module.images)
      row_of(image).is_ever_needed = row_of(image).is_unjudged = true;
    return;
  }
  std::vector<int> gpus = gpus_for(file, module);
  gpus.push_back(future_gpu);
  std::vector<bool> is_needed(module.images.size());
  for (const int gpu : gpus) {
    for (const std::size_t index : candidates_on({gpu}, module, file.os.value_or(Os::linux_os))) {
      is_needed[index] = true;
      std::vector<std::size_t> others = all_images(module);
      std::erase(others, index);
      const auto next = chosen_among(others, module, gpu);
      ImageSurvey& row = row_of(module.images[index]);
      row.fallbacks[gpu].insert(next ? binary::image_name(module.images[*next]) : "");
      row.is_unjudged =
          row.is_unjudged || !contents.images[index].is_open || (next && !contents.images[*next].is_open);
    }
  }
  for (std::size_t i = 0; i < module.images.size(); ++i) {
    ImageSurvey& row = row_of(module.images[i]);
    row.is_ever_needed = row.is_ever_needed || is_needed[i];
    if (is_needed[i]) continue;
    row.unused_bytes += module.images[i].stored_bytes;
    ++row.unused_count;
  }
}

void Tally::add_parts(const binary::Binary& file, const binary::Module& module) {
  std::map<std::string, std::vector<int>> generations;
  for (const int gpu : gpus_for(file, module)) {
    generations[cuda::generation_of(gpu)].push_back(gpu);
    const auto is_its_own = [&](const binary::Image& image) { return image.arch.number == gpu; };
    if (module.images.size() > 1 && std::ranges::any_of(module.images, is_its_own))
      survey_.generations.insert(cuda::generation_of(gpu));
  }
  for (const auto& [name, gpus] : generations) {
    for (const std::size_t index : images_to_keep(gpus, module, file.os.value_or(Os::linux_os)))
      survey_.parts[name] += module.images[index].stored_bytes;
  }
}

}  // namespace cuship::size
