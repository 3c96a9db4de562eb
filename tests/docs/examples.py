"""Runs the examples in the README and the docs, after a build, and checks their links.

Each page runs in a folder that looks like the repository's root. Its `sh` and `console` blocks are
one shell session, in which every command must succeed and a `console` one must print what the page
shows. Its `c` blocks are one program, in which every call must succeed. A second word on the
fence, as in `sh needs-gpu`, gives the reason that a block cannot run here.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
SEPARATOR = "-- next command --\n"
C_PROGRAM = """
#include <softmma/softmma.h>
#include <stdio.h>
enum { M = 16, N = 16, K = 32 };
uint16_t A[M * K], B[K * N];
float D[M * N];
int main(void) {
%s
fputs(softmma_last_error(), stdout);
}
"""


def blocks(page, *languages):
    found = re.findall(r"^```([^\n]*)\n(.*?)^```$", page.read_text(), re.M | re.S)
    return [(language, text) for language, text in found if language in languages]


def for_pages_with(*languages):
    pages = [page for page in PAGES if not languages or blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def commands(page):
    """Each command, with what it should print, or None where the page does not say."""
    for language, text in blocks(page, "sh", "console"):
        if language == "sh":
            yield text, None
        else:
            for entry in re.split(r"^\$ ", text, flags=re.M)[1:]:
                yield tuple(entry.split("\n", 1))


def steady(text):
    """Without what depends on the machine."""
    return re.sub(r"kernel \w+, [\d.]+ s", "", text)


def run(command, folder):
    path = os.pathsep.join([str(ROOT / "build/cli"), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", command],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture
def folder(tmp_path):
    for entry in ROOT.iterdir():
        (tmp_path / entry.name).symlink_to(entry)
    return tmp_path


@for_pages_with("sh", "console")
def test_commands(page, folder):
    steps = list(commands(page))
    script = f"echo '{SEPARATOR.strip()}'\n".join(command + "\n" for command, _ in steps)
    for (command, shown), printed in zip(steps, run(script, folder).split(SEPARATOR), strict=True):
        assert shown is None or steady(printed) == steady(shown), command


@for_pages_with("c")
def test_c(page, folder):
    (folder / "page.c").write_text(C_PROGRAM % "".join(text for _, text in blocks(page, "c")))
    run("cc -std=c11 -Werror -Iinclude page.c -Lbuild/src -lsoftmma -o page", folder)
    assert run("LD_LIBRARY_PATH=build/src ./page", folder) == ""


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@for_pages_with()
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
