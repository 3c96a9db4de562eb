#!/usr/bin/env python3
"""Writes the tables of executor/isa/opcodes/ from what LLVM 22's disassembler accepts.

Usage: scripts/amdgpu_opcodes.py [FOLDER]

It tries every value of every opcode field with several patterns of operands, and needs
libLLVM-22.so.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import amdgpu_probes as probes
from amdgpu_probes import Disassembler, Form, Opcode

# One for each smx_family, with all of the family's instructions.
PROCESSORS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1151", "gfx1201"]

TABLES = {
    "scalar": ["SOP1", "SOP2", "SOPK", "SOPC", "SOPP"],
    "vector": ["VOP1", "VOP2", "VOPC", "VOP3", "VOP3P", "VOPD"],
    "memory": ["SMEM", "DS", "FLAT", "GLOBAL", "SCRATCH", "MUBUF", "MTBUF"],
    "graphics": ["GRAPHICS"],
}

# Numbers that stand for more than an opcode field; executor/isa/opcodes.h has the same.
SCALED, SAMPLE, EXPORT, INTERPOLATE, PARAMETER = 128, 256, 512, 640, 768


@dataclass
class Space:
    """The opcodes of one field."""

    encoding: str
    prefix: int
    low: int
    count: int
    patterns: tuple[int, ...] = (0,)  # of the other fields; the first that decodes is taken
    first: int = 0


def either(*fields: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sum(choice) for choice in product(*fields))


def alu_spaces(llvm: Disassembler) -> Iterator[Space]:
    yield Space("SOP1", 0x17D << 23, 8, 256)
    yield Space("SOP2", 2 << 30, 23, 96)
    yield Space("SOPK", 11 << 28, 23, 29)
    yield Space("SOPC", 0x17E << 23, 16, 128)
    yield Space("SOPP", 0x17F << 23, 16, 128)
    yield Space("VOP1", 0x3F << 25, 9, 128)
    yield Space("VOP2", 0, 25, 62)
    yield Space("VOPC", 0x3E << 25, 17, 256)
    op_sel_hi = (0, 3 << 59 | 1 << 14)
    if llvm.rdna:
        yield Space("VOP3", 0x35 << 26, 16, 1024, (0, 126))  # v_cmpx names EXEC
        yield Space("VOP3P", 0xCC << 24, 16, 128, op_sel_hi)
        if llvm.lanes == 32:
            yield Space("VOPD", 0x32 << 26 | 8 << 22, 17, 32)
    else:
        yield Space("VOP3", 0x34 << 26, 16, 896)
        yield Space("VOP3P", 0x1A7 << 23, 16, 128, op_sel_hi)


def memory_spaces(llvm: Disassembler) -> Iterator[Space]:
    segments = ["FLAT", "SCRATCH", "GLOBAL"]
    if llvm.gfx12:
        returns = (0, 1 << 52)
        yield Space("SMEM", 0x3D << 26, 13, 64)
        yield Space("DS", 0x36 << 26, 18, 256)
        for i, segment in enumerate(segments):
            yield Space(segment, (0xEC + i) << 24 | 124, 14, 256, returns)
        yield Space("MUBUF", 0x31 << 26, 14, 128, returns)
        yield Space("MTBUF", 0x31 << 26 | 1 << 21, 14, 16)
    elif llvm.rdna:
        returns = (0, 1 << 14)
        yield Space("SMEM", 0x3D << 26, 18, 256)
        yield Space("DS", 0x36 << 26, 18, 256, (0, 1 << 17))
        for i, segment in enumerate(segments):
            yield Space(segment, 0x37 << 26 | i << 16 | 124 << 48, 18, 128, returns)
        yield Space("MUBUF", 0x38 << 26, 18, 256, returns)
        yield Space("MTBUF", 0x3A << 26, 15, 16)
    else:
        yield Space("SMEM", 0x30 << 26, 18, 256, (1 << 17, 0))
        yield Space("DS", 0x36 << 26, 17, 256, (0, 1 << 16))
        for i, segment in enumerate(segments):
            yield Space(segment, 0x37 << 26 | i << 14 | (127 << 48 if i else 0), 18, 128)
        yield Space("MUBUF", 0x38 << 26, 18, 128, (0, 1 << 16))
        yield Space("MTBUF", 0x3A << 26, 15, 16)


def graphics_spaces(llvm: Disassembler) -> Iterator[Space]:
    if llvm.gfx12:
        image = either((1 << 22, 3 << 22, 15 << 22), (0, 1 << 4), (0, 1))
        yield Space("GRAPHICS", 0x34 << 26, 14, 256, image)
        yield Space("GRAPHICS", 0x39 << 26, 14, 256, image, SAMPLE)
    else:
        image = either((1 << 8, 3 << 8, 15 << 8), (0, 1 << 7, 1 << 12), (0, 1 << 15))
        yield Space("GRAPHICS", 0x3C << 26, 18, 256 if llvm.rdna else 128, image)
    if llvm.rdna:
        yield Space("GRAPHICS", 0x3E << 26, 0, 1, first=EXPORT)
        sources = (probes.VGPR * (1 << 32 | 1 << 41 | 1 << 50),)
        yield Space("GRAPHICS", 0xCD << 24, 16, 32, sources, INTERPOLATE)
        yield Space("GRAPHICS", 0xCE << 24, 20, 4, first=PARAMETER)
    else:
        yield Space("GRAPHICS", 0x31 << 26, 0, 1, first=EXPORT)
        yield Space("GRAPHICS", 0x35 << 26, 16, 4, first=INTERPOLATE)


def sweep(llvm: Disassembler) -> dict[tuple[str, int], Opcode]:
    found = {}
    for space in (*alu_spaces(llvm), *memory_spaces(llvm), *graphics_spaces(llvm)):
        for number in range(space.count):
            tries = (space.prefix | number << space.low | pattern for pattern in space.patterns)
            if (bits := next(filter(llvm.text, tries), None)) is not None:
                found[space.encoding, space.first + number] = Opcode(llvm, bits)
    return found


def probe(op: Opcode, encoding: str, long: Opcode | None) -> Form:
    if encoding == "GRAPHICS" or op.name.startswith("v_interp"):
        return Form(traits={"NAME_ONLY"})
    if encoding in TABLES["scalar"]:
        return probes.scalar(op, encoding)
    if encoding in ("VOP1", "VOP2", "VOPC"):
        return probes.short_vector(op, encoding, long)
    if encoding in ("FLAT", "GLOBAL", "SCRATCH"):
        return probes.flat(op, encoding)
    return {
        "VOP3": probes.vop3,
        "VOP3P": probes.vop3p,
        "VOPD": probes.dual,
        "SMEM": probes.smem,
        "DS": probes.ds,
        "MUBUF": probes.buffer,
        "MTBUF": probes.buffer,
    }[encoding](op)


def respelt(form: Form, pattern: str, replacement: str) -> Form:
    dst, carry, *src = (re.sub(pattern, replacement, o) for o in (form.dst, form.carry, *form.src))
    return replace(form, dst=dst, carry=carry, src=src)


def forms_in(llvm: Disassembler) -> dict[tuple[str, int], tuple[str, Form]]:
    opcodes = sweep(llvm)
    as_vop3 = {"VOPC": 0, "VOP2": 0x100, "VOP1": 0x180 if llvm.rdna else 0x140}
    longs = {
        (encoding, number): opcodes.pop(("VOP3", as_vop3[encoding] + number), None)
        for encoding, number in list(opcodes)
        if encoding in as_vop3
    }
    forms = {}
    for (encoding, number), op in opcodes.items():
        form = probe(op, encoding, longs.get((encoding, number)))
        if encoding in TABLES["vector"] and llvm.lanes == 64:
            form = respelt(form, r"^S\(2\)", "MASK")
        forms[encoding, number] = op.name, form
        if "FORMATS" in form.traits:
            scaled = replace(form, src=form.src + ["ANY(B32, 1)"] * 2)
            forms[encoding, SCALED + number] = op.name.replace("mfma", "mfma_scale"), scaled
    return forms


def forms_of(processor: str) -> Iterator[tuple[str, int, str, Form]]:
    """An opcode comes twice if the size of the wave changes more than its masks."""
    wide = forms_in(Disassembler(processor, 64))
    narrow = forms_in(Disassembler(processor, 32)) if processor.startswith("gfx1") else wide
    for key in sorted(wide | narrow):
        if narrow is wide or (
            key in wide
            and key in narrow
            and respelt(wide[key][1], "MASK", "S(1)") == narrow[key][1]
        ):
            yield *key, *wide[key]
            continue
        for forms, trait in ((narrow, "WAVE32"), (wide, "WAVE64")):
            if key in forms:
                name, form = forms[key]
                yield *key, name, replace(form, traits=form.traits | {trait})


def seen_by(processor: str, encoding: str, form: Form) -> Form:
    """A form without what the decoder ignores in a family, so that families can share one."""
    if processor.startswith("gfx1"):
        ignored = {"HAS_SDWA", "SDWA_DST", "SDWA_OMOD", "LDS"}
        if any(re.search(r"\b2\)", operand) for operand in (form.dst, *form.src)):
            ignored |= {"DPP"}
    else:
        ignored = {"LONG_DPP", "DPP"} if encoding == "VOPC" else {"LONG_DPP"}
        if "LONG" in form.traits and "SWAPS" not in form.traits:
            form = replace(form, fields={k: v for k, v in form.fields.items() if "op_sel" not in k})
        form = respelt(respelt(form, r"ANY_HALF\((.*)\)", r"ANY(\1, 1)"), "HALF", "V(1)")
        if encoding in TABLES["vector"]:  # only a literal tells these numbers apart
            literals = form.src[: encoding in ("VOP1", "VOP2", "VOPC")]
            form = respelt(respelt(form, "(PK_)?B?F16", "B32"), "F64", "B64")
            form.src[: len(literals)] = literals
    if processor in ("gfx90a", "gfx942", "gfx950"):
        ignored |= {"TFE"}
    if processor not in ("gfx908", "gfx1151") and "GDS_ONLY" not in form.traits:
        ignored |= {"GDS"}
    return replace(form, traits=form.traits - ignored)


@dataclass
class Row:
    encoding: str
    form: Form
    numbers: dict[str, int]  # by processor

    def absorb(self, processor: str, number: int, form: Form) -> bool:
        """Takes in another family's opcode, if one form can serve them all."""
        merged = replace(form, traits=form.traits | self.form.traits)
        for who, own in (dict.fromkeys(self.numbers, self.form) | {processor: form}).items():
            if seen_by(who, self.encoding, merged) != seen_by(who, self.encoding, own):
                return False
        self.form, self.numbers[processor] = merged, number
        return True


def gather() -> dict[tuple[str, str], list[Row]]:
    rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for processor in PROCESSORS:
        for encoding, number, name, form in forms_of(processor):
            known = rows[encoding, name]
            others = (row for row in known if processor not in row.numbers)
            if not any(row.absorb(processor, number, form) for row in others):
                known.append(Row(encoding, form, {processor: number}))
    return rows


def heading(encoding: str, form: Form) -> str:
    sources = [source or "NONE" for source in form.src]
    while sources[-1:] == ["NONE"]:
        sources.pop()
    operands = {"dst": form.dst, "carry": form.carry, "src": ", ".join(sources)}
    operands["src"] = operands["src"] and f"{{{operands['src']}}}"
    details = {name: f"SMX_{v}" if name == "immediate" else v for name, v in form.fields.items()}
    details["traits"] = " | ".join(f"SMX_{trait}" for trait in sorted(form.traits))
    first, second = (
        "".join(f" .{name} = {value}," for name, value in part.items() if value)
        for part in (operands, details)
    )
    return f"{{SMX_{encoding},{first}\n{second} OPCODES(\n"


def table(rows: dict[tuple[str, str], list[Row]], encodings: list[str]) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for encoding, name in sorted(
        (key for key in rows if key[0] in encodings), key=lambda k: (encodings.index(k[0]), k[1])
    ):
        for row in rows[encoding, name]:
            numbers = ",".join(f"{row.numbers.get(p, 'NO'):>4}" for p in PROCESSORS)
            quoted = f'"{name}",'
            groups[heading(encoding, row.form)].append(f"    {{{quoted:<40}{{{numbers}}}}},\n")
    return (
        "/* Generated by scripts/amdgpu_opcodes.py. Each form is followed by its opcodes, with\n"
        " * their numbers in gfx908, gfx90a, gfx942, gfx950, gfx11 and gfx12. */\n"
    ) + "".join(f"\n{head}{''.join(lines)})}},\n" for head, lines in groups.items())


def main() -> None:
    default = Path(__file__).resolve().parents[1] / "executor/isa/opcodes"
    folder = Path(sys.argv[1]) if sys.argv[1:] else default
    rows = gather()
    for name, encodings in TABLES.items():
        (folder / f"{name}.inc").write_text(table(rows, encodings))


if __name__ == "__main__":
    main()
