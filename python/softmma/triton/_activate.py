"""Puts the simulated GPU in the place of Triton's."""

import dataclasses
import hashlib
import os

import triton
from triton.backends import backends
from triton.compiler import compiler
from triton.runtime import Autotuner, JITFunction

from .._core import UnsupportedError
from . import _cuda, _gpu, _memory, _mistakes, _timing
from ._driver import Driver

_OLDEST_TRITON = (3, 5)


def activate(arch: str, *, cuda: bool = False) -> None:
    """From now on, Triton compiles for `arch`, and its kernels run on CPU tensors.

    `arch` is an AMD architecture or product, such as "gfx942" or "MI300X". A later call may name
    another.

    A kernel's fault raises KernelError. A mistake that a card would hide gives a KernelWarning, or
    raises too if SOFTMMA_HIP_CHECKS is "fatal".

    With `cuda`, PyTorch also accepts "cuda" as a device for the rest of the process. Its own
    operators still run on the CPU.
    """
    _check_triton()
    is_checked = _mistakes.mode() != "off"
    earlier = _gpu.card() if _gpu.is_selected() else None
    _gpu.select(arch)
    if _gpu.card() != earlier:
        _forget_kernels()

    backends["amd"] = dataclasses.replace(backends["amd"], driver=Driver)
    triton.runtime.driver.set_active(Driver())
    compiler.ASTSource.hash = _hash_with_file
    _memory.fill_new_tensors_with_junk(is_checked)
    _timing.take_first_configurations()
    if cuda:
        _cuda.pretend()


def _check_triton() -> None:
    if tuple(map(int, triton.__version__.split(".")[:2])) < _OLDEST_TRITON:
        oldest = ".".join(map(str, _OLDEST_TRITON))
        raise UnsupportedError(f"Triton {triton.__version__} is too old: install {oldest} or later")
    if triton.knobs.runtime.interpret:
        raise UnsupportedError("with TRITON_INTERPRET set, Triton makes no machine code to run")


_hash = compiler.ASTSource.hash


def _hash_with_file(source: compiler.ASTSource) -> str:
    """Otherwise a kernel that was copied or moved comes from the cache, and names its old file."""
    file = os.fsencode(source.fn.fn.__code__.co_filename)
    return hashlib.sha256(_hash(source).encode() + file).hexdigest()


def _forget_kernels() -> None:
    """Triton keeps what it knows under the device's number, which stays 0."""
    compiler.max_shared_mem.cache_clear()
    for kernel in _memory.live(JITFunction, Autotuner):
        (kernel.cache if isinstance(kernel, Autotuner) else kernel.device_caches).clear()
