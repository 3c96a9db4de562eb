"""Plots in SVG. Places are percentages, so text keeps its size at any width."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from ._records import Difference, Layer
from ._tables import size

_ZERO = 100.0  # Equal outputs lie on a line of their own, below the logarithmic scale.
_BOTTOM = 90.0


class _Axes:
    def __init__(self, layers: int, sizes: Sequence[float]) -> None:
        self._layers = layers
        self._low = math.floor(math.log10(min(sizes, default=1e-7)))
        self._high = math.floor(math.log10(max(sizes, default=1e-7))) + 1

    def x(self, place: float) -> float:
        return round(100 * (place + 0.5) / self._layers, 3)

    def y(self, value: float) -> float:
        return self._y_of(math.log10(value)) if value else _ZERO

    def _y_of(self, exponent: float) -> float:
        return round(_BOTTOM * (self._high - exponent) / (self._high - self._low), 2)

    def marks(self) -> Iterator[str]:
        decades = range(self._high, self._low - 1, -math.ceil((self._high - self._low) / 8))
        for y, text in [*((self._y_of(each), f"1e{each}") for each in decades), (_ZERO, "0")]:
            yield f"<line x2='100%' y1='{y}%' y2='{y}%'/>"
            yield f"<text y='{y}%' dx='-6' dy='4' text-anchor='end'>{text}</text>"
        steps = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
        step = next(each for each in steps if self._layers / each <= 8)
        for number in range(step, self._layers + 1, step):
            x = self.x(number - 1)
            yield f"<text x='{x}%' y='100%' dy='20' text-anchor='middle'>{number}</text>"


def plot(
    layers: Sequence[Layer],
    found: Sequence[dict[str, Difference]],
    colours: dict[str, str],
    is_joined: bool,
) -> str:
    """`found` has each layer's differences. The first of `colours` is the floor's."""
    axes = _Axes(len(layers), [x.relative for each in found for x in each.values() if x.relative])
    parts, crosses = [*axes.marks()], []
    parts.append("<svg viewBox='0 0 100 100' preserveAspectRatio='none'>")
    for order, (label, colour) in enumerate(colours.items()):
        series = [(axes.x(i), each[label]) for i, each in enumerate(found) if label in each]
        points = [f"{x},{axes.y(each.relative)}" for x, each in series if not each.nonfinite]
        line, dot = (1.4, 5) if order else (4, 8)  # The floor stays in sight behind the others.
        if is_joined and points:
            parts.append(_path("M" + " ".join(points), colour, line))
        if not is_joined or len(layers) <= 60:
            parts.append(_path("".join(f"M{each}h0" for each in points), colour, dot))
        crosses += [
            f"<text x='{x}%' dx='-4' dy='{12 * order - 8}' fill='{colour}'>&times;</text>"
            for x, each in series
            if each.nonfinite
        ]
    parts += ["</svg>", *crosses]
    for i, (layer, each) in enumerate(zip(layers, found, strict=True)):
        if each:
            lines = [layer.title, *(f"{label}: {size(x)}" for label, x in each.items())]
            parts.append(
                f"<rect x='{axes.x(i - 0.5)}%' width='{100 / len(layers):.4g}%' height='100%'>"
                f"<title>{escape(chr(10).join(lines))}</title></rect>"
            )
    floor, *others = colours
    names = {**{label: label for label in others}, floor: "floor"}
    key = [f"<i style='background: {colours[k]}'></i>{escape(v)}" for k, v in names.items()]
    key += ["&times; infinities or NaNs differ"] * bool(crosses)
    return (
        f"<figure><div class='key'>{''.join(f'<span>{each}</span>' for each in key)}</div>"
        f"<div class='plot'><svg role='img' aria-label='relative rms by layer'>{''.join(parts)}"
        "</svg></div><figcaption>Layers, numbered as they return.</figcaption></figure>"
    )


def _path(steps: str, colour: str, width: float) -> str:
    return f"<path d='{steps}' stroke='{colour}' stroke-width='{width}'/>"
