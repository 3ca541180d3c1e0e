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
# # The stochastic discount factor
#
# <!-- slide: Today
# - One portfolio prices every asset, and has the best Sharpe ratio.
# - With linear weights, it is a regression.
# - An adversary looks for what it misprices.
# - On real returns, means are learnt slowly.
# -->
#
# **Objectives.** After this chapter you can
#
# - explain how one portfolio prices every asset, and why it has the best Sharpe ratio;
# - estimate a linear discount factor by regression;
# - use instruments to find pricing errors, and train a network against an adversary;
# - read training, validation and test Sharpe ratios side by side.
#
# **Prerequisites.** Sharpe ratios from [chapter 8](08_risk_premium_pca.ipynb), the networks of
# [chapter 9](09_conditional_autoencoder.ipynb), and the intervals of
# [chapter 10](10_forecasting.ipynb).

# %%
from dataclasses import replace
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

import lib
from lib import Answer, check, claim, quiz, review, say, show, signed, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
months = 2400  # of simulated returns; try 600
bowl_premium = 0.008  # what the second simulated factor earns a month; try 0.0
steps = 600  # of training, for each network; try 30

# %% [markdown]
# ## Can one portfolio explain every mean?
#
# <!-- slide: Can one portfolio explain every mean?
# Three factors drive this simulated market, and each earns a premium. Their loadings are a slope, a
# bowl and a step.
#
# Could betas on a **single** portfolio line up all the mean returns?
# -->
#
# Our factor models were trained to explain how returns *vary*. We then hoped that the same factors
# would explain why some stocks earn more *on average*. This chapter aims at the averages directly,
# and finds that one factor is always enough, if it is the right one.
#
# As before, we start where the answer is known. This market has 100 stocks and five
# characteristics. The loadings are a slope $1 + z_1 / 2$, a symmetric bowl $3 z_2^2 - 1$ and a step
# $\tanh 4 z_3$, and each factor earns a premium. Means are hard to measure, so we grant ourselves
# two centuries of monthly excess returns.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("two centuries of monthly excess returns"):
    assert months == 2400

# %%
N, noise = 100, 0.08
volatilities = np.array([0.04, 0.02, 0.02])
premia = np.array([0.005, bowl_premium, 0.004])
design = {"volatilities": volatilities, "noise": noise}
design |= {"exit_rate": 0, "frequency": "monthly"}
market = lib.simulate_market(N, months, premia=premia, **design)
train, valid, test = lib.make_splits(market.panel, lib.Settings())[0]


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def portfolio(panel, weights):
    return panel.date_sums(weights * panel.returns)


panel = market.panel
fifths = np.digitize(panel.z, [-0.6, -0.2, 0.2, 0.6])
sorts = np.array([[portfolio(panel, (fifths[:, p] == j) / 20) for j in range(5)] for p in range(3)])
all_betas = market.truth.loadings(panel)
scores = premia / (N * np.mean(all_betas**2, axis=0) * volatilities**2 + noise**2)
candidates = {"The market": 1 / N, "The best portfolio": all_betas @ scores}  # derived below

figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.5), sharey=True)
fits = []
for ax, (name, weights) in zip(axes, candidates.items(), strict=True):
    f = portfolio(panel, weights)
    slopes, means = sorts @ (f - f.mean()) / len(f) / f.var(), 1200 * sorts.mean(axis=2)
    for p, marker in enumerate("osD"):
        ax.plot(slopes[p], means[p], marker, label=f"Sorted on $z_{p + 1}$")
    ax.axline((0, 0), slope=1200 * f.mean(), color="C7", linewidth=1, zorder=1)
    ax.set(title=name, xlabel="Beta on this portfolio")
    fits.append(np.abs(means - 1200 * f.mean() * slopes).mean())
axes[0].set_ylabel("Mean return (% a year)")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    figure,
    "Mean returns of fifteen portfolios against their betas. With betas on the market they scatter "
    "widely about a line through the origin. With betas on the best portfolio they lie along it.",
    caption="Fifteen portfolios, each a fifth of the stocks. Beta on the market misses their means "
    f"by {fits[0]:.1f} points a year on average. Beta on one other portfolio misses by "
    f"{fits[1]:.1f}, although three factors drive this market.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("With betas on the best portfolio they lie along it"):
    assert fits[1] < fits[0] / 4

# %% [markdown]
# <!-- slide: Yes, if it is the right portfolio
# [last figure]
# -->
#
# What is that portfolio, and could we learn it from data?
#
# ## The discount factor
#
# <!-- slide: A discount factor values every excess return at zero
# [equation: (13.1)]
# Think of $m_t$ as the worth of an extra dollar, which is high in bad times.
# -->
#
# Take returns to be in excess of the safe rate, so that each is the payoff of a position that costs
# nothing: borrow a dollar, and buy the stock. A **stochastic discount factor**, or pricing kernel,
# is a random variable $m_t$ that gives every such payoff a value of zero:
#
# <span id="equation-13-1"></span>$$\mathbb{E}_{t-1} [\, m_t \, r_{i,t} \,] = 0 \quad \text{for every } i. \tag{13.1}$$
#
# <!-- slide: A premium pays for doing badly in bad times
# [equation: (13.2)]
# It pays for nothing else.
# -->
#
# The subscript means "given what is known at $t-1$". Think of $m_t$ as the worth of an extra dollar
# at $t$, which is high in bad times. Expanding the product gives
#
# <span id="equation-13-2"></span>$$\mathbb{E}_{t-1}[r_{i,t}] = - \frac{\operatorname{Cov}_{t-1}(m_t, r_{i,t})}
# {\mathbb{E}_{t-1}[m_t]}. \tag{13.2}$$
#
# A stock earns a premium for doing badly when dollars are worth most, and for nothing else.
#
# <!-- slide: We may look for it among portfolios
# [equation: (13.3)]
# The weights $\omega$ depend on characteristics. Every expected return is then proportional to a
# beta on the one factor $f_t$.
# -->
#
# Only the part of $m_t$ that moves with returns matters in [(13.1)], and its scale is free. So we may
# look for it among portfolios, with weights $\omega$ that depend on characteristics:
#
# <span id="equation-13-3"></span>$$m_t = 1 - f_t, \qquad f_t = \sum_i \omega(z_{i,t-1}) \, r_{i,t}. \tag{13.3}$$
#
# By [(13.2)], every expected return is then proportional to the stock's beta on the single factor
# $f_t$. That is the line in the right-hand panel.
#
# [(13.1)]: <#equation-13-1>
# [(13.2)]: <#equation-13-2>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("sdf-insurance")

# %% [markdown]
# ### It has the best Sharpe ratio
#
# <!-- slide: To price every asset is to find the best portfolio
# $m$ is the residual from regressing the number 1 on returns:
# [equation: (13.4)]
# The least $\mathbb{E}[m^2]$ is the greatest Sharpe ratio:
# [equation: (13.5)]
# -->
#
# Put [(13.3)] into [(13.1)], stack the weights in a vector $\omega$, and leave the dates unwritten:
#
# <span id="equation-13-4"></span>$$\mathbb{E}[r r'] \, \omega = \mathbb{E}[r]. \tag{13.4}$$
#
# These are the normal equations of a regression of the number 1 on returns. So the discount factor
# is the residual of that regression, and has the least $\mathbb{E}[m^2]$ of any portfolio. Now take
# any portfolio, with return $f$ and a Sharpe ratio of $\mathrm{SR}$ a period. Held in the best
# amount, $\mathbb{E}[f] / \mathbb{E}[f^2]$, it leaves
#
# <span id="equation-13-5"></span>$$\mathbb{E}[m^2] = 1 - \frac{\mathbb{E}[f]^2}{\mathbb{E}[f^2]} = \frac{1}{1 + \mathrm{SR}^2}.
# \tag{13.5}$$
#
# Least $\mathbb{E}[m^2]$ is greatest $\mathrm{SR}$. **Pricing every asset and finding the best
# portfolio are the same problem.**
#
# [(13.3)]: <#equation-13-3>
# [(13.1)]: <#equation-13-1>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("sdf-second-moment")

# %% [markdown]
# ### The answer in our market
#
# <!-- slide: In our market we know the answer
# The three factors' portfolios are uncorrelated, so their squared Sharpe ratios add:
# [equation: (13.6)]
# [output: best Sharpe ratio]
# -->
#
# Our three loadings are orthogonal across stocks, up to sampling error. Write $n_k$ for the sum
# over stocks of $\beta_{i,k}^2$, and $s^2$ for the noise's variance. The portfolio with weights
# $\beta_{i,k} / n_k$ then earns the $k$-th simulated factor, whose mean is $\mu_k$, plus noise of
# variance $s^2 / n_k$. The three are uncorrelated, so their squared Sharpe ratios add, as in
# exercise 8.1:
#
# <span id="equation-13-6"></span>$$\mathrm{SR}^2 = \sum_k \frac{\mu_k^2}{\operatorname{Var}(\text{factor } k) + s^2 / n_k}.
# \tag{13.6}$$
#
# The best mix holds each in proportion to its mean over its variance, scaled as [(13.5)] requires.
#
# [(13.5)]: <#equation-13-5>

# %%
n = N * np.array([13 / 12, 4 / 5, 1 - np.tanh(4) / 4])  # N × E[β²], for uniform ranks
variances = volatilities**2 + noise**2 / n
best_squared = np.sum(premia**2 / variances)
betas = market.truth.loadings(test)
best_weights = betas @ (premia / variances / n) / (1 + best_squared)
best = np.sqrt(12 * best_squared)
print(f"best Sharpe ratio: {best:.2f} a year")


# %% [markdown]
# A simulation lets us score any weights without waiting for returns, since we know their true mean
# and variance. That takes the luck of the test dates out of our comparisons.


# %%
def true_sharpe(weights):
    """The annual Sharpe ratio that weights on the test rows have in the population."""
    exposures = (weights[:, None] * betas).reshape(-1, N, 3).sum(axis=1)
    means = exposures @ premia  # one a date
    from_factors = np.mean(exposures**2 @ volatilities**2)
    from_noise = noise**2 * N * np.mean(weights**2)
    return means.mean() * np.sqrt(12 / (from_factors + from_noise + means.var()))


# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("A simulation lets us score any weights without waiting for returns"):
    assert np.isclose(true_sharpe(best_weights), best, rtol=0.03)

# %% [markdown]
# ## From conditional to unconditional
#
# <!-- slide: Instruments turn conditions into averages
# Each date is drawn only once. So multiply by any **instrument** $h$ known in advance, and average:
# [equation: (13.7)]
# $h$ is a trading rule, and $\mathbb{E}[m_t q_t]$ is its **pricing error**.
# -->
#
# With real stocks we cannot solve [(13.4)]. It has an unknown for each stock, and its moments are
# conditional: they change on every date, and each date is drawn only once. Data can estimate only
# averages over many dates. How do we get from the one to the other?
#
# Take any function $h$ of what is known at $t-1$, called an **instrument**. Being known, it passes
# through the conditional expectation like a constant. Then the law of iterated expectations, which
# says that the mean of a conditional mean is the plain mean, gives
#
# $$\mathbb{E}[\, m_t \, r_{i,t} \, h(z_{i,t-1}) \,]
# = \mathbb{E}\big[\, h(z_{i,t-1}) \underbrace{\mathbb{E}_{t-1}[\, m_t \, r_{i,t} \,]}
# _{0 \text{ by (13.1)}} \big] = 0.$$
#
# The left side is a plain mean, which a sample can estimate. Averaging it over stocks too,
#
# <span id="equation-13-7"></span>$$\mathbb{E}[\, m_t \, q_t \,] = 0, \qquad
# q_t = \frac{1}{N} \sum_i h(z_{i,t-1}) \, r_{i,t}. \tag{13.7}$$
#
# An instrument is a trading rule, $q_t$ is its return, and $\mathbb{E}[m_t q_t]$ is its **pricing
# error**: like an alpha in chapter 8, it is zero when the model explains the rule's mean.
#
# <!-- slide: Every wrong model is exposed by some instrument
# With $h = 1$, overpricing half the stocks and underpricing the rest can pass.
#
# But if the conditional error is $a(z)$, choose $h = a$:
#
# $$\text{pricing error} = \mathbb{E}[a(z)^2] \gt 0$$
# -->
#
# One instrument loses information. With $h = 1$, a model that overprices half the stocks and
# underprices the rest can pass. *All* instruments together lose none. Suppose that a model's
# conditional error is some function $a(z)$, and choose $h = a$. The pricing error is then
# $\mathbb{E}[a(z)^2]$, which is zero only if $a$ is. **Every wrong model is exposed by some
# instrument.** We begin with a few fixed instruments, and then go looking for that one.
#
# [(13.4)]: <#equation-13-4>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("sdf-conditional-errors")

# %% [markdown]
# ## The linear closed form
#
# <!-- slide: Linear weights: regress ones on managed portfolios
# [equation: (13.8)]
# [code: theta = | theta = ]
# Its pricing errors are zero by construction, even for noise. So shrink $\theta$, by as much as
# validation says.
# -->
#
# The simplest model makes the weights linear, $\omega(z) = \theta' z / N$, and takes the entries of
# $z$ as its instruments. Their returns are $y_t = Z_{t-1}' r_t / N$, the managed portfolios without
# the factor $(Z'Z)^{-1}$. Then $m_t = 1 - \theta' y_t$, and [(13.7)] has as many equations as
# unknowns:
#
# <span id="equation-13-8"></span>$$\theta = \mathbb{E}[y_t y_t']^{-1} \, \mathbb{E}[y_t]. \tag{13.8}$$
#
# In a sample, that is a regression of ones on $y_t$, with no intercept ([Britten-Jones, 1999]).
#
# [(13.7)]: <#equation-13-7>
# [Britten-Jones, 1999]: <https://doi.org/10.1111/0022-1082.00120> "The sampling error in estimates of mean-variance efficient portfolio weights"

# %%
Z = np.column_stack([train.z, np.ones(len(train.z))])
y = np.column_stack([train.date_sums(column * train.winsorised) / N for column in Z.T])
theta = np.linalg.lstsq(y, np.ones(len(y)))[0]
print("largest pricing error:", np.abs((1 - y @ theta) @ y / len(y)).max().round(12))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("least squares makes it so, even for noise"):
    unshrunk = lib.LinearSDF(shrinkages=(0,)).fit(train, valid)
    assert np.allclose(unshrunk.learned["theta"], theta, rtol=1e-3, atol=1e-3)

# %% [markdown]
# <!-- slide: What has the linear model missed?
# [last output: best Sharpe ratio]
# [output: true Sharpe ratio]
# Which trading rule would expose it?
# -->
#
# A pricing error of zero is no triumph: least squares makes it so, even for noise. Sample means are
# so uncertain that $\theta$ is usually better shrunk towards zero ([Kozak, Nagel and Santosh, 2020]).
# `LinearSDF` tries several ridge penalties, and keeps the one with the least mean $m^2$ on the
# validation dates. Its `loadings` are the weights, and its one factor is $f_t$.
#
# [Kozak, Nagel and Santosh, 2020]: <https://doi.org/10.1016/j.jfineco.2019.06.008> "Shrinking the cross-section"

# %%
linear = lib.LinearSDF().fit(train, valid)
print(f"true Sharpe ratio: {true_sharpe(linear.loadings(test)[:, 0]):.2f} a year")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The linear model has missed much of what there is to earn"):
    assert true_sharpe(linear.loadings(test)[:, 0]) < 0.6 * best


# %% [markdown]
# ## An adversary
#
# <!-- slide: The bowl: buy both extremes, and sell the middle
# Pricing errors, as $t$-statistics:
# [table]
# We knew where to look only because we built the market.
# -->
#
# The linear model has missed much of what there is to earn. We can expose it with an instrument
# that it was not fitted to. Here are its pricing errors on the test dates, for two rules.


# %%
def pricing_error(model, h):
    """The t-statistic of the mean of m × q on the test dates."""
    m, q = 1 - model.factors(test)[:, 0], test.date_sums(h * test.returns) / N
    error = lib.hac_mean(m * q)
    return error.mean / error.standard_error


rules = {"Slope, $z_2$": test.z[:, 1], "Bowl, $z_2^2 - 1/3$": test.z[:, 1] ** 2 - 1 / 3}
errors = pd.DataFrame(index=list(rules))
errors["Linear"] = [pricing_error(linear, h) for h in rules.values()]

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(errors.rename_axis("Instrument"), "Pricing errors, as $t$-statistics", {"Linear": "{:.1f}"})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("earns a return that the linear model cannot account for"):
    assert abs(errors.Linear.iloc[0]) < 3 < errors.Linear.iloc[1]

# %% [markdown]
# <!-- slide: Let a second network do the looking
# [figure]
# The **adversary** seeks the worst-priced rule, and the model tries to leave it none.
# -->
#
# Buying both extremes of $z_2$ and selling its middle earns a return that the linear model cannot
# account for. We knew where to look because we built the market. [Chen, Pelger and Zhu (2024)] hand
# the search to a second network, the **adversary**. It seeks the worst-priced rule $h$, while a
# network for $\omega$ tries to leave it nothing to find.
#
# [Chen, Pelger and Zhu (2024)]: <https://doi.org/10.1287/mnsc.2023.4695> "Deep learning in asset pricing"

# %% jupyter={"source_hidden": true} tags=["hide-input"]
boxes = {
    "z": lib.Box("characteristics\n$z_{i,t-1}$", 0, 0, 1.35, 0.8, "C7"),
    "omega": lib.Box("network $\\omega$\nlowers the score", 1.9, 0.7, 1.55),
    "h": lib.Box("adversary $h$\nraises the score", 1.9, -0.7, 1.55, colour="C1"),
    "m": lib.Box("discount factor\n$m_t = 1 - \\Sigma_i\\, \\omega\\, r_{i,t}$", 4, 0.7, 1.7),
    "q": lib.Box("its portfolio\n$q_t = \\Sigma_i\\, h\\, r_{i,t} / N$", 4, -0.7, 1.7, colour="C1"),
    "score": lib.Box("score: how\nbadly $m$\nprices $q$", 5.95, 0, 1.25, 1, "C2"),
}
arrows = [("z", "omega"), ("z", "h"), ("omega", "m"), ("h", "q"), ("m", "score"), ("q", "score")]
show(
    lib.diagram(boxes, arrows),
    "Characteristics feed two networks. One makes the discount factor, and the other, the "
    "adversary, makes a portfolio. Both lead to a score of how badly the first prices the "
    "second.",
    caption="Both networks choose portfolios. One is the model, and the other looks for its errors.",
)

# %% [markdown]
# <!-- slide: The game
# [equation: (13.9)]
# The $-q_t^2$ stops the adversary from winning by merely doubling its bets. The value is zero when
# every rule is priced.
# -->
#
# The score needs care, because doubling $h$ doubles a pricing error without finding anything new.
# So we measure the error per unit of size, as [Hansen and Jagannathan (1997)] do:
# $\mathbb{E}[mq]^2 / \mathbb{E}[q^2]$. A ratio of means is awkward to train on, since small batches
# estimate it with a bias. But it is the largest value that $\mathbb{E}[2mq - q^2]$ takes as $q$ is
# scaled up and down, and the adversary can do that scaling itself. The game is
#
# <span id="equation-13-9"></span>$$\min_{\omega} \, \max_{h} \; \mathbb{E}[\, 2 \, m_t \, q_t - q_t^2 \,]. \tag{13.9}$$
#
# This is a plain average over dates. Its value is zero when every rule is priced, for the adversary
# can then do no better than $h = 0$. One trick lets the trainer of chapter 9 play both sides:
# reverse the sign of the gradient that flows back to $h$.
#
# [Hansen and Jagannathan (1997)]: <https://doi.org/10.1111/j.1540-6261.1997.tb04813.x> "Assessing specification errors in stochastic discount factor models"

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.models.sdf.game)

# %% [markdown]
# The library starts from the linear weights, and its network learns what to add to them. Two
# players who move at the same speed tend to circle each other, so $\omega$ takes the smaller steps.
# The score cannot say when to stop, since it is also low when the adversary is merely weak. The
# validation dates choose the state with the least mean $m^2$, as they did for the ridge.
#
# <!-- slide: With an adversary, the weights bend
# [figure]
# [caption]
# -->
#
# The published model is larger than ours. It prices each stock separately, with several bounded
# instruments, and feeds both networks a summary of macroeconomic series.

# %%
adversarial = lib.AdversarialSDF(steps=steps).fit(train, valid)
errors["Adversarial"] = [pricing_error(adversarial, h) for h in rules.values()]

# %% jupyter={"source_hidden": true} tags=["hide-input"]
learnt = {"Linear": linear.loadings(test)[:, 0], "Adversarial": adversarial.loadings(test)[:, 0]}
figure, axes = plt.subplots(1, 3, figsize=(7.5, 3.1), sharey=True)
styles = {
    "Best": {"color": "0.78", "linewidth": 6},
    "Linear": {"color": "C1", "linestyle": "--"},
    "Adversarial": {"color": "C0"},
}
for p, ax in enumerate(axes):
    curves = pd.DataFrame({"Best": best_weights, **learnt}).groupby(test.z[:, p]).mean()
    for name, style in styles.items():
        ax.plot(curves[name].rolling(5, center=True).mean(), label=name, **style)
    ax.set(xlabel=f"$z_{p + 1}$", xticks=[-1, 0, 1])
axes[0].set_ylabel("Mean weight $\\omega$")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
reached = {name: true_sharpe(weights) for name, weights in learnt.items()}
show(
    figure,
    "Mean portfolio weight against each of three characteristics. The best weights form a deep "
    "bowl in the second. The adversarial network's weights follow that bowl, and the linear "
    "model's are almost flat.",
    caption=f"The network finds the bowl. Its true Sharpe ratio is {reached['Adversarial']:.2f}, "
    f"against {reached['Linear']:.2f} for the linear model and {best:.2f} for the best.",
    name="discount_factor_weights",
)
before, after = errors.iloc[1]
say(f"The $t$-statistic of the bowl's pricing error has gone from {before:.1f} to {after:.1f}.")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The network finds the bowl"):
    assert 0.85 * best < reached["Adversarial"] < 1.01 * best and abs(after) < before / 2

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("sdf-adversary-scale")


# %% [markdown]
# ### What did the adversary add?
#
# <!-- slide: What did the adversary add?
# Keep the network, and change only its instruments:
#
# - the linear model's fixed instruments
# - an adversary
# - none: just minimise $\mathbb{E}[m^2]$
# -->
#
# We changed two things at once: the weights became a network, and so did the instruments. To give
# the credit fairly, keep the network for $\omega$, with its start, its steps and its validation,
# and change only its instruments. Give it the linear model's fixed ones. Or give it no instruments
# at all, and let it minimise the mean of $m^2$, as [(13.5)] suggests.
#
# [(13.5)]: <#equation-13-5>


# %%
def trained_against(adversary):
    return lib.AdversarialSDF(adversary=adversary, steps=steps).fit(train, valid)


trained = {
    "Fixed instruments": trained_against("linear"),
    "An adversary": adversarial,
    "No instruments": trained_against("none"),
}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
bowl = list(rules.values())[1]
credit = pd.DataFrame(
    [[true_sharpe(fit.loadings(test)[:, 0]), pricing_error(fit, bowl)] for fit in trained.values()],
    index=list(trained),
    columns=["True Sharpe ratio", "The bowl's error, $t$"],
)
table(
    credit,
    f"One network, trained in three ways. The linear model's ratio is {reached['Linear']:.2f}, and "
    f"the best is {best:.2f}.",
    formats=dict(zip(credit, ["{:.2f}", "{:.1f}"], strict=True)),
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Against fixed instruments, the adversary matters"):
    fixed, contested, direct = credit["True Sharpe ratio"]
    assert fixed < (reached["Linear"] + contested) / 2
with claim("Against minimising $m^2$, the adversary adds nothing"):
    assert direct > contested - 0.1

# %% [markdown]
# <!-- slide: It beats fixed instruments, and ties with none
# [last table]
# -->
#
# **Against fixed instruments, the adversary matters.** The linear weights already price those six
# rules, so the network has no error to learn from, however flexible it is. More rules would help if
# they were the right ones, and the adversary spares us the guess.
#
# <!-- slide: The game and the regression have one solution
# [equation: (13.10)]
# A free adversary makes the last term a constant. The game still earns its place as a diagnostic,
# and where $m$ is no portfolio.
# -->
#
# **Against minimising $m^2$, the adversary adds nothing.** That is no accident of this market.
# Complete the square in [(13.9)]:
#
# <span id="equation-13-10"></span>$$\mathbb{E}[\, 2mq - q^2 \,] = \mathbb{E}[m^2] - \mathbb{E}[(m - q)^2]. \tag{13.10}$$
#
# Now $m - q = 1 - (f + q)$ is itself a candidate discount factor. An adversary that can hold any
# portfolio does best by making it the true one, whatever $f$ was. The last term is then a constant,
# and $\omega$ is left to minimise $\mathbb{E}[m^2]$. The game and the regression have one solution,
# and the regression is easier to train.
#
# So why learn the game? It carries over to problems that have no such shortcut: a discount factor
# made from consumption, say, which is no portfolio, or errors weighted stock by stock, as in the
# published model. And an adversary is a diagnostic, since its $h$ names the trade that a model gets
# wrong (exercise 13.4).
#
# [(13.9)]: <#equation-13-9>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("sdf-adversary-credit")

# %% [markdown]
# ## Real returns
#
# Now there is no truth to consult, and far less than two centuries of data. We must also take care
# over what is priced. Equation [(13.1)] holds for *excess* returns. Applied to raw ones, it would
# count the interest on a safe bill as a reward for risk.
#
# ### The French portfolios
#
# <!-- slide: Real returns: every model falls on the test dates
# [figure]
# -->
#
# <!-- slide: No difference in test Sharpe ratios can be told from zero
# [table: Differences in]
# -->
#
# The 30 portfolios of chapter 8 come with the safe rate, and they keep the firms that failed. We
# compound their excess returns into indices, so that `make_panel` can give each portfolio the
# characteristics of its own past, such as its momentum. The calendar is chapter 8's.
#
# [(13.1)]: <#equation-13-1>

# %%
french = lib.french_portfolios()
portfolios = french.drop(columns=["MktRF", "SMB", "HML", "Mom", "RF"])
excess = portfolios.sub(french["RF"], axis=0)
monthly = lib.make_panel(lib.load_prices((1 + excess).cumprod()))
cuts = [None, "1982-12-31", "1999-12-31", None]
real = [monthly.between(after, until) for after, until in pairwise(cuts)]

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("We compound their excess returns into indices"):
    rows = monthly.to_frame().to_pandas().pivot(index="date", columns="symbol", values="ret")
    assert np.allclose(rows[excess.columns], excess.iloc[-len(rows) :])


# %%
def earnings(model, parts):
    """Fit on the first two stretches, and return the earnings on all three."""
    model.fit(parts[0], parts[1])
    return [model.factors(part)[:, 0] for part in parts]


direct_network = lib.AdversarialSDF(adversary="none", steps=steps)
returns = {
    "Market": [french.loc[part.dates, "MktRF"].to_numpy() for part in real],
    "Linear": earnings(lib.LinearSDF(), real),
    "Adversary": earnings(lib.AdversarialSDF(steps=steps), real),
    "No instruments": earnings(direct_network, real),
}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
year, windows = 12, ["Training", "Validation", "Test"]
sharpes = pd.DataFrame(
    {name: [lib.sharpe_ratio(f, year) for f in parts] for name, parts in returns.items()}, windows
)
figure, ax = plt.subplots(figsize=(7.2, 3.6))
colours = ["C7", "C1", "C0", "C2"]
for j, (name, marker, colour) in enumerate(zip(returns, "Dso^", colours, strict=True)):
    places = np.arange(3) + 0.22 * (j - 1.7)
    ax.vlines(places, *np.transpose([lib.sharpe_interval(f, year) for f in returns[name]]), colour)
    ax.plot(places, sharpes[name], marker, color=colour, markersize=6, label=name)
    for place, value in zip(places, sharpes[name], strict=True):
        ax.text(place + 0.035, value, signed(value, ".2f"), va="center", fontsize=8)
spans = [" to ".join(part.dates[[0, -1]].astype("datetime64[M]").astype(str)) for part in real]
ax.set_xticks(range(3), [f"{name}\n{span}" for name, span in zip(windows, spans, strict=True)])
ax.axhline(0, color="C6", linewidth=0.8)
ax.set(ylabel="Annual Sharpe ratio", xlim=(-0.45, 2.5))
ax.grid(False, axis="x")
figure.legend(loc="outside upper center", ncols=4)
show(
    figure,
    "Training, validation and test Sharpe ratios with intervals. "
    + " ".join(f"{n}: {', '.join(f'{v:.2f}' for v in sharpes[n])}." for n in sharpes),
    caption="Sharpe ratios of excess returns, with 95% intervals and before trading costs. Only "
    "the test window had no say in the fitted weights.",
)


# %% jupyter={"source_hidden": true} tags=["remove-input"]
def against(name, other):
    gap = lib.compare_sharpe_ratios(returns[name][2], returns[other][2], year)
    return gap.difference, gap.low, gap.high


pairs = [("Linear", "Market"), ("Adversary", "Linear"), ("Adversary", "No instruments")]
gaps = pd.DataFrame(
    [against(*pair) for pair in pairs],
    [f"{name} less {other.lower()}" for name, other in pairs],
    ["Difference", "95% from", "to"],
)
table(gaps, "Differences in the test Sharpe ratio, paired by date.", dict.fromkeys(gaps, "{:.2f}"))
years = len(real[2].dates) / year
say(f"""
    Every model loses much of its Sharpe ratio on the test dates, and none of these differences can
    be told from zero. The networks add little or nothing to the linear model. Whether that
    beats the market is left open, for an annual Sharpe ratio has a standard error of about one over
    the root of the number of years, however often returns are sampled. With {years:.0f} test years,
    that is {years**-0.5:.2f}.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("none of these differences can be told from zero"):
    assert (gaps["95% from"] < 0).all() and (gaps["to"] > 0).all()
with claim("The networks add little or nothing to the linear model"):
    assert gaps["to"]["Adversary less linear"] < 0.25
with claim("the market, which was fitted to nothing, falls as well"):
    assert sharpes["Market"].idxmin() == "Test"
with claim("Every model loses much of its Sharpe ratio on the test dates"):
    assert (sharpes.iloc[2, 1:] < 0.7 * sharpes.iloc[:2, 1:].min()).all()

# %% [markdown]
# <!-- slide: Expect a fall on the test dates
# - The **training** ratio is the very thing that was maximised.
# - The **validation** ratio is the best of several tries.
# - Only the **test** ratio is honest, and its standard error is about $1 / \sqrt{\text{years}}$.
# -->
#
# Expect such a fall. The training ratio is the very thing that was maximised, and the validation
# ratio is the best of several tries. Only the test ratio is an honest estimate, and it is a noisy
# one. The dates matter too: the market, which was fitted to nothing, falls as well. And a pattern
# that paid for decades may fade once it is known. Chapter 14 of Jansen's *Machine Learning for
# Trading* runs such a model on daily returns, and its three ratios are 1.28, 0.84 and −0.01.
#
# ### Single stocks
#
# <!-- slide: Single stocks, in excess of the average stock
# Sharpe ratios before costs, with the test dates' interval:
# [table: average stock]
# -->
#
# The course's prices come with no safe rate. But the difference of any two returns costs nothing,
# so it is an excess return too. We price each stock *in excess of the average stock*, in which the
# safe rate cancels. That asks why some stocks earn more than others, and leaves out why stocks earn
# more than bills.

# %%
raw = lib.make_panel(lib.course_prices())
average = raw.date_sums(raw.returns) / raw.date_sums(np.isfinite(raw.returns)).clip(1)
relative = replace(raw, returns=raw.returns - average[raw.day])
stocks = lib.make_splits(relative, lib.Settings())[0]
models = {"Linear": lib.LinearSDF(), "Adversary": lib.AdversarialSDF(steps=steps)}
on_stocks = {name: earnings(model, stocks) for name, model in models.items()}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
year = raw.periods_per_year
by_window = pd.DataFrame(
    [
        [*(lib.sharpe_ratio(f, year) for f in parts), *lib.sharpe_interval(parts[2], year)]
        for parts in on_stocks.values()
    ],
    index=list(on_stocks),
    columns=[*windows, "95% from", "to"],
)
table(
    by_window,
    "Sharpe ratios of returns in excess of the average stock's, before trading costs. The interval "
    f"is for the test dates, {stocks.test.dates[0]} to {stocks.test.dates[-1]}."
    + " With so few of them, even it is unreliable."
    * (len(stocks.test.dates) < 50),
    formats=dict.fromkeys(by_window, "{:.2f}"),
)
paid = by_window.index[by_window["95% from"] > 0]
whose = "both models" if len(paid) == 2 else f"the {''.join(paid).lower()} model alone"
finding = (
    f"The test interval lies above zero for {whose.replace('adversary', 'adversarial')}."
    if len(paid)
    else "Neither test interval lies above zero, so neither model has been shown to earn anything."
)
trained_on, _, tested_on = by_window.loc["Adversary", windows]
say(f"""
    The network's ratio is {signed(trained_on, ".2f")} on the dates that it learnt from, and
    {signed(tested_on, ".2f")} on the test dates. {finding}
""")

# %% [markdown]
# If the stocks were picked as survivors, as the course's own were, a rule that buys small or
# falling firms is flattered, since none of them failed
# ([chapter 12](12_misleading_backtests.ipynb)). And on the course's 500 stocks, even the network's
# test ratio is not untouched. We chose to start it from the linear weights after seeing test ratios
# on them, so read that one as optimistic.
#
# <!-- slide: Wide intervals are the price of aiming at means
# - An autoencoder learns from **covariances**. Every stock on every day sharpens those.
# - A discount factor learns from **average returns**. Only the passing of years sharpens them.
# -->
#
# Wide intervals are the price of aiming at means. The autoencoder learns from covariances, and
# every stock on every day sharpens those. A discount factor learns from average returns, and only
# the passing of years sharpens them.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("sdf-staircase")

# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - One portfolio prices every asset: the one with the best Sharpe ratio.
# - A model prices the instruments that it was fitted to. An adversary finds the others.
# - Show training, validation and test Sharpe ratios together, and believe only the last.
# -->
#
# - One portfolio prices every asset. It has the least $\mathbb{E}[m^2]$, and the best Sharpe ratio.
# - With linear weights it is a regression of ones on managed portfolios, best shrunk.
# - Instruments turn a condition on every date into averages over dates. A model prices those that
#   it was fitted to, and an adversary looks for those that it does not.
# - An adversary beats fixed instruments. It does not beat minimising $\mathbb{E}[m^2]$, which has
#   the same solution.
# - Means are learnt slowly. Show training, validation and test Sharpe ratios together, with
#   intervals, and believe only the last.
# - That completes the course's models. [Chapter 14](14_your_own_data.ipynb) turns to your own data.
#
# ## Exercises
#
# ### Exercise 13.1: a Sharpe ratio out of nothing
#
# Set every premium to zero, and fit the unshrunk linear model to ten years of data. What training
# Sharpe ratio do you expect? Average its square over 100 markets.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `lib.simulate_market(N, 120, seed=seed, **design)` has no premia, and
# `lib.LinearSDF(shrinkages=(0,))` does not shrink. How many portfolios does it mix, and how
# uncertain is the Sharpe ratio of each?
#
# </details>

# %% tags=["answer"]
mean_square = ...  # the mean of the squared annual Sharpe ratio


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("13.1", "mean_square")
def expected():
    right = (len(train.names) + 1) / 10 * 120 / (120 - 8)  # with the small-sample factor
    mistakes = {
        "That is for a month. Pass 12 to `lib.sharpe_ratio`.": right / 12,
        "That is the mean of the ratio, or the root of its mean square.": right**0.5,
    }
    yield Answer(right, mistakes, rtol=0.2)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 13.1
squares = []
for seed in range(100):
    null = lib.simulate_market(N, 120, seed=seed, **design).panel
    found = lib.LinearSDF(shrinkages=(0,)).fit(null, null).factors(null)
    squares.append(lib.sharpe_ratio(found, 12) ** 2)
print(f"root mean square {np.mean(squares) ** 0.5:.2f}, predicted {0.6**0.5:.2f}")
mean_square = np.mean(squares)
with claim(r"luck alone gives about $\sqrt{6/10}$"):
    assert abs(np.sqrt(np.mean(squares)) - np.sqrt(0.6)) < 0.12

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 13.1</b>: what it shows</summary>
#
# Think of the six portfolios as rotated to be uncorrelated. Each has a sample Sharpe ratio with a
# variance of 1/10, and the regression adds up their squares. So luck alone gives about
# $\sqrt{6/10}$: the root of the number of portfolios over the number of years.
#
# </details>

# %% [markdown]
# ### Exercise 13.2: give the linear model a hint
#
# Add $z_2^2 - 1/3$ to the characteristics, and refit the linear model. How does it compare with the
# network?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `replace(part, z=..., names=...)` copies a panel with other characteristics. $z_2$ is column 1 of
# `part.z`. Extend all three panels, and score the weights with `true_sharpe`.
#
# </details>

# %% tags=["answer"]
with_hint = ...  # the true Sharpe ratio of the refitted linear model


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("13.2", "with_hint")
def expected():
    def extended_by(column):
        parts = [
            replace(
                part, z=np.c_[part.z, part.z[:, column] ** 2 - 1 / 3], names=(*part.names, "new")
            )
            for part in (train, valid, test)
        ]
        return true_sharpe(lib.LinearSDF().fit(*parts[:2]).loadings(parts[2])[:, 0])

    mistakes = {
        "You have squared $z_3$. Columns count from 0, so $z_2$ is column 1.": extended_by(2)
    }
    yield Answer(extended_by(1), mistakes, rtol=0.02)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 13.2
def hinted(part):
    z = np.column_stack([part.z, part.z[:, 1] ** 2 - 1 / 3])
    return replace(part, z=z, names=(*part.names, "bowl"))


informed = lib.LinearSDF().fit(hinted(train), hinted(valid))
with_hint = true_sharpe(informed.loadings(hinted(test))[:, 0])
network = true_sharpe(adversarial.loadings(test)[:, 0])
print(f"with the hint {with_hint:.2f}, the network {network:.2f}")
with claim("It is about as good"):
    assert abs(with_hint - network) < 0.2

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 13.2</b>: what it shows</summary>
#
# It is about as good. The closed form needs weights that are linear in *something*, and the
# network's whole contribution was to find that something unaided.
#
# </details>

# %% [markdown]
# ### Exercise 13.3: twenty years, not two hundred
#
# Refit the network on the first 15 years of `train`, with the first 5 of `valid`. What is its true
# Sharpe ratio, and what did it show in training?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Fifteen years are `train[:180]`. The training record is the Sharpe ratio of `factors` on those
# same dates, and the truth is `true_sharpe` of the weights on `test`.
#
# </details>

# %% tags=["answer"]
short = ...  # the refitted network
claimed = ...  # its annual Sharpe ratio on its 15 years of training
delivered = ...  # its true Sharpe ratio


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("13.3", "short", "claimed", "delivered")
def expected():
    def start(seen, checked):
        """The linear weights from which a network starts, which show what it was fitted to."""
        return lib.LinearSDF().fit(seen, checked).learned["theta"]

    mistakes = {
        "You have fitted 15 months. Fifteen years are 180.": start(train[:15], valid[:5]),
        "You have fitted all of `train`.": start(train, valid),
    }
    yield Answer(start(train[:180], valid[:60]), mistakes, probe=lambda fit: fit.learned["theta"])
    ratio = lib.sharpe_ratio(short.factors(train[:180]), 12)
    yield Answer(ratio, {"That is for a month. Pass 12.": ratio / 12**0.5}, rtol=0.01)
    mistakes = {
        "That is what it earned on the test dates. Use `true_sharpe`.": lib.sharpe_ratio(
            short.factors(test), 12
        )
    }
    yield Answer(true_sharpe(short.loadings(test)[:, 0]), mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 13.3
short = lib.AdversarialSDF(steps=steps).fit(train[:180], valid[:60])
claimed = lib.sharpe_ratio(short.factors(train[:180]), 12)
delivered = true_sharpe(short.loadings(test)[:, 0])
print(f"in training {claimed:.2f}, in truth {delivered:.2f}, the best {best:.2f}")
with claim("Less data makes the portfolio worse, and its training record overstates it"):
    assert delivered < reached["Adversarial"] and delivered < claimed

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 13.3</b>: what it shows</summary>
#
# Less data makes the portfolio worse, and its training record overstates it. This market never
# changes, and its premia are generous. A real one is less kind on both counts.
#
# </details>

# %% [markdown]
# ### Exercise 13.4: an adversary by regression
#
# Hold the linear model's $m$ fixed. Let the adversary mix 15 rules: $z_p$, $z_p^2 - 1/3$ and
# $z_p^3$ for each characteristic. Use [(13.10)] to find its best mix on the training dates in one
# step. Which rule does it lean on?
#
# [(13.10)]: <#equation-13-10>

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# With $m$ fixed, which term of [(13.10)] can the adversary change? A rule's return is
# `train.date_sums(h * train.returns) / N`, and $m$ is one less the linear model's factor.
#
# </details>
#
# [(13.10)]: <#equation-13-10>

# %% tags=["answer"]
mix = ...  # 15 weights: line, square and cube of z1, then those of z2, and so on


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("13.4", "mix")
def expected():
    h = np.stack([train.z, train.z**2 - 1 / 3, train.z**3], axis=2).reshape(-1, N, 15)
    q = np.mean(h * train.returns.reshape(-1, N, 1), axis=1)
    m = 1 - linear.factors(train)[:, 0]
    right, pure, inverted = np.linalg.solve(q.T @ q, q.T @ np.c_[m, np.ones(len(m)), 1 - m]).T
    mistakes = {
        "That regresses ones, which fits a new model. Regress $m$.": pure,
        "That regresses the factor $f$. Regress $m = 1 - f$.": inverted,
        "Leave out the intercept: a constant is no portfolio.": np.linalg.lstsq(
            q - q.mean(axis=0), m
        )[0],
    }
    yield Answer(right, mistakes, up_to="scale", within=0.005)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 13.4
Q = pd.DataFrame()
for p, z in enumerate(train.z.T, 1):
    for shape, h in {"line": z, "square": z**2 - 1 / 3, "cube": z**3}.items():
        Q[f"{shape} of z{p}"] = train.date_sums(h * train.returns) / N
fit = OLS(1 - linear.factors(train)[:, 0], Q).fit()
mix = fit.params
for rule, t in fit.tvalues.abs().nlargest(3).items():
    print(f"{rule}: |t| = {t:.1f}")
with claim("The square of $z_2$ stands out"):
    assert fit.tvalues.abs().idxmax() == "square of z2"

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 13.4</b>: what it shows</summary>
#
# With $m$ fixed, the adversary minimises $\mathbb{E}[(m - q)^2]$, so it regresses $m$ on the rules'
# returns. The square of $z_2$ stands out: the adversary has named the bowl, and with it the hint of
# exercise 13.2.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(13)
