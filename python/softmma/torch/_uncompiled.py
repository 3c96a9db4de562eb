"""Keeps `torch.compile` out of blocks, so that what it would fuse runs operator by operator."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import torch

from .._wrapping import once, wrap
from ._imports import when_imported
from ._scope import current_block

_Function = TypeVar("_Function", bound=Callable[..., Any])


def uncompiled(method: _Function) -> _Function:
    """For code that a compiled function may reach outside a block, or in one that it opens."""
    shielded = torch._disable_dynamo(method)

    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        # The shield imports the compiler, which takes seconds and is not needed until it is there.
        return (shielded if "torch._dynamo" in sys.modules else method)(*args, **kwargs)

    return cast(_Function, call)


@once
def keep_compiler_out() -> None:
    when_imported("torch._dynamo.eval_frame", _force_eager)


def _force_eager(eval_frame: Any) -> None:
    """As `torch.compiler.set_stance` does, but only where a block acts."""
    if hasattr(eval_frame, "DynamoStance"):
        eval_frame.DynamoStance.stance = property(
            lambda self: "force_eager" if current_block() else vars(self)["stance"],
            lambda self, stance: vars(self).update(stance=stance),
        )
    else:  # PyTorch 2.5 has no stances.
        wrap(
            eval_frame,
            "_maybe_set_eval_frame",
            lambda install, callback: install(None if current_block() else callback),
        )
