"""What a table of results allows one to say, in plain words.

Each verdict takes rows shaped like `Study.table()`, live or recorded, and allows for every test in
them: filter the table to the tests that were planned, never to those that came out well.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

from ..forecasts import FORECASTERS
from ..inference import holm
from ..models.catalogue import MODELS

LEVEL = 0.05
LABELS = {
    "market": "Market",
    "rppca": "RP-PCA",
    "projected": "Projected",
    "mean": "Mean",
    "ar1": "AR(1)",
}
UNRANKED = "The forecasts are all tied, or rank enough stocks on too few dates"


def label(name: str) -> str:
    """A model or forecaster as the course prints it: `ca1` is CA1. Other text is left alone."""
    return LABELS.get(name, name.upper() if name in MODELS or name in FORECASTERS else name)


def signed(value: float, digits: str = ".3f") -> str:
    """A number with a true minus sign."""
    return f"{value:z{digits}}".replace("-", "−")


def listed(items: Iterable[str]) -> str:
    """A, B and C."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def tested(table: pl.DataFrame, score: str = "ic") -> pl.DataFrame:
    """The rows that have `score`, with its p-value alone (`p`) and among them all (`holm_p`).

    The IC has a p-value of its own. Any other is read off the side of the 95% interval that faces
    zero, by the normal approximation, so that it is under 0.05 just when the interval excludes 0.
    """
    rows = table.drop_nulls(score)
    if score != "ic":
        value, low, high = (
            rows[score + end].cast(float).to_numpy() for end in ("", "_low", "_high")
        )
        reach = np.where(value > 0, value - low, high - value).clip(1e-300)
        rows = rows.with_columns(p=2 * ndtr(-ndtri(0.975) * np.abs(value) / reach))
    return rows.with_columns(holm_p=holm(rows["p"].to_numpy()))


def explanation_verdict(table: pl.DataFrame) -> str:
    """How much of returns the models explain, judged on held-out stocks."""
    models = table.unique(["model", "n_factors"], maintain_order=True)
    best = models.sort("held_out_r2", descending=True, maintain_order=True).row(0, named=True)
    name = "The market alone" if best["model"] == "market" else _name(best, table, forecaster=False)
    text = (
        f"{name} explains "
        f"{interval(best, 'held_out_r2', '.1%')} of the squared returns of held-out stocks, and "
        f"{signed(best['total_r2'], '.1%')} when a stock's own return helps to make the factors."
    )
    if best["held_out_r2_low"] <= 0:
        text += " That cannot be told from explaining nothing."
    if len(models) > 1:
        text += " No other model has a higher held-out R²."
        market = models.filter(model="market")["held_out_r2"]
        if len(market) and best["model"] != "market":
            text += f" The market alone explains {signed(market[0], '.1%')}."
    return text


def forecast_verdict(table: pl.DataFrame) -> str:
    """Whether the forecasts rank stocks better than chance, and what the test could have found."""
    rows = tested(table)
    if rows.is_empty():
        return f"{UNRANKED}, so there is no IC to test."
    sentences = _findings(
        rows,
        "ic",
        ".3f",
        above="Returns are ranked better than chance, with a mean IC above zero, by",
        below="Returns are ranked backwards, with a mean IC below zero, by",
        nothing="There is no evidence that the forecasts rank returns better than chance",
    )
    sentences[-1] += _allowance(rows)
    if (rows["holm_p"] >= LEVEL).any():
        smallest = np.median(rows["detectable_ic"].to_numpy())
        sentences.append(
            "The smallest IC that a single test of this length would find four times in five is "
            f"about {smallest:.3f}, so a weaker signal could well go unseen."
        )
    unranked = table.filter(pl.col("ic").is_null())["model"].unique(maintain_order=True)
    if len(unranked):
        sentences.append(
            f"Forecasts that tie, or rank too few stocks, have no IC and are not counted: "
            f"{listed(map(label, unranked))}."
        )
    return " ".join(sentences)


def error_verdict(table: pl.DataFrame) -> str:
    """Whether the forecasts have a smaller squared error than always forecasting zero."""
    rows = tested(table, "predictive_r2")
    sentences = _findings(
        rows,
        "predictive_r2",
        ".2%",
        above="In squared error a forecast of zero is beaten, with a predictive R² above 0, by",
        below="In squared error a forecast of zero beats",
        nothing="In squared error there is no evidence that a forecast of zero is beaten",
    )
    return " ".join(sentences) + _allowance(rows)


def trading_verdict(table: pl.DataFrame) -> str:
    """Whether the long-short portfolios earn anything, before costs and after."""
    if tested(table, "sharpe").is_empty():
        return f"{UNRANKED}, so there is no portfolio to judge."
    stages = {"sharpe": "Before costs", "net_sharpe": "After costs"}
    sentences = (
        sentence
        for score, stage in stages.items()
        for sentence in _findings(
            tested(table, score),
            score,
            ".2f",
            above=f"{stage}, the Sharpe ratio is above zero for",
            below=f"The Sharpe ratio {stage.lower()} is below zero for",
            nothing=f"{stage}, there is no evidence of a Sharpe ratio above zero",
        )
    )
    return " ".join(sentences) + _allowance(tested(table, "sharpe"))


def _findings(
    rows: pl.DataFrame, score: str, digits: str, above: str, below: str, nothing: str
) -> list[str]:
    """Sentences on the scores that differ from zero once all of `rows` are allowed for."""
    found = rows.filter(pl.col("holm_p") < LEVEL).sort(pl.col(score).abs(), descending=True)
    good, bad = found.filter(pl.col(score) > 0), found.filter(pl.col(score) < 0)

    def named(some: pl.DataFrame) -> str:
        first = some.row(0, named=True)
        example = f"{_name(first, rows)}, at {interval(first, score, digits)}"
        share = "all" if len(some) == len(rows) else f"{len(some)} of the"
        several = f"{share} {len(rows)} forecasts, led by "
        return several * (len(some) > 1) + example

    sentences = [f"{above} {named(good)}." if len(good) else f"{nothing}."]
    if not len(good) and (lucky := len(rows.filter(pl.col("p") < LEVEL, pl.col(score) > 0))):
        sentences[0] = f"{nothing}, though {lucky} of {len(rows)} would pass if tested alone."
    if len(bad):
        sentences.append(f"{below} {named(bad)}.")
    return sentences


def _allowance(rows: pl.DataFrame) -> str:
    return f" Holm's method allows for the {len(rows)} tests." if len(rows) > 1 else ""


def _name(row: Mapping[str, Any], table: pl.DataFrame, forecaster: bool = True) -> str:
    factors = f" (K = {row['n_factors']})" if table["n_factors"].n_unique() > 1 else ""
    using = f" with {label(row['forecaster']).replace('Mean', 'the mean')}" if forecaster else ""
    return label(row["model"]) + factors + using


def interval(row: Mapping[str, Any], score: str, digits: str) -> str:
    """A row's score, with its 95% interval in brackets."""
    value, low, high = (signed(row[score + end], digits) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"
