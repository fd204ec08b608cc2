#include "size/thin_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "base/interrupt.hpp"
#include "binary/fatbin.hpp"
#include "cuda/gpus.hpp"
#include "size/candidates.hpp"

namespace cuship::size {
namespace {

constexpr std::uint64_t checksum_size = 4;

/// The image that the model chooses on the GPU, and then every one that the driver might.
std::vector<std::string_view> entries_on(int gpu, const binary::Module& module, std::string_view file,
                                         Os os) {
  std::vector<std::string_view> entries = binary::entries_of(module, file);
  if (reason_to_leave(module)) return entries;
  const auto chosen = chosen_among(all_images(module), module, gpu);
  std::vector<std::string_view> found = {chosen ? entries[*chosen] : ""};
  for (const std::size_t index : candidates_on({gpu}, module, os)) found.push_back(entries[index]);
  return found;
}

}  // namespace

void write_thinned(std::string_view bytes, const binary::Binary& binary, const std::vector<Cut>& cuts,
                   const fs::path& file) {
  std::ofstream stream(file, std::ios::binary);
  const auto write_at = [&](std::uint64_t offset, std::string_view block) {
    throw_if_interrupted();
    stream.seekp(static_cast<std::streamoff>(offset)) << block;
    return offset + block.size();
  };
  std::uint64_t done = 0;
  for (const auto& [module, kept] : cuts) {
    write_at(done, bytes.substr(done, module->offset - done));
    const std::vector<std::string_view> entries = binary::entries_of(*module, bytes);
    const std::uint64_t start = module->offset + binary::container_header_size;
    std::uint64_t end = start;
    for (const std::size_t index : kept) end = write_at(end, entries[index]);
    write_at(module->offset, binary::container_header(end - start));
    done = module->offset + module->stored_bytes();
  }
  write_at(done, bytes.substr(done));
  if (binary.checksum_offset != 0) write_at(binary.checksum_offset, std::string(checksum_size, '\0'));
  stream.close();
  if (!stream) {
    throw Error(Failure::system, "cannot write the thinned file: " + std::generic_category().message(errno),
                "check the folder's free space", {to_text(file)});
  }
  fs::resize_file(file, bytes.size());
}

std::string difference_on(const std::vector<int>& gpus, std::string_view whole, std::string_view part) {
  const auto before = binary::read_binary(whole, {binary::Depth::headers});
  const auto after = binary::read_binary(part, {binary::Depth::headers});
  if (!before || !after || whole.size() != part.size() || before->problems != after->problems ||
      before->modules.size() != after->modules.size())
    return "it has another length, or other modules";
  std::uint64_t done = 0;
  const auto is_same_up_to = [&](std::uint64_t end) {
    return whole.substr(done, end - done) == part.substr(done, end - done);
  };
  if (before->checksum_offset != 0) {
    if (!is_same_up_to(before->checksum_offset)) return "its header differs";
    done = before->checksum_offset + checksum_size;
  }
  const Os os = before->os.value_or(Os::linux_os);
  for (std::size_t i = 0; i < before->modules.size(); ++i) {
    const binary::Module& was = before->modules[i];
    const binary::Module& is = after->modules[i];
    if (was.offset != is.offset || !is_same_up_to(was.offset))
      return fmt::format("it differs before the fatbin at offset {}", was.offset);
    for (const int gpu : gpus) {
      if (entries_on(gpu, was, whole, os) != entries_on(gpu, is, part, os))
        return fmt::format("{} would get another image from the fatbin at offset {}", cuda::describe_gpu(gpu),
                           was.offset);
    }
    done = was.offset + was.stored_bytes();
  }
  return is_same_up_to(whole.size()) ? "" : "it differs after its last fatbin";
}

}  // namespace cuship::size
