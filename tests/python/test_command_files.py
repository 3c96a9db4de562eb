"""The installed command, on files that NumPy, safetensors and PyTorch write."""

import io
import json
import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch

safetensors_torch = pytest.importorskip("safetensors.torch")

COMMAND = os.environ.get("SOFTMMA_COMMAND") or Path(sysconfig.get_path("scripts"), "softmma")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    ran = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    assert ran.returncode == status, ran.stderr
    return ran


def gemm(*arguments):
    run("gemm", "--arch", "gfx942", "--type", "f32", "-o", "d.npy", *arguments)
    return np.load("d.npy")


def whole(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).integers(-4, 5, shape).astype(np.float32)


def assert_same(got, expected):
    np.testing.assert_array_equal(got, np.asarray(expected, got.dtype), strict=True)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((2, 3, 4, 5), (5, 6)),
        ((4, 5), (2, 3, 5, 6)),
        ((2, 1, 4, 5), (3, 5, 6)),
        ((2, 1, 3, 1, 5), (2, 4, 1, 5, 1)),
        ((1, 1, 4, 5), (5, 6)),
        ((0, 1, 4, 5), (3, 5, 6)),
        ((5,), (2, 3, 5, 6)),
        ((2, 3, 4, 5), (5,)),
        ((5,), (5,)),
    ],
)
@pytest.mark.parametrize("order", "CF")
def test_shapes_broadcast_as_in_numpy(a, b, order):
    a, b = whole(*a), whole(*b, seed=1)
    d = a @ b
    arrays = {"a": a, "b": b, "c": whole(*d.shape, seed=2)}
    arrays |= {"at": a.swapaxes(-1, -2 % a.ndim), "bt": b.swapaxes(-1, -2 % b.ndim)}
    np.savez("x.npz", **{name: np.array(x, order=order) for name, x in arrays.items()})
    assert_same(gemm("x.npz:a", "x.npz:b"), d)
    transposed = "--transpose-a", "--transpose-b", "x.npz:at", "x.npz:bt"
    assert_same(gemm(*transposed, "x.npz:c"), d + arrays["c"])
    if d.size and order == "C":
        assert (
            "Exact match"
            in run("identify", "--arch", "gfx942", *transposed, "d.npy", "--c", "x.npz:c").stdout
        )


@pytest.mark.parametrize("shape", [(), (6,), (1, 6), (4, 1), (4, 6), (3, 1, 6), (2, 1, 4, 6)])
def test_c_broadcasts_as_in_numpy(shape):
    a, b, c = whole(2, 3, 4, 5), whole(5, 6), whole(*shape)
    np.savez("x.npz", a=a, b=b, c=c)
    assert_same(gemm("x.npz:a", "x.npz:b", "x.npz:c"), a @ b + c)
    assert_same(gemm("x.npz:a", "x.npz:b", "--bias", "x.npz:c", "--alpha", "2"), 2 * a @ b + c)
    explained = run(
        *("explain", "--arch", "h100", "--type", "f16", "--json", "--element", "1,2,3,4"),
        *("x.npz:a", "x.npz:b", "--bias", "x.npz:c"),
    )
    report = json.loads(explained.stdout)
    assert report["result"] == report["exact"] == (a @ b + c)[1, 2, 3, 4]
    assert (report["batch"], report["row"], report["col"]) == ([1, 2], 3, 4)


@pytest.mark.parametrize("shape", [(), (3,), (1, 3), (3, 1), (3, 3)])
@pytest.mark.parametrize(("a", "b"), [((3, 3, 5), (5,)), ((5,), (3, 5, 3))])
def test_c_broadcasts_over_products_with_a_vector(a, b, shape):
    a, b, c = whole(*a), whole(*b), whole(*shape)
    np.savez("x.npz", a=a, b=b, c=c)
    assert_same(gemm("x.npz:a", "x.npz:b", "--bias", "x.npz:c"), a @ b + c)


@pytest.mark.parametrize("b_batch", [(), (3,)])
@pytest.mark.parametrize("scaled", [False, True])
def test_compare_pools_what_it_says_of_each_matrix(b_batch, scaled):
    random = np.random.default_rng(1)
    shapes = {"a": (3, 4, 64), "b": (*b_batch, 5, 64), "bias": (5,)}
    shapes |= {"sa": (3, 4, 2), "sb": (*b_batch, 5, 2)}
    arrays = {name: random.normal(size=shape).astype("f4") for name, shape in shapes.items()}
    arrays |= {name: 2 ** np.round(4 * arrays[name]) for name in ("sa", "sb")}
    options = ["--type", "fp8", "--transpose-b", "--bias", "x.npz:bias", "x.npz:a", "x.npz:b"]
    if scaled:
        options += ["--scale-a", "x.npz:sa", "--scale-b", "x.npz:sb"]

    def compare(index):
        np.savez("x.npz", **{name: x[index] if x.ndim == 3 else x for name, x in arrays.items()})
        arch = "gfx950" if scaled else "h100"
        return json.loads(run("compare", "--json", "--arch", arch, *options).stdout)["archs"][0]

    parts = [compare(i) for i in range(3)]
    pooled = compare(...)
    worst = int(np.argmax([part["max_ulps"] for part in parts]))
    assert pooled["max_ulps"] == parts[worst]["max_ulps"] > 0
    assert pooled["worst"]["batch"] == [worst]
    shares = [part["correctly_rounded"] for part in parts]
    assert pooled["correctly_rounded"] == pytest.approx(np.mean(shares))
    again = json.loads(run(*pooled["worst"]["command"].split()[1:], "--json").stdout)
    assert abs(again["error_ulps"]) == pytest.approx(pooled["max_ulps"], abs=0.01)


class Unseekable(io.BytesIO):
    """zipfile then puts each member's sizes after it."""

    def seek(self, *arguments):
        raise OSError


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("stream", [io.BytesIO, Unseekable])
@pytest.mark.parametrize("zip64_limit", [zipfile.ZIP64_LIMIT, 10])
def test_every_form_of_npz(save, stream, zip64_limit, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", zip64_limit)
    a, b = whole(70, 300), whole(300, 3)
    arrays = {"layer.0/x:0": a.astype(">f2"), "größe": b.astype(ml_dtypes.bfloat16)}
    save(file := stream(), **arrays, fp8=b.astype(ml_dtypes.float8_e4m3fn))
    Path("x.npz").write_bytes(file.getvalue())
    assert_same(gemm("x.npz:layer.0/x:0", "x.npz:größe"), a @ b)
    assert_same(gemm("x.npz:layer.0/x:0", "x.npz:fp8", "--stored-b", "e4m3"), a @ b)


@pytest.mark.parametrize("name", ["e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz"])
def test_every_byte_of_fp8_has_pytorchs_value(name):
    x = torch.arange(256, dtype=torch.uint8)[:, None].view(getattr(torch, f"float8_{name}"))
    safetensors_torch.save_file({"x": x, "one": torch.ones(1, 1)}, "x.safetensors")
    assert_same(gemm("x.safetensors:x", "x.safetensors:one"), x.float())


def test_a_linear_layer_is_pytorchs():
    layer = torch.nn.Linear(5, 3, dtype=torch.bfloat16).requires_grad_(False)
    layer.weight[:], layer.bias[:] = torch.tensor(whole(3, 5)), torch.tensor(whole(3))
    x = torch.tensor(whole(2, 4, 5), dtype=torch.bfloat16)
    safetensors_torch.save_model(layer, "layer.safetensors")
    x.view(torch.int16).numpy().tofile("x.bin")
    weights = "layer.safetensors:weight", "--bias", "layer.safetensors:bias"
    assert_same(gemm("x.bin:bf16:2x4x5", "--transpose-b", *weights), layer(x).float())


def test_a_whole_tensors_scale_is_pointed_to_alpha():
    np.savez("x.npz", a=whole(2, 2), scale=np.float32(0.1))
    product = "gemm", "--arch", "b200", "--type", "fp8", "x.npz:a", "x.npz:a", "-o", "d.npy"
    assert "--alpha" in run(*product, "--scale-b", "x.npz:scale", status=2).stderr


@pytest.mark.skipif("SOFTMMA_COMMAND" in os.environ, reason="the command is not a wheel's")
def test_the_command_needs_only_the_compilers_libraries_from_the_system():
    loaded = subprocess.check_output(["ldd", COMMAND], text=True, env={"PATH": os.defpath})
    paths = [Path(path).resolve() for path in re.findall(r"=> (.*) \(0x", loaded)]
    carried = Path(sysconfig.get_path("data"), "libexec", "softmma").resolve()
    names = {path.name.split(".")[0] for path in paths if path.parent != carried}
    assert "libc" in names
    assert names <= {"libc", "libdl", "libm", "libpthread", "libgomp", "libomp"}


def convert(path):
    """Runs the command that the refusal prints."""
    command = run("compare", path, path, status=2).stderr.split("\n", 1)[1]
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(["sh"], input=command, text=True, env=os.environ | {"PATH": folders})


@pytest.mark.skipif(torch.__version__ < "2.6", reason="the command refuses an older PyTorch")
def test_the_advice_converts_a_checkpoint():
    w = torch.nn.Parameter(torch.tensor(whole(3, 4)))
    torch.save(
        {"epoch": 3, "state": {"w": w, "tied": [w.T], "s": w.detach().to_sparse()}},
        "it's $(x).ckpt",
    )
    assert convert("it's $(x).ckpt").returncode == 0
    names = (f"it's $(x).ckpt.safetensors:state.{name}" for name in ("s", "tied.0"))
    assert_same(gemm(*names), (w @ w.T).detach())


class Intruder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_the_advice_runs_no_code_of_the_file():
    torch.save({"w": Intruder()}, "model.pt")
    assert convert("model.pt").returncode != 0
    assert os.listdir() == ["model.pt"]
