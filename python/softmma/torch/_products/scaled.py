"""scaled."""

from typing import Any

OPERATORS: dict[str, Any] = {}
