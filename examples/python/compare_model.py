"""What does a move from an H100 to an MI300X do to a language model?

Needs `transformers`, which downloads the model. Writes comparison.html.
Usage: compare_model.py [TEXT]
"""

import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import softmma.torch

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = (
    "The same model gave one answer on the training cluster and another on the workstation, "
    "and nobody could say which of the two machines was"
)


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16, use_kernels=False)
    tokens = tokenizer(" ".join(sys.argv[1:]) or TEXT, return_tensors="pt")

    result = softmma.torch.compare(model, **tokens, archs=["h100", "mi300x"])
    print(result)
    result.save_html("comparison.html")


if __name__ == "__main__":
    main()
