"""Signs of a mistake whose errors are no larger than the hardware's rounding may be.

Each test holds the result against the hardware's own sums, so what rounding does to this data is
never taken for a sign.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from .._arrays import Array
from .._catalogue import architectures
from .._conversions import conversion_flags
from ._allowance import Allowance, finite, rms
from ._claim import Claim
from ._storage import Storage, same_values

_TELLING = 16
"""With this many different outputs that tell two arithmetics apart, no likeness is chance."""

_FEW_STRAYS = 3
"""A tile that is summed in an order of its own changes more outputs than this."""


class Telltales:
    """For one matrix. `common` has its sums in the orders that kernels most often take."""

    def __init__(
        self,
        claim: Claim,
        storage: Storage,
        result: Array,
        allowance: Allowance,
        common: list[Array],
    ) -> None:
        self._claim, self._storage, self._result = claim, storage, result
        self._allowance, self._common = allowance, common
        self._hardware = [storage.store(each) for each in allowance.sums]
        self._nearest = storage.store(allowance.exact)

    # ---- In the bits ----

    def strays(self) -> tuple[Array, Array] | None:
        """The few outputs that are far from an order whose bits all others have, and those bits."""
        allowance, storage = self._allowance, self._storage
        if self._claim.has_whole_sums:  # Only the largest of them round, and those may be few.
            return None
        for sums in (*self._common, allowance.exact):
            expected = storage.store(sums)
            if np.count_nonzero(~same_values(self._result, expected)) > _FEW_STRAYS:
                continue
            if _distinct(expected, ~same_values(self._hardware[-1], expected)) < 2 * _TELLING:
                continue  # Any order has these bits.

            # An order that erred by half a usual last place would show it in many outputs.
            usual = np.median(finite(storage.half_place(expected) / allowance.size))
            distance = storage.distance(self._result, sums.astype(np.float64))
            is_far = distance > max(usual, allowance.floor) * allowance.size
            is_far &= allowance.excess > allowance.floor * allowance.size
            if is_far.any():
                return is_far, expected
        return None

    def other_output_rounding(self) -> str | None:
        for rounding in "even", "cut", "away":
            other = self._storage._replace(flags=conversion_flags(rounding))
            for sums in self._common:
                telling = ~same_values(self._result, self._storage.store(sums))
                is_same = same_values(self._result, other.store(sums))
                if is_same.all() and _distinct(self._result, telling) >= _TELLING:
                    return f"It has every bit of the product with output_rounding={rounding!r}."
        if self._falls_short():
            return "Its outputs lie toward zero, as they would with output_rounding='cut'."
        return None

    def _falls_short(self) -> bool:
        """Where the exact sum rounds away from zero, a kernel that cuts never follows it."""
        if self._result.itemsize >= self._claim.accumulator.dtype.itemsize:
            return False
        nearest = abs(self._nearest.astype(np.float64))
        rises = np.isfinite(nearest) & (nearest > abs(self._allowance.exact))
        if not (count := _distinct(self._allowance.exact, rises)):
            return False
        share, *usual = (
            np.mean(abs(each[rises].astype(np.float64)) < nearest[rises])
            for each in (self._result, *self._hardware)
        )
        return bool(share > max(0.5, *usual) + max(0.2, 2.5 / np.sqrt(count)))

    def other_hardware(self, tries_gpus: bool) -> str | None:
        """Another GPU is about as accurate, and so are f16 sums beside Hopper's for fp8."""
        claim, result, storage = self._claim, self._result, self._storage
        telling = ~same_values(result, self._hardware[0]) & ~same_values(result, self._nearest)
        if _distinct(result, telling) < _TELLING:
            return None
        rows, columns = (each[:_TELLING] for each in telling.nonzero())
        sample_then_all = (claim.part((), rows, columns), result[rows][:, columns]), (claim, result)

        def comes_with(**changes: Any) -> bool:
            with suppress(ValueError):  # There is no such product, or its bits are assumed.
                sums = (
                    (d, x.sums(storage.format, strict=True, **changes)) for x, d in sample_then_all
                )
                return all(same_values(d, storage.store(each)).all() for d, each in sums)
            return False

        if claim.accumulator.name == "f32" and comes_with(accumulator="f16"):
            return "It has every bit of the product with an f16 accumulator."
        others = [x.name for x in architectures() if tries_gpus and comes_with(arch=x.name)]
        return f"It has every bit of the product on {', '.join(others)}." if others else None

    # ---- In the shape of the errors ----

    def pattern(self) -> str | None:
        """The rounding of a scale or of C has one too, so the smallest errors are let be."""
        allowance = self._allowance
        if allowance.noise <= 4 * np.finfo(self._claim.wide).eps:
            return None
        errors = [allowance.errors_of(each) for each in (self._result, *self._hardware)]
        if _distinct(errors[0], errors[0] != 0) < 4 * _TELLING:
            return None
        return self._wrong_term(errors) or self._wrong_epilogue(errors)

    def _wrong_epilogue(self, errors: list[Array]) -> str | None:
        exact = self._allowance.exact
        shapes: dict[str, tuple[Array | float, int | None]] = {
            "a multiple of c": (self._claim.addend(), None),
            "a constant": (1, None),
            "a factor": (exact, None),
            "a constant for each column": (1, 0),
            "a constant for each row": (1, 1),
            "a factor for each column": (exact, 0),
            "a factor for each row": (exact, 1),
        }
        for name, (values, axis) in shapes.items():
            if np.size(exact, axis) < _TELLING:
                continue
            shape = finite(values / self._allowance.size)
            shares = ((rms(_fit(each, shape, axis)) / (rms(each) or 1)) ** 2 for each in errors)
            if next(shares) > 0.75 and max(shares) < 0.25:
                return f"Its errors are mostly {name}, and the hardware's are not."
        return None

    def _wrong_term(self, errors: list[Array]) -> str | None:
        """Fits each k's products to the errors, less the factor that cut sums give them."""
        allowance = self._allowance
        a, b = map(finite, self._claim.scaled_factors())
        weights = finite(1 / allowance.size)
        factor = finite(allowance.exact * weights)

        def along_terms(x: Array) -> Array:
            return np.asarray((a.T @ (x * weights) * b).sum(1))

        def unbiased(x: Array) -> Array:
            return np.asarray(x - _fit(x, factor, None))

        squares = ((a**2).T @ weights**2 * b**2).sum(1)
        norms = np.sqrt(squares - finite(along_terms(factor) ** 2 / (factor**2).sum()))
        # Rounding can swallow a term that is smaller than its own errors.
        noise = max(rms(unbiased(allowance.errors_of(each))) for each in allowance.sums)
        norms[~(norms > noise / 2 * np.sqrt(weights.size))] = np.inf

        rests = [unbiased(each) for each in errors]
        times = [along_terms(each) / norms**2 for each in rests]
        sigmas, *usual = (
            finite(abs(x) * norms / rms(y)) for x, y in zip(times, rests, strict=True)
        )
        is_wrong = (abs(times[0]) > 0.75) & (sigmas > max(7, 2 * np.max(usual, initial=0)))
        if not is_wrong.any():
            return None
        k = (sigmas * is_wrong).argmax()
        return (
            f"Its errors show the term at k = {k} taken {round(1 + times[0][k])} times, not once."
        )


def _distinct(values: Array, where: Array) -> int:
    """Inputs that repeat give outputs that repeat, which together tell no more than one."""
    return len(np.unique(values[where].astype(np.float64)))


def _fit(errors: Array, shape: Array, axis: int | None) -> Array:
    """The multiple of `shape` that is nearest to the errors, for each line along the axis."""
    along, squares = ((x * shape).sum(axis, keepdims=True) for x in (errors, shape))
    return np.asarray(finite(along / squares) * shape)
