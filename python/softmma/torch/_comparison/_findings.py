"""Puts a verdict, and what it rests on, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from .._report import Report
from ._explanation import factors_of
from ._records import Cause, Difference, Finding, Layer, OutOfRange, Output
from ._verdict import Decision, Evidence, above_floor, decide

_RANGES = (
    ("flushed_inputs", "subnormal input", "flushes"),
    ("flushed_outputs", "subnormal output", "flushes"),
    ("overflows", "output", "overflows in"),
)


def finding_for(evidence: Evidence, label: str) -> Finding:
    layers, decision = evidence.layers, decide(evidence, label)
    reports = evidence.reports[evidence.baseline], evidence.reports[label]
    not_emulated = reports[0].not_emulated | reports[1].not_emulated
    instructions = reports[0].instructions | reports[1].instructions
    assumed = sorted(f"{i.name} on {i.arch}" for i in instructions if i.evidence == "assumed")
    first = next((x for x in layers if x.differs_on(label)), None)
    ranked = sorted(layers, key=lambda x: x.added.get(label, Difference()).severity, reverse=True)
    unusual = [each for each in ranked if label in each.unusual]

    headline = f"{label} against {evidence.baseline}: {decision.words}."
    remarks = [*_on_unusual(unusual, decision), *_doubts(not_emulated, assumed, reports)]
    details = [
        *_on_outputs(evidence, label, decision),
        *([decision.reason] if decision.reason else []),
        *_on_causes(evidence, label, unusual),
        *_on_layers(evidence, label, first),
        *(line for each in (label, evidence.baseline) for line in _on_range(layers, each)),
    ]
    return Finding(
        verdict=decision.verdict,
        summary=" ".join([headline, *remarks]),
        details=details,
        first=first.title if first else None,
        adds_most=[each.title for each in ranked[:5] if each.adds_on(label)],
        unusual=[each.title for each in unusual],
        out_of_range=sum((x.out_of_range.get(label, OutOfRange()) for x in layers), OutOfRange()),
        not_emulated=dict(not_emulated),
        assumed=assumed,
    )


def _named(layer: Layer) -> str:
    """A title such as "1.2" would not read as a name."""
    return f"{layer.title} ({layer.type})" if layer.name[:1].isdigit() else layer.title


def _on_unusual(unusual: list[Layer], decision: Decision) -> Iterator[str]:
    if unusual:
        more = f", as do {len(unusual) - 1:,} more" if unusual[2:] else ", as does one more"
        yield (
            f"{'Yet given' if decision.verdict in ('equal', 'noise') else 'Given'} the same "
            f"inputs, layer {_named(unusual[0])} differs by more than the usual rounding of its "
            f"sums{more * bool(unusual[1:])}."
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


def _on_outputs(evidence: Evidence, label: str, decision: Decision) -> Iterator[str]:
    """The main one, and a few others that need a look."""
    main, rest = evidence.outputs[:1], evidence.outputs[1:]
    above = {each.name for each in above_floor(evidence.outputs, label, evidence.floor)}
    rest = [each for each in rest if each.nonfinite or each.name in above]
    for output in main + rest[:2]:
        yield f"Change in {output.name}: {_change_in(output, label)}."
        yield f"Noise floor ({evidence.floor}): {_change_in(output, evidence.floor)}."
        if decision.floor and decision.floor != evidence.floor:
            yield f"Another floor ({decision.floor}): {_change_in(output, decision.floor)}."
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
        parts.append(f"{found.rms:.3g} rms ({_share(found.relative)}), at most {found.largest:.3g}")
    if found.integers:
        parts.append(f"{found.integers:,} of {counted(found.values, 'integer')}")
    if found.nonfinite:
        parts.append(f"{counted(found.nonfinite, 'value')} infinite or NaN on one side")
    if parts and output.rows:
        parts.append(f"top-1 changes in {output.top1_changed[label]:,} of {output.rows:,}")
    return "; ".join(parts) or "none"


def _share(fraction: float) -> str:
    amount, unit = (1e2 * fraction, "%") if fraction >= 1e-4 else (1e6 * fraction, " ppm")
    return f"{float(f'{amount:.2g}'):g}{unit}"


def _on_causes(evidence: Evidence, label: str, unusual: list[Layer]) -> Iterator[str]:
    """Each kind once, at the layer that adds most."""
    causes: dict[Cause, Layer] = {}
    for layer in unusual:
        causes.setdefault(layer.unusual[label], layer)
    for cause, layer in causes.items():
        yield f"In {_named(layer)}, {_how(evidence, label, layer, cause)}."


def _how(evidence: Evidence, label: str, layer: Layer, cause: Cause) -> str:
    baseline = evidence.baseline
    if cause is Cause.FLUSHING:
        return f"{label if label in layer.flushed_on else baseline} takes subnormals for zero"
    if cause is Cause.FUSING:
        return "the two GPUs' kernels round in other places, such as before or after a bias"
    if cause is Cause.SUMS:
        return "one GPU keeps fewer bits in its sums than the other"
    if witness := evidence.witnesses[evidence.layers.index(layer)].get(label):
        ours, theirs = factors_of(witness.ours), factors_of(witness.theirs)
        if ours and theirs and ours != theirs:
            is_switched = "f32" in (ours, theirs) and "TF32" in ours + theirs
            hint = "; see PyTorch's allow_tf32 switches" * is_switched
            return f"{label} multiplies {theirs}, and {baseline} {ours}{hint}"
    return "the two GPUs round float32 factors in other ways"


def _on_layers(evidence: Evidence, label: str, first: Layer | None) -> Iterator[str]:
    layers = evidence.layers
    found = [(each, each.difference[label]) for each in layers if label in each.difference]
    if first:
        counts = first.difference[label]
        yield (
            f"The first layer to differ is {_named(first)}, in {counts.differing:,} of "
            f"{counted(counts.values, 'value')}."
        )
    if coarse := sum(evidence.floor in each.unusual for each in layers):
        yield (
            f"The floor is high: in {counted(coarse, 'layer')}, the sums of {evidence.baseline} "
            "depend on their order more than sums in float32 usually do."
        )
    if layer := next((each for each, counts in found if counts.nonfinite), None):
        yield f"Infinities or NaNs first differ at {_named(layer)}."
    if layer := next((each for each, counts in found if counts.integers), None):
        yield f"Integers, such as tokens or a router's choices, first differ at {_named(layer)}."
    if parted := evidence.parted_in[label]:
        floor = " So does another kernel." if evidence.parted_in[evidence.floor] else ""
        yield f"The run makes other calls or picks other rows, first in {_named(parted[0])}.{floor}"
    if missing := sum(
        label not in each.difference and evidence.floor in each.difference for each in layers
    ):
        yield f"{label} has no counterpart for {counted(missing, 'layer')}, left uncompared."


def _on_range(layers: list[Layer], label: str) -> Iterator[str]:
    for key, noun, verb in _RANGES:
        counts = [getattr(each.out_of_range.get(label), key, 0) for each in layers]
        if total := sum(counts):
            most = layers[counts.index(max(counts))]
            yield f"{label} {verb} {counted(total, noun)}, most of all in {_named(most)}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
