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
# # PCA in real markets
#
# <!-- slide: Today
# - Bonds: level, slope and curvature, after two traps
# - Stocks: principal components are portfolios
# - How many factors there are, by three rules
# - Whether loadings stay put
# -->
#
# **Objectives.** After this chapter you can
#
# - read level, slope and curvature from yields, and say why PCA is run on their changes;
# - interpret a principal component of returns as a portfolio, and compare it with named factors;
# - choose the number of factors by three rules, and explain why they disagree;
# - check that components are stable, and not the work of bad data.
#
# **Prerequisites.** [Chapter 2](02_principal_components.ipynb). No finance is assumed.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA

import lib
from lib import Answer, check, claim, quiz, review, show, table

# %% tags=["parameters"]
# Settings to play with: change one, and run all the cells again.
first_year = "1949"  # where the stock returns start; try "1990"
noise_series = 250  # series of pure noise, each of 1,000 dates; try 800
window = 36  # months behind each rolling beta; try 12

# %% [markdown]
# ## How many risks does a bond desk run?
#
# <!-- slide: A desk holds ten maturities. How many risks does it run?
# [figure]
# -->
#
# A **yield** is the annual interest rate that a bond offers at today's price, and the **yield
# curve** plots it against the years to maturity. A desk that holds US Treasury bonds of ten
# maturities is exposed to ten yields. Must it offset, or *hedge*, ten risks, or do a few factors
# move them all?
#
# The model is the same as before, but an observation is now a *date*. The data matrix has a row for
# each of $T$ months and a column for each maturity, so factors are time series, and loadings say
# how each maturity responds to them.

# %%
yields = 100 * lib.treasury_yields()  # in per cent
print(f"{len(yields)} months, {yields.index[0]:%B %Y} to {yields.index[-1]:%B %Y}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
MATURITY_LABELS = ["3m", "6m", "1y", "2y", "3y", "5y", "7y", "10y", "20y", "30y"]
maturities = np.array([int(name.split("_")[0]) / 12 for name in yields.columns])  # in years
curves = yields.loc[["1981-01-01", "1993-01-01", "2007-01-01", "2013-01-01"]]
figure, ax = plt.subplots(figsize=(7, 3.2))
for (month, rates), marker in zip(curves.iterrows(), "os^D", strict=True):
    ax.semilogx(maturities, rates, marker=marker)
    ax.text(33, rates.iloc[-1], month.year, va="center")
ax.set_xticks(maturities, MATURITY_LABELS)
ax.set(xlabel="Maturity", ylabel="Yield, per cent", xlim=(0.22, 48), ylim=(0, 16))
ax.minorticks_off()
show(
    figure,
    "Four smooth yield curves. That of 1981 falls from about 15% to 12%. That of 2007 is flat at "
    "about 5%. Those of 1993 and 2013 rise, from about 3% and from nearly zero.",
    caption="The yield curve in January of four years. Each is ten numbers, yet a word or two "
    "describes it: high or low, rising or falling.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The yield curve in January of four years"):
    assert np.allclose(curves.iloc[:, [0, -1]], [[15, 12], [3, 7], [5, 5], [0, 3]], atol=0.5)

# %% [markdown]
# ### Look before you trust
#
# <!-- slide: Can we trust this?
# A hurried analyst runs PCA on the file of yields as it comes.
# [code: hurried = | hurried = ]
# [output: the first component explains]
# -->
#
# Let us do what a hurried analyst would, and run PCA on the file as it comes.

# %%
hurried = PCA().fit(yields)
first_score = pd.Series(hurried.transform(yields)[:, 0], index=yields.index)
print(f"the first component explains {hurried.explained_variance_ratio_[0]:.0%}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3))
left.bar(MATURITY_LABELS, hurried.components_[0])
left.set(title="First direction", xlabel="Maturity", ylabel="Loading")
left.tick_params(axis="x", labelsize=8.5)
left.grid(False, axis="x")
right.plot(first_score)
right.set(title="First score", ylabel="Percentage points")
show(
    figure,
    "Left: the first direction has a loading of one on the three-month yield and nothing on the "
    "other nine. Right: its score is flat for 65 years, then leaps above 200 at the very end.",
    caption="The direction says which column is wrong, and the score says when.",
)

# %% [markdown]
# <!-- slide: No: it moves one yield, in one year
# A common factor should move many yields on many dates.
# [last figure]
# -->
#
# The share looks splendid, and the component is nonsense. A *common* factor should move many yields
# on many dates, and this one moves one yield in one year. Follow it to the source.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("this one moves one yield in one year"):
    assert hurried.components_[0, 0] > 0.999 and hurried.explained_variance_ratio_[0] > 0.85
    assert first_score.max() > 200

# %%
suspects = first_score.index[first_score > 50]
print(f"{len(suspects)} months, all in {suspects.year.unique().item()}")
print(yields.loc["2018-11":"2019-02", ["3_month", "6_month"]].rename_axis(None))

# %% [markdown]
# <!-- slide: Twelve bad numbers captured the component
# [last output]
# Least squares weighs an error by its square. That makes PCA fragile, and a good detector of
# errors.
# -->
#
# The three-month yield was not 241%. For one year, that column was recorded in per cent while the
# rest of the file is in fractions. Least squares weighs an error by its square, so 12 bad numbers
# in 8,010 were enough to capture the first component. That makes PCA fragile, and also a good
# detector of errors. Here the cause is plain, so we can repair it.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("12 bad numbers in 8,010 were enough to capture the first component"):
    assert list(suspects) == list(yields.loc["2019"].index)
    assert yields.size == 8010 and yields.loc["2019-01", "3_month"].item() == 241

# %%
yields.loc["2019", "3_month"] /= 100

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("one-column-component")


# %% [markdown]
# ### Changes, not levels
#
# <!-- slide: What will PCA find in pure noise?
# Yields wander slowly, much like random walks.
#
# Give PCA ten random walks that are **independent** by construction. What share of the variance
# will its first component explain?
# -->
#
# Yields wander slowly, much like random walks, and that sets a second trap. Any two wandering
# series tend to look related, since each spends decades above or below its own average. To see how
# much PCA can make of nothing, give it ten random walks that are *independent* by construction.


# %%
def first_share(data):
    return PCA(n_components=1).fit(data).explained_variance_ratio_[0]


rng = np.random.default_rng(3)
steps = rng.standard_normal((100, *yields.shape))  # 100 imaginary histories
changes = yields.diff().dropna()
shares = {
    "Independent random walks": [
        np.mean([first_share(history.cumsum(axis=0)) for history in steps]),
        np.mean([first_share(history) for history in steps]),
    ],
    "Treasury yields": [first_share(yields), first_share(changes)],
}

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    pd.DataFrame(shares, index=["Levels", "Changes"]).T,
    "The share of variance that the first of ten components explains.",
    formats={"Levels": "{:.0%}", "Changes": "{:.0%}"},
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("that does not exist explains over half the variance"):
    assert shares["Independent random walks"][0] > 0.5
with claim(
    "the impostor falls to little more than its fair tenth, while the Treasury factor survives"
):
    assert shares["Independent random walks"][1] < 0.13 and shares["Treasury yields"][1] > 0.8

# %% [markdown]
# <!-- slide: Use changes, not levels
# The first component's share of the variance:
# [last table]
# In levels, a factor that does not exist explains over half. In changes, only the real one
# survives.
# -->
#
# In levels, a "factor" that does not exist explains over half the variance. [Onatski and Wang (2021)]
# show that this does not go away in large samples. In changes, the impostor falls to little more
# than its fair tenth, while the Treasury factor survives. Changes are also what the desk cares
# about, since a bond's gain or loss comes from the *change* in its yield.
#
# ### Level, slope and curvature
#
# <!-- slide: The curve shifts, tilts and bends
# [figure]
# The desk runs about three risks, not ten: **level**, **slope** and **curvature**.
# -->
#
# We fit the monthly changes, and choose each sign to give the component its usual name: a positive
# score raises the ten-year yield for the first two, and the three-year yield for the third.
#
# [Onatski and Wang (2021)]: <https://doi.org/10.3982/ECTA16703> "Spurious factor analysis"

# %%
curve = PCA(n_components=3).fit(changes)
anchors = changes.columns.get_indexer(["120_month", "120_month", "36_month"])
shapes = curve.components_ * np.sign(curve.components_[[0, 1, 2], anchors])[:, None]
print("variance ratios:", curve.explained_variance_ratio_.round(3))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, axes = plt.subplots(1, 3, figsize=(7.5, 2.9), sharey=True)
for k, (ax, name) in enumerate(zip(axes, ["Level", "Slope", "Curvature"], strict=True)):
    ax.axhline(0, color="0.4", linewidth=1)
    ax.semilogx(maturities, shapes[k], "o-", color=f"C{k}")
    ax.set_xticks([0.25, 1, 3, 10, 30], ["3m", "1y", "3y", "10y", "30y"])
    ax.set(title=f"{name}: {curve.explained_variance_ratio_[k]:.1%}", xlabel="Maturity")
    ax.minorticks_off()
axes[0].set_ylabel("Loading")
show(
    figure,
    "Loadings against maturity for three components. The first is positive everywhere. The second "
    "rises from negative at short maturities to positive at long ones. The third is a hump, "
    "positive in the middle and negative at both ends.",
    caption="The yield curve shifts, tilts and bends. Together these make "
    f"{curve.explained_variance_ratio_.sum():.0%} of the variance of its monthly changes.",
    name="yield_curve_factors",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The yield curve shifts, tilts and bends"):
    assert [np.count_nonzero(np.diff(np.sign(shape))) for shape in shapes] == [0, 1, 2]
    assert shapes[0, 0] > 0 > shapes[1, 0] and shapes[2, 0] < 0
    assert curve.explained_variance_ratio_.sum() > 0.98

# %% [markdown]
# PCA was never told that the columns have an order, yet its directions are smooth curves. The
# **level** moves all yields the same way, the **slope** moves short and long yields in opposite
# ways, and the **curvature** moves the middle against both ends. This is the finding of [Litterman
# and Scheinkman (1991)], and the answer for the desk: it runs about three risks, not ten.
#
# [Litterman and Scheinkman (1991)]: <https://doi.org/10.3905/jfi.1991.692347> "Common factors affecting bond returns"

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("name-the-yield-move")

# %% [markdown]
# ## Eigenportfolios
#
# <!-- slide: Stocks: the same model, with assets as features
# [equation: (3.1)]
# - $r_t$: the month's excess returns on 30 portfolios of US stocks
# - Row $i$ of $B$: the **betas** of asset $i$
# [output]
# -->
#
# Stocks are a harder test. We take Kenneth French's monthly returns on $N = 30$ portfolios of US
# stocks: twelve industries, nine sorted by size and value, and nine by size and past return. A
# **return** is the gain on each dollar invested, and an **excess return** is what is left after
# subtracting the interest on a safe bill. Write $r_t$ for the $N$ excess returns of month $t$, and
# stack the months as the rows of the $T \times N$ matrix $R$. The assets are now the columns, so
# $B$ is $N \times K$, and its row $\beta_i'$ holds the loadings, or **betas**, of asset $i$:
#
# <span id="equation-3-1"></span>$$r_t = B f_t + \varepsilon_t. \tag{3.1}$$
#
# Finance calls the factors' part of a return **systematic**, and the noise **idiosyncratic**.

# %%
french = 100 * lib.french_portfolios().loc[first_year:]  # in per cent
named = french[["MktRF", "SMB", "HML", "Mom"]]
R = french.drop(columns=[*named, "RF"]).sub(french["RF"], axis=0)
T, N = R.shape
stocks = PCA().fit(R)
print(f"{T} months of {N} portfolios")
print("variance ratios:", stocks.explained_variance_ratio_[:4].round(3))

# %% [markdown]
# <!-- slide: A score is the return on a portfolio
# $$v_k' r_t = \sum_i v_{ik} \, r_{i,t}$$
#
# Buy the assets with positive weights and short the others. These **eigenportfolios** can be
# traded, and are uncorrelated with one another.
# -->
#
# With returns, a score has a meaning that it had nowhere else. Up to its mean, the score
# $v_k' r_t$ is a weighted sum of excess returns, so it is itself the excess return on a portfolio.
# That portfolio is **long** the assets with positive entries in $v_k$, which it buys, and **short**
# the others, which it borrows and sells. These are the **eigenportfolios**: factors that can be
# bought, and are uncorrelated with one another.
#
# <!-- slide: Does PCA find the economists' factors?
# - **Market**: all stocks, by value
# - **Size**: small firms less large ones
# - **Value**: cheap firms less dear ones
# - **Momentum**: last year's winners less its losers
# -->
#
# Economists have built factor portfolios from ideas instead. The **market** holds all stocks in
# proportion to their value. **Size** buys small firms and sells large ones, and **value** buys
# firms that are cheap relative to their book equity and sells dear ones ([Fama and French, 1993]).
# **Momentum** buys the past year's winners and sells its losers. Does PCA, knowing none of this,
# find the same factors?
#
# [Fama and French, 1993]: <https://doi.org/10.1016/0304-405X%2893%2990023-5> "Common risk factors in the returns on stocks and bonds"

# %%
eigenportfolios = R.to_numpy() @ stocks.components_.T
correlations = np.corrcoef(eigenportfolios[:, :4].T, named.T)[:4, 4:]
# With uncorrelated regressors, R² is the sum of the squared correlations.
spanned = np.cumsum(correlations**2, axis=0)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
FACTOR_NAMES = ["Market", "Size", "Value", "Momentum"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.7))
left.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
for (row, column), value in np.ndenumerate(correlations):
    ink = "white" if abs(value) > 0.6 else "black"
    left.text(column, row, f"{value:.2f}".replace("-", "−"), ha="center", va="center", color=ink)
left.set_xticks(range(4), FACTOR_NAMES)
left.set_yticks(range(4), range(1, 5))
left.set(ylabel="Eigenportfolio", title="Correlation with named factors")
for column, (name, marker) in enumerate(zip(FACTOR_NAMES, "os^D", strict=True)):
    right.plot(range(1, 5), spanned[:, column], marker=marker, label=name)
right.set(xticks=range(1, 5), xlabel="Eigenportfolios used", ylabel="$R^2$", ylim=(0, 1.03))
right.set_title("Share of each factor explained")
figure.legend(loc="outside lower right", ncols=4, columnspacing=1, handlelength=1.2)
show(
    figure,
    f"Left: the first eigenportfolio has correlation {correlations[0, 0]:.2f} with the market and "
    f"the second {correlations[1, 1]:.2f} with size. The third and fourth are each correlated with "
    f"both value and momentum. Right: four eigenportfolios explain {spanned[-1].min():.0%} or more "
    "of each named factor.",
    caption="PCA finds the market, then size. Value and momentum arrive mixed, but the first four "
    "eigenportfolios span most of all four factors.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("PCA finds the market, then size"):
    assert correlations[0, 0] > 0.95 and correlations[1, 1] > 0.75
    assert np.allclose(np.corrcoef(eigenportfolios.T), np.eye(N))
with claim(
    "Value and momentum arrive mixed, but the first four eigenportfolios span most of all four"
):
    assert (np.abs(correlations[2:, 2:]) > 0.3).all() and spanned[-1].min() > 0.7
with claim("The first eigenportfolio is long all 30 assets"):
    assert N == 30 and (stocks.components_[0] > 0).all()

# %% [markdown]
# <!-- slide: The market, then size, then two blends
# [last figure]
# But eighteen of the assets were sorted on these traits: PCA found what was put in.
# -->
#
# The first eigenportfolio is long all 30 assets, and is the market in all but name. The third and
# fourth blend value with momentum, which is the
# [mixing](02_principal_components.ipynb#Components-may-mix-factors) that we met in simulation.
#
# Do not be too impressed. Eighteen of these portfolios were *built* by sorting on size, value and
# past return, so PCA has found what was put in. The choice of assets is part of the model.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("eigenportfolio-facts")


# %% [markdown]
# ## How many factors?
#
# <!-- slide: Pure noise has large eigenvalues too
# [equation: (3.2)]
# [figure]
# -->
#
# We kept four because we had four names. To let the data choose, we need to know what *no* factors
# would look like. If $N$ series are independent with variance $s^2$, every population eigenvalue is
# $s^2$. But the sample eigenvalues spread out, because PCA searches all directions and finds some
# that varied more by luck. [Marchenko and Pastur (1967)] showed that when $N$ and $T$ are large, with
# $N \le T$, they fill the interval between
#
# <span id="equation-3-2"></span>$$\lambda_{\pm} = s^2 \left(1 \pm \sqrt{N / T}\right)^2, \tag{3.2}$$
#
# with the density
#
# $$\frac{T}{N} \, \frac{\sqrt{(\lambda_+ - \lambda)(\lambda - \lambda_-)}}{2 \pi s^2 \lambda}.$$
#
# [Marchenko and Pastur (1967)]: <https://doi.org/10.1070/SM1967v001n04ABEH001994> "Distribution of eigenvalues for some sets of random matrices"


# %%
def noise_edge(series, dates):
    """The largest eigenvalue that pure noise of unit variance should produce."""
    return (1 + np.sqrt(series / dates)) ** 2


pure_noise = rng.standard_normal((1000, noise_series))
noise_eigenvalues = PCA().fit(pure_noise).explained_variance_

# %% jupyter={"source_hidden": true} tags=["hide-input"]
low, high = (1 - np.sqrt(noise_series / 1000)) ** 2, noise_edge(noise_series, 1000)
grid = np.linspace(low, high, 300)
figure, ax = plt.subplots(figsize=(7, 3))
ax.hist(noise_eigenvalues, np.linspace(low, high, 17), density=True, color="C5", rwidth=0.94)
density = np.sqrt((high - grid) * (grid - low)) / (2 * np.pi * grid * noise_series / 1000)
ax.plot(grid, density, color="C6")
ax.axvline(1, color="C1", linestyle="--")
ax.text(1.03, 0.85, "every true eigenvalue")
ax.annotate(
    "the edge $\\lambda_+$", (high, 0.02), (high - 0.1, 0.4), arrowprops=dict(arrowstyle="->")
)
ax.set(xlabel="Sample eigenvalue", ylabel="Density", xlim=(0, high + 0.35))
show(
    figure,
    "A histogram of 250 sample eigenvalues spreads from 0.25 to 2.25, although every true "
    "eigenvalue is one. The Marchenko-Pastur curve follows the histogram closely.",
    caption="Pure noise, with 250 series and 1,000 dates. Its best component has more than twice "
    "the variance of any one series. Only an eigenvalue beyond the edge is evidence of a factor.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Pure noise, with 250 series and 1,000 dates"):
    assert (low, high) == (0.25, 2.25)
    assert np.allclose(noise_eigenvalues[[-1, 0]], [low, high], atol=0.08)

# %% [markdown]
# <!-- slide: Three rules for the number of factors
# 1. **Scree plot**: find the foot of the cliff.
# 2. **Marchenko-Pastur edge**: count the eigenvalues that noise could not make.
# 3. **Eigenvalue ratio**: take the steepest step, $\lambda_k / \lambda_{k+1}$.
# -->
#
# That gives three rules, which we apply to the correlation matrix, so that each series has variance
# one.
#
# 1. **The scree plot.** Look for the foot of the cliff.
# 2. **The Marchenko-Pastur edge.** Count the eigenvalues above $\lambda_+$. The *strict* edge takes
#    $s^2 = 1$, and so treats all variance as noise, even when the market takes most of it. The
#    *lenient* edge of [Laloux, Cizeau, Bouchaud and Potters (1999)] uses what the first factor
#    leaves: $s^2 = 1 - \lambda_1 / N$.
# 3. **The eigenvalue ratio.** Choose the $k$ that maximises $\lambda_k / \lambda_{k+1}$, the
#    steepest step of the cliff ([Ahn and Horenstein, 2013]).
#
# [Laloux, Cizeau, Bouchaud and Potters (1999)]: <https://doi.org/10.1103/PhysRevLett.83.1467> "Noise dressing of financial correlation matrices"
# [Ahn and Horenstein, 2013]: <https://doi.org/10.3982/ECTA8968> "Eigenvalue ratio test for the number of factors"

# %%
eigenvalues = np.linalg.eigvalsh(R.corr())[::-1]
strict_edge = noise_edge(N, T)
lenient_edge = (1 - eigenvalues[0] / N) * strict_edge
ratios = eigenvalues[:10] / eigenvalues[1:11]
counts = [
    np.sum(eigenvalues > strict_edge),
    np.sum(eigenvalues > lenient_edge),
    ratios.argmax() + 1,
]
print("strict edge: {}   lenient edge: {}   eigenvalue ratio: {}".format(*counts))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.3), width_ratios=[1.5, 1])
left.semilogy(range(1, N + 1), eigenvalues, "o", markersize=4)
for edge, name, style in [(strict_edge, "strict", "--"), (lenient_edge, "lenient", ":")]:
    left.axhline(edge, color="C1", linestyle=style)
    left.text(N, 1.2 * edge, f"{name} edge: {np.sum(eigenvalues > edge)} above", ha="right")
left.set_yticks([0.03, 0.1, 0.3, 1, 3, 10, 30], ["0.03", "0.1", "0.3", "1", "3", "10", "30"])
left.set(xlabel="$k$", ylabel="$\\lambda_k$, log scale", title="Scree plot")
right.bar(range(1, 11), ratios)
right.set(xlabel="$k$", ylabel="$\\lambda_k / \\lambda_{k+1}$", title="Eigenvalue ratio")
right.set_xticks(range(1, 11))
right.grid(False, axis="x")
show(
    figure,
    f"Left: the first eigenvalue is {eigenvalues[0]:.0f}, and the rest decline smoothly from "
    f"{eigenvalues[1]:.1f}. Of them, {counts[0]} lie above the strict edge and {counts[1]} above "
    f"the lenient one. Right: the first ratio is {ratios[0]:.0f}, and all the others are under 2.",
    caption="One factor is beyond dispute. After it comes a slope, not a floor, and each rule cuts "
    "the slope at a different place.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("One, two or seven"):
    assert counts == [2, 7, 1] and ratios[1:].max() < 2

# %% [markdown]
# <!-- slide: The rules disagree
# [last output]
# [last figure]
# Returns have one strong factor and a tail of weaker ones.
# -->
#
# One, two or seven: the rules disagree because they ask different questions. The ratio looks for
# *dominant* factors. The edge looks for anything that independent noise of equal variance could not
# produce, and real residuals, which differ in size and share stocks, are not such noise. Returns
# have one strong factor and a tail of weaker ones. When the model has a job to do, the better
# course is to choose $K$ by how well it does that job on dates that it has not seen.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("noise-edge")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("gives each asset one set of betas for 68 years"):
    assert T == 819


# %% [markdown]
# ## How stable are the loadings?
#
# <!-- slide: Would the two halves of the sample agree?
# Fit each half, and measure the largest **principal angle** between their spaces of $K$ directions.
#
# Even unchanged loadings would differ by chance, so also split the months at random.
# -->
#
# Equation [(3.1)] gives each asset one set of betas for 68 years. To test that, fit the first and the
# second half of the sample separately, and measure how far the directions turn.
#
# Comparing $v_k$ with $v_k$ would be unfair, since signs flip and components mix. We should compare
# *spaces*. If the orthonormal columns of $W_1$ and $W_2$ span two $K$-dimensional spaces, the
# singular values of $W_1' W_2$ are the cosines of their **principal angles**. The smallest angle is
# between the closest pair of directions, one from each space, and the next is between the closest
# pair perpendicular to those. If even the largest is zero, the spaces are the same, whatever their
# axes.
#
# Two samples would differ by chance even if nothing had changed. So as a yardstick we also split
# the months into halves *at random*, which keeps the sampling error and removes the passage of
# time.
#
# [(3.1)]: <#equation-3-1>


# %%
def largest_angles(returns):
    """Degrees between the halves' spaces of the first K directions, for K = 1 to 5."""
    halves = np.array_split(returns, 2)
    early, late = (PCA(5).fit(half).components_.T for half in halves)
    angles = [subspace_angles(early[:, :K], late[:, :K]).max() for K in range(1, 6)]
    return np.degrees(angles)


over_time = largest_angles(R.to_numpy())
reordered = (rng.permutation(R.to_numpy()) for _ in range(200))
by_chance = np.array([largest_angles(returns) for returns in reordered])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
lower, middle, upper = np.percentile(by_chance, [5, 50, 95], axis=0)
figure, ax = plt.subplots(figsize=(7, 3.2))
ax.errorbar(
    np.arange(1, 6) - 0.06,
    middle,
    [middle - lower, upper - middle],
    fmt="o",
    capsize=4,
    label="Random halves: median and 90% range",
)
ax.plot(np.arange(1, 6) + 0.06, over_time, "D", markersize=7, label="Early half against late half")
ax.set(xlabel="Number of directions $K$", ylabel="Largest angle, degrees")
ax.set(xticks=range(1, 6), ylim=(0, 90))
ax.legend(loc="upper left")
show(
    figure,
    f"For one direction, the early and late halves differ by {over_time[0]:.0f} degrees, where "
    f"random halves differ by about {middle[0]:.0f}. For two to five directions they differ by "
    f"{over_time[1:].min():.0f} to {over_time[1:].max():.0f} degrees, and random halves by "
    f"{middle[1:].min():.0f} to {middle[1:].max():.0f}.",
    caption="The first direction is estimated precisely and the others loosely. At every $K$, time "
    "turns the space further than a typical random split does.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("The first direction is estimated precisely and the others loosely"):
    assert middle[0] < 5 and (middle[1:] > 15).all() and over_time[0] < 10
with claim("time turns the space further than a typical random split does"):
    assert (over_time > middle).all()
with claim("Even the first direction has moved by more than any of the 200 random splits moved it"):
    assert over_time[0] > by_chance[:, 0].max()

# %% [markdown]
# <!-- slide: Time turns the space further than a typical random split
# [last figure]
# -->
#
# There are two lessons here. The first is about chance. A direction is well estimated when its
# eigenvalue stands far from its neighbours, as the market's does. Where eigenvalues are close, a
# little noise is enough to trade one direction for another.
#
# <!-- slide: Betas move
# [figure]
# Part II makes each beta a function of what we know about the firm today.
# -->
#
# The second is about time. Even the first direction has moved by more than any of the 200 random
# splits moved it, so either the loadings or the factors' variances have changed. We can see
# loadings change directly in portfolios whose contents turn over. Here are the *market betas* of
# large past winners and losers: the slopes from regressing each on the market, over a rolling three
# years.

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("over a rolling three years"):
    assert window == 36

# %%
market = named["MktRF"]
covariances = R[["S5M5", "S5M1"]].rolling(window).cov(market)  # winners, losers
betas = covariances.div(market.rolling(window).var(), axis=0).dropna()

# %% jupyter={"source_hidden": true} tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.2, 3))
ax.plot(betas["S5M5"], label="Large winners", linewidth=1.5)
ax.plot(betas["S5M1"], "--", label="Large losers", linewidth=1.3)
ax.set(ylabel="Market beta")
ax.legend(loc="upper left", ncols=2)
show(
    figure,
    f"Two rolling betas cross again and again. That of the losers ranges from "
    f"{betas['S5M1'].min():.1f} to {betas['S5M1'].max():.1f}, and that of the winners from "
    f"{betas['S5M5'].min():.1f} to {betas['S5M5'].max():.1f}. One tends to rise as the "
    "other falls.",
    caption="No single number describes either portfolio. After a market fall, the losers tend to "
    "be the high-beta stocks; after a rise, the winners do.",
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("After a market fall, the losers tend to be the high-beta stocks"):
    gap = betas["S5M1"] - betas["S5M5"]
    assert betas.corr().iloc[0, 1] < -0.2 and gap.min() < -0.5 and gap.max() > 1
    assert gap.corr(market.rolling(window).sum().shift(6)) < -0.2

# %% [markdown]
# A single firm changes too: it grows, borrows, and moves into new lines of business. A shorter
# window would track such changes, at the price of more noise. Part II takes another way out, and
# makes each beta a function of things that we can observe about the firm today.
#
# ## Takeaways
#
# <!-- slide: Takeaways
# - Plot directions and scores before you believe a variance ratio.
# - Three factors move the yield curve.
# - Components of returns are portfolios, and have no sharp number.
# - PCA is rigid twice: its maps are linear, and its loadings never change.
# -->
#
# - Plot the directions and the scores before you believe a variance ratio. Bad data and wandering
#   levels both produce impressive ones.
# - Three factors, level, slope and curvature, describe nearly all the movement of the yield curve.
# - Principal components of returns are portfolios. The first is the market, and later ones are
#   blends that depend on the assets chosen.
# - Noise alone spreads eigenvalues up to the Marchenko-Pastur edge. Returns have no sharp number of
#   factors, and reasonable rules disagree.
# - PCA has two rigidities: its loadings never change, and its maps are linear.
#   [Chapter 4](04_autoencoders.ipynb) frees the second, and Part II the first.
#
# ## Exercises
#
# ### Exercise 3.1: hedge a bond
#
# You are exposed to the five-year yield. Find the combination of the six-month, two-year and
# ten-year yields that has the same loadings on the three factors. Estimate it on changes up to
# 1999, and measure what share of the five-year's variance it removes from 2000 on.

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Fit three components to `changes.loc[:"1999"]`. Matching three loadings with three bonds is three
# equations in three unknowns. The columns are named by months, as in `"24_month"`.
#
# </details>

# %% tags=["answer"]
hedge = ...  # weights on the six-month, two-year and ten-year yields
removed = ...  # the fraction of variance removed from 2000 on


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("3.1", "hedge", "removed")
def expected():
    used = changes.columns.get_indexer(["6_month", "24_month", "120_month"])
    five = changes.columns.get_loc("60_month")
    past, future = changes.loc[:"1999"].to_numpy(), changes.loc["2000":].to_numpy()

    def matched(data):
        V = np.linalg.eigh(np.cov(data.T)).eigenvectors[:, -3:].T
        return np.linalg.solve(V[:, used], V[:, five])

    def share(data):
        return 1 - np.var(data[:, five] - data[:, used] @ matched(past)) / np.var(data[:, five])

    regression = np.linalg.lstsq(past[:, used], past[:, five])[0]
    mistakes = {
        "You have fitted all the years, so the test years leak in.": matched(changes),
        "That is a regression on the three yields. Match the loadings.": regression,
        "You have fitted the levels. Use the changes.": matched(yields.loc[:"1999"]),
    }
    yield Answer(matched(past), mistakes, up_to="sign")
    mistakes = {
        "That is the share up to 1999. Measure it on the later years.": share(past),
        "That is the share that is left.": 1 - share(future),
    }
    yield Answer(share(future), mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 3.1
past, future = changes.loc[:"1999"], changes.loc["2000":]
loadings = pd.DataFrame(PCA(3).fit(past).components_, columns=changes.columns)
bonds = ["6_month", "24_month", "120_month"]
hedge = np.linalg.solve(loadings[bonds], loadings["60_month"])
unhedged = future["60_month"] - future[bonds] @ hedge
removed = 1 - unhedged.var() / future["60_month"].var()
print(f"weights {hedge.round(2)} remove {removed:.1%} of the variance")
with claim("The hedge removes more than 90% of the variance"):
    assert removed > 0.9

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 3.1</b>: what it shows</summary>
#
# Three bonds can match three loadings exactly, which leaves only noise. The hedge removes
# more than 90% of the variance, on two decades that it never saw. (To turn these weights on yields
# into amounts of bonds, a desk would divide each by that bond's sensitivity to its own yield.)
#
# </details>

# %% [markdown]
# ### Exercise 3.2: shapes for free
#
# Are level, slope and curvature a fact about interest rates? Take ten series in which the
# correlation of numbers $i$ and $j$ is $0.95^{|i - j|}$, with no economics at all. How often does
# each of the first three eigenvectors change sign?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `np.subtract.outer` makes the matrix of $i - j$. `np.linalg.eigh` returns eigenvectors as columns,
# and the *smallest* eigenvalue first.
#
# </details>

# %% tags=["answer"]
sign_changes = ...  # three counts, for the largest eigenvalue first


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("3.2", "sign_changes")
def expected():
    correlation = [[0.95 ** abs(i - j) for i in range(10)] for j in range(10)]
    V = np.linalg.svd(correlation).U
    flips = np.sum(V[1:] * V[:-1] < 0, axis=0)
    mistakes = {"These are the three smallest: `eigh` puts them first.": flips[::-1][:3]}
    yield Answer(flips[:3], mistakes)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 3.2
distance = np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
leading = np.linalg.eigh(0.95**distance).eigenvectors[:, ::-1].T[:3]
sign_changes = [int(np.count_nonzero(np.diff(np.sign(v)))) for v in leading]
print("changes of sign:", sign_changes)
with claim("Never, once and twice"):
    assert sign_changes == [0, 1, 2]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 3.2</b>: what it shows</summary>
#
# Never, once and twice: a level, a slope and a curvature. Such shapes are typical of ordered series
# whose correlation fades smoothly with distance ([Lord and Pelsser, 2007]). The shapes say little
# about bonds. What is informative is how much variance each of them carries.
#
# </details>
#
# [Lord and Pelsser, 2007]: <https://doi.org/10.1080/13504860600661111> "Level–slope–curvature: fact or artefact?"

# %% [markdown]
# ### Exercise 3.3: a noise edge without a formula
#
# Equation [(3.2)] is a limit for large $N$, and we have only 30 series, with fat tails. Shuffle each
# column of `R` separately, which keeps its distribution and destroys all correlation. Over 200
# shuffles, find the 95th percentile of the largest eigenvalue. Is the formula a good guide?
#
# [(3.2)]: <#equation-3-2>

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `rng.permuted(array, axis=0)` shuffles each column by itself, where `rng.permutation` moves whole
# rows. Use the correlation matrix, as the formula does.
#
# </details>

# %% tags=["answer"]
shuffled_edge = ...  # the 95th percentile of the largest eigenvalue


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("3.3", "shuffled_edge")
def expected():
    draw = np.random.default_rng(0)
    z = ((R - R.mean()) / R.std(ddof=0)).to_numpy()
    tops = [np.linalg.norm(draw.permuted(z, axis=0), 2) ** 2 / T for _ in range(500)]
    edge = np.percentile(tops, 95)
    mistakes = {
        "You have shuffled whole rows, which keeps every correlation.": eigenvalues[0],
        "That is the square root of an eigenvalue.": edge**0.5,
    }
    yield Answer(edge, mistakes, rtol=0.025)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 3.3
shuffles = (rng.permuted(R.to_numpy(), axis=0) for _ in range(200))
largest = [np.linalg.eigvalsh(np.corrcoef(shuffled.T))[-1] for shuffled in shuffles]
shuffled_edge = np.percentile(largest, 95)
print(f"by shuffling {shuffled_edge:.2f}, by formula {strict_edge:.2f}")
with claim("The two are within 0.05 of each other, and count the same two factors"):
    assert abs(shuffled_edge - strict_edge) < 0.05 and np.sum(eigenvalues > shuffled_edge) == 2

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 3.3</b>: what it shows</summary>
#
# The two are within 0.05 of each other, and count the same two factors. The shuffling test is known
# as *parallel analysis*. It shares the strict edge's blind spot, since it too treats the market's
# variance as noise.
#
# </details>

# %% [markdown]
# ### Exercise 3.4: the last component
#
# The *smallest* component is the combination of columns that varies least. Inspect it for the yield
# changes before 1977. What does it tell you about this file?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# `PCA()` with no argument keeps all ten components. Fit `changes.loc[:"1976"]`, see which weights
# in the last are far from zero, and then look at those yields side by side.
#
# </details>

# %% tags=["answer"]
last = ...  # the ten weights of the smallest component


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("3.4", "last")
def expected():
    def direction(data, k):
        return np.linalg.eigh(data.cov()).eigenvectors[:, k]

    mistakes = {
        "That is the largest component.": direction(changes.loc[:"1976"], -1),
        "That is for all the years. Keep those before 1977.": direction(changes, 0),
    }
    yield Answer(direction(changes.loc[:"1976"], 0), mistakes, up_to="sign", within=0.01)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 3.4
early = PCA().fit(changes.loc[:"1976"])
last = pd.Series(early.components_[-1], index=changes.columns)
spread = (yields["360_month"] - yields["240_month"]).loc[:"1976"]
print("largest weights:", last[last.abs() > 0.1].round(2).to_dict())
print(f"30-year less 20-year yield: {spread.min():.2f} to {spread.max():.2f} points")
recent_share = PCA(3).fit(changes.loc["1977":]).explained_variance_ratio_.sum()
print(f"from 1977, three components explain {recent_share:.1%}")
with claim("It is the 30-year yield less the 20-year"):
    assert list(last.index[last.abs() > 0.1]) == ["240_month", "360_month"]
    assert last["240_month"] * last["360_month"] < 0
with claim("stays between 0.01 and 0.03 points"):
    assert np.allclose([spread.min(), spread.max()], [0.01, 0.03])
with claim("our finding holds without those years"):
    assert recent_share > 0.98

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 3.4</b>: what it shows</summary>
#
# It is the 30-year yield less the 20-year, which for 24 years stays between 0.01 and 0.03 points.
# No two traded bonds keep such close step, so one column was almost surely filled in from the
# other. Large components reveal outliers, and tiny ones reveal columns that are not separate
# measurements. Such columns flatter a factor model, so the last line checks that our finding holds
# without those years.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(3)
