"""Autotuning without a clock: how long a simulation takes says nothing of a card."""

import copy
import math
from collections.abc import Callable
from contextvars import ContextVar
from types import MethodType
from typing import Any

from triton.runtime import Autotuner

from .._warnings import warn


class NotTimedWarning(UserWarning):
    """Something asked how fast a kernel is, which the simulated GPU cannot tell."""


_only_trying = ContextVar("only_trying", default=False)


def is_only_trying() -> bool:
    """Whether a kernel is to be compiled and loaded, to see if it is valid, but not run."""
    return _only_trying.get()


def _try(call: Callable[[], None], quantiles: list[float]) -> list[float]:
    token = _only_trying.set(True)
    try:
        call()
    finally:
        _only_trying.reset(token)
    return [0.0 for _ in quantiles]


_bench = Autotuner._bench


class _Settled(dict[str, Any]):
    """Marks a tuner's `nargs`, which it makes anew for each call, once that has a configuration."""


def _bench_first(tuner: Autotuner, *arguments: Any, config: Any, **options: Any) -> Any:
    """Triton still decides what is valid, and runs users' hooks. What is not takes for ever."""
    if isinstance(tuner.nargs, _Settled):
        return [math.inf] * 3
    trial = copy.copy(tuner)
    trial.do_bench = _try
    if not (tuner.user_defined_pre_hook or tuner.user_defined_post_hook):
        # Triton's own restore tensors, which a trial leaves alone, from copies that threads share.
        trial.pre_hook = trial.post_hook = lambda *arguments, **options: None
    times = _bench(trial, *arguments, config=config, **options)
    if math.isfinite(times[0]):
        tuner.nargs = _Settled(tuner.nargs)
        name = tuner.base_fn.__name__
        warn(f"nothing was timed: {name} takes its first valid config, {config}", NotTimedWarning)
    return times


def _skip_disk_cache(
    tuner: Autotuner, key: object, configs: object, tune: Callable[[], None]
) -> bool:
    """A real card may share that cache, and must not inherit this choice."""
    tune()
    return False


def take_first_configurations() -> None:
    Autotuner._bench, Autotuner.check_disk_cache = _bench_first, _skip_disk_cache


def untimed_copy(tuner: Autotuner, choices: dict[Any, Any]) -> Autotuner:
    """Does the same for one call, and keeps what it chooses apart from what the tuner has."""
    twin = copy.copy(tuner)
    twin.cache, twin.cache_results, twin._bench = choices, False, MethodType(_bench_first, twin)
    return twin
