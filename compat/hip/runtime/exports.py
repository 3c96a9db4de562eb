"""From exports.txt, writes the linker's version script, and the functions that are lacking."""

from __future__ import annotations

import re
import sys
from pathlib import Path

# The rest return a status, or nothing.
RETURNS_TEXT = re.compile(r"hipApiName|hipGetCmdName|hiprtcGetErrorString|amd_dbgapi_.*(name|hash)")

Sections = list[tuple[str, bool, list[str]]]


def read(path: Path) -> Sections:
    """Each section's version, whether it is of lacking functions, and its names."""
    found = re.findall(r"^\[(\S+)( lacking)?\]$([^[]*)", path.read_text(), re.MULTILINE)
    return [(version, bool(lacking), names.split()) for version, lacking, names in found]


def version_script(sections: Sections) -> str:
    versions: dict[str, list[str]] = {}
    for version, _, names in sections:
        versions.setdefault(version, []).extend(names)
    return "".join(
        f"{version} {{\n  global: {'; '.join(names)};\n  local: *;\n}};\n"
        for version, names in versions.items()
    )


def refusal(name: str, version: str) -> str:
    refuse = f'smm_hip_refuse("{name}", &is_known)'
    result, body = "hipError_t ", f"return {refuse};"
    if RETURNS_TEXT.fullmatch(name):
        result, body = "const char *", f'(void){refuse}; return "not supported";'
    known = "static atomic_flag is_known = ATOMIC_FLAG_INIT;"
    if not name.startswith("hiprtc"):
        return f"{result}{name}(void) {{ {known} {body} }}\n"
    # HIP 7 left these to libhiprtc, which they must not hide. Under a version that is not the
    # default, only programs that were linked against HIP 6's find them.
    return (
        f"{result}lacking_{name}(void) {{ {known} {body} }}\n"
        f'__asm__(".symver lacking_{name}, {name}@{version}");\n'
    )


def refusals(sections: Sections) -> str:
    return '#include "exports.h"\n\n' + "".join(
        refusal(name, version) for version, lacking, names in sections if lacking for name in names
    )


def main(listing: str, script: str, source: str) -> None:
    sections = read(Path(listing))
    Path(script).write_text(version_script(sections))
    Path(source).write_text(refusals(sections))


if __name__ == "__main__":
    main(*sys.argv[1:])
