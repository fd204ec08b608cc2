#pragma once

// The command lines of MSVC, and of nvcc in front of it. Nothing here touches the disk.

#include <string>
#include <string_view>

#include "release/compile_line.hpp"

namespace cuship::release {

/// Whether `program` is cl or clang-cl.
bool is_msvc_driver(const std::string& program);

CompileLine read_msvc_line(const Strings& argv);

/// Why the cache cannot take an nvcc command, given the MSVC options that it passes on. Empty if it can.
std::string msvc_obstacle_in_nvcc_line(const Strings& argv);

/// The folders that /I, /external:I and /imsvc name, as written.
Strings msvc_include_folders(const Strings& argv);

/// The files that /showIncludes lists in `output`. It knows only the English wording, as ccache does.
Strings shown_includes(std::string_view output);

}  // namespace cuship::release
