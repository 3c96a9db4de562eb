"""The simulated GPU, built from python/device. Its functions must not overlap."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

_Range: TypeAlias = tuple[int, int]  # its start and size

# A storage's start and end, and its views as python/device/views.c lays them out.
_Partial: TypeAlias = tuple[int, int, bytes]

# The address, whether it was written, the file and line, and the block, wave and lane.
_Stray: TypeAlias = tuple[int, bool, str, int, tuple[int, int, int], int, int]

# Is told the name of each matrix instruction before it first runs, and whether its bits are assumed
# in that mode. An exception ends the launch, which raises it.
_Judge: TypeAlias = Callable[[str, bool], None]

class _Request(Protocol):
    """What a launch asks for, from any of its threads. Ranges rise, and do not overlap."""

    def storages(self) -> list[_Range]: ...
    def pointed_to(self) -> list[_Range]: ...
    def partly_viewed(self) -> list[_Partial]: ...
    def report(self, message: str) -> None: ...
    def report_strays(self, strays: list[_Stray]) -> None: ...

class Error(Exception):
    """Its arguments are the name of HIP's error, and the cause."""

def select(
    arch: str, /
) -> tuple[str, str, int, int, int, int, int, int, int, int, int, int, int, int]:
    """Returns the fields of a Card."""

def load(image: bytes, name: str, /) -> tuple[int, int, int, int, int]:
    """Returns the function, and its parameters, registers, bytes of scratch and most threads."""

def unload(function: int, /) -> None: ...
def launch(
    function: int,
    grid: tuple[int, int, int],
    threads: int,
    shared_bytes: int,
    is_cooperative: bool,
    parameters: bytes,
    is_checked: bool,
    request: _Request,
    judge: _Judge | None = None,
    /,
) -> None:
    """Each parameter takes eight bytes. Without a judge, the runtime tells of assumed bits."""
