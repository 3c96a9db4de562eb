"""Runs that take turns. Each has a thread to keep its place, and only one is ever awake."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import copy_context

import torch

from ._calls import Call, Cancelled, Follower
from ._ranges import CountingBlock
from ._replicas import Replica
from ._targets import Target
from ._values import Tensors

_TICK = 0.1  # seconds between looks at a thread


class Lane:
    def __init__(self, target: Target, replica: Replica, root: Call, patience: float) -> None:
        """`patience` is how many seconds the model may wait for something without computing."""
        self.label, self._patience = target.label, patience
        self.run = Follower(replica, root, self._offer)
        self.block = CountingBlock(target, lambda: self.run.call.layer)
        self.is_awake = self.is_stuck = False
        self._output: object = None  # It stays as the module returned it until the next turn.
        self._tensors: Tensors = {}
        self._index = -1
        self._error: BaseException | None = None
        self._go, self._stopped = threading.Semaphore(0), threading.Event()
        self._thread = threading.Thread(
            target=copy_context().run,
            args=(self._work, _modes_of_this_thread()),
            name=f"softmma {target.label}",
            daemon=True,
        )

    def outputs_of(self, call: Call) -> Tensors | None:
        """Advances until `call` returns. None if this run has no such call, and has passed it."""
        while self._index < call.index:
            self._take_turn()
        return self._tensors if self._index == call.index else None

    def _take_turn(self) -> None:
        self._tensors = {}
        self._wake()
        if not self._wait():
            raise RuntimeError(
                f"on {self.label}, {self.run.call.layer.title} waits for something that another "
                "run holds, such as a global lock; the runs take turns, one module at a time"
            )
        self.run.replica.save()
        if self._error:
            self._error.add_note(f"It was raised in the run on {self.label}.")
            raise self._error
        # The output may be a container, which has this run's contents only until another wakes.
        self._tensors = self.run.replica.tensors_of(self._output)

    def _wake(self) -> None:
        self.run.replica.load()
        self._stopped.clear()
        self.is_awake = True
        self._go.release()
        if self._thread.ident is None:
            self._thread.start()

    def _wait(self) -> bool:
        """Until the thread stops, or has long used no time."""
        idle, used = 0.0, 0.0
        while not self._stopped.wait(_TICK) and self._thread.is_alive():
            before, used = used, self._time_used()
            idle = idle + _TICK if used - before < _TICK / 1000 else 0.0
            if idle > self._patience:
                self.is_stuck = True
                return False
        self.is_awake = False
        return True

    def _time_used(self) -> float:
        try:
            return time.clock_gettime(self._clock)
        except (AttributeError, OSError):  # It has not begun, or has just ended.
            return 0.0

    def _work(self, modes: Sequence[AbstractContextManager[object]]) -> None:
        self._clock = time.pthread_getcpuclockid(threading.get_ident())
        try:
            self._await_turn()
            with ExitStack() as stack:
                for mode in modes:
                    stack.enter_context(mode)
                self.run.execute(self.block)
        except BaseException as error:
            self._error = error
        finally:
            self._output = None
            self._stopped.set()

    def _offer(self, call: Call, output: object) -> None:
        if not self.run.is_cancelled:
            self._index, self._output = call.index, output
            self._stopped.set()
        self._await_turn()
        self._output = None

    def _await_turn(self) -> None:
        if not self.run.is_cancelled:
            self._go.acquire()
        if self.run.is_cancelled:
            raise Cancelled

    def end(self) -> None:
        """Lets a cancelled run unwind, with its own state loaded."""
        if self._thread.is_alive():
            self._wake()
            if self._wait():
                self._thread.join(self._patience)


def _modes_of_this_thread() -> Sequence[AbstractContextManager[object]]:
    cast = torch.get_autocast_dtype("cpu"), torch.is_autocast_enabled("cpu")
    return torch.inference_mode(torch.is_inference_mode_enabled()), torch.autocast("cpu", *cast)


@contextmanager
def ending(lanes: Sequence[Lane]) -> Iterator[None]:
    """No thread outlives this, whether the runs finish, fail or are interrupted."""
    try:
        yield
    finally:
        for lane in lanes:
            lane.run.is_cancelled = True
        # One that is computing must stop before another wakes. One that is stuck needs the others.
        for lane in sorted(lanes, key=lambda each: (each.is_stuck, not each.is_awake)):
            lane.end()
