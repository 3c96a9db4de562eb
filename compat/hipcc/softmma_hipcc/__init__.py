"""softmma-hipcc and its companions: clang's HIP mode, pointed at softmma's runtime."""

from dataclasses import dataclass
from pathlib import Path


class HipccError(Exception):
    """Something that the user must put right, with a message that says how."""


@dataclass(frozen=True)
class Installation:
    """Where softmma's own parts are, in the build tree or once installed."""

    version: str
    root: Path  # the folder that stands in for /opt/rocm
    targets: Path
    prelude: Path  # the folder of headers that fit AMD's to this compiler
    host_headers: Path  # our <hip/...> for other compilers, which must never hide AMD's
    includes: list[Path]  # rocWMMA and the drop-in libraries
    api: Path  # holds <softmma/...>, and may be /usr/include
    libraries: list[Path]
