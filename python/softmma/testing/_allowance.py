"""How far a result may be from the exact product, whatever its order of summation."""

import numpy as np

from .._arrays import Array
from ._claim import LONGEST_TILE, Claim
from ._storage import Storage, same_values


class Allowance:
    """Holds one matrix of a result against the hardware's own sums, over k in several orders.

    Errors are taken relative to the size of an output's partial sums, which is what sets them.
    """

    def __init__(self, claim: Claim, storage: Storage, result: Array) -> None:
        self._storage, self._k = storage, claim.k
        a, b = claim.scaled_factors()
        addend, terms, wide = claim.addend(), _norms_of_terms(a, b), np.finfo(claim.wide)
        self.exact = a @ b + addend
        self._size = np.hypot(terms, addend) + abs(self.exact) + float(wide.smallest_normal)
        self._typical_term = _rms((terms / self._size)[terms > 0]) / np.sqrt(max(claim.k, 1))

        # A small result needs more orders to show what rounding can do.
        rng, shuffles = np.random.default_rng(0), int(np.clip(256 // result.size, 1, 16))
        self.sums = [claim.sums(storage.format)]
        self.sums += (claim.shuffled(rng).sums(storage.format) for _ in range(shuffles))
        errors = _finite((np.array(self.sums, np.float64) - self.exact) / self._size)
        worst = abs(errors).max(0)

        # The longest chain there is, of single multiply-adds, stays within the floor.
        floor = float(wide.eps) * (4 + 2 * np.sqrt(claim.k))
        if claim.outer_scales is not None:  # `sums` could not store its chains.
            floor += 2 * float(storage.limits.eps) * np.sqrt(claim.stored_chains)
        level = max(floor, 4 * np.ptp(errors, axis=0).max(), 8 * np.median(abs(errors[0])))
        # An error that every order has, as from a flushed input, excuses its own output alone.
        self.radius = _finite((level + 3 * worst) * self._size)
        self.excess = self._excess_of(result)
        self.is_beyond = self.excess > self.radius

        # Errors that are each within their radius can still be too large together.
        is_usual = worst <= level
        self.noise = _rms((self.excess / self._size)[is_usual])
        self.usual_noise = max(_rms(each[is_usual]) for each in errors)
        self._most_noise = (3 + 8 / np.sqrt(result.size)) * self.usual_noise + floor / 4

    @property
    def is_too_noisy(self) -> bool:
        return bool(self.noise > self._most_noise)

    @property
    def could_hide_a_term(self) -> bool:
        """Whether one that was lost would be allowed, and the errors are large enough for that."""
        return bool(0 < self._typical_term < min(self._most_noise, 3 * self.noise))

    @property
    def fits_stored_sums(self) -> bool:
        """Whether a split of K that keeps its sums in a 16-bit result could have these errors."""
        if self._storage.format.dtype.itemsize != 2:
            return False
        most = float(self._storage.limits.eps) * (1 + np.sqrt(self._k / LONGEST_TILE))
        are_many = np.count_nonzero(self.excess) > self.excess.size / 200
        return bool(are_many and not (self.excess > most * self._size + self.radius).any())

    def fits_late_c(self, result: Array, addend: Array) -> bool:
        """Whether it is right for a kernel that rounds to 16 bits, adds C and rounds again."""
        store = self._storage.store
        if self._storage.format.dtype.itemsize != 2 or not addend.any():
            return False
        low, high = (
            store(store(self.exact - addend + error).astype(np.float64) + addend)
            for error in (-self.radius, self.radius)
        )
        return bool((((low <= result) & (result <= high)) | same_values(result, low)).all())

    def _excess_of(self, result: Array) -> Array:
        """Each output's error, less what storing it accounts for."""
        storage = self._storage
        excess = storage.distance(result, self.exact)
        finite = np.isfinite(self.exact) & np.isfinite(result)
        if finite.all():
            return excess
        overflows = abs(self.exact) + self.radius > float(storage.limits.max)
        reached = np.where(overflows, np.copysign(np.inf, self.exact), self.exact)
        is_due = [same_values(result, storage.store(each)) for each in (reached, *self.sums)]
        return np.where(finite, excess, np.where(np.any(is_due, 0), 0, np.inf))


def _norms_of_terms(a: Array, b: Array) -> Array:
    """Each line is brought near 1 first, so that the squares of f64 values stay in range."""
    a_unit, b_unit = (
        abs(x).max(axis, keepdims=True, initial=np.finfo(x.dtype).tiny)
        for x, axis in ((a, 1), (b, 0))
    )
    return np.asarray(np.sqrt((a / a_unit) ** 2 @ (b / b_unit) ** 2) * a_unit * b_unit)


def _finite(x: Array) -> Array:
    return np.where(np.isfinite(x), x, 0)


def _rms(x: Array) -> float:
    return float(np.sqrt(np.square(_finite(x)).sum() / max(x.size, 1)))
