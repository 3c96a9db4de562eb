"""PyTorch's matrix products as a GPU's matrix cores compute them, on CPU tensors."""

from . import graph
from ._emulate import emulate
from ._report import Report

__all__ = ["Report", "emulate", "graph"]
