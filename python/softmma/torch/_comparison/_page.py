"""A comparison as one page that needs nothing else: no script, font or image."""

import re
from collections.abc import Iterator
from html import escape

from ._findings import counted
from ._plots import plot
from ._records import Finding
from ._tables import Table, Tables
from ._verdict import Evidence

# Okabe and Ito's colours, which stay apart for readers who confuse red and green.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a5fd0")
_FLOOR_COLOUR = "#9aa1a899"

_HEAD = """<!DOCTYPE html>
<html lang='en'>
<meta charset='utf-8'>
<meta name='viewport' content='width=device-width, initial-scale=1'>
<style>
:root { color-scheme: light dark; --ink: #1d2125; --dim: #545d66; --paper: #fff; --red: #aa2429 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e6e9; --dim: #a5adb5; --paper: #16191c; --red: #ff8b80 }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0; line-height: 1.2 } h2 { margin: 2rem 0 .25rem }
h3 { margin: 0; font-size: 1.05rem }
p, figcaption { color: var(--dim); margin: .25rem 0 .75rem }
section { border-left: 5px solid #6b747d; background: #6b747d18; padding: .75rem 1rem;
          margin: .75rem 0; break-inside: avoid }
section p { color: inherit; margin: 0 }
section ul { margin: .4rem 0 0; padding-left: 1.1rem }
.equal, .noise { border-color: #1a7f4b; background: #1a7f4b18 }
.larger { border-color: #cb3c25; background: #cb3c2518 }
.doubted:not(.larger), .unknown { border-color: #c98a00; background: #c98a0018 }
.wide { overflow-x: auto; margin-bottom: .75rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .25rem .7rem; text-align: right; border-bottom: 1px solid #6b747d40 }
.name { text-align: left } .beyond { color: var(--red); font-weight: 600 }
summary { cursor: pointer; margin: .5rem 0 }
figure { margin: .5rem 0 1rem }
.plot { padding: .6rem .5rem 1.5rem 2.9rem }
.plot > svg { display: block; width: 100%; height: 16rem; overflow: visible; font-size: 12px;
              fill: var(--dim) }
.plot svg svg { overflow: visible }
.plot line { stroke: #6b747d30 }
.plot path { fill: none; vector-effect: non-scaling-stroke; stroke-linecap: round;
             stroke-linejoin: round }
.plot rect { fill: var(--ink); opacity: 0 } .plot rect:hover { opacity: .12 }
.key span { display: inline-block; margin-right: 1rem }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .3em; border-radius: 50% }
pre { background: #6b747d18; padding: .5rem .75rem; margin: 0; white-space: pre-wrap;
      user-select: all }
@media (max-width: 40rem) {
  body { font-size: 14px; margin: 1rem auto } th, td { padding: .25rem .4rem }
  h1 { font-size: 1.5rem } table { font-size: 13px }
  th, td:first-child { white-space: normal; overflow-wrap: normal }
}
</style>"""


def page(evidence: Evidence, findings: dict[str, Finding]) -> str:
    return "\n".join(_parts(evidence, findings)) + "\n"


def _parts(evidence: Evidence, findings: dict[str, Finding]) -> Iterator[str]:
    layers, tables = evidence.layers, Tables(evidence, findings)
    baseline, floor = escape(evidence.baseline), escape(evidence.floor)
    title = escape(f"{layers[-1].type} on {', '.join(findings)} against {evidence.baseline}")
    colours = {evidence.floor: _FLOOR_COLOUR}
    colours |= {label: _COLOURS[i % len(_COLOURS)] for i, label in enumerate(findings)}

    yield f"{_HEAD}\n<title>{title}</title>\n<h1>{title}</h1>"
    yield (
        f"<p>Matrix products as each GPU computes them, emulated by softmma. The floor is {floor}: "
        "the same GPU with another order of summation, as another kernel might have.</p>"
    )
    yield from map(_finding, findings.values())
    yield f"<h2>Final outputs</h2>{_table(tables.outputs())}"

    yield (
        f"<h2>Layer by layer</h2><p>How far each module's outputs are from those on {baseline}: "
        "the rms of the difference, over that of the values. Point at the plot for names.</p>"
    )
    yield plot(layers, [each.difference for each in layers], colours, is_joined=True)
    yield _table(tables.growth())

    yield (
        "<h2>Layers that add most</h2><p>The same measure for each module's own products, when "
        f"they are given the inputs that they had on {baseline}. A * marks more than the usual "
        "rounding of sums.</p>"
    )
    yield plot(layers, [each.added for each in layers], colours, is_joined=False)
    yield _table(tables.adds_most())
    if calls := list(tables.explain_calls()):
        yield "<p>To see a layer's sum, step by step, on both GPUs:</p>"
        yield from (f"<pre>{escape(call)}</pre>" for call in calls)

    lost = tables.out_of_range()
    yield "<h2>Out of range</h2>"
    if lost.rows:
        yield f"<p>The layers whose products lose most values.</p>{_table(lost)}"
    else:
        yield "<p>No product flushed a subnormal or overflowed.</p>"

    yield f"<h2>Every layer</h2><details><summary>{counted(len(layers), 'layer')}</summary>"
    yield f"{_table(tables.every_layer())}</details>"
    yield "<h2>What ran</h2>"
    yield from (
        f"<pre>{escape(str(evidence.reports[k]))}</pre>" for k in (evidence.baseline, *findings)
    )


def _finding(finding: Finding) -> str:
    style = finding.verdict + " doubted" * bool(
        finding.not_emulated or finding.assumed or finding.unusual
    )
    headline, *remarks = map(escape, re.split(r"(?<=\.) (?=[A-Z])", finding.summary, maxsplit=1))
    items = "".join(f"<li>{escape(each)}" for each in finding.details)
    text = "".join(f"<p>{each}</p>" for each in remarks)
    return f"<section class='{style}'><h3>{headline}</h3>{text}<ul>{items}</ul></section>"


def _table(table: Table) -> str:
    def row(tag: str, cells: list[str]) -> str:
        # A long name may break after its dots.
        names = [escape(each).replace(".", ".<wbr>") for each in cells[: table.labels]]
        figures = [(" class=beyond" * x.startswith("*"), escape(x)) for x in cells[table.labels :]]
        return (
            "<tr>"
            + "".join(f"<{tag} class=name>{each}" for each in names)
            + "".join(f"<{tag}{style}>{each}" for style, each in figures)
        )

    rows = "\n".join([row("th", table.header), *(row("td", each) for each in table.rows)])
    return f"<div class='wide'><table>\n{rows}\n</table></div>" if table.rows else ""
