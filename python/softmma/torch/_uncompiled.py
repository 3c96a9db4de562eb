"""Keeps `torch.compile` out of the modes, so that what it would fuse runs operator by operator."""

import sys
from collections.abc import Callable
from typing import Any

import torch


def uncompiled(method: Callable[..., Any]) -> Callable[..., Any]:
    shielded = torch._disable_dynamo(method)

    def call(*args: Any, **kwargs: Any) -> Any:
        # The shield imports the compiler, which takes seconds and is not needed until it is there.
        return (shielded if "torch._dynamo" in sys.modules else method)(*args, **kwargs)

    return call
