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
# # Principal components
#
# <!-- slide: Today
# - Principal components, by hand and with scikit-learn
# - Why the most variance is also the least error
# - When they recover the true factors, and when nothing can
# - Four ways to misread them
# -->
#
# **Objectives.** After this chapter you can
#
# - compute principal components from the SVD and with scikit-learn, and map new data onto them;
# - show that the most variance and the least error are one problem, and read explained variance;
# - say when principal components recover the true factors, and when nothing can;
# - predict how signs, units and demeaning change the components.
#
# **Prerequisites.** [Chapter 1](01_latent_variables.ipynb), covariance and correlation.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

import lib
from lib import Answer, check, claim, explore, quiz, review, show, source, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
noise = 0.1  # the standard deviation of the running example's noise; try 0.02
overlap = 2  # how many of ten features two rival factors share; try 6

# %% [markdown]
# ## Can we recover what we never saw?
#
# <!-- slide: Will the method find both factors?
# We simulate 50 firms with three features.
#
# - Factor 1 moves the features by 1, 2 and 3.
# - Factor 2 moves them by 0.05, 0 and 0.1.
# - The noise has a standard deviation of 0.1.
#
# The method sees only $X$.
# -->
#
# Chapter 1 found the factors that *fit* a table best. An economist wants more: the factors that
# *made* it. With real data we can never check, so we shall test the method where we know the
# answer. Our running example has 50 firms, three features and two factors.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
source(lib.running_example)

# %%
X, F, B = lib.running_example(noise)
N, M = X.shape

# %% [markdown]
# The first factor moves the features by 1, 2 and 3, and the second by 0.05, 0 and 0.1. Each feature
# also has noise with a standard deviation of 0.1. We seal `F` and `B` in an envelope, and hand the
# method `X` alone. Before you read on, guess: will it find both factors?
#
# ## Most variance, least error
#
# <!-- slide: Which line should we keep?
# Centre the data, and keep one number for each firm: its position $w'x$ along a line.
#
# - The line along which positions **vary most**?
# - Or the line that **rebuilds the points best**?
# -->
#
# **Principal component analysis** (PCA) describes how observations differ from their average, so it
# starts by subtracting each column's mean. In the formulas of this chapter, $X$ has been
# **centred** in this way.
#
# Suppose that we may keep one number for each firm: its position $w'x$ along a direction $w$ of
# length one. There are two natural ways to choose $w$. We could make the positions vary as much as
# possible, so that they tell firms apart. Or we could make the point $w\,(w'x)$ that we rebuild
# from the position as close as possible to $x$. Try both on a cloud of two features.
#
# <!-- slide: They are the same line
# [figure]
# -->

# %%
rng = np.random.default_rng(2)
cloud = rng.standard_normal((60, 2)) @ np.array([[1.0, 0.6], [0.0, 0.8]])
cloud = (cloud - cloud.mean(axis=0)) / cloud.std(axis=0, ddof=1)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
angles = np.arange(181)
directions = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
kept = np.array([np.sum((cloud @ w) ** 2) for w in directions])
lost = np.array([np.sum((cloud - np.outer(cloud @ w, w)) ** 2) for w in directions])
best = directions[kept.argmax()]

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.6), width_ratios=[1, 1.15])
for point in cloud:
    left.plot(*np.transpose([point, best * (best @ point)]), color="C1", linewidth=0.8)
left.axline((0, 0), best, color="C0")
left.scatter(*cloud.T, s=12, color="C6", zorder=3)
left.set(xlim=(-3, 3), ylim=(-3, 3), aspect="equal", xlabel="Feature 1", ylabel="Feature 2")
left.set_title("The best line, and its errors")
right.plot(angles, kept, label="kept, along the line")
right.plot(angles, lost, "--", label="lost, off the line")
right.axvline(kept.argmax(), color="0.5", linewidth=1)
right.set(xlabel="Angle of the line, degrees", ylabel="Sum of squares", xticks=range(0, 181, 45))
right.set(title="Every line", ylim=(0, 1.35 * kept.max()))
right.legend(loc="upper right")
show(
    figure,
    "Left: a tilted cloud of points, a line along its length, and a short perpendicular from each "
    "point to the line. Right: as the line turns, the kept and lost sums of squares are mirror "
    f"images. The peak of one and the trough of the other are both at {kept.argmax()} degrees.",
    caption="What a line keeps and what it loses add up to a constant, so the line with the most "
    "variance is the line with the least error.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("What a line keeps and what it loses add up to a constant"):
    assert kept.argmax() == lost.argmin() and np.allclose(kept + lost, np.sum(cloud**2))

# %% [markdown]
# <!-- slide: Pythagoras says why
# [equation: (2.1)]
# The total is fixed, so to keep the most is to lose the least.
# -->
#
# The two aims agree, and Pythagoras says why. Keep $K$ directions, as the columns of an
# $M \times K$ matrix of **weights** $W$ with $W'W = I$. The positions are $XW$ and the rebuilt data
# is $XWW'$. Each rebuilt point is perpendicular to its error, so
#
# <span id="equation-2-1"></span>$$\underbrace{\lVert X \rVert^2}_{\text{fixed}} = \underbrace{\lVert XW \rVert^2}_{\text{kept}}
# + \underbrace{\lVert X - XWW' \rVert^2}_{\text{lost}}. \tag{2.1}$$
#
# <!-- slide: PCA is the truncated SVD of centred data
# [equation: (2.2)]
# The **principal directions** $V_K$ have two jobs. As weights they turn data into **scores**
# $\hat F$. As loadings they turn scores back into data.
# -->
#
# Because $X$ is centred, so is $XW$, and the kept term is $N - 1$ times the total variance of the
# positions. Maximising it is the same as minimising the lost term, and we solved that problem in
# [chapter 1](01_latent_variables.ipynb#Truncation): take $W = V_K$. **PCA is the truncated SVD of
# centred data.** In the language of our model $X \approx FB'$,
#
# <span id="equation-2-2"></span>$$\hat F = X V_K = U_K \Sigma_K, \qquad \hat B = V_K. \tag{2.2}$$
#
# The vectors $v_k$ are the **principal directions**. They have two jobs: as weights they turn data
# into factors, and as loadings they turn factors back into data. The columns of $\hat F$ are the
# **scores**, and a direction with its scores is a **principal component**.
#
# ## Explained variance
#
# <!-- slide: Each component has a share of the variance
# [equation: (2.3)]
# [table]
# -->
#
# The scores are uncorrelated, since $\hat F' \hat F = \Sigma_K U_K' U_K \Sigma_K = \Sigma_K^2$ is
# diagonal. The $k$th has variance $\lambda_k = \sigma_k^2 / (N - 1)$, which by [(1.5)] is the $k$th
# eigenvalue of the covariance matrix. Its share of the total is the **variance ratio**
#
# <span id="equation-2-3"></span>$$\frac{\lambda_k}{\lambda_1 + \dots + \lambda_M}
# = \frac{\sigma_k^2}{\sigma_1^2 + \dots + \sigma_M^2}. \tag{2.3}$$
#
# <!-- slide: All of PCA in four lines
# [code]
# -->
#
# By hand, all of PCA takes four lines.
#
# [(1.5)]: <01_latent_variables.ipynb#equation-1-5>

# %%
centred = X - X.mean(axis=0)
U, sigma, Vt = np.linalg.svd(centred, full_matrices=False)
scores_by_hand = centred @ Vt.T
ratios = sigma**2 / np.sum(sigma**2)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    pd.DataFrame({"Component": [1, 2, 3], "Singular value": sigma, "Variance ratio": ratios}),
    "One component holds nearly all the variance of the running example.",
    formats={"Singular value": lambda s: f"{s:.{3 if s > 1 else 4}f}", "Variance ratio": "{:.4f}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("q6")

# %% [markdown]
# ## With scikit-learn
#
# <!-- slide: With scikit-learn
# [code: PCA(n_components=2).fit(X) | pca = | scores =]
# [output]
# The first direction is nearly proportional to the true loadings $(1, 2, 3)$.
# -->
#
# `PCA` centres the data and does the same sums. `fit` learns the mean and the directions, which it
# keeps as the *rows* of `components_`, and `transform` returns the scores.

# %%
pca = PCA(n_components=2).fit(X)
scores = pca.transform(X)
print("variance ratios:", pca.explained_variance_ratio_.round(4))
print("first direction:", pca.components_[0].round(3))
print("as by hand, up to sign:", np.allclose(abs(scores), abs(scores_by_hand[:, :2])))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The first direction is very nearly proportional to $(1, 2, 3)$"):
    W = pca.components_.T
    assert np.allclose(W[:, 0], B[:, 0] / np.linalg.norm(B[:, 0]), atol=0.005)
    assert np.allclose(np.abs(scores), np.abs(scores_by_hand[:, :2]))

# %% [markdown]
# The first direction is very nearly proportional to $(1, 2, 3)$, the true loadings of the first
# factor. Its length is one by convention: PCA cannot know the scale of a factor that it never saw.
#
# ### Mapping new data
#
# <!-- slide: New data uses the old mean and directions
# [equation: (2.4)]
# [output]
# A large error flags a firm that breaks the pattern. Refitting on test data would be a **leak**.
# -->
#
# A fitted PCA is a pair of maps, which work for any firm, in the sample or not. With $\bar x$ for
# the mean of the **training** sample, the one that was fitted,
#
# <span id="equation-2-4"></span>$$\hat f = W'(x - \bar x), \qquad \hat x = \bar x + W \hat f. \tag{2.4}$$
#
# Here is an ordinary new firm, and an odd one whose features do not rise together.

# %%
new = np.array([[1.0, 2.1, 2.9], [3.0, 2.0, 1.0]])
rebuilt = pca.inverse_transform(pca.transform(new))
for firm, copy in zip(new, rebuilt, strict=True):
    print(f"{firm} becomes {copy.round(2)}, error {np.linalg.norm(firm - copy):.2f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("A large error flags an observation that breaks the usual pattern"):
    assert np.allclose(rebuilt, pca.mean_ + (new - pca.mean_) @ W @ W.T)
    assert np.linalg.norm((new - rebuilt)[1]) > 10 * np.linalg.norm((new - rebuilt)[0])

# %% [markdown]
# A large error flags an observation that breaks the usual pattern. Note that we did not fit again:
# new data uses the old mean and the old directions. To test a method we need data that it has not
# seen, and any route by which the test data reaches the fit is a **leak**.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("pca-leak")


# %% [markdown]
# ## Did we find the factors?
#
# <!-- slide: One factor is found, and the other barely
# [figure]
# -->
#
# Now we open the envelope, and correlate each score with its true factor.


# %%
def recovery(X, F):
    """The correlation of score 1 with factor 1, and of score 2 with factor 2."""
    scores = PCA(n_components=2).fit_transform(X)
    return np.array([np.corrcoef(scores[:, k], F[:, k])[0, 1] for k in range(2)])


print(recovery(X, F).round(5))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw_recovery(noise):
    X, F, _ = lib.running_example(noise)
    scores, correlations = PCA(n_components=2).fit_transform(X), recovery(X, F)
    figure, axes = plt.subplots(1, 2, figsize=(7, 3))
    for k, ax in enumerate(axes):
        ax.scatter(F[:, k], scores[:, k] / scores[:, k].std(), s=16, color=f"C{k}")
        ax.set(xlabel=f"True factor {k + 1}", ylabel=f"Score {k + 1}, standardised")
        ax.set_title(f"Correlation {correlations[k]:.4f}".replace("-", "−"))
        ax.set(xlim=(-3.3, 3.3), ylim=(-3.3, 3.3))
    return figure, (
        f"Two scatter plots of score against true factor, with noise of {noise}. The correlation "
        f"is {correlations[0]:.2f} for the first factor and {correlations[1]:.2f} for the second."
    )


show(
    *draw_recovery(noise),
    caption="The first factor is recovered almost perfectly, and the second poorly.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The first factor is recovered almost perfectly, and the second poorly"):
    assert recovery(X, F)[0] > 0.99 and abs(recovery(X, F)[1]) < 0.7
with claim("The minus sign in $-0.479$"):
    assert np.allclose(recovery(X, F), [0.99933, -0.47908], atol=5e-6)

# %% [markdown]
# <!-- slide: Why is the second correlation poor?
# The data was made by exactly the model that PCA fits, and the noise is small.
#
# (The minus sign means nothing.)
# -->
#
# The minus sign in $-0.479$ means nothing, as we shall see. Its size is the puzzle. The data was
# made by exactly the model that PCA fits, and the noise is small. Three questions follow; try to
# answer each before you read its experiment.
#
# ### Why is the second correlation poor?
#
# <!-- slide: The second signal lies under the noise
# [equation: (2.5)]
# Along each direction, a singular value of $B$ competes with noise of size $s = 0.1$.
# [output: singular values of B]
# -->
#
# The noise is small, but compared with what? The factors have unit variance and are uncorrelated,
# so if the noise has standard deviation $s$, the population covariance matrix of the features is
#
# <span id="equation-2-5"></span>$$\operatorname{Var}(x) = BB' + s^2 I. \tag{2.5}$$
#
# Its eigenvalues are $b_k^2 + s^2$, where the $b_k$ are the singular values of $B$. Along the $k$th
# principal direction, then, a signal of size $b_k$ competes with noise of size $s$.

# %%
print("singular values of B:", np.linalg.svdvals(B).round(3))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim(
    "The first signal is 37 times the noise. The second, 0.061, lies under the noise of 0.1"
):
    strength = np.linalg.svdvals(B)
    assert np.allclose(strength, [3.743, 0.061], atol=5e-4) and round(strength[0] / noise) == 37
    assert B[:, 1] @ B[:, 0] / np.linalg.norm(B[:, 0]) > 0.8 * np.linalg.norm(B[:, 1])

# %% [markdown]
# The first signal is 37 times the noise. The second, 0.061, lies *under* the noise of 0.1. It is
# smaller even than the second column of $B$ suggests, because most of that column points the same
# way as the first, and only the perpendicular part can be told apart from it.
#
# <!-- slide: No cleverer method would help
# Give an estimator the true $B$ and $s$, and its correlation still has a low ceiling.
# [output: best linear]
# The fault lies with the data, which barely records the second factor.
# -->
#
# Would a cleverer method do better? Give one the true $B$ and $s$. As
# $\operatorname{Cov}(x, f) = B$, the best linear estimate of the factors is the population
# regression $B'(BB' + s^2 I)^{-1} x$, and its squared correlations with them are the diagonal of
# $B'(BB' + s^2 I)^{-1}B$.

# %%
covariance = B @ B.T + noise**2 * np.eye(M)
ceiling = np.sqrt(np.diag(B.T @ np.linalg.solve(covariance, B)))
noiseless, _, _ = lib.running_example(noise=0)
print(f"second factor, best linear estimator: {ceiling[1]:.3f}")
print(f"second factor, PCA without noise:     {abs(recovery(noiseless, F)[1]):.4f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("In the population no linear estimator passes 0.523"):
    assert np.allclose(np.linalg.eigvalsh(covariance)[::-1], np.append(strength, 0) ** 2 + noise**2)
    assert round(ceiling[1], 3) == 0.523 and round(abs(recovery(noiseless, F)[1]), 4) == 0.9995

# %% [markdown]
# <!-- slide: Turn up the noise, and the weak factor drowns
# [figure]
# -->
#
# In the population no linear estimator passes 0.523, and as everything here is normal, no nonlinear
# one does either. PCA, knowing nothing, came close. Take the noise away and it reaches 0.9995. The
# fault lies with the data, which barely records the second factor. Turn up the noise and watch that
# factor drown.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
explore(
    draw_recovery,
    [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1],
    "Noise $s$",
    "The second factor fades as the noise passes its strength of 0.061. The first, with a strength "
    "of 3.74, is still plain when the noise is 1. The sign of a score can flip on the way.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("is still plain when the noise is 1"):
    assert recovery(lib.running_example(1)[0], F)[0] > 0.9

# %% [markdown]
# ### Why is there a third component?
#
# <!-- slide: Why is there a third component?
# Two factors made the data, yet PCA found three nonzero singular values.
# -->
#
# Two factors made the data, yet we found three nonzero singular values. By [(2.5)], noise adds
# variance $s^2$ in *every* direction, including the one that no factor reaches. Noise alone should
# give a singular value of about $s \sqrt{N - 1} = 0.7$.
#
# [(2.5)]: <#equation-2-5>

# %%
print("with noise:   ", PCA().fit(X).singular_values_.round(4))
print("without noise:", PCA().fit(noiseless).singular_values_.round(4))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the second (0.82) looks much like the third (0.62)"):
    assert np.allclose(sigma, [24.644, 0.8199, 0.6185], atol=1e-4)
    assert PCA().fit(noiseless).singular_values_[2] < 1e-6

# %% [markdown]
# <!-- slide: A component is not evidence of a factor
# [last output]
# Noise adds variance in **every** direction. No scree plot would tell you that the second component
# holds a factor and the third does not.
# -->
#
# The third component is pure noise. More troubling, the second (0.82) looks much like the third
# (0.62), and no scree plot would tell you that one of them holds a factor. Given enough firms,
# PCA returns as many components as there are features. *A component is not evidence of a factor.*

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("q5")


# %% [markdown]
# ### What would make recovery worse, or better?
#
# <!-- slide: What would help the second factor?
# - Larger loadings: 0.5, 1 and 1.5?
# - 2,000 firms in place of 50?
# - 30 times as many features?
# -->
#
# One sample can mislead, so we draw 100 for each change to the design, and average the size of the
# correlations.


# %%
def typical_recovery(B, noise=noise, firms=50):
    results = []
    for _ in range(100):
        F = rng.standard_normal((firms, 2))
        X = F @ B.T + noise * rng.standard_normal((firms, len(B)))
        results.append(np.abs(recovery(X, F)))
    return np.mean(results, axis=0)


# %%
designs = {
    "The running example": typical_recovery(B),
    "Three times the noise": typical_recovery(B, noise=3 * noise),
    "Second loadings 0.5, 1, 1.5": typical_recovery(np.outer([1, 2, 3], [1, 0.5])),
    "2,000 firms": typical_recovery(B, firms=2000),
    "30 times the features": typical_recovery(np.tile(B, (30, 1))),
}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
second = {name: result[1] for name, result in designs.items()}
figure, ax = plt.subplots(figsize=(7, 2.8))
bars = ax.barh(list(second), list(second.values()), color=["C7", "C1", "C1", "C0", "C0"])
ax.bar_label(bars, fmt="%.2f", padding=3)
ax.set(xlabel="Mean absolute correlation of score 2 with factor 2", xlim=(0, 1.05))
ax.invert_yaxis()
ax.grid(False, axis="y")
show(
    figure,
    "Bars of how well the second factor is recovered. "
    + " ".join(f"{name}: {value:.2f}." for name, value in second.items()),
    caption="Noise and parallel loadings hide a factor. More firms help a little, and more "
    "features help a great deal.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Noise and parallel loadings hide a factor. More firms help a little"):
    usual, noisier, parallel, more_firms, more_features = second.values()
    assert max(noisier, parallel) < 0.6 * usual and usual < more_firms and more_features > 0.85

# %% [markdown]
# <!-- slide: Larger loadings can hurt
# The third bar is the surprise. Its loadings are proportional to the first factor's, so the two
# leave the same footprint.
# [last figure]
# -->
#
# More noise hurts, of course. The third bar is the surprise: the second factor's loadings are far
# *larger*, and recovery is worse. They are proportional to the first factor's, so $B$ has rank one,
# and the two factors leave the same footprint. The first score takes a blend of both, and the
# second is left with noise.
#
# <!-- slide: More features lift the ceiling
# More firms pin down the directions, but each score still rests on three noisy numbers.
#
# With $M$ features the signal grows like $\sqrt M$, and the noise does not. In finance, each date
# has hundreds of returns.
# -->
#
# More firms pin down the directions, but each firm's score still rests on its own three noisy
# numbers, so the correlation stops at the ceiling of 0.523. More features lift the ceiling itself:
# the $b_k$ grow like $\sqrt M$, while the noise along any one direction stays at $s$. This is why
# factor models work in finance, where each date is described by hundreds of returns.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the correlation stops at the ceiling of 0.523"):
    assert abs(more_firms - 0.523) < 0.01

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("q8")

# %% [markdown]
# ## Four cautions
#
# ### Signs are arbitrary
#
# <!-- slide: Caution 1: signs are arbitrary
# Negating a direction and its scores changes nothing in $\hat F \hat B'$.
#
# Before you call a score "profitability", check that it is not the opposite.
# -->
#
# Negating a direction and its scores changes nothing in $\hat F \hat B'$. Scikit-learn makes the
# largest entry of each direction positive, and other programs choose otherwise. Before you call a
# score "profitability", check that it is not the opposite.
#
# ### Components may mix factors
#
# <!-- slide: Caution 2: components may mix factors
# Correlations, with two factors of similar strength:
# [table]
# Any **rotation** $FH$ fits as well. PCA finds the space that the factors span, and not its axes.
# -->
#
# Our scores matched the factors one for one only because the first factor dwarfs the second. Give
# ten features two factors of similar strength, with loadings that overlap: the first factor moves
# features 1 to 6, and the second moves features 5 to 10.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the first factor moves features 1 to 6, and the second moves features 5 to 10"):
    assert overlap == 2

# %%
moved = np.arange(10) < 5 + overlap / 2
B_even = np.column_stack([moved, moved[::-1]]).astype(float)
F_even = rng.standard_normal((500, 2))
X_even = F_even @ B_even.T + 0.1 * rng.standard_normal((500, 10))
scores_even = PCA(n_components=2).fit_transform(X_even)
mixing = np.corrcoef(scores_even.T, F_even.T)[:2, 2:]

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    pd.DataFrame(mixing, index=["Score 1", "Score 2"], columns=["Factor 1", "Factor 2"]),
    "Correlations of scores with factors. Each score is a blend of both.",
    formats={"Factor 1": "{:.2f}", "Factor 2": "{:.2f}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("One score is roughly the sum of the factors, and the other their difference"):
    assert (np.abs(mixing) > 0.55).all() and (mixing[0] > 0).all() and mixing[1].prod() < 0


# %% [markdown]
# One score is roughly the sum of the factors, and the other their difference. PCA must return
# perpendicular directions, and nothing obliges true loadings to be perpendicular. No method could
# do better from the fit alone: for any invertible $K \times K$ matrix $H$, called a **rotation**,
# the factors $FH$ and the loadings $B(H^{-1})'$ have the same product $FB'$. PCA finds the *space*
# that the factors span (exercise 2.3), and names for its axes must come from economics.
#
# ### Units matter
#
# <!-- slide: Caution 3: units matter
# If features differ in their units, standardise them first.
# [figure]
# -->
#
# Variance has units. Record one feature in cents rather than dollars and its variance grows
# 10,000-fold, so the direction of most variance swings towards it. Here is our cloud again, with
# only the units of its second feature changing.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw_units(scale):
    rescaled = cloud * [1, scale]
    fit = PCA().fit(rescaled)
    v, share = fit.components_[0], fit.explained_variance_ratio_[0]
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3.2))
    left.scatter(*rescaled.T, s=12, color="C6")
    left.axline((0, 0), v, color="C0")
    limits = (-3 * scale, 3 * scale)
    left.set(xlim=limits, ylim=limits, aspect="equal", xlabel="Feature 1", ylabel="Feature 2")
    left.set_title("The first direction")
    left.locator_params(nbins=4)
    right.bar_label(right.bar(["Feature 1", "Feature 2"], v, width=0.5), fmt="%.2f", padding=2)
    right.set(ylim=(0, 1.12), ylabel="Weight in $v_1$", title=f"It explains {share:.1%}")
    right.grid(False, axis="x")
    return figure, (
        f"A cloud with its second feature multiplied by {scale}. The first direction has weights "
        f"{v[0]:.2f} and {v[1]:.2f}, and explains {share:.1%} of the variance."
    )


explore(
    draw_units,
    [1, 1.25, 1.5, 2, 3, 10, 100],
    "Multiply feature 2 by",
    "The firms are the same throughout. The first component ends as a copy of the feature with the "
    "largest numbers, and its variance ratio looks ever more impressive.",
)

# %% [markdown]
# When features come in different units, divide each by its standard deviation first, which is PCA
# of the correlation matrix. When they share a unit, as yields and returns do, their variances mean
# something, and it is often better to leave them alone.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("q3")

# %% [markdown]
# ### Demean first
#
# <!-- slide: Caution 4: demean first
# [equation: (2.6)]
# With a large mean, the first singular vector points at the mean and not along the variation.
#
# `PCA` centres for you. `np.linalg.svd` does not.
# -->
#
# Equation [(2.1)] holds for any matrix, but its kept term is a variance only if the matrix is
# centred. For raw data with mean $\bar x$ and covariance matrix $S$,
#
# <span id="equation-2-6"></span>$$X'X = (N - 1)\,S + N \bar x \bar x'. \tag{2.6}$$
#
# If the mean is large, the second term wins, and the first singular vector points at the mean
# rather than along the variation (exercise 2.1). `PCA` centres for you, and `np.linalg.svd` does
# not. In finance, though, mean returns are the very thing to explain, and
# [chapter 8](08_risk_premium_pca.ipynb) puts that second term back on purpose.
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - PCA is the truncated SVD of centred data: most variance, least error.
# - A factor can be recovered when its signal stands above the noise.
# - Signs, scales and rotations are conventions, not findings.
# - Next: real markets, where nobody knows the truth.
# -->
#
# - PCA is the truncated SVD of centred data. It keeps the most variance and, equally, makes the
#   least squared error.
# - The same matrix $W = V_K$ maps data to scores and scores back to data. New data uses the
#   training sample's mean and directions.
# - A factor can be recovered when its singular value in $B$ stands above the noise. More features
#   raise it, and more observations do not.
# - Signs, scales and rotations are conventions, and units are a choice. None of them is a finding.
# - Real data comes with no envelope to open. [Chapter 3](03_pca_in_markets.ipynb) asks what PCA
#   finds in bond and stock markets, and how far to trust it.
#
# ## Exercises
#
# ### Exercise 2.1: forget to demean
#
# Add $(40, -20, 0)$ to every firm in the running example, and take the SVD without centring. Where
# does $v_1$ point? What has become of the first factor?
#
# [(2.1)]: <#equation-2-1>

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `np.linalg.svd` does not centre, and returns the directions as the *rows* of its third result.
# Compare $v_1$ with the mean of the shifted data, and $v_2$ with `pca.components_[0]`.
#
# </details>

# %% tags=["answer"]
v1 = ...  # the first right singular vector of the shifted data
v2 = ...  # the second


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("2.1", "v1", "v2")
def expected():
    shifted = X + [40, -20, 0]
    V = np.linalg.svd(shifted).Vh.T
    for k in range(2):
        mistakes = {
            "You have centred the data, as `PCA` always does, and so undone the shift.": Vt[k],
            "That is a column of $V'$. The directions are its rows.": V[k],
        }
        yield Answer(V[:, k], mistakes, up_to="scale")


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 2.1
shifted = X + [40, -20, 0]
v1, v2, _ = np.linalg.svd(shifted, full_matrices=False).Vh
mean_direction = shifted.mean(axis=0) / np.linalg.norm(shifted.mean(axis=0))
print(f"|cosine| of v1 with the mean: {abs(v1 @ mean_direction):.4f}")
print(f"|cosine| of v2 with PCA's v1: {abs(v2 @ pca.components_[0]):.4f}")
with claim("$v_1$ points at the mean"):
    assert abs(v1 @ mean_direction) > 0.999
with claim("The first factor has been pushed into second place"):
    assert abs(v2 @ pca.components_[0]) > 0.999 and B[:, 0] @ [40, -20, 0] == 0

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 2.1</b>: what it shows</summary>
#
# As [(2.6)] predicts, $v_1$ points at the mean, which says nothing about how firms differ. The first
# factor has been pushed into second place. It survives intact only because this shift happens to be
# perpendicular to its loadings: $v_2$ must be perpendicular to $v_1$, so a shift at any other angle
# would bend it too.
#
# </details>
#
# [(2.6)]: <#equation-2-6>

# %% [markdown]
# ### Exercise 2.2: PCA is not regression
#
# In the two-feature `cloud`, find the slope of the first principal direction. Compare it with the
# line from regressing feature 2 on feature 1, and with the line from regressing feature 1 on
# feature 2, drawn on the same axes. Why do they differ?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# All three come from the covariance matrix, `np.cov(cloud.T)`. Regressing feature 1 on feature 2
# gives the run over the rise, so invert that coefficient to draw it on the same axes.
#
# </details>

# %% tags=["answer"]
slopes = ...  # three slopes: 2 regressed on 1, PCA, and 1 regressed on 2


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("2.2", "slopes")
def expected():
    x, y = cloud.T
    run, rise = np.linalg.svd(cloud).Vh[0]
    forward, backward = np.polyfit(x, y, 1)[0], np.polyfit(y, x, 1)[0]
    mistakes = {
        "On the same axes, the last slope is one over its coefficient.": [
            forward,
            rise / run,
            backward,
        ],
        "The middle one is the second direction's slope.": [forward, -run / rise, 1 / backward],
    }
    yield Answer([forward, rise / run, 1 / backward], mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 2.2
S = np.cov(cloud.T)
direction = PCA(n_components=1).fit(cloud).components_[0]
slopes = [S[0, 1] / S[0, 0], direction[1] / direction[0], S[1, 1] / S[0, 1]]
print("2 on 1: {:.2f}   PCA: {:.2f}   1 on 2: {:.2f}".format(*slopes))
with claim("its line lies between the two. Its slope is exactly one here"):
    assert slopes[0] < slopes[1] < slopes[2] and np.isclose(slopes[1], 1)

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 2.2</b>: what it shows</summary>
#
# The first regression minimises vertical distances, as if only feature 2 had noise, and the second
# minimises horizontal ones. PCA minimises perpendicular distances, as if both had the same noise,
# and its line lies between the two. Its slope is exactly one here because both features have unit
# variance.
#
# </details>

# %% [markdown]
# ### Exercise 2.3: the space is recovered
#
# Neither column of `scores_even` is a true factor. Regress each true factor in `F_even` on *both*
# scores. How much of it do they explain?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The scores have mean zero and the factors do not, so centre the factors or fit an intercept. Then
# $R^2$ is one less the residual's variance over the factor's.
#
# </details>

# %% tags=["answer"]
r_squared = ...  # two fractions, one for each true factor


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("2.3", "r_squared")
def expected():
    squares = np.corrcoef(scores_even.T, F_even.T)[:2, 2:] ** 2
    mistakes = {
        "You have used one score for each factor. Regress on both at once.": squares.diagonal(),
        "That is the share left unexplained.": 1 - squares.sum(axis=0),
    }
    yield Answer(squares.sum(axis=0), mistakes, within=0.005)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 2.3
targets = F_even - F_even.mean(axis=0)
residuals = targets - scores_even @ np.linalg.lstsq(scores_even, targets)[0]
r_squared = 1 - residuals.var(axis=0) / targets.var(axis=0)
print("R²:", r_squared.round(4))
with claim("More than 99% of each"):
    assert (r_squared > 0.99).all()

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 2.3</b>: what it shows</summary>
#
# More than 99% of each. The regression coefficients are the rotation $H$. To judge estimated
# factors, compare the spaces that they span and not the columns one by one.
#
# </details>

# %% [markdown]
# ### Exercise 2.4: one noisy feature
#
# Equation [(2.5)] gave every feature the same noise. Add noise with a standard deviation of 5 to the
# first feature of a copy of `X_even`. What is the first principal direction now? Does standardising
# help?
#
# [(2.5)]: <#equation-2-5>

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Add `5 * rng.standard_normal(500)` to column 0 of `X_even.copy()`. To standardise, divide each
# column by its standard deviation *after* adding the noise.
#
# </details>

# %% tags=["answer"]
raw = ...  # the first principal direction of the noisy data: ten weights
standardised = ...  # the same, after standardising


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("2.4", "raw", "standardised")
def expected():
    S = np.cov(X_even.T) + np.diag([25, *np.zeros(9)])
    size = np.sqrt(S.diagonal())
    as_is, scaled, quiet = (
        np.linalg.eigh(matrix).eigenvectors[:, -1]
        for matrix in (S, S / np.outer(size, size), np.cov(X_even.T))
    )
    mistakes = {"The first feature has no extra noise here.": quiet}
    yield Answer(as_is, mistakes, up_to="sign", within=0.06)
    mistakes = {"Standardise after adding the noise, and not before.": as_is}
    yield Answer(scaled, mistakes, up_to="sign", within=0.1)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 2.4
uneven = X_even.copy()
uneven[:, 0] += 5 * rng.standard_normal(len(uneven))
raw = PCA(1).fit(uneven).components_[0]
standardised = PCA(1).fit(uneven / uneven.std(axis=0)).components_[0]
print(f"weight on feature 1: raw {raw[0]:.2f}, standardised {standardised[0]:.2f}")
with claim("The first component is now little more than that feature's noise"):
    assert raw[0] > 0.95 and abs(standardised[0]) < 0.15

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 2.4</b>: what it shows</summary>
#
# The first component is now little more than that feature's noise. PCA seeks variance, and cannot
# tell common variance from one feature's own. Standardising caps each feature's variance at one, so
# that only what features *share* can make a large eigenvalue. (Classical *factor analysis* goes
# further, and estimates a noise variance for each feature.)
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(2)
