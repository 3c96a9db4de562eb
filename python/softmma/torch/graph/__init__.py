"""`softmma.graph`'s operators on CPU tensors, with autograd, and a way to run DGL on them."""

from ._messages import edge_softmax, gsddmm, gspmm, segment_reduce, update_all
from ._relations import gather_mm, segment_mm
from ._route import Route, route_dgl

__all__ = [
    "Route",
    "edge_softmax",
    "gather_mm",
    "gsddmm",
    "gspmm",
    "route_dgl",
    "segment_mm",
    "segment_reduce",
    "update_all",
]
