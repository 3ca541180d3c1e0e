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
# # When the truth is known
#
# <!-- slide: Today
# - The paper's simulation, and the best score that it allows
# - A factor that managed portfolios cannot see
# - A cure, and whether its gain is real
# - The size and the power of our own test
# -->
#
# **Objectives.** After this chapter you can
#
# - work out the best score that a simulation allows, and compare models with standard errors;
# - say which factors managed portfolios cannot carry;
# - explain the projected autoencoder, and check that its gain is not mechanical;
# - measure the size and the power of a test.
#
# **Prerequisites.** The autoencoder of [chapter 9](09_conditional_autoencoder.ipynb), and the
# forecasts and IC test of [chapter 10](10_forecasting.ipynb).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import norm

import lib
from lib import claim, label, listed, quiz, review, say, show, signed, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
n_factors = 3  # that the live models fit, where the truth has three; try 2
repetitions = 3  # markets in the live Monte Carlo; try 2
seed = 0  # of the one market that we study closely; try 1
trials = 20  # markets of each kind on which we test the test; try 4

# %% [markdown]
# ## Is it the model, or the market?
#
# <!-- slide: A model finds little. Whose fault is it?
# - The **market**: there is little to find.
# - The **model**: it cannot find it.
# - The **test**: it cannot see that it has.
#
# How could we tell them apart?
# -->
#
# When a model finds little in real prices, there are three suspects. There may be little to find.
# The model may be unable to find it. Or our test may be unable to see that it has. Real data cannot
# tell these apart. A simulation can, because we decide what there is to find.
#
# We repeat the experiment in section 4 of [Gu, Kelly and Xiu (2021)]. Each market has $N = 200$
# stocks and $T = 180$ months.
#
# - There are 50 **characteristics**. Each follows a stationary AR(1), with a persistence drawn
#   uniformly between 0.9 and 1, and is ranked within each date to lie between −1 and 1.
# - There are 50 **driving series** $\xi_t$, independent and normal, with mean 0.03 and standard
#   deviation 0.1. The three factors are the first three of them, plus noise of size 0.01.
# - Returns are loadings times factors, plus 0.1 times a draw from Student's $t$ with five degrees
#   of freedom.
#
# <!-- slide: Simulate, so that we decide what there is to find
# Of 50 characteristics, only three matter:
# [equation: (11.1)]
# Each market has 200 stocks and 180 months.
# -->
#
# Only three characteristics matter, in one of two **designs**:
#
# <span id="equation-11-1"></span>$$\begin{aligned}
# \text{linear:} \quad g(z) &= (1.2 z_1,\; z_2,\; 0.8 z_3), \\
# \text{nonlinear:} \quad g(z) &= (z_1^2,\; 2 z_1 z_2,\; 0.6 \operatorname{sign} z_3).
# \end{aligned} \tag{11.1}$$
#
# The three thirds of the dates train, validate and test. PCA and IPCA have nothing to validate, so
# they are fitted to the first two thirds. IPCA gets no constant, since that is the version that
# reproduces the paper's figures.
#
# [Gu, Kelly and Xiu (2021)]: <https://doi.org/10.1016/j.jeconom.2020.07.009> "Autoencoder asset pricing models"

# %%
market = lib.simulate_paper(lib.nonlinear_loadings, seed)
train, valid, test = market.panel[:60], market.panel[60:120], market.panel[120:]

# %% [markdown]
# ### The best possible score
#
# <!-- slide: First work out what a perfect model would score
# [equation: (11.2)]
# [output]
# So about 40% is full marks.
# -->
#
# Before fitting anything, work out what a perfect model would score. The three loadings are
# orthogonal, and the factors have the same mean square, so
#
# <span id="equation-11-2"></span>$$R^2 = \frac{\mathbb{E}[f_k^2] \sum_k \mathbb{E}[\beta_k^2]}
# {\mathbb{E}[f_k^2] \sum_k \mathbb{E}[\beta_k^2] + \operatorname{Var}(\varepsilon)}. \tag{11.2}$$
#
# A forecast knows only the factors' mean, so for the predictive $R^2$ the numerator has $\mu_k^2$
# in place of $\mathbb{E}[f_k^2]$. Ranks are uniform, with $\mathbb{E}[z^2] = 1/3$ and
# $\mathbb{E}[z^4] = 1/5$.

# %%
beta_squares = np.array([1 / 5, 4 / 9, 0.6**2])  # the nonlinear design
factor_square, noise_variance = 0.03**2 + 0.1**2 + 0.01**2, 0.1**2 * 5 / 3
return_square = factor_square * beta_squares.sum() + noise_variance
shares = factor_square * beta_squares / return_square
print("total R² {:.1%} = {:.1%} + {:.1%} + {:.1%}".format(shares.sum(), *shares))
print(f"predictive R² {0.03**2 * beta_squares.sum() / return_square:.1%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "a total $R^2$ of about 40% is full marks. The linear design is scaled to give nearly the same"
):
    linear_signal = factor_square * (1.2**2 + 1 + 0.8**2) / 3
    assert np.allclose(
        [shares.sum(), linear_signal / (linear_signal + noise_variance)], 0.4, atol=0.005
    )

# %% [markdown]
# So a total $R^2$ of about 40% is full marks. The linear design is scaled to give nearly the same.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("truth-ceiling")

# %% [markdown]
# ### One market is an anecdote
#
# <!-- slide: One market is an anecdote
# Repeat on fresh markets, and report each model's **gap** to the truth. $R^2$ in per cent, with
# standard errors:
# [table | Total | Gap]
# -->
#
# Sixty test months are few. If the factors happen to be lively in them, every model scores well. A
# **Monte Carlo** experiment repeats everything on fresh markets, and reports each mean with its
# standard error: the standard deviation over the markets, divided by the root of their number.
#
# Every model meets the same markets, so we also report its **gap**, which is its total $R^2$ less
# the true model's on the same market. The luck of the draw largely cancels in a gap.

# %%
rivals = ["pca", "ipca", "ca1"]
runs = lib.monte_carlo("nonlinear", rivals, n_factors, repetitions)
live = lib.summarise(runs)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
SCORES = {
    "total_r2": "Total",
    "gap": "Gap",
    "held_out_r2": "Held-out",
    "predictive_r2": "Predictive",
}


def name_of(model):
    kind, *variants = model.split("_")
    return label(kind) + "\u00a0oracle" * ("fed" in variants)


def with_error(row, score):
    """A mean and its standard error, in per cent."""
    digits = ".2f" if score == "predictive_r2" else ".1f"
    return f"{signed(100 * row[score], digits)}\u00a0({100 * row[score + '_se']:{digits}})"


def scores_table(rows):
    columns = {title: rows.apply(with_error, axis=1, score=s) for s, title in SCORES.items()}
    return pd.DataFrame(columns).rename(index=name_of).rename_axis(None)


live = live.to_pandas().set_index("model")
table(
    scores_table(live), f"{repetitions} nonlinear markets: $R^2$ in per cent, with standard errors"
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Three markets are too few"):
    assert repetitions == 3
with claim("here it falls far short"):
    assert live.gap["ca1"] < -0.12

# %% [markdown]
# <!-- slide: Why does CA1 fall so far short?
# It matched the truth in chapter 9, and its beta network can draw any curve.
#
# Here the loadings are $z_1^2$, $z_1 z_2$ and the sign of $z_3$.
# -->
#
# Three markets are too few to say anything about the predictive $R^2$, and even the standard errors
# are rough. But one result is beyond doubt. CA1 matched the truth in chapter 9, and here it falls
# far short.
#
# ## The blind spot
#
# <!-- slide: A factor reaches $x_t$ only through its linear part
# [equation: (11.3)]
# [output]
# $z_1 z_2$ has neither a level nor a slope. It cancels in every managed portfolio.
# -->
#
# The fault is not in the beta network, but in what the factor network reads. Put
# $r_t = B f_t + \varepsilon_t$ into the managed portfolios, where $B$ holds the stocks' loadings:
#
# <span id="equation-11-3"></span>$$x_t = (Z'Z)^{-1} Z' B \, f_t + (Z'Z)^{-1} Z' \varepsilon_t. \tag{11.3}$$
#
# Column $k$ of $(Z'Z)^{-1} Z' B$ is the regression of loading $k$ on the characteristics and a
# constant. **A factor reaches $x_t$ only through the linear part of its loading.** How large is
# that part?

# %%
Z = np.column_stack([market.panel.z[:, :3], np.ones(len(market.panel.z))])
B = market.truth.loadings(market.panel)
linear_part = Z @ np.linalg.lstsq(Z, B)[0]
carried = np.sum(linear_part**2, axis=0) / np.sum(B**2, axis=0)
print("linear share of each loading:", *(f"{share:.0%}" for share in carried))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    The square $z_1^2$ has a level, so the constant's portfolio carries its factor. The sign of
    $z_3$ has a slope. But $z_1 z_2$ has neither: it is positive when the two ranks agree and
    negative when they differ, so it cancels in any portfolio that is linear in them. Chance
    correlations with the 50 characteristics let some of it through on each date, but they drift,
    and one fixed $W$ cannot follow them.

    That factor is the largest of the three, worth {100 * shares[1]:.0f} points. Without it, CA1
    can hope for about {shares[[0, 2]].sum():.0%}, however well it draws curves. IPCA without a
    constant sees only the linear three quarters of the third factor, which gives
    {0.75 * shares[2]:.1%}. The in-sample bias of $K/N$ brings that to about
    {0.75 * shares[2] + 3 / 200 * (1 - shares[2]):.0%}.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("But $z_1 z_2$ has neither"):
    assert np.allclose(carried, [5 / 9, 0, 3 / 4], atol=0.03) and shares.argmax() == 1

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("truth-invisible-loadings")

# %% [markdown]
# ## The paper's table, and ours
#
# <!-- slide: Then how did the paper reach 31.8%?
# Its CA1 beats the ceiling that managed portfolios allow.
#
# It does not say what its factor network read. What else could it have been?
# -->
#
# Yet the paper reports 31.8% for CA1 in this design. It does not say what its factor network read
# in the simulation, and there is a second candidate: the driving series $\xi_t$ themselves, which
# it also calls $x_t$. They contain all three factors, almost without noise. So we run each network
# both ways. The second is an **oracle**: it is told something that no real investor could know.
#
# <!-- slide: An oracle, told the driving series, comes close
# [figure]
# No real market supplies that input.
# -->
#
# A replication should follow the original's method, so the oracles are trained as the paper's
# networks were: by Adam, from a random start, with batch normalisation and an L1 penalty. The paper
# reports neither the penalty's strength nor how long it trained. We set both, on other markets than
# these, to bring our scores near theirs. So agreement will show that their figures *can* arise in this way, and no more.
#
# The results below are recorded, because they take many minutes. `latentbook record montecarlo`
# makes them all again, and this command runs CA1 and its oracle:
#
# ```
# latentbook montecarlo --design nonlinear --repetitions 20 --models ca1,ca1_fed
# ```

# %% jupyter={"source_hidden": true} tags=["hide-input"]
recorded = lib.recorded("montecarlo").to_pandas().set_index(["design", "n_factors", "model"])
recorded = recorded.sort_index()
at_three = recorded.xs(3, level="n_factors")
published = list(lib.TABLE_SIX["linear"])
networks = [model for model in published if model.startswith("ca")]

figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.7), sharex=True, sharey=True)
for ax, design in zip(axes, lib.TABLE_SIX, strict=True):
    ours = 100 * at_three.loc[design]
    places = np.arange(len(published))
    paper = [lib.TABLE_SIX[design][model][0] for model in published]
    ax.barh(places, paper, color="0.85", height=0.7, label="The paper")
    series = [(published, "o", "Ours"), ([f"{n}_fed" for n in networks], "D", "Our oracle")]
    for (models, marker, name), shift in zip(series, (-0.13, 0.13), strict=True):
        rows, heights = ours.loc[models], places[-len(models) :] + shift
        ax.errorbar(rows.total_r2, heights, xerr=2 * rows.total_r2_se, fmt=marker, label=name)
    ax.axvline(ours.total_r2["truth"], color="C6", linestyle=":", label="Truth")
    ax.set(title=f"{design.capitalize()} design", xlabel="Total $R^2$ (%)", ylim=(5.6, -0.6))
    ax.set_yticks(places, map(name_of, published))
    ax.grid(False, axis="y")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4)
linear, nonlinear = at_three.loc["linear"], at_three.loc["nonlinear"]
show(
    figure,
    "Bars for the paper's total R² and dots for ours, for six models in two designs. In the "
    f"nonlinear design our CA1 scores {nonlinear.total_r2['ca1']:.0%} on managed portfolios and "
    f"{nonlinear.total_r2['ca1_fed']:.0%} as an oracle. The tables below give every number.",
    caption="Recorded results at $K = 3$ against Table 6 of Gu, Kelly and Xiu (2021). Whiskers "
    "reach two standard errors each way.",
    name="table_six",
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
order = ["truth", "pca", "ipca", *networks, *(f"{n}_fed" for n in networks)]
for design in lib.TABLE_SIX:
    rows = at_three.loc[design].loc[order]
    ours = scores_table(rows)
    paper = [lib.table_six(design, model) for model in order]
    columns = {
        "Markets": rows.repetitions.to_numpy(),
        "Total": ours.Total,
        "Paper's total": [pair and f"{100 * pair[0]:.1f}" for pair in paper],
        "Predictive": ours.Predictive,
        "Paper's predictive": [pair and f"{100 * pair[1]:.2f}" for pair in paper],
    }
    table(
        pd.DataFrame(columns),
        f"The {design} design, recorded: $R^2$ in per cent, with standard errors. Rows that "
        "average different numbers of markets also differ by the luck of those markets.",
    )


# %% [markdown]
# ### Reading the differences
#
# <!-- slide: Read a replication by three questions
# 1. **How large a difference is chance?** Their means have standard errors too.
# 2. **Are the markets the same?** Check the models that leave no choice.
# 3. **Are the networks the same?** Only then compare those.
# -->
#
# Two tables of random numbers never agree exactly. To read a replication, ask three questions in
# turn.
#
# **How large a difference is chance?** The paper's figures are means over 100 markets, so they have
# standard errors too. If its markets vary as ours do, with a standard deviation $s$, and we average
# $n$ of them, then the difference between the two means has the standard error
# $s \sqrt{1/n + 1/100}$. Within two of those, the tables agree.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def excess(design, model):
    """Our total R² less the paper's, in points and in standard errors of that difference."""
    row = at_three.loc[design, model]
    difference = row.total_r2 - lib.table_six(design, model)[0]
    return 100 * difference, difference / row.total_r2_se / np.sqrt(1 + row.repetitions / 100)


compared = ["pca", "ipca", *(f"{model}_fed" for model in networks)]
differences = {
    design.capitalize(): [
        "{}\u00a0({})".format(*(signed(value, ".1f") for value in excess(design, model)))
        for model in compared
    ]
    for design in lib.TABLE_SIX
}
table(
    pd.DataFrame(differences, map(name_of, compared)),
    "Our total $R^2$ less the paper's, in points (and in standard errors of the difference)",
)


# %% jupyter={"source_hidden": true} tags=["remove-input"]
pca_gap = max(abs(excess(design, "pca")[0]) for design in lib.TABLE_SIX)
say(f"""
    **Have we built the same markets?** Look first at the models that leave an implementer no
    choice, PCA and IPCA. If they disagreed, nothing else would be worth comparing.
    IPCA agrees in both designs, and PCA is within {pca_gap:.1f} points.

    **Have we built the same networks?** Not if they read managed portfolios. In the nonlinear
    design those allow about {shares[[0, 2]].sum():.0%}, and the paper reports 31.8%. No
    training can pass a ceiling, so we turn to the oracles. CA1's lands within a point of the
    paper's in both designs. In the linear design, CA1 and CA2 both agree with it up to chance. In
    the nonlinear design ours score higher, CA2 by {excess("nonlinear", "ca2_fed")[0]:.1f} points,
    which is more than chance. Our networks are near relatives of theirs, and no twins.

    The other depths agree less well. The paper's nonlinear CA3 collapses to 14.6%, while ours keeps
    {nonlinear.total_r2["ca3_fed"]:.1%}. A deeper network has room to draw any curve that CA1 can, so
    where it scores less, the cause is training on little data. Such a score belongs to the training
    as much as to the model, and is the hardest kind to reproduce.

    CA0 gives one more clue. In the linear design the paper's is seven points under its IPCA, though
    chapter 9 showed that on managed portfolios the two are almost one model. Our CA0 oracle falls
    behind too, if only by {100 * (linear.gap["ipca"] - linear.gap["ca0_fed"]):.0f} points, for its
    score has no $K/N$ bias.

    We infer that the paper's networks were oracles, though we cannot confirm it. If so, **its
    figures rely on an input that no real market supplies.**
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Have we built the same markets?"):
    assert all(abs(excess(design, "ipca")[1]) < 2 for design in lib.TABLE_SIX)
with claim("Not if they read managed portfolios"):
    assert nonlinear.total_r2[networks].max() < 0.26 < nonlinear.total_r2["ca1_fed"]
with claim("PCA is within"):
    assert pca_gap < 1
with claim("lands within a point of the paper's in both designs"):
    assert all(abs(excess(design, "ca1_fed")[0]) < 1 for design in lib.TABLE_SIX)
with claim("CA1 and CA2 both agree with it up to chance"):
    assert all(abs(excess("linear", model)[1]) < 2 for model in ("ca1_fed", "ca2_fed"))
with claim("In the nonlinear design ours score higher"):
    assert excess("nonlinear", "ca1_fed")[0] > 0 and excess("nonlinear", "ca2_fed")[1] > 2
with claim("The other depths agree less well"):
    assert excess("nonlinear", "ca3_fed")[0] > 10
with claim("Our CA0 oracle falls behind too"):
    assert 0.015 < linear.gap["ipca"] - linear.gap["ca0_fed"] < 0.025

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("truth-standard-error")

# %% [markdown]
# ### How many factors?
#
# <!-- slide: Too few factors cost more than too many
# [figure]
# More factors do not cure the blind spot.
# -->
#
# So far we have told every model that $K = 3$. Here is what happens when we do not.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.5), sharey=True)
styles = {"pca": "C7v:", "ipca": "C2s--", "ca1": "C0o-"}
for ax, design in zip(axes, lib.TABLE_SIX, strict=True):
    for model in ["pca", "ipca"] + ["ca1"] * (design == "nonlinear"):
        rows = 100 * recorded.loc[design].xs(model, level="model")
        ax.errorbar(rows.index, rows.gap, 2 * rows.gap_se, fmt=styles[model], label=name_of(model))
    ax.axhline(0, color="C6", linewidth=1)
    ax.set(title=f"{design.capitalize()} design", xlabel="Factors $K$", xticks=rows.index)
axes[0].set_ylabel("Gap to the truth (points)")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
by_k = 100 * recorded.loc["linear"].xs("ipca", level="model")
held_gap = by_k.gap + by_k.held_out_r2 - by_k.total_r2
unfed = 100 * recorded.loc["nonlinear"].gap.unstack()[["pca", "ipca", "ca1"]]
closest = unfed.max(axis=None)
show(
    figure,
    "The gap to the truth against the number of factors, from one to six. In the linear design "
    "IPCA rises steeply until three factors and then levels off near zero. In the nonlinear design "
    f"PCA, IPCA and CA1 stay at least {-closest:.0f} points short.",
    caption="Recorded total $R^2$, less the truth's on the same markets.",
)
say(f"""
    Too few factors cost more than too many. In the linear design IPCA gains
    {by_k.gap[3] - by_k.gap[2]:.1f} points from its third factor. Three more add
    {by_k.gap[6] - by_k.gap[3]:.1f}, which is the bias of $K/N$: on held-out stocks they *lose*
    {held_gap[3] - held_gap[6]:.1f}. So choose $K$ by the held-out score on validation
    dates.

    More factors do not cure the blind spot, for they use the same portfolios. In the nonlinear
    design CA1 gains little after two, which is as many as those portfolios carry.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Too few factors cost more than too many"):
    assert by_k.gap[3] - by_k.gap[2] > 3 > by_k.gap[6] - by_k.gap[3] > 0 and abs(by_k.gap[3]) < 2
    assert held_gap[3] > held_gap[6]
with claim("More factors do not cure the blind spot"):
    assert closest < -10 and unfed.ca1.max() - unfed.ca1[2] < (unfed.ca1[2] - unfed.ca1[1]) / 2

# %% [markdown]
# ## The projected autoencoder
#
# <!-- slide: The cure: regress returns on the network's own loadings
# [equation: (11.4)]
# This **projected autoencoder** has no factor network. Its portfolios bend with $g$, and adapt to
# each date's stocks.
# -->
#
# Equation [(11.3)] suggests its own cure. The portfolio that best carries a factor is one weighted by
# that factor's loadings, and the beta network is already estimating those. So drop the factor
# network. Stack the network's loadings for all stocks in $B_{t-1}$, and regress each date's returns
# on them:
#
# <span id="equation-11-4"></span>$$f_t = (B_{t-1}' B_{t-1} + \Lambda_{t-1})^{-1} B_{t-1}' \, r_t. \tag{11.4}$$
#
# The ridge $\Lambda$ is a thousandth of the diagonal of $B'B$, which keeps the solution stable when two
# columns are alike. The rebuilt returns $B_{t-1} f_t$ are then all but the projection of $r_t$ on
# the loadings, so we call this the **projected autoencoder**.
#
# It joins IPCA's encoder to the autoencoder's decoder. Each factor is still a portfolio whose
# weights are known in advance, but they now bend with $g$, and adapt to each date's stocks. The
# only weights to learn are those of $g$, and PyTorch differentiates through the regression.
#
# The idea has older relatives. [Connor, Hagmann and Linton (2012)] make each loading a function
# of one characteristic, and take factors by regression on those loadings. [Fan, Liao and Wang (2016)]
# project returns on functions of the characteristics before running PCA. Both add up functions of
# one characteristic at a time, where a network can also learn a product such as $z_1 z_2$.
#
# <!-- slide: Train on each stock's error without it
# A factor could single out one wild stock, and match it exactly.
#
# $$\text{leave-one-out error} = \frac{\text{residual}}{1 - h_i}$$
#
# The **leverage** $h_i$ is the weight of a stock's own return in its fit.
# -->
#
# But a regression can cheat. If the network singles out one wild stock, a factor can match that
# stock's return exactly, and the training error falls though nothing has been learnt. So we train
# on each stock's error from the regression *without it*. That takes no refitting. If $h_i$ is the
# stock's **leverage**, the weight of its own return in its fitted value, then this leave-one-out
# error is its ordinary residual divided by $1 - h_i$.
#
# [(11.3)]: <#equation-11-3>
# [Connor, Hagmann and Linton (2012)]: <https://doi.org/10.3982/ECTA7432> "Efficient semiparametric estimation of the Fama–French model and extensions"
# [Fan, Liao and Wang (2016)]: <https://doi.org/10.1214/15-AOS1364> "Projected principal component analysis in factor models"

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.models.projected.ProjectedNetwork.errors)

# %% [markdown]
# <!-- slide: With 47 decoys, select before you fit
# 1. **Screen**: train on all, with a penalty that favours few.
# 2. **Select**: keep the smallest set that validates well.
# 3. **Refit** on that set.
# [output: kept:]
# -->
#
# One problem remains. With 47 decoys and 60 months, a network spends much of its freedom on noise.
# So the fit has three stages, and none of them is told how many characteristics matter.
#
# 1. **Screen.** Train on all the characteristics, with a penalty that favours using few. Rank them
#    by the size of their weights in the first layer.
# 2. **Select.** Train copies of that network on the best 1, 2, 3, … of them, in growing steps up to
#    all. Keep the smallest set that does about as well as any on the validation dates.
# 3. **Refit.** Train the ensemble afresh on that set.

# %%
projected = lib.ProjectedAutoencoder(n_factors).fit(train, valid)
ca1 = lib.ConditionalAutoencoder(n_factors).fit(train, valid)
kept = projected.kept
print("kept:", *np.array(train.names)[kept])

# %% [markdown]
# <!-- slide: It finds the saddle that CA1 cannot see
# [figure]
# -->
#
# We can check [(11.4)] by hand, for one member on one date, with plain least squares.
#
# [(11.4)]: <#equation-11-4>

# %%
member, month = projected.member(0), test[:1]
betas = member.loadings(month)
by_hand = betas @ np.linalg.lstsq(betas, month.winsorised)[0]
agreement = np.corrcoef(by_hand, lib.reconstruct(member, month))[0, 1]
print(f"correlation with the library: {agreement:.4f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("We can check (11.4) by hand"):
    assert agreement > 0.999

# %% jupyter={"source_hidden": true} tags=["hide-input"]
grid = np.linspace(-1, 1, 41)
z = np.zeros((len(grid) ** 2, len(train.names)))
z[:, 0], z[:, 1] = (axis.ravel() for axis in np.meshgrid(grid, grid))
target = market.truth.loadings(test)[:, 1]
surfaces, found = {"Truth": lib.nonlinear_loadings(z)[:, 1]}, {}
for name, model in {"CA1": ca1, "Projected": projected}.items():
    response = np.linalg.lstsq(market.truth.factors(test), model.factors(test))[0][1]
    surfaces[name] = model.member_loadings(z).reshape(len(z), -1) @ response / model.members
    found[name] = 1 - np.sum((model.loadings(test) @ response - target) ** 2) / np.sum(target**2)

figure, axes = plt.subplots(1, 3, figsize=(7.5, 2.8), sharey=True)
models = [market.truth, ca1, projected]
for ax, (name, surface), model in zip(axes, surfaces.items(), models, strict=True):
    levels = np.linspace(-2.1, 2.1, 22)
    heights = surface.reshape(len(grid), -1).clip(-2, 2)
    image = ax.contourf(grid, grid, heights, levels, cmap="RdBu_r")
    ax.set(title=f"{name}: $R^2$ {lib.total_r2(model, test):.1%}", xlabel="$z_1$", aspect="equal")
    ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
axes[0].set_ylabel("$z_2$")
figure.colorbar(image, ax=axes, label="Loading on factor 2", ticks=[-2, 0, 2], shrink=0.85)
show(
    figure,
    "Three maps of the second loading over the first two characteristics. The truth is a saddle, "
    "high in two opposite corners and low in the others. CA1's map is almost blank. The projected "
    "autoencoder's is the same saddle.",
    caption="How a stock's rebuilt return responds to the true second factor, on the test dates. "
    f"The true response is $2 z_1 z_2$. CA1 captures {max(found['CA1'], 0):.0%} of it, and the "
    f"projected autoencoder {found['Projected']:.0%}.",
    name="blind_spot",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("CA1's map is almost blank. The projected autoencoder's is the same saddle"):
    assert kept[:3].all() and found["CA1"] < 0.15 and found["Projected"] > 0.85


# %% [markdown]
# ### Is the gain real?
#
# <!-- slide: Is the gain real?
# - It regresses on the very returns that it is scored on.
# - We changed two things at once: the encoder, and the characteristics.
#
# What experiment would settle each doubt?
# -->
#
# We should be suspicious, on two counts. A model that regresses on the very returns that it is
# scored on has the whole bias of $K/N$, so we now judge by **held-out** stocks. And we
# changed two things at once: the encoder, and the choice of characteristics. Selection might help
# any model, and it would be unfair to keep it for our own.
#
# <!-- slide: Hold stocks out, and change one thing at a time
# Held-out $R^2$ in per cent, with standard errors:
# [table]
# The gain takes both changes, and the encoder is the larger.
# -->
#
# An **ablation** takes the changes one at a time. Each model below runs twice on the same nonlinear
# markets: with all 50 characteristics, and with just those that the projected autoencoder kept. All
# the networks get the library's trainer, the oracle too.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def shortfall(rows):
    """Points of held-out R² by which each model falls short of the truth on the same markets."""
    return 100 * (rows.total_r2 - rows.gap - rows.held_out_r2)


pairs = {
    "IPCA": ("ipca", "ipca_selected"),
    "CA1": ("ca1", "ca1_selected"),
    "Projected": ("projected_all", "projected"),
    "CA1\u00a0oracle": ("ca1_fed_tuned", "ca1_fed_tuned_selected"),
}
ablation = recorded.loc["ablation", 3]
short = shortfall(ablation)
columns = ["All 50", "Selected"]
table(
    pd.DataFrame(
        [[with_error(ablation.loc[m], "held_out_r2") for m in pair] for pair in pairs.values()],
        pairs,
        columns,
    ),
    f"Recorded held-out $R^2$ in per cent, with standard errors, on {ablation.repetitions.min()} "
    f"markets. The truth scores {100 * ablation.held_out_r2['truth']:.1f}.",
)
say(f"""
    CA1 falls {short["ca1"]:.1f} points short of the truth. Selection alone wins back
    {short["ca1"] - short["ca1_selected"]:.1f} of them, for it cannot cure the blind spot.
    Projection alone wins back {short["ca1"] - short["projected_all"]:.1f}. Together they leave
    {short["projected"]:.1f}. **The gain is real. It takes both changes, and the encoder is the
    larger.**

    About one point of what is left cannot be won by better loadings. The true model is told the
    factors, while ours must estimate three of them from 160 noisy returns, which costs about
    $3/160$ of the noise. The oracle is spared that. Given the same trainer and the same
    characteristics, it is the strongest rival, and falls {short["ca1_fed_tuned_selected"]:.1f}
    points short. So once the decoys are gone, projection does at least as well as knowing the
    driving series, which real data never supplies.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The gain is real. It takes both changes, and the encoder is the larger"):
    assert short["projected"] < short["projected_all"] < short["ca1_selected"] - 5
with claim("projection does at least as well as knowing the driving series"):
    assert short["projected"] < min(3, short["ca1_fed_tuned_selected"])

# %% [markdown]
# <!-- slide: It works unchanged in other designs
# Points of held-out $R^2$ short of the truth:
# [table]
# A simulation shows what a method **can** find, and not what real markets hold.
# -->
#
# A method invented for one design may suit only that design. So we ask it to work unchanged in the
# linear one, and in a third with six active characteristics and other functions. And we ask it to
# forecast.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.other_loadings)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
contest = {"Linear": "linear", "Nonlinear": "nonlinear", "Third": "other"}
entrants = ["ipca", "ca1", "projected"]
shortfalls = pd.DataFrame(
    {title: shortfall(at_three.loc[design].loc[entrants]) for title, design in contest.items()}
)
table(
    shortfalls.rename(index=name_of).rename_axis(None),
    "Points of held-out $R^2$ short of the truth, by design. Recorded, at $K = 3$.",
    dict.fromkeys(contest, "{:.1f}"),
)
forecasts = ablation.predictive_r2
say(f"""
    Where loadings are straight, the projected autoencoder keeps up with IPCA, which is the
    right model there. Where they bend, it leads by a wide margin. These results do not show
    whether it also forecasts better. In the ablation its predictive $R^2$ is
    {forecasts["projected"]:.2%}, against {forecasts["ca1_selected"]:.2%} for CA1 on the same
    characteristics and {forecasts["truth"]:.2%} for the truth, whose standard error is
    {100 * ablation.predictive_r2_se["truth"]:.2f} points.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Where they bend, it leads by a wide margin"):
    lead = shortfalls.drop("projected").min() - shortfalls.loc["projected"]
    assert abs(lead["Linear"]) < 0.6 and lead[["Nonlinear", "Third"]].min() > 4
with claim("These results do not show whether it also forecasts better"):
    assert np.ptp(forecasts[["projected", "ca1_selected"]]) < ablation.predictive_r2_se["truth"]

# %% jupyter={"source_hidden": true} tags=["remove-input"]
real = lib.recorded("league").to_pandas().groupby("model").held_out_r2.max()
say(f"""
    All three designs have a few strong characteristics among many useless ones, which suits a
    method that selects. A simulation shows what a method *can* find, and not what real markets
    hold. In the [league table](10_forecasting.ipynb#The-league-table) of 500 surviving stocks, its
    best held-out $R^2$ is {real["projected"]:.1%}, and IPCA's is {real["ipca"]:.1%}.
""")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("truth-not-mechanical")

# %% [markdown]
# ## Testing the test
#
# <!-- slide: A test makes two promises
# - Its **size**: it rejects in 5% of the markets with nothing to find.
# - Its **power**: it usually rejects when there is something.
#
# For a power of 80%, it needs this many days:
# [equation: (11.5)]
# -->
#
# That leaves the third suspect. Chapter 10 judged forecasts by whether their mean IC differs from
# zero at the 5% level. Such a test makes two promises.
#
# - Its **size** is how often it rejects when there is nothing to find. That should be 5%.
# - Its **power** is how often it rejects when there is something. That should be high.
#
# We measure both by running the whole pipeline on many markets of 50 stocks: fit IPCA to 1,000
# days, forecast with the factors' running mean, and test the ICs that follow. In a **null** market
# no factor has a premium. In the others, we plant one. Here are a few of each.

# %%
for premium in (0, 0.001):
    rate = lib.rejection_rates(premium, days=[250], markets=trials).row(0, named=True)
    ic, rejected = rate["ic"], rate["rejected"]
    print(f"daily premium {premium:.1%}: mean IC {ic:.3f}, rejected {rejected:.0%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("twenty cannot tell it from 10%"):
    assert trials == 20

# %% [markdown]
# A rate of 5% measured on $n$ markets has a standard error of $\sqrt{0.05 \times 0.95 / n}$, so
# twenty cannot tell it from 10%. `latentbook record calibration` runs many more, and these are its
# recorded results.
#
# <!-- slide: Power is the scarce thing
# [figure]
# -->
#
# Beside them we draw what theory expects. If daily ICs are independent, the $t$-statistic after $T$
# days is about normal, and its mean is $\sqrt{T}$ times their mean over their standard deviation.
# Solving [(10.8)] for $T$ gives the days needed for a power of 80%:
#
# <span id="equation-11-5"></span>$$T = \left( \frac{2.8 \; \text{sd}(\text{IC}_t)}{\text{mean IC}} \right)^2. \tag{11.5}$$
#
# [(10.8)]: <10_forecasting.ipynb#equation-10-8>

# %% jupyter={"source_hidden": true} tags=["hide-input"]
calibration = lib.recorded("calibration").to_pandas()
null, planted = calibration.query("premium == 0"), calibration.query("premium > 0")
markets = null.markets.min()
margin = 1.96 * np.sqrt(0.05 * 0.95 / markets)
signals = planted.groupby("premium").last()  # the longest window measures the IC best

figure, (size, power) = plt.subplots(1, 2, figsize=(7.5, 3.5), width_ratios=[1, 1.3])
size.axhspan(5 - 100 * margin, 5 + 100 * margin, color="0.9")
size.axhline(5, color="C6", linewidth=1)
size.plot(null.days, 100 * null.rejected, "o", color="C6")
size.set(title="Size: no premium", ylabel="Markets rejected (%)")
size.set_ylim(0, max(10, 110 * null.rejected.max()))
days = np.geomspace(null.days.min(), null.days.max())
for j, (premium, rows) in enumerate(planted.groupby("premium")):
    ic, spread = signals.loc[premium, ["ic", "ic_sd"]]
    shift = np.sqrt(days) * ic / spread
    power.plot(days, 100 * (norm.cdf(shift - 1.96) + norm.cdf(-shift - 1.96)), f"C{j}", linewidth=1)
    power.plot(rows.days, 100 * rows.rejected, f"C{j}{'osD^v'[j]}", label=f"IC {ic:.3f}")
power.axhline(80, color="C6", linestyle=":", linewidth=1)
power.set(title="Power: a planted premium", ylim=(0, 104))
figure.legend(loc="outside lower right", ncols=len(signals))
for ax in (size, power):
    ax.set(xscale="log", xlabel="Test days")
    ax.set_xticks(null.days, null.days)
    ax.minorticks_off()
lowest, highest = null.rejected.min(), null.rejected.max()
show(
    figure,
    f"Left: with no premium, the test rejects in {lowest:.1%} to {highest:.1%} of markets. Right: "
    "with a premium, rejections rise with the number of days, and sooner for a larger IC.",
    caption="Recorded rejection rates. The grey band holds 95% of the results of a test whose size "
    "is exactly 5%. The curves are the normal approximation, and the dotted line is 80% power.",
    name="size_and_power",
)
needed = (2.8 * signals.ic_sd / signals.ic) ** 2
demands = [f"{n:,.0f} days for an IC of {ic:.3f}" for ic, n in zip(signals.ic, needed, strict=True)]
verdict = "close to its promise" if 0.03 <= lowest <= highest <= 0.08 else "not always near 5%"
say(f"""
    Over {markets:,} null markets the test rejects between {lowest:.1%} and {highest:.1%} of the
    time, depending on the window: **its size is {verdict}**. Power is the scarce thing. By (11.5),
    it takes {listed(demands)}.
""")

# %% [markdown]
# These markets are gentler than real ones, with no bursts of volatility and no drifting premia.
# Passing here is necessary, and not sufficient.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("truth-size-error")

# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - Work out the truth's score first, and compare on the same markets.
# - Managed portfolios carry only the linear part of a loading.
# - Projection has no such blind spot.
# - A test needs testing: its size, and its power.
# -->
#
# - Work out the truth's score first. Then compare models on the same markets, with standard errors.
# - Managed portfolios carry a factor only through the linear part of its loading. No beta network
#   can make up for a factor that the encoder never sees.
# - The projected autoencoder takes its factors by regression on its own loadings, and has no such
#   blind spot. Held-out stocks confirm the gain, and an ablation says which change earned it.
# - A test needs testing: its size on null markets, and its power on planted signals.
# - All this assumed honest data. [Chapter 12](12_misleading_backtests.ipynb) shows how a market
#   with nothing in it can be made to pass.
#
# ## Exercises
#
# ### Exercise 11.1: give IPCA a constant
#
# In the nonlinear design, how many points of $R^2$ should a constant add to IPCA? Work it out from
# `shares`, and then measure it on held-out stocks in five markets.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Which loading has a level? Compare the square of its mean with its mean square. To measure, fit
# `lib.IPCA(3, constant=...)` both ways to the first 120 months of each market.
#
# </details>

# %% tags=["answer"]
predicted = ...  # the gain in R², as a fraction
measured = ...  # its mean over five markets


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("11.1", "predicted", "measured")
def expected():
    right = factor_square * (1 / 3) ** 2 / return_square
    mistakes = {
        "That is the whole of the first factor. A constant carries only its level.": shares[0],
        "That is a share of the first loading. Multiply it by that factor's $R^2$.": 5 / 9,
    }
    yield lib.Answer(right, mistakes, rtol=0.02)
    mistakes = {"Both fits have a constant. Pass `constant=False` to one.": 0}
    yield lib.Answer(right, mistakes, within=0.02)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 11.1
gains = []
for seed in range(5):
    panel = lib.simulate_paper(lib.nonlinear_loadings, seed).panel
    past, future = panel[:120], panel[120:]
    fits = [lib.IPCA(3, constant=c).fit(past) for c in (True, False)]
    gains.append(lib.held_out_r2(fits[0], future) - lib.held_out_r2(fits[1], future))
predicted, measured = 5 / 9 * shares[0], np.mean(gains)
print(f"predicted {predicted:.1%}, measured {measured:.1%}")
with claim("it adds five ninths of the first factor's share"):
    assert abs(measured - predicted) < 0.015

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 11.1</b>: what it shows</summary>
#
# The constant captures the mean of $z_1^2$, which is $1/3$. Its square, $1/9$, is five ninths of
# that loading's mean square, $1/5$. So it adds five ninths of the first factor's share.
#
# </details>

# %% [markdown]
# ### Exercise 11.2: the value of pairing
#
# Run IPCA on ten markets of the linear design. Compare the standard error of its total $R^2$ with
# that of its gap. How many unpaired markets would give the gap's precision?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `lib.summarise` gives `total_r2_se` and `gap_se` for each model. A standard error falls with the
# root of the number of markets.
#
# </details>

# %% tags=["answer"]
summary = ...  # what lib.summarise returns for your ten markets
unpaired = ...  # the number of unpaired markets needed


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("11.2", "summary", "unpaired")
def expected():
    def described(frame):
        return f"{frame['repetitions'].max()} of {frame['model'][-1]}"

    mistakes = {
        "That is the chapter's own experiment. Run IPCA on ten markets.": described(
            lib.summarise(runs)
        )
    }
    yield lib.Answer("10 of ipca", mistakes, probe=described)
    ratio = summary["total_r2_se"][-1] / summary["gap_se"][-1]
    mistakes = {
        "Square the ratio of the standard errors.": 10 * ratio,
        "That is how many times more. Multiply by the ten markets.": ratio**2,
    }
    yield lib.Answer(10 * ratio**2, mistakes, rtol=0.02)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 11.2
summary = lib.summarise(lib.monte_carlo("linear", ["ipca"], repetitions=10))
row = summary.row(1, named=True)
unpaired = 10 * (row["total_r2_se"] / row["gap_se"]) ** 2
print(f"standard errors {row['total_r2_se']:.2%} and {row['gap_se']:.2%}")
print(f"unpaired markets needed: {unpaired:,.0f}")
with claim("Nearly all the variation is in how far the factors happened to move"):
    assert unpaired > 160

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 11.2</b>: what it shows</summary>
#
# Nearly all the variation is in how far the factors happened to move, which IPCA and the truth
# share. For the same reason, two models' intervals can overlap while one wins on every market.
#
# </details>

# %% [markdown]
# ### Exercise 11.3: a design of your own
#
# Take one loading to be $z_1^3$, one $\cos(\pi z_2)$ and one $z_3$. Which factors can IPCA see?
# Predict the share of the truth's $R^2$ that it reaches on held-out stocks, and check.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# For uniform ranks $\mathbb{E}[z^n] = 1/(n + 1)$ when $n$ is even. Find each loading's mean square,
# and that of its regression on its own rank. `lib.monte_carlo` takes a function of `z` as its
# design.
#
# </details>

# %% tags=["answer"]
predicted_share = ...  # IPCA's R² over the truth's, in theory
measured_share = ...  # and on held-out stocks


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@lib.check("11.3", "predicted_share", "measured_share")
def expected():
    u = np.linspace(-1, 1, 2001)
    curves = np.array([u**3, np.cos(np.pi * u), u])
    whole, straight = np.sum(curves**2, axis=1), (curves @ u) ** 2 / (u @ u)
    right = straight.sum() / whole.sum()
    mistakes = {
        "The cube is not all visible: only its linear part is.": whole[[0, 2]].sum() / whole.sum(),
        "The cube is not lost: it has a slope.": whole[2] / whole.sum(),
    }
    yield lib.Answer(right, mistakes, rtol=0.015)
    yield lib.Answer(right - 0.05, within=0.08)  # less the cost of estimating


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 11.3
def my_loadings(z):
    return np.column_stack([z[:, 0] ** 3, np.cos(np.pi * z[:, 1]), z[:, 2]])


mine = lib.summarise(lib.monte_carlo(my_loadings, ["ipca"], repetitions=5))
truth_r2, ipca_r2 = mine["held_out_r2"]
predicted_share = (3 / 25 + 0 + 1 / 3) / (1 / 7 + 1 / 2 + 1 / 3)
measured_share = ipca_r2 / truth_r2
print(f"predicted {predicted_share:.0%}, measured {measured_share:.0%}")
with claim("The measured share is a little lower"):
    assert 0 < predicted_share - measured_share < 0.12

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 11.3</b>: what it shows</summary>
#
# The mean squares are $1/7$, $1/2$ and $1/3$. The cube's linear part is $3 z_1 / 5$, with mean
# square $3/25$, so it is mostly visible. The cosine has neither a level nor a slope, and is lost.
# The measured share is a little lower, since $\Gamma$ and the factors must be estimated.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(11)
