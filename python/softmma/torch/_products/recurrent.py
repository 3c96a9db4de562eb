"""Recurrent layers and cells, which are caught above autograd.

Below it, PyTorch has taken them apart into the products of its CPU code, which round elsewhere and
obey another switch than cuDNN does.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor

from .._block import Block, Declined
from .._differentiable import autocast, is_ordinary
from .._libraries import Library
from .._scope import current_block
from .._tensors import tensors_in
from .recurrent_cells import GRU, GRU_CELL, LSTM, RELU, TANH, Cell, Tensors
from .recurrent_sweep import Sweep, Weights, library_of_layers, plan_sweep


class _Swept(torch.autograd.Function):
    """The backward pass repeats the steps, which makes it differentiable in turn."""

    @staticmethod
    def forward(ctx: Any, name: str, sweep: Sweep, *tensors: Any) -> Tensors:
        ctx.name_in_report, ctx.sweep = name, sweep
        ctx.save_for_backward(*tensors)
        _account_for(name, tensors[0], sweep.library)
        with torch._C._DisableTorchDispatch():  # To a GPU, all of this is one operator.
            return sweep.forward(*_grouped(tensors))

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        arguments = _grouped(ctx.saved_tensors)
        _account_for(f"{ctx.name_in_report}_backward", arguments[0], ctx.sweep.library)
        are_ordinary = all(map(is_ordinary, grads))  # If not, some products are operators.
        with torch._C._DisableTorchDispatch() if are_ordinary else nullcontext():
            of_input, of_weights, of_state = ctx.sweep.backward(*arguments, grads)
        return None, None, of_input, *of_weights, *of_state


def _grouped(tensors: Sequence[Any]) -> tuple[Tensor, Weights, Tensors]:
    return tensors[0], Weights(*tensors[1:6]), tuple(tensors[6:])


def _account_for(name: str, input: Tensor, library: Library) -> None:
    """A backward pass may run in another block, or in none."""
    if block := current_block():
        try:
            block.require(input, library=library)
        except Declined as why:
            block.leave(name, str(why))
        else:
            block.count(name)


def _can_take(block: Block, library: Library, tensors: Sequence[Tensor]) -> bool:
    """Otherwise PyTorch takes the call apart, and its products are seen one by one."""
    is_whole = all(is_ordinary(each) and each.numel() for each in tensors)
    return is_whole and block.accepts(*tensors, library=library)


def _fit(cell: Cell, batch: int, features: int, weights: Weights, state: Tensors) -> bool:
    if len(state) != 1 + (cell is LSTM) or any(each.dim() != 2 for each in state):
        return False
    output, width = state[0].shape[1], state[-1].shape[1]
    rows = cell.gates * width
    shapes = (rows, features), (rows, output), (rows,), (rows,), (output, width)
    return (
        all(each is None or each.shape == shapes[at] for at, each in enumerate(weights))
        and all(len(each) == batch for each in state)
        and (output == width or weights.projection is not None)
    )


def _cell(
    cell: Cell,
    block: Block,
    input: Tensor,
    hx: Tensor | Sequence[Tensor],
    w_ih: Tensor,
    w_hh: Tensor,
    b_ih: Tensor | None = None,
    b_hh: Tensor | None = None,
) -> Tensor | Tensors | None:
    """PyTorch's own kernel, between two products of the BLAS."""
    input, state = autocast(input), tuple(map(autocast, tensors_in(hx)))
    weights = Weights(*map(autocast, (w_ih, w_hh, b_ih, b_hh)))
    if not _can_take(block, Library.GEMM, tensors_in(input, weights, state)):
        return None
    if input.dim() != 2 or not _fit(cell, len(input), input.shape[1], weights, state):
        return None
    sweep = Sweep(cell, [len(input)], False, Library.GEMM)
    _, *after = _Swept.apply(f"{cell.name}_cell", sweep, input, *weights, *state)
    return tuple(after) if cell is LSTM else after[0]


def _layers(cell: Cell, block: Block, *args: Any, **kwargs: Any) -> Tensors | None:
    """Each function has two forms. In that for packed sequences, their sizes come second."""
    second = args[1] if len(args) > 1 else kwargs.get("batch_sizes")
    is_packed = isinstance(second, Tensor) and second.dtype == torch.int64
    return (_packed if is_packed else _padded)(cell, block, *args, **kwargs)


def _padded(cell: Cell, block: Block, input: Tensor, *args: Any, **kwargs: Any) -> Tensors | None:
    """It has one more argument, the last."""
    *others, batch_first = (*args, kwargs.pop("batch_first")) if "batch_first" in kwargs else args
    if input.dim() != 3:
        return None
    input = input.transpose(0, 1) if batch_first else input
    batch_sizes = torch.full([len(input)], input.shape[1], device="cpu")
    result = _packed(cell, block, input.flatten(0, 1), batch_sizes, *others, **kwargs)
    if result is None:
        return None
    output = result[0].unflatten(0, input.shape[:2]).clone()  # A view would refuse `detach_`.
    return output.transpose(0, 1) if batch_first else output, *result[1:]


def _packed(
    cell: Cell,
    block: Block,
    data: Tensor,
    batch_sizes: Tensor,
    hx: Tensor | Sequence[Tensor],
    params: Sequence[Tensor],
    has_biases: bool,
    num_layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
) -> Tensors | None:
    data, hx, params = autocast(data), [*map(autocast, tensors_in(hx))], [*map(autocast, params)]
    if not _can_take(block, library_of_layers(), [data, *hx, *params]):
        return None
    sizes, directions = batch_sizes.tolist(), 1 + bidirectional
    weights = _weights_of_sweeps(params, has_biases, num_layers * directions)
    if not weights or any(each.dim() != 3 or len(each) != len(weights) for each in hx):
        return None
    if data.dim() != 2 or len(data) != sum(sizes) or sizes != sorted(sizes, reverse=True):
        return None
    states = list(zip(*hx, strict=True))
    widths = [data.shape[1]] * directions + [hx[0].shape[2] * directions] * len(weights)
    if not all(map(partial(_fit, cell, sizes[0]), widths, weights, states)):
        return None

    last_states = []
    for layer in range(num_layers):
        if layer:
            data = torch.dropout(data, dropout, train)
        outputs = []
        for direction in range(directions):
            at = layer * directions + direction
            sweep = plan_sweep(block, cell, sizes, bool(direction), weights[at])
            output, *last = _Swept.apply(cell.name, sweep, data, *weights[at], *states[at])
            outputs.append(output)
            last_states.append(last)
        data = torch.cat(outputs, dim=1)
    return data, *map(torch.stack, zip(*last_states, strict=True))


def _weights_of_sweeps(params: Sequence[Tensor], has_biases: bool, sweeps: int) -> list[Weights]:
    """Empty if their number is wrong."""
    plain = 4 if has_biases else 2
    names = [*Weights._fields[:plain]] + ["projection"] * (len(params) > plain * sweeps)
    if len(params) != len(names) * sweeps:
        return []
    starts = range(0, len(params), len(names))
    return [Weights(**dict(zip(names, params[at:], strict=False))) for at in starts]


def _spellings(name: str) -> list[Any]:
    """An exported program calls the operator itself."""
    operator = getattr(torch.ops.aten, name)
    return [getattr(torch, name), operator, *(getattr(operator, n) for n in operator.overloads())]


_HANDLERS = {cell.name: partial(_layers, cell) for cell in (TANH, RELU, LSTM, GRU)}
# The other two cells are the same linear layers on a GPU as on a CPU.
_HANDLERS |= {f"{cell.name}_cell": partial(_cell, cell) for cell in (LSTM, GRU_CELL)}

FUNCTIONS: dict[Any, Any] = {
    function: handle for name, handle in _HANDLERS.items() for function in _spellings(name)
}
