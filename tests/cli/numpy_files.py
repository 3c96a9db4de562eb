"""softmma gemm on files that NumPy and ml_dtypes really write. Usage: numpy_files.py SOFTMMA"""

import itertools
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np

# Each dtype, with an architecture and a --type that hold its small whole numbers.
DTYPES = [
    (np.float64, "gfx942", None),
    (np.float32, "gfx908", None),
    (np.float16, "sm_90", None),
    (np.int8, "gfx1100", None),
    (np.uint8, "sm_80", None),
    (np.int64, "gfx90a", "bf16"),
    (np.uint16, "gfx942", "xf32"),
    (np.bool_, "gfx1201", None),
    (ml_dtypes.bfloat16, "gfx942", None),
    (ml_dtypes.bfloat16, "gfx942", "f16"),
    (ml_dtypes.float8_e5m2, "gfx1201", None),
    (ml_dtypes.float8_e5m2, "gfx942", "bf8"),
    (ml_dtypes.float8_e4m3fn, "gfx1201", "e4m3"),
    (ml_dtypes.float8_e4m3fnuz, "gfx942", "e4m3_fnuz"),
    (ml_dtypes.float8_e5m2fnuz, "gfx942", "bf8"),
    (ml_dtypes.float6_e2m3fn, "gfx950", "fp6"),
    (ml_dtypes.float6_e3m2fn, "gfx950", "bf6"),
    (ml_dtypes.float4_e2m1fn, "gfx950", "fp4"),
    (ml_dtypes.int4, "gfx1201", "i4"),
    (ml_dtypes.uint4, "gfx1201", "u4"),
]


class NumpyFiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(1)

    def save(self, name, array, version=None):
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array(file, array, version)
        return name

    def gemm(self, *arguments):
        command = [SOFTMMA, "gemm", *arguments, "-o", "d.npy"]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        return np.load(self.folder / "d.npy")

    def test_every_dtype_order_and_version(self):
        for (dtype, arch, name), order, version in itertools.product(DTYPES, "CF", (1, 2, 3)):
            with self.subTest(dtype=dtype, order=order, version=version):
                a = self.random.integers(-3, 4, (2, 5, 7)).astype(np.int8)
                b = self.random.integers(-3, 4, (7, 3)).astype(np.int8)
                if np.dtype(dtype).name.startswith("u"):
                    a, b = abs(a), abs(b)
                a, b = (x.astype(dtype, order=order) for x in (a, b))
                files = self.save("a.npy", a, (version, 0)), self.save("b.npy", b, (version, 0))
                d = self.gemm("--arch", arch, *(["--type", name] if name else []), *files)
                np.testing.assert_array_equal(d, a.astype(float) @ b.astype(float))

    def test_big_endian(self):
        a = np.arange(-3, 3).reshape(2, 3)
        for descr in (">f2", ">f4", ">f8", ">i2", ">i4", ">i8"):
            files = self.save("a.npy", a.astype(descr)), self.save("b.npy", a.T.astype(descr))
            d = self.gemm("--arch", "gfx942", "--type", "f32", *files)
            np.testing.assert_array_equal(d, a @ a.T)

    def test_type_rounds_as_ml_dtypes_does(self):
        a = self.random.normal(size=(500, 1)).astype(np.float32)
        files = self.save("a.npy", a), self.save("b.npy", np.ones((1, 1)))
        for dtype, arch, name in [
            (np.float16, "gfx942", "f16"),
            (ml_dtypes.bfloat16, "gfx942", "bf16"),
            (ml_dtypes.float8_e4m3fnuz, "gfx942", "fp8"),
            (ml_dtypes.float8_e5m2fnuz, "gfx942", "bf8"),
            (ml_dtypes.float8_e4m3fn, "gfx1201", "fp8"),
            (ml_dtypes.float8_e5m2, "gfx1201", "bf8"),
            (ml_dtypes.float4_e2m1fn, "gfx950", "fp4"),
        ]:
            d = self.gemm("--arch", arch, "--type", name, *files)
            np.testing.assert_array_equal(d, a.astype(dtype).astype(np.float32))

    def test_raw_bytes_are_converted_once_their_type_is_given(self):
        a = self.random.integers(-7, 8, (5, 5)) / 2
        types = {"e4m3": "float8_e4m3fn", "e4m3_fnuz": "float8_e4m3fnuz"}
        targets = [("mi300x", "fp8"), ("h100", "fp8"), ("mi250x", "f16")]
        for (stored, dtype), (arch, name) in itertools.product(types.items(), targets):
            for view in (dtype, np.uint8, np.int8, "V1"):
                file = self.save("a.npy", a.astype(dtype).view(view))
                d = self.gemm("--arch", arch, "--stored", stored, "--type", name, file, file)
                np.testing.assert_array_equal(d, a @ a)

    def test_every_instruction_can_be_named(self):
        a = np.array([[1, 0, 2, 0, 0, 3], [0, 2, 0, 1, 1, 1]])
        files = self.save("a.npy", a), self.save("b.npy", a.T)
        for entry in json.loads(subprocess.check_output([SOFTMMA, "list", "--json"])):
            arch, instruction = entry["arch"], entry["instruction"]
            with self.subTest(arch=arch, instruction=instruction):
                d = self.gemm("--arch", arch, "--instruction", instruction, *files)
                np.testing.assert_array_equal(d, a @ a.T)


if __name__ == "__main__":
    SOFTMMA = Path(sys.argv.pop(1)).resolve()
    unittest.main()
