"""Our decoder and LLVM 22's tools, as functions from instructions' bytes to their text."""

import re
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

# In the order of smx_family.
FAMILIES = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx11", "gfx12"]
NOP = struct.pack("<I", 0xBF800000)
GRAPHICS = re.compile(r"image_|exp|v_interp|l?ds_(param|direct)_load")


class Target(NamedTuple):
    processor: str
    lanes: int

    @property
    def family(self):
        return next(name for name in FAMILIES if self.processor.startswith(name))

    @property
    def options(self):
        rdna = [f"--mattr=+real-true16,+wavefrontsize{self.lanes}"]
        return [f"--mcpu={self.processor}", *rdna * self.processor.startswith("gfx1")]


class Line(NamedTuple):
    """One of listing.c's."""

    occurrences: int
    code: bytes
    names: str
    text: str


def listing(program, target, mode, pieces=()):
    command = [program, str(FAMILIES.index(target.family)), str(target.lanes), mode]
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output) as process:
            for piece in pieces:
                process.stdin.write(struct.pack("<I", len(piece) // 4) + piece)
        assert process.returncode == 0
        output.seek(0)
        for line in output:
            occurrences, code, names, text = line.rstrip("\n").split("\t")
            yield Line(int(occurrences), bytes.fromhex(code), names, text)


def disassemble(target, pieces):
    """The size and the text of the instruction that begins each piece, or None."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code").write_bytes(b"".join(pieces) + NOP)
        command = ["llvm-mc-22", "--triple=amdgcn", *target.options, "--filetype=obj", "-o", "o"]
        subprocess.run(command, input=b'.incbin "code"', cwd=folder, check=True)
        command = ["llvm-objdump-22", "--disassemble", "--disassemble-zeroes", *target.options, "o"]
        output = subprocess.check_output(command, cwd=folder, text=True)
    lines = re.findall(r"^\t(.*?) *// ([0-9A-F]{12}):((?: [0-9A-F]{8})+)", output, re.MULTILINE)
    found = {int(address, 16): (len(words) // 9 * 4, text) for text, address, words in lines}
    at = 0
    for piece in pieces:
        answer = found.get(at)
        yield answer if answer and not answer[1].startswith(".long") else None
        at += len(piece)


def apart(code):
    """Followed by enough for the disassembler to find its feet, whatever it makes of `code`."""
    return code + NOP * 4


def disagreements(target, lines):
    """The decoded lines whose size or text is not llvm-objdump's, each with what that says."""
    answers = disassemble(target, [line.code for line in lines])
    return [(line, it) for line, it in zip(lines, answers, strict=True) if not agree(line, it)]


def agree(line, answer):
    if answer and GRAPHICS.match(line.names):
        return answer[0] == len(line.code) and answer[1].startswith(line.text)
    return answer == (len(line.code), line.text)


def assemble(target, texts):
    """The bytes of those texts that the assembler accepts."""
    command = ["llvm-mc-22", "--triple=amdgcn", *target.options, "--show-encoding"]
    output = subprocess.run(command, input="\n".join(texts), text=True, capture_output=True)
    assert output.returncode in (0, 1), output.stderr[-2000:]
    encodings = re.findall(r"encoding: \[([0-9a-fx,]*)\]", output.stdout)
    return [bytes.fromhex(re.sub("0x|,", "", encoding)) for encoding in encodings]
