"""Which Tritons can run on the executor. With much older ones, `softmma.triton` cannot load."""

from ._core import UnsupportedError

_OLDEST = (3, 5)


def is_recent_triton() -> bool:
    import triton

    return tuple(map(int, triton.__version__.split(".")[:2])) >= _OLDEST


def require_recent_triton() -> None:
    import triton

    if not is_recent_triton():
        oldest = ".".join(map(str, _OLDEST))
        raise UnsupportedError(f"Triton {triton.__version__} is too old: install {oldest} or later")
