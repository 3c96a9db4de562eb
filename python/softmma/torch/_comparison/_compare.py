"""The call itself."""

import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from .._block import AdaptedWarning, NotEmulatedWarning
from ._arguments import hint_for, read_arguments
from ._guard import TakesGradients, WritesWeights
from ._passes import Passes
from ._program import Program
from ._progress import Progress
from ._result import ModelComparison
from ._targets import Arch, Targets
from ._verdict import Evidence

_one_at_a_time = threading.RLock()  # Comparisons borrow the process's random generators.


def compare(
    model: Callable[..., Any],
    /,
    *inputs: Any,
    archs: str | Iterable[Arch] | None = None,
    progress: bool | None = None,
    **keywords: Any,
) -> ModelComparison:
    """Runs `model(*inputs, **keywords)` as several GPUs would, and says whether they differ by
    more than a change of kernel does.

    Every run starts from the same state and random draws, and is under `torch.no_grad()` unless it
    takes gradients. The model, its optimizer, the inputs and the random generators are left as they
    were.

    Args:
        model: A module, a method of one such as `model.generate`, or a function that calls some.
        archs: The baseline, then the others. Each is a GPU's name, an `Arithmetic`, or a dict of
            `emulate`'s arguments, which may also have a "name". The list may instead come last
            among the inputs.
        progress: Whether to show it on stderr. By default it is shown to a terminal or notebook.
        keywords: Those that `emulate` takes apply to every GPU, unless the model has a parameter of
            that name. The rest go to the model.
    """
    targets, args, kwargs = read_arguments(model, inputs, archs, keywords)
    line = Progress(progress)
    with _one_at_a_time, warnings.catch_warnings():
        for category in (NotEmulatedWarning, AdaptedWarning):  # The verdict says these, once.
            warnings.simplefilter("ignore", category)
        try:
            return ModelComparison(_gather(Program(model, args, kwargs), targets, line))
        except Exception as error:
            if hint := hint_for(args):
                error.add_note(hint)
            raise
        finally:
            line.clear()


def _gather(program: Program, targets: Targets, line: Progress) -> Evidence:
    """Begins again each time that the program turns out to need more than inference does."""
    while True:
        try:
            return Passes(program, targets, line).run()
        except TakesGradients:
            program.takes_gradients = True
        except WritesWeights as error:
            if program.writes_weights:
                message = f"{error} changes a weight through a view that the runs would share"
                raise ValueError(message) from None
            program.writes_weights = True
