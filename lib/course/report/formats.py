"""A frame as CSV and as LaTeX. In both, a reader's own text stays text."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from ..._support.words import FORMULA, signed

SPECIAL = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # or they might join the end of the row before
    **{sign: f"${sign}$" for sign in "<>|"},
    "\\": r"$\backslash$",
    "^": r"\^{}",
    "~": r"\~{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "²": "$^2$",
    "−": "$-$",
    "–": "--",
    "\u200c": "{}",  # the non-joiner
}
TYPESET = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")  # what LaTeX's own fonts hold


def spreadsheet_csv(frame: pl.DataFrame) -> bytes:
    """CSV in which text that starts like a formula has gained an apostrophe.

    A symbol such as 10001 gains none, since programs join these tables on it.
    """
    safe = frame.with_columns(pl.col(pl.String).str.replace(FORMULA, "'$1"))
    return safe.write_csv(quote_style="non_numeric").encode()


def latex_table(frame: pl.DataFrame, caption: str, digits: str | Mapping[str, str] = ".2f") -> str:
    """A polars frame as a LaTeX `table`, which needs the package booktabs.

    `digits` formats the fractional numbers, as in `".1%"`, or maps columns to such formats.
    """
    aligned = "".join("r" if kind.is_numeric() else "l" for kind in frame.dtypes)
    head, *body = (" & ".join(map(latex, row)) + r" \\" for row in printed(frame, digits))
    lines = [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{latex(caption)}}}", r"\smallskip"]
    lines += [rf"\begin{{tabular}}{{{aligned}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def latex(text: str) -> str:
    """Text as pdfLaTeX will print it. A character that its fonts lack becomes its code point."""
    text = re.sub(r"([-'])(?=\1)", "\\1\u200c", text)  # a pair would become a dash or a quote
    return "".join(
        SPECIAL.get(sign) or (sign if TYPESET.match(sign) else f"{{[U+{ord(sign):04X}]}}")
        for sign in re.sub(r"\s", " ", text)
    )


def printed(frame: pl.DataFrame, digits: str | Mapping[str, str]) -> list[list[str]]:
    """The heads of the columns, and then each row, as a reader should see them."""
    styles = dict.fromkeys(frame.columns, digits) if isinstance(digits, str) else digits
    heads = [name[:1].upper() + name[1:] if len(name) > 1 else name for name in frame.columns]
    rows = frame.iter_rows(named=True)
    return [
        heads,
        *([_cell(v, styles.get(name, ".2f")) for name, v in row.items()] for row in rows),
    ]


def _cell(value: Any, digits: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return signed(value, digits)
    return "–" if value is None else str(value)
