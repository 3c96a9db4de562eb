"""Products with vectors, chains of FMAs, wider outputs, and operators built of products."""

from fractions import Fraction

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import ROOT
from test_libraries import FILES

import softmma
from softmma.torch import emulate

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
has_out_dtype = pytest.mark.skipif(
    "dtype" not in torch.ops.aten.mm.overloads(), reason="this PyTorch has no out_dtype"
)


def draw(*shapes, dtype=torch.float32):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator).to(dtype) for shape in shapes]


def recorded(call, type):
    """Corners of what an H200 gave with PyTorch 2.11 and CUDA 13.0: inputs, then the result."""
    with np.load(ROOT / "tests/vectors/cublas/pytorch_dense.npz") as file:
        arrays = [file[key] for key in sorted(file) if key.startswith(f"{call}/{type}/")]
    return [torch.from_numpy(each) for each in arrays]


@pytest.mark.parametrize(
    ("name", "call", "dtypes"),
    [
        ("addr_ab", lambda *x: torch.addr(*x, alpha=0.3, beta=1.7), FLOATS),
        ("addmm_ab", lambda *x: torch.addmm(*x, alpha=0.3, beta=1.7), FLOATS),
        ("addbmm", torch.addbmm, [torch.float32]),
        ("mv_512_512", torch.mv, [torch.float16]),
        ("act_False", torch._addmm_activation, [torch.bfloat16]),
    ],
)
def test_a_cards_results(name, call, dtypes):
    for dtype in dtypes:
        *inputs, expected = (each.to(dtype) for each in recorded(name, str(dtype)[6:]))
        with emulate("h100"):
            assert torch.equal(call(*inputs), expected), dtype


@has_out_dtype
@pytest.mark.parametrize("type", ["float16", "bfloat16"])
def test_a_cards_results_in_float32(type):
    c, a, b, expected = recorded("addmm_f32", type)
    a, b = (each.to(getattr(torch, type)) for each in (a, b))
    with emulate("h100") as report:
        assert torch.equal(torch.addmm(c, a, b, out_dtype=torch.float32), expected)
        assert torch.equal(torch.mm(a, b, out_dtype=torch.float32) + c, expected)
        assert torch.equal(torch.bmm(a[None], b[None], out_dtype=torch.float32)[0] + c, expected)
        assert torch.equal(torch.mm(a, b, out_dtype=a.dtype), a @ b)
        with pytest.raises(RuntimeError, match="out_dtype"):
            torch.mm(a, b, out_dtype=torch.float64)
    assert report.emulated == {"addmm": 1, "mm": 3, "bmm": 1}


def chain_of_fmas(x, y, bits):
    total = Fraction(0)
    for p, q in zip(x.tolist(), y.tolist(), strict=True):
        total += Fraction(p) * Fraction(q)
        unit = Fraction(2) ** (int(np.frexp(float(total))[1]) - bits)
        total = round(total / unit) * unit
    return float(total)


@pytest.mark.parametrize(
    ("arch", "dtype"),
    [
        *((arch, torch.float32) for arch in ("h100", "v100", "gfx1100", "gfx1201", "gfx942")),
        ("gfx1100", torch.float64),
        ("v100", torch.bfloat16),
    ],
)
def test_without_an_instruction_a_product_is_a_chain_of_fmas(arch, dtype):
    a, b = draw((3, 100), (100, 3), dtype=dtype)
    bits = 53 if dtype == torch.float64 else 24
    expected = [[chain_of_fmas(row, column, bits) for column in b.T] for row in a]
    expected = torch.tensor(expected, dtype=torch.float64).to(dtype)
    with emulate(arch, strict=True) as report:
        assert torch.equal(a @ b, expected)
        assert torch.equal(a @ b[:, 0], expected[:, 0])
        assert torch.equal(a[0] @ b[:, 0], expected[0, 0])
    assert report.emulated == {"mm": 1, "mv": 1, "dot": 1}
    assert "fma_f" in str(report)


@pytest.fixture
def tf32():
    torch.set_float32_matmul_precision("high")
    yield
    torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize("which", FILES)
def test_an_h100s_tf32_products(tf32, which):
    with np.load(FILES[which]) as file:
        names = {key.partition("/")[0] for key in file if key.startswith("tf32_")}
        cases = [[torch.from_numpy(file[f"{name}/{x}"]) for x in "abd"] for name in names]
    assert cases
    with emulate("h100"):
        assert all(torch.equal(a @ b, d) for a, b, d in cases)


def test_vectors_ignore_the_tf32_switch(tf32):
    x, ones = torch.full((1, 1), 1 + 2.0**-20), torch.ones(1)
    with emulate("h100"):
        assert [(x @ ones[None]).item(), (x @ ones).item(), x[0].dot(ones).item()] == [1, x, x]


def test_a_16_bit_matrix_by_a_vector_takes_the_instruction():
    a, x, c = draw((256, 256), (256,), (256,), dtype=torch.float16)
    with emulate("gfx1100"):
        results = a @ x, torch.addmv(c, a, x, alpha=2, beta=3)
    for result, epilogue in zip(results, ({}, {"c": c, "alpha": 2, "beta": 3}), strict=True):
        expected = softmma.matmul(a, x, "gfx1100", output_type="f16", **epilogue)
        assert (result.numpy() == expected).all()


def test_a_long_dot_product_is_as_accurate_as_a_gpus():
    x = torch.ones(1).expand(2**24 + 2**10)
    with emulate("h100"):
        assert x.dot(x) == len(x)


CALLS = {
    "mv": (torch.mv, (5, 7), (7,)),
    "addmv": (lambda *x: torch.addmv(*x, beta=0.5), (), (5, 7), (7,)),
    "addmv_": (lambda c, *x: c.clone().addmv_(*x, alpha=2), (5,), (5, 7), (7,)),
    "dot": (torch.dot, (7,), (7,)),
    "vdot": (torch.vdot, (7,), (7,)),
    "addr": (lambda *x: torch.addr(*x, beta=0, alpha=2), (7,), (5,), (7,)),
    "addbmm": (lambda *x: torch.addbmm(*x, beta=2, alpha=0.5), (4,), (3, 5, 7), (3, 7, 4)),
    "vecdot": (lambda *x: torch.linalg.vecdot(*x, dim=0), (7, 3, 2), (7, 1, 2)),
    "tensordot": (lambda a, b: torch.tensordot(a, b, ([0, 1], [1, 0])), (5, 7), (7, 5)),
    "inner": (torch.inner, (7,), (7,)),
    "bilinear": (F.bilinear, (2, 5), (2, 7), (3, 5, 7), (3,)),
    "cdist": (lambda *x: torch.cdist(*x, compute_mode="use_mm_for_euclid_dist"), (5, 7), (4, 7)),
    "affine_grid": (lambda x: F.affine_grid(x, (2, 1, 4, 4), True), (2, 2, 3)),
    "matrix_exp": (torch.matrix_exp, (4, 4)),
    "matrix_power": (lambda x: x.matrix_power(3), (4, 4)),
    "cov": (torch.cov, (3, 7)),
}


@pytest.mark.parametrize("name", CALLS)
def test_values_and_gradients_are_pytorchs(name):
    call, *shapes = CALLS[name]
    inputs = [each.requires_grad_() for each in draw(*shapes, dtype=torch.float64)]

    def run():
        result = call(*inputs)
        return result, *torch.autograd.grad(result.sin().sum(), inputs)

    with emulate("gfx1100", strict=True) as report:
        results = run()
        with torch.inference_mode():
            assert torch.equal(call(*inputs), results[0])
    torch.testing.assert_close(results, run(), atol=1e-12, rtol=1e-12)
    assert report.emulated


@pytest.mark.filterwarnings("ignore:no product was emulated")
@pytest.mark.parametrize(
    "call",
    [
        lambda x: x @ x[0, :2],
        lambda x: x[0] @ x[0, :2],
        lambda x: x[0].dot(x[0].half()),
        lambda x: torch.addmv(x, x, x[0]),
        lambda x: torch.addmm(x[:2], x, x),
        lambda x: torch.addmm(x.half(), x, x),
        lambda x: x[:1].addmm_(x, x),
        lambda x: torch.mm(x, x, out=x.half()),
        lambda x: torch.addr(x, x[0], x[0, :2]),
        lambda x: torch.addbmm(x, x[None], x[None, :2]),
    ],
)
def test_what_pytorch_refuses_is_refused(call):
    (x,) = draw((3, 3))
    with pytest.raises(RuntimeError):
        call(x.clone())
    with pytest.raises(RuntimeError), emulate("h100"):
        call(x.clone())


@pytest.mark.filterwarnings("ignore:no product was emulated")
@pytest.mark.parametrize("dtype", FLOATS)
def test_empty_products(dtype):
    c, a, x = draw((3,), (3, 0), (0,), dtype=dtype)

    def run():
        empty_batch = torch.addbmm(c, c.new_empty(0, 3, 2), c.new_empty(0, 2, 3), beta=2)
        return a @ x, x @ x, torch.addmv(c, a, x, beta=2), a.T @ c, a @ a.T, empty_batch

    with emulate("h100", strict=True):
        results = run()
    torch.testing.assert_close(results, run(), atol=0, rtol=0)
