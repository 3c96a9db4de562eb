"""Triton's driver and launcher. AMD's would need a C compiler, and tensors on a card."""

import math
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import torch
import triton
from triton.backends.amd.driver import HIPDriver
from triton.runtime import _allocation

from .._core import UnsupportedError
from . import _cuda, _gpu, _interface, _mistakes, _timing
from ._arguments import Arguments
from ._gpu import Card, Function
from ._mistakes import KernelError

if TYPE_CHECKING:
    from ._device import _Judge

_MOST_PROGRAMS = 2**31 - 1  # along an axis, as in AMD's launcher


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.signature, self.metadata = source.signature, metadata

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: int,
        function: Function,
        packed_metadata: object,
        launch_metadata: object,
        enter_hook: Any,
        exit_hook: Any,
        *values: Any,
    ) -> None:
        __tracebackhide__ = True
        if _timing.is_only_trying():
            return
        if not all(0 <= count <= _MOST_PROGRAMS for count in (x, y, z)):
            raise ValueError(f"a grid's sizes go from 0 to {_MOST_PROGRAMS}, unlike {(x, y, z)}")
        driver = triton.runtime.driver.active
        if not isinstance(driver, Driver):
            raise UnsupportedError(
                f"kernel {function.name} needs a simulated {function.arch}, and none is active here"
            )
        if enter_hook:
            enter_hook(launch_metadata)
        if x and y and z:
            with driver.watch(function.name, values) as judge:
                scratch = self._allocate_scratch((x, y, z), stream)
                with torch._C.DisableTorchFunction():
                    outcome = self._run(driver.card, function, (x, y, z), values, scratch, judge)
                _mistakes.deliver(*outcome)
        if exit_hook:
            exit_hook(launch_metadata)

    def _allocate_scratch(self, grid: tuple[int, int, int], stream: int) -> dict[str, Any]:
        """The last two parameters of every kernel."""

        def allocate(kind: str, allocator: Any) -> Any:
            size = getattr(self.metadata, f"{kind}_size", 0) * math.prod(grid)
            return (
                allocator(size, getattr(self.metadata, f"{kind}_align"), stream) if size else None
            )

        profiler = _allocation._profile_allocator.get()
        if isinstance(profiler, _allocation.NullAllocator):
            profiler = _zeros
        allocators = {"global_scratch": _allocation._allocator.get(), "profile_scratch": profiler}
        return {kind: allocate(kind, allocator) for kind, allocator in allocators.items()}

    def _run(
        self,
        card: Card,
        function: Function,
        grid: tuple[int, int, int],
        values: tuple[Any, ...],
        scratch: dict[str, Any],
        judge: "_Judge | None",
    ) -> tuple[list[str], str | None]:
        """Returns the reports, and the fault if there was one."""
        if len(values) != len(self.signature):
            raise TypeError(
                f"kernel {function.name} takes {len(self.signature)} arguments, not {len(values)}"
            )
        arguments = Arguments(function.name)
        for (name, kind), value in zip(self.signature.items(), values, strict=True):
            arguments.add(name if isinstance(name, str) else f"arg{name}", kind, value)
        for name, value in scratch.items():
            arguments.add_pointer(name, value)

        metadata, fault = self.metadata, None
        threads, is_checked = metadata.num_warps * metadata.warp_size, _mistakes.mode() != "off"
        shape = grid, threads, metadata.shared, metadata.launch_cooperative_grid
        try:
            function.launch(card.arch, *shape, arguments.packed(), is_checked, arguments, judge)
        except KernelError as error:
            fault = arguments.explain(str(error))
        if arguments.reports:
            function.forget_reports()
        return arguments.reports, fault


def _zeros(size: int, alignment: int, stream: int) -> torch.Tensor:
    return torch.zeros(size, dtype=torch.int8)


class Utilities:
    def __init__(self, driver: "Driver") -> None:
        self._driver = driver

    def load_binary(
        self, name: str, image: bytes, shared: int, device: int
    ) -> tuple[Function, Function, int, int, int]:
        function = Function(image, name, self._driver.card.arch)
        spills = function.scratch_bytes // 4
        return function, function, function.registers, spills, function.most_threads

    def unload_module(self, module: Function) -> None:
        """A Function is unloaded once nothing refers to it."""

    def get_device_properties(self, device: int) -> dict[str, Any]:
        card = self._driver.card
        return {
            "arch": card.arch,
            "cooperativeLaunch": 1,
            "max_num_regs": card.registers,
            "max_shared_mem": card.lds_bytes,
            "max_threads_per_sm": card.processor_threads,
            "mem_bus_width": card.bus_bits,
            "mem_clock_rate": card.memory_khz,
            "multiprocessor_count": card.processors,
            "sm_clock_rate": card.clock_khz,
            "warpSize": card.wave,
        }


class Driver(HIPDriver):
    def __init__(self) -> None:
        self.utils, self.launcher_cls = Utilities(self), Launcher
        self.get_device_capability = _interface.get_device_capability
        self.get_current_device = _interface.current_device
        self.set_current_device = _interface.set_device

    @property
    def card(self) -> Card:
        assert _gpu.activated, "softmma.triton.activate() comes first"
        return _gpu.activated

    def watch(
        self, kernel: str, values: tuple[Any, ...]
    ) -> AbstractContextManager["_Judge | None"]:
        """Surrounds each launch."""
        return nullcontext()

    @staticmethod
    def is_active() -> bool:
        return True

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return _cuda.GPU if _cuda.is_pretending() else torch.device("cpu")

    def get_device_interface(self) -> Any:
        return _interface

    def get_empty_cache_for_benchmark(self) -> torch.Tensor:
        return torch.empty(0)

    def clear_cache(self, cache: torch.Tensor) -> None:
        """There is none."""
