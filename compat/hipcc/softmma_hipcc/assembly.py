"""Inline assembly in device code. Waits and barriers become builtins; the rest is refused."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from .source import Function, Source

KEYWORDS = ("asm", "__asm", "__asm__")
STRING = re.compile(r'R"([^(]*)\((?P<raw>.*)\)\1"|"(?P<plain>.*)"', re.DOTALL)

MEANINGS = {
    r"s_barrier|s_barrier_wait": "__builtin_amdgcn_s_barrier()",
    r"s_waitcnt\w*|s_wait_\w+": "__builtin_amdgcn_s_waitcnt(0)",
    r"s_sleep": "__builtin_amdgcn_s_sleep(0)",
    r"s_barrier_signal|s_setprio|s_delay_alu|[sv]_nop": "(void)0",
}

# Only a call that is compiled is an error, so a header may hold assembly that nobody uses.
REFUSAL = "::softmma::hip::gpu_assembly()"


def mnemonics(strings: Iterable[str]) -> list[str]:
    text = ""
    for string in strings:
        if not (match := STRING.fullmatch(string)):
            return [string]
        text += match["raw"] or re.sub(r"\\[t\n]", " ", match["plain"] or "").replace("\\n", "\n")
    lines = (re.split(";|//", line)[0].split() for line in text.split("\n"))
    return [words[0] for words in lines if words]


def meaning(mnemonic: str) -> str:
    calls = (call for names, call in MEANINGS.items() if re.fullmatch(names, mnemonic))
    return next(calls, REFUSAL)


def rewrite_assembly(source: Source, functions: list[Function]) -> None:
    for at in source.positions(*KEYWORDS):
        if not any(function.opening < at < function.closing for function in functions):
            continue
        opening = source.next_of(at, "(")
        closing = source.partner(opening)
        strings = takewhile(lambda word: word[0] != ":", source.words[opening + 1 : closing])
        source.take(at, closing - 1)
        source.append(closing - 1, ", ".join(map(meaning, mnemonics(strings))) or "(void)0")
        source.prepend(at, "(")
