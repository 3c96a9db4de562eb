"""convolution."""

from typing import Any

OPERATORS: dict[str, Any] = {}
