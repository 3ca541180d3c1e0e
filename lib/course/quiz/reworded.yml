# The wording under which browsers may hold answers and tallies of the course's own questions.
# By id, each prompt or option as it reads now, and as version 0.1 had it: '' if it was not offered.
# List a text here only if it means what it did, and keep the options' written order.
elbow-plot:
  Four, since the later drops are all small: Four, since the curve flattens there
thin-svd-shapes:
  '`(100, 100) (4, 4)`': ''
scatter-and-gram:
  The trace of $X'X$ is always the sum of all the squared entries of $X$: ''
kmeans-against-svd:
  The SVD, or they tie, whatever the table holds: The SVD, or they tie
  The SVD, but only if the firms form no clusters: ''
what-rescues-a-weak-factor:
  Doubling each loading on the factor: ''
one-column-component:
  Plot the score by date, and look for bad data: Plot the score, and look for bad data
eigenportfolio-facts:
  Their variances have the same sum as the assets': ''
random-walk-factor:
  Fifty independent random walks would give about as much: Independent random walks would give about as much
two-runs-agree-on:
  Their loss: ''
  The decoder's weights: ''
layers-without-a-bend:
  It is the same, as the extra layers add no new shape: It is the same
where-to-stop-training:
  Check 4, where the validation loss is least: Check 4, where validation loss is least
when-value-is-finite:
  $1.05$ and $1.05$: ''
panel-gap-output:
  '`4 4`': ''
panel-tamed:
  Scores count the 20% falls in full.: ''
panel-survivors:
  No, because the firms that failed are not in the file: No, because the failed firms are not in the file
panel-portfolio-facts:
  Its exposure to momentum is exactly one.: ''
  Its weights change if another characteristic is dropped from $Z$.: ''
ipca-als-facts:
  Missing returns have to be filled in first, with zeros or with each date's mean return.: Missing returns must be filled in first.
ipca-rotation:
  The fitted return of every stock on every date: The fitted returns
ipca-new-stock:
  Its characteristics, turned into ranks: Its ranked characteristics
ipca-zero-row:
  Momentum's entries for all the factors are zero: Momentum's whole row is zero
rppca-special-cases:
  $\gamma$ matters even if $\bar r = 0$.: ''
rppca-training-errors:
  ? With a very large $\gamma$, the pricing errors $\bar r - WW'\bar r$ on the training dates are almost zero. What does that show?
  : With a very large $\gamma$, the pricing errors on the training dates are almost zero. What does that show?
  Nothing that pure noise would not show as well: Nothing, as noise would do the same
cae-average-parts:
  '`0.0 0.0`': ''
cae-bowl-correlation:
  About $0$, as one half mirrors the other: About $0$
cae-thirty-per-cent:
  Most of the 31% is the bias of $K/N$ in any model: Most of the 31% is the gift of $K/N$ to any model
cae-survives-rotation:
  The space that its loadings span: ''
  Its forecasts of returns from the mean of its past factors: ''
forecast-rotation:
  The latest factors, carried forward: ''
forecast-read-null:
  The test cannot tell an IC of 0.02 from no skill at all: The data fits both no skill and an IC of 0.02
forecast-best-of-many:
  None need have skill, as luck alone gives about this many: Luck alone would give about this many
forecast-refit-history:
  All past dates, with their factors recomputed by this year's fit: All past dates, recomputed by the new fit
truth-invisible-loadings:
  $|z_1 z_2|$: ''
truth-projection-output:
  '`1.5 1.5`': ''
truth-size-figure:
  Only A is valid, as it has the size that it claims: Only A has the size that it claims
truth-fed:
  The managed portfolios lacked a factor: The portfolios were missing a factor
backtest-splice-catches:
  A signal standardised on the whole sample: ''
backtest-clip-where:
  Clipping the returns that the model is trained on, at any limits: Clipping the returns that the model is trained on
sdf-insurance:
  Negative, since it pays in the bad states: Negative
sdf-adversary-scale:
  It would win by scaling up a small error: It could win by scaling up any small error
sdf-valid-instruments:
  The constant 1: ''
  The market's volatility during date $t$: ''
own-split-picture:
  Get adjusted prices, since this looks like a split: Look for a split, and get adjusted prices
own-ledger-blind:
  The rows of one whole month were pasted into it twice: One month was pasted in twice
own-null-ic:
  It gives all the stocks of one date the same forecast: It gives all stocks the same forecast
