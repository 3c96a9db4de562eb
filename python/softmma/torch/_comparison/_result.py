"""What `compare` returns."""

import difflib
import html
import os
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .._report import Report
from ._explanation import Explanation
from ._findings import finding_for
from ._page import page
from ._records import Difference, Finding, Layer, Output
from ._tables import Tables
from ._verdict import Evidence

_WIDTH = 100


class ModelComparison:
    """Printed, it is the verdicts and their tables. `result["mi300x"]` is one GPU's `Finding`.

    It holds neither the model nor its activations.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.baseline: str = evidence.baseline
        self.floor: str = evidence.floor
        """The label of the baseline with another kernel."""

        self.findings = {label: finding_for(evidence, label) for label in evidence.others}
        self.outputs: list[Output] = evidence.outputs
        self.layers: list[Layer] = evidence.layers
        """In the order in which they returned, so the model itself is last."""

        self.reports: dict[str, Report] = evidence.reports
        """What `emulate` counted in each run."""

        self._evidence = evidence
        self._tables = Tables(evidence, self.findings)

    def __getitem__(self, arch: str) -> Finding:
        return self.findings[self._label(arch, list(self.findings))]

    def __iter__(self) -> Iterator[str]:
        return iter(self.findings)

    def layer(self, name: str) -> Layer:
        """By its module's name. "name#1" is the module's second call."""
        return self.layers[self._place_of(name)]

    def explain(
        self, layer: str | Layer | None = None, arch: str | None = None, *, steps: int = 4
    ) -> Explanation:
        """`softmma.explain` on both GPUs, for the element that differs most given the same inputs.

        Args:
            layer: By default the first that differs. Its products include those of the modules that
                it calls. If it has none, the nearest product before it, or else after it.
            arch: By default the first GPU on which the layer differs. It may be the floor.
            steps: The text shows this many steps, those that err most; 0 shows all.
        """
        labels = list(self.findings) if arch is None else [self._label(arch, self._tables.labels)]
        if layer is None:
            adding = (each for each in self.layers if any(map(each.adds_on, labels)))
            layer = next(adding, self.layers[-1])
        places = self._products_for(self._place_of(layer))
        label = next((k for k in labels for i in places if self.layers[i].adds_on(k)), labels[0])
        place = max(places, key=lambda i: self.layers[i].added.get(label, Difference()).severity)
        title, witness = self.layers[place].title, self._evidence.witnesses[place].get(label)
        if witness is None:
            raise ValueError(f"{self.baseline} and {label} have no product of {title} in common")
        return Explanation.of(title, witness, (self.baseline, label), steps)

    def table(self) -> str:
        """Every layer, where printing shows an outline."""
        return str(self._tables.every_layer())

    def to_dict(self) -> dict[str, Any]:
        """All the figures, as `json.dump` takes them."""
        return {
            "baseline": self.baseline,
            "floor": self.floor,
            "findings": {label: asdict(each) for label, each in self.findings.items()},
            "outputs": [asdict(each) for each in self.outputs],
            "layers": [asdict(each) for each in self.layers],
        }

    @property
    def html(self) -> str:
        """A whole page with plots, which needs no other file and has no script."""
        return page(self._evidence, self.findings)

    def save_html(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        parts = [
            "\n".join([_wrapped(each.summary, ""), *(_wrapped(x, "  ") for x in each.details)])
            for each in self.findings.values()
        ]
        more = "result.table() has every layer, and result.save_html(path) plots."
        if call := next(self._tables.explain_calls(), None):
            more = f"{call} shows a sum step by step; {more}"
        return "\n\n".join([*parts, *map(str, self._tables), _wrapped(more, "")])

    def _repr_html_(self) -> str:
        """The frame keeps the page's style out of the notebook."""
        style = "width: 100%; height: 45rem; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def _products_for(self, place: int) -> list[int]:
        """The places of the layers with products in this one, or else of the nearest."""
        start = place
        while start and self.layers[start - 1].depth > self.layers[place].depth:
            start -= 1
        places = [i for i, each in enumerate(self.layers) if each.added]
        if not places:
            raise ValueError("no product was emulated on both GPUs")
        earlier = [each for each in places if each <= place]
        return [each for each in earlier if each >= start] or earlier[-1:] or places[:1]

    def _place_of(self, layer: str | Layer) -> int:
        if not isinstance(layer, str | Layer):
            raise TypeError(f"give a layer's name as a string, not {type(layer).__name__}")
        name = layer if isinstance(layer, str) else layer.title
        titles = [each.title for each in self.layers]
        title = name.removesuffix("#0") or titles[-1]
        if title not in titles:
            close = [each for each in titles if each.endswith(title)][:3]
            hint = ", ".join(close or difflib.get_close_matches(title, titles))
            raise KeyError(f"no layer {name!r} ran" + f"; try {hint}" * bool(hint))
        return titles.index(title)

    @staticmethod
    def _label(arch: str, labels: list[str]) -> str:
        if arch not in labels:
            raise KeyError(f"{arch!r} is not among those set against the baseline: {labels}")
        return arch


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
