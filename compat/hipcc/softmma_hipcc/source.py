"""Preprocessed C++ as a list of tokens that can be edited.

Edits never add or remove a line, so the compiler's messages and the debugger keep to the user's.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import HipccError

LINE_MARKER = re.compile(r'^(# (\d+) "(.*)".*\n)', re.MULTILINE)

# Files with none of this, such as the standard library's, pass through unread.
HIP_SYNTAX = re.compile(
    r'<<<|__(global|device|shared|cross_lane|launch_bounds)__|hipLaunch|R"\w*\('
)

TOKEN = re.compile(
    r"""
    ((?:^[ \t]*\#.*|\s|//.*|/\*(?s:.*?)\*/)*)   # space, pragmas and comments
    ( (?:u8|[uUL])?R"(?P<tag>[^(\s]*)\((?s:.*?)\)(?P=tag)"
    | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | \d(?:'?[\w.])* | [\w$]+
    | <<< | :: | -> | [=!]= | \S | \Z )
    """,
    re.VERBOSE | re.MULTILINE,
)

OPENERS = ("(", "[", "{")
CLOSERS = (")", "]", "}")
ATTRIBUTES = ("__attribute__", "__launch_bounds__", "alignas", "decltype", "__typeof__")


def pieces(text: str) -> list[tuple[str, str, str]]:
    """Each line marker, the file that it names, and the text up to the next."""
    head, *rest = LINE_MARKER.split(text)
    return [("", "", head), *zip(rest[0::4], rest[2::4], rest[3::4], strict=True)]


@dataclass(frozen=True)
class Function:
    """A definition, by the positions of its first token and of its body's braces."""

    name: str
    start: int
    opening: int
    closing: int


class Source:
    """`words` are the tokens as read, and `output` is what each is to be written as."""

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self._gaps: list[str] = []  # what comes before each token
        self._read(text)
        self.output = list(self.words)
        self._partners = self._pair_brackets()

    def _read(self, text: str) -> None:
        parts = pieces(text)
        relevant = {file for _, file, body in parts if HIP_SYNTAX.search(body)}
        gap: list[str] = []
        for marker, file, body in parts:
            gap.append(marker)
            for space, word, _ in TOKEN.findall(body) if file in relevant else [(body, "", "")]:
                gap.append(space)
                if word:
                    self._gaps.append("".join(gap))
                    self.words.append(word)
                    gap = []
        self._gaps.append("".join(gap))
        self.words.append("")  # marks the end, and as words[-1] the start too

    def _pair_brackets(self) -> dict[int, int]:
        partners: dict[int, int] = {}
        unclosed: list[int] = []
        for at, word in enumerate(self.words):
            if word in OPENERS:
                unclosed.append(at)
            elif word in CLOSERS and unclosed:
                partners[at] = unclosed.pop()
                partners[partners[at]] = at
        return partners

    def __str__(self) -> str:
        return "".join(gap + word for gap, word in zip(self._gaps, self.output, strict=False))

    def error(self, at: int, message: str) -> HipccError:
        before = "".join(self._gaps[i] + self.words[i] for i in range(max(at, 0) + 1))
        marker = list(LINE_MARKER.finditer(before))[-1]
        line = int(marker[2]) + before.count("\n", marker.end())
        return HipccError(f"{marker[3]}:{line}: {message}")

    def positions(self, *words: str) -> list[int]:
        return [at for at, word in enumerate(self.words) if word in words]

    def partner(self, bracket: int) -> int:
        if bracket not in self._partners:
            raise self.error(bracket, f"expected paired brackets at '{self.words[bracket]}'")
        return self._partners[bracket]

    def outside_brackets(self, start: int) -> Iterator[int]:
        """Positions from `start` on, with a pair of brackets standing as its opener alone."""
        at = start
        while self.words[at] and self.words[at] not in CLOSERS:
            yield at
            at = self.partner(at) + 1 if self.words[at] in OPENERS else at + 1

    def next_of(self, start: int, *words: str) -> int:
        """The first of `words` outside brackets."""
        for at in self.outside_brackets(start):
            if self.words[at] in words:
                return at
        raise self.error(start, f"expected '{words[0]}' after this")

    def declaration_start(self, at: int) -> int:
        while self.words[at - 1] not in (";", "{", "}", ""):
            at -= 1
        return at

    def template_opener(self, closer: int) -> int:
        """The < that goes with a >."""
        depth = 0
        at = closer
        while at >= 0:
            depth += (self.words[at] == ">") - (self.words[at] == "<")
            if depth == 0:
                return at
            at = self.partner(at) - 1 if self.words[at] in CLOSERS else at - 1
        raise self.error(closer, "this > closes no template arguments")

    def function_at(self, qualifier: int) -> Function | None:
        """The definition that a qualifier such as __device__ is part of, if it is one."""
        name = None
        initializing = False  # a constructor's members, which may have braces of their own
        for at in self.outside_brackets(qualifier):
            word, last = self.words[at], self.words[at - 1]
            if word == "(" and name is None and last not in ATTRIBUTES:
                name = self.words[self.template_opener(at - 1) - 1] if last == ">" else last
            elif word == ":" or (word == "{" and initializing and last not in (")", "}", ".")):
                initializing = True
            elif word == "{" and name is not None:
                return Function(name, self.declaration_start(qualifier), at, self.partner(at))
            elif word in (";", "{") or (word == "=" and "operator" not in self.words[at - 2 : at]):
                break
            elif word == "operator":
                name = word
        return None

    def functions(self, *qualifiers: str) -> list[Function]:
        found = map(self.function_at, self.positions(*qualifiers))
        return [function for function in found if function]

    def take(self, first: int, last: int) -> str:
        """Removes these tokens, and returns them as one line."""
        span = range(first, last + 1)
        text = "".join((" " if self._gaps[at] else "") + self.output[at] for at in span)
        for at in span:
            self.output[at] = "\n" * self.output[at].count("\n")  # a raw string's lines
        return text.strip().replace("\n", " ")

    def prepend(self, at: int, text: str) -> None:
        self.output[at] = text + self.output[at]

    def append(self, at: int, text: str) -> None:
        self.output[at] += text
