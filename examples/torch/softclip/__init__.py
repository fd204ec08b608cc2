"""softclip(x, limit) is limit * tanh(x / limit)."""

import importlib

import torch

importlib.import_module("softclip._C")  # Loading it registers the operator.


def softclip(x: torch.Tensor, limit: float) -> torch.Tensor:
    stream = torch.cuda.current_stream(x.device).cuda_stream if x.is_cuda else 0
    return torch.ops.softclip.apply(x, limit, stream)
