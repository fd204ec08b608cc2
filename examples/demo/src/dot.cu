#include <cmath>
#include <numeric>

#ifdef DEMO_CUBLAS
#include <cublas_v2.h>
#endif

#include "buffer.cuh"
#include "demo/demo.h"

namespace {

constexpr int kThreads = 256;

/// Copies one value from global to shared memory: asynchronously from Ampere on.
__device__ void load(float* shared, const float* global) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(global) : "memory");
  asm volatile("cp.async.wait_all;" ::: "memory");
#else
  *shared = *global;
#endif
}

__global__ void block_sums(const float* a, const float* b, size_t size, float* sums) {
  __shared__ float tile[kThreads];
  const size_t index = static_cast<size_t>(blockIdx.x) * kThreads + threadIdx.x;
  tile[threadIdx.x] = 0;
  if (index < size) {
    load(&tile[threadIdx.x], &a[index]);
    tile[threadIdx.x] *= b[index];
  }
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tile[threadIdx.x] += tile[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = tile[0];
}

}  // namespace

double demo::dot(const std::vector<float>& a, const std::vector<float>& b) {
  if (a.empty()) return 0;
  const Buffer<float> left(a);
  const Buffer<float> right(b);
  const auto blocks = static_cast<unsigned>((a.size() + kThreads - 1) / kThreads);
  const Buffer<float> sums{std::vector<float>(blocks)};
  block_sums<<<blocks, kThreads>>>(left.data(), right.data(), a.size(), sums.data());
  const std::vector<float> parts = sums.read();
  const double result = std::accumulate(parts.begin(), parts.end(), 0.0);

#ifdef DEMO_CUBLAS
  cublasHandle_t handle = nullptr;
  float reference = 0;
  const bool ran = cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS &&
                   cublasSdot(handle, static_cast<int>(a.size()), left.data(), 1, right.data(), 1,
                              &reference) == CUBLAS_STATUS_SUCCESS;
  cublasDestroy(handle);
  if (!ran || std::abs(reference - result) > 1e-3 * std::abs(result))
    throw std::runtime_error("cuBLAS disagrees");
#endif
  return result;
}
