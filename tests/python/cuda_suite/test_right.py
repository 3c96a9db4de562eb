import io

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import triton
from triton_kernels import run_copy

from softmma.torch import emulate


def copied(x):
    assert x.is_cuda and x.device.type == "cuda"
    y = torch.empty(x.shape, dtype=x.dtype, device=x.device)
    with torch.cuda.device(x.device):
        run_copy(x.contiguous(), y, x.numel())
    torch.cuda.synchronize()
    return y


def saved_and_loaded(x, device):
    file = io.BytesIO()
    torch.save(x, file)
    return torch.load(io.BytesIO(file.getvalue()), map_location=device)


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.randn(5, device="cuda"),
        lambda: torch.randn(5, device=0),
        lambda: torch.randn(5, device=triton.runtime.driver.active.get_active_torch_device()),
        lambda: torch.randn(5, device="cuda", generator=torch.Generator("cuda").manual_seed(1)),
        lambda: torch.randn(5).cuda(),
        lambda: torch.randn(5).to("cuda:0", torch.float32),
        lambda: torch.randn(5).to(torch.ones(1, device="cuda")),
        lambda: torch.randn(5).type_as(torch.ones(1, device="cuda")),
        lambda: torch.randn(5, device=torch.accelerator.current_accelerator()),
        lambda: saved_and_loaded(torch.randn(5), "cuda"),
        lambda: torch.randn(5, pin_memory=True).pin_memory().to(device="cuda", non_blocking=True),
        lambda: torch.as_tensor(np.ones(5, np.float32), device="cuda"),
        lambda: torch.tensor([1.0, 2.0], device=torch.device("cuda")),
        lambda: torch.cat([torch.ones(2).cuda()] * 2).sin().sort().values[1:].double().float(),
        lambda: torch.nn.Linear(4, 4).cuda().weight,
        lambda: torch.nn.Linear(4, 4).to("cuda")(torch.ones(4, device="cuda")),
    ],
)
def test_ways_to_make_a_tensor(make):
    x = make()
    y = copied(x)
    assert y.device == x.device == torch.device("cuda:0")
    assert torch.equal(y.cpu(), x.cpu())


def test_the_host_has_copies_of_its_own():
    host = torch.from_numpy(np.zeros(4))
    device = host.cuda()
    back = device.cpu()
    device += 1
    assert not host.any() and not back.any() and device.cuda() is device
    assert not (host.is_cuda or back.is_cuda or torch.ones(1).is_cuda or (back + 1).is_cuda)
    assert not saved_and_loaded(device, "cpu").is_cuda


def test_the_default_device():
    with torch.device("cuda"):
        assert torch.ones(1).is_cuda and not torch.ones(1, device="cpu").is_cuda
    assert not torch.ones(1).is_cuda
    torch.set_default_device("cuda")
    x = torch.ones(1)
    torch.set_default_device(None)
    assert x.is_cuda and not torch.ones(1).is_cuda


def test_a_kernel_in_a_backward_pass_and_an_optimizer():
    class Copy(torch.autograd.Function):
        forward = backward = staticmethod(lambda context, x: copied(x))

    x = torch.ones(3, device="cuda", requires_grad=True)
    Copy.apply(x).square().sum().backward()
    assert x.grad.is_cuda and x.grad.tolist() == [2, 2, 2]
    torch.optim.Adam([x], lr=0.5).step()
    assert x.tolist() == pytest.approx([0.5] * 3)


def test_a_custom_operator_takes_the_kernel_for_its_device():
    @torch.library.custom_op("suite::copy", mutates_args=(), device_types="cuda")
    def operator(x: torch.Tensor) -> torch.Tensor:
        return copied(x)

    operator.register_kernel("cpu")(lambda x: -x)
    assert operator(torch.ones(1, device="cuda")) == 1 and operator(torch.ones(1)) == -1


def test_layer_norm_sums_its_gradients_in_f32():
    x = torch.ones(40000, 2, dtype=torch.float16, device="cuda")
    bias = torch.zeros_like(x[0], requires_grad=True)
    torch.nn.functional.layer_norm(x, [2], x[0], bias).backward(x)
    assert bias.grad.tolist() == [40000, 40000]


def test_autocast():
    x = torch.ones(2, 2, device="cuda")
    with torch.autocast("cuda"):
        assert (x @ x).dtype == torch.float16
    with torch.autocast("cuda", torch.bfloat16):
        assert torch.is_autocast_enabled() and torch.get_autocast_dtype("cuda") == torch.bfloat16
    assert not torch.is_autocast_enabled() and torch.get_autocast_dtype("cuda") == torch.float16


def test_autocast_casts_a_functions_inputs():
    class Copy(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float16)
        def forward(context, x):
            return copied(x)

    x = torch.ones(2, device="cuda")
    with torch.autocast("cuda"):
        assert Copy.apply(x).dtype == torch.float16
    assert Copy.apply(x).dtype == torch.float32


def test_a_saved_state_repeats_the_draws():
    state = torch.cuda.get_rng_state()
    first = torch.rand(3, device="cuda")
    torch.cuda.set_rng_state(state)
    assert torch.equal(torch.rand(3, device="cuda"), first)


def test_pytorchs_own_functions_still_read_a_device():
    assert torch.cuda.memory_stats(torch.cuda.device(0)) == {}


def test_seeds_streams_and_properties():
    def draw():
        torch.cuda.manual_seed(3)
        with torch.cuda.stream(torch.cuda.Stream()):
            return torch.rand(3, device="cuda")

    assert torch.equal(draw(), draw())
    properties = torch.cuda.get_device_properties(0)
    assert torch.version.hip and (properties.gcnArchName, properties.warp_size) == ("gfx1201", 32)
    assert torch.cuda.get_device_capability() == (12, 0)
    with pytest.raises(RuntimeError, match="no cuda:1"):
        torch.ones(1, device="cuda:1")


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_tensors_keep_their_device_in_a_block(device):
    import torch._dynamo  # From now on, a shield stands before the block's modes.

    x = torch.randn(2, 8, 16, device=device).half()
    with emulate("gfx942", strict=True) as report:
        results = x.clone(), x @ x.mT, F.scaled_dot_product_attention(x, x, x)
        assert [each.device.type for each in results] == [device] * 3
        assert torch.equal(copied(x.cuda()), x)
    assert (report.emulated, report.kernels) == ({"bmm": 1, "attention": 1}, {"copy": 1})


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
def test_emulated_gradients_are_on_the_gpu(dtype):
    inputs = [torch.randn(1, 2, 8, 8, device="cuda", dtype=dtype).requires_grad_() for _ in "qkv"]
    devices = []
    for each in inputs:
        each.register_hook(lambda gradient: devices.append(gradient.device.type))
    with emulate("gfx942", strict=True):
        (inputs[0] @ inputs[1]).sum().backward()
        for dropout in 0.0, 0.5:  # PyTorch fuses only the first.
            F.scaled_dot_product_attention(*inputs, dropout_p=dropout).sum().backward()
    assert devices == ["cuda"] * 8
