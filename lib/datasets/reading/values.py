"""What the numbers mean: prices or returns, in which units, and which cannot be true."""

import polars as pl

from ..._support.errors import InputError
from ..prices import Frequency
from .names import plain
from .options import Log, Options

MISSING_CODES = [-99.0, -99.99, -999.0, -999.99, -9999.0]
CRSP_PRICES = ("prc", "dlyprc", "mthprc")
# The median size of a return: below the first it is a fraction, above the second a percentage.
TYPICAL_RETURN: dict[Frequency, tuple[float, float]] = {
    "daily": (0.06, 0.15),
    "monthly": (0.2, 0.5),
}


def name_wide_values(rows: pl.DataFrame, options: Options, log: Log) -> pl.DataFrame:
    """Decide whether a wide table holds prices, which are positive, or returns."""
    if "value" not in rows.columns:
        return rows
    kind = options.values or ("returns" if options.units or log.percent_signs else None)
    if not kind:
        values = _known(rows["value"])
        negative = (values < 0).sum() / max(len(values), 1)
        near_zero_or_one = (values.abs() < 0.25) | ((values - 1).abs() < 0.05)
        if negative >= 0.25:
            kind = "returns"
        elif negative <= 0.1 and near_zero_or_one.sum() <= 0.6 * len(values):
            kind = "prices"
        else:
            raise InputError(
                "The table could hold prices or returns. Give --values prices or --values "
                "returns; from gross returns, such as 1.01, subtract 1 first."
            )
    role = kind.removesuffix("s")
    log.columns[role] = log.columns.pop("value")
    return rows.rename({"value": role})


def returns_from(rows: pl.DataFrame) -> str:
    """The role of the column that returns come from."""
    return next(role for role in ("adjusted_price", "return", "price") if role in rows.columns)


def is_crsp(log: Log) -> bool:
    """Whether the columns carry CRSP's names, and so follow its conventions."""
    return plain(log.columns.get("price", "")) in CRSP_PRICES or (
        plain(log.columns.get("symbol", "")) == "permno"
    )


def in_fractions(
    rows: pl.DataFrame, frequency: Frequency, options: Options, log: Log
) -> pl.DataFrame:
    """Blank the codes for a missing return, and divide percentages by 100."""
    roles = [role for role in ("return", "delisting_return") if role in rows.columns]
    if not roles:
        return rows
    stated = "fraction" if log.percent_signs else options.units
    units = stated or _units(_known(rows[roles[0]]), frequency, log)
    if units == "percent":
        log.notes.append("Returns were read as percentages.")
    ret = pl.col(roles) / (100 if units == "percent" else 1)
    return rows.with_columns(pl.when(~pl.col(roles).is_in(MISSING_CODES) & (ret >= -1)).then(ret))


def usable(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Set aside rows with no valid price or return. Other impossible values become missing."""
    source = returns_from(rows)
    if is_crsp(log) and "price" in rows.columns:  # a minus sign marks a bid-ask midpoint
        rows = rows.with_columns(pl.col("price").abs())
    numbers = pl.col(pl.Float64)
    rows = rows.with_columns(pl.when(numbers.is_finite()).then(numbers))
    # A row with no return still shows that the stock was listed, if it has something else.
    excuses = ["delisting_return"]
    if source == "return":
        excuses += ["price", *(name for name in rows.columns if name.startswith("own "))]
    bare = pl.all_horizontal(True, *(pl.col(n).is_null() for n in excuses if n in rows.columns))
    reason = "missing or impossible return" if source == "return" else "missing or non-finite price"
    rows = log.set_aside(rows, pl.col(source).is_null() & bare, reason)
    if source != "return":
        rows = log.set_aside(rows, (pl.col(source) <= 0) & bare, "non-positive price")
    positive = pl.col(set(rows.columns) & {"price", "adjusted_price", "volume", "dollar_volume"})
    return rows.with_columns(pl.when(positive > 0).then(positive))


def _known(values: pl.Series) -> pl.Series:
    return values.filter(values.is_finite() & (values != 0) & ~values.is_in(MISSING_CODES))


def _units(returns: pl.Series, frequency: Frequency, log: Log) -> str:
    """Fractions and percentages differ a hundredfold, so the size of a usual return tells."""
    size = returns.abs().to_frame().median().item() or 0
    small, large = TYPICAL_RETURN[frequency]
    labelled = "%" in log.columns.get("return", "")
    if size < small:
        return "fraction"
    if size > large or labelled or (returns < -1).sum() > 0.01 * len(returns):
        return "percent"
    raise InputError(
        f"A typical {frequency} return here is {size:.2g}, which could be a fraction or a "
        "percentage. Give --units fraction or --units percent."
    )
