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
# # Testing a factor model
#
# <!-- slide: Today
# - Do the factors explain mean returns? Alphas and the GRS test
# - Is a risk paid, and do new factors add anything?
# - What does a latent model need?
# - Does one model beat another?
# - Do the tests themselves work?
# -->
#
# **Objectives.** After this chapter you can
#
# - test whether factors explain mean returns, by their alphas and the GRS test;
# - estimate what a factor's risk earns, and whether new factors add to known ones;
# - test what a latent model needs: how many factors, which characteristics, and an intercept;
# - tell whether one model beats another, and check a test on markets where its null is true.
#
# **Prerequisites.** [Chapter 7](07_instrumented_pca.ipynb), the alphas and Sharpe ratios of
# [chapter 8](08_risk_premium_pca.ipynb), and the
# [intervals](10_forecasting.ipynb#Intervals-for-a-mean) of chapter 10.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lib
from lib import Answer, check, claim, explore, quiz, review, say, show, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
last_year = "2017"  # where the French portfolios end; try "2004"
draws = 100  # null markets in each of IPCA's tests; try 20

# %% [markdown]
# ## How wrong is too wrong?
#
# <!-- slide: Three models to beat
# | Model | Factors |
# |---|---|
# | CAPM | the market |
# | Fama-French | also size and value |
# | Carhart | also momentum |
#
# We test them on the 30 French portfolios.
# -->
#
# A new factor model must face two old ones. The **capital asset pricing model** (CAPM) of [Sharpe
# (1964)] and [Lintner (1965)] has one factor, the market: an asset's mean excess return is its beta
# times the market's. [Fama and French (1993)] add two more, small firms less big (SMB) and value less
# growth (HML). [Carhart (1997)] adds a fourth, momentum: last year's winners less its losers.
#
# We try them on the 30 French portfolios: twelve industries, nine sorts on size and value, and nine
# on size and momentum. Firms that failed are in these portfolios for as long as they traded, so
# there is no survivorship bias. We scale the monthly excess returns so that their means read as per
# cent a year.
#
# [Sharpe (1964)]: <https://doi.org/10.1111/j.1540-6261.1964.tb02865.x> "Capital asset prices: a theory of market equilibrium under conditions of risk"
# [Lintner (1965)]: <https://doi.org/10.2307/1924119> "The valuation of risk assets and the selection of risky investments in stock portfolios and capital budgets"
# [Fama and French (1993)]: <https://doi.org/10.1016/0304-405X%2893%2990023-5> "Common risk factors in the returns on stocks and bonds"
# [Carhart (1997)]: <https://doi.org/10.1111/j.1540-6261.1997.tb03808.x> "On persistence in mutual fund performance"

# %%
french = 1200 * lib.french_portfolios().loc[:last_year]
four = ["MktRF", "SMB", "HML", "Mom"]
R = french.drop(columns=[*four, "RF"]).sub(french["RF"], axis=0)
models = {"CAPM": four[:1], "Fama-French": four[:3], "Carhart": four}
market, (T, N) = french[["MktRF"]], R.shape
print(f"{N} portfolios, {T} months, {R.index[0]:%Y} to {R.index[-1]:%Y}")


# %% [markdown]
# <!-- slide: How wrong is too wrong?
# Under the CAPM, mean returns against betas lie on a line. But sample means are noisy, so they
# would miss it even then.
#
# How could we tell luck from failure?
# -->
#
# If the CAPM is right, mean returns plotted against betas lie on a line. But a sample mean is
# noisy, so the points would miss the line even then. By how much? To see, we build a **null
# market**: a twin of the real one, with the same market returns, betas and residual covariances, in
# which the CAPM is true by construction.


# %%
def regress(R, F):
    """Each asset's intercept, its betas (a row a factor), and the residuals."""
    X, R = np.column_stack([np.ones(len(F)), F]), np.asarray(R)
    coefficients = np.linalg.lstsq(X, R)[0]
    return coefficients[0], coefficients[1:], R - X @ coefficients


# %%
alpha, beta, residuals = regress(R, market)
rng, root = np.random.default_rng(15), np.linalg.cholesky(np.cov(residuals.T))


def twin(months=T):
    """The first so many months of a market with no alphas."""
    return market.values[:months] @ beta + rng.standard_normal((months, N)) @ root.T


# %% jupyter={"source_hidden": true} tags=["hide-input"]
GROUPS = {"industries": slice(12), "size and value": slice(12, 21)}
GROUPS["size and momentum"] = slice(21, 30)
premium, misses = market.values.mean(), []
figure, axes = plt.subplots(1, 2, figsize=(7.2, 3.7), sharey=True)
for ax, (title, returns) in zip(
    axes, {"A twin": twin(), "The data": R.values}.items(), strict=True
):
    errors, (slopes,), _ = regress(returns, market)
    for (name, rows), marker in zip(GROUPS.items(), "os^", strict=True):
        ax.scatter(slopes[rows], returns.mean(0)[rows], s=24, marker=marker, label=name)
    misses.append(np.sqrt(np.mean(errors**2)))
    ax.axline((1, premium), slope=premium, color="0.5", linewidth=1, zorder=0)
    ax.set(title=f"{title}: misses of {misses[-1]:.1f}% a year", xlabel="Beta", ylim=(0, 18))
axes[0].set_ylabel("Mean excess return, % a year")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    figure,
    "Mean returns of 30 portfolios against their betas, with the CAPM's rising line. In the twin "
    f"the points follow the line, missing by {misses[0]:.1f}% a year in root mean square. In the "
    f"data they form a shapeless cloud, and miss by {misses[1]:.1f}%.",
    caption="The line is the CAPM's, and misses are in root mean square. On the left the model is "
    "true, and they are all luck. A test asks how often luck would give the picture on the right.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("On the left the model is true, and they are all luck"):
    assert list(R.columns[[12, 21]]) == ["S1V1", "S1M1"] and misses[1] > 2 * misses[0]

# %% [markdown]
# <!-- slide: Build a null market, in which the model is true
# [last figure]
# A test is a measure of the misses, and the values that luck would give it.
# -->
#
# Every test in this chapter has those two parts: a number that measures the misses, and the values
# that it would take in a null market. Sometimes a formula gives those values, and sometimes we must
# simulate them.
#
# ## Time-series alphas
#
# <!-- slide: A model says that every alpha is zero
# [equation: (15.1)]
# In per cent a year, against the CAPM:
# [table]
# -->
#
# The height of a point above the line is the intercept $\alpha_i$ in the regression
#
# <span id="equation-15-1"></span>$$r_{i,t} = \alpha_i + \beta_i' f_t + \varepsilon_{i,t}. \tag{15.1}$$
#
# To see why, take means: $\alpha_i$ is the asset's mean less $\beta_i' \mu$, where $\mu$ holds the
# factors' means. The model says that every alpha is zero. This needs factors that are **traded**,
# that is, excess returns themselves, for only then is a factor's mean the reward for bearing it.
#
# <!-- slide: New factors shrink some alphas, and swell others
# [figure]
# -->
#
# `regress` has found the alphas. The library adds a $t$-statistic: each alpha over its HAC standard
# error.

# %%
fits = {name: lib.time_series_alphas(R, french[f]) for name, f in models.items()}
some = fits["CAPM"].summary.loc[["Hlth", "S1V1", "S1V5", "S1M1", "S1M5"]]

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("`regress` has found the alphas"):
    assert np.allclose(fits["CAPM"].summary["alpha"], alpha)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
some.index = ["Health care", "Small growth", "Small value", "Small losers", "Small winners"]
headers = {"mean": "Mean", "alpha": "Alpha", "t": "t"}
table(
    some[list(headers)].rename(columns=headers),
    "Five of the portfolios against the CAPM, in per cent a year.",
    formats=dict.fromkeys(headers.values(), "{:.1f}"),
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
found = {name: (fit.summary["p"] < 0.05).sum() for name, fit in fits.items()}


def draw_alphas(name):
    fit, places = fits[name].summary, np.arange(N)
    figure, ax = plt.subplots(figsize=(7.2, 3.4))
    for rows, style, colour in [(fit["p"] < 0.05, "D", "C1"), (fit["p"] >= 0.05, "o", "C7")]:
        margins = 1.96 * fit["standard_error"][rows]
        ax.errorbar(places[rows], fit["alpha"][rows], margins, fmt=style, color=colour, lw=1.2)
    ax.axhline(0, color="C6", linewidth=1)
    ax.set_xticks([5.5, 16, 25], GROUPS)
    ax.vlines([11.5, 20.5], -14, 14, color="0.7", linewidth=0.8)
    ax.grid(False, axis="x")
    title = f"{name}: {found[name]} of {N} intervals miss zero"
    ax.set(title=title, ylabel="Alpha, % a year", ylim=(-14, 14))
    worst = fit["alpha"].abs().idxmax()
    return figure, f"Thirty alphas. {title}. The largest in size is {fit['alpha'][worst]:.1f}%."


explore(
    draw_alphas,
    models,
    "Model",
    "Alphas with 95% intervals; diamonds are significant alone. Fama and French's factors shrink "
    "the alphas of the value sorts, and swell those of the momentum sorts. Those need Carhart's.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "Fama and French's factors shrink the alphas of the value sorts, and swell those of the "
    "momentum sorts"
):
    value, momentum = (
        [(fit.summary["alpha"].iloc[rows] ** 2).mean() for fit in fits.values()]
        for rows in list(GROUPS.values())[1:]
    )
    assert value[1] < value[0] and momentum[2] < momentum[0] < momentum[1]


# %% [markdown]
# ## All the alphas at once
#
# <!-- slide: Which is the greater surprise?
# Two portfolios have nearly the same residuals.
#
# - Their alphas are large and equal.
# - Their alphas are small and opposite.
# -->
#
# Thirty tests invite a false discovery, and they are not thirty separate pieces of evidence. If two
# portfolios have nearly the same residuals, equal alphas are one surprise told twice. *Opposite*
# alphas, even small ones, are a great surprise, since buying one and selling the other earns a
# profit at almost no risk.
#
# <!-- slide: Opposite alphas offer a profit at almost no risk
# [equation: (15.2)]
# $\mathrm{SR}_f$ is the factors' best Sharpe ratio, and $\mathrm{SR}$ the best with the assets
# too. Zero alphas mean that **the assets cannot improve on the factors**.
# -->
#
# Think as an investor would. Let $\mathrm{SR}_f$ be the best Sharpe ratio that the factors offer,
# per month, and $\mathrm{SR}$ the best once we may hold the assets too. An asset hedged of its
# factors earns $\alpha_i + \varepsilon_{i,t}$, which is uncorrelated with them. Squared Sharpe
# ratios of uncorrelated portfolios
# [add](08_risk_premium_pca.ipynb#Is-the-biggest-risk-the-best-paid?), so
#
# <span id="equation-15-2"></span>$$\mathrm{SR}^2 - \mathrm{SR}_f^2 = \alpha' \operatorname{Var}(\varepsilon)^{-1} \alpha. \tag{15.2}$$
#
# <!-- slide: The GRS test allows for improving by luck
# [equation: (15.3)]
# [figure]
# -->
#
# So **zero alphas mean that the assets cannot improve on the factors**. In a sample they always do,
# by luck, and [Gibbons, Ross and Shanken (1989)] found by how much. With $K$ factors, and residuals
# that are normal, with the same variances in every month and independent of other months, the **GRS
# statistic**
#
# <span id="equation-15-3"></span>$$\frac{T - N - K}{N} \cdot \frac{\mathrm{SR}^2 - \mathrm{SR}_f^2}{1 + \mathrm{SR}_f^2} \tag{15.3}$$
#
# has exactly the $F$ distribution with $N$ and $T - N - K$ degrees of freedom. The Sharpe ratios
# here are the sample's, with variances that divide by $T$.
#
# [Gibbons, Ross and Shanken (1989)]: <https://doi.org/10.2307/1913625> "A test of the efficiency of a given portfolio"


# %%
def best_squared_sharpe(R):
    mean = R.mean(axis=0)
    return mean @ np.linalg.solve(R.T @ R / len(R) - np.outer(mean, mean), mean)


def grs(R, F):
    before, after = best_squared_sharpe(F), best_squared_sharpe(np.hstack([R, F]))
    (T, N), K = R.shape, F.shape[1]
    return (T - N - K) / N * (after - before) / (1 + before)


# %%
by_luck = [grs(twin(), market.values) for _ in range(500)]
capm = lib.grs_test(R, market)
print(f"by hand {grs(R.values, market.values):.2f}, library {capm.statistic:.2f}")
print(f"the largest in 500 twins: {max(by_luck):.2f}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.3))
year = np.sqrt(12)
left.scatter(R.std() / year, R.mean(), s=12, color="C7")
left.scatter(market.std() / year, market.mean(), s=40, marker="s", color="C0", zorder=3)
low, high = year * capm.factors_sharpe, year * capm.joint_sharpe
left.axline((0, 0), slope=high, color="C1", linestyle="--")
left.text(14.5, 23.5, f"with the assets:\n{high:.2f}")
left.axline((0, 0), slope=low, color="C0")
left.text(6, 0.8, f"the market: {low:.2f}")
left.set(xlim=(0, 28), ylim=(0, 28), title="Best Sharpe ratios")
left.set(xlabel="Volatility, % a year", ylabel="Mean, % a year")
grid = np.linspace(0, 3, 200)
right.hist(by_luck, np.arange(0, 3, 0.15), density=True, color="C5", label="500 twins")
right.plot(grid, stats.f.pdf(grid, *capm.degrees), color="C6", lw=1.2, label="$F$ distribution")
right.axvline(capm.statistic, color="C1", linestyle="--", label="the data")
right.set(title="The GRS statistic", xlabel="Statistic", ylabel="Density")
right.legend(loc="upper center")
show(
    figure,
    f"Left: two rays from the origin. The market's has a slope of {low:.2f}, and the best mix "
    f"with the assets {high:.2f}. Right: the twins' statistics cluster around 1 and follow the F "
    f"curve, while the data's stands far away at {capm.statistic:.1f}.",
    caption="The test measures the gap between the two rays, whose slopes are annual Sharpe "
    "ratios. The upper one is chosen with hindsight, and the $F$ distribution allows for that.",
    name="grs_test",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the $F$ distribution allows for that"):
    assert np.isclose(capm.statistic, grs(R.values, market.values))
    assert stats.kstest(by_luck, stats.f(*capm.degrees).cdf).pvalue > 0.001

# %%
joint = {name: lib.grs_test(R, french[f]) for name, f in models.items()}

# %% jupyter={"source_hidden": true} tags=["remove-input"]
sizes = {name: np.sqrt((fit.summary["alpha"] ** 2).mean()) for name, fit in fits.items()}
verdicts = pd.DataFrame(
    {
        "R²": {name: fit.summary["r2"].mean() for name, fit in fits.items()},
        "Alphas": sizes,
        "GRS": {name: test.statistic for name, test in joint.items()},
    }
)
table(
    verdicts,
    "The mean $R^2$ of the 30 regressions, the alphas' root mean square in per cent a year, and "
    "the statistic. Every $p$-value is under $10^{-15}$.",
    formats=dict.fromkeys(verdicts, "{:.2f}") | {"R²": "{:.0%}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Every $p$-value is under $10^{-15}$"):
    assert all(test.p < 1e-15 for test in joint.values())
with claim("With 68 years of data"):
    assert T // 12 == 68
with claim("Carhart's are about half the CAPM's"):
    assert sizes["CAPM"] > 1.7 * sizes["Carhart"]
with claim("explain more variance than the CAPM, and leave larger alphas"):
    assert sizes["Fama-French"] > sizes["CAPM"]

# %% [markdown]
# <!-- slide: All three are rejected, so report the size of the alphas
# [last table]
# Fama-French explains more variance than the CAPM, and leaves larger alphas. $R^2$ says nothing of
# means.
# -->
#
# All three models are rejected. With 68 years of data that is the usual fate of a model, so report
# how large the alphas are as well: Carhart's are about half the CAPM's. Notice too that Fama and
# French explain more *variance* than the CAPM, and leave larger alphas. $R^2$ says nothing of
# means.
#
# A model can also pass for bad reasons, as when its residuals are too noisy to show anything
# (exercise 15.2). Never rank models by their $p$-values.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("testing-opposite-alphas")

# %% [markdown]
# ## Is the risk paid?
#
# <!-- slide: Two passes ask the assets what a beta earns
# First estimate the betas. Then, each month, regress across assets:
# [equation: (15.4)]
# The mean slope is the premium. Each month is one piece of evidence (Fama and MacBeth).
# -->
#
# So far we have *imposed* that a unit of beta earns the factor's mean. We might ask the assets what
# it earns, and for a factor that is not traded, such as consumption growth, we must. [Fama and
# MacBeth (1973)] do it in two passes. The first estimates the betas, by [(15.1)]. The second regresses
# each month's returns on them, across assets:
#
# <span id="equation-15-4"></span>$$r_{i,t} = a_t + \hat\beta_i' b_t + \text{error}. \tag{15.4}$$
#
# The mean of the slopes $b_t$ is our estimate $\hat\mu$ of the risk premia. The mean of $a_t$ is
# what an asset with no beta earns, and should be zero. As in
# [chapter 12](12_misleading_backtests.ipynb#Stock-dates-treated-as-independent), each month is one
# piece of evidence, so the standard error is that of a mean of $T$ numbers.
#
# <!-- slide: More beta falls further in a crash, yet has earned no more
# [figure]
# -->
#
# [Fama and MacBeth (1973)]: <https://doi.org/10.1086/260061> "Risk, return, and equilibrium: empirical tests"
# [(15.1)]: <#equation-15-1>

# %%
a, (b,), _ = regress(R.T, beta.T)  # the second pass: months and assets change places
print(f"no beta earns {a.mean():.1f}% a year, standard error {stats.sem(a):.1f}")
print(f"a unit of beta earns {b.mean():.1f}%, standard error {stats.sem(b):.1f}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.3))
ends = np.array([0.45, 1.5])
for t, colour, marker in zip(
    [market.values.argmax(), market.values.argmin()], ["C0", "C1"], "os", strict=True
):
    left.scatter(
        beta, R.iloc[t] / 12, s=14, color=colour, marker=marker, label=f"{R.index[t]:%B %Y}"
    )
    left.plot(ends, (a[t] + b[t] * ends) / 12, color=colour, linewidth=1.2)
left.set(title="The market's best and worst months", xlabel="Beta", ylabel="Excess return, %")
left.set_ylim(top=50)
left.legend(loc="upper left")
right.scatter(beta, R.mean(), s=14, color="C7")
right.plot(ends, a.mean() + b.mean() * ends, color="C2", label="the mean of the lines")
right.plot(ends, premium * ends, color="C6", linestyle="--", linewidth=1.2, label="the CAPM")
right.set(title=f"All {T} months", xlabel="Beta", ylabel="Mean, % a year", ylim=(0, 23))
right.legend(loc="upper left")
show(
    figure,
    "Left: returns against betas in the market's best and worst months, each with a fitted line. "
    f"Right: the mean of all such lines has a slope of {b.mean():.1f}, where the CAPM's line "
    f"rises with a slope of {premium:.1f}.",
    caption="Each month gives a line. Beta decides who falls furthest in a crash, yet on average "
    "the portfolios with more of it have earned no more.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("on average the portfolios with more of it have earned no more"):
    assert b.mean() < 0 and b[market.values.argmin()] < 0

# %% [markdown]
# <!-- slide: Shanken's correction allows for estimated betas
# [equation: (15.5)]
# Only the residuals' part $C$ grows, by the squared Sharpe ratio $c$. In monthly data that is
# small.
# [output: becomes]
# -->
#
# Those standard errors treat the betas as known. An error in a beta is the same in every month, so
# the scatter of the slopes cannot reveal it. [Shanken (1992)] worked out what is missing. The plain
# variance of $\hat\mu$ has a part from the factors' own ups and downs, and a part $C$ from the
# residuals, and only the second must grow:
#
# <span id="equation-15-5"></span>$$\operatorname{Var}(\hat\mu) = \frac{\operatorname{Var}(f)}{T} + (1 + c)\, C. \tag{15.5}$$
#
# Here $c = \mu' \operatorname{Var}(f)^{-1} \mu$, at the estimated premia. It is $\mathrm{SR}_f^2$ if
# those equal the factors' own means.
#
# [Shanken (1992)]: <https://doi.org/10.1093/rfs/5.1.1> "On the estimation of beta-pricing models"

# %%
c = b.mean() ** 2 / market.values.var()
C = stats.sem(b) ** 2 - market.values.var(ddof=1) / T
shanken = np.sqrt(stats.sem(b) ** 2 + c * C)
print(f"c = {c:.4f}, so {stats.sem(b):.3f} becomes {shanken:.3f}")

# %% [markdown]
# <!-- slide: Value and momentum are paid
# Carhart's model in two passes, in per cent a year:
# [table: two passes]
# -->
#
# The library does both passes and the correction, for any number of factors.

# %%
premia = {name: lib.fama_macbeth(R, french[f]) for name, f in models.items()}
carhart = premia["Carhart"].summary

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The library does both passes and the correction"):
    assert np.allclose(premia["CAPM"].summary["premium"], [a.mean(), b.mean()])
    assert np.allclose(premia["CAPM"].summary["plain_error"], [stats.sem(a), stats.sem(b)])
    assert np.isclose(premia["CAPM"].summary.loc["MktRF", "standard_error"], shanken)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
shown = pd.DataFrame({"Mean": french[four].mean(), "Premium": carhart["premium"]}, carhart.index)
shown["t"] = carhart["t"]
table(
    shown.rename({"constant": "No beta", "MktRF": "Market", "Mom": "Momentum"}),
    "Carhart's model in two passes: each factor's own mean and its estimated premium, in per cent "
    "a year, and the premium over Shanken's standard error.",
    formats=dict.fromkeys(shown, "{:.1f}"),
)
swelling = (carhart["standard_error"] / carhart["plain_error"]).max() - 1
say(f"""
    Value and momentum are paid, at about their own means. Market beta is not detectably paid, and
    the constant takes its place. The betas explain {premia["Carhart"].r2:.0%} of the variance of
    the 30 means, against {premia["CAPM"].r2:.0%} for the CAPM. Shanken's correction adds at most
    {swelling:.0%} to a standard error, because a squared *monthly* Sharpe ratio is small. It
    matters for annual data, and for factors that earn a large premium on a small variance.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "Value and momentum are paid, at about their own means. Market beta is not detectably paid"
):
    assert list(carhart["p"] < 0.05) == [True, False, False, True, True]
    distance = abs(carhart["premium"] - french.mean()) / carhart["standard_error"]
    assert distance[["HML", "Mom"]].max() < 1

# %% [markdown]
# The two passes are an easier trial than the GRS test, since they choose the premia that fit best.
# Portfolios sorted on a few characteristics are easy to fit, by almost anything correlated with
# the sorts ([Lewellen, Nagel and Shanken, 2010]). Even a factor that is pure noise can seem to be
# paid (exercise 15.3).
#
# [Lewellen, Nagel and Shanken, 2010]: <https://doi.org/10.1016/j.jfineco.2009.09.001> "A skeptical appraisal of asset pricing tests"

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("testing-shanken")

# %% [markdown]
# ## Do latent factors add anything?
#
# <!-- slide: Are RP-PCA's factors new, or old ones in disguise?
# Regress them on the old factors, on dates that neither has seen.
#
# If the alphas are zero, the old factors **span** them.
# -->
#
# In [chapter 8](08_risk_premium_pca.ipynb#Against-its-rivals) we found three factors by RP-PCA. Are
# they new, or Fama and French's in disguise? Put them on the left of [(15.1)], in place of the
# assets. This is a **spanning regression**. By [(15.2)], if their alphas are zero they add nothing to
# the best Sharpe ratio, and the old factors **span** them. No other assets are needed for that
# question ([Barillas and Shanken, 2017]).
#
# RP-PCA chose its weights for their high means, so on its training dates it would win by
# construction. We use chapter 8's weights, and its test dates.
#
# [(15.1)]: <#equation-15-1>
# [(15.2)]: <#equation-15-2>
# [Barillas and Shanken, 2017]: <https://doi.org/10.1093/rfs/hhw101> "Which alpha?"

# %%
train, test = slice("1949", "1982"), slice("2000", "2017")
W = lib.risk_premium_directions(R[train].values, 3, 100)
latent, known = R[test] @ W, french[test][models["Fama-French"]]
forward = lib.spanning_test(latent, known)
by_hand = grs(latent.values, known.values)
print(f"by hand {by_hand:.2f}, library {forward.grs.statistic:.2f}")

# %% [markdown]
# <!-- slide: The direction that Fama and French lack is momentum
# [figure]
# -->
#
# <!-- slide: Neither set makes the other redundant
# - Fama and French's factors do not span RP-PCA's.
# - Nor do Carhart's, though they match all three directions closely.
# - The reverse is rejected too, if only just.
#
# All of this is before trading costs.
# -->
#
# A latent factor has no identity of its own, since any
# [rotation](07_instrumented_pca.ipynb#What-can-be-identified) fits as well. So we read only what no
# rotation changes: the joint test, and the **canonical correlations**. The first of those is the
# highest correlation between any mix of one set and any mix of the other. The next is the highest
# among mixes uncorrelated with the first pair, and so on. They are the cosines of chapter 3's
# principal angles. We try Carhart's factors as well, and the question in reverse.

# %%
with_momentum = lib.spanning_test(latent, french[test][four])
backward = lib.spanning_test(known, latent)
print("canonical correlations:", forward.correlations.round(2))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
mix = latent @ lib.tangency_weights(R[train].values @ W)
mix *= 10 * year / mix.std()
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.3), width_ratios=[1, 1.4])
hedged = {}
for name, result, shift, style, hatch in [
    ("Fama-French", forward, -0.2, "C0-", ""),
    ("Carhart", with_momentum, 0.2, "C1--", "///"),
]:
    places = np.arange(1, 4) + shift
    left.bar(
        places, result.correlations, 0.38, color=style[:2], hatch=hatch, ec="white", label=name
    )
    (earned,), _, noise = regress(mix.to_frame(), french[test][models[name]])
    hedged[name] = earned, noise.std() / year
    right.plot(mix.index, np.cumsum(earned + noise) / 12, style, linewidth=1.4, label=name)
left.set(title="Canonical correlations", xticks=[1, 2, 3], xlabel="Pair", ylim=(0, 1.3))
left.set_yticks([0, 0.5, 1])
left.grid(False, axis="x")
left.legend(loc="upper center", ncols=2, columnspacing=0.8, handlelength=1.2)
right.set(title="The latent tangency portfolio, hedged", ylabel="Sum of returns, %")
right.legend(loc="lower right")
show(
    figure,
    "Left: two of the three canonical correlations with Fama and French's factors are above 0.9, "
    f"and the third is {forward.correlations[2]:.2f}. With Carhart's all three are above 0.9. "
    "Right: hedged of Fama and French's factors, the latent portfolio swings widely. Hedged of "
    "Carhart's, it climbs more steadily.",
    caption="The direction that Fama and French lack is momentum. On the right, the training "
    "dates' best latent mix, at 10% volatility, is hedged with betas from the dates shown. "
    "If it were spanned, these paths would have no trend.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The direction that Fama and French lack is momentum"):
    assert forward.correlations[1] > 0.9 > 0.2 > forward.correlations[2]
    assert with_momentum.correlations.min() > 0.9

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    - **Fama and French's factors do not span RP-PCA's** ($p = {forward.grs.p:.3f}$). The two sets
      share two directions, and the third is all but unrelated.
    - **Nor do Carhart's** ($p = {with_momentum.grs.p:.4f}$), though they match all three directions
      closely. A close hedge leaves little noise, so a smaller alpha stands out more clearly.
    - **The reverse is rejected too**, if only just ($p = {backward.grs.p:.3f}$). Fama and French's
      factors add something to RP-PCA's, so neither set makes the other redundant.

    All of this is before trading costs.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Fama and French's factors do not span RP-PCA's"):
    assert forward.grs.p < 0.05 and np.isclose(by_hand, forward.grs.statistic)
with claim("A close hedge leaves little noise, so a smaller alpha stands out more clearly"):
    assert (
        with_momentum.grs.p < forward.grs.p
        and hedged["Carhart"][1] < 0.6 * hedged["Fama-French"][1]
    )
    assert 0 < hedged["Carhart"][0] < hedged["Fama-French"][0]
with claim("The reverse is rejected too, if only just"):
    assert 0.025 < backward.grs.p < 0.05

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("testing-spanning-leak")


# %% [markdown]
# ## How many factors?
#
# <!-- slide: Charge a price for each factor
# Another component always lowers the error $s_K^2$. So Bai and Ng minimise
# [equation: (15.6)]
# The price is more than a component of noise can save, and less than a true factor does.
# -->
#
# Another principal component always lowers the error, so the error alone cannot tell us when to
# stop. [Bai and Ng (2002)] charge a price for each one. Standardise the returns, let $s_K^2$ be the
# mean squared residual after $K$ components, and choose the $K$ with the lowest **information
# criterion**
#
# <span id="equation-15-6"></span>$$\log s_K^2 + K\, \frac{N + T}{NT} \log \min(N, T). \tag{15.6}$$
#
# The price is set between two sizes. A true factor removes a fixed share of the variance, however
# large the sample. A component of noise removes at most about $2 (1/N + 1/T)$ of it, as the
# [Marchenko-Pastur edge](03_pca_in_markets.ipynb#How-many-factors?) shows. The logarithm lifts the
# price above that, and still lets it fall to zero as $N$ and $T$ both grow.
#
# [Bai and Ng (2002)]: <https://doi.org/10.1111/1468-0262.00273> "Determining the number of factors in approximate factor models"


# %%
def criterion(R, most=8):
    (T, N), squares = R.shape, np.linalg.svdvals(stats.zscore(R)) ** 2
    left = [squares[K:].sum() / (N * T) for K in range(most + 1)]
    return np.log(left) + np.arange(most + 1) * (N + T) / (N * T) * np.log(min(N, T))


# %% [markdown]
# The library calls this IC2, and adds their two other prices, IC1 and IC3. (These are no relation
# of chapter 10's information coefficient.) We try a simulation with three factors, and the data.

# %%
three = rng.standard_normal((240, 3)) @ rng.normal(0, 0.5, (3, 100))
three += rng.standard_normal((240, 100))
counts = {"Simulation": lib.bai_ng(three), "French portfolios": lib.bai_ng(R)}
for name, count in counts.items():
    print(f"{name}:\n  {count.verdict()}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(7.2, 3.1))
for ax, (name, count), data in zip(axes, counts.items(), [three, R.values], strict=True):
    squares = np.linalg.svdvals(stats.zscore(data)) ** 2
    ax.plot(np.log(1 - np.cumsum([0, *squares[:8]]) / data.size), "C7s:", label="error alone")
    ax.plot(count.summary["IC2"], "o-", label="with the price")
    ax.set(title=f"{name}: $N$ = {data.shape[1]}", xlabel="Factors $K$")
axes[0].set_ylabel("Criterion")
axes[0].legend()
show(
    figure,
    "Left: in the simulation the error keeps falling, but the criterion turns up after three "
    "factors. Right: on the French portfolios both are still falling at eight.",
    caption="With three strong factors over independent noise, the criterion has a sharp minimum. "
    "On the French portfolios it has none in this range.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("With three strong factors over independent noise, the criterion has a sharp minimum"):
    assert set(counts["Simulation"].chosen.values()) == {3}
with claim("On the French portfolios it has none in this range"):
    assert np.allclose(criterion(R.values), counts["French portfolios"].summary["IC2"])
    assert set(counts["French portfolios"].chosen.values()) == {8}
with claim("Allow fifteen, and the criteria take fifteen"):
    assert set(lib.bai_ng(R, 15).chosen.values()) == {15}


# %% [markdown]
# <!-- slide: A choice at the limit means that the rule has failed
# [last figure]
# On the French portfolios it is still falling, so choose $K$ on validation dates.
# -->
#
# Do not report that the portfolios have eight factors. Allow fifteen, and the criteria take
# fifteen. The theory needs a large $N$ and residuals that are nearly uncorrelated, and we have 30
# portfolios that hold many of the same stocks. A choice at the limit of the search means that the
# rule has failed, and that $K$ is better chosen on validation dates.
#
# ## Two questions for IPCA
#
# IPCA's loadings move, so no one regression gives an alpha, and no simple formula gives a null
# distribution. [Kelly, Pruitt and Su (2019)] build their null markets from the data. We try their two
# tests where we know the answers: a market with three paid factors and no alpha, in which the
# fourth characteristic, `z4`, has no part.
#
# [Kelly, Pruitt and Su (2019)]: <https://doi.org/10.1016/j.jfineco.2019.05.001> "Characteristics are covariances: a unified model of risk and return"


# %%
def true_loadings(z):
    return np.column_stack([1 + z[:, 0] / 2, z[:, 1], z[:, 2]])


risks = {"volatilities": (0.045, 0.04, 0.03), "premia": (0.006,) * 3, "noise": 0.08}
shape = {"stocks": 100, "dates": 360, "characteristics": 4, "frequency": "monthly"}
panel = lib.simulate_market(**shape, **risks, loadings=true_loadings, seed=15).panel

# %% [markdown]
# ### Does this characteristic matter?
#
# <!-- slide: To test a characteristic, bootstrap a market without it
# 1. Fit IPCA, and measure that characteristic's row of $\Gamma$.
# 2. Set the row to zero, and add back the residuals, each month's times one random number.
# 3. Refit, and count how often the row comes out larger.
# -->
#
# If it does not, its row of $\Gamma$ is zero. The statistic is that row's sum of squares, which is
# the same for every rotation that keeps $\Gamma'\Gamma = I$. For a null market, we take the fit
# without the characteristic and add back the residuals, multiplying each month's by one random
# number of mean 0 and variance 1. This is the **wild bootstrap**. Stocks that moved together still
# do, and a stormy month stays stormy. Then we fit again.

# %%
ipca = lib.IPCA(3).fit(panel)
noise = panel.returns - lib.reconstruct(ipca, panel)
loadings = ipca.loadings(replace(panel, z=panel.z * [1, 1, 1, 0]))  # without z4
if_null = lib.combine(panel, loadings, ipca.factors(panel))


# %%
def one_draw():
    wild = rng.standard_t(5, len(panel.dates)) * np.sqrt(3 / 5)  # variance 1
    null_market = replace(panel, returns=if_null + wild[panel.day] * noise)
    return np.sum(lib.IPCA(3).fit(null_market).gamma[3] ** 2)


larger = sum(one_draw() >= np.sum(ipca.gamma[3] ** 2) for _ in range(19))
print(f"{larger} of 19 null markets give z4 a larger row than the data does")

# %% [markdown]
# <!-- slide: The wild bootstrap gets both answers right
# In this market `z1` moves the loadings, and `z4` does not.
# [result: z4]
# -->
#
# Under the null the data is one more draw, equally likely to take any rank. So the $p$-value is one
# plus that count, over one plus the number of draws. IPCA needs only each month's $Z'Z$ and $Z'r$,
# and the library redraws those in place of every stock's return, which is far faster. Its default
# is 1,000 draws; 100 will do here.

# %%
rows = {z: lib.ipca_characteristic_test(ipca, panel, z, draws) for z in ("z1", "z4")}

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    The test finds that `z1` moves the loadings ($p = {rows["z1"].p:.3f}$), and sees no sign that
    `z4` does ($p = {rows["z4"].p:.2f}$).

    Both answers are right, and the first $p$-value is the smallest that so few draws can give. The
    test asks what a characteristic adds *given the others*, so each of two near copies can fail it
    though the pair matters.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the first $p$-value is the smallest that so few draws can give"):
    assert rows["z1"].p == 1 / (draws + 1)
with claim("Both answers are right"):
    assert rows["z1"].p < 0.05 < rows["z4"].p
    assert np.isclose(rows["z4"].statistic, np.sum(ipca.gamma[3] ** 2), rtol=1e-3)

# %% [markdown]
# ### Is there an alpha?
#
# <!-- slide: What will the test say, with too few factors?
# Let characteristics earn a return directly, and test $\Gamma_\alpha = 0$:
# [equation: (15.7)]
# This market has three paid factors, and no alpha.
# -->
#
# In IPCA a characteristic can earn a return only by signalling a loading. To test that, we give it
# a second way, an intercept:
#
# <span id="equation-15-7"></span>$$r_{i,t} = z_{i,t-1}' \Gamma_\alpha + z_{i,t-1}' \Gamma f_t + \varepsilon_{i,t}. \tag{15.7}$$
#
# The vector $\Gamma_\alpha$ is the loading on a factor that always equals 1. Any part of it that
# lies along the columns of $\Gamma$ could just as well be a shift in the factors' means, so we keep
# it orthogonal to them: risk gets the first claim. The statistic is $\Gamma_\alpha'\Gamma_\alpha$,
# and the bootstrap is the same, with $\Gamma_\alpha$ set to zero.
#
# The library fits [(15.7)] by alternating least squares. When $Z'Z$ changes little, as here, the
# answer is close to something that we know: chapter 8's projection error, for the managed
# portfolios.
#
# [(15.7)]: <#equation-15-7>

# %%
gamma, mean = lib.IPCA(2).fit(panel).gamma, 1200 * panel.managed.mean(axis=0)
missed = np.linalg.norm(mean - gamma @ gamma.T @ mean)
intercepts = {K: lib.ipca_intercept_test(lib.IPCA(K), panel, draws) for K in (1, 2, 3)}
length = 1200 * np.sqrt(intercepts[2].statistic)
print(f"with two factors: by hand {missed:.1f}% a year, library {length:.1f}%")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the answer is close to something that we know"):
    assert abs(missed / length - 1) < 0.15

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, axes = plt.subplots(1, 3, figsize=(7.5, 2.9), sharex=True)
top = 1.1 * 1200 * np.sqrt(max(max(*t.draws, t.statistic) for t in intercepts.values()))
for ax, (K, result) in zip(axes, intercepts.items(), strict=True):
    ax.hist(1200 * np.sqrt(result.draws), np.linspace(0, top, 40), color="C5", label="null markets")
    ax.axvline(1200 * np.sqrt(result.statistic), color="C1", linestyle="--", label="the data")
    ax.set(title=f"$K$ = {K}: $p$ = {result.p:.3f}", xlim=(0, top), yticks=[])
figure.supxlabel(r"Length of $\Gamma_\alpha$, % a year")
axes[-1].legend(loc="upper right")
show(
    figure,
    "Three histograms of bootstrap draws, each with a line for the data. With one and two factors "
    "the line is far in the right tail. With three it lies among the draws, and p is "
    f"{intercepts[3].p:.2f}.",
    caption="This market has no alpha, yet with too few factors the test finds one. The premium of "
    "a missing factor has nowhere else to go.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("with too few factors the test finds one"):
    assert max(intercepts[1].p, intercepts[2].p) < 0.05 < intercepts[3].p

# %% [markdown]
# <!-- slide: A missing factor shows up as an alpha
# [last figure]
# An alpha is always relative to a model.
# -->
#
# The test is not at fault: the smaller models are false. An alpha is always relative to a model,
# and a rejection cannot say whether the market is mispriced or a factor is missing. On US stocks
# Kelly, Pruitt and Su likewise find an intercept with few factors, and none with enough.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("testing-missing-factor")


# %% [markdown]
# ## Does one model beat another?
#
# When every model is false, the useful question is which is better. Let us freeze each model's
# betas on the training dates, and add up its squared errors in each test month.


# %%
def squared_errors(factors):
    betas = regress(R[train], french[train][factors])[1]
    return ((R[test] - french[test][factors].values @ betas) ** 2).sum(axis=1)


errors = {name: squared_errors(factors) for name, factors in models.items()}
squared_returns = (R[test] ** 2).sum(axis=1)

# %% [markdown]
# <!-- slide: To compare two models, pair them by date
# [figure]
# Test the mean difference (Diebold and Mariano). Overlapping intervals do not show a tie.
# -->
#
# Each model's total $R^2$ is uncertain, because it depends on which months we happened to see. But
# both models saw the *same* months, and a hard month is hard for both. So we take the difference in
# errors month by month, and test its mean with a HAC standard error. That is the test of **Diebold
# and Mariano** ([1995]).
#
# [1995]: <https://doi.org/10.1080/07350015.1995.10524599> "Comparing predictive accuracy"

# %%
gain = lib.hac_mean(errors["Fama-French"] - errors["Carhart"])
paired = lib.compare_errors(errors["Carhart"], errors["Fama-French"], squared_returns)
print(f"by hand t = {gain.t:.2f}, library {paired.statistic:.2f}")

# %% [markdown]
# The library also gives an interval for the difference in $R^2$. It resamples blocks of months by
# the stationary bootstrap, always the same blocks for both models.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2))
left.loglog(errors["Fama-French"] / 144, errors["Carhart"] / 144, ".", markersize=4)
left.axline((100, 100), (1000, 1000), color="0.5", linewidth=1)
left.set(title="Each month's squared errors", xlabel="Fama-French", ylabel="Carhart")
alone = [
    lib.compare_errors(errors[name], squared_returns, squared_returns)  # against explaining nothing
    for name in ("Fama-French", "Carhart")
]
for place, (one, colour) in enumerate(zip([*alone, paired], ["C0", "C0", "C1"], strict=True)):
    start = paired.second * (one is paired)
    low, middle, high = 100 * (start + np.array([one.low, one.difference, one.high]))
    right.errorbar(middle, place, xerr=[[middle - low], [high - middle]], fmt="o", color=colour)
right.axvline(100 * paired.second, color="0.5", linewidth=1, linestyle="--")
right.set_yticks(range(3), ["Fama-French\nalone", "Carhart\nalone", "Carhart's\nlead"])
right.set(title="95% intervals", xlabel="Total $R^2$, %", ylim=(2.5, -0.5))
show(
    figure,
    "Left: the two models' monthly errors rise together along the diagonal, with Carhart's often "
    "below it. Right: the intervals for their two R² overlap widely, while that for the "
    "difference is much narrower and excludes no change.",
    caption="Pairing cancels the luck that the models share. The lowest interval is for the "
    "difference, measured from the dashed line. Overlapping intervals do not show a tie.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Pairing cancels the luck that the models share"):
    assert np.isclose(gain.t, paired.statistic) and alone[1].low < alone[0].first < alone[1].first
    assert paired.high - paired.low < 0.4 * (alone[1].high - alone[1].low)


# %% [markdown]
# <!-- slide: Fit is soon settled, and Sharpe ratios are not
# [result: beats]
# -->
#
# Sharpe ratios can be paired too. [Ledoit and Wolf (2008)] do so with a HAC standard error that also
# allows for having estimated the two volatilities. We hold each model's tangency portfolio from the
# training dates.
#
# [Ledoit and Wolf (2008)]: <https://doi.org/10.1016/j.jempfin.2008.03.002> "Robust performance hypothesis testing with the Sharpe ratio"


# %%
def tangency(factors):
    return french[test][factors] @ lib.tangency_weights(french[train][factors].values)


investments = lib.compare_sharpe_ratios(tangency(four), tangency(four[:3]), 12)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    - {paired.verdict("Carhart's model", "Fama and French's model", "total $R^2$")}
    - {investments.verdict("Carhart's model", "Fama and French's model")}

    The same {paired.dates} months settle which model describes risk better, and leave open which is
    the better investment. Covariances are measured far more precisely than means.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "settle which model describes risk better, and leave open which is the better investment"
):
    assert paired.winner == 1 and investments.winner == 0

# %% [markdown]
# For a panel of stocks, `lib.compare_fits` takes two models' fitted values or forecasts (exercise
# 15.4), and `lib.with_holm` allows for making several comparisons. Use dates that neither model has
# seen, since on training dates the larger model wins by construction. And remember that the test
# compares two *fits*: a network trained from another seed is another fit.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("testing-paired-error")

# %% [markdown]
# ## Do the tests keep their promise?
#
# <!-- slide: A 5% test should reject one true null in twenty
# [figure]
# -->
#
# <!-- slide: Not rejected is a long way from true
# How often each test finds a planted effect:
# [table: Power | Calm | Stormy]
# -->
#
# A 5% test promises to reject a true null in one market in twenty. Most of ours promise it only for
# large samples, and some only for well-behaved noise, so we check, as in
# [chapter 11](11_known_truth.ipynb#Testing-the-test). Each market has 240 months and two factors,
# with 30 portfolios, or 100 stocks for IPCA. A **calm** one has constant volatility. In a
# **stormy** one, all shocks share a volatility that wanders, and is about five times as high in the
# worst months as in the best. The results are recorded, and `latentbook record rejections` makes
# them again.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
TESTS = {
    "grs": "GRS",
    "fama_macbeth": "Fama-MacBeth, Shanken",
    "spanning": "Spanning",
    "bai_ng": "Bai-Ng: too many",
    "ipca_intercept": "IPCA intercept",
    "ipca_characteristic": "IPCA characteristic",
    "ipca_characteristic_shuffled": "the same, shuffled",
    "diebold_mariano": "Diebold-Mariano",
    "r2_bootstrap": "Bootstrap of $R^2$",
    "sharpe": "Sharpe ratios",
}
recorded = lib.recorded("rejections").to_pandas().set_index(["planted", "test", "stormy"])
recorded = recorded.sort_index()
size, power = (
    recorded.loc[planted, "rejected"].unstack().loc[list(TESTS)] for planted in (False, True)
)
markets = recorded.loc[False, "markets"].unstack().loc[list(TESTS)]
figure, ax = plt.subplots(figsize=(7, 4.4))
for stormy, name, style, shift in [(False, "calm", "o", -0.16), (True, "stormy", "D", 0.16)]:
    margin = 196 * np.sqrt(size[stormy] * (1 - size[stormy]) / markets[stormy])
    places = np.arange(len(TESTS)) + shift
    ax.errorbar(100 * size[stormy], places, xerr=margin, fmt=style, linewidth=1.2, label=name)
ax.axvline(5, color="C6", linestyle="--", linewidth=1, label="the promised 5%")
ax.set_yticks(range(len(TESTS)), TESTS.values())
ax.set(xlabel="Null markets rejected, %", ylim=(len(TESTS) - 0.4, -0.6))
ax.legend(loc="upper right")
show(
    figure,
    "The share of null markets that each test rejects, calm and then stormy. "
    + " ".join(
        f"{TESTS[name].replace('$', '')}: {a:.1%} and {b:.1%}." for name, (a, b) in size.iterrows()
    ),
    caption=f"Each test's size, with a 95% interval, on {markets.max().max():,} null markets of "
    f"each kind ({markets.min().min()} for IPCA, with 40 draws each). Bai and Ng's criterion is "
    "not a 5% test: it aims never to take too many factors.",
    name="sizes_of_tests",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
honest, shuffled = (
    size.drop(["bai_ng", "ipca_characteristic_shuffled"]),
    size.loc["ipca_characteristic_shuffled"],
)
say(f"""
    As the library runs them, the eight 5% tests reject in {honest.min().min():.1%} to
    {honest.max().max():.1%} of the markets. The bootstrap interval for $R^2$ is a little too narrow,
    so the library's verdicts claim a win only when Diebold and Mariano's test agrees. Remember that
    these markets are kind in one way: their factors are strong, and we fitted the right number.

    The shuffled bootstrap is the warning. Kelly, Pruitt and Su give each month the residuals of a
    *random* month, which parts large residuals from the large factors that came with them. The
    draws then vary too little, and in stormy markets an irrelevant characteristic is found to matter
    {shuffled[True]:.0%} of the time. So the library leaves each month its own residuals, unless you
    ask for `shuffle=True`.

    A test that never rejected would be safe and useless. So we also plant an effect, and count how
    often it is found.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the eight 5% tests reject in"):
    assert honest.max().max() < 0.07 and len(honest) == 8
with claim("The bootstrap interval for $R^2$ is a little too narrow"):
    assert size.loc["r2_bootstrap"].min() > 0.06
with claim("The shuffled bootstrap is the warning"):
    assert shuffled[True] > 0.09

# %% jupyter={"source_hidden": true} tags=["remove-input"]
PLANTED = {
    "grs": "alphas of 1.2% a year",
    "fama_macbeth": "a premium of 4.8% a year",
    "spanning": "a new factor with that premium",
    "bai_ng": "a third factor",
    "ipca_intercept": "an alpha of 3% a year times $z$",
    "ipca_characteristic": "a loading of $z / 10$",
    "diebold_mariano": "errors in betas 10% larger",
    "sharpe": "a Sharpe ratio 0.28 higher",
}
found = power.loc[list(PLANTED)].rename(columns={False: "Calm", True: "Stormy"})
found["Planted"] = PLANTED
table(
    found.rename(TESTS | {"bai_ng": "Bai-Ng", "fama_macbeth": "Fama-MacBeth"}).rename_axis(
        index=None, columns=None
    ),
    f"Power, on {markets.max().max() // 5} markets of each kind ({markets.min().min() // 5} for "
    "IPCA). The effects differ, so the rows do not rank the tests.",
    formats=dict.fromkeys(["Calm", "Stormy"], "{:.0%}"),
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("more than value has earned, is missed about half the time"):
    assert 0.35 < power.loc["fama_macbeth"].mean() < 0.65 and french["HML"].mean() < 4.8

# %% [markdown]
# A premium of 4.8% a year, more than value has earned, is missed about half the time in twenty
# years of data. "Not rejected" is a long way from "true".
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - If you doubt a test's formula, build its null market.
# - Factors explain means if no asset raises their best Sharpe ratio.
# - A missing factor shows up as an alpha.
# - Pair models by date. Differences in means take decades to settle.
# -->
#
# - A test compares a measure of the misses with what a null market would give. If you doubt its
#   formula, build that market.
# - Traded factors explain mean returns if no asset can raise their best Sharpe ratio. The GRS test
#   asks just that, and on the French portfolios it rejects the CAPM, Fama-French and Carhart.
# - Two passes estimate what a beta earns, and Shanken's correction allows for estimated betas. A
#   spanning regression asks whether new factors add anything: run it both ways, on later dates.
# - Bai and Ng's criteria count strong factors among many assets. IPCA's bootstrap tests a
#   characteristic or an intercept, and a missing factor shows up as an alpha.
# - To compare two models, pair them by date. Differences in fit are soon settled, and differences
#   in means take decades.
# - [Chapter 16](16_the_papers_study.ipynb) puts these tools to work on the full study of Gu, Kelly
#   and Xiu.
#
# ## Exercises
#
# ### Exercise 15.1: why an exact test?
#
# In a large sample, $T (\mathrm{SR}^2 - \mathrm{SR}_f^2) / (1 + \mathrm{SR}_f^2)$ has the $\chi^2$
# distribution with $N$ degrees of freedom. How often does that version reject a true CAPM at 5%,
# given five years of our 30 portfolios? How often does the GRS test?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `grs(twin(60), market.values[:60])` is one draw of [(15.3)]. The two statistics differ only by a
# constant, so 1,000 draws serve for both. `stats.f.sf` and `stats.chi2.sf` give $p$-values.
#
# </details>
#
# [(15.3)]: <#equation-15-3>

# %% tags=["answer"]
large_sample = ...  # the fraction of 1,000 null markets that the χ² test rejects
exact = ...  # and that the GRS test rejects


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("15.1", "large_sample", "exact")
def expected():
    spare, critical = 60 - N - 1, stats.chi2.isf(0.05, N)
    right = stats.f.sf(critical * spare / (60 * N), N, spare)
    mistakes = {
        "You have set the GRS statistic itself against $\\chi^2$. Rescale it.": 0,
        "That is the share that it accepts.": 1 - right,
    }
    yield Answer(right, mistakes, within=0.05)
    mistakes = {
        "The $F$ distribution has $N$ and $60 - N - 1$ degrees of freedom.": stats.f.sf(
            stats.f.isf(0.05, N, T - N - 1), N, spare
        )
    }
    yield Answer(0.05, mistakes, within=0.03)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 15.1
statistics = np.array([grs(twin(60), market.values[:60]) for _ in range(1000)])
spare = 60 - N - 1
exact = np.mean(stats.f.sf(statistics, N, spare) < 0.05)
large_sample = np.mean(stats.chi2.sf(statistics * 60 * N / spare, N) < 0.05)
print(f"rejections: large-sample {large_sample:.0%}, GRS {exact:.0%}")
with claim("The large-sample test rejects a true model most of the time"):
    assert large_sample > 0.6 and abs(exact - 0.05) < 0.025 and N * (N + 1) // 2 == 465

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 15.1</b>: what it shows</summary>
#
# The large-sample test rejects a true model most of the time. Sixty months must estimate 465
# variances and covariances, and the best portfolio loads on whichever mix happened to look calm.
# "Large" means that $T$ is many times $N$. Once $T \le N + K$ some mix has no sample variance at
# all, and neither test exists.
#
# </details>

# %% [markdown]
# ### Exercise 15.2: pass by being vague
#
# Add independent noise to each portfolio, with mean zero and a monthly standard deviation of 40%,
# as if it were a very wild stock. The true alphas are unchanged. Over 100 tries, how often is the
# CAPM rejected now?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Mind the units: `R` is 1,200 times the monthly return, so 40% a month is a standard deviation of
# 480. `lib.grs_test(noisy, market).p` is the $p$-value.
#
# </details>

# %% tags=["answer"]
rejected = ...  # the fraction of the tries with p under 0.05


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("15.2", "rejected")
def expected():
    def power(noise):
        covariance = np.cov(residuals.T) + noise**2 * np.eye(N)
        shift = T * alpha @ np.linalg.solve(covariance, alpha)
        return stats.ncf.sf(stats.f.isf(0.05, *capm.degrees), *capm.degrees, shift)

    mistakes = {"Your noise is too small. In the units of `R`, 40% a month is 480.": power(40)}
    yield Answer(power(480), mistakes, within=0.13)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 15.2
noisy = (R.values + rng.normal(0, 40 * 12, R.shape) for _ in range(100))
p_values = stats.f.sf([grs(each, market.values) for each in noisy], *capm.degrees)
rejected = np.mean(p_values < 0.05)
print(f"rejected in {rejected:.0%} of the tries")
with claim("it now usually passes"):
    assert rejected < 0.4

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 15.2</b>: what it shows</summary>
#
# The model is as false as ever, and it now usually passes. By [(15.2)] the test weighs alphas against
# residual risk, so noise is a false model's friend. That is one reason to test on portfolios, which
# diversify the noise away, and to report the alphas with their intervals.
#
# </details>
#
# [(15.2)]: <#equation-15-2>

# %% [markdown]
# ### Exercise 15.3: a useless factor
#
# Give `lib.fama_macbeth` one factor of pure noise, unrelated to any return. Over 100 tries, how
# often is its premium significant at 5%, by the plain standard error and by Shanken's?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The last row of `lib.fama_macbeth(R, noise).summary` is the factor's. It has `premium`,
# `plain_error`, and a `p` that uses Shanken's standard error.
#
# </details>

# %% tags=["answer"]
plain = ...  # the fraction of the tries that are significant by the plain error
corrected = ...  # and by Shanken's


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("15.3", "plain", "corrected")
def expected():
    noise = np.random.default_rng(0).standard_normal((T, 2000))
    noise -= noise.mean(axis=0)
    betas = noise.T @ R.values / T
    betas -= betas.mean(axis=1, keepdims=True)
    slopes = R.values @ betas.T / np.sum(betas**2, axis=1)
    premium, variance = slopes.mean(axis=0), stats.sem(slopes) ** 2
    mistakes = {"That is the constant's row. The factor's is the last.": 1}
    for error in variance, variance + premium**2 * (variance - 1 / T):
        yield Answer(np.mean(premium**2 > 1.96**2 * error), mistakes, within=0.15)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 15.3
useless = pd.DataFrame(
    lib.fama_macbeth(R, rng.standard_normal(T)).summary.iloc[-1] for _ in range(100)
)
plain = np.mean(abs(useless["premium"]) > 1.96 * useless["plain_error"])
corrected = np.mean(useless["p"] < 0.05)
print(f"significant: plain {plain:.0%}, Shanken's {corrected:.0%}")
with claim("Far more often than 5%, by either"):
    assert min(plain, corrected) > 0.12

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 15.3</b>: what it shows</summary>
#
# Far more often than 5%, by either ([Kan and Zhang, 1999]). The true betas are all zero, so the
# estimated ones are noise. The second pass stretches that noise to fit means that really do differ,
# and those differences recur month after month, which the standard error takes for precision.
# Shanken's formula assumes true betas that vary. Check that the first pass finds some before you
# read the second.
#
# </details>
#
# [Kan and Zhang, 1999]: <https://doi.org/10.1111/0022-1082.00102> "Two-pass tests of asset pricing models with useless factors"

# %% [markdown]
# ### Exercise 15.4: significantly flattered
#
# Fit IPCA with three and with four factors to the first 240 months of `panel`, which has three.
# Compare them on the rest with `lib.compare_fits`, first by `lib.reconstruct` and then by
# `lib.reconstruct_held_out`. Which verdict do you believe?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Score on `later = panel[240:]`. `lib.compare_fits(later, first, second)` takes two arrays of
# fitted values, and `lib.reconstruct_held_out` needs the model's loadings as its third argument.
#
# </details>

# %% tags=["answer"]
total = ...  # the comparison of K = 4 with K = 3, by `lib.reconstruct`
held_out = ...  # and by `lib.reconstruct_held_out`


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("15.4", "total", "held_out")
def expected():
    fits = [lib.IPCA(K).fit(panel[:240]) for K in (3, 4)]
    for score in lib.total_r2, lib.held_out_r2:
        right, seen, other = (
            sorted(measure(fit, dates) for fit in fits)
            for measure, dates in [
                (score, panel[240:]),
                (score, panel[:240]),
                (lib.total_r2, panel),
            ]
        )
        mistakes = {
            "You have scored the training months.": seen,
            "You have scored every month.": other,
        }
        yield Answer(right, mistakes, probe=lambda pair: sorted([pair.first, pair.second]))


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 15.4
later = panel[240:]
pair = [lib.IPCA(K).fit(panel[:240]) for K in (4, 3)]
total = lib.compare_fits(later, *(lib.reconstruct(m, later) for m in pair))
held = [lib.reconstruct_held_out(m, later, m.loadings(later)) for m in pair]
held_out = lib.compare_fits(later, *held)
say(total.verdict("K = 4", "K = 3", "total $R^2$"))
say(held_out.verdict("K = 4", "K = 3", "held-out $R^2$"))
with claim("a fourth lowers the error in nearly every month"):
    assert (total.winner, held_out.winner) == (1, -1)

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 15.4</b>: what it shows</summary>
#
# Both are true, and only the second is of use. Even on new dates the factors are fitted to the
# returns that they explain, so a fourth lowers the error in nearly every month. A paired test
# finds so steady a gain with ease. It can tell you that a difference is not luck, and not that you
# chose the right score.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(15)
