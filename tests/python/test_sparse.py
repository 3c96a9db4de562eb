"""2:4 sparse products, against silicon, exact arithmetic, the reference and the command."""

import itertools
import json
import subprocess
import sysconfig
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from support import ROOT, normal, same_bits, whole

import softmma
from softmma._formats import FORMATS

pytestmark = pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")


def two_of_four(rng, a):
    """Zeroes two or three of each four at random."""
    groups = (*a.shape[:-1], -(-a.shape[-1] // 4))
    kept = rng.random((*groups, 4)).argsort() < rng.integers(1, 3, (*groups, 1))
    return np.where(kept.reshape(*a.shape[:-1], -1)[..., : a.shape[-1]], a, np.zeros_like(a))


def silicon_cases():
    """Those without an index of their own: the instruction, whether it clamps, and a, b, c, d."""
    for line in (ROOT / "tests/vectors/silicon/sm_90_sparse.txt").read_text().splitlines():
        if line.startswith("instruction"):
            x, clamps = softmma.instruction("sm_90", line.split()[1]), False
        elif line.startswith("modifiers"):
            clamps = "clamp" in line
        elif line.count("|") == 3:
            yield x, clamps, map(from_words, line.split("|"), (x.a, x.b, x.d, x.d))


def from_words(text, format):
    dtype = FORMATS[format].dtype
    return np.array([int(word, 16) for word in text.split()], f"u{dtype.itemsize}").view(dtype)


def test_gives_the_bits_of_an_h200():
    count = 0
    for x, clamp, (a, b, c, d) in silicon_cases():
        if np.signbit(a[a == 0].astype(float)).any():
            continue  # The card stored that -0, whereas compressing takes it for a gap.
        ours = softmma.matmul(a[None], b, "h200", c=c, instruction=x.name, clamp=clamp)
        assert same_bits(ours, d), (x.name, a, b, c)
        count += 1
    assert count > 500


def test_every_sparse_instruction_sums_whole_numbers_as_the_reference_does(rng):
    for x in (x for x in softmma.instructions() if x.sparse):
        a = abs(two_of_four(rng, whole(rng, 5, x.k + 7))) % 2
        b = abs(whole(rng, x.k + 7, 3))
        options = {"instruction": x.name, "type_a": x.a, "type_b": x.b}
        d = softmma.matmul(a, b, x.arch, **options)
        assert (d.astype(float) == a.astype(float) @ b.astype(float)).all(), x
        a, b = abs(two_of_four(rng, normal(rng, 5, x.k + 7))), abs(normal(rng, x.k + 7, 3))
        fast, slow = (
            softmma.matmul(2 * a, 2 * b, x.arch, backend=backend, saturate=True, **options)
            for backend in ("cpu", "reference")
        )
        assert same_bits(fast, slow), x


@pytest.mark.parametrize(
    "options",
    [
        {"arch": "gfx942", "sparse": True},
        {"arch": "gfx950", "prune": "strip", "type": "fp8", "alpha": 0.3},
        {"arch": "h100", "prune": "tile", "type": "bf16", "alpha": 3, "beta": -0.5},
        {"arch": "gfx1201", "sparse": True, "accumulator": "f16"},
        {"arch": "h100", "prune": "strip", "output_type": "f16"},
    ],
    ids=str,
)
def test_does_as_the_command_does(rng, tmp_path, options):
    a, b, c = normal(rng, 7, 150), normal(rng, 150, 9), normal(rng, 7, 9)
    a = a if "prune" in options else two_of_four(rng, a)
    files = [tmp_path / f"{name}.npy" for name in "abc"]
    for file, array in zip(files, (a, b, c), strict=True):
        np.save(file, array)
    flags = [
        f"--{key.replace('_', '-')}{'' if value is True else f'={value}'}"
        for key, value in options.items()
    ]
    command = Path(sysconfig.get_path("scripts"), "softmma")
    subprocess.run([command, "gemm", *flags, *files, "-o", tmp_path / "d.npy"], check=True)
    assert same_bits(softmma.matmul(a, b, c=c, **options), np.load(tmp_path / "d.npy"))
    told = subprocess.check_output([command, "explain", "--json", "--element=2,3", *flags, *files])
    assert softmma.explain(a, b, c=c, element=(2, 3), **options) == json.loads(told)


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((2, 1, 5, 37), (3, 37, 4)),
        ((5, 38), (2, 3, 38, 4)),
        ((39,), (2, 39, 4)),
        ((2, 5, 3), (3,)),
        ((8,), (8,)),
    ],
)
def test_broadcasts_as_numpy_does_whatever_the_strides(rng, a_shape, b_shape):
    a, b = two_of_four(rng, whole(rng, *a_shape)), whole(rng, *b_shape)
    expected = np.asarray(a.astype(np.float32) @ b.astype(np.float32))
    for view in a, np.asfortranarray(a), np.flip(np.flip(a).copy()), torch.from_numpy(a):
        np.testing.assert_array_equal(
            softmma.matmul(view, b, "gfx942", sparse=True), expected, strict=True
        )


@pytest.mark.parametrize("shape", [(0, 8), (3, 0), (0, 3, 8)])
def test_takes_empty_matrices(shape):
    a, b = np.ones(shape, np.float16), np.ones((shape[-1], 2), np.float16)
    d = softmma.matmul(a, b, "gfx942", prune="tile")
    assert same_bits(d, np.zeros((*shape[:-1], 2), np.float32))


def test_never_reads_b_where_a_is_pruned():
    a, b = np.float16([1, 2, 0, 0]), np.float16([3, 4, np.inf, np.nan])
    assert softmma.matmul(a, b, "gfx942", sparse=True) == 11
    assert np.isnan(softmma.matmul(a, b, "gfx942"))


def test_names_the_place_that_is_not_sparse_and_writes_nothing(rng):
    a, out = two_of_four(rng, normal(rng, 2, 3, 5, 11)), np.ones((2, 3, 5, 2), np.float32)
    a[1, 2, 3, 8:] = 1, np.nan, 1
    a[1, 2, 4, :4] = 1
    with pytest.raises(ValueError, match=r"a\[1, 2, 3, 8:11\] holds 3 nonzero values, and 2 of 90"):
        softmma.matmul(a, normal(rng, 11, 2), "gfx942", sparse=True, out=out)
    assert (out == 1).all()


def brute_force_tile(tile):
    rows = [row for row in itertools.product((0, 1), repeat=4) if sum(row) == 2]
    masks = [x for x in np.array(list(itertools.product(rows, repeat=4))) if (x.sum(0) == 2).all()]
    return tile * max(masks, key=lambda mask: abs(tile * mask).sum())


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16, np.int64])
def test_prunes_a_copy_to_the_largest_values(rng, dtype):
    values = rng.permutation(2 ** np.arange(16)).reshape(4, 4) * rng.choice([-1, 1], (4, 4))
    a = values.astype(dtype)
    strips = np.where(abs(values).argsort().argsort() >= 2, values, 0)
    assert same_bits(softmma.prune(a), strips.astype(dtype))
    assert same_bits(softmma.prune(a[1]), strips[1].astype(dtype))
    assert same_bits(softmma.prune(a, "tile"), brute_force_tile(values).astype(dtype))
    softmma.matmul(a, a, "gfx942", type="bf16", prune="strip")
    assert same_bits(a, values.astype(dtype))


def test_pruning_changes_no_integer_that_it_keeps():
    a = np.int64([2**60 + 1, 1, 2, -(2**55) - 1])
    assert softmma.prune(a).tolist() == [2**60 + 1, 0, 0, -(2**55) - 1]


def test_an_arithmetic_stands_for_its_gpu(rng):
    a, b = two_of_four(rng, normal(rng, 9, 200)), normal(rng, 200, 9)
    for arch in "gfx942", "h100":
        name = softmma.default_instruction(arch, "f16", sparse=True).name
        expected = softmma.matmul(a, b, arch, sparse=True)
        assert not same_bits(expected, softmma.matmul(a, b, arch))
        assert same_bits(expected, softmma.matmul(a, b, arch, instruction=name))
        for choice in {"sparse": True}, {"instruction": name}:
            d = softmma.matmul(a, b, arithmetic=softmma.Arithmetic.of(arch), **choice)
            assert same_bits(d, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arch": "gfx90a"}, "gfx90a has no sparse product"),
        ({"arch": "native"}, "sparse"),
        ({"split_k": 2}, "cannot be split"),
        ({"instruction": "v_mfma_f32_16x16x16_f16"}, "is not sparse"),
        ({"prune": "rows"}, "choose from strip, tile"),
        ({"arch": "gfx950", "type": "fp8", "scale_a": [[1.0]]}, "no sparse scaled product"),
    ],
    ids=str,
)
def test_refuses_what_the_library_lacks(options, message):
    a = np.float16([[1, 0, 2, 0] * 8])
    with pytest.raises(ValueError, match=message):
        softmma.matmul(a, a.T, **{"arch": "gfx942", "sparse": True, **options})


def test_explain_checks_k_before_it_is_compressed():
    with pytest.raises(ValueError, match="cannot multiply"):
        softmma.explain(np.zeros((2, 7), "f2"), np.zeros((8, 2), "f2"), "gfx942", sparse=True)
