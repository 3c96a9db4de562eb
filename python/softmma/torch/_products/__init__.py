"""PyTorch's operators that hold products, as a GPU's libraries compute them.

A handler takes the block and the operator's arguments, and returns new tensors: the dispatcher
serves `out=` and the forms in place. Its tensors are dense and on the CPU. It raises `Declined` for
what it cannot take. It returns None where there is no product to account for, as when the arguments
are wrong and PyTorch should say so.
"""

from collections.abc import Callable
from typing import Any

from . import (
    convolution,
    convolution_backends,
    dense,
    grouped,
    integer,
    recurrent,
    recurrent_onednn,
    scaled,
)

Handler = Callable[..., Any]

OPERATORS: dict[str, Handler] = {
    **dense.OPERATORS,
    **convolution.OPERATORS,
    **convolution_backends.OPERATORS,
    **recurrent_onednn.OPERATORS,
    **scaled.OPERATORS,
    **grouped.OPERATORS,
    **integer.OPERATORS,
}
"""By their names in `aten`. They are called below autograd."""

FUNCTIONS: dict[Any, Handler] = {**recurrent.FUNCTIONS}
"""Called above autograd, in place of PyTorch's functions. They take any arguments, account for
themselves, and return None to pass a call on."""
