"""What the tests of `softmma.torch.compare` share. Expected figures come from plain hooks."""

import copy
import threading

import pytest
import torch
from torch import nn

from softmma.torch import emulate

ARCHS = ["h100", "mi300x"]
COARSE = ["h100", {"arch": "h100", "float32_as": "bf16", "name": "coarse"}]
F = nn.functional


@pytest.fixture(autouse=True)
def seeded_and_leaves_no_thread():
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
