"""One line on stderr that is written over."""

import shutil
import sys
import time

_INTERVAL = 0.1  # seconds


class Progress:
    def __init__(self, is_shown: bool | None) -> None:
        """By default it is shown on a terminal and in a notebook."""
        if is_shown is None:
            is_shown = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._is_shown, self._width, self._due = is_shown, 0, 0.0

    def show(self, text: str) -> None:
        if self._is_shown and time.monotonic() >= self._due:
            text = text[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width, self._due = len(text), time.monotonic() + _INTERVAL

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
