"""Puts softmma's operators in the place of DGL's, and takes them out again."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from typing import Any, Self

from .._uncompiled import uncompiled
from . import _dgl

# The names by which `dgl.ops` reaches its backend. Replacing these, and not the public ones, also
# reaches code that has imported an operator already, as DGL's own layers have.
_STAND_INS: dict[tuple[str, str], Callable[..., Any]] = {
    ("dgl.ops.spmm", "gspmm_internal"): _dgl.gspmm,
    ("dgl.ops.spmm", "gspmm_internal_hetero"): _dgl.gspmm_hetero,
    ("dgl.ops.sddmm", "gsddmm_internal"): _dgl.gsddmm,
    ("dgl.ops.sddmm", "gsddmm_internal_hetero"): _dgl.gsddmm_hetero,
    ("dgl.ops.edge_softmax", "edge_softmax_internal"): _dgl.edge_softmax,
    ("dgl.ops.edge_softmax", "edge_softmax_hetero_internal"): _dgl.edge_softmax_hetero,
    ("dgl.backend", "segment_reduce"): _dgl.segment_reduce,
    ("dgl.backend", "segment_mm"): _dgl.segment_mm,
    ("dgl.backend", "gather_mm"): _dgl.gather_mm,
}

_lock = threading.Lock()
_open_routes: list["Route"] = []
_replacements = ExitStack()


class Route:
    """What `route_dgl` returns. Leaving it as a `with` block undoes it."""

    def __init__(self) -> None:
        self.calls: Counter[str] = Counter()
        """DGL's calls that softmma has computed, by operator. Backward passes are not counted."""

    def undo(self) -> None:
        """Gives DGL its own operators back, unless another route is still open."""
        with _lock:
            if self in _open_routes:
                _open_routes.remove(self)
            if not _open_routes:
                _replacements.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def route_dgl() -> Route:
    """From now on softmma computes `dgl.ops` and its gradients, on every thread.

    That takes in `update_all`, `apply_edges`, the readouts and DGL's layers. Use it in a `with`
    statement, or call `undo` on the result.
    """
    route = Route()
    with _lock:
        if not _open_routes:
            _replace_operators()
        _open_routes.append(route)
    return route


def _replace_operators() -> None:
    # All are looked up first, so that a DGL which lacks one is left whole.
    originals = {place: getattr(import_module(place[0]), place[1]) for place in _STAND_INS}
    for (module, name), original in originals.items():
        _replacements.callback(setattr, import_module(module), name, original)
        setattr(import_module(module), name, _counted(_STAND_INS[module, name]))


def _counted(operator: Callable[..., Any]) -> Callable[..., Any]:
    @uncompiled
    def call(*args: Any, **kwargs: Any) -> Any:
        result = operator(*args, **kwargs)
        with _lock:
            for route in _open_routes:
                route.calls[operator.__name__.removesuffix("_hetero")] += 1
        return result

    return call
