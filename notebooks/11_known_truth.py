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
from lib import label, listed, quiz, review, say, show, signed, source, table

# %% [markdown]
# ## Is it the model, or the market?
#
# When a model finds little in real prices, there are three suspects. There may be little to find.
# The model may be unable to find it. Or our test may be unable to see that it has. Real data cannot
# tell these apart. A simulation can, because we decide what there is to find.
#
# We repeat the experiment in section 4 of Gu, Kelly and Xiu (2021). Each market has $N = 200$
# stocks and $T = 180$ months.
#
# - There are 50 **characteristics**. Each follows a stationary AR(1), with a persistence drawn
#   uniformly between 0.9 and 1, and is ranked within each date to lie between −1 and 1.
# - There are 50 **driving series** $\xi_t$, independent and normal, with mean 0.03 and standard
#   deviation 0.1. The three factors are the first three of them, plus noise of size 0.01.
# - Returns are loadings times factors, plus 0.1 times a draw from Student's $t$ with five degrees
#   of freedom.
#
# Only three characteristics matter, in one of two **designs**:
#
# $$\begin{aligned}
# \text{linear:} \quad g(z) &= (1.2 z_1,\; z_2,\; 0.8 z_3), \\
# \text{nonlinear:} \quad g(z) &= (z_1^2,\; 2 z_1 z_2,\; 0.6 \operatorname{sign} z_3).
# \end{aligned} \tag{11.1}$$
#
# The three thirds of the dates train, validate and test. PCA and IPCA have nothing to validate, so
# they are fitted to the first two thirds. IPCA gets no constant, since that is the version that
# reproduces the paper's figures.

# %%
market = lib.simulate_paper(lib.nonlinear_loadings, seed=0)
train, valid, test = market.panel[:60], market.panel[60:120], market.panel[120:]

# %% [markdown]
# ### The best possible score
#
# Before fitting anything, work out what a perfect model would score. The three loadings are
# orthogonal, and the factors have the same mean square, so
#
# $$R^2 = \frac{\mathbb{E}[f_k^2] \sum_k \mathbb{E}[\beta_k^2]}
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

# %% [markdown]
# So a total $R^2$ of about 40% is full marks. The linear design is scaled to give nearly the same.

# %% tags=["remove-cell"]
linear_signal = factor_square * (1.2**2 + 1 + 0.8**2) / 3
assert np.allclose(
    [shares.sum(), linear_signal / (linear_signal + noise_variance)], 0.4, atol=0.005
)

# %% tags=["remove-input"]
quiz("truth-ceiling")

# %% [markdown]
# ### One market is an anecdote
#
# Sixty test months are few. If the factors happen to be lively in them, every model scores well. A
# **Monte Carlo** experiment repeats everything on fresh markets, and reports each mean with its
# standard error: the standard deviation over the markets, divided by the root of their number.
#
# Every model meets the same markets, so we also report its **gap**, which is its total $R^2$ less
# the true model's on the same market. The luck of the draw largely cancels in a gap.

# %%
runs = lib.monte_carlo("nonlinear", ["pca", "ipca", "ca1"], n_factors=3, repetitions=3)
live = lib.summarise(runs)

# %% tags=["hide-input"]
SCORES = {
    "total_r2": "Total",
    "gap": "Gap",
    "held_out_r2": "Held-out",
    "predictive_r2": "Predictive",
}


def name_of(model):
    name = label(model.removesuffix("_fed")).replace("truth", "Truth")
    return name + "\u00a0fed" * ("_fed" in model)


def with_error(row, score):
    """A mean and its standard error, in per cent."""
    digits = ".2f" if score == "predictive_r2" else ".1f"
    return f"{signed(100 * row[score], digits)}\u00a0({100 * row[score + '_se']:{digits}})"


def scores_table(rows):
    columns = {title: rows.apply(with_error, axis=1, score=s) for s, title in SCORES.items()}
    return pd.DataFrame(columns).rename(index=name_of).rename_axis(None)


live = live.to_pandas().set_index("model")
table(scores_table(live), "Three nonlinear markets: $R^2$ in per cent, with standard errors")

# %% tags=["remove-cell"]
assert live.gap["ca1"] < -0.12

# %% [markdown]
# Three markets are too few to say anything about the predictive $R^2$, and even the standard errors
# are rough. But one result is beyond doubt. CA1 matched the truth in chapter 9, and here it falls
# far short.
#
# ## The blind spot
#
# The fault is not in the beta network, but in what the factor network is fed. Put
# $r_t = B f_t + \varepsilon_t$ into the managed portfolios, where $B$ holds the stocks' loadings:
#
# $$x_t = (Z'Z)^{-1} Z' B \, f_t + (Z'Z)^{-1} Z' \varepsilon_t. \tag{11.3}$$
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

# %% tags=["remove-input"]
say(f"""
    The square $z_1^2$ has a level, so the constant's portfolio carries its factor. The sign of
    $z_3$ has a slope. But $z_1 z_2$ has neither: it is positive when the two ranks agree and
    negative when they differ, so it cancels in any portfolio that is linear in them. Chance
    correlations with the 50 characteristics let some of it through on each date, but they drift,
    and one fixed $W$ cannot follow them.

    That factor is the largest of the three, worth {100 * shares[1]:.0f} points. Without it, CA1
    can hope for about {shares[[0, 2]].sum():.0%}, however well it draws curves. IPCA without a
    constant sees only the linear three quarters of the third factor, which gives
    {0.75 * shares[2]:.1%}. Its gift of $K/N$ brings that to about
    {0.75 * shares[2] + 3 / 200 * (1 - shares[2]):.0%}.
""")

# %% tags=["remove-cell"]
assert np.allclose(carried, [5 / 9, 0, 3 / 4], atol=0.03) and shares.argmax() == 1

# %% tags=["remove-input"]
quiz("truth-invisible-loadings")

# %% [markdown]
# ## The paper's table, and ours
#
# Yet the paper reports 31.8% for CA1 in this design. It does not say what its factor network was
# fed in the simulation, and there is a second candidate: the driving series $\xi_t$ themselves,
# which it also calls $x_t$. They contain all three factors, almost without noise. So we run each
# network both ways, and call the second **fed**.
#
# The results below are recorded, because they take many minutes. `latentbook record montecarlo`
# makes them all again, and this command runs one part:
#
# ```
# latentbook montecarlo --design nonlinear --repetitions 20 --models ca1,ca1_fed
# ```

# %% tags=["hide-input"]
recorded = pd.read_csv("../figures/montecarlo.csv").set_index(["design", "n_factors", "model"])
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
    series = [(published, "o", "Ours"), ([f"{n}_fed" for n in networks], "D", "Ours, fed")]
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
    f"{nonlinear.total_r2['ca1_fed']:.0%} when fed. The tables below give every number.",
    caption="Recorded results at $K = 3$ against Table 6 of Gu, Kelly and Xiu (2021). Whiskers "
    "reach two standard errors each way.",
    name="table_six",
)

# %% tags=["hide-input"]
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
        f"The {design} design, recorded: $R^2$ in per cent, with standard errors",
    )

# %% [markdown]
# ### Reading the differences
#
# The paper's figures are means over 100 markets, so they have standard errors too. We take their
# spread from market to market to be like ours, and call a difference clear when it exceeds two
# standard errors of the difference. Each is ours less theirs, in points. The networks are slow, so
# they meet only some of the markets that PCA and IPCA meet.


# %% tags=["remove-input"]
def excess(design, model, score="total_r2"):
    """Our mean less the paper's, in points and in standard errors."""
    row = at_three.loc[design, model]
    difference = row[score] - lib.table_six(design, model)[score == "predictive_r2"]
    return 100 * difference, difference / row[score + "_se"] / np.sqrt(1 + row.repetitions / 100)


def versus(design, model):
    points, errors = excess(design, model)
    return f"${points:+z.1f}$ ({'clear' if abs(errors) > 2 else 'within chance'})"


def span(rows, suffix=""):
    values = 100 * rows.total_r2[[model + suffix for model in networks]]
    return f"{values.min():.1f} to {values.max():.1f}"


def distance(suffix):
    return np.mean([abs(excess(d, model + suffix)[0]) for d in lib.TABLE_SIX for model in networks])


def depth(design):
    paper, fed = lib.TABLE_SIX[design], at_three.loc[design].total_r2
    return paper["ca3"][0] - paper["ca1"][0], 100 * (fed["ca3_fed"] - fed["ca1_fed"])


same_markets = recorded.xs((1, "truth"), level=["n_factors", "model"])  # as the networks met
cells = [(design, model) for design in lib.TABLE_SIX for model in order[1:]]
apart = [f"{name_of(m)} ({d})" for d, m in cells if abs(excess(d, m, "predictive_r2")[1]) > 2]
say(f"""
    **PCA and IPCA** leave little to an implementer's choice, so they test whether we have built the
    same markets. Our IPCA differs from the paper's by {versus("linear", "ipca")} in the linear
    design, and by {versus("nonlinear", "ipca")} in the nonlinear one. For PCA the differences are
    {versus("linear", "pca")} and {versus("nonlinear", "pca")}. PCA does badly because it gives each
    stock fixed loadings while the characteristics wander, so its score hangs on how persistent the
    three that matter happen to be.

    **On managed portfolios**, our networks score {span(linear)} in the linear design, where IPCA
    has {100 * linear.total_r2["ipca"]:.1f}. Chapter 9 showed why CA0 should be close to IPCA, yet
    the paper's CA0 is seven points under its IPCA, and all its networks are under ours. In the
    nonlinear design ours score {span(nonlinear)}: that is the blind spot, with a further loss from
    learning on 60 months. Our CA0 beats our IPCA there because it has a constant, which can use
    the level of $z_1^2$ (exercise 11.1). It differs from the paper's CA0 by
    {versus("nonlinear", "ca0")}.

    **Fed the driving series**, they score {span(linear, "_fed")} in the linear design. In the
    nonlinear one they score {span(nonlinear, "_fed")}, with CA0 last, since it cannot bend. The
    blind spot has gone, but there is a new cost. The factor network must pick three series out of
    50 from only 60 months, and gets no gift of $K/N$. That would explain the paper's weak CA0,
    from which our fed one differs by {versus("linear", "ca0_fed")} in the linear design and
    {versus("nonlinear", "ca0_fed")} in the nonlinear one. For CA1 the differences are
    {versus("linear", "ca1_fed")} and {versus("nonlinear", "ca1_fed")}. The likely cause is that our
    penalty, which does the picking, is not the paper's. We have not tested that.

    **Which did the paper use?** Over the eight networks' scores, its table lies on average
    {distance("_fed"):.1f} points from our fed results and {distance(""):.1f} from the others. And
    its 31.8 is well above the {100 * shares[[0, 2]].sum():.0f} that managed portfolios allow.
    Against that, its linear CA1 lies nearer our unfed one. On balance we infer that it was fed,
    though we cannot confirm it. If so, its figure relies on an input that no real market supplies.

    **Depth.** From CA1 to CA3 the paper's nonlinear score changes by
    ${depth("nonlinear")[0]:+z.1f}$ points, and our fed one by
    ${depth("nonlinear")[1]:+z.1f}$. We do not reproduce that collapse. CA3 has room to draw these
    curves, so a fall is a matter of training on little data, and our training is not the paper's.

    **Predictive $R^2$** is noisy for its size. The true model scores
    {with_error(nonlinear.loc["truth"], "predictive_r2")} in the nonlinear design, with the factors'
    means estimated as it goes, but {with_error(same_markets.loc["nonlinear"], "predictive_r2")} on
    the {nonlinear.repetitions["ca1"]} markets that the networks met.
    Our figures differ clearly from the paper's in {len(apart)} of
    {len(cells)} cases{": " + listed(apart) if apart else ""}.
    A model cannot forecast with a factor that it
    has not found, so the causes above apply here too.
""")

# %% tags=["remove-cell"]
assert distance("_fed") < distance("") and nonlinear.total_r2[networks].max() < 0.26
assert nonlinear.total_r2["ca1_fed"] > nonlinear.total_r2["ca1"] + 0.05
assert nonlinear.total_r2[[f"{n}_fed" for n in networks]].idxmin() == "ca0_fed"
assert max(linear.total_r2["pca"], nonlinear.total_r2["pca"]) < 0.1
assert (same_markets.repetitions == nonlinear.repetitions["ca1"]).all()
assert all(excess("linear", model)[0] > 0 for model in networks)
assert abs(excess("linear", "ca1")[0]) < abs(excess("linear", "ca1_fed")[0])
assert nonlinear.total_r2["ca0"] > nonlinear.total_r2["ipca"] and depth("nonlinear")[1] > -6

# %% tags=["remove-input"]
quiz("truth-standard-error")

# %% [markdown]
# ### How many factors?
#
# So far we have told every model that $K = 3$. Here is what happens when we do not.

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.5), sharey=True)
styles = {"pca": "C7v:", "ipca": "C2s--", "ca1": "C0o-", "ca1_fed": "C1D-."}
for ax, design in zip(axes, lib.TABLE_SIX, strict=True):
    for model, style in styles.items():
        rows = 100 * recorded.loc[design].xs(model, level="model")
        ax.errorbar(rows.index, rows.gap, 2 * rows.gap_se, fmt=style, label=name_of(model))
    ax.axhline(0, color="C6", linewidth=1)
    ax.set(title=f"{design.capitalize()} design", xlabel="Factors $K$", xticks=rows.index)
axes[0].set_ylabel("Gap to the truth (points)")
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4)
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
    {by_k.gap[6] - by_k.gap[3]:.1f}, which is the gift of $K/N$: on held-out stocks they *lose*
    {held_gap[3] - held_gap[6]:.1f}. So choose $K$ by the held-out score on validation
    dates.

    More factors do not cure the blind spot, for they use the same portfolios. In the nonlinear
    design CA1 does best with two, which is as many as those portfolios carry.
""")

# %% tags=["remove-cell"]
assert by_k.gap[3] - by_k.gap[2] > 3 > by_k.gap[6] - by_k.gap[3] > 0 and abs(by_k.gap[3]) < 2
assert held_gap[3] > held_gap[6] and closest < -10 and unfed.ca1.idxmax() == 2

# %% [markdown]
# ## The projected autoencoder
#
# Equation (11.3) suggests its own cure. The portfolio that best carries a factor is one weighted by
# that factor's loadings, and the beta network is already estimating those. So drop the factor
# network. Stack the network's loadings for all stocks in $B_{t-1}$, and regress each date's returns
# on them:
#
# $$f_t = (B_{t-1}' B_{t-1} + D_{t-1})^{-1} B_{t-1}' \, r_t. \tag{11.4}$$
#
# The ridge $D$ is a thousandth of the diagonal of $B'B$, which keeps the solution stable when two
# columns are alike. The rebuilt returns $B_{t-1} f_t$ are then all but the projection of $r_t$ on
# the loadings, so we call this the **projected autoencoder**.
#
# It joins IPCA's encoder to the autoencoder's decoder. Each factor is still a portfolio whose
# weights are known in advance, but they now bend with $g$, and adapt to each date's stocks. The
# only weights to learn are those of $g$, and PyTorch differentiates through the regression.

# %% tags=["remove-input"]
source(lib.models.projected.ProjectedNetwork.factors)

# %% [markdown]
# One problem remains. With 47 decoys and 60 months, a network spends much of its freedom on noise.
# So the fit has three stages, and none of them is told how many characteristics matter.
#
# 1. **Screen.** Train on all the characteristics, with a penalty that favours using few. Rank them
#    by the size of their weights in the first layer.
# 2. **Select.** Train networks on the best 1, 2, 3, … of them, in growing steps up to all. Keep the
#    set whose network has the least error on the validation dates.
# 3. **Refit.** Train the ensemble afresh on that set.

# %%
projected = lib.ProjectedAutoencoder(n_factors=3).fit(train, valid)
ca1 = lib.ConditionalAutoencoder(n_factors=3).fit(train, valid)
kept = projected.learned["betas.0.weight"].any(axis=(0, 1))
print("kept:", *np.array(train.names)[kept])

# %% [markdown]
# We can check (11.4) by hand, for one member on one date, with plain least squares.

# %%
member, month = projected.member(0), test[:1]
betas = member.loadings(month)
by_hand = betas @ np.linalg.lstsq(betas, month.tamed)[0]
agreement = np.corrcoef(by_hand, lib.reconstruct(member, month))[0, 1]
print(f"correlation with the library: {agreement:.4f}")

# %% tags=["hide-input"]
grid = np.linspace(-1, 1, 41)
z = np.zeros((len(grid) ** 2, len(train.names)))
z[:, 0], z[:, 1] = (axis.ravel() for axis in np.meshgrid(grid, grid))
target = market.truth.loadings(test)[:, 1]
surfaces, found = {"Truth": lib.nonlinear_loadings(z)[:, 1]}, {}
for name, model in {"CA1": ca1, "Projected": projected}.items():
    learnt = model.member_loadings(test.z)[:, 0]
    mix = np.linalg.lstsq(learnt, target)[0]
    surfaces[name] = model.member_loadings(z)[:, 0] @ mix
    found[name] = 1 - np.sum((learnt @ mix - target) ** 2) / np.sum(target**2)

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
    caption="The loading $2 z_1 z_2$, and the closest mix of one member's loadings. CA1 captures "
    f"{found['CA1']:.0%} of it, and the projected autoencoder {found['Projected']:.0%}.",
    name="blind_spot",
)

# %% tags=["remove-cell"]
assert agreement > 0.999
assert kept[:3].all() and found["CA1"] < 0.15 and found["Projected"] > 0.85

# %% [markdown]
# ### Is the gain real?
#
# We should be suspicious. A model that regresses on the very returns that it is scored on collects
# the whole gift of $K/N$. And a method invented for one design may suit only that design. So we ask
# three more things of it: to explain held-out stocks, to forecast, and to work unchanged in a third
# design, with six active characteristics and other functions.

# %% tags=["remove-input"]
source(lib.other_loadings)

# %% tags=["hide-input"]
contest = [(d, m) for d in (*lib.TABLE_SIX, "other") for m in ("truth", "ipca", "ca1", "projected")]
blocks = {
    design.capitalize(): scores_table(at_three.loc[contest].loc[design])
    for design in (*lib.TABLE_SIX, "other")
}
table(
    pd.concat(blocks, names=["Design", "Model"]),
    "Recorded $R^2$ in per cent at $K = 3$, with standard errors. Rows can differ in their number "
    "of markets, so compare gaps.",
)
ours, other = nonlinear.loc["projected"], at_three.loc["other"]
paper_best, paper_forecast = np.max(list(lib.TABLE_SIX["nonlinear"].values()), axis=0)
gaps = 100 * at_three.gap.xs("projected", level="model")
say(f"""
    In the nonlinear design the projected autoencoder scores {100 * ours.total_r2:.1f}, against the
    paper's best of {paper_best}, from returns and characteristics alone. On held-out stocks it
    scores {100 * ours.held_out_r2:.1f}, where CA1 has {100 * nonlinear.held_out_r2["ca1"]:.1f}.
    **The gain is not mechanical.**

    Forecasts are noisier, and point the same way. Its predictive $R^2$ is
    {100 * ours.predictive_r2:.2f}, where on the same markets CA1 has
    {100 * nonlinear.predictive_r2["ca1"]:.2f} and the truth
    {100 * same_markets.predictive_r2["nonlinear"]:.2f}. The paper's best is {paper_forecast:.2f},
    on other markets, and with a standard error of {100 * ours.predictive_r2_se:.2f} we cannot tell
    ours from it.

    With the same settings, its gap to the truth is ${gaps["linear"]:+z.1f}$ points in the
    linear design, ${gaps["nonlinear"]:+z.1f}$ in the nonlinear one and
    ${gaps["other"]:+z.1f}$ in the third, where CA1's is
    ${100 * other.gap["ca1"]:+z.1f}$. Those gaps include a gift of about one point, which
    the true model does not get.
""")

# %% tags=["remove-cell"]
assert ours.held_out_r2 > max(paper_best / 100, nonlinear.held_out_r2["ca1"] + 0.1)
assert ours.predictive_r2 > nonlinear.predictive_r2["ca1"]
assert ours.repetitions == nonlinear.repetitions["ca1"]
assert abs(ours.predictive_r2 - paper_forecast / 100) < 2 * ours.predictive_r2_se

# %% tags=["remove-input"]
real = 100 * pd.read_csv("../figures/league.csv").groupby("model").held_out_r2.max()
say(f"""
    All three designs have a few strong characteristics among many useless ones, which suits a
    method that selects. A simulation shows what a method *can* find, and not what real markets
    hold. In the [league table](10_forecasting.ipynb#the-league-table) of 500 surviving stocks, its
    best held-out $R^2$ is {real["projected"]:.1f}, and IPCA's is {real["ipca"]:.1f}.
""")

# %% tags=["remove-input"]
quiz("truth-not-mechanical")

# %% [markdown]
# ## Testing the test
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
    rate = lib.rejection_rates(premium, days=[250], markets=20).row(0, named=True)
    ic, rejected = rate["ic"], rate["rejected"]
    print(f"daily premium {premium:.1%}: mean IC {ic:.3f}, rejected {rejected:.0%}")

# %% [markdown]
# A rate of 5% measured on $n$ markets has a standard error of $\sqrt{0.05 \times 0.95 / n}$, so
# twenty cannot tell it from 10%. `latentbook record calibration` runs many more, and these are its
# recorded results.
#
# Beside them we draw what theory expects. If daily ICs are independent, the $t$-statistic after $T$
# days is about normal, and its mean is $\sqrt{T}$ times their mean over their standard deviation.
# Solving (10.8) for $T$ gives the days needed for a power of 80%:
#
# $$T = \left( \frac{2.8 \; \text{sd}(\text{IC}_t)}{\text{mean IC}} \right)^2. \tag{11.5}$$

# %% tags=["hide-input"]
calibration = pd.read_csv("../figures/calibration.csv")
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

# %% tags=["remove-input"]
quiz("truth-size-error")

# %% [markdown]
# ## Takeaways
#
# - Work out the truth's score first. Then compare models on the same markets, with standard errors.
# - Managed portfolios carry a factor only through the linear part of its loading. No beta network
#   can make up for a factor that the encoder never sees.
# - The projected autoencoder takes its factors by regression on its own loadings, and has no such
#   blind spot. Held-out stocks confirm the gain.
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

# %% tags=["solution"]
gains = []
for seed in range(5):
    panel = lib.simulate_paper(lib.nonlinear_loadings, seed).panel
    past, future = panel[:120], panel[120:]
    fits = [lib.IPCA(3, constant=c).fit(past, past) for c in (True, False)]
    gains.append(lib.held_out_r2(fits[0], future) - lib.held_out_r2(fits[1], future))
print(f"predicted {5 / 9 * shares[0]:.1%}, measured {np.mean(gains):.1%}")

# %% [markdown] tags=["solution"]
# The constant captures the mean of $z_1^2$, which is $1/3$. Its square, $1/9$, is five ninths of
# that loading's mean square, $1/5$. So it adds five ninths of the first factor's share.

# %% [markdown]
# ### Exercise 11.2: the value of pairing
#
# Run IPCA on ten markets of the linear design. Compare the standard error of its total $R^2$ with
# that of its gap. How many unpaired markets would give the gap's precision?

# %% tags=["solution"]
row = lib.summarise(lib.monte_carlo("linear", ["ipca"], repetitions=10)).row(1, named=True)
ratio = row["total_r2_se"] / row["gap_se"]
print(f"standard errors {row['total_r2_se']:.2%} and {row['gap_se']:.2%}")
print(f"unpaired markets needed: {10 * ratio**2:,.0f}")

# %% [markdown] tags=["solution"]
# Nearly all the variation is in how far the factors happened to move, which IPCA and the truth
# share. For the same reason, two models' intervals can overlap while one wins on every market.

# %% [markdown]
# ### Exercise 11.3: a design of your own
#
# Take one loading to be $z_1^3$, one $\cos(\pi z_2)$ and one $z_3$. Which factors can IPCA see?
# Predict the share of the truth's $R^2$ that it reaches on held-out stocks, and check.


# %% tags=["solution"]
def my_loadings(z):
    return np.column_stack([z[:, 0] ** 3, np.cos(np.pi * z[:, 1]), z[:, 2]])


mine = lib.summarise(lib.monte_carlo(my_loadings, ["ipca"], repetitions=5))
truth_r2, ipca_r2 = mine["held_out_r2"]
predicted = (3 / 25 + 0 + 1 / 3) / (1 / 7 + 1 / 2 + 1 / 3)
print(f"predicted {predicted:.0%}, measured {ipca_r2 / truth_r2:.0%}")

# %% [markdown] tags=["solution"]
# The mean squares are $1/7$, $1/2$ and $1/3$. The cube's linear part is $3 z_1 / 5$, with mean
# square $3/25$, so it is mostly visible. The cosine has neither a level nor a slope, and is lost.
# The measured share is a little lower, since $\Gamma$ and the factors must be estimated.

# %% tags=["remove-cell"]
assert abs(np.mean(gains) - 5 / 9 * shares[0]) < 0.015 and ratio > 4
assert 0 < predicted - ipca_r2 / truth_r2 < 0.12

# %% [markdown]
# ## Review

# %% tags=["remove-input"]
review(11)
