#!/usr/bin/env python3
"""Presses Tab in bash and in zsh, with softmma on the PATH. Usage: completion.py DATADIR"""

import os
import pty
import re
import signal
import sys
import tempfile
from pathlib import Path

SETUP = {
    "bash --norc": "source '{}/bash-completion/completions/softmma'",
    "zsh -f": "fpath+='{}/zsh/site-functions'; autoload compinit; compinit -u -D",
}

# What is typed, and what Tab adds.
CASES = [
    ("ge", "mm"),
    ("gemm --outp", "ut"),
    ("gemm --remainder-f", "irst"),
    ("gemm --arch gfx94", "2"),
    ("gemm --arch=gfx94", "2"),
    ("gemm --reduction t", "ree"),
    ("gemm --arch gfx942 we", "ights.npy"),
    ("gemm -o we", "ights.npy"),
    ("layout --operand in", "dex"),
    ("validate --against r", "eference"),
    ("list --j", "son"),
    ("replay --j", ""),
]


def read_until(terminal: int, pattern: str) -> re.Match[str]:
    text = ""
    while not (found := re.search(pattern, text)):
        text += os.read(terminal, 4096).decode()
    return found


def completed(shell: str, setup: str) -> list[str]:
    child, terminal = pty.fork()
    if child == 0:
        os.execvpe(shell.split()[0], shell.split(), os.environ | {"TERM": "dumb", "HISTFILE": ""})
    os.write(terminal, f"{setup}; bindkey -e; echo $((6 * 7))ready\n".encode())
    read_until(terminal, "42ready")
    lines = []
    for typed, _ in CASES:
        # Ctrl-A goes to the line's start, where echo turns it into output.
        os.write(terminal, f"softmma {typed}\t\x01echo $((6 * 7)) \n".encode())
        lines.append(read_until(terminal, r"42 softmma (.*)\n")[1].rstrip("= \r"))
    os.close(terminal)
    os.waitpid(child, 0)
    return lines


def main() -> None:
    signal.alarm(120)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("weights.npy").touch()
        for shell, setup in SETUP.items():
            lines = completed(shell, setup.format(sys.argv[1]))
            for line, (typed, added) in zip(lines, CASES, strict=True):
                if line != typed + added:
                    sys.exit(f"{shell} completed '{typed}' to '{line}'")


if __name__ == "__main__":
    main()
