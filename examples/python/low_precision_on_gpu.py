"""Which scaled and grouped products does this machine's GPU compute to the emulator's bits?

Needs a GPU with fp8, and PyTorch 2.10 or later. The factors and scales are seeded random numbers.
"""

import itertools
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from linear_on_gpu import card_arch
from torch import Tensor

import softmma.torch

# Tokens, and a layer's inputs and outputs.
SMOLLM2 = (576, 576), (576, 192), (576, 1536), (1536, 576)
DEEP = (4096, 4096), (14336, 4096), (8192, 128)
SHAPES = {
    "SmolLM2": [(m, *layer) for m in (16, 32, 64, 128, 256, 512) for layer in SMOLLM2],
    "deep": [(m, *layer) for m in (16, 128) for layer in DEEP],
}

FP8 = torch.float8_e4m3fn
TENSOR, ROWS = F.ScalingType.TensorWise, F.ScalingType.RowWise
RUNS, TILES = F.ScalingType.BlockWise1x128, F.ScalingType.BlockWise128x128

Product = Callable[[str, int, int, int], Tensor]


def normal(device: str, dtype: torch.dtype, *shape: int) -> Tensor:
    return torch.randn(shape).mul(8).to(dtype).to(device)


def scales(device: str, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(0.01, 0.05).to(device)


def scaled(
    recipes: tuple[object, object], dtype: torch.dtype, fast: bool, on: str, m: int, k: int, n: int
) -> Tensor:
    def scales_of(recipe: object, rows: int) -> Tensor:
        if recipe == RUNS:
            return scales(on, -(-k // 128), rows).T
        if recipe == TILES:
            return scales(on, -(-rows // 128), 4 * -(-k // 512)).T
        return scales(on, rows if recipe == ROWS else 1, 1)

    a, b = normal(on, FP8, m, k), normal(on, FP8, n, k).T
    of_a, of_b = map(scales_of, recipes, (m, n))
    of_b = of_b.view(1, n) if recipes[1] == ROWS else of_b
    bias = None if dtype == torch.float32 else normal(on, torch.bfloat16, n)
    return F.scaled_mm(
        a, b, of_a, recipes[0], of_b, recipes[1], bias=bias, output_dtype=dtype, use_fast_accum=fast
    )


def experts(dtype: torch.dtype, fast: bool, on: str, m: int, k: int, n: int) -> Tensor:
    a, b = normal(on, dtype, m, k), normal(on, dtype, 4, n, k).mT
    offs = torch.tensor([m // 5, m // 5, m // 2, m], dtype=torch.int32, device=on)
    if dtype != FP8:
        return F.grouped_mm(a, b, offs=offs)
    return torch._scaled_grouped_mm(
        a, b, scales(on, m), scales(on, 4, n), offs, use_fast_accum=fast
    )


def products() -> dict[str, Product]:
    found: dict[str, Product] = {"grouped, bfloat16": partial(experts, torch.bfloat16, False)}
    pairs = (TENSOR, TENSOR), (ROWS, ROWS), (RUNS, TILES), (TILES, RUNS), (RUNS, RUNS)
    for fast, suffix in (False, ""), (True, ", fast"):
        found[f"grouped, fp8{suffix}"] = partial(experts, FP8, fast)
        for (a, b), dtype in itertools.product(pairs, (torch.float32, torch.bfloat16, FP8)):
            if (dtype != FP8 or a == TENSOR) and (not fast or a in (TENSOR, ROWS)):
                found[f"{a.name}, {b.name}, {dtype}{suffix}"] = partial(scaled, (a, b), dtype, fast)
    return found


def is_equal(arch: str, product: Product, shape: tuple[int, int, int]) -> bool:
    torch.manual_seed(0)
    real = product("cuda", *shape).cpu()
    torch.manual_seed(0)
    with softmma.torch.emulate(arch):
        emulated = product("cpu", *shape)
    return bool(real.contiguous().view(torch.uint8).equal(emulated.view(torch.uint8)))


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no GPU")
    arch = card_arch()
    print(f"{torch.cuda.get_device_name(0)} ({arch}), PyTorch {torch.__version__}")
    for kind, shapes in SHAPES.items():
        print(f"\nEqual in every bit, of {len(shapes)} {kind} shapes")
        for name, product in products().items():
            try:
                unequal = [shape for shape in shapes if not is_equal(arch, product, shape)]
            except RuntimeError as error:  # A library lacks kernels for some shapes.
                print(f"  -  {name}: {error}")
            else:
                print(f"{len(shapes) - len(unequal):3}  {name}", *unequal, flush=True)


if __name__ == "__main__":
    main()
