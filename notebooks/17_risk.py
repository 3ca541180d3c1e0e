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
# # Risk
#
# <!-- slide: Today
# - Why an optimiser turns noise into false safety
# - Two cures: shrinkage and factors
# - Hedging a stock that has no history
# - A race on real stocks, and where a portfolio's risk comes from
# -->
#
# **Objectives.** After this chapter you can
#
# - explain why an optimiser turns noise into false safety, and measure it by the bias statistic;
# - shrink a covariance matrix, and say what shrinkage does to its eigenvalues;
# - turn any factor model into a covariance forecast, and use it to hedge a stock with no history;
# - split a portfolio's risk by factor, and judge a risk model on later dates.
#
# **Prerequisites.** [Chapter 3](03_pca_in_markets.ipynb#How-many-factors?) and
# [chapter 7](07_instrumented_pca.ipynb).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
from scipy import stats
from scipy.optimize import nnls

import lib
from lib import Answer, check, claim, quiz, review, say, show, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
days = 250  # of simulated returns behind each estimate; try 400
K = 5  # principal components in the factor model; try 1
race_days = None  # calendar days in the live race, if not the later half; try 365

# %% [markdown]
# ## How safe is the safest portfolio?
#
# <!-- slide: Forecast how far a portfolio moves, not which way
# With covariance matrix $\Sigma$, the **minimum-variance portfolio** is
# [equation: (17.1)]
# It needs no mean return, so it is a pure test: the better the estimate of $\Sigma$, the calmer the
# portfolio.
# -->
#
# [Chapter 10](10_forecasting.ipynb) asked factor models to forecast returns, and they could hardly
# do it. Yet banks and funds run such models every night. They ask them another question: not *which
# way* the portfolio will move tomorrow, but *how far*.
#
# Let $w$ hold the share of our money in each of $N$ stocks, and let $\Sigma$ be the $N \times N$
# covariance matrix of their next returns. (In this chapter, $\Sigma$ never means the singular
# values of chapter 1.) The portfolio's variance is $w'\Sigma w$, and the root of that is its
# **volatility**. With $\mathbf 1$ a vector of ones, the weights that add up to 1 and have the least
# variance are
#
# <span id="equation-17-1"></span>$$w = \frac{\Sigma^{-1}\mathbf 1}{\mathbf 1'\Sigma^{-1}\mathbf 1}. \tag{17.1}$$
#
# This **minimum-variance portfolio** ([Markowitz, 1952]) needs no mean return, so it is a pure test
# of an estimate of $\Sigma$: the better the estimate, the calmer the portfolio.
#
# We begin where we know $\Sigma$. Each of 200 stocks has a beta on the market, belongs to one of
# four industries, and has noise of its own. Volatilities are in per cent a year.
#
# [Markowitz, 1952]: <https://doi.org/10.1111/j.1540-6261.1952.tb01525.x> "Portfolio selection"

# %%
rng, N = np.random.default_rng(17), 200
industry = np.arange(N) % 4
B = np.column_stack([rng.normal(1, 0.2, N), np.eye(4)[industry]])
Omega = np.diag([16.0, 10, 10, 10, 10]) ** 2  # the factors' covariance
specific = rng.uniform(15, 40, N) ** 2  # each stock's own variance
Sigma = B @ Omega @ B.T + np.diag(specific)
root = np.linalg.cholesky(Sigma)


# %% [markdown]
# <!-- slide: How safe is the safest portfolio?
# Simulate 200 stocks, and estimate their covariance from a year of days.
#
# Will its safest portfolio deliver the volatility that it promises? Will it beat equal weights?
# -->
#
# <!-- slide: It fails on the portfolio that we chose by looking at it
# [output: promised]
# We were promised less risk than any portfolio can have. Equal weights would have been safer.
# -->
#
# The obvious estimate is the sample covariance $S$ of the past $T$ returns. Give it a year of
# days, and ask for the safest portfolio. We can then compare the volatility that the estimate
# *promises* with the one that the true $\Sigma$ will *deliver*.


# %%
def past_returns(T):
    return rng.standard_normal((T, N)) @ root.T


def safest(estimate):
    w = np.linalg.solve(estimate, np.ones(N))
    return w / w.sum()


# %%
def volatilities(estimate):
    """What the estimate promises for its own safest portfolio, and what we get."""
    w = safest(estimate)
    return np.sqrt([w @ estimate @ w, w @ Sigma @ w])


R = past_returns(days)
S = np.cov(R.T)
(promised, delivered), (best, _) = volatilities(S), volatilities(Sigma)
print(f"promised {promised:.1f}%, delivered {delivered:.1f}%, at best {best:.1f}%")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
equal = np.full(N, 1 / N)
plain, plain_estimate = np.sqrt(equal @ Sigma @ equal), np.sqrt(equal @ S @ equal)
say(
    f"We were promised less risk than any portfolio can have, and got {delivered / promised:.1f} "
    f"times as much. Equal weights, at {plain:.1f}%, would have been safer than our safest "
    f"portfolio. And $S$ is not simply a bad estimate: for equal weights it says "
    f"{plain_estimate:.1f}%. It fails on the one portfolio that we *chose by looking at it*."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("We were promised less risk than any portfolio can have"):
    assert promised < best
with claim("would have been safer than our safest portfolio"):
    assert delivered > plain > best and abs(plain_estimate / plain - 1) < 0.1

# %% [markdown]
# ### The optimiser's bias
#
# <!-- slide: The worse the portfolio, the better it looks
# With $N$ stocks and $T$ dates, delivered risk is $1 / (1 - N/T)$ times the promise.
# [figure]
# -->
#
# How much it fails by depends on the number of stocks for each date. For independent normal
# returns, and large $N < T$,
#
# <span id="equation-17-2"></span>$$\text{promised} \approx \text{best} \times \sqrt{1 - N/T}, \qquad
# \text{delivered} \approx \frac{\text{best}}{\sqrt{1 - N/T}}. \tag{17.2}$$

# %% jupyter={"source_hidden": true} tags=["hide-input"]
lengths = np.array([2000, 800, 500, 400, 320, 280, 250, 230])
trials = np.array([[volatilities(np.cov(past_returns(T).T)) for _ in range(5)] for T in lengths])
found, ratio = trials.mean(axis=1), np.linspace(0, 0.89, 100)
figure, ax = plt.subplots(figsize=(6, 3.4))
for column, (name, power, style) in enumerate(
    [("promised", 0.5, "C0o"), ("delivered", -0.5, "C1s")]
):
    ax.plot(ratio, best * (1 - ratio) ** power, color=style[:2], linewidth=1.2)
    ax.plot(N / lengths, found[:, column], style, label=name)
ax.axhline(best, color="C6", linestyle=":", label="best possible")
ax.set(xlabel="Stocks for each date, $N / T$", ylabel="Volatility, % a year", ylim=(0, None))
ax.legend(loc="upper left", reverse=True)
show(
    figure,
    f"Two curves leave the best possible volatility, {best:.0f}%, as stocks per date rise. At "
    f"{N / lengths[-1]:.2f} the promise has fallen to {found[-1, 0]:.0f}%, and what is delivered "
    f"has risen to {found[-1, 1]:.0f}%. The simulated points lie along the curves.",
    caption="The worse the portfolio, the better it looks. The curves are (17.2), and each point "
    "averages five samples.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The simulated points lie along the curves"):
    assert np.allclose(found, best * (1 - N / lengths[:, None]) ** [0.5, -0.5], rtol=0.2)

# %% [markdown]
# Five hundred stocks with two years of days have $N/T$ of almost 1. Beyond 1, $S$ is singular, and
# some portfolio seems to have no risk at all. More history is no cure, since firms change.
#
# <!-- slide: The bias statistic checks a forecast after the fact
# Divide each return by the volatility that was forecast for it:
# [equation: (17.3)]
# It is 1 for an honest forecast, and 2 for one that sees half of the risk.
# -->
#
# With real stocks we cannot look up what will be delivered, so we wait and see. Divide each of the
# portfolio's returns by the volatility that was forecast for it, and take the standard deviation
# over time:
#
# <span id="equation-17-3"></span>$$b = \operatorname{sd}\Biggl(\frac{w'r_t}{\sqrt{w'\hat\Sigma_{t-1} w}}\Biggr). \tag{17.3}$$
#
# This **bias statistic** is 1 for an honest forecast, and 2 for one that sees half of the risk. By
# [(17.2)], the sample covariance earns $b \approx 1/(1 - N/T)$.
#
# [(17.2)]: <#equation-17-2>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("risk-sample-bias")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("which here is about a hundredth"):
    assert 0.009 < (1 - np.sqrt(N / days)) ** 2 < 0.012

# %% [markdown]
# ## Shrinkage
#
# <!-- slide: An inverse bets on the quietest directions
# Noise spreads the eigenvalues down as well as up, and $\Sigma^{-1}$ weights each direction by
# $1/\lambda_k$.
#
# **Shrinkage** pulls them back together:
# [equation: (17.4)]
# -->
#
# [Chapter 3](03_pca_in_markets.ipynb#How-many-factors?) explains the failure. Noise spreads a
# sample's eigenvalues, down as well as up: the lower Marchenko-Pastur edge is
# $(1 - \sqrt{N/T})^2$ times the true variance, which here is about a hundredth. PCA looked at the
# top of that spread. An inverse looks at the bottom, because it weights each eigenvector $v_k$ by
# $1/\lambda_k$. The optimiser bets most on the directions that happened to be quietest.
#
# **Shrinkage** pulls the eigenvalues back together. [Ledoit and Wolf (2004)] move each of them the
# same share $\delta$ of the way to their mean $\bar\lambda$, and estimate the best $\delta$:
#
# <span id="equation-17-4"></span>$$\hat\Sigma = (1 - \delta)\, S + \delta \bar\lambda I. \tag{17.4}$$
#
# <!-- slide: Nonlinear shrinkage repairs each eigenvalue separately
# [figure]
# -->
#
# But one $\delta$ must then serve both the market's eigenvalue, which needs almost no help, and the
# smallest, which need a great deal. **Nonlinear shrinkage** ([Ledoit and Wolf, 2022]) keeps the
# eigenvectors too, and gives each its own estimate of the variance that it really has,
# $v_k'\Sigma v_k$. It finds that from the eigenvalues alone, by working back from the way in which
# noise spreads them.
#
# [Ledoit and Wolf (2004)]: <https://doi.org/10.1016/S0047-259X%2803%2900096-4> "A well-conditioned estimator for large-dimensional covariance matrices"
# [Ledoit and Wolf, 2022]: <https://doi.org/10.3150/20-BEJ1315> "Quadratic shrinkage for large covariance matrices"

# %%
estimates = {
    "Sample": S,
    "Ledoit-Wolf": lib.ledoit_wolf(R).dense(),
    "Nonlinear shrinkage": lib.nonlinear_shrinkage(R).dense(),
}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
V = np.linalg.eigh(S).eigenvectors[:, ::-1]
along = {name: np.sqrt(np.diag(V.T @ m @ V)) for name, m in (estimates | {"True": Sigma}).items()}
figure, ax = plt.subplots(figsize=(6, 3.6))
ax.plot(range(1, N + 1), along["True"], ".", color="C7", markersize=4, label="True")
for name, style in zip(estimates, ["C1:", "C0--", "C2-"], strict=True):
    ax.plot(range(1, N + 1), along[name], style, label=name)
ax.set(yscale="log", xlabel="Eigenvector of the sample, $k$", ylabel="Its volatility, % a year")
ax.set_yticks([3, 10, 30, 100, 300], ["3", "10", "30", "100", "300"])
ax.minorticks_off()
ax.legend(loc="upper right", ncols=2)
last = {name: values[-20:].mean() for name, values in along.items()}
show(
    figure,
    "Volatility along each of 200 sample eigenvectors. Over the last twenty it averages "
    + lib.listed(f"{value:.0f}% for {name}" for name, value in last.items())
    + ". The true values are nearly flat after the first few, where the sample's fall steeply.",
    caption="The quietest directions of the sample are not quiet. Linear shrinkage lifts them a "
    "little, and nonlinear shrinkage to about the truth.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Linear shrinkage lifts them a little, and nonlinear shrinkage to about the truth"):
    assert last["Sample"] < last["Ledoit-Wolf"] < 0.6 * last["True"]
    assert abs(last["Nonlinear shrinkage"] / last["True"] - 1) < 0.25

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("risk-shrinkage-keeps")

# %% [markdown]
# ## A covariance in factor form
#
# <!-- slide: A factor model leaves no false quiet
# [equation: (17.5)]
# - $\Omega$: the factors' covariance
# - $D$: each stock's **specific variance**
#
# No direction has a variance below the smallest entry of $D$.
# -->
#
# Shrinkage assumes nothing about stocks. We know something: $r_t = B f_t + \varepsilon_t$. If the
# factors have the $K \times K$ covariance $\Omega$, and the noise of each stock is uncorrelated
# with the factors and with that of every other stock, then
#
# <span id="equation-17-5"></span>$$\Sigma = B\,\Omega\,B' + D, \tag{17.5}$$
#
# where the diagonal matrix $D$ holds the **specific variances**. With 500 stocks and 20 factors
# that is about 10,700 numbers, where $S$ has 125,250. Better still, no direction can have a
# variance below the smallest entry of $D$, so there is no false quiet for the optimiser to find.
#
# Here is the plainest version. PCA gives $B$ and the factors, and what is left of each stock gives
# $D$. The true model has five factors, and we take five.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("that is about 10,700 numbers, where $S$ has 125,250"):
    assert 500 * 20 + 20 * 21 // 2 + 500 == 10_710 and 500 * 501 // 2 == 125_250
with claim("and we take five"):
    assert K == 5

# %%
B_hat = np.linalg.svd(R, full_matrices=False).Vh[:K].T
F = R @ B_hat
Omega_hat, D_hat = np.atleast_2d(np.cov(F.T)), np.var(R - F @ B_hat.T, axis=0)
estimates["Factor model"] = B_hat @ Omega_hat @ B_hat.T + np.diag(D_hat)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
scores = pd.DataFrame(
    {name: volatilities(matrix) for name, matrix in (estimates | {"The truth": Sigma}).items()},
    index=["Promised", "Delivered"],
).T.assign(Bias=lambda s: s["Delivered"] / s["Promised"])
table(
    scores,
    f"The volatility of each estimate's safest portfolio, from the same {days} days.",
    formats={"Promised": "{:.1f}%", "Delivered": "{:.1f}%", "Bias": "{:.2f}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Structure wins here"):
    assert scores["Delivered"].is_monotonic_decreasing
with claim("It is still optimistic"):
    assert scores["Bias"]["Factor model"] > 1.05

# %% [markdown]
# <!-- slide: Structure wins, and is still too optimistic
# [last table]
# The optimiser now exploits the errors in $B$.
# -->
#
# Structure wins here, as it should in a market that we built from factors. It is still optimistic,
# because the optimiser now exploits the errors in $B$.
#
# ### No large inverse
#
# <!-- slide: No large inverse is needed
# The **Woodbury identity** solves $K$ equations in place of $N$:
# [equation: (17.6)]
# It never inverts $\Omega$, so factors may nearly repeat one another.
# -->
#
# For 6,000 stocks, $\Sigma$ has 36 million entries. We need never write them down, because the
# **Woodbury identity** inverts [(17.5)] by solving a system of $K$ equations:
#
# <span id="equation-17-6"></span>$$\Sigma^{-1} = D^{-1} - D^{-1} B\, (I + \Omega B' D^{-1} B)^{-1}\, \Omega B' D^{-1}.
# \tag{17.6}$$
#
# This form never inverts $\Omega$. That matters for an ensemble of
# [chapter 9](09_conditional_autoencoder.ipynb), whose members' factors nearly repeat one another.
#
# [(17.5)]: <#equation-17-5>

# %%
scaled = B_hat / D_hat[:, None]
core = np.eye(K) + Omega_hat @ B_hat.T @ scaled
w = 1 / D_hat - scaled @ np.linalg.solve(core, Omega_hat @ scaled.sum(axis=0))
print("as before:", np.allclose(w / w.sum(), safest(estimates["Factor model"])))

# %% [markdown]
# The library's `Covariance` holds the three parts, and does all of its work in this way.

# %%
covariance = lib.Covariance(B_hat, Omega_hat, D_hat)
print("as by hand:", np.allclose(covariance.minimum_variance(), w / w.sum()))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("does all of its work in this way"):
    assert np.allclose(covariance.minimum_variance(), w / w.sum())
    assert np.allclose(w / w.sum(), safest(estimates["Factor model"]))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("risk-woodbury-size")


# %% [markdown]
# ### A stock with no history
#
# <!-- slide: A firm listed this morning. What is its risk?
# It has no returns, so it has no sample covariance.
#
# All that we know is its characteristics.
# -->
#
# A conditional model offers what no sample of returns can. Its loadings come from characteristics,
# so [(17.5)] can use *today's* $B$, even for a firm that listed this morning. `model_covariance` does
# that for any model in this book. It takes $\Omega$ and $D$ from the model's past factors and
# residuals, and gives a stock with no past the median specific variance.
#
# <!-- slide: IPCA knows what kind of firm it is
# Its correlation with each other stock, before its first return:
# [figure]
# -->
#
# We return to a market like that of [chapter 7](07_instrumented_pca.ipynb), in which loadings move
# and firms come and go. Stop on a day when one lists.
#
# [(17.5)]: <#equation-17-5>


# %%
def true_loadings(z):
    return np.column_stack([1 + z[:, 0] / 2, z[:, 1], z[:, 2] - z[:, 0] / 2])


design = {"volatilities": (0.01, 0.01, 0.01), "noise": 0.01, "exit_rate": 0.002}
market = lib.simulate_market(200, 600, loadings=true_loadings, **design)
listed_on = market.panel.day[market.panel.stock.argmax()]  # the last to list
panel = market.panel[: listed_on + 1]
new = panel[-1:].stock.argmax()  # its place among today's stocks

# %%
forecasts = {
    name: lib.model_covariance(model.fit(panel[:-1]), panel)
    for name, model in {"PCA": lib.PCA(3), "IPCA": lib.IPCA(3)}.items()
}
today = true_loadings(panel[-1:].z)
truth = lib.Covariance(today, 0.01**2 * np.eye(3), np.full(200, 0.01**2))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def correlations(covariance):
    sizes = np.sqrt(covariance.diagonal())
    return np.delete(covariance.dense()[new] / sizes / sizes[new], new)


figure, axes = plt.subplots(1, 2, figsize=(6, 3.3), sharex=True, sharey=True)
misses = {}
for ax, (name, forecast), colour in zip(axes, forecasts.items(), ["C1", "C0"], strict=True):
    ax.axline((0, 0), slope=1, color="C6", linewidth=1)
    ax.plot(correlations(truth), correlations(forecast), ".", color=colour)
    ax.set(title=name, xlabel="True correlation", aspect="equal")
    misses[name] = np.abs(correlations(forecast) - correlations(truth)).mean()
axes[0].set_ylabel("Forecast")
show(
    figure,
    "Forecast against true correlation for 199 stocks. PCA's points form a flat cloud, and miss "
    f"by {misses['PCA']:.2f} on average. IPCA's lie along the diagonal, and miss by "
    f"{misses['IPCA']:.2f}.",
    caption="The newcomer's correlation with each other stock, before its first return. PCA can "
    "only call it average. IPCA knows what kind of firm it is.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("PCA can only call it average. IPCA knows what kind of firm it is"):
    assert (panel.stock == panel.stock.max()).sum() == 1 and misses["IPCA"] < 0.4 * misses["PCA"]

# %% [markdown]
# ### A hedge
#
# <!-- slide: So we can hedge it before its first return
# [equation: (17.7)]
# [output: unhedged]
# No hedge can remove its specific risk.
# -->
#
# Suppose that we must hold the newcomer, and may trade only a set $C$ of other stocks. To **hedge**
# is to add the positions $c$ in those that leave the least variance. With $\Sigma_{CC}$ their own
# covariance, and $(\Sigma w)_C$ their covariances with what we hold,
#
# <span id="equation-17-7"></span>$$c = -\Sigma_{CC}^{-1}\, (\Sigma w)_C. \tag{17.7}$$
#
# These are the slopes of a regression of our return on theirs, with the sign changed. We have no
# returns to run it on, and do not need them.

# %%
held, tradable = np.eye(200)[new], np.delete(np.arange(200), new)[:30]
left = {"unhedged": truth.variance(held)}
for name, forecast in (forecasts | {"the truth": truth}).items():
    left[f"hedged by {name}"] = truth.variance(held + forecast.hedge(held, tradable))
for name, variance in left.items():
    print(f"{name:20}{np.sqrt(252 * variance):.1%} a year")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
unhedged, by_pca, by_ipca, by_truth = left.values()
say(
    "IPCA's hedge is nearly as good as the truth's. No hedge can go below the stock's specific "
    f"volatility, {np.sqrt(252) * 0.01:.1%}, since no other stock shares that risk."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("IPCA's hedge is nearly as good as the truth's"):
    assert by_ipca < 1.05 * by_truth and by_ipca < 0.9 * by_pca and by_pca < unhedged

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("risk-hedge-floor")

# %% [markdown]
# ## Real stocks
#
# <!-- slide: Real markets add two troubles
# | Trouble | Our answer |
# |---|---|
# | Characteristics miss the industries | add principal components to $B$ |
# | Volatility comes in storms | give recent dates more weight |
# -->
#
# Real markets add two troubles. Characteristics miss much of what stocks share, industries above
# all. And volatility comes in storms, so that last year's is not next month's. The course's risk
# model, `factor_covariance`, is [(17.5)] with an answer to each.
#
# - **$B$** has a column of ones for the market, a few slow characteristics, and about $\sqrt N$
#   principal components of the past two years, which bring in the industries.
# - **$\Omega$ and $D$** come from regressing each past date's returns on today's $B$. Recent dates
#   count for most: a date's weight halves within months.
#
# Its settings were all chosen on dates before April 2011. The [manual](../docs/risk.md) lists them.
#
# ### The race
#
# <!-- slide: A fair race
# Each month, every estimator gets the same stocks and the same past. It builds its safest
# portfolio, forecasts the volatility, and holds.
#
# Shrinkage also runs with our short memory, and all may correct for their past bias.
# -->
#
# Each month, every estimator gets the same stocks and the same past returns. It builds its
# minimum-variance portfolio, forecasts that portfolio's volatility, and holds it for the month.
#
# Shrinkage as published weights all dates alike, so we might win by short memory alone. To find
# out, we also enter **helped shrinkage**: nonlinear shrinkage with our recent volatilities and our
# weights on dates. And since every optimiser is optimistic, each estimator may **correct** its
# forecast, multiplying it by the bias statistic that it has run up so far. That changes no weight.
#
# [(17.5)]: <#equation-17-5>

# %%
history = lib.History(lib.course_prices())
race = lib.risk_race(history, race_days)


# %% [markdown]
# <!-- slide: The race on your stocks
# [any table: Your stocks]
# -->
#
# <!-- slide: On 500 stocks, the factor model builds the calmest portfolio
# [table: The 500 stocks]
# The bias is before correction. Every optimiser is too optimistic, ours included.
# -->
#
# <!-- slide: What the calmest portfolio costs
# [result: Nor is calm free]
# -->
#
# That ran on the prices that this book was built on. The test is hardest when stocks are many, so
# we also show a **recorded** race on 500, which `latentbook record risk` runs again. The prices are
# Alpha Vantage's, from Pooksoft's S&P 500 data set, and every firm in it is a survivor.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
crowd = lib.recorded("risk")
runs = {"The 500 stocks": (crowd, lib.recorded("risk_path"), lib.recorded("risk_sources"))}
if not lib.uses_sample():
    runs = {"Your stocks": (race.table, race.path(), lib.risk_sources(history))} | runs
words = lib.portfolios.risk.verdicts


def tabulate(results, caption):
    headings = {"volatility": "Volatility", "raw_bias": "Bias", "turnover": "Turnover"}
    frame = results.select(*headings).rename(headings).to_pandas()
    frame.index = [words.title(name) for name in results["estimator"]]
    table(frame, caption, {"Volatility": "{:.1%}", "Bias": "{:.2f}", "Turnover": "{:.2f}"})


for whose, (results, _, _) in runs.items():
    span = crowd.row(0, named=True) if results is crowd else race.span
    show(
        *lib.race_chart(results),
        caption=f"{whose}, from {span['first']} to {span['last']}. The intervals resample the same "
        "blocks of dates for both portfolios. The shaded band holds the bias statistics that we "
        "call honest.",
    )
    tabulate(
        results,
        f"{whose}. The bias is before correction, and turnover is the sum of a month's changes in "
        "the weights.",
    )
    say(words.volatility_verdict(results))
    if results is not crowd:
        say(words.bias_verdict(results))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
on_500 = crowd.to_pandas().set_index("estimator")
ours, helped, published = (
    on_500.loc[name] for name in ("factor", "helped_shrinkage", "nonlinear_shrinkage")
)
rivals = on_500.drop(["equal", "factor"])
say(
    "On the 500, then, the factor model wins the thing that no correction can supply, which is a "
    f"calmer portfolio. Of its lead of {100 * published['gap']:.1f} points over nonlinear "
    f"shrinkage, short memory accounts for {100 * (published['gap'] - helped['gap']):.1f}. Honesty "
    "is another matter: the correction brings every estimator to about the same bias, and ours "
    "needs it too. For equal weights, which nobody optimised, its bias is "
    f"{ours['equal_weight_bias']:.2f} with no correction.\n\n"
    f"Nor is calm free. This portfolio holds {ours['leverage']:.1f} dollars long and short for "
    f"each one invested, and trades {ours['turnover']:.1f} of them every month. At ten basis "
    f"points, that costs {12 * ours['turnover'] * 0.001:.1%} a year."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the factor model wins the thing that no correction can supply"):
    assert (rivals["gap_low"] > 0).all() and 0 < helped["gap"] < published["gap"]
    assert (rivals[["turnover", "raw_bias"]] > ours[["turnover", "raw_bias"]]).all(axis=None)
with claim("the correction brings every estimator to about the same bias, and ours needs it too"):
    assert (
        np.ptp(on_500["corrected_bias"]) < 0.1
        and ours["equal_weight_bias"] < 1.2 < ours["raw_bias"]
    )

# %% jupyter={"source_hidden": true} tags=["remove-input"]
if lib.uses_sample():
    tabulate(race.table, f"The live race on 20 stocks, from {race.dates[0]} to {race.dates[-1]}.")
    say(
        f"Compare the live race on the default data. Twenty stocks on {race.window} days have "
        f"$N/T$ of {20 / race.window:.2f}, so there is little noise to remove. "
        f"{words.volatility_verdict(race.table)} A factor model earns its keep when the stocks are "
        "many."
    )

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("there is little noise to remove"):
    few = race.table.filter(pl.col("estimator") != "equal")
    alike = np.ptp(few["volatility"].to_numpy()) < 0.01 and few["raw_bias"].max() < 1.5
    assert alike or not lib.uses_sample()

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("risk-leak")

# %% [markdown]
# ### Forecast against outcome
#
# <!-- slide: A risk model follows a storm, but does not see it coming
# [figure: The 500 stocks: each estimator]
# -->
#
# One number for many years can hide a model that is too high in some and too low in others.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for whose, (_, path, _) in runs.items():
    show(
        *lib.path_chart(path, ("nonlinear_shrinkage", "factor")),
        caption=f"{whose}: each estimator's own portfolio, on a log scale. An honest forecast runs "
        "through the grey line, and not under it.",
    )

# %% jupyter={"source_hidden": true} tags=["remove-input"]
months = lib.recorded("risk_path").filter(estimator="factor")
surprise = months["realised"] / months["corrected"]
worst = months.row(surprise.arg_max(), named=True)
say(
    f"On the 500, the corrected forecast was too high in {(surprise < 1).mean():.0%} of the "
    f"months, and far too low in a few. On {worst['date'].day} {worst['date']:%B %Y} it said "
    f"{worst['corrected']:.0%}, and the pandemic's first month brought {worst['realised']:.0%}. A "
    "risk model follows a storm closely. It does not see one coming, and a bias statistic near 1 "
    "does not make returns normal."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the pandemic's first month brought"):
    assert surprise.median() < 1 and f"{worst['date']:%Y}" == "2020"

# %% [markdown]
# ## Where the risk comes from
#
# <!-- slide: Split the variance by factor
# With **exposures** $a = B'w$,
# [equation: (17.8)]
# Spreading money over $N$ stocks divides the specific part by $N$. A factor's part stays.
# [output: held]
# -->
#
# A manager also wants to know *what* she is betting on, and here shrinkage has nothing to say. A
# portfolio's **exposures** are its own loadings, $a = B'w$. By [(17.5)], its variance splits into a
# part for each factor, and a specific part:
#
# <span id="equation-17-8"></span>$$w'\Sigma w = \sum_k a_k\, (\Omega a)_k + \sum_i w_i^2 D_{ii}. \tag{17.8}$$
#
# A factor's part is the covariance of its piece of the return, $a_k f_k$, with the whole. It is
# negative if that piece hedges the rest. The specific part goes with the *squares* of the weights,
# so spreading money over $N$ stocks divides it by $N$. A factor's part stays for as long as
# the exposure does. Here are the parts, in squared per cent, as we spread our money over more of
# the first simulated market.
#
# [(17.5)]: <#equation-17-5>

# %%
names = ("market", *["industries"] * 4)
known = lib.Covariance(B, Omega, specific, names)  # our first simulated market
for count in 1, 10, 200:
    parts = known.by_factor((np.arange(N) < count) / count)
    print(f"{count:3} held:", ", ".join(f"{k} {v:.0f}" for k, v in parts.items()))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The specific part all but vanishes, and the market's does not"):
    assert parts["specific"] < 0.02 * parts["market"]

# %% [markdown]
# <!-- slide: Where the risk of your stocks comes from
# [any figure: Your stocks: forecast]
# -->
#
# <!-- slide: Equal weights in 500 stocks are one bet
# [figure: The 500 stocks: forecast volatility]
# -->
#
# The specific part all but vanishes, and the market's does not.
#
# Now three real portfolios, on the last day of the data. The first has equal weights, the second
# buys the past year's best fifth of stocks and sells its worst fifth, and the third has the least
# variance.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for whose, (_, _, sources) in runs.items():
    variances = sources.to_pandas().pivot_table("variance", "factor", "portfolio", sort=False)
    shares = 100 * variances / variances.sum()
    figure, axes = plt.subplots(
        1, 3, figsize=(6.4, 1.4 + 0.3 * len(shares)), sharex=True, sharey=True
    )
    for ax, name in zip(axes, shares, strict=True):
        ax.barh(range(len(shares)), shares[name])
        ax.axvline(0, color="C6", linewidth=1)
        ax.set_title(f"{name.capitalize()}\n{variances[name].sum() ** 0.5:.1%} a year", size=10)
        ax.grid(False, axis="y")
    axes[0].set_yticks(range(len(shares)), shares.index, parse_math=False)
    axes[0].invert_yaxis()
    figure.supxlabel("Share of the variance, %")
    show(
        figure,
        "Bars of variance by factor for three portfolios. The largest is "
        + lib.listed(f"{s.idxmax()} ({s.max():.0f}%) for {name}" for name, s in shares.items())
        + ".",
        caption=f"{whose}: forecast volatility before correction, and its sources. `statistical` "
        "adds up the principal components, once the named factors have had their share.",
    )

# %% jupyter={"source_hidden": true} tags=["remove-input"]
spread_out, trend = shares["equal weights"], shares["winners less losers"]
say(
    f"Equal weights in the 500 are one bet, and not 500: the market makes "
    f"{spread_out['market']:.0f}% of their variance. The second portfolio is as much short as "
    f"long, and yet is the riskiest. Only {trend['momentum']:.0f}% of its variance comes from the "
    f"momentum that it was built on, and {trend['beta']:.0f}% from beta. In April 2021, after a "
    "year of rising prices, to buy the winners was to bet on the market's most sensitive stocks, "
    "as [chapter 3](03_pca_in_markets.ipynb#How-stable-are-the-loadings?) warned."
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Equal weights in the 500 are one bet"):
    assert spread_out["market"] > 90
with claim("The second portfolio is as much short as long, and yet is the riskiest"):
    assert trend.idxmax() == "beta" and abs(trend["market"]) < 2
    assert variances["winners less losers"].sum() > variances["equal weights"].sum()

# %% [markdown]
# To do this for a portfolio of your own, list its symbols and their weights or values in a file:
#
# ```
# latentbook risk prices.csv --portfolio mine.csv
# ```

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("risk-specific-falls")

# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - An optimiser seeks out whatever its covariance underrates.
# - Shrinkage repairs eigenvalues. Factors also cover new stocks, and name the risks.
# - Judge a risk model on later dates, by calm and by honesty.
# - Loadings times factors pays best when we ask how things move together.
# -->
#
# - An optimiser seeks out whatever its covariance underrates. With the sample covariance, the risk
#   delivered is $1/(1 - N/T)$ times the risk promised.
# - Shrinkage repairs the eigenvalues. A factor model imposes a structure, $B\Omega B' + D$, which
#   needs no large inverse, covers new stocks and names its risks.
# - Judge a risk model twice, on later dates: by the volatility of the portfolio that it builds, and
#   by the bias statistic of its forecast. Give its rivals the same help.
# - Risk can be forecast where returns cannot, but the start of a storm is still a surprise.
# - This ends the course where it began. Data is close to loadings times factors, and that pays best
#   when we ask how things move together. The [chart of models](../which_model.md) sums them up.
#
# ## Exercises
#
# ### Exercise 17.1: forbid short positions
#
# Return to the sample covariance `S`, and find its safest portfolio among those with no negative
# weight. Minimising $w'Sw - 2w'\mathbf 1$ over $w \ge 0$, and then scaling the weights to add up
# to 1, does that. A constraint can only raise the promised risk. What does it do to the risk
# delivered?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `nnls(U, y)` minimises $\lVert Uw - y \rVert^2$ over $w \ge 0$. Choose $U$ so that $U'U = S$, by
# `np.linalg.cholesky`, and $y$ so that $U'y = \mathbf 1$. Any other solver will do too.
#
# </details>

# %% tags=["answer"]
long_only = ...  # 200 weights that add up to 1


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("17.1", "long_only")
def expected():
    def safest_long(covariance):
        values, V = np.linalg.eigh(covariance)
        w = nnls((V * values**0.5).T, V.sum(axis=0) / values**0.5)[0]
        return w / w.sum()

    clipped = safest(S).clip(0)
    mistakes = {
        "You have set the short positions to zero. The others must adjust.": clipped
        / clipped.sum(),
        "You have used the true covariance, which nobody knows.": safest_long(Sigma),
        "Some weights are still negative.": safest(S),
    }
    yield Answer(safest_long(S), mistakes, within=0.002)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 17.1
upper = np.linalg.cholesky(S).T  # ‖Uw − y‖² is our objective plus a constant
long_only = nnls(upper, np.linalg.solve(upper.T, np.ones(N)))[0]
long_only /= long_only.sum()
constrained = np.sqrt([long_only @ S @ long_only, long_only @ Sigma @ long_only])
print("promised {:.1f}%, delivered {:.1f}%".format(*constrained))
print(np.count_nonzero(long_only), "stocks are held")
with claim("It falls sharply, although the true best portfolio does have short positions"):
    assert (
        promised < constrained[0] and constrained[1] < 0.7 * delivered and safest(Sigma).min() < 0
    )

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 17.1</b>: what it shows</summary>
#
# It falls sharply, although the true best portfolio does have short positions. The false quiet of
# $S$ lies in large bets that seem to cancel, and the constraint forbids them. [Jagannathan and Ma
# (2003)] show that it is equivalent to shrinking the covariances of the stocks that it keeps out.
#
# </details>
#
# [Jagannathan and Ma (2003)]: <https://doi.org/10.1111/1540-6261.00580> "Risk reduction in large portfolios: why imposing the wrong constraints helps"

# %% [markdown]
# ### Exercise 17.2: a factor left out
#
# Model the first simulated market with its market factor alone, and count the industries' variance
# as specific, so that each stock's own variance is right. What is the bias statistic for equal
# weights? And for a portfolio that is long one industry and short another?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Each stock has one industry, which adds $10^2$ to its specific variance. With the true covariance
# at hand, the bias statistic is the true volatility over the forecast one.
#
# </details>

# %% tags=["answer"]
biases = ...  # for equal weights, and for the first industry against the second


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("17.2", "biases")
def expected():
    def bias(own):
        model = Omega[0, 0] * np.outer(B[:, 0], B[:, 0]) + np.diag(own)
        return np.sqrt([w @ Sigma @ w / (w @ model @ w) for w in (np.ones(N), B[:, 1] - B[:, 2])])

    right = bias(specific + Omega[1, 1])
    mistakes = {
        "Those are ratios of variances. Take their roots.": right**2,
        "Divide the true volatility by the forecast, and not the other way.": 1 / right,
        "Add the industries' variance to the specific variances.": bias(specific),
    }
    yield Answer(right, mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 17.2
too_simple = lib.Covariance(B[:, :1], Omega[:1, :1], specific + 10**2)
portfolios = np.full(N, 1 / N), (B[:, 1] - B[:, 2]) / 50
biases = [np.sqrt(known.variance(w) / too_simple.variance(w)) for w in portfolios]
print("equal weights {:.2f}, industry against industry {:.2f}".format(*biases))
with claim("Equal weights hardly notice, but the second portfolio has over twice the risk"):
    assert biases[0] < 1.07 and biases[1] > 2

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 17.2</b>: what it shows</summary>
#
# Equal weights hardly notice, but the second portfolio has over twice the risk that is forecast.
# The model believes that fifty stocks diversify a risk which in fact they all share. A missing
# factor hurts most the portfolio that has hedged the other factors away, and so it matters to an
# optimiser.
#
# </details>

# %% [markdown]
# ### Exercise 17.3: whose risk is it?
#
# Rotate the true model, so that its first factor is the market plus the first industry's factor.
# The loadings become $BH$, and the factors $H^{-1}f$. For equal weights in the first industry, what
# happens to the variance, and to its split?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Write $H^{-1}$ first: it is the identity, with one more 1 in its first row. The new factors have
# the covariance $H^{-1} \Omega (H^{-1})'$. Then compare the two models' `by_factor`.
#
# </details>

# %% tags=["answer"]
rotated = ...  # the rotated model, as a lib.Covariance with the same `names`


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("17.3", "rotated")
def expected():
    w = B[:, 1] / 50

    def parts(model):
        return [model.variance(w), model.by_factor(w)["market"]]

    exposure = B.T @ w
    market_part = exposure[0] * (Omega[0, 0] * exposure[0] + Omega[1, 1] * exposure[1])
    H = np.eye(5) - np.outer(np.eye(5)[0], np.eye(5)[1])
    mistakes = {
        "You have rotated the loadings, and not the factors' covariance.": parts(
            lib.Covariance(B @ H, Omega, specific, names)
        ),
        "That is the model before the rotation.": parts(known),
    }
    yield Answer([w @ Sigma @ w, market_part], mistakes, probe=parts)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 17.3
mixing = np.eye(5)
mixing[0, 1] = 1  # this is the inverse of H
new_loadings, new_Omega = B @ np.linalg.inv(mixing), mixing @ Omega @ mixing.T
rotated = lib.Covariance(new_loadings, new_Omega, specific, names)
splits = [model.by_factor(B[:, 1] / 50) for model in (known, rotated)]
for split in splits:
    parts = ", ".join(f"{k} {v:z.0f}" for k, v in split.items())
    print(f"{parts}: {sum(split.values()):.0f} in all")
with claim("The total and the specific part stay, and the industry's part moves"):
    before, after = splits
    assert np.isclose(sum(before.values()), sum(after.values())) and before["industries"] > 99
    assert abs(after["industries"]) < 5 and before["specific"] == after["specific"]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 17.3</b>: what it shows</summary>
#
# The total and the specific part stay, and the industry's part moves into "the market". Like
# everything else about single factors, the split depends on the rotation. It means something when
# the columns of $B$ do, which is why our risk model lets named characteristics go first.
#
# </details>

# %% [markdown]
# ### Exercise 17.4: how long to catch an optimistic model?
#
# An honest forecast has a bias statistic of 1 only on average. Simulate its 95% range over a month
# and over a year of days, with normal returns, and with Student's $t$ returns of five degrees of
# freedom. Could a month expose a model whose true bias is 1.25?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# With an honest forecast, the scaled returns have a standard deviation of 1. Draw 2,000 samples of
# 21 days, and take the 2.5th and 97.5th percentiles of their standard deviations. Student's $t$
# with five degrees of freedom has a variance of $5/3$.
#
# </details>

# %% tags=["answer"]
month_range = ...  # the two ends of the range over 21 days, for normal returns
year_range = ...  # and over 252 days, for Student's t returns


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("17.4", "month_range", "year_range")
def expected():
    right = np.sqrt(stats.chi2.ppf([0.025, 0.975], 20) / 20)
    mistakes = {"That is the range of the variance. Take its root.": right**2}
    yield Answer(right, mistakes, within=0.035)
    fat = np.percentile(stats.t(5).rvs((4000, 252), random_state=0).std(axis=1), [2.5, 97.5])
    mistakes = {"Scale the $t$ draws to a variance of 1 first.": fat}
    yield Answer(fat / stats.t(5).std(), mistakes, within=0.035)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 17.4
ranges = {}
for T in 21, 252:
    fat = rng.standard_t(5, (2000, T)) * np.sqrt(3 / 5)  # of variance 1
    for name, draws in {"normal": rng.standard_normal((2000, T)), "fat": fat}.items():
        ranges[T, name] = np.percentile(draws.std(axis=1, ddof=1), [2.5, 97.5])
        print(f"{T:3} days, {name:6}: {ranges[T, name].round(2)}")
month_range, year_range = ranges[21, "normal"], ranges[252, "fat"]
with claim("an honest month ranges from 0.7 to 1.3, and fat tails widen that. A year is enough"):
    assert np.allclose(ranges[21, "normal"], [0.7, 1.3], atol=0.03) and ranges[252, "fat"][1] < 1.25
    assert np.ptp(ranges[21, "fat"]) > np.ptp(ranges[21, "normal"])

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 17.4</b>: what it shows</summary>
#
# No. For normal returns the standard error is about $1/\sqrt{2T}$, so an honest month ranges from
# 0.7 to 1.3, and fat tails widen that. A year is enough. That is still far quicker than for a mean
# return, which takes decades to measure, and it is why risk models can be tested and improved.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(17)
