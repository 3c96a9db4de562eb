"""softmma setup-hip: a private copy of AMD's headers and device libraries.

The copy is a link to a complete folder, so a run that is cut short leaves what was there before."""

from __future__ import annotations

import argparse
import fcntl
import re
import shutil
import sys
import tempfile
from pathlib import Path

from . import HipccError, Installation
from .debian import Suite, first_keyring, open_suite, system_mirror
from .rocm import OLDEST_CLANG, clang_major, find_clang, private_copy, rocm_at, system_clang

DEFAULT_SUITE = "forky"  # a name, not "testing", so that it stays put once it is released
HEADERS = "libamdhip64-dev"
DEVICE_LIBRARIES = "rocm-device-libs-"  # and the version of LLVM that wrote their bitcode


def device_libraries_in(suite: Suite) -> str:
    """The newest that our clang can read, which is none from a later LLVM than its own."""
    clang = system_clang()
    most = clang_major(clang) if clang else OLDEST_CLANG
    endings = [name.removeprefix(DEVICE_LIBRARIES) for name in suite.names(DEVICE_LIBRARIES)]
    versions = [int(ending) for ending in endings if ending.isdigit()]
    if readable := [version for version in versions if version <= most]:
        return f"{DEVICE_LIBRARIES}{max(readable)}"
    remedy = f"install clang {min(versions)}, or " if versions else ""
    raise HipccError(f"this suite has no device libraries for clang {most}: {remedy}use --suite")


def fetch(folder: Path, suite_name: str, mirror: str, keyring: Path | None) -> None:
    """Fills a folder, and lays it out as ROCm's is."""
    with tempfile.TemporaryDirectory(prefix="softmma-setup-hip-") as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        if keyring:
            keyring = Path(shutil.copyfile(keyring, scratch / f"given{keyring.suffix}"))
        suite = open_suite(scratch, mirror, suite_name, keyring or first_keyring(scratch))
        unpacked = suite.unpack(HEADERS, device_libraries_in(suite)) / "usr"
        if not (rocm := rocm_at(unpacked)):
            raise HipccError(f"{suite_name} has no HIP of version 6 or later; use --suite")
        shutil.copytree(unpacked / "include", folder / "include")
        shutil.copytree(rocm.device_libraries, folder / "amdgcn/bitcode")
        for notice in unpacked.glob("share/doc/*/copyright"):
            shutil.copy(notice, folder / f"{notice.parent.name}.copyright")
    (folder / "suite").write_text(suite_name)


def suite_of(copy: Path) -> str:
    """Empty if there is no whole copy."""
    record = copy / "suite"
    return record.read_text() if record.is_file() and rocm_at(copy) else ""


def replace(copy: Path, suite_name: str, mirror: str, keyring: Path | None) -> None:
    if copy.exists() and not copy.is_symlink():
        raise HipccError(f"{copy} is in the way")
    folder = Path(tempfile.mkdtemp(prefix=f".{copy.name}-", dir=copy.parent))
    try:
        folder.chmod(0o755)
        fetch(folder, suite_name, mirror, keyring)
        (folder / "link").symlink_to(folder.name)
        (folder / "link").replace(copy)
    finally:
        for other in copy.parent.glob(f".{copy.name}-*"):
            if other.resolve() != copy.resolve():
                shutil.rmtree(other)


def parse(arguments: list[str]) -> argparse.Namespace:
    """The softmma command has checked the options' names, and documents them."""
    parser = argparse.ArgumentParser("softmma setup-hip")
    parser.add_argument("--suite", default="")
    parser.add_argument("--mirror", default="")
    parser.add_argument("--keyring", type=Path)
    parser.add_argument("--refresh", action="store_true")
    options = parser.parse_args(arguments)
    # Both become words of a line of apt's.
    if not re.fullmatch(r"[\w.-]*", options.suite):
        parser.error(f"'{options.suite}' is not the name of a suite")
    if not re.fullmatch(r'([a-z][\w+]*:[^\s#"]+)?', options.mirror):
        parser.error(f"'{options.mirror}' is not a URL")
    if options.keyring and not options.keyring.is_file():
        parser.error(f"there is no file '{options.keyring}'")
    return options


def setup_hip(arguments: list[str], _: Installation) -> None:
    options = parse(arguments)
    copy = private_copy()

    def is_wanted() -> bool:
        present = suite_of(copy)
        return options.refresh or not present or options.suite not in ("", present)

    if is_wanted():
        if not shutil.which("apt-get"):
            raise HipccError("this needs apt; install your system's HIP and ROCm device libraries")
        copy.parent.mkdir(parents=True, exist_ok=True)
        with (copy.parent / f".{copy.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if is_wanted():  # unless another run has just done it
                suite = options.suite or suite_of(copy) or DEFAULT_SUITE
                print(f"softmma: fetching HIP from Debian {suite}", file=sys.stderr)
                replace(copy, suite, options.mirror or system_mirror(), options.keyring)

    rocm = rocm_at(copy)
    assert rocm
    print(f"HIP {rocm.version[0]}.{rocm.version[1]}, from Debian {suite_of(copy)}, is in {copy}")
    try:
        find_clang(rocm)
    except HipccError as error:
        print(f"softmma: warning: {error}", file=sys.stderr)
