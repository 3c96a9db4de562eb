"""Every routine of librocblas but the real gemm_ex, in every form, against its definition in NumPy.

The definitions know arguments only by their names in rocBLAS's header. Whatever a routine should
not read is NaN, and whatever it should not write must stay so.

Usage: BUILD=build pytest tests/drop_in
"""

import ctypes
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from definitions import DEFINITIONS, Array, Layout, layouts, rotation_of
from numpy.random import Generator

FOLDER = Path(os.environ.get("BUILD", "build")) / "compat/rocblas"
LIBRARY = ctypes.CDLL(str(FOLDER.resolve() / "librocblas.so.4"))
HEADER = (FOLDER / "include/rocblas/internal/rocblas-functions.h").read_text()
ROUNDS = 8
BATCH = 3

DTYPES = {
    "rocblas_half": np.float16,
    "float": np.float32,
    "double": np.float64,
    "rocblas_float_complex": np.complex64,
    "rocblas_double_complex": np.complex128,
    "rocblas_int": np.int32,
    "int64_t": np.int64,
}
MODES = {
    "side": {"left": 141, "right": 142},
    "uplo": {"upper": 121, "lower": 122},
    "diag": {"non_unit": 131, "unit": 132},
    "trans_a": {"none": 111, "transpose": 112, "conjugate": 113},
    "trans_b": {"none": 111, "transpose": 112, "conjugate": 113},
}
SIZES = ("m", "n", "k", "kl", "ku")
SCALARS = ("alpha", "beta", "cosine", "sine")


@dataclass
class Parameter:
    name: str
    type: str
    is_pointer: bool
    is_list: bool


def read_header() -> Iterator[tuple[str, list[Parameter]]]:
    for name, texts in re.findall(r"rocblas_status rocblas_(\w+)\((.*)\);", HEADER):
        words = [(re.findall(r"\w+", text.replace("const", "")), text) for text in texts.split(",")]
        yield name, [Parameter(w[1], w[0], "*" in text, "[]" in text) for w, text in words]


FUNCTIONS = {name: parameters for name, parameters in read_header() if "_ex" not in name}


def stem_of(function: str) -> str:
    name = re.sub(r"(_strided)?(_batched)?(_64)?$", "", function)
    stems = re.match(r"i?.(.*)", name), re.match(r"..(.*)", name)
    return next(stem[1] for stem in stems if stem and stem[1] in DEFINITIONS)


def draw(rng: Generator, dtype: Any, shape: tuple[int, ...]) -> Array:
    values = rng.uniform(-1, 1, shape) + 1j * rng.uniform(-1, 1, shape)
    return np.array(values if np.dtype(dtype).kind == "c" else values.real, dtype)


def draw_settings(rng: Generator, function: str) -> dict[str, Any]:
    """Modes by name, sizes, and scalars, among which 0 and 1 are special."""
    stem, settings = stem_of(function), {}
    for p in FUNCTIONS[function]:
        if p.name in MODES:
            settings[p.name] = str(rng.choice(list(MODES[p.name])))
        elif p.name in SIZES:
            settings[p.name] = int(rng.choice([p.name in "mn", 1, 2, 5, 5, 19, 67]))
        elif p.name in SCALARS:
            settings[p.name] = draw(rng, DTYPES[p.type], ())
            if rng.random() < 0.3:
                settings[p.name][...] = rng.integers(2)
    if function[0] in "cz" and stem.endswith("k") and settings["trans_a"] != "none":
        settings["trans_a"] = "conjugate" if stem[0] == "h" else "transpose"
    return settings


class Operand:
    """A batch of vectors or matrices in memory, with NaNs between their elements."""

    def __init__(self, rng: Generator, layout: Layout, dtype: Any, batch: int) -> None:
        self.step, self.places = layout.place(rng)
        self.stored = self.places >= 0
        self.stride = int(self.places.max(initial=0)) + int(rng.integers(1, 3))
        self.memory = np.full((batch, self.stride), np.nan, dtype)
        self.values = [layout.shape_values(draw(rng, dtype, layout.shape)) for _ in range(batch)]
        for item, values in enumerate(self.values):
            self.write(self.memory, item, values)
        self.expected = self.memory.copy()

    def write(self, memory: Array, item: int, values: Array) -> None:
        memory[item, self.places[self.stored]] = np.asarray(values)[self.stored]

    def pointer(self, is_list: bool) -> Any:
        addresses = [item.ctypes.data for item in self.memory]
        return (ctypes.c_void_p * BATCH)(*addresses) if is_list else ctypes.c_void_p(addresses[0])


def argument(p: Parameter, settings: dict[str, Any], operands: dict[str, Operand]) -> Any:
    if p.name in MODES:
        return MODES[p.name][settings[p.name]]
    if p.name.lower() in operands:
        return operands[p.name.lower()].pointer(p.is_list)
    if p.is_pointer:
        return ctypes.c_void_p(settings[p.name].ctypes.data)
    if p.name.startswith("stride_"):
        return ctypes.c_int64(operands[p.name.removeprefix("stride_")].stride)
    step = re.fullmatch("(?:ld|inc)(.)", p.name)
    value = operands[step[1]].step if step else settings[p.name]
    return ctypes.c_int64(value) if p.type == "int64_t" else ctypes.c_int32(value)


def check_once(rng: Generator, handle: ctypes.c_void_p, function: str) -> None:
    parameters = FUNCTIONS[function][1:]
    dtypes = {p.name.lower(): DTYPES.get(p.type) for p in parameters}
    batch = BATCH if "batched" in function else 1
    settings = draw_settings(rng, function) | {"batch_count": batch}
    stem = stem_of(function)
    operands = {
        name: Operand(rng, layout, dtypes[name], batch)
        for name, layout in layouts(stem, SimpleNamespace(**settings)).items()
    }
    if "result" in dtypes:
        settings["result"] = np.full(batch, -1, dtypes["result"])

    results = []
    for item in range(batch):
        values = {name: x.values[item].astype(np.complex128) for name, x in operands.items()}
        outputs = DEFINITIONS[stem](SimpleNamespace(**settings, **values))
        results.append(outputs.pop("result", None))
        for name, output in outputs.items():
            x = operands[name]
            x.write(x.expected, item, output if np.iscomplexobj(x.memory) else np.real(output))
    if "beta" in settings and settings["beta"] == 0:
        unread = operands["b" if stem == "geam" else "c" if "c" in operands else "y"]
        unread.memory.fill(np.nan)
        if stem == "geam":
            unread.expected.fill(np.nan)

    arguments = [argument(p, settings, operands) for p in parameters]
    assert getattr(LIBRARY, "rocblas_" + function)(handle, *arguments) == 0, settings
    for name, x in operands.items():
        slack = 200 * np.finfo(x.memory.dtype).eps * (0.1 if x.memory.itemsize == 2 else 1)
        note = f"{function}: {name} with step {x.step}, {settings}"
        np.testing.assert_allclose(x.memory, x.expected, slack, slack, err_msg=note)
        if "result" in settings:
            np.testing.assert_allclose(settings["result"], results, slack, slack, err_msg=note)


@pytest.fixture(scope="module")
def handle() -> Iterator[ctypes.c_void_p]:
    made = ctypes.c_void_p()
    assert LIBRARY.rocblas_create_handle(ctypes.byref(made)) == 0
    yield made
    assert LIBRARY.rocblas_destroy_handle(made) == 0


@pytest.mark.parametrize("stem", DEFINITIONS)
def test_routine(handle: ctypes.c_void_p, stem: str) -> None:
    rng = np.random.default_rng(1)
    functions = [name for name in FUNCTIONS if "rotg" not in name and "rotmg" not in name]
    for function in [name for name in functions if stem_of(name) == stem]:
        for _ in range(ROUNDS):
            check_once(rng, handle, function)


@pytest.mark.parametrize("function", ["sasum", "dasum", "scasum", "dzasum"])
def test_a_sum_of_magnitudes_reaches_every_element(handle: ctypes.c_void_p, function: str) -> None:
    """Every length of tail that a vector kernel can be left with. The sums are exact."""
    x_type, result_type = (DTYPES[p.type] for p in FUNCTIONS[function] if p.is_pointer)
    parts: Array = np.arange(-300, 300, dtype=result_type)
    result: Array = np.zeros(1, result_type)
    for n in range(1, 300):
        x = parts.view(x_type)[:n]
        assert getattr(LIBRARY, "rocblas_" + function)(handle, n, x.ctypes, 1, result.ctypes) == 0
        assert result == abs(x.view(result_type)).sum(), n


def call(handle: ctypes.c_void_p, function: str, *arrays: Array) -> None:
    """A routine with no sizes, on arrays that have a row for each of the batch."""
    arguments: list[Any] = []
    for x in arrays:
        rows = (ctypes.c_void_p * len(x))(*(row.ctypes.data for row in x))
        is_list = "batched" in function and "strided" not in function
        arguments.append(rows if is_list else ctypes.c_void_p(x.ctypes.data))
        arguments += [ctypes.c_int64(x.shape[1])] if "strided" in function else []
    arguments += [ctypes.c_int64(BATCH)] if "batched" in function else []
    assert getattr(LIBRARY, "rocblas_" + function)(handle, *arguments) == 0


def drawer(function: str) -> Callable[[int, int], Array]:
    rng, batch = np.random.default_rng(2), BATCH if "batched" in function else 1
    pointers = [p for p in FUNCTIONS[function] if p.is_pointer]
    return lambda index, length: draw(rng, DTYPES[pointers[index].type], (batch, length))


@pytest.mark.parametrize("function", [name for name in FUNCTIONS if "rotg" in name])
def test_a_givens_rotation_zeroes_b(handle: ctypes.c_void_p, function: str) -> None:
    a, b, c, s = map(drawer(function), range(4), [1] * 4)
    r = a.copy()
    call(handle, function, r, b.copy(), c, s)
    rotated = [c * a + s * b - r, c * b - s.conj() * a, c * c + abs(s) ** 2 - 1]
    np.testing.assert_allclose(rotated, 0, atol=1e-6)


@pytest.mark.parametrize("function", [name for name in FUNCTIONS if "rotmg" in name])
def test_a_modified_rotation_zeroes_y(handle: ctypes.c_void_p, function: str) -> None:
    d1, d2, x, y, param = map(abs, map(drawer(function), range(5), [1, 1, 1, 1, 5]))
    rotated = x.copy()
    call(handle, function, d1, d2, rotated, y, param)
    for item, row in enumerate(param):
        result = rotation_of(row) @ [x[item], y[item]]
        np.testing.assert_allclose(result, [rotated[item], [0]], atol=1e-6)
