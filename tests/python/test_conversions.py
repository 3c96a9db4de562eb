"""How inputs are rounded, and what is said of those that do not fit."""

import numpy as np
import pytest
from support import normal, same_bits

import softmma

# What to add to an f32 word before its low 13 bits are dropped.
CARRIES = {
    "cut": lambda bits: 0,
    "even": lambda bits: 0xFFF + (bits >> 13 & 1),
    "away": lambda bits: 0x1000,
}


def as_xf32(values, rounding):
    bits = values.view(np.uint32)
    return (bits + CARRIES[rounding](bits) & 0xFFFFE000).view(np.float32)


def with_many_ties(rng, *shape):
    return (normal(rng, *shape, dtype=np.float32).view(np.uint32) & 0xFFFFF800).view(np.float32)


@pytest.mark.parametrize("rounding", CARRIES)
def test_each_rounding_of_float32(rng, rounding):
    a, b = with_many_ties(rng, 8, 32), with_many_ties(rng, 32, 8)
    assert same_bits(softmma.convert(a, "xf32", rounding=rounding), as_xf32(a, rounding))
    expected = softmma.matmul(as_xf32(a, rounding), as_xf32(b, rounding), "gfx942", type="xf32")
    named = softmma.default_instruction("gfx942", "xf32").name
    for how in {"type": "xf32"}, {"instruction": named}:
        assert same_bits(softmma.matmul(a, b, "gfx942", input_rounding=rounding, **how), expected)
        explained = softmma.explain(a, b, "gfx942", input_rounding=rounding, **how)
        assert explained["result"] == expected[0, 0]


def test_a_rounding_must_be_known_and_agree_with_itself():
    x = np.ones((2, 2), np.float32)
    with pytest.raises(ValueError, match="choose from even, cut, away"):
        softmma.matmul(x, x, "gfx942", type="f16", input_rounding="up")
    with pytest.raises(ValueError, match="contradicts"):
        softmma.convert(x, "f16", rounding="away", toward_zero=True)
