"""One direction of one recurrent layer, rounded where cuDNN rounds.

One product takes the inputs of all steps, and one more for each step takes the hidden state. In the
backward pass, the weights' gradients are likewise summed over the steps inside their products.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor

from .._block import Block
from .._differentiable import any_product
from .._libraries import Library
from .._tensors import wide_type
from .recurrent_cells import GRU, Cell, Gates, Tensors

T = TypeVar("T")


class Weights(NamedTuple):
    of_input: Tensor
    of_hidden: Tensor
    input_bias: Tensor | None = None
    hidden_bias: Tensor | None = None
    projection: Tensor | None = None


class _Step(NamedTuple):
    hidden: Tensor  # before it
    kept: Tensors
    unprojected: Tensor
    output: Tensor
    state: Tensors  # after it, of all the sequences


@dataclass(frozen=True)
class Sweep:
    """The input has a row for each sequence at each step, as in a `PackedSequence`."""

    cell: Cell
    batch_sizes: Sequence[int]
    is_reversed: bool
    library: Library
    persistent: Library | None = None
    """For a kernel that runs all the steps and never rounds the hidden state's product: how it
    multiplies."""

    def forward(self, input: Tensor, weights: Weights, state: Tensors) -> Tensors:
        """The outputs, followed by the last state."""
        outputs = []
        for step in self._steps(input, weights, state):
            outputs.append(step.output)
        return torch.cat(self._in_order(outputs)), *step.state

    def backward(
        self, input: Tensor, weights: Weights, state: Tensors, grads: Tensors
    ) -> tuple[Tensor, Weights, Tensors]:
        """From the gradients of `forward`'s results, those of its arguments."""
        steps = self._in_order(list(self._steps(input, weights, state)))
        backs, of_state = self._steps_back(steps, weights, grads)
        of_input, of_hidden, of_output = map(torch.cat, zip(*backs, strict=True))
        of_weights = Weights(
            self._product(of_input.T, input),
            self._hidden_weight_gradient(of_hidden, torch.cat([step.hidden for step in steps])),
            None if weights.input_bias is None else of_input.sum(0),
            None if weights.hidden_bias is None else of_hidden.sum(0),
        )
        if weights.projection is not None:
            unprojected = torch.cat([step.unprojected for step in steps])
            of_weights = of_weights._replace(projection=self._product(of_output.T, unprojected))
        return self._product(of_input, weights.of_input), of_weights, of_state

    def _steps(self, input: Tensor, weights: Weights, state: Tensors) -> Iterator[_Step]:
        """In the order of the sweep."""
        dtype, wide = input.dtype, wide_type(input)
        of_input = self._product(input, weights.of_input.T).to(wide)
        zeros = of_input.new_zeros(of_input.shape[1])
        biases = [zeros if each is None else each.to(wide) for each in weights[2:4]]
        if self.persistent and self.cell is GRU:  # It adds beforehand those that it can.
            is_late = torch.arange(len(zeros), device="cpu") >= 2 * state[0].shape[1]
            early = of_input + biases[0] + biases[1].where(~is_late, 0)
            of_input, biases = _stored(early, dtype), [zeros, biases[1].where(is_late, 0)]

        for terms in self._in_order(of_input.split(list(self.batch_sizes))):
            active = [each[: len(terms)] for each in state]
            of_hidden = self._recurrent_product(active[0], weights.of_hidden.T)
            gates = Gates(terms, of_hidden, *biases)
            after, kept = self.cell.step(gates, *(each.to(wide) for each in active))
            unprojected, *others = (each.to(dtype) for each in after)
            output = unprojected
            if weights.projection is not None:
                output = self._product(unprojected, weights.projection.T)
            state = _updated(state, (output, *others))
            yield _Step(active[0], kept, unprojected, output, state)

    def _steps_back(
        self, steps: Sequence[_Step], weights: Weights, grads: Tensors
    ) -> tuple[Sequence[Tensors], Tensors]:
        """For each step, the gradients of its two products and its output. Then the state's."""
        dtype, wide = grads[0].dtype, wide_type(grads[0])
        pairs = list(zip(steps, grads[0].split(list(self.batch_sizes)), strict=True))
        backs: list[Tensors] = []
        carried = tuple(each.to(wide) for each in grads[1:])
        for step, given in reversed(self._in_order(pairs)):
            # A batch of gradients cannot be sliced in full.
            grad, *others = (each.narrow(0, 0, len(given)) for each in carried)
            grad = grad + given
            of_output = grad.to(dtype)
            if weights.projection is not None:
                grad = self._product(of_output, weights.projection).to(wide)
            kept = tuple(_stored(each, dtype) for each in step.kept)
            back = self.cell.step_back(kept, grad, *others)
            of_hidden = back.of_hidden.to(dtype)
            backs.append((back.of_input.to(dtype), of_hidden, of_output))

            direct, *others = (_stored(each, dtype) for each in back.of_state)
            grad = self._recurrent_product(of_hidden, weights.of_hidden) + direct
            grad = grad if self.persistent else _stored(grad, dtype)
            carried = _updated(carried, (grad, *others))
        of_state = tuple(each.to(dtype) for each in carried)
        return self._in_order(backs[::-1]), of_state

    def _hidden_weight_gradient(self, grad: Tensor, hidden: Tensor) -> Tensor:
        """The first step's hidden state lies apart from the outputs, and gets its own product."""
        cut = -self.batch_sizes[-1] if self.is_reversed else self.batch_sizes[0]
        return self._product(grad[:cut].T, hidden[:cut]) + self._product(grad[cut:].T, hidden[cut:])

    def _in_order(self, items: Sequence[T]) -> list[T]:
        """From the input's order to the sweep's, or back."""
        return list(reversed(items) if self.is_reversed else items)

    def _product(self, a: Tensor, b: Tensor) -> Tensor:
        return any_product(a, b, self.library).to(a.dtype)

    def _recurrent_product(self, a: Tensor, b: Tensor) -> Tensor:
        if self.persistent:
            return any_product(a, b, self.persistent).to(wide_type(a))
        return self._product(a, b).to(wide_type(a))


def library_of_layers() -> Library:
    return Library.RECURRENT if torch.backends.cudnn.enabled else Library.GEMM


def plan_sweep(
    block: Block, cell: Cell, batch_sizes: Sequence[int], is_reversed: bool, weights: Weights
) -> Sweep:
    """For a layer. On sm_90, cuDNN keeps small hidden weights in the registers of one kernel."""
    library = library_of_layers()
    dtype, width = weights.of_hidden.dtype, weights.of_hidden.shape[1]
    is_persistent = (
        (block.arch, library) == ("sm_90", Library.RECURRENT)
        and dtype in (torch.float16, torch.float32)
        and weights.projection is None
        and width <= (384 if cell.gates == 1 else 192)
    )
    if is_persistent and (dtype == torch.float16 or not block.uses_fmas(dtype, library)):
        block.note_fusion()
    has_tiles = dtype == torch.float16 and not (width % 64 or batch_sizes[0] % 8)
    persistent = (library if has_tiles else Library.VECTOR) if is_persistent else None
    return Sweep(cell, batch_sizes, is_reversed, library, persistent)


def _stored(value: Tensor, dtype: torch.dtype) -> Tensor:
    """As the next kernel reads it back from memory."""
    return value.to(dtype).to(value.dtype)


def _updated(state: Tensors, active: Tensors) -> Tensors:
    """The sequences that have ended, or not yet begun, keep theirs."""
    pairs = zip(state, active, strict=True)
    return tuple(
        new if len(new) == len(old) else torch.cat([new, old[len(new) :]]) for old, new in pairs
    )
