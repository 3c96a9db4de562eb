"""The orders in which a matrix of block scales, of rows by blocks of k, may lie in memory."""

import math
from enum import Enum

import numpy as np

from ..._arrays import Array
from ..._warnings import warn

Shape = tuple[int, int]


def blocks(size: int, per_block: int) -> int:
    return -(-size // per_block)


class Layout(Enum):
    """The matrix is padded to whole tiles, and a tile's rows and columns are cut into axes.

    A value holds the sizes of those axes, the slowest first, and then the order in memory of all
    the axes: (tiles down, *rows, tiles across, *columns).
    """

    PLAIN = (), (), (0, 1)
    BY_COLUMNS = (), (), (1, 0)
    PADDED_ROWS = (), (4,), (0, 1, 2)
    SWIZZLE_32_4_4 = (4, 32), (4,), (0, 3, 2, 1, 4)
    SWIZZLE_32_8 = (2, 16), (2, 4), (0, 3, 5, 2, 4, 1)
    SWIZZLE_MN_K4 = (4,), (4,), (2, 0, 1, 3)

    def __init__(self, *value: tuple[int, ...]) -> None:
        self.rows, self.columns, self.order = value

    def size(self, shape: Shape) -> int:
        return math.prod(self._axes(*shape))

    def read(self, stored: Array, shape: Shape) -> Array:
        axes, of_rows = self._axes(*shape), 1 + len(self.rows)
        tiles = stored.reshape([axes[i] for i in self.order]).transpose(np.argsort(self.order))
        padded = tiles.reshape(math.prod(axes[:of_rows]), math.prod(axes[of_rows:]))
        return padded[: shape[0], : shape[1]]

    def _axes(self, rows: int, columns: int) -> tuple[int, ...]:
        down, across = blocks(rows, math.prod(self.rows)), blocks(columns, math.prod(self.columns))
        return down, *self.rows, across, *self.columns


SWIZZLES = Layout.PLAIN, Layout.SWIZZLE_32_4_4, Layout.SWIZZLE_32_8, Layout.SWIZZLE_MN_K4
"""By their numbers in PyTorch's `SwizzleType`."""


def read_block_scales(
    name: str, given: Array, shape: Shape, layout: Layout | None, vendor: str | None
) -> Array:
    """MX's or NVFP4's. `layout` is None where the caller named none."""
    is_one_row = shape[1] == 1 and given.shape == shape[::-1]  # Strides cannot tell then.
    if name == "scale_b" and given.ndim == 2 and (is_one_row or not given.flags.c_contiguous):
        given = given.T  # Some versions of PyTorch take it transposed, like its factor.
    if not given.flags.c_contiguous:
        raise RuntimeError(f"{name} must be contiguous")
    layout = layout or _unnamed_layout(name, given, shape, vendor)
    if layout is Layout.PLAIN:
        if _is_plain_matrix(given, shape):
            return given[: shape[0]]
        if given.shape != (layout.size(shape),):
            raise RuntimeError(f"{name} has the shape {given.shape}, but unswizzled it is {shape}")
    elif given.size != layout.size(shape):
        raise RuntimeError(
            f"{name} has {given.size} elements, but scales of the shape {shape} have "
            f"{layout.size(shape)} when padded and swizzled as {layout.name}"
        )
    return layout.read(given, shape)


def _is_plain_matrix(given: Array, shape: Shape) -> bool:
    """ROCm's `_scaled_mm` wants the rows padded, though it reads no others."""
    return given.shape in (shape, (128 * blocks(shape[0], 128), shape[1]))


def _unnamed_layout(name: str, given: Array, shape: Shape, vendor: str | None) -> Layout:
    """CUDA's PyTorch reads any bytes as swizzled and ROCm's as plain, so a mix-up gives garbage."""
    usual = Layout.PLAIN if vendor == "amd" else Layout.SWIZZLE_32_4_4
    if given.size != Layout.SWIZZLE_32_4_4.size(shape):
        return usual
    swizzled = Layout.SWIZZLE_32_4_4.read(given, shape)
    advice = "name the layout with torch.nn.functional.scaled_mm"
    if _is_plain_matrix(given, shape):
        if vendor != "amd" and given[: shape[0]].tobytes() != swizzled.tobytes():
            warn(
                f"{name} is shaped like plain scales, but is read as swizzled, as on an NVIDIA "
                f"GPU. If it is swizzled, flatten it; otherwise {advice}",
                UserWarning,
            )
        return usual
    if vendor == "amd" and np.unique(swizzled.view(np.uint8)).size > 1:
        raise RuntimeError(
            f"{name} is shaped like swizzled scales, which an AMD GPU would misread as plain. Pass "
            f"plain ones with the shape {shape}, or {advice}"
        )
    return Layout.SWIZZLE_32_4_4
