"""PyTorch's own calls under `emulate`, against those on sm_90 cards with cuDNN 9."""

import cudnn_cases
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import ROOT, same_bits
from test_libraries import FILES, corner

from softmma.torch import emulate


@pytest.mark.parametrize("which", FILES)
@pytest.mark.parametrize(
    ("name", "dtype", "format"),
    [
        ("conv_tf32", torch.float32, torch.contiguous_format),
        ("conv_channels_last", torch.float16, torch.channels_last),
    ],
)
def test_the_h100s_convolutions_come_out_of_conv2d(which, name, dtype, format):
    with np.load(FILES[which]) as file:
        images, filters, expected = (file[f"{name}/{each}"] for each in "abd")
    factors = (torch.from_numpy(each).to(dtype, memory_format=format) for each in (images, filters))
    with emulate("h100", strict=True):
        result = F.conv2d(*factors, padding=1)
    assert same_bits(corner(result.float().numpy(), expected), expected)


def differences(case):
    """For each result, the share of its summary that is not the card's."""
    with emulate("h200", strict=True):
        results = cudnn_cases.results(case, "cpu")
    with np.load(ROOT / "tests/vectors/cudnn/sm_90.npz") as file:
        return {
            name: np.mean(cudnn_cases.summary(case, result) != file[f"{case}/{name}"])
            for name, result in results.items()
        }


@pytest.mark.parametrize("case", cudnn_cases.CONVOLUTIONS)
def test_a_convolution_has_every_bit_of_the_cards(case):
    assert differences(case) == dict.fromkeys(cudnn_cases.CONVOLUTIONS[case].split(), 0)


@pytest.mark.parametrize("case", cudnn_cases.RECURRENT)
def test_a_recurrent_layer_rounds_where_the_card_does(case):
    # The card's tanh and sigmoid are not a CPU's. A misplaced rounding changes a fifth or more.
    assert max(differences(case).values()) <= (0 if case.startswith("relu") else 0.05)
