"""Operators whose kernels call others: the program's own, and PyTorch's."""

import pytest
import torch
import torch.nn.functional as F

import softmma
from softmma.torch import NotEmulatedWarning, emulate

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

X = torch.randn(16, 16, generator=torch.Generator().manual_seed(0))
H = X.half()


@torch.library.custom_op("softmma_tests::square", mutates_args=())
def square(x: torch.Tensor) -> torch.Tensor:
    return x @ x


def test_a_custom_operators_products_are_seen():
    with emulate("gfx1100") as report:
        assert torch.equal(square(H), H @ H)
    assert report.emulated == {"mm": 2}


@torch.library.custom_op("softmma_tests::layers", mutates_args=())
def layers(x: torch.Tensor) -> torch.Tensor:
    return F.scaled_dot_product_attention(square(x), x, x[:, :8]) @ x[0, :8]


@torch.library.custom_op("softmma_tests::from_nothing", mutates_args=())
def from_nothing(size: int) -> torch.Tensor:
    return H[:size] @ H


def test_a_custom_operator_is_emulated_as_its_body_is():
    with emulate("gfx1100") as body:
        expected = F.scaled_dot_product_attention(H @ H, H, H[:, :8]) @ H[0, :8], H[:4] @ H
    with emulate("gfx1100") as report:
        assert all(map(torch.equal, (layers(H), from_nothing(4)), expected))
    assert report.emulated == body.emulated == {"mm": 2, "attention": 1, "mv": 1}


LIBRARY = torch.library.Library("softmma_tests", "FRAGMENT")
KEYS = ["CPU", "CompositeExplicitAutograd", "CompositeImplicitAutograd", "AutogradCPU"]
for key in KEYS:
    LIBRARY.define(f"square_{key}(Tensor x) -> Tensor")
    LIBRARY.impl(f"square_{key}", lambda x: x.to_dense() @ x.to_dense(), key)
SQUARES = {key: getattr(torch.ops.softmma_tests, f"square_{key}") for key in KEYS}


@pytest.mark.filterwarnings("ignore:.*an autograd kernel was not registered")
@pytest.mark.parametrize("key", KEYS)
def test_gradients_pass_through_a_kernel_as_they_do_outside(key):
    def gradient():
        x = X.double().requires_grad_()
        (SQUARES[key](x) + x).sum().backward()
        return x.grad

    with emulate("h100") as report:
        result = gradient()
    torch.testing.assert_close(result, gradient())
    assert report.emulated == {"mm": 3}


def test_a_custom_operator_with_a_sparse_argument_hides_no_product():
    with emulate("gfx1100"):
        result = SQUARES["CompositeExplicitAutograd"](H.to_sparse())
    assert (result.numpy() == softmma.matmul(H, H, "gfx1100", output_type="f16")).all()


@torch.library.custom_op("softmma_tests::row_by_row", mutates_args=())
def row_by_row(x: torch.Tensor) -> torch.Tensor:
    return torch.vmap(lambda row: torch.func.vjp(lambda y: y @ x.T, row)[1](row)[0])(x)


def test_a_custom_operator_may_use_a_transform():
    with emulate("gfx1100"):
        result = row_by_row(H)
    assert (result.numpy() == softmma.matmul(H, H, "gfx1100", output_type="f16")).all()


UNDER_AUTOCAST = {
    "custom_op": square,
    **{key: SQUARES[key] for key in KEYS[:3]},
    "einsum": lambda x: torch.einsum("ij,jk", x, x),
    "tensordot": lambda x: torch.tensordot(x, x, 1),
    "multi_dot": lambda x: torch.linalg.multi_dot([x, x]),
}


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("name", UNDER_AUTOCAST)
def test_autocast_reaches_into_an_operator_that_has_no_rule(name, mode):
    with mode(), torch.autocast("cpu", torch.float16):
        assert UNDER_AUTOCAST[name](X).dtype == torch.float16
        with emulate("gfx1100"):
            result = UNDER_AUTOCAST[name](X)
    assert result.dtype == torch.float16
    assert (result.numpy() == softmma.matmul(H, H, "gfx1100", output_type="f16")).all()


class Wrapper(torch.Tensor):
    """Its products are in float32, as autocast is off where a subclass dispatches."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return torch.einsum("ij,jk", X, X)


@pytest.mark.parametrize(
    "call", [lambda: torch.cdist(X.repeat(2, 1), X), torch.Tensor._make_subclass(Wrapper, X).relu]
)
def test_autocast_stays_out_of_what_pytorch_keeps_in_float32(call):
    with torch.inference_mode(), torch.autocast("cpu"):
        expected = call()
        with emulate("h100") as report:
            torch.testing.assert_close(call(), expected, atol=1e-2, rtol=0)
    assert (report.arithmetics, report.instructions) == ({"fma_f32"}, set())


@torch.library.custom_op("softmma_tests::power", mutates_args=())
def power(z: torch.Tensor) -> torch.Tensor:
    return z * z.conj()


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize(
    "call", [power, torch.linalg.pinv, torch.fft.hfft, lambda z: torch.linalg.vecdot(z, z)]
)
def test_a_kernels_conjugates_are_kept(call, mode):
    z = torch.complex(X, X.T)
    with mode():
        with pytest.warns(NotEmulatedWarning), emulate("h100"):
            result = call(z)
        assert torch.equal(result, call(z))


@pytest.mark.skipif(not torch.distributed.is_available(), reason="needs torch.distributed")
def test_data_parallel_training(monkeypatch, request):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    request.addfinalizer(torch.distributed.destroy_process_group)
    with emulate("h100", strict=True) as report:
        model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 4))
        model(torch.ones(3, 4)).sum().backward()
    assert report.emulated == {"addmm": 1, "mm": 1}
    assert (model.module.weight.grad == 3).all()
