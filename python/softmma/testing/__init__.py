"""An assertion for the tests of matrix kernels. It needs neither pytest nor PyTorch."""

from typing import Any

import numpy as np

from .._arithmetic import ArithmeticLike
from .._arrays import Array, ArrayLike
from .._conversions import conversion_flags, converted, read_sums
from .._formats import FormatLike, find_format, format_of
from .._matmul import product_shape
from ._claim import Claim, broadcast, on_host, read_claim
from ._storage import Storage, same_values
from ._verdict import Judge

__all__ = ["assert_matches"]

__unittest = True  # unittest then leaves this module's frames out of a failure.


def assert_matches(
    result: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    arch: str | None = None,
    *,
    arithmetic: ArithmeticLike | None = None,
    exact: bool = False,
    c: ArrayLike | None = None,
    alpha: float = 1.0,
    beta: float | None = None,
    scale_a: ArrayLike | None = None,
    scale_b: ArrayLike | None = None,
    output_type: FormatLike | None = None,
    output_rounding: str | None = None,
    **options: Any,
) -> None:
    """Raises `AssertionError` unless `result` is `a @ b` but for the rounding of `arch`.

    Any order of summation passes. A bug fails with `identify`'s diagnosis, and so do inputs or sums
    of less precision than the arguments say, and the very bits of another GPU. Arrays and tensors
    may be on any device, and every matrix of a batch is judged.

    Args:
        exact: Demands every bit: of the order that `options` give, or else of any that is found.
        c: Is added, as a bias is. With `alpha` or `beta`, the result is `alpha * a @ b + beta * c`.
        scale_a, scale_b: Floats for the whole tensor, or for each row of `a` and each column of
            `b`; or block scales, as `matmul` takes them.
        output_type: The format that `result` had, if it has been widened.
        output_rounding: How sums were rounded to it: "even" (the default), "away" or "cut".
        options: For `matmul`: `type`, `accumulator`, `sparse`, `instruction`, `split_k`, ...
    """
    __tracebackhide__ = True
    d, a, b = read_sums(on_host(result)), on_host(a), on_host(b)
    shape = product_shape(a.shape, b.shape)
    if d.shape != shape:
        raise AssertionError(f"result has the shape {d.shape}, but the product has {shape}")
    stored = format_of(d.dtype) if output_type is None else find_format(output_type, arch)
    storage = Storage(stored, conversion_flags(output_rounding))
    d = _narrowed(d, storage)

    # A vector is a matrix of one row or one column.
    vector_axes = (-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1)
    d = np.expand_dims(d, vector_axes)
    a, b = np.atleast_2d(a), b[:, np.newaxis] if b.ndim == 1 else b
    if c is not None:
        c = np.expand_dims(broadcast("c", read_sums(on_host(c)), shape), vector_axes)
    options |= {
        "arithmetic": arithmetic,
        "c": c,
        "alpha": float(alpha),
        "beta": None if beta is None else float(beta),
        "scale_a": None if scale_a is None else on_host(scale_a),
        "scale_b": None if scale_b is None else on_host(scale_b),
    }
    with np.errstate(all="ignore"):
        claim = _likeliest_claim(d, a, b, storage, arch, exact, options)
        fault = Judge(claim, storage, exact, vector_axes).fault(d)
    if fault:
        raise AssertionError(fault)


def _narrowed(result: Array, storage: Storage) -> Array:
    """As the kernel stored it."""
    __tracebackhide__ = True
    stored = storage.store(result)
    if stored is result or same_values(converted(stored, format_of(result.dtype), 0), result).all():
        return stored
    raise AssertionError(f"result has values that its output_type, {storage.format.name}, lacks")


def _likeliest_claim(
    d: Array,
    a: Array,
    b: Array,
    storage: Storage,
    arch: str | None,
    exact: bool,
    options: dict[str, Any],
) -> Claim:
    """Triton cuts float32 to TF32, cuBLAS rounds ties to even and cuDNN away: all are right. So is
    float32 itself, which a library may keep although it is allowed TF32."""
    claim = read_claim(a, b, storage.format, arch, **options)
    if claim.keywords["type_a"] != "xf32" or options.get("input_rounding"):
        return claim
    if storage.holds_integers:
        return claim
    changes = [{"input_rounding": each} for each in ("even", "cut", "away")]
    if arch and not (exact or claim.has_order):
        changes.append({"type_a": "f32", "type_b": "f32"})
    claims = (read_claim(a, b, storage.format, arch, **options | each) for each in changes)
    return min(claims, key=lambda each: storage.misfit(d, each.exact_sums()))
