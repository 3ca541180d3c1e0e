"""Does the IC test reject as often as it should? Its size and power on simulated markets."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..forecasts import forecast
from ..inference import hac_mean
from ..metrics import rank_ic
from ..models.ipca import IPCA
from ..simulate import linear_loadings, simulate_market
from ..study.parallel import run_all

TRAINING_DATES = 1000


def rejection_rates(
    premium: float,
    days: Sequence[int],
    markets: int = 500,
    seed: int = 0,
    *,
    jobs: int = 1,
    progress: bool = False,
    resume: bool = False,
) -> pl.DataFrame:
    """How often the 5% IC test rejects after each number of test `days`, and the mean IC.

    Each market has 50 stocks and three factors, of which the first has the daily `premium`. IPCA
    is fitted, and the factors' running mean forecasts. A `premium` of 0 is the null.
    """
    work = [(premium, tuple(days), seed * markets + market) for market in range(markets)]
    tests = pl.concat(
        run_all(one_market, work, label="markets", jobs=jobs, progress=progress, resume=resume)
    )
    return tests.group_by("premium", "days", maintain_order=True).agg(
        pl.col("ic", "ic_sd").mean(), rejected=(pl.col("p") < 0.05).mean(), markets=pl.len()
    )


def one_market(premium: float, days: Sequence[int], seed: int) -> pl.DataFrame:
    """Run the whole pipeline on one market, and test the first so many days' ICs."""
    panel = simulate_market(
        50,
        TRAINING_DATES + max(days),
        characteristics=3,
        loadings=linear_loadings,
        volatilities=(0.004, 0.003, 0.002),
        premia=(premium, 0, 0),
        exit_rate=0,
        seed=seed,
    ).panel
    train, test = panel[:TRAINING_DATES], panel[TRAINING_DATES:]
    model = IPCA(3, constant=False).fit(train)
    ics = rank_ic(test, forecast(model, train, test)["mean"])
    tests = [hac_mean(ics[:length]) for length in days]
    return pl.DataFrame(
        {"days": days, "ic": [t.mean for t in tests], "p": [t.p for t in tests]}
    ).with_columns(premium=float(premium), ic_sd=float(np.std(ics)))
