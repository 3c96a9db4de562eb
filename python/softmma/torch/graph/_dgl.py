"""The functions that `dgl.ops` calls in DGL's backend, with their arguments there.

A graph comes as DGL's index of it, in which types of nodes and of edges are numbers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..._graph import Graph, from_dgl_edges, means_all
from . import _messages, _relations


def _graph_of(index: Any, edge_type: int = 0) -> Graph:
    """The index's own cache lasts as long as its edges do, and is not pickled."""
    key = "softmma", edge_type
    if key not in index._cache:
        counts = tuple(map(index.num_nodes, index.metagraph.find_edge(edge_type)))
        index._cache[key] = from_dgl_edges(index.edges(edge_type), counts)
    graph: Graph = index._cache[key]
    return graph


def _relations_of(index: Any) -> list[tuple[Graph, dict[str, int]]]:
    """For each type of edge, its graph, and the type that each target stands for."""
    relations = []
    for edge_type in range(index.number_of_etypes()):
        source, destination = index.metagraph.find_edge(edge_type)
        relations.append(
            (_graph_of(index, edge_type), {"u": source, "v": destination, "e": edge_type})
        )
    return relations


def gspmm(index: Any, op: str, reducer: str, lhs: Tensor | None, rhs: Tensor | None) -> Tensor:
    """Where a graph has no edges at all, DGL's maxima are 0, and `multi_update_all` adds them."""
    graph = _graph_of(index)
    reduce = _messages.gspmm if graph.num_edges else _messages.update_all
    return reduce(graph, op, reducer, lhs, rhs)


def gspmm_hetero(
    index: Any, op: str, reducer: str, lhs_count: int, *features: Tensor | None
) -> tuple[Tensor, ...]:
    lhs, rhs = features[:lhs_count], features[lhs_count:]
    received: list[list[Tensor]] = [[] for _ in range(index.number_of_ntypes())]
    for graph, types in _relations_of(index):
        result = _messages.gspmm(graph, op, reducer, lhs[types["u"]], rhs[types["e"]])
        received[types["v"]].append(result)
    return tuple(_merged(results, reducer) for results in received)


def _merged(results: Sequence[Tensor], reducer: str) -> Tensor:
    if not results:
        return torch.empty(0)
    stacked = torch.stack(results)
    return stacked.sum(0) if reducer == "sum" else getattr(stacked, reducer)(0).values


def gsddmm(index: Any, *arguments: Any) -> Tensor:
    return _messages.gsddmm(_graph_of(index), *arguments)


def gsddmm_hetero(
    index: Any, op: str, lhs_count: int, lhs_target: str, rhs_target: str, *features: Tensor | None
) -> tuple[Tensor, ...]:
    lhs, rhs = features[:lhs_count], features[lhs_count:]
    results = []
    for graph, types in _relations_of(index):
        x = None if op == "copy_rhs" else lhs[types[lhs_target]]
        y = None if op == "copy_lhs" else rhs[types[rhs_target]]
        results.append(_messages.gsddmm(graph, op, x, y, lhs_target, rhs_target))
    return tuple(results)


def edge_softmax(index: Any, logits: Tensor, eids: Any, norm_by: str) -> Tensor:
    return _messages.edge_softmax(_graph_of(index), logits, eids, norm_by)


def edge_softmax_hetero(index: Any, eids: Any, norm_by: str, *logits: Tensor) -> tuple[Tensor, ...]:
    """A node's edges of all types are weighed together, as one graph's."""
    if not means_all(eids):
        raise ValueError("edge_softmax takes eids only on a graph with one edge type")
    first_ids = np.cumsum([0, *map(index.num_nodes, range(index.number_of_ntypes()))])
    ends = [
        np.add(graph.edges(), first_ids[[types["u"], types["v"]], None])
        for graph, types in _relations_of(index)
    ]
    sources, destinations = np.concatenate(ends, axis=1)
    whole = Graph.from_edges(sources, destinations, first_ids[-1])
    weights = _messages.edge_softmax(whole, torch.cat(logits), None, norm_by)
    return tuple(each.clone() for each in weights.split([each.shape[1] for each in ends]))


def segment_reduce(reducer: str, values: Tensor, offsets: Tensor) -> Tensor:
    return _messages.segment_reduce(offsets.diff(), values, reducer)


def segment_mm(a: Tensor, b: Tensor, lengths: Tensor) -> Tensor:
    return _relations.segment_mm(*_autocast(a, b), lengths)


def gather_mm(
    a: Tensor, b: Tensor, rows: Tensor | None = None, relation_ids: Tensor | None = None
) -> Tensor:
    ids = np.arange(len(b)) if relation_ids is None else relation_ids
    return _relations.gather_mm(*_autocast(a if rows is None else a[rows], b), ids)


def _autocast(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """DGL's own products are PyTorch's, which obey autocast. It leaves float64 alone."""
    # No public way to ask is both in the PyTorch that DGL needs and undeprecated in today's.
    is_off = torch._C._dispatch_tls_is_dispatch_key_excluded(torch._C.DispatchKey.AutocastCPU)
    if is_off or a.dtype == torch.float64:
        return a, b
    dtype = torch.autocast("cpu").fast_dtype
    return a.to(dtype), b.to(dtype)
