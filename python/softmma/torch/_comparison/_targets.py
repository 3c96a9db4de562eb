"""The GPUs to compare, as the user names them."""

import os
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..._arithmetic import Arithmetic, ArithmeticLike

Arch: TypeAlias = str | ArithmeticLike | Mapping[str, Any]

_SPLITS = (2, 4, 8, 3)  # of k, in the kernels that make a floor


class Target(NamedTuple):
    label: str
    options: dict[str, Any]  # all the arguments of `emulate`

    def with_another_kernel(self, parts: int = 2) -> "Target":
        """The same GPU with another legal order of summation."""
        chains = parts * max(self.options.get("split_k") or 1, 1)
        return Target(f"{self.label} split_k={chains}", self.options | {"split_k": chains})


class Targets(NamedTuple):
    """No two have the same label."""

    baseline: Target
    floor: Target
    others: list[Target]
    more_kernels: list[Target]  # for when the floor may be low by chance


def read_targets(archs: str | Iterable[Arch], shared: dict[str, Any]) -> Targets:
    if isinstance(archs, Mapping | Set | Arithmetic):
        raise TypeError("archs must be a list with the baseline first, such as ['h100', 'mi300x']")
    given = map(str.strip, archs.split(",")) if isinstance(archs, str) else archs
    gpus = [_target(each, shared) for each in given]
    if len(gpus) < 2:
        raise ValueError("archs needs a baseline and at least one other, as in ['h100', 'mi300x']")
    labelled: dict[str, Target] = {}
    for label, options in (*gpus, *map(gpus[0].with_another_kernel, _SPLITS)):
        while label in labelled:
            label += "'"
        labelled[label] = Target(label, options)
    targets = list(labelled.values())
    floor, *more_kernels = targets[len(gpus) :]
    return Targets(targets[0], floor, targets[1 : len(gpus)], more_kernels)


def _target(given: Arch, shared: dict[str, Any]) -> Target:
    if isinstance(given, str):
        given = {"arch": given}
    elif isinstance(given, Arithmetic | os.PathLike):
        given = {"arithmetic": given}
    elif not isinstance(given, Mapping):
        raise TypeError(f"{given!r} is no GPU's name, Arithmetic, Path or dict of options")
    options = dict(given)
    label = options.pop("name", None) or " ".join(
        _word_for(key, options[key]) for key in sorted(options, key=_is_option)
    )
    return Target(str(label), shared | options)


def _is_option(key: str) -> bool:
    return key not in ("arch", "arithmetic")


def _word_for(key: str, value: Any) -> str:
    if _is_option(key):
        return f"{key}={value}"
    if isinstance(value, Arithmetic):
        return value.name if len(value) == 1 else "arithmetic"
    return Path(value).stem if key == "arithmetic" else str(value)
