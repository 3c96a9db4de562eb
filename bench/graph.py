"""Times the graph operators against DGL's, in turn in one process, after comparing their results.

docs/graph.md says how to install DGL. Both libraries get the same number of threads.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dgl
import numpy as np
import torch

import softmma.graph

EDGES, FEATURES, RELATIONS, HEADS = 1_000_000, 128, 16, 8

# A name, softmma's call and DGL's.
Case = tuple[str, Callable[..., Any], Callable[[], Any]]


def make_graph(nodes: int, skew: float) -> Any:
    """With a skew over 1, both kinds of degree follow a power law."""
    rng = np.random.default_rng(0)
    ends = rng.permutation(nodes)[(rng.random((2, EDGES)) ** skew * nodes).astype(np.int64)]
    return dgl.graph(tuple(ends), num_nodes=nodes)


def graph_cases(title: str, theirs: Any, every_operator: bool) -> Iterator[Case]:
    ours = softmma.graph.as_graph(theirs)
    x, weights = torch.randn(ours.num_sources, FEATURES), torch.randn(EDGES, 1)
    calls: list[tuple[str, str, tuple[object, ...]]] = [
        ("gspmm sum", "gspmm", ("copy_lhs", "sum", x, None)),
        ("gspmm weighted sum", "gspmm", ("mul", "sum", x, weights)),
        ("gspmm max", "gspmm", ("copy_lhs", "max", x, None)),
        ("gsddmm dot", "gsddmm", ("dot", x, x)),
        (f"edge_softmax of {HEADS}", "edge_softmax", (torch.randn(EDGES, HEADS),)),
    ]
    for name, operator, arguments in calls if every_operator else calls[:1]:
        yield (
            f"{name}, {title}",
            partial(getattr(softmma.graph, operator), ours, *arguments),
            partial(getattr(dgl.ops, operator), theirs, *arguments),
        )


def product_cases() -> Iterator[Case]:
    a, b = torch.randn(EDGES, FEATURES), torch.randn(RELATIONS, FEATURES, FEATURES)
    ids = torch.randint(RELATIONS, (EDGES,))
    yield (
        f"gather_mm native, {RELATIONS} relations",
        partial(softmma.graph.gather_mm, a, b, ids),
        partial(dgl.ops.gather_mm, a, b, idx_b=ids),
    )
    yield (
        f"segment_mm native, {RELATIONS} relations",
        partial(softmma.graph.segment_mm, a, b, ids.bincount()),
        partial(dgl.ops.segment_mm, a, b, ids.bincount()),
    )


def cases() -> Iterator[Case]:
    yield from graph_cases("100,000 nodes", make_graph(100_000, 1), True)
    yield from graph_cases("100,000 nodes, power law", make_graph(100_000, 3), False)
    yield from graph_cases("5,000 nodes", make_graph(5_000, 1), False)
    yield from product_cases()


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--runs", type=int, default=5, help="the best of this many counts")
    parser.add_argument("--only", default="", help="a part of the names of the cases to time")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    dgl.utils.set_num_threads(options.threads)

    print(f"DGL {dgl.__version__}, libxsmm {'on' if dgl.is_libxsmm_enabled() else 'off'}")
    print(f"{EDGES:,} edges, {FEATURES} f32 features, threads: {options.threads}")
    print(f"{'':42}{'softmma ms':>11}{'DGL ms':>9}{'ratio':>7}")
    for name, ours, theirs in cases():
        if options.only not in name:
            continue
        ours = partial(ours, threads=options.threads)
        if not torch.allclose(torch.from_numpy(ours()), theirs(), rtol=1e-3, atol=1e-2):
            raise SystemExit(f"{name}: the results differ")
        times = [(milliseconds(ours), milliseconds(theirs)) for _ in range(options.runs)]
        our_time, their_time = np.min(times, axis=0)
        print(f"{name:42}{our_time:11.1f}{their_time:9.1f}{their_time / our_time:7.2f}", flush=True)


if __name__ == "__main__":
    main()
