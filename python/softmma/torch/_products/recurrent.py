"""recurrent."""

from typing import Any

OPERATORS: dict[str, Any] = {}
FUNCTIONS: dict[Any, Any] = {}
