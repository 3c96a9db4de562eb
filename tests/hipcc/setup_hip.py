"""softmma setup-hip, and how the driver finds a ROCm, against archives made here and signed with
keys made here. Run with pytest; BUILD names the build folder."""

import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from email.utils import formatdate
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
KEYRING = "usr/share/keyrings/debian-archive-keyring.gpg"


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def headers(major, minor):
    numbers = {"MAJOR": major, "MINOR": minor, "PATCH": 1}
    version = "".join(f"#define HIP_VERSION_{name} {n}\n" for name, n in numbers.items())
    return {
        "usr/include/hip/hip_version.h": version.encode(),
        "usr/include/hip/amd_detail/amd_hip_runtime.h": b"",
    }


def libraries(llvm):
    return {f"usr/lib/llvm-{llvm}/lib/clang/{llvm}/amdgcn/bitcode/ockl.bc": b"%d" % llvm}


def write_all(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def gpg(tmp_path_factory):
    home = tmp_path_factory.mktemp("gpg")

    def gpg(*arguments, **options):
        return run("gpg", "--homedir", home, "--batch", "--passphrase=", *arguments, **options)

    for name in ("old", "new", "stranger"):
        gpg("--quick-generate-key", name, "ed25519", "sign")
    yield gpg
    run("gpgconf", "--homedir", home, "--kill", "gpg-agent")


class Site:
    """An archive, and a user who trusts the key called old."""

    def __init__(self, folder, gpg):
        self.folder, self.gpg = folder, gpg
        self.archive = folder / "archive"
        self.copy = folder / "a user's data/softmma/hip"
        self.environment = os.environ | {"XDG_DATA_HOME": str(self.copy.parents[1])}
        self.command = [BUILD / "cli/softmma", "setup-hip", f"--mirror=file:{self.archive}"]
        self.command += ["--keyring", folder / "keys.gpg"]
        (folder / "keys.gpg").write_bytes(gpg("--export", "old"))

    def package(self, suite, name, files):
        tree, file = self.folder / "tree", f"pool/{suite}/{name}.deb"
        control = f"Package: {name}\nVersion: 1\nArchitecture: all\nDescription: made up\n"
        write_all(tree, files | {"DEBIAN/control": control.encode()})
        (self.archive / file).parent.mkdir(parents=True, exist_ok=True)
        run("dpkg-deb", "--build", tree, self.archive / file)
        shutil.rmtree(tree)
        data = (self.archive / file).read_bytes()
        digest = hashlib.sha256(data).hexdigest()
        return f"{control}Filename: {file}\nSize: {len(data)}\nSHA256: {digest}\n\n"

    def publish(self, suite, packages, key="old"):
        index = "".join(self.package(suite, *each) for each in packages.items()).encode()
        architecture = run("dpkg", "--print-architecture", text=True).strip()
        name = f"main/binary-{architecture}/Packages"
        release = (
            f"Suite: {suite}\nDate: {formatdate(usegmt=True)}\nComponents: main\n"
            f"Architectures: {architecture}\n"
            f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} {name}\n"
        ).encode()
        files = {name: index, "Release": release}
        if key:
            files["InRelease"] = self.gpg("--clearsign", "-u", key, input=release)
        write_all(self.archive / "dists" / suite, files)

    def publish_hip(self, suite="forky", version=(6, 4), llvms=(21,), key="old"):
        packages = {f"rocm-device-libs-{llvm}": libraries(llvm) for llvm in llvms}
        self.publish(suite, packages | {"libamdhip64-dev": headers(*version)}, key)

    def start(self, *options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [*self.command, *options]
        return subprocess.Popen(command, env=self.environment, start_new_session=True, **pipes)

    def setup(self, *options, status=0):
        process = self.start(*options)
        said = process.communicate()[0]
        assert process.returncode == status, said
        return said

    def folders(self):
        return list(self.copy.parent.glob(".hip-*"))

    def hipcc(self, *options, **variables):
        command = [BUILD / "compat/hipcc/softmma-hipcc", "--version", *options]
        environment = self.environment | {"ROCM_PATH": "", "HIP_PATH": ""} | variables
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.stdout + done.stderr


@pytest.fixture
def site(gpg):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # under root, apt reads an archive as a user of its own
        yield Site(Path(folder), gpg)


def test_a_second_run_needs_no_archive(site):
    site.publish_hip()
    assert f"HIP 6.4, from Debian forky, is in {site.copy}" in site.setup()
    shutil.rmtree(site.archive)
    assert "fetching" not in site.setup()


def test_it_follows_the_suite_as_far_as_clang_can(site):
    site.publish_hip()
    site.setup()
    site.publish_hip(version=(7, 1), llvms=(9, 22, 99))
    assert "HIP 7.1" in site.setup("--refresh")
    assert (site.copy / "amdgcn/bitcode/ockl.bc").read_text() == "22"
    site.publish_hip(llvms=(99,))
    assert "install clang 99" in site.setup("--refresh", status=3)
    assert "HIP 7.1" in site.setup() and len(site.folders()) == 1


def test_another_suite_replaces_the_copy(site):
    site.publish_hip()
    site.publish_hip("experimental", (7, 2))
    site.publish_hip("trixie", (5, 7))
    site.setup()
    assert "HIP 7.2" in site.setup("--suite=experimental")
    assert "no HIP of version 6" in site.setup("--suite=trixie", status=3)
    assert "HIP 7.2" in site.setup("--refresh")


@pytest.mark.parametrize("key", ["stranger", None])
def test_an_index_needs_a_trusted_signature(site, key):
    """Even if the system's apt is lax, and the archive offers the key that it used."""
    (site.folder / "lax.conf").write_text(
        'Acquire::AllowInsecureRepositories "true"; APT::Get::AllowUnauthenticated "true";'
    )
    site.environment["APT_CONFIG"] = str(site.folder / "lax.conf")
    site.publish_hip(key=key)
    keyring = {KEYRING: site.gpg("--export", "stranger")}
    site.publish("stable", {"debian-archive-keyring": keyring}, key)
    assert "is not signed" in site.setup(status=3)
    assert not site.copy.exists() and not site.folders()


def test_a_package_must_be_the_one_that_was_signed_for(site):
    site.publish_hip()
    site.package("forky", "libamdhip64-dev", headers(6, 5))
    assert "mismatch" in site.setup(status=3)
    assert not site.copy.exists()


def test_a_newer_key_comes_from_a_release_that_the_older_signed(site):
    site.publish_hip(key="new")
    site.publish("stable", {"debian-archive-keyring": {KEYRING: site.gpg("--export", "new")}})
    assert "HIP 6.4" in site.setup()


def test_of_runs_at_once_one_fetches(site):
    site.publish_hip()
    said = [process.communicate()[0] for process in [site.start() for _ in range(3)]]
    assert all("HIP 6.4" in each for each in said)
    assert sum("fetching" in each for each in said) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_cut_short_leaves_the_old_copy(site, number):
    site.publish_hip()
    site.setup()
    site.publish_hip(version=(7, 2))
    write_all(site.folder, {"slow/dpkg-deb": b'#!/bin/sh\ntouch "$0.started"; exec sleep 600\n'})
    (site.folder / "slow/dpkg-deb").chmod(0o755)
    usual = site.environment
    site.environment = usual | {"PATH": f"{site.folder}/slow:{usual['PATH']}"}
    site.environment["TMPDIR"] = str(site.folder)
    process = site.start("--refresh")
    while not (site.folder / "slow/dpkg-deb.started").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate()[0]
    site.environment = usual
    assert "HIP 6.4" in site.setup()
    assert "HIP 7.2" in site.setup("--refresh") and len(site.folders()) == 1


@pytest.mark.parametrize(
    "option", ["--suite=forky main", "--mirror=[trusted=yes] file:/", "--keyring=absent", "extra"]
)
def test_bad_options_are_refused(site, option):
    site.setup(option, status=2)
    assert not site.copy.parent.exists()


def test_a_named_rocm_comes_first_unless_it_is_old_or_ours(site):
    site.publish_hip()
    site.setup()
    for name, version in {"a": (7, 8), "b": (7, 9), "old": (5, 2), "ours": (7, 7)}.items():
        write_all(site.folder / name, headers(*version) | libraries(21))
    shutil.rmtree(site.folder / "ours/usr/include/hip/amd_detail")
    a, b, old, ours = (str(site.folder / name / "usr") for name in ("a", "b", "old", "ours"))
    assert "HIP version: 7.8" in site.hipcc(ROCM_PATH=a)
    assert "HIP version: 7.9" in site.hipcc(f"--rocm-path={b}", ROCM_PATH=a)
    assert site.hipcc(ROCM_PATH=old) == site.hipcc(ROCM_PATH=ours) == site.hipcc()

    write_all(Path(a), {"llvm/bin/clang++": b"#!/bin/sh\necho its own clang\n"})
    Path(a, "llvm/bin/clang++").chmod(0o755)
    assert "its own clang" in site.hipcc(ROCM_PATH=a)


@pytest.mark.skipif(
    any(Path(root, "include/hip/amd_detail").exists() for root in ("/opt/rocm", "/usr")),
    reason="ROCm is installed",
)
def test_the_driver_names_the_command(site):
    assert "Run `softmma setup-hip`" in site.hipcc()
    site.publish_hip()
    site.setup()
    assert "HIP version: 6.4.1" in site.hipcc()
