"""The tables of a comparison, which the text and the page both show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ._records import Difference, Finding, Layer
from ._verdict import Evidence

_OUTLINE = 16  # rows
_NAME_WIDTH = 48


class Table(NamedTuple):
    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns hold names, before those with figures

    def __str__(self) -> str:
        rows = [self.header, *([_shortened(row[0]), *row[1:]] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        sides = "<" * self.labels + ">" * (len(widths) - self.labels)
        lines = (
            "  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths, strict=True))
            for row in rows
        )
        return "\n".join([f"{self.title} ({self.caption})", *(f"  {x}".rstrip() for x in lines)])


def _shortened(name: str) -> str:
    return name if len(name) <= _NAME_WIDTH else "..." + name[3 - _NAME_WIDTH :]


def size(found: Difference | None) -> str:
    if found is None:
        return "-"
    if found.nonfinite:
        return f"{found.nonfinite:,} inf/NaN"
    if found.integers and not found.relative:
        return f"{found.integers:,} changed"
    return f"{found.relative:.1e}" if found.differing else "0"


def _added(layer: Layer, label: str) -> str:
    return "*" * (label in layer.unusual) + size(layer.added.get(label))


class Tables:
    def __init__(self, evidence: Evidence, findings: dict[str, Finding]) -> None:
        self._evidence, self._findings = evidence, findings
        self.labels = [*findings, evidence.floor]
        self._columns = [*findings, "floor"]
        self._header = ["layer", "no.", *self._columns]

    def __iter__(self) -> Iterator[Table]:
        tables = self.outputs(), self.growth(), self.adds_most(), self.out_of_range()
        return (each for each in tables if each.rows)

    def explain_calls(self) -> Iterator[str]:
        """For each GPU, the one most worth making."""
        for label, finding in self._findings.items():
            if finding.adds_most:
                yield f"result.explain({(finding.unusual or finding.adds_most)[0]!r}, {label!r})"

    def outputs(self) -> Table:
        rows = []
        for output in self._evidence.outputs[:_OUTLINE]:
            for label, column in zip(self.labels, self._columns, strict=True):
                cells = ["-"] * 4
                if found := output.difference.get(label):
                    share = f"{100 * found.differing / max(found.values, 1):.3g}%"
                    cells = [f"{found.rms:.3g}", f"{found.largest:.3g}", size(found), share]
                    if found.differing and not found.rms:  # Only integers, infinities or NaNs do.
                        cells[:2] = "-", "-"
                top1 = output.top1_changed.get(label)
                cells.append("-" if top1 is None else f"{top1:,} of {output.rows:,}")
                rows.append([output.name, column, *cells])
        header = ["output", "on", "rms", "largest", "relative", "differ", "top-1 changes"]
        caption = (
            f"the floor is {self._evidence.baseline} with another kernel, which splits its sums"
        )
        if len(self._evidence.outputs) > _OUTLINE:
            caption += f"; {_OUTLINE} of {len(self._evidence.outputs):,} outputs"
        if not any(each.rows for each in self._evidence.outputs[:_OUTLINE]):
            header, rows = header[:-1], [row[:-1] for row in rows]
        return Table("Final outputs", caption, header, rows, labels=2)

    def growth(self) -> Table:
        layers = self._evidence.layers
        firsts = {each.first for each in self._findings.values()}
        start = next((i for i, each in enumerate(layers) if each.title in firsts), 0)
        wanted = firsts | {each.title for each in _outline(layers, start)}
        rows = [
            [each.title, str(number), *(size(each.difference.get(label)) for label in self.labels)]
            for number, each in enumerate(layers, 1)
            if each.title in wanted
        ]
        shown = f"; {len(rows)} of {len(layers):,} layers" * (len(rows) < len(layers))
        caption = f"rms of the difference over rms of the values{shown}"
        return Table("Layer by layer", caption, self._header, rows)

    def adds_most(self) -> Table:
        layers, findings = self._evidence.layers, self._findings.values()
        places = {each.title: place for place, each in enumerate(layers)}
        shown = dict.fromkeys(places[t] for x in findings for t in (*x.adds_most, *x.unusual[:3]))
        rows = [
            [layers[i].title, str(i + 1), *(_added(layers[i], label) for label in self.labels)]
            for i in shown
        ]
        caption = "the same measure, when each gets the same inputs"
        if any(layers[i].unusual for i in shown):
            caption += "; * is more than rounding"
        return Table("Layers that add most", caption, self._header, rows)

    def out_of_range(self) -> Table:
        rows, evidence = [], self._evidence
        for label in (evidence.baseline, *self.labels):
            losing = [each for each in evidence.layers if label in each.out_of_range]
            counts = [(each.title, vars(each.out_of_range[label])) for each in losing]
            counts.sort(key=lambda each: (-each[1]["overflows"], -sum(each[1].values())))
            column = "floor" if label == evidence.floor else label
            rows += [[t, column, *(f"{n:,}" for n in lost.values())] for t, lost in counts[:3]]
        header = ["layer", "on", "flushed inputs", "flushed outputs", "overflows"]
        return Table("Out of range", "the layers that lose most values", header, rows, labels=2)

    def every_layer(self) -> Table:
        rows = [
            [
                each.title,
                each.type,
                str(number),
                *(size(each.difference.get(label)) for label in self.labels),
                *(_added(each, label) for label in self.labels),
            ]
            for number, each in enumerate(self._evidence.layers, 1)
        ]
        header = [
            "layer",
            "type",
            "no.",
            *self._columns,
            *(f"{each} adds" for each in self._columns),
        ]
        return Table("Every layer", "relative rms, in the order of returning", header, rows, 2)


def _outline(layers: Sequence[Layer], start: int) -> Sequence[Layer]:
    """From `start`, evenly spaced among the outermost layers that are enough to show a trend."""
    if len(layers) <= 2 * _OUTLINE:
        return layers
    layers = layers[min(start, len(layers) - _OUTLINE) :]
    depth = sorted(each.depth for each in layers)[_OUTLINE // 2]
    outer = [each for each in layers if each.depth <= depth]
    return [outer[round(i * (len(outer) - 1) / (_OUTLINE - 1))] for i in range(_OUTLINE)]
