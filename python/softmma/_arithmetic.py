"""Arithmetics as values. The library's text is the only account of their constants."""

import os
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import TypeAlias

from . import _core
from ._formats import FormatLike, Target, format_name, format_number

FilePath: TypeAlias = str | os.PathLike[str]
Constant: TypeAlias = int | str


class Arithmetic:
    """How matrix cores multiply: one arithmetic, or all those of a file. It never changes.

    `Arithmetic(text)` reads the text of an arithmetic file, and `str` gives it back. Iterating
    gives each arithmetic alone, with one format for A and one for B. Two are equal if their
    constants are; names count only where there are several, since they then choose among them.
    """

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError("Arithmetic takes a file's text; Arithmetic.load takes its path")
        self._set = _core.parse_arithmetics(text.encode(), "<arithmetic>", False)

    @classmethod
    def load(cls, path: FilePath) -> "Arithmetic":
        """A bad file is a `ValueError` that gives its line and the cause."""
        with Path(path).open("rb") as file:
            data = file.read(_core.arithmetic_file_bytes + 1)
        loaded = cls.__new__(cls)
        source = os.fsencode(path).decode(errors="replace")
        loaded._set = _core.parse_arithmetics(data, source, True)
        return loaded

    @classmethod
    def of(
        cls,
        arch: str,
        a: FormatLike | None = None,
        b: FormatLike | None = None,
        *,
        accumulator: FormatLike | None = None,
        scale_type: FormatLike | None = None,
        instruction: str | None = None,
    ) -> "Arithmetic":
        """What `matmul` takes on `arch` for these formats; B's is A's by default.

        With no formats it is every instruction's, or every pair of formats of the one named.
        """
        if a is None and b is not None:
            raise ValueError("b needs a format for a too")
        formats = a, a if b is None else b, accumulator, scale_type
        first, second, d, scale = (format_number(each, arch) for each in formats)
        return cls(_core.built_in_arithmetics(arch, instruction, first, second, d, scale))

    def save(self, path: FilePath) -> None:
        Path(path).write_text(str(self), encoding="utf-8")

    @property
    def name(self) -> str:
        return self._sole_lines()["arithmetic"]

    @property
    def constants(self) -> dict[str, Constant]:
        """Of one arithmetic: the words of its file, with _ for -, and their values."""
        lines = self._sole_lines().items()
        return {key: _value_of(key, word) for key, word in lines if key != "arithmetic"}

    def replace(
        self, *, name: str | None = None, **constants: Constant | FormatLike | None
    ) -> "Arithmetic":
        """A copy with these constants changed, in each arithmetic. None gives one its default."""
        changes = {key: _word_for(key, value) for key, value in constants.items()}
        if name is not None:
            changes["arithmetic"] = _word_for("name", name)
        lines = [
            f"{key.replace('_', '-')} {word}\n"
            for member in self._members
            for key, word in {**member, **changes}.items()
            if word is not None
        ]
        try:
            return Arithmetic("".join(lines))
        except ValueError as error:  # The line is not one that the caller has seen.
            raise ValueError(str(error).partition(": ")[2]) from None

    @cached_property
    def _members(self) -> list[dict[str, str]]:
        return [_lines_of(text) for text in _core.split_arithmetics(self._set)]

    def _sole_lines(self) -> dict[str, str]:
        if len(self) > 1:
            raise ValueError(f"this holds {len(self)} arithmetics; iterate to get each")
        return self._members[0]

    @cached_property
    def _identity(self) -> object:
        if len(self) == 1:
            return tuple(self.constants.items())
        # Order matters only among those with the same inputs, and the sort keeps it.
        in_order = sorted(self._members, key=lambda member: (member["a"], member["b"]))
        return tuple(tuple(member.items()) for member in in_order)

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator["Arithmetic"]:
        return map(Arithmetic, _core.split_arithmetics(self._set))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arithmetic) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return _core.print_arithmetics(self._set)

    def __repr__(self) -> str:
        if len(self) > 1:
            return f"<Arithmetic: {len(self)} of them>"
        return "<Arithmetic {arithmetic}: {a} by {b} into {d}>".format_map(self._members[0])

    def __reduce__(self) -> tuple[type["Arithmetic"], tuple[str]]:
        return Arithmetic, (str(self),)


ArithmeticLike: TypeAlias = Arithmetic | FilePath


def _lines_of(text: str) -> dict[str, str]:
    pairs = (line.partition("#")[0].split() for line in text.splitlines())
    return {key.replace("-", "_"): word for key, word in pairs}


def _is_in_hexadecimal(key: str) -> bool:
    return key.endswith("nan")


def _value_of(key: str, word: str) -> Constant:
    try:
        return int(word, 16 if _is_in_hexadecimal(key) else 10)
    except ValueError:
        return word


def _word_for(key: str, value: Constant | FormatLike | None) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        raise TypeError(f"{key} takes one value, not {value!r}")
    if hasattr(value, "__index__") and not isinstance(value, type):
        return format(value, "x" if _is_in_hexadecimal(key) else "d")
    word = str(value) if key == "name" else format_name(value)
    if word is not None and ("#" in word or "\n" in word):
        raise ValueError(f"{key} cannot be {word!r}")
    return word


@cache
def multiply_adds(format: str, nan: str) -> Arithmetic:
    """A chain of FMAs in f32 or f64, as a GPU's vector units have. `nan` is in hexadecimal."""
    formats = "".join(f"{each} {format}\n" for each in "abd")
    return Arithmetic(f"arithmetic fma_{format}\nrule fma\n{formats}nan {nan}\n")


def as_arithmetic(given: ArithmeticLike) -> Arithmetic:
    return given if isinstance(given, Arithmetic) else Arithmetic.load(given)


def find_target(arch: str | None, arithmetic: ArithmeticLike | None) -> Target:
    if arithmetic is None:
        if not isinstance(arch, str):
            raise TypeError("arch must be a str, unless an arithmetic is given")
        return arch
    if arch is not None:
        raise ValueError("give arch or arithmetic, not both")
    return as_arithmetic(arithmetic)._set
