"""oneDNN's operator for one sweep of an LSTM.

TorchScript and `torch.func` pass by the functions of `recurrent.py`, and PyTorch then calls this.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._block import Block
from .recurrent_cells import LSTM, Tensors
from .recurrent_sweep import Sweep, Weights, library_of_layers, plan_sweep


def _forward(block: Block, *args: Any) -> Tensors:
    tensors, (is_reversed, _sizes, _mode, _width, _layers, has_biases, *_) = args[:7], args[7:]
    sweep, arguments = _as_sweep(block, tensors, is_reversed, has_biases)
    # A backward pass after the block is oneDNN's, which cannot do without its own workspace.
    *theirs, workspace = torch.mkldnn_rnn_layer(*args)
    with torch.no_grad():
        return *_shaped_like(theirs, sweep.forward(*arguments)), workspace


def _backward(block: Block, *args: Any) -> Tensors:
    tensors, results, given = args[:7], args[7:10], args[10:13]
    is_reversed, _mode, _width, _layers, has_biases, *_ = args[13:]
    sweep, arguments = _as_sweep(block, tensors, is_reversed, has_biases)
    grads = _as_rows(_or_zeros(given, results))
    with torch.no_grad():
        of_input, of_weights, of_state = sweep.backward(*arguments, grads)
    return _shaped_like(tensors, _or_zeros([of_input, *of_weights[:4], *of_state], tensors))


def _as_sweep(
    block: Block, tensors: Sequence[Tensor], is_reversed: bool, has_biases: bool
) -> tuple[Sweep, tuple[Tensor, Weights, Tensors]]:
    block.require(*tensors, library=library_of_layers())
    input, *params, hidden, memory = tensors
    weights = Weights(*params[: 4 if has_biases else 2])
    sweep = plan_sweep(block, LSTM, [input.shape[1]] * len(input), is_reversed, weights)
    return sweep, (input.flatten(0, 1), weights, _as_rows([hidden, memory]))


def _as_rows(tensors: Sequence[Tensor]) -> Tensors:
    return tuple(each.flatten(0, -2) for each in tensors)


def _or_zeros(values: Sequence[Tensor | None], models: Sequence[Tensor]) -> Tensors:
    pairs = zip(values, models, strict=True)
    return tuple(torch.zeros_like(model) if value is None else value for value, model in pairs)


def _shaped_like(models: Sequence[Tensor], values: Tensors) -> Tensors:
    return tuple(value.reshape(model.shape) for model, value in zip(models, values, strict=True))


OPERATORS: dict[str, Any] = {"mkldnn_rnn_layer": _forward, "mkldnn_rnn_layer_backward": _backward}
