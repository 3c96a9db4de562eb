"""Marks the shared variables in a GPU's IR, so that the executor can keep accesses inside each.

Each variable's address is moved into a window of its own, and every function that names one begins
by declaring it. executor/check/arrays.h is the other half.
"""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass

DECLARING_TRAP = 0x73
WINDOW_BYTES = 1 << 20
WINDOWS = range(32, 2032)  # between the two addresses that kernels use as masks

NAME = r'@(?:"[^"]*"|[-\w$.]+)'
VARIABLE = re.compile(
    rf"^(?P<name>{NAME}) = [\w ]*addrspace\(3\) (?:externally_initialized )?global "
    r'(?P<type>(?:"[^"]*"|[^"\n])+?)(?: undef| poison)?(?:, (?:section|comdat|align)\b.*)?$',
    re.M,
)
FUNCTION = re.compile(r"^(?P<head>define .*\{\n(?:\S.*\n)?)(?P<body>(?:.*\n)*?)(?=\}$)", re.M)
STRING_OR_NAME = re.compile(rf'{NAME}|"[^"]*"')


@dataclass(frozen=True)
class Variable:
    name: str  # as the IR has it, with its @
    type: str

    @property
    def symbol(self) -> str:
        return self.name[1:].strip('"')

    @property
    def address(self) -> str:
        """It depends on the name alone, since -fgpu-rdc joins files that were marked apart. All
        dynamic arrays are one memory. As an integer, it hides an overrun from the optimizer."""
        key = b"" if self.type.startswith("[0 x ") else self.symbol.encode()
        window = WINDOW_BYTES * WINDOWS[zlib.crc32(key) % len(WINDOWS)]
        offset = f"i32 ptrtoint (ptr addrspace(3) {self.name} to i32)"
        return f"inttoptr (i32 add ({offset}, i32 {window}) to ptr addrspace(3))"

    @property
    def label(self) -> str:
        return f'@"softmma.name.{self.symbol}"'

    @property
    def label_definition(self) -> str:
        length = len(re.sub(r"\\(\\|..)", "?", self.symbol)) + 1
        return f'{self.label} = private addrspace(4) constant [{length} x i8] c"{self.symbol}\\00"\n'

    @property
    def declaration(self) -> str:
        size = f"ptrtoint (ptr getelementptr ({self.type}, ptr null, i32 1) to i32)"
        return (
            f'  call void asm sideeffect "s_trap {DECLARING_TRAP}", "{{v0}},{{v1}},{{v[2:3]}}"'
            f"(ptr addrspace(3) {self.address}, i32 {size}, ptr addrspace(4) {self.label}) "
            "nounwind\n"
        )


def marked_function(function: re.Match[str], variables: dict[str, Variable]) -> str:
    named: dict[Variable, None] = {}

    def moved(word: re.Match[str]) -> str:
        if not (variable := variables.get(word[0])):
            return word[0]
        named[variable] = None
        return variable.address

    body = STRING_OR_NAME.sub(moved, function["body"])
    return function["head"] + "".join(variable.declaration for variable in named) + body


def marked(ir: str) -> str:
    variables = {v["name"]: Variable(v["name"], v["type"]) for v in VARIABLE.finditer(ir)}
    if not variables:
        return ir
    ir = FUNCTION.sub(lambda function: marked_function(function, variables), ir)
    return ir + "".join(variable.label_definition for variable in variables.values())
