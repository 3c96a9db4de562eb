"""Decides whether a difference is larger than a change of kernel, and says so in words.

The floor is one draw of a random quantity. In a small model, or after a router, it may be zero or
tiny by chance. So a difference is called larger only if it also has a cause: a layer that differs,
given the same inputs, by more than the usual error of summation.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._report import Report
from ._explanation import Sum, Witnesses
from ._ranges import is_recurrent
from ._records import Difference, Finding, Layer, OutOfRange, Output, Verdict
from ._same_inputs import severity

_MARGIN = 2  # Two draws of the floor seldom differ by more than this factor.

_NOISE = "no larger than a change of kernel"


@dataclass
class Evidence:
    baseline: str
    floor: str
    layers: list[Layer]
    outputs: list[Output]
    witnesses: list[Witnesses]  # for each layer
    reports: dict[str, Report]
    parted_in: dict[str, list[Layer]]  # where a run made other calls or chose other rows
    unsteady: Layer | None  # the first on which the baseline's two runs disagree


def judge(evidence: Evidence, label: str) -> Finding:
    layers = evidence.layers
    reports = evidence.reports[evidence.baseline], evidence.reports[label]
    not_emulated = reports[0].not_emulated | reports[1].not_emulated
    instructions = reports[0].instructions | reports[1].instructions
    assumed = sorted(f"{i.name} on {i.arch}" for i in instructions if i.evidence == "assumed")
    first = next((each for each in layers if _differs(each.difference.get(label))), None)
    adding = [each for each in layers if _differs(each.added.get(label))]
    adding.sort(key=lambda each: severity(each.added[label]), reverse=True)
    unusual = [each.title for each in adding if label in each.unusual]

    verdict, words, reason = _decide(evidence, label)
    summary = [
        f"{label} against {evidence.baseline}: {words}.",
        *_on_causes(unusual, verdict),
        *_doubts(not_emulated, assumed, reports),
    ]
    details = [
        *_on_outputs(evidence, label),
        *([reason] if reason else []),
        *_on_layers(evidence, label, first),
        *(line for each in (label, evidence.baseline) for line in _on_range(layers, each)),
    ]
    return Finding(
        verdict=verdict,
        summary=" ".join(summary),
        details=details,
        first=first.title if first else None,
        adds_most=[each.title for each in adding[:5]],
        unusual=unusual,
        out_of_range=sum((x.out_of_range.get(label, OutOfRange()) for x in layers), OutOfRange()),
        not_emulated=dict(not_emulated),
        assumed=assumed,
    )


def _differs(found: Difference | None) -> bool:
    return found is not None and found.differing > 0


def _decide(evidence: Evidence, label: str) -> tuple[Verdict, str, str | None]:
    """The verdict, its words, and a reason if the figures do not give it."""
    outputs, floor = evidence.outputs, evidence.floor
    ours, theirs = evidence.reports[evidence.baseline], evidence.reports[label]
    if evidence.unsteady:
        reason = (
            f"Two runs on {evidence.baseline} part at {evidence.unsteady.title}. It may use a "
            "global variable, a generator or a thread's own setting, which the runs cannot share."
        )
        return "unknown", "no verdict, as the model does not repeat its own results", reason
    if not (ours.emulated and theirs.emulated):
        return "unknown", "no verdict, as no product was emulated", None
    if not any(each.values for each in outputs):
        return "unknown", "no verdict, as the model returns no numbers", None
    if all(label in each.difference and not each.difference[label].differing for each in outputs):
        if outputs[0].nonfinite == outputs[0].values:
            return "unknown", "no verdict, as no output is finite on either", None
        return "equal", "the outputs are equal", None

    if any(_nonfinite(each, label) and not _nonfinite(each, floor) for each in outputs):
        return "larger", "LARGER than a change of kernel, as infinities or NaNs differ", None
    if not any(_passes_floor(each, label, floor, each is outputs[0]) for each in outputs):
        return "noise", _NOISE, None
    has_cause = any(label in each.unusual for each in evidence.layers)
    # A recurrent layer may round in other places, which repeating its products does not show.
    if has_cause or any(map(is_recurrent, ours.emulated)):
        return "larger", "LARGER than a change of kernel", None
    if ours.kernels or theirs.kernels or ours.not_emulated.keys() != theirs.not_emulated.keys():
        return "unknown", "no verdict, as the change may come of products that have no floor", None
    reason = (
        "This floor happens to be lower, but given the same inputs no product differs by more than "
        "the usual error of summation. Another kernel may move the outputs as far."
    )
    return "noise", _NOISE, reason


def _nonfinite(output: Output, label: str) -> int:
    return output.difference.get(label, Difference()).nonfinite


def _passes_floor(output: Output, label: str, floor_label: str, is_main: bool) -> bool:
    found, floor = output.difference.get(label), output.difference.get(floor_label)
    if found is None or floor is None:  # It has another shape.
        return floor is not None
    # The ratio of two single numbers, such as losses, is often large by chance.
    margin = _MARGIN if is_main else _MARGIN + 32 / max(output.values, 1)
    return (
        found.rms > margin * floor.rms
        or found.nonfinite > margin * floor.nonfinite
        or found.integers > margin * floor.integers
    )


def _on_causes(unusual: list[str], verdict: Verdict) -> Iterator[str]:
    if unusual:
        more = f", as do {len(unusual) - 1:,} more" if unusual[2:] else f", as does {unusual[-1]}"
        yield (
            f"{'Yet given' if verdict in ('equal', 'noise') else 'Given'} the same inputs, layer "
            f"{unusual[0]} differs beyond the usual error of summation{more * bool(unusual[1:])}."
        )


def _doubts(
    not_emulated: Counter[str], assumed: list[str], reports: Sequence[Report]
) -> Iterator[str]:
    if not_emulated:
        items = ", ".join(f"{count} {name}" for name, count in not_emulated.most_common())
        yield f"That leaves out the products that were not emulated: {items}."
    if assumed:
        yield f"The low bits of {', '.join(assumed)} are assumed, not measured."
    for report in reports:
        yield from (f"On {report.arch}, {each}." for each in sorted(report.adapted))
    if any(each.kernels for each in reports):
        yield "Triton's kernels are neither split for the floor nor repeated on the same inputs."


def _on_outputs(evidence: Evidence, label: str) -> Iterator[str]:
    """The main one, and a few others that need a look."""
    main, others = evidence.outputs[:1], evidence.outputs[1:]
    others = [x for x in others if x.nonfinite or _passes_floor(x, label, evidence.floor, False)]
    for output in main + others[:2]:
        yield f"Change in {output.name}: {_change_in(output, label)}."
        yield f"With another kernel ({evidence.floor}): {_change_in(output, evidence.floor)}."
        if output.nonfinite:
            yield (
                f"On {evidence.baseline} itself, {output.nonfinite:,} of the {output.values:,} "
                f"values of {output.name} are infinite or NaN."
            )


def _change_in(output: Output, label: str) -> str:
    found = output.difference.get(label)
    if found is None:
        return "another shape"
    parts = []
    if found.rms:
        parts.append(f"{found.rms:.3g} rms, at most {found.largest:.3g}")
    if found.integers:
        parts.append(f"{found.integers:,} of {counted(found.values, 'integer')}")
    if found.nonfinite:
        parts.append(f"{counted(found.nonfinite, 'value')} infinite or NaN on one side")
    if parts and output.rows:
        parts.append(f"top-1 changes in {output.top1_changed[label]:,} of {output.rows:,}")
    return "; ".join(parts) or "none"


def _on_layers(evidence: Evidence, label: str, first: Layer | None) -> Iterator[str]:
    layers = evidence.layers
    found = [(each, each.difference[label]) for each in layers if label in each.difference]
    if first:
        counts = first.difference[label]
        yield (
            f"The first layer to differ is {first.title}, in {counts.differing:,} of "
            f"{counted(counts.values, 'value')}."
        )
    for layer, witnesses in zip(layers, evidence.witnesses, strict=True):
        if label in layer.unusual and (witness := witnesses[label]):
            ours, theirs = _format_of(witness.ours), _format_of(witness.theirs)
            if ours != theirs:
                yield f"The factors of {layer.title} are {theirs}; on {evidence.baseline}, {ours}."
                break
    if coarse := sum(evidence.floor in each.unusual for each in layers):
        yield (
            f"The floor is high: in {counted(coarse, 'layer')}, the sums of {evidence.baseline} "
            "depend on their order more than sums in float32 usually do."
        )
    if title := next((each.title for each, counts in found if counts.nonfinite), None):
        yield f"Infinities or NaNs first differ at {title}."
    if title := next((each.title for each, counts in found if counts.integers), None):
        yield f"Integers, such as a router's choices, first differ at {title}."
    if parted := evidence.parted_in[label]:
        floor = " So does another kernel." if evidence.parted_in[evidence.floor] else ""
        yield f"The run makes other calls or picks other rows, first in {parted[0].title}.{floor}"
    if missing := sum(
        label not in each.difference and evidence.floor in each.difference for each in layers
    ):
        yield f"{label} has no counterpart for {counted(missing, 'layer')}, left uncompared."


def _format_of(product: Sum) -> str:
    format, rounding = product.keywords["type_a"], product.keywords.get("input_rounding")
    how = {"cut": " cut toward zero", "even": " rounded to even", "away": " rounded half away"}
    return ("TF32" if format == "xf32" else str(format)) + how.get(str(rounding), "")


def _on_range(layers: list[Layer], label: str) -> Iterator[str]:
    for key, noun, verb in (
        ("flushed_inputs", "subnormal input", "flushes"),
        ("flushed_outputs", "subnormal output", "flushes"),
        ("overflows", "output", "overflows in"),
    ):
        counts = [(getattr(each.out_of_range.get(label), key, 0), each.title) for each in layers]
        if total := sum(count for count, _ in counts):
            most = max(counts, key=lambda each: each[0])[1]
            yield f"{label} {verb} {counted(total, noun)}, most of all in {most}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
