"""How far a result may be from the exact product, whatever its order of summation."""

import numpy as np

from .._arrays import Array
from .._matmul import matmul
from .._sparse import prune
from ._claim import LONGEST_TILE, Claim
from ._storage import Storage, same_values


class Allowance:
    """Holds one matrix of a result against the hardware's own sums, over k in several orders.

    Errors are taken relative to the size of an output's partial sums, which is what sets them.
    """

    def __init__(self, claim: Claim, storage: Storage, result: Array, sums: Array) -> None:
        """`sums` are the hardware's, in the claim's own order."""
        self._storage, self._k = storage, claim.k
        # A small result needs more orders to show what rounding can do.
        rng, shuffles = np.random.default_rng(0), int(np.clip(256 // result.size, 1, 16))
        self.sums = [sums, *(claim.shuffled(rng).sums(storage.format) for _ in range(shuffles))]

        # A kernel may flush its inputs as the hardware does, or keep them. Neither is rounding.
        exact = claim.exact_sums()
        as_read = _exact_if_flushed(claim, storage, sums)
        readings = [exact] if as_read is None else [as_read, exact]
        self.exact = min(readings, key=lambda each: storage.misfit(result, each))

        terms, least = _norms_of_terms(*claim.scaled_factors()), np.finfo(claim.wide).tiny
        self.size = np.hypot(terms, claim.addend()) + abs(exact) + float(least)
        self._typical_term = rms((terms / self.size)[terms > 0]) / np.sqrt(max(claim.k, 1))
        errors = finite((np.array(self.sums, np.float64) - readings[0]) / self.size)
        worst = abs(errors).max(0)

        self.floor = _floor(claim, storage)
        level = max(self.floor, 4 * np.ptp(errors, axis=0).max(), 8 * np.median(abs(errors[0])))
        # An error that every order has, as from a product that underflows, excuses its own output.
        self.radius = finite((level + 3 * worst) * self.size)
        self.excess = self._excess_of(result)
        self.is_beyond = self.excess > self.radius

        # Errors that are each within their radius can still be too large together.
        is_usual = worst <= level
        self.noise = rms((self.excess / self.size)[is_usual])
        self.usual_noise = max(rms(each[is_usual]) for each in errors)
        self._most_noise = (3 + 8 / np.sqrt(result.size)) * self.usual_noise + self.floor / 4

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
        return bool(are_many and not (self.excess > most * self.size + self.radius).any())

    def errors_of(self, values: Array) -> Array:
        return finite((values.astype(np.float64) - self.exact) / self.size)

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
        if not self.floor:  # Even a tie has one right value, where the hardware's sums are exact.
            is_known = (self.radius == 0) & (abs(self.exact) <= float(storage.limits.max))
            is_other = is_known & (result != storage.store(self.exact))
            excess[is_other] = abs(result.astype(np.float64) - self.exact)[is_other]
        are_finite = np.isfinite(self.exact) & np.isfinite(result)
        if are_finite.all():
            return excess
        overflows = abs(self.exact) + self.radius > float(storage.limits.max)
        reached = np.where(overflows, np.copysign(np.inf, self.exact), self.exact)
        is_due = [same_values(result, storage.store(each)) for each in (reached, *self.sums)]
        return np.where(are_finite, excess, np.where(np.any(is_due, 0), 0, np.inf))


def _exact_if_flushed(claim: Claim, storage: Storage, sums: Array) -> Array | None:
    """The exact product without subnormal inputs, if the hardware's sums owe them nothing."""
    flushed = claim.flushed()
    if flushed and same_values(flushed.sums(storage.format), sums).all():
        return flushed.exact_sums()
    return None


def _floor(claim: Claim, storage: Storage) -> float:
    """What is allowed however good the hardware is: the errors of a chain of single multiply-adds,
    which is the longest there is, and of an epilogue."""
    if claim.has_whole_sums and _adds_whole_numbers_exactly(claim):
        roundings = 4 if claim.epilogue_rounds else 0
    else:
        roundings = 4 + 2 * np.sqrt(claim.k)
    floor = float(np.finfo(claim.wide).eps) * roundings
    if claim.outer_scales is not None:  # `sums` could not store its chains.
        floor += 2 * float(storage.limits.eps) * np.sqrt(claim.stored_chains)
    return float(floor)


def _adds_whole_numbers_exactly(claim: Claim) -> bool:
    """RDNA3 does not, and on sparse data a few orders may not show that."""
    if claim.accumulator.name == "i32":
        return True
    a, b = np.random.default_rng(0).integers(-2, 3, (2, 32, 32)).astype(np.float32)
    a = prune(a)
    hardware = "arch", "arithmetic", "instruction", "type_a", "type_b", "accumulator", "sparse"
    keywords = {key: claim.keywords[key] for key in hardware if key in claim.keywords}
    return np.array_equal(matmul(a, b, **keywords), a @ b)


def _norms_of_terms(a: Array, b: Array) -> Array:
    """Each line is brought near 1 first, so that the squares of f64 values stay in range."""
    a_unit, b_unit = (
        abs(x).max(axis, keepdims=True, initial=np.finfo(x.dtype).tiny)
        for x, axis in ((a, 1), (b, 0))
    )
    return np.asarray(np.sqrt((a / a_unit) ** 2 @ (b / b_unit) ** 2) * a_unit * b_unit)


def finite(x: Array) -> Array:
    """With 0 for NaNs and infinities."""
    return np.where(np.isfinite(x), x, 0)


def rms(x: Array) -> float:
    return float(np.sqrt(np.square(finite(x)).sum() / max(x.size, 1)))
