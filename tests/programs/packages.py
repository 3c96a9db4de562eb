"""A folder of packages from Debian and PyPI, each fetched once. Nothing is installed."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from softmma_hipcc import debian

# Experimental has ROCm 7, and takes whatever else it needs from forky.
ROCM_6 = "forky"
ROCM_7 = "experimental"
BASE = ("libc6", "libgcc-s1", "libstdc++6")
LIBRARIES = "usr/lib/x86_64-linux-gnu"


class Packages:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def debian(self, suite: str, *names: str) -> Path:
        """Returns the tree in which that suite's packages are unpacked."""
        if missing := [name for name in names if not self._record(suite, name).exists()]:
            print(f"Fetching {', '.join(missing)} from Debian {suite}", file=sys.stderr)
            self._unpack(suite, missing)
        return self.folder / suite

    def version(self, suite: str, name: str) -> str:
        return self._record(suite, name).read_text().strip()

    def python(self, *requirements: str) -> Path:
        """Returns an interpreter that has them."""
        environment = self.folder / "venv"
        if not (environment / "bin/pip").exists():
            venv.create(environment, with_pip=True, symlinks=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", *requirements], check=True)
        return environment / "bin/python"

    def _record(self, suite: str, name: str) -> Path:
        return self.folder / suite / "versions" / name

    def _unpack(self, suite: str, names: list[str]) -> None:
        tree = self.folder / suite
        (tree / "versions").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as temporary:
            scratch = Path(temporary)
            keyring = debian.first_keyring(scratch)
            index = debian.open_suite(scratch, debian.system_mirror(), suite, keyring)
            for name in names:
                debian.run("apt-get", *index.options, "download", name, folder=scratch)
                (package,) = scratch.glob("*.deb")
                debian.run("dpkg-deb", "--extract", package, tree)
                version = debian.run("dpkg-deb", "--field", package, "Version")
                self._record(suite, name).write_text(version)
                package.unlink()
