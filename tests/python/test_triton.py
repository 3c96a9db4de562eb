"""Right kernels give right results, and draw no word."""

import math
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from support import ROOT, run_python, same_bits
from triton.tools.tensor_descriptor import TensorDescriptor
from triton_kernels import add_up, attention, follow, matmul, run_copy

import softmma
from softmma.triton import NotTimedWarning, activate

pytestmark = pytest.mark.usefixtures("simulated_gpu")


def product(a, b, **options):
    (m, k), n = a.shape, b.shape[1]
    d = torch.empty(m, n)
    kernel = matmul[triton.cdiv(m, 32), triton.cdiv(n, 32)](a, b, d, m, n, k, 32, 32, **options)
    return d, kernel


@pytest.mark.parametrize("size", [16, 32])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_product_on_gfx942_has_the_bits_of_the_exact_gemm(dtype, size):
    a, b = torch.randn(70, 200).to(dtype), torch.randn(200, 45).to(dtype)
    d, kernel = product(a, b, matrix_instr_nonkdim=size)
    assert f"v_mfma_f32_{size}x{size}" in kernel.asm["amdgcn"]
    assert same_bits(d.numpy(), softmma.matmul(a, b, "gfx942"))
    assert not same_bits(d.numpy(), softmma.matmul(a, b, "gfx90a"))


@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
def test_one_kernel_follows_the_architecture_as_it_changes(monkeypatch):
    monkeypatch.setenv("SOFTMMA_ARCH", "gfx908")
    a, b = torch.randn(70, 200).half(), torch.randn(200, 45).half()
    for arch in "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx90a":
        activate(arch)
        d, kernel = product(a, b)
        assert kernel.metadata.target.arch == arch
        used = re.search(r"v_(mfma|wmma)\w+", kernel.asm["amdgcn"])[0]
        torch.testing.assert_close(d, a.float() @ b.float(), atol=1e-4, rtol=0)
        if arch != "gfx1201":  # where Triton takes k in another order
            assert same_bits(d.numpy(), softmma.matmul(a, b, arch, instruction=used))


def test_a_kernel_that_was_loaded_for_another_architecture_is_refused():
    x = torch.ones(64)
    kernel = run_copy(x, x, 64)
    activate("gfx90a")
    with pytest.raises(
        softmma.triton.KernelError, match="loaded for gfx942, but the device is now"
    ):
        kernel[1, 1, 1](x, x, 64, 1, 1)


@pytest.mark.parametrize("arch", ["MI300X", "gfx1201"])
def test_attention_agrees_with_pytorch(arch):
    activate(arch)
    q, k, v = torch.randn(3, 96, 32).half()
    out = torch.empty(96, 32)
    attention[(3,)](q, k, v, out, 96, 32, 32)
    inputs = (x.float() for x in (q, k, v))
    expected = torch.nn.functional.scaled_dot_product_attention(*inputs, is_causal=True)
    torch.testing.assert_close(out, expected, atol=2e-3, rtol=0)


@pytest.mark.parametrize(
    ("arch", "error", "words"),
    [("gfx9000", ValueError, "gfx9000"), ("H100", softmma.UnsupportedError, "sm_90")],
)
def test_a_wrong_architecture_changes_nothing(arch, error, words):
    with pytest.raises(error, match=words):
        activate(arch)
    assert triton.runtime.driver.active.get_current_target().arch == "gfx942"


# ---- Arguments ----


def test_views_of_one_storage_may_interleave():
    x = torch.arange(300.0)
    expected = x.clone()
    expected[11:211:2] = x[10:210:2]
    run_copy(x[10:210:2], x[11:211:2], 100, 2, 2)
    assert torch.equal(x, expected)


def test_a_column_and_a_broadcast_are_read_in_place():
    x, y = torch.randn(70, 9), torch.empty(70)
    run_copy(x[:, 4], y, 70, 9)
    assert torch.equal(y, x[:, 4])
    run_copy(x[3, 4].expand(70), y, 70, 0)
    assert (y == x[3, 4]).all()


def test_storages_may_overlap():
    whole = np.arange(100, dtype=np.float32)
    run_copy(torch.from_numpy(whole[:61]), torch.from_numpy(whole[41:]), 30, 2, 2)
    assert whole[41:101:2].tolist() == list(range(0, 60, 2))


def test_an_empty_tensor_or_grid_is_no_mistake():
    x = torch.empty(0)
    kernel = run_copy(x, x, 0)
    kernel[1, 1, 1](x, torch.ones(8)[8:], 0, 1, 1)


def test_a_reinterpreted_tensor_keeps_its_extent():
    x, y = torch.randn(64), torch.empty(64, dtype=torch.int32)
    run_copy(x, triton.reinterpret(y, tl.float32), 64)
    assert torch.equal(y.view(torch.float32), x)


def test_an_atomic_on_half_a_word_leaves_its_neighbour_alone():
    totals = torch.tensor([1, 2, 3], dtype=torch.bfloat16)
    add_up[(5,)](torch.ones(5, dtype=torch.bfloat16), totals[1])
    assert totals.tolist() == [1, 7, 3]


@pytest.mark.parametrize("depth", [1, 3])
def test_addresses_in_tensors_are_followed(depth):
    chain, out = [torch.arange(10.0)[6:]], torch.empty(())
    for _ in range(depth):
        chain.append(torch.tensor([chain[-1].data_ptr()]))
    follow[(1,)](chain[-1], out, depth)
    assert out == 6 + 7 + 8 + 9


def test_an_address_may_point_into_the_storage_of_an_argument():
    x = torch.arange(5.0)
    follow[(1,)](torch.tensor([x[1:].data_ptr()]), x[0], 1)
    assert x[0] == 1 + 2 + 3 + 4


@triton.jit
def store_each(address, numbers, f16: tl.float16, bf16: tl.bfloat16, f64: tl.float64):
    out = address.to(tl.pointer_type(tl.float64))
    values = numbers[0], numbers[1][0], numbers[1][1], numbers[2], numbers[3], f16, bf16, f64
    for i in tl.static_range(len(values)):
        tl.store(out + i, values[i])


def test_scalars_tuples_and_a_bare_address_arrive():
    out = torch.empty(8, dtype=torch.float64)
    store_each[(1,)](out.data_ptr(), (-7, (2**40, 0.25), True, 1), 1.5, -2.5, 0.1)
    assert out.tolist() == [-7, 2**40, 0.25, 1, 1, 1.5, -2.5, 0.1]


@triton.jit
def copy_corner(source, target):
    block = source.load([16, 16])
    made = tl.make_tensor_descriptor(target, [16, 16], [16, 1], [16, 16])
    made.store([0, 0], block)


def test_descriptors_from_the_host_and_from_the_kernel():
    x, y = torch.randn(24, 32), torch.empty(16, 16)
    copy_corner[(1,)](TensorDescriptor.from_tensor(x[:, :20], [16, 16]), y)
    assert torch.equal(y, torch.nn.functional.pad(x[16:, 16:20], (0, 12, 0, 8)))


def test_a_tensor_without_memory_here_is_refused():
    with pytest.raises(ValueError, match="y is on meta"):
        run_copy(torch.ones(4), torch.empty(4, device="meta"), 4)


def test_threads_may_launch_at_once():
    def copies(seed):
        x, y = torch.full((1000,), seed), torch.empty(1000, dtype=torch.int64)
        run_copy(x, y, 1000)
        return torch.equal(x, y)

    assert copies(0)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(copies, range(40)))


@triton.jit
def take_ticket(counter, out):
    ticket = tl.load(counter)
    tl.store(counter, ticket + 1)
    tl.store(out + tl.arange(0, 512), ticket)


@pytest.mark.parametrize("arch", ["gfx942", "gfx1201"])
def test_every_wave_loads_a_scalar_before_one_overwrites_it(arch):
    activate(arch)
    counter, out = torch.tensor(7), torch.empty(512, dtype=torch.int64)
    take_ticket[(1,)](counter, out)
    assert counter == 8 and (out == 7).all()


@triton.jit
def increment(x, SIZE: tl.constexpr):
    i = tl.arange(0, SIZE)
    tl.store(x + i, tl.load(x + i) + 1)


@pytest.mark.parametrize("size", [1, 32, 128])
def test_updating_fewer_elements_than_there_are_threads_is_no_race(size):
    x = torch.zeros(size)
    increment[(1,)](x, size, num_warps=8)
    assert (x == 1).all()


@triton.jit
def say(x):
    tl.device_print("got", tl.load(x))


def test_a_kernel_prints(capfd):
    say[(1,)](torch.tensor([1234], dtype=torch.int32), num_warps=1)
    assert "got: 1234" in capfd.readouterr().out


# ---- Timing ----


@triton.jit
def count(counter, out, SIZE: tl.constexpr):
    tl.static_assert(SIZE > 1)
    tl.store(out, SIZE)
    tl.atomic_add(counter, 1)


def test_autotuning_takes_the_first_valid_config_and_runs_it_once(tmp_path):
    configs = [triton.Config({"SIZE": size}) for size in (1, 8, 4)]
    tuned = triton.autotune(configs, key=[], cache_results=True)(count)
    counter, out = torch.zeros(2, 1, dtype=torch.int32)
    with triton.knobs.cache.scope():
        triton.knobs.cache.dir = str(tmp_path)
        with pytest.warns(NotTimedWarning, match="nothing was timed: count .* SIZE: 8") as caught:
            tuned[(1,)](counter, out)
        tuned[(1,)](counter, out)
    assert (counter, out) == (2, 8)
    assert [w.filename for w in caught if w.category is NotTimedWarning] == [__file__]
    assert not list(tmp_path.rglob("*.autotune.json"))


@triton.jit
def reverse(x, SIZE: tl.constexpr):
    """The gather holds all of x in shared memory."""
    i = tl.arange(0, SIZE)
    tl.store(x + i, tl.gather(tl.load(x + i), SIZE - 1 - i, 0))


def test_autotuning_starts_again_for_a_card_with_less_shared_memory():
    configs = [triton.Config({"SIZE": size}, num_warps=16) for size in (2**14, 2**8)]
    tuned = triton.autotune(configs, key=[])(reverse)
    for arch, size in ("gfx950", 2**14), ("gfx942", 2**8):
        activate(arch)
        x = torch.arange(2**14)
        with pytest.warns(NotTimedWarning):
            tuned[(1,)](x)
        assert x[:size].tolist() == list(reversed(range(size)))


def test_a_benchmark_gives_no_time():
    x = torch.ones(64)
    with pytest.warns(NotTimedWarning):
        assert triton.testing.do_bench(lambda: run_copy(x, x, 64)) == math.inf


# ---- The docs ----


def test_examples_print_what_their_pages_show_with_no_compiler(tmp_path, monkeypatch):
    """Each is a `python` block, whose first line names its file, and the `text` block after it."""
    pattern = r"^```python\n(# (\w+\.py)\n.*?)^```\n.*?^```text\n(.*?)^```$"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    monkeypatch.delenv("CC", raising=False)
    pages = "".join((ROOT / page).read_text() for page in ("README.md", "docs/triton.md"))
    examples = re.findall(pattern, pages, re.M | re.S)
    assert examples
    for program, name, shown in examples:
        (tmp_path / name).write_text(program)
        assert run_python(name).replace(f"{tmp_path}/", "") == shown
