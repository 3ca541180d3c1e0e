"""A data frame as an HTML table that is formatted for reading."""

import datetime
import numbers
import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from .._support.errors import InputError
from .._support.markup import inline_html

Format = str | Callable[[Any], str]


def table_html(frame: Any, caption: str, formats: Mapping[Any, Format] | None = None) -> str:
    """A pandas or polars frame as a captioned table. A pandas index gives the row headers."""
    if not isinstance(frame, pd.DataFrame | pd.Series):
        frame = frame.to_pandas(use_pyarrow_extension_array=True)  # integers survive a null
    frame = pd.DataFrame(frame)
    formats = formats or {}
    labelled = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    levels = enumerate(frame.index.names if labelled else [])
    labels = [(name, pd.Series(frame.index.get_level_values(i))) for i, name in levels]
    columns = [*labels, *frame.items()]
    if unknown := set(formats) - {name for name, _ in columns}:
        raise InputError(f"`formats` names {unknown}, but the columns are {list(frame.columns)}.")

    head, cells = "", []
    for position, (name, values) in enumerate(columns):
        is_label = position < len(labels)
        style = ' class="number"' if _is_number(values) and not is_label else ""
        title = inline_html(", ".join(map(str, name)) if isinstance(name, tuple) else str(name))
        head += "<td></td>" if name in (None, "") else f'<th scope="col"{style}>{title}</th>'
        cell = '<th scope="row">{}</th>' if is_label else f"<td{style}>{{}}</td>"
        cells.append([cell.format(inline_html(_text(v, formats.get(name)))) for v in values])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    return (
        f'<figure class="tabled"><figcaption>{inline_html(caption, links=True)}</figcaption>'
        '<div class="scroll" tabindex="0" role="group" aria-label="Table">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div></figure>"
    )


def literal(text: str) -> str:
    """A reader's own text, such as a symbol, in which a table will see no Markdown or maths."""
    return re.sub(r"[\\`*_$\[]", r"\\\g<0>", text)


def _is_number(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def _text(value: Any, style: Format | None) -> str:
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, str):
        return value
    if style is not None:
        text = style(value) if callable(style) else style.format(value)
    elif isinstance(value, bool):
        text = "yes" if value else "no"
    elif isinstance(value, numbers.Integral):
        text = f"{value:,}" if abs(int(value)) > 9999 else str(value)  # a year takes no comma
    elif isinstance(value, numbers.Real):
        text = f"{value:,.3f}"
    elif isinstance(value, datetime.date):
        text = f"{value:%Y-%m-%d}"
    else:
        text = str(value)
    return re.sub(r"^-(?=[0.]+%?$)", "", text).replace("-", "−", text.startswith("-"))
