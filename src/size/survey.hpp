#pragma once

// What fills some files, as plain data. Every size is in bytes, as the unpacked files store them.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "audit/audit.hpp"
#include "audit/scan/scan.hpp"

namespace cuship::size {

/// Sizes by name.
using Shares = std::map<std::string, std::uint64_t>;

/// What an image holds besides its kernels stands among them under this name.
inline constexpr const char* image_data = "(data and tables)";

/// A kernel, or all the instances of a template.
struct KernelSize {
  /// Each image's stored size is shared out among its kernels by their unpacked sizes.
  std::uint64_t bytes = 0;
  std::size_t instances = 0;  ///< Counted once in each module that has them.
  std::string largest;        ///< The symbol of the largest instance.
  std::uint64_t largest_bytes = 0;

  void add(const KernelSize& more);
};

/// By their names, without template arguments.
using Kernels = std::map<std::string, KernelSize>;

/// How the cubins of one architecture compare with those of an earlier one, in the modules that have both.
struct Likeness {
  std::uint64_t same_code_bytes = 0;
  Kernels differing;  ///< In their code or their settings.
  bool variables_differ = false;
};

/// All the images of one kind and architecture.
struct ImageSurvey {
  std::string name;     ///< "sm_86"
  cuda::Target target;  ///< Its kind counts only for a cubin or PTX.
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t unpacked_bytes = 0;
  std::uint64_t code_bytes = 0;  ///< Unpacked.
  Shares kernels;
  std::map<std::string, Likeness> likenesses;  ///< By the earlier image's name.
  /// For each GPU that might run it, what that would run in its place. An empty name stands for nothing.
  std::map<int, std::set<std::string>> fallbacks;
  std::uint64_t unused_bytes = 0;  ///< Of those that no GPU would choose.
  std::size_t unused_count = 0;
  bool is_ever_needed = false;  ///< In a module with kernels, some GPU might choose it or cuship cannot tell.
  bool is_unjudged = false;  ///< Some of it could not be compared, or is not for the driver alone to choose.
};

/// Images sort by architecture, and then by kind.
using ImageKey = std::tuple<cuda::Arch, binary::ImageType, int>;

struct FileSize {
  std::string path;
  std::string inner_path;
  std::uint64_t bytes = 0;
  Shares kinds;   ///< By the names below.
  Shares images;  ///< Its device code.
};

inline constexpr const char* device_code = "device code";
inline constexpr const char* host_code = "host code";
inline constexpr const char* symbols = "symbols";
inline constexpr const char* bundled_libraries = "bundled libraries";
inline constexpr const char* padding = "zeros between fatbins";
inline constexpr const char* other_files = "other files";

/// Kernels whose machine code is stored more than once for one architecture.
struct Repeat {
  std::uint64_t bytes = 0;  ///< Of all copies but one.
  std::size_t copies = 0;   ///< The most that one instance has.
};

struct Survey {
  Strings paths;
  bool is_lone_file = false;
  std::uint64_t archive_bytes = 0;  ///< Of the paths that are archives.
  std::vector<FileSize> files;
  Shares kinds;
  std::uint64_t nvidia_bytes = 0;  ///< Of the bundled libraries that are NVIDIA's.
  std::map<ImageKey, ImageSurvey> images;
  std::map<std::string, Shares> sources;  ///< The kernels of each CUDA file.
  Kernels kernels;
  std::map<std::string, Repeat> repeats;  ///< By the kernel's name.
  /// For each generation, the device code that its part would keep.
  Shares parts;
  std::set<std::string> generations;  ///< Those that have an image of their own.

  /// What the tables and the treemap call a file.
  const std::string& name_of(const FileSize& file) const {
    return paths.size() > 1 ? file.path : file.inner_path;
  }
};

/// `origins` names the CUDA files of modules, where a manifest records them. Throws an input error if any
/// file is damaged, or past a limit of `options`.
Survey survey_of(const std::vector<fs::path>& paths, audit::ScanOptions options = {},
                 const audit::Origins& origins = {});

inline std::uint64_t share_of(const Shares& shares, const char* name) {
  return shares.contains(name) ? shares.at(name) : 0;
}
std::uint64_t sum_of(const Shares& shares);

using Ranking = std::vector<std::pair<std::string, std::uint64_t>>;
/// Those that are not 0, and of equal ones the first name first.
Ranking largest_first(const Shares& shares);

Shares sizes_of(const Kernels& kernels);
Shares sizes_of(const std::map<std::string, Shares>& groups);
Shares sizes_of(const std::map<ImageKey, ImageSurvey>& images);
Shares sizes_of(const std::map<std::string, Repeat>& repeats);

/// "void ns::scale<float>(float*)" for _ZN2ns5scaleIfEEvPT_. Other symbols come back as they are.
std::string demangled(const std::string& symbol);

}  // namespace cuship::size
