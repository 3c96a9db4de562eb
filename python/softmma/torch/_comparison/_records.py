"""What a comparison finds, as plain records."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal


@dataclass
class Difference:
    """How some values differ from the baseline's. Zeros of either sign are equal, as are NaNs."""

    values: int = 0
    differing: int = 0

    nonfinite: int = 0
    """Those that differ and are infinite or NaN on either side. The sizes below leave them out."""

    rms: float = 0.0
    largest: float = 0.0

    relative: float = 0.0
    """`rms` over the baseline's own rms; 1 if that is 0 and `rms` is not."""

    integers: int = 0
    """Those that differ and are integers or booleans. The sizes leave them out too."""

    @property
    def severity(self) -> tuple[bool, float, int]:
        return self.nonfinite > 0, self.relative, self.differing


@dataclass
class OutOfRange:
    """Values that products lose at the ends of their formats."""

    flushed_inputs: int = 0
    """Subnormal factors that the GPU reads as zero."""

    flushed_outputs: int = 0
    """Subnormal sums that it writes as zero."""

    overflows: int = 0
    """Infinities and NaNs that come of finite inputs."""

    def __add__(self, other: "OutOfRange") -> "OutOfRange":
        return OutOfRange(**{key: count + vars(other)[key] for key, count in vars(self).items()})

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Cause(StrEnum):
    """Why a layer differs by more than the usual rounding of its sums."""

    FACTORS = "factors"  # They are rounded to another format, or in another way.
    FLUSHING = "flushing"  # One GPU takes subnormals for zero.
    SUMS = "sums"  # They keep other bits.
    FUSING = "fusing"  # The GPUs' kernels round in other places, such as before a bias.


@dataclass
class Layer:
    """One call of a module. Its dicts are by GPU, and have the noise floor too."""

    name: str
    type: str
    depth: int  # 0 for the model itself

    call: int = 0
    """How many calls of this module returned before this one."""

    difference: dict[str, Difference] = field(default_factory=dict)
    """In its outputs, with all that came before. A GPU that made no such call is absent."""

    added: dict[str, Difference] = field(default_factory=dict)
    """In its own products, given the baseline's inputs; of several, the one that differs most."""

    unusual: dict[str, Cause] = field(default_factory=dict)
    """The GPUs on which it differs by more than the usual rounding of sums, and why."""

    out_of_range: dict[str, OutOfRange] = field(default_factory=dict)
    """In its own products, on those GPUs that lose any value. The baseline may be one."""

    @property
    def title(self) -> str:
        return f"{self.name}#{self.call}" if self.call else self.name

    @property
    def flushed_on(self) -> list[str]:
        return [k for k, x in self.out_of_range.items() if x.flushed_inputs or x.flushed_outputs]

    def differs_on(self, label: str) -> bool:
        return label in self.difference and self.difference[label].differing > 0

    def adds_on(self, label: str) -> bool:
        return label in self.added and self.added[label].differing > 0


@dataclass
class Output:
    """One of the things that the model returns."""

    name: str
    values: int

    nonfinite: int
    """The baseline's infinities and NaNs."""

    rows: int
    """How many rows of class scores it has; 0 if it is something else."""

    difference: dict[str, Difference] = field(default_factory=dict)
    """By GPU and by each kernel tried for a floor. One on which it has another shape is absent."""

    top1_changed: dict[str, int] = field(default_factory=dict)
    """The rows whose highest score is another class's."""


Verdict = Literal["equal", "noise", "larger", "unknown"]


@dataclass
class Finding:
    """The answer for one GPU."""

    verdict: Verdict
    """Whether the final outputs are "equal", differ by no more than a change of kernel ("noise"),
    or by more ("larger"). It is "unknown" if the runs do not tell."""

    summary: str
    """The verdict in words, with any reason to doubt it."""

    details: list[str]

    first: str | None
    """The first layer whose outputs differ."""

    adds_most: list[str]
    """Up to five layers, by what they add when given the baseline's inputs."""

    unusual: list[str]
    """The layers that differ by more than the usual rounding of sums, the most first."""

    out_of_range: OutOfRange

    not_emulated: dict[str, int]
    """The operators that PyTorch's own code computed, here or on the baseline."""

    assumed: list[str]
    """The instructions whose low bits are a guess, here or on the baseline."""
