"""Runs the program, and gathers what the verdicts rest on."""

import ctypes
import time
from collections.abc import Sequence
from functools import partial

from ._blocks import TargetBlock
from ._calls import Call, Survey
from ._explanation import Witnesses
from ._lockstep import Lane, ending
from ._outputs import Outputs
from ._program import Program
from ._progress import Progress
from ._records import Cause
from ._replicas import Replica
from ._same_inputs import RepeatingBlock
from ._state import State
from ._targets import Targets
from ._values import Tensors, difference, digest
from ._verdict import Evidence, decide

_PATIENCE = 3.0  # A run is stuck if it is idle for this many seconds more than the first pass took.

_LARGE = 1 << 17  # bytes of output
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)  # It is glibc's.


class Passes:
    def __init__(self, program: Program, targets: Targets, line: Progress) -> None:
        self._program, self._targets, self._line = program, targets, line
        self._users = State({id(each): vars(each) for each in program.holders}, program)

    def run(self) -> Evidence:
        try:
            began = time.monotonic()
            calls, witnesses = self._survey()
            patience = _PATIENCE + time.monotonic() - began
            baseline, floor, others, _ = self._targets
            lanes = [
                Lane(target, self._replica(), calls[-1], patience)
                for target in (baseline, floor, *others)
            ]
            with ending(lanes):
                evidence, outputs = self._advance(lanes, calls, witnesses)
            del lanes
            self._try_more_kernels(evidence, outputs, len(calls))
            return evidence
        finally:
            self._users.load()

    def _replica(self) -> Replica:
        self._users.load()
        return Replica(self._program)

    def _pass_by(self, stage: str, total: int | None, call: Call) -> None:
        layer = f"layer {call.index + 1}" + (f" of {total}" if total else "")
        self._line.show(f"{stage}, {layer}: {call.layer.title}")
        # Each layer's small records split a block that its outputs had freed. The rest of the block
        # is too small for the next outputs, and would stay resident.
        if call.size >= _LARGE:
            _trim_heap(0)

    def _survey(self) -> tuple[list[Call], list[Witnesses]]:
        survey = Survey(self._replica(), partial(self._pass_by, "pass 1 of 2", None))
        block = RepeatingBlock(self._targets, lambda: survey.call.layer)
        survey.run(block)
        return survey.calls, [block.witnesses.get(id(call.layer), {}) for call in survey.calls]

    def _advance(
        self, lanes: Sequence[Lane], calls: list[Call], witnesses: list[Witnesses]
    ) -> tuple[Evidence, Outputs]:
        baseline, *others = lanes
        unsteady = None
        for call in calls:
            self._pass_by("pass 2 of 2", len(calls), call)
            ours = baseline.outputs_of(call)
            if unsteady is None and (ours is None or digest(ours.values()) != call.digest):
                unsteady = call.layer
            for lane in others:
                theirs = lane.outputs_of(call)
                if ours and theirs and (found := difference(ours, theirs)):
                    call.layer.difference[lane.label] = found
        outputs = Outputs(_final(baseline, calls))
        for lane in others:
            outputs.add(lane.label, _final(lane, calls))
            for call in lane.run.mispaired:
                call.layer.difference.pop(lane.label, None)
            for call in calls:
                _note_causes(call, baseline, lane)
        evidence = Evidence(
            baseline=baseline.label,
            floors=[others[0].label],
            others=[each.label for each in others[1:]],
            layers=[call.layer for call in calls],
            outputs=outputs.records,
            witnesses=witnesses,
            reports={each.label: each.block.report for each in lanes},
            parted_in={each.label: [call.layer for call in each.run.parted_in] for each in others},
            unsteady=unsteady,
        )
        return evidence, outputs

    def _try_more_kernels(self, evidence: Evidence, outputs: Outputs, total: int) -> None:
        """One floor is often low by chance. These runs give final outputs alone."""
        for kernel in self._targets.more_kernels:
            if not any(decide(evidence, label).wants_floor for label in evidence.others):
                return
            survey = Survey(self._replica(), partial(self._pass_by, kernel.label, total))
            outputs.add(kernel.label, survey.run(TargetBlock(kernel)))
            evidence.floors.append(kernel.label)


def _final(lane: Lane, calls: Sequence[Call]) -> Tensors:
    return lane.outputs_of(calls[-1]) or {}


def _note_causes(call: Call, baseline: Lane, lane: Lane) -> None:
    """Those that the average over a product's outputs does not show."""
    layer, label = call.layer, lane.label
    one_flushes = (label in layer.flushed_on) != (baseline.label in layer.flushed_on)
    if one_flushes and layer.adds_on(label) and layer.unusual.get(label) is not Cause.FACTORS:
        layer.unusual[label] = Cause.FLUSHING
    is_fused, was_fused = (id(layer) in each.block.fused for each in (lane, baseline))
    if is_fused != was_fused and layer.differs_on(label):
        layer.unusual.setdefault(label, Cause.FUSING)
