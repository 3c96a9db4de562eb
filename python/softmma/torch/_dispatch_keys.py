"""Gives kernels back what PyTorch turns off while a mode handles an operator.

That is every stage of the dispatcher above the mode. A kernel that calls other operators would then
ignore `conj()`, escape autocast and lose its gradients, all in silence.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import reduce
from operator import or_
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet
from torch._C import _dispatch_tls_local_exclude_set as excluded_keys

from ._kinds import Kind


def _keys(*names: str) -> Any:
    return reduce(or_, (DispatchKeySet(torch._C._parse_dispatch_key(each)) for each in names))


_CPU = _keys("CPU")
_LAZY_VALUES = _keys("Conjugate", "Negative", "ZeroTensor")
_AUTOCAST = _keys("AutocastCPU")
_AUTOGRAD = _keys("AutogradFunctionality", "AutogradOther", "ADInplaceOrView")
_TRANSFORMS = _keys(
    *("FuncTorchDynamicLayerFrontMode", "FuncTorchDynamicLayerBackMode"),
    *("FuncTorchGradWrapper", "FuncTorchBatched", "FuncTorchVmapMode"),
)
_SNAPSHOT = _keys("PythonTLSSnapshot")  # Without it, a mode fails on a thread that C++ starts.
_BELOW_MODES = torch._C._dispatch_keyset_full_after(DispatchKey.Python)


class _Thread(threading.local):
    excluded_for_caller: Any = None  # if it is known


_this_thread = _Thread()


def _excluding(keys: Any) -> AbstractContextManager[None]:
    included = torch._C._dispatch_tls_local_include_set()
    guard: AbstractContextManager[None] = torch._C._ForceDispatchKeyGuard(included, keys)
    return guard


def lazy_values() -> AbstractContextManager[None]:
    return _excluding(excluded_keys() - _LAZY_VALUES)


class Caller:
    """Surrounds a call, and remembers which stages it had."""

    def __enter__(self) -> None:
        self._outer = _this_thread.excluded_for_caller
        _this_thread.excluded_for_caller = excluded_keys()

    def __exit__(self, *exception: object) -> None:
        _this_thread.excluded_for_caller = self._outer


def forget_caller() -> None:
    """For a call that a subclass takes over, whose own calls are meant to lack those stages."""
    _this_thread.excluded_for_caller = None


@contextmanager
def as_called(kind: Kind) -> Iterator[None]:
    """The caller's autocast and autograd reach into an operator that has no rule for them."""
    keys, of_caller = excluded_keys() - _SNAPSHOT, _this_thread.excluded_for_caller
    if not kind.is_aten:  # Its kernel may use `torch.func`.
        keys -= _TRANSFORMS
    if of_caller is not None and kind.admits_autocast:
        keys -= _AUTOCAST - of_caller
    if of_caller is not None and kind.admits_autograd:
        keys -= _AUTOGRAD - of_caller
    with _excluding(keys), Caller():
        yield


def keys_of_kernel(tensors: list[Tensor]) -> Any:
    """Those that choose the kernel under the mode."""
    return reduce(or_, map(torch._C._dispatch_keys, tensors), _CPU) & _BELOW_MODES
