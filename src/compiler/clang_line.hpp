#pragma once

// What a command asks of Clang's CUDA mode. Clang makes a cubin for every architecture, and may add its PTX.

#include "base/files.hpp"
#include "compiler/options.hpp"
#include "cuda/arch.hpp"

namespace cuship::compiler {

/// Whether `program` names Clang's own driver, as clang++-18 does.
bool is_clang(const std::string& program);

/// The words of `argv` from Clang's name on, if it runs Clang directly or behind one launcher. Otherwise
/// none.
Strings clang_command_in(const Strings& argv);

/// Whether `argv` has Clang compile `source` as CUDA, for the device too.
bool is_clang_cuda(const Strings& argv, const fs::path& source);

/// What the command's architecture flags ask for; empty if there are none. PTX counts only if a flag asks for
/// it. Throws an input error for `native`, and for any name that is not one of NVIDIA's.
cuda::ArchList clang_archs_in(const Strings& argv);

/// `list` as near as Clang can make it: with a cubin for each entry, from that architecture's own PTX.
cuda::ArchList as_clang_makes(const cuda::ArchList& list);
/// The flags that ask for that.
Strings to_clang_flags(const cuda::ArchList& list);

/// `argv` with a first flag that says whether this Clang adds PTX unasked, as the older ones do. It runs each
/// Clang once to learn that.
Strings with_ptx_default(Strings argv, const fs::path& folder);

}  // namespace cuship::compiler
