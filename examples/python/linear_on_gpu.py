"""Which of distilgpt2's linear layers does this machine's GPU compute to the emulator's bits?

Needs PyTorch with CUDA or ROCm. The layers have the model's shapes and seeded random weights.
"""

import torch

import softmma.torch

# Inputs, outputs, and whether there is a bias.
LAYERS = {
    "attn.c_attn": (768, 2304, True),
    "attn.c_proj": (768, 768, True),
    "mlp.c_fc": (768, 3072, True),
    "mlp.c_proj": (3072, 768, True),
    "lm_head": (768, 50257, False),
}
TOKENS = (1, 4, 16, 64, 128, 512, 1024)


def card_arch() -> str:
    card = torch.cuda.get_device_properties(0)
    return str(card.gcnArchName) if torch.version.hip else f"sm_{card.major}{card.minor}"


def compare(arch: str, dtype: torch.dtype, tokens: int, layer: str) -> str:
    inputs, outputs, has_bias = LAYERS[layer]
    torch.manual_seed(0)
    operands = [torch.randn(tokens, inputs), torch.randn(outputs, inputs) * 0.05]
    if has_bias:
        operands.append(torch.randn(outputs))
    operands = [each.to(dtype) for each in operands]

    real = torch.nn.functional.linear(*(each.cuda() for each in operands)).cpu()
    with softmma.torch.emulate(arch):
        emulated = torch.nn.functional.linear(*operands)
    different = int((real.view(torch.int16) != emulated.view(torch.int16)).sum())
    return f"{different / real.numel():.2%} differ" if different else "equal"


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no GPU")
    arch = card_arch()
    print(f"{torch.cuda.get_device_name(0)} ({arch}), PyTorch {torch.__version__}")
    for dtype in (torch.float16, torch.bfloat16):
        print(f"\n{dtype}\ntokens", *(f"{layer:>13}" for layer in LAYERS))
        for tokens in TOKENS:
            results = (compare(arch, dtype, tokens, layer) for layer in LAYERS)
            print(f"{tokens:6}", *(f"{result:>13}" for result in results), flush=True)


if __name__ == "__main__":
    main()
