"""Triton's kernels inside `emulate`."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
import triton
import triton.language as tl
from support import ROOT, run_python, same_bits
from triton.backends.compiler import GPUTarget
from triton_kernels import matmul, run_copy

import softmma
from softmma import UnsupportedError
from softmma.torch import NotEmulatedWarning, emulate
from softmma.triton import KernelError, KernelWarning, NotTimedWarning

pytestmark = pytest.mark.filterwarnings(
    "error::softmma.AssumedWarning",
    "error::softmma.torch.NotEmulatedWarning",
    "error::softmma.triton.KernelWarning",
)

SIZE = 32  # of each axis but k, so that one compiled kernel serves every test


@pytest.fixture(autouse=True)
def _no_gpu(monkeypatch):
    """Other tests leave one activated."""
    monkeypatch.setattr(triton.runtime.driver, "_active", None)
    monkeypatch.setattr(triton.runtime.driver, "_default", None)
    monkeypatch.setattr("triton.backends.amd.driver.HIPDriver.is_active", lambda: False)
    monkeypatch.setattr("softmma.triton._driver.Driver.is_active", lambda: False)
    monkeypatch.delenv("SOFTMMA_HIP_CHECKS", raising=False)
    monkeypatch.delenv("SOFTMMA_STRICT", raising=False)


@pytest.fixture
def factors():
    torch.manual_seed(1)
    return torch.randn(SIZE, 208).half(), torch.randn(208, SIZE).half()


def product(a, b, kernel=matmul, **options):
    (m, k), n = a.shape, b.shape[1]
    d = torch.empty(m, n, device=a.device)
    sizes = {"BLOCK": SIZE, "STEP": 32} if kernel is matmul else {}
    kernel[triton.cdiv(m, SIZE), triton.cdiv(n, SIZE)](a, b, d, m, n, k, **sizes, **options)
    return d


def has_bits_of(arch, d, a, b):
    other = "gfx942" if arch == "gfx90a" else "gfx90a"
    expected, unexpected = (softmma.matmul(a.detach(), b.detach(), x) for x in (arch, other))
    assert not same_bits(expected, unexpected)
    return same_bits(d.detach().numpy(), expected)


def target():
    return triton.runtime.driver.active.get_current_target()


def tuned_matmul():
    configs = [triton.Config({"STEP": step}) for step in (32, 64)]
    sized = triton.heuristics({"BLOCK": lambda arguments: SIZE})(matmul)
    return triton.autotune(configs, key=["k"], restore_value=["d"])(sized)


# ---- The report ----


def test_a_kernel_has_the_bits_of_the_blocks_gpu_and_is_counted(factors):
    with emulate("MI300X") as report:
        d = product(*factors, matrix_instr_nonkdim=16)
    assert has_bits_of("gfx942", d, *factors)
    assert report.emulated == report.kernels == {"matmul": 1}
    assert (report.not_emulated, report.other) == ({}, {"empty": 1})
    assert report.instructions == {softmma.instruction("gfx942", "v_mfma_f32_16x16x16_f16")}
    assert "(measured)" in str(report) and str(report).endswith("kernels:           1 (1 matmul)")


def test_a_kernel_without_a_product_is_counted_apart_and_is_not_nothing():
    x, y = torch.arange(70.0), torch.zeros(70)
    with emulate("gfx942") as report:
        run_copy(x, y, 70)
        run_copy(x, y, 0)  # An empty grid runs nothing.
    assert torch.equal(x, y)
    assert report.kernels == report.other == {"copy": 1}
    assert not (report.emulated or report.instructions)


def test_the_checks_watch():
    x = torch.ones(100)
    with emulate("gfx942"):
        with pytest.raises(KernelError, match=r"writes 4 bytes at y \+ 70"):
            run_copy(x, torch.zeros(70), 71)
        with pytest.warns(KernelWarning, match="none of its elements"):
            run_copy(x[:50], torch.zeros(70), 70)


def test_assumed_bits_draw_a_warning_or_a_refusal(factors, monkeypatch, capfd):
    with emulate("gfx950") as report, pytest.warns(softmma.AssumedWarning) as caught:
        product(*factors)
    assert [each.filename for each in caught] == [__file__]
    assert {each.evidence for each in report.instructions} == {"assumed"}
    refused = "strict refuses kernel matmul.* v_mfma_.* on gfx950 are assumed"
    with pytest.raises(UnsupportedError, match=refused), emulate("gfx950", strict=True):
        product(*factors)
    monkeypatch.setenv("SOFTMMA_STRICT", "1")
    with pytest.raises(UnsupportedError, match=refused), emulate("gfx950"):
        product(*factors)
    with emulate("gfx942", strict=True):
        assert has_bits_of("gfx942", product(*factors), *factors)
    assert not capfd.readouterr().err


# ---- Ways to launch ----


def test_each_architecture_tunes_once_and_apart(factors):
    kernel = tuned_matmul()
    with pytest.warns(NotTimedWarning) as caught:
        for arch in ["gfx942", "gfx90a"] * 2:
            with emulate(arch) as report:
                d = product(*factors, kernel)
            assert has_bits_of(arch, d, *factors)
            assert (report.emulated, report.other) == ({"matmul": 1}, {"empty": 1})
    assert len(caught) == 2
    assert kernel.best_config.kwargs == {"STEP": 32} and not kernel.cache


def test_a_compiled_kernel_runs_only_on_its_own_architecture(factors):
    arguments = *factors, torch.empty(SIZE, SIZE), SIZE, SIZE, 208, SIZE, 32
    with emulate("gfx942") as report:
        compiled = matmul.warmup(*arguments, grid=(1,))
        compiled._init_handles()
        compiled[1, 1, 1](*arguments)
    assert report.emulated == {"matmul": 1} and has_bits_of("gfx942", arguments[2], *factors)
    with pytest.raises(UnsupportedError, match="compiled for gfx942"), emulate("gfx90a"):
        compiled[1, 1, 1](*arguments)


class Product(torch.autograd.Function):
    @staticmethod
    def forward(context, a, b):
        context.b = b
        return product(a, b)

    @staticmethod
    def backward(context, gradient):
        return product(gradient.half(), context.b.T.contiguous()), None


def test_a_custom_function_runs_kernels_both_ways(factors):
    a, b = factors
    gradient = torch.randn(SIZE, SIZE).half()
    with emulate("gfx90a") as report:
        d = Product.apply(a.requires_grad_(), b)
        d.backward(gradient.float())
    assert report.emulated == {"matmul": 2} and has_bits_of("gfx90a", d, a, b)
    assert same_bits(a.grad.numpy(), softmma.matmul(gradient, b.T, "gfx90a").astype("f2"))


def test_a_backward_pass_after_the_block_does_not_pass_for_the_blocks(factors, simulated_gpu):
    with emulate("gfx90a") as report:
        loss = Product.apply(factors[0].requires_grad_(), factors[1]).sum()
    with pytest.warns(NotEmulatedWarning, match="outside the block"):
        loss.backward()
    assert report.not_emulated == {"backward": 1}


@torch.library.custom_op("kernels::opaque_mm", mutates_args=())
def opaque_mm(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return product(a, b)


def wrapped(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    d = torch.empty(SIZE, SIZE)
    torch.library.wrap_triton(matmul)[1, 1](a, b, d, SIZE, SIZE, a.shape[1], SIZE, 32)
    return d


@pytest.mark.parametrize(
    "make",
    [
        lambda: opaque_mm,
        lambda: torch.library.triton_op("kernels::traced_mm", wrapped, mutates_args=()),
        lambda: wrapped,
        lambda: torch.compile(product, backend="eager"),
    ],
    ids=["custom_op", "triton_op", "wrap_triton", "compile"],
)
def test_a_kernel_inside_an_operator_or_a_compiled_function(factors, make):
    multiply = make()
    with emulate("gfx942", strict=True) as report:
        d = multiply(*factors)
    assert report.emulated == {"matmul": 1} and has_bits_of("gfx942", d, *factors)


# ---- Several blocks ----


def test_the_innermost_block_acts_and_switching_loads_nothing(factors, monkeypatch):
    def launch_in_both():
        with emulate("gfx942") as outer:
            with emulate("gfx90a") as inner:
                assert target() == GPUTarget("hip", "gfx90a", 64)
                assert has_bits_of("gfx90a", product(*factors), *factors)
            assert target().arch == "gfx942"
            assert has_bits_of("gfx942", product(*factors), *factors)
        assert outer.emulated == inner.emulated == {"matmul": 1}

    launch_in_both()
    monkeypatch.delattr("softmma.triton._device.load")
    launch_in_both()


def test_work_that_is_handed_to_threads_is_the_blocks(factors):
    with ThreadPoolExecutor(2) as pool:
        with emulate("gfx90a") as report:
            results = list(pool.map(lambda _: product(*factors), range(4)))
            thread = threading.Thread(target=lambda: results.append(product(*factors)))
            thread.start()
            thread.join()
        assert "0 active drivers" in str(pool.submit(target).exception())
    assert report.emulated == {"matmul": 5}
    assert all(has_bits_of("gfx90a", d, *factors) for d in results)


def test_blocks_on_several_threads_share_a_tuned_kernel(factors):
    archs, kernel = ["gfx942", "gfx90a"] * 2, tuned_matmul()
    together = threading.Barrier(len(archs), timeout=60)

    def work(arch):
        with emulate(arch) as report:
            together.wait()
            results = [product(*factors, kernel) for _ in range(5)]
        return report.emulated == {"matmul": 5} and all(
            has_bits_of(arch, d, *factors) for d in results
        )

    with pytest.warns(NotTimedWarning), ThreadPoolExecutor(len(archs)) as pool:
        assert all(pool.map(work, archs))


# ---- The process's own GPU ----


def test_an_activated_gpu_yields_to_the_block_and_keeps_its_kernels(factors, simulated_gpu):
    x, driver = torch.ones(64), triton.runtime.driver.active
    compiled = run_copy(x, x, 64)
    with emulate("gfx90a"):
        assert run_copy(x, x, 64).metadata.target.arch == "gfx90a"
        assert has_bits_of("gfx90a", product(*factors), *factors)
    with pytest.raises(UnsupportedError, match="sm_90"), emulate("h100"):
        run_copy(x, x, 64)
    assert triton.runtime.driver.active is driver and run_copy(x, x, 64) is compiled
    assert has_bits_of("gfx942", product(*factors), *factors)


class Card:
    """A driver that notes what it is asked to do. Tensors on "meta" stand for those on it."""

    def __init__(self):
        self.events = []
        self.utils = SimpleNamespace(
            get_device_properties=lambda device: {"max_shared_mem": 2**16},
            load_binary=lambda *_: self.events.append("load") or ("module", "function", 0, 0, 1024),
            unload_module=self.events.append,
        )

    def launcher_cls(self, source, metadata):
        return lambda x, y, z, stream, *_: self.events.append(f"launch on {stream}")

    def get_current_target(self):
        return GPUTarget("hip", "gfx942", 64)

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 7


@pytest.fixture
def card():
    triton.runtime.driver.set_active(card := Card())
    yield card
    gc.collect()  # Its kernels go while it is there to unload them.
    triton.compiler.compiler.max_shared_mem.cache_clear()


@pytest.mark.parametrize("arch", ["gfx942", "gfx90a", "h100"])
def test_tensors_on_a_real_card_go_to_that_card(factors, card, arch):
    kernel = triton.jit(matmul.fn)
    a, b, d = (x.to("meta") for x in (*factors, torch.empty(SIZE, SIZE)))
    arguments = a, b, d, SIZE, SIZE, 208, SIZE, 32
    with emulate(arch) as report, pytest.warns(NotEmulatedWarning, match="not on the CPU"):
        compiled = kernel.warmup(*arguments, grid=(1,))
        compiled._init_handles()
        compiled[1, 1, 1](*arguments)
        kernel[1, 1](*arguments)
    assert card.events == ["load", "launch on 7", "launch on 7"]
    assert (report.kernels, report.not_emulated) == ({}, {"matmul": 2})
    assert triton.runtime.driver.active is card and kernel[1, 1](*arguments) is compiled
    kernel.device_caches.clear()


def test_each_kernel_is_unloaded_by_its_own_driver(factors, card):
    if not hasattr(triton.compiler.CompiledKernel, "__del__"):
        pytest.skip("this Triton unloads nothing")
    kernel, x = triton.jit(matmul.fn), torch.zeros(SIZE, SIZE)
    arguments = *factors, x, SIZE, SIZE, 208, SIZE, 32
    kernel[1, 1](*arguments)
    with emulate("gfx942"):
        kernel[1, 1](*arguments)
        del kernel.device_caches[0]
        gc.collect()
    kernel.device_caches.clear()
    assert card.events == ["load", "launch on 7", "module"]


# ---- What cannot run ----


def test_a_block_without_machine_code_refuses_a_kernel_by_name(factors):
    with (
        pytest.raises(UnsupportedError, match=r"kernel matmul .* sm_90 is NVIDIA's"),
        emulate("h100"),
    ):
        assert target() == GPUTarget("cuda", 90, 32)
        product(*factors, tuned_matmul())
    arithmetic = softmma.Arithmetic("arithmetic own\nrule fma\na f32\nb f32\nd f32\nnan ffc00000\n")
    with (
        pytest.raises(UnsupportedError, match=r"kernel matmul .* an arithmetic"),
        emulate(arithmetic=arithmetic),
    ):
        product(*factors)


def test_an_old_triton_is_refused(factors, monkeypatch):
    monkeypatch.setattr(triton, "__version__", "3.1.0")
    with pytest.raises(UnsupportedError, match=r"kernel matmul .* too old"), emulate("gfx942"):
        product(*factors)


def test_an_interpreted_kernel_is_not_emulated(monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")

    @triton.heuristics({"VALUE": lambda arguments: 3})
    @triton.jit
    def fill(x, VALUE: tl.constexpr):
        tl.store(x, VALUE)

    x = torch.zeros(1)
    with pytest.raises(UnsupportedError, match="TRITON_INTERPRET"), emulate("gfx942", strict=True):
        fill[(1,)](x)
    assert x == 0
    with emulate("gfx942") as report, pytest.warns(NotEmulatedWarning, match="TRITON_INTERPRET"):
        fill[(1,)](x)
    assert x == 3 and report.not_emulated == {"fill": 1} and not (report.kernels or report.other)


# ---- A process of its own ----

IMPORTS_LATE = """
import sys, warnings
sys.path.insert(0, sys.argv[1])
warnings.filterwarnings("error", "no product")
import torch, softmma.torch

x, y = torch.arange(64.0), torch.zeros(64)
with softmma.torch.emulate("gfx942"):
    x @ x
assert not {"triton", "softmma.triton"} & set(sys.modules)

with softmma.torch.emulate("gfx942") as report:
    import triton
    from triton_kernels import run_copy
    assert "softmma.triton" not in sys.modules
    kept = run_copy(x, y, 64)
    assert not torch.empty(2**22).isnan().any()
assert report.kernels == {"copy": 1} and torch.equal(x, y)
assert triton.language.target_info.current_target() is None

softmma.triton.activate("gfx90a", cuda=True)
x, y = torch.arange(64.0, device="cuda"), torch.zeros(64, device="cuda")
with softmma.torch.emulate("gfx942") as report:
    assert run_copy(x, y, 64) is kept and y.is_cuda and torch.equal(x, y)
    assert torch.cuda.get_device_properties(0).gcnArchName == "gfx942"
assert torch.cuda.get_device_properties(0).gcnArchName == "gfx90a"
assert run_copy(x, y, 64).metadata.target.arch == "gfx90a"
"""


def test_triton_may_be_imported_inside_a_block_and_is_never_imported_by_one():
    run_python("-c", IMPORTS_LATE, ROOT / "tests/python")
