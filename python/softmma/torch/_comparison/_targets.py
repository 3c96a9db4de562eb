"""The GPUs to compare, as the user names them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..._arithmetic import Arithmetic, ArithmeticLike

Arch: TypeAlias = str | ArithmeticLike | Mapping[str, Any]


class Target(NamedTuple):
    label: str
    options: dict[str, Any]  # all the arguments of `emulate`

    def with_another_kernel(self) -> "Target":
        """The same GPU with another legal order of summation."""
        chains = 2 * max(self.options.get("split_k") or 1, 1)
        return Target(f"{self.label} split_k={chains}", self.options | {"split_k": chains})


def read_targets(archs: str | Iterable[Arch], shared: dict[str, Any]) -> list[Target]:
    """The baseline, its noise floor, and the others. No two have the same label."""
    if isinstance(archs, Mapping | Arithmetic):
        raise TypeError("archs must be a list, such as ['h100', {'arch': 'mi300x', 'split_k': 4}]")
    given = map(str.strip, archs.split(",")) if isinstance(archs, str) else archs
    targets = [_target(each, shared) for each in given]
    if len(targets) < 2:
        raise ValueError("archs needs a baseline and at least one other, as in ['h100', 'mi300x']")
    targets.append(targets[0].with_another_kernel())
    labelled: dict[str, Target] = {}
    for label, options in targets:
        while label in labelled:
            label += "'"
        labelled[label] = Target(label, options)
    baseline, *others, floor = labelled.values()
    return [baseline, floor, *others]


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
