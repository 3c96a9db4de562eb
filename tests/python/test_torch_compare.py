"""`softmma.torch.compare`. Expected figures come from plain hooks under `emulate`."""

import contextlib
import copy
import io
import json
import math
import os
import pickle
import random
import signal
import sys
import threading
import weakref
from dataclasses import dataclass
from html.parser import HTMLParser

import numpy as np
import pytest

import softmma

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402

from softmma.torch import compare, emulate  # noqa: E402

ARCHS = ["h100", "mi300x"]
F = nn.functional


@pytest.fixture(autouse=True)
def _seeded_and_leaves_no_thread():
    torch.manual_seed(1)
    yield
    assert not [each for each in threading.enumerate() if each.name.startswith("softmma")]


class Model(nn.Module):
    """Its forward is a function of the model and the inputs."""

    def __init__(self, function, **members):
        super().__init__()
        self.function = function
        for name, member in members.items():
            setattr(self, name, member)

    def forward(self, *args, **kwargs):
        return self.function(self, *args, **kwargs)


def mlp(depth=2, width=64, dtype=torch.float32):
    layers = [each for _ in range(depth) for each in (nn.Linear(width, width), nn.ReLU(True))]
    return nn.Sequential(*layers[:-1]).to(dtype)


def outputs_of(model, x, arch, **options):
    model, outputs = copy.deepcopy(model), {}
    for name, module in model.named_modules():
        module.register_forward_hook(
            lambda _m, _x, y, name=name: outputs.update({name or "(model)": y.double().clone()})
        )
    with torch.random.fork_rng(), torch.no_grad(), emulate(arch, **options):
        model(x.clone())
    return outputs


def assert_measures(found, ours, theirs):
    gap = theirs.double() - ours.double()
    assert (found.values, found.differing) == (gap.numel(), gap.count_nonzero())
    assert found.largest == gap.abs().max()
    assert found.rms == pytest.approx(gap.square().mean().sqrt().item())
    assert found.relative == pytest.approx((gap.norm() / ours.double().norm()).item())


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


# Verdicts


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


# Models as people write them

COARSE = ["h100", {"arch": "h100", "float32_as": "bf16", "name": "coarse"}]


def test_keywords_outputs_and_caches():
    @dataclass
    class Answer:
        tokens: torch.Tensor
        logits: torch.Tensor
        extra: dict

    def forward(self, *, x, cache, unused):
        cache.append(self.net(x))
        logits = torch.cat(cache)
        return Answer(logits.argmax(1), logits, {"loss": logits.sum().item(), "text": "a"})

    cache = [torch.randn(1, 64, requires_grad=True) * 2]
    model = Model(forward, net=mlp())
    result = compare(model, x=torch.randn(4, 64), cache=cache, unused=None, archs=COARSE)
    assert len(cache) == 1
    assert [(each.name, each.values, each.rows) for each in result.outputs] == [
        ("logits", 320, 5),
        ("tokens", 5, 0),
        ("extra", 1, 0),
    ]


def test_shared_modules_and_products_of_a_parent():
    def forward(self, x):
        x = self.again(self.layer(x))
        return F.scaled_dot_product_attention(*[x[None, None]] * 3)

    layer = nn.Linear(64, 64)
    result = compare(Model(forward, layer=layer, again=layer), torch.randn(4, 64), archs=COARSE)
    assert [each.title for each in result.layers] == ["layer", "layer#1", "(model)"]
    assert all(each.unusual == {"coarse": "factors"} for each in result.layers)


def state_of(model):
    tensors = [*model.state_dict().values(), torch.get_rng_state()]
    return (
        [each.clone().tolist() for each in tensors],
        [(id(vars(each)), list(vars(each)), len(each._forward_hooks)) for each in model.modules()],
        [each.grad for each in model.parameters()],
        random.getstate(),
        np.random.get_state()[1:3][1],  # noqa: NPY002
        torch.get_float32_matmul_precision(),
    )


@pytest.mark.parametrize("ending", ["return", "error", "interrupt"])
@pytest.mark.parametrize("at_run", [0, 2])
def test_leaves_all_as_it_was(ending, at_run):
    runs = iter(range(100))

    def forward(self, x):
        self.seen = x.mul_(random.random() + np.random.random())  # noqa: NPY002
        torch.set_float32_matmul_precision("high")
        x = self.net(x)
        if next(runs) == at_run and ending != "return":
            if ending == "error":
                raise ZeroDivisionError
            os.kill(os.getpid(), signal.SIGINT)
            while True:
                x = x + 1
        return x

    model = Model(forward, net=nn.Sequential(nn.BatchNorm1d(64), nn.Dropout(), mlp()))
    x = torch.randn(4, 64)
    before, given = state_of(model), x.clone()
    if ending == "return":
        assert compare(model, x, archs=["h100", "h100"])["h100'"].verdict == "equal"
    else:
        with pytest.raises(ZeroDivisionError if ending == "error" else KeyboardInterrupt):
            compare(model, x, archs=ARCHS)
    assert state_of(model) == before
    assert x.equal(given)


def test_a_training_step_changes_its_own_weights():
    model, x = mlp(), torch.randn(4, 64)
    before = state_of(model)

    @torch.enable_grad()
    def step(x):
        model(x).square().sum().backward()
        for weight in model.parameters():
            weight.data -= 0.1 * weight.grad
        return model[0].weight

    result = compare(step, x, archs=COARSE)
    assert state_of(model) == before
    assert result["coarse"].verdict == "larger"
    assert result.reports["coarse"].emulated == {"addmm": 2, "mm": 3}


def test_finds_the_modules_of_a_function():
    parts = {"net": [nn.Sequential(nn.BatchNorm1d(64), nn.Linear(64, 64))]}
    x = torch.randn(4, 64)
    before = state_of(parts["net"][0])
    result = compare(lambda x: parts["net"][0](x), x, archs=COARSE)
    assert [each.name for each in result.layers] == ["0", "1", "(model)", "(function)"]
    assert state_of(parts["net"][0]) == before


def test_a_step_with_an_optimizer_is_the_users_own():
    def prepare():
        torch.manual_seed(2)
        model, x, noise = mlp(), torch.randn(4, 64), torch.Generator()
        weights, mean = list(model.parameters()), torch.zeros(64)
        weights[0].register_hook(lambda grad: grad.clamp(-0.01, 0.01))
        optimizer = torch.optim.SGD(weights, 0.1, momentum=0.9)
        schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        model(x).sum().backward()  # The first step adds to these gradients.

        def steps():
            for _ in range(2):
                y = model(x + torch.randn(64, generator=noise))
                mean.add_(y.detach().mean(0))
                y.square().sum().backward()
                nn.utils.clip_grad_norm_(weights, 5)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
            return {"weights": weights, "mean": mean}

        def state():
            tensors = [*weights, *(each.grad for each in weights), mean, noise.get_state()]
            return [each.tolist() for each in tensors], repr(optimizer.state_dict())

        return steps, state

    def expected(**options):
        steps, _ = prepare()
        with emulate("h100", **options):
            return torch.cat([each.detach().flatten() for each in steps()["weights"]])

    steps, state = prepare()
    before = state()
    result = compare(steps, archs=COARSE)
    assert state() == before
    assert result["coarse"].verdict == "larger"
    found = result.outputs[0].difference["coarse"]
    assert_measures(found, expected(), expected(float32_as="bf16"))


def test_a_weight_that_cannot_be_copied_is_not_changed():
    model = mlp()
    before = model[0].weight.clone()
    hidden = iter([model[0].weight.data] * 9)

    def forward(x):
        with contextlib.suppress(Exception):
            next(hidden).zero_()
        return model(x)

    with pytest.raises(ValueError, match="changes a weight"):
        compare(forward, torch.randn(64, 64), archs=ARCHS)
    assert model[0].weight.equal(before)


def test_a_weight_that_numpy_writes_is_not_changed():
    def forward(self, x):
        self.net[0].bias.detach().numpy()[0] += 1
        return self.net(x)

    model, x = Model(forward, net=mlp()), torch.randn(4, 64)
    before = state_of(model)
    assert compare(model, x, archs=COARSE)["coarse"].verdict == "larger"
    assert state_of(model) == before


def test_a_gradient_that_the_runs_would_share_is_refused():
    class Twice(torch.autograd.Function):
        forward = backward = staticmethod(lambda _context, x: 2 * x)

    def gradient(x):
        (Twice.apply(x) @ x).sum().backward()
        return x.grad

    x = torch.randn(64, 64, requires_grad=True)
    with pytest.raises(ValueError, match="as an input"):
        compare(lambda: gradient(x), archs=COARSE)
    assert compare(gradient, x, archs=COARSE)["coarse"].verdict == "larger"
    assert x.grad is None


@pytest.mark.parametrize("kind", ["object", "closure"])
def test_a_function_returns_what_its_hook_saved(kind):
    class Saver:
        def save(self, _module, _inputs, output):
            self.output = output

    model, x, saver, saved = mlp(), torch.randn(4, 64), Saver(), {}
    ours, theirs = (outputs_of(model, x, "h100", float32_as=k)["2"] for k in ("f32", "bf16"))
    model[2].register_forward_hook(saver.save)
    model[2].register_forward_hook(lambda _module, _inputs, output: saved.update(output=output))
    earlier = model(x)

    def features(x):
        model(x)
        return saver.output if kind == "object" else saved

    result = compare(features, x, archs=COARSE)
    assert result["coarse"].verdict == "larger"
    assert_measures(result.outputs[0].difference["coarse"], ours, theirs)
    assert saver.output is saved["output"] is earlier


def test_a_module_among_the_inputs_has_layers():
    result = compare(lambda net, x: net(x), mlp(), torch.randn(4, 64), archs=COARSE)
    assert [each.name for each in result.layers] == ["0", "1", "2", "(model)", "(function)"]


def test_switches_that_a_model_holds_are_put_back():
    def switches():
        backends = torch.backends
        return backends.cuda.flash_sdp_enabled(), backends.cudnn.enabled, sys.stdout

    def forward(self, x):
        attention, outside = torch.nn.attention, switches()
        with (
            attention.sdpa_kernel(attention.SDPBackend.MATH),
            torch.backends.cudnn.flags(enabled=False),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            x = self.net(x)
        assert switches() == outside == before
        return x

    before = switches()
    compare(Model(forward, net=mlp()), torch.randn(4, 64), archs=ARCHS)
    assert switches() == before


def test_a_sparse_output_stays_sparse():
    def forward(self, x):
        values = self.net(x).flatten()
        places = torch.arange(len(values)).expand(2, -1)
        return torch.sparse_coo_tensor(places, values, (1 << 24, 1 << 24), check_invariants=True)

    result = compare(Model(forward, net=mlp()), torch.randn(4, 64), archs=COARSE)
    assert result["coarse"].verdict == "larger"


def gate():
    """Positive in float32, and zero once its factors are rounded to bf16."""
    layer = nn.Linear(64, 1)
    layer.weight.data.fill_(1 + 2**-10)
    layer.bias.data.fill_(-64)
    return layer


def experts():
    return nn.ModuleList(nn.Linear(64, 64) for _ in range(3))


def compared(result):
    return [each.title for each in result.layers if "coarse" in each.difference]


@pytest.mark.parametrize(("ours", "theirs"), [([0], [1]), ([0, 1], [1]), ([1], [0, 1]), ([1], [])])
def test_pairs_no_calls_of_other_experts(ours, theirs):
    def forward(self, x):
        for i in ours if self.gate(x).sum() > 0 else theirs:
            x = self.act(self.experts[i](x))
        return self.head(x)

    model = Model(forward, gate=gate(), experts=experts(), act=nn.Tanh(), head=nn.Linear(64, 4))
    result = compare(model, torch.ones(2, 64), archs=COARSE)
    assert {"gate", "head", "(model)"} <= set(compared(result))
    assert {each for each in compared(result) if "experts" in each} <= {
        f"experts.{i}" for i in ours if i in theirs
    }
    assert len(ours) == len(theirs) or not any("act" in each for each in compared(result))
    assert "makes other calls" in str(result)


def test_pairs_no_calls_on_other_rows():
    def forward(self, x):
        choice = torch.tensor([0, 1, 2] if self.gate(x).sum() > 0 else [1, 0, 2])
        y = torch.zeros_like(x)
        for i, expert in enumerate(self.experts):
            y[choice == i] = expert(x[choice == i])
        return self.head(y)

    model = Model(forward, gate=gate(), experts=experts(), head=nn.Linear(64, 4))
    result = compare(model, torch.ones(3, 64), archs=COARSE)
    assert compared(result) == ["gate", "experts.2", "head", "(model)"]


def test_outputs_of_other_shapes():
    model = Model(lambda self, x: x[self.gate(x)[:, 0] > 0], gate=gate())
    result = compare(model, torch.ones(3, 64), archs=COARSE)
    assert result["coarse"].verdict == "larger"
    assert "another shape" in str(result)


def test_locks_do_not_hang(monkeypatch):
    def forward(self, x):
        with self.lock_of(self):
            return self.net(x)

    x, shared = torch.randn(2, 64), threading.Lock()
    model = Model(forward, net=mlp(), lock=threading.Lock(), lock_of=lambda self: self.lock)
    assert compare(model, x, archs=COARSE)["coarse"].verdict == "larger"
    monkeypatch.setattr("softmma.torch._comparison._passes._PATIENCE", 0.2)
    with pytest.raises(RuntimeError, match="global lock"):
        compare(Model(forward, net=mlp(), lock_of=lambda _: shared), x, archs=COARSE)
    assert not shared.locked()


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no TorchScript")
@pytest.mark.filterwarnings("ignore:.*torch.jit.*")
def test_torchscript_is_one_layer():
    net, x = mlp(), torch.randn(4, 64)
    expected = compare(net, x, archs=COARSE).outputs
    scripted = torch.jit.trace(net, x)
    assert compare(scripted, x, archs=COARSE, strict=True).outputs == expected
    result = compare(nn.Sequential(scripted), x, archs=COARSE)
    assert [each.name for each in result.layers] == ["0", "(model)"]
    assert result.outputs == expected


def test_compiled_modules_keep_their_names():
    net, x = mlp(), torch.randn(4, 64)
    compiled = torch.compile(nn.Sequential(torch.compile(net, backend="eager")), backend="eager")
    expected = compare(nn.Sequential(net), x, archs=COARSE)
    assert compare(compiled, x, archs=COARSE).layers == expected.layers


def test_autocast_and_inference_mode_reach_every_run():
    with torch.autocast("cpu", torch.bfloat16), torch.inference_mode():
        model, x = mlp(), torch.randn(4, 64)
        result = compare(model, x, archs=ARCHS)
    assert compare(model, x, archs=COARSE)["coarse"].verdict == "larger"
    assert result["mi300x"].verdict in ("equal", "noise")
    assert {each.a for each in result.reports["mi300x"].instructions} == {"bf16"}


def test_an_arithmetic_is_a_gpu(tmp_path):
    short = softmma.Arithmetic.of("h100", "f16").replace(name="short", product_bits=10)
    short.save(tmp_path / "file.txt")
    model, x = mlp(dtype=torch.float16), torch.randn(16, 64).half()
    result = compare(model, x, archs=["h100", short, tmp_path / "file.txt"])
    assert [(k, result[k].verdict) for k in result] == [("short", "larger"), ("file", "larger")]
    assert result.explain(arch="short").reports["short"]["arithmetic"] == "short"


def test_keeps_no_activations():
    def most_alive(depth):
        alive, counts = weakref.WeakSet(), []
        model = nn.Sequential(*(nn.Linear(8, 8) for _ in range(depth)))
        for each in model:
            each.register_forward_hook(
                lambda _m, _x, y: alive.add(y.untyped_storage()) or counts.append(len(alive))
            )
        compare(model, torch.randn(4, 8), archs=ARCHS)
        return max(counts)

    assert most_alive(20) == most_alive(5)


@pytest.mark.parametrize(
    ("model", "archs", "error", "words"),
    [
        (nn.Linear(2, 2), ["h100"], ValueError, "baseline"),
        (nn.Linear(2, 2), ["h100", "mi9000"], ValueError, "mi9000"),
        (nn.Linear(2, 2), ["h100", {"arch": "h100", "splitk": 2}], ValueError, "splitk"),
        (nn.Linear(2, 2), None, TypeError, r"archs=\['h100', 'mi300x'\]"),
        (nn.Linear(2, 2), set(ARCHS), TypeError, "baseline first"),
        (nn.Linear(2, 2), ["h100", 942], TypeError, "942"),
        (nn.Linear(2, 2, device="meta"), ARCHS, ValueError, "to the CPU"),
        (nn.LazyLinear(2), ARCHS, ValueError, "lazy"),
        ("model.pt", ARCHS, TypeError, "not str"),
    ],
)
def test_refuses_by_name(model, archs, error, words):
    with pytest.raises(error, match=words):
        compare(model, torch.ones(2), archs=archs)


def test_takes_the_forms_that_people_guess():
    model, x, y = nn.Bilinear(8, 8, 4), *torch.randn(2, 4, 8)
    expected = compare(model, x, y, archs=COARSE).outputs
    assert compare(model, x, y, COARSE).outputs == expected
    assert compare(model, (x, y), COARSE).outputs == expected
    assert compare(model, x, y, arch=COARSE).outputs == expected
    assert compare(model, {"input1": x, "input2": y}, COARSE).outputs == expected
    net = mlp(1, 8)
    expected = compare(net, x, archs=ARCHS).outputs
    assert compare(net, (x,), ARCHS).outputs == expected
    assert compare(lambda pair: net(pair[0]), (x, y), ARCHS).outputs == expected
    assert compare(lambda batch: net(batch["x"]), {"x": x}, ARCHS).outputs == expected
    with pytest.raises(TypeError) as error:
        compare(lambda x, mask=None: net(x), (x, y), ARCHS)
    assert "compare(model, *inputs, archs=...)" in error.value.__notes__[-1]


# What it gives


def test_explains_the_element_that_differs_most():
    model, x = mlp(2, 256, torch.float16), torch.randn(32, 256).half()
    result = pickle.loads(pickle.dumps(compare(model, x, archs=ARCHS)))
    ours, theirs = (outputs_of(model, x, arch)["0"] for arch in ARCHS)
    for layer in (None, "0", "1", result.layers[0]):  # An activation leads to the product before.
        explanation = result.explain(layer)
        assert (ours - theirs)[explanation.element].abs() == (ours - theirs).abs().max() > 0
        for arch, values in zip(ARCHS, (ours, theirs), strict=True):
            assert explanation.reports[arch]["result"] == pytest.approx(values[explanation.element])
    assert result.explain("(model)").layer == result["mi300x"].adds_most[0]
    with pytest.raises(KeyError, match="no layer"):
        result.explain("3")
    with pytest.raises(TypeError, match="name"):
        result.explain(2)


def test_a_layer_before_all_products_leads_to_the_first():
    model = nn.Sequential(nn.Embedding(9, 64), nn.Linear(64, 64))
    assert compare(model, torch.arange(9), archs=COARSE).explain("0").layer == "1"


@pytest.mark.parametrize("size", [8, 120])  # The larger comes in pieces.
def test_explains_a_convolution(size):
    layer, x = nn.Conv2d(3, 4, 7, bias=False), torch.randn(1, 3, size, size)
    explanation = compare(layer, x, archs=ARCHS).explain()
    ours, theirs = (outputs_of(layer, x, arch)["(model)"].flatten() for arch in ARCHS)
    worst = (ours - theirs).abs().argmax()
    for arch, values in zip(ARCHS, (ours, theirs), strict=True):
        assert explanation.reports[arch]["result"] == pytest.approx(values[worst])


def test_text_stays_short_and_progress_is_asked_for(capsys):
    model = nn.Sequential(*(mlp(2, 8) for _ in range(20)))
    result = compare(model, torch.randn(2, 8), archs=COARSE, progress=True)
    assert "pass 1 of 2" in capsys.readouterr().err
    assert len(str(result).splitlines()) < 45 < 81 < len(result.table().splitlines())
    compare(model[0], torch.randn(2, 8), archs=COARSE)
    assert capsys.readouterr() == ("", "")


def test_the_page_keeps_names_as_text(tmp_path):
    name = "<script>alert('x')</script>\"&amp;"
    model = nn.Sequential()
    model.add_module(name, nn.Linear(64, 64))
    archs = ["h100", {**COARSE[1], "name": "<b>"}]
    compare(model, torch.randn(4, 64), archs=archs).save_html(tmp_path / "page.html")
    tags, keys, texts, parser = set(), set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (tags.add(tag), keys.update(dict(pairs)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page.html").read_text())
    assert name in texts
    assert "svg" in tags
    assert not tags & {"script", "b", "link", "img"}
    assert not keys & {"src", "href"}
