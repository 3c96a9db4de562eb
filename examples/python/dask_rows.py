"""Splits a product's rows over Dask's worker processes, and gets the bits of a single call.

Each output is its own chain over k, so it cannot tell where its row is. K must stay whole.
"""

import dask.array
import numpy as np

import softmma


def main() -> None:
    rng = np.random.default_rng(0)
    a = rng.standard_normal((1000, 512)).astype(np.float16)
    b = rng.standard_normal((512, 256)).astype(np.float16)

    rows = dask.array.from_array(a, chunks=((1, 333, 17, 649), -1))
    product = rows.map_blocks(
        softmma.matmul, b, "gfx942", threads=1, chunks=(rows.chunks[0], 256), dtype=np.float32
    )
    in_parts = product.compute(scheduler="processes", num_workers=2, chunksize=1)

    whole = softmma.matmul(a, b, arch="gfx942")
    different = np.count_nonzero(in_parts.view(np.uint32) != whole.view(np.uint32))
    print(f"{rows.numblocks[0]} blocks of rows: {different} of {whole.size} outputs differ")


if __name__ == "__main__":
    main()
