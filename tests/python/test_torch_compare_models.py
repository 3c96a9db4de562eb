"""`softmma.torch.compare` on models as people write them."""

import contextlib
import io
import os
import random
import signal
import sys
import threading
import weakref
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from comparisons import ARCHS, COARSE, F, Model, assert_measures, mlp, outputs_of
from comparisons import seeded_and_leaves_no_thread as seeded_and_leaves_no_thread
from torch import nn

import softmma
from softmma.torch import compare, emulate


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
