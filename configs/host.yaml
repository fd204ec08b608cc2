# Releases the example project with whichever toolkit this machine has.
schema: 1

project:
  name: demo
  source: ../examples/demo
  version: 1.0.0

variants:
  - name: linux-cuda
    cuda: host
    profile: broad
    smoke: [bin/demo-dot, --version]
