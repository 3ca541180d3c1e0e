"""Our training time and fit, beside those of the textbook loop and of other packages."""

import sys
from argparse import Namespace
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl
from scipy.linalg import subspace_angles

from lib.datasets import load_prices
from lib.datasets.reading import read_prices
from lib.metrics import total_r2
from lib.models.base import Model
from lib.models.cae import ConditionalAutoencoder
from lib.models.ipca import IPCA
from lib.study import Settings, Split, make_splits
from lib.universe import make_panel

from .peers import ML4T, ipca_package
from .textbook import Textbook
from .timing import Rows, seconds, textbook_split


def race(ours: Model, theirs: Model, split: Split) -> dict[str, Any]:
    """Time two fits. Each gets fresh panels, so it pays for its own managed portfolios."""
    our_time, their_time = (seconds(m.fit, split.train[:], split.valid[:]) for m in (ours, theirs))
    return {
        "training rows": len(split.train.returns),
        "ours (s)": our_time,
        "theirs (s)": their_time,
        "ratio": their_time / our_time,
        "our test R2": total_r2(ours, split.test),
        "their test R2": total_r2(theirs, split.test),
    }


def against_textbook(args: Namespace) -> Rows:
    """CA1 with five members and five factors, over three seeds."""
    split = textbook_split(args.data)
    for seed in range(3):
        settings = {"n_factors": 5, "seed": seed, "device": args.device}
        textbook = Textbook(**settings)
        row = race(ConditionalAutoencoder(**settings), textbook, split)
        yield {"seed": seed} | row | {"their epochs": textbook.epochs}


def on_other_inputs(args: Namespace) -> Rows:
    """The same race, with three factors, on panels that the defaults were not chosen on."""
    prices = load_prices(args.data)
    months = prices.table.group_by("symbol", pl.col("date").dt.month_end()).agg(
        ret=(pl.col("ret") + 1).product() - 1
    )
    late = pl.date(2020, 3, 1) - pl.duration(days=7000 // pl.col("symbol").rank("dense").sqrt())
    panels = {
        "20 stocks": make_panel(load_prices("sample")),
        "500 stocks, monthly": make_panel(read_prices(months)),
        "500 stocks, 2000 to 2004": make_panel(prices, end="2004-12-31"),
        "500 stocks, 2018 to 2021": make_panel(prices, start="2018-01-01"),
        "a handful of stocks growing to 500": make_panel(
            replace(prices, table=prices.table.filter(pl.col("date") >= late))
        ),
    }
    for name, panel in panels.items():
        models = ConditionalAutoencoder(3, device=args.device), Textbook(3, device=args.device)
        yield {"panel": name} | race(*models, make_splits(panel, Settings())[0])


def against_ml4t(args: Namespace) -> Rows:
    """Five members of ml4t-models, with the penalty that one member validates best on."""
    if not find_spec("ml4t"):
        print("Not run: install ml4t-models==0.1.5, which needs Python 3.12.", file=sys.stderr)
        return
    split = textbook_split(args.data)
    scores = {
        penalty: total_r2(ML4T(penalty, members=1).fit(split.train, split.valid), split.valid)
        for penalty in (1e-4, 1e-6, 1e-8, 0.0)
    }
    print(f"Validation R2 by penalty: {scores}", file=sys.stderr)
    best = max(scores, key=scores.__getitem__)
    yield {"penalty": f"{best:g}"} | race(ConditionalAutoencoder(5), ML4T(best), split)


def against_ipca(args: Namespace) -> Rows:
    """IPCA from rows to Γ, after a small fit has compiled the package's kernels."""
    train = textbook_split(args.data).train
    ipca_package(train[:30], 2)()
    for k in (3, 5):
        ours, fit, gammas = IPCA(k), ipca_package(train, k), []
        our_time = seconds(ours.fit, train[:], train)
        their_time = seconds(lambda fit=fit, gammas=gammas: gammas.append(fit()))
        yield {
            "K": k,
            "ours (s)": our_time,
            "theirs (s)": their_time,
            "ratio": their_time / our_time,
            "largest angle (degrees)": np.degrees(subspace_angles(ours.gamma, gammas[0]).max()),
        }
