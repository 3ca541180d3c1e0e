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
# # Latent variables and the SVD
#
# <!-- slide: Today
# - Clusters and factors are one model: data $\approx$ loadings $\times$ factors.
# - The singular value decomposition (SVD) splits any table into simple layers.
# - Keeping the first few layers is the best approximation there is.
# -->
#
# **Objectives.** After this chapter you can
#
# - write clusters and factors as one model, data $\approx$ loadings $\times$ factors;
# - read the shapes, the rank and the rank-one terms of a matrix from its singular value
#   decomposition (SVD);
# - relate the SVD to the scatter and Gram matrices, and say why it is the safer one to compute;
# - state the Eckart-Young theorem, and use it to find the error of the best low-rank approximation.
#
# **Prerequisites.** Matrix products, eigenvalues, least squares and a little NumPy.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from lib import Answer, check, claim, explore, quiz, review, say, show, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
K = 2  # factors behind the analyst's table; try 3
noise_size = 0.2  # the standard deviation of its noise; try 1.5
type_spread = 0.55  # how far firms stray from the centre of their type; try 1.5

# %% [markdown]
# ## How many numbers does a table hold?
#
# <!-- slide: How many numbers does a table hold?
# An analyst keeps 12 financial ratios for each of 30 firms: 360 numbers.
#
# A profitable firm has a high margin, a high return on assets and a high return on equity, all at
# once.
# -->
#
# An analyst keeps 12 financial ratios for each of 30 firms: 360 numbers. But the ratios are not 12
# separate facts about a firm. A profitable firm has a high margin, a high return on assets and a
# high return on equity, all at once. If a couple of traits such as profitability and leverage drive
# every ratio, the table holds far less than it seems to.
#
# <!-- slide: A few hidden traits drive every column
# [equation: (1.2)]
# - $F$: each firm's $K$ **factors**, or latent variables
# - $B$: the **loadings**, or how each of $M$ features responds to them
# - $\varepsilon$: noise
# -->
#
# A trait that shapes the data but is not recorded in it is a **latent variable**, or **factor**.
# Let $x$ be one firm's $M$ features, as a column, and $f$ its $K$ factors, with $K$ much smaller
# than $M$. The simplest link between them is linear:
#
# <span id="equation-1-1"></span>$$x = B f + \varepsilon. \tag{1.1}$$
#
# The $M \times K$ matrix $B$ holds the **loadings**: its row $j$ says how feature $j$ responds to
# each factor. The **noise** $\varepsilon$ is whatever the factors leave unexplained. Stack $N$
# firms as the rows of $X$, their factors as the rows of $F$, and their noise likewise:
#
# <span id="equation-1-2"></span>$$\underset{N \times M}{X} = \underset{N \times K}{F} \; \underset{K \times M}{B'} + \varepsilon.
# \tag{1.2}$$
#
# <!-- slide: Two factors make the whole table
# [figure]
# -->
#
# We simulate the analyst's table from this model, so that we know the truth behind it.

# %%
rng = np.random.default_rng(1)
N, M = 30, 12
F = rng.standard_normal((N, K))
B = rng.standard_normal((M, K))
noise = noise_size * rng.standard_normal((N, M))
X = F @ B.T + noise

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.5, 4))
blocks = [
    (X, 0, "data $X$"),
    (F, 17, "factors $F$"),
    (B.T, 24, "loadings $B'$"),
    (noise, 41, "noise"),
]
for block, left, title in blocks:
    rows, columns = block.shape
    extent = (left, left + columns, -rows / 2, rows / 2)
    ax.imshow(block, extent=extent, cmap="RdBu_r", vmin=-3, vmax=3, interpolation="nearest")
    ax.add_patch(plt.Rectangle((left, -rows / 2), columns, rows, fill=False, color="0.4"))
    label = f"{title}\n{rows} × {columns}"
    ax.text(left + columns / 2, rows / 2 + 0.8, label, ha="center", va="bottom")
for position, sign in [(14.5, "="), (21.5, "×"), (38.5, "+")]:
    ax.text(position, 0, sign, ha="center", va="center", fontsize=18)
ax.set(xlim=(-0.5, 53.5), ylim=(-15.5, 20))
ax.axis("off")
show(
    figure,
    "Four coloured grids in an equation. A 30 by 12 data matrix equals a thin 30 by 2 matrix of "
    "factors times a flat 2 by 12 matrix of loadings, plus a pale 30 by 12 matrix of noise.",
    caption=f"The {X.size} numbers on the left are, but for a little noise, made from the "
    f"{F.size + B.size} in the middle. Red is positive and blue negative.",
    name="factor_model",
)

# %% [markdown]
# <!-- slide: A regression with nothing observed on the right
# $$X = FB' + \varepsilon$$
#
# We see only $X$, and must find both $F$ and $B$: **unsupervised learning**.
#
# Every model in this course is a version of this equation.
# -->
#
# Equation [(1.2)] looks like a regression, with one difference: *nothing on its right-hand side is
# observed*. In supervised learning each $x$ comes with a target to predict. Here there is only $X$,
# and the task is to find a simpler description of it. That is **unsupervised learning**.
#
# Every model in this book is a version of [(1.2)]. We begin with the most rigid, and each chapter
# frees one more thing, until the loadings are a neural network of each firm's characteristics.
#
# ## Discrete and continuous latents
#
# <!-- slide: If the latent is a label, this is k-means
# Give each firm to its nearest centre, move each centre to the mean of its firms, and repeat. The
# elbow counts the types.
# [figure]
# -->
#
# The most rigid latent variable is a label. Suppose that each firm is one of $K$ types, and that
# firms of a type differ only by noise. Then $f$ has a one in the position of the firm's type and
# zeros elsewhere, and $Bf$ picks out one column of $B$: the centre of that type.
#
# **K-means** fits this model by least squares. It alternates two steps, neither of which can raise
# the squared error: give each firm to its nearest centre, then move each centre to the mean of its
# firms. It may stop at a local minimum, so we take the best of ten starts.
#
# [(1.2)]: <#equation-1-2>

# %%
centres = np.array([[-2.0, -1.0], [0.0, 2.0], [2.5, -0.5]])
firms = centres[rng.integers(3, size=150)] + type_spread * rng.standard_normal((150, 2))
fits = {k: KMeans(k, n_init=10, random_state=0).fit(firms) for k in range(1, 9)}
squared_error = {k: fit.inertia_ for k, fit in fits.items()}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2))
for label, marker in enumerate("o^s"):
    left.scatter(*firms[fits[3].labels_ == label].T, marker=marker, s=16, alpha=0.8)
left.scatter(*fits[3].cluster_centers_.T, marker="X", s=130, color="black", edgecolor="white")
left.set(xlabel="Feature 1", ylabel="Feature 2", title="Three types and their centres")
right.plot(list(squared_error), list(squared_error.values()), "o-")
right.annotate("the elbow", (3, squared_error[3]), (4.2, 350), arrowprops={"arrowstyle": "->"})
right.set(xlabel="Number of types $K$", ylabel="Squared error", title="Error by number of types")
show(
    figure,
    "Left: 150 firms form three separate clouds, each with a cross at its centre. Right: squared "
    "error drops steeply from one type to three, then is almost flat up to eight.",
    caption="More types always fit better, so the least error cannot choose their number. "
    "The elbow can: past three, a new centre only splits a cloud of noise.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("past three, a new centre only splits a cloud of noise"):
    gains = -np.diff(list(squared_error.values()))
    assert (gains > 0).all() and gains[1] > 10 * gains[2]

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("elbow-plot")

# %% [markdown]
# <!-- slide: Set the factors free
# Profitability is not a type: firms have more of it or less. So let $F$ hold any real numbers.
#
# The freer problem is the **easier** one. One decomposition solves it for every $K$ at once.
# -->
#
# Types suit data that falls into clumps. Profitability does not: firms have more of it or less. So
# the first thing we free is $F$, whose entries may now be any real numbers. A **continuous** latent
# places each firm at a point in a $K$-dimensional space, where near means alike. (The *embeddings*
# of words and images in machine learning take the same idea a step further, with a neural network
# to do the placing.)
#
# Surprisingly, the freer problem is the easier one. It has no local minima to fear, and one matrix
# decomposition solves it for every $K$ at once.
#
# ## The singular value decomposition
#
# <!-- slide: Every matrix has an SVD
# [equation: (1.3)]
# - Columns $u_k$: patterns across firms
# - Columns $v_k$: patterns across features
# - **Singular values** $\sigma_1 \ge \sigma_2 \ge \dots \ge 0$: all the scale
# -->
#
# Every real $N \times M$ matrix, with $N \ge M$ say, can be written as
#
# <span id="equation-1-3"></span>$$\underset{N \times M}{X} = \underset{N \times M}{U} \; \underset{M \times M}{\Sigma} \;
# \underset{M \times M}{V'}, \qquad U'U = V'V = I, \tag{1.3}$$
#
# where $\Sigma$ is diagonal and holds the **singular values**
# $\sigma_1 \ge \sigma_2 \ge \dots \ge \sigma_M \ge 0$. The columns $v_k$ of $V$, the **right
# singular vectors**, are patterns across features. The columns $u_k$ of $U$, the **left singular
# vectors**, are patterns across firms. Within each set, the vectors have length one and are
# perpendicular to one another, so all the scale of $X$ sits in $\Sigma$.
#
# This is the *thin* SVD. The *full* one pads $U$ to $N \times N$ with columns that only ever
# multiply zeros. If $N < M$, decompose $X'$ and swap the roles of $U$ and $V$: there are always
# $\min(N, M)$ singular values. NumPy returns them as a vector, and returns $V'$ rather than $V$.

# %%
U, sigma, Vt = np.linalg.svd(X, full_matrices=False)
print("shapes:", U.shape, sigma.shape, Vt.shape)
print("U'U = I:", np.allclose(U.T @ U, np.eye(M)))
print("V'V = I:", np.allclose(Vt @ Vt.T, np.eye(M)))
print("X is rebuilt:", np.allclose(U @ np.diag(sigma) @ Vt, X))

# %% [markdown]
# <!-- slide: The SVD is a sum of one-factor models
# [equation: (1.4)]
# [figure]
# -->
#
# Multiplying out [(1.3)] gives the form that matters most to us, a sum of simple layers:
#
# <span id="equation-1-4"></span>$$X = \sigma_1 u_1 v_1' + \sigma_2 u_2 v_2' + \dots + \sigma_M u_M v_M'. \tag{1.4}$$
#
# In a layer $u_k v_k'$ every row is a multiple of $v_k'$. It is a one-factor model: $v_k$ holds the
# loadings, $u_k$ holds each firm's factor, and $\sigma_k$ says how much the layer matters.
#
# [(1.3)]: <#equation-1-3>

# %% jupyter={"source_hidden": true} tags=["hide-input"]
layers = [sigma[k] * np.outer(U[:, k], Vt[k]) for k in range(M)]
panels = {"$X$": X} | {f"$\\sigma_{k + 1} = {sigma[k]:.1f}$": layers[k] for k in range(4)}
figure, axes = plt.subplots(1, 5, figsize=(7.5, 3.2))
for ax, sign, (title, block) in zip(axes, ["", "=", "+", "+", "+"], panels.items(), strict=True):
    ax.imshow(block, cmap="RdBu_r", vmin=-3, vmax=3)
    ax.set_title(title, loc="center")
    ax.text(-3, N / 2, sign, ha="center", va="center", fontsize=16)
    ax.axis("off")
axes[-1].text(M + 0.5, N / 2, "+ …", va="center", fontsize=16)
show(
    figure,
    "The data matrix beside its first four rank-one layers. The first two have strong tartan "
    "patterns. The third and fourth are almost blank.",
    caption="Two layers carry the table, as two factors made it. The others hold only noise.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Two layers carry the table, as two factors made it"):
    assert K == 2 and sigma[1] > 5 * sigma[2] and np.allclose(sum(layers), X)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("q2")

# %% [markdown]
# ### Rank
#
# <!-- slide: Rank counts the factors of an exact fit
# It is the number of nonzero singular values, and any noise raises it as far as it can go.
# [output]
# So ask how **close** the data lies to a matrix of low rank.
# -->
#
# The **rank** of a matrix is the number of its linearly independent columns. Two other descriptions
# of the same number connect it to factors.
#
# 1. *It is the number of nonzero singular values.* By [(1.4)], each column of $X$ is a combination of
#    the $u_k$ with $\sigma_k > 0$; and each of these is a combination of the columns of $X$, since
#    $X v_k = \sigma_k u_k$. They span the same space, and the $u_k$ are independent.
# 2. *It is the smallest $K$ for which $X = FB'$ holds exactly.* If $X = FB'$, the columns of $X$
#    are combinations of the $K$ columns of $F$, so the rank is at most $K$. And the SVD reaches
#    that bound: take the nonzero $\sigma_k u_k$ as the columns of $F$ and their $v_k$ as those of
#    $B$.
#
# So the rank is the number of factors that an exact description needs. Any noise at all raises it
# as far as it can go:
#
# [(1.4)]: <#equation-1-4>

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Any noise at all raises it as far as it can go"):
    assert np.linalg.matrix_rank(F @ B.T) == K and np.linalg.matrix_rank(X) == M

# %%
print("rank without noise:", np.linalg.matrix_rank(F @ B.T))
print("rank with noise:   ", np.linalg.matrix_rank(X))

# %% [markdown]
# Real data has full rank, nearly always. The useful question is how *close* it lies to a matrix of
# low rank, and we shall see that the singular values answer that too.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("q1")

# %% [markdown]
# ## Scatter and Gram matrices
#
# <!-- slide: Two products, one set of eigenvalues
# [equation: (1.5)]
# - The **scatter matrix** $X'X$ compares features.
# - The **Gram matrix** $XX'$ compares firms.
# - Their nonzero eigenvalues are the $\sigma_k^2$.
# -->
#
# There are two ways to multiply $X$ by itself.
#
# - The **scatter matrix** $X'X$ is $M \times M$ and compares *features*. Once each column has had
#   its mean subtracted, it is $N - 1$ times the sample covariance matrix.
# - The **Gram matrix** $XX'$ is $N \times N$ and compares *firms*. Its entry $x_i'x_j$ measures the
#   similarity of firms $i$ and $j$; divided by $\lVert x_i \rVert \lVert x_j \rVert$, it is the
#   cosine of the angle between them. *Kernel methods* put another measure of similarity in its
#   place, and so find nonlinear structure with linear algebra.
#
# Substitute [(1.3)], and the orthogonal matrices in the middle cancel:
#
# <span id="equation-1-5"></span>$$X'X = V \Sigma^2 V', \qquad XX' = U \Sigma^2 U'. \tag{1.5}$$
#
# These are eigendecompositions. The $v_k$ are eigenvectors of the scatter matrix and the $u_k$ of
# the Gram matrix, and the two share their nonzero eigenvalues $\lambda_k = \sigma_k^2$. The
# singular values are the square roots of those eigenvalues.
#
# [(1.3)]: <#equation-1-3>

# %%
eigenvalues, V_scatter = np.linalg.eigh(X.T @ X)  # smallest first
eigenvalues, V_scatter = eigenvalues[::-1], V_scatter[:, ::-1]
print("roots of eigenvalues:", np.sqrt(eigenvalues[:4]).round(4))
print("singular values:     ", sigma[:4].round(4))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The singular values are the square roots of those eigenvalues"):
    assert np.allclose(np.sqrt(eigenvalues), sigma)

# %% [markdown]
# <!-- slide: Compute one side, and derive the other
# Separate eigendecompositions choose their signs independently, and one wrong sign subtracts a
# layer.
# [equation: (1.6)]
# [output: separate]
# -->
#
# It is tempting to build an SVD from the two eigendecompositions. That fails, because if $u_k$ is
# an eigenvector then so is $-u_k$, and the two computations choose their signs with no regard for
# each other. One wrong sign subtracts a layer of [(1.4)] that should be added. The cure is to compute
# one side and *derive* the other, for each $\sigma_k > 0$:
#
# <span id="equation-1-6"></span>$$u_k = X v_k / \sigma_k. \tag{1.6}$$
#
# [(1.4)]: <#equation-1-4>

# %%
U_gram = np.linalg.eigh(X @ X.T).eigenvectors[:, ::-1][:, :M]
U_paired = X @ V_scatter / sigma
for name, left_vectors in [("separate", U_gram), ("paired", U_paired)]:
    error = np.linalg.norm(X - left_vectors @ np.diag(sigma) @ V_scatter.T)
    print(f"{name:8} error {error:.4f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("It is tempting to build an SVD from the two eigendecompositions. That fails"):
    assert np.allclose(U_paired * sigma @ V_scatter.T, X)
    assert np.allclose(np.abs(U_gram), np.abs(U_paired)) and not np.allclose(U_gram, U_paired)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("singular-value-from-scatter")

# %% [markdown]
# ### Why not just use the scatter matrix?
#
# <!-- slide: Why not just use the scatter matrix?
# Regress $y$ on two nearly collinear columns. The true coefficients are 1 and 2.
# [code: collinear | collinear = | y =]
# Will $X'X$ and the SVD agree?
# -->
#
# Because squaring loses digits. A computer keeps about 16 of them, and the **condition number**
# $\sigma_1 / \sigma_M$ says how far a calculation with $X$ can magnify an error in the last one. By
# [(1.5)], the condition number of $X'X$ is its square: where $X$ costs nine digits, $X'X$ costs
# eighteen, which is more than we have. SVD routines work on $X$ itself, by rotations and
# reflections, which magnify nothing.
#
# Take a regression of $y$ on two nearly collinear columns, with true coefficients 1 and 2. The
# textbook solution starts from $X'X$. The SVD gives the same solution, on paper, as
# $V \Sigma^{-1} U' y$, which is what `lstsq` computes.
#
# [(1.5)]: <#equation-1-5>

# %%
collinear = np.array([[1, 1], [1e-9, 0], [0, 1e-9]])
y = collinear @ [1, 2]
scatter = collinear.T @ collinear  # 1 + 1e-18 is rounded to 1
from_scatter = np.linalg.pinv(scatter) @ collinear.T @ y
from_svd = np.linalg.lstsq(collinear, y)[0]
scatter_rank = np.linalg.matrix_rank(scatter)
print("from X'X:     rank", scatter_rank, "and", from_scatter.round(4))
print("from the SVD: rank", np.linalg.matrix_rank(collinear), "and", from_svd.round(4))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("It gets both the rank and the coefficients wrong"):
    assert np.allclose(from_svd, [1, 2], atol=1e-5) and np.allclose(from_scatter, [1.5, 1.5])
    assert np.linalg.matrix_rank(scatter) == 1 and np.linalg.matrix_rank(collinear) == 2


# %% [markdown]
# <!-- slide: Squaring loses digits
# [last output]
# The condition number of $X'X$ is the **square** of that of $X$.
#
# Think with the scatter matrix, but compute with the SVD.
# -->
#
# Forming $X'X$ erased the only digits that told the columns apart. It gets both the rank and the
# coefficients wrong, without a warning. Think with the scatter matrix, but compute with the SVD.
#
# ## Truncation
#
# <!-- slide: Truncate: keep the first $K$ layers
# [equation: (1.7)]
# This is a factor model, estimated from $X$ alone.
# [code: def truncate]
# -->
#
# The layers of [(1.4)] come in order of size, which suggests an approximation: keep the first $K$ and
# drop the rest. With $U_K$ and $V_K$ for the first $K$ columns of $U$ and $V$, and $\Sigma_K$ for
# the matching corner of $\Sigma$, the **truncated SVD** is
#
# <span id="equation-1-7"></span>$$X_K = \sum_{k=1}^{K} \sigma_k u_k v_k' = \underbrace{U_K \Sigma_K}_{\hat F} \;
# \underbrace{V_K'}_{\hat B'}. \tag{1.7}$$
#
# It is a factor model, estimated from $X$ alone. To judge it we need the size of an error matrix.
# The **Frobenius norm** $\lVert A \rVert$ is the square root of the sum of the squared entries of
# $A$, so minimising it is least squares. The **spectral norm** $\lVert A \rVert_2$ is the largest
# singular value of $A$: the most that it stretches any vector.
#
# <!-- slide: Eckart-Young: nothing of rank $K$ fits better
# For every matrix $A$ of rank at most $K$,
#
# $$\lVert X - A \rVert^2 \ge \lVert X - X_K \rVert^2 = \sum_{k > K} \sigma_k^2$$
#
# The error is known in advance: it is the singular values that we threw away.
# -->
#
# > **Theorem ([Eckart and Young, 1936]; [Mirsky, 1960]).** For every $N \times M$ matrix $A$ of rank at
# > most $K < M$,
# >
# > <span id="equation-1-8"></span>$$\lVert X - A \rVert^2 \ge \lVert X - X_K \rVert^2 = \sum_{k > K} \sigma_k^2, \tag{1.8}$$
# >
# > and $\lVert X - A \rVert_2 \ge \lVert X - X_K \rVert_2 = \sigma_{K+1}$. If
# > $\sigma_K > \sigma_{K+1}$, then $X_K$ is the only matrix that reaches the bound in [(1.8)].
#
# No choice of $K$ factors and loadings fits better than truncation, and the error is known in
# advance: it is the singular values that we threw away.
#
# <!-- slide: The proof spends a budget
# Project the rows on any $K$ orthonormal directions $Q$:
# [equation]
# Each weight $\lVert Q'v_k \rVert^2$ is at most 1, and they sum to $K$. Spend them on the largest
# $\sigma_k$.
# -->
#
# *Proof of [(1.8)].* The rows of $A$ lie in some $K$-dimensional subspace. Let the columns of the
# $M \times K$ matrix $Q$ be an orthonormal basis for it. The closest point of the subspace to each
# row of $X$ is that row's projection, so $A$ does no better than $XQQ'$. By Pythagoras, and then by
# [(1.5)],
#
# $$\lVert X - XQQ' \rVert^2 = \lVert X \rVert^2 - \lVert XQ \rVert^2
# = \sum_k \sigma_k^2 - \sum_k \sigma_k^2 \, \lVert Q'v_k \rVert^2.$$
#
# Each weight $\lVert Q'v_k \rVert^2$ lies between 0 and 1, and together they sum to
# $\lVert Q'V \rVert^2 = K$. The best use of that budget is a weight of one on each of the $K$
# largest $\sigma_k^2$. The choice $Q = V_K$ does just that, and $X V_K V_K' = X_K$. ∎
#
# <!-- slide: Which fits the table better?
# - The truncated SVD of rank 2
# - The true factors and loadings, which made the table
# -->
#
# Let us set the theorem against some rivals, including the very factors that made the data.
#
# [(1.4)]: <#equation-1-4>
# [Eckart and Young, 1936]: <https://doi.org/10.1007/BF02288367> "The approximation of one matrix by another of lower rank"
# [Mirsky, 1960]: <https://doi.org/10.1093/qmath/11.1.50> "Symmetric gauge functions and unitarily invariant norms"
# [(1.8)]: <#equation-1-8>
# [(1.5)]: <#equation-1-5>


# %%
def truncate(X, K):
    """The best approximation to X of rank K."""
    U, sigma, Vt = np.linalg.svd(X, full_matrices=False)
    return U[:, :K] * sigma[:K] @ Vt[:K]


# %%
bases = [np.linalg.qr(rng.standard_normal((M, K))).Q for _ in range(2000)]
rivals = [np.linalg.norm(X - X @ Q @ Q.T) ** 2 for Q in bases]
errors = {
    "The bound (1.8)": np.sum(sigma[K:] ** 2),
    "The truncated SVD": np.linalg.norm(X - truncate(X, K)) ** 2,
    "The true factors and loadings": np.linalg.norm(X - F @ B.T) ** 2,
    "The best of 2,000 random planes": min(rivals),
}

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    pd.DataFrame(errors.items(), columns=[f"Approximation of rank {K}", "Squared error"]),
    "Truncation meets the bound, and nothing passes it.",
    formats={"Squared error": "{:.2f}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Truncation meets the bound, and nothing passes it"):
    bound, truncated, truth, random_best = errors.values()
    assert np.isclose(bound, truncated) and truncated < random_best
    assert np.isclose(np.linalg.norm(X - truncate(X, K), 2), sigma[K])
with claim("Truncation beats the truth"):
    assert truncated < truth < random_best

# %% [markdown]
# <!-- slide: Truncation beats the truth
# [last table]
# It fits a little of the noise as well. The best fit to a sample is not the best account of what
# made it.
# -->
#
# Truncation beats the truth. It can, because it bends its two factors to fit a little of the noise
# as well. The best fit to a sample is not the best account of what generated it, a distinction that
# will matter more with every chapter.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("truncation-error")

# %% [markdown]
# ### The scree plot
#
# <!-- slide: The scree plot: keep the cliff, leave the rubble
# The $k$th factor lowers the squared error by exactly $\sigma_k^2$.
# [figure]
# -->
#
# By [(1.8)], the $k$th factor lowers the squared error by exactly $\sigma_k^2$. A plot of the
# singular values in order therefore shows what each extra factor buys. It is called a **scree
# plot**, after the rubble at the foot of a cliff: keep the cliff and leave the rubble.
#
# [(1.8)]: <#equation-1-8>

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(6.5, 3))
ranks = np.arange(1, M + 1)
ax.plot(ranks, sigma, "o-", label="The data")
ax.plot(ranks, np.linalg.svdvals(noise), "x--", label="Its noise alone")
ax.set(xlabel="$k$", ylabel="Singular value $\\sigma_k$", xticks=ranks)
ax.legend()
show(
    figure,
    f"Twelve singular values. The first two are {sigma[0]:.0f} and {sigma[1]:.0f}. The other ten "
    f"are at most {sigma[2]:.1f}, and lie along the line of the singular values of the noise.",
    caption=f"Two factors stand above a floor of noise. They hold "
    f"{np.sum(sigma[:K] ** 2) / np.sum(sigma**2):.1%} of the table's sum of squares.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Two factors stand above a floor of noise"):
    assert K == 2 and sigma[1] > 2 * np.linalg.norm(noise, 2)

# %% [markdown]
# ### A picture of rank
#
# <!-- slide: At what rank do you first see a face?
# [figure]
# -->
#
# <!-- slide: A large share explained can mean very little
# [result]
# -->
#
# A grey photograph is a matrix too, with one brightness for each pixel. A version of rank $K$ takes
# $K(N + M)$ numbers to store in place of $NM$. Move the slider, and watch for the rank at which you
# first recognise a face. (The portrait, a US Navy photograph of the computing pioneer Grace Hopper,
# comes with Matplotlib.)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from matplotlib.cbook import get_sample_data

photograph = plt.imread(get_sample_data("grace_hopper.jpg", asfileobj=False)).mean(axis=2)[::2, ::2]
spectrum = np.linalg.svdvals(photograph)


def draw_rank(rank):
    kept = np.sum(spectrum[:rank] ** 2) / np.sum(spectrum**2)
    stored = rank * sum(photograph.shape) / photograph.size
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3.2), width_ratios=[1, 1.4])
    left.imshow(truncate(photograph, rank), cmap="gray", vmin=0, vmax=255)
    left.set_title(f"{stored:.0%} of the storage")
    left.axis("off")
    k = np.arange(1, len(spectrum) + 1)
    right.loglog(k, spectrum, ":", color="0.4", label="dropped")
    right.loglog(k[:rank], spectrum[:rank], "o", markersize=4, label="kept")
    right.set(xlabel="$k$", ylabel="$\\sigma_k$", title=f"{kept:.1%} of the sum of squares")
    right.legend(loc="lower left")
    return figure, (
        f"A portrait at rank {rank}, beside its steadily falling singular values. It keeps "
        f"{kept:.1%} of the sum of squares in {stored:.0%} of the storage."
    )


explore(
    draw_rank,
    [1, 2, 3, 5, 10, 20, 40, 80],
    "Rank",
    "The first layers paint light and shade, and later ones add edges. These singular values have "
    "no cliff, so no rank is the true one: the choice depends on the use.",
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
say(
    f"Rank one already holds {spectrum[0] ** 2 / np.sum(spectrum**2):.0%} of the sum of squares, "
    "and shows no face at all. No pixel is negative, so the first layer is spent on little more "
    "than the average brightness. A large share explained need not mean that anything of interest "
    "has been found, and the next chapter begins by subtracting the mean."
)

# %% [markdown]
# ## Takeaways
#
# <!-- slide: Takeaways
# - A latent-variable model says $X \approx FB'$, with neither part observed.
# - The SVD is a sum of rank-one layers, in order of size.
# - The first $K$ layers are the best approximation of rank $K$.
# - Next: are the fitted factors the true ones?
# -->
#
# - A latent-variable model says $X \approx FB'$, with neither $F$ nor $B$ observed. If each row of
#   $F$ is a label, least squares is k-means. If $F$ is free, it is the SVD.
# - The SVD writes any matrix as a sum of rank-one layers in order of size. The rank counts the
#   layers, and is the number of factors that an exact description needs.
# - The singular values are the square roots of the eigenvalues of $X'X$ and $XX'$. Compute them
#   from $X$, since forming either product squares the condition number.
# - The first $K$ layers are the best approximation of rank $K$, and the squared error is the sum of
#   the dropped $\sigma_k^2$.
# - So far this is algebra: we have fitted a table. [Chapter 2](02_principal_components.ipynb) makes
#   it statistics, and asks whether the fitted factors are the true ones.
#
# ## Exercises
#
# ### Exercise 1.1: k-means as a matrix product
#
# Write the three-type fit to `firms` as $FB'$, and check that its squared error is the one that
# scikit-learn reports. Then fit three types to the analyst's table `X`, and compare the error with
# that of `truncate(X, 3)`. Could k-means ever win?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `fits[3].labels_` holds each firm's type, and `np.eye(3)[labels]` turns labels into rows with a
# single one. The centres are the *columns* of $B$.
#
# </details>

# %% tags=["answer"]
F_types = ...  # 150 × 3, for the three-type fit to `firms`
B_types = ...  # 2 × 3
kmeans_error = ...  # the squared error of three types on the table X


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("1.1", "F_types", "B_types", "kmeans_error")
def expected():
    labels, centres = fits[3].labels_, fits[3].cluster_centers_
    same_type = labels[:, None] == labels
    yield Answer(
        same_type,
        {"These are labels. Give each type a column of zeros and ones.": labels @ labels},
        probe=lambda F: F @ F.T,
    )
    yield Answer(
        np.sort(centres.T),
        {"The centres are the columns of $B$, and not its rows.": np.sort(centres)},
        probe=np.sort,
    )
    error = KMeans(3, n_init=50, random_state=1).fit(X).inertia_
    yield Answer(error, {"This is the norm of the errors. Square it.": error**0.5}, rtol=0.15)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 1.1
F_types, B_types = np.eye(3)[fits[3].labels_], fits[3].cluster_centers_.T
by_product = np.linalg.norm(firms - F_types @ B_types.T) ** 2
kmeans_error = KMeans(3, n_init=10, random_state=0).fit(X).inertia_
print(f"firms: {by_product:.2f}, reported {fits[3].inertia_:.2f}")
print(f"table: k-means {kmeans_error:.2f}, SVD {np.sum(sigma[3:] ** 2):.2f}")
with claim("It never can"):
    assert np.isclose(by_product, squared_error[3]) and kmeans_error > np.sum(sigma[3:] ** 2)

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 1.1</b>: what it shows</summary>
#
# It never can. The k-means fit is a matrix of rank at most 3, so [(1.8)] bounds its error from below.
# What k-means offers in return is a description in words: "this firm is of the second type".
#
# </details>
#
# [(1.8)]: <#equation-1-8>

# %% [markdown]
# ### Exercise 1.2: truncation removes noise
#
# We know the signal $FB'$ behind `X`. For each rank from 1 to 12, find the squared distance from
# the truncated SVD to the *data*, and to the *signal*. Which rank is best by each measure?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The signal is `F @ B.T`. A squared distance is `np.linalg.norm(difference) ** 2`.
#
# </details>

# %% tags=["answer"]
to_data = ...  # 12 squared distances, for ranks 1 to 12
to_signal = ...  # likewise


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("1.2", "to_data", "to_signal")
def expected():
    fitted = np.cumsum(sigma[:, None, None] * U.T[:, :, None] * Vt[:, None], axis=0)
    for target in X, F @ B.T:
        right = np.sum((fitted - target) ** 2, axis=(1, 2))
        mistakes = {
            "These are distances. Square them.": np.sqrt(right),
            "These are means. Sum the squared errors.": right / X.size,
            "Your ranks run from 0 to 11.": [np.sum(target**2), *right[:-1]],
        }
        yield Answer(right, mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 1.2
ranks = np.arange(1, M + 1)
to_data = [np.linalg.norm(truncate(X, k) - X) ** 2 for k in ranks]
to_signal = [np.linalg.norm(truncate(X, k) - F @ B.T) ** 2 for k in ranks]
print(f"closest to the data:   rank {ranks[np.argmin(to_data)]}")
print(f"closest to the signal: rank {ranks[np.argmin(to_signal)]}")
print(f"to the signal: {to_signal[1]:.1f} at rank 2, {to_signal[-1]:.1f} at 12")
with claim("The distance to the signal is least at the true rank"):
    assert np.argmin(to_data) == M - 1 and np.argmin(to_signal) == K - 1
    assert (np.diff(to_signal[K - 1 :]) > 0).all()


# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 1.2</b>: what it shows</summary>
#
# The distance to the data falls all the way to zero. The distance to the signal is least at the
# true rank, and each later layer puts noise back. At rank 2 the approximation is closer to the
# signal than the data itself, which is rank 12: throwing information away has improved the
# estimate.
#
# </details>

# %% [markdown]
# ### Exercise 1.3: the factors are not unique
#
# Let $H$ be any invertible $K \times K$ matrix. Find loadings that, with the factors $FH$, give
# exactly the same product $FB'$. Check your answer numerically. What can the data tell us about
# $F$?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Put $H H^{-1}$ between $F$ and $B'$. Mind the transpose: the second matrix in the product is $B'$,
# and not $B$.
#
# </details>


# %% tags=["answer"]
def loadings_for(H):
    """The M × K loadings that go with the factors F @ H."""
    return ...


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("1.3", "loadings_for")
def expected():
    H = np.eye(K) + np.tri(K)
    mistakes = {
        "That is $BH^{-1}$. The inverse must be transposed too.": B @ np.linalg.inv(H),
        "That undoes $H$ only if $H$ is orthogonal. Use its inverse.": B @ H,
    }
    yield Answer(np.linalg.solve(H, B.T).T, mistakes, probe=lambda loadings: loadings(H))


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 1.3
def loadings_for(H):
    return B @ np.linalg.inv(H).T


H = rng.standard_normal((K, K))
print("same product:", np.allclose(F @ H @ loadings_for(H).T, F @ B.T))

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 1.3</b>: what it shows</summary>
#
# Since $FB' = (FH)(H^{-1}B')$, the loadings are $B (H^{-1})'$. The data can reveal the *space* that
# the columns of $F$ span, but not which basis of it is "profitability" and "leverage". The SVD
# picks one basis by convention: perpendicular vectors, in order of size. The literature calls any
# such $H$ a **rotation**, and we shall meet it in every model.
#
# </details>

# %% [markdown]
# ### Exercise 1.4: the SVD by alternating regressions
#
# If we knew $B$, we could find $F$ by regression, and the other way round. Start from random
# loadings on $K$ factors, alternate the two regressions 200 times, and compare the fit with
# `truncate(X, K)`.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `np.linalg.lstsq(A, Y)[0]` regresses every column of `Y` on `A`. To get $F$, regress the columns
# of $X'$ on $B$; to get $B$, regress the columns of $X$ on $F$.
#
# </details>

# %% tags=["answer"]
F_hat = ...  # N × K
B_hat = ...  # M × K


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("1.4", "F_hat", "B_hat")
def expected():
    truth = "These made the data. Least squares finds others, from `X` alone."
    yield Answer(U[:, :K], {truth: F}, up_to="rotation", within=1e-3)
    yield Answer(Vt[:K].T, {truth: B}, up_to="rotation", within=1e-3)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 1.4
B_hat = rng.standard_normal((M, K))
for _ in range(200):
    F_hat = np.linalg.lstsq(B_hat, X.T)[0].T  # each firm on the loadings
    B_hat = np.linalg.lstsq(F_hat, X)[0].T  # each feature on the factors
print("equals the truncated SVD:", np.allclose(F_hat @ B_hat.T, truncate(X, K)))
with claim("The product converges to $X_K$"):
    assert np.allclose(F_hat @ B_hat.T, truncate(X, K))

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 1.4</b>: what it shows</summary>
#
# The product converges to $X_K$, although $\hat F$ and $\hat B$ are a rotation of those in [(1.7)].
# **Alternating least squares** is k-means with the labels set free. It still works when entries are
# missing or the loadings are restricted, where the SVD does not, and
# [chapter 7](07_instrumented_pca.ipynb) relies on it.
#
# </details>
#
# [(1.7)]: <#equation-1-7>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(1)
