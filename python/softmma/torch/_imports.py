"""Acts on a module once the program imports it, and never imports it for the program."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[Any], None]


def when_imported(name: str, action: Action) -> None:
    if sys.modules.get(name):
        action(import_module(name))  # That waits, if another thread is still importing it.
    else:
        sys.meta_path.insert(0, _Finder(name, action))


class _Finder:
    """It stays for good, since a list that shrinks makes other threads' imports skip a finder."""

    def __init__(self, name: str, action: Action) -> None:
        self._name, self._action = name, action

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.loader:
                    self._act_after(spec.loader)
                return spec
        return None

    def _act_after(self, loader: Any) -> None:
        execute = loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == self._name:  # A loader may serve many modules.
                self._name = ""
                self._action(module)

        loader.exec_module = execute_and_act
