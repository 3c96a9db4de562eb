"""Graphs, from ids, SciPy matrices and DGL graphs."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, readable
from ._options import choice


def read_ids(name: str, values: ArrayLike) -> Array:
    """A vector of int32 if it is that already, and otherwise of int64."""
    ids = readable(values)
    if ids.dtype.kind not in "iu" and ids.size:
        raise TypeError(f"{name} must be integers, not {ids.dtype}")
    if ids.ndim != 1:
        raise ValueError(f"{name} must be a vector, not of the shape {ids.shape}")
    return np.ascontiguousarray(ids, np.int32 if ids.dtype == np.int32 else np.int64)


def id_operand(ids: Array | None, dtype: np.dtype[Any] | None = None) -> tuple[Array, int] | None:
    """Ids as the binding takes them: with no format."""
    return None if ids is None else (np.asarray(ids, dtype), 0)


class Graph:
    """Directed edges from sources to destinations, checked and copied once.

    Make one with `from_edges`, `from_csr` or `as_graph`.
    """

    def __init__(
        self,
        num_sources: int,
        num_destinations: int,
        source_ids: Array,
        *,
        offsets: Array | None = None,
        edge_ids: Array | None = None,
        destination_ids: Array | None = None,
    ) -> None:
        arrays = offsets, source_ids, edge_ids, destination_ids
        self.num_sources = num_sources
        self.num_destinations = num_destinations
        self.num_edges = len(source_ids)
        self.id_type = np.result_type(*(ids for ids in arrays if ids is not None))
        operands = (id_operand(ids, self.id_type) for ids in arrays)
        id_bits = 8 * self.id_type.itemsize
        self._handle = _core.graph(num_sources, num_destinations, id_bits, *operands)
        self._stored_order = None if edge_ids is None else edge_ids.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy keeps each destination's edges in their order, and so gives the same bits."""
        order = self._stored_order
        sources, destinations = (ids if order is None else ids[order] for ids in self.edges())
        remake = partial(Graph, edge_ids=order, destination_ids=destinations)
        return remake, (self.num_sources, self.num_destinations, sources)

    @staticmethod
    def from_edges(
        source_ids: ArrayLike,
        destination_ids: ArrayLike,
        num_nodes: int | tuple[int, int] | None = None,
    ) -> "Graph":
        """Edge e goes from `source_ids[e]` to `destination_ids[e]`.

        `num_nodes` is by default one more than the largest id. A pair counts the sources and the
        destinations separately.
        """
        sources = read_ids("source_ids", source_ids)
        destinations = read_ids("destination_ids", destination_ids)
        if num_nodes is None:
            num_nodes = int(max(sources.max(initial=-1), destinations.max(initial=-1))) + 1
        num_sources, num_destinations = np.broadcast_to(num_nodes, 2).tolist()
        return Graph(num_sources, num_destinations, sources, destination_ids=destinations)

    @staticmethod
    def from_csr(
        offsets: ArrayLike,
        source_ids: ArrayLike,
        edge_ids: ArrayLike | None = None,
        *,
        num_sources: int | None = None,
    ) -> "Graph":
        """Destination v has the edges from `source_ids[offsets[v]:offsets[v + 1]]`.

        By default the edges are numbered in that order, and there are as many sources as
        destinations.
        """
        starts = read_ids("offsets", offsets)
        if not len(starts):
            raise ValueError("offsets is empty, but must begin with 0")
        return Graph(
            len(starts) - 1 if num_sources is None else num_sources,
            len(starts) - 1,
            read_ids("source_ids", source_ids),
            offsets=starts,
            edge_ids=None if edge_ids is None else read_ids("edge_ids", edge_ids),
        )

    def edges(self) -> tuple[Array, Array]:
        """The source and the destination of each edge, by its id."""
        sources, destinations = np.empty((2, self.num_edges), self.id_type)
        _core.graph_edges(self._handle, id_operand(sources), id_operand(destinations))
        return sources, destinations

    @cached_property
    def in_degrees(self) -> Array:
        """The number of edges of each destination."""
        degrees = np.bincount(self.edges()[1], minlength=self.num_destinations)
        degrees.flags.writeable = False
        return degrees

    @cached_property
    def reversed(self) -> "Graph":
        """The same edges with the same ids, each turned around."""
        sources, destinations = self.edges()
        return Graph.from_edges(destinations, sources, (self.num_destinations, self.num_sources))

    def __repr__(self) -> str:
        return (
            f"<Graph of {self.num_edges} edges from {self.num_sources} sources "
            f"to {self.num_destinations} destinations>"
        )


def as_graph(graph: object) -> Graph:
    """Takes a `Graph`, a DGL graph or block with one edge type, or a SciPy CSR, CSC or COO matrix.

    A matrix has an edge from j to i for each stored element (i, j), numbered as in its `data`, so
    that `gspmm(matrix, "mul", "sum", x, matrix.data)` is `matrix @ x`.
    """
    if isinstance(graph, Graph):
        return graph
    if hasattr(graph, "canonical_etypes"):
        return _from_dgl(graph)
    if hasattr(graph, "tocoo"):
        return _from_scipy(graph)
    raise TypeError(f"expected a Graph, a DGL graph or a SciPy matrix, not {type(graph).__name__}")


def _from_dgl(graph: Any) -> Graph:
    if len(graph.canonical_etypes) != 1:
        raise ValueError("the DGL graph has several edge types; pass one, as graph[edge_type]")
    source_type, _, destination_type = graph.canonical_etypes[0]
    counts = graph.num_src_nodes(source_type), graph.num_dst_nodes(destination_type)
    return from_dgl_edges(graph.edges(form="all", order=None), counts)


def from_dgl_edges(listed: Iterable[ArrayLike], counts: tuple[int, int]) -> Graph:
    """Each sparse format lists edges in its own order, and only COO can be asked for the ids'."""
    sources, destinations, ids = map(readable, listed)
    if len(ids):  # A compressed format may have none, and then numbers its edges as they lie.
        by_id = np.argsort(ids, kind="stable")
        sources, destinations = sources[by_id], destinations[by_id]
    return Graph.from_edges(sources, destinations, counts)


def _from_scipy(matrix: Any) -> Graph:
    rows, columns = matrix.shape
    if matrix.format == "csr":
        return Graph.from_csr(matrix.indptr, matrix.indices, num_sources=columns)
    if matrix.format == "csc":
        return Graph.from_csr(matrix.indptr, matrix.indices, num_sources=rows).reversed
    if matrix.format == "coo":
        return Graph.from_edges(matrix.col, matrix.row, (columns, rows))
    raise TypeError(f"a {matrix.format} matrix's data is not a value for each edge; use tocsr()")


def means_all(eids: object) -> bool:
    """Whether it is `dgl.ALL`, which DGL passes where we would pass None."""
    return isinstance(eids, str) and eids == "__ALL__"


def softmax_graph(graph: Graph, eids: ArrayLike | None, norm_by: str) -> Graph:
    """The graph in which the edges that `edge_softmax` weighs together share a destination."""
    if eids is not None and not means_all(eids):
        kept = read_ids("eids", eids)
        if np.any((kept < 0) | (kept >= graph.num_edges)):
            raise ValueError(f"eids must be at least 0 and below {graph.num_edges}")
        sources, destinations = graph.edges()
        counts = graph.num_sources, graph.num_destinations
        graph = Graph.from_edges(sources[kept], destinations[kept], counts)
    return graph.reversed if choice("norm_by", norm_by, ("dst", "src")) else graph


def segment_graph(lengths: ArrayLike, shape: tuple[int, ...]) -> Graph:
    """An edge from each row of an array of this shape to its segment."""
    sizes = read_ids("lengths", lengths)
    if not shape:
        raise ValueError("values needs an axis of rows")
    if np.any((sizes < 0) | (sizes > shape[0])):
        raise ValueError(f"lengths must be at least 0 and at most {shape[0]}")
    if sizes.sum() != shape[0]:
        raise ValueError(f"the lengths add up to {sizes.sum()}, but values has {shape[0]} rows")
    return Graph.from_csr(np.append(0, sizes.cumsum()), np.arange(shape[0]), num_sources=shape[0])
