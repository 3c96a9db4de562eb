"""Block scales."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, readable
from ._conversions import exactly, with_format
from ._formats import FORMATS, Format, FormatLike, Target, format_number, format_of, operand


class Scales(NamedTuple):
    operands: "tuple[_core._Operand, _core._Operand]"
    kind: tuple[int, int]  # the format's number, and the k that share a scale


_NONE = Scales((None, None), (0, 0))


def read_scales(
    scale_a: ArrayLike | None,
    scale_b: ArrayLike | None,
    scale_type: FormatLike | None,
    k: int,
    targets: "Iterable[Target | None]",
    instruction: str | None,
    a_format: int,
) -> Scales:
    """uint8 holds codes, and anything else the scales themselves. Their shape tells their kind."""
    if scale_a is None and scale_b is None:
        if scale_type is not None:
            raise ValueError("scale_type needs scale_a or scale_b")
        return _NONE
    a, b = (None if each is None else readable(each) for each in (scale_a, scale_b))
    given = [each for each in (a, b) if each is not None]
    along_k = given[0].shape[-2:-1] if a is None else a.shape[-1:]
    has_codes = any(each.dtype == np.uint8 for each in given)
    held = 0 if has_codes else format_of(with_format(given[0]).dtype).number
    offered = 0
    for target in targets:
        offered |= _core.scalings(target, instruction, a_format)

    name, block = _core.find_scaling(
        offered, format_number(scale_type), held, k, along_k[0] if along_k else 1
    )
    format = FORMATS[name]
    operands = _operand("scale_a", a, format), _operand("scale_b", b, format)
    return Scales(operands, (format.number, block))


def _operand(name: str, array: Array | None, format: Format) -> tuple[Array, int] | None:
    if array is None:
        return None
    is_bare_mx = array.dtype == np.uint8 and format.name == "e8m0"
    if is_bare_mx and (code := _core.absurd_scale_code(array.ravel("K"))):
        raise ValueError(
            f"as E8M0 codes, no scale in {name} is over 2^{code - 127}. If that is meant, view "
            "them as ml_dtypes.float8_e8m0fnu; otherwise pass the scales as floats"
        )
    if array.dtype in (np.uint8, format.dtype):
        return operand(array.view(format.dtype))
    values = "powers of two" if format.name == "e8m0" else f"values of {format.name}"
    return operand(exactly(array, format, f"{name} must hold {values}, or codes as uint8"))
