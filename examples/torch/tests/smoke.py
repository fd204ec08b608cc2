"""Compares the operator with PyTorch's own arithmetic, on the GPU if there is one."""

import torch
from softclip import softclip

device = "cuda" if torch.cuda.is_available() else "cpu"
x = torch.linspace(-9, 9, 100_001, device=device)
assert torch.allclose(softclip(x, 2.0), 2.0 * torch.tanh(x / 2.0), atol=1e-5)
print(f"softclip agrees with torch {torch.__version__} on {device}")
