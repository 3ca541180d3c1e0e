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
# # The conditional autoencoder
#
# <!-- slide: Today
# - Two networks and a dot product
# - Training them, by hand and with the library
# - How to combine an ensemble, and see what it learnt
# - Whether real loadings bend, and whether that pays
# -->
#
# **Objectives.** After this chapter you can
#
# - write down the conditional autoencoder, and say when it is IPCA;
# - build and train its two networks, and read their learning curves;
# - combine the members of an ensemble correctly;
# - find out what a fitted beta network has learnt;
# - judge a total $R^2$ against baselines and on held-out stocks.
#
# **Prerequisites.** Networks and gradient descent from [chapter 4](04_autoencoders.ipynb), managed
# portfolios from [chapter 6](06_panels.ipynb), and IPCA from
# [chapter 7](07_instrumented_pca.ipynb).

# %%
import copy
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from torch import nn

import lib
from lib import Answer, check, claim, label, quiz, review, say, show, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
n_factors = 3  # that the models fit, where the simulated truth has three; try 2
hidden = (32,)  # units in the library's beta network; try (4,)
stocks = 500  # in the simulated market; try 60
start = None  # the first date of the course's prices to use; try "2018-01-01"

# %% [markdown]
# ## What if loadings bend?
#
# <!-- slide: What if loadings bend?
# IPCA draws only straight lines, and nothing in economics promises those.
#
# - Leverage may hardly matter until a firm nears default.
# - The biggest winners and the biggest losers may both be risky.
# -->
#
# IPCA lets a stock's loadings follow its characteristics, but only along straight lines. Nothing in
# economics promises that. Leverage may hardly matter until a firm nears default. Last year's
# biggest winners and biggest losers may both be riskier than the stocks between them.
#
# <!-- slide: Straight lines miss a bowl and a step
# [figure]
# [caption]
# -->
#
# Real loadings are never observed, so we begin with a market of our own making: 500 stocks over
# five years, with five ranked characteristics, $z_1$ to $z_5$, and three factors. The loadings are
# a slope in $z_1$, a lopsided bowl in $z_2$ and a step in $z_3$. The other two characteristics are
# decoys.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("500 stocks over five years"):
    assert stocks == 500


# %%
def true_loadings(z):
    slope = 1 + z[:, 0] / 2
    bowl = 3 * (z[:, 1] + 0.3) ** 2 - 1.3
    step = np.tanh(6 * z[:, 2])
    return np.column_stack([slope, bowl, step])


market = lib.simulate_market(stocks, loadings=true_loadings)
train, valid, test = lib.make_splits(market.panel, lib.Settings())[0]
ipca = lib.IPCA(n_factors).fit(train, valid)
ceiling, linear_r2 = lib.total_r2(market.truth, test), lib.total_r2(ipca, test)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
GRID = np.linspace(-1, 1, 101)


def along(p):
    """Stocks that run through characteristic `p`, and have the middle rank of every other."""
    return np.outer(GRID, np.eye(5)[p])


def aligned(loadings):
    """The function `loadings`, rotated to lie as close as it can to the true one."""
    H = np.linalg.lstsq(loadings(valid.z), true_loadings(valid.z))[0]
    return lambda z: loadings(z) @ H


def three_curves(straight, members=()):
    figure, axes = plt.subplots(1, 3, figsize=(7.5, 3.1))
    for k, ax in enumerate(axes):
        z = along(k)
        ax.plot(GRID, true_loadings(z)[:, k], color="0.78", linewidth=6, label="Truth")
        ax.plot(GRID, straight(z)[:, k], "--", color="C1", label="IPCA")
        for j, member in enumerate(members):
            name = None if j else "CA1, one line a member"
            ax.plot(GRID, member(z)[:, k], color="C0", linewidth=1, label=name)
        ax.set(xlabel=f"$z_{k + 1}$", title=f"Loading on factor {k + 1}", xticks=[-1, 0, 1])
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


straight = aligned(lambda z: z @ ipca.gamma[:-1] + ipca.gamma[-1])
show(
    three_curves(straight),
    "Three panels show the true loadings: a rising line, a lopsided bowl and a step. IPCA's dashed "
    "straight lines match the first, and cut across the other two.",
    caption=f"On the test dates the true model explains {ceiling:.1%} of squared returns. IPCA, "
    f"which can draw only straight lines, explains {linear_r2:.1%}.",
)

# %% [markdown]
# We could add squares and steps to IPCA's characteristics, if we knew which. [Gu, Kelly and Xiu
# (2021)] let a network find the shapes.
#
# ## Two networks and a dot product
#
# <!-- slide: Let a network make the loadings
# [equation: (9.1)]
# [figure]
# -->
#
# The model is still loadings times factors:
#
# <span id="equation-9-1"></span>$$r_{i,t} = g(z_{i,t-1})' f_t + \varepsilon_{i,t}, \qquad f_t = W' x_t. \tag{9.1}$$
#
# The **beta network** $g$ turns one stock's characteristics, known the day before, into its $K$
# loadings. The **factor network** turns the day's managed portfolios $x_t$ into the $K$ factors,
# which all stocks share.
#
# [Gu, Kelly and Xiu (2021)]: <https://doi.org/10.1016/j.jeconom.2020.07.009> "Autoencoder asset pricing models"

# %% jupyter={"source_hidden": true} tags=["hide-input"]
boxes = {
    "z": lib.Box("one stock's\ncharacteristics\n$z_{i,t-1}$", 0, 0.75, 1.35, 0.9, "C7"),
    "g": lib.Box("beta network $g$\nhidden layers, ReLU", 2.35, 0.75, 2.55, 0.9),
    "beta": lib.Box("$K$ loadings\n$\\beta_{i,t-1}$", 4.6, 0.75, 1.05, 0.75, "C1"),
    "r": lib.Box("all stocks'\nreturns $r_t$", 0, -0.75, 1.35, 0.9, "C7"),
    "x": lib.Box("managed\nportfolios\n$x_t$", 1.6, -0.75, 1.05, 0.9, "C7"),
    "W": lib.Box("factor\nnetwork\n$W'x_t$", 3.1, -0.75, 1.05, 0.9),
    "f": lib.Box("$K$ factors\n$f_t$", 4.6, -0.75, 1.05, 0.75, "C1"),
    "fit": lib.Box("rebuilt return\n$\\beta_{i,t-1}'\\, f_t$", 6.1, 0, 1.25, 0.8, "C2"),
}
arrows = [("z", "g"), ("g", "beta"), ("beta", "fit")]
arrows += [("r", "x"), ("x", "W"), ("W", "f"), ("f", "fit")]
show(
    lib.diagram(boxes, arrows),
    "Two rows of boxes meet on the right. Above, one stock's characteristics pass through the beta "
    "network to become K loadings. Below, all stocks' returns become managed portfolios, and pass "
    "through the factor network to become K factors. Their dot product is the rebuilt return.",
    caption="The lower row is the encoder: it squeezes returns into $K$ factors. The upper row "
    "makes the autoencoder *conditional*, by writing a new decoder for each stock on each date.",
    name="conditional_autoencoder",
)

# %% [markdown]
# <!-- slide: The factor network is linear, and reads portfolios
# [equation: (9.2)]
# - Stocks come and go, but these always number $P + 1$.
# - A linear mix of portfolios is a portfolio, so an investor could hold each factor.
# -->
#
# **Why does the encoder read portfolios?** Stocks list and delist, so $r_t$ has no fixed length,
# and a layer with a weight for each stock would be huge. The managed portfolios
#
# <span id="equation-9-2"></span>$$x_t = (Z_{t-1}' Z_{t-1})^{-1} Z_{t-1}' r_t \tag{9.2}$$
#
# always number $P + 1$: one for each characteristic, and one for the constant.
#
# **Why is it one linear layer, without a bias?** Each entry of $x_t$ is the return on a portfolio,
# and so is any linear combination of them. The factors are therefore things that an investor could
# hold, whose means are risk premia. A bias would add a return that no portfolio earns.
#
# <!-- slide: The beta network is a sum of hinges
# [equation: (9.3)]
# [table]
# -->
#
# **What is inside $g$?** With one hidden layer,
#
# <span id="equation-9-3"></span>$$g(z) = c_2 + A_2 \max(0,\; c_1 + A_1 z). \tag{9.3}$$
#
# This is the network of [(4.5)], with the **ReLU**, $\max(0, \cdot)$, in place of $\tanh$. Each unit
# is now a hinge, flat on one side and sloping on the other. The conditional autoencoders are named
# by their depth:
#
# | | CA0 | CA1 | CA2 | CA3 |
# |---|---|---|---|---|
# | Units in each hidden layer | none | 32 | 32, 16 | 32, 16, 8 |
#
# <!-- slide: Train both together, on the squared error
# [equation: (9.4)]
# $W$ encodes the day's returns, and $g$ writes a new decoder for each stock.
# -->
#
# Both networks are trained together, to minimise the mean squared error over all stocks and dates:
#
# <span id="equation-9-4"></span>$$\min_{g, W} \; \frac{1}{NT} \sum_{i,t} (r_{i,t} - g(z_{i,t-1})' W' x_t)^2. \tag{9.4}$$
#
# [(4.5)]: <04_autoencoders.ipynb#equation-4-5>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("cae-count-weights")

# %% [markdown]
# ### CA0 is nearly IPCA
#
# <!-- slide: With no hidden layer, it is nearly IPCA
# IPCA's factors, with $S_t = Z'Z$, are
# [equation: (9.5)]
# If $S_t$ is constant, the factor network can learn that matrix. So whatever CA1 gains over CA0 is
# the value of bending.
# -->
#
# With no hidden layer, $g(z) = \Gamma' z$, as in IPCA. IPCA's factors are the regression [(7.3)] of
# $r_t$ on the loadings $Z_{t-1} \Gamma$. Write $S_t = Z_{t-1}' Z_{t-1}$, so that [(9.2)] reads
# $Z_{t-1}' r_t = S_t x_t$. Then that regression is
#
# <span id="equation-9-5"></span>$$f_t = (\Gamma' S_t \Gamma)^{-1} \Gamma' S_t \, x_t. \tag{9.5}$$
#
# If $S_t$ is the same on every date, the matrix in front of $x_t$ is a constant, which the factor
# network can learn as $W'$. No other factors fit better, so **CA0 is IPCA when $Z'Z$ is constant**.
# Ranking comes close to arranging that: it fixes each characteristic's variance, and leaves only
# their correlations free to move. Whatever CA1 gains over CA0 is then the value of bending.
#
# [(7.3)]: <07_instrumented_pca.ipynb#equation-7-3>
# [(9.2)]: <#equation-9-2>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("cae-ca0-is-ipca")


# %% [markdown]
# ## The textbook recipe, by hand
#
# <!-- slide: CA1 in PyTorch
# [code: class CA1]
# -->
#
# Here is CA1, to the recipe in chapter 14 of Jansen's *Machine Learning for Trading*, which we call
# the textbook. Each training step looks at one **batch** of the data. Its gradient is noisy but
# right on average, and far cheaper than that of the whole sample.
#
# The network's one new part is **batch normalisation** ([Ioffe and Szegedy, 2015]), which
# standardises each hidden unit over a batch, and then gives it a learnt scale and shift. That keeps
# the hinges where the data is.
#
# [Ioffe and Szegedy, 2015]: <https://doi.org/10.48550/arXiv.1502.03167> "Batch normalization: accelerating deep network training by reducing internal covariate shift"


# %%
class CA1(nn.Module):
    def __init__(self, P=5, K=n_factors):
        super().__init__()
        hidden = nn.Linear(P, 32), nn.BatchNorm1d(32), nn.ReLU()
        self.g = nn.Sequential(*hidden, nn.Linear(32, K))
        self.W = nn.Linear(P + 1, K, bias=False)

    def forward(self, z, x):
        return (self.g(z) * self.W(x)).sum(dim=1)  # equation (9.1)


# %% [markdown]
# A row of data is one stock on one date: its characteristics, its date's portfolios and its return.
# The returns to be learnt are clipped at the 0.1% and 99.9% quantiles of the *training* sample, so
# that one bad price cannot dominate the squares. Test returns are never clipped.

# %%
limits = np.nanquantile(train.returns, [0.001, 0.999])


def as_rows(panel):
    known = np.isfinite(panel.returns)
    parts = panel.z, panel.managed[panel.day], panel.returns.clip(*limits)
    return [torch.tensor(part[known], dtype=torch.float32) for part in parts]


# %% [markdown]
# <!-- slide: Each step adds an L1 penalty to the batch's error
# It pulls unneeded weights towards zero.
# [code: def training_step | def training_step | adam_step(loss]
# -->
#
# To each batch's error the recipe adds an **L1 penalty**, a small multiple of the beta network's
# mean absolute weight, which pulls unneeded weights towards zero.


# %%
def mean_squared_error(network, z, x, r):
    return (r - network(z, x)).square().mean()  # equation (9.4)


def training_step(network, adam_step, batch):
    weights = torch.cat([network.g[0].weight.flatten(), network.g[3].weight.flatten()])
    loss = mean_squared_error(network, *batch) + 1e-4 * weights.abs().mean()
    adam_step(loss, 0.001)  # one step downhill, at this learning rate
    return loss.item()


# %% [markdown]
# <!-- slide: Stop early, and keep the best network
# After each **epoch**, or pass through the rows, measure the validation error.
# [code: def train_member | since_best = | break]
# -->
#
# An **epoch** is one pass through the shuffled rows, in batches of about 10,000. After each, we
# measure the error on the validation dates. We stop once it has not improved for `patience` epochs,
# and return the network as it was at its best.


# %%
def shuffled(n):
    return torch.randperm(n).chunk(max(n // 10_000, 1))


def train_member(seed, epochs=200, patience=30):
    torch.manual_seed(seed)
    network, rows, held = CA1(), as_rows(train), as_rows(valid)
    adam_step, n, curves = lib.models.nn.optimiser(network), len(rows[0]), []
    for epoch in range(epochs):
        network.train()  # batch normalisation uses each batch's own mean and variance
        batches = ([part[b] for part in rows] for b in shuffled(n))
        losses = [training_step(network, adam_step, batch) for batch in batches]
        network.eval()  # and now their running averages
        curves.append((np.mean(losses), mean_squared_error(network, *held).item()))
        since_best = epoch - np.argmin(curves, axis=0)[1]
        if since_best == 0:
            best = copy.deepcopy(network)
        if since_best == patience:
            break
    return best, np.array(curves)


# %% [markdown]
# The full recipe trains an **ensemble** of five such networks, its **members**, each from its own
# seed and for up to 200 epochs. That takes minutes, so we give one member twelve.

# %%
network, curves = train_member(seed=0, epochs=12)
z, x = torch.tensor(test.z), torch.tensor(test.managed[test.day], dtype=torch.float32)
by_hand = lib.r2(test, network(z, x).detach().numpy())
print(f"total R² on the test dates: by hand {by_hand:.1%}, IPCA {linear_r2:.1%}")

# %% [markdown]
# ### Reading the curves
#
# <!-- slide: Validation beats training. Has something leaked?
# [figure]
# -->
#
# <!-- slide: No: the two curves measure different things
# - Only the training loss includes the penalty.
# - The dates differ, and so does their volatility.
# - Training is averaged over an epoch. Validation comes at its end.
#
# Overfitting shows as a validation curve that turns **up**.
# -->

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7, 3.2))
epochs = np.arange(1, len(curves) + 1)
ax.plot(epochs, 1e4 * curves[:, 0], "o-", label="Training: penalty included")
ax.plot(epochs, 1e4 * curves[:, 1], "s--", label="Validation")
ax.set(xlabel="Epoch", ylabel="Mean squared error × 10,000", xticks=epochs)
ax.legend()
show(
    figure,
    "Training and validation loss fall quickly and then flatten. The validation curve lies below "
    "the training curve at every epoch.",
    caption="The network does better on dates that it has never seen. Has something leaked?",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The network does better on dates that it has never seen"):
    assert (curves[:, 1] < curves[:, 0]).all() and (curves[-1] < curves[0]).all()

# %% jupyter={"source_hidden": true} tags=["remove-input"]
seen_size, unseen_size = (as_rows(part)[2].square().mean().item() for part in (train, valid))
sizes = torch.cat([network.g[layer].weight.flatten() for layer in (0, 3)]).abs()
say(f"""
    No. The two curves measure different things.

    - **Only the training loss includes the penalty**, which here is {sizes.mean().item():.2f} on
      the figure's scale.
    - **The dates differ.** With no model at all, the error would be {1e4 * seen_size:.2f} on the
      training dates and {1e4 * unseen_size:.2f} on the validation dates. In real markets, where
      volatility can double from one year to the next, this is by far the largest effect.
    - **The timing differs.** The training loss is an average over an epoch in which the network
      was still improving. Validation comes at its end.

    So read each curve against its own past. Overfitting shows as a validation curve that turns
    *up* while the training curve goes on falling.
""")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("cae-curves")

# %% [markdown]
# ## With the library
#
# The library fits the same model, five networks at once, in seconds. It stops when more training
# no longer pays. We lower its `tolerance` for small gains, because we shall inspect the curves
# closely, and a sharp corner is the last thing learnt.

# %%
model = lib.ConditionalAutoencoder(n_factors, hidden=hidden, tolerance=5e-4)
model.fit(train, valid)
print(f"total R²: CA1 {lib.total_r2(model, test):.1%}, the truth {ceiling:.1%}")

# %% [markdown]
# ### Why it is faster
#
# <!-- slide: The library cures five kinds of waste
# 1. Compute the factors once a date.
# 2. Train all the members at once.
# 3. Step along the loss's valleys (SOAP).
# 4. Scale the dates to equal size.
# 5. Start from PCA, and take bold steps.
# -->
#
# Most of the textbook loop's work is wasted, and each kind of waste has a plain cure.
#
# 1. **Factors once a date.** Each of our rows carries a copy of $x_t$, and computes its date's
#    factors again. The library's batch is a grid of dates by stocks, with one $f_t$ for each date.
# 2. **All members at once.** Their weights are stacked, so one matrix product serves them all.
# 3. **Steps along the valley.** Characteristics are correlated, as are hidden units, so the loss
#    has narrow valleys that run across many weights. Adam sizes each weight's step separately, and
#    zigzags. The library uses **SOAP** ([Vyas and others, 2024]), which takes Adam's step along the
#    principal components of each layer's gradients: chapter 2, put to work.
# 4. **Dates of equal size.** A few wild dates would dominate the gradient, so each date's returns
#    and portfolios are divided by its root mean square return. The units of returns drop out too.
# 5. **A good start, and bold steps.** $W$ starts from the $K$ leading principal components of the
#    portfolios. The learning rate rises high and then falls to zero, within a round of a few
#    hundred small batches. The textbook takes thousands of large ones.
#
# The fourth cure changes the objective, and not only the route to it. It is weighted least squares:
# a calm date counts as much as a wild one. The factors are linear in returns, so [(9.1)] itself is
# untouched. The [benchmarks](../docs/benchmarks.md) time the two loops, and compare their fits.
#
# Here is the library's whole model. Weights, loadings and factors have a leading axis for the
# members.
#
# [Vyas and others, 2024]: <https://doi.org/10.48550/arXiv.2409.11321> "SOAP: improving and stabilizing Shampoo using Adam"
# [(9.1)]: <#equation-9-1>

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.models.nn.Network.forward)
source(lib.models.cae.ConditionalNetwork.errors)

# %% [markdown]
# With inputs that are already ranks, a network this small needs no batch normalisation, though
# `batch_norm=True` restores it. The L1 term, set by `l1`, covers the factor network too, which
# could otherwise undo any shrinking of $g$ by growing. A second penalty, `sparsity`, favours a
# first layer that uses few characteristics. And every step shrinks all the weights a little, since
# a large weight responds slowly to steps of a fixed size.
#
# ### One characteristic at a time
#
# <!-- slide: Start each hidden unit on one characteristic
# A unit that reads all 94 bends along a direction that means nothing.
#
# So it starts on one, and must earn any other.
# -->
#
# A hidden unit bends the loading along one direction in the space of characteristics. With only
# five inputs, any direction is near a useful one. With the paper's 94, a random direction means nothing,
# and its 94 weights are 94 chances to fit noise. Yet the bends that we expect involve one
# characteristic, or two: the smallest firms behave differently, or momentum matters more among
# volatile stocks.
#
# So the library starts each unit on a single characteristic, and charges it for reading others.
# The charge, set by `focus`, is the ratio of the L1 to the L2 norm of the unit's weights. That is 1
# for a unit that reads one characteristic, and $\sqrt{P}$ for one that reads all $P$ equally. Unlike
# an L1 term, it cannot be dodged by shrinking these weights and growing the next layer's. We divide
# it by the root of the number of rows, so enough data can buy any mixture.
#
# ### How long, and how much penalty?
#
# <!-- slide: Validation decides how long, and how much penalty
# Each round eases the penalties. Training stops at the first that does not pay.
# [output: steps: validation]
# -->
#
# No fixed answer suits every market. Where three characteristics in fifty matter, a strong penalty
# and a short run are best. Where all fifty do, that same penalty throws the signal away. So the
# validation dates decide. The library trains in **rounds**, each with a sixth of the last one's
# `l1` and `sparsity`. The first takes 100 steps, or up to 200 on a large panel, and the second twice
# as many.
# After that, the more a round gains, the longer is the next. Training stops at the first round that
# gains less than `tolerance` in $R^2$, or after about ten passes over the rows. If the very first
# easing does not pay on a small panel, it turns about and strengthens the penalties instead. Each
# member keeps its best weights, so a round that overfits costs only time.

# %%
steps, errors = model.history.steps[1::2], model.history.valid[1::2]  # rounds' ends
for step, error in zip(steps, errors.mean(axis=1), strict=True):
    print(f"after {step:5,} steps: validation R² {1 - error:.2%}")

# %% [markdown]
# ## Average predictions, never parts
#
# <!-- slide: Five networks end in five places. What should we average?
# - Their loadings and their factors?
# - Or their predictions?
#
# The loss sees only a product:
# [equation: (9.6)]
# -->
#
# Networks that start from different random weights end in different places. An ensemble of $J$
# members averages some of that luck away. But average what?
#
# As in [chapter 4](04_autoencoders.ipynb#The-same-subspace,-other-axes), the loss sees only a
# product. For any invertible $K \times K$ matrix $H$,
#
# <span id="equation-9-6"></span>$$g(z)' f = (H' g(z))' \, (H^{-1} f), \tag{9.6}$$
#
# so each member settles on its own order, signs, scales and mixture of the factors.

# %%
betas = model.member_loadings(test.z)  # rows × J × K
factors = model.factors(test).reshape(-1, model.members, n_factors)  # dates × J × K
fitted = [lib.combine(test, betas[:, j], factors[:, j]) for j in range(model.members)]

right = lib.r2(test, np.mean(fitted, axis=0))
wrong = lib.r2(test, lib.combine(test, betas.mean(axis=1), factors.mean(axis=1)))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, bars) = plt.subplots(1, 2, figsize=(7.5, 3.2), width_ratios=[1, 1.1])
for j, style in enumerate(["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]):
    left.plot(GRID, model.member_loadings(along(1))[:, j, 0], linestyle=style)
left.set(xlabel="$z_2$", title="Five members' first loading", xticks=[-1, 0, 1])
scores = {f"Member {j + 1}": lib.r2(test, values) for j, values in enumerate(fitted)}
scores |= {"Mean prediction": right, "Mean β × mean f": wrong}
drawn = bars.barh(list(scores), list(scores.values()), color=["C7"] * 5 + ["C0", "C1"])
bars.bar_label(drawn, fmt="{:.1%}", padding=3)
bars.set(title="Total $R^2$ on the test dates", xticks=[], xmargin=0.25, ylim=(6.6, -0.6))
bars.grid(False)
show(
    figure,
    "Left: the first loadings of five members are five different curves. Right: each member, and "
    f"their mean prediction, explains about {right:.0%} of squared returns, but the product of "
    f"mean loadings and mean factors explains {wrong:.0%}.",
    caption="The members disagree about what “factor 1” is, yet agree about returns. Averaging "
    "their parts multiplies one member's loadings by another's factors.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The members disagree about what “factor 1” is, yet agree about returns"):
    assert wrong < right - 0.05 and all(
        abs(lib.r2(test, values) - right) < 0.01 for values in fitted
    )

# %% [markdown]
# <!-- slide: Average predictions, never parts
# [last figure]
# The members disagree about what "factor 1" is, yet agree about returns.
# -->
#
# The right average is that of the members' predictions:
#
# <span id="equation-9-7"></span>$$\hat r_{i,t} = \frac{1}{J} \sum_{j=1}^{J} g_j(z_{i,t-1})' f_{j,t}. \tag{9.7}$$
#
# This is itself loadings times factors, with $JK$ of each: set the members' loadings side by side,
# divided by $J$, and their factors likewise, undivided. That is what `model.loadings` and
# `model.factors` return, so an ensemble goes wherever a single model does.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("That is what `model.loadings` and `model.factors` return"):
    assert np.allclose(np.mean(fitted, axis=0), lib.reconstruct(model, test), atol=1e-6)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("cae-average-parts")


# %% [markdown]
# ## What did it learn?
#
# A beta network has hundreds of weights, and none of them means anything alone. We learn more by
# treating $g$ as a function, and asking it questions.
#
# ### Correlations
#
# <!-- slide: Correlations find the characteristics that matter
# But one number cannot tell a line from a bowl or a step.
# [figure]
# -->
#
# The quickest look is the rank correlation of each characteristic with each loading. By [(9.6)] we
# must pick one member, and its columns will be mixtures of the true factors.
#
# [(9.6)]: <#equation-9-6>


# %%
def rank_correlations(model, panel):
    """Spearman correlations of characteristics with the first member's loadings."""
    z = pd.DataFrame(panel.z, columns=panel.names).rank()
    loadings = pd.DataFrame(model.member_loadings(panel.z)[:, 0]).rank()
    return loadings.apply(z.corrwith)


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def heatmap(correlations):
    figure, ax = plt.subplots(figsize=(5.4, 1 + 0.4 * len(correlations)))
    image = ax.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(correlations):
        ink = "white" if abs(value) > 0.6 else "black"
        text = f"{value:z.2f}".replace("-", "−")
        ax.text(column, row, text, ha="center", va="center", color=ink)
    ax.set_xticks(correlations.columns, [f"Loading {k + 1}" for k in correlations])
    ax.set_yticks(range(len(correlations)), correlations.index)
    figure.colorbar(image, label="Rank correlation", ticks=[-1, 0, 1])
    strongest = ", ".join(correlations.abs().idxmax())
    return figure, (
        "A heatmap of rank correlations between characteristics and loadings. The characteristics "
        f"most correlated with the loadings are, in turn: {strongest}."
    )


correlations = rank_correlations(model, test)
show(
    *heatmap(correlations),
    caption="One member's loadings move with $z_1$, $z_2$ and $z_3$, and hardly with the decoys.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("One member's loadings move with $z_1$, $z_2$ and $z_3$, and hardly with the decoys"):
    strength = correlations.abs().max(axis=1)
    assert strength.iloc[3:].max() < 0.15 < strength.iloc[:3].min()

# %% [markdown]
# ### Loading curves
#
# <!-- slide: Loading curves show the shapes
# Move one characteristic, and hold the others in the middle.
# [figure]
# -->
#
# A correlation is one number, and cannot tell a line from a bowl or a step. A **loading curve**
# can: move one characteristic through its range, hold the others at their middle rank, and plot
# $g$.
#
# To draw the curves over the truth, we must undo each member's $H$. We regress the true loadings on
# the learnt ones. That is only a linear mix of three curves, so it cannot supply a bend that the
# network did not find.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
learnt = [aligned(lambda z, j=j: model.member_loadings(z)[:, j]) for j in range(model.members)]
truth = true_loadings(test.z)
captured = np.array([1 - np.var(member(test.z) - truth, 0) / truth.var(0) for member in learnt])
rough = int(np.sum(captured[:, 2] < 0.97))
stuck = f" But {rough} of the 5 drew the step too gently: training can end in a local minimum."
show(
    three_curves(straight, learnt),
    "The three true loading curves again. Five thin lines, one for each member, follow the slope "
    "and the bowl, and bend towards the step. IPCA's dashed lines miss the last two.",
    caption="Shown only characteristics and noisy returns, the members have found the shapes."
    + stuck * (rough > 0),
    name="loading_curves",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the members have found the shapes"):
    assert captured[:, :2].min() > 0.97 and captured[:, 2].min() > 0.88

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("cae-bowl-correlation")

# %% [markdown]
# ### Importance
#
# <!-- slide: Importance: remove a characteristic, and see what is lost
# Total $R^2$ lost when every stock gets the middle rank:
# [table]
# The network has seen through both decoys.
# -->
#
# How much does a characteristic matter to the fit? Set it to zero, its middle rank, for every
# stock, keep the factors as they were, and measure the total $R^2$ that is lost. This uses
# predictions alone, so it needs no $H$, and applies to the whole ensemble.

# %%
lost = pd.DataFrame({"CA1": lib.importance(model, test)})
lost["Truth"] = pd.Series(lib.importance(market.truth, test))
formats = dict.fromkeys(test.names, "{:.1%}")
table(lost.T, "Total $R^2$ lost without each characteristic", formats)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The network has seen through both decoys"):
    assert lost["CA1"].iloc[3:].abs().max() < 0.002 and lost["CA1"].iloc[:3].min() > 0.01

# %% [markdown]
# The network has seen through both decoys. Importance describes the fitted model, though, and not
# the economy. When two characteristics are nearly the same, a network may lean on either, and
# zeroing one creates stocks unlike any that it was trained on.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Our CA1 scored about as well as the truth"):
    assert linear_r2 + 0.01 < right and abs(right - ceiling) < 0.01

# %% [markdown]
# ## Total R² flatters
#
# <!-- slide: What total $R^2$ will pure noise get?
# Take 20 stocks with no factors at all. Fit three factors, and score on test dates that the weights
# never saw.
# -->
#
# Our CA1 scored about as well as the truth. [Chapter 7](07_instrumented_pca.ipynb) warned that the
# total $R^2$ of [(7.8)] flatters, and we can now say by how much.
#
# The weights never saw the test dates. But $\hat r_{i,t}$ uses $f_t$, which is made from $x_t$,
# which is made from the returns of date $t$, *including $r_{i,t}$ itself*. Regressing $N$ numbers
# of pure noise on any $K$ columns explains a share $K/N$ of them on average, and the autoencoder
# has the same **in-sample bias**.
#
# The held-out $R^2$ takes it away, by rebuilding each fifth of the stocks from factors made of the
# others. Here are both scores in a market of 20 stocks that has no factors at all.
#
# [(7.8)]: <07_instrumented_pca.ipynb#equation-7-8>

# %%
noise = lib.simulate_market(stocks=20, volatilities=(0, 0, 0)).panel
noise_train, noise_valid, noise_test = lib.make_splits(noise, lib.Settings())[0]
fooled = lib.ConditionalAutoencoder(n_factors).fit(noise_train, noise_valid)
total, held_out = lib.total_r2(fooled, noise_test), lib.held_out_r2(fooled, noise_test)
print(f"K/N {n_factors / 20:.1%}, total R² {total:.1%}, held-out R² {held_out:.1%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The total $R^2$ is near $K/N$"):
    assert abs(total - n_factors / 20) < 0.05
with claim("The held-out $R^2$ is negative"):
    assert held_out < 0

# %% [markdown]
# <!-- slide: About $K/N$: each return helps to explain itself
# [last output]
# The factors are made from the same date's returns. Holding stocks out removes this **in-sample
# bias**.
# -->
#
# The total $R^2$ is near $K/N$. That bias is how a fitted model can match, or even beat, the true
# one, whose factors owe nothing to the noise. The held-out $R^2$ is negative, as it should be:
# factors made of some stocks' noise only add error to the others. It errs on the harsh side, since
# its factors come from fewer stocks than the model would really have.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("cae-noise-floor")

# %% [markdown]
# ## Real stocks
#
# Do real loadings bend, and does it pay to let them? We have **recorded** results for 500 stocks,
# which `latentbook record` makes again. The prices are Alpha Vantage's, from Pooksoft's S&P 500
# data set. They cover the index's members as of 2021, so every firm in them is a survivor.
#
# We also fit live, to the prices that this book was built on. A score means little without
# baselines, so we set CA1 beside the market alone, static PCA, IPCA and CA0. `run_study` splits the
# dates, fits each model and scores it.

# %%
panel = lib.make_panel(lib.course_prices(), start=start)
K = min(n_factors, len(panel.names))
plan = lib.Settings(models=["market", "pca", "ipca", "ca0", "ca1"], n_factors=K)
study = lib.run_study(panel, plan)


# %% [markdown]
# ### The curves that real networks learn
#
# Now there is no truth to rotate towards. But put $f_t = W'x_t$ into [(9.1)], and the rebuilt return
# is $(W g(z))' x_t$. The vector $W g(z)$ holds a stock's loadings on the *managed portfolios*,
# which have names, and $H$ cancels in it. So we can ask each member: as a stock's momentum rises,
# how does its loading on the momentum portfolio respond? IPCA's answer is always a straight line.
#
# [(9.1)]: <#equation-9-1>


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw_curves(curves, caption, name=None):
    """A panel for each of up to six characteristics: those whose curves move most."""
    curves = curves.to_pandas().set_index(["characteristic", "rank"])
    names = curves.mean(axis=1).groupby("characteristic").std().nlargest(6).index
    rows = (len(names) + 2) // 3
    figure, axes = plt.subplots(rows, 3, figsize=(6.6, 0.6 + 2.2 * rows), sharey=True)
    told = []
    for ax, characteristic in zip(axes.flat, names, strict=False):
        members = curves.loc[characteristic]
        mean = members.mean(axis=1)
        line = np.polyval(np.polyfit(mean.index, mean, 1), mean.index)
        ax.plot(mean.index, line, "--", color="C1", label="the nearest straight line")
        ax.plot(members, color="C0", linewidth=1)[0].set_label("CA1, one line a member")
        ax.set(xticks=[-1, 0, 1]), ax.set_title(characteristic, parse_math=False)
        told.append(f"{characteristic} from {mean.iloc[0]:.1f} to {mean.iloc[-1]:.1f}")
    for unused in axes.flat[len(names) :]:
        unused.remove()
    figure.supxlabel("The stock's rank"), figure.supylabel("Loading on the portfolio")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    alt = f"Five members' curves beside a straight line. Their mean runs: {'; '.join(told)}."
    show(figure, alt, caption=caption, name=name)
    return curves.mean(axis=1)


if not lib.uses_sample():
    yours = lib.loading_curves(study.results["ca1"].predictions.model, study.splits[0].valid)
    draw_curves(yours, f"Your stocks, with $K = {K}$. Trust a bend that all the members share.")
bends = draw_curves(
    lib.recorded("portrait_curves"),
    "The 500 stocks, trained to 2018 with $K = 6$. Each panel moves one rank, holds the others in "
    "the middle, and is centred on zero.",
    name="real_loading_curves",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("five networks from five random starts agree"):
    by_member = lib.recorded("portrait_curves").drop("characteristic", "rank").to_numpy()
    assert by_member.std(axis=1).max() < 0.1 * np.ptp(by_member)
with claim("The curves for momentum and beta are steeper at the ends than in the middle"):
    for name in "momentum", "beta":
        rises = np.diff(bends[name])
        assert min(rises[:3].mean(), rises[-3:].mean()) > 1.2 * rises[7:13].mean()

# %% [markdown]
# <!-- slide: On 500 real stocks, loadings bend at the extremes
# [last figure: The 500 stocks, trained]
# -->
#
# <!-- slide: On your stocks, trust a bend that all members share
# [any figure: Your stocks, with]
# -->
#
# On the 500, five networks from five random starts agree, so the bends are no accident of a seed.
# The curves for momentum and beta are steeper at the ends than in the middle. That undoes our own
# ranking, which put the 1st stock as near to the 2nd as the 250th is to the 251st, though extreme
# stocks differ far more. The curve for volatility is a hinge: its portfolio is a bet on the wildest
# stocks, and the calm ones are much alike.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The curve for volatility is a hinge"):
    rises = np.diff(bends["volatility"])
    assert rises[-5:].mean() > 2.5 * rises[:10].mean()


# %% [markdown]
# ### Does bending pay?
#
# <!-- slide: But bending changes the fit very little
# Each network against IPCA, in a **paired test**:
# [figure: each network against]
# -->
#
# A bend can be real and still be too slight to matter. To find out, we compare held-out errors in a
# **paired test**. Every model's score rises and falls with the market's mood, so each has a wide
# interval. But two models share that luck, and the *difference* in their errors, date by date, is
# measured far more sharply. [Chapter 15](15_testing_a_model.ipynb#Does-one-model-beat-another?)
# explains the test. Each verdict below also allows for the other tests in its figure or paragraph.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def judged(sums):
    """Set CA1 against three rivals, each of which asks its own question."""
    questions = {
        "market": "Do its factors add to the market?",
        "ca0": "Does bending help?",
        "ipca": "Should it replace IPCA?",
    }
    answers = {1: "Yes", -1: "No", 0: "These dates cannot say"}
    lines = ["Paired tests give CA1's lead in held-out $R^2$, with its 95% interval.", ""]
    for rival, test in lib.paired_tests(sums, {name: ("ca1", name) for name in questions}).items():
        lead, low, high = (
            lib.signed(100 * v, ".2f") for v in (test.difference, test.low, test.high)
        )
        lines.append(
            f"- **{questions[rival]}** {answers[test.winner]}. Its lead over "
            f"{label(rival).replace('Market', 'the market')} is {lead} points ({low} to {high})."
        )
    return "\n".join(lines)


def show_live():
    N = int(np.median(study.test.counts))
    show(
        *lib.r2_chart(study.table()),
        caption=f"The live fits, tested from {study.test.dates[0]} to {study.test.dates[-1]}, with "
        f"{N:,} stocks a date and $K = {K}$. Pure noise would have a total $R^2$ of {K / N:.1%}.",
    )
    say(judged(lib.error_sums(study)))


if not lib.uses_sample():
    show_live()
networks = ["ca0", "ca1", "ca2", "ca3"]
pairs = {f"{label(n)}, K = {k}": (f"{n}_k{k}", f"ipca_k{k}") for k in (3, 6) for n in networks}
gaps = lib.paired_tests(lib.recorded("league_errors"), pairs)
show(
    *lib.gap_chart(gaps, "Held-out $R^2$ less IPCA's, in points"),
    caption="The 500 stocks from April 2011 to April 2021, refitted yearly: each network against "
    "IPCA with as many factors, with 95% intervals.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
scores = lib.recorded("league").to_pandas().groupby(["model", "n_factors"]).held_out_r2.first()
bending = lib.paired_tests(lib.recorded("league_errors"), {6: ("ca1_k6", "ca0_k6")})[6]
finding, _, evidence = bending.verdict("CA1", "CA0", "held-out $R^2$").partition(":")
say(f"""
    Over these ten years, none of the {len(gaps)} comparisons has a clear winner. At $K = 6$ there
    are as many factors as managed portfolios, so CA0 and IPCA coincide, and what CA1 adds to them
    is bending alone. There **{finding}**:{evidence}

    Now mind the scale. No network is further than
    {100 * max(abs(test.difference) for test in gaps.values()):.1f} points from IPCA, while IPCA
    with six factors is {100 * (scores["ipca", 6] - scores["market", 1]):.1f} points above the
    market. The bends are too slight to move the fit. On these stocks, what a model
    knows matters more than how it bends, as
    [chapter 10](10_forecasting.ipynb#What-richer-characteristics-add) confirms with the
    [richer characteristics](07_instrumented_pca.ipynb#Richer-characteristics).
""")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("comparisons has a clear winner"):
    assert not any(test.winner for test in gaps.values())
with claim("CA0 and IPCA coincide"):
    assert abs(gaps["CA0, K = 6"].difference) < 2e-4
with claim("The bends are too slight to move the fit"):
    assert max(abs(duel.difference) for duel in gaps.values()) < 0.01

# %% [markdown]
# ### The textbook's setting
#
# <!-- slide: The level of $R^2$ says more about the dates than the model
# [figure: Recorded results for 500]
# -->
#
# The textbook fits these stocks from 2005 to March 2018, with its five characteristics and $K = 5$.
# The last 180 calendar days are the test, and the 185 before them validate.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
textbook = lib.recorded("textbook")
show(*lib.r2_chart(textbook), caption="Recorded results for 500 stocks and $K = 5$.")
rows = textbook.to_pandas().groupby("model").first()
ca1 = rows.loc["ca1"]
say(f"""
    The market alone supplies {rows.total_r2["market"] / ca1.total_r2:.0%} of what CA1 explains. The
    level therefore says more about how far the market moved in these months than about any model,
    and that is why the intervals are so wide: CA1's runs from {ca1.total_r2_low:.0%} to
    {ca1.total_r2_high:.0%}. Compare models on the same dates, and never across studies.
""")
say(judged(lib.recorded("textbook_errors")))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("says more about how far the market moved in these months than about any model"):
    assert np.ptp(rows.total_r2) < (ca1.total_r2_high - ca1.total_r2_low) / 2

# %% jupyter={"source_hidden": true} tags=["hide-input"]
ranking = (
    100 * lib.recorded("importance").to_pandas().set_index("characteristic").lost_r2.sort_values()
)
figure, ax = plt.subplots(figsize=(6.4, 2.4))
ax.bar_label(ax.barh(ranking.index, ranking), fmt="{:.1f}", padding=3)
ax.set(xlabel="Points of total $R^2$ lost", xmargin=0.1)
ax.grid(False, axis="y")
show(
    figure,
    "Bars of importance, from most to least: "
    + ", ".join(f"{name} {value:.1f}" for name, value in ranking[::-1].items())
    + ".",
    caption=f"Recorded importance for CA1 on the 500 stocks, led by `{ranking.idxmax()}`. Since "
    "`reversal` and `mean_return` are near twins, how they share their credit means little.",
)

# %% [markdown]
# ### Why the number of stocks matters
#
# A network has more to learn than IPCA, and the same few stocks to measure each date's factors on.
# [Chapter 7](07_instrumented_pca.ipynb#Why-the-number-of-stocks-matters) put the cost of that at
# about $K/N$ of the noise, which the total $R^2$ counts as a gain and the held-out $R^2$ as a loss.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
if lib.uses_sample():
    show_live()
result, crowd = study.results["ca1"], lib.recorded("league").filter(model="ca1", n_factors=K)
say(f"""
    On the {np.median(study.test.counts):,.0f} stocks of the live fit, CA1's two scores are
    {100 * (result.total_r2.value - result.held_out_r2.value):.1f} points apart. In the recorded
    ten years of the 500, with as many factors, they are {100 * (crowd["total_r2"] - crowd["held_out_r2"])[0]:.1f} apart. The
    wider that gap, the more the factors are made of noise, and the less a comparison of models says
    about the models.
""")

# %% [markdown]
# ### What the paper found
#
# <!-- slide: The paper's case for bending rests on expected returns
# [table: Predictive | Total | Predictive | equal weights]
# IPCA explains best. The networks win at forecasting.
# -->
#
# A small gain in total $R^2$ is what Gu, Kelly and Xiu found too, with 94 characteristics, 60 years
# and some 30,000 firms. In their study IPCA has the best total $R^2$ at every $K$.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
heads = {
    "total_r2": "Total $R^2$",
    "predictive_r2": "Predictive $R^2$",
    "sharpe_equal": "Sharpe, equal weights",
    "sharpe_value": "Sharpe, value weights",
}
published = pd.DataFrame(lib.PAPER_RESULTS).T.loc[["ipca", *networks], list(heads)]
table(
    published.rename(index=label, columns=heads),
    "The paper's results for individual stocks at $K = 6$, from 1987 to 2016.",
    dict(zip(heads.values(), ["{:.1%}", "{:.2%}", "{:.2f}", "{:.2f}"], strict=True)),
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("CA1 to CA3 win in the last three columns"):
    assert (published.loc["ca1":] > published.loc["ipca"]).iloc[:, 1:].all(axis=None)

# %% [markdown]
# CA1 to CA3 win in the last three columns, which score forecasts, and the portfolios that buy the
# best tenth of stocks by forecast and sell the worst. Their case for bending rests on *expected*
# returns, which are too small a part of squared returns for the total $R^2$ to notice.
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - A network makes the loadings, and a linear layer the factors.
# - IPCA is the baseline to beat.
# - Average predictions, never parts.
# - Report the held-out $R^2$, and compare models in pairs.
# - Next: what can the model say about tomorrow?
# -->
#
# - The conditional autoencoder keeps returns ≈ loadings × factors. A network makes the loadings
#   from characteristics, and a linear layer makes the factors from managed portfolios.
# - Without hidden layers, and with $Z'Z$ constant, it is IPCA. That is the baseline to beat.
# - Each member has its own rotation. Average predictions, never loadings or factors.
# - Curves show what correlations hide, and importance needs no rotation at all.
# - Total $R^2$ takes credit for a share $K/N$ of the noise. Report the held-out score beside it,
#   and compare models in pairs.
# - On 500 large stocks the loadings do bend, at the extremes. That changes the fit very little.
# - Everything here used the factors of the same date. [Chapter 10](10_forecasting.ipynb) asks the
#   harder question: what can the model say about tomorrow?
#
# ## Exercises
#
# ### Exercise 9.1: CA0 against IPCA
#
# Fit CA0 to the simulated market. Compare its total $R^2$ with IPCA's, and correlate the two
# models' reconstructions. Why do they not agree exactly?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# CA0 is a `lib.ConditionalAutoencoder` with `hidden=()`. `lib.reconstruct(model, test)` gives a
# model's fitted returns. For the difference, look at the condition under [(9.5)].
#
# </details>
#
# [(9.5)]: <#equation-9-5>

# %% tags=["answer"]
ca0 = ...  # fitted to `train` and `valid`
agreement = ...  # the correlation of its reconstruction of `test` with IPCA's


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("9.1", "ca0", "agreement")
def expected():
    def straightness(fit):
        """The share of the loadings that is linear in the characteristics."""
        Z, B = np.c_[test.z, np.ones(len(test.z))][::20], fit.loadings(test)[::20]
        return np.var(Z @ np.linalg.lstsq(Z, B)[0], axis=0).sum() / np.var(B, axis=0).sum()

    mistakes = {
        "Its loadings bend, so it has a hidden layer. Pass `hidden=()`.": straightness(model)
    }
    yield Answer(1, mistakes, probe=straightness)
    ours = lib.reconstruct(ca0, test)
    mistakes = {
        "That is with the returns. Correlate it with IPCA's fit.": pd.Series(ours).corr(
            pd.Series(test.returns)
        )
    }
    yield Answer(pd.Series(ours).corr(pd.Series(lib.reconstruct(ipca, test))), mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 9.1
ca0 = lib.ConditionalAutoencoder(n_factors, hidden=()).fit(train, valid)
agreement = np.corrcoef(lib.reconstruct(ca0, test), lib.reconstruct(ipca, test))[0, 1]
print(f"total R²: CA0 {lib.total_r2(ca0, test):.2%}, IPCA {linear_r2:.2%}")
print(f"correlation {agreement:.4f}")
with claim("They nearly do"):
    assert agreement > 0.99 and abs(lib.total_r2(ca0, test) - linear_r2) < 0.005

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 9.1</b>: what it shows</summary>
#
# They nearly do. The characteristics' sample correlations wander, so $S_t$ in [(9.5)] is not quite
# constant. The network also weights dates differently, and stops after finitely many noisy steps.
#
# </details>
#
# [(9.5)]: <#equation-9-5>

# %% [markdown]
# ### Exercise 9.2: the blind spot
#
# The default market, `simulate_market(stocks)`, has a *symmetric* bowl, $3 z_2^2 - 1$. Fit CA1 to it,
# and measure the importance of $z_2$. Before you run it, work out what that factor adds to $x_t$.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Regress the bowl on $z_2$ and a constant, in your head: what are its slope and its level?
# `lib.importance` takes the market's `truth` as it does a fitted model.
#
# </details>

# %% tags=["answer"]
missed = ...  # the importance of z2 to CA1, on the test dates
there = ...  # and to the true model


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("9.2", "missed", "there")
def expected():
    symmetric = lib.simulate_market(stocks)
    later = lib.make_splits(symmetric.panel, lib.Settings())[0].test
    right = lib.importance(symmetric.truth, later)["z2"]
    mistakes = {"That is the lopsided market's. Fit the default one.": lost["CA1"]["z2"]}
    yield Answer(0, mistakes, within=right / 4)
    mistakes = {"That is CA1's. Pass the market's `truth`.": 0}
    yield Answer(right, mistakes, rtol=0.2)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 9.2
even = lib.simulate_market(stocks)
even_train, even_valid, even_test = lib.make_splits(even.panel, lib.Settings())[0]
blind = lib.ConditionalAutoencoder(n_factors=3).fit(even_train, even_valid)
missed, there = (lib.importance(m, even_test)["z2"] for m in (blind, even.truth))
print(f"importance of z2: CA1 {missed:z.1%}, the truth {there:.1%}")
with claim("It adds next to nothing"):
    assert missed < 0.2 * there and there > 0.03

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 9.2</b>: what it shows</summary>
#
# It adds next to nothing. By [(9.2)], a factor enters $x_t$ through the regression of its loadings on
# the characteristics and a constant. A symmetric bowl with mean zero has neither a slope nor a
# level. The beta network could draw the curve, but the factor network has no factor to multiply it
# by. The lopsided bowl was found because it tilts. [Chapter 11](11_known_truth.ipynb) removes this
# blind spot.
#
# </details>
#
# [(9.2)]: <#equation-9-2>

# %% [markdown]
# ### Exercise 9.3: an ensemble is never worse than its average member
#
# Show that the total $R^2$ of the mean prediction is the members' mean total $R^2$, plus a term
# that measures how much they disagree. Check it on `fitted`.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Write $r - \hat r_j$ as $(r - \hat r) + (\hat r - \hat r_j)$, square it, and sum over the members.
# In the check, skip the rows in which `test.labels` is missing.
#
# </details>

# %% tags=["answer"]
disagreement = ...  # the second term, computed from `fitted`


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("9.3", "disagreement")
def expected():
    gain = right - np.mean([lib.r2(test, values) for values in fitted])
    mistakes = {
        "Divide by $J$ as well as by the sum of squared returns.": gain * len(fitted),
        "The variance over members divides by $J$, and not by $J - 1$.": gain
        * len(fitted)
        / (len(fitted) - 1),
    }
    yield Answer(gain, mistakes, rtol=0.02)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 9.3
known = np.isfinite(test.labels)
average_member = np.mean([lib.r2(test, values) for values in fitted])
disagreement = np.var(fitted, axis=0)[known].sum() / np.sum(test.labels[known] ** 2)
print(f"{average_member:.5f} + {disagreement:.5f} = {right:.5f}")
with claim("Members that agree gain little from being averaged, which is the case here"):
    assert np.isclose(average_member + disagreement, right) and disagreement < 0.005

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 9.3</b>: what it shows</summary>
#
# For one return $r$, let $\hat r_j$ be the members' predictions and $\hat r$ their mean. The cross
# term sums to zero in
#
# $$\sum_j (r - \hat r_j)^2 = J (r - \hat r)^2 + \sum_j (\hat r_j - \hat r)^2.$$
#
# Add this up over stocks and dates, and divide by $J \sum r^2$. Members that agree gain little from
# being averaged, which is the case here, where data is plentiful.
#
# </details>

# %% [markdown]
# ### Exercise 9.4: returns in per cent
#
# Multiply every return by 100. By how much does the textbook's penalty weaken, relative to its
# squared error? Check that the library's fit does not change.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# With the same weights, what happens to $x_t$, to the squared error and to the penalty?
# `replace(panel, returns=...)` copies a panel, and `replace(model)` is a fresh model with the same
# settings.
#
# </details>

# %% tags=["answer"]
weakening = ...  # how many times weaker the textbook's penalty becomes
rescaled_r2 = ...  # the library's total R² on the test dates, in the new units


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("9.4", "weakening", "rescaled_r2")
def expected():
    yield Answer(100**2, {"The errors grow 100-fold, but the loss squares them.": 100})
    mistakes = {"That is IPCA's score. Refit `model`.": linear_r2}
    yield Answer(right, mistakes, within=0.005)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 9.4
weakening = 100**2
in_per_cent = [replace(p, returns=100 * p.returns) for p in (train, valid, test)]
rescaled = replace(model).fit(*in_per_cent[:2])  # a fresh model, same settings
rescaled_r2 = lib.total_r2(rescaled, in_per_cent[2])
print(f"fractions {right:.2%}, per cent {rescaled_r2:.2%}")
with claim("The library rescales each date first"):
    assert abs(rescaled_r2 - right) < 0.002

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 9.4</b>: what it shows</summary>
#
# The same weights give 100 times the factors and 10,000 times the squared error, while the penalty
# stays as it was. So it is 10,000 times weaker, and a setting copied from a study with other units,
# or with monthly returns, means something else. The library rescales each date first.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(9)
