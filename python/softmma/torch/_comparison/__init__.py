"""What another GPU does to a model.

The model runs in two passes. The first, on the baseline, notes its calls and repeats each product
on the other GPUs with the same inputs. In the second, all GPUs advance together, one module at a
time, so that their outputs can be compared and none has to be kept. If a difference passes
the noise floor and has no cause, a few more kernels of the baseline follow.
"""

from ._compare import compare
from ._result import ModelComparison

__all__ = ["ModelComparison", "compare"]
