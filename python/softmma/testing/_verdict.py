"""Whether a kernel's result is the product that it claims to be, and if not, why.

The cheapest test that can settle it does: the bits of a common order, then the size of the errors,
and last `identify`.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from .._arrays import Array
from .._catalogue import architectures
from .._core import UnsupportedError
from ._allowance import Allowance
from ._claim import Claim
from ._diagnosis import Candidate, describe, diagnose, rerun, shortfall
from ._storage import Storage, same_values

_TELLING_OUTPUTS = 16
"""With this many that tell two arithmetics apart, no result has the other's bits by chance."""

_INCONCLUSIVE = (
    "It lacks the bits of the orders that were tried, and rounding here is coarse enough to hide a "
    "lost term, so the size of its errors is inconclusive. Give the kernel's order, or a shorter k."
)

Index = tuple[int, ...]


class Judge:
    def __init__(self, claim: Claim, storage: Storage, exact: bool, vector_axes: Index) -> None:
        """`vector_axes` are those of the result that the caller's does not have."""
        self._claim, self._storage, self._exact = claim, storage, exact
        self._vector_axes = vector_axes
        is_pinned = exact and claim.has_order
        self._may_find_order = bool(claim.arch) and not claim.is_scaled and not is_pinned
        self._found: list[Candidate] = []  # the orders of earlier matrices

    def fault(self, result: Array) -> str | None:
        """That of the first matrix that has one."""
        pending = np.ones(result.shape[:-2], bool)
        for sums in self._common_sums():
            pending &= ~self._comes_from(result, sums).all((-2, -1))
            if not pending.any():
                return None
        for matrix in map(tuple, np.argwhere(pending).tolist()):
            if why := self._judge(self._claim.part(matrix), result[matrix], matrix):
                hardware = self._claim.arch or "the arithmetic"
                return f"{_name(matrix)} does not match the product on {hardware}.\n{why}"
        return None

    # ---- Common orders, for the whole batch ----

    def _common_sums(self) -> Iterator[Array]:
        claim, stored = self._claim, self._storage.format
        yield claim.sums(stored)
        if claim.has_order:
            return
        orders: list[dict[str, Any]] = []
        c_last = {"beta": 1} if claim.c is not None and claim.beta is None else {}
        if c_last:
            orders.append(c_last)
        if claim.c is not None and stored.dtype.itemsize == 2 and claim.outer_scales is None:
            orders.append({"reduction": "rounded", **c_last})  # c is added to a stored product.
        if claim.a.itemsize == 1:
            orders.append({"slice_k": 128, **c_last})  # cuBLAS's, for fp8
        for order in orders:
            with suppress(UnsupportedError):
                yield claim.sums(stored, **order)

    def _comes_from(self, result: Array, sums: Array) -> Array:
        same = same_values(result, self._storage.store(sums))
        if self._exact or self._storage.is_exact or not self._claim.is_scaled or same.all():
            return same
        # Kernels apply their scales in any order, and each product rounds.
        sums = sums.astype(np.float64)
        slack = 3 * float(np.finfo(self._claim.wide).eps) * (abs(sums) + abs(self._claim.addend()))
        is_near = np.isfinite(sums) & (self._storage.distance(result, sums) <= slack)
        return np.asarray(same | is_near)

    # ---- Any other, a matrix at a time ----

    def _judge(self, claim: Claim, result: Array, matrix: Index) -> str | None:
        stored = self._storage.format
        if any(same_values(result, rerun(claim, each, stored)).all() for each in self._found):
            return None
        if self._storage.is_exact:
            return self._appeal(claim, result, self._inequality(claim, result, matrix), False)

        allowance = Allowance(claim, self._storage, result)
        complaint = self._inaccuracy(allowance, result, matrix)
        if complaint and not allowance.fits_late_c(result, claim.addend()):
            return self._appeal(claim, result, complaint, allowance.fits_stored_sums)
        if complaint := self._impostor(claim, allowance, result):
            return self._appeal(claim, result, complaint, True)
        if self._exact:
            return self._appeal(claim, result, self._inequality(claim, result, matrix), True)
        return self._appeal(claim, result, None, True) if allowance.could_hide_a_term else None

    def _appeal(
        self, claim: Claim, result: Array, complaint: str | None, may_be_split: bool
    ) -> str | None:
        """An order that `identify` finds clears a result. With no complaint, so do its tests."""
        stored = self._storage.format
        found = diagnose(claim, result, may_be_split and not claim.is_scaled)
        if found is None:
            return complaint or _INCONCLUSIVE
        if self._may_find_order:
            for match in found["matches"]:
                if not shortfall(claim, match, stored):
                    self._found.append(match)
                    return None
            if not complaint and found["verdict"] in ("rounding", "coarse-rounding"):
                return None
        diagnosis = describe(claim, found, stored)
        if not complaint and not (diagnosis and (found["bug"] or found["match"])):
            complaint = _INCONCLUSIVE
        return "\n".join(filter(None, [complaint, diagnosis]))

    # ---- Complaints ----

    def _inaccuracy(self, allowance: Allowance, result: Array, matrix: Index) -> str | None:
        beyond = allowance.is_beyond
        if beyond.any():
            at = _first_largest(np.where(beyond, allowance.excess, 0))
            not_finite = np.count_nonzero(beyond & ~np.isfinite(result))
            return (
                f"{beyond.sum()} of {beyond.size} outputs are beyond its rounding"
                + (f", and {not_finite} of those are NaN or infinite" if not_finite else "")
                + f". {self._place(matrix, at)} is {self._show(result[at])}, but its sum is "
                f"{self._show(allowance.exact[at])} +- {allowance.radius[at]:.2g}."
            )
        if allowance.is_too_noisy:
            return (
                f"The outputs are off by {allowance.noise:.1e} of the size of their sums, and the "
                f"hardware's by {allowance.usual_noise:.1e}."
            )
        return None

    def _inequality(self, claim: Claim, result: Array, matrix: Index) -> str:
        expected = self._storage.store(claim.sums(self._storage.format))
        differs = ~same_values(result, expected)
        at = _first_largest(differs)
        order = "the order that was given" if claim.has_order else "one rising chain"
        return (
            f"{differs.sum()} of {differs.size} outputs lack the bits of {order}. "
            f"{self._place(matrix, at)} is {self._show(result[at])}, not "
            f"{self._show(expected[at])}."
        )

    def _impostor(self, claim: Claim, allowance: Allowance, result: Array) -> str | None:
        """Another GPU is about as accurate, and so are f16 sums beside Hopper's for fp8. Only their
        very bits give them away."""
        store, stored = self._storage.store, self._storage.format
        telling = ~same_values(result, store(allowance.sums[0]))
        telling &= ~same_values(result, store(allowance.exact))
        rows, columns = (each[:_TELLING_OUTPUTS] for each in telling.nonzero())
        if len(rows) < _TELLING_OUTPUTS:
            return None
        trials = (claim.part((), rows, columns), result[rows][:, columns]), (claim, result)

        def comes_with(**changes: Any) -> bool:
            with suppress(ValueError):  # There is no such product, or its bits are assumed.
                return all(
                    same_values(d, store(each.sums(stored, strict=True, **changes))).all()
                    for each, d in trials
                )
            return False

        if claim.accumulator.name == "f32" and comes_with(accumulator="f16"):
            return "It has every bit of the product with an f16 accumulator."
        if not self._may_find_order:  # A rarer instruction of this GPU may have another's bits.
            return None
        others = [each.name for each in architectures() if comes_with(arch=each.name)]
        return f"It has every bit of the product on {', '.join(others)}." if others else None

    def _place(self, matrix: Index, at: Index) -> str:
        kept = (i for axis, i in enumerate(at, -2) if axis not in self._vector_axes)
        return _name((*matrix, *kept))

    def _show(self, value: Any) -> str:
        digits = {"f64": 17, "i32": 10}.get(self._claim.accumulator.name, 9)
        return f"{float(value):.{digits}g}"


def _first_largest(x: Array) -> Index:
    return tuple(map(int, np.unravel_index(x.argmax(), x.shape)))


def _name(index: Index) -> str:
    return f"result{list(index)}" if index else "result"
