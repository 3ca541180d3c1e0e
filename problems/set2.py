# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Problem set 2: inside the conditional autoencoder
#
# *Part II, chapters 6 to 10.* The library trains a conditional autoencoder in one line and scores
# it in another. Here you do without both. You will find exactly how much total $R^2$ flatters,
# write the network and its gradient in NumPy, mend a colleague's scoring code, and ask three
# networks what they know.
#
# Arrays have dates first, then stocks, then characteristics or factors. The lag is already in
# place: `Z[t]` holds the characteristics that were known before the returns `r[t]`, with the
# constant last.

# %% check="setup" marks=0
import colleague
import numpy as np

from checks import among, close, passed, well_formed

data = dict(np.load("data.npz"))
NAMES = ["A1", "c1", "A2", "c2", "W"]  # of a network's parameters
# BEGIN HIDDEN TESTS
key = dict(np.load("key.npz"))
hidden_net = {name: key[name] for name in NAMES}


def require_mended(name, mended):
    assert name in mended, f"`{name}` was at fault, and you did not mend it."
    inputs = [key[part].copy() for part in sorted(key) if part.startswith(f"{name}_in")]
    advice = f"`{name}` still defies its docstring."
    close(mended[name](*inputs), key[f"{name}_out"], advice)


# END HIDDEN TESTS

# %% [markdown]
# ## 1. Derive: how much does a stock explain itself?
#
# On one date, $N$ stocks have returns $r$ and loadings $B$, an $N \times K$ matrix with rows
# $\beta_i'$ that was fixed beforehand. As in IPCA, the factors come from regressing the returns on
# the loadings, so the fitted returns are
#
# $$\hat r = \Pi r, \qquad \Pi = B(B'B)^{-1}B'.$$
#
# The diagonal entry $\pi_i$ of $\Pi$ is stock $i$'s **leverage**: the weight of its own return in
# its own fit. That weight is how a model can seem to explain pure noise.
#
# ### 1a (10 marks, written)
#
# 1. Let the returns be independent noise, with mean zero and variances $d_i$. Find
#    $1 - \mathbb{E}\lVert r - \hat r \rVert^2 / \mathbb{E}\lVert r \rVert^2$, the total $R^2$ of a
#    long sample, in terms of the $\pi_i$ and $d_i$. Show that it is $K/N$ when the variances are
#    equal.
# 2. Let $\tilde r_i$ be stock $i$'s fit when the factors come from the *other* stocks alone.
#    Express it in terms of $r_i$, $\hat r_i$ and $\pi_i$. (Suppose that $r_i$ were replaced by
#    $\tilde r_i$. What would the regression on all $N$ stocks then give?)
# 3. What is the sign of the total $R^2$ of these left-out fits on pure noise?

# %% [markdown] written="1a" marks=10
# 1. *(4 marks)* $\Pi$ is symmetric and idempotent, so
#    $\lVert r - \hat r \rVert^2 = r'r - r'\Pi r$, and $\mathbb{E}[r'\Pi r] = \sum_i \pi_i d_i$. The
#    ratio is $\sum_i \pi_i d_i / \sum_i d_i$. With equal variances it is
#    $\operatorname{tr} \Pi / N = K/N$.
# 2. *(4 marks)* A point on the others' fitted plane does not move it, so the altered returns have
#    the fit $\tilde r_i$ for stock $i$. By linearity that fit is
#    $\hat r_i + \pi_i(\tilde r_i - r_i)$. Hence
#    $\tilde r_i = (\hat r_i - \pi_i r_i) / (1 - \pi_i)$.
# 3. *(2 marks)* Negative. The fit is independent of $r_i$, so
#    $\mathbb{E}(r_i - \tilde r_i)^2 = d_i + \operatorname{Var}(\tilde r_i) > d_i$.

# %% [markdown]
# ### 1b (7 marks)


# %% answer="1b"
def noise_r2(B, d):
    """The total R² of a long sample of noise whose variances are d."""
    # BEGIN SOLUTION
    leverage = np.diag(B @ np.linalg.pinv(B))
    return leverage @ d / d.sum()
    # END SOLUTION


# %% check="1b" marks=7
toy_B = np.array([[1.0], [1], [2]])
close(noise_r2(toy_B, np.ones(3)), 1 / 3, "With equal variances it is K / N.")
close(noise_r2(toy_B, np.array([1.0, 1, 4])), 1 / 2, "Weigh by variances, not by sds.")
passed()
# BEGIN HIDDEN TESTS
close(noise_r2(key["B"].copy(), key["d"].copy()), key["noise_r2"], "Wrong with K = 3.")
# END HIDDEN TESTS

# %% [markdown]
# ### 1c (7 marks)
#
# Your formula turns $N$ regressions into one.


# %% answer="1c"
def left_out_fits(B, r):
    """For one date, each stock's fit by the factors of all the other stocks."""
    # BEGIN SOLUTION
    projection = B @ np.linalg.pinv(B)
    leverage = np.diag(projection)
    return (projection @ r - leverage * r) / (1 - leverage)
    # END SOLUTION


# %% check="1c" marks=7
close(
    left_out_fits(np.ones((3, 1)), np.array([1.0, 2, 6])),
    [4, 3.5, 1.5],
    "With equal loadings, a stock's fit is the mean return of the others.",
)
passed()
# BEGIN HIDDEN TESTS
close(
    left_out_fits(key["B"].copy(), key["r_date"].copy()),
    key["left_out"],
    "Wrong when the stocks differ in leverage.",
)
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Implement: CA1 from nothing
#
# Chapter 9's model with one hidden layer is
#
# $$\hat r_{i,t} = g(z_{i,t-1})' W' x_t, \qquad g(z) = c_2 + A_2 \max(0,\; c_1 + A_1 z),$$
#
# where $x_t = (Z_{t-1}'Z_{t-1})^{-1} Z_{t-1}' r_t$ are the managed portfolios. A network is a
# dictionary of five arrays. If $Z$ has $P + 1$ columns and there are $L$ hidden units, `A1` is
# $L \times (P + 1)$, `c1` has length $L$, `A2` is $K \times L$, `c2` has length $K$, and `W` is
# $(P + 1) \times K$. The checks use the small example below.

# %%
toy_Z = np.array([[[-1.0, 1], [0, 1], [1, 1]], [[1, 1], [-1, 1], [0, 1]]])
toy_r = np.array([[0.0, 1, 5], [1, 3, -1]])
toy_net = {
    "A1": np.array([[1.0, 0], [-1, 0]]),
    "c1": np.array([0.5, -0.5]),
    "A2": np.array([[2.0, 4]]),
    "c2": np.array([1.0]),
    "W": np.array([[0.2], [0.25]]),
}

# %% [markdown]
# ### 2a (5 marks)


# %% answer="2a"
def managed(Z, r):
    """The managed portfolios: a row for each date, a column for each column of Z."""
    # BEGIN SOLUTION
    return (np.linalg.pinv(Z) @ r[..., None])[..., 0]
    # END SOLUTION


# %% check="2a" marks=5
close(managed(toy_Z, toy_r), [[2.5, 2], [-1, 1]], "Run one regression for each date.")
passed()
# BEGIN HIDDEN TESTS
close(
    managed(key["Z"].copy(), key["r"].copy()),
    key["x"],
    "Wrong when characteristics are correlated. Regress on them all at once.",
)
# END HIDDEN TESTS

# %% [markdown]
# ### 2b (7 marks)
#
# `fitted` takes the managed portfolios as an argument, so that in question 4 you can alter what the
# beta network sees and leave the factors alone.


# %% answer="2b"
def loadings(net, Z):
    """g(z) for every date and stock: T by N by K."""
    # BEGIN SOLUTION
    return net["c2"] + np.maximum(0, net["c1"] + Z @ net["A1"].T) @ net["A2"].T
    # END SOLUTION


def fitted(net, Z, x):
    """The fitted returns: T by N."""
    # BEGIN SOLUTION
    return np.einsum("tnk,tk->tn", loadings(net, Z), x @ net["W"])
    # END SOLUTION


# %% check="2b" marks=7
close(
    loadings(toy_net, toy_Z),
    [[[3], [2], [4]], [[4], [3], [2]]],
    "The ReLU comes after c1 is added, and the last layer has none.",
)
close(
    fitted(toy_net, toy_Z, np.array([[2.5, 2], [-1, 1]])),
    [[3, 2, 4], [0.2, 0.15, 0.1]],
    "Each date's loadings meet that date's factors.",
)
passed()
# BEGIN HIDDEN TESTS
close(
    fitted(hidden_net, key["Z"].copy(), key["x"].copy()),
    key["fitted"],
    "Wrong with two factors, and loadings of both signs.",
)
# END HIDDEN TESTS

# %% [markdown]
# ### 2c (7 marks) and 2d (7 marks)
#
# Training needs the gradient of the loss $\frac{1}{NT}\sum_{i,t} (\hat r_{i,t} - r_{i,t})^2$. Work
# backwards by the chain rule. Differentiate first with respect to each $\hat r_{i,t}$. That
# derivative reaches $W$ through the factors, and $A_2$ and $c_2$ through the loadings (2c). From
# the loadings it goes on to $A_1$ and $c_1$, but only through the hidden units that are switched on
# (2d). The managed portfolios are data, and have no parameters. The two parts are marked
# separately, so return what you have.


# %% answer="2cd"
def gradients(net, Z, r):
    """A dictionary like `net`: the loss's derivative with respect to each entry."""
    # BEGIN SOLUTION
    x = managed(Z, r)
    hidden = np.maximum(0, net["c1"] + Z @ net["A1"].T)
    by_fit = 2 * (fitted(net, Z, x) - r) / r.size
    by_loading = by_fit[..., None] * (x @ net["W"])[:, None]
    by_unit = (by_loading @ net["A2"]) * (hidden > 0)
    return {
        "W": x.T @ np.einsum("tn,tnk->tk", by_fit, loadings(net, Z)),
        "A2": np.einsum("tnk,tnl->kl", by_loading, hidden),
        "c2": by_loading.sum(axis=(0, 1)),
        "A1": np.einsum("tnl,tnp->lp", by_unit, Z),
        "c1": by_unit.sum(axis=(0, 1)),
    }
    # END SOLUTION


# %% check="2c" marks=7
toy_slopes = gradients(toy_net, toy_Z, toy_r)
close(toy_slopes["c2"], [0.9575], "c2 is wrong. The loss is a mean of squares.")
close(toy_slopes["A2"], [[-0.34417, 0.47625]], "A2 is wrong.", 1e-4)
close(toy_slopes["W"], [[9.01667], [1.48333]], "W is wrong.", 1e-4)
passed()
# BEGIN HIDDEN TESTS
for name in ["c2", "A2", "W"]:
    slopes = gradients(hidden_net, key["Z"].copy(), key["r"].copy())
    close(slopes[name], key[f"by_{name}"], f"{name} is wrong with two factors.", 1e-4)
# END HIDDEN TESTS

# %% check="2d" marks=7
toy_slopes = gradients(toy_net, toy_Z, toy_r)
close(toy_slopes["c1"], [0.01, 3.81], "c1 is wrong. A unit that is off passes nothing.")
close(toy_slopes["A1"], [[-0.69333, 0.01], [-3.81, 3.81]], "A1 is wrong.", 1e-4)
passed()
# BEGIN HIDDEN TESTS
for name in ["c1", "A1"]:
    slopes = gradients(hidden_net, key["Z"].copy(), key["r"].copy())
    close(slopes[name], key[f"by_{name}"], f"{name} is wrong with two factors.", 1e-4)
# END HIDDEN TESTS

# %% [markdown]
# ## 3. Diagnose: two faults in six functions
#
# A colleague's results look a little too interesting. The file `colleague.py`, beside this
# notebook, holds the six functions that prepare and score them. Every docstring is right, but two
# of the functions do not do what theirs says. Reading may give you a suspicion. To prove it, find
# an input so small that you know the right output without a computer.
#
# ### 3a (6 marks), 3b (6 marks) and 3c (6 marks)
#
# Name the two (3a), and write a sound version of each, here in the notebook. In alphabetical order,
# they are marked as 3b and 3c.

# %% answer="3"
# Set `faulty` to a list of two names, and `mended` to a dictionary from each of them
# to your own function.
# BEGIN SOLUTION
sound = {
    "ranks": lambda c: 2 * (c[:, :, None] >= c[:, None]).sum(2) / (c.shape[1] + 1) - 1,
    "momentum": lambda prices: prices[11:-1] / prices[:-12] - 1,
    "premia": lambda f: np.array([f[:t].sum(0) / max(t, 1) for t in range(len(f))]),
    "ensemble": lambda betas, f: np.einsum("jtnk,jtk->tn", betas, f) / len(f),
    "total_r2": lambda r, fit: 1 - np.sum((r - fit) ** 2) / np.sum(r**2),
    "turnover": lambda w, r: np.abs(w[1:] - w[:-1] * (1 + r[:-1])).sum(axis=1),
}
first, second = np.random.default_rng(0).uniform(1, 2, (2, 15, 4))
trials = {name: [first] for name in ["ranks", "momentum", "premia"]}
trials |= {name: [first, second] for name in ["total_r2", "turnover"]}
trials["ensemble"] = [first.reshape(3, 5, 2, 2), second[:, :2].reshape(3, 5, 2)]
faulty = [
    name
    for name, trial in trials.items()
    if not np.allclose(getattr(colleague, name)(*trial), sound[name](*trial))
]
mended = {name: sound[name] for name in faulty}
# END SOLUTION

# %% check="3a" marks=6
assert len(set(faulty)) == 2, "Name two functions."
for name in faulty:
    among(name, colleague.__all__)
well_formed()
# BEGIN HIDDEN TESTS
assert set(faulty) == set(key["faulty"]), "At least one of those two is sound."
# END HIDDEN TESTS

# %% check="3b" marks=6
assert mended and all(map(callable, mended.values())), "Give functions, not results."
well_formed()
# BEGIN HIDDEN TESTS
require_mended(key["faulty"][0], mended)
# END HIDDEN TESTS

# %% check="3c" marks=6
assert mended and all(map(callable, mended.values())), "Give functions, not results."
well_formed()
# BEGIN HIDDEN TESTS
require_mended(key["faulty"][1], mended)
# END HIDDEN TESTS

# %% [markdown]
# ## 4. Interpret: what do the networks know?
#
# `data["Z"]` and `data["r"]` are a simulated market of 150 stocks and 100 months, with six
# characteristics (columns 0 to 5) and the constant. Here is an ensemble of three networks for it,
# each with two factors in a rotation of its own.

# %%
members = [{name: data[name][j] for name in NAMES} for j in range(3)]

# %% [markdown]
# ### 4a (8 marks)
#
# Measure each characteristic's importance: the fall in the ensemble's total $R^2$ when that column
# of $Z$ is set to zero for the beta networks. Keep the managed portfolios as they were.

# %% answer="4a"
# Set `importance` to six numbers, as fractions and not in per cent.
# BEGIN SOLUTION
Z, r = data["Z"], data["r"]
x = managed(Z, r)


def ensemble_r2(seen):
    fit = np.mean([fitted(net, seen, x) for net in members], axis=0)
    return 1 - np.sum((r - fit) ** 2) / np.sum(r**2)


importance = [ensemble_r2(Z) - ensemble_r2(Z * (np.arange(7) != p)) for p in range(6)]
# END SOLUTION

# %% check="4a" marks=8
assert np.shape(importance) == (6,), "Give one number for each characteristic."
assert np.max(importance) < 1, "Give fractions."
well_formed()
# BEGIN HIDDEN TESTS
assert np.allclose(importance, key["importance"], atol=1e-4), (
    "Average the members' fits, never their loadings, and do not recompute x."
)
# END HIDDEN TESTS

# %% [markdown]
# ### 4b (7 marks) and 4c (7 marks)
#
# A paper would more often show a heatmap of the correlations between characteristics and loadings.
# Compute it for each member, and plot the loadings against each characteristic. The heatmap
# misleads twice. Which characteristic does it overlook, though the networks depend on it (4b)?
# Which does it promote, though they hardly use it (4c)?

# %% answer="4bc"
# Set `overlooked` and `promoted` to column numbers.
# BEGIN SOLUTION
rows = data["Z"][..., :6].reshape(-1, 6)
betas = np.hstack([loadings(net, data["Z"]).reshape(-1, 2) for net in members])
correlation = np.abs(np.corrcoef(rows.T, betas.T)[:6, 6:]).max(axis=1)
used = np.array(importance) > 0.01
overlooked = np.where(used, correlation, np.inf).argmin()
promoted = np.where(used, 0, correlation).argmax()
# END SOLUTION

# %% check="4b" marks=7
among(overlooked, range(6))
well_formed()
# BEGIN HIDDEN TESTS
assert overlooked == key["overlooked"], "Look for loadings that bend like a bowl."
# END HIDDEN TESTS

# %% check="4c" marks=7
among(promoted, range(6))
well_formed()
# BEGIN HIDDEN TESTS
assert promoted == key["promoted"], "Look at how the characteristics correlate."
# END HIDDEN TESTS

# %% [markdown]
# ### 4d (10 marks, written)
#
# In 200 words at most, quoting your own numbers:
#
# 1. Explain each of the heatmap's two mistakes. What would IPCA make of the overlooked
#    characteristic?
# 2. The members' heatmaps differ, and their fitted returns hardly do. Why?
# 3. A fund manager sees the ensemble's total $R^2$ and asks to trade on it. How much of it could be
#    flattery, by question 1? Why is even the rest no forecast, and what would you compute instead?

# %% [markdown] written="4d" marks=10
# 1. *(4 marks, one of them for quoting the student's own results)* A loading is a bowl in the
#    overlooked characteristic, high at both ends, so it has no correlation with it. IPCA's loadings
#    are linear, and would miss it too. The promoted characteristic is merely correlated with one
#    that the networks use.
# 2. *(2 marks)* Loadings and factors are identified only up to a rotation. A member's $H$ changes
#    its loadings, and cancels in their product with its factors.
# 3. *(4 marks)* About $K/N = 2/150$, or 1.3 points, which is little of the total. But the fit uses
#    factors made from the same month's returns, which nobody knows in advance. Put a forecast of
#    the factors, such as their past mean, in their place, and report the predictive $R^2$ or the
#    rank IC, with an interval, on dates that the networks never saw.
