"""The last rounding: from a kernel's sums to the result's format."""

from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from .._arrays import Array
from .._conversions import conversion_flags, converted
from .._formats import Format


class Storage(NamedTuple):
    """How sums become the result."""

    format: Format
    flags: int  # of their conversion

    @property
    def holds_integers(self) -> bool:
        return self.format.dtype.kind in "iu"

    @property
    def limits(self) -> Any:
        return ml_dtypes.finfo(self.format.dtype)  # type: ignore[no-untyped-call]

    def store(self, sums: Array) -> Array:
        if sums.dtype == self.format.dtype:
            return sums
        return converted(sums, self.format, self.flags)

    def half_place(self, result: Array) -> Array:
        """Half of each value's last place."""
        normal = np.maximum(abs(result.astype(np.float64)), float(self.limits.smallest_normal))
        return np.asarray(np.ldexp(0.25, np.frexp(normal)[1] - self.limits.nmant))

    def distance(self, result: Array, values: Array) -> Array:
        """From each value to the nearest that would be stored as the result, or saturate to it."""
        limits, d, half_place = self.limits, result.astype(np.float64), self.half_place(result)
        if self.flags == conversion_flags("cut"):
            d += np.copysign(half_place, d)
        beyond = abs(d - values.clip(float(limits.min), float(limits.max))) - half_place
        return np.asarray(np.maximum(beyond, 0))

    def misfit(self, result: Array, values: Array) -> float:
        """A measure by which to choose among readings of the inputs."""
        return float(np.nansum(self.distance(result, values), where=np.isfinite(result)))


def same_values(x: Array, y: Array) -> Array:
    """For each output, whether its bits are equal. All NaNs count as one."""
    bits = f"u{x.itemsize}"
    return np.asarray((x.view(bits) == y.view(bits)) | ((x != x) & (y != y)))
