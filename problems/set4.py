# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Problem set 4: a week on the risk desk
#
# *Part IV, chapters 14, 15 and 17.* You have joined a fund that runs a minimum-variance portfolio.
# You will work out which stocks such a portfolio buys, build the tools that test a risk model and a
# pricing model, check a vendor's file before anyone trades on it, and tell the fund which models to
# keep.
#
# Returns have a row for each date and a column for each asset. A variance divides by $T - 1$ unless
# a question says otherwise, and a year has 252 trading days.

# %% check="setup" marks=0
import numpy as np

from checks import among, close, passed, well_formed

data = dict(np.load("data.npz"))
# BEGIN HIDDEN TESTS
key = dict(np.load("key.npz"))
# END HIDDEN TESTS

# %% [markdown]
# ## 1. Derive: whom does the safest portfolio buy?
#
# An optimiser returns weights and gives no reasons. With one factor we can do better. Let
#
# $$\Sigma = \Omega\, \beta\beta' + D,$$
#
# where $\Omega$ is the factor's variance, every $\beta_i$ is positive, and $D$ is diagonal with the
# specific variances $d_i$. The fully invested portfolio of least variance has
# $w \propto \Sigma^{-1} \mathbf 1$.
#
# ### 1a (10 marks, written)
#
# 1. Show that $w_i \propto (1 - \beta_i / \beta^*) / d_i$, and find the threshold $\beta^*$. (Write
#    out row $i$ of $\Sigma w = \mathbf 1$, and treat $\beta' w$ as a number to be found.)
# 2. What decides the sign of a stock's weight, and what only its size? Why would a portfolio that
#    wants low risk sell anything short?
# 3. Now forbid short positions. Show that dropping the stocks with $\beta_i > \beta^*$ lowers the
#    threshold of those that remain, so that a stock once dropped is never wanted back.

# %% [markdown] written="1a" marks=10
# 1. *(4 marks)* Row $i$ is $\Omega \beta_i (\beta' w) + d_i w_i = 1$, so
#    $w_i = (1 - \beta_i / \beta^*) / d_i$ with $1 / \beta^* = \Omega\, \beta' w$. Multiply by
#    $\beta_i$, sum and solve:
#    $\beta^* = (1 / \Omega + \sum_i \beta_i^2 / d_i) / \sum_i (\beta_i / d_i)$.
# 2. *(3 marks)* The sign depends only on whether $\beta_i$ is under the threshold. Given the
#    threshold, $d_i$ only scales the weight. Specific risk diversifies and the factor's does not,
#    so the portfolio sells high betas to cancel the factor's risk in the low ones.
# 3. *(3 marks)* The threshold solves $\sum_i (\beta_i / d_i)(\beta^* - \beta_i) = 1 / \Omega$,
#    whose left side rises with $\beta^*$. The dropped stocks' terms are negative, so without them
#    the left side is too large, and $\beta^*$ must fall. Their betas are then further above it than
#    before.

# %% [markdown]
# ### 1b (6 marks)


# %% answer="1b"
def threshold(beta, d, variance):
    """The beta at which a stock's weight is zero. `variance` is the factor's."""
    # BEGIN SOLUTION
    return (1 / variance + np.sum(beta**2 / d)) / np.sum(beta / d)
    # END SOLUTION


# %% check="1b" marks=6
toy_beta, toy_d = np.array([1.0, 1, 4]), np.array([1.0, 2, 2])
close(threshold(toy_beta, toy_d, 1), 3, "Did the factor's variance drop out?")
passed()
# BEGIN HIDDEN TESTS
close(
    threshold(key["beta"].copy(), key["d"].copy(), 0.04),
    key["threshold"],
    "Wrong when the factor's variance is not 1.",
)
# END HIDDEN TESTS

# %% [markdown]
# ### 1c (8 marks)
#
# Part 3 of your answer is an algorithm. Use it, and no optimiser.


# %% answer="1c"
def long_only(beta, d, variance):
    """The weights of least variance that sum to one and are never negative."""
    # BEGIN SOLUTION
    held = np.ones(len(beta), dtype=bool)
    while beta[held].max() > (limit := threshold(beta[held], d[held], variance)):
        held = beta < limit
    w = held * (1 - beta / limit) / d
    return w / w.sum()
    # END SOLUTION


# %% check="1c" marks=8
toy_beta, toy_d = np.array([1.0, 1, 4]), np.array([1.0, 2, 2])
close(long_only(toy_beta, toy_d, 1), [2 / 3, 1 / 3, 0], "Drop the third, and rescale.")
passed()
# BEGIN HIDDEN TESTS
assert np.allclose(
    long_only(key["beta"].copy(), key["d"].copy(), 0.04), key["w"], atol=1e-6
), "One pass is not enough: the lower threshold puts more stocks above it."
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Implement: two models, two tests
#
# ### 2a (7 marks)
#
# A statistical risk model keeps the first $K$ terms $\lambda_k v_k v_k'$ of the sample covariance
# matrix. It treats the rest as specific risk, adding to the diagonal whatever gives each stock back
# its sample variance.


# %% answer="2a"
def factor_covariance(R, K):
    """The N by N covariance matrix of a model with K principal components."""
    # BEGIN SOLUTION
    S = np.cov(R.T)
    values, vectors = np.linalg.eigh(S)
    common = vectors[:, -K:] * values[-K:] @ vectors[:, -K:].T
    return common + np.diag(np.diag(S - common))
    # END SOLUTION


# %% check="2a" marks=7
toy_R = np.array([[3.0, 3], [-1, -1], [2, 0], [0, 2]])
close(
    factor_covariance(toy_R, 1),
    np.array([[10, 8], [8, 10]]) / 3,
    "`eigh` puts the largest eigenvalue last. Is the diagonal the sample's?",
)
passed()
# BEGIN HIDDEN TESTS
close(factor_covariance(key["R"].copy(), 3), key["covariance"], "Wrong with K = 3.")
# END HIDDEN TESTS

# %% [markdown]
# ### 2b (10 marks)
#
# A risk model is judged on days that it has not seen. On day `window`, give `estimate` the `window`
# days before it, and form the minimum-variance weights of the matrix that it returns, with short
# positions allowed. Keep those weights for `hold` days, or until the data ends, and then start
# again. Record what the portfolio earned each day, and the volatility $\sqrt{w'\hat\Sigma w}$ that
# was promised for that day.


# %% answer="2b"
def walk(R, estimate, window, hold):
    """Two arrays, earned and promised, with an entry for each day from `window` on."""
    # BEGIN SOLUTION
    earned, promised = [], []
    for day in range(window, len(R), hold):
        covariance = estimate(R[day - window : day])
        w = np.linalg.solve(covariance, np.ones(R.shape[1]))
        w /= w.sum()
        returns = R[day : day + hold] @ w
        earned.extend(returns)
        promised.extend([np.sqrt(w @ covariance @ w)] * len(returns))
    return np.array(earned), np.array(promised)
    # END SOLUTION


# %% check="2b" marks=10
toy_R = np.array([[1.0, 1], [2, 4], [1, 2], [5, 10]])
toy_earned, toy_promised = walk(toy_R, lambda past: np.diag(past[-1] ** 2), 1, 2)
close(toy_earned, [3, 1.5, 6], "A day's weights must come from the days before it.")
close(toy_promised, np.sqrt([0.5, 0.5, 0.8]), "Promise a volatility, not a variance.")
passed()
# BEGIN HIDDEN TESTS
close(
    walk(key["R"].copy(), lambda past: np.cov(past.T), 25, 10),
    key["walk"],
    "Wrong with a longer window. It rolls, and does not grow.",
)
# END HIDDEN TESTS

# %% [markdown]
# ### 2c (7 marks)
#
# A pricing model is judged by whether other assets can improve on its factors. Let
# $\mathrm{SR}_f^2$ be the highest squared Sharpe ratio $\bar f' \operatorname{Var}(f)^{-1} \bar f$
# of the $K$ factors, and $\mathrm{SR}^2$ that of the factors and the $N$ assets together, with
# covariances that divide by $T$. The GRS statistic of chapter 15 is
#
# $$\frac{T - N - K}{N} \cdot \frac{\mathrm{SR}^2 - \mathrm{SR}_f^2}{1 + \mathrm{SR}_f^2}.$$


# %% answer="2c"
def grs(R, F):
    """The statistic for the assets R (T by N) and the factors F (T by K)."""

    # BEGIN SOLUTION
    def best(Y):
        mean = Y.mean(axis=0)
        return mean @ np.linalg.solve((Y - mean).T @ (Y - mean) / len(Y), mean)

    (T, N), K = R.shape, F.shape[1]
    return (T - N - K) / N * (best(np.hstack([F, R])) - best(F)) / (1 + best(F))
    # END SOLUTION


# %% check="2c" marks=7
toy_F, toy_R = np.array([[2.0], [2], [0], [0]]), np.array([[3.0], [1], [3], [1]])
close(grs(toy_R, toy_F), 4, "Here the covariances divide by T, and not by T - 1.")
passed()
# BEGIN HIDDEN TESTS
close(grs(key["R"][:, 2:], key["R"][:, :2]), key["grs"], "Wrong with two factors.")
# END HIDDEN TESTS

# %% [markdown]
# ## 3. Diagnose: a vendor's file
#
# `prices.csv`, beside this notebook, holds two years of daily prices for 30 stocks that pay no
# dividends and share a strong market factor. Three things in it would mislead a risk model.
#
# - A split was never adjusted for, so a stock seems to crash when its holders lost nothing (3a).
# - One stock's prices carry the wrong dates: all are a day early, or all a day late (3b).
# - One firm is listed twice, under different symbols and at different prices (3c).
#
# Beware of two red herrings. One firm really did lose about 30% in a day, and one price was
# mistyped for a single day. As you find each fault, ask what the minimum-variance portfolio would
# have made of it.
#
# ### 3a, 3b and 3c (7 marks each)

# %%
import pandas as pd

prices = pd.read_csv("prices.csv", index_col="date")

# %% answer="3"
# Set `split` to (symbol, the first date at the new price, as "YYYY-MM-DD").
# Set `misdated` to (symbol, "early" or "late"). Early prices show a move too soon.
# Set `twins` to a pair of symbols.
# BEGIN SOLUTION
moves = np.log(prices).diff().iloc[1:]
undone = (moves + moves.shift(1)).abs().lt(0.3) | (moves + moves.shift(-1)).abs().lt(
    0.3
)
split = moves.mask(undone).stack().idxmin()[::-1]

calm = moves.clip(-0.06, 0.06)
market = calm.mean(axis=1)
stray = calm.corrwith(market).idxmin()
is_early = calm[stray].corr(market.shift(-1)) > calm[stray].corr(market.shift(1))
misdated = (stray, "early" if is_early else "late")

twins = (calm.corr() - np.eye(30)).stack().idxmax()
# END SOLUTION

# %% check="3a" marks=7
among(split[0], data["symbols"])
assert isinstance(split[1], str), 'Write the date as text, like "2024-03-28".'
well_formed()
# BEGIN HIDDEN TESTS
assert list(split) == list(key["split"]), (
    "A split lasts, and divides by a whole number."
)
# END HIDDEN TESTS

# %% check="3b" marks=7
among(misdated[0], data["symbols"])
among(misdated[1], ["early", "late"])
well_formed()
# BEGIN HIDDEN TESTS
assert list(misdated) == list(key["misdated"]), (
    "Correlate each stock with the market of the day before, the same day and the next."
)
# END HIDDEN TESTS

# %% check="3c" marks=7
assert len(set(twins)) == 2, "Give two different symbols."
for symbol in twins:
    among(symbol, data["symbols"])
well_formed()
# BEGIN HIDDEN TESTS
assert set(twins) == set(key["twins"]), "Correlate returns, and not prices."
# END HIDDEN TESTS

# %% [markdown]
# ## 4. Interpret: which models should the fund keep?
#
# ### 4a (9 marks)
#
# `data["daily"]` holds clean returns for 60 stocks. Race three risk models, with a window of 126
# days and weights held for 21: the sample covariance, and factor models with $K = 1$ and $K = 5$.
# For each, find the annual volatility that the portfolio delivered, and the bias statistic: the
# standard deviation of what was earned over what was promised.

# %% answer="4a"
# Set `race` to a dictionary from "sample", "one" and "five" to (volatility, bias),
# with the volatility as a fraction.
# BEGIN SOLUTION
estimators = {
    "sample": lambda past: np.cov(past.T),
    "one": lambda past: factor_covariance(past, 1),
    "five": lambda past: factor_covariance(past, 5),
}
race = {}
for name, estimate in estimators.items():
    earned, promised = walk(data["daily"], estimate, 126, 21)
    race[name] = np.sqrt(252) * earned.std(ddof=1), (earned / promised).std(ddof=1)
# END SOLUTION

# %% check="4a" marks=9
assert set(race) == {"sample", "one", "five"}, "Use the three names in the question."
assert all(np.shape(pair) == (2,) for pair in race.values()), "Give a pair for each."
well_formed()
# BEGIN HIDDEN TESTS
close(
    [race[name] for name in ["sample", "one", "five"]],
    key["race"],
    "Annualise the volatility alone, and divide each day by its own promise.",
    5e-3,
)
# END HIDDEN TESTS

# %% [markdown]
# ### 4b (6 marks) and 4c (6 marks)
#
# The fund also pays for four observed factors, `data["factors"]`, with which it prices ten
# portfolios, `data["portfolios"]`. Both are fifty years of monthly excess returns. Every factor has
# a handsome mean, but the budget has room for three. Leave out each in turn, and test the other
# three on eleven assets: the portfolios and the factor that you left out (4b). Which factor can go
# (4c)?

# %% answer="4bc"
# Set `statistics` to four GRS statistics, leaving out factor 0, 1, 2 and then 3.
# Set `spare` to a factor's number.
# BEGIN SOLUTION
F = data["factors"]
statistics = [
    grs(np.column_stack([data["portfolios"], F[:, k]]), np.delete(F, k, axis=1))
    for k in range(4)
]
spare = np.argmin(statistics)
# END SOLUTION

# %% check="4b" marks=6
assert np.shape(statistics) == (4,), "Give four numbers."
well_formed()
# BEGIN HIDDEN TESTS
close(statistics, key["statistics"], "The factor left out joins the test assets.", 2e-3)
# END HIDDEN TESTS

# %% check="4c" marks=6
among(spare, range(4))
well_formed()
# BEGIN HIDDEN TESTS
assert spare == key["spare"], "A small statistic means that the other three suffice."
# END HIDDEN TESTS

# %% [markdown]
# ### 4d (10 marks, written)
#
# Write to the head of the desk in 200 words at most, quoting your own numbers.
#
# 1. Which risk model should the fund use? The other two break their promises for different reasons:
#    give each.
# 2. The spare factor has a high mean. How can it add nothing? Does it follow that the *risk* model
#    could do without it?
# 3. What would the minimum-variance portfolio have done with the misdated stock of question 3?

# %% [markdown] written="4d" marks=10
# 1. *(4 marks, one of them for quoting the student's own results)* The model with five factors,
#    which should deliver the least volatility with the bias nearest 1. The sample covariance has
#    too many free numbers: the optimiser picks the directions whose variance was low by luck, for a
#    bias of about $1 / (1 - N/T) = 1.9$. One factor is too few: it takes shared risk for specific
#    risk, and believes that it has diversified it away.
# 2. *(4 marks)* Its mean is what its loadings on the other factors earn: it has no alpha, so it
#    cannot raise their Sharpe ratio. Failing to reject is not proof of that. What is left of it is
#    unpriced, but still moves many assets together, so a risk model needs it.
# 3. *(2 marks)* Its returns seem uncorrelated with the market, so its beta seems near zero, far
#    under the threshold. The portfolio would buy a great deal of it, and bear its true market risk.
