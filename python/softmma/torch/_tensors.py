"""Tensors and arrays that share their memory."""

import ml_dtypes
import numpy as np
import torch

from .._arrays import Array

FORMATS = {torch.float64: "f64", torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}


def to_array(tensor: torch.Tensor) -> Array:
    """Unlike DLPack, this takes a tensor that needs gradients or is negated lazily."""
    plain = tensor.detach().resolve_neg()
    if plain.dtype == torch.bfloat16:
        return np.asarray(plain.view(torch.int16).numpy()).view(ml_dtypes.bfloat16)
    return np.asarray(plain.numpy())


def to_tensor(array: Array) -> torch.Tensor:
    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)
