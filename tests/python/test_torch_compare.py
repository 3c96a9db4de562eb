"""The figures and verdicts of `softmma.torch.compare`."""

import json
import math

import pytest
import torch
from comparisons import ARCHS, F, Model, assert_measures, mlp, outputs_of
from comparisons import seeded_and_leaves_no_thread as seeded_and_leaves_no_thread
from torch import nn

import softmma
from softmma.torch import compare


def test_measures_what_hooks_measure():
    model = nn.Sequential(nn.Dropout(0.3, inplace=True), nn.BatchNorm1d(64), *mlp(3)).half()
    x = torch.randn(48, 64).half()
    result = compare(model, x, archs=["h100", "mi300x", "gfx90a", "gfx1100", "v100"])
    ours = outputs_of(model, x, "h100")
    runs = {arch: outputs_of(model, x, arch) for arch in result}
    runs[result.floor] = outputs_of(model, x, "h100", split_k=2)
    assert [each.name for each in result.layers] == list(ours)
    for arch, theirs in runs.items():
        for layer in result.layers:
            assert_measures(layer.difference[arch], ours[layer.name], theirs[layer.name])
        assert_measures(result.outputs[0].difference[arch], ours["(model)"], theirs["(model)"])
        changed = (ours["(model)"].argmax(1) != theirs["(model)"].argmax(1)).sum()
        assert result.outputs[0].top1_changed[arch] == changed
    for arch in result:
        assert result[arch].first == next(k for k in ours if not ours[k].equal(runs[arch][k]))
        for name in "46":
            same_input = ours[str(int(name) - 1)].half()
            alone = outputs_of(model[int(name)], same_input, arch)["(model)"]
            assert_measures(result.layer(name).added[arch], ours[name], alone)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@pytest.mark.parametrize("width", [8, 256])  # The first is too short to split.
def test_an_order_of_summation_is_noise(dtype, width):
    for _ in range(2):
        model, x = mlp(2, width, dtype), torch.randn(16, width).to(dtype)
        result = compare(model, x, archs=[*ARCHS, {"arch": "h100", "split_k": 4}])
        assert {result[each].verdict for each in result} <= {"equal", "noise"}
        assert not any(each.unusual for each in result.layers)


def test_a_gpu_equals_itself():
    result = compare(mlp(), torch.randn(4, 64), archs="h100, h100")
    assert result["h100'"].verdict == "equal"
    assert result["h100'"].first is None


def test_flushed_inputs_are_counted_and_named():
    model, x = mlp(3, dtype=torch.float16), torch.randn(16, 64).half()
    for each in model[::2]:
        each.weight.data[each.weight.abs() < 2**-14] = 0
    model[2].weight.data *= 2**-12
    model[2].bias.data.zero_()
    model[4].weight.data *= 2**12
    result = compare(model, x, archs=[*ARCHS, "gfx90a"])
    assert result["mi300x"].verdict != "larger"
    assert not result["mi300x"].out_of_range
    assert result["gfx90a"].verdict == "larger"
    assert "2" in result["gfx90a"].adds_most[:2]
    factors = torch.cat([model[2].weight.double(), outputs_of(model, x, "gfx90a")["1"]])
    subnormals = ((factors != 0) & (factors.abs() < 2**-14)).sum()
    assert result.layer("2").out_of_range["gfx90a"].flushed_inputs == subnormals
    assert "LARGER than a change of kernel" in str(result)


def test_flushed_outputs_are_counted():
    layer = nn.Linear(4, 3, bias=False).bfloat16()
    layer.weight.data = torch.tensor([[2.0**-66], [0], [1]]).expand(3, 4).bfloat16()
    result = compare(layer, torch.full((5, 4), 2.0**-66).bfloat16(), archs=["mi300x", "gfx90a"])
    assert result["gfx90a"].out_of_range.flushed_outputs == 5
    assert list(result.layers[0].out_of_range) == ["gfx90a"]


@pytest.mark.parametrize("other", ["mi300x", {"arch": "h100", "float32_as": "f32"}])
def test_tf32_cut_or_switched_off_is_larger(other):
    result = compare(mlp(), torch.randn(16, 64), archs=["h100", other], float32_as="xf32")
    (finding,) = result.findings.values()
    assert finding.verdict == "larger"
    assert "and h100 TF32 rounded to even" in " ".join(finding.details)


def test_coarser_factors_are_a_cause_though_a_long_sum_averages_them_out():
    a, b = torch.rand(4, 16384), torch.rand(16384, 4)
    result = compare(torch.mm, a, b, archs=["h100", {"arch": "mi300x", "float32_as": "bf16"}])
    assert [each.verdict for each in result.findings.values()] == ["larger"]


def test_a_recurrent_layer_that_rounds_elsewhere_is_larger():
    result = compare(nn.LSTM(64, 64).half(), torch.randn(4, 8, 64).half(), archs=ARCHS)
    assert result["mi300x"].verdict == "larger"
    assert result.layers[0].unusual == {"mi300x": "fusing"}


def test_a_recurrent_layer_that_rounds_alike_is_noise():
    """Its k is too short to split, so that any difference passes the floor."""
    model, x = nn.GRU(16, 16).half(), torch.randn(4, 512, 16).half()
    for weight in model.parameters():
        weight.data.normal_()
    result = compare(model, x, archs=["a100", "mi300x"])
    assert result.outputs[0].difference["mi300x"].differing
    assert result["mi300x"].verdict == "noise"


def test_a_bias_that_is_added_after_rounding_is_named():
    layer = nn.Conv2d(8, 8, 3, groups=8).bfloat16()
    result = compare(layer, torch.randn(1, 8, 12, 12).bfloat16(), archs=ARCHS)
    assert result.layers[0].unusual == {"mi300x": "fusing"}
    assert "The bias is in the sum on" in str(result.explain())


def test_harm_to_one_row_among_many_is_larger():
    """Beside the other rows' outputs, what the first row loses is next to nothing."""
    layer, x = nn.Linear(64, 64, bias=False), (torch.rand(64, 64) + 1) * 100
    layer.weight.data = (torch.rand(64, 64) + 1) / 64
    x[0] = 2**-15
    model = Model(lambda self, x: F.normalize(self.layer(x).float()), layer=layer.half())
    result = compare(model, x.half(), archs=["h100", "gfx90a"])
    assert result.outputs[0].difference["gfx90a"].largest > 0.1
    assert result["gfx90a"].verdict == "larger"
    assert result.layer("layer").unusual == {"gfx90a": "flushing"}


def test_harm_to_one_output_among_many_is_larger():
    """A coarse part of the model makes a floor whose rms hides the one output that is lost."""

    def forward(self, x):
        noisy = 1 + (self.wide(x) * 2**23).remainder(2) / 128
        return torch.cat([noisy.flatten(), self.tiny(torch.ones(1).half()).float() * 2**15])

    model = Model(forward, wide=nn.Linear(64, 1024), tiny=nn.Linear(1, 1, bias=False).half())
    model.tiny.weight.data.fill_(2**-15)
    result = compare(model, torch.randn(128, 64), archs=["h100", "gfx90a"])
    found = result.outputs[0].difference
    assert found["gfx90a"].largest == 1
    assert found["gfx90a"].rms < 2 * found[result.floor].rms
    assert result["gfx90a"].verdict == "larger"


def test_more_kernels_are_tried_when_the_floor_is_low():
    """Sums that fill the first half of k alone do not change when k is split in two."""
    layer, x = nn.Linear(512, 256, bias=False).half(), torch.randn(64, 512).half()
    x[:, 256:] = 0
    result = compare(layer, x, archs=ARCHS)
    found = result.outputs[0].difference
    assert found["mi300x"].rms > found[result.floor].rms == 0
    ours, theirs = (outputs_of(layer, x, "h100", split_k=k)["(model)"] for k in (1, 4))
    assert_measures(found["h100 split_k=4"], ours, theirs)
    assert result["mi300x"].summary.endswith("no larger than a change of kernel.")
    assert "Another floor" in str(result)


def test_a_change_above_every_floor_says_so():
    result = compare(nn.Linear(16, 512).half(), torch.randn(256, 16).half(), archs=ARCHS)
    assert result["mi300x"].verdict == "noise"
    assert "4 kernels that were tried changed less" in result["mi300x"].summary


@pytest.mark.parametrize(("is_fast", "rows"), [(False, 32), (True, 32), (False, 1)])
def test_short_sums_of_fp8_are_named(is_fast, rows):
    def forward(self, x):
        one = torch.ones(())
        return torch._scaled_mm(
            x, self.w.T, one, one, out_dtype=torch.bfloat16, use_fast_accum=is_fast
        )

    x, w = torch.randn(2, 32, 256).to(torch.float8_e4m3fn)
    result = compare(Model(forward, w=w), x[:rows], archs=ARCHS)
    assert result["mi300x"].unusual == ["(model)"]
    assert "more than the usual rounding" in result["mi300x"].summary
    # In one long chain, another kernel on the H100 moves the sums about as far.
    assert "The floor is high" in str(result) if is_fast else result["mi300x"].verdict != "noise"
    assert result.layers[0].unusual["mi300x"] == "sums"
    assert "FNUZ" in result["mi300x"].summary
    for arch, each in (explanation := result.explain()).sums.items():
        assert explanation.reports[arch]["result"] == pytest.approx(each.value)
    assert f"times 4, its sum is {4 * explanation.sums['mi300x'].value:.9g}" in str(explanation)


def test_new_infinities_are_larger():
    x = torch.full((3, 64), 1e5)
    archs = ["mi300x", {"arch": "mi300x", "float32_as": "f16", "name": "half"}]
    with pytest.warns(softmma.RangeWarning):
        result = compare(mlp(), x, archs=archs)
    assert result["half"].verdict == "larger"
    assert result.layer("0").out_of_range["half"].overflows == 3 * 64
    assert result["half"].out_of_range.overflows == 3 * 64  # Later layers only pass them on.
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_floor_that_overflows_is_shown():
    layer = nn.Linear(64, 2, bias=False).bfloat16()
    layer.weight.data.fill_(0)
    layer.weight.data[0, [0, 32, 48]] = torch.tensor([-1.0, 1, 1]).bfloat16()
    result = compare(layer, torch.full((1, 64), 2e38).bfloat16(), archs=ARCHS)
    assert result["mi300x"].verdict == "equal"
    assert result.outputs[0].difference[result.floor].nonfinite == 1
    assert "(h100 split_k=2): 1 value infinite or NaN" in str(result)


def test_no_verdict_without_evidence():
    x = torch.randn(4, 64)
    counter = iter(range(100))
    unsteady = Model(lambda self, x: self.net(x + next(counter)), net=mlp())
    for model, given, words in [
        (unsteady, x, "does not repeat"),
        (nn.ReLU(), x, "no product"),
        (mlp(), x * math.nan, "no output is finite"),
        (Model(lambda self, x: self.net(x) is None or None, net=mlp()), x, "no numbers"),
    ]:
        finding = compare(model, given, archs=ARCHS)["mi300x"]
        assert (finding.verdict, words in finding.summary) == ("unknown", True)


@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
def test_no_verdict_on_what_one_gpu_leaves_to_pytorch():
    model = Model(lambda self, x: self.wide(self.net(x).float()), net=mlp().half(), wide=mlp(1, 64))
    torch.set_float32_matmul_precision("high")  # gfx950 has no instruction for TF32.
    try:
        finding = compare(model, torch.randn(1, 64).half(), archs=["mi300x", "gfx950"])["gfx950"]
    finally:
        torch.set_float32_matmul_precision("highest")
    assert (finding.verdict, finding.not_emulated) == ("unknown", {"addmm": 1})


@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
def test_the_verdict_names_what_it_rests_on():
    arch = next(
        each.name
        for each in softmma.architectures()
        if softmma.default_instruction(each.name, "f16").evidence == "assumed"
    )
    model = Model(lambda self, x: torch.linalg.qr(self.net(x).float()).R, net=mlp().half())
    finding = compare(model, torch.randn(4, 64).half(), archs=["h100", arch])[arch]
    assert finding.not_emulated == {"linalg_qr": 1}
    assert "1 linalg_qr" in finding.summary
    assert f"{softmma.default_instruction(arch, 'f16').name} on {arch}" in finding.summary
