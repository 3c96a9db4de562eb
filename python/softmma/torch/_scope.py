"""Which block acts here. Each thread and each asyncio task has its own answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ._block import Block


@dataclass(eq=False)
class Scope:
    """The stretch of a program in which a block acts: its `with`, or a task submitted there."""

    block: Block
    is_open: bool = True


scopes: ContextVar[tuple[Scope, ...]] = ContextVar("softmma_scopes", default=())


def current_block() -> Block | None:
    for scope in reversed(scopes.get()):
        if scope.is_open:
            return scope.block
    return None


def open_scopes() -> tuple[Scope, ...]:
    return tuple(each for each in scopes.get() if each.is_open)


@contextmanager
def opened(block: Block) -> Iterator[None]:
    """Generators and tasks may close theirs in any order, so the variable is never reset."""
    outer = open_scopes()
    for each in outer:
        each.block.holds_block |= each.block is not block
    scope = Scope(block)
    scopes.set((*outer, scope))
    try:
        yield
    finally:
        scope.is_open = False
