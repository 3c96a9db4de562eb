"""The factors of scaled products, and the recipes of their scales.

A factor is held as rows by k, so the second is transposed. Its scales are held the same way.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from torch import Tensor

from ..._arrays import Array
from ..._core import UnsupportedError
from ..._formats import format_of
from .._chains import K_PER_SCALE
from .._tensors import is_fp8, to_array, to_elements
from .scale_layouts import SWIZZLES, Layout, Shape, blocks, read_block_scales


class Recipe(IntEnum):
    """What shares a scale. The numbers are those of PyTorch's `ScalingType`."""

    TensorWise = 0
    RowWise = 1
    BlockWise1x16 = 2  # NVFP4
    BlockWise1x32 = 3  # MX
    BlockWise1x128 = 4
    BlockWise128x128 = 5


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
    global_scale: float  # NVFP4's

    @property
    def format(self) -> str:
        return format_of(self.values.dtype).name


class Scaling(NamedTuple):
    """The scales of one factor, as a caller gave them."""

    name: str
    scales: Tensor
    recipe: Recipe
    layout: Layout | None = None
    global_scale: Tensor | None = None


def read_values(a: Tensor, b: Tensor, contraction_dim: Sequence[int] = ()) -> tuple[Array, Array]:
    for each in (a, b):
        if not is_fp8(each.dtype) and str(each.dtype) != "torch.float4_e2m1fn_x2":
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
    if not set(recipes) <= set(Recipe) or any(
        each not in range(len(SWIZZLES)) for each in swizzles
    ):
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
    layout = SWIZZLES[swizzles[0]] if swizzles else None
    return Scaling(name, scales[0], Recipe(recipes[0]), layout, *scales[1:])


def check_recipes(a: Scaling, b: Scaling) -> None:
    kinds = {Recipe.TensorWise, Recipe.RowWise}, set(BLOCKS_OF_128), {a.recipe}
    if not any({a.recipe, b.recipe} <= kind for kind in kinds):
        raise RuntimeError(f"scales that are {a.recipe.name} and {b.recipe.name} do not combine")
    if (a.global_scale is None) != (b.global_scale is None):
        raise RuntimeError("a global scale must be given for both factors, or for neither")


def scales_shape(recipe: Recipe, rows: int, k: int) -> Shape:
    if recipe in SCALE_FORMATS:
        return rows, blocks(k, K_PER_SCALE[SCALE_FORMATS[recipe]])
    return {
        Recipe.TensorWise: (1, 1),
        Recipe.RowWise: (rows, 1),
        Recipe.BlockWise1x128: (rows, blocks(k, 128)),
        Recipe.BlockWise128x128: (blocks(rows, 128), blocks(k, 128)),
    }[recipe]


def make_factor(values: Array, recipe: Recipe, scales: Array, global_scale: float) -> Factor:
    """From scales of `scales_shape`."""
    if recipe is Recipe.BlockWise128x128:
        scales = scales.repeat(128, axis=0)[: len(values)]
    return Factor(values, recipe, scales, global_scale)


def read_factor(values: Array, scaling: Scaling, vendor: str | None) -> Factor:
    """Float32 scales must have `scales_shape` already."""
    recipe, scales = scaling.recipe, to_array(scaling.scales)
    if recipe in SCALE_FORMATS:
        shape = scales_shape(recipe, *values.shape)
        scales = read_block_scales(scaling.name, scales, shape, scaling.layout, vendor)
    return make_factor(values, recipe, scales, *for_each(1, scaling.name, scaling.global_scale))


def for_each(groups: int, name: str, scales: Tensor | None) -> list[float]:
    """Scales of whole matrices: none, one for all, or one for each."""
    values = [1.0] if scales is None else scales.flatten().tolist()
    if len(values) not in (1, groups):
        raise RuntimeError(f"{name} has {len(values)} scales of whole matrices, for {groups}")
    return values * groups if len(values) == 1 else values
