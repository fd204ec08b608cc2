schema: 1
description: Two GPUs
pins:
  - cuda: ["12.4", "13.0"]
    archs: [80-real, 90]
    gpus: [A100, "9.0"]
