"""The two passes of a comparison."""

import ctypes
import inspect
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import torch

from .._block import OPTIONS, AdaptedWarning, NotEmulatedWarning
from ._calls import Call, Survey, WritesWeights
from ._explanation import Witnesses
from ._lockstep import Lane, ending
from ._outputs import compare_outputs
from ._program import Program
from ._replicas import Replica, State
from ._result import ModelComparison
from ._same_inputs import RepeatingBlock
from ._targets import Arch, Target, read_targets
from ._values import Tensors, difference, digest, tensors_of
from ._verdict import Evidence, judge

_PATIENCE = 3.0  # A run is stuck if it is idle for this many seconds more than the first pass took.

_LARGE = 1 << 17  # bytes of output
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)  # It is glibc's.

_one_at_a_time = threading.RLock()  # Comparisons borrow the process's random generators.


def compare(
    model: Callable[..., Any],
    /,
    *inputs: Any,
    archs: str | Iterable[Arch],
    progress: bool | None = None,
    **keywords: Any,
) -> ModelComparison:
    """Runs `model(*inputs, **keywords)` as several GPUs would, and says whether they differ by
    more than a change of kernel does.

    Every run starts from the same state and random draws, under `torch.no_grad()`. The model, the
    inputs and the random generators are left as they were.

    Args:
        model: A module, a method of one such as `model.generate`, or a function that calls some.
        archs: The baseline, then the others. Each is a GPU's name, an `Arithmetic`, or a dict of
            `emulate`'s arguments, which may also have a "name".
        progress: Whether to show it on stderr. By default it is shown on a terminal.
        keywords: Those that `emulate` takes apply to every GPU, unless the model has a parameter of
            that name. The rest go to the model.
    """
    if not callable(model):
        raise TypeError(f"model must be a module or a function, not {type(model).__name__}")
    shared = keywords.keys() & {"float32_as", *OPTIONS}
    with suppress(ValueError):  # Built-in functions and TorchScript have no signature.
        shared -= inspect.signature(getattr(model, "forward", model)).parameters.keys()
    targets = read_targets(archs, {key: keywords.pop(key) for key in shared})
    line = _Progress(sys.stderr.isatty() if progress is None else progress)
    with _one_at_a_time, warnings.catch_warnings(), _without_compiler():
        for category in (NotEmulatedWarning, AdaptedWarning):  # The verdict says these, once.
            warnings.simplefilter("ignore", category)
        program = Program(model, inputs, keywords)
        try:
            for shares_weights in (True, False):
                try:
                    return _Passes(program, targets, shares_weights, line).run()
                except WritesWeights as error:
                    culprit = str(error)
        finally:
            line.clear()
    raise ValueError(f"{culprit} changes a weight that it reaches other than through its module")


def _without_compiler() -> AbstractContextManager[object]:
    """Compiled code runs operator by operator anyway, but the compiler would trace the hooks."""
    if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):  # PyTorch 2.6
        return torch.compiler.set_stance("force_eager")  # type: ignore[no-any-return]
    return nullcontext()


class _Progress:
    """One line that is written over."""

    def __init__(self, is_shown: bool) -> None:
        self._is_shown, self._width, self._due = is_shown, 0, 0.0

    def show(self, text: str) -> None:
        if self._is_shown and time.monotonic() >= self._due:
            text = text[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width, self._due = len(text), time.monotonic() + 0.1

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


class _Passes:
    def __init__(
        self, program: Program, targets: list[Target], shares_weights: bool, line: _Progress
    ) -> None:
        self._program, self._targets, self._line = program, targets, line
        self._shares_weights = shares_weights
        self._users = State({module: vars(module) for module in program.eager})

    def run(self) -> ModelComparison:
        try:
            began = time.monotonic()
            calls, witnesses = self._survey()
            patience = _PATIENCE + time.monotonic() - began
            self._users.load()
            lanes = [
                Lane(target, self._replica(), self._program.weights, calls[-1], patience)
                for target in self._targets
            ]
            with ending(lanes):
                evidence = self._advance(lanes, calls, witnesses)
        finally:
            self._users.load()
        findings = {each.label: judge(evidence, each.label) for each in self._targets[2:]}
        return ModelComparison(evidence, findings)

    def _replica(self) -> Replica:
        return Replica(self._program, self._shares_weights)

    def _pass_by(self, call: Call, total: int = 0) -> None:
        """The first pass does not know the total."""
        layer = f"layer {call.index + 1}" + (f" of {total}" if total else "")
        self._line.show(f"pass {2 if total else 1} of 2, {layer}: {call.layer.title}")
        # Each layer's small records split a block that its outputs had freed. The rest of the block
        # is too small for the next outputs, and would stay resident.
        if call.size >= _LARGE:
            _trim_heap(0)

    def _survey(self) -> tuple[list[Call], dict[int, Witnesses]]:
        survey = Survey(self._replica(), self._program.weights, self._pass_by)
        block = RepeatingBlock(self._targets, lambda: survey.call.layer)
        survey.replica.load()
        survey.execute(block)
        return survey.calls, block.witnesses

    def _advance(
        self, lanes: Sequence[Lane], calls: list[Call], witnesses: dict[int, Witnesses]
    ) -> Evidence:
        baseline, *others = lanes
        unsteady = None
        for call in calls:
            layer = call.layer
            self._pass_by(call, len(calls))
            ours = _outputs(baseline, call)
            if unsteady is None and (ours is None or digest(ours.values()) != call.digest):
                unsteady = layer
            for lane in others:
                theirs = _outputs(lane, call)
                if ours and theirs and (found := difference(ours, theirs)):
                    layer.difference[lane.label] = found
        for lane in others:
            for call in lane.run.mispaired:
                call.layer.difference.pop(lane.label, None)
        return Evidence(
            baseline=baseline.label,
            floor=others[0].label,
            layers=[call.layer for call in calls],
            outputs=compare_outputs(baseline.output, {each.label: each.output for each in others}),
            witnesses=[witnesses.get(id(call.layer), {}) for call in calls],
            reports={each.label: each.block.report for each in lanes},
            parted_in={each.label: [call.layer for call in each.run.parted_in] for each in others},
            unsteady=unsteady,
        )


def _outputs(lane: Lane, call: Call) -> Tensors | None:
    return tensors_of(lane.output) if lane.reaches(call) else None
