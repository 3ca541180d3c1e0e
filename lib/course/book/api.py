"""The API reference: autodoc on the names of the front door, whose docstrings are Markdown."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from numpy.typing import ArrayLike
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import stringify_annotation

from ..._support.markup import block_html
from .files import LIB

# A name's topic goes by the module that `__init__.pyi` takes it from. Others come last, as "More".
TOPICS = {
    "Prices and other data": ("datasets",),
    "Panels and characteristics": ("panels", "universe", "characteristics"),
    "Simulated markets": ("simulate",),
    "Models": ("models", "storage"),
    "Forecasts and scores": ("forecasts", "metrics", "inference"),
    "Tests of models": ("hypotheses",),
    "Portfolios": ("portfolios",),
    "Studies": ("study",),
    "Experiments": ("experiments",),
    "Plots": ("plots",),
    "Writing a chapter": ("course",),
    "Errors": ("_support",),
}
OPENING = """\
# API reference

After `import lib`, each of these is `lib.name`. A model's settings are its arguments.
"""
SETTINGS = {
    "add_module_names": False,
    "autodoc_member_order": "bysource",
    "autodoc_preserve_defaults": True,
    "maximum_signature_line_length": 100,
    "python_use_unqualified_type_names": True,
    "toc_object_entries_show_parents": "hide",
}


def setup(app: Sphinx) -> dict[str, Any]:
    """Fill the page `api`, which is staged empty."""
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("config-inited", _configure)
    app.connect("source-read", _fill_page)
    app.connect("autodoc-process-signature", _as_python)
    app.connect("autodoc-process-docstring", _from_markdown)
    return {"parallel_read_safe": True}


def _configure(app: Sphinx, config: Config) -> None:
    for name, value in SETTINGS.items():
        config[name] = value


def _fill_page(app: Sphinx, name: str, source: list[str]) -> None:
    if name != "api":
        return
    import lib

    topic_of = {module: topic for topic, modules in TOPICS.items() for module in modules}
    entries: dict[str, list[str]] = defaultdict(list)
    for line in ast.parse((LIB / "__init__.pyi").read_bytes()).body:
        if isinstance(line, ast.ImportFrom) and line.module:
            topic = topic_of.get(line.module.partition(".")[0], "More")
            entries[topic] += [_entry(n := a.asname or a.name, getattr(lib, n)) for a in line.names]
    source[0] = OPENING + "".join(
        f"\n## {topic}\n\n```{{eval-rst}}\n" + "\n\n".join(entries[topic]) + "\n```\n"
        for topic in (*TOPICS, "More")
        if topic in entries
    )


def _entry(name: str, value: object) -> str:
    if inspect.ismodule(value):
        return "\n\n".join(
            _entry(f"{name}.{inner}", member)
            for inner, member in vars(value).items()
            if getattr(member, "__module__", "") == value.__name__ and not inner.startswith("_")
        )
    if inspect.isclass(value):
        return f".. autoclass:: lib::{name}\n   :members:"
    if callable(value):
        return f".. autofunction:: lib::{name}"
    return f".. autodata:: lib::{name}\n   :no-value:"


def _as_python(*event: Any) -> tuple[str | None, str | None]:
    """Sphinx spells `ArrayLike` out, and cannot parse a default such as `<factory>`."""
    *_, signature, returned = event
    if signature:
        signature = signature.replace(stringify_annotation(ArrayLike, "smart"), "ArrayLike")
        signature = re.sub(r"(?<==) ?<[^=]*?>(?=[,)])", "...", signature)
    return signature, returned


def _from_markdown(
    app: Sphinx, kind: str, name: str, value: Any, options: object, lines: list[str]
) -> None:
    """A class adds the docstrings of its unlisted bases, which explain inherited settings."""
    import lib

    text = "\n".join(lines)
    if kind == "class":
        bases = [base for base in value.__mro__[1:] if base.__module__.startswith("lib.")]
        unlisted = [base for base in bases if base.__name__ not in dir(lib)]
        text = "\n\n".join([text, *(inspect.getdoc(base) or "" for base in unlisted)])
    elif kind == "data":  # its docstring would be that of its type
        text = (
            ", ".join(f"`{item}`" for item in value)
            if isinstance(value, Collection)
            else f"`{value!r}`"
        )
    html = block_html(text)
    lines[:] = (
        [".. raw:: html", "", *(f"   {line}" for line in html.splitlines()), ""] if html else []
    )
