"""Makes lanes keep step as a GPU's do, although here each runs alone.

On a GPU, lanes that skip a branch or leave a loop wait at its end for the others, and that decides
who takes part in each shuffle and vote. So each branch, loop and function in which lanes meet gets
a Divergence object, whose destructor is that wait. Code in which they never meet is left alone.
"""

from __future__ import annotations

from collections import Counter

from .source import Function, Source

GUARD = " { ::softmma::hip::Divergence softmma_divergence;"
IN_STEP = "::softmma::hip::in_step"


def volatile_names(source: Source) -> set[str]:
    names = set()
    for qualifier in source.positions("volatile"):
        name = ""
        for at in source.outside_brackets(qualifier + 1):
            if source.words[at] in (",", ";", "=", "[", "(", "{", ">"):
                break
            name = source.words[at]
        names.add(name)
    return {name for name in names if name.isidentifier()}


class Marker:
    def __init__(self, source: Source, functions: list[Function]) -> None:
        self.source = source
        self.words = source.words
        self.volatiles = volatile_names(source)
        self.opened: Counter[int] = Counter()  # guards that begin after each token
        self.closed: Counter[int] = Counter()

        # Calls are matched by name, which at worst adds a needless wait.
        self.meetings = {f.name for f in source.functions("__cross_lane__")} | self.volatiles
        known = 0
        while known < len(self.meetings):
            known = len(self.meetings)
            self.meetings |= {f.name for f in functions if self.meets(f.opening, f.closing)}

    def meets(self, first: int, last: int) -> bool:
        return not self.meetings.isdisjoint(self.words[first : last + 1])

    def guard(self, first: int, last: int) -> int:
        if self.meets(first, last):
            self.opened[first - 1] += 1
            self.closed[last] += 1
        return last

    def block(self, opening: int) -> int:
        closing = self.source.partner(opening)
        at = opening + 1
        while at < closing and self.meets(at, closing):
            at = self.statement(at) + 1
        return closing

    def body(self, opening: int) -> None:
        """A function's: lanes that return early wait for the others."""
        self.guard(opening + 1, self.block(opening) - 1)

    def statement(self, first: int) -> int:
        """Marks the statement that begins at `first`, and returns where it ends."""
        source, word = self.source, self.words[first]
        if word == "{":
            return self.block(first)
        if self.words[first : first + 2] == ["[", "["]:
            return self.statement(source.partner(first) + 1)
        if word == "case" or self.words[first + 1] == ":":
            return source.next_of(first, ":")
        if word == "do":
            body_end = self.guard(first + 1, self.statement(first + 1))
            return self.guard(first, source.next_of(body_end + 1, ";"))
        if word not in ("if", "for", "while", "switch"):
            return self.simple_statement(first)

        body = source.partner(source.next_of(first, "(")) + 1
        last = self.statement(body)
        if word in ("for", "while"):
            self.guard(body, last)
        elif word == "if" and self.words[last + 1] == "else":
            last = self.guard(last + 2, self.statement(last + 2))
        return self.guard(first, last)

    def simple_statement(self, first: int) -> int:
        last = self.source.next_of(first, ";")
        if self.words[first] in self.volatiles:
            self.store_in_step(first, last)
        at = first
        while at < last:
            if self.words[at] == "{" and self.words[at - 1] in (")", "]", "mutable"):
                self.lambda_body(first, at)
                at = self.source.partner(at)
            at += 1
        return last

    def lambda_body(self, statement: int, opening: int) -> None:
        closing = self.source.partner(opening)
        if self.words[closing - 1] not in (";", "}") or not self.meets(opening, closing):
            return
        self.body(opening)
        if "=" in self.words[statement:opening]:
            self.meetings.add(self.words[self.words.index("=", statement) - 1])

    def store_in_step(self, first: int, last: int) -> None:
        """For `shared[i] += shared[j];` on volatile memory: all lanes read, then all write."""
        sign = self.source.next_of(first, "=", ";")
        if self.words[first + 1] == "[" and sign < last and self.words[sign + 1] != "{":
            self.source.append(sign, f" {IN_STEP}((")
            self.source.prepend(last, f")), {IN_STEP}(0)")


def mark_divergence(source: Source, functions: list[Function]) -> None:
    marker = Marker(source, functions)
    done = 0
    for function in functions:
        head = source.words[function.start : function.opening]
        if function.opening < done or "constexpr" in head:  # a lambda that its function covered
            continue
        (marker.block if "__global__" in head else marker.body)(function.opening)
        done = function.closing
    for at in marker.opened.keys() | marker.closed.keys():
        source.append(at, " }" * marker.closed[at] + GUARD * marker.opened[at])
