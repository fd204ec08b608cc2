#pragma once

// What a compiled file holds and needs, read from its bytes alone.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"
#include "binary/module.hpp"
#include "cuda/platform.hpp"

namespace cuship::binary {

enum class Format { elf, pe, coff, ar, fatbin, cubin, ptx, amd_bundle };
enum class Role { executable, shared_library, object, static_library, device_code };

/// A library that the loader must find.
struct Import {
  std::string name;
  bool delayed = false;  ///< A PE delay-load: looked for at its first call.

  bool operator==(const Import&) const = default;
};

/// A symbol version that a library must offer, such as GLIBC_2.34 of libc.so.6.
struct VersionNeed {
  std::string library;
  std::string version;
  std::string symbol;  ///< One symbol that asks for it, if any does.

  bool operator==(const VersionNeed&) const = default;
};

/// A symbol that another file must define, or the loader fails.
struct UndefinedSymbol {
  std::string name;
  std::string library;  ///< Where the linker found it. ELF records that only with a version.
  std::string version;

  bool operator==(const UndefinedSymbol&) const = default;
};

struct Binary {
  Format format = Format::elf;
  Role role = Role::object;
  std::optional<Os> os;  ///< Unset for bare device code.
  /// "x64", "arm64", "x86", "arm", "ppc64", "riscv" or "machine N". Empty for device code, and for .NET
  /// assemblies and resource DLLs, which suit any CPU.
  std::string cpu;

  std::vector<Module> modules;
  bool nvidia = false;      ///< One of NVIDIA's libraries, by its content.
  bool uses_nvrtc = false;  ///< It can compile kernels at run time.
  Strings amd_targets;      ///< Such as gfx906, if it holds code for AMD's GPUs.
  /// Parts that could not be read, each as a sentence. `modules` may then be incomplete.
  Strings problems;

  std::uint64_t padding_bytes = 0;    ///< The zeros around the containers in nvcc's sections.
  std::uint64_t symbol_bytes = 0;     ///< The debug information and the symbols that stripping would remove.
  bool is_signed = false;             ///< It holds a signature, which any change would break.
  std::uint64_t checksum_offset = 0;  ///< Where a PE file has the u32 sum of its bytes. 0 in other formats.

  std::string soname;  ///< DT_SONAME, or the name in a DLL's export table.
  std::vector<Import> imports;
  /// As stored, with colons between folders. The loader ignores `rpath` when there is a `runpath`.
  std::optional<std::string> runpath;
  std::optional<std::string> rpath;
  /// The linker has stored another name as the end of that text, as it may with `answer` and /opt/answer.
  bool shares_search_path = false;
  std::string interpreter;
  std::vector<VersionNeed> version_needs;
  Strings versions_defined;
  std::vector<UndefinedSymbol> undefined;  ///< Not those that are weak, delay-loaded or imported by number.
  /// The symbol_hash() of each name that it defines, in order. In ELF that is NAME if a reference without a
  /// version finds it, and NAME@VERSION, where the version may be empty.
  std::vector<std::size_t> exports;
  bool executable_stack = false;
  bool python_extension = false;
  Strings opened_by_name;  ///< For NVIDIA's libraries, the stems of the parts that they open at run time.

  /// Whether the loader can bind a reference to `symbol` here.
  bool defines(std::string_view symbol, std::string_view version = {}) const;
  bool needs(std::string_view symbol) const { return has(undefined, symbol, &UndefinedSymbol::name); }

  bool operator==(const Binary&) const = default;
};

inline std::size_t symbol_hash(std::string_view name) { return std::hash<std::string_view>()(name); }

/// How far to look into device code.
enum class Depth {
  headers,  ///< Nothing is decompressed: compressed cubins have no source_arch and count as having kernels.
  layout,   ///< As `headers`, but the file's data is also searched for bare cubins and PTX.
  /// As `full`, but NVIDIA's own libraries are read as `headers`. They unpack to
  /// gigabytes, and no gate in the user's source applies to them.
  automatic,
  full,
};

struct ReadOptions {
  Depth depth = Depth::automatic;
  int threads = 1;
  bool count_kernels = false;  ///< Unpack every image that `depth` allows, for Image::count.
  bool marks = false;          ///< Read all the device code, for Module::mark.
};

/// How many of a file's first bytes these two want.
constexpr std::size_t sniff_size = 1024;
/// What a file that starts with `head` claims to be.
std::optional<Format> format_of(std::string_view head);
/// False if a file that starts with `head` is in none of the formats.
bool may_be_binary(std::string_view head);

/// Nothing if `bytes` are in none of the formats. Throws an input error, which names no file, if they are
/// and their structure is cut short or corrupt.
std::optional<Binary> read_binary(std::string_view bytes, const ReadOptions& options = {});

}  // namespace cuship::binary
