"""What a table of results allows one to say, in plain words.

Each verdict takes a `Study`, or recorded rows shaped like its table, and allows for every test in
them: filter a table to the tests that were planned, never to those that came out well. Given a
study, it claims nothing that leaving out the suspect returns would change.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from .._support.words import listed, signed
from ..forecasts import FORECASTERS
from ..inference import LEVEL, holm
from ..models.catalogue import CATALOGUE
from .results import Study, p_column

LABELS = {
    "market": "Market",
    "rppca": "RP-PCA",
    "projected": "Projected",
    "ridge": "Ridge",
    "trees": "Trees",
    "truth": "Truth",
    "mean": "Mean",
    "ar1": "AR(1)",
    "var": "VAR(1)",
}
SCORES = {  # of forecasts: each one's name and format
    "ic": ("mean IC", ".3f"),
    "predictive_r2": ("predictive R²", ".2%"),
    "sharpe": ("Sharpe ratio", ".2f"),
    "net_sharpe": ("Sharpe ratio", ".2f"),
}
UNRANKED = "The forecasts are all tied, or rank enough stocks on too few dates"


def label(name: str) -> str:
    """A model or forecaster as the course prints it: `ca1` is CA1. Other text is left alone."""
    if in_grid := re.fullmatch(r"(.+)_k(\d+)", name):
        return f"{label(in_grid[1])} (K = {in_grid[2]})"
    return LABELS.get(name, name.upper() if name in CATALOGUE or name in FORECASTERS else name)


def tested(table: pl.DataFrame, score: str = "ic") -> pl.DataFrame:
    """The rows that have `score`, with its p-value alone (`p`) and among them all (`holm_p`)."""
    rows = table.drop_nulls(score).with_columns(p=p_column(score))
    return rows.with_columns(holm_p=holm(rows["p"].to_numpy()))


def explanation_verdict(results: Study | pl.DataFrame) -> str:
    """How much of returns the models explain, judged on held-out stocks."""
    table, cleaned = _tables(results)
    if doubt := _fit_doubt(table, cleaned):
        return doubt
    models, best = table.unique(["model", "n_factors"]), _best(table)
    name = "The market alone" if best["model"] == "market" else _name(best, table, forecaster=False)
    text = (
        f"{name} {'does best, and ' * (len(models) > 1)}explains "
        f"{interval(best, 'held_out_r2', '.1%')} of the squared returns of held-out stocks, or "
        f"{signed(best['total_r2'], '.1%')} when a stock's own return helps to make the factors."
    )
    if best["held_out_r2_low"] <= 0:
        text += " That cannot be told from explaining nothing."
    market = models.filter(model="market")["held_out_r2"]
    if len(market) and best["model"] != "market":
        text += f" The market alone explains {signed(market[0], '.1%')}."
    elif len(market) and len(models) > 1:
        text += " So the richer models have not earned their place here."
    return text


def forecast_verdict(results: Study | pl.DataFrame) -> str:
    """Whether the forecasts rank stocks better than chance and, if not, what might be missed."""
    table, cleaned = _tables(results)
    rows = tested(table)
    if rows.is_empty():
        return f"{UNRANKED}, so there is no IC to test."
    if doubt := _doubt(table, cleaned, "ic"):
        return doubt
    above, below = _findings(table, "ic", "ranked stocks better than chance", "ranked backwards")
    nothing = (
        f"There is no evidence that stocks were ranked better than chance{_lucky(table, 'ic')}. "
        "A test of this length can be trusted to find an IC of "
        f"{np.median(rows['detectable_ic'].to_numpy()):.3f}, so a weaker signal may yet be there."
    )
    text = _sentences(above or nothing, below)
    unranked = table.filter(pl.col("ic").is_null(), pl.col("model") != "market")["model"]
    if names := list(map(label, unranked.unique(maintain_order=True))):
        text += f" There is no IC for {listed(names)}, whose forecasts tie or rank too few stocks."
    return text


def error_verdict(results: Study | pl.DataFrame) -> str:
    """Whether the forecasts have a smaller squared error than always forecasting zero."""
    table, cleaned = _tables(results)
    score = "predictive_r2"
    if doubt := _doubt(table, cleaned, score):
        return doubt
    above, below = _findings(
        table, score, "had smaller errors than a forecast of zero", "did worse than zero"
    )
    nothing = f"No forecast clearly beat zero in squared error{_lucky(table, score)}."
    return _sentences(above or nothing, below)


def trading_verdict(results: Study | pl.DataFrame) -> str:
    """Whether the long-short portfolios earn anything, before costs and after."""
    table, cleaned = _tables(results)
    if tested(table, "sharpe").is_empty():
        return f"{UNRANKED}, so there is no portfolio to judge."
    gross_doubt, net_doubt = (_doubt(table, cleaned, score) for score in ("sharpe", "net_sharpe"))
    earned, lost = _findings(
        table, "sharpe", "made money before costs", "lost money even before costs"
    )
    kept, drained = _findings(table, "net_sharpe", "paid after costs", "lost money after costs")
    nothing = f"Even before costs, no profit can be told from luck{_lucky(table, 'sharpe')}."
    none_left = "After costs, no profit stands out from luck." * bool(earned or gross_doubt)
    return _sentences(
        gross_doubt or _sentences(earned or nothing, lost),
        net_doubt or _sentences(kept or none_left, drained),
    )


def next_step(results: Study | pl.DataFrame) -> str:
    """What to do about the verdicts."""
    table, cleaned = _tables(results)
    if _fit_doubt(table, cleaned) or any(_doubted(table, cleaned, score) for score in SCORES):
        return "Look up the suspect returns, mend any that are wrong, and run the study again."
    found = {score for score in SCORES if _significant(table, score)[0]}
    if "net_sharpe" in found:
        return (
            "Try to break this result before you believe it. Was every characteristic known in "
            "advance? Does the data keep the firms that failed? Then test it on new dates."
        )
    if found - {"predictive_r2"}:
        return (
            "There is a signal, but no proof that it pays. Look for a way to hold it with less "
            "trading, and choose that on the validation dates: the test dates are now spent."
        )
    return (
        "To look closer, add dates or better characteristics. Trying more models on the same test "
        "dates would sooner or later find luck."
    )


def named_portfolios(study: Study) -> list[tuple[str, str]]:
    """The model and forecaster of each portfolio that `trading_verdict` names."""
    (table, cleaned), named = _tables(study), []
    for score in "sharpe", "net_sharpe":
        found = _significant(table, score)
        named += _doubted(table, cleaned, score) or [side[0] for side in found if side]
    keys = [(name, kind) for name, result in study.results.items() for kind in result.forecasters]
    return [keys[row] for row in dict.fromkeys(named)]


def _significant(table: pl.DataFrame, score: str) -> tuple[list[int], list[int]]:
    """The rows that are above zero, all tests allowed for, and those below: furthest first."""
    found = tested(table.with_row_index(), score).filter(pl.col("holm_p") < LEVEL)
    found = found.sort(pl.col(score).abs(), descending=True, maintain_order=True)
    above, below = (found.filter(sign * pl.col(score) > 0)["index"].to_list() for sign in (1, -1))
    return above, below


def _doubted(table: pl.DataFrame, cleaned: pl.DataFrame, score: str) -> list[int]:
    """A row, if findings on one side of zero all go once the suspects come in or go out."""
    for ours, theirs in zip(_significant(table, score), _significant(cleaned, score), strict=True):
        if (ours or theirs) and set(ours).isdisjoint(theirs):
            return (ours or theirs)[:1]
    return []


def _tables(results: Study | pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scores with the suspect returns, and without them."""
    if isinstance(results, pl.DataFrame):
        return results, results
    table = results.table()
    return table, results.without_suspects.table() if len(results.suspects) else table


def _best(table: pl.DataFrame) -> dict[str, Any]:
    return table.sort("held_out_r2", descending=True, maintain_order=True).row(0, named=True)


def _fit_doubt(table: pl.DataFrame, cleaned: pl.DataFrame) -> str:
    """A sentence on the best held-out R², if the suspects change its model, sign or size."""
    best, rival = _best(table), _best(cleaned)
    claims = {(row["model"], row["held_out_r2_low"] > 0) for row in (best, rival)}
    close = rival["held_out_r2_low"] <= best["held_out_r2"] <= rival["held_out_r2_high"]
    if len(claims) == 1 and (close or table is cleaned):
        return ""
    shown = (f"{label(r['model'])}'s {interval(r, 'held_out_r2', '.1%')}" for r in (best, rival))
    return _unsettled("The best held-out R²", *shown)


def _doubt(table: pl.DataFrame, cleaned: pl.DataFrame, score: str) -> str:
    """A sentence on the doubted row, if there is one."""
    if not (doubted := _doubted(table, cleaned, score)):
        return ""
    what, digits = SCORES[score]
    rows = [scores.row(doubted[0], named=True) for scores in (table, cleaned)]
    shown = (interval(r, score, digits) if r[score] is not None else "undefined" for r in rows)
    stage = {"sharpe": "Before costs, the", "net_sharpe": "After costs, the"}.get(score, "The")
    return _unsettled(f"{stage} {what} of {_name(rows[0], table)}", *shown)


def _unsettled(what: str, with_them: str, without: str) -> str:
    return (
        f"{what} is {with_them} with the suspect returns, and {without} without them, so we claim "
        "neither."
    )


def _findings(table: pl.DataFrame, score: str, success: str, failure: str) -> tuple[str, str]:
    """A sentence on the scores above zero, and one on those below. Either may be empty."""
    (what, digits), tests = SCORES[score], table[score].count()

    def example(rows: list[int], deed: str) -> str:
        row = table.row(rows[0], named=True)
        return f"{_name(row, table)}{deed}, at a {what} of {interval(row, score, digits)}"

    above, below = _significant(table, score)
    good = f"{example(above, f' {success}')}." if above else ""
    if above[1:]:
        share = "all" if len(above) == tests else len(above)
        good = f"Of the {tests} forecasts, {share} {success}. The best was {example(above, '')}."
    others = f", and so did {len(below) - 1 if below[2:] else 'one'} more" if below[1:] else ""
    return good, f"{example(below, f' {failure}')}{others}." if below else ""


def _lucky(table: pl.DataFrame, score: str) -> str:
    """A clause on the scores above zero that pass only while the other tries are ignored."""
    rows = tested(table, score)
    lucky = len(rows.filter(pl.col("p") < LEVEL, pl.col(score) > 0))
    return f", once we allow for {len(rows)} tries ({lucky} would pass alone)" if lucky else ""


def _sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def _name(row: Mapping[str, Any], table: pl.DataFrame, forecaster: bool = True) -> str:
    if not row["n_factors"]:  # a pure forecast, which has no forecaster either
        return label(row["model"])
    factors = f" (K = {row['n_factors']})" if len(set(table["n_factors"]) - {0}) > 1 else ""
    using = f" with {label(row['forecaster']).replace('Mean', 'the mean')}" if forecaster else ""
    return label(row["model"]) + factors + using


def interval(row: Mapping[str, Any], score: str, digits: str) -> str:
    """A row's score, with its 95% interval in brackets."""
    value, low, high = (signed(row[score + end], digits) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"
