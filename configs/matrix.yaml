# Releases the example project. `cuship plan` explains each variant; docs/matrix.md lists the keys.
schema: 1

project:
  name: demo
  source: ../examples/demo
  version: 1.0.0

defaults:
  formats: [tar.zst]
  cmake: {DEMO_TOOLS: ON}
  smoke: [bin/demo-dot, --version]

variants:
  - name: linux-x64-cuda-12.4
    cuda: "12.4"
    profile: broad

  - name: linux-x64-cuda-13.0
    cuda: "13.0"
    profile: broad

  - name: linux-x64-cuda-13.3
    cuda: "13.3"
    profile: broad

  - name: linux-x64-cpu
    cmake: {DEMO_CUDA: OFF}
