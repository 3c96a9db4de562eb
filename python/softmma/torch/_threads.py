"""Carries a block along with the work that it hands to other threads.

PyTorch keeps its modes for each thread, and Python tells nobody of a handover. So the first block
wraps the standard library's ways to hand work over. Outside blocks the wrappers change nothing.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from functools import wraps
from multiprocessing.dummy import DummyProcess
from multiprocessing.pool import ThreadPool
from queue import LifoQueue, PriorityQueue, Queue
from typing import Any

from . import _modes
from ._scope import Scope, current_block, opened, scopes

Function = Callable[..., Any]


def _open_scopes() -> tuple[Scope, ...]:
    return tuple(each for each in scopes.get() if each.is_open)


def _carried(task: Function) -> Function:
    """A pool's task belongs to the block until it returns, even if the block ends first."""
    block = current_block()
    if block is None:
        return task

    def carried(*args: Any, **kwargs: Any) -> Any:
        with _modes.installed(block), opened(block):
            return task(*args, **kwargs)

    return carried


def _submit(submit: Function, pool: Any, task: Function, /, *args: Any, **kwargs: Any) -> Any:
    outside = copy_context()  # A worker that starts now will serve others too.
    outside.run(scopes.set, ())
    return outside.run(submit, pool, _carried(task), *args, **kwargs)


def _apply(apply: Function, pool: Any, func: Function, *args: Any, **kwargs: Any) -> Any:
    return apply(pool, _carried(func), *args, **kwargs)


def _generate_tasks(generate: Function, pool: Any, job: int, task: Function, items: Any) -> Any:
    return generate(pool, job, _carried(task), items)


class _Follower(threading.local):
    """A thread whose work has no known end. It follows its sender's scopes while they are open."""

    def __init__(self) -> None:
        self.lent: tuple[Scope, ...] = ()
        self.modes = ExitStack()
        self.queue: int | None = None  # the one that its latest work came from

    def follow(self, lent: tuple[Scope, ...]) -> None:
        if lent == self.lent or any(each not in self.lent for each in _open_scopes()):
            return  # Its own block goes first.
        self.modes.close()
        self.lent = lent
        scopes.set(lent)
        if lent:
            self.modes.enter_context(_modes.installed(lent[-1].block, is_lent=True))


_follower = _Follower()


def _start(start: Function, thread: Any) -> None:
    lent, run = _open_scopes(), thread.run

    def run_following() -> None:
        del thread.run
        _follower.follow(lent)
        with _follower.modes:
            run()

    if lent and not isinstance(thread, DummyProcess):  # That is a ThreadPool's worker.
        thread.run = run_following
    start(thread)


def _put(put: Function, queue: Any, item: object) -> None:
    put(queue, item)
    if lent := _open_scopes():
        senders = vars(queue).setdefault("_softmma_senders", {})
        senders.setdefault(id(item), deque()).append(lent)


def _get(get: Function, queue: Any) -> Any:
    item, senders = get(queue), vars(queue).get("_softmma_senders", {})
    lent = senders[id(item)].popleft() if id(item) in senders else ()
    if lent and not senders[id(item)]:
        del senders[id(item)]
    # What the main thread takes from a queue is a result, and no work.
    is_worker = threading.current_thread() is not threading.main_thread()
    if is_worker and (lent or _follower.queue == id(queue)):
        _follower.queue = id(queue)
        _follower.follow(lent)
    return item


_WRAPPERS: list[tuple[type, str, Function]] = [
    (threading.Thread, "start", _start),
    (ThreadPoolExecutor, "submit", _submit),
    (ThreadPool, "apply_async", _apply),
    (ThreadPool, "_guarded_task_generation", _generate_tasks),
    *((kind, "_put", _put) for kind in (Queue, LifoQueue, PriorityQueue)),
    *((kind, "_get", _get) for kind in (Queue, LifoQueue, PriorityQueue)),
]
_wrapping = threading.Lock()


def follow_handovers() -> None:
    with _wrapping:
        while _WRAPPERS:
            owner, name, wrapper = _WRAPPERS.pop()
            setattr(owner, name, _wrapped(getattr(owner, name), wrapper))


def _wrapped(method: Function, wrapper: Function) -> Function:
    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        return wrapper(method, *args, **kwargs)

    return call
