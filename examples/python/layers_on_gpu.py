"""How many layers of a model does this machine's GPU compute to the emulator's bits?

The model runs on the GPU. Each convolution and linear layer then runs again under `emulate`, on the
input that it had there. Needs PyTorch with CUDA or ROCm, transformers and torchao.
"""

import copy
from collections.abc import Iterator
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torchao.float8 import Float8LinearConfig, convert_to_float8_training

import softmma.torch

Case = tuple[str, nn.Module, Tensor]


def resnets() -> Iterator[Case]:
    model = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-18")
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        for layout in (torch.contiguous_format, torch.channels_last):
            for batch in (1, 32):
                images = torch.randn(batch, 3, 224, 224).to(dtype, memory_format=layout)
                cast = copy.deepcopy(model).to(dtype=dtype, memory_format=layout)
                yield f"ResNet-18, {dtype}, {layout}, batch {batch}", cast, images


def fp8_language_models() -> Iterator[Case]:
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    for recipe in ("tensorwise", "rowwise"):
        model = transformers.AutoModel.from_pretrained(name, dtype=torch.bfloat16).eval()
        convert_to_float8_training(model, config=Float8LinearConfig.from_recipe_name(recipe))
        for tokens in (16, 512):
            text = torch.randint(model.config.vocab_size, (1, tokens))
            yield f"SmolLM2-135M, fp8 {recipe}, {tokens} tokens", model, text


def differences(arch: str, model: nn.Module, x: Tensor) -> dict[str, float]:
    """For each layer, the share of its outputs that differ."""
    shares = {}
    on_gpu = copy.deepcopy(model).cuda()
    names = {layer: name for name, layer in on_gpu.named_modules()}

    def repeat(layer: nn.Module, inputs: Any, real: Tensor) -> None:
        given = inputs[0].cpu()
        with softmma.torch.emulate(arch):
            emulated = model.get_submodule(names[layer])(given)
        bits = torch.int16 if real.itemsize == 2 else torch.int32
        shares[names[layer]] = (real.cpu().view(bits) != emulated.view(bits)).float().mean().item()

    for layer in on_gpu.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            layer.register_forward_hook(repeat)
    with torch.no_grad():
        on_gpu(x.cuda())
    return shares


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no GPU")
    card = torch.cuda.get_device_properties(0)
    arch = card.gcnArchName if torch.version.hip else f"sm_{card.major}{card.minor}"
    print(f"{card.name} ({arch}), PyTorch {torch.__version__}")
    torch.manual_seed(0)
    for cases in (resnets(), fp8_language_models()):
        for title, model, x in cases:
            shares = differences(arch, model, x)
            others = [f"{name} {share:.2%}" for name, share in shares.items() if share]
            print(f"{title}: {len(shares) - len(others)} of {len(shares)} layers are equal")
            if others:
                print("  outputs that differ:", ", ".join(others), flush=True)


if __name__ == "__main__":
    main()
