"""PyTorch's matrix products as a GPU's matrix cores compute them, on CPU tensors."""

from . import graph
from ._block import AdaptedWarning, NotEmulatedWarning
from ._comparison import ModelComparison, compare
from ._emulate import emulate
from ._report import Report

__all__ = [
    "AdaptedWarning",
    "ModelComparison",
    "NotEmulatedWarning",
    "Report",
    "compare",
    "emulate",
    "graph",
]
