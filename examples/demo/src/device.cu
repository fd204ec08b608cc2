#include "buffer.cuh"
#include "demo/demo.h"

namespace {

__global__ void report_arch(int* arch) {
#ifdef __CUDA_ARCH__
  *arch = __CUDA_ARCH__;
#endif
}

}  // namespace

std::string demo::describe_device() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  const Buffer<int> arch({0});
  report_arch<<<1, 1>>>(arch.data());
  return std::string(device.name) + ", running code for __CUDA_ARCH__ " + std::to_string(arch.read()[0]);
}
