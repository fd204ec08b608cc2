#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/text.hpp"

namespace cuship::cuda {

enum class Suffix { none, a, f };

/// What nvcc calls sm_86 or compute_120f. The number is ten times the major capability plus the minor.
struct Arch {
  int number = 0;
  Suffix suffix = Suffix::none;

  auto operator<=>(const Arch&) const = default;
  static auto fields(auto& self) { return std::tie(self.number, self.suffix); }
};

/// "86" or "120f"
std::optional<Arch> parse_arch(std::string_view text);
std::string to_string(Arch arch);

/// A value of __CUDA_ARCH__, from "800", "80", "8.0" or "sm_80".
std::optional<int> parse_arch_value(std::string_view text);

enum class ImageKind { cubin, ptx };

/// One image that a compile emits.
struct Target {
  ImageKind kind = ImageKind::cubin;
  Arch arch;
  Arch source;  ///< Sets __CUDA_ARCH__. Differs from `arch` only in a cubin such as
                ///< arch=compute_75,code=sm_90.

  auto operator<=>(const Target&) const = default;
};

/// "sm_86", "compute_80", or "sm_90 from compute_75"
std::string to_string(const Target& target);

/// One item of an architecture list: 86 (both images), 86-real or 86-virtual.
struct ArchEntry {
  Arch arch;
  bool cubin = true;
  bool ptx = true;
  Arch source;  ///< As in Target.

  bool operator==(const ArchEntry&) const = default;
  static auto fields(auto& self) { return std::tie(self.arch, self.cubin, self.ptx, self.source); }
};

using ArchList = std::vector<ArchEntry>;

/// The images that `list` asks for, in order, each once.
std::vector<Target> targets_of(const ArchList& list);
/// The shortest list that asks for `targets`, oldest first.
ArchList list_of(const std::vector<Target>& targets);

/// "86-real". A cubin from an older source architecture has no CMake spelling, and is written "75>90".
std::string to_string(const ArchEntry& entry);
Strings to_strings(const ArchList& list);
/// One -gencode flag per image.
Strings to_gencode_flags(const ArchList& list);
/// "7.5;8.6+PTX". PyTorch cannot ask for PTX alone, so a virtual entry gains a cubin.
std::string to_torch_list(const ArchList& list);

}  // namespace cuship::cuda
