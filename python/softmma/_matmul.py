"""Whole matrix products."""

from typing import TypeAlias

import numpy as np

from . import _catalogue, _core
from ._arithmetic import ArithmeticLike, find_target
from ._arrays import Array, ArrayLike, readable, writable
from ._conversions import (
    check_are_numbers,
    check_scalars,
    conversion_flags,
    exactly,
    read_c,
    rounded,
    warn_of_narrow_output,
)
from ._formats import (
    FORMATS,
    Format,
    FormatLike,
    Target,
    accumulator_for,
    find_format,
    format_number,
    format_of,
    operand,
)
from ._options import context, formats_with, method
from ._scales import Scales, read_scales
from ._sparse import compress, is_sparse
from ._warnings import warn_of_assumed


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    arch: str | None = None,
    *,
    arithmetic: ArithmeticLike | None = None,
    c: ArrayLike | None = None,
    alpha: float = 1.0,
    beta: float | None = None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    input_rounding: str | None = None,
    saturate: bool = False,
    output_type: FormatLike | None = None,
    out: ArrayLike | None = None,
    instruction: str | None = None,
    accumulator: FormatLike | None = None,
    tensile: str | None = None,
    k_order: str = "rising",
    tile_m: int = 0,
    tile_k: int = 0,
    split_k: int = 0,
    slice_k: int = 0,
    reduction: str = "in-order",
    remainder_first: int = 0,
    sparse: bool = False,
    prune: str | None = None,
    scale_a: ArrayLike | None = None,
    scale_b: ArrayLike | None = None,
    scale_type: FormatLike | None = None,
    clamp: bool = False,
    fp16_ovfl: bool = False,
    backend: str = "cpu",
    threads: int = 0,
    strict: bool = False,
) -> Array:
    """Returns `a @ b` as the matrix cores of `arch` compute it, in the accumulator's format.

    Each output is one chain of one instruction over k. Shapes broadcast as in `numpy.matmul`. A
    keyword is the option of that name in the command `softmma gemm`.

    Args:
        arch: An architecture ("gfx942"), a product ("MI300X"), or "native" for a plain BLAS.
        arithmetic: In place of `arch`: an `Arithmetic`, or the path of an arithmetic file.
        c: Alone, the chains start from it. With `alpha` or `beta`, the result is
            `alpha * a @ b + beta * c`, and `beta` is 1 by default.
        type: Rounds `a` and `b` to this format first.
        type_a, type_b: Set the two apart.
        input_rounding: How they round: to nearest with ties to "even" (the default) or "away"
            from zero, or "cut" toward zero.
        saturate: Inputs that are too large for their format become its largest value. Without it,
            they draw a `RangeWarning`.
        output_type: Rounds the result to this format.
        out: Receives the result, rounded to its own type. It may be `c`.
        instruction: A mnemonic, in place of `default_instruction`'s choice; or the name of one
            of several arithmetics.
        accumulator: "f16" or "bf16", in place of f32.
        tensile: Sums as a kernel of rocBLAS or hipBLASLt does: a solution's name, or just its words
            that matter, as in "DU32_LRVW8_GSU4". `c` is then added last.
        k_order: "rising", "rocwmma-2", "rocwmma-1.7" or "rocwmma-1.6".
        tile_m, tile_k: The fragment shape whose loop `k_order` follows.
        split_k, slice_k: Deals slices of k, each `slice_k` long, in turn to `split_k` chains.
        reduction: How those chains are added: "in-order", "tree", "rounded" or "in-place".
        remainder_first: A slice that is not whole tiles of this many k begins with the short one.
        sparse: Chains the 2:4 sparse instruction. `a` is written out in full, and once it has its
            type must have at most two nonzero values in each four k.
        prune: "strip" or "tile". The same, but on a copy of `a` that `softmma.prune` has made 2:4.
        scale_a, scale_b: For each 32 of k, a power of two or its E8M0 code as uint8. For NVFP4,
            a value of E4M3 for each 16.
        scale_type: "e8m0" or "e4m3". NVFP4's codes as uint8 need it.
        clamp: Integers saturate instead of wrapping.
        fp16_ovfl: An f16 accumulator that overflows gives 65504.
        backend: "cpu", "reference" or "hip". All give the same bits.
        threads: The most to use; 0 leaves it to OpenMP.
        strict: Refuses an `assumed` instruction, instead of warning.
    """
    accumulator, named_type = formats_with(tensile, accumulator, output_type)
    output_type = named_type if out is None else output_type
    types = input_types(type, type_a, type_b)
    target = find_target(arch, arithmetic)
    (a, a_format), (b, b_format) = factors(
        a, b, types, target, instruction, input_rounding, saturate
    )
    shape = product_shape(a.shape, b.shape)
    scales = read_scales(
        scale_a, scale_b, scale_type, a.shape[-1], (target,), instruction, a_format.number
    )
    sparse = is_sparse(sparse, prune, instruction)
    chosen, chain_format = choose_chain(
        target, instruction, accumulator, a_format, b_format, scales, sparse
    )
    d_format = None if output_type is None else find_format(output_type, target)

    if alpha != 1 or beta:
        check_scalars(chain_format, alpha=alpha, beta=beta)
    start = None if c is None else read_c(c, chain_format, saturate or beta == 0)
    if out is None:
        d_format = d_format or chain_format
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

    a, a_index = compress(a, prune) if sparse else (a, None)
    assumed = _core.gemm(
        context(backend, threads, strict),
        method(
            target,
            chosen,
            start is not None,
            alpha=alpha,
            beta=beta,
            instruction=instruction,
            accumulator=accumulator,
            tensile=tensile,
            k_order=k_order,
            tile_m=tile_m,
            tile_k=tile_k,
            split_k=split_k,
            slice_k=slice_k,
            reduction=reduction,
            remainder_first=remainder_first,
            clamp=clamp,
            fp16_ovfl=fp16_ovfl,
        ),
        ((a, a_format.number), (b, b_format.number), None if start is None else operand(start)),
        scales.operands,
        (d, d_format.number),
        a_index,
    )
    if assumed and arch:
        warn_of_assumed(assumed, arch)
    if output_type is not None and d_format != chain_format and not (clamp or fp16_ovfl):
        warn_of_narrow_output(result, d_format, chain_format)
    return result


def product_shape(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if not a or not b or a[-1] != b[-2:][0]:
        raise ValueError(f"cannot multiply the shapes {a} and {b}")
    batch = a[:-2] or b[:-2]
    if b[:-2] not in ((), batch):
        batch = np.broadcast_shapes(batch, b[:-2])
    return batch + a[-2:-1] + (b[-1:] if len(b) > 1 else ())


Types: TypeAlias = tuple[FormatLike | None, FormatLike | None]


def input_types(both: FormatLike | None, a: FormatLike | None, b: FormatLike | None) -> Types:
    return both if a is None else a, both if b is None else b


def factors(
    a: ArrayLike,
    b: ArrayLike,
    types: Types,
    target: "Target | None",
    instruction: str | None = None,
    rounding: str | None = None,
    saturate: bool = False,
) -> tuple[tuple[Array, Format], tuple[Array, Format]]:
    """A and B, each rounded to its type if it has one."""
    flags = conversion_flags(rounding, saturate)
    implied = _implied_formats(target, instruction)
    if (
        rounding not in (None, "even")
        and all(each is None for each in types)
        and "xf32" not in implied
    ):
        raise ValueError("input_rounding needs a type to round to")

    def factor(
        name: str, values: ArrayLike, wanted: FormatLike | None, own: str | None
    ) -> tuple[Array, Format]:
        array = readable(values)
        format = format_of(array.dtype) if wanted is None else find_format(wanted, target)
        check_are_numbers(name, array, FORMATS[own] if own and wanted is None else format)
        if array.dtype != format.dtype or format.name == "xf32":
            array = rounded(name, array, format, flags)
        if own == "xf32" and format.name == "f32":
            format = FORMATS["xf32"]  # The instruction takes f32 words, and ignores their low bits.
            array = array if rounding is None else rounded(name, array, format, flags)
        elif own and wanted is None and own != format.name:
            format = FORMATS[own]
            array = exactly(array, format, f"{own} cannot hold {name}; give a type to round it")
        return array, format

    return factor("a", a, types[0], implied[0]), factor("b", b, types[1], implied[1])


def _implied_formats(target: "Target | None", instruction: str | None) -> tuple[str | None, ...]:
    """Those of A and B that go without saying."""
    if target is not None and not isinstance(target, str):
        return _core.sole_formats(target, instruction)
    if target and instruction and _catalogue.instruction(target, instruction).a == "xf32":
        return "xf32", "xf32"
    return None, None


def choose_chain(
    target: Target,
    instruction: str | None,
    accumulator: FormatLike | None,
    a: Format,
    b: Format,
    scales: Scales,
    sparse: bool = False,
) -> tuple[bytes, Format]:
    """The choice among the target's arithmetics, if it has any, and the accumulator's format."""
    if not isinstance(target, str):
        asked = format_number(accumulator, target)
        chosen, _, d = _core.choose_arithmetic(
            target, instruction, a.number, b.number, asked, scales.kind, sparse
        )
        return chosen, FORMATS[d]
    if accumulator is not None:
        return b"", find_format(accumulator, target)
    if instruction is not None:
        return b"", FORMATS[_catalogue.instruction(target, instruction).d]
    return b"", accumulator_for(a, b)


def _destination(out: ArrayLike, shape: tuple[int, ...], format: Format | None) -> Array:
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"out must be an array or a tensor, not {type(out).__name__}")
    array = writable(out)
    if array.shape != shape:
        raise ValueError(f"out has the shape {array.shape}, but the product has {shape}")
    if format and format.dtype != array.dtype:
        raise ValueError(f"out holds {array.dtype}, but output_type is {format.name}")
    return array


def _apart(array: Array, result: Array) -> Array:
    """As in NumPy, writing the result never changes an input before it is read."""
    return array.copy() if np.may_share_memory(array, result) else array
