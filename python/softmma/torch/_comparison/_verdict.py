"""Decides whether a difference is larger than a change of kernel.

A floor is one draw of a random quantity. In a small model, or after a router, it may be zero or
tiny by chance. So a difference is called larger only if it also has a cause: a layer that differs,
given the same inputs, by more than the usual rounding of its sums.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .._report import Report
from ._explanation import Witnesses
from ._records import Difference, Layer, Output, Verdict

_MARGIN = 2  # Two draws of the floor seldom differ by more than this factor.
_PEAK_MARGIN = 4  # Their largest changes may differ by this much more.


@dataclass
class Evidence:
    baseline: str
    floors: list[str]  # The first has figures for layers too.
    others: list[str]
    layers: list[Layer]
    outputs: list[Output]
    witnesses: list[Witnesses]  # for each layer
    reports: dict[str, Report]
    parted_in: dict[str, list[Layer]]  # where a run made other calls or chose other rows
    unsteady: Layer | None  # the first on which the baseline's two runs disagree

    @property
    def floor(self) -> str:
        return self.floors[0]


class Decision(NamedTuple):
    verdict: Verdict
    words: str
    floor: str | None = None  # a further one that the verdict rests on
    reason: str | None = None  # if the figures do not give it
    wants_floor: bool = False  # It passes every floor so far, and has no cause.


def decide(evidence: Evidence, label: str) -> Decision:
    outputs, floor = evidence.outputs, evidence.floor
    ours, theirs = evidence.reports[evidence.baseline], evidence.reports[label]
    if evidence.unsteady:
        reason = (
            f"Two runs on {evidence.baseline} part at {evidence.unsteady.title}. It may use a "
            "global variable, a generator or a thread's own setting, which the runs cannot share."
        )
        return _unknown("the model does not repeat its own results")._replace(reason=reason)
    if not (ours.emulated and theirs.emulated):
        return _unknown("no product was emulated")
    if not any(each.values for each in outputs):
        return _unknown("the model returns no numbers")
    if all(label in each.difference and not each.difference[label].differing for each in outputs):
        if outputs[0].nonfinite == outputs[0].values:
            return _unknown("no output is finite on either")
        return Decision("equal", "the outputs are equal")

    if any(_nonfinite(each, label) and not _nonfinite(each, floor) for each in outputs):
        return Decision("larger", "LARGER than a change of kernel, as infinities or NaNs differ")
    if above_floor(outputs, label, floor) and any(label in x.unusual for x in evidence.layers):
        return Decision("larger", "LARGER than a change of kernel")
    for each in evidence.floors:
        if not above_floor(outputs, label, each):
            return Decision("noise", "no larger than a change of kernel", floor=each)

    if ours.kernels or theirs.kernels or ours.not_emulated.keys() != theirs.not_emulated.keys():
        why = "the change may come of products that have no floor"
        return _unknown(why)._replace(wants_floor=True)
    words = (
        "no larger than a change of kernel can be, though the "
        f"{len(evidence.floors)} kernels that were tried changed less"
    )
    reason = (
        "Given the same inputs, every product agrees within the usual rounding of its sums. The "
        "change comes of that rounding alone, and of how far the model magnifies it."
    )
    return Decision("noise", words, reason=reason, wants_floor=True)


def _unknown(why: str) -> Decision:
    return Decision("unknown", f"no verdict, as {why}")


def _nonfinite(output: Output, label: str) -> int:
    return output.difference.get(label, Difference()).nonfinite


def above_floor(outputs: list[Output], label: str, floor: str) -> list[Output]:
    # The ratio of two single numbers, such as losses, is often large by chance.
    margins = (_MARGIN + bool(i) * 32 / max(x.values, 1) for i, x in enumerate(outputs))
    return [
        x for x, margin in zip(outputs, margins, strict=True) if _passes(x, label, floor, margin)
    ]


def _passes(output: Output, label: str, floor_label: str, margin: float) -> bool:
    found, floor = output.difference.get(label), output.difference.get(floor_label)
    if found is None or floor is None:  # It has another shape.
        return floor is not None
    return (
        found.rms > margin * floor.rms
        or found.largest > _PEAK_MARGIN * margin * floor.largest
        or found.nonfinite > margin * floor.nonfinite
        or found.integers > margin * floor.integers
    )
