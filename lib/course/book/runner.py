"""Jupyter Book in a process of its own, started early so that it loads while other work goes on."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from ..._support.errors import InputError


@contextmanager
def jupyter_book(folder: Path) -> Iterator[Callable[[], None]]:
    """Give a function that builds `folder/sources` into `folder/html`, once."""

    def build() -> None:
        problems = process.communicate("go")[1].replace(f"{folder / 'sources'}{os.sep}", "")
        if process.returncode:
            raise InputError(f"Jupyter Book stopped:\n{problems.split('Traceback')[0] or problems}")

    command = [sys.executable, "-P", "-m", f"{__package__}.extension", str(folder)]
    environment = {**os.environ, "PYTHONUTF8": "1", "NO_COLOR": "1"}
    with Popen(
        command, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, encoding="utf-8", env=environment
    ) as process:
        try:
            yield build
        finally:
            process.kill()
