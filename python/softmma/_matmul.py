"""Whole matrix products."""

import warnings

import numpy as np

from . import _catalogue, _core
from ._arrays import Array, ArrayLike, readable, view
from ._formats import (
    FORMATS,
    Format,
    FormatLike,
    accumulator_for,
    find_format,
    format_of,
    operand,
    rounded,
)
from ._options import K_ORDERS, REDUCTIONS, choice, context

_CLAMP, _FP16_OVFL, _ACCUMULATE = 1, 2, 8


class AssumedWarning(UserWarning):
    """The instruction's evidence is `assumed`: the low bits of its results are a guess."""


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    arch: str,
    *,
    c: ArrayLike | None = None,
    alpha: float = 1.0,
    beta: float | None = None,
    input_format: FormatLike | None = None,
    output_format: FormatLike | None = None,
    out: ArrayLike | None = None,
    instruction: str | None = None,
    accumulator: FormatLike | None = None,
    k_order: str = "rising",
    tile_m: int = 0,
    tile_k: int = 0,
    split_k: int = 0,
    slice_k: int = 0,
    reduction: str = "in-order",
    remainder_first: int = 0,
    a_scale: ArrayLike | None = None,
    b_scale: ArrayLike | None = None,
    clamp: bool = False,
    fp16_ovfl: bool = False,
    backend: str = "cpu",
    threads: int = 0,
    strict: bool = False,
) -> Array:
    """Returns `a @ b` as the matrix cores of `arch` compute it, in the accumulator's format.

    Each output is one chain of one instruction over k. Shapes broadcast as in `numpy.matmul`.

    Args:
        arch: An architecture ("gfx942"), a product ("MI300X"), or "native" for a plain BLAS.
        c: Alone, the chains start from it. With `beta`, the result is `alpha * a @ b + beta * c`.
        input_format: Rounds `a` and `b` to this format first.
        output_format: Rounds the result to this format.
        out: Receives the result, rounded to its own type. It may be `c`.
        instruction: A mnemonic, in place of `default_instruction`'s choice.
        accumulator: "f16" or "bf16", in place of f32.
        k_order: "rising", "rocwmma-2", "rocwmma-1.7" or "rocwmma-1.6".
        tile_m, tile_k: The fragment shape whose loop `k_order` follows.
        split_k, slice_k: Deals slices of k, each `slice_k` long, in turn to `split_k` chains.
        reduction: How those chains are added: "in-order", "tree", "rounded" or "in-place".
        remainder_first: A slice that is not whole tiles of this many k begins with the short one.
        a_scale, b_scale: E8M0 scales, one for each 32 of k, for a scaled instruction.
        clamp: Integers saturate instead of wrapping.
        fp16_ovfl: An f16 accumulator that overflows gives 65504.
        backend: "cpu", "reference" or "hip". All give the same bits.
        threads: The most to use; 0 leaves it to OpenMP.
        strict: Refuses an `assumed` instruction, instead of warning.
    """
    a, b = readable(a), readable(b)
    shape = _product_shape(a.shape, b.shape)
    if input_format is None:
        a_format, b_format = format_of(a.dtype), format_of(b.dtype)
    else:
        a_format = b_format = find_format(input_format, arch)
        a, b = _in_format(a, a_format), _in_format(b, b_format)
    if instruction is not None and _catalogue.instruction(arch, instruction).a == "xf32":
        a_format, b_format = _as_xf32(a_format), _as_xf32(b_format)
    chain_format = None if accumulator is None else find_format(accumulator, arch)
    d_format = None if output_format is None else find_format(output_format, arch)

    start = None if c is None else readable(c)
    if beta and start is None:
        raise ValueError("beta scales c, but there is no c")
    if out is None:
        d_format = d_format or chain_format or _accumulator_format(arch, instruction, a_format)
        result = np.empty(shape, d_format.dtype)
    else:
        result = _destination(out, shape, d_format)
        d_format = d_format or format_of(result.dtype)
        a, b = _apart(a, result), _apart(b, result)
        if start is not None and c is not out:
            start = _apart(start, result)

    d = result
    if a.ndim == 1 or b.ndim == 1:  # A vector is a matrix of one row or one column.
        missing = (-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1)
        d = np.expand_dims(result, missing)
        if start is not None:
            start = np.expand_dims(np.broadcast_to(start, shape), missing)
        if b.ndim == 1:
            b = b[:, np.newaxis]

    accumulates = start is not None and beta is None
    assumed = _core.gemm(
        context(backend, threads, strict),
        arch,
        (
            (a, a_format.number),
            (b, b_format.number),
            None if start is None else operand(start),
            (d, d_format.number),
            None if a_scale is None else operand(readable(a_scale)),
            None if b_scale is None else operand(readable(b_scale)),
        ),
        alpha,
        beta or 0.0,
        instruction,
        chain_format.number if chain_format else 0,
        _CLAMP * bool(clamp) | _FP16_OVFL * bool(fp16_ovfl) | _ACCUMULATE * accumulates,
        choice("k order", k_order, K_ORDERS),
        (tile_m, tile_k),
        (split_k, slice_k, choice("reduction", reduction, REDUCTIONS), remainder_first),
    )
    if assumed:
        message = f"the low bits of this use of {assumed} on {arch} are assumed, not measured"
        warnings.warn(message, AssumedWarning, stacklevel=2)
    return result


def _product_shape(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if not a or not b or a[-1] != b[-2:][0]:
        raise ValueError(f"cannot multiply the shapes {a} and {b}")
    batch = a[:-2] or b[:-2]
    if b[:-2] not in ((), batch):
        batch = np.broadcast_shapes(batch, b[:-2])
    return batch + a[-2:-1] + (b[-1:] if len(b) > 1 else ())


def _in_format(array: Array, format: Format) -> Array:
    unchanged = array.dtype == format.dtype and format.name != "xf32"
    return array if unchanged else rounded(array, format)


def _as_xf32(format: Format) -> Format:
    """An xf32 instruction takes f32 words as they are, and ignores their low bits."""
    return FORMATS["xf32"] if format.name == "f32" else format


def _accumulator_format(arch: str, instruction: str | None, inputs: Format) -> Format:
    if instruction is not None:
        return FORMATS[_catalogue.instruction(arch, instruction).d]
    return accumulator_for(inputs)


def _destination(out: ArrayLike, shape: tuple[int, ...], format: Format | None) -> Array:
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"out must be an array or a tensor, not {type(out).__name__}")
    array = view(out)
    if array.shape != shape:
        raise ValueError(f"out has the shape {array.shape}, but the product has {shape}")
    if format and format.dtype != array.dtype:
        raise ValueError(f"out holds {array.dtype}, but output_format is {format.name}")
    return array


def _apart(array: Array, result: Array) -> Array:
    """As in NumPy, writing the result never changes an input before it is read."""
    return array.copy() if np.may_share_memory(array, result) else array
