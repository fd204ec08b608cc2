#pragma once

#include <cstdint>

/// Starts the kernel on `stream`, which is a cudaStream_t. Returns CUDA's error message, or null.
const char* launch_softclip(const float* in, float* out, std::int64_t count, float limit, void* stream);
