"""What a chapter puts on its page, in the book, the slides and JupyterLab alike."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, TypeVar

from IPython.display import display
from matplotlib.figure import Figure

from .._support.markup import inline_html, without_tags
from ..plots import image_html
from .quiz.widget import quiz, review
from .tables import Format, table_html

__all__ = ["explore", "quiz", "review", "say", "source", "table"]

Value = TypeVar("Value")

# An inline handler is the one kind of script that the book, the slides and JupyterLab all run.
SLIDE = (
    "this.closest('figure').querySelectorAll('.frame').forEach((frame, i) => {"
    " frame.hidden = i != this.value;"
    " if (frame.hidden) return;"
    " this.nextElementSibling.textContent = frame.dataset.value;"
    " this.setAttribute('aria-valuetext', frame.dataset.value); })"
)
WITHOUT_SCRIPT = (
    "<noscript><style>.explore .slider{display:none!important}"
    ".explore .frame::before{content:attr(data-label) ': ' attr(data-value);display:block}"
    ".explore .frame{display:block!important}</style></noscript>"
)


def say(markdown: str) -> None:
    """Show computed prose. A tag outside code and maths stays text."""
    text = without_tags(inspect.cleandoc(markdown))
    display({"text/markdown": text, "text/plain": markdown}, raw=True)


def table(frame: Any, caption: str, formats: Mapping[Any, Format] | None = None) -> None:
    """Show a pandas or polars frame. `formats` maps a column to a format string or a function."""
    display({"text/html": table_html(frame, caption, formats), "text/plain": caption}, raw=True)


def explore(
    draw: Callable[[Value], tuple[Figure, str]], values: Iterable[Value], label: str, caption: str
) -> None:
    """Show a slider over `values`. `draw(value)` returns a figure and its alt text."""
    values = list(values)
    texts = [escape(f"{value:g}" if isinstance(value, float) else str(value)) for value in values]
    frames = "".join(
        f'<div class="frame" data-label="{escape(label.replace("$", ""))}" data-value="{text}"'
        f"{' hidden' if position else ''}>{image_html(*draw(value))}</div>"
        for position, (value, text) in enumerate(zip(values, texts, strict=True))
    )
    room = f"flex:0 1 {max(map(len, texts))}ch;min-width:4em"  # or the track moves under a finger
    html = (  # the data attribute stops JupyterLab from taking the arrow keys
        f'<figure class="shown explore">{frames}'
        '<label class="slider" style="display:flex;gap:1em;align-items:center;max-width:720px">'
        f"<span>{inline_html(label)}</span>"
        f'<input type="range" min="0" max="{len(values) - 1}" value="0" autocomplete="off" '
        'data-lm-suppress-shortcuts="true" '
        f'style="flex:1" aria-valuetext="{texts[0]}" oninput="{escape(SLIDE)}">'
        f'<b aria-hidden="true" style="{room}">{texts[0]}</b></label>{WITHOUT_SCRIPT}'
        f"<figcaption>{inline_html(caption, links=True)}</figcaption></figure>"
    )
    display({"text/html": html, "text/plain": caption}, raw=True)


def source(definition: Any) -> None:
    """Show the library's own source for a class or function."""
    code = inspect.cleandoc("\n" + inspect.getsource(definition))
    display({"text/markdown": f"````python\n{code}\n````", "text/plain": code}, raw=True)
