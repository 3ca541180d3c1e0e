"""The figures of Gu, Kelly and Xiu's study, a panel a model. Each returns one and its alt text."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._support.words import listed, signed
from ..study.paper import MISPRICED
from ..study.verdicts import label
from .results import PANEL
from .style import INK


def alpha_chart(alphas: pl.DataFrame, only: str | None = None) -> tuple[Figure, str]:
    """Each managed portfolio's alpha against its mean return, from `Paper.figure_alphas`.

    `only` draws one model's panel, on the scale that suits them all.
    """
    groups = (alphas.filter(model=only) if only else alphas).partition_by("model", "n_factors")
    figure, panels = _grid(len(groups), 2.6)
    span = 100 * np.append(alphas.select("mean", "alpha").to_numpy(), 0)
    limits, described = (
        np.array([span.min(), span.max()]) + 0.08 * np.ptp(span) * np.array([-1, 1]),
        [],
    )
    for axes, rows in zip(panels, groups, strict=True):
        x, y = 100 * rows.select("mean", "alpha").to_numpy().T
        large = np.abs(rows["t"].to_numpy()) > MISPRICED
        axes.plot(limits, limits, ":", color="C7", linewidth=1)
        axes.axhline(0, color=INK, linewidth=1)
        axes.plot(x[~large], y[~large], "o", color="C0", fillstyle="none")
        axes.plot(x[large], y[large], "D", color="C1")
        name = f"{label(rows['model'][0])}, K = {rows['n_factors'][0]}"
        axes.set_title(f"{name}: {large.sum()} of {len(rows)}", parse_math=False)
        axes.set(xlim=limits, ylim=limits)
        described.append(f"{large.sum()} of {len(rows)} for {name}")
    figure.supxlabel("Mean return, % a period")
    figure.supylabel("Alpha, % a period")
    return figure, (
        "Scatter plots of the managed portfolios' alphas against their mean returns. Filled "
        f"diamonds have |t| over {MISPRICED}: {'; '.join(described)}."
    )


def importance_chart(
    importance: pl.DataFrame, only: str | None = None, top: int = 20
) -> tuple[Figure, str]:
    """Each model's `top` characteristics, from `Paper.importance`; or those of `only` one."""
    models, described = [only] if only else importance.columns[1:], []
    figure, panels = _grid(len(models), 0.8 + 0.19 * min(top, len(importance)), columns=2)
    for axes, model in zip(panels, models, strict=True):
        rows = importance.sort(pl.col(model), descending=True, maintain_order=True).head(top)
        names = [name if len(name) < 22 else f"{name[:20]}…" for name in rows["characteristic"]]
        axes.barh(range(len(rows)), 100 * rows[model].to_numpy())
        axes.set_yticks(range(len(rows)), names, parse_math=False)
        axes.set_title(model, parse_math=False)
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.grid(False, axis="y")
        axes.tick_params(axis="y", length=0)
        most = signed(100 * rows[model][0], ".2f")
        described.append(
            f"{model} leans most on {listed(names[:3])}, the first worth {most} points."
        )
    figure.supxlabel("R² lost, in percentage points")
    return figure, " ".join(["Bars of the R² lost without each characteristic.", *described])


def _grid(count: int, height: float, columns: int = 3) -> tuple[Figure, Sequence[Axes]]:
    """A figure of `count` panels in rows that are as full as they can be."""
    rows = max(math.ceil(count / columns), 1)
    columns = max(math.ceil(count / rows), 1)
    figure = Figure((PANEL * min(columns, 2), 0.3 + height * rows))
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
