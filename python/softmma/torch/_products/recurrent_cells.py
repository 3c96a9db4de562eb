"""The arithmetic of one recurrent step, between its products.

A GPU does it in one kernel, in float32 or wider. These functions take and return that wide type,
and their callers round what the kernel stores.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

Tensors = tuple[Tensor, ...]


class Gates(NamedTuple):
    """The terms of every gate, side by side."""

    of_input: Tensor
    of_hidden: Tensor
    input_bias: Tensor
    hidden_bias: Tensor

    def total(self) -> Tensor:
        return self.of_input + self.of_hidden + self.input_bias + self.hidden_bias


class GateGradients(NamedTuple):
    of_input: Tensor
    of_hidden: Tensor
    of_state: Tensors  # besides what reaches it through the gates


class Cell(NamedTuple):
    name: str
    gates: int
    step: Callable[..., tuple[Tensors, Tensors]]
    """From the gates and the state, the next state and what the backward step needs."""
    step_back: Callable[..., GateGradients]
    """From what the step kept, and the gradients of the next state."""


def _plain(name: str, activate: Callable[[Tensor], Tensor], slope: Callable[..., Tensor]) -> Cell:
    def step(gates: Gates, _hidden: Tensor) -> tuple[Tensors, Tensors]:
        hidden = activate(gates.total())
        return (hidden,), (hidden,)

    def step_back(kept: Tensors, grad: Tensor) -> GateGradients:
        grad = slope(grad, *kept)
        return GateGradients(grad, grad, (grad.new_zeros(()),))

    return Cell(name, 1, step, step_back)


def _lstm(gates: Gates, _hidden: Tensor, memory: Tensor) -> tuple[Tensors, Tensors]:
    i, f, g, o = gates.total().chunk(4, dim=1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    updated = f * memory + i * g
    return (o * updated.tanh(), updated), (i, f, g, o, memory, updated)


def _lstm_back(kept: Tensors, grad: Tensor, grad_memory: Tensor) -> GateGradients:
    i, f, g, o, memory, updated = kept
    shown = updated.tanh()
    total = grad * o * (1 - shown * shown) + grad_memory
    each = (
        total * g * (1 - i) * i,
        total * memory * (1 - f) * f,
        total * i * (1 - g * g),
        grad * shown * (1 - o) * o,
    )
    gates = torch.cat(each, dim=1)
    return GateGradients(gates, gates, (grad.new_zeros(()), total * f))


def _gru(gates: Gates, hidden: Tensor) -> tuple[Tensors, Tensors]:
    r, z, _ = gates.total().sigmoid().chunk(3, dim=1)
    new = Gates(*(each[..., -hidden.shape[1] :] for each in gates))
    arrived, recalled = new.of_input + new.input_bias, new.of_hidden + new.hidden_bias
    n = (arrived + r * recalled).tanh()
    return (n + z * (hidden - n),), (r, z, n, arrived, recalled, hidden)


def _gru_back(kept: Tensors, grad: Tensor, *, recomputes: bool) -> GateGradients:
    r, z, n, arrived, recalled, hidden = kept
    if recomputes:
        n = (arrived + r * recalled).tanh()
    of_n = grad * (1 - z) * (1 - n * n)
    shared = of_n * recalled * (1 - r) * r, grad * (hidden - n) * (1 - z) * z
    return GateGradients(
        torch.cat([*shared, of_n], dim=1), torch.cat([*shared, of_n * r], dim=1), (grad * z,)
    )


TANH = _plain("rnn_tanh", torch.tanh, lambda grad, hidden: grad * (1 - hidden * hidden))
RELU = _plain("rnn_relu", torch.relu, lambda grad, hidden: grad.masked_fill(hidden <= 0, 0))
LSTM = Cell("lstm", 4, _lstm, _lstm_back)
# cuDNN keeps the terms of the new gate for the backward pass, and PyTorch's cell keeps the gate.
GRU = Cell("gru", 3, _gru, partial(_gru_back, recomputes=True))
GRU_CELL = GRU._replace(step_back=partial(_gru_back, recomputes=False))
