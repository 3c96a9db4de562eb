"""Finds AMD's headers and device libraries, and a clang that can use them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import HipccError

OLDEST_HIP = (6, 0)  # the structures of older ones are not those of our runtime
OLDEST_CLANG = 22
NEWEST_CLANG = 30

# Below a root: as AMD, conda-forge, Debian and Fedora lay them out.
DEVICE_LIBRARIES = (
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
    "lib*/rocm/llvm/lib/clang/*/amdgcn/bitcode",
    "lib*/clang/*/amdgcn/bitcode",
)
OWN_CLANGS = ("llvm/bin/clang++", "lib/llvm/bin/clang++", "lib64/rocm/llvm/bin/clang++")


@dataclass(frozen=True)
class Rocm:
    root: Path
    version: tuple[int, ...]
    device_libraries: Path

    @property
    def version_text(self) -> str:
        return ".".join(map(str, self.version))


def private_copy() -> Path:
    """Where `softmma setup-hip` puts its own."""
    data = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (data if data.is_absolute() else Path.home() / ".local/share") / "softmma/hip"


def hip_version(root: Path) -> tuple[int, ...]:
    """Empty unless these are AMD's own headers: softmma's prefix has a hip_version.h too."""
    header = root / "include/hip/hip_version.h"
    if not header.is_file() or not (header.parent / "amd_detail/amd_hip_runtime.h").is_file():
        return ()
    numbers = re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) +(\d+)", header.read_text())
    return tuple(map(int, numbers))


def rocm_at(root: Path, device_libraries: str = "") -> Rocm | None:
    version = hip_version(root)
    if version < OLDEST_HIP:
        return None
    folders = [Path(device_libraries)] if device_libraries else []
    folders += [folder for pattern in DEVICE_LIBRARIES for folder in sorted(root.glob(pattern))]
    return next((Rocm(root, version, f) for f in folders if (f / "ockl.bc").is_file()), None)


def find_rocm(given_root: str = "", given_libraries: str = "") -> Rocm:
    """Passes over a root that has none, since Makefiles name /opt/rocm or our prefix unasked."""
    roots = [given_root, os.environ.get("ROCM_PATH"), os.environ.get("HIP_PATH")]
    roots += ["/opt/rocm", "/usr", str(private_copy())]
    libraries = given_libraries or os.environ.get("HIP_DEVICE_LIB_PATH", "")
    for root in filter(None, roots):
        if rocm := rocm_at(Path(root).absolute(), libraries):
            return rocm
    raise HipccError(
        "AMD's HIP headers and device libraries are missing. Run `softmma setup-hip` to unpack "
        "a private copy, or set ROCM_PATH to a ROCm of version 6 or later"
    )


def ask(command: list[str], *question: str) -> str:
    return subprocess.run(
        [*command, *question], stdout=subprocess.PIPE, text=True, check=True
    ).stdout.strip()


def system_clang() -> list[str]:
    """The oldest that will do, which is the one that softmma was tried with. Empty if none."""
    for version in range(OLDEST_CLANG, NEWEST_CLANG + 1):
        if path := shutil.which(f"clang++-{version}"):
            return [path]
    # In softmma's own prefix, clang++ is this program.
    path = shutil.which("clang++")
    if not path or Path(path).resolve().name == "hipcc":
        return []
    return [path] if clang_major([path]) >= OLDEST_CLANG else []


def clang_major(clang: list[str]) -> int:
    return int(ask(clang, "-dumpversion").split(".")[0])


def find_clang(rocm: Rocm) -> list[str]:
    if chosen := shlex.split(os.environ.get("SOFTMMA_CXX", "")):
        if "clang" not in ask(chosen, "--version"):
            raise HipccError(f"SOFTMMA_CXX is '{shlex.join(chosen)}', but HIP needs a clang")
        return chosen
    for name in OWN_CLANGS:
        if (rocm.root / name).is_file():
            return [str(rocm.root / name)]
    if clang := system_clang():
        return clang
    raise HipccError(
        f"HIP needs clang {OLDEST_CLANG} or later. Install Debian's clang-{OLDEST_CLANG}, "
        f"clang-tools-{OLDEST_CLANG} and lld-{OLDEST_CLANG}, or name a clang++ in SOFTMMA_CXX"
    )
