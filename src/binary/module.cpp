#include "binary/module.hpp"

#include "base/sha256.hpp"
#include "binary/fatbin.hpp"

namespace cuship::binary {

std::uint64_t Module::stored_bytes() const {
  std::uint64_t size = bare ? 0 : container_header_size;
  for (const Image& image : images) size += image.stored_bytes;
  return size;
}

std::string mark_of(const std::vector<std::string_view>& images) {
  Sha256 hash;
  for (const std::string_view image : images) hash.update(image);
  return hash.finish().substr(0, 16);
}

std::string_view to_string(Codec codec) {
  if (codec == Codec::none) return "none";
  return codec == Codec::lz4 ? "lz4" : "zstd";
}

std::string image_name(const Image& image) {
  const std::string arch = cuda::to_string(image.arch);
  switch (image.type) {
    case ImageType::cubin:
      return "sm_" + arch;
    case ImageType::ptx:
      return "compute_" + arch;
    case ImageType::lto_ir:
      return "lto_" + arch;
    default:
      return "kind" + std::to_string(image.kind_code) + "_" + arch;
  }
}

std::optional<cuda::Target> target_of(const Image& image) {
  if (image.type == ImageType::ptx) return cuda::Target{cuda::ImageKind::ptx, image.arch, image.arch};
  if (image.type != ImageType::cubin) return std::nullopt;
  const int source = image.source_arch.value_or(image.arch.number);
  return cuda::Target{cuda::ImageKind::cubin, image.arch,
                      source == image.arch.number ? image.arch : cuda::Arch{source}};
}

cuda::DriverNeed driver_need_of(const Image& image, const std::optional<Version>& toolkit, Os os) {
  const bool is_ptx = image.type == ImageType::ptx;
  return cuda::driver_need(is_ptx ? cuda::ImageKind::ptx : cuda::ImageKind::cubin, toolkit,
                           is_ptx ? std::optional(image.ptx_isa) : std::nullopt, image.codec == Codec::zstd,
                           os);
}

}  // namespace cuship::binary
