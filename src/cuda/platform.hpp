#pragma once

#include <string_view>

namespace cuship {

/// What a release is built for. Toolkits and drivers differ by both.
enum class Os { linux_os, windows };  // `linux` is a macro in GNU dialects.
enum class Cpu { x64, arm64 };

inline std::string_view to_string(Os os) { return os == Os::windows ? "windows" : "linux"; }
inline std::string_view to_string(Cpu cpu) { return cpu == Cpu::arm64 ? "arm64" : "x64"; }

/// What Linux, and a wheel's tag for it, call the CPU.
inline const char* machine_of(Cpu cpu) { return cpu == Cpu::arm64 ? "aarch64" : "x86_64"; }

}  // namespace cuship
