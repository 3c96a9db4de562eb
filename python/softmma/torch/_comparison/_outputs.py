"""Compares what the model returns."""

import re

from torch import Tensor

from ._records import Output
from ._values import Tensors, count_nonfinite, difference, tensors_of, widened

_SCORES = re.compile(r"logit|score|prob", re.IGNORECASE)


def compare_outputs(baseline: object, others: dict[str, object]) -> list[Output]:
    """One record for each field or item. The one that matters most comes first."""
    ours, outputs = _fields_of(baseline), []
    theirs = {label: _fields_of(output) for label, output in others.items()}
    for name, tensors in ours.items():
        scores = _scores_in(name, tensors)
        output = Output(
            name,
            values=sum(each.numel() for each in tensors.values()),
            nonfinite=sum(map(count_nonfinite, tensors.values())),
            rows=0 if scores is None else scores.shape[:-1].numel(),
        )
        for label, fields in theirs.items():
            if found := difference(tensors, fields.get(name, {})):
                output.difference[label] = found
                if scores is not None:
                    (other,) = fields[name].values()
                    output.top1_changed[label] = int((_top1(scores) != _top1(other)).sum())
        outputs.append(output)
    return sorted(outputs, key=lambda each: (not _SCORES.search(each.name), -each.values))


def _fields_of(output: object) -> dict[str, Tensors]:
    fields: dict[str, Tensors] = {}
    for path, tensor in tensors_of(output).items():
        name = path[0] if path else "output"
        fields.setdefault(f"output[{name}]" if name.isdigit() else name, {})[path] = tensor
    return fields


def _scores_in(name: str, tensors: Tensors) -> Tensor | None:
    """Going by its name, or by its shape if it has none. Images have four axes."""
    tensor, *more = tensors.values()
    may_be = _SCORES.search(name) or name in ("output", "output[0]")
    has_classes = 1 <= tensor.dim() <= 3 and tensor.shape[-1] > 1 and tensor.is_floating_point()
    return tensor if may_be and has_classes and not more else None


def _top1(scores: Tensor) -> Tensor:
    return widened(scores).argmax(-1)
