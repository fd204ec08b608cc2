#pragma once

// How a binary shows that it is one of NVIDIA's libraries.

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "binary/binary.hpp"

namespace cuship::binary {

/// Whether `name` is that of one of NVIDIA's static libraries, which have no other mark of their maker.
bool is_nvidia_archive(std::string_view name);

/// Whether a shared library is NVIDIA's. A name proves nothing, since projects have libraries of their own
/// with such names. NVIDIA's name themselves in a symbol version or, in a DLL, among the `resources`. NCCL
/// does neither, and is known by its name and its API together.
bool is_made_by_nvidia(const Binary& binary, std::string_view resources);

/// The stems of the libraries that NVIDIA's library `soname` opens at run time, as its `bytes` name them. If
/// they name none, the table's glob stands for them.
Strings parts_opened_by_name(std::string_view soname, std::string_view bytes);

}  // namespace cuship::binary
