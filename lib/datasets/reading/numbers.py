"""Numbers as finance writes them: $1,234.50, 1.234,5, 71.16M, (0.5%), and codes for missing."""

from collections.abc import Mapping

import polars as pl

from ..._support.errors import InputError, option

# A lone letter is CRSP's, SAS's or Stata's code for a missing value.
MISSING = r"(?i)^(|\.?[a-z]|n\.?/?a\.?|nan|null|none|nil|nd|missing|<na>|[-.?—]+|#.*)$"
ORNAMENT = r"[\s'’$€£¥₹]|USD|EUR|GBP|CHF"
SUFFIXES = {"%": 0.01, "K": 1e3, "k": 1e3, "M": 1e6, "B": 1e9}


def has_number(column: pl.Series) -> bool:
    """Whether any cell starts like a number."""
    if column.dtype == pl.String:
        return column.str.contains(rf"^({ORNAMENT}|[^\p{{L}}])*\d").any()
    return column.dtype.is_numeric() and column.cast(pl.Float64).is_finite().any()


def parse_numbers(
    rows: pl.DataFrame, labels: Mapping[str, str], decimal: str | None
) -> pl.DataFrame:
    """Make floats of the columns in `labels`, which gives their names in the reader's file."""
    texts = {name: rows[name] for name in labels if not _casts(rows[name])}
    if texts or decimal == "comma":
        written = {name: rows[name] for name in labels if rows[name].dtype == pl.String}
        decimal = decimal or _decimal_mark(list(written.values()))
        if decimal == "comma":
            texts |= written
        rows = rows.with_columns(
            _parse(text.cast(pl.String), decimal, labels[name]) for name, text in texts.items()
        )
    return rows.with_columns(rows[name].cast(pl.Float64) for name in labels)


def _casts(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)
    return column.cast(pl.Float64, strict=False).null_count() == column.null_count()


def _decimal_mark(columns: list[pl.Series]) -> str:
    """Choose the mark that more cells prove. `1,234` proves nothing; `1,23` and `1.234.567` do."""
    with_comma = [column.filter(column.str.contains(",", literal=True)) for column in columns]
    example = next((column[0] for column in with_comma if len(column)), None)
    if example is None:
        return "point"

    def proofs(mark: str, other: str) -> int:
        decimals = rf"{mark}(\d\d?|\d{{4,}})([^\d.,]|$)|(^\D*0|\d{{4}}){mark}\d"
        pattern = rf"{decimals}|{other}\d+[.,]\d{{3}}{mark}|{other}\d+{mark}|{other}\d+{other}"
        return sum(int(column.str.contains(pattern).sum()) for column in columns)

    point, comma = proofs(r"\.", ","), proofs(",", r"\.")
    if point == comma:
        raise InputError(
            f"The numbers are ambiguous: the comma in {example!r} could mark decimals or "
            f"thousands. Give {option('decimal', 'comma')} or {option('decimal', 'point')}."
        )
    return "point" if point > comma else "comma"


def _parse(column: pl.Series, decimal: str, label: str) -> pl.Series:
    mark, group = (".", ",") if decimal == "point" else (",", ".")
    text = (
        column.str.normalize("NFKC")
        .str.replace_all(ORNAMENT, "")
        .str.replace_all("[−–]", "-")
        .str.replace(r"^\((.+)\)$", "-${1}")
        .str.replace(r"^(.*\d)-$", "-${1}")
    )
    scale = text.str.slice(-1).replace_strict(SUFFIXES, default=1.0, return_dtype=pl.Float64)
    digits = text.str.strip_chars_end("".join(SUFFIXES)).str.replace_all(group, "", literal=True)
    numbers = digits.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False) * scale
    grouped = text.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}}(\D|$)")
    wrong = numbers.is_null() | (text.str.contains(group, literal=True) & ~grouped)
    wrong &= ~text.str.contains(MISSING)
    if wrong.any():
        raise InputError(
            f"{column.filter(wrong)[0]!r} in {label} is not a number with a decimal {decimal}. "
            "Correct it, or say which column is which with `columns`."
        )
    return numbers.alias(column.name)
