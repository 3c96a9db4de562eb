"""Compares what the model returns."""

import re

from torch import Tensor

from ._records import Output
from ._values import Tensors, count_nonfinite, difference, widened

_SCORES = re.compile(r"logit|score|prob", re.IGNORECASE)


class Outputs:
    """The baseline's, with a record for each field or item. The one that matters most is first."""

    def __init__(self, baseline: Tensors) -> None:
        self._fields = _fields_of(baseline)
        self.records = [_record_of(name, tensors) for name, tensors in self._fields.items()]
        self.records.sort(key=lambda each: (not _SCORES.search(each.name), -each.values))

    def add(self, label: str, run: Tensors) -> None:
        fields = _fields_of(run)
        for record in self.records:
            ours, theirs = self._fields[record.name], fields.get(record.name, {})
            if found := difference(ours, theirs):
                record.difference[label] = found
                if record.rows:
                    record.top1_changed[label] = int((_top1(ours) != _top1(theirs)).sum())


def _record_of(name: str, tensors: Tensors) -> Output:
    return Output(
        name,
        values=sum(each.numel() for each in tensors.values()),
        nonfinite=sum(map(count_nonfinite, tensors.values())),
        rows=_rows_of_scores(name, tensors),
    )


def _fields_of(output: Tensors) -> dict[str, Tensors]:
    fields: dict[str, Tensors] = {}
    for path, tensor in output.items():
        name = path[0] if path else "output"
        fields.setdefault(f"output[{name}]" if name.isdigit() else name, {})[path] = tensor
    return fields


def _rows_of_scores(name: str, tensors: Tensors) -> int:
    """Going by its name, or by its shape if it has none. Images have four axes."""
    tensor, *more = tensors.values()
    may_be = _SCORES.search(name) or name in ("output", "output[0]")
    has_classes = 1 <= tensor.dim() <= 3 and tensor.shape[-1] > 1 and tensor.is_floating_point()
    return tensor.shape[:-1].numel() if may_be and has_classes and not more else 0


def _top1(field: Tensors) -> Tensor:
    (scores,) = field.values()
    return widened(scores).argmax(-1)
