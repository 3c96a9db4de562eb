"""MX and NVFP4 block scales. The sums are small and whole, so NumPy's are the expected ones."""

import ml_dtypes
import numpy as np
import pytest
from support import whole

import softmma

FP4, E4M3 = ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e4m3fn


def scaled_product(rng, block, choices, k=100):
    a, b = whole(rng, 5, k, dtype=FP4), whole(rng, k, 6, dtype=FP4)
    blocks = -(-k // block)
    scale_a, scale_b = rng.choice(choices, (5, blocks)), rng.choice(choices, (blocks, 6))
    expected = (a.astype(float) * scale_a.repeat(block, 1)[:, :k]) @ (
        b.astype(float) * scale_b.repeat(block, 0)[:k]
    )
    return a, b, scale_a, scale_b, expected


@pytest.mark.parametrize("arch", ["b200", "rtx5090"])
@pytest.mark.parametrize(
    ("block", "choices", "kind"), [(32, [0.5, 1, 4], "mxf4"), (16, [0.75, 1, 13], "nvf4")]
)
def test_the_shape_tells_nvfp4_from_mxfp4(rng, arch, block, choices, kind):
    a, b, scale_a, scale_b, expected = scaled_product(rng, block, choices)
    scales = {"scale_a": scale_a, "scale_b": scale_b}
    assert np.array_equal(softmma.matmul(a, b, arch, **scales), expected)
    report = softmma.explain(a, b, arch, element=(4, 5), **scales)
    assert report["instruction"].endswith(kind)
    assert report["exact"] == expected[4, 5]

    comparison = softmma.compare(a, b, arch, **scales)
    assert comparison["archs"][0]["correctly_rounded"] == 1
    pasted = eval(comparison["worst"]["command"], {"softmma": softmma, **locals()})
    assert pasted["exact"] == expected[pasted["row"], pasted["col"]]


def test_bytes_are_not_guessed(rng):
    a, b, scale_a, scale_b, expected = scaled_product(rng, 16, [0.75, 1, 13])
    codes = {"scale_a": scale_a.astype(E4M3).view(np.uint8), "scale_b": scale_b}
    with pytest.raises(ValueError, match="give scale_type e4m3"):
        softmma.matmul(a, b, "b200", **codes)
    for said in ({"scale_type": "e4m3"}, {"instruction": "tcgen05.k64.f32.nvf4"}):
        assert np.array_equal(softmma.matmul(a, b, "b200", **codes, **said), expected)


def test_one_block_has_either_shape(rng):
    a, b, scale_a, scale_b, expected = scaled_product(rng, 16, [0.75, 13], k=16)
    d = softmma.matmul(a, b, "b200", scale_a=scale_a.astype(E4M3), scale_b=scale_b)
    assert np.array_equal(d, expected)
    with pytest.raises(ValueError, match="give scale_type"):
        softmma.matmul(a, b, "b200", scale_a=np.full((5, 1), 127, np.uint8))


@pytest.mark.parametrize(
    ("arch", "scale", "words"),
    [
        ("b200", np.full((5, 7), 0.3), "must hold values of e4m3"),
        ("b200", np.full((5, 7), -1.0), "negative"),
        ("b200", np.ones((5, 5)), "scale_a has length 5"),
        ("gfx950", np.ones((5, 7)), "scale_a has length 7"),
        ("h100", np.ones((5, 7)), "no e4m3-scaled product"),
    ],
)
def test_bad_scales_are_refused(rng, arch, scale, words):
    a, b, *_ = scaled_product(rng, 16, [1])
    with pytest.raises(ValueError, match=words):
        softmma.matmul(a, b, arch, scale_a=scale)
