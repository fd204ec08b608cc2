#pragma once

// GPUs by compute capability and by product name. The facts are in data/gpus.tsv and data/products.tsv.
// In code a capability is a number like an Arch's: 86 for 8.6.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "cuda/platform.hpp"

namespace cuship::cuda {

struct GpuFacts {
  int capability = 0;
  std::string family;     ///< "Ampere"
  std::string examples;   ///< "RTX 30 series, A10, A40"
  bool isolated = false;  ///< As Tegra parts are: it shares no cubin with any other capability.
  bool has_products = true;
  int first_driver = 0;  ///< The oldest branch that knows it.
  int last_driver = 0;   ///< 0: NVIDIA still supports it.
};

/// Oldest first.
const std::vector<GpuFacts>& known_gpus();
/// Null for a capability that is not in the table.
const GpuFacts* find_gpu_facts(int capability);

/// 0 for a capability that is not in the table.
int first_driver_of(int capability);
/// Whether a machine with this system and CPU ("x64"; empty for any) can have the GPU. A Tegra is part of an
/// Arm chip that runs Linux.
bool can_be_in(int capability, std::string_view cpu, Os os);

/// Whether a capability, such as "8.7", is that of a Tegra.
bool is_tegra(std::string_view capability);

/// Its family in lower case, such as "ampere". A capability that the table lacks is one of its own: "sm130".
std::string generation_of(int capability);
/// The known GPUs that such a machine can have, less those that are only a target of nvcc.
std::vector<int> gpus_of_platform(std::string_view cpu, Os os);

/// "8.6"
std::string capability_text(int capability);
Strings capability_texts(const std::vector<int>& capabilities);
/// Reads "8.6", whether or not the table has it.
std::optional<int> parse_capability(std::string_view text);
/// "9.0 (Hopper: H100, H200, GH200)"
std::string describe_gpu(int capability);

/// Each capability, and the short name of each product, in spellings without spaces: "8.9", "A100",
/// "RTX-4090".
Strings gpu_spellings();

/// The capability of "8.6", "sm_86" or a product, named in short ("A100") or as nvidia-smi prints it.
/// Throws an input error, whose hint has the candidates, for an ambiguous or unknown name. A capability that
/// the table lacks is accepted from 10.0 up, where new GPUs still appear.
int resolve_gpu(std::string_view name);
/// The capabilities that the names stand for, sorted and each once. Throws an input error that holds every
/// bad name.
std::vector<int> resolve_gpus(const Strings& names);

}  // namespace cuship::cuda
