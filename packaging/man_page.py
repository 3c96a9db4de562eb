"""Prints softmma(1), made from what the command's own --help says. Usage: man_page.py SOFTMMA"""

import re
import subprocess
import sys

# An indented term, then two spaces or a new line, then what it means.
ENTRY = re.compile(r"^  (\S+(?: \S+)*)\s{2,}(.+)", re.MULTILINE)

CLOSING = r""".SH ENVIRONMENT
.TP
.B OMP_NUM_THREADS
The number of threads, unless \-\-threads is given. No bit of a result depends on it.
.TP
.B SOFTMMA_ARCH
For \fBexec\fR, the architecture unless \-\-arch is given.
.TP
.B XDG_DATA_HOME
For \fBsetup\-hip\fR, the folder to use in place of ~/.local/share.
.SH EXAMPLES
Multiply as an MI300X does, and then see how one output came about:
.PP
.nf
softmma gemm \-\-arch mi300x \-\-type f16 a.npy b.npy \-o d.npy
softmma explain \-\-arch mi300x \-\-type f16 \-\-element 3,5 a.npy b.npy
.fi
.SH SEE ALSO
The manual, which is the docs folder of softmma's source."""


def ask(*arguments: str) -> str:
    return subprocess.check_output([*sys.argv[1:], *arguments], text=True)


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("`", r"\(ga")
    return re.sub(r"^(?=[.'])", r"\\&", text, flags=re.MULTILINE)


def print_prose(text: str) -> None:
    """Prints a paragraph, and the list that follows it if there is one."""
    if paragraph := ENTRY.sub("", text).strip():
        print(f".PP\n{escaped(paragraph)}")
    for term, meaning in ENTRY.findall(text):
        print(f".TP\n\\fB{escaped(term)}\\fR\n{escaped(meaning)}")


def print_command(name: str) -> None:
    usage, *description, options = ask(name, "--help").split("\n\n")
    print(f".SS {name}\n.nf")
    for line in usage.removeprefix("Usage:").splitlines():
        print(f"\\fB{escaped(line.strip())}\\fR")
    print(".fi")
    for text in (*description, options.removeprefix("Options:")):
        print_prose(text)


def main() -> None:
    usage, purpose, commands, ending = ask("--help").split("\n\n")
    hints, exit_status = ending.split("Exit status: ")
    version = ask("--version").splitlines()[0]
    print(f'.TH SOFTMMA 1 "" "{version}"\n.nh\n.ad l')
    print(".SH NAME\nsoftmma \\- the bits of GPU matrix cores, computed on any CPU")
    print(f".SH SYNOPSIS\n.B {usage.removeprefix('Usage: ')}")
    print(f".SH DESCRIPTION\n{escaped(purpose)}")
    print_prose(hints + commands.removeprefix("Commands:"))
    print(".SH COMMANDS")
    for name, _ in ENTRY.findall(commands):
        print_command(name)
    print(f".SH EXIT STATUS\n{exit_status}{CLOSING}")


if __name__ == "__main__":
    main()
