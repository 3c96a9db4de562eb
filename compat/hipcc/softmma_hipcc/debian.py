"""Fetches packages from Debian's archive, without root and without touching the system's lists.

apt does the work, so its settings for proxies apply, and it checks each package against an index
that Debian signed."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path

from . import HipccError

DEFAULT_MIRROR = "http://deb.debian.org/debian"
KEYRING_PACKAGE = "debian-archive-keyring"
KEYRING = Path("usr/share/keyrings/debian-archive-keyring.gpg")

# Each release is also signed by the key of the one before, and ships the key of the one after.
RELEASES = ("oldoldstable", "oldstable", "stable")

# Read after the system's settings. Its hooks and pins are about its own packages.
SETTINGS = """\
#clear APT::Update;
#clear APT::Default-Release;
#clear APT::Architectures;
APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false";
Acquire::AllowInsecureRepositories "false";
Acquire::AllowWeakRepositories "false";
Acquire::Retries "2";
"""
PRIVATE_PATHS = {
    "Dir::Etc::sourcelist": "sources.list",
    "Dir::Etc::sourceparts": "empty",
    "Dir::Etc::preferences": "nothing",
    "Dir::Etc::preferencesparts": "empty",
    "Dir::State::status": "nothing",
    "Dir::State::extended_states": "nothing",
    "Dir::State::lists": "lists",
    "Dir::Cache": "cache",
    "Dir::Cache::pkgcache": "cache/packages.bin",
}


class UnknownKeyError(HipccError):
    """No signature on an index was made by a key of the keyring."""


def run(*command: str | Path, folder: Path | None = None) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode == 0:
        return done.stdout
    kind = UnknownKeyError if re.search("NO_PUBKEY|Missing key", done.stderr) else HipccError
    raise kind(f"{command[0]} failed:\n{done.stderr.strip()}")


def system_mirror() -> str:
    """The mirror that the system takes Debian from, if it does."""
    query = ("apt-get", "indextargets", "--format", "$(REPO_URI)", "Component: main")
    mirrors = run(*query, "Label: Debian").split()
    if not mirrors:  # labels come with the lists, which container images delete
        listed = run(*query, "--no-release-info").split()
        mirrors = [uri for uri in listed if uri.endswith("/debian/")]
    return mirrors[0] if mirrors else DEFAULT_MIRROR


def new_folder(scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    folder.chmod(0o755)  # under root, apt downloads as a user of its own
    return folder


def unpack(scratch: Path, packages: list[str], apt_options: list[str]) -> Path:
    """Returns a folder that holds the packages' files."""
    folder = new_folder(scratch)
    run("apt-get", *apt_options, "download", *packages, folder=folder)
    for package in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder)
    return folder


class Suite:
    """The verified index of one of Debian's suites."""

    def __init__(self, scratch: Path, mirror: str, name: str, keyring: Path) -> None:
        self.scratch = scratch
        folder = new_folder(scratch)
        for part in ("empty", "lists/partial", "cache"):
            (folder / part).mkdir(parents=True)
        (folder / "nothing").touch()
        (folder / "apt.conf").write_text(SETTINGS)
        (folder / "sources.list").write_text(
            f"deb [signed-by={keyring} target=Packages] {mirror} {name} main\n"
        )
        self.options = ["-q", "-c", str(folder / "apt.conf")]
        self.options += [f"-o{key}={folder / path}" for key, path in PRIVATE_PATHS.items()]
        run("apt-get", *self.options, "update")

    def names(self, prefix: str) -> list[str]:
        return run("apt-cache", *self.options, "pkgnames", prefix).split()

    def unpack(self, *packages: str) -> Path:
        return unpack(self.scratch, list(packages), self.options)


def first_keyring(scratch: Path) -> Path:
    """The system's copy of Debian's keys, or else the one that its own archive vouches for."""
    if (installed := "/" / KEYRING).is_file():
        return installed
    try:
        return unpack(scratch, [KEYRING_PACKAGE], []) / KEYRING
    except HipccError as error:
        raise HipccError(f"Debian's keys are missing: install {KEYRING_PACKAGE}") from error


def newer_keyring(scratch: Path, mirror: str, keyring: Path) -> Path:
    """Climbs through Debian's releases, trusting each keyring on the word of the one before."""
    for release in RELEASES:
        try:
            keyring = Suite(scratch, mirror, release, keyring).unpack(KEYRING_PACKAGE) / KEYRING
        except HipccError:
            continue  # out of this keyring's reach, or gone from the mirror
    return keyring


def open_suite(scratch: Path, mirror: str, name: str, keyring: Path) -> Suite:
    try:
        return Suite(scratch, mirror, name, keyring)
    except UnknownKeyError:
        return Suite(scratch, mirror, name, newer_keyring(scratch, mirror, keyring))
