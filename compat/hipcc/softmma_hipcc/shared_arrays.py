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
DEBUG_RECORD = re.compile(r"^ +#dbg_.*", re.M)
MEMORY_EFFECTS = re.compile(r"^(attributes #.*? )memory\([^)]*\)", re.M)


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
        return (
            f'{self.label} = private addrspace(4) constant [{length} x i8] c"{self.symbol}\\00"\n'
        )

    @property
    def declaration(self) -> str:
        size = f"ptrtoint (ptr getelementptr ({self.type}, ptr null, i32 1) to i32)"
        return (
            f'  call void asm sideeffect "s_trap {DECLARING_TRAP}", "{{v0}},{{v1}},{{v[2:3]}}"'
            f"(ptr addrspace(3) {self.address}, i32 {size}, ptr addrspace(4) {self.label}) "
            "nounwind\n"
        )


def variables_of(ir: str) -> dict[str, Variable]:
    return {found["name"]: Variable(*found.groups()) for found in VARIABLE.finditer(ir)}


def with_windows(ir: str) -> str:
    """Comes before the optimizer, which could otherwise take an overrun for impossible."""
    addresses = {name: variable.address for name, variable in variables_of(ir).items()}

    def moved(function: re.Match[str]) -> str:
        body = STRING_OR_NAME.sub(lambda word: addresses.get(word[0], word[0]), function["body"])
        return function["head"] + body

    return FUNCTION.sub(moved, ir)


def with_declarations(ir: str) -> str:
    """Comes after it, so that a variable that only dead code names still takes no LDS."""
    variables = variables_of(ir)

    def declaring(function: re.Match[str]) -> str:
        words = dict.fromkeys(STRING_OR_NAME.findall(DEBUG_RECORD.sub("", function["body"])))
        declarations = [variables[word].declaration for word in words if word in variables]
        return "".join([function["head"], *declarations, function["body"]])

    # -fgpu-rdc optimizes again, and would drop the call of a function that seems to do nothing.
    ir = MEMORY_EFFECTS.sub(r"\1memory(readwrite)", FUNCTION.sub(declaring, ir))
    return ir + "".join(variable.label_definition for variable in variables.values())
