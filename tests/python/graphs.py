"""Graphs and features for the tests of the graph operators."""

import sys
from types import ModuleType

import numpy as np
import pytest

SOURCES, DESTINATIONS, EDGES = 60, 80, 700

# The features of lhs and rhs.
SHAPES = [
    ((), ()),
    ((37,), (37,)),
    ((165,), ()),
    ((1,), (5,)),
    ((3, 20), (3, 1)),
    ((4, 1, 3), (2, 3)),
    ((2, 1), (1, 3)),
]
DOT_SHAPES = [((), ()), ((37,), (37,)), ((3, 16), (16,)), ((2, 1, 5), (3, 5))]
OPS = ["copy_lhs", "copy_rhs", "add", "sub", "mul", "div"]


def make_edges(rng, kind, sources=SOURCES, destinations=DESTINATIONS, edges=EDGES):
    """With parallel edges, and a last destination that has none."""
    skew = {"random": 1, "power-law": 6}[kind]
    ends = rng.random((2, edges)) ** skew * [[sources], [destinations - 1]]
    return tuple(ends.astype(np.int64))


def features(rng, rows, shape, dtype):
    """Far enough from zero to divide by."""
    size = (rows, *shape)
    return (rng.uniform(0.25, 2, size) * rng.choice([-1, 1], size)).astype(dtype)


def import_dgl():
    """Without its data loader, which is built for a few old versions of PyTorch, DGL takes any."""
    sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))
    return pytest.importorskip("dgl")
