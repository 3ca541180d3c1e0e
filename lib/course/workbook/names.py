"""Tell a student at once that a variable has replaced a function which the folded cells call."""

from typing import Any

from IPython.core.interactiveshell import InteractiveShell

import lib

from .notes import note


def watch_names(shell: InteractiveShell) -> None:
    """After each cell, say which of the names that came from `lib` it has given another value."""
    imported: set[str] = set()

    def compare(_: object) -> None:
        names = shell.user_ns.keys() & dir(lib)
        ours = {name for name in names if _is_ours(shell.user_ns[name])}
        for name in sorted(imported & (names - ours)):
            note(
                "untrue",
                f"**Your `{name}` has replaced the course's,** which later cells need. Give yours "
                f"another name, and run `from lib import {name}`.",
            )
        imported.clear()
        imported.update(ours)

    shell.events.register("post_run_cell", compare)


def _is_ours(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).startswith("lib.")
