#!/usr/bin/env python3
"""Writes a CUDA project whose files differ tenfold in cost, with a matrix, for bench/build.py."""

import argparse
import random
from pathlib import Path

KERNELS = """#pragma once
template <int File, int N> __global__ void kernel(float* data) {
  float value = data[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 48; ++i) value = sinf(value * (N + i) + File) + data[i * N];
  data[threadIdx.x] = value;
}
template <int File, int N> void launch(float* data) {
  kernel<File, N><<<1, 32>>>(data);
  if constexpr (N > 1) launch<File, N - 1>(data);
}
"""

CMAKE = """cmake_minimum_required(VERSION 3.20)
project(synthetic CUDA)
set(CMAKE_CUDA_STANDARD 17)
file(GLOB sources *.cu)
add_library(synthetic SHARED ${sources})
install(TARGETS synthetic)
"""

MATRIX = """schema: 1
project: {name: synthetic, source: ., version: "1"}
variants:
  - {name: cuda, cuda: host, archs: [80-real], gpus: [A100]}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=64)
    parser.add_argument("--kernels", type=int, default=28, help="in the most costly file")
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    for name, text in (("kernels.cuh", KERNELS), ("CMakeLists.txt", CMAKE), ("matrix.yaml", MATRIX)):
        (options.folder / name).write_text(text)
    # Few files are costly, and all have one size, so only a measurement tells which.
    steps = max(options.files - 1, 1)
    counts = [1 + round((options.kernels - 1) * (index / steps) ** 4) for index in range(options.files)]
    random.Random(1).shuffle(counts)
    for index, count in enumerate(counts):
        (options.folder / f"unit{index:03}.cu").write_text(
            f'#include "kernels.cuh"\nvoid unit{index}(float* data) {{ launch<{index}, {count}>(data); }}\n'
        )


if __name__ == "__main__":
    main()
