"""One program is all of these tools, and goes by the name that it was called by."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from pathlib import Path

from . import HipccError, Installation
from .driver import hipcc
from .queries import hipconfig, list_agents
from .setup import setup_hip
from .stages import REAL_CLANG, run_job

TOOLS = {
    "setup-hip": setup_hip,
    "hipconfig": hipconfig,
    "amdgpu-arch": list_agents,
    "rocm_agent_enumerator": list_agents,
}


def main(argv: list[str], installation: Installation) -> int:
    tool = TOOLS.get(Path(argv[0]).name, hipcc)
    prefix, failure = ("softmma:", 3) if tool is setup_hip else ("softmma-hipcc: error:", 1)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # tidies up first
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # or clang would inherit Python's choice
    try:
        if clang := os.environ.get(REAL_CLANG):
            return run_job(argv[1:], clang)
        tool(argv[1:], installation)
    except (HipccError, OSError, subprocess.CalledProcessError) as error:
        print(prefix, error, file=sys.stderr)
        return failure
    except KeyboardInterrupt:
        return 130
    return 0
