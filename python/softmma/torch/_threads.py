"""Carries a block along with the work that it hands to other threads.

PyTorch keeps its modes for each thread, and Python tells nobody of a handover. So the first block
wraps the standard library's ways to hand work over. Outside blocks the wrappers change nothing.
"""

import asyncio
import inspect
import threading
from collections import defaultdict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from contextvars import copy_context
from functools import partial
from multiprocessing.dummy import DummyProcess
from multiprocessing.pool import ThreadPool
from queue import LifoQueue, PriorityQueue, Queue
from typing import Any

from .._wrapping import Function, once, wrap
from . import _modes
from ._scope import Scope, current_block, open_scopes, opened, scopes

# ---- Tasks, which end ----


def _carried(task: Function) -> Function:
    """A task belongs to the block until it returns, even if the block ends first."""
    block = current_block()
    if block is None:
        return task

    def carried(*args: Any, **kwargs: Any) -> Any:
        with _modes.installed(block), opened(block):
            return task(*args, **kwargs)

    return carried


def _carry(parameters: set[str], method: Function, /, *args: Any, **kwargs: Any) -> Any:
    if current_block() is None:
        return method(*args, **kwargs)
    call = inspect.signature(method).bind(*args, **kwargs)
    for name in parameters:
        if callable(task := call.arguments.get(name)):
            call.arguments[name] = _carried(task)
    return method(*call.args, **call.kwargs)


def _submit(submit: Function, pool: Any, task: Function, /, *args: Any, **kwargs: Any) -> Any:
    outside = copy_context()  # A worker that starts now will serve others too.
    outside.run(scopes.set, ())
    return outside.run(submit, pool, _carried(task), *args, **kwargs)


def _run_step(run: Function, handle: Any) -> None:
    """An event loop's work brings its scopes along, but the loop's thread may lack the modes."""
    lent = [each for each in handle._context.get(scopes, ()) if each.is_open]
    with _modes.installed(lent[-1].block) if lent else nullcontext():
        run(handle)


# ---- Threads, whose work has no known end ----


class _Follower(threading.local):
    """A thread follows its sender's scopes while they are open."""

    def __init__(self) -> None:
        self.born_in: tuple[Scope, ...] = ()
        self.lent: tuple[Scope, ...] = ()
        self.modes = ExitStack()
        self.queue: int | None = None  # the one that its latest work came from

    def follow(self, lent: tuple[Scope, ...]) -> None:
        if lent == self.lent or any(each not in self.lent for each in open_scopes()):
            return  # Its own block goes first.
        with self.modes:  # The earlier sender goes last, so the modes stay in place between two.
            self.lent, self.modes = lent, ExitStack()
            scopes.set(lent)
            if lent:
                self.modes.enter_context(_modes.installed(lent[-1].block, is_lent=True))


_follower = _Follower()


def _start(start: Function, thread: Any) -> None:
    lent, run = open_scopes(), thread.run

    def run_following() -> None:
        del thread.run
        _follower.born_in = lent
        _follower.follow(lent)
        run()

    if lent and not isinstance(thread, DummyProcess):  # That is a ThreadPool's worker.
        thread.run = run_following
    start(thread)


def _end(end: Function, thread: Any) -> None:
    """PyTorch frees a thread's modes after its `join`, which aborts a process that is exiting."""
    _follower.modes.close()
    end(thread)


# From the first item that a block puts in a queue until the queue is empty, this attribute of the
# queue has the scopes of each item's senders, by the item's `id`.
_SENDERS = "_softmma_senders"


def _put(put: Function, queue: Any, item: object) -> None:
    lent, attributes = open_scopes(), vars(queue)
    if not queue._qsize():  # It may have been cleared by hand.
        attributes.pop(_SENDERS, None)
    if lent and _SENDERS not in attributes:
        attributes[_SENDERS] = defaultdict(deque)
        for earlier in queue.queue:
            attributes[_SENDERS][id(earlier)].append(())
    put(queue, item)
    if _SENDERS in attributes:
        attributes[_SENDERS][id(item)].append(lent)


def _get(get: Function, queue: Any) -> Any:
    item, senders, lent = get(queue), vars(queue).get(_SENDERS, {}), ()
    if of_item := senders.get(id(item)):
        lent = of_item.pop() if isinstance(queue, LifoQueue) else of_item.popleft()
        if not of_item:
            del senders[id(item)]
    # What the main thread takes from a queue is a result, and no work.
    is_worker = threading.get_ident() != threading.main_thread().ident
    if is_worker and (lent or _follower.queue == id(queue)):
        _follower.queue = id(queue)
        _follower.follow(lent or tuple(each for each in _follower.born_in if each.is_open))
    return item


@once
def follow_handovers() -> None:
    callbacks = {"callback", "error_callback"}
    for owner, name, parameters in [
        (ThreadPoolExecutor, "__init__", {"initializer"}),
        (Future, "add_done_callback", {"fn"}),
        (ThreadPool, "__init__", {"initializer"}),
        (ThreadPool, "apply_async", {"func", *callbacks}),
        (ThreadPool, "_map_async", callbacks),
        (ThreadPool, "_guarded_task_generation", {"func"}),
    ]:
        wrap(owner, name, partial(_carry, parameters))
    wrap(ThreadPoolExecutor, "submit", _submit)
    wrap(asyncio.Handle, "_run", _run_step)
    wrap(threading.Thread, "start", _start)
    wrap(threading.Thread, "_delete", _end)
    for kind in Queue, LifoQueue, PriorityQueue:
        wrap(kind, "_put", _put)
        wrap(kind, "_get", _get)
