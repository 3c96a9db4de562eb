"""How often `softmma.torch.compare` calls a difference larger than a change of kernel.

It should never do so where GPUs differ only in how they round 32-bit sums, and should where one
loses bits that the other keeps. Beside its count stands that of the plain rule that it refines:
more than twice the floor. Usage: compare_verdicts.py [SEEDS]
"""

import itertools
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

import softmma.torch

DEPTHS = (8, 256, 2048)  # The first is too short to split.
ROWS = (1, 32)

Change = Callable[[nn.Module, Tensor], tuple[nn.Module, Tensor]]


def models(k: int) -> list[nn.Module]:
    return [
        nn.Sequential(nn.Linear(k, 64)),
        nn.Sequential(nn.Linear(k, 128), nn.GELU(), nn.Linear(128, 128), nn.Linear(128, 16)),
        nn.Sequential(nn.Linear(k, 64), nn.TransformerEncoderLayer(64, 2, 128)).eval(),
    ]


def cast(dtype: torch.dtype) -> Change:
    return lambda model, x: (model.to(dtype), x.to(dtype))


def with_small_inputs(model: nn.Module, x: Tensor) -> tuple[nn.Module, Tensor]:
    """About half of them are subnormal in f16. The first layer makes up for the scale."""
    model[0].weight.data *= 1e4
    return model.half(), (x / 1e4).half()


def fp8_product(layer: nn.Linear, is_fast: bool, x: Tensor) -> Tensor:
    scales = [each.abs().max().float() / 448 for each in (x, layer.weight)]
    a, b = (
        (x / scales[0]).to(torch.float8_e4m3fn),
        (layer.weight / scales[1]).to(torch.float8_e4m3fn),
    )
    return torch._scaled_mm(a, b.T, *scales, out_dtype=x.dtype, use_fast_accum=is_fast)


def in_fp8(is_fast: bool, model: nn.Module, x: Tensor) -> tuple[nn.Module, Tensor]:
    """The first layer alone."""
    model[0].forward = partial(fp8_product, model[0], is_fast)
    return model.bfloat16(), x.bfloat16()


def tf32(arch: str) -> dict[str, str]:
    return {"arch": arch, "float32_as": "xf32"}


CASES: list[tuple[str, Change, list[Any], tuple[int, ...]]] = [
    *(
        (f"{name}, against {archs[0]}", cast(dtype), archs, DEPTHS)
        for name, dtype in (("bf16", torch.bfloat16), ("f16", torch.half), ("f32", torch.float))
        for archs in (["h100", "mi300x", "a100", "gfx1100"], ["mi300x", "h100"])
    ),
    ("f16 subnormals, gfx90a", with_small_inputs, ["h100", "gfx90a"], DEPTHS),
    ("TF32 cut against rounded", cast(torch.float), [tf32("h100"), tf32("mi300x")], DEPTHS),
    ("TF32 on against off", cast(torch.float), ["h100", tf32("h100")], DEPTHS),
    ("TF32 off against on", cast(torch.float), [tf32("h100"), "h100"], DEPTHS),
    ("fp8, against h100", partial(in_fp8, False), ["h100", "mi300x"], DEPTHS[1:]),
    ("fp8 with fast sums, against h100", partial(in_fp8, True), ["h100", "mi300x"], DEPTHS[1:]),
]


def main() -> None:
    warnings.simplefilter("ignore", softmma.AssumedWarning)
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 3)
    print(f"{'':34} {'cases':>6} {'larger':>7} {'layer named':>12} {'plain rule':>11}")
    for title, change, archs, depths in CASES:
        rows = []
        for seed, k, m in itertools.product(seeds, depths, ROWS):
            torch.manual_seed(seed)
            for model in models(k):
                result = softmma.torch.compare(
                    *change(model, torch.randn(m, k)), archs=archs, progress=False
                )
                found = result.outputs[0].difference
                rows += [
                    (
                        result[arch].verdict == "larger",
                        any(arch in each.unusual for each in result.layers),
                        found[arch].rms > 2 * found[result.floor].rms,
                    )
                    for arch in result
                ]
        larger, named, plain = map(sum, zip(*rows, strict=True))
        print(f"{title:34} {len(rows):6} {larger:7} {named:12} {plain:11}", flush=True)


if __name__ == "__main__":
    main()
