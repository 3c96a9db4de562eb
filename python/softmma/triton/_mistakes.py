"""What becomes of a kernel's faults, and of the checks' reports."""

import hashlib
import linecache
import os
import re
import warnings
from collections.abc import Callable
from typing import Any

from .._warnings import warn


class KernelError(RuntimeError):
    """A kernel has faulted, or has made a mistake while SOFTMMA_HIP_CHECKS is "fatal".

    Its outputs may be partly written. Later launches work as usual.
    """


class KernelWarning(RuntimeWarning):
    """A kernel has made a mistake that a card might hide."""


# Each is told of every report, whatever the filters of warnings are.
listeners: list[Callable[[str], None]] = []

_PLACE = re.compile(r"(.+?):(\d+): (kernel .*)", re.DOTALL)

# Lets the default filter show a warning once, as a module's own registry does.
_shown: dict[Any, Any] = {}


def mode() -> str:
    text = os.environ.get("SOFTMMA_HIP_CHECKS") or "report"
    if text not in ("report", "fatal", "off"):
        raise ValueError(f"SOFTMMA_HIP_CHECKS is {text!r}; use report, fatal or off")
    return text


def hash_with_file(hash: str, source: Any) -> str:
    """Otherwise a kernel that was copied or moved comes from the cache, and names its old file."""
    return hashlib.sha256(
        hash.encode() + os.fsencode(source.fn.fn.__code__.co_filename)
    ).hexdigest()


def with_source(message: str) -> str:
    place = _PLACE.match(message)
    source = linecache.getline(place[1], int(place[2])).strip() if place else ""
    return f"{message}\n    {source}" if source else message


def deliver(reports: list[str], fault: str | None) -> None:
    for report in reports:
        for listener in listeners:
            listener(with_source(report))
    if fault or (reports and mode() == "fatal"):
        # What was reported before a fault may be its cause.
        raise KernelError("\n".join(map(with_source, filter(None, [fault, *reports]))))
    for report in reports:
        if place := _PLACE.match(report):
            file, line, text = place.groups()
            warnings.warn_explicit(text, KernelWarning, file, int(line), registry=_shown)
        else:
            warn(report, KernelWarning)
