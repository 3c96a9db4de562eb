"""Whether a kernel's result is the product that it claims to be, and if not, why.

The cheapest test that can settle it does: the bits of a common order, then the size of the errors,
then their shape, and last `identify`.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .._arrays import Array
from .._core import UnsupportedError
from ._allowance import Allowance
from ._claim import Claim
from ._diagnosis import Candidate, describe, diagnose, rerun, shortfall
from ._storage import Storage, same_values
from ._telltales import Telltales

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
        # `identify` would clear a dense product for a sparse one, and integers that saturate.
        is_pinned = claim.accumulator.name == "i32" or (
            exact and (claim.has_order or claim.keywords["sparse"])
        )
        self._may_find_order = bool(claim.arch) and not claim.is_scaled and not is_pinned
        self._found: list[Candidate] = []  # the orders of earlier matrices

    def fault(self, result: Array) -> str | None:
        """That of the first matrix that has one."""
        pending = np.ones(result.shape[:-2], bool)
        common = []
        for sums in self._common_sums():
            common.append(sums)
            pending &= ~self._comes_from(result, sums).all((-2, -1))
            if not pending.any():
                return None
        for matrix in map(tuple, np.argwhere(pending).tolist()):
            if why := self._judge(matrix, result[matrix], [each[matrix] for each in common]):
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
        has_slack = self._claim.epilogue_rounds and not (
            self._exact or self._storage.holds_integers
        )
        if not has_slack or same.all():
            return same
        # Kernels apply their scales in any order, and each product rounds.
        sums = sums.astype(np.float64)
        slack = 3 * float(np.finfo(self._claim.wide).eps) * (abs(sums) + abs(self._claim.addend()))
        is_near = np.isfinite(sums) & (self._storage.distance(result, sums) <= slack)
        return np.asarray(same | is_near)

    # ---- Any other, a matrix at a time ----

    def _judge(self, matrix: Index, result: Array, common: list[Array]) -> str | None:
        claim, storage = self._claim.part(matrix), self._storage
        if any(same_values(result, rerun(claim, x, storage.format)).all() for x in self._found):
            return None
        appeal = partial(self._appeal, claim, result)
        if storage.holds_integers:
            return appeal(self._inequality(result, common[0], matrix), may_be_split=False)

        allowance = Allowance(claim, storage, result, common[0])
        complaint = self._inaccuracy(allowance, result, matrix)
        if complaint and not allowance.fits_late_c(result, claim.addend()):
            return appeal(complaint, may_be_split=allowance.fits_stored_sums)

        telltales = Telltales(claim, storage, result, allowance, common)
        complaint = (
            self._strays(telltales, result, matrix)
            or telltales.other_output_rounding()
            # Unless `identify` can clear it, as a rarer instruction may have another GPU's bits.
            or telltales.other_hardware(tries_gpus=self._may_find_order)
            or telltales.pattern()
            or (self._inequality(result, common[0], matrix) if self._exact else None)
        )
        if complaint or allowance.could_hide_a_term:
            return appeal(complaint, may_be_split=True)
        return None

    def _appeal(
        self, claim: Claim, result: Array, complaint: str | None, *, may_be_split: bool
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

    def _inequality(self, result: Array, sums: Array, matrix: Index) -> str:
        expected = self._storage.store(sums)
        differs = ~same_values(result, expected)
        at = _first_largest(differs)
        order = "the order that was given" if self._claim.has_order else "one rising chain"
        return (
            f"{differs.sum()} of {differs.size} outputs lack the bits of {order}. "
            f"{self._place(matrix, at)} is {self._show(result[at])}, not "
            f"{self._show(expected[at])}."
        )

    def _strays(self, telltales: Telltales, result: Array, matrix: Index) -> str | None:
        if (found := telltales.strays()) is None:
            return None
        is_stray, expected = found
        at = _first_largest(is_stray)
        return (
            f"Nearly every output has the bits of one order, but {self._place(matrix, at)} is "
            f"{self._show(result[at])}, not {self._show(expected[at])}."
        )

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
