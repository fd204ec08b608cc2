// Prints the __CUDA_ARCH__ of the oldest code that the GPU ran, or the error that stopped it.
#include <cstdio>

#ifdef WITH_HELPER
__device__ int helper_arch();
#endif

__global__ void report(int* seen) {
#ifdef __CUDA_ARCH__
  seen[0] = __CUDA_ARCH__;
#endif
#ifdef WITH_HELPER
  seen[0] = min(seen[0], helper_arch());
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  seen[1] = 1;
#endif
}

int main() {
  int seen[2] = {};
  int* on_device = nullptr;
  cudaError_t error = cudaMalloc(&on_device, sizeof seen);
  if (error == cudaSuccess) error = cudaMemset(on_device, 0, sizeof seen);
  if (error == cudaSuccess) {
    report<<<1, 1>>>(on_device);
    error = cudaGetLastError();
  }
  if (error == cudaSuccess) error = cudaMemcpy(seen, on_device, sizeof seen, cudaMemcpyDeviceToHost);
  if (error != cudaSuccess) std::printf("%s\n", cudaGetErrorName(error));
  if (error == cudaSuccess) std::printf("%d%s\n", seen[0], seen[1] != 0 ? "a" : "");
  return error == cudaSuccess ? 0 : 1;
}
