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
# # Forecasting and evaluation
#
# <!-- slide: Today
# - Turning a factor model into a forecast
# - Two scores, and how sure we can be of them
# - Trading the forecast, before and after costs
# - Every model of the course, on ten years of 500 stocks
# -->
#
# **Objectives.** After this chapter you can
#
# - turn any factor model into a forecast that uses only the past;
# - score a forecast by its squared error and by its ranking of stocks;
# - put an interval on a score, say what the test could have found, and allow for many tests;
# - refit a model year by year, and judge a long-short portfolio before and after costs.
#
# **Prerequisites.** Panels from [chapter 6](06_panels.ipynb), the autoencoder of
# [chapter 9](09_conditional_autoencoder.ipynb), confidence intervals and $p$-values.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
from IPython.display import HTML
from scipy.linalg import block_diag
from scipy.stats import norm, ortho_group, spearmanr, ttest_1samp
from statsmodels.regression.linear_model import OLS

import lib
from lib import claim, interval, label, listed, quiz, review, say, show, signed, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
n_factors = 3  # in the live fits; try 2
start = None  # the first date of the course's prices to use; try "2019-01-01"

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("CA1 with three factors"):
    assert n_factors == 3

# %% [markdown]
# ## Explaining is not forecasting
#
# <!-- slide: How much is left when the factors must be forecast?
# So far we have rebuilt each return from the factors of the **same date**.
#
# Nobody can trade on that, since those factors are known only once the date is over.
# -->
#
# Chapter 9 rebuilt each return from the factors of the same date. Nobody can trade on that, since
# those factors are known only once the date is over. How much is left when they must be forecast?
#
# We settle the plan before we look: CA1 with three factors, and four ways to forecast. We have it
# **recorded** for ten years of the 500 stocks, and `run_study` carries it out live on the prices
# that this book was built on, with the default splits. The first half of this chapter opens up
# that run. The course's own stocks are survivors, which can flatter any forecast of them.

# %%
panel = lib.make_panel(lib.course_prices(), start=start)
plan = lib.Settings(models=["ca1"], n_factors=n_factors)
study = lib.run_study(panel, plan)
train, valid, test = study.splits[0]
predictions = study.results["ca1"].predictions


# %% jupyter={"source_hidden": true} tags=["hide-input"]
league = lib.recorded("league")
SURVIVORS = "Recorded, on the S&P 500's members of 2021: survivors only."


def show_recorded():
    figure, ax = plt.subplots(figsize=(6.8, 3.4))
    told = []
    for name, title, style in [
        ("league_errors", "with the same date's factors, on held-out stocks", "C0-"),
        ("league_forecast_errors", "with their past mean", "C1-"),
    ]:
        sums = lib.recorded(name).to_pandas().set_index("date")
        shares = 100 * (1 - sums.ca1_k3 / sums.squared_returns)
        whole = 1 - sums.ca1_k3.sum() / sums.squared_returns.sum()
        ax.plot(shares, style, label=f"{title}: {signed(whole, '.1%')} in all")
        told.append(f"{title}, it runs from {shares.min():.0f}% to {shares.max():.0f}%")
    ax.set(ylabel="R² in the month (%)")
    figure.legend(loc="outside upper left")
    show(
        figure,
        f"Two lines of monthly R squared from 2011 to 2021: {'; '.join(told)}.",
        caption="The 500 stocks, as recorded. The model explains most when the whole market "
        "lurches, as in August 2011 and March 2020. It foresees next to nothing, in storm or calm.",
    )


def show_live():
    known = np.flatnonzero(np.isfinite(test.returns + predictions.fitted))
    some = np.random.default_rng(0).permutation(known)[:3000]
    reach = 100 * np.quantile(np.abs(test.returns[some]), 0.995)
    views = {
        "The same date's factors": predictions.fitted,
        "Their past mean": predictions.forecasts["mean"],
    }
    figure, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(7.2, 3.7))
    for ax, colour, (title, values) in zip(axes, ["C0", "C1"], views.items(), strict=True):
        ax.axline((0, 0), slope=1, color="C7", linewidth=1)
        ax.scatter(
            100 * values[some], 100 * test.returns[some], s=6, alpha=0.35, color=colour, lw=0
        )
        ax.set(
            title=f"{title}: R² {signed(lib.r2(test, values), '.1%')}",
            xlabel="The model's return (%)",
        )
    axes[0].set(xlim=(-reach, reach), ylim=(-reach, reach), ylabel="Realised return (%)")
    explained, foreseen = (lib.r2(test, values) for values in views.values())
    narrowing = np.std(predictions.fitted[some]) / np.std(predictions.forecasts["mean"][some])
    show(
        figure,
        f"Two plots of realised returns against the model's. With the same date's factors R² is "
        f"{explained:.1%}. With their past mean it is {foreseen:.1%}, and the cloud is "
        f"{narrowing:.1f} times narrower.",
        caption=f"The live fit, and the same {len(some):,} test returns. Only the factors differ. "
        "A perfect model would lie on the diagonal.",
        name="explaining_and_forecasting",
    )


for picture in (show_recorded, show_live) if lib.uses_sample() else (show_live, show_recorded):
    picture()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "The model explains most when the whole market lurches, as in August 2011 and March 2020"
):
    monthly = [
        lib.recorded(name).select("date", r2=1 - pl.col("ca1_k3") / pl.col("squared_returns"))
        for name in ("league_errors", "league_forecast_errors")
    ]
    assert {"2011-08-01", "2020-03-01"} <= set(monthly[0].top_k(8, by="r2")["date"].cast(str))
with claim("It foresees next to nothing"):
    assert monthly[1]["r2"].max() < 0.03

# %% [markdown]
# <!-- slide: Next to nothing: explaining is not forecasting
# [last figure: The 500 stocks, as recorded]
# Most of a factor's movement is news.
# -->
#
# The two tasks differ. To explain, the model must know which stocks *move together*, which is risk.
# To forecast, it must know which will *rise*, which is reward. Most of a factor's movement is news,
# and news cannot be forecast.
#
# ## Three stages
#
# <!-- slide: To forecast hundreds of stocks, forecast $K$ series
# [equation: (10.1)]
# [figure]
# -->
#
# Take the expectation of
# [the model](09_conditional_autoencoder.ipynb#Two-networks-and-a-dot-product)
# $r_{i,t+1} = g(z_{i,t})' f_{t+1} + \varepsilon_{i,t+1}$, given all that is known at $t$. The
# loadings are known already. If the noise is unforecastable, only the factors remain:
#
# <span id="equation-10-1"></span>$$\hat r_{i,t+1} = g(z_{i,t})' \hat f_{t+1}. \tag{10.1}$$
#
# Forecasting hundreds of stocks has become forecasting $K$ series.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
boxes = {
    "r": lib.Box("returns\nup to $t$", 0, 0, 1.1, 0.8, "C7"),
    "f": lib.Box("1. factors\n$f_1, \\dots, f_t$", 1.8, 0, 1.4, 0.8),
    "next": lib.Box("2. their forecast\n$\\hat f_{t+1}$", 3.9, 0, 1.7, 0.8, "C1"),
    "z": lib.Box("characteristics\n$z_{i,t}$", 1.8, 1.1, 1.4, 0.8, "C7"),
    "g": lib.Box("loadings\n$g(z_{i,t})$", 3.9, 1.1, 1.7, 0.8),
    "hat": lib.Box("3. each stock's\nforecast $\\hat r_{i,t+1}$", 6.2, 0.55, 1.6, 0.8, "C2"),
}
show(
    lib.diagram(boxes, [("r", "f"), ("f", "next"), ("next", "hat"), ("z", "g"), ("g", "hat")]),
    "Returns up to date t give the factors up to t, which give a forecast of the next factors. "
    "Characteristics at t give loadings. The two meet in each stock's forecast.",
    caption="Fit the factors, forecast them, and map the forecast through the loadings. Nothing "
    "dated after $t$ enters.",
)

# %% [markdown]
# ### Three forecasters
#
# <!-- slide: The mean and the EWMA average the past
# The **mean** takes the premium to be constant:
# [equation: (10.2)]
# The **EWMA** lets it drift:
# [equation: (10.4)]
# -->
#
# The **mean** takes each factor's premium to be constant, and estimates it from all the past:
#
# <span id="equation-10-2"></span>$$\hat f_{t+1} = \frac{1}{t} \sum_{\tau \le t} f_\tau. \tag{10.2}$$
#
# <!-- slide: The AR(1) lets today speak of tomorrow
# [equation: (10.3)]
# Each factor gets its own regression, fitted afresh on each date.
# -->
#
# The **AR(1)** lets today's factor say something about tomorrow's. For each factor $k$ it regresses
# $f_{k,\tau}$ on a constant and $f_{k,\tau-1}$, afresh on each date, with all dates $\tau \le t$:
#
# <span id="equation-10-3"></span>$$\hat f_{k,t+1} = \hat a_k + \hat b_k f_{k,t}. \tag{10.3}$$
#
# The **EWMA**, or exponentially weighted moving average, lets the premium drift. Its weights halve
# every 60 trading days, so that for daily data $\delta = 2^{-1/60}$ in
#
# <span id="equation-10-4"></span>$$\hat f_{t+1} = \frac{\sum_{\tau \le t} \delta^{t-\tau} f_\tau}
# {\sum_{\tau \le t} \delta^{t-\tau}}. \tag{10.4}$$
#
# <!-- slide: Walk forward: the crucial step is the shift
# Once a date has passed, its factors join the history.
# [code: expanding() | expected = | by_hand =]
# -->
#
# All three **walk forward**: once a test date has passed, its factors join the history. That is no
# leak, since an investor would have them too. By hand, the crucial step is `shift(1)`. An
# ensemble needs no special care: it simply has $JK$ factors, those of all its members.

# %%
model = predictions.model
factors = pd.DataFrame(np.vstack([model.factors(p) for p in (train, valid, test)]))
expected = factors.expanding().mean().shift(1).to_numpy()[-len(test.dates) :]
by_hand = (model.loadings(test) * expected[test.day]).sum(axis=1)

forecasts = lib.forecast(model, train, valid, test)
print("as the library:", np.allclose(by_hand, forecasts["mean"]))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("as the library"):
    assert np.allclose(by_hand, forecasts["mean"]) or panel.suspect.any()

# %% jupyter={"source_hidden": true} tags=["remove-input"]
if not np.allclose(by_hand, forecasts["mean"]):
    say("""
        Ours differ from the library's because these prices hold suspect moves. Once the next date
        has shown one up, the library winsorises it in the factors' history, lest one bad price
        become a premium.
    """)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("forecast-find-leak")

# %% [markdown]
# ### Does the rotation matter?
#
# <!-- slide: Does the rotation matter to a forecast?
# Loadings $H'g$ and factors $H^{-1}f$ fit just as well, and nothing in the data chooses $H$.
#
# Which of the three forecasters would notice?
# -->
#
# Factors are identified only up to an invertible matrix $H$: loadings $H'g$ and factors $H^{-1}f$
# fit just as well. The mean and the EWMA give every factor the same weights over time, so their
# forecast becomes $H^{-1}\hat f$, and $H$ cancels in [(10.1)]. The AR(1) gives each factor a slope of
# its own, so it cares which mixtures we happen to call the factors. Nothing in the data chooses
# those, so an AR(1) forecast is partly **an accident of the rotation**.
#
# ### A fourth forecaster
#
# <!-- slide: The AR(1) notices, so check it with a VAR(1)
# Regress each factor on **all** of yesterday's, and $H$ cancels. Under a random rotation:
# [output: moves by]
# -->
#
# To let yesterday matter without that accident, regress each factor on *all* of them. This is a
# vector autoregression, or **VAR(1)**. Write $\bar f$ for the mean [(10.2)], $C_0$ for the factors'
# covariance matrix, and $C_1$ for their covariance with those of the date before, all up to $t$:
#
# $$\hat f_{t+1} = \bar f + \frac{t}{t + 100 K}\, C_1 C_0^{-1} (f_t - \bar f).$$
#
# A rotation turns the matrix of slopes into $H^{-1} C_1 C_0^{-1} H$, and so the forecast into
# $H^{-1} \hat f$, just as the mean's. The price is $K^2$ slopes in place of $K$. Their estimation
# error adds about $K/t$ of each factor's variance to its squared error, while we hardly hope to
# forecast 1% of it. So we shrink them by the ratio of signal to signal plus noise,
# $0.01 / (0.01 + K/t)$, which is the fraction above. An ensemble has one VAR for all its members'
# factors, and $K$ counts only those that are not mixtures of the others.
#
# Now give each member a random rotation, and see how far each forecast of returns moves.
#
# [(10.1)]: <#equation-10-1>
# [(10.2)]: <#equation-10-2>

# %%
f, betas = factors.to_numpy(), model.loadings(test)


def rotated(name, seed):
    """The test forecasts, had each member returned another rotation of its factors."""
    turns = ortho_group.rvs(n_factors, size=model.members, random_state=seed)
    H = block_diag(*turns)
    expected = lib.FORECASTERS[name](f @ H, test.periods_per_year)  # H's inverse is H′
    return lib.combine(test, betas @ H, expected[-len(test.dates) :])


# %%
moved = {}
for name, made in forecasts.items():
    moved[name] = np.std(rotated(name, 0) - rotated(name, 1)) / np.std(made)
    print(f"{label(name):6} moves by {moved[name]:.1%} of its standard deviation")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("of its standard deviation"):
    assert all(share < 0.01 for name, share in moved.items() if name != "ar1")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("forecast-rotation")

# %% [markdown]
# ## Two scores
#
# We score raw returns, never clipped ones: a crash is part of what an investor gets.
#
# ### Squared error
#
# <!-- slide: Score 1: squared error, against a forecast of zero
# [equation: (10.5)]
# Expect little. A daily mean of 0.04% beside a volatility of 2% allows an $R^2$ of 0.04%, even if
# you know it exactly.
# -->
#
# The **MSE ratio** compares our squared errors with those of always forecasting zero:
#
# <span id="equation-10-5"></span>$$\text{MSE ratio} = \frac{\sum_{i,t} (r_{i,t} - \hat r_{i,t})^2}{\sum_{i,t} r_{i,t}^2}
# = 1 - \text{predictive } R^2. \tag{10.5}$$
#
# Zero is a hard benchmark, because it has no estimation error. Expect little: a stock whose daily
# mean is 0.04% and whose volatility is 2% allows a predictive $R^2$ of $(0.04/2)^2 = 0.04\%$, even
# to someone who knows that mean exactly.
#
# <!-- slide: A forecast earns credit just for saying that stocks rise
# [output: one forecast for all]
# Only the difference is owed to knowing **which** stocks will do better.
# -->
#
# Yet zero does overlook one easy thing: stocks rise on average. A forecast earns credit for that
# without telling any stock from another. To see how much, replace each forecast by its date's
# average.

# %%
level = (test.date_sums(forecasts["mean"]) / test.counts)[test.day]
print(f"predictive R²: {lib.r2(test, forecasts['mean']):.3%}")
print(f"with one forecast for all stocks: {lib.r2(test, level):.3%}")

# %% [markdown]
# Only the difference between the two is owed to knowing *which* stocks will do better. Our second
# score looks at that alone.
#
# ### Rank correlation
#
# <!-- slide: Score 2: the information coefficient
# [equation: (10.6)]
# [figure]
# -->
#
# <!-- slide: The unit of evidence is the date
# More stocks help less than one would hope. Each date's factors lift or sink all the favoured
# stocks together.
#
# So we test the mean of the $T$ dates' ICs.
# -->
#
# Someone who buys some stocks and sells others needs only their order. The **information
# coefficient** (IC) of date $t$ is Spearman's correlation across that date's stocks:
#
# <span id="equation-10-6"></span>$$\text{IC}_t = \text{corr}_i \big(\text{rank } \hat r_{i,t},\; \text{rank } r_{i,t}\big).
# \tag{10.6}$$
#
# It ignores the level and the scale of the forecasts, and one wild return cannot sway it. We skip
# a date with fewer than 20 stocks, unless the whole universe is that small. Forecasts that are all
# tied have no IC: it is undefined, which is not the same as zero.

# %%
rows = test.to_frame().with_columns(forecast=forecasts["mean"], ret=test.returns)
ics = lib.rank_ic(test, forecasts["mean"])
dates, ics = test.dates[np.isfinite(ics)], ics[np.isfinite(ics)]

first = rows.filter(date=dates[0].item()).drop_nans()
rho = spearmanr(first["forecast"], first["ret"]).statistic
print(f"the first IC: by hand {rho:.4f}, library {ics[0]:.4f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the first IC: by hand"):
    assert np.isclose(rho, ics[0])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.2, 3))
ax.plot(dates, ics, ".", markersize=3, alpha=0.6, label="each date")
ax.axhline(ics.mean(), color="C1", label=f"the mean, {signed(ics.mean())}")
ax.set(ylabel="IC", ylim=(-1, 1))
figure.legend(loc="outside upper right", ncols=2)
stocks = int(np.median(test.counts))
show(
    figure,
    f"{len(ics):,} ICs scattered from {ics.min():.2f} to {ics.max():.2f}, with a line at their "
    f"mean of {ics.mean():.3f}.",
    caption=f"CA1 with the mean forecaster. One date's IC has a standard deviation of "
    f"{ics.std():.2f}; {stocks} independent stocks would give {(stocks - 1) ** -0.5:.2f}.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
crowd = league.filter(model="ca1", n_factors=3, forecaster="mean").row(0, named=True)
days = 252 * (crowd["last"] - crowd["first"]).days / 365.25
crowd_spread = crowd["detectable_ic"] / 2.8 * days**0.5
say(f"""
    More stocks help, but less than one would hope. Five hundred independent stocks would give a
    standard deviation of {499**-0.5:.3f}, yet in ten recorded years of the 500 it was about
    {crowd_spread:.2f}. Our forecast favours stocks with certain loadings, and on any date the
    factors lift or sink them all together, which no number of stocks can average away. **The unit
    of evidence is the date**, so we test the mean of the $T$ ICs.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("More stocks help, but less than one would hope"):
    assert crowd_spread > 2 * 499**-0.5

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("forecast-two-scores")

# %% [markdown]
# ## How sure are we?
#
# ### Intervals for a mean
#
# <!-- slide: Neighbouring dates may be alike
# The **HAC** standard error allows for their autocovariances $c_\ell$:
# [equation: (10.7)]
# A bootstrap of blocks of dates gives a second opinion.
# -->
#
# If neighbouring ICs are alike, $T$ dates hold less than $T$ dates' worth of evidence. The **HAC**
# standard error of [Newey and West (1987)] is consistent under heteroskedasticity and
# autocorrelation. With $c_\ell$ for the ICs' sample autocovariance at lag $\ell$,
#
# <span id="equation-10-7"></span>$$\text{se}^2 = \frac{1}{T - 1} \Big( c_0 + 2 \sum_{\ell=1}^{L} \big(1 - \tfrac{\ell}{L + 1}\big)
# c_\ell \Big), \qquad L = \big\lfloor 4\, (T/100)^{2/9} \big\rfloor. \tag{10.7}$$
#
# The falling weights, which are Bartlett's, keep the sum from going negative, and $T - 1$ in place
# of $T$ corrects for a small sample. The interval and the $p$-value use Student's $t$. This is a
# regression of the ICs on a constant:
#
# [Newey and West (1987)]: <https://doi.org/10.2307/1913610> "A simple, positive semi-definite, heteroskedasticity and autocorrelation consistent covariance matrix"

# %%
T = len(ics)
options = {"maxlags": int(4 * (T / 100) ** (2 / 9)), "use_correction": True}
regression = OLS(ics, np.ones(T)).fit(cov_type="HAC", cov_kwds=options, use_t=True)
estimate = lib.hac_mean(ics)
print("statsmodels: {:.4f} to {:.4f}".format(*regression.conf_int()[0]))
print(f"library:     {estimate.low:.4f} to {estimate.high:.4f}, p = {estimate.p:.2g}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("This is a regression of the ICs on a constant"):
    assert np.allclose(regression.conf_int()[0], [estimate.low, estimate.high])

# %% [markdown]
# The **stationary bootstrap** of [Politis and Romano (1994)] gives a second opinion. It builds 2,000
# histories from blocks of consecutive dates, whose random lengths average $T^{1/3}$, and takes the
# middle 95% of their means. Blocks keep neighbours together. The same resampling of whole dates
# gives the intervals for the MSE ratio and for every $R^2$.
#
# [Politis and Romano (1994)]: <https://doi.org/10.1080/01621459.1994.10476870> "The stationary bootstrap"

# %%
print("bootstrap:   {:.4f} to {:.4f}".format(*lib.bootstrap_interval(ics)))

# %% [markdown]
# ### Four tries
#
# <!-- slide: Count every try
# With no skill at all, at least one of four independent tries passes 19% of the time.
#
# **Holm's method**: sort the $p$-values, multiply by 4, 3, 2 and 1, and stop at the first product
# above 0.05.
# -->
#
# <!-- slide: The live test: skill would lie left of 1 and right of 0
# [figure]
# -->
#
# <!-- slide: The verdict on the live test
# [result: Ranking.]
# -->
#
# We tried four forecasters. If none has skill, each still passes a 5% test one time in twenty, and
# of four independent tries at least one passes 19% of the time. The method of [Holm (1979)] holds
# that chance to 5%, however the tests are related. Sort the four $p$-values, and multiply the
# smallest by 4, the next by 3, and so on. Reject in that order, and stop at the first product above
# 0.05. Every verdict in this chapter allows for its tests in this way.
#
# [Holm (1979)]: <https://www.jstor.org/stable/4615733> "A simple sequentially rejective multiple test procedure"

# %% jupyter={"source_hidden": true} tags=["hide-input"]
show(
    *lib.forecast_chart(study.table()),
    caption=f"CA1 from {test.dates[0]} to {test.dates[-1]}, with 95% intervals. Skill would lie left of 1 and right of 0. "
    "Each interval takes its test alone, so one that only just clears its line may not count.",
)
say(f"**Ranking.** {lib.verdicts.forecast_verdict(study)}")
say(f"**Error.** {lib.verdicts.error_verdict(study)}")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("forecast-holm")

# %% [markdown]
# ### Members and the ensemble
#
# <!-- slide: The seed is a second kind of luck
# The mean IC of each member:
# [table]
# To report the best member would be to choose on the test dates.
# -->
#
# The intervals measure the luck of the dates. There is also the luck of the seed, which the five
# members of the ensemble let us see.

# %%
singles = [model.member(j) for j in range(model.members)]
members = [lib.forecast(single, train, valid, test) for single in singles]
member_ics = {
    name: [np.nanmean(lib.rank_ic(test, made[name])) for made in [*members, forecasts]]
    for name in lib.FORECASTERS
}

# %% jupyter={"source_hidden": true} tags=["remove-input"]
spread = pd.DataFrame(member_ics, index=[*range(1, model.members + 1), "Ensemble"]).T
spread = spread.rename(index=label, columns=str)
table(spread, "The mean IC of each member, and of the ensemble.")
gaps = np.ptp(spread.to_numpy()[:, :-1], axis=1)
say(f"""
    The best and the worst member differ by up to {gaps.max():.3f}, for
    {spread.index[gaps.argmax()].replace("Mean", "the mean")}. An IC is not linear in the
    forecast, so the ensemble's need not be the average of its members', nor beat it. We report the
    ensemble because we said that we would. To report the best member would be to choose on the test
    dates.
""")

# %% [markdown]
# The AR(1) has a third kind of luck. Keep the fit, and change only its rotation.

# %%
turned = [np.nanmean(lib.rank_ic(test, rotated("ar1", seed))) for seed in range(10)]

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    Over ten rotations its mean IC runs from {signed(min(turned))} to {signed(max(turned))}, and the
    one that training happened to return gave {signed(member_ics["ar1"][-1])}. These are all the
    same model. The VAR(1) has one IC for them all, {signed(member_ics["var"][-1])}.
""")

# %% [markdown]
# ## The textbook's test
#
# <!-- slide: The textbook's 123 test days
# [table: textbook's setting | IC]
# Every published interval spans zero.
# -->
#
# Chapter 14 of Jansen's *Machine Learning for Trading* publishes a run of CA1 on 500 stocks, with
# $K = 5$ and 123 test days up to March 2018. Here is ours in that setting, **as recorded** by
# `latentbook record textbook`. Our prices are Alpha Vantage's, from Pooksoft's S&P 500 data set.
# They cover the index's members as of 2021, so every firm is a survivor, and the stocks are not
# quite the published run's.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
textbook = lib.recorded("textbook")
published = {"mean": (0.99968, -0.006), "ar1": (1.00034, 0.009), "ewma": (1.00183, 0.012)}
ours = textbook.filter(model="ca1")
side_by_side = {
    label(row["forecaster"]): {
        "MSE ratio, published": published[row["forecaster"]][0],
        "MSE ratio, ours": row["mse_ratio"],
        "IC, published": published[row["forecaster"]][1],
        "IC, ours": interval(row, "ic", ".3f").replace(" ", "\N{NO-BREAK SPACE}"),
    }
    for row in ours.filter(pl.col("forecaster").is_in(list(published))).to_dicts()
}
table(
    pd.DataFrame.from_dict(side_by_side, orient="index"),
    "CA1 in the textbook's setting. Every published interval for the IC spans zero.",
    formats={"MSE ratio, published": "{:.5f}", "MSE ratio, ours": "{:.5f}"},
)
show(
    *lib.forecast_chart(textbook),
    caption="Recorded results for every model in the same setting, with 95% intervals.",
)
say(f"""
    On these dates CA1 explains {ours["total_r2"][0]:.0%} of squared returns, and forecasts at best
    {signed(ours["predictive_r2"].max(), ".2%")} of them. We find what the textbook found: whichever
    model we try, its IC could be luck.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("whichever model we try, its IC could be luck"):
    assert lib.verdicts.tested(textbook)["holm_p"].min() > 0.05

# %% [markdown]
# ### What could the test have found?
#
# <!-- slide: A test that finds nothing may be too short
# [equation: (10.8)]
# [figure]
# -->
#
# A test that finds nothing may simply be too short. To pass a two-sided 5% test, the estimate must
# lie 1.96 standard errors from zero. For that to happen four times in five, the true mean must lie
# another 0.84 beyond. So the **smallest detectable IC** is about $2.8$ standard errors or, for ICs
# that are not autocorrelated,
#
# <span id="equation-10-8"></span>$$\text{smallest detectable IC} \approx \frac{2.8\; \text{sd}(\text{IC}_t)}{\sqrt{T}}.
# \tag{10.8}$$

# %% jupyter={"source_hidden": true} tags=["hide-input"]
smallest, days = ours["detectable_ic"].median(), np.geomspace(60, 5000)
needed = 123 * (smallest / 0.01) ** 2
figure, ax = plt.subplots(figsize=(7.2, 3.2))
ax.plot(days / 252, smallest * np.sqrt(123 / days))
marks = {
    f"123 days find {smallest:.3f}": (123 / 252, smallest),
    f"0.01 takes {needed / 252:.1f} years": (needed / 252, 0.01),
}
for text, point in marks.items():
    ax.plot(*point, "o", color="C1")
    ax.annotate(text, point, xytext=(8, 6), textcoords="offset points")
ax.set(xlabel="Years of daily test returns", ylabel="Smallest detectable IC", ylim=(0, None))
show(
    figure,
    f"A curve that falls steeply and then flattens. Two points are marked: {'; '.join(marks)}.",
    caption="Equation (10.8), scaled to CA1's recorded standard errors. To find half the IC takes "
    "four times the dates.",
)

# %% [markdown]
# A null result on 123 days therefore rules out a large IC and says little about a small one. Report
# the smallest detectable effect beside every null result. The cure is more dates, and never more
# tries: **the test window is used once, and selects nothing**.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("forecast-days-needed")

# %% [markdown]
# ## Years of tests
#
# <!-- slide: Refit each year, as an investor would
# Every test date is forecast once, by a fit that had seen only earlier dates.
# [figure]
# -->
#
# Over a long test, one fit grows stale. So we **refit** each year, as an investor would: the
# training window grows, the validation window rolls forward, and each fit forecasts only the year
# that follows it. Each fit also recomputes the factors' whole history, since its rotation is new.
#
# These are the test dates that we have just seen, so this is a second view of the same evidence,
# and no replication. We run it whatever the first view showed, and report both.

# %%
refitted = lib.run_study(panel, replace(plan, refit=True))
scores = refitted.results["ca1"].forecasters

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.2, 1.3 + 0.2 * len(refitted.splits)))
looks = {"Training": ("C7", ""), "Validation": ("C2", "///"), "Test": ("C0", "")}
for fit, split in enumerate(refitted.splits, 1):
    for part, (name, (colour, hatch)) in zip(split, looks.items(), strict=True):
        style = {"color": colour, "hatch": hatch, "edgecolor": "white", "label": name * (fit == 1)}
        ax.barh(fit, part.dates[-1] - part.dates[0], left=part.dates[0], **style)
ax.set(ylabel="Fit", yticks=range(1, fit + 1), ylim=(fit + 0.6, 0.4))
ax.grid(False, axis="y")
figure.legend(loc="outside upper right", ncols=3)
show(
    figure,
    f"A bar for each fit, {fit} in all, divided into training, validation and test dates. The test "
    f"stretches run end to end from {test.dates[0]} to {test.dates[-1]}.",
    caption="Every test date is forecast once, by a fit that had seen only earlier dates.",
)
views = [
    lib.verdicts.tested(view.table())
    for run in (study, refitted)
    for view in (run, run.without_suspects)
]
findings = {tuple(view["ic"].sign() * (view["holm_p"] < 0.05)) for view in views}
if len(findings) == 1 and len(views[0]) == len(scores):
    shift = (refitted.table()["ic"] - study.table()["ic"]).abs().max()
    verdict = f"The mean ICs move by at most {shift:.3f}, and the verdict on them stands."
else:
    verdict = lib.verdicts.forecast_verdict(refitted)
say(f"**Ranking, with refits.** {verdict}")


# %% [markdown]
# ### A long-short portfolio
#
# <!-- slide: A forecast pays for every change of mind
# Buy the top fifth and sell the bottom, at 0.1% a dollar traded.
# [figure]
# -->
#
# <!-- slide: Sharpe ratios, with 95% intervals
# [table]
# -->
#
# What is an IC worth in money? On each date, buy a dollar of the top fifth of forecasts and sell a
# dollar of the bottom fifth, in equal weights $w_{i,t}$. By the next date prices have moved the
# holdings, and we trade to the new weights. The dollars traded are the **turnover**:
#
# <span id="equation-10-9"></span>$$\text{turnover}_t = \sum_i \big\lvert w_{i,t} - w_{i,t-1} (1 + r_{i,t}) \big\rvert. \tag{10.9}$$
#
# Replacing both sides whole has a turnover of 4. We charge 10 basis points, or 0.1%, for each
# dollar traded, and nothing for borrowing stock. We judge the returns by their annual
# [Sharpe ratio](08_risk_premium_pca.ipynb), or mean over standard deviation. Its interval is the
# mean's HAC interval on that scale.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def readable(results, columns):
    """A row for each result, with intervals. `columns` maps a heading to a score and its format."""
    several = [key for key in ("model", "n_factors", "forecaster") if results[key].n_unique() > 1]
    cells = {}
    for row in results.to_dicts():
        name = (f"K = {row[key]}" if key == "n_factors" else label(row[key]) for key in several)
        cells[unbroken(", ".join(name))] = {
            heading: None if row[score] is None else unbroken(interval(row, score, digits))
            for heading, (score, digits) in columns.items()
        }
    return pd.DataFrame.from_dict(cells, orient="index")


def unbroken(text):
    """A cell on one line. Any per cent sign belongs to its column's heading."""
    return text.replace(" ", "\N{NO-BREAK SPACE}").replace("%", "")


SHARPE = {"Sharpe ratio": ("sharpe", ".2f"), "After costs": ("net_sharpe", ".2f")}
show(
    *lib.portfolio_chart(test.dates, {name: score.portfolio for name, score in scores.items()}),
    caption="CA1, refitted yearly. The gap between the panels is the cost of trading.",
)
turnover = refitted.table()["turnover"].to_numpy()
table(
    readable(refitted.table(), SHARPE).assign(Turnover=turnover),
    "Annualised Sharpe ratios with 95% intervals, and the mean turnover a date.",
    formats={"Turnover": "{:.2f}"},
)
bills = 0.001 * panel.periods_per_year * turnover
charges = [f"{bill:.0%} for the {label(name)}" for name, bill in zip(scores, bills, strict=True)]
say(f"""
    **Trading.** {lib.verdicts.trading_verdict(refitted)}

    A forecast pays for every change of mind. In a year, costs come to
    {listed(charges).replace("Mean", "mean")}.

    **What next.** {lib.verdicts.next_step(refitted)}
""")

# %% [markdown]
# ## The league table
#
# <!-- slide: The league: every model, on the same 500 stocks
# Each at $K = 1$ to 6, with four forecasters, refitted yearly for ten years.
#
# - Among so many tests, some will pass by luck.
# - Every firm is a **survivor**, and no interval can detect that.
# -->
#
# Now the whole course competes on the same 500 stocks: every model, at $K = 1$ to 6, with each
# forecaster, refitted yearly. One entrant is new: the projected autoencoder, which
# [chapter 11](11_known_truth.ipynb#The-projected-autoencoder) explains. These results are
# **recorded**, and `latentbook record league` makes them again.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    The test runs from {league["first"][0]} to {league["last"][0]}. There are
    {league.n_unique(["model", "n_factors"])} fitted models and {len(league)} forecasts, of which
    {league["ic"].count()} rank the stocks. Among so many, about {0.05 * league["ic"].count():.0f}
    would pass a 5% test if none had any skill.

    **Every firm here was in the S&P 500 in 2021.** One that was small or troubled in
    {league["first"][0].year} is in the data only because it later did well. A model that learns to
    buy such firms will look skilful, and no interval can detect that.
    [Chapter 12](12_misleading_backtests.ipynb) simulates the effect.

    **These years are not wholly untouched.** We tuned the networks' default settings on these
    stocks, partly on dates from 2014 to 2017, by their fit and never by a forecast's score. That
    may flatter their fit a little.
""")


# %% [markdown]
# ### Who explains most?
#
# <!-- slide: The conditional models finish close together
# [figure: Darker explains more]
# -->


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def grid(ax, results, score, digits, **colours):
    """Models down, K across. A cell whose `holm_p` is under 0.05 is bold and boxed."""
    names = results["model"].unique(maintain_order=True).to_list()
    values = np.full((len(names), results["n_factors"].max()), np.nan)
    for row in results.to_dicts():
        values[names.index(row["model"]), row["n_factors"] - 1] = row[score]
    image = ax.imshow(values, aspect="auto", **colours)
    for row in results.to_dicts():
        x, y, passes = row["n_factors"] - 1, names.index(row["model"]), row.get("holm_p", 1) < 0.05
        dark = np.dot(image.to_rgba(row[score])[:3], [0.3, 0.59, 0.11]) < 0.5
        ink = {"color": "white" if dark else "black", "weight": "bold" if passes else "normal"}
        ax.text(x, y, signed(100 * row[score], digits), ha="center", va="center", size=8.5, **ink)
        if passes:
            ax.add_patch(plt.Rectangle((x - 0.46, y - 0.44), 0.92, 0.88, fill=False, linewidth=1.3))
    ax.set_yticks(range(len(names)), map(label, names))
    ax.set_xticks(range(values.shape[1]), range(1, values.shape[1] + 1))
    ax.set_xlabel("Factors, $K$")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


fits = league.filter(forecaster="mean")
shades = {"cmap": "Blues", "vmin": fits["held_out_r2"].min(), "vmax": fits["total_r2"].max()}
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.2, 3.7))
leaders = []
for ax, (score, title) in zip(
    axes, {"total_r2": "Total", "held_out_r2": "Held-out"}.items(), strict=True
):
    grid(ax, fits, score, ".1f", **shades)
    ax.set_title(f"{title} R² (%)")
    best = fits.sort(score).row(-1, named=True)
    leaders.append(
        f"{title} R² runs from {fits[score].min():.1%} to {best[score]:.1%}, for "
        f"{label(best['model'])} at K = {best['n_factors']}."
    )
show(
    figure,
    f"Two shaded grids of models by number of factors. {' '.join(leaders)}",
    caption=f"Darker explains more. The market has one factor by definition. {SURVIVORS}",
    name="league_table",
)
static = pl.col("model").is_in(["market", "pca", "rppca"])
tops = [fits.filter(kind)["held_out_r2"].max() for kind in (static, pl.col("model") == "ipca")]
say(f"""
    {lib.verdicts.explanation_verdict(league)}

    At their best $K$, the static models reach {tops[0]:.1%} on held-out
    stocks, IPCA {tops[1]:.1%} and the networks
    {fits.filter(~static, pl.col("model") != "ipca")["held_out_r2"].max():.1%}. A static model has
    free loadings for every firm, learnt from years of its returns. A conditional model sees only
    five ranks, but it can describe a firm that it has never met.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The conditional models finish close together"):
    by_k = fits.filter(~static).group_by("n_factors")
    assert by_k.agg(pl.col("held_out_r2").max() - pl.col("held_out_r2").min())[:, 1].max() < 0.015

# %% [markdown]
# <!-- slide: In paired tests, no model clearly beats IPCA
# A box marks a gap to IPCA that is more than luck.
# [figure]
# -->
#
# Are the gaps more than luck? Each score's own interval is many points wide, but the models share
# their dates, so we test them in
# [pairs](09_conditional_autoencoder.ipynb#Does-bending-pay?). Each meets IPCA at its own $K$. We
# pair whole months, since one model's edge over another can last for weeks.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
rivals = fits.filter(~pl.col("model").is_in(["market", "ipca"])).select("model", "n_factors")
pairs = {(name, k): (f"{name}_k{k}", f"ipca_k{k}") for name, k in rivals.rows()}
few = lib.recorded("league_errors")
duels = lib.paired_tests(few, pairs)
rivals = rivals.with_columns(
    gap=pl.Series(duel.difference for duel in duels.values()),
    holm_p=pl.Series(duel.holm_p if duel.winner else 1.0 for duel in duels.values()),
)
figure, ax = plt.subplots(figsize=(5.6, 3.5))
grid(ax, rivals, "gap", ".2f", cmap="RdBu", vmin=-0.02, vmax=0.02)
ax.set_title("Held-out R² less IPCA's, in points")
wins, losses = ([key for key in duels if duels[key].winner == side] for side in (1, -1))
show(
    figure,
    f"A grid of gaps to IPCA, by model and number of factors. Of {len(duels)} cells, {len(wins)} "
    f"are boxed as better and {len(losses)} as worse.",
    caption=f"A box marks a paired test that passes after Holm's correction for all {len(duels)}. "
    f"{SURVIVORS}",
)


def tally(keys):
    """Models, each with its values of K."""
    sizes = {name: [str(k) for other, k in keys if other == name] for name, _ in keys}
    return "; ".join(f"{label(name)} at $K$ = {listed(ks)}" for name, ks in sizes.items())


won = f"It wins against {tally(losses)}, and the other" if losses else "All"
shortfall = few["pca_k3"] - few["ipca_k3"]
in_2020 = shortfall.filter(few["date"].dt.year() == 2020).sum() / shortfall.sum()
say(f"""
    **No model clearly beats IPCA.** {won} {len(duels) - len(losses)} gaps could be luck, once we
    allow for so many.

    Why does PCA's gap, among the widest, earn no box? The test asks how *steady* a gap is. At
    $K = 3$ PCA trails in {(shortfall > 0).mean():.0%} of the months, but {in_2020:.0%} of its
    shortfall comes in the one wild year of 2020. A mean that rests on so few months has a large
    standard error.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("No model clearly beats IPCA"):
    assert not wins
with claim("Why does PCA's gap, among the widest, earn no box?"):
    assert not duels["pca", 3].winner and duels["pca", 3].difference < -0.03 and in_2020 > 0.5

# %% [markdown]
# ### What richer characteristics add
#
# <!-- slide: Better characteristics add more than a freer model does
# [figure: More characteristics]
# -->
#
# <!-- slide: With all 32, a network gains by training, not by bending
# [figure: Networks against IPCA]
# -->
#
# If the conditional models finish so close together, the limit may be what they are told. So we
# give them all 32 [characteristics](07_instrumented_pca.ipynb#Richer-characteristics), of which
# twelve are statistical loadings that carry industries, and run the same ten years again
# (`latentbook record richer rolling`). The settings of those loadings, and $K = 16$, were chosen before
# April 2011. The stocks and days are the same, so the tests can still be paired.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
every = lib.recorded("richer_errors")
sums = every.hstack(few.select(pl.col("^.*_k.$").name.prefix("five_")))
sums = sums.with_columns(rolling=lib.recorded("rolling_errors")["ipca_k12"])
best_static = min(
    (name for name in sums.columns if "pca_" in name and "ipca" not in name),
    key=lambda name: sums[name].sum(),
)
pairs = {
    "32 against 5, K = 3": ("ipca_k3", "five_ipca_k3"),
    "32 against 5, K = 6": ("ipca_k6", "five_ipca_k6"),
    "K = 16 against K = 6": ("ipca_k16", "ipca_k6"),
    "K = 16 against the\nbest static model": ("ipca_k16", best_static),
    "32 against a rolling\nPCA, K = 12": ("ipca_k12", "rolling"),
}
gains = lib.paired_tests(sums, pairs)
show(
    *lib.gap_chart(gains, "IPCA's gain in held-out $R^2$, in points"),
    caption=f"More characteristics, and then the more factors that they allow. {SURVIVORS}",
)
_, at_six, more_factors, over_static, over_rolling = gains.values()
by_year = sums.group_by(pl.col("date").dt.year()).sum()
behind = (by_year["ipca_k16"] >= by_year["five_ipca_k6"]).sum()
say(f"""
    With six factors the new characteristics take IPCA from {at_six.second:.1%} to
    {at_six.first:.1%}, and sixteen factors take it to **{more_factors.first:.1%}**. That is ahead
    of the five ranks in {f"all but {behind}" if behind else "every one"} of the {len(by_year)}
    calendar years. The best static model, with up to sixteen factors, has
    {over_static.second:.1%}. But the strongest rival is the statistical loadings alone, which
    amount to a rolling PCA. At twelve factors, the other twenty characteristics add just
    {100 * over_rolling.difference:.1f} points to its {over_rolling.second:.1%}, which could be luck.

    Does a network now have more to work with? Each meets IPCA on the same 32 inputs.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The stocks and days are the same"):
    assert few["squared_returns"].equals(every["squared_returns"])
with claim("With six factors the new characteristics take IPCA from"):
    assert at_six.winner == more_factors.winner == over_static.winner == 1
with claim("the other twenty characteristics add just"):
    assert over_rolling.winner == 0 < over_rolling.difference < over_static.difference / 4

# %% jupyter={"source_hidden": true} tags=["hide-input"]
pairs = {
    "CA1, K = 6": ("ca1_k6", "ipca_k6"),
    "Projected, K = 6": ("projected_k6", "ipca_k6"),
    "Projected, K = 16": ("projected_k16", "ipca_k16"),
    "The same, with no\nhidden layer": ("straight_k16", "ipca_k16"),
}
duels = lib.paired_tests(every, pairs | {"bending": ("projected_k16", "straight_k16")})
bending = duels.pop("bending")
show(
    *lib.gap_chart(duels, "Held-out $R^2$ less IPCA's, in points"),
    caption=f"Networks against IPCA, with all the characteristics. {SURVIVORS}",
)
fixed, six, sixteen, straight = duels.values()
say(f"""
    Here **the projected autoencoder beats IPCA**, by {100 * six.difference:.1f} points with six
    factors and by {100 * sixteen.difference:.1f} with sixteen. That is small beside what the
    characteristics gave.

    Is that the worth of bending? The network also *trains* differently: it weighs calm and wild
    dates alike, and judges each stock by factors made without it. Take away its hidden layer, so
    that its loadings are as straight as IPCA's, and it scores {straight.first:.2%}, against
    {sixteen.first:.2%} with the layer. **The gain comes from the training, and not from bending.**

    CA1 falls {-100 * fixed.difference:.1f} points behind IPCA. The likely reason is that its factors
    are *fixed* mixtures of the managed portfolios, which is right only while
    [$Z'Z$ is constant](09_conditional_autoencoder.ipynb#CA0-is-nearly-IPCA), and the industry that
    has momentum changes from year to year. The other models regress afresh on each date.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the projected autoencoder beats IPCA"):
    assert six.winner == sixteen.winner == 1
    assert more_factors.first - at_six.second > 2 * sixteen.difference
with claim("The gain comes from the training, and not from bending"):
    assert straight.winner == 1 and bending.winner < 1
with claim("points behind IPCA"):
    assert fixed.winner == -1

# %% [markdown]
# ### Who forecasts best?
#
# <!-- slide: Forecasting: a box passes Holm's test
# [figure: which earns a box]
# -->

# %% jupyter={"source_hidden": true} tags=["hide-input"]
tests = lib.verdicts.tested(league)
limit = 1.4 * tests["ic"].abs().max()
figure, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(7.2, 6))
for ax, name in zip(axes.flat, lib.FORECASTERS, strict=True):
    grid(ax, tests.filter(forecaster=name), "ic", ".1f", cmap="RdBu", vmin=-limit, vmax=limit)
    ax.set_title(f"{label(name)}: IC × 100")
    ax.label_outer()
alone, together = ((tests[p] < 0.05).sum() for p in ("p", "holm_p"))
show(
    figure,
    f"Four grids of mean ICs, by model and number of factors, from {tests['ic'].min():.3f} to "
    f"{tests['ic'].max():.3f}. Of {len(tests)} cells, {together} are boxed as significant.",
    caption=f"All {len(tests)} tests. Of these, {alone} pass at 5% alone, and {together} after "
    f"Holm's correction, which earns a box. {SURVIVORS}",
)
top = tests.sort("ic").row(-1, named=True)
say(f"""
    **Ranking.** {lib.verdicts.forecast_verdict(league)}

    **Error.** {lib.verdicts.error_verdict(league)}

    **Trading.** {lib.verdicts.trading_verdict(league)}

    The forecast with the largest IC trades {top["turnover"]:.1f} dollars a day, and costs take its
    Sharpe ratio from {signed(top["sharpe"], ".2f")} to {signed(top["net_sharpe"], ".2f")}. It is
    also the best of {len(tests)}, picked after the event, so expect less of it in future. Nor are
    the cells separate pieces of evidence: they share their dates, and similar models make similar
    bets.
""")

# %% [markdown]
# ### Is it the rotation?
#
# <!-- slide: Ask which forecaster earned the box
# [table: Each forecaster's]
# A pattern from one day to the next may also come from stale prices, at which nobody can trade.
# -->
#
# Before we believe a box, we should ask which forecaster earned it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
passes = {p: (pl.col(p) < 0.05) & (pl.col("ic") > 0) for p in ("p", "holm_p")}
by_forecaster = tests.group_by("forecaster", maintain_order=True).agg(
    pl.col("ic").median().alias("Median IC"),
    passes["p"].sum().alias("Pass alone"),
    passes["holm_p"].sum().alias("Pass after Holm"),
)
table(
    by_forecaster.to_pandas().set_index("forecaster").rename(index=label).rename_axis(None),
    f"Each forecaster's {len(tests) // 4} tests, and how many find a positive IC. {SURVIVORS}",
    formats={"Median IC": "{:.3f}"},
)
boxed = tests.filter(passes["holm_p"])
first_three, by_var = boxed.filter(pl.col("forecaster") != "var"), boxed.filter(forecaster="var")
accidents = len(first_three.filter(forecaster="ar1"))
if first_three.is_empty():
    opening = "None of the first three forecasters earns a box, not even the AR(1)"
elif accidents == len(first_three):
    opening = f"The first three forecasters earn {accidents} of the boxes, and **every one "
    opening += "goes to the AR(1)**"
else:
    opening = f"The first three forecasters earn {len(first_three)} of the boxes, and {accidents} "
    opening += "of those go to the AR(1)"
leaders = tests.filter(forecaster="ar1").sort("p").head(accidents or 5)
twins = tests.join(leaders, ["model", "n_factors"], how="semi")
with_var, with_mean = (twins.filter(forecaster=name)["ic"].mean() for name in ("var", "mean"))
if by_var.is_empty():
    closing = "The VAR(1) earns no box, so we have not shown dynamics that belong to a model, as "
    closing += "opposed to one rotation of it."
else:
    net = by_var["net_sharpe"]
    closing = (
        f"Over the whole league the VAR(1) earns {len(by_var)} of the {len(boxed)} boxes. So **one day's "
        "factors do say something of the next day's**, whatever their rotation. To act on that is "
        f"another matter. These forecasts trade {by_var['turnover'].mean():.1f} dollars a day, and "
        f"their Sharpe ratios after costs run from {signed(net.min(), '.2f')} to "
        f"{signed(net.max(), '.2f')}."
    )
say(f"""
    {opening}. That is the one forecaster whose results are partly an accident of the rotation, so
    on its own it could not settle the question.

    The VAR(1) is the check. The AR(1)'s strongest {len(leaders)} fits have a mean IC of
    {signed(leaders["ic"].mean())}. The same fits have {signed(with_var)} with the VAR(1), and
    {signed(with_mean)} with the mean, which has no dynamics. {closing}
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("with the mean, which has no dynamics"):
    assert by_var.is_empty() or with_var > with_mean + 0.005

# %% [markdown]
# Two cautions apply. The VAR(1) joined the league after the AR(1)'s results were known. Its design
# was fixed on simulations, but these are the same dates, so it is no replication. And a pattern
# from one day to the next need not be a risk premium. Closing prices that are stale, or that bounce
# between the bid and the ask, make one too, and nobody can trade at them.
#
# ### Whose predictive $R^2$?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
market = fits.filter(model="market").row(0, named=True)
errors = lib.recorded("league_forecast_errors")
others = errors.drop("date", "squared_returns", "market_k1").columns
edges = list(lib.paired_tests(errors, {name: (name, "market_k1") for name in others}).values())
better, worse = (sum(edge.winner == side for edge in edges) for side in (1, -1))
best_edge = max(edge.difference for edge in edges)
say(f"""
    With the mean forecaster, all {len(fits)} models have a predictive $R^2$ between
    {signed(fits["predictive_r2"].min(), ".3%")} and {signed(fits["predictive_r2"].max(), ".3%")}.
    The market model, which gives every stock the same forecast, has
    {interval(market, "predictive_r2", ".3%")}. In paired tests none of the other {len(edges)} beats
    it, and {worse or "none"} {"does" if worse < 2 else "do"} worse. **Their predictive $R^2$ is in
    effect the market's**: the best adds {100 * best_edge:.3f} of a percentage point to it.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Their predictive $R^2$ is in effect the market's"):
    assert not better and best_edge < market["predictive_r2"] / 5

# %% [markdown]
# <!-- slide: Judge a predictive $R^2$ against the market model's
# Every model has a factor on which nearly all stocks load alike, and its mean says that stocks
# rise.
#
# That is all that it takes to score against a forecast of zero.
# -->
#
# This is the [level of the forecasts](#Squared-error) again. Every model has a factor on which
# nearly all stocks load alike, and its mean says that stocks rise. That is all that it takes to
# score against a forecast of zero. The other factors' means are small, and their estimates add
# about as much noise as signal. So judge a predictive $R^2$ against the market model's.
#
# ### One row for each model
#
# To read the models side by side we need one $K$ and one forecaster, chosen without regard to the
# results. We take the course's default of $K = 3$, and the mean, which Gu, Kelly and Xiu use.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
FIT = {"Total R² (%)": ("total_r2", ".1%"), "Held-out R² (%)": ("held_out_r2", ".1%")}
FIT |= {"Predictive R² (%)": ("predictive_r2", ".2%")}
RANKING = {"Mean IC": ("ic", ".3f")} | SHARPE
chosen = fits.filter((pl.col("n_factors") == 3) | (pl.col("model") == "market"))
chosen = chosen.with_columns(n_factors=3)
table(readable(chosen, FIT), f"Fit at $K = 3$, with 95% intervals. {SURVIVORS}")
table(
    readable(chosen.drop_nulls("ic"), RANKING),
    "Ranking and trading at $K = 3$, with 95% intervals that take each test alone. The market "
    f"model ranks nothing. {SURVIVORS}",
)

# %% [markdown]
# Every row of the league is also in the file `figures/league.csv`.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
full = lib.table_html(
    readable(league, FIT | RANKING), f"Every model, $K$ and forecaster. {SURVIVORS}"
)
HTML(f'<details class="folded-code"><summary>The full league table</summary>{full}</details>')

# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - Explaining returns is not forecasting them.
# - The unit of evidence is the date.
# - Count every try, and say what the test could have found.
# - Turnover decides how much of a signal survives.
# - Next: markets in which we know the truth.
# -->
#
# - A factor model forecasts in three stages: fit the factors, forecast them from their past, and
#   map the forecast through loadings that are already known.
# - Explaining returns is not forecasting them. Score the forecast itself, by squared error and by
#   rank, on raw returns. A predictive $R^2$ may say only that stocks rise.
# - A forecast should not depend on the factors' rotation. An AR(1) for each factor does, so check
#   what it finds with a VAR(1).
# - The unit of evidence is the date. Give a HAC or bootstrap interval, and the smallest effect that
#   the test could have found.
# - Count every try, and let the test window select nothing.
# - Test one model against another in pairs. On 500 large stocks, better characteristics add far
#   more than a freer model does.
# - Turnover decides how much of a signal survives its costs.
# - On real prices we never learn whether a model missed a signal or there was none.
#   [Chapter 11](11_known_truth.ipynb) turns to markets in which we know.
#
# ## Exercises
#
# ### Exercise 10.1: a premium to find
#
# Simulate 100 stocks over 2,500 days, once with no premia and once with a daily premium of 0.1% on
# the third factor. Fit IPCA to each. What are the mean forecaster's IC and MSE ratio?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `lib.simulate_market(100, 2500, premia=(0, 0, 0.001)).panel` has the premium. After
# `lib.run_study`, the scores are in `results["ipca"].forecasters["mean"]`.
#
# </details>

# %% tags=["answer"]
paid_ic = ...  # the mean IC, in the market with the premium and the default seed
paid_ratio = ...  # and the MSE ratio


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("10.1", "paid_ic", "paid_ratio")
def expected():
    parts = lib.make_splits(
        lib.simulate_market(100, 2500, premia=(0, 0, 0.001)).panel, lib.Settings()
    )[0]
    fit = lib.IPCA(3).fit(parts.train)
    made, fitted = lib.forecast(fit, *parts)["mean"], lib.reconstruct(fit, parts.test)
    right, explained = (np.nanmean(lib.rank_ic(parts.test, values)) for values in (made, fitted))
    mistakes = {
        "That is with the same date's factors. Score the forecasts.": explained,
        "That is the market with no premium.": 0,
    }
    yield lib.Answer(right, mistakes, within=0.03)
    mistakes = {"That is the predictive $R^2$. Subtract it from one.": lib.r2(parts.test, made)}
    yield lib.Answer(1 - lib.r2(parts.test, made), mistakes, within=0.003)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 10.1
for premium in 0, 0.001:
    market = lib.simulate_market(100, 2500, premia=(0, 0, premium)).panel
    result = lib.run_study(market, lib.Settings(["ipca"])).results["ipca"]
    score = result.forecasters["mean"]
    ic, ratio = score.ic, score.mse_ratio
    print(f"{premium:.1%}: IC {ic.low:.3f} to {ic.high:.3f}, MSE ratio {ratio:.4f}")
paid_ic, paid_ratio = ic.mean, ratio
with claim("The test finds the premium"):
    assert ic.low > 0
with claim("squared error falls by less than 1%"):
    assert 0.99 < ratio < 1

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 10.1</b>: what it shows</summary>
#
# The test finds the premium, which is a huge 25% a year. Even so, squared error falls by less than
# 1%. A ratio close to 1 does not show that a forecast is worthless.
#
# </details>

# %% [markdown]
# ### Exercise 10.2: louder forecasts
#
# Multiply the EWMA forecasts by 0.1, 1 and 10. What happens to the two scores, and why?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The MSE ratio is `1 - lib.r2(test, values)`, and `lib.rank_ic` gives an IC for each date. For the
# reason, expand the square in [(10.5)] with $\kappa \hat r$ in place of $\hat r$.
#
# </details>
#
# [(10.5)]: <#equation-10-5>

# %% tags=["answer"]
ratios = ...  # three MSE ratios, at the scales 0.1, 1 and 10
scaled_ics = ...  # and three mean ICs


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("10.2", "ratios", "scaled_ics")
def expected():
    def parabola(made):
        r, made = np.nan_to_num(test.labels), np.where(np.isfinite(test.labels), made, 0)
        return np.polyval([made @ made, -2 * made @ r, r @ r], [0.1, 1, 10]) / (r @ r)

    mistakes = {
        "Those are predictive $R^2$. Subtract them from one.": 1 - parabola(forecasts["ewma"]),
        "Those are the mean's forecasts. Use the EWMA's.": parabola(forecasts["mean"]),
    }
    yield lib.Answer(parabola(forecasts["ewma"]), mistakes)
    yield lib.Answer([member_ics["ewma"][-1]] * 3, within=1e-5)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 10.2
ratios, scaled_ics = [], []
for scale in 0.1, 1, 10:
    louder = scale * forecasts["ewma"]
    ratios.append(1 - lib.r2(test, louder))
    scaled_ics.append(np.nanmean(lib.rank_ic(test, louder)))
    print(f"scale {scale:4}: MSE ratio {ratios[-1]:.4f}, IC {scaled_ics[-1]:.4f}")

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 10.2</b>: what it shows</summary>
#
# Ranks do not change, so the IC does not. At scale $\kappa$ the MSE ratio is a parabola,
#
# $$1 - \frac{2 \kappa \sum r \hat r - \kappa^2 \sum \hat r^2}{\sum r^2}.$$
#
# Noise in a forecast costs in proportion to $\kappa^2$ and signal pays in proportion to $\kappa$,
# so a noisy forecast gains by shrinking. The amount would have to be chosen on validation dates.
#
# </details>

# %% [markdown]
# ### Exercise 10.3: the break-even cost
#
# For each refitted forecaster, find the cost in basis points at which its portfolio earns nothing.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Each of `scores` has a `portfolio`, with each date's `gross` return and `turnover`. Set the mean
# net return to zero. A basis point is 0.0001.
#
# </details>

# %% tags=["answer"]
break_even = ...  # in basis points, for each forecaster in the order of `scores`


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("10.3", "break_even")
def expected():
    gross, traded = np.transpose(
        [[s.portfolio.gross, s.portfolio.turnover] for s in scores.values()], (1, 2, 0)
    )
    right = 1e4 * gross.sum(axis=0) / traded.sum(axis=0)
    mistakes = {
        "Those are fractions. Multiply by 10,000.": right / 1e4,
        "Divide the two means, and not each date's return by its turnover.": 1e4
        * np.mean(gross / traded.clip(1e-12), axis=0),
        "Those are net of the 10 basis points already charged.": right - 10,
    }
    yield lib.Answer(right, mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 10.3
break_even = []
for name, score in scores.items():
    portfolio = score.portfolio
    break_even.append(1e4 * portfolio.gross.mean() / portfolio.turnover.mean())
    print(f"{name:5} {break_even[-1]:7.1f} basis points")

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 10.3</b>: what it shows</summary>
#
# The net return is the gross return less cost times turnover, so the answer is the ratio of their
# means. A negative one says that the portfolio lost money even for free. Each is as uncertain as
# the mean return in its numerator.
#
# </details>

# %% [markdown]
# ### Exercise 10.4: overlapping windows
#
# A colleague scores each day's forecast against the return over the next five days, so neighbouring
# ICs share four days. Mimic this with five-day sums of noise. How often does a plain $t$-test
# reject a true null at 5%? How often does the HAC test?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `np.convolve(noise, np.ones(5), "valid")` makes overlapping sums. Test the means of 1,000 such
# histories of 500 days, with `ttest_1samp` and with `lib.hac_mean`.
#
# </details>

# %% tags=["answer"]
plain = ...  # the fraction that the t-test rejects
robust = ...  # and that the HAC test rejects


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("10.4", "plain", "robust")
def expected():
    lags = np.arange(1, 5)
    seen = 1 + 2 * np.sum((1 - lags / 5) * (1 - lags / 6))  # by (10.7), of the true 5
    mistakes = {"Your sums do not overlap, so they are independent.": 0.05}
    yield lib.Answer(2 * norm.sf(1.96 * (1 / 5) ** 0.5), mistakes, within=0.06)
    mistakes = {"That is the plain test's rate.": 2 * norm.sf(1.96 * (1 / 5) ** 0.5)}
    yield lib.Answer(2 * norm.sf(1.96 * (seen / 5) ** 0.5), mistakes, within=0.04)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 10.4
noise = np.random.default_rng(0).normal(size=(1000, 504))
histories = [np.convolve(row, np.ones(5), "valid") for row in noise]
plain = np.mean(ttest_1samp(histories, 0, axis=1).pvalue < 0.05)
robust = np.mean([lib.hac_mean(h).p < 0.05 for h in histories])
print(f"false alarms: plain {plain:.0%}, HAC {robust:.0%}")
with claim("The plain test rejects more than a third of the time"):
    assert plain > 1 / 3
with claim("HAC repairs most of that but not all"):
    assert 0.05 < robust < 0.14

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 10.4</b>: what it shows</summary>
#
# The plain test rejects more than a third of the time, because the true variance of the mean is
# five times what it assumes. HAC repairs most of that but not all, since Bartlett's weights
# discount the very lags that matter here. With overlapping windows, use a longer lag or dates that
# do not overlap.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(10)
