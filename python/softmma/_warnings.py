"""Warnings, which name the line of the user's own program."""

import inspect
import warnings

from . import _core

_LIBRARIES = ("contextlib", "softmma", "torch", "triton")


class AssumedWarning(UserWarning):
    """The instruction's evidence is `assumed`: the low bits of its results are a guess."""


class RangeWarning(RuntimeWarning):
    """A conversion met values that are beyond its format's range."""


def warn(message: str, category: type[Warning]) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_assumed(instruction: str, arch: str) -> None:
    message = f"the low bits of this use of {instruction} on {arch} are assumed, not measured"
    warn(message + _core.assumption(arch, instruction), AssumedWarning)
