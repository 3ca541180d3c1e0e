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
# # The paper's study
#
# <!-- slide: Today
# - The data, the windows and the rivals of Gu, Kelly and Xiu
# - Their four tables, and the question that each asks
# - Which gaps in such tables are evidence
# - Running the whole study on their file
# -->
#
# **Objectives.** After this chapter you can
#
# - set out the data, the windows and the rivals of [Gu, Kelly and Xiu (2021)];
# - compute their four tables, their alphas and their importances, and say what each one asks;
# - say which gaps in such tables are evidence;
# - run the whole study on their file, and take the tables into a paper of your own.
#
# **Prerequisites.** The autoencoder of [chapter 9](09_conditional_autoencoder.ipynb), the scores
# of [chapter 10](10_forecasting.ipynb), and the tests of [chapter 15](15_testing_a_model.ipynb).
#
# [Gu, Kelly and Xiu (2021)]: <https://doi.org/10.1016/j.jeconom.2020.07.009> "Autoencoder asset pricing models"

# %%
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl

import lib
from lib import Answer, check, claim, label, quiz, review, say, show, signed, table

# %% [markdown]
# ## What did they find?
#
# <!-- slide: In the paper, IPCA explains best and the networks forecast best
# [table | Total | Predictive | equal weights]
# -->
#
# The authors fitted seven kinds of model to sixty years of US stocks, some 30,000 in all, and
# tested them on the last thirty years. Here are their headline results, with six factors.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
published = pd.DataFrame(lib.PAPER_RESULTS).T.rename(index=label)
heads = {
    "total_r2": "Total $R^2$",
    "predictive_r2": "Predictive $R^2$",
    "sharpe_equal": "Sharpe, equal weights",
    "sharpe_value": "Sharpe, value weights",
    "sharpe_tangency": "Sharpe, tangency",
}
styles = dict(zip(heads.values(), ["{:.1%}", "{:.2%}", *["{:.2f}"] * 3], strict=True))
table(
    published.rename(columns=heads),
    "Gu, Kelly and Xiu (2021), Tables 1 to 4 at $K = 6$. FF is Fama and French's model. A dash "
    "stands for a predictive $R^2$ below zero.",
    styles,
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Linear IPCA explains returns best"):
    assert published.total_r2.idxmax() == "IPCA" and published.predictive_r2.idxmax() == "CA2"
with claim("CA2 nearly doubles IPCA's score"):
    assert 1.8 < published.predictive_r2["CA2"] / published.predictive_r2["IPCA"] < 2

# %% [markdown]
# <!-- slide: Which of those gaps could be luck?
# The paper's tables have no standard errors.
#
# We shall build their columns one at a time, and then test the gaps.
# -->
#
# Read down the first two columns. Linear IPCA *explains* returns best. The networks' gain is in
# *forecasting*, where CA2 nearly doubles IPCA's score. Each column asks its own question, and the
# answers need not agree. We shall build the columns one at a time, and then ask what the paper's
# tables leave open: which of these gaps could be luck?
#
# ## The file
#
# <!-- slide: One call makes four of the paper's choices
# - **Timing**: the characteristics are lagged already.
# - **Excess returns**: the safe rate comes off.
# - **Ranks**: a blank takes the median.
# - **No filters**: the smallest firms stay in.
#
# Without licensed returns, a simulated file stands in.
# -->
#
# The authors publish their 94 characteristics as `datashare.csv`. The returns are CRSP's, which
# need a licence, so this page runs on a small **simulated** file in the same layout. Five priced
# factors drive it, with loadings that bend. Its numbers show the method, and say nothing of
# markets.
#
# To use the real data, merge CRSP's `RET` into their file, put it in a folder with Ken French's
# monthly five-factor and momentum files, and name that folder here. Change nothing else.

# %% tags=["parameters"]
folder = None  # such as Path("gkx")
# Settings to play with, while the file is simulated.
firms = 200  # listed on a typical date; try 80
last_month = "1996-12"  # the test starts in 1987; try "1988-12"

# %%
simulated = folder is None
if simulated:
    scratch = TemporaryDirectory()
    folder = Path(scratch.name)
    lib.simulate_research(firms, end=last_month, characteristics=10).write(folder)

# %%
data = Path(folder, "datashare.csv")
french = sorted(set(Path(folder).glob("*.[cC][sS][vV]")) - {data})
reading = {"layout": "gkx", "benchmark": french, "risk_free": "RF"}
panel = lib.load_panel(data, end="2016-12-31", **reading)
print(panel, f"with {len(panel.names)} characteristics")

# %% [markdown]
# That one call makes four of the paper's choices.
#
# - **Timing.** Their characteristics are lagged already, so each row forecasts *its own* return.
# - **Excess returns.** The risk-free rate comes off, since interest is no reward for risk.
# - **Ranks.** Each month, each characteristic is ranked into $(-1, 1)$. A blank takes the median,
#   0.
# - **No filters.** The smallest and youngest firms stay in. Remember that at Table 3.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
thinnest = panel.coverage().sort("share", "characteristic").row(0, named=True)
say(f"""
    Blanks are common, and `panel.coverage()` counts them. The emptiest column here,
    {lib.literal(thinnest["characteristic"])}, has a value in {thinnest["share"]:.0%} of the rows.
""")
quiz("study-own-row")

# %% [markdown]
# ## The plan
#
# <!-- slide: Every model, at every $K$, is refitted each January
# [figure]
# -->
#
# The first fit trains on 1957 to 1974, makes its choices on 1975 to 1986, and is tested on 1987.
# Each January it is fitted afresh: training gains a year, and the twelve years of validation move
# on by one. Every model is fitted with $K = 1$ to $6$ factors, so the plan is a **grid**.

# %%
plan = lib.Settings(
    models=["ff", "pca", "ipca", "ca0", "ca1", "ca2", "ca3", "ridge", "trees"],
    n_factors=range(1, 7),
    valid_from="1975-01-01",
    test_from="1987-01-01",
    refit=True,
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
splits = lib.make_splits(panel, plan)
figure, ax = plt.subplots(figsize=(7.2, 1.3 + 0.13 * len(splits)))
looks = {"Training": ("C7", ""), "Validation": ("C2", "///"), "Test": ("C0", "")}
for fit, split in enumerate(splits, 1):
    for part, (name, (colour, hatch)) in zip(split, looks.items(), strict=True):
        first, last = part.dates[[0, -1]].astype("datetime64[M]").astype(int) / 12 + 1970
        style = {"color": colour, "hatch": hatch, "edgecolor": "white", "label": name * (fit == 1)}
        ax.barh(fit, last - first + 1 / 12, left=first, **style)
ax.set(ylabel="Fit", yticks=[1, fit], ylim=(fit + 0.6, 0.4))
ax.grid(False, axis="y")
figure.legend(loc="outside upper right", ncols=3)
show(
    figure,
    f"A bar for each of {fit} fits. Training starts on the same date in all and grows. Twelve "
    "years of validation follow it, and then one year of test.",
    caption="Validation keeps twelve years between what a network learns from and its test.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("study-training-years")

# %% [markdown]
# ### The rivals
#
# <!-- slide: A model is only as impressive as what it beats
# - **Observed factors**: Fama and French's, with betas from each stock's own past.
# - **Pure forecasts**: ridge and trees fit returns to characteristics directly. They should win if
#   characteristics matter for more than loadings.
# -->
#
# A model is only as impressive as what it beats. Beside PCA and IPCA stand two other kinds of
# rival.
#
# **Observed factors.** `ff` takes Fama and French's portfolios as its factors, and estimates each
# stock's betas by regression on that stock's own past.
#
# | Number, $K$ | Factors |
# |---|---|
# | 1 to 4 | the market; then size (SMB), value (HML) and momentum (UMD), added in turn |
# | 5 | the market, size, value, investment (CMA) and profitability (RMW) |
# | 6 | those five and momentum |
#
# **Pure forecasts.** A factor model says that characteristics forecast returns *only because* they
# set loadings. A **pure forecast** drops that claim, and fits $r_{i,t}$ to $z_{i,t-1}$ directly.
# `ridge` is a regression with shrunken slopes. `trees` adds up many small decision trees, each
# fitted to the errors of those before. Both are tuned on the validation dates. If the claim is
# false, they should win. The authors' best pure forecast scored 0.40%, against CA2's 0.58%.
#
# The whole plan takes hours. On the simulated file we run a corner of it now, and show the
# networks from a recording afterwards.

# %%
if simulated:
    plan = replace(plan, models=["ff", "pca", "ipca", "ridge"], n_factors=[1, 6])
running = {} if simulated else {"jobs": -1, "progress": True, "resume": True}
study = lib.run_study(panel, plan, **running)
paper, test = lib.Paper(study), study.test

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("study-find-leak")


# %% [markdown]
# ## Table 1: explaining
#
# <!-- slide: Table 1 asks whether the factors explain returns
# [equation: (16.1)]
# Single stocks are mostly noise, so it also scores the managed portfolios, **bottom up**:
# [equation: (16.2)]
# -->
#
# *Do the factors capture how stocks move together?* Total $R^2$ compares each return with its fit
# $\hat r_{i,t} = \hat\beta_{i,t-1}' \hat f_t$, which uses the factors of the same month:
#
# <span id="equation-16-1"></span>$$R^2 = 1 - \frac{\sum_{i,t} (r_{i,t} - \hat r_{i,t})^2}{\sum_{i,t} r_{i,t}^2}. \tag{16.1}$$
#
# Single stocks are mostly noise, so the paper also scores the managed portfolios $x_t$ of
# [chapter 6](06_panels.ipynb). No model is refitted to them. A portfolio's fit is built **bottom
# up**, from the stocks' fits and the portfolio's own weights:
#
# <span id="equation-16-2"></span>$$\hat x_t = (Z_{t-1}' Z_{t-1})^{-1} Z_{t-1}' \hat r_t. \tag{16.2}$$


# %%
def managed(values):
    """Each month's regression of `values` on the characteristics and a constant."""
    slopes = []
    for rows in test.rows():
        known = np.isfinite(test.returns[rows])
        Z = np.column_stack([test.z[rows], np.ones(len(known))])
        slopes.append(np.linalg.lstsq(Z[known], values[rows][known])[0])
    return np.array(slopes)


# %%
ipca = study.results["ipca_k6"].predictions
x, x_hat = managed(test.returns), managed(ipca.fitted)
by_hand = 1 - ((x - x_hat) ** 2).sum() / (x**2).sum()
print(f"IPCA with six factors explains {by_hand:.1%} of the portfolios")


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def exhibit(frame, caption, style):
    """One of the paper's tables, with a row for each model and a column for each K."""
    figures = frame.select(pl.col(pl.Float64)).columns
    frame = frame.rename(str.capitalize).to_pandas()
    table(
        frame.set_index(list(frame.columns[: -len(figures)])),
        caption,
        dict.fromkeys(figures, style),
    )


scores = paper.scores.to_pandas().set_index("name")
total = scores.total_r2
exhibit(paper.total_r2, "Table 1. Total $R^2$ on the test dates.", "{:.1%}")
say(f"""
    From one factor to six, IPCA's score for stocks goes from {signed(total.ipca_k1, ".1%")} to
    {signed(total.ipca_k6, ".1%")}, and Fama-French's from {signed(total.ff_k1, ".1%")} to
    {signed(total.ff_k6, ".1%")}. Each new factor costs Fama-French one more beta *for every stock*,
    learnt from a short past in which the firm was different. IPCA pays one more slope for each
    characteristic, and all stocks share the bill.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Each new factor costs Fama-French one more beta"):
    assert not simulated or (total.ff_k6 < total.ff_k1 and total.ipca_k6 > total.ipca_k1)
with claim("Portfolios are easier than stocks"):
    assert np.isclose(by_hand, scores.managed_total_r2.ipca_k6, atol=1e-4)
    assert not simulated or scores.managed_total_r2.ipca_k6 > 2 * total.ipca_k6

# %% [markdown]
# <!-- slide: Table 1: total $R^2$ of single stocks
# [last table | K = 1 | K = 6 | Stocks]
# Fama-French pays for a new factor with a beta for every stock. In IPCA, all stocks share the bill.
# -->
#
# Portfolios are easier than stocks, since their noise has been averaged away. They also flatter
# the latent models, whose factors are mixes of those very portfolios: with as many factors as
# portfolios, IPCA would score 100% on any data. Compare models within a block, never across.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("study-below-zero")

# %% [markdown]
# ## Table 2: forecasting
#
# <!-- slide: Table 2 asks whether they forecast
# Replace the month's factors with their mean so far:
# [equation: (16.3)]
# The premia come from raw returns. Clip the wild ones, and much of the size premium goes too.
# -->
#
# <!-- slide: Table 2: predictive $R^2$ is small, as it must be
# [table | K = 6 | No factors | Stocks]
# Do not rank the models by eye.
# -->
#
# *Do the loadings account for differences in expected returns?* Keep [(16.1)], but replace the
# month's factors with their mean so far:
#
# <span id="equation-16-3"></span>$$\hat r_{i,t} = \hat\beta_{i,t-1}' \hat\mu_{t-1}, \qquad
# \hat\mu_{t-1} = \frac{1}{t-1} \sum_{\tau < t} \hat f_\tau. \tag{16.3}$$
#
# That is the predictive $R^2$. A premium must be one that could have been earned, so these factors
# are made of raw returns, though the loadings were learnt from winsorised ones. Wild returns are
# mostly gains of small stocks. Clip them, and much of the size premium goes too.
#
# [(16.1)]: <#equation-16-1>

# %% jupyter={"source_hidden": true} tags=["hide-input"]
exhibit(paper.predictive_r2, "Table 2. Predictive $R^2$ on the test dates.", "{:.2%}")
say(f"""
    These figures are small, as they must be: a month's expected return is tiny beside its noise.
    IPCA with six factors explains {signed(total.ipca_k6, ".1%")} of squared returns once the month
    is over, and foresees {signed(scores.predictive_r2.ipca_k6, ".2%")} of them. Do not rank
    the models by eye, though. Here is a test of the leader, paired by month as in chapter 15:

    > {lib.pairs_verdict(paper.pairs, "predictive_r2")}
""")

# %% [markdown]
# ## Table 3: trading the forecasts
#
# <!-- slide: Table 3 asks whether that is worth money
# Buy the top decile of forecasts, and sell the bottom. Sharpe ratios, before costs:
# [table | K = 6 | No factors | IPCA | FF | Ridge]
# -->
#
# *Is so small an $R^2$ worth money?* Each month, sort the stocks into ten **deciles** by their
# forecasts. Buy the top one, and sell the bottom. Within a decile, give each stock an equal weight,
# or a **value weight**: its share of the decile's market value as the month begins.

# %%
stocks = pd.DataFrame({"ret": test.returns, "value": test.weights}).fillna({"ret": 0})
stocks = stocks.assign(month=test.day, forecast=ipca.forecasts["mean"]).dropna()


def spread(month):
    """The value-weighted return of the top decile, less that of the bottom."""
    sides = month.nlargest, month.nsmallest
    deciles = (side(len(month) // 10, "forecast") for side in sides)
    top, bottom = (np.average(d.ret, weights=d.value) for d in deciles)
    return top - bottom


# %%
spreads = [spread(month) for _, month in stocks.groupby("month")]
print(f"Sharpe ratio {lib.sharpe_ratio(spreads, 12):.2f}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
exhibit(paper.sorts, "Table 3. Annual Sharpe ratios of decile 10 less decile 1.", "{:.2f}")
years = len(test.dates) / 12
say(f"""
    Over {years:.0f} years, each of these has a standard error of about
    $1/\\sqrt{{{years:.0f}}}$, or {years**-0.5:.2f}. None pays any costs.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Annual Sharpe ratios of decile 10 less decile 1"):
    assert np.isclose(lib.sharpe_ratio(spreads, 12), scores.sharpe_value.ipca_k6, atol=0.01)

# %% [markdown]
# <!-- slide: Equal weights put the money where little can be traded
# With no filters, most stocks are tiny.
#
# In the paper, value weights cut CA2's Sharpe ratio from 2.63 to 1.53.
# -->
#
# In the paper, value weights cut CA2's Sharpe ratio from 2.63 to 1.53. With no filters, most stocks
# are tiny, so equal weights put most of the money where little could be traded.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("study-changes-ranks")

# %% [markdown]
# ## Table 4: trading the factors
#
# <!-- slide: Table 4 asks how good a portfolio the factors make
# Hold their tangency portfolio, from the past alone:
# [equation: (16.4)]
# [table | K = 1 | K = 6]
# -->
#
# *How near do the factors come to the best portfolio there is?* If they price every asset, their
# tangency portfolio has the highest Sharpe ratio in the market, as in
# [chapter 13](13_discount_factor.ipynb). With $\hat\Omega$ the factors' covariance so far, hold
#
# <span id="equation-16-4"></span>$$w_{t-1} = c \, \hat\Omega_{t-1}^{-1} \hat\mu_{t-1}, \tag{16.4}$$
#
# where $c$ makes its past volatility 1% a month. The scale matters, because each refit returns its
# factors in new units. Here is the last month, from the last fit's dated factors.

# %%
factors = study.factors("ipca_k6").filter(fit=len(study.splits))
F = factors.drop("fit", "date", "window").to_numpy()
w = np.linalg.solve(np.cov(F[:-1].T), F[:-1].mean(axis=0))
w *= 0.01 / np.std(F[:-1] @ w, ddof=1)
print(f"by hand {F[-1] @ w:.4%}, in the library {ipca.tangency[-1]:.4%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Here is the last month, from the last fit's dated factors"):
    assert np.isclose(F[-1] @ w, ipca.tangency[-1]) or panel.suspect.any()

# %% jupyter={"source_hidden": true} tags=["hide-input"]
exhibit(paper.tangency, "Table 4. Annual Sharpe ratios of the tangency portfolio.", "{:.2f}")
tangency = scores.sharpe_tangency
say(f"""
    From one factor to six, IPCA's ratio goes from {signed(tangency.ipca_k1, ".2f")} to
    {signed(tangency.ipca_k6, ".2f")}. A new factor helps only if it has an alpha against the
    others, and it always adds a mean to estimate. These ratios are as noisy as those of Table 3.
""")

# %% [markdown]
# <!-- slide: Condense an ensemble first
# Its $J$ members have $JK$ factors, and a portfolio free to use them all is no test of $K$.
#
# So keep the first $K$ terms of the SVD of its fitted returns. What the members agree on survives.
# -->
#
# An ensemble needs one more step. Its $J$ members have $JK$ factors between them, and a portfolio
# free to use them all is no longer a test of $K$ factors, as exercise 16.2 shows. So the library
# first **condenses** them. It takes the ensemble's fitted returns, a matrix of stocks by months,
# and keeps the first $K$ terms of its [SVD](01_latent_variables.ipynb#Truncation). What the members
# agree on survives, whatever their rotations.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("study-tangency-scale")

# %% [markdown]
# ## With the networks
#
# <!-- slide: With the networks and the truth, on a simulated file
# [table | Total | Predictive | equal weights]
# -->
#
# Now for the networks, **as recorded** by `latentbook record paper`. It runs the paper's plan at
# $K = 6$ on a larger simulated file: 500 stocks, 30 characteristics and thirty refits. CA0 is the
# linear network, and CA2 stands for those that bend. Since the file is simulated, we can add a row
# that the paper cannot: the true model, with its five factors. It too must learn its premia from
# the past.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
results, alphas = lib.recorded("paper"), lib.recorded("paper_alphas")
lost, pairs = lib.recorded("paper_importance"), lib.recorded("paper_pairs")
ours = results.to_pandas().set_index("model").rename(index=label)
table(
    ours[list(heads)].rename(columns=heads).rename_axis(None),
    "Recorded, on simulated data. Pure forecasts have no factors, and so no first or last column.",
    styles,
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The fitted models can match the truth's total $R^2$"):
    assert ours.total_r2.drop("Truth").max() > ours.total_r2["Truth"] - 0.002

# %% [markdown]
# The fitted models can match the truth's total $R^2$ only because that score
# [flatters them](09_conditional_autoencoder.ipynb#Total-R%C2%B2-flatters). So we shall compare their fit
# on held-out stocks.
#
# ### Which gaps are evidence?
#
# <!-- slide: Test each gap in pairs
# Filled diamonds are more than luck.
# [figure]
# -->
#
# The paper's tables have no standard errors. But all models meet the same months, so each gap can
# have a [paired test](15_testing_a_model.ipynb#Does-one-model-beat-another?). `paper.pairs` holds
# them all, with Holm's correction for their number. Here is CA2 against each of the others.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
tested = {"held_out_r2": "Held-out $R^2$, points", "predictive_r2": "Predictive $R^2$, points"}
tested["sharpe"] = "Sharpe, equal weights"
flipped = pairs.filter(rival="ca2").with_columns(
    -pl.col("difference"), rival="model", low=-pl.col("high"), high=-pl.col("low")
)
gaps = pl.concat([pairs.filter(model="ca2"), flipped]).to_pandas()
rivals = [name for name in results["model"] if name != "ca2"]
figure, panels = plt.subplots(1, 3, figsize=(7.2, 3.4), sharey=True)
for ax, (score, title) in zip(panels, tested.items(), strict=True):
    scale = 1 if score == "sharpe" else 100
    for gap in gaps[gaps.score == score].itertuples():
        at, look = rivals.index(gap.rival), {"color": "C1" if gap.beats else "C0"}
        ax.hlines(at, scale * gap.low, scale * gap.high, **look)
        fill = "full" if gap.beats else "none"
        ax.plot(scale * gap.difference, at, "D" if gap.beats else "o", fillstyle=fill, **look)
    ax.axvline(0, color="C6", linewidth=1)
    ax.set_title(title, size=10)
panels[0].set_yticks(range(len(rivals)), map(label, rivals))
panels[0].invert_yaxis()
figure.supxlabel("CA2's score less the rival's, with 95% intervals")
shown = gaps[gaps.score.isin(tested)]
show(
    figure,
    f"Three panels of gaps with intervals, a row for each rival. Of {len(shown)} gaps, "
    f"{shown.beats.sum()} are significant.",
    caption="Right of zero, CA2 is ahead. Filled diamonds stay significant after Holm's correction.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("CA2 beats both models with static betas on all three scores"):
    static = shown[shown.rival.isin(["ff", "pca"])]
    assert len(static) == 6 and static.beats.all() and (static.difference > 0).all()
with claim("It also beats the linear models, IPCA and CA0, by far smaller margins"):
    linear = shown[shown.rival.isin(["ipca", "ca0"])]
    assert linear.beats.all() and (linear.difference > 0).all()
    widest, narrowest = (part.groupby("score").difference for part in (linear, static))
    assert (widest.max() < narrowest.min() / 3).all()
with claim("its gaps to the pure forecasts could be luck"):
    assert not shown[shown.rival.isin(["ridge", "trees"])].beats.any()

# %% [markdown]
# Thirty years settle the large gaps: CA2 beats both models with static betas on all three scores.
# It also beats the linear models, IPCA and CA0, by far smaller margins, as it should in a market
# whose true loadings bend. But its gaps to the pure forecasts could be luck. So these results
# do not show that factors make a better forecast, only that they also describe risk.
#
# ## The alphas
#
# <!-- slide: An alpha is the mean return that the factors leave unpaid
# [equation: (16.5)]
# Plot it against the mean return. A perfect model lays the points along the axis, and a useless one
# on the diagonal.
# -->
#
# *What do the factors leave unpaid?* These models have no intercept, so whatever mean return the
# factors do not account for is a pricing error. For the managed portfolios, over the $T$ test
# months,
#
# <span id="equation-16-5"></span>$$\hat\alpha = \frac{1}{T} \sum_t (x_t - \hat x_t). \tag{16.5}$$
#
# <!-- slide: Recorded alphas, on the simulated file
# [figure]
# -->
#
# The paper's Figure 3 plots each alpha against the portfolio's mean return. A perfect model lays
# the points along the horizontal axis, and a useless one leaves them on the diagonal. With their 95
# portfolios, about five would pass $\lvert t \rvert > 2$ by luck, so the bar is 3. The authors
# count 37 for the five Fama-French factors, and 8 for CA2.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
drawn = alphas.filter(pl.col("model").is_in(["ff", "ipca", "ca2", "truth"]))
show(
    *lib.alpha_chart(drawn if simulated else paper.figure_alphas),
    caption=("Recorded, on simulated data. " if simulated else "")
    + "Filled diamonds have $\\lvert t \\rvert > 3$, and each title counts them.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Fama-French's points lie near the diagonal"):
    points = drawn.to_pandas().set_index("model")
    assert points.loc["ff", "alpha"].corr(points.loc["ff", "mean"]) > 0.8

# %% [markdown]
# In the recording, Fama-French's points lie near the diagonal. The portfolios change their stocks
# every month, and betas that stay with the stock explain little of what they earn. IPCA and CA2
# leave alphas under a third of that size. Even the true model's are not zero, since thirty years of
# noise have a mean too.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("IPCA and CA2 leave alphas under a third of that size"):
    typical = (points.alpha**2).groupby("model").mean() ** 0.5
    assert typical[["ipca", "ca2"]].max() < typical.ff / 3

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("study-fewer-alphas")

# %% [markdown]
# ## Importance
#
# <!-- slide: Importance: what is lost without each characteristic
# [figure]
# -->
#
# *Which characteristics matter?* As in [chapter 9](09_conditional_autoencoder.ipynb#Importance),
# give every stock the median of one characteristic, and see how much total $R^2$ is lost. Each fit
# answers for its own test year. In the simulation, eight of the 30 drive the loadings, and the
# others only resemble them.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
lost_here = lost if simulated else paper.importance
show(
    *lib.importance_chart(lost_here.select("characteristic", "IPCA", "CA2"), top=12),
    caption=("Recorded, on simulated data. " if simulated else "")
    + "The first twelve of each model.",
)
drivers = set(lost.filter(pl.col("Truth") != 0)["characteristic"])
found = {m: drivers & set(lost.top_k(8, by=m)["characteristic"]) for m in ("IPCA", "CA2")}
counts = lib.listed(f"{len(names)} of {model}'s" for model, names in found.items())
finding = (
    "both models put the eight true drivers first"
    if all(names == drivers for names in found.values())
    else f"the eight true drivers take {counts} first eight places"
)
say(f"""
    In the recording, {finding}. Real data offers no such check. There, remember that importance is
    measured in variance: a characteristic that earns a premium with little risk will hardly show.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the eight true drivers"):
    assert len(drivers) == 8

# %% [markdown]
# ## From one command
#
# <!-- slide: A replication keeps the signs of the gaps that are evidence
# One command, `latentbook fit`, runs the whole study and writes its tables.
#
# Do not expect the paper's digits. Databases are revised, networks start at random, and our trainer
# is not theirs.
# -->
#
# On the real file, the command line is the better tool. It uses every core, shows its progress, and
# goes on from where it stopped if it is interrupted.
#
# ```
# latentbook fit datashare.csv --layout gkx --end 2016-12-31 \
#   --benchmark five_factors.csv,momentum.csv --risk-free \
#   --models ff,pca,ipca,ca0,ca1,ca2,ca3,ridge,trees --factors 1-6 \
#   --valid-from 1975-01-01 --test-from 1987-01-01 --refit --out results
# ```
#
# Beside the report it writes each table as CSV and as LaTeX, and every fit's factors and loadings.
# Any frame can be typeset from Python too.

# %%
print(lib.latex_table(paper.tangency, "The tangency portfolio's Sharpe ratio"))

# %% [markdown]
# Do not expect the paper's digits. Databases are revised, networks start from random weights, and
# our trainer is not theirs: [the manual](../docs/study.md#where-this-differs-from-the-paper) lists
# the differences. A replication succeeds if the *gaps that are evidence* keep their signs.
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - Four tables ask four questions: explaining, forecasting, trading the forecasts, and trading the
#   factors.
# - Premia and Sharpe ratios must come from returns that could have been earned.
# - A grid always has a best cell. Test its lead in pairs.
# -->
#
# - The four tables ask four questions: explaining, forecasting, trading the forecasts, and trading
#   the factors. In the paper, IPCA wins the first and the networks the others.
# - Loadings that follow characteristics are learnt from all stocks at once. Betas learnt stock by
#   stock can be worse than none.
# - Premia, alphas and Sharpe ratios must come from returns that could have been earned.
# - A grid always has a best cell. Test its lead in pairs, and allow for the size of the grid.
# - Factor models earn their daily keep in another job, measuring risk: [chapter 17](17_risk.ipynb).
#
# ## Exercises
#
# ### Exercise 16.1: Table 3 after costs
#
# At what cost for each dollar traded does each six-factor model's equal-weighted spread stop
# paying? Does the best Sharpe ratio go with the most room for costs?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# A model's forecasts are `study.results["ff_k6"].predictions.forecasts["mean"]`. `lib.long_short`
# gives each month's `gross` return and `turnover`, and sorts into fifths unless told otherwise.
#
# </details>

# %% tags=["answer"]
break_even = ...  # three fractions: for "ff_k6", "pca_k6" and "ipca_k6"


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("16.1", "break_even")
def expected():
    def costs(quantiles):
        fits = [study.results[f"{name}_k6"].predictions for name in ("ff", "pca", "ipca")]
        sorts = [lib.long_short(test, fit.forecasts["mean"], quantiles) for fit in fits]
        return np.array([[s.gross.sum() / s.turnover.sum(), s.gross.mean()] for s in sorts]).T

    right, gross = costs(10)
    mistakes = {
        "You have sorted into fifths. Pass `quantiles=10`.": costs(5)[0],
        "Those are the mean returns. Divide them by the mean turnover.": gross,
    }
    yield Answer(right, mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 16.1
room = {}
for name in "ff_k6", "pca_k6", "ipca_k6":
    forecasts = study.results[name].predictions.forecasts["mean"]
    held = lib.long_short(test, forecasts, quantiles=10)
    gross, traded = held.gross.mean(), held.turnover.mean()
    cost = gross / traded
    room[label(name)] = {"Return": gross, "Turnover": traded, "Break-even": cost}
formats = {"Return": "{:.2%}", "Turnover": "{:.2f}", "Break-even": "{:.2%}"}
table(pd.DataFrame(room).T, "Monthly means, and the cost that leaves nothing.", formats)
break_even = [row["Break-even"] for row in room.values()]
with claim("Not in the simulated file"):
    six = scores.sharpe_equal[["ff_k6", "pca_k6", "ipca_k6"]]
    assert not simulated or six.argmax() != np.argmax(break_even)
with claim("it trades several times as much"):
    assert not simulated or room["IPCA (K = 6)"]["Turnover"] > 3 * room["FF (K = 6)"]["Turnover"]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 16.1</b>: what it shows</summary>
#
# Not in the simulated file. Static betas change once a year, so those portfolios hardly trade.
# IPCA's loadings follow last month's return among other things, and it trades several times as
# much. It must earn that many times more to bear the same costs, so a ranking before costs need not
# survive them.
#
# </details>

# %% [markdown]
# ### Exercise 16.2: too many factors
#
# A conditional autoencoder's factors are mixes of the managed portfolios. Imitate an ensemble of
# five that has learnt *nothing*, with $5K$ random mixes of the eleven in `x[:, -11:]`. Find the best
# Sharpe ratio that they offer on these months, for $K = 1$ to $6$. What do you notice?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Multiply the portfolios by an $11 \times 5K$ matrix of normal draws. `lib.tangency_weights` gives
# the best mix of the result. How many of its columns can be independent?
#
# </details>

# %% tags=["answer"]
best = ...  # six annual Sharpe ratios, for K = 1 to 6


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("16.2", "best")
def expected():
    eleven = x[:, -11:]
    mean = eleven.mean(axis=0)
    ceiling = np.full(4, np.sqrt(12 * mean @ np.linalg.solve(np.cov(eleven.T), mean)))
    mistakes = {"Those are for a month. Pass 12 to `lib.sharpe_ratio`.": ceiling / 12**0.5}
    yield Answer(ceiling, mistakes, rtol=0.03, probe=lambda ratios: np.asarray(ratios)[2:])


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 16.2
rng, best = np.random.default_rng(0), []
for K in range(1, 7):
    mixes = x[:, -11:] @ rng.normal(size=(11, 5 * K))
    best.append(lib.sharpe_ratio(mixes @ lib.tangency_weights(mixes), 12))
print(np.round(best, 3))
with claim("From $K = 3$ on, the answer never changes"):
    assert np.ptp(best[2:]) < 1e-6 < best[2] - best[0]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 16.2</b>: what it shows</summary>
#
# From $K = 3$ on, the answer never changes. Fifteen mixes of eleven portfolios can make every one
# of them, so the tangency portfolio is that of the portfolios themselves, and neither $K$ nor the
# training plays any part. Hence the condensing before Table 4.
#
# </details>

# %% [markdown]
# ### Exercise 16.3: smaller alphas, or noisier ones?
#
# A count of large $t$ statistics falls if alphas shrink, or if their standard errors grow. From the
# recorded `alphas`, set each model's count beside the root mean square of its alphas and of their
# standard errors. Do the counts tell the whole story?

# %%
alphas = lib.recorded("paper_alphas").to_pandas()
print(*alphas.columns, sep=", ")

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# A $t$ statistic is an alpha over its standard error, so the error is `alpha / t`. Group the rows
# by `model`.
#
# </details>

# %% tags=["answer"]
alpha_sizes = ...  # the root mean square of the alphas, one for each of the six models
error_sizes = ...  # and of their standard errors


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("16.3", "alpha_sizes", "error_sizes")
def expected():
    for values in alphas["alpha"], alphas["alpha"] / alphas["t"]:
        groups = np.reshape(values.to_numpy(), (6, -1))
        mistakes = {
            "Those are mean sizes. Square, average, and take the root.": np.sort(
                abs(groups).mean(axis=1)
            ),
            "Take the root of the mean square.": np.sort(np.mean(groups**2, axis=1)),
        }
        yield Answer(np.sort(np.linalg.norm(groups, axis=1)) / 31**0.5, mistakes, probe=np.sort)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 16.3
errors = alphas.assign(error=alphas.alpha / alphas.t)
by_model = errors.groupby(errors.model.map(label).rename(None), sort=False)
sizes = by_model[["alpha", "error"]].agg(lambda v: np.sqrt(np.mean(v**2)))
alpha_sizes, error_sizes = sizes["alpha"], sizes["error"]
sizes["count"] = by_model.t.agg(lambda t: int((t.abs() > 3).sum()))
formats = dict.fromkeys(["alpha", "error"], "{:.3%}")
table(sizes, "Monthly alphas of the 31 managed portfolios.", formats)
with claim("No count is above 3, yet the static models' alphas are over three times IPCA's"):
    assert sizes["count"].max() <= 3 and (alpha_sizes.iloc[:2] > 3 * alpha_sizes["IPCA"]).all()
with claim("Their standard errors are also about half as large again"):
    assert np.allclose(error_sizes.iloc[:2] / error_sizes["IPCA"], 1.5, atol=0.1)

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 16.3</b>: what it shows</summary>
#
# They understate it. No count is above 3, yet the static models' alphas are over three times
# IPCA's. Their standard errors are also about half as large again, since a model that explains less
# leaves noisier residuals, and that hides some of its alphas. As in exercise 15.2, vagueness helps a
# model to pass, so report the sizes beside the count.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(16)
