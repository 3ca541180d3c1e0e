# ---
# jupyter:
#   jupytext:
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#       jupytext_version: 1.19.8
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Point-in-time panels
#
# <!-- slide: Today
# - From prices to a table that a model can learn from
# - Keeping the future out of it: returns, universe and ranks
# - What we learn from, and what we score
# - Managed portfolios: a changing cross-section as a few returns
# -->
#
# **Objectives.** After this chapter you can
#
# - turn prices into ranked characteristics, and pair each with the return that came after it;
# - choose a universe of stocks from the past alone, and say what survivorship remains;
# - read a `Panel`, and say which returns a model learns from and which it is scored on;
# - compute managed portfolios, and explain why they must be solved for jointly.
#
# **Prerequisites.** [Chapter 3](03_pca_in_markets.ipynb) and multiple regression. The tables are in
# polars, which we explain as we go.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl

import lib
from lib import Answer, check, claim, quiz, review, say, show, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
top = 6  # stocks in the toy market's universe; try 8
rewarded = "volatility"  # the one that pays, in made-up returns; try "momentum"

# %% [markdown]
# ## What did we know, and when?
#
# <!-- slide: Describe a stock by what it is like, not by its name
# Firms list, merge, fail and change. So we record their **characteristics**: how liquid, how
# volatile, how they have fared lately.
#
# A **panel** has one row for each stock on each date.
# -->
#
# Part I took a tidy matrix for granted. Individual stocks do not supply one. Firms list, merge and
# fail, so the matrix is full of holes, and a firm that lasts does not stay the same firm: the risky
# start-up of one decade is the steady giant of the next.
#
# Part II answers both problems with one idea. We stop identifying a stock by its *name*, and
# describe it by its **characteristics**: how *liquid* it is (how easily traded), how volatile, how
# it has fared lately. Loadings will be functions of these. That calls for a **panel**, a table with
# one row for each stock on each date. The rows of one date are its **cross-section**.
#
# A panel brings a new danger, **look-ahead bias**. If the least trace of the future leaks into a
# row, a model will find it, and we shall mistake a bug for a discovery.
#
# <!-- slide: Pair each return with what was known before it
# [figure]
# Let the future leak into a row, and a bug will pass for a discovery.
# -->
#
# A panel is **point-in-time** if each row pairs a return with what was known *before* it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.2, 2.7))
spans = [
    ("beta", 0, 7, "C0"),
    ("momentum", 0, 4.6, "C0"),
    ("reversal, volatility, volume", 4.6, 7, "C0"),
    ("the return", 7, 8.3, "C1"),
]
for level, (name, first, last, colour) in enumerate(spans):
    ax.barh(level, last - first, left=first, height=0.7, color=colour)
    ax.text((first + last) / 2, level, name, ha="center", va="center", color="white", size=9.5)
ax.axvline(7, color="C6")
ax.text(6.9, -0.8, "known", ha="right", va="center")
ax.text(7.1, -0.8, "still to come", va="center")
ax.set_xticks([0, 4.6, 7, 8.3], ["a year earlier", "a month earlier", "$t - 1$", "$t$"])
ax.set(yticks=[], ylim=(3.6, -1.2), xlim=(-0.1, 8.5))
ax.spines["left"].set_visible(False)
show(
    figure,
    "A time line. The windows of beta, momentum, reversal, volatility and volume all end at or "
    "before the close of date t minus 1. The return starts there and ends at the close of date t.",
    caption="One row of a panel, not to scale. Nothing to the right of the line may shape the "
    "row's characteristics, or decide whether the row exists.",
    name="point_in_time",
)

# %% [markdown]
# ## Fix the calendar first
#
# <!-- slide: Fix the calendar before you see a return
# | Dates | Share | Their job |
# |---|---|---|
# | Training | 65% | fit the models |
# | Validation | 15% | choose between them |
# | Test | 20% | report, once |
#
# Never split rows at random: stocks on one date share its shocks.
# -->
#
# The future can also leak through the researcher. So before looking at any return we cut time into
# three consecutive stretches. Models learn from the **training** dates. Choices between models are
# made on the **validation** dates that follow. The **test** dates come last, and only report on
# choices already made. Our rule is 65%, 15% and 20% of the panel's span.
#
# Why not assign rows at random, as most of machine learning does? Stocks on one date share that
# date's shocks, so a model would be tested on days that it had already seen.
#
# ## A panel by hand
#
# <!-- slide: What is wrong with dividing each price by the one above?
# Four consecutive rows of a toy market:
# [table]
# -->
#
# We build one first from a toy market, small enough to see whole. It has ten firms, A to J, and 504
# trading days, and we have planted the accidents that real files contain. Firm J lists late, C
# delists, and trading in E is halted for three days. One day the whole market crashes, on another B
# collapses alone, and one of A's prices is mistyped.

# %%
rng = np.random.default_rng(6)
days, firms = np.busday_offset("2020-01-01", np.arange(504)), list("ABCDEFGHIJ")
moves = rng.normal(0, 0.01, (504, 1)) + rng.normal(0, 0.015, (504, 10))
moves[300] -= 0.2  # the market crashes
moves[470, 1] = -0.6  # B collapses
close = 50 * np.cumprod(1 + moves, axis=0)
drift = rng.normal(0, 0.05, (504, 10)).cumsum(axis=0)
volume = 1e6 * np.exp([3, 3, 3, 0, 3, 0, 0, 0, -1, 3] + drift) / close

# %%
close[440, 0] *= 10  # a slipped decimal point
close[:120, 9] = close[410:, 2] = np.nan  # J lists late, and C delists
close[340:343, 4] = np.nan  # E is halted
toy = pl.DataFrame({"date": days.repeat(10), "symbol": firms * 504})
toy = toy.with_columns(close=close.ravel(), volume=volume.ravel()).drop_nans()

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    toy.filter(pl.col("symbol") == "E")[338:342],
    "Four consecutive rows of firm E in the table `toy`. Look at the dates.",
    formats={"close": "{:.2f}", "volume": "{:,.0f}"},
)

# %% [markdown]
# ### Never bridge a gap
#
# <!-- slide: Never bridge a gap
# Put every firm on the **trading calendar**, so that one row back is one date back.
# [table]
# -->
#
# Divide each of these prices by the one above, and four days' change will pass for one day's
# return. The same slip stretches every window that counts rows. The cure is to give each firm a row
# on every date of the **trading calendar**, empty where it did not trade. Then one row back is one
# date back.
#
# In polars, `with_columns` adds columns, `pl.col("close")` stands for a column, `shift()` moves it
# down a row, and `.over("symbol")` repeats a calculation within each firm.

# %%
grid = toy.select("date").unique().join(toy.select("symbol").unique(), how="cross")
rows = grid.join(toy, on=["date", "symbol"], how="left").sort("symbol", "date")
previous = pl.col("close").shift().over("symbol")
rows = rows.with_columns(ret=pl.col("close") / previous - 1)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
halt = rows.filter(pl.col("symbol") == "E").select("date", "close", "ret")[339:345]
table(
    halt,
    "Firm E on the calendar. Three missing prices make four unknown returns.",
    formats={"close": "{:.2f}", "ret": "{:.2%}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Three missing prices make four unknown returns"):
    assert (halt["close"].null_count(), halt["ret"].null_count()) == (3, 4)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("panel-gap-output")

# %% [markdown]
# ### Characteristics
#
# <!-- slide: Characteristics, from prices and volumes
# [table | Why it might matter | dollar_volume | volatility | last month | winners | beta]
# -->
#
# A characteristic is any number about a stock that is known at a date's close. We start with six,
# all made from prices and volumes. A month is 21 trading days and a year is 252.
#
# | Name | Definition | Why it might matter |
# |---|---|---|
# | `dollar_volume` | a month's mean of log(price × volume) | small, illiquid stocks move together |
# | `volatility` | a month's standard deviation of returns | volatile stocks amplify the market |
# | `reversal` | the return over the last month | last month's losers tend to rebound |
# | `momentum` | the return from a year ago to a month ago | last year's winners tend to go on |
# | `mean_return` | a month's mean return | almost `reversal` again |
# | `beta` | a year's slope on the equal-weighted market | past loadings predict future ones |
#
# The first five are the **textbook set** of [Jansen (2026)]. Our default set has `beta` in place of
# `mean_return`, for a reason that we shall see. Dollar volume is sometimes labelled LME, for log
# market equity, which it is not: that needs the number of shares outstanding.
#
# We compute the first three. A window may have holes, provided that two thirds of it is there, so a
# short halt does not erase a firm for a month. The move across a halt is no one day's return, but
# it is part of the month's, so `growth` runs from the last price that there was.
#
# [Jansen (2026)]: <../references.md> "Machine Learning for Trading, third edition, chapter 14"

# %%
month = {"window_size": 21, "min_samples": 14}
dollars = pl.col("close") * pl.col("volume")
growth = (pl.col("close") / pl.col("close").forward_fill().shift()).log()
rows = rows.with_columns(
    dollar_volume=dollars.log().rolling_mean(**month).over("symbol"),
    volatility=pl.col("ret").rolling_std(**month).over("symbol"),
    reversal=growth.rolling_sum(**month).over("symbol").exp() - 1,
)

# %% [markdown]
# <!-- slide: Reach forward once, for the label
# The **label** is the next date's return.
# [code: label_date=]
# -->
#
# Now we attach the **label**, the thing to be explained, which is the *next* date's return. This is
# the only place where we reach forward, and we do it once, while every firm still has every date.

# %%
rows = rows.with_columns(
    label_date=pl.col("date").shift(-1).over("symbol"),
    label=pl.col("ret").shift(-1).over("symbol"),
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("and six in the toy"):
    assert top == 6

# %% [markdown]
# ### The universe
#
# <!-- slide: Choose the universe afresh on every date
# [figure]
# The most liquid stocks of the **whole sample** are those that were going to grow.
# -->
#
# The **universe** is the set of stocks that we study on a date. Illiquid stocks have stale prices
# and cannot be traded in size, so we keep the most liquid: 500 by default, and six in the toy. A
# stock is eligible if it traded on the date and has a year of history. (Some files repeat a dead
# stock's last price, so the library also drops one that has not moved for a week.) We choose afresh
# on *every* date, by trailing dollar volume. "The most liquid stocks of the whole sample" sounds as
# harmless, but it selects the firms that were going to grow.

# %%
traded = pl.col("close").is_not_null()
age = (pl.int_range(pl.len()) - traded.arg_max()).over("symbol")  # dates since listing
eligible = rows.filter(traded, age >= 252, pl.col("date") < pl.col("date").max())
place = pl.col("dollar_volume").rank(descending=True).over("date")
universe = eligible.filter(place <= top)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.2, 3.5))
unlabelled = universe.filter(pl.col("label").is_null())
layers = [
    (toy, {"marker": "|", "s": 6, "color": "0.65"}),
    (universe, {"marker": "|", "s": 110, "color": "C0"}),
    (unlabelled, {"marker": "X", "s": 90, "color": "C1", "ec": "white", "label": "no next return"}),
]
for frame, style in layers:
    places = [firms.index(symbol) for symbol in frame["symbol"]]
    ax.scatter(days.searchsorted(frame["date"].to_numpy()), places, **style)
ax.plot([], [], color="0.65", linewidth=2.5, label="trading")  # keys for the legend
ax.plot([], [], color="C0", linewidth=9, solid_capstyle="butt", label="in the universe")
ax.set_yticks(range(10), firms)
ax.set(xlabel="Trading day", ylabel="Firm", ylim=(9.7, -0.7))
ax.grid(False)
figure.legend(loc="outside upper right", ncols=3)
show(
    figure,
    "A line for each of ten firms, thick while it is in the universe. None is in before day 252. "
    "J starts trading on day 120 and joins a year later. C stops at day 409 and E pauses after day "
    "339, and a cross marks each one's last day before it vanishes.",
    caption="The universe changes from day to day, and its rule never looks ahead. C and E are "
    "members on the eve of their disappearance, since nobody yet knew of it.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("C and E are members on the eve of their disappearance"):
    assert unlabelled.select("symbol", "date").rows() == [("C", days[409]), ("E", days[339])]
    assert universe["date"].min() == days[252]
    assert universe.filter(pl.col("symbol") == "J")["date"].min() == days[372]

# %% [markdown]
# <!-- slide: Keep a row whose label is missing
# Dropping it would let tomorrow's news decide who was eligible today, and would shift today's
# ranks.
#
# The stock still gets a forecast, and a portfolio that bought it still bears its move.
# -->
#
# The crosses are **missing labels**, and it is tempting to drop those rows. But that would use
# tomorrow's news to decide who was eligible today, and would shift today's ranks. We keep them.
# Such a stock gets a forecast like any other, and is skipped only when a one-day return is needed.
# A portfolio that bought E cannot sell it during the halt, and bears the whole move when it ends.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("panel-find-leak")

# %% [markdown]
# ### Ranks
#
# <!-- slide: Keep only each stock's place in the queue
# [equation: (6.1)]
# Ranks lie between $-1$ and $1$, and have no units, outliers or drift. They use one date alone, so
# they borrow nothing from the future.
# -->
#
# Raw characteristics have different units, wild outliers, and levels that drift: a volatility that
# is high in a calm year is low in a crisis. We keep only each stock's place in the queue. Among the
# $N$ stocks of a date, with rank 1 for the smallest, a characteristic becomes
#
# <span id="equation-6-1"></span>$$\frac{2 \cdot \text{rank}}{N + 1} - 1. \tag{6.1}$$
#
# It lies between $-1$ and $1$, and averages zero on every date. It also uses that date alone,
# whereas standardising by a mean over the whole sample would borrow from the future.

# %%
names = ["volatility", "reversal"]
ranked = (pl.col(names).rank() * 2 / (pl.len() + 1) - 1).over("date")
return_date = pl.col("label_date").alias("date")
by_hand = universe.select(return_date, "symbol", ranked, ret="label")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    by_hand.filter(pl.col("date") == days[410].item()),
    "One date of the finished panel. The date is that of the return, and the ranks are those of "
    "the evening before. C has just delisted.",
    formats={"volatility": "{:.2f}", "reversal": "{:.2f}", "ret": "{:.2%}"},
)

# %% [markdown]
# <!-- slide: The rule: $z_{i,t-1}$ meets $r_{i,t}$
# The date is that of the return. The ranks are those of the evening before.
# [last table]
# -->
#
# We write $z_{i,t}$ for stock $i$'s $P$ ranked characteristics at the close of date $t$, followed
# by a constant 1, and stack the stocks as the rows of the $N \times (P + 1)$ matrix $Z_t$. With
# $r_{i,t}$ for the stock's return from $t - 1$ to $t$, the rule of this chapter fits in three
# words: **$z_{i,t-1}$ meets $r_{i,t}$**.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("panel-rank")

# %% [markdown]
# ## The Panel
#
# <!-- slide: The library does it in two calls
# [code: small = lib.make_panel | small = ]
# A `Panel` holds long arrays, grouped by date. **The lag is already in it**, so never shift it
# again.
# -->
#
# The library takes the same steps in two calls. `load_prices` reads a file or a table and computes
# returns, and `make_panel` does the rest.

# %%
small = lib.make_panel(lib.load_prices(toy), names, top=top)
ours, theirs = (frame.sort("date", "symbol") for frame in [by_hand, small.to_frame()])
same = np.allclose(ours[*names, "ret"], theirs[*names, "ret"], equal_nan=True)
print(small, "\nthe same as by hand:", same)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The library takes the same steps in two calls"):
    assert same and ours["date", "symbol"].equals(theirs["date", "symbol"])

# %% [markdown]
# From here on, models take a `Panel`. It stores no matrix of dates by firms, which would be
# mostly holes, but long arrays whose rows are grouped by date. *The lag is already in it:* a row of
# `z` was known the date before the same row of `returns` was earned, so never shift it again.
#
# | Expression | What it holds |
# |---|---|
# | `panel.dates`, `panel.counts` | the $T$ dates, and the number of stocks on each |
# | `panel.z`, `panel.names` | the ranks, without the constant, and their $P$ names |
# | `panel.returns` | each row's return, or NaN for a missing label |
# | `panel.day`, `panel.stock` | each row's position in `panel.dates` and `panel.symbols` |
# | `panel.rows()` | the slice of rows that belongs to each date in turn |
# | `panel[a:b]` | a panel of the dates in positions `a` up to `b` |
#
# ### What we learn from, and what we score
#
# <!-- slide: Learn from winsorised returns, and score on raw ones
# [table: accidents]
# One absurd return must not outvote the rest. But an investor cannot trim a loss.
# -->
#
# Least squares lets one absurd return outvote a million sound ones, so a model needs protection
# from wild values. A score must have none, because an investor cannot trim a loss. The panel
# therefore offers its returns in two versions.
#
# - Models learn from `panel.winsorised`. To **winsorise** is to pull extreme values in to a limit.
#   Take the range that holds the middle 80% of a date's returns: our limits lie five times its
#   width outside it.
# - Scores use `panel.labels`, the returns just as the file gives them. A fitted model's factors are
#   made of these too, since they are portfolios, and a portfolio earns each return in full.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
events = {
    "The market crashes": (300, "A"),
    "One firm collapses": (470, "B"),
    "A price is mistyped": (440, "A"),
    "A firm delists": (410, "C"),
}
keys = small.keys().rows()
at = [keys.index((days[day].item(), symbol)) for day, symbol in events.values()]
versions = {name: getattr(small, name)[at] for name in ["winsorised", "labels", "suspect"]}
table(
    pd.DataFrame(versions, index=list(events)),
    "The toy's accidents, as the panel records them. A dash is a missing value.",
    formats={"winsorised": "{:.1%}", "labels": "{:.1%}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The crash passes untouched"):
    winsorised, labels, suspect = versions.values()
    assert winsorised[0] == labels[0] < -0.15 and np.isnan([winsorised[3], labels[3]]).all()
with claim(
    "The collapse is softened for learning and counts in full in the score. So does the typing "
    "error"
):
    assert labels[1] < winsorised[1] and winsorised[2] < labels[2] / 10
    assert suspect.tolist() == [False, False, True, False]

# %% [markdown]
# The crash passes untouched, since all the stocks fell together. The collapse is softened for
# learning and counts in full in the score. So does the typing error, though it is marked as
# **suspect** because the price came straight back.
#
# <!-- slide: Why score a return that we do not believe?
# A price jumps tenfold, and comes straight back the next day.
# -->
#
# <!-- slide: Because it took the next day's price to doubt it
# Erase the crashes that rebound, and selling short after every crash seems to pay, even in a fair
# game.
#
# So scores count every move. If a verdict turns on the suspect ones, we give none.
# -->
#
# Why score a return that we do not believe? Because it took the *next* day's price to doubt it.
# Suppose that some real crashes rebound and others go on falling. Erase those that rebound, and
# selling short after every crash seems to pay, even in a fair game. So scores count every move.
# The library checks whether a verdict would differ without the suspect returns, and if so it gives
# none.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("panel-tamed")

# %% [markdown]
# ## Real prices
#
# <!-- slide: Real prices, in three stretches
# [table: three stretches]
# -->
#
# `course_prices` returns the data that this copy of the book was built on.
# [Chapter 14](14_your_own_data.ipynb) shows how to make it yours.

# %%
prices = lib.course_prices()
panel = lib.make_panel(prices)
train, valid, test = lib.make_splits(panel, lib.Settings())[0]
print(panel, panel.names, sep="\n")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
monthly = (
    "With monthly data a month is one date and a year is twelve, and volatility takes a year."
    if prices.frequency == "monthly"
    else ""
)
changed = np.isfinite(panel.returns) & (panel.winsorised != panel.returns)
marks = {"missing": np.isnan(panel.returns), "suspect": panel.suspect, "winsorised": changed}
found = [
    f"{rows.sum():,} {'is' if rows.sum() == 1 else 'are'} {mark}"
    for mark, rows in marks.items()
    if rows.any()
]
advice = (
    "Check the suspect ones against another source before you rely on a result."
    if panel.suspect.any()
    else "None looks like an error in the data."
)
say(
    f"These are {prices.frequency} returns from {prices.source}. A typical cross-section holds "
    f"{np.median(panel.counts):,.0f} stocks. {' '.join(panel.notes)} {monthly}\n\n"
    f"Of the {len(panel.returns):,} returns, "
    f"{lib.listed(found or ['none is missing or winsorised'])}. {advice}"
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
parts = {"Training": train, "Validation": valid, "Test": test}
sizes = {
    name: [str(part.dates[0]), str(part.dates[-1]), len(part.dates), len(part.returns)]
    for name, part in parts.items()
}
table(
    pd.DataFrame.from_dict(sizes, "index", columns=["From", "To", "Dates", "Rows"]),
    "The three stretches, cut by the rule that we fixed at the start.",
    formats={"Dates": "{:,}", "Rows": "{:,}"},
)

# %% [markdown]
# <!-- slide: Ranks keep the comparison, and discard the level
# [figure]
# -->
#
# To see what ranking does, here is volatility on the training dates, before and after.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
known = lib.characteristics.measure(prices, ["volatility"]).drop_nulls("volatility")
known = known.filter(pl.col("date") < train.dates[-1].item(), pl.len().over("date") > 3)
quantiles = {f"q{q}": pl.col("volatility").quantile(q / 100) for q in (10, 50, 90)}
band = known.group_by("date").agg(**quantiles).sort("date")
extremes = band.sort("q50")[[0, -1]]

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.4), width_ratios=[1.4, 1])
left.fill_between(band["date"], 100 * band["q10"], 100 * band["q90"], color="C5", lw=0)
left.plot(band["date"], 100 * band["q50"], color="C6", linewidth=0.8)
left.set(title="Median stock, and the middle 80%", ylabel="Volatility, %", ylim=0)
left.locator_params(axis="y", nbins=5)
for date, style in zip(extremes["date"], ["o", "^"], strict=True):
    values = 100 * known.filter(pl.col("date") == date)["volatility"].sort().to_numpy()
    ranks = 2 * np.arange(1, len(values) + 1) / (len(values) + 1) - 1
    right.plot(values, ranks, style, markersize=4, label=str(date))
right.set(title="The calmest and wildest dates", xlabel="Volatility, %", ylabel="Ranked")
right.set(xlim=(0, 150 * extremes["q90"].max()), ylim=(-1.1, 1.1))
right.legend(loc="lower right", handletextpad=0)
calm, wild = extremes["q50"]
show(
    figure,
    f"Left: the median stock's volatility through time, from {calm:.1%} at its lowest to "
    f"{wild:.1%} at its highest. Right: rank against volatility on those two dates. The two "
    "curves lie apart, and both climb from about minus 1 to 1.",
    caption=f"The middle stock's volatility is {calm:.1%} on one date and {wild:.1%} on another, "
    "and its rank is zero on both. Ranks keep the comparison between stocks, and discard the "
    "level.",
)

# %% [markdown]
# ### What survivorship remains
#
# <!-- slide: No code can restore firms that the file left out
# Check for **survivorship bias**: count the firms whose prices stop early.
# [output: symbols stop]
# [result: Real markets lose]
# -->
#
# Our rule can choose only among the stocks in the file. If the file lists firms that are alive
# today, the failures left before we arrived, and no code can bring them back. This is
# **survivorship bias**. Both of the course's own data sets have it: the 20 stocks are well-known
# survivors, and the 500 are the S&P 500's members as of 2021. A quick check on any file is to count
# the firms whose prices stop early.

# %%
last_seen = prices.table.group_by("symbol").agg(pl.col("date").max())["date"]
stopped = (last_seen < last_seen.max()).sum()
print(f"{stopped} of {len(last_seen)} symbols stop before the data does")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(
    "Real markets lose several per cent of their firms every year. "
    + (
        "This file loses next to none, so read its results as those of survivors."
        if stopped < 0.02 * len(last_seen)
        else "This file loses some too. A count cannot show that it keeps every failure, or what "
        "the holders were finally paid, so ask its source."
    )
    + "\n\nSurvivorship inflates average returns, above all those of small and risky stocks. "
    "[Chapter 12](12_misleading_backtests.ipynb#Survivors-only) measures the effect in a "
    "simulation."
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("panel-survivors")

# %% [markdown]
# ## Managed portfolios
#
# <!-- slide: Managed portfolios give every date the same length
# Regress the date's returns on the characteristics, and keep the coefficients:
# [equation: (6.2)]
# However many stocks there are, $x_t$ has $P + 1$ entries.
# -->
#
# One obstacle is left. PCA and autoencoders take observations of a fixed length, but $r_t$ changes
# in length and in membership. We need a summary of each date whose entries always mean the same
# thing. Regress the date's returns on the characteristics, and keep the coefficients:
#
# <span id="equation-6-2"></span>$$x_t = (Z_{t-1}' Z_{t-1})^{-1} Z_{t-1}' r_t. \tag{6.2}$$
#
# <!-- slide: Each entry is the return on a portfolio
# $x_t = W' r_t$, with weights that are known the evening before, and
# [equation: (6.3)]
# The momentum portfolio buys winners and sells losers, while taking no side on volatility.
# -->
#
# This is equation 16 of [Gu, Kelly and Xiu (2021)]. However many stocks there are, $x_t$ has $P + 1$
# entries. It is also $W' r_t$, for weights $W = Z_{t-1} (Z_{t-1}' Z_{t-1})^{-1}$ that are known the
# evening before. So each entry is the return on a portfolio, which is *managed*: its holdings
# follow the characteristics. And since
#
# <span id="equation-6-3"></span>$$W' Z_{t-1} = I, \tag{6.3}$$
#
# each portfolio has an exposure of one to its own characteristic and of zero to the others. The
# momentum portfolio buys winners and sells losers while taking no side on volatility. Its exposure
# to the constant is zero too, which says that its weights sum to zero.
#
# Here is the last training date. Models will learn from these portfolios, so we make them of
# winsorised returns. A stock whose label is missing sits out the regression.
#
# [Gu, Kelly and Xiu (2021)]: <https://doi.org/10.1016/j.jeconom.2020.07.009> "Autoencoder asset pricing models"

# %%
day = train[-1:]  # a panel of one date
has_return = np.isfinite(day.returns)
Z = np.column_stack([day.z, np.ones(len(day.z))])[has_return]
x = np.linalg.lstsq(Z, day.winsorised[has_return])[0]
print("the same as panel.managed:", np.allclose(x, day.managed[0]))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("A stock whose label is missing sits out the regression"):
    assert np.allclose(Z @ x, Z @ day.managed[0], atol=1e-6)

# %% [markdown]
# ### Jointly, not one at a time
#
# <!-- slide: Solve jointly, not one at a time
# [figure]
# [caption]
# -->
#
# A common short cut skips the inverse, and divides each entry of $Z'r$ by the matching diagonal
# entry of $Z'Z$. That is a separate regression on each characteristic. To see the harm, suppose
# that returns are exactly linear, $r = Zb$. Then [(6.2)] returns $x = b$. The short cut for
# characteristic $p$ returns
#
# <span id="equation-6-4"></span>$$b_p + \sum_{q \ne p} \rho_{pq}\, b_q, \tag{6.4}$$
#
# where $\rho_{pq}$ is the correlation of two columns of ranks (which, without ties or missing
# labels, all have mean zero and the same variance). This is omitted-variable bias. Let us make up
# returns in which only one characteristic is rewarded, and keep our date's real ranks.
#
# [(6.2)]: <#equation-6-2>

# %%
rewarded = rewarded if rewarded in panel.names else panel.names[0]
b = np.array([name == rewarded for name in (*panel.names, "constant")], float)
r = Z @ b
joint = np.linalg.lstsq(Z, r)[0]
separate = Z.T @ r / np.sum(Z**2, axis=0).clip(1e-12)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
P = len(panel.names)
shown = np.argsort(-np.abs(separate[:P]))[:6]
figure, ax = plt.subplots(figsize=(7, 3.2))
for offset, values, style in [
    (-0.2, joint, {"label": "jointly"}),
    (0.2, separate, {"label": "one at a time", "hatch": "///", "edgecolor": "white"}),
]:
    bars = ax.bar(np.arange(len(shown)) + offset, values[shown].round(6) + 0, 0.38, **style)
    ax.bar_label(bars, fmt=lambda value: f"{value:.2f}".replace("-", "−"), padding=2)
ax.axhline(0, color="0.5", linewidth=1)
ax.set_xticks(range(len(shown)), [panel.names[p] for p in shown])
ax.set(ylabel="Estimated reward")
ax.margins(y=0.15)
ax.grid(False, axis="x")
ax.legend()
worst = np.abs(separate - b)[:P].argmax()
phantom = f"{panel.names[worst]} a reward of {separate[worst]:.2f}"
show(
    figure,
    f"Pairs of bars for each characteristic. The joint solve gives 1 for {rewarded} and 0 for the "
    f"rest. One at a time also gives 1 for {rewarded}, but gives {phantom}.",
    caption=f"Only {rewarded} is rewarded, and the joint solve says so. The short cut gives "
    f"{phantom}, merely for being correlated with it.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("is rewarded, and the joint solve says so"):
    assert np.allclose(joint, b) or np.linalg.matrix_rank(Z) <= P

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("panel-short-cut")

# %% [markdown]
# ### Two characteristics that say the same thing
#
# <!-- slide: Characteristics that agree give portfolios that cancel
# [figure]
# Before you add a characteristic, look at its correlations with the others.
# -->
#
# The joint solve has a weakness of its own. A month's return is almost exactly 21 times its mean
# daily return, so `reversal` and `mean_return` are near twins. Yet [(6.3)] demands a portfolio that
# is exposed to one and not at all to the other. It can only be built from huge bets on the few
# stocks whose two ranks differ. (In monthly data the twins are identical, and `make_panel` refuses
# the pair, so this experiment needs daily prices.)
#
# [(6.3)]: <#equation-6-3>

# %%
daily = prices if prices.frequency == "daily" else lib.load_prices("sample")
on_offer = lib.characteristics.available(daily)
textbook = [name for name in lib.TEXTBOOK if name in on_offer]
twins = lib.make_splits(lib.make_panel(daily, textbook), lib.Settings())[0].train
single = lib.make_panel(daily, textbook[:-1])  # without mean_return
single = single.between(until=twins.dates[-1])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
pair = [textbook.index("reversal"), textbook.index("mean_return")]
rho = np.corrcoef(twins.z[:, pair].T)[0, 1]
both = 100 * twins.managed[np.isfinite(twins.managed).all(axis=1)][:, pair]
alone = 100 * single.managed[:, pair[0]]
opposed, inflation = np.corrcoef(both.T)[0, 1], both[:, 0].std() / np.nanstd(alone)

figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.6))
left.scatter(*twins.z[:: len(twins.z) // 3000 + 1, pair].T, s=8, alpha=0.4, lw=0)
right.scatter(*both.T, s=8, alpha=0.4, lw=0, color="C1")
left.set(title=f"Ranks: correlation {rho:.3f}", xlabel="reversal", ylabel="mean_return")
right.set_title(f"Portfolios: correlation {opposed:.3f}".replace("-", "−"))
right.set(xlabel="reversal portfolio, % a day", ylabel="mean_return portfolio, % a day")
show(
    figure,
    f"Two scatter plots. The ranks of reversal and mean return have correlation {rho:.3f}. The "
    f"returns on their two managed portfolios have correlation {opposed:.3f}.",
    caption="Characteristics that agree give portfolios that cancel. Beside its twin, the reversal "
    f"portfolio is {inflation:.1f} times as volatile as it is without.",
)

# %% [markdown]
# The *sum* of the two portfolios is well measured, and their difference is magnified noise, which a
# model would receive as its largest input. That is why our default set leaves `mean_return` out.
# When you add a characteristic, look at its correlations with the others first.
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - $z_{i,t-1}$ meets $r_{i,t}$. Count dates, not rows, and lag once.
# - Whether a row exists must depend on the past alone.
# - Learn from winsorised returns, and score on raw ones.
# - Next: the factors in the managed portfolios.
# -->
#
# - In a point-in-time panel $z_{i,t-1}$ meets $r_{i,t}$. Count dates, not rows, and lag once.
# - Whether a row exists must depend on the past alone. A missing next return is a missing label. No
#   rule can restore firms that the file has left out.
# - Ranks within a date remove units, outliers and drift, without looking ahead.
# - Models learn from winsorised returns, and are scored on raw ones.
# - Managed portfolios, solved for jointly, turn a changing cross-section into $P + 1$ returns.
#   [Chapter 7](07_instrumented_pca.ipynb) looks for the factors in them.
#
# ## Exercises
#
# ### Exercise 6.1: delete the future
#
# If a panel is point-in-time, deleting later prices cannot change it. Cut `toy` off after day 409,
# the last on which C trades, and build a panel with `ahead=True`, which adds rows for the day after
# the data ends. Are that day's stocks and ranks the same as in `small`? Which mistake of this
# chapter would make them differ?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Filter `toy` on `pl.col("date") <= days[409]`, and pass it through `lib.load_prices` and
# `lib.make_panel`, with `names` and `top` as before. `panel[-1:]` is a panel's last date.
#
# </details>

# %% tags=["answer"]
then = ...  # the last date of your panel, as a Panel of one date


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("6.1", "then")
def expected():
    def ranks(panel):
        return panel.z[np.argsort(panel.symbols[panel.stock])]

    eve, next_day = (ranks(small.between(days[d], days[d + 1])) for d in (408, 409))
    mistakes = {
        "That is day 409 itself. Pass `ahead=True` to get the day after.": eve,
        "That is the whole panel. Keep its last date.": ranks(small.between(until=days[410])),
    }
    yield Answer(next_day, mistakes, probe=ranks)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 6.1
early = lib.load_prices(toy.filter(pl.col("date") <= days[409]))
cut = lib.make_panel(early, names, top=top, ahead=True)
then, now = cut[-1:], small.between(days[409], days[410])
print("stocks:", *sorted(then.symbols[then.stock]))
unchanged = then.to_frame().drop("ret").equals(now.to_frame().drop("ret"))
print("the same stocks and ranks:", unchanged)
with claim("They are the same, and C is among them"):
    assert unchanged and "C" in then.symbols[then.stock]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 6.1</b>: what it shows</summary>
#
# They are the same, and C is among them. Had we dropped rows without a label, C would be missing
# from `small` on that date, and the other ranks would have moved. A universe chosen on the whole
# sample, or a characteristic standardised over it, would be exposed in the same way.
#
# </details>

# %% [markdown]
# ### Exercise 6.2: the constant's portfolio
#
# Show that when no label is missing, the last entry of $x_t$ is the equal-weighted market return.
# Check it on `small`. On which dates does it fail?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# What does each column of ranks sum to? `small.managed[:, -1]` is the constant's portfolio, and
# `small.date_sums(values)` adds up the rows of each date, skipping those that are missing.
#
# </details>

# %% tags=["answer"]
failing = ...  # the positions in `days` of the dates on which the two differ


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("6.2", "failing")
def expected():
    holes = np.unique(small.dates[small.day[np.isnan(small.returns)]])
    right = days.searchsorted(holes)
    mistakes = {
        "Those are positions in `small.dates`, and not in `days`.": small.dates.searchsorted(holes),
        "Compare it with the mean of `winsorised`, from which it is made.": np.union1d(
            right, days.searchsorted(small.dates[small.day[small.winsorised != small.returns]])
        ),
    }
    yield Answer(right, mistakes, rtol=0, probe=np.sort)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 6.2
counts = small.date_sums(np.isfinite(small.winsorised))
market = small.date_sums(small.winsorised) / counts
differs = ~np.isclose(small.managed[:, -1], market, atol=1e-7)
failing = days.searchsorted(small.dates[differs])
print("it fails on trading days", failing)
with claim("On days 340 and 410 a label is missing"):
    assert failing.tolist() == [340, 410]


# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 6.2</b>: what it shows</summary>
#
# Each column of ranks sums to zero, so it is orthogonal to the constant, and the intercept of the
# regression is the mean return. On days 340 and 410 a label is missing, and the ranks of the stocks
# that remain no longer sum to zero.
#
# </details>

# %% [markdown]
# ### Exercise 6.3: the price of a twin
#
# Two ranked characteristics have correlation $\rho$, and returns are independent noise. Show that
# adding the second multiplies the standard deviation of the first one's portfolio by
# $1 / \sqrt{1 - \rho^2}$. Check it by simulation for $\rho$ near 0.999.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The covariance matrix of regression coefficients is the noise variance times $(Z'Z)^{-1}$. To
# simulate, regress 2,000 columns of noise on both characteristics at once, and then on the first
# alone.
#
# </details>


# %% tags=["answer"]
def simulated_inflation(Z):
    """How many times as volatile the first portfolio is beside the second column of Z."""
    return ...


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("6.3", "simulated_inflation")
def expected():
    grid = np.linspace(-1, 1, 500)
    twins = np.column_stack([grid, grid + 0.04 * np.sin(90 * grid)])
    right = (1 - np.corrcoef(twins.T)[0, 1] ** 2) ** -0.5
    mistakes = {
        "That is the ratio of the variances. Take its root.": right**2,
        "You have regressed on one column at a time. Solve for both jointly.": 1,
    }
    yield Answer(right, mistakes, rtol=0.2, probe=lambda inflation: inflation(twins))


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 6.3
def simulated_inflation(Z):
    noise = rng.standard_normal((len(Z), 2000))  # the returns of 2,000 dates
    with_twin = np.linalg.lstsq(Z, noise)[0][0]
    return with_twin.std() / np.linalg.lstsq(Z[:, :1], noise)[0][0].std()


scores = rng.multivariate_normal([0, 0], [[1, 0.999], [0.999, 1]], 500)
Z_twins = 2 * (scores.argsort(axis=0).argsort(axis=0) + 1) / 501 - 1
simulated = simulated_inflation(Z_twins)
formula = (1 - np.corrcoef(Z_twins.T)[0, 1] ** 2) ** -0.5
print(f"simulated {simulated:.1f}, formula {formula:.1f}")
with claim("a correlation of 0.999 costs a factor of about 20"):
    assert np.isclose(simulated, formula, rtol=0.1) and 17 < formula < 24

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 6.3</b>: what it shows</summary>
#
# The covariance matrix of $x$ is the noise variance times $(Z'Z)^{-1}$. Here $Z'Z$ is a multiple of
# the correlation matrix, whose inverse has $1 / (1 - \rho^2)$ on its diagonal. Without the twin,
# that entry is 1. So a correlation of 0.999 costs a factor of about 20.
#
# </details>

# %% [markdown]
# ### Exercise 6.4: momentum from two prices
#
# The library defines momentum by compounding returns, as below. Check for firm D that on the last
# day it equals the price 21 days ago over the price 252 days ago, less one. Why skip the latest
# month?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.characteristics.momentum)

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `toy.filter(symbol="D")["close"]` holds the prices, and its entry `-1` is today's. So the price of
# 21 days ago is not entry `-21`.
#
# </details>

# %% tags=["answer"]
direct = ...  # firm D's momentum on the last day, from two prices


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("6.4", "direct")
def expected():
    D = close[:, 3]
    right = np.prod(D[252:483] / D[251:482]) - 1
    mistakes = {
        "You are one day late: the last day is entry `-1`.": D[-21] / D[-252] - 1,
        "That includes the latest month.": D[-1] / D[-253] - 1,
        "That is the gross return. Subtract one.": right + 1,
    }
    yield Answer(right, mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 6.4
measured = lib.characteristics.measure(lib.load_prices(toy), ["momentum"])
library = measured.filter(symbol="D")["momentum"][-1]
price = toy.filter(symbol="D")["close"]
direct = price[-1 - 21] / price[-1 - 252] - 1
print(f"library {library:.4%}, from two prices {direct:.4%}")
with claim("The product of gross returns telescopes into a ratio of prices"):
    assert np.isclose(library, direct)

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 6.4</b>: what it shows</summary>
#
# The product of gross returns telescopes into a ratio of prices. The latest month belongs to
# `reversal`, whose effect has tended to run the other way, and skipping it also keeps the two
# characteristics from sharing any return.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(6)
