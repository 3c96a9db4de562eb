"""Puts the simulated GPU in the place of Triton's."""

import dataclasses

import triton
from triton.backends import backends
from triton.compiler import compiler
from triton.runtime import Autotuner, JITFunction

from .._core import UnsupportedError
from .._triton_version import require_recent_triton
from . import _cuda, _gpu, _memory, _mistakes, _timing
from ._driver import Driver

_hash = compiler.ASTSource.hash


def activate(arch: str, *, cuda: bool = False) -> None:
    """From now on, Triton compiles for `arch`, and its kernels run on CPU tensors.

    `arch` is an AMD architecture or product, such as "gfx942" or "MI300X". A later call may name
    another.

    A kernel's fault raises KernelError. A mistake that a card would hide gives a KernelWarning, or
    raises too if SOFTMMA_HIP_CHECKS is "fatal".

    With `cuda`, PyTorch also accepts "cuda" as a device for the rest of the process. Its own
    operators still run on the CPU.
    """
    require_recent_triton()
    if triton.knobs.runtime.interpret:
        raise UnsupportedError("with TRITON_INTERPRET set, Triton makes no machine code to run")
    is_checked = _mistakes.mode() != "off"
    earlier, _gpu.activated = _gpu.activated, _gpu.find_card(arch)
    if _gpu.activated != earlier:
        _forget_kernels()

    backends["amd"] = dataclasses.replace(backends["amd"], driver=Driver)
    triton.runtime.driver.set_active(Driver())
    compiler.ASTSource.hash = lambda source: _mistakes.hash_with_file(_hash(source), source)
    _memory.fill_new_tensors_with_junk(is_checked)
    _timing.take_first_configurations()
    if cuda:
        _cuda.pretend()


def _forget_kernels() -> None:
    """Triton keeps what it knows under the device's number, which stays 0."""
    compiler.max_shared_mem.cache_clear()
    for kernel in _memory.live(JITFunction, Autotuner):
        if isinstance(kernel, Autotuner):
            kernel.cache.clear()
        else:
            kernel.device_caches.pop(0, None)
