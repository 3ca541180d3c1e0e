"""What the cases share: a stopwatch."""

import time
from collections.abc import Callable, Iterator
from typing import Any

Rows = Iterator[dict[str, Any]]


def seconds(function: Callable[..., object], *arguments: Any) -> float:
    """The wall-clock time of one call."""
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started
