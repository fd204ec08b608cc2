// Python.h comes first, as Python asks.
#include <Python.h>
// The rest is torch's.
#include <ATen/core/Tensor.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "kernel.h"

namespace {

at::Tensor apply(const at::Tensor& x, double limit, std::int64_t stream) {
  TORCH_CHECK(x.scalar_type() == at::kFloat, "softclip takes a tensor of float32");
  if (!x.is_cuda()) return x.div(limit).tanh().mul(limit);
  const c10::DeviceGuard guard(x.device());
  const at::Tensor in = x.contiguous();
  at::Tensor out = in.new_empty(in.sizes());
  const char* error = launch_softclip(in.const_data_ptr<float>(), out.mutable_data_ptr<float>(), in.numel(),
                                      static_cast<float>(limit), reinterpret_cast<void*>(stream));
  TORCH_CHECK(error == nullptr, error);
  return out;
}

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"};

}  // namespace

TORCH_LIBRARY(softclip, library) { library.def("apply", &apply); }

PyMODINIT_FUNC PyInit__C() { return PyModule_Create(&definition); }
