import os

from setuptools import setup
from torch.utils import cpp_extension

# CUDAExtension would do as well. This extension calls none of torch's CUDA API, so it also builds against a torch
# for the CPU, which is a much smaller download. Such a torch looks for no toolkit, and must be shown one.
cpp_extension.CUDA_HOME = cpp_extension.CUDA_HOME or os.environ.get("CUDA_HOME")
extension = cpp_extension.CppExtension(
    "softclip._C",
    ["csrc/operator.cpp", "csrc/kernel.cu"],
    libraries=["cudart_static"],
    library_dirs=cpp_extension.library_paths("cuda"),
    py_limited_api=True,
)

setup(
    ext_modules=[extension],
    cmdclass={"build_ext": cpp_extension.BuildExtension},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
