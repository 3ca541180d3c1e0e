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
# # Instrumented PCA
#
# <!-- slide: Today
# - Loadings that move with a firm's characteristics
# - Fitting them by two regressions in turn
# - What the data can identify, and how to score a fit
# - The factors of 500 real stocks, and what they lived through
# -->
#
# **Objectives.** After this chapter you can
#
# - write loadings as a linear function of characteristics, and say what that buys over PCA;
# - derive alternating least squares, and run it on each date's moments;
# - say what the data can identify, and compare an estimate with the truth up to rotation;
# - read real factors as portfolios, and compare static and conditional models on held-out stocks.
#
# **Prerequisites.** [Chapter 2](02_principal_components.ipynb),
# [chapter 6](06_panels.ipynb), and the Kronecker product, which we recall when we need it.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.linalg import subspace_angles

import lib
from lib import Answer, check, claim, quiz, review, say, show, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
stocks = 200  # in the simulated market; try 20
rounds = 8  # of alternating least squares; try 3
live_factors = 3  # 2 to 4, fitted to the course's prices; try 2

# %% [markdown]
# ## What if loadings move?
#
# <!-- slide: What if loadings move?
# PCA gives each stock one vector of loadings, for ever. But firms borrow, grow and fall on hard
# times.
#
# New loadings on every date would give more unknowns than returns. Is there a middle way?
# -->
#
# PCA gives each stock one vector of loadings, for ever. That was only roughly true of the
# portfolios in [chapter 3](03_pca_in_markets.ipynb#How-stable-are-the-loadings?). It is less true of
# a firm, which borrows, grows and falls on hard times. And about a firm that listed yesterday, PCA
# has nothing to say.
#
# <!-- slide: Let loadings move with the characteristics
# [equation: (7.1)]
# All stocks share one rule, $\Gamma$. The characteristics are **instruments** for loadings that we
# cannot see: hence **instrumented PCA**.
# -->
#
# We could let every stock have new loadings on every date, but then we should have more unknowns
# than returns. [Kelly, Pruitt and Su (2019)] found the middle way. Let loadings move, but only *with
# the characteristics*, by a rule that all stocks share:
#
# <span id="equation-7-1"></span>$$r_{i,t} = \underbrace{z_{i,t-1}' \Gamma}_{\beta_{i,t-1}'}\, f_t + \varepsilon_{i,t}. \tag{7.1}$$
#
# The matrix $\Gamma$ has a row for each of the $P$ characteristics, one more for the constant, and
# a column for each of the $K$ factors. The characteristics are called **instruments**, because they
# stand in for loadings that we cannot see, and the model is **instrumented PCA** (IPCA). It is
# **conditional**: its loadings depend on what is known at the time.
#
# We start where we know the answer, with a simulated market of 200 stocks, four characteristics and
# two factors. The fourth characteristic is a decoy.
#
# [Kelly, Pruitt and Su (2019)]: <https://doi.org/10.1016/j.jfineco.2019.05.001> "Characteristics are covariances: a unified model of risk and return"

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("a simulated market of 200 stocks"):
    assert stocks == 200

# %%
Gamma_true = np.array([[0.5, 0.0], [0.0, 1.0], [0.3, -0.6], [0.0, 0.0], [1.0, 0.2]])


def true_loadings(z):
    return z @ Gamma_true[:-1] + Gamma_true[-1]  # the last row belongs to the constant


design = {"characteristics": 4, "volatilities": (0.01, 0.005), "premia": (0, 0)}
market = lib.simulate_market(stocks, 1000, loadings=true_loadings, **design)

# %% [markdown]
# <!-- slide: A static model can at best learn the dashed lines
# [figure]
# -->
#
# We learn from the first 750 days, and keep the other 250 for later.

# %%
past, future = market.panel[:750], market.panel[750:]

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, axes = plt.subplots(1, 3, figsize=(7.5, 2.9), sharey=True)
lifelong = np.flatnonzero(np.bincount(market.panel.stock) == 1000)[:3]
swings = []
for number, (ax, stock) in enumerate(zip(axes, lifelong, strict=True), start=1):
    path = true_loadings(market.panel.z[market.panel.stock == stock])[:, 1]
    ax.plot(path, linewidth=1, label="true loading")
    ax.axhline(path[:750].mean(), color="C1", linestyle="--", label="its mean over days 0 to 749")
    ax.set(title=f"Stock {number}", xlabel="Day")
    swings.append(np.ptp(path))
axes[0].set_ylabel("Loading on factor 2")
figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
show(
    figure,
    "The loadings of three simulated stocks over 1,000 days. Each wanders widely around a flat "
    f"line at its own mean, over a range of at least {min(swings):.1f}.",
    caption="A static model can at best learn the dashed lines. IPCA learns the one rule that "
    "draws all the solid ones.",
)

# %% [markdown]
# <!-- slide: The freer model is also the smaller one
# | Model | Parameters | Here | Each rests on |
# |---|---|---|---|
# | PCA | $NK$ | 400 | one stock's history |
# | IPCA | $(P + 1)K$ | 10 | every row of the panel |
#
# A new stock brings more data, and no new parameter.
# -->
#
# The freer model is also the *smaller* one. PCA has $NK$ loadings to estimate, 400 here, and each
# rests on one stock's history. IPCA has $(P + 1)K$, which is 10, and each rests on every row of the
# panel. A new stock brings more data and no new parameter.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("ipca-count")

# %% [markdown]
# ## Alternating least squares
#
# <!-- slide: No SVD solves this
# [equation: (7.2)]
# The loadings differ from date to date. But the fit is linear in each unknown when the other is
# held fixed, so **alternate**.
# -->
#
# As always we minimise the squared errors, now over $\Gamma$ and all the factors:
#
# <span id="equation-7-2"></span>$$\min_{\Gamma,\, f_1, \dots, f_T} \sum_t \lVert r_t - Z_{t-1} \Gamma f_t \rVert^2. \tag{7.2}$$
#
# No SVD solves this, since the loadings $Z_{t-1}\Gamma$ differ from date to date. But the fit is
# linear in each unknown when the other is held fixed, so we can alternate two regressions, as in
# exercise 1.4. To lighten the formulas, $Z$ stands for $Z_{t-1}$ within a date.
#
# <!-- slide: Given $\Gamma$, regress each date's returns on its loadings
# [equation: (7.3)]
# [code: def factor_step]
# -->
#
# **Given $\Gamma$**, the dates separate. Regress each date's returns on its loadings $Z\Gamma$:
#
# <span id="equation-7-3"></span>$$f_t = (\Gamma' Z' Z\, \Gamma)^{-1}\, \Gamma' Z' r_t. \tag{7.3}$$
#
# <!-- slide: Given the factors, $\Gamma$ is one pooled regression
# [equation: (7.5)]
# The stocks enter only through $Z'Z$ and $Z'r_t$. So a step costs the same for 20 stocks as for
# 20,000.
# -->
#
# **Given the factors**, a stock's fitted return is $\sum_{p,k} \Gamma_{pk}\, z_p f_k$. This is one
# pooled regression, whose regressors are the products of each characteristic with each factor. Set
# the derivative of [(7.2)] with respect to $\Gamma$ to zero:
#
# <span id="equation-7-4"></span>$$\sum_t Z'Z\, \Gamma f_t f_t' = \sum_t Z' r_t f_t'. \tag{7.4}$$
#
# To solve for $\Gamma$, lay its rows end to end in a vector $\operatorname{vec} \Gamma'$, as
# NumPy's `ravel` does. The Kronecker product $A \otimes C$ is the block matrix whose $(p, q)$ block
# is $A_{pq} C$, and with it [(7.4)] becomes an ordinary linear system:
#
# <span id="equation-7-5"></span>$$\Bigl(\sum_t Z'Z \otimes f_t f_t'\Bigr) \operatorname{vec} \Gamma'
# = \sum_t Z' r_t \otimes f_t. \tag{7.5}$$
#
# Look at what these steps need. The stocks enter only through $Z'Z$ and $Z'r_t$, each date's
# **moments**. We compute those once, and from then on a step costs the same for 20 stocks as for
# 20,000. A stock that is absent, or whose label is missing, is simply not in that date's sums.
#
# [(7.2)]: <#equation-7-2>
# [(7.4)]: <#equation-7-4>

# %%
ZZ, Zr = past.moments
print(f"{len(past.returns):,} rows become arrays of shape {ZZ.shape} and {Zr.shape}")


# %%
def factor_step(ZZ, Zr, Gamma):
    """Equation (7.3), for all dates at once."""
    return np.linalg.solve(Gamma.T @ ZZ @ Gamma, (Zr @ Gamma)[..., None])[..., 0]


# %%
def gamma_step(ZZ, Zr, F):
    """Equation (7.5). The rows of F are the dates' factors."""
    left = sum(np.kron(zz, np.outer(f, f)) for zz, f in zip(ZZ, F, strict=True))
    right = Zr.T @ F
    return np.linalg.solve(left, right.ravel()).reshape(right.shape)


# %% [markdown]
# <!-- slide: Take turns, and the error can never rise
# [code: history = [rng | for _ in | history.append]
# [figure]
# -->
#
# Start from a random $\Gamma$, and take turns.

# %%
rng = np.random.default_rng(7)
history = [rng.standard_normal((5, 2))]
for _ in range(rounds):
    F = factor_step(ZZ, Zr, history[-1])
    history.append(gamma_step(ZZ, Zr, F))
Gamma_hat = history[-1]

# %% jupyter={"source_hidden": true} tags=["hide-input"]
squares = np.nansum(past.winsorised**2)
explained = [np.sum(Zr @ G * factor_step(ZZ, Zr, G)) / squares for G in history]
ceiling = np.sum(Zr @ Gamma_true * factor_step(ZZ, Zr, Gamma_true)) / squares
figure, ax = plt.subplots(figsize=(7, 3))
ax.plot(100 * np.array(explained), "o-", label="alternating least squares")
ax.axhline(100 * ceiling, color="C1", linestyle="--", label=r"with the true $\Gamma$", zorder=1)
ax.set(xlabel="Rounds", ylabel="Squared returns explained, %")
ax.legend(loc="lower right")
show(
    figure,
    f"The share of squared returns explained rises from {explained[0]:.1%} at the random start to "
    f"{explained[3]:.1%} after three rounds, and then stays level with the true model's.",
    caption="A few rounds take a random guess to the fit that the true loadings give.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("A few rounds take a random guess to the fit that the true loadings give"):
    assert abs(explained[3] - ceiling) < 0.002
with claim("so the error can never rise"):
    assert (np.diff(explained) > -1e-12).all()

# %% [markdown]
# Each step minimises [(7.2)] over one block of unknowns, so the error can never rise. That does not
# promise the *global* minimum, since the problem is not convex in both blocks together. Convergence
# is fast here because both factors stand well above the noise. Asking for more factors than the
# data holds makes it slow.
#
# [(7.2)]: <#equation-7-2>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("ipca-als-facts")

# %% [markdown]
# ### Why it is called PCA
#
# <!-- slide: IPCA is PCA of the managed portfolios
# A date's squared error splits in two:
# [equation: (7.6)]
# No $\Gamma$ touches the first part. The second asks that $x_t \approx \Gamma f_t$, so $K$ cannot
# exceed $P + 1$.
# -->
#
# Split $r_t$ into its fit $Z x_t$ on the characteristics, where $x_t$ holds the
# [managed portfolios](06_panels.ipynb#Managed-portfolios), and a residual that is orthogonal to
# every column of $Z$. By Pythagoras, a date's term in [(7.2)] is
#
# <span id="equation-7-6"></span>$$\lVert r_t - Z x_t \rVert^2 + (x_t - \Gamma f_t)'\, Z'Z\, (x_t - \Gamma f_t). \tag{7.6}$$
#
# No choice of $\Gamma$ touches the first part. The second asks that $x_t \approx \Gamma f_t$, which
# is the model of chapter 1 with managed portfolios as the data. If $Z'Z$ were the same multiple of
# the identity on every date, $\Gamma$ would be their leading singular vectors (without centring).
# IPCA is PCA of the managed portfolios, with each date's errors weighted by that date's $Z'Z$.
#
# It follows that $K$ cannot exceed $P + 1$. At $K = P + 1$ the second part is zero, and nothing has
# been reduced.
#
# ## What can be identified
#
# <!-- slide: We have the true fit. Have we the true $\Gamma$?
# For any invertible matrix $H$,
# [equation: (7.7)]
# What, then, can the data reveal?
# -->
#
# We have matched the true fit. Have we found the true $\Gamma$? Not to look at. For any invertible
# $K \times K$ matrix $H$,
#
# <span id="equation-7-7"></span>$$\Gamma f_t = (\Gamma H)(H^{-1} f_t), \tag{7.7}$$
#
# so the data cannot tell $\Gamma$ from its **rotation** $\Gamma H$, and our random start has landed
# on an arbitrary one. What the data can reveal is the *space* that the columns span. To test the
# estimate, we regress the truth on it, and measure the
# [principal angles](03_pca_in_markets.ipynb#How-stable-are-the-loadings?) between the two spaces.
#
# [(7.2)]: <#equation-7-2>

# %%
H = np.linalg.lstsq(Gamma_hat, Gamma_true)[0]
angles = np.degrees(subspace_angles(Gamma_hat, Gamma_true))
print("principal angles, in degrees:", angles.round(2))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw_matrix(ax, matrix, rows, title, limit):
    ax.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), value in np.ndenumerate(matrix):
        ink = "white" if abs(value) > 0.6 * limit else "black"
        text = f"{value:z.2f}".replace("-", "−")
        ax.text(column, row, text, ha="center", va="center", color=ink)
    ax.set_xticks(range(matrix.shape[1]), range(1, matrix.shape[1] + 1))
    ax.set_yticks(range(len(rows)), rows, parse_math=False)
    ax.set(title=title, xlabel="Factor")


figure, axes = plt.subplots(1, 3, figsize=(7.2, 3.1), sharey=True)
matrices = {
    r"True $\Gamma$": Gamma_true,
    r"Estimate $\hat\Gamma$": Gamma_hat,
    r"Rotated, $\hat\Gamma H$": Gamma_hat @ H,
}
for ax, (title, matrix) in zip(axes, matrices.items(), strict=True):
    draw_matrix(ax, matrix, [*past.names, "constant"], title, 1.3)
miss = np.abs(Gamma_hat @ H - Gamma_true).max()
show(
    figure,
    "Three tables of five rows and two columns. The estimate looks unlike the true matrix. Once "
    f"rotated it is within {miss:.2f} of the truth in every entry. The row of z4 is near zero in "
    "all three.",
    caption="The estimate is right up to rotation. A row of zeros survives any rotation, so the "
    "decoy is exposed even in the middle table.",
    name="ipca_recovery",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The estimate is right up to rotation"):
    assert angles.max() < 3 and miss < 0.05 and np.abs(Gamma_hat - Gamma_true).max() > 0.5
with claim("the decoy is exposed even in the middle table"):
    assert np.abs(Gamma_hat[3]).max() < 0.05 * np.abs(Gamma_hat).max()

# %% [markdown]
# <!-- slide: The estimate is right up to rotation
# [last figure]
# A row of zeros survives any rotation, so the decoy is exposed.
# -->
#
# So that two researchers report the same numbers, we pick one rotation by convention, as PCA does:
#
# 1. The columns of $\Gamma$ are orthonormal: $\Gamma'\Gamma = I$.
# 2. The factors are orthogonal: $\sum_t f_t f_t'$ is diagonal.
# 3. That diagonal is in decreasing order.
# 4. Each factor's mean is non-negative.
#
# The first two rules impose $K(K + 1)/2$ and $K(K - 1)/2$ conditions, which together use up the
# $K^2$ entries of $H$. The last two settle order and sign. A QR decomposition gives the first rule,
# and the library's `identify` the rest.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.models.ipca.identify)

# %%
orthonormal = np.linalg.qr(Gamma_hat).Q
by_hand = lib.models.ipca.identify(orthonormal, factor_step(ZZ, Zr, orthonormal))

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("ipca-rotation")

# %% [markdown]
# ## One interface for every model
#
# All the factor models in this book have the same three methods. `fit(train, valid)` learns from
# the first panel, and makes any choices on the second. `loadings(panel)` returns a row for each row
# of a panel, from what was known beforehand. `factors(panel)` returns a row for each date, from
# that date's returns. The models of this chapter have no choice to make, and need no `valid`.

# %%
ipca = lib.IPCA(n_factors=2).fit(past)
print("the same as by hand:", np.allclose(ipca.gamma, by_hand, atol=1e-4))
print("loadings", ipca.loadings(future).shape, "factors", ipca.factors(future).shape)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the same as by hand"):
    assert np.allclose(ipca.gamma, by_hand, atol=1e-4)
    as_fitted = ipca.factors(past.as_given(past.winsorised))
    products = as_fitted.T @ as_fitted
    assert np.allclose(ipca.gamma.T @ ipca.gamma, np.eye(2)) and abs(products[0, 1]) < 1e-9
    assert products[0, 0] > products[1, 1] and (as_fitted.mean(axis=0) >= 0).all()

# %% [markdown]
# <!-- slide: Total $R^2$ describes risk, and flatters
# [equation: (7.8)]
# It is no forecast: the factors come from the same date's returns.
#
# The **held-out $R^2$** explains each fifth of the stocks with factors from the other four.
# -->
#
# Loadings times factors gives a fitted return $\hat r_{i,t}$, which `reconstruct` computes for any
# model. We score it by the **total $R^2$**,
#
# <span id="equation-7-8"></span>$$1 - \frac{\sum_{i,t} (r_{i,t} - \hat r_{i,t})^2}{\sum_{i,t} r_{i,t}^2}. \tag{7.8}$$
#
# On new dates $\Gamma$ is frozen, but the factors still come from each date's own returns, by
# [(7.3)]. So total $R^2$ measures how well a model *describes* risk, and is no forecast. It also
# flatters, because each return has helped to set the factors that explain it. The **held-out
# $R^2$** removes that help: it explains each fifth of the stocks with factors taken from the other
# four fifths.
#
# We compare IPCA with static PCA, and with the market alone, on which every stock loads 1. Their
# factors are also a regression on their loadings, with one difference: IPCA drops a missing or
# held-out return, while they count it as a zero with a fifth of the usual weight. That steadies a
# factor that rests on one stock, so a small gap between held-out scores may reflect this rule
# rather than the loadings.
#
# [(7.3)]: <#equation-7-3>

# %%
models = {"Market": lib.Market(), "PCA": lib.PCA(2), "IPCA": lib.IPCA(2)}
scores = {}
for name, model in models.items():
    model.fit(past)
    totals = [lib.total_r2(model, part) for part in (past, future)]
    scores[name] = [*totals, lib.held_out_r2(model, future)]

# %% jupyter={"source_hidden": true} tags=["remove-input"]
truth = [lib.total_r2(market.truth, past), lib.total_r2(market.truth, future)]
columns = ["Training, total", "Later, total", "Later, held out"]
table(
    pd.DataFrame.from_dict(scores | {"Truth": [*truth, truth[1]]}, "index", columns=columns),
    "$R^2$ in the simulated market, on the training dates and on later ones. The truth uses the "
    "true factors too, so holding stocks out does not change it.",
    formats=dict.fromkeys(columns, "{:.1%}"),
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("PCA improves on the market on the training dates"):
    assert scores["PCA"][0] > scores["Market"][0] + 0.01
with claim("with stocks held out it does no better than the market"):
    assert scores["PCA"][2] <= scores["Market"][2] and scores["PCA"][1] < scores["IPCA"][1] - 0.03

# %% [markdown]
# <!-- slide: PCA goes stale, and IPCA keeps up with the truth
# [last table]
# To beat the truth is to overfit.
# -->
#
# Even the truth scores differently in the two periods, so compare within a column. PCA improves on
# the market on the training dates. On later ones its loadings are stale, and with stocks held out
# it does no better than the market. IPCA keeps up with the truth. Indeed its total $R^2$ *beats*
# the truth, which can only be **overfitting**: the estimated factors absorb a little noise.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("IPCA keeps up with the truth"):
    assert scores["IPCA"][1] > truth[1] > scores["IPCA"][2] > truth[1] - 0.015

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("ipca-not-forecast")

# %% [markdown]
# ## Real stocks
#
# The simulation was made for IPCA to win. What does it find in a real market? A conditional model
# needs a wide cross-section, so we show **recorded** results for 500 stocks, which
# `latentbook record` makes again. The prices are Alpha Vantage's, from Pooksoft's S&P 500 data set.
# They cover the index's members as of 2021, so every firm is a survivor.
#
# We also fit live, to the prices that this book was built on. The training dates fit, the
# validation dates judge, and the test dates stay unseen. We test that fit at the end of this
# section. If the prices are your own, each picture is also drawn for them, and yours comes first.

# %%
prices = lib.course_prices()
panel = lib.make_panel(prices)
train, valid, _ = lib.make_splits(panel, lib.Settings())[0]
live = lib.IPCA(live_factors).fit(train)


# %% [markdown]
# ### What the factors are
#
# <!-- slide: On real stocks, choose a rotation that we can read
# [figure: the rotated]
# -->
#
# The convention above makes $\Gamma$ unique, but each of its factors is a blend. Since any rotation
# fits as well, we may choose one that we can read. Pick $K$ instruments, and let $H$ be the inverse
# of their rows of $\Gamma$. In $\Gamma H$ those rows form the identity, so each factor has one
# instrument to itself, and can take its name. `lib.factor_portrait` does this, with the constant
# and the characteristics that $\Gamma$ tells apart best. The constant's factor moves all stocks
# together, so we call it the market. The rows that are left say what else exposes a stock to each
# factor.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def called(instrument):
    return "market" if instrument == "constant" else instrument


THE_500 = "The 500 stocks, fitted to the end of 2007"
portraits = {THE_500: [lib.recorded(f"portrait_{part}") for part in lib.Portrait._fields]}
if not lib.uses_sample():
    yours = lib.factor_portrait(live, panel.between(until=valid.dates[-1]))
    portraits = {"Your stocks": yours} | portraits
portraits = {whose: [part.to_pandas() for part in parts] for whose, parts in portraits.items()}

for whose, (gamma, _, _) in portraits.items():
    gamma = gamma.set_index("instrument")
    gamma = gamma[gamma.abs().max(axis=1).rank(ascending=False, method="first") <= 10]
    names = [called(instrument) for instrument in gamma]
    figure, ax = plt.subplots(figsize=(5.5, 1.2 + 0.38 * len(gamma)))
    draw_matrix(ax, gamma.to_numpy(), gamma.index, whose, 1.3)
    ax.set_xticks(range(len(names)), names)
    show(
        figure,
        f"A table of instruments by factors, called {lib.listed(names)}. Each factor has a 1 in "
        "the row of its own instrument, where the others have 0.",
        caption=f"{whose}: the rotated $\\hat\\Gamma$. The rows of ones and zeros are our choice.",
    )

# %% [markdown]
# <!-- slide: What the factors of your stocks hold
# [any figure: Your stocks: the largest]
# -->
#
# <!-- slide: Each factor is a portfolio
# Beta buys casinos and sells soup. Momentum buys the pandemic's winners.
# [figure: The 500 stocks, fitted]
# -->
#
# By [(7.3)], each factor is a weighted sum of returns: a portfolio, whose weights change with the
# characteristics. The market's weights add up to about a dollar. Each of the others buys about as
# much as it sells. Here is what they hold.
#
# [(7.3)]: <#equation-7-3>

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for whose, (_, weights, _) in portraits.items():
    day, held = pd.Timestamp(weights.date[0]), weights.set_index("symbol").iloc[:, 2:]
    figure, axes = plt.subplots(1, held.shape[1], figsize=(6.4, 4.4), squeeze=False)
    told, most = [], min(8, len(held) // 2)
    for ax, (name, column) in zip(axes.flat, held.items(), strict=True):
        ends = 100 * pd.concat([column.nlargest(most), column.nsmallest(most)[::-1]])
        ax.barh(range(len(ends)), ends, color=np.where(ends > 0, "C0", "C1"))
        ax.set_yticks(range(len(ends)), ends.index, parse_math=False)
        ax.set(title=f"The {name} factor", xlabel="Weight, %", ylim=(len(ends) - 0.4, -0.6))
        ax.grid(False, axis="y")
        buys, sells = lib.listed(ends.index[:3]), lib.listed(ends.index[:-4:-1])
        told.append(f"The {name} factor buys {buys}, and sells {sells}.")
    show(
        figure,
        f"Bar charts of portfolio weights. {' '.join(told)}",
        caption=f"{whose}: the largest long and short positions on {day.day} {day:%B %Y}.",
    )

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("casinos (PENN, CZR), a copper miner (FCX), chip makers (LRCX, NVDA)"):
    assert {"PENN", "CZR", "FCX", "LRCX", "NVDA"} <= set(held.beta.nlargest(8).index)
    assert {"CPB", "K", "SJM"} <= set(held.beta.nsmallest(6).index)
with claim("buys the winners of the pandemic year, such as solar power (ENPH) and Tesla"):
    assert {"ENPH", "TSLA"} <= set(held.momentum.nlargest(6).index)
    assert {"FRT", "REG", "KIM"} <= set(held.momentum.nsmallest(8).index)
with claim("On that date high-beta stocks tended to be losers"):
    exposures = np.linalg.pinv(weights.iloc[:, 2:].to_numpy())  # the loadings, a row a factor
    assert np.corrcoef(exposures)[1, 2] < -0.2
    assert len(set(held.beta.nlargest(8).index) & set(held.momentum.nlargest(8).index)) > 3

# %% [markdown]
# Among the 500, the **beta** factor buys what leaps when the market rises: casinos (PENN, CZR), a
# copper miner (FCX), chip makers (LRCX, NVDA). It sells soup, cereal and jam (CPB, K, SJM). The
# **momentum** factor buys the winners of the pandemic year, such as solar power (ENPH) and Tesla,
# and sells its losers, such as the landlords of shopping centres (FRT, REG, KIM). The model last
# saw data in 2007, before Tesla was listed. It knows these firms only by their ranks.
#
# Why do the same names head both lists? On that date high-beta stocks tended to be losers, so a
# plain bet on beta was also a bet against momentum. Each portfolio must have no loading on the
# other's factor, and so both favour the few stocks that were high in both.
#
# ### What they lived through
#
# <!-- slide: Momentum has its disasters when the news turns good
# [figure: The 500 stocks, fitted to the end of 2007: the factors' returns]
# -->
#
# A factor is a portfolio, so it has a history.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for whose, (_, _, history) in portraits.items():
    history = history.set_index("date")
    spans = {"Training and validation dates": history}
    if whose == THE_500:
        spans = {"2008 and 2009": history.loc["2008":"2009"], "2020": history.loc["2020"]}
    figure, axes = plt.subplots(len(spans), figsize=(6.4, 0.7 + 2.4 * len(spans)), squeeze=False)
    told = []
    for ax, (title, span) in zip(axes.flat, spans.items(), strict=True):
        paths = 100 * span.fillna(0).cumsum().rename(columns=called)
        for (name, path), style in zip(paths.items(), ["C6-", "C0--", "C1-", "C2:"], strict=False):
            ax.plot(path, style, linewidth=1 if name == "market" else 1.8, label=name)
        ax.set(title=title, ylabel="Sum of returns, %")
        ends = lib.listed(f"{name} at {end:.0f}%" for name, end in paths.iloc[-1].items())
        told.append(f"{title} end with {ends}.")
    if whose == THE_500:
        events = [("2008-09-15", "Lehman fails"), ("2009-03-09", "the bottom")]
        events += [("2020-03-23", "the bottom"), ("2020-11-09", "a vaccine works")]
        for ax, (day, text) in zip(np.repeat(axes, 2), events, strict=True):
            ax.axvline(pd.Timestamp(day), color="C7", linewidth=0.8)
            ax.text(pd.Timestamp(day), 1.01, text, ha="center", transform=ax.get_xaxis_transform())
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    show(
        figure,
        f"The running sums of the factors' returns. {' '.join(told)}",
        caption=f"{whose}: the factors' returns, added up, before any cost of trading.",
        name="factor_history" if whose == THE_500 else None,
    )

# %% jupyter={"source_hidden": true} tags=["remove-input"]
spring, vaccine = history.loc["2009-03-10":"2009-05-08"].sum(), history.loc["2020-11-09"]
say(f"""
    The model saw neither crisis, yet its factors tell the story of both. Beta falls and rises with
    the market, as it should. Momentum has its disasters when the news turns *good*. By March 2009
    it had sold short whatever had collapsed. Over the next two months the market's daily
    returns added up to {spring.constant:.0%}, and momentum's to −{-spring.momentum:.0%}. On
    9 November 2020 Pfizer reported that its vaccine worked. The market rose {vaccine.constant:.1%},
    and the momentum portfolio that we have just seen lost {-vaccine.momentum:.1%}, its worst day in
    these years.

    That is what a factor model is for. Hundreds of stocks moved in different ways that day, and
    three numbers, with each stock's loadings, say much of how. Trust the swings more than the
    trends, though. The only losers in this file are those that survived, which lifts the market's
    line and drags down that of a portfolio that sells them.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "Beta falls and rises with the market, as it should. Momentum has its disasters when the news"
    " turns good"
):
    assert list(history) == ["constant", "beta", "momentum"]
    assert history.momentum.idxmin() == vaccine.name and history.beta.corr(history.constant) > 0.6
    assert spring.constant > 0.2 and spring.momentum < -0.1 and vaccine.constant > 0

# %% [markdown]
# ### Richer characteristics
#
# <!-- slide: How could prices alone tell us the industries?
# When oil falls, oil firms fall together, whatever their momentum or beta.
#
# Five ranks know nothing of that, and a file of prices names no industry.
# -->
#
# Something is missing. When oil falls, oil firms fall together, whatever their momentum or beta.
# Five ranks know nothing of industries, and a file of prices does not name them.
#
# <!-- slide: Past PCA loadings are characteristics too
# [figure: placed by their returns]
# -->
#
# But it reveals them. Each month, run PCA on the last three years of returns, and note each stock's
# loadings on the leading components. These **statistical loadings** use only the past, so they are
# characteristics like any other, and IPCA can take them as instruments.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
INDUSTRIES = {
    "Oil": ("XOM CVX COP SLB HAL OXY", "o", (-2.6, 0.75)),
    "Utilities": ("DUK SO NEE D AEP ED", "s", (-1.85, -1.45)),
    "Property": ("SPG PLD AVB EQR PSA BXP", "D", (0.75, -1.4)),
    "Banks": ("JPM BAC C WFC USB PNC", "^", (0.9, -0.7)),
    "Chips": ("INTC NVDA TXN AMAT MU ADI", "v", (0.75, 1.1)),
}
points = (
    lib.recorded("portrait_map").to_pandas().set_index("symbol")[["statistical_2", "statistical_3"]]
)
figure, ax = plt.subplots(figsize=(6.4, 4.4))
ax.scatter(*points.to_numpy().T, s=8, color="0.8")
for number, (name, (symbols, marker, place)) in enumerate(INDUSTRIES.items()):
    firms = symbols.split()
    ax.scatter(*points.loc[firms].to_numpy().T, marker=marker, color=f"C{number}")
    text = f"{name}\n{' '.join(firms[:3])}\n{' '.join(firms[3:])}"
    ax.text(*place, text, color=f"C{number}", va="center", size=10, weight="bold")
ax.set(xlabel="Loading on component 2", ylabel="Loading on component 3", xlim=(None, 1.95))
show(
    figure,
    "A cloud of stocks with tight clusters at its edges: oil firms far to the left, utilities and "
    "property firms below, banks above those, and chip makers at the top.",
    caption="The 500 stocks in December 2007, placed by their returns alone. We added the names "
    "and colours afterwards. The first component, not shown, is the market.",
    name="industries",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("oil firms far to the left, utilities and property firms below"):
    clusters = np.array([points.loc[symbols.split()] for symbols, _, _ in INDUSTRIES.values()])
    distances = np.linalg.norm(clusters[:, :, None] - clusters.mean(axis=1), axis=3)
    assert (distances.argmin(axis=2) == np.arange(5)[:, None]).all()
    assert clusters[0, :, 0].max() < -1.5 and clusters[1:3, :, 1].max() < -1
    assert -1 < clusters[3, :, 1].min() < 0.5 < clusters[4, :, 1].min()


# %% [markdown]
# <!-- slide: More characteristics, on your stocks
# [any figure: Your stocks on the validation]
# -->
#
# <!-- slide: Richer instruments explain more, and allow more factors
# [figure: The 500 stocks from April 2011]
# -->
#
# Given enough stocks, `lib.make_panel(prices, "all")` gives twelve of them, beside twenty ranks of
# momentum, reversal, liquidity and volatility. The [manual](../docs/characteristics.md) defines
# each. More instruments also allow more factors, since $K$ cannot exceed $P + 1$.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
ALL, FEW = "IPCA, all characteristics", "IPCA, the default ones"
ROLLING, STATIC = "IPCA, statistical loadings alone", "static PCA"
STYLES = {ALL: "C0o-", FEW: "C2^-", ROLLING: "C3D-.", STATIC: "C1s--"}


def by_factors(curves, market, caption, name=None):
    figure, ax = plt.subplots(figsize=(6.4, 3.7))
    ax.axhline(100 * market, color="C7", linestyle=":", label="the market alone")
    for title, curve in curves.items():
        ax.plot(100 * curve, STYLES[title], label=title)
    ax.set(xlabel="Factors, $K$", ylabel="Held-out $R^2$, %")
    ax.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    peaks = "; ".join(f"{title} at {curve.max():.1%}" for title, curve in curves.items())
    alt = f"Held-out R squared against the number of factors. The curves peak: {peaks}."
    show(figure, alt, caption=caption, name=name)


if not lib.uses_sample():
    early, late, _ = lib.make_splits(lib.make_panel(prices, "all"), lib.Settings())[0]
    usual = panel.between(until=early.dates[-1]), panel.between(early.dates[-1], late.dates[-1])
    statistical = [name.startswith("statistical") for name in early.names]
    entrants = {
        ALL: (lib.IPCA, early, late),
        FEW: (lib.IPCA, *usual),
        ROLLING: (lib.IPCA, early.only(statistical), late.only(statistical)),
        STATIC: (lib.PCA, early, late),
    }
    yours = {}
    for title, (kind, fit_on, judge_on) in entrants.items():
        allowed = sorted({min(K, len(fit_on.names) + 1) for K in (1, 3, 6, 12)})
        scored = [lib.held_out_r2(kind(K).fit(fit_on), judge_on) for K in allowed]
        yours[title] = pd.Series(scored, allowed)
    by_factors(
        yours,
        lib.held_out_r2(lib.Market(), late),
        f"Your stocks on the validation dates, with {len(late.names)} characteristics and with "
        f"{len(panel.names)}. The statistical loadings alone amount to a PCA renewed every month.",
    )

five, every, rolling = (
    lib.recorded(name).to_pandas().groupby(["model", "n_factors"]).held_out_r2.first()
    for name in ("league", "richer", "rolling")
)
static = pd.concat([five["pca"], every["pca"]])
by_factors(
    {ALL: every["ipca"], FEW: five["ipca"], ROLLING: rolling["ipca"], STATIC: static},
    five["market", 1],
    "The 500 stocks from April 2011 to April 2021, with each model refitted yearly on earlier "
    "dates. Every point scores the same stocks on the same days.",
    name="richer_characteristics",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(f"""
    On the 500, the market alone explains {five["market", 1]:.1%} of held-out squared returns. Five
    ranks take IPCA to {five["ipca", 6]:.1%}, where it runs out of instruments. With all 32 it
    reaches {every["ipca", 6]:.1%} with the same six factors, and **{every["ipca", 16]:.1%}** with
    sixteen. The windows of the statistical loadings, their number and $K = 16$ were all chosen on
    dates before these.

    Static PCA can learn industries too, but reaches only {static.max():.1%}. The race is unequal:
    its loadings are averages over many years, while IPCA is handed those of a PCA that is renewed
    every month. The fair rival is that rolling PCA by itself. With twelve factors it explains
    {rolling["ipca", 12]:.1%}, and the twenty ranks lift that only to {every["ipca", 12]:.1%}.
    **Most of the gain is the worth of fresh loadings.**
    [Chapter 10](10_forecasting.ipynb#What-richer-characteristics-add) tests the gaps.
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Static PCA can learn industries too, but reaches only"):
    assert every["ipca", 16] > max(every["ipca", 6], static.max())
    assert every["ipca", 6] > five["ipca", 6]
with claim("Most of the gain is the worth of fresh loadings"):
    assert 0 < every["ipca", 12] - rolling["ipca", 12] < (rolling["ipca", 12] - static.max()) / 4

# %% [markdown]
# ### Why the number of stocks matters
#
# <!-- slide: A factor must pay for its own measurement
# Measuring $K$ factors on $n$ stocks adds about $K/n$ to the squared noise.
# [figure: two scores]
# -->
#
# Each date's factors are a regression on that date's stocks, and a regression has errors. With $K$
# factors measured on $n$ stocks, those errors add about $K/n$ of the noise's variance to a held-out
# stock's error. A factor must explain more than that to earn its place. Here are the live fits.

# %%
sizes, fits, real = range(1, 5), {}, {}
for name, kind in {"PCA": lib.PCA, "IPCA": lib.IPCA}.items():
    for K in sizes:
        fits[name, K] = model = kind(K).fit(train)
        real[name, K] = [lib.total_r2(model, valid), lib.held_out_r2(model, valid)]

# %% jupyter={"source_hidden": true} tags=["hide-input"]
baseline = [lib.total_r2(lib.Market(), valid), lib.held_out_r2(lib.Market(), valid)]
curves = {name: np.array([real[name, K] for K in sizes]) for name in ("PCA", "IPCA")}
highest, lowest = np.max(list(real.values())), np.min(list(real.values()))
floor = max(min(lowest, *baseline) - 0.02, -0.25)
figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.5), sharey=True)
for j, (ax, title) in enumerate(zip(axes, ["Total", "Stocks held out"], strict=True)):
    ax.axhline(100 * baseline[j], color="C7", linestyle=":", label="market")
    for (name, curve), style in zip(curves.items(), ["C1s--", "C0o-"], strict=True):
        ax.plot(sizes, 100 * curve[:, j], style, label=name)
    ax.set(title=title, xlabel="Factors, $K$", xticks=sizes)
axes[0].set(ylabel="$R^2$ on validation dates, %", ylim=(100 * floor, 100 * highest + 2))
figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=3)
show(
    figure,
    "Total and held-out R squared against one to four factors. "
    + " ".join(
        f"{name}'s total goes from {c[0, 0]:.0%} to {c[-1, 0]:.0%}, and its held-out from "
        f"{c[0, 1]:.0%} to {c[-1, 1]:.0%}."
        for name, c in curves.items()
    ),
    caption="The same fits under two scores. What a factor adds on the left and not on the right "
    "is each stock explaining itself."
    + (f" A curve leaves the frame, and falls to {lowest:.0%}." if lowest < floor else ""),
)

# %% [markdown]
# Are the gaps on the right more than luck? A **paired test** takes the difference in two models'
# errors date by date, so that the luck which they share cancels.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
K, static_fit = live_factors, fits["PCA", live_factors]
rivals = live, static_fit, lib.Market()
rebuilt = [lib.reconstruct_held_out(model, valid, model.loadings(valid)) for model in rivals]
over_pca, over_market = lib.with_holm(lib.compare_fits(valid, rebuilt[0], r) for r in rebuilt[1:])
width, concentration = np.median(valid.counts), (static_fit.learned["loadings"] ** 2).max()
lessons = {
    1: "IPCA covers that cost here. To choose $K$, see where its held-out curve levels off.",
    0: "The extra factors have not been shown to cover that cost. Prefer the simpler model until "
    "you have more stocks.",
    -1: "Here the extra factors cost more than they explain. The cure is more stocks, or fewer "
    "factors.",
}
verdict = (
    f"With {K} factors, {over_market.verdict('IPCA', 'the market', 'held-out $R^2$')} "
    f"{over_pca.verdict('IPCA', 'PCA', 'held-out $R^2$')}\n\n"
    f"A validation date has {width:,.0f} stocks, of which four fifths measure the factors, so "
    f"$K/n$ is {K / (0.8 * width):.1%}. {lessons[over_market.winner]}"
)
if concentration > 0.4 and real["PCA", K][1] < baseline[1]:
    verdict += (
        "\n\nWhy does PCA look so much better on the left than on the right? One of its components "
        f"puts {concentration:.0%} of its squared weight on a single stock. Such a factor is "
        "largely that stock's own noise. It fits that stock closely, and the other stocks can say "
        "little about it."
    )
say(verdict)

# %% [markdown]
# ## No intercept
#
# <!-- slide: Characteristics are covariances
# The model has no intercept, so
#
# $$\text{expected return} = z_{i,t-1}' \Gamma \mu$$
#
# A characteristic can predict returns only by signalling exposure to risk.
# -->
#
# Notice what [(7.1)] leaves out: it has no intercept. If the factors have means $\mu$, a stock's
# expected return is $z_{i,t-1}'\Gamma\mu$, so a characteristic can predict returns only by
# signalling exposure to risk. Kelly, Pruitt and Su add an intercept that is linear in $z$, and with
# enough factors cannot reject that it is zero. Hence their title, *Characteristics are
# covariances*. [Chapter 15](15_testing_a_model.ipynb#Is-there-an-alpha?) runs their test.
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - IPCA's loadings move, exist for new stocks, and take few parameters.
# - Two regressions in turn fit it.
# - The space of $\Gamma$ is identified, and its columns are a convention.
# - Total $R^2$ flatters. Hold out stocks as well as dates.
# -->
#
# - IPCA makes loadings linear in characteristics. They move through time, exist for new stocks, and
#   take only $(P + 1)K$ parameters.
# - Two regressions in turn fit it, and they need only each date's $Z'Z$ and $Z'r$. In effect it is
#   PCA of the managed portfolios.
# - The space of $\Gamma$'s columns is identified. The columns themselves are a convention.
# - Total $R^2$ is no forecast, and it flatters. Hold stocks out as well as dates.
# - On real stocks the factors are portfolios that one can name. Instruments that carry industries
#   explain more, given enough stocks to measure the extra factors.
# - [Chapter 9](09_conditional_autoencoder.ipynb) lets the map from characteristics to loadings
#   bend. First, [chapter 8](08_risk_premium_pca.ipynb) asks whether the factors that explain
#   variance are the ones that earn a reward.
#
# ## Exercises
#
# ### Exercise 7.1: PCA is a special case
#
# Give each of $N$ stocks a dummy variable for its own name as the only instruments, so that $Z = I$
# on every date. What are the moments? Run our two steps on the matrix `R` below, and compare the
# result with its SVD.
#
# [(7.1)]: <#equation-7-1>

# %%
R = rng.standard_normal((100, 2)) @ rng.standard_normal((2, 8))
R += rng.normal(0, 0.3, R.shape)

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# With $Z = I$, each date's `ZZ` is the identity and `Zr` is that date's row of `R`. Start from a
# random $8 \times 2$ matrix, alternate `factor_step` and `gamma_step`, and compare spaces with
# `subspace_angles`.
#
# </details>

# %% tags=["answer"]
G = ...  # the 8 × 2 matrix Γ, once the two steps have converged


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("7.1", "G")
def expected():
    V = np.linalg.eigh(R.T @ R).eigenvectors[:, ::-1]
    mistakes = {
        "That is PCA of the centred matrix. IPCA does not centre.": np.linalg.svd(
            R - R.mean(axis=0)
        )
        .Vh[:2]
        .T
    }
    yield Answer(V[:, :2], mistakes, up_to="rotation", rtol=0, within=1e-4)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 7.1
identities, G = np.tile(np.eye(8), (100, 1, 1)), rng.standard_normal((8, 2))
for _ in range(10):
    G = gamma_step(identities, R, factor_step(identities, R, G))
gap = np.degrees(subspace_angles(G, np.linalg.svd(R).Vh[:2].T)).max()
print(f"largest angle with the leading singular vectors: {gap:.4f} degrees")
with claim("(7.2) is the problem that the truncated SVD solves"):
    assert gap < 1e-3

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 7.1</b>: what it shows</summary>
#
# The moments are $Z'Z = I$ and $Z'r_t = r_t$, so $\Gamma$ is the static matrix of loadings $B$, and
# [(7.2)] is the problem that the truncated SVD solves. PCA is the IPCA in which a stock's only
# characteristic is its name.
#
# </details>
#
# [(7.2)]: <#equation-7-2>

# %% [markdown]
# ### Exercise 7.2: more stocks or more dates?
#
# In chapter 2, more observations could not make a noisy factor clear. Starting from 50 stocks and
# 100 dates, quadruple the stocks, and then the dates. What happens to the error in $\Gamma$, and to
# the error in the fitted common part $z'\Gamma f$? Average over ten markets.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `lib.simulate_market(50, 100, loadings=true_loadings, seed=seed, **design)` draws a market.
# Measure the error in $\Gamma$ by the largest principal angle, and that in the common part by the
# standard deviation of the gap between two calls of `lib.reconstruct`, one with the market's
# `truth`.
#
# </details>

# %% tags=["answer"]
# Each error as a multiple of the small market's: [more stocks, more dates].
angle_ratios = ...  # in Γ
common_ratios = ...  # in the common part


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("7.2", "angle_ratios", "common_ratios")
def expected():
    mistakes = {"A rotation is no error. Compare spaces, and not entries.": [1, 1]}
    yield Answer([0.45, 0.45], mistakes, within=0.3)
    mistakes = {
        "Those are ratios of variances. Take standard deviations.": [0.25, 0.93],
        "You have measured the residuals. Compare the fit with the truth's.": [1, 1],
    }
    yield Answer([0.5, 0.97], mistakes, within=0.1)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 7.2
def errors(shape, seed):
    draw = lib.simulate_market(*shape, loadings=true_loadings, seed=seed, **design)
    fit = lib.IPCA(2).fit(draw.panel)
    miss = lib.reconstruct(fit, draw.panel) - lib.reconstruct(draw.truth, draw.panel)
    return np.degrees(subspace_angles(fit.gamma, Gamma_true)).max(), miss.std()


shapes = [(50, 100), (200, 100), (50, 400)]
trials = [[errors(shape, seed) for shape in shapes] for seed in range(10)]
typical = np.mean(trials, axis=0)
for (n, t), (angle, miss) in zip(shapes, typical, strict=True):
    print(f"{n:3} stocks, {t} dates: angle {angle:.1f}°, common part {miss:.2%}")
angle_ratios, common_ratios = (typical[1:] / typical[0]).T
with claim("either change cuts its error by half or more"):
    assert (angle_ratios < 0.56).all()
with claim("Only more stocks halve the error in the common part"):
    assert common_ratios[0] < 0.56 and common_ratios[1] > 0.85


# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 7.2</b>: what it shows</summary>
#
# Every row informs $\Gamma$, so either change cuts its error by half or more. But $f_t$ is
# estimated from one date's stocks, and other dates cannot help. Only more stocks halve the error in
# the common part.
#
# </details>

# %% [markdown]
# ### Exercise 7.3: a loading that bends
#
# By default `simulate_market` has three factors, and the loading on the second is a bowl,
# $3 z_2^2 - 1$, in the second characteristic. Does IPCA with three factors reach the truth's $R^2$?
# Does a fourth factor help? Mend the model without changing the estimator.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Simulate with `characteristics=3`, and score by `lib.held_out_r2` on later dates. `replace(panel,
# z=..., names=...)` copies a panel with other instruments. Which one would make the bowl a straight
# line?
#
# </details>


# %% tags=["answer"]
def enriched(panel):
    """A copy of the panel, with instruments that let IPCA draw the bowl."""
    return ...


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("7.3", "enriched")
def expected():
    small = lib.simulate_market(50, 20, characteristics=3).panel

    def bowl_drawn(panel):
        """The share of the bowl that is linear in the panel's instruments."""
        if panel is ...:
            return ...
        Z, bowl = np.c_[panel.z, np.ones(len(panel.z))], 3 * small.z[:, 1] ** 2 - 1
        return np.var(Z @ np.linalg.lstsq(Z, bowl)[0]) / np.var(bowl)

    mistakes = {"The bowl is in $z_2$, which is column 1. Add its square.": bowl_drawn(small)}
    yield Answer(1, mistakes, within=0.1, probe=lambda enrich: bowl_drawn(enrich(small)))


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 7.3
def enriched(panel):
    z = np.column_stack([panel.z, panel.z[:, 1] ** 2])
    return replace(panel, z=z, names=(*panel.names, "square"))


bent = lib.simulate_market(200, 500, characteristics=3)
plain, richer = bent.panel, enriched(bent.panel)
trials = {"K = 3": (plain, 3), "K = 4": (plain, 4), "K = 3, with z2²": (richer, 3)}
mended = {"truth": lib.total_r2(bent.truth, plain[400:])}
for name, (data, K) in trials.items():
    mended[name] = lib.held_out_r2(lib.IPCA(K).fit(data[:400]), data[400:])
print(*(f"{name}: {value:.1%}" for name, value in mended.items()), sep="\n")
with claim("no linear map can see it, with any number of factors"):
    best, three, four, squared = mended.values()
    assert four < three + 0.002
with claim("closes most of the gap"):
    assert squared - three > 0.6 * (best - three) > 0.02 and 94 * 95 // 2 == 4465

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 7.3</b>: what it shows</summary>
#
# The bowl is symmetric, so it is uncorrelated with $z_2$, and no linear map can see it, with any
# number of factors. Adding $z_2^2$ as an instrument closes most of the gap. But we knew what to
# add. With the 94 characteristics of [Gu, Kelly and Xiu (2021)] there are 4,465 squares and products
# to try, which is the case for letting a network find the shape.
#
# </details>
#
# [Gu, Kelly and Xiu (2021)]: <https://doi.org/10.1016/j.jeconom.2020.07.009> "Autoencoder asset pricing models"

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(7)
