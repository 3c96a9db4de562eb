#!/usr/bin/env python3
"""Holds the decoder against LLVM 22, on random operands and modifiers of every opcode.

Usage: PYTHONPATH=scripts against_llvm.py LISTING [ROUNDS [SEED]]

Each round changes a field of each opcode's instruction, and keeps the change if it still decodes.
- What we decode, LLVM must print alike.
- What we refuse and LLVM prints is assembled again, and we must decode the result.
The lists below name the exceptions. It calls the library behind llvm-objdump, which would stop at
the first random word that crashes it.
"""

import json
import os
import random
import re
import resource
import shutil
import struct
import sys

from amdgpu_probes import Disassembler
from llvm import GRAPHICS, Target, agree, assemble, listing

TARGETS = [Target(name, 64) for name in ("gfx908", "gfx90a", "gfx942", "gfx950")]
TARGETS += [Target(name, lanes) for name in ("gfx1151", "gfx1201") for lanes in (32, 64)]

# Named registers, extensions and constants.
CODES = [*range(100, 110), *range(122, 130), 192, 193, 208, 209, *range(232, 257), 508, 510, 511]
CODES += [233, 249, 250, 255] * 4
LITERALS = [0, 1, 64, 65, 0xFFFF, 0xFFFFFFF0, 0x3C00, 0x3F80, 0x12343C00, 0x3F800000, 0x3FF00000]


# What LLVM assembles and we refuse.
NONSENSE = [
    r"^v_\w+ src_",  # a constant as a destination
    r"(mfma|wmma|sr_pk_fp4).*(src_|null)",  # or in place of VGPRs
    r"f8f6f4.*(cbsz|blgp):[567]",  # no such format
    r"(v_dual|lane_b32).*lds_direct",  # which only pixel shaders can read
    r"^global_.* exec\b",  # EXEC as an address
    r"\b(nv|scale_offset)\b",  # gfx1250's modifiers
    r"barrier.*\d\.\d",  # a float as a barrier's number
    r"_dpp .*v\[.* (quad|wave|row)_(?!newbcast|mask)",  # moving 64 bits between lanes
    r"^v_nop .",
]
# What we decode as it is encoded, and LLVM does not.
MISREAD = [
    r"(fma|mad)[am]k.* 0x[89a-f].\b",  # it takes these for the codes of inline constants
    r"dpp8:\[.,.,[23],0,0,0,0,0",  # and these
    r"fmac_f16_e64_dpp \S+ \S+ (neg\(|-?\|)?-?\d",  # and does not take these so
    r"pk_fmac_f16_sdwa.*[|-]",
    r"_b96 ttmp",
    r"atomic_\w*f(16|32|64) (.* scc|a.* sc0)",
]
# Fields of registers, which we ignore if they are unused, and in which LLVM then wants zeros.
IGNORED = [
    *(("ds_", low, 8) for low in (40, 48, 56)),
    *(("flat_|global_|scratch_", low, 8) for low in (32, 40, 55, 56)),
    *((".*mov_b32", low, 8) for low in (9, 41)),
    ("s_.*_inv", 57, 7),
]
# Where it objects to a scalar operand, which we accept.
OBJECTED = r"mfma_scale|(fma_mix|dot\d_f32).*_dpp|lane_b32 m0|^v_s_\w+ exec"


def mutated(code, rng):
    def put(low, width, value):
        return bits & ~((1 << width) - 1 << low) | value << low

    # The next word may become a literal, or the controls of DPP or SDWA, which want few bits.
    sparse = rng.choice([0xFFFFFFFF, 0xFF0D7FFE, 0x030307FE, 0x030307FE])
    tail = rng.choice(LITERALS) if rng.randrange(4) == 0 else rng.getrandbits(32) & sparse
    bits = int.from_bytes((code + struct.pack("<I", tail) + bytes(8))[:16], "little")
    size = 8 * len(code)
    match rng.randrange(6):
        case 0 | 1:
            bits ^= 1 << rng.randrange(size)
        case 2:
            bits ^= 1 << rng.choice([*range(8, 18), *range(52, 64)]) % size
        case 3:
            width = rng.randrange(2, 9)
            bits = put(rng.randrange(size - width + 1), width, rng.getrandbits(width))
        case _:
            low = rng.choice([0] if size == 32 else [0, 32, 32, 41, 50])
            bits = put(low, 9, rng.choice([rng.choice(CODES), rng.randrange(512)]))
    return bits.to_bytes(16, "little")


def explore(program, target, rounds, rng):
    current = list(listing(program, target, "samples"))
    decoded, refused = set(current), set()
    for _ in range(rounds):
        tries = listing(program, target, "first", [mutated(line.code, rng) for line in current])
        for i, line in enumerate(tries):
            (decoded if line.names else refused).add(line)
            if line.names.split()[-1:] == current[i].names.split()[-1:]:
                current[i] = line
    return sorted(decoded), sorted(refused)


def opinions(target, lines):
    """LLVM's size and text for each. A child asks, and if it crashes the next goes on."""
    llvm, answers = Disassembler(*target), []
    while len(answers) < len(lines):
        source, sink = os.pipe()
        if not (child := os.fork()):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for line in lines[len(answers) :]:
                os.write(sink, json.dumps(llvm.first(line.code)).encode() + b"\n")
            os._exit(0)
        os.close(sink)
        with open(source) as pipe:
            answers += [*(tuple(json.loads(answer)) for answer in pipe), (0, "")]
        os.waitpid(child, 0)
    return zip(lines, answers, strict=False)


def has_unused_field_set(line):
    """To what other versions of LLVM write there."""
    bits = int.from_bytes(line.code, "little")
    if not re.match("v_", line.names) or bits >> 30 & 3 != 3:
        return False
    return 128 in (bits >> 32 & 511, bits >> 41 & 511, bits >> 50 & 511) or (
        "cmpx" in line.names and not bits & 255
    )


def is_tolerated(line, answer):
    size, text = answer
    if not line.names:
        return not size or re.search("|".join(NONSENSE), text)
    if not size and (GRAPHICS.match(line.names) or has_unused_field_set(line)):
        return True
    if re.search(OBJECTED, line.text):
        return agree(line, (size, re.sub(r"/\*.*?\*/", "", text)))
    return re.search("|".join(MISREAD), line.text)


def tidied(program, target, lines):
    """Clears each of IGNORED that makes no difference to our text, before LLVM is asked."""
    for pattern, low, width in IGNORED:
        chosen = [line for line in lines if re.match(pattern, line.names)]
        kept = ~((1 << width) - 1 << low)
        codes = [(int.from_bytes(x.code, "little") & kept).to_bytes(16, "little") for x in chosen]
        pairs = zip(chosen, listing(program, target, "first", codes), strict=True)
        same = {line: cleared for line, cleared in pairs if line.text == cleared.text}
        lines = [same.get(line, line) for line in lines]
    return lines


def check(program, target, rounds, rng):
    decoded, refused = explore(program, target, rounds, rng)
    texts = sorted({text for _, (_, text) in opinions(target, refused) if "/*" not in text})
    legal = list(listing(program, target, "first", assemble(target, texts)))
    wrong = [
        (line, answer)
        for line, answer in opinions(target, tidied(program, target, decoded) + legal)
        if not (agree(line, answer) or is_tolerated(line, answer))
    ]
    counts = f"{len(decoded)} decoded, {len(refused)} refused, {len(wrong)} wrong"
    print(f"{target.processor}, wave{target.lanes}: {counts}")
    for line, answer in wrong:
        print(f"  {line.code.hex(' ', 4)}: {line.text or 'refused'}  LLVM: {answer}")
    return not wrong and len(decoded) > len(refused)


def main(program, rounds=12, seed=1):
    if not shutil.which("llvm-mc-22"):
        return 77
    rng = random.Random(int(seed))
    results = [check(program, target, int(rounds), rng) for target in TARGETS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
