"""Sentences of a chapter that its results must bear out."""

from collections.abc import Iterator
from contextlib import contextmanager

from IPython import get_ipython

from .names import watch_names
from .notes import is_strict, note


@contextmanager
def claim(words: str) -> Iterator[None]:
    """Guard `words`, quoted from the text nearby, with the assertions in the `with` block.

    A failure stops a build or a test. In a student's notebook it shows a note, and the run goes on.
    """
    try:
        yield
    except Exception as error:
        if is_strict():
            error.add_note(f"The text says: “{words}”")
            raise
        if isinstance(error, AssertionError):
            note("untrue", f"**This run does not bear out the text,** where it says “{words}”.")
        else:
            note("untrue", f"**This run cannot test the text,** where it says “{words}”.")


if shell := get_ipython():  # every chapter imports this module
    watch_names(shell)
