"""Wrong kernels and wrong calls are told of, at their lines."""

import re
import runpy
import warnings

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from triton_kernels import add_up, copy, follow, place_of, run_copy

from softmma.triton import KernelError, KernelWarning, _memory, activate

pytestmark = pytest.mark.usefixtures("simulated_gpu")

LOAD, STORE = place_of(copy, "tl.load"), place_of(copy, "tl.store")


def reports(function, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", KernelWarning)
        function(*arguments)
    return [f"{warning.filename}:{warning.lineno}: {warning.message}" for warning in caught]


# ---- Faults ----


@pytest.mark.parametrize("arch", ["gfx942", "gfx1201"])
def test_an_overrun_names_its_line_and_element_and_later_launches_work(arch):
    activate(arch)
    x, y = torch.randn(101), torch.zeros(100)
    with pytest.raises(KernelError) as raised:
        run_copy(x, y, 101)
    message = str(raised.value)
    assert message.startswith(f"{STORE}: kernel copy, block (1, 0, 0)")
    assert "writes 4 bytes at y + 100" in message and "y has shape (100,)" in message
    assert message.endswith("tl.store(y + i * y_step, value, mask=i < n)")

    run_copy(x, y, 100)
    assert torch.equal(y, x[:100])


def test_the_search_for_tensors_runs_no_subclass_code():
    """It is called here as from a thread of the executor, which a launch cannot choose."""

    class Touchy(torch.Tensor):
        @classmethod
        def __torch_function__(cls, *_):
            raise AssertionError("a subclass was asked")

    x = torch.zeros(4)
    address, _alive = x.data_ptr(), (x.as_subclass(Touchy), torch.nn.LazyLinear(2))
    assert list(_memory.pointed_to([address], [])) == [(address, 16)]


def test_a_copy_of_a_kernel_names_its_own_file(tmp_path):
    for file in tmp_path / "first.py", tmp_path / "second.py":
        file.write_text(
            "import triton\n@triton.jit\ndef put(x):\n    triton.language.store(x, 1)\n"
        )
        with pytest.raises(KernelError, match=re.escape(f"{file}:4: ")):
            runpy.run_path(str(file))["put"][(1,)](torch.empty(0))


def test_an_empty_tensor_has_nothing_to_read():
    with pytest.raises(KernelError, match=rf"{re.escape(LOAD)}.* x \+ 0.* x has shape \(0,\)"):
        run_copy(torch.empty(0), torch.empty(1), 1)


def test_a_stray_access_does_not_pass_by_landing_in_another_tensor():
    whole = np.zeros(64, np.float32)
    y, bystander = torch.from_numpy(whole[:1]), torch.from_numpy(whole[32:])
    with pytest.raises(KernelError, match=r"y \+ 40"):
        run_copy(torch.ones(2), y, 2, 1, 40)
    assert not bystander.any()


def test_a_tensor_that_is_pointed_to_has_its_extent_too():
    x = torch.ones(3)
    with pytest.raises(KernelError, match=re.escape(place_of(follow, "values ="))):
        follow[(1,)](torch.tensor([x.data_ptr()]), torch.empty(()), 1)


def test_the_address_of_a_tensor_that_is_gone_is_a_fault():
    whole = np.ones(4, np.float32)
    table = torch.tensor([torch.from_numpy(whole).data_ptr()])
    with pytest.raises(KernelError, match="in no allocation"):
        follow[(1,)](table, torch.empty(()), 1)


@triton.jit(debug=True)
def insist(x):
    tl.device_assert(tl.load(x) > 0, "x must be positive")


def test_a_failed_assertion_raises(capfd):
    with pytest.raises(KernelError, match=re.escape(place_of(insist, "device_assert"))):
        insist[(1,)](torch.tensor([-1]), num_warps=1)
    assert "x must be positive" in capfd.readouterr().err
    insist[(1,)](torch.tensor([1]), num_warps=1)


@pytest.mark.parametrize("arch", ["gfx942", "gfx1201"])
def test_a_negative_offset_is_not_taken_for_a_mask(arch):
    activate(arch)
    x = torch.ones(8)
    (report,) = reports(run_copy, x, torch.empty(2), 2, -1)
    assert report.startswith(LOAD) and "reads at x - 1" in report
    (report,) = reports(run_copy, torch.ones(2), x, 2, 1, -3)
    assert report.startswith(STORE) and "writes at y - 3" in report


# ---- Views ----


def test_a_write_past_a_slice_is_reported_at_every_launch():
    y = torch.zeros(100)
    for _ in range(2):
        (report,) = reports(run_copy, torch.ones(60), y[10:60], 60)
        assert report.startswith(STORE) and "writes at y + 50, which is in the tensor's" in report
    assert y.sum() == 60


def test_ignoring_a_stride_is_reported():
    (report,) = reports(run_copy, torch.ones(8, 8)[:, :5], torch.empty(40), 40)
    assert report.startswith(LOAD) and "reads at x + 5" in report
    assert "x has shape (8, 5) and strides (8, 1)" in report


def test_the_first_gap_in_any_view_is_found(rng):
    """Against the set of the view's offsets. Axes that interleave are beyond this check."""
    for _ in range(40):
        whole = torch.arange(360.0).reshape(3, 4, 5, 6)
        cuts = [slice(rng.integers(2), None, rng.choice([1, 1, 1, 2])) for _ in range(4)]
        x = whole[tuple(cuts)].permute(*rng.permutation(4))
        offsets = {int(value - x.min()) for value in x.flatten()}
        step = int(rng.choice([1, 2, 6, 30]))
        read = range(0, max(offsets) + 1, step)
        gaps = [offset for offset in read if offset not in offsets]
        found = reports(run_copy, x, torch.empty(len(read)), len(read), step)
        assert [int(re.search(r"x \+ (\d+)", report)[1]) for report in found] == gaps[:1]


# ---- The executor's checks ----


def test_the_memory_of_torch_empty_was_never_written():
    x, y = torch.empty(100), torch.empty(100)
    x.numpy()[:98] = 0
    run_copy(x, y, 98)
    (report,) = reports(run_copy, x, y, 100)
    assert report.startswith(STORE) and "never written" in report


def test_what_a_kernel_leaves_unwritten_is_nan_and_stays_unwritten():
    y = torch.empty(100)
    run_copy(torch.zeros(99), y, 99)
    assert y.isnan().nonzero().tolist() == [[99]]
    (report,) = reports(run_copy, y, torch.empty(100), 100)
    assert "never written" in report


def test_adding_to_what_was_never_written_is_reported():
    (report,) = reports(add_up[(1,)], torch.ones(1), torch.empty(1))
    assert report.startswith(place_of(add_up, "atomic_add")) and "never written" in report


def test_data_that_happens_to_hold_the_junk_word_is_not_reported():
    x = torch.ones(9)
    x[4] = torch.empty(())
    assert not reports(run_copy, x, torch.empty(9), 9)


@triton.jit
def add_up_racing(x, total):
    so_far = tl.load(total)
    tl.store(total, so_far + tl.load(x + tl.program_id(0)))


def test_programs_that_race_are_reported():
    found = reports(add_up_racing[(4,)], torch.ones(4), torch.zeros(1))
    lines = place_of(add_up_racing, "so_far ="), place_of(add_up_racing, "tl.store")
    assert any(all(words in report for words in (*lines, "total + 0")) for report in found)


def test_one_program_may_update_fewer_elements_than_it_has_threads():
    total = torch.ones(1)
    assert not reports(add_up_racing[(1,)], torch.ones(4), total)
    assert total == 2


@triton.jit
def reverse_through(scratch, out, WAITS: tl.constexpr):
    i = tl.arange(0, 256)
    tl.store(scratch + i, i)
    if WAITS:
        tl.debug_barrier()
    tl.store(out + i, tl.load(scratch + 255 - i))


def test_waves_that_exchange_through_memory_need_a_barrier():
    scratch, out = torch.zeros(2, 256)
    assert not reports(reverse_through[(1,)], scratch, out, True)
    (report,) = reports(reverse_through[(1,)], scratch, out, False)
    assert place_of(reverse_through, "tl.load") in report and "no barrier" in report


@triton.jit
def wait_for(flag):
    while tl.atomic_cas(flag, 0, 1) == 1:
        pass


def test_a_lock_that_is_never_released_is_no_hang():
    with pytest.raises(KernelError, match="kernel wait_for"):
        wait_for[(2,)](torch.zeros(1, dtype=torch.int32))


# ---- SOFTMMA_HIP_CHECKS ----


def test_a_report_raises_every_time_if_it_is_fatal(monkeypatch):
    monkeypatch.setenv("SOFTMMA_HIP_CHECKS", "fatal")
    for _ in range(2):
        with pytest.raises(KernelError, match=f"{re.escape(STORE)}.*never written"):
            run_copy(torch.empty(8), torch.empty(8), 8)
    run_copy(torch.ones(8), torch.empty(8), 8)


def test_with_the_checks_off_only_faults_remain(monkeypatch):
    monkeypatch.setenv("SOFTMMA_HIP_CHECKS", "off")
    run_copy(torch.empty(8), torch.empty(8)[:4], 8)
    with pytest.raises(KernelError):
        run_copy(torch.empty(8), torch.empty(4), 8)


def test_a_misspelt_mode_is_refused(monkeypatch):
    monkeypatch.setenv("SOFTMMA_HIP_CHECKS", "fatl")
    with pytest.raises(ValueError, match="use report, fatal or off"):
        activate("gfx942")
