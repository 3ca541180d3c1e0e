"""A cell's tags. It imports nothing slow, since even a build with nothing to do needs it."""

from nbformat import NotebookNode


def tags(cell: NotebookNode) -> set[str]:
    """The cell's tags."""
    return set(cell.metadata.get("tags", []))
