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
# # Risk-premium PCA
#
# <!-- slide: Today
# - PCA throws away the means, which asset pricing sets out to explain.
# - Risk-premium PCA puts them back, with one weight.
# - That finds weak factors if they are paid, and noise if not.
# - We race it against fairly tuned rivals.
# -->
#
# **Objectives.** After this chapter you can
#
# - measure a factor model by its pricing errors and its best Sharpe ratio, as well as by variance;
# - derive risk-premium PCA as an eigenvalue problem, with PCA as a special case;
# - explain when it finds a weak factor that PCA misses, and when it only fits noise;
# - choose its weight on validation dates, and judge the result on test dates.
#
# **Prerequisites.** [Chapter 3](03_pca_in_markets.ipynb), and the
# [three stretches](06_panels.ipynb#Fix-the-calendar-first) of chapter 6. The last section uses
# [chapter 7](07_instrumented_pca.ipynb#One-interface-for-every-model).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lib
from lib import check, claim, explore, quiz, review, say, show, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
n_factors = 3  # for the French portfolios; try 5
weak_premium = 0.3  # the mean of the simulated weak factor; try 0.05

# %% [markdown]
# ## Is the biggest risk the best paid?
#
# <!-- slide: Is the biggest risk the best paid?
# Take the eigenportfolios of the 30 French portfolios. The first has most of the variance.
#
# Does it have the best **Sharpe ratio**: mean excess return over standard deviation?
# -->
#
# PCA begins by subtracting the mean return, which is the one thing that asset pricing sets out to
# explain. Does that lose anything? We go back to the 30 French portfolios of chapter 3, with
# monthly excess returns in per cent. As we shall be making choices, we first fix the calendar:
# about half for training, and a quarter each for validation and test.

# %%
french = 100 * lib.french_portfolios()
portfolios = french.drop(columns=["MktRF", "SMB", "HML", "Mom", "RF"])
excess = portfolios.sub(french["RF"], axis=0)
years = [slice("1949", "1982"), slice("1983", "1999"), slice("2000", "2017")]
train, valid, test = (excess.loc[span].to_numpy() for span in years)

# %% [markdown]
# An investor judges a portfolio by its **Sharpe ratio**, the mean excess return over the standard
# deviation. We quote it for a year, which is $\sqrt{12}$ times the monthly figure. Uncorrelated
# portfolios combine by Pythagoras: the best mix has a squared Sharpe ratio equal to the sum of
# theirs (exercise 8.1). So we can share out the reward among the eigenportfolios, just as we share
# out the variance.

# %%
variances, directions = np.linalg.eigh(np.cov(train.T))
variances, directions = variances[::-1], directions[:, ::-1]  # largest first
rewards = 12 * (train @ directions).mean(axis=0) ** 2 / variances

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2))
places, luck = np.arange(1, 31), 12 * 1.96**2 / len(train)
left.bar(places, 100 * variances / variances.sum())
left.set(title="Share of variance, %", xlabel="Eigenportfolio")
right.bar(places, rewards, color="C1")
right.axhline(luck, color="C6", linestyle="--", linewidth=1, label="the reach of luck")
right.set(title="Squared Sharpe ratio", xlabel="Eigenportfolio")
right.margins(y=0.2)
right.legend(loc="upper right")
richest = rewards.argmax()
show(
    figure,
    f"Left: the first of 30 eigenportfolios has {variances[0] / variances.sum():.0%} of the "
    "variance, and the rest very little. Right: squared Sharpe ratios are spread widely, and the "
    f"largest belongs to number {richest + 1}.",
    caption="Variance and reward live in different places. On the training dates the best-paid "
    f"eigenportfolio is number {richest + 1}, with {variances[richest] / variances.sum():.1%} of "
    "the variance. A portfolio with no true reward passes the dashed line 1 time in 20.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Variance and reward live in different places"):
    assert richest >= 3 and rewards[richest] > 3 * luck


# %% [markdown]
# <!-- slide: Variance and reward live in different places
# [last figure]
# A scree plot would throw the best-paid portfolio away.
# -->
#
# A scree plot would throw that portfolio away. Some of the small bars on the right are luck, so
# ranking by Sharpe ratio alone would be reckless. We want a method that weighs both measures.
#
# ## Pricing errors
#
# <!-- slide: Mean returns are evidence about the loadings
# If only factor risk is paid, means lie in the space of $B$. What is left over is the **pricing
# error**:
# [equation: (8.1)]
# -->
#
# Suppose that $r_t = B f_t + \varepsilon_t$, with no intercept and noise of mean zero. Then mean
# returns are $B\mu$, where $\mu$ holds the factors' means, their **risk premia**. An asset earns a
# reward only by bearing factor risk. This is the arbitrage pricing theory of [Ross (1976)], in its
# exact form, and it says that *mean returns lie in the space of the loadings*. The means are
# evidence about $B$, and PCA discards it.
#
# Take weights $W$ with $W'W = I$, and the factors $f_t = W' r_t$. Their estimated premia are
# $W'\bar r$, and the part of the mean returns that they fail to explain is the vector of **pricing
# errors**,
#
# <span id="equation-8-1"></span>$$\alpha = \bar r - B\, W' \bar r. \tag{8.1}$$
#
# <!-- slide: Two ways to measure a pricing error
# - **Projection error**: take $B = W$, and measure the distance from $\bar r$ to the space of the
#   weights.
# - **Time-series alpha**: take regression betas, and read the intercept.
#
# For PCA they agree. For other weights they need not.
# -->
#
# Which loadings $B$? There are two answers, and we shall need both.
#
# - As in chapter 2, the weights can serve as the loadings. With $B = W$, what remains of $\bar r$
#   is its distance from the space of $W$. We call it the **projection error**, $\alpha_W$.
# - Or we measure each asset's betas, by regressing its returns on the factors and a constant. The
#   intercept is then its **time-series alpha**: what it earns once the factors are hedged away.
#   This is the usual meaning in finance, and it applies to any traded factors.
#
# [Ross (1976)]: <https://doi.org/10.1016/0022-0531%2876%2990046-6> "The arbitrage theory of capital asset pricing"


# %%
def projection_error(R, W):
    """The root mean square of r̄ − WW′r̄, in per cent a year."""
    mean = R.mean(axis=0)
    return 12 * np.sqrt(np.mean((mean - W @ W.T @ mean) ** 2))


def alphas(R, F):
    """Each asset's intercept on the factors F, in per cent a year."""
    return 12 * np.linalg.lstsq(np.column_stack([np.ones(len(F)), F]), R)[0][0]


def alpha_size(R, F):
    return np.sqrt(np.mean(alphas(R, F) ** 2))


# %% [markdown]
# For PCA the two agree on the training dates, because the betas on a principal component are its
# own weights. For other weights they need not.

# %%
W = directions[:, :3]
print(f"projection error {projection_error(train, W):.2f}% a year")
print(f"time-series alphas {alpha_size(train, train @ W):.2f}% a year")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("For PCA the two agree on the training dates"):
    assert np.isclose(projection_error(train, W), alpha_size(train, train @ W))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("rppca-alpha")


# %% [markdown]
# ## One objective for variance and means
#
# <!-- slide: One objective for variance and means
# [equation: (8.2)]
# The weight $\gamma$ says how much the means count.
# -->
#
# [Lettau and Pelger (2020a], [2020b]) add the projection error to PCA's objective, with a weight set by
# $\gamma \ge -1$:
#
# <span id="equation-8-2"></span>$$\min_{W'W = I}\; \underbrace{\frac{1}{T} \sum_t \lVert (I - WW')(r_t - \bar r) \rVert^2}
# _{\text{unexplained variance}}
# + (1 + \gamma) \underbrace{\lVert \alpha_W \rVert^2}_{\text{mispricing}}. \tag{8.2}$$
#
# <!-- slide: It is still an eigenvalue problem
# **Risk-premium PCA** takes the leading eigenvectors of
# [equation: (8.3)]
# - $\gamma = -1$: PCA
# - $\gamma = 0$: the SVD of uncentred returns
# - $\gamma \gt 0$: the means count more than once
# -->
#
# By Pythagoras, as in [(2.1)], each term is a constant less the part that $W$ keeps. With $S$ for the
# covariance matrix (dividing by $T$), the parts kept are $\operatorname{tr}(W'SW)$ and
# $\operatorname{tr}(W' \bar r \bar r' W)$. So the best $W$ holds the $K$ leading eigenvectors of
#
# <span id="equation-8-3"></span>$$S + (1 + \gamma)\, \bar r \bar r' = \frac{R'R}{T} + \gamma\, \bar r \bar r'. \tag{8.3}$$
#
# This is **risk-premium PCA** (RP-PCA). At $\gamma = -1$ it is PCA. At $\gamma = 0$ it is the SVD
# of the uncentred returns, which treats means as the objectives of chapters 7 and 9 do. Larger
# values count the means more than once.
#
# <!-- slide: RP-PCA in three lines
# [code: def by_hand]
# -->
#
# [Lettau and Pelger (2020a]: <https://doi.org/10.1016/j.jeconom.2019.08.012> "Estimating latent asset-pricing factors"
# [2020b]: <https://doi.org/10.1093/rfs/hhaa020> "Factors that fit the time series and cross-section of stock returns"
# [(2.1)]: <02_principal_components.ipynb#equation-2-1>


# %%
def by_hand(R, K, gamma):
    mean = R.mean(axis=0)
    matrix = R.T @ R / len(R) + gamma * np.outer(mean, mean)
    return np.linalg.eigh(matrix).eigenvectors[:, ::-1][:, :K]


# %% [markdown]
# The library avoids forming that matrix, for the reason given in
# [chapter 1](01_latent_variables.ipynb#Why-not-just-use-the-scatter-matrix?). It stretches the
# means, and takes an SVD.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.risk_premium_directions)

# %%
library = {gamma: lib.risk_premium_directions(train, 3, gamma) for gamma in (-1, 10)}
as_by_hand = np.allclose(abs(library[10]), abs(by_hand(train, 3, 10)))
as_pca = np.allclose(abs(library[-1]), abs(directions[:, :3]))
print(f"up to sign, γ = 10 is as by hand: {as_by_hand}, and γ = −1 is PCA: {as_pca}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("is as by hand"):
    assert as_by_hand and as_pca

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("rppca-gamma-output")

# %% [markdown]
# ## A weak factor with a high premium
#
# <!-- slide: A premium makes a weak factor stronger
# A factor's eigenvalue becomes
# [equation: (8.4)]
# PCA misses a factor whose variance is below $s^2 \sqrt{N / T}$. Raising $\gamma$ can lift it out
# of the noise.
# -->
#
# Why should this *find* factors? Take one whose loadings have length one and are orthogonal to the
# other factors'. With noise of variance $s^2$, its eigenvalue in the population version of [(8.3)] is
#
# <span id="equation-8-4"></span>$$\underbrace{\operatorname{Var}(f) + (1 + \gamma)\, \mu^2}_{\text{strength}} + s^2. \tag{8.4}$$
#
# In a sample, noise alone raises eigenvalues as far as the
# [Marchenko-Pastur edge](03_pca_in_markets.ipynb#How-many-factors?). A factor is **weak** if its
# variance is on the scale of the noise's. [Onatski (2012)] showed that PCA meets a sharp threshold
# there. In a large sample, a factor whose variance is below $s^2 \sqrt{N / T}$ leaves no eigenvalue
# beyond the edge, and PCA's direction is unrelated to its loadings. [Lettau and Pelger (2020a],
# section 5) show that a premium can lift such a factor out, once $\gamma$ is raised.
#
# <!-- slide: Raise the weight, and one eigenvalue climbs out
# [figure]
# -->
#
# We test this on 50 assets over 600 months, with $s = 1$, so the threshold is 0.29. The first
# factor is a strong market. The second has a variance of only 0.16, and a mean of 0.3. That is an
# annual Sharpe ratio of 2.6, far above a real market's, so that the effect is easy to see.
#
# [(8.3)]: <#equation-8-3>
# [Onatski (2012)]: <../references.md> "Asymptotics of the principal components estimator of large factor models with weakly influential factors"
# [Lettau and Pelger (2020a]: <https://doi.org/10.1016/j.jeconom.2019.08.012> "Estimating latent asset-pricing factors"

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The second has a variance of only 0.16, and a mean of 0.3"):
    assert weak_premium == 0.3 and round(np.sqrt(50 / 600), 2) == 0.29
with claim("annual Sharpe ratio of 2.6"):
    assert round(np.sqrt(12) * weak_premium / 0.4, 1) == 2.6

# %%
rng = np.random.default_rng(8)
B = np.linalg.qr(np.column_stack([np.ones(50), rng.standard_normal(50)])).Q


def weak_market(premium):
    F = rng.normal([0.5, premium], [5, 0.4], (600, 2))
    return F @ B.T + rng.standard_normal((600, 50))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
weak, edge = weak_market(weak_premium), (1 + np.sqrt(50 / 600)) ** 2


def spectrum(gamma, R=weak):
    mean = R.mean(axis=0)
    return np.linalg.eigvalsh(R.T @ R / 600 + gamma * np.outer(mean, mean))[::-1]


def draw_weak(gamma):
    values, tallest = spectrum(gamma), spectrum(20)[1]
    second = by_hand(weak, 2, gamma)[:, 1]
    cosine = second @ B[:, 1]
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.1))
    left.bar(range(2, 16), values[1:15], color=["C1"] + 13 * ["C7"])
    left.axhline(edge, color="C6", ls="--", lw=1, label="PCA's noise edge")
    left.set(title="Eigenvalues after the market's", xlabel="Component")
    left.set_ylim(0, 1.1 * max(tallest, 2))
    left.set_xticks([2, 5, 10, 15])
    left.legend(loc="upper right")
    right.scatter(B[:, 1], np.sign(cosine) * second, s=16, color="C1")
    right.set(xlabel="True loading on the weak factor", ylabel="Second direction")
    right.set(title=f"Cosine {abs(cosine):.2f}", xlim=(-0.45, 0.45), ylim=(-0.45, 0.45))
    return figure, (
        f"With gamma {gamma}, the second eigenvalue is {values[1]:.2f} and the third "
        f"{values[2]:.2f}. The second direction's cosine with the true loadings is "
        f"{abs(cosine):.2f}."
    )


explore(
    draw_weak,
    [-1, 0, 2, 5, 10, 20],
    r"Weight $\gamma$",
    "PCA sees a market and then noise. Raise the weight, and one eigenvalue climbs out of the "
    "noise, as its direction lines up with the true loadings.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Raise the weight, and one eigenvalue climbs out of the noise"):
    assert (
        abs(by_hand(weak, 2, 10)[:, 1] @ B[:, 1]) > 0.6 > abs(by_hand(weak, 2, -1)[:, 1] @ B[:, 1])
    )
with claim("would lift an eigenvalue past PCA's edge even with no premium"):
    assert spectrum(20, weak - weak_premium * B[:, 1])[1] > 1.2 * edge


# %% [markdown]
# <!-- slide: What if the weak factor is not paid?
# Take its premium away, and raise $\gamma$ as before.
#
# Will RP-PCA do better than PCA, the same, or worse?
# -->
#
# The evidence is the direction, and not the eigenvalue. A large weight magnifies the noise in the
# sample means too, and would lift an eigenvalue past PCA's edge even with no premium. So we measure
# the cosine, average it over 100 samples, and as a control take the premium away.


# %%
def recovery(premium, gammas):
    """The mean |cosine| of the second direction with the weak factor's loadings."""
    markets = [weak_market(premium) for _ in range(100)]
    cosines = [[by_hand(R, 2, g)[:, 1] @ B[:, 1] for g in gammas] for R in markets]
    return np.abs(cosines).mean(axis=0)


gammas = [-1, 0, 2, 5, 10, 20, 50, 100]
paid, unpaid = recovery(weak_premium, gammas), recovery(0, gammas)


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def gamma_axis(ax):
    ax.set_xticks(range(len(gammas)), ["−1\nPCA", *gammas[1:]])
    ax.set_xlabel(r"Weight $\gamma$")


figure, ax = plt.subplots(figsize=(7, 3.2))
ax.plot(paid, "o-", label="with a premium")
ax.plot(unpaid, "s--", label="without")
ax.set(ylabel="Cosine with the true loadings", ylim=(0, 1))
ax.legend(loc="upper left")
gamma_axis(ax)
show(
    figure,
    f"With a premium, the cosine rises from {paid[0]:.2f} for PCA to {max(paid):.2f} at gamma "
    f"{gammas[np.argmax(paid)]}, and then eases to {paid[-1]:.2f}. Without one it falls from "
    f"{unpaid[0]:.2f} to {unpaid[-1]:.2f}.",
    caption="RP-PCA finds a weak factor only if it is paid. Otherwise the extra weight goes to "
    "noise in the sample means.",
    name="weak_factor",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("RP-PCA finds a weak factor only if it is paid"):
    assert paid[0] < 0.4 and max(paid) > 0.7 and unpaid[-1] < unpaid[0] - 0.05

# %% [markdown]
# <!-- slide: Worse: the weight goes to noise in the means
# [last figure]
# -->
#
# Even with a premium, the best weight here is a moderate one: beyond it, more noise is let in than
# signal. On real data we must choose it.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the best weight here is a moderate one"):
    assert paid[-1] < max(paid) - 0.03

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("rppca-strength")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("We keep $K = 3$ factors"):
    assert n_factors == 3


# %% [markdown]
# ## The French portfolios
#
# <!-- slide: Raise the weight, and compare the two panels
# Weights as loadings on the left, and regression betas on the right.
# [figure]
# -->
#
# We keep $K = 3$ factors, as many as [Fama and French (1993)] do. If the model priced the assets
# perfectly, every point below would lie on the line.
#
# [Fama and French (1993)]: <https://doi.org/10.1016/0304-405X%2893%2990023-5> "Common risk factors in the returns on stocks and bonds"


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw_pricing(gamma):
    W, mean = lib.risk_premium_directions(train, n_factors, gamma), 12 * train.mean(axis=0)
    implied = {"Projection error": W @ W.T @ mean, "Alphas": mean - alphas(train, train @ W)}
    sizes = projection_error(train, W), alpha_size(train, train @ W)
    groups = {"industries": slice(12), "size and value": slice(12, 21)}
    groups["size and momentum"] = slice(21, 30)
    figure, axes = plt.subplots(1, 2, figsize=(7.2, 3.7), sharey=True)
    for ax, (title, model_mean), size in zip(axes, implied.items(), sizes, strict=True):
        for (name, rows), marker in zip(groups.items(), "os^", strict=True):
            ax.scatter(model_mean[rows], mean[rows], s=24, marker=marker, label=name)
        ax.axline((0, 0), slope=1, color="0.5", linewidth=1, zorder=0)
        ax.set(title=f"{title}: {size:.2f}% a year", xlabel="The model's mean, % a year")
        ax.set(xlim=(-3, 22), ylim=(-3, 22))
        ax.locator_params(nbins=5)
    axes[0].set_ylabel("Actual mean, % a year")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure, (
        f"Actual against implied mean returns of 30 portfolios, with gamma {gamma}. In root mean "
        f"square they miss the 45-degree line by {sizes[0]:.2f}% a year with the weights as "
        f"loadings, and by {sizes[1]:.2f}% with regression betas."
    )


explore(
    draw_pricing,
    [-1, 0, 2, 5, 10, 100],
    r"Weight $\gamma$",
    "Training dates. The loadings are the weights on the left, and regression betas on the right. "
    "A larger weight draws the points onto the line on the left, but not on the right.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
heavy = lib.risk_premium_directions(train, n_factors, 100)
say(rf"""
    At $\gamma = 100$ the projection error is {projection_error(train, heavy):.2f}% a year, yet the
    alphas of the same factors on the same dates are {alpha_size(train, train @ heavy):.2f}%.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("A larger weight draws the points onto the line on the left, but not on the right"):
    assert list(excess.columns[[12, 21]]) == ["S1V1", "S1M1"]
    assert alpha_size(train, train @ heavy) > 10 * projection_error(train, heavy)


# %% [markdown]
# <!-- slide: A vanishing projection error is no evidence
# [last result]
# As $\gamma$ grows, $\bar r$ itself becomes the first direction, whether it is signal or noise.
# Betas cannot be bent in that way.
# -->
#
# The perfect fit on the left is no evidence. As $\gamma$ grows, $\bar r$ itself becomes the first
# direction, and the projection error vanishes whether the means are signal or noise (exercise 8.2).
# Betas cannot be bent in that way: they say how the assets really move with the factors. So the
# alphas are the sterner test, and even they have been helped by these dates' means.
#
# ### Choosing on later dates
#
# <!-- slide: Choose the weight on later dates
# Hold the factors' **tangency portfolio**, with weights from the training dates:
# [equation: (8.5)]
# Keep the $\gamma$ with the best Sharpe ratio on the validation dates.
# [output: validation chose]
# -->
#
# Only later dates can judge, and we ask them two questions. Do the factors price the assets? And do
# they make a good investment?
#
# For the second, we hold the **tangency portfolio** of the factors, the mix with the best Sharpe
# ratio in the training sample. Its weights are proportional to
#
# <span id="equation-8-5"></span>$$\operatorname{Var}(f)^{-1} \mu. \tag{8.5}$$
#
# Both $W$ and this mix are estimated on the training dates, and then frozen.


# %%
def latent(gamma, K=n_factors):
    """The factors' returns on the training, validation and test dates."""
    W = lib.risk_premium_directions(train, K, gamma)
    return [R @ W for R in (train, valid, test)]


def tangency(factors):
    """What the training dates' best mix earns on each of the three stretches."""
    return [F @ lib.tangency_weights(factors[0]) for F in factors]


def on_validation(gamma, K=n_factors):
    return lib.sharpe_ratio(tangency(latent(gamma, K))[1], 12)


# %%
chosen = max(gammas, key=on_validation)
print("γ     ", *(f"{gamma:4}" for gamma in gammas))
print("Sharpe", *(f"{on_validation(gamma):.2f}" for gamma in gammas))
print(f"validation chose γ = {chosen}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("That is the end of our grid, but the ratios have levelled off"):
    assert chosen == 100 and on_validation(1e4) < on_validation(chosen) + 0.05

# %% [markdown]
# That is the end of our grid, but the ratios have levelled off, and a larger weight would change
# little.
#
# ### Against its rivals
#
# <!-- slide: Which will win on the test dates?
# - RP-PCA with three factors
# - PCA with three
# - PCA with as many as validation likes
# - Fama and French's three, built by hand
# -->
#
# Beating three-factor PCA would prove little. RP-PCA has used the validation dates to tune itself,
# so PCA should have them too, to choose its number of factors. We also let RP-PCA choose both. And
# a latent model must face the factors that researchers built by hand: the market, size and value
# of Fama and French, and those three with momentum.

# %%
pca_K = max(range(1, 9), key=lambda K: on_validation(-1, K))
grid = [(gamma, K) for gamma in gammas for K in range(1, 9)]
both = max(grid, key=lambda pair: on_validation(*pair))
print(f"PCA takes K = {pca_K}. RP-PCA takes γ = {both[0]} and K = {both[1]}.")


# %%
def observed(*names):
    return [french.loc[span, list(names)].to_numpy() for span in years]


contenders = {
    "The market": observed("MktRF"),
    "Fama-French": observed("MktRF", "SMB", "HML"),
    "With momentum": observed("MktRF", "SMB", "HML", "Mom"),
    "PCA": latent(-1),
    "RP-PCA": latent(chosen),
    "PCA, K tuned": latent(-1, pca_K),
    "RP-PCA, K tuned": latent(*both),
}
earned = {name: tangency(factors)[2] for name, factors in contenders.items()}

# %% [markdown]
# <!-- slide: The test dates
# [table: The test dates | Factors | Sharpe ratio | Alphas]
# -->
#
# The choices are made. Now, and only now, we open the test dates.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
results = pd.DataFrame(
    [
        [F.shape[1], lib.sharpe_ratio(r, 12), *lib.sharpe_interval(r, 12), alpha_size(test, F)]
        for (_, _, F), r in zip(contenders.values(), earned.values(), strict=True)
    ],
    index=list(contenders),
    columns=["Factors", "Sharpe ratio", "95% from", "to", "Alphas, % a year"],
)
table(
    results,
    "The test dates, 2000 to 2017. Alphas are the root mean square of 30 intercepts, from "
    "regressions on these dates.",
    formats=dict.fromkeys(results.columns[1:], "{:.2f}"),
)

# %% [markdown]
# <!-- slide: RP-PCA leads three-factor PCA, but not Fama and French
# [table: Differences in]
# The weight buys economy: a like reward from fewer factors.
# -->
#
# The intervals are wide. To compare two portfolios, we scale them to the same volatility and take
# their difference month by month, which cancels any luck that they share. Each 95% interval below
# is taken alone; [chapter 10](10_forecasting.ipynb#Intervals-for-a-mean) explains them.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
scaled = {name: np.sqrt(12) * r / r.std(ddof=1) for name, r in earned.items()}
pairs = [("RP-PCA", name) for name in ("PCA", "Fama-French", "PCA, K tuned")]
pairs.append(("RP-PCA, K tuned", "PCA, K tuned"))
gains = [lib.hac_mean(scaled[ours] - scaled[theirs]) for ours, theirs in pairs]
gaps = pd.DataFrame(
    [(gain.mean, gain.low, gain.high) for gain in gains],
    [f"{ours} less {theirs}".replace(", K tuned", " (K tuned)") for ours, theirs in pairs],
    ["Difference", "95% from", "to"],
)
table(gaps, "Differences in the test Sharpe ratio.", dict.fromkeys(gaps, "{:.2f}"))
ratio = results["Sharpe ratio"]
say(f"""
    - **With three factors each, RP-PCA leads PCA.** Only that interval excludes zero, and only just:
      it would not if we allowed for having made four comparisons.
    - **It does not beat Fama and French.** The difference is far too uncertain to rank them.
    - **PCA catches up when it may take more factors.** With {pca_K} its Sharpe ratio is
      {ratio["PCA, K tuned"]:.2f}, and it leaves smaller alphas.
    - **Every model leaves pricing errors.** Even the best leaves alphas of
      {results.iloc[:, -1].min():.1f}% a year. Some of that is sampling error, and
      [chapter 15](15_testing_a_model.ipynb#All-the-alphas-at-once) shows how to test for the rest.

    What the weight buys here is economy: a like reward from fewer factors, found without being told
    what to look for.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("With three factors each, RP-PCA leads PCA"):
    assert n_factors == 3 and gains[0].low > 0
with claim("it would not if we allowed for having made four comparisons"):
    assert len(gains) == 4 and 4 * gains[0].p > 0.05
with claim("It does not beat Fama and French"):
    assert gains[1].low < 0 < gains[1].high and abs(gains[1].mean) < 0.05
with claim("PCA catches up when it may take more factors"):
    assert all(gain.low < 0 < gain.high for gain in gains[2:])
    assert gains[2].mean < 0 and both[1] < pca_K
    assert results.loc["PCA, K tuned"].iloc[-1] < results.loc["RP-PCA"].iloc[-1]

# %% [markdown]
# <!-- slide: Most of the gain comes from a moderate weight
# [figure]
# -->
#
# With the verdict in, we may look along the whole path of $\gamma$, provided that we choose nothing
# from it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
stretches = {"training": train, "validation": valid, "test": test}
path = []
for gamma in gammas:
    W = lib.risk_premium_directions(train, n_factors, gamma)
    for (name, R), r in zip(stretches.items(), tangency(latent(gamma)), strict=True):
        scores = projection_error(R, W), alpha_size(R, R @ W), lib.sharpe_ratio(r, 12)
        path.append([name, gamma, *scores])
titles = ["Projection error, %", "Alphas, %", "Sharpe ratio"]
path = pd.DataFrame(path, columns=["dates", "gamma", *titles]).set_index(["dates", "gamma"])
figure, axes = plt.subplots(1, 3, figsize=(7.8, 3.4))
for ax, title, top in zip(axes, titles, [4.8, 4.8, 1.8], strict=True):
    for name, style in zip(stretches, ["C7^:", "C0s--", "C1o-"], strict=True):
        ax.plot(path.loc[name, title].to_numpy(), style, markersize=4, label=name)
    ax.set(title=title, ylim=(0, top))
    gamma_axis(ax)
    ax.tick_params(axis="x", labelsize=8.5)
figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=3)
start, end = (path.xs(gamma, level="gamma") for gamma in (-1, 100))
show(
    figure,
    "Projection error, alphas and Sharpe ratio as gamma goes from minus 1 to 100. "
    + " ".join(
        "On {} dates they go from {:.1f}, {:.1f} and {:.2f} to {:.1f}, {:.1f} and {:.2f}.".format(
            name, *start.loc[name], *end.loc[name]
        )
        for name in stretches
    ),
    caption="Three factors, with errors in per cent a year. Only the training dates' projection "
    "error falls towards zero. Most of the gain in the Sharpe ratio has come by a weight of 10, so "
    "the exact choice matters little.",
    name="risk_premium_path",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Only the training dates' projection error falls towards zero"):
    assert end.iloc[0, 0] < 0.1 and end.iloc[1:, 0].min() > 2 and path["Alphas, %"].min() > 2
with claim("Most of the gain in the Sharpe ratio has come by a weight of 10"):
    for name in stretches:
        curve = path.loc[name, "Sharpe ratio"]
        assert curve[10] - curve[-1] > 0.7 * (curve.max() - curve[-1]) > 0
with claim("The test Sharpe ratio is well below the validation one"):
    assert ratio["RP-PCA"] < 0.75 * on_validation(chosen)
with claim("The portfolio sells small stocks short"):
    held = lib.risk_premium_directions(train, n_factors, chosen)
    assert (held @ lib.tangency_weights(train @ held))[excess.columns.get_loc("S1M1")] < 0

# %% [markdown]
# <!-- slide: Three cautions about that Sharpe ratio
# - It is before trading costs.
# - The portfolio sells small stocks short, which is dear.
# - The assets were sorted on value and momentum **because** those sorts had paid.
# -->
#
# The test Sharpe ratio is well below the validation one, and three cautions apply even to that. It
# is before trading costs. The portfolio sells small stocks short, which is dear. And the assets
# were sorted on value and momentum *because* researchers had seen those sorts pay, in the very
# years that we used for training and validation.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("rppca-find-leak")

# %% [markdown]
# ## Behind the common interface
#
# <!-- slide: On single stocks, expect little from the weight
# [result: On the validation dates]
# A stock's mean is noisy and drifts. And the weight works through the squared Sharpe ratio **per
# period**, which is tiny.
# -->
#
# For a panel of single stocks, the `RPPCA` model does all of this in `fit`. It finds directions on
# the training panel for each of a few weights, and keeps the one whose tangency portfolio has the
# best Sharpe ratio on the validation panel. Like PCA it is static: a stock's loadings never change.

# %%
stocks = lib.make_splits(lib.make_panel(lib.course_prices()), lib.Settings())[0]
model = lib.RPPCA(n_factors=3).fit(stocks.train, stocks.valid)
print(f"of {model.gammas}, validation chose γ = {model.learned['gamma']}")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
plain = lib.PCA(n_factors=3).fit(stocks.train, stocks.valid)
year = stocks.train.periods_per_year
weighted_r2, plain_r2 = (lib.total_r2(fit, stocks.valid) for fit in (model, plain))
found = (
    f"weighting the means did not help, so the model is PCA. Its total $R^2$ is {plain_r2:.1%}"
    if model.learned["gamma"] == -1
    else f"RP-PCA has a total $R^2$ of {weighted_r2:.1%}, against {plain_r2:.1%} for PCA"
)
say(rf"""
    On the validation dates {found}.

    Expect little from the weight on single stocks. A stock's mean is far noisier than a
    portfolio's, and it drifts as the firm changes. Unless a risk-free rate was taken off, it also
    holds interest, which is no reward for risk.

    And by (8.4), the weight multiplies a factor's strength by
    $1 + (1 + \gamma)\, \mu^2 / \operatorname{{Var}}(f)$, where that last ratio is the squared
    Sharpe ratio *per period*. With {year} periods a year, an annual Sharpe ratio of 0.5 and
    $\gamma = 20$, the multiple is only {1 + 21 * 0.25 / year:.2f}.
""")


# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - The factors with the most variance need not earn the most.
# - RP-PCA lifts a weak factor out of the noise if it has a premium.
# - Its fit to the training means proves nothing.
# - Tune on validation dates, and give rivals the same help.
# -->
#
# - The factors that explain the most variance need not be those that earn the most.
# - RP-PCA takes the leading eigenvectors of $R'R/T + \gamma\, \bar r \bar r'$. It adds the
#   projection error to PCA's objective, and $\gamma = -1$ is PCA.
# - It lifts a weak factor out of the noise if that factor has a premium. If not, it chases noise.
# - The projection error on the training dates always falls as $\gamma$ rises, and says little
#   about alphas. Choose the weight on validation dates, and report on test dates.
# - Give the rivals the same tuning. On the French portfolios, three RP-PCA factors did better than
#   three of PCA, but no better than Fama and French's three, or PCA with more.
# - RP-PCA changed the objective and kept the loadings fixed.
#   [Chapter 9](09_conditional_autoencoder.ipynb) returns to loadings that move, and
#   [chapter 13](13_discount_factor.ipynb) makes pricing errors the whole objective.
#
# ## Exercises
#
# ### Exercise 8.1: Sharpe ratios add in squares
#
# Show that the portfolio [(8.5)] has the squared Sharpe ratio $\mu' \operatorname{Var}(f)^{-1} \mu$,
# and that for uncorrelated factors this is the sum of their own. Check it with the first three
# eigenportfolios. Does rotating the factors change it?
#
# [(8.5)]: <#equation-8-5>

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# With weights $\operatorname{Var}(f)^{-1} \mu$, write down the portfolio's mean and its variance.
# Try your function on `train @ directions[:, :3]`, and on that times any invertible matrix.
#
# </details>


# %% tags=["answer"]
def best_squared(F):
    """The best squared Sharpe ratio, for a year, of any mix of the columns of F."""
    return ...


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("8.1", "best_squared")
def expected():
    mixed = train @ directions[:, :3] @ np.tri(3).T
    right = rewards[:3].sum()
    mistakes = {
        "That is for a month. Multiply by 12.": right / 12,
        "That is the Sharpe ratio. Square it.": right**0.5,
        "Squares add only if the factors are uncorrelated. Use their covariance matrix.": 12
        * np.sum(mixed.mean(0) ** 2 / mixed.var(0)),
    }
    yield lib.Answer(right, mistakes, rtol=0.01, probe=lambda best: best(mixed))


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 8.1
def best_squared(F):
    return lib.sharpe_ratio(F @ lib.tangency_weights(F), 12) ** 2


F = train @ directions[:, :3]
squared = best_squared(F), best_squared(F @ rng.standard_normal((3, 3)))
print(f"sum of the three: {rewards[:3].sum():.4f}")
print(f"tangency: {squared[0]:.4f}, and rotated: {squared[1]:.4f}")
with claim("the best of them is unchanged"):
    assert np.allclose(squared, rewards[:3].sum())

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 8.1</b>: what it shows</summary>
#
# The portfolio's mean and its variance both equal $\mu' \operatorname{Var}(f)^{-1} \mu$, so the
# squared mean over the variance does too. With a diagonal covariance matrix, that is
# $\sum_k \mu_k^2 / \lambda_k$. Rotated factors offer just the same portfolios, so the best of them
# is unchanged.
#
# </details>

# %% [markdown]
# ### Exercise 8.2: premia from nothing
#
# Simulate 400 months of 30 assets that are pure noise with mean zero. With $K = 1$ and
# $\gamma = 1000$, what are the projection error and the tangency portfolio's Sharpe ratio, in the
# sample and in a fresh one? Average over 100 draws, and explain the size of the first Sharpe ratio.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Take `W = by_hand(seen, 1, 1000)` and the holdings `W @ lib.tangency_weights(seen @ W)` from one
# sample. Keep both fixed when you score the other.
#
# </details>

# %% tags=["answer"]
sharpe_inside = ...  # the mean annual Sharpe ratio in the sample
sharpe_outside = ...  # and in a fresh one


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("8.2", "sharpe_inside", "sharpe_outside")
def expected():
    luck = np.sqrt(12 * 30 / 400)
    mistakes = {
        "That is for a month. Multiply by the root of 12.": luck / 12**0.5,
        "That is what the fresh sample gives.": 0,
    }
    yield lib.Answer(luck, mistakes, within=0.08)
    mistakes = {"You have fitted the fresh sample too. Keep the first one's holdings.": luck}
    yield lib.Answer(0, mistakes, within=0.08)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 8.2
draws = []
for _ in range(100):
    seen, fresh = rng.standard_normal((2, 400, 30))
    W = by_hand(seen, 1, 1000)
    holdings = W @ lib.tangency_weights(seen @ W)
    for R in (seen, fresh):
        draws.append([projection_error(R, W), lib.sharpe_ratio(R @ holdings, 12)])
inside, outside = np.mean(draws[::2], axis=0), np.mean(draws[1::2], axis=0)
print("in sample: error {:.2f}, Sharpe ratio {:.2f}".format(*inside))
print("fresh:     error {:.2f}, Sharpe ratio {:z.2f}".format(*outside))
sharpe_inside, sharpe_outside = inside[1], outside[1]
with claim("the sample is priced almost perfectly"):
    assert inside[0] < 0.05 * outside[0] and abs(inside[1] - 0.95) < 0.06
with claim("In fresh data it is gone"):
    assert abs(outside[1]) < 0.06

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 8.2</b>: what it shows</summary>
#
# The direction is almost exactly $\bar r$, so the sample is priced almost perfectly. Each of $N$
# sample means adds about $1/T$ to the squared monthly Sharpe ratio, which gives
# $\sqrt{12 N / T} = 0.95$ a year from nothing. In fresh data it is gone.
#
# </details>

# %% [markdown]
# ### Exercise 8.3: when does PCA catch up?
#
# Compare the validation Sharpe ratios of PCA and of RP-PCA with $\gamma = 10$, for $K = 1$ to $8$.
# Where does the gap close, and which figure of this chapter foretold it?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `on_validation(gamma, K)` does the work, and PCA is $\gamma = -1$. Then look again at the
# right-hand panel of the first figure.
#
# </details>

# %% tags=["answer"]
by_size = ...  # 8 × 2: a row for each K, and columns for PCA and RP-PCA


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("8.3", "by_size")
def expected():
    def ratios(gammas, dates):
        fits = [[by_hand(train, K, gamma) for gamma in gammas] for K in range(1, 9)]
        held = [[W @ lib.tangency_weights(train @ W) for W in row] for row in fits]
        return [[lib.sharpe_ratio(dates @ w, 12) for w in row] for row in held]

    mistakes = {
        "PCA is $\\gamma = -1$, and not 0.": ratios([0, 10], valid),
        "Those are the test dates, which must choose nothing.": ratios([-1, 10], test),
        "Those are the training dates.": ratios([-1, 10], train),
    }
    yield lib.Answer(ratios([-1, 10], valid), mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 8.3
by_size = pd.DataFrame(index=pd.RangeIndex(1, 9, name="K"))
for name, gamma in {"PCA": -1, "RP-PCA": 10}.items():
    by_size[name] = [on_validation(gamma, K) for K in by_size.index]
table(by_size, "Validation Sharpe ratios.", dict.fromkeys(by_size, "{:.2f}"))
with claim(
    "With three factors RP-PCA does better than PCA with five, and from six on the two are close"
):
    assert by_size.loc[3, "RP-PCA"] > by_size.loc[5, "PCA"]
    assert by_size.loc[6:].diff(axis=1)["RP-PCA"].abs().max() < 0.2
with claim("the best-paid eigenportfolio is the sixth"):
    assert richest == 5

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 8.3</b>: what it shows</summary>
#
# With three factors RP-PCA does better than PCA with five, and from six on the two are close. The
# first figure showed why: the best-paid eigenportfolio is the sixth. At $K = N$ the two would be
# identical, since both would span every asset.
#
# </details>

# %% [markdown]
# ### Exercise 8.4: the cost in variance
#
# PCA explains the most variance, so any other weight must explain less. How much less? Find the
# share of the training variance that three factors keep, for each $\gamma$.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# As $W'W = I$, the variance kept is the sum of the variances of the columns of `train @ W`. The
# whole is the sum of the variances of the 30 assets.
#
# </details>

# %% tags=["answer"]
kept = ...  # a fraction for each of `gammas`


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("8.4", "kept")
def expected():
    def shares(S):
        fits = [lib.risk_premium_directions(train, 3, gamma) for gamma in gammas]
        return np.array([np.trace(W.T @ S @ W) for W in fits]) / np.trace(S)

    right = shares(np.cov(train.T))
    mistakes = {
        "Those are shares of the sum of squares. Subtract the means.": shares(train.T @ train),
        "Those are the shares that are lost.": 1 - right,
    }
    yield lib.Answer(right, mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 8.4
whole = train.var(axis=0).sum()
kept = [(train @ by_hand(train, 3, g)).var(axis=0).sum() / whole for g in gammas]
for gamma, share in zip(gammas, kept, strict=True):
    print(f"γ = {gamma:3}: {share:.1%}")
with claim(
    "The share falls by about one point, from 86%, while the validation Sharpe ratio doubles"
):
    assert round(100 * kept[0]) == 86 and round(100 * (kept[0] - kept[-1])) == 1
    assert on_validation(100, 3) > 2 * on_validation(-1, 3) and variances[2] < 2.5 * variances[5]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 8.4</b>: what it shows</summary>
#
# The share falls by about one point, from 86%, while the validation Sharpe ratio doubles. The third
# eigenvalue is not far above the next few, so turning that direction costs little. Two models can
# describe risk almost equally well and be very different investments.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(8)
