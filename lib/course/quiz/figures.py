"""A question's figure: described as data in the bank, and drawn as a PNG wherever it is shown."""

import random
from dataclasses import dataclass
from functools import partial
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..._support.errors import InputError
from ...plots import to_png
from .formulas import evaluate


@dataclass(frozen=True)
class Series:
    """One line, cloud of points or set of bars."""

    mark: str
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True)
class Chart:
    """One pair of axes and what is drawn on it."""

    alt: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_y: bool
    equal_axes: bool


def read_chart(entry: dict[str, Any]) -> Chart:
    """Work out the coordinates of a bank's `figure` entry."""
    rng = random.Random(0)
    return Chart(
        alt=entry["alt"].strip(),
        x_label=entry["x_label"],
        y_label=entry["y_label"],
        series=tuple(_read_series(series, rng) for series in entry["series"]),
        log_y=entry.get("log_y") == "true",
        equal_axes=entry.get("equal_axes") == "true",
    )


def _read_series(entry: dict[str, Any], rng: random.Random) -> Series:
    axes = entry.get("x", "i"), entry["y"]
    counts = {len(axis) for axis in axes if isinstance(axis, list)}
    counts |= {int(entry["points"])} if "points" in entry else set()
    if len(counts) != 1:
        raise InputError("a series needs one length: give lists of equal length, or `points`")
    count = counts.pop()
    xs, ys = (axis if isinstance(axis, list) else [axis] * count for axis in axes)
    work_out = partial(evaluate, normal=rng.gauss)
    x = tuple(work_out(formula, {"i": i + 1}) for i, formula in enumerate(xs))
    y = tuple(work_out(formula, {"i": i + 1, "x": x[i]}) for i, formula in enumerate(ys))
    return Series(entry["mark"], entry.get("label", ""), x, y)


def draw(chart: Chart) -> bytes:
    """The chart as a PNG on white, with series told apart by shape as well as colour."""
    figure = Figure(figsize=(4.8, 3))
    axes = figure.subplots()
    bars = [series for series in chart.series if series.mark == "bars"]
    for k, series in enumerate(chart.series):
        style: dict[str, Any] = {"color": f"C{k}", "label": series.label}
        if series.mark == "bars":
            width = 0.8 / len(bars)
            centres = [x - 0.4 + width * (bars.index(series) + 0.5) for x in series.x]
            axes.bar(centres, series.y, width, hatch=("", "//", "..", "xx")[k], **style)
        elif series.mark == "points":
            size = 6 if len(series.x) < 30 else 3.5
            axes.plot(series.x, series.y, "os^D"[k], markersize=size, **style)
        else:
            marker = "os^D"[k] if 2 < len(series.x) <= 15 else ""
            axes.plot(series.x, series.y, marker + ("-", "--", ":", "-.")[k], **style)
    if all(x.is_integer() for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, yscale="log" if chart.log_y else "linear")
    if chart.equal_axes:
        axes.set_aspect("equal", adjustable="datalim")
    if any(series.label for series in chart.series):
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return to_png(figure)
