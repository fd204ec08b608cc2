#pragma once

// What an nvcc command asks for, and the changes that cuship makes to one. The functions for
// architectures also take a command of Clang's. Nothing here touches the disk.

#include <optional>
#include <string>

#include "base/system.hpp"
#include "base/version.hpp"
#include "compiler/options.hpp"
#include "cuda/arch.hpp"

namespace cuship::compiler {

/// Whether `program` names nvcc.
bool is_nvcc(const std::string& program);

/// The table by which to read `argv`: nvcc's if the command runs nvcc, even behind a launcher, or else GCC's.
Driver syntax_of(const Strings& argv);

/// The variables whose words nvcc adds to its command line.
inline constexpr const char* nvcc_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

/// `argv` as nvcc sees it: with NVCC_PREPEND_FLAGS after the program's name, and NVCC_APPEND_FLAGS at the
/// end. Clang's command stays as it is.
Strings with_nvcc_variables(Strings argv, const Environment& environment);

/// What -gencode, -arch and -code ask for; empty if there are none. Throws as cuda::parse_arch_list does.
cuda::ArchList archs_in(const Strings& argv, const std::optional<Version>& toolkit = {});

/// The same as names, such as "90-real". Empty also where the command does not tell.
Strings arch_names_in(const Strings& argv);

/// The architectures that nvcc preprocesses and compiles the source for, such as "90a". Where the command
/// does not tell, there is one, with an empty name.
Strings device_passes_of(const Strings& argv);

/// `argv` with `gencode_flags` in place of its own architectures. It stays as it is if there are no such
/// flags, or if it makes one bare image or text, or uses link-time optimisation, which a list does not suit.
Strings with_archs(const Strings& argv, const Strings& gencode_flags);

/// The same for a command that makes one bare image, if the flags name one architecture.
Strings with_arch_of_image(const Strings& argv, const Strings& gencode_flags);

/// An nvcc command with `compiler` as the value of each -ccbin that it has. It stays as it is if that is
/// empty.
Strings with_host_compiler(const Strings& argv, const std::string& compiler);

/// The compression that `argv` chooses, if it does.
std::optional<std::string> compress_mode_in(const Strings& argv);

/// Whether `argv` tells nvcc to use a host compiler that it does not support.
bool allows_unsupported_compiler(const Strings& argv);

/// The value of --threads. 0 means all cores.
std::optional<int> nvcc_threads_in(const Strings& argv);

/// The command without --threads, which changes no output and so must not be part of the cache's key.
Strings without_nvcc_threads(const Strings& argv);

}  // namespace cuship::compiler
