#pragma once

// Finds the device code in a host file.

#include <span>
#include <string_view>

#include "binary/fatbin.hpp"
#include "binary/host_file.hpp"

namespace cuship::binary {

/// The file's Binary, with its fatbins and bare images in file order. nvcc's own sections must hold nothing
/// but containers; the rest of the file is searched, since NVIDIA's libraries keep most of theirs elsewhere.
Binary with_device_code(std::string_view bytes, HostFile host, const ReadOptions& options);

/// Inspects `containers` and adds them to `binary`. A corrupt image becomes one of its problems.
void add_modules(Binary& binary, std::vector<Container> containers, const ReadOptions& options,
                 std::span<const std::size_t> interposable = {});

/// Whether `object` would register device code. An object for link-time optimisation hides the code itself.
bool registers_device_code(std::string_view object);

}  // namespace cuship::binary
