# `cuship build --install-toolkit -m examples/torch/matrix.yaml` writes a wheel for each toolkit and torch.
schema: 1
project:
  name: softclip
  version: 1.0.0
defaults:
  archs: [75-real, 80-real, 90]
  gpus: [T4, A100, H100]
  python: ["3.12", "3.13"]  # The extension keeps to abi3, so one wheel serves both.
  glibc: "2.28"
  smoke: [python, "${CUSHIP_SOURCE}/tests/smoke.py"]
variants:
  - name: wheels-cu${cuda}
    when: tag
    axes:
      cuda: ["12.8", "13.0"]
    torch: ["2.8", "2.9", "2.10"]
    exclude: [{cuda: "13.0", torch: "2.8"}]
    formats: [whl, sdist]
  - name: check
    when: [pull-request, push]
    cuda: "13.0"
    torch: "2.10"
github:
  release:
    index: true
