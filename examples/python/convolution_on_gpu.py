"""Counts the convolutions of some models whose bits on this GPU are the emulated ones.

Needs torchvision. Each distinct layer gets random inputs, weights and gradients.
"""

import copy
import sys
from collections import Counter

import torch
import torchvision

import softmma.torch

TYPES = {"TF32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}
FORMATS = {"NCHW": torch.contiguous_format, "NHWC": torch.channels_last}


def convolutions(name: str) -> list[tuple[torch.nn.Module, torch.Size, int]]:
    """Each distinct one, with the shape of an image at its input, and how often it occurs."""
    model, layers = torchvision.models.get_model(name).eval(), {}
    uses: Counter[tuple[str, torch.Size]] = Counter()

    def note(layer: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        if isinstance(layer, torch.nn.Conv2d):
            layers[repr(layer)] = layer
            uses[repr(layer), inputs[0].shape[1:]] += 1

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        model(torch.zeros(1, 3, 224, 224))
    return [(layers[key], shape, count) for (key, shape), count in uses.items()]


def passes(layer: torch.nn.Module, x: torch.Tensor) -> list[torch.Tensor]:
    """The output, and the gradients of the input and the weight."""
    y = layer(x.requires_grad_())
    grad = torch.randn(y.shape, generator=torch.Generator().manual_seed(0))
    gradients = torch.autograd.grad(y, (x, *layer.parameters()), torch.empty_like(y).copy_(grad))
    return [each.cpu() for each in (y, *gradients[:2])]


def are_equal(layer: torch.nn.Module, x: torch.Tensor, arch: str) -> list[bool]:
    real = passes(copy.deepcopy(layer).cuda(), x.cuda())
    with softmma.torch.emulate(arch, strict=True):
        return list(map(torch.equal, real, passes(layer, x)))


def main(name: str = "resnet18", batch: str = "8") -> None:
    card = torch.cuda.get_device_properties(0)
    arch = f"sm_{card.major}{card.minor}"
    if torch.version.hip:
        arch = card.gcnArchName.partition(":")[0]
    torch.manual_seed(0)
    layers = convolutions(name)
    print(f"{name}, batch {batch}, {card.name}: of {sum(each[2] for each in layers)} layers")
    for type_name, dtype in TYPES.items():
        torch.backends.cudnn.allow_tf32 = type_name == "TF32"
        for format_name, format in FORMATS.items():
            equal = torch.zeros(3, dtype=torch.long)
            for layer, shape, count in layers:
                x = torch.randn(int(batch), *shape).to(dtype, memory_format=format)
                typed = copy.deepcopy(layer).to(dtype, memory_format=format)
                equal += count * torch.tensor(are_equal(typed, x, arch))
            print(f"{type_name} {format_name}: output, input's, weight's gradient {equal.tolist()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
