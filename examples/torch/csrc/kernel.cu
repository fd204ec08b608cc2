// This file includes none of torch's headers. So it compiles in seconds, and its kernel is compiled once for
// every torch and every Python.

#include "kernel.h"

__global__ void softclip(const float* in, float* out, std::int64_t count, float limit) {
  const std::int64_t i = static_cast<std::int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) out[i] = limit * tanhf(in[i] / limit);
}

const char* launch_softclip(const float* in, float* out, std::int64_t count, float limit, void* stream) {
  constexpr int threads = 256;
  if (count > 0)
    softclip<<<(count + threads - 1) / threads, threads, 0, static_cast<cudaStream_t>(stream)>>>(
        in, out, count, limit);
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
