"""Computes on any CPU the bits that a GPU's matrix cores compute.

`softmma.graph` has the graph operators, and `softmma.testing` an assertion for kernels' tests.
`softmma.torch` needs PyTorch, and `softmma.triton` Triton too. Each is loaded on first use.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._arithmetic import Arithmetic
from ._catalogue import (
    Architecture,
    Instruction,
    Layout,
    architecture,
    architectures,
    default_instruction,
    instruction,
    instructions,
    layout,
)
from ._conversions import convert
from ._core import UnsupportedError
from ._core import version as __version__
from ._matmul import matmul
from ._mismatches import Comparison, Identification, Report, compare, explain, identify
from ._sparse import prune
from ._warnings import AssumedWarning, RangeWarning

__all__ = [
    "Architecture",
    "Arithmetic",
    "AssumedWarning",
    "Comparison",
    "Identification",
    "Instruction",
    "Layout",
    "RangeWarning",
    "Report",
    "UnsupportedError",
    "__version__",
    "architecture",
    "architectures",
    "compare",
    "convert",
    "default_instruction",
    "explain",
    "identify",
    "instruction",
    "instructions",
    "layout",
    "matmul",
    "prune",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        if name in ("graph", "testing", "torch", "triton"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
