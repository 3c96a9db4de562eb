"""Finds the tensors in what a module returns, and measures how they differ."""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from .._tensors import to_array
from ._records import Difference

Tensors: TypeAlias = dict[tuple[str, ...], Tensor]
"""By the keys, indices and attributes that lead to each."""

_CHUNK = 1 << 16  # Values are widened this many at a time.


def tensors_of(output: object) -> Tensors:
    """Objects such as a KV cache are opened only if there is nothing else."""
    return dict(_walk(output, (), False, ())) or dict(_walk(output, (), True, ()))


def _walk(
    value: Any, path: tuple[str, ...], opens_objects: bool, holders: tuple[int, ...]
) -> Iterator[tuple[tuple[str, ...], Tensor]]:
    if isinstance(value, float | int | np.ndarray | np.generic):
        if (array := np.array(value)).dtype.kind in "bifc":
            yield path, torch.from_numpy(array)
    elif isinstance(value, Tensor) and not (value.is_nested or _is_sparse(value)):
        if not (value.is_meta or torch._C._functorch.is_functorch_wrapped_tensor(value)):
            yield path, _plain(value.detach())
    elif id(value) not in holders:
        for key, part in _parts(value, opens_objects):
            yield from _walk(part, (*path, str(key)), opens_objects, (*holders, id(value)))


def _parts(value: Any, opens_objects: bool) -> Iterable[tuple[object, object]]:
    if isinstance(value, Tensor) and value.is_nested:
        return enumerate(value.unbind())
    if isinstance(value, Tensor):  # A graph's adjacency is too large to be made dense.
        entries = value.detach().to_sparse_coo().coalesce()
        return ("indices", entries.indices()), ("values", entries.values())
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, tuple | list):
        return zip(getattr(value, "_fields", range(len(value))), value, strict=True)
    if is_dataclass(value):
        return [(each.name, getattr(value, each.name, None)) for each in fields(value)]
    return getattr(value, "__dict__", {}).items() if opens_objects and not callable(value) else ()


def _is_sparse(tensor: Tensor) -> bool:
    return "sparse" in str(tensor.layout)


def _plain(tensor: Tensor) -> Tensor:
    if tensor.is_quantized:
        return tensor.dequantize()
    if _is_packed(tensor):
        return tensor.view(torch.uint8)
    if tensor.is_mkldnn:
        return tensor.to_dense()
    if type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__:  # It wraps others.
        names = tensor.__tensor_flatten__()[0]
        return torch.cat([_plain(getattr(tensor, each)).double().flatten() for each in names])
    tensor = tensor.as_subclass(Tensor).resolve_conj().resolve_neg()
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def digest(tensors: Iterable[Tensor], start: int = 0) -> int:
    for tensor in tensors:
        flat = tensor.reshape(-1).clone(memory_format=torch.contiguous_format)
        start = zlib.crc32(to_array(flat.view(torch.uint8)).data, start)
    return start


def are_alike(ours: Tensors, theirs: Tensors) -> bool:
    return ours.keys() == theirs.keys() and all(ours[k].shape == theirs[k].shape for k in ours)


def count_nonfinite(tensor: Tensor) -> int:
    if not tensor.is_floating_point() or _is_packed(tensor):
        return 0
    return int(tensor.numel() - widened(tensor).isfinite().count_nonzero())


def widened(tensor: Tensor) -> Tensor:
    """PyTorch has few operators for fp8."""
    return tensor.bfloat16() if tensor.dtype.itemsize == 1 else tensor


def _is_packed(tensor: Tensor) -> bool:
    return str(tensor.dtype).endswith("_x2")


def chunks(x: Tensor, y: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    x, y = x.reshape(-1), y.reshape(-1)
    for start in range(0, len(x), _CHUNK):
        yield x[start : start + _CHUNK].double(), y[start : start + _CHUNK].double()


def measure(pairs: Iterable[tuple[Tensor, Tensor]]) -> Difference:
    """Over all the pairs together. The baseline's tensor is the first of each."""
    found, count, norm, own_norm = Difference(), 0, 0.0, 0.0
    for ours, theirs in pairs:
        found.values += ours.numel()
        if not ours.is_floating_point():
            found.integers += int((ours != theirs).count_nonzero())
            continue
        for x, y in chunks(ours, theirs):
            gap = y - x
            if not math.isfinite(gap.sum()):
                finite = gap.isfinite()
                found.nonfinite += int((~finite & (x != y) & ~(x.isnan() & y.isnan())).sum())
                count -= int((~finite).sum())
                x, gap = x.where(finite, 0), gap.where(finite, 0)
            count += gap.numel()
            found.differing += int(gap.count_nonzero())
            found.largest = max(found.largest, float(gap.abs().max()))
            norm, own_norm = math.hypot(norm, _norm(gap)), math.hypot(own_norm, _norm(x))
    found.differing += found.nonfinite + found.integers
    if norm:
        found.rms, found.relative = norm / math.sqrt(count), norm / (own_norm or norm)
    return found


def _norm(values: Tensor) -> float:
    """Squares may leave float64's range."""
    scale = float(values.abs().max())
    return scale and scale * float((values / scale).norm())


def difference(ours: Tensors, theirs: Tensors) -> Difference | None:
    """None unless both have the same tensors, in the same shapes."""
    return measure((ours[k], theirs[k]) for k in ours) if are_alike(ours, theirs) else None
