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
# # How backtests mislead
#
# <!-- slide: Today
# - A market with nothing to find
# - Three leaks from the future, and one test that catches them
# - Three errors in the scoring
# - What each is worth, in false discoveries
# -->
#
# **Objectives.** After this chapter you can
#
# - recognise three ways in which the future leaks into a portfolio, and test code for them;
# - explain how clipping the scored returns creates a profit;
# - say why stocks on one date are not independent evidence, and test by date instead;
# - measure what a search on the test window is worth, and protect a result from it.
#
# **Prerequisites.** [Chapter 6](06_panels.ipynb), and the intervals of
# [chapter 10](10_forecasting.ipynb).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lib
from lib import Answer, check, claim, quiz, review, say, show, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
markets = 500  # how many each experiment draws; try 40
floor = 0.1  # a firm delists at this share of its starting value; try 0.5
tries = 50  # candidate signals in the search; try 5

# %% [markdown]
# ## How much can we earn from nothing?
#
# <!-- slide: How much can we earn from nothing?
# Most faulty code crashes. A faulty **backtest** gives better answers, and so it survives.
#
# We shall commit six common errors on purpose. Each takes a line or two, and looks reasonable.
# -->
#
# A **backtest** asks what a rule would have earned in the past. Most faulty code crashes, or gives
# answers so poor that we go looking for the fault. A faulty backtest gives *better* answers, and so
# it survives. On real data we cannot tell its profit from a discovery.
#
# So we shall build a market in which we know that there is nothing to find, and commit six common
# errors on purpose. Each takes a line or two, and looks reasonable.
#
# ### A market with nothing to find
#
# <!-- slide: A market with nothing to find
# [equation: (12.1)]
# The shocks are new each month, so **any** portfolio chosen from the past has an expected return of
# zero.
# -->
#
# There are 200 stocks. Each month's shock to a stock has a market part, a part that depends on its
# fixed **style** (think of value against growth), and a part of its own, whose volatility runs from
# 5% to 20% across stocks. All shocks are normal and new each month. Subtracting half the variance
# makes the expected return exactly zero, whatever happened before:
#
# <span id="equation-12-1"></span>$$r_{i,t} = \exp\bigl(\text{shock}_{i,t} -
# \tfrac12 \operatorname{Var}(\text{shock}_{i,t})\bigr) - 1. \tag{12.1}$$

# %%
STYLE = np.tile(np.linspace(-1, 1, 10), 20)
VOLATILITY = np.repeat(np.linspace(0.05, 0.2, 20), 10)


def null_market(seed):
    """Returns of 200 stocks (the columns) over 132 months (the rows)."""
    draws = np.random.default_rng(seed).standard_normal((132, 202))
    market, style, own = draws[:, [0]], draws[:, [1]], draws[:, 2:]
    shocks = 0.04 * market + 0.02 * STYLE * style + VOLATILITY * own
    return np.expm1(shocks - (0.04**2 + (0.02 * STYLE) ** 2 + VOLATILITY**2) / 2)


# %% [markdown]
# It follows that *any* portfolio chosen from the past has an expected return of zero. Whatever else
# we measure is our own doing.
#
# A **rule** turns the matrix of returns into a matrix of holdings, whose row $t$ is held during
# month $t$. The first year is only history, which leaves a backtest of ten years. We summarise it
# by its mean return, and by the $p$-value of chapter 10's test that the mean is zero.


# %%
def earn(holdings, R):
    return np.sum(holdings * R, axis=1)[12:]


def judge(monthly):
    estimate = lib.hac_mean(monthly)
    return {"annual": 1200 * estimate.mean, "p": estimate.p}  # per cent a year


# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("on the same 500 markets"):
    assert markets == 500

# %% [markdown]
# <!-- slide: Run a wrong and a right backtest on 500 markets
# The right one should earn nothing on average, and be "significant" in about 5% of them.
#
# Whatever else we measure is our own doing.
# -->
#
# One market could be a fluke. So each experiment runs a wrong and a right backtest on the same 500
# markets. The right one should earn nothing on average, and be "significant" in about 5% of them.

# %%
results = {}


def experiment(name, wrong, right):
    """Apply two backtests to each market, and keep a table of results for each."""
    rows = [(wrong(R), right(R)) for R in map(null_market, range(markets))]
    results[name] = [pd.DataFrame(side) for side in zip(*rows, strict=True)]


# %%
def backtest(rule):
    """A function that judges the rule on a market."""
    return lambda R: judge(earn(rule(R), R))


def top(scores, count):
    """Equal holdings of the `count` stocks with the highest scores in each row."""
    chosen = scores >= np.sort(scores)[:, [-count]]
    return chosen / chosen.sum(axis=1, keepdims=True)


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def signed(value):
    return f"{value:+z.1f}%".replace("-", "−")


def report(name, labels, caption):
    """Draw an experiment's wrong and right results."""
    wrong, right = results[name]
    figure, ax = plt.subplots(figsize=(7, 2.9))
    edges = np.histogram_bin_edges([*wrong["annual"], *right["annual"]], 45)
    styles = [{"color": "C1", "hatch": "////", "histtype": "step", "lw": 1.2}, {"color": "C0"}]
    sentences = []
    for runs, label, style in zip([wrong, right], labels, styles, strict=True):
        mean, found = signed(runs["annual"].mean()), np.mean(runs["p"] < 0.05)
        sentences.append(f"{label}: {mean} a year, significant in {found:.0%}")
        ax.hist(runs["annual"], edges, label=sentences[-1], **style)
    ax.axvline(0, color="C6", linewidth=1)
    ax.set(xlabel="Mean return in the backtest, % a year", ylabel="Markets")
    figure.legend(loc="outside upper left")
    show(figure, f"Two histograms over {markets} markets. {'. '.join(sentences)}.", caption=caption)


# %% [markdown]
# ## Three leaks from the future
#
# ### A universe chosen on the whole sample
#
# <!-- slide: Error 1: what is wrong with this sentence?
# > We study the 50 largest stocks, by average size over the sample.
#
# [code: def largest_on_average | def largest_on_average | return top(np.tile]
# -->
#
# "We study the 50 largest stocks, by average size over the sample." The sentence sounds like
# housekeeping. Let every firm start at size 1 and grow with its returns, and look at whom it
# selects.
#
# <!-- slide: To be large on average is to be about to do better
# [figure]
# -->


# %%
def size(R):
    return np.cumprod(1 + R, axis=0)


def largest_on_average(R):  # wrong
    return top(np.tile(size(R).mean(axis=0), (len(R), 1)), 50)


def largest_last_month(R):
    return top(lib.lagged(size(R), 1), 50)  # `lagged` moves rows down, starting with 1


# %% jupyter={"source_hidden": true} tags=["hide-input"]
example = null_market(0)
picked, paths = largest_on_average(example)[0] > 0, np.vstack([np.ones(200), size(example)])
figure, ax = plt.subplots(figsize=(7, 3.4))
others = ax.plot(np.arange(133) / 12, paths[:, ~picked], color="0.75", linewidth=0.4)
winners = ax.plot(np.arange(133) / 12, paths[:, picked], color="C1", linewidth=0.9)
ax.set(yscale="log", xlabel="Year", ylabel="Size", ylim=(0.003, 100))
ax.set_yticks([0.01, 0.1, 1, 10, 100], ["0.01", "0.1", "1", "10", "100"])
ax.legend([winners[0], others[0]], ["the 50 largest on average", "the rest"], loc="upper left")
ends = np.median(paths[-1, picked]), np.median(paths[-1, ~picked])
show(
    figure,
    "The sizes of 200 firms fan out from 1 over eleven years. The 50 largest on average form the "
    f"top of the fan, and end at a median of {ends[0]:.1f}, against {ends[1]:.2f} for the rest.",
    caption="At the start these firms were all the same size. To be large on average is to be "
    "about to do better than the rest.",
)

# %%
experiment("Universe", backtest(largest_on_average), backtest(largest_last_month))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
report(
    "Universe",
    ["Largest on average", "Largest last month"],
    "Both rules merely hold 50 large stocks. One knows which stocks will become large.",
)

# %% [markdown]
# <!-- slide: Choose the universe afresh on each date
# [last figure]
# -->
#
# Average dollar volume does the same harm, since it rises with the price, and so does today's list
# of an index's members. Our design is harsh, because equal starting sizes leave the future to
# decide the whole ranking. Real firms start far apart, so the bias is smaller, and it is
# concentrated in those that started small. **The cure** is to choose the universe afresh on each
# date, as `make_panel` does.
#
# ### Survivors only
#
# <!-- slide: Error 2: survivors only
# It is what you get by downloading the tickers that exist today.
# [figure]
# -->
#
# <!-- slide: Failure is not random, so the bias does not cancel
# [result: of the firms fail]
# Use data that includes the dead.
# -->
#
# Now let a firm delist for good once it has lost 90% of its starting value. Its holders bear the
# loss of that last month and are paid what is left. The wrong rule holds only the firms that never
# delist. Nobody writes that on purpose: it is what you get by downloading the history of the
# tickers that exist today.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("once it has lost 90% of its starting value"):
    assert floor == 0.1


# %%
def listed(R):
    alive = lib.lagged(np.minimum.accumulate(size(R)), 1) > floor
    return alive / alive.sum(axis=1, keepdims=True)


def survivors(R):  # wrong
    alive = size(R).min(axis=0) > floor
    return np.tile(alive / alive.sum(), (len(R), 1))


# %%
experiment("Survivors", backtest(survivors), backtest(listed))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
report(
    "Survivors",
    ["Survivors only", "All listed at the time"],
    "Leaving out the failures shifts the whole distribution to the right.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
failed = np.mean([size(null_market(seed)).min(axis=0) <= floor for seed in range(100)], axis=0)
say(
    f"On average {failed.mean():.0%} of the firms fail within the eleven years: "
    f"{failed[:50].mean():.0%} of the calmest quarter and {failed[-50:].mean():.0%} of the "
    "wildest. So the bias is not a constant that cancels between a long and a short side. Among "
    "survivors, risk appears to be rewarded (exercise 12.1).\n\n**The cure** is data that includes "
    "the dead, with their last returns. The course's own real stocks are survivors, which is why "
    "we say so beside their results."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("So the bias is not a constant that cancels between a long and a short side"):
    assert failed[-50:].mean() > 5 * failed[:50].mean()

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("backtest-survivor-mean")


# %% [markdown]
# ### A characteristic that is not lagged
#
# <!-- slide: Error 3: which of these knows the future?
# Row $t$ of `past_year` is the return up to and including month $t$.
# [code: def same_month | return long_short(past_year]
# [code: def same_month | lib.lagged]
# -->
#
# Next, a momentum strategy: buy the fifth of stocks with the best return over twelve months, and
# sell the worst fifth. A table of such returns has a row for month $t$, and so does the table of
# monthly returns. It is natural to join them on the date.


# %%
def long_short(scores):
    return top(scores, 40) - top(-scores, 40)


def past_year(R):
    """Row t is the log return over the twelve months up to and including t."""
    growth = np.cumsum(np.log1p(R), axis=0)
    return growth - np.vstack([np.zeros((12, R.shape[1])), growth[:-12]])


# %%
def same_month(R):  # wrong
    return long_short(past_year(R))


def month_before(R):
    return long_short(lib.lagged(past_year(R), 0))


experiment("No lag", backtest(same_month), backtest(month_before))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
report(
    "No lag",
    ["Known at the month's end", "Known at its start"],
    "One month in twelve of the signal is the return that it claims to predict.",
)


# %% [markdown]
# <!-- slide: The first: its signal holds the return that it predicts
# [last figure]
# Date each number by when it became **public**.
# -->
#
# A result this good gives itself away. The dangerous versions are milder: an annual report dated at
# the end of the year but published in March, or an economic series that has since been revised.
# **The cure** is to date each number by when it became *public*, and to lag in one place only.
#
# ### One test for all three
#
# <!-- slide: One test for all three: change the future
# If the past holdings change too, the rule looks ahead.
# [code: def looks_ahead]
# -->
#
# These errors have one thing in common: the holdings of some month depend on returns that had not
# yet happened. That can be tested without reading the code. Replace the future with another one,
# and see whether the past changes.


# %%
def looks_ahead(rule, month=60):
    R, other = null_market(0), null_market(1)
    spliced = np.vstack([R[:month], other[month:]])  # they differ from this month on
    return not np.array_equal(rule(R)[: month + 1], rule(spliced)[: month + 1])


# %%
rules = [largest_on_average, survivors, same_month]
rules += [largest_last_month, listed, month_before]
for rule in rules:
    print(f"{rule.__name__:20}", "LOOKS AHEAD" if looks_ahead(rule) else "passes")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Run such a test on your whole pipeline"):
    assert [looks_ahead(rule) for rule in rules] == [True] * 3 + [False] * 3

# %% [markdown]
# <!-- slide: It catches each of the three
# [last output]
# It cannot see what happened before the file reached you.
# -->
#
# The comparison includes the first altered month, whose holdings must be fixed before its returns
# are known. Run such a test on your whole pipeline, from the raw file to the forecasts. It cannot
# see what happened before the file reached you, such as firms removed or figures revised. Nor can
# it see the next three errors, in which each rule is honest and its *scoring* is not.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("backtest-find-leak")

# %% [markdown]
# ## Three errors in the scoring
#
# ### Clipped targets
#
# <!-- slide: Error 4: does clipping 1% from each end matter?
# Buy the calmest stocks and sell the wildest. Score the same holdings twice:
#
# - on raw returns
# - on returns clipped at their 1% and 99% quantiles
# -->
#
# <!-- slide: Clipping excuses a short seller's worst months
# [figure]
# Returns are skewed, so more gains are cut off than losses. Score on raw returns.
# -->
#
# It is sensible to clip wild returns before training. It is then all too easy to score on the same
# column. Here we buy the calmest fifth of stocks and sell the wildest, and clip at the 1% and 99%
# quantiles of all returns.

# %%
calm_minus_wild = long_short(-VOLATILITY[None])


def clipped(R):  # wrong
    return judge(earn(calm_minus_wild, R.clip(*np.quantile(R, [0.01, 0.99]))))


experiment("Clipping", clipped, backtest(lambda R: calm_minus_wild))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
report(
    "Clipping",
    ["Scored on clipped returns", "Scored on raw returns"],
    "The holdings are identical. Only the record of what they earned differs.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
pooled = np.concatenate([null_market(seed) for seed in range(20)])
low, high = np.quantile(pooled, [0.01, 0.99])
gains, losses = np.sum((pooled - high).clip(0)), np.sum((low - pooled).clip(0))
say(
    "Clipping 1% from each end sounds even-handed, but returns are skewed: a stock can triple, and "
    f"can lose no more than everything. Here the gains that are cut off are {gains / losses:.1f} "
    "times the losses, and most belong to the wild stocks that we sold. We have excused ourselves "
    "a short seller's worst months. **The cure** is that of chapter 6: learn from winsorised "
    "returns, and score on raw ones."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("most belong to the wild stocks that we sold"):
    assert gains > 1.5 * losses and np.sum((pooled[:, -40:] - high).clip(0)) > 0.6 * gains

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("backtest-clip-output")


# %% [markdown]
# ### Stock-dates treated as independent
#
# <!-- slide: Error 5: every stock-date counted as evidence
# One pooled regression, against one slope a month. Honest $p$-values would be flat.
# [figure]
# -->
#
# Does style predict returns? We have $200 \times 120 = 24{,}000$ observations, so let us regress
# them all on style and read off the $p$-value. The alternative is to run the regression within each
# month, and test the mean of the 120 slopes, as [Fama and MacBeth (1973)] do.
#
# [Fama and MacBeth (1973)]: <https://doi.org/10.1086/260061> "Risk, return, and equilibrium: empirical tests"


# %%
def pooled_regression(R):  # wrong
    fit = stats.linregress(np.tile(STYLE, 120), R[12:].ravel())
    return {"annual": 1200 * fit.slope, "p": fit.pvalue}


def month_by_month(R):
    return judge(R[12:] @ STYLE / (STYLE @ STYLE))


# %%
experiment("Pooling", pooled_regression, month_by_month)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
wrong, right = results["Pooling"]
figure, axes = plt.subplots(1, 2, figsize=(7.2, 3), sharey=True)
rates = [np.mean(runs["p"] < 0.05) for runs in (wrong, right)]
for ax, runs, title, colour, rate in zip(
    axes, [wrong, right], ["24,000 stock-months", "120 months"], ["C1", "C0"], rates, strict=True
):
    ax.hist(runs["p"], np.linspace(0, 1, 21), color=colour, edgecolor="white")
    ax.axhline(markets / 20, color="C6", linestyle="--", linewidth=1, label="an honest test")
    ax.set(title=f"{title}: {rate:.0%} significant", xlabel="$p$-value")
axes[0].set_ylabel("Markets")
axes[1].legend()
show(
    figure,
    f"Two histograms of p-values. The pooled test's pile up near zero, with {rates[0]:.0%} under "
    f"0.05. The monthly test's are nearly flat, with {rates[1]:.0%} under 0.05.",
    caption="When there is nothing to find, honest $p$-values are spread evenly. The two methods "
    "give the same slope in every market, and differ only in their confidence.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The two methods give the same slope in every market"):
    assert np.allclose(wrong["annual"], right["annual"])

# %% [markdown]
# <!-- slide: One piece of evidence, told many times
# A correlation $\rho$ among $N$ observations multiplies the variance of their mean by
# [equation: (12.2)]
# More stocks make the false confidence **worse**. Reduce each date to one number, and test that
# series.
# -->
#
# In a month when the style factor is up, it lifts *all* the stocks of that style. That is one piece
# of evidence, told many times. In general, if $N$ observations of equal variance have correlation
# $\rho$ with one another, the variance of their mean is
#
# <span id="equation-12-2"></span>$$1 + (N - 1)\rho \tag{12.2}$$
#
# times what independence would give. Even a tiny $\rho$ matters when $N$ is large, and adding
# stocks makes the false confidence *worse*. The same goes for stock-days as for stock-months. **The
# cure** is to reduce each date to one number, and test that series.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("backtest-effective-size")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("We have 50 candidate signals"):
    assert tries == 50

# %% [markdown]
# ### Tuning on the test window
#
# <!-- slide: Error 6: tuning on the test window
# Try 50 random signals, and report the best.
# [figure]
# -->
#
# The last error needs no faulty line at all. We have 50 candidate signals, which might be 50 seeds
# or settings of one model. All are random. We try each on the last five years, and report the best.
# The right way chooses on the five years before, and gives the test window one candidate.

# %%
candidates = long_short(np.random.default_rng(1200).standard_normal((tries, 200)))


def best_of(R, choose_on):
    earned = R[12:] @ candidates.T  # a row a month, and a column a candidate
    trial = earned[choose_on]
    return judge(earned[60:, np.argmax(trial.mean(axis=0) / trial.std(axis=0))])


# %%
valid, test = slice(0, 60), slice(60, 120)
experiment("Tuning", lambda R: best_of(R, test), lambda R: best_of(R, valid))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
report(
    "Tuning",
    ["Chosen on the test window", "Chosen on validation"],
    "The winner of a search owes its place to luck, and the luck does not carry over to new dates.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The best of 50 independent standard normal draws averages 2.25"):
    assert (
        abs(np.random.default_rng(0).standard_normal((20000, 50)).max(axis=1).mean() - 2.25) < 0.015
    )
with claim("above two is the usual outcome of this search"):
    assert np.mean(results["Tuning"][0]["p"] < 0.05) > 0.5

# %% [markdown]
# <!-- slide: A search need not be a loop
# The best of 50 normal draws averages 2.25, so a $t$-statistic above two is the **usual** outcome.
#
# Looking, changing something and looking again is the same search, done slowly.
# -->
#
# The best of 50 independent standard normal draws averages 2.25, so a $t$-statistic above two is
# the *usual* outcome of this search. It need not be a loop. Looking at the test result, changing
# something and looking again is the same search, done slowly, and so is a profession that publishes
# only its successes ([Harvey, Liu and Zhu, 2016]). **The cure** is to choose on validation dates, and
# to allow for every candidate that did reach the test window (exercise 12.3).
#
# [Harvey, Liu and Zhu, 2016]: <https://doi.org/10.1093/rfs/hhv059> "… and the cross-section of expected returns"

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("backtest-many-tries")

# %% [markdown]
# ## The damage, side by side
#
# <!-- slide: False discoveries, in markets with nothing to find
# [figure]
# -->
#
# <!-- slide: The modest biases are the dangerous ones
# Mean returns in per cent a year, where the truth is zero:
# [table | Wrong | Right]
# -->

# %% jupyter={"source_hidden": true} tags=["hide-input"]
errors = {
    "Universe": "Universe from the whole sample",
    "Survivors": "Survivors only",
    "No lag": "Characteristic not lagged",
    "Clipping": "Clipped targets",
    "Pooling": "Stock-dates as independent",
    "Tuning": "Tuned on the test window",
}
found, earned, noise = (
    np.array([[measure(runs) for runs in results[name]] for name in errors])
    for measure in [
        lambda runs: np.mean(runs["p"] < 0.05),
        lambda runs: runs["annual"].mean(),
        lambda runs: runs["annual"].sem(),
    ]
)
figure, ax = plt.subplots(figsize=(7.2, 3.9))
styles = [{"label": "wrong", "color": "C1", "hatch": "///", "ec": "white"}, {"label": "right"}]
for side, style in enumerate(styles):
    bars = ax.barh(np.arange(6) + 0.38 * side - 0.19, 100 * found[:, side], 0.36, **style)
    ax.bar_label(bars, fmt="%.0f%%", padding=6, size=9.5)
ax.axvline(5, color="C6", linestyle="--", linewidth=1, label="the promised 5%")
ax.set_yticks(range(6), errors.values())
ax.set(xlabel="Markets with a significant result, %", xlim=(0, 112), ylim=(5.6, -0.6))
ax.grid(False, axis="y")
figure.legend(loc="outside upper right", ncols=3)
show(
    figure,
    "Bars of the share of markets with a significant result, wrong against right. "
    + " ".join(
        f"{name}: {a:.0%} against {b:.0%}."
        for name, (a, b) in zip(errors.values(), found, strict=True)
    ),
    caption=f"False discoveries in {markets} markets with nothing to find. "
    "Every error makes more of them.",
    name="false_discoveries",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Every error makes more of them"):
    assert (found[:, 0] > 1.5 * found[:, 1]).all()
    assert (np.delete(earned[:, 0] - 5 * noise[:, 0], 4) > 0).all()

# %% jupyter={"source_hidden": true} tags=["remove-input"]
columns = ["Wrong", "Standard error, wrong", "Right", "Standard error, right"]
table(
    pd.DataFrame(np.dstack([earned, noise]).reshape(6, 4), list(errors.values()), columns),
    "The mean return across the markets, in per cent a year. The truth is zero in every row.",
    formats=dict.fromkeys(columns, "{:.1f}"),
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(
    f"The right methods reject in {found[:, 1].min():.0%} to {found[:, 1].max():.0%} of the "
    "markets. With 500 markets a rate is good to about two points either way, and the test itself "
    "runs a little above 5% on samples as short as 60 or 120 months. The sizes of the biases "
    "belong to this simulation, but their causes are at work in real data too. Notice that the "
    "modest ones are the most dangerous: a few per cent a year is just what a real discovery would "
    "look like."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the test itself runs a little above 5%"):
    assert (abs(earned[:, 1]) < 3 * noise[:, 1]).all() and (found[:, 1] < 0.1).all()


# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - Run your pipeline on markets with nothing to find.
# - Change the future, and check that the past stays the same.
# - Score on raw returns, and count dates, not rows.
# - A test window that has chosen something is no longer a test.
# -->
#
# - Run your pipeline on a market with nothing to find, many times. It should find nothing, 19 times
#   in 20.
# - The universe, the list of firms and the characteristics can each carry the future. Change the
#   future, and check that the past stays the same.
# - Score on raw returns.
# - Your sample size is nearer the number of dates than the number of rows.
# - A test window that has chosen something is no longer a test.
# - [Chapter 13](13_discount_factor.ipynb) needs all this care, because it trains a network on the
#   very thing that backtests overstate: the Sharpe ratio.
#
# ## Exercises
#
# ### Exercise 12.1: a risk premium from the graveyard
#
# Among the survivors of each market, buy the wilder half of the stocks and sell the calmer half.
# What does this earn over 200 markets? Compare it with the same trade among all the firms listed at
# the time.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `survivors(R)` and `listed(R)` are holdings. Keep those with `VOLATILITY > 0.125` for the long
# side and the others for the short, and scale each side to sum to one in every month.
#
# </details>


# %% tags=["answer"]
def wild_minus_calm(universe, R):
    """The trade's mean monthly return, where `universe` is survivors(R) or listed(R)."""
    return ...


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("12.1", "wild_minus_calm")
def expected():
    R = null_market(0)
    alive, wild = survivors(R)[0] > 0, VOLATILITY > 0.125

    def spread(months, alive):
        return months[:, alive & wild].mean() - months[:, alive & ~wild].mean()

    mistakes = {
        "Each side must sum to one, since fewer wild stocks survive.": np.mean(
            R[12:, alive] * np.where(wild, 1, -1)[alive]
        ),
        "Leave out the first year, as `earn` does.": spread(R, alive),
        "You have traded every firm, and not those of `universe`.": spread(R[12:], True),
        "That is in per cent a year. Return a fraction a month.": 1200 * spread(R[12:], alive),
    }
    yield Answer(spread(R[12:], alive), mistakes, probe=lambda trade: trade(survivors(R), R))


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 12.1
def wild_minus_calm(universe, R):
    wild, calm = universe * (VOLATILITY > 0.125), universe * (VOLATILITY < 0.125)
    holdings = wild / wild.sum(axis=1)[:, None] - calm / calm.sum(axis=1)[:, None]
    return earn(holdings, R).mean()


premia = [
    [1200 * wild_minus_calm(rule(R), R) for rule in (survivors, listed)]
    for R in map(null_market, range(200))
]
print("survivors {:+.1f}% a year, all listed {:+.1f}%".format(*np.mean(premia, 0)))
with claim("The survivors therefore show a large reward for risk, in a market that has none"):
    assert np.mean(premia, axis=0)[0] > 5 and abs(np.mean(premia, axis=0)[1]) < 0.6


# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 12.1</b>: what it shows</summary>
#
# A calm stock survives almost whatever happens, and a wild one only if it is lucky. The survivors
# therefore show a large reward for risk, in a market that has none. Any characteristic that is
# related to the chance of failure inherits the bias, and a long-short portfolio is no protection.
#
# </details>

# %% [markdown]
# ### Exercise 12.2: find the leak
#
# This "value" rule buys stocks that are cheap relative to their own usual level. It is lagged. Does
# it pass `looks_ahead`? Find the fault, mend it, and measure both versions on 100 markets.


# %%
def value(R):
    level = np.log(size(R))
    return long_short(lib.lagged(level.mean(axis=0) - level, 0))


# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Which months enter `level.mean(axis=0)`? Replace it with something that row $t$ could have known.
#
# </details>


# %% tags=["answer"]
def mended(R):
    """The value rule's holdings, with no leak."""
    return ...


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("12.2", "mended")
def expected():
    def verdict(rule):
        R = null_market(0)
        if rule(R) is ...:
            return ...
        if any(looks_ahead(rule, month) for month in (60, 90)):
            ignores_now = np.array_equal(rule(R)[:60], rule(np.vstack([R[:60], -R[60:] / 9]))[:60])
            return "not lagged" if ignores_now else "sees the future"
        likeness = np.sum(rule(R)[-1] * value(R)[-1])
        return "sound" if likeness > 0 else "not value"

    def unlagged(R):
        return long_short(-np.log(size(R)))

    mistakes = {
        "Its usual level still uses later months.": verdict(value),
        "Month $t$'s holdings use month $t$'s return. Keep the lag.": verdict(unlagged),
        "It does not leak, but nor does it buy the cheap stocks.": verdict(month_before),
    }
    yield Answer("sound", mistakes, probe=verdict)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 12.2
def mended(R):
    level = np.log(size(R))
    usual = np.cumsum(level, axis=0) / np.arange(1, len(R) + 1)[:, None]
    return long_short(lib.lagged(usual - level, 0))


profits = {}
for rule in (value, mended):
    runs = map(backtest(rule), map(null_market, range(100)))
    profits[rule] = np.mean([run["annual"] for run in runs])
    verdict = "LOOKS AHEAD" if looks_ahead(rule) else "passes"
    print(f"{rule.__name__:7} {verdict:12} {profits[rule]:+.1f}% a year")
with claim("A running mean does"):
    assert looks_ahead(value) and not looks_ahead(mended)
    assert profits[value] > 20 and abs(profits[mended]) < 1.2

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 12.2</b>: what it shows</summary>
#
# The usual level is a mean over the whole sample. A price below its own *future* average is bound
# to rise, and lagging the difference does not take the future out of it. A running mean does.
# Beware of any mean, scale or quantile that was computed before the data was split.
#
# </details>

# %% [markdown]
# ### Exercise 12.3: pay for the search
#
# Suppose that all 50 candidates did reach the test window. In what share of 200 markets is at least
# one of them significant, and in what share after `holm` has adjusted the 50 $p$-values? Use an
# ordinary $t$-test, since these months are independent.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The candidates' returns in the test window are `R[72:] @ candidates.T`.
# `stats.ttest_1samp(returns, 0).pvalue` tests every column at once, and `lib.holm` adjusts the
# results.
#
# </details>

# %% tags=["answer"]
raw = ...  # the fraction of markets with at least one p-value under 0.05
adjusted = ...  # the same, after Holm's method


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("12.3", "raw", "adjusted")
def expected():
    mistakes = {"That is the share of candidates. Count the markets with at least one.": 0.05}
    yield Answer(1 - 0.95**tries, mistakes, within=0.08)
    mistakes = {"Those are the p-values before they were adjusted.": 1 - 0.95**tries}
    yield Answer(0.05, mistakes, within=0.045)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 12.3
windows = (R[72:] @ candidates.T for R in map(null_market, range(200)))
p_values = [stats.ttest_1samp(window, 0).pvalue for window in windows]
raw = np.mean([p.min() < 0.05 for p in p_values])
adjusted = np.mean([lib.holm(p).min() < 0.05 for p in p_values])
print(f"at least one discovery: {raw:.0%} unadjusted, {adjusted:.1%} adjusted")
with claim("restores the promised rate"):
    assert raw > 0.8 and adjusted < 0.09 and round(1 - 0.95**50, 2) == 0.92

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 12.3</b>: what it shows</summary>
#
# For independent tests the first figure would be $1 - 0.95^{50} = 92\%$. Holm's method multiplies
# the smallest $p$-value by 50, and restores the promised rate. It works only if you count every
# candidate, including those that you would rather forget.
#
# </details>

# %% [markdown]
# ### Exercise 12.4: a true result that pays nothing
#
# Forecast each stock's return by minus its volatility, and compute the rank IC of chapter 10 in
# each month of one market. Is its mean zero? Nothing has leaked, and nothing was clipped. What is
# going on?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# A month's rank IC is the Spearman correlation, across stocks, of the forecast with the return.
# Then ask how the median of a return in [(12.1)] depends on its volatility.
#
# </details>
#
# [(12.1)]: <#equation-12-1>

# %% tags=["answer"]
ics = ...  # the rank IC in each of the 132 months of null_market(0)


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("12.4", "ics")
def expected():
    R = null_market(0)
    mistakes = {
        "Those are correlations with the returns. Rank the returns first.": [
            stats.pearsonr(-VOLATILITY, month).statistic for month in R
        ],
    }
    yield Answer([stats.spearmanr(-VOLATILITY, month).statistic for month in R], mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 12.4
ranks = stats.rankdata(null_market(0), axis=1)
ics = np.array([np.corrcoef(-VOLATILITY, month)[0, 1] for month in ranks])
ic = lib.hac_mean(ics)
print(f"mean IC {ic.mean:.3f}, 95% interval {ic.low:.3f} to {ic.high:.3f}")
with claim("The IC is truly positive"):
    assert ic.low > 0

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 12.4</b>: what it shows</summary>
#
# The IC is truly positive. By [(12.1)], a wild stock has the same *mean* as a calm one but a lower
# *median*: it usually loses a little, and now and then gains a lot. Ranks ignore the size of those
# gains, much as clipping does. (Our volatilities are evenly spaced, so they need no ranking.) A
# significant IC shows that you can order returns, and only a portfolio scored on raw returns shows
# that you can earn them.
#
# </details>
#
# [(12.1)]: <#equation-12-1>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(12)
