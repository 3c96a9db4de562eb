"""Calls of cuDNN and of PyTorch's own kernels. On a GPU, this file records their results:

python tests/python/cudnn_cases.py tests/vectors/cudnn/sm_90.npz
"""

import hashlib
import sys
from functools import partial

import numpy as np
import torch
from torch import nn

TYPES = {"tf32": torch.float32, "f32": torch.float32, "f16": torch.half, "bf16": torch.bfloat16}

# The layer, and the shape of its input.
LAYERS = {
    "plain": (partial(nn.Conv2d, 64, 64, 3, 1, 1), (2, 64, 14, 14)),
    "deep": (partial(nn.Conv2d, 160, 32, 3, 1, 1), (1, 160, 14, 14)),
    "strided": (partial(nn.Conv2d, 128, 128, 3, 2, 1), (1, 128, 14, 14)),
    "dilated": (partial(nn.Conv2d, 64, 64, 3, 1, 2, 2), (1, 64, 14, 14)),
    "pointwise": (partial(nn.Conv2d, 256, 64, 1), (2, 256, 14, 14)),
    "narrow": (partial(nn.Conv2d, 16, 32, 3, 1, 1), (8, 16, 32, 32)),
    "large": (partial(nn.Conv2d, 256, 256, 3, 1, 1), (4, 256, 14, 14)),
    "stem": (partial(nn.Conv2d, 3, 64, 7, 2, 3), (4, 3, 224, 224)),
    "line": (partial(nn.Conv1d, 128, 128, 3, 2, 1), (1, 128, 300)),
    "volume": (partial(nn.Conv3d, 32, 64, 3, 1, 1), (1, 32, 4, 8, 8)),
    "grouped": (partial(nn.Conv2d, 128, 128, 3, 1, 1, groups=32), (4, 128, 28, 28)),
    "depthwise": (partial(nn.Conv2d, 16, 32, 3, 2, 1, groups=16), (2, 16, 15, 15)),
    "depthwise_volume": (partial(nn.Conv3d, 16, 16, 3, 1, 1, groups=16), (2, 16, 6, 8, 8)),
    "transposed": (partial(nn.ConvTranspose2d, 64, 64, 3, 2, 1, 1), (4, 64, 14, 14)),
    "relu": (partial(nn.RNN, 64, 64, nonlinearity="relu"), (3, 8, 64)),
    "lstm": (partial(nn.LSTM, 64, 64, 2, bidirectional=True), (3, 8, 64)),
    "gru": (partial(nn.GRU, 64, 64, bidirectional=True), (3, 8, 64)),
    "projected": (partial(nn.LSTM, 64, 64, proj_size=32), (3, 8, 64)),
    "lstm_cell": (partial(nn.LSTMCell, 64, 64), (8, 64)),
    "gru_cell": (partial(nn.GRUCell, 64, 64), (8, 64)),
}

# Named by layer, type and the place of the channels. Each has the results for which the card took
# the kernel that the emulation assumes.
CONVOLUTIONS = {
    "plain-tf32-first": "y",
    "plain-tf32-last": "y dx dw",
    "plain-f16-first": "y dw",
    "plain-f32-last": "y dw",
    "deep-tf32-first": "y",
    "deep-tf32-last": "y dx dw",
    "deep-f16-last": "y dx dw",
    "strided-tf32-last": "y dx",
    "strided-bf16-first": "y dx dw",
    "dilated-tf32-last": "y dx dw",
    "pointwise-tf32-first": "y dx",
    "pointwise-f32-first": "y dx dw",
    "narrow-f32-first": "y dx",
    "narrow-f32-last": "y dx",
    "narrow-bf16-first": "y dx dw",
    "large-tf32-first": "y",
    "large-f16-first": "y dx dw",
    "stem-tf32-first": "y",
    "stem-f16-first": "y",
    "stem-bf16-last": "y",
    "line-tf32-first": "y",
    "line-f16-first": "y dx dw",
    "volume-f32-first": "y dx dw",
    "volume-bf16-last": "y dw",
    "grouped-f16-first": "y dx",
    "grouped-tf32-last": "y dx",
    "depthwise-tf32-first": "y dx",
    "depthwise-tf32-last": "y dx",
    "depthwise-f16-first": "y dx dw",
    "depthwise_volume-tf32-first": "y dx",
    "transposed-tf32-first": "dx dw",
    "transposed-tf32-last": "y dx dw",
}
RECURRENT = [
    "relu-f16-first",
    "relu-bf16-first",
    "lstm-bf16-first",
    "gru-bf16-first",
    "projected-bf16-first",
    "lstm_cell-f16-first",
    "gru_cell-bf16-first",
]


def results(case, device):
    """The output, and the gradients of the input and the weight, or the hidden weight."""
    layer_name, type, format = case.split("-")
    make, shape = LAYERS[layer_name]
    rng, layer = np.random.RandomState(0), make().to(device, TYPES[type])

    def normal(shape):
        # Versions of PyTorch differ in how they round float64 to 16 bits.
        values = torch.from_numpy(rng.standard_normal(shape)).float().to(device, TYPES[type])
        is_reordered = format == "last" and len(shape) > 2
        return values.movedim(1, -1).contiguous().movedim(-1, 1) if is_reordered else values

    for each in layer.parameters():
        each.detach().copy_(normal(each.shape) / 8)
    x, weight = normal(shape).requires_grad_(), list(layer.parameters())[case in RECURRENT]
    with torch.backends.cudnn.flags(True, allow_tf32=type == "tf32"):
        y = layer(x)
        if case in RECURRENT:  # Again, from a state that is not zero.
            y = layer(x, y[1] if isinstance(layer, nn.RNNBase) else y)
            y = y[0] if isinstance(y, tuple) else y
        found, names = {"y": y}, CONVOLUTIONS.get(case, "y dx dw").split()
        if names != ["y"]:
            found["dx"], found["dw"] = torch.autograd.grad(y, (x, weight), normal(y.shape))
    return {name: found[name] for name in names}


def summary(case, tensor):
    """A digest of a convolution's bits. Of a recurrent layer's, an even sample."""
    values = tensor.detach().cpu().flatten()
    if case in RECURRENT:
        return values[:: len(values) // 256][:256].contiguous().view(torch.int16).numpy()
    return np.frombuffer(hashlib.sha256(values.float().numpy().tobytes()).digest(), np.uint8)


if __name__ == "__main__":
    recorded = {
        f"{case}/{name}": summary(case, tensor)
        for case in [*CONVOLUTIONS, *RECURRENT]
        for name, tensor in results(case, "cuda").items()
    }
    np.savez_compressed(sys.argv[1], **recorded)
