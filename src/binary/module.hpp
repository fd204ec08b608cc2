#pragma once

// Device code as it lies in a file.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cuda/arch.hpp"
#include "cuda/driver.hpp"

namespace cuship::binary {

enum class ImageType { cubin, ptx, lto_ir, unknown };
enum class Codec { none, lz4, zstd };

struct KernelCount {
  std::size_t kernels = 0;
  std::size_t traps = 0;  ///< Those of them that are only a trap.

  KernelCount& operator+=(const KernelCount& more) {
    kernels += more.kernels;
    traps += more.traps;
    return *this;
  }
  bool operator==(const KernelCount&) const = default;
};

/// One entry of a fatbin container, or a bare cubin or PTX.
struct Image {
  ImageType type = ImageType::unknown;
  int kind_code = 0;  ///< As stored; what to report for an unknown type.
  cuda::Arch arch;
  /// The number of the virtual architecture that set __CUDA_ARCH__: 75 for arch=compute_75,code=sm_90.
  /// Always set for PTX. Unset for a cubin that does not record it or was not unpacked (see Depth).
  std::optional<int> source_arch;
  Version ptx_isa;                 ///< PTX only.
  std::optional<Version> toolkit;  ///< The release that made a cubin. Unset as `source_arch` is.
  Codec codec = Codec::none;
  std::uint64_t stored_bytes = 0;    ///< What it takes in the file, with its header.
  std::uint64_t unpacked_bytes = 0;  ///< Its payload once decompressed.
  bool debug = false;                ///< Compiled with -G.
  std::uint64_t unknown_flags = 0;   ///< Header flags whose meaning is not known.
  std::optional<KernelCount> count;  ///< Unset if the image was not unpacked.

  bool operator==(const Image&) const = default;
};

enum class Linkage {
  whole,        ///< An ordinary translation unit.
  relocatable,  ///< Compiled with -rdc or -dlto: an input to a device link.
  linked,       ///< The output of a device link.
};

/// One fatbin container. The driver picks one of its images, and loads nothing if none suits the GPU.
struct Module {
  std::string name;          ///< Its source file or else its first kernel. Empty if neither is recorded.
  std::string section;       ///< Such as ".nv_fatbin". Empty in a bare fatbin or cubin.
  std::string member;        ///< The object that holds it, in a static library.
  std::uint64_t offset = 0;  ///< From the start of the file.
  Linkage linkage = Linkage::whole;
  /// In the section that nvcc fills, so the CUDA runtime registers it at load. The others are data that the
  /// program's own code may or may not hand to the driver.
  bool registered = true;
  bool has_wrapper = false;  ///< The file is seen to hold the record through which it is registered.
  bool bare = false;         ///< A cubin or a PTX text, with no container around it.
  /// False only when the images were read and hold no kernel.
  bool has_kernels = true;
  /// For a linked module, the relocatable ones that went into it, as indexes into Binary::modules. The
  /// driver links these again at load when no linked image suits. Empty if the file does not keep them.
  std::vector<std::size_t> parts;
  std::vector<Image> images;
  /// A digest of its images. A linker copies those as they are, so this tells which compile made the module.
  /// A container has one only if ReadOptions asks for it.
  std::string mark;
  /// Its kernels whose host functions the file reaches through the loader, which may choose another file's.
  Strings exported_kernels;

  /// What it takes in the file, with its headers.
  std::uint64_t stored_bytes() const;
  bool operator==(const Module&) const = default;
};

/// The mark of a module with these images.
std::string mark_of(const std::vector<std::string_view>& images);

std::string_view to_string(Codec codec);
/// "sm_86", "compute_120f", "lto_80" or "kind16_100"
std::string image_name(const Image& image);
/// The image as the driver sees it; nothing for LTO IR and unknown kinds. An unset source counts as `arch`.
std::optional<cuda::Target> target_of(const Image& image);

/// The oldest driver that loads a cubin or PTX. `toolkit` built it, if that is known.
cuda::DriverNeed driver_need_of(const Image& image, const std::optional<Version>& toolkit, Os os);

}  // namespace cuship::binary
