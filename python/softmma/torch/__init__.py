"""PyTorch's matrix products as a GPU's matrix cores compute them, on CPU tensors."""

from . import graph
from ._block import AdaptedWarning, NotEmulatedWarning
from ._emulate import emulate
from ._report import Report

__all__ = ["AdaptedWarning", "NotEmulatedWarning", "Report", "emulate", "graph"]
