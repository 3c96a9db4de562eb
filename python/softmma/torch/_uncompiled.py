"""Keeps `torch.compile` out of the modes, so that what it would fuse runs operator by operator."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import torch

_Function = TypeVar("_Function", bound=Callable[..., Any])


def uncompiled(method: _Function) -> _Function:
    shielded = torch._disable_dynamo(method)

    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        # The shield imports the compiler, which takes seconds and is not needed until it is there.
        return (shielded if "torch._dynamo" in sys.modules else method)(*args, **kwargs)

    return cast(_Function, call)
