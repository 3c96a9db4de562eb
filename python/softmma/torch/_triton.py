"""Sends a block's Triton kernels to the executor.

Triton has one driver for the whole process. So once a block has opened and the program has imported
Triton, in either order, wrappers make that driver the block's wherever a block acts. Elsewhere, and
for a launch on a real GPU's tensors, they change nothing.
"""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import torch

from .._catalogue import architecture
from .._core import UnsupportedError
from .._triton_version import is_recent_triton, require_recent_triton
from .._wrapping import Function, once, wrap, wrapped
from ._block import Block
from ._imports import when_imported
from ._operators import Operators
from ._scope import current_block
from ._uncompiled import uncompiled

if TYPE_CHECKING:
    from ._kernels import BlockDriver


# ---- Whose driver ----


class _Thread(threading.local):
    is_aside = False


_this_thread = _Thread()


@contextmanager
def _aside() -> Iterator[None]:
    """Gives Triton the process's own driver back."""
    was_aside, _this_thread.is_aside = _this_thread.is_aside, True
    try:
        yield
    finally:
        _this_thread.is_aside = was_aside


def _simulated(block: Block) -> "BlockDriver":
    """Raises `UnsupportedError` if the block cannot run kernels."""
    if block.vendor != "amd":
        what = "an arithmetic has none" if block.vendor is None else f"{block.arch} is NVIDIA's"
        raise UnsupportedError(f"the executor runs the machine code of AMD's GPUs, and {what}")
    require_recent_triton()
    from ._kernels import driver_for

    return driver_for(block.arch)


class _TargetAlone:
    """The driver of a GPU that runs no kernels here. It leaves the rest to the process's own."""

    def __init__(self, block: Block, own_driver: Function, why: UnsupportedError) -> None:
        self._block, self._own_driver, self._why = block, own_driver, why

    def get_current_target(self) -> Any:
        from triton.backends.compiler import GPUTarget

        arch = architecture(self._block.arch)
        if self._block.vendor == "amd":
            return GPUTarget("hip", arch.name, arch.wave)
        return GPUTarget("cuda", int(arch.name.removeprefix("sm_")), arch.wave)

    def __getattr__(self, name: str) -> Any:
        try:
            driver = self._own_driver()
        except RuntimeError:  # There is no GPU.
            raise self._why from None
        return getattr(driver, name)


def _active(active: Function, block: Block, config: Any) -> Any:
    try:
        return _simulated(block)
    except UnsupportedError as why:
        return _TargetAlone(block, partial(active, config), why) if block.vendor else active(config)


# ---- Launches ----


def _devices_of(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, tuple | list):
            yield from _devices_of(value)
        elif hasattr(value, "device"):
            yield value.device
        elif hasattr(value, "base"):  # as in a descriptor
            yield from _devices_of([value.base])


def _are_elsewhere(*values: Any) -> bool:
    with torch._C.DisableTorchFunction():  # Under `activate(cuda=True)`, CPU tensors say "cuda".
        return any(str(each).partition(":")[0] != "cpu" for each in _devices_of(values))


def _require_driver(block: Block, name: str) -> "BlockDriver":
    try:
        return _simulated(block)
    except UnsupportedError as why:
        block.refusal = f"Triton kernel {name} cannot run on CPU tensors in this block: {why}"
        raise UnsupportedError(block.refusal) from None


def _jit_function_of(kernel: Any) -> Any:
    """Looks under tuners and heuristics. None for a kernel that is interpreted."""
    from triton.runtime import JITFunction

    while kernel is not None and not isinstance(kernel, JITFunction):
        kernel = getattr(kernel, "fn", None)
    return kernel


def _call(call: Function, block: Block, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    """For `run` and `warmup`."""
    from triton.runtime import Autotuner

    __tracebackhide__ = True
    function = _jit_function_of(kernel)
    if function is None or _are_elsewhere(*args, *kwargs.values()):
        with _aside():
            compiled = call(kernel, *args, **kwargs)
        for each in compiled if isinstance(compiled, list) else [compiled]:
            _leave_to_card(block, each, was_launched=kwargs.get("warmup") is False)
        return compiled
    driver = _require_driver(block, function.__name__)
    if not isinstance(kernel, Autotuner):
        return call(kernel, *args, **kwargs)
    tuner = driver.tuner_for(kernel)
    compiled = call(tuner, *args, **kwargs)
    if hasattr(tuner, "best_config"):
        kernel.best_config = tuner.best_config
    return compiled


def _leave_to_card(block: Block, compiled: Any, was_launched: bool) -> None:
    from triton.compiler import CompiledKernel

    if isinstance(compiled, CompiledKernel):
        compiled._is_for_real_card = True
        if was_launched and "tt.dot" in compiled.asm.get("ttgir", ""):
            block.notice(compiled.name, "its tensors are not on the CPU", bits="its device's")


def _interpret(interpret: Function, executor: Any, /, *args: Any, **kwargs: Any) -> Any:
    block = current_block()
    if block is None:
        return interpret(executor, *args, **kwargs)
    block.leave(executor.fn.__name__, "with TRITON_INTERPRET set, Triton makes no machine code")
    with torch._C._DisableTorchDispatch():
        return interpret(executor, *args, **kwargs)


# ---- Kernels that are compiled already ----


def _hash(hash: Function, block: Block, source: Any) -> Any:
    if block.vendor != "amd":
        return hash(source)
    from ..triton._mistakes import hash_with_file

    return hash_with_file(hash(source), source)


def _load(load: Function, block: Block, compiled: Any) -> Any:
    from triton.runtime import driver

    is_foreign = hasattr(compiled, "_is_for_real_card") or block.vendor != "amd"
    if not is_foreign and compiled.metadata.target == driver.active.get_current_target():
        return load(compiled)
    with _aside():
        return load(compiled)


def _unload(unload: Function, compiled: Any) -> None:
    """The collector calls it anywhere, and Triton would ask the driver that is active there."""
    unloads_itself = type(compiled.module).__module__.startswith("softmma.")
    if not unloads_itself:
        with _aside():
            unload(compiled)


def _with_grid(with_grid: Function, block: Block, compiled: Any, grid: Any) -> Function:
    """Only the arguments tell which driver is to load it."""

    def launch(*args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        if _are_elsewhere(*args):
            with _aside():
                with_grid(compiled, grid)(*args, **kwargs)
            _leave_to_card(block, compiled, was_launched=True)
            return
        _require_driver(block, compiled.name)
        if (arch := compiled.metadata.target.arch) != block.arch:
            raise UnsupportedError(
                f"Triton kernel {compiled.name} was compiled for {arch}, and not for {block.arch}"
            )
        with_grid(compiled, grid)(*args, **kwargs)

    return uncompiled(launch)


# ---- Wrapping ----


def _in_blocks(wrapper: Function) -> Function:
    """Calls `wrapper` with the block too where one acts, and otherwise passes it by."""
    wrapper = uncompiled(wrapper)

    def call(method: Function, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        block = None if _this_thread.is_aside else current_block()
        return wrapper(method, block, *args, **kwargs) if block else method(*args, **kwargs)

    return call


def _wrap_triton(triton: Any) -> None:
    if "triton.runtime.jit" not in sys.modules:
        return  # It is something else of that name.
    runtime = triton.runtime
    wrap(runtime.JITFunction, "run", _in_blocks(_call))
    if not is_recent_triton():
        return  # That much refuses its launches.
    for kind in runtime.Autotuner, runtime.Heuristics:
        wrap(kind, "run", _in_blocks(_call))
    for kind in runtime.KernelInterface, runtime.JITFunction, runtime.Autotuner:
        if "warmup" in vars(kind):
            wrap(kind, "warmup", _in_blocks(_call))

    config = type(runtime.driver)
    config.active = property(wrapped(config.active.fget, _in_blocks(_active)))
    source, compiled = triton.compiler.ASTSource, triton.compiler.CompiledKernel
    wrap(source, "hash", _in_blocks(_hash))
    wrap(compiled, "_init_handles", _in_blocks(_load))
    wrap(compiled, "__getitem__", _in_blocks(_with_grid))
    if hasattr(compiled, "__del__"):  # which 3.6 lacks
        wrap(compiled, "__del__", _unload)


def _wrap_interpreter(module: Any) -> None:
    wrap(module.GridExecutor, "__call__", _interpret)


def _admit_wrapped_kernels(module: Any) -> None:
    """`torch.library.wrap_triton` launches through operators that need a rule for each mode."""
    for operator in module.triton_kernel_wrapper_mutation, module.triton_kernel_wrapper_functional:
        operator.py_impl(Operators)(partial(_pass_on, operator))


def _pass_on(operator: Any, _mode: Operators, /, *args: Any, **kwargs: Any) -> Any:
    return operator(*args, **kwargs)


@once
def follow_kernels() -> None:
    when_imported("triton", _wrap_triton)
    when_imported("triton.runtime.interpreter", _wrap_interpreter)
    when_imported("torch._higher_order_ops.triton_kernel_wrap", _admit_wrapped_kernels)
