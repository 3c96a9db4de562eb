"""Runs distilgpt2 in f16 as three AMD GPUs would multiply, and shows where the logits part.

Needs `transformers`, which downloads the model. Usage: distilgpt2.py [TEXT]
"""

import itertools
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import softmma.torch

ARCHS = ("gfx90a", "gfx942", "gfx1100")
TEXT = (
    "The same model gave one answer on the training cluster and another on the workstation, "
    "and nobody could say which of the two machines was"
)


def run(model: Any, tokens: torch.Tensor, arch: str) -> dict[str, torch.Tensor]:
    """The output of each layer that multiplies, in the order in which they ran."""
    outputs = {}
    names = {layer: name for name, layer in model.named_modules() if ".c_" in name}

    def keep(layer: torch.nn.Module, inputs: object, output: torch.Tensor) -> None:
        outputs[names[layer].removeprefix("transformer.")] = output

    hooks = [layer.register_forward_hook(keep) for layer in names]
    with torch.no_grad(), softmma.torch.emulate(arch) as report:
        outputs["logits"] = model(tokens).logits
    for hook in hooks:
        hook.remove()
    print(report)
    return outputs


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").half().eval()
    tokens = tokenizer(" ".join(sys.argv[1:]) or TEXT, return_tensors="pt").input_ids
    runs = {arch: run(model, tokens, arch) for arch in ARCHS}
    pairs = {f"{x}/{y}": (runs[x], runs[y]) for x, y in itertools.combinations(ARCHS, 2)}

    def show(title: str, cells: list[str]) -> None:
        print(f"{title:26}", *(f"{cell:>15}" for cell in cells))

    show("\noutputs that differ".ljust(27), list(pairs))
    for layer in runs[ARCHS[0]]:
        if layer.startswith("h.0.") or layer.endswith(("mlp.c_proj", "logits")):
            shares = [(x[layer] != y[layer]).float().mean() for x, y in pairs.values()]
            show(layer, [f"{share:.2%}" for share in shares])

    logits = [(x["logits"].float(), y["logits"].float()) for x, y in pairs.values()]
    show("largest logit difference", [f"{(x - y).abs().max():g}" for x, y in logits])
    changed = [(x.argmax(-1) != y.argmax(-1)).sum() for x, y in logits]
    show("likeliest token changes", [f"{count} of {tokens.numel()}" for count in changed])


if __name__ == "__main__":
    main()
