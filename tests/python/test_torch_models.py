"""Whole models of other people's making leave no product to PyTorch.

They are small and random. With PRETRAINED=1, the real ResNet-18, Whisper tiny and SmolLM2-135M are
downloaded and run too.
"""

import copy
import os

import pytest
import torch

from softmma.torch import emulate

hf = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")
pretrained = pytest.mark.skipif("PRETRAINED" not in os.environ, reason="PRETRAINED is not set")

DECODER = {"vocab_size": 96, "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
DECODER |= {"num_attention_heads": 4, "num_key_value_heads": 2, "use_cache": False}


def tokens():
    return torch.randint(3, 96, (2, 16))


def resnet():
    sizes = {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1]}
    model = hf.ResNetForImageClassification(hf.ResNetConfig(layer_type="basic", **sizes))
    return model, {"pixel_values": torch.randn(2, 3, 32, 32)}


def whisper():
    sizes = {"attention_heads": 2, "layers": 1, "ffn_dim": 32}
    both = {f"{part}_{key}": n for part in ("encoder", "decoder") for key, n in sizes.items()}
    model = hf.WhisperForConditionalGeneration(
        hf.WhisperConfig(d_model=32, max_source_positions=20, vocab_size=96, pad_token_id=0, **both)
    )
    return model, {"input_features": torch.randn(2, 80, 40), "decoder_input_ids": tokens()}


def llama():
    return hf.LlamaForCausalLM(hf.LlamaConfig(**DECODER)), {"input_ids": tokens()}


def mixtral(experts):
    # Every token goes to every expert, so that no near tie sends it elsewhere in float64.
    config = hf.MixtralConfig(num_local_experts=4, num_experts_per_tok=4, **DECODER)
    model = hf.MixtralForCausalLM(config)
    model.set_experts_implementation(experts)
    return model, {"input_ids": tokens()}


def resnet_18():
    model = hf.ResNetForImageClassification.from_pretrained("microsoft/resnet-18")
    return model, {"pixel_values": torch.randn(1, 3, 224, 224)}


def whisper_tiny():
    model = hf.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    return model, {"input_features": torch.randn(1, 80, 3000), "decoder_input_ids": tokens()[:1]}


def smollm2():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    return hf.AutoModelForCausalLM.from_pretrained(name), {"input_ids": tokens()[:1]}


MODELS = [
    resnet,
    whisper,
    llama,
    *(
        pytest.param(lambda way=way: mixtral(way), id=f"mixtral-{way}")
        for way in ("eager", "batched_mm", "grouped_mm")
    ),
    *(pytest.param(each, marks=pretrained) for each in (resnet_18, whisper_tiny, smollm2)),
]


def step(model, inputs, dtype):
    """The logits and all the gradients."""
    model = copy.deepcopy(model).to(dtype).eval()
    output = model(
        **{key: x.to(dtype) if x.is_floating_point() else x for key, x in inputs.items()}
    )
    logits = getattr(output, "logits", output).float()
    logits.log_softmax(-1)[..., 0].mean().backward()
    gradients = [each.grad.flatten() for each in model.parameters() if each.grad is not None]
    return logits.detach(), torch.cat(gradients).float()


def distances(results, expected):
    return [float((x - y).norm() / y.norm()) for x, y in zip(results, expected, strict=True)]


@pytest.mark.parametrize("make", MODELS)
def test_a_training_step_is_emulated_whole(make):
    torch.manual_seed(0)
    model, inputs = make()
    exact = step(model, inputs, torch.float32)

    def errors(dtype, arch, **options):
        with emulate(arch, strict=True, **options) as report:
            results = step(model, inputs, dtype)
        assert report.emulated
        return distances(results, exact)

    # A CPU sums in blocks too. One chain over a whole vocabulary has an error of its own, of 2e-4.
    assert max(errors(torch.float32, "h100", float32_as="f32", slice_k=256)) < 2e-5
    # In fewer bits a ReLU may flip, which moves a gradient far. So the logits alone are judged.
    in_bf16, _ = distances(step(model, inputs, torch.bfloat16), exact)
    assert errors(torch.bfloat16, "mi300x")[0] < 2 * in_bf16
    assert errors(torch.float32, "h100")[0] < in_bf16 / 2  # TF32 has three more bits.


@pytest.mark.filterwarnings("ignore::softmma.torch.AdaptedWarning")
@pytest.mark.parametrize("recipe", ["tensorwise", "rowwise"])
@pytest.mark.parametrize("arch", ["h100", "mi300x"])
def test_a_float8_training_step_is_emulated_whole(recipe, arch):
    float8 = pytest.importorskip("torchao.float8")
    torch.manual_seed(0)
    model, inputs = llama()
    config = float8.Float8LinearConfig.from_recipe_name(recipe)
    narrow = float8.convert_to_float8_training(copy.deepcopy(model), config=config)
    with emulate(arch, strict=True) as report:
        results = step(narrow, inputs, torch.bfloat16)
    layers = sum(isinstance(each, torch.nn.Linear) for each in model.modules())
    assert report.emulated["_scaled_mm"] == 3 * layers
    assert max(distances(results, step(model, inputs, torch.float32))) < 2**-3  # e5m2's half unit
