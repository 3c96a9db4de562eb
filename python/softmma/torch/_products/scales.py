"""The factors of scaled products, and the layouts in which PyTorch takes their scales.

A factor is held as rows by k, so the second is transposed. Its scales are held the same way.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array
from ..._core import UnsupportedError
from ..._formats import format_of
from ..._warnings import warn
from .._chains import K_PER_SCALE
from .._tensors import NARROW_FORMATS, to_array, to_elements


class Recipe(IntEnum):
    """What shares a scale. The numbers are those of PyTorch's `ScalingType`."""

    TensorWise = 0
    RowWise = 1
    BlockWise1x16 = 2  # NVFP4
    BlockWise1x32 = 3  # MX
    BlockWise1x128 = 4
    BlockWise128x128 = 5


class Swizzle(IntEnum):
    """The numbers are those of PyTorch's `SwizzleType`."""

    NO_SWIZZLE = 0
    SWIZZLE_32_4_4 = 1


SCALE_FORMATS = {Recipe.BlockWise1x16: "e4m3", Recipe.BlockWise1x32: "e8m0"}
"""The recipes whose scales go into the instruction. The others' are float32."""

BLOCKS_OF_128 = (Recipe.BlockWise1x128, Recipe.BlockWise128x128)

_SCALE_DTYPES = {
    Recipe.BlockWise1x16: "torch.float8_e4m3fn",
    Recipe.BlockWise1x32: "torch.float8_e8m0fnu",
}


class Factor(NamedTuple):
    values: Array
    recipe: Recipe
    scales: Array  # a column for each block of k; a row for each row, or one for all
    global_scale: float = 1.0  # NVFP4's

    @property
    def format(self) -> str:
        return format_of(self.values.dtype).name


class Scaling(NamedTuple):
    """The scales of one factor, as a caller gave them."""

    name: str
    scales: Tensor
    recipe: Recipe
    swizzle: Swizzle | None = None
    global_scale: Tensor | None = None


def blocks(size: int, per_block: int) -> int:
    return -(-size // per_block)


def read_values(a: Tensor, b: Tensor, contraction_dim: Sequence[int] = ()) -> tuple[Array, Array]:
    for each in (a, b):
        is_fp8 = each.dtype in NARROW_FORMATS and each.is_floating_point()
        if not is_fp8 and str(each.dtype) != "torch.float4_e2m1fn_x2":
            raise RuntimeError(f"a scaled product takes fp8 or packed fp4, not {each.dtype}")
    if contraction_dim:
        usual = {(i, j) for i in (-1, a.dim() - 1) for j in (-2, b.dim() - 2)}
        if tuple(contraction_dim) not in usual:
            raise UnsupportedError(f"contraction_dim must be (-1, -2), not {contraction_dim}")
    return to_elements(a), to_elements(b.mT)


def has_dtype_for(recipe: Recipe, scales: Tensor) -> bool:
    return str(scales.dtype) == _SCALE_DTYPES.get(recipe, "torch.float32")


def named_scaling(
    name: str, scales: Sequence[Tensor], recipes: Sequence[int], swizzles: Sequence[int]
) -> Scaling:
    """From the lists that the `_v2` operators take."""
    if not set(recipes) <= set(Recipe) or not set(swizzles) <= set(Swizzle):
        raise UnsupportedError(f"softmma does not know the recipe or the swizzle of {name}")
    has_two_levels = list(recipes) == [Recipe.BlockWise1x16, Recipe.TensorWise]
    if not len(scales) == len(recipes) == 1 + has_two_levels:
        raise RuntimeError(
            f"{name} must be one tensor with one recipe, or two for BlockWise1x16 and TensorWise"
        )
    for each, recipe in zip(scales, map(Recipe, recipes), strict=True):
        if not has_dtype_for(recipe, each):
            wanted = _SCALE_DTYPES.get(recipe, "torch.float32")
            raise RuntimeError(f"for {recipe.name}, {name} must be {wanted}, not {each.dtype}")
    swizzle = Swizzle(swizzles[0]) if swizzles else None
    return Scaling(name, scales[0], Recipe(recipes[0]), swizzle, *scales[1:])


def check_recipes(a: Scaling, b: Scaling) -> None:
    kinds = {Recipe.TensorWise, Recipe.RowWise}, set(BLOCKS_OF_128), {a.recipe}
    if not any({a.recipe, b.recipe} <= kind for kind in kinds):
        raise RuntimeError(f"scales that are {a.recipe.name} and {b.recipe.name} do not combine")
    if (a.global_scale is None) != (b.global_scale is None):
        raise RuntimeError("a global scale must be given for both factors, or for neither")


def float_shape(recipe: Recipe, rows: int, k: int) -> tuple[int, int]:
    """Of the scales of a recipe that has float32 ones."""
    return {
        Recipe.TensorWise: (1, 1),
        Recipe.RowWise: (rows, 1),
        Recipe.BlockWise1x128: (rows, blocks(k, 128)),
        Recipe.BlockWise128x128: (blocks(rows, 128), blocks(k, 128)),
    }[recipe]


def read_factor(values: Array, scaling: Scaling, vendor: str | None) -> Factor:
    """Float32 scales must have `float_shape` already."""
    if scaling.recipe in SCALE_FORMATS:
        scales = _read_block_scales(scaling, plain_shape(scaling.recipe, *values.shape), vendor)
    else:
        scales = to_array(scaling.scales)
    if scaling.recipe is Recipe.BlockWise128x128:
        scales = scales.repeat(128, axis=0)[: len(values)]
    return Factor(values, scaling.recipe, scales, *global_scales(scaling, 1))


def global_scales(scaling: Scaling, count: int) -> list[float]:
    given = (
        torch.ones(count, device="cpu") if scaling.global_scale is None else scaling.global_scale
    )
    if given.numel() != count:
        raise RuntimeError(f"{scaling.name} has {given.numel()} global scales, not {count}")
    return [float(each) for each in given.flatten()]


def plain_shape(recipe: Recipe, rows: int, k: int) -> tuple[int, int]:
    """Of MX's or NVFP4's scales."""
    return rows, blocks(k, K_PER_SCALE[SCALE_FORMATS[recipe]])


def swizzled_size(rows: int, columns: int) -> int:
    return 512 * blocks(rows, 128) * blocks(columns, 4)


def unswizzled(scales: Array, rows: int, columns: int) -> Array:
    """cuBLAS keeps tiles of 128 rows by 4 columns, in which rows i, i + 32, ... are neighbours."""
    down, across = blocks(rows, 128), blocks(columns, 4)
    tiles = scales.reshape(down, across, 32, 4, 4).transpose(0, 3, 2, 1, 4)
    return tiles.reshape(128 * down, 4 * across)[:rows, :columns]


def _read_block_scales(scaling: Scaling, shape: tuple[int, int], vendor: str | None) -> Array:
    name, given, (rows, columns) = scaling.name, to_array(scaling.scales), shape
    if given.ndim == 2 and not given.flags.c_contiguous and name == "scale_b":
        given = given.T  # Some versions of PyTorch take it transposed, like its factor.
    if not given.flags.c_contiguous:
        raise RuntimeError(f"{name} must be contiguous")
    plain = swizzled = None
    if (
        given.ndim == 2
        and given.shape[1] == columns
        and len(given) in (rows, 128 * blocks(rows, 128))
    ):
        plain = given[:rows]
    if given.size == swizzled_size(rows, columns):
        swizzled = unswizzled(given, rows, columns)

    swizzle = scaling.swizzle
    if swizzle is None:
        swizzle = _unnamed_swizzle(name, plain, swizzled, vendor)
    if swizzle is Swizzle.SWIZZLE_32_4_4:
        if swizzled is None:
            raise RuntimeError(
                f"{name} has {given.size} elements, but {rows} by {columns} scales are "
                f"{swizzled_size(rows, columns)} when padded and swizzled as SWIZZLE_32_4_4"
            )
        return swizzled
    if plain is None and given.shape != (rows * columns,):
        raise RuntimeError(f"{name} has the shape {given.shape}, but unswizzled it is {shape}")
    return given.reshape(shape) if plain is None else plain


def _unnamed_swizzle(
    name: str, plain: Array | None, swizzled: Array | None, vendor: str | None
) -> Swizzle:
    """CUDA's PyTorch reads any bytes as swizzled and ROCm's as plain, so a mix-up gives garbage.

    `plain` and `swizzled` are the readings that the shape allows.
    """
    advice = "name the layout with torch.nn.functional.scaled_mm"
    if vendor != "amd":
        if plain is not None and swizzled is not None and plain.tobytes() != swizzled.tobytes():
            warn(
                f"{name} is shaped like plain scales, but is read as swizzled, as on an NVIDIA "
                f"GPU. If it is swizzled, flatten it; otherwise {advice}",
                UserWarning,
            )
        return Swizzle.SWIZZLE_32_4_4
    if plain is not None or swizzled is None:
        return Swizzle.NO_SWIZZLE
    if np.unique(swizzled.view(np.uint8)).size == 1:  # One value is the same in any layout.
        return Swizzle.SWIZZLE_32_4_4
    raise RuntimeError(
        f"{name} is shaped like swizzled scales, which an AMD GPU would misread as plain. Pass "
        f"plain ones with the shape {swizzled.shape}, or {advice}"
    )
