"""What ran where."""

from collections import Counter
from dataclasses import dataclass, field

from .._catalogue import Instruction


@dataclass
class Report:
    """Calls of PyTorch's operators and of Triton's kernels inside `emulate`, by their names."""

    arch: str
    """Or the word "arithmetic", if one was given."""

    emulated: Counter[str] = field(default_factory=Counter)
    """Matrix products that the emulator computed, and kernels that ran a matrix instruction."""

    not_emulated: Counter[str] = field(default_factory=Counter)
    """Operators that hold products, but that PyTorch's own code computed."""

    other: Counter[str] = field(default_factory=Counter)
    """Everything else: PyTorch's own code, and the other kernels."""

    instructions: set[Instruction] = field(default_factory=set)
    """Those that the emulated products chained."""

    arithmetics: set[str] = field(default_factory=set)
    """The names of the arithmetics that they chained instead: a given one, or "fma_f32"."""

    adapted: set[str] = field(default_factory=set)
    """How calls were changed that the GPU's own PyTorch would refuse, as for their fp8 type."""

    kernels: Counter[str] = field(default_factory=Counter)
    """Triton's kernels that ran on the executor. Each is also in `emulated` or in `other`."""

    def __str__(self) -> str:
        instructions = sorted(f"{each.name} ({each.evidence})" for each in self.instructions)
        instructions += sorted(self.arithmetics)
        lines = [
            f"{self.arch}: {', '.join(instructions) or 'no instructions'}",
            f"products emulated:        {_itemised(self.emulated)}",
            f"products left to PyTorch: {_itemised(self.not_emulated)}",
            f"other operators:          {self.other.total()}",
        ]
        if self.kernels:
            lines.append(f"Triton kernels:           {_itemised(self.kernels)}")
        return "\n  ".join([*lines, *(f"adapted: {each}" for each in sorted(self.adapted))])


def _itemised(counts: Counter[str]) -> str:
    items = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    return f"{counts.total()} ({items})" if counts else "0"
