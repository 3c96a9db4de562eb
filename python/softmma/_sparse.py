"""2:4 sparsity: at most two nonzero values in each four columns of a row."""

import math
from functools import cache

import numpy as np

from . import _catalogue, _core
from ._arrays import Array, ArrayLike, readable
from ._conversions import with_format
from ._formats import operand
from ._options import choice

_MODES = ("strip", "tile")


def prune(a: ArrayLike, mode: str = "strip") -> Array:
    """Returns a copy of `a` that is 2:4 sparse along its last axis, as hipSPARSELt prunes it.

    Args:
        mode: "strip" keeps the largest two of each four in a row. "tile" keeps two in each row and
            each column of every 4 x 4 tile, so that the transpose is 2:4 too.
    """
    number = choice("way to prune", mode, _MODES)
    given = readable(a)
    dense = _as_batch(with_format(given))
    pruned = np.empty(dense.shape, dense.dtype)
    _core.prune(operand(pruned), operand(dense), number)
    pruned = pruned.reshape(given.shape)
    if pruned.dtype != given.dtype:  # Integers were weighed as f64, which may have rounded them.
        return np.where(pruned, given, np.zeros_like(given))
    return pruned


def compress(a: Array, pruning: str | None) -> tuple[Array, tuple[Array, int]]:
    """The two values that an instruction takes of each four, and their places as an operand."""
    dense = _as_batch(a if pruning is None else prune(a, pruning))
    stored = (a.shape[-1] + 3) // 4 * 2
    values, index = (np.empty((*dense.shape[:2], stored), each) for each in (a.dtype, np.uint8))
    try:
        _core.compress(operand(values), operand(index), operand(dense))
    except ValueError as error:
        raise ValueError(_describe_crowding(a) or error) from None
    shape = (*a.shape[:-1], stored)
    return values.reshape(shape), operand(index.reshape(shape))


def is_sparse(sparse: bool, pruning: str | None, instruction: str | None) -> bool:
    """Pruning asks for it too, as does the name of a sparse instruction."""
    if isinstance(sparse, str):
        raise TypeError(f"sparse is True or False, not {sparse!r}; prune takes a way to prune")
    if sparse or pruning is not None:
        return True
    return instruction is not None and instruction.lower() in _sparse_names()


@cache
def _sparse_names() -> frozenset[str]:
    return frozenset(each.name.lower() for each in _catalogue.instructions() if each.sparse)


def _as_batch(a: Array) -> Array:
    if not a.ndim:
        raise ValueError("a scalar cannot be 2:4 sparse")
    rows, columns = (1, *a.shape)[-2:]
    return a.reshape(math.prod(a.shape[:-2]), rows, columns)


def _describe_crowding(a: Array) -> str | None:
    """The library's own message cannot name a place by the caller's axes."""
    k = a.shape[-1]
    counts = np.add.reduceat(a.astype(np.float64) != 0, range(0, k, 4), axis=-1, dtype=np.uint8)
    crowded = counts > 2
    if not crowded.any():
        return None
    first = np.unravel_index(crowded.argmax(), crowded.shape)
    place = ", ".join([*map(str, first[:-1]), f"{4 * first[-1]}:{min(4 * first[-1] + 4, k)}"])
    return (
        f"a is not 2:4 sparse along k: a[{place}] holds {counts[first]} nonzero values, and "
        f'{crowded.sum()} of {crowded.size} groups of four hold over two; prune="strip" would '
        "zero the smallest"
    )
