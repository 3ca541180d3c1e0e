format: 1
title: Point-in-time panels
objectives:
  timing: Turn prices into ranked characteristics, and pair each with the return that came after it.
  universe: Choose a universe of stocks from the past alone, and say what survivorship remains.
  panel: Read a Panel, and say which returns a model learns from and which it is scored on.
  managed: Compute managed portfolios, and explain why they must be solved for jointly.

questions:
  - id: panel-gap-output
    kind: single
    objective: timing
    section: Never bridge a gap
    prompt: A stock has no price on the third of five trading days. What does this print?
    code: |
      import numpy as np
      price = np.array([100, 102, np.nan, 110, 111])
      kept = price[~np.isnan(price)]
      for p in (price, kept):
          print(np.isfinite(p[1:] / p[:-1]).sum())
    predict: true
    options:
      - {text: "`2 3`", correct: true, feedback: "One missing price spoils two returns, and dropping it invents a third."}
      - {text: "`3 3`", feedback: "A price is the end of one return and the start of the next."}
      - {text: "`2 2`", feedback: "Once the hole is dropped, nothing records that it was there."}
      - {text: "`4 3`", feedback: "Arithmetic with NaN gives NaN, which is not finite."}
      - text: "`4 4`"
        feedback: Five prices make four returns only if all five are there.
    explanation: >
      On the calendar only two daily returns are known. Without the empty row, the two-day move from
      102 to 110 passes for one day's return.

  - id: panel-find-leak
    kind: single
    objective: universe
    section: The universe
    prompt: >
      `d` has a row for every stock on every trading date. Which line lets the future decide which
      stocks are ranked today?
    code: |
      ret = pl.col("ret")
      d = d.with_columns(
          vol=ret.rolling_std(21).over("symbol"),  # line 1
          label=ret.shift(-1).over("symbol"),      # line 2
      )
      d = d.drop_nulls("vol")                      # line 3
      d = d.drop_nulls("label")                    # line 4
      rank = pl.col("vol").rank().over("date")
    options:
      - {text: Line 1, feedback: "The window ends on the row's own date, so it is known at that close."}
      - {text: Line 2, feedback: "A label is meant to come from the future. What matters is how it is used."}
      - {text: Line 3, feedback: "Whether a stock has enough history is known at the time."}
      - {text: Line 4, correct: true, feedback: "A stock that vanishes tomorrow is removed today."}
    explanation: >
      Nobody knows today which stocks will have no return tomorrow. Keep the row, rank it and forecast
      it, and skip it only where a return is needed.

  - id: panel-rank
    kind: numeric
    objective: timing
    section: Ranks
    variants: {n: [9, 19, 39], k: [2, 3, 4]}
    prompt: >
      Ranks within a date are scaled to $2 \cdot \text{rank} / (N + 1) - 1$, with rank 1 for the
      smallest. Of $@{n}$ stocks, exactly $@{k}$ are more volatile than yours, and there are no ties.
      What is its scaled rank, to two decimals?
    answer: 2 * (n - k) / (n + 1) - 1
    tolerance: 0.006
    mistakes:
      - answer: 2 * (k + 1) / (n + 1) - 1
        feedback: Rank 1 goes to the smallest value, so a volatile stock has a high rank.
    explanation: Its rank is $@{n - k}$, so the value is $@{2 * (n - k)} / @{n + 1} - 1$.
    check: |
      import polars as pl
      from lib.characteristics import centred_rank
      frame = pl.DataFrame({"date": 0, "v": np.exp(np.arange(n))})
      result = frame.select(centred_rank("v"))["v"][n - k - 1]

  - id: panel-tamed
    kind: multiple
    objective: panel
    section: What we learn from, and what we score
    prompt: >
      On a quiet day one of 500 stocks truly falls by 70%. On another, all 500 fall by about 20%. Which
      statements about a `Panel` are true?
    options:
      - text: A model learns from a softened version of the 70% fall.
        correct: true
        feedback: It lies far outside its own date's cross-section.
        holds: panel.winsorised[0] > -0.5
      - text: Scores count the 70% fall in full.
        correct: true
        feedback: An investor would have borne all of it.
        holds: panel.labels[0] == -0.7
      - text: A model learns from a softened version of the 20% falls.
        feedback: The limits are set by that date's other stocks, and not by other dates.
        holds: (panel.winsorised[500:] != returns[500:]).any()
      - text: The stock that fell 70% is removed from that date.
        feedback: Whether a row exists is settled the evening before.
        holds: np.isnan(panel.labels[0])
      - text: Scores count the 20% falls in full.
        correct: true
        feedback: No return is softened for scoring.
        holds: (panel.labels[500:] == returns[500:]).all()
    explanation: >
      Models learn from `winsorised`, which pulls in returns that are far from the rest of their date. Scores use
      `labels`, which keeps every return as it was.
    check: |
      from dataclasses import replace
      from lib.simulate import simulate_market
      returns = np.random.default_rng(0).normal(np.repeat([0, -0.2], 500), 0.015)
      returns[0] = -0.7
      panel = replace(simulate_market(500, 2).panel, returns=returns)

  - id: panel-survivors
    kind: single
    objective: universe
    section: What survivorship remains
    prompt: >
      You download 20 years of prices for the firms in an index today. On each date you choose the most
      liquid half, by trailing volume. Is the study free of survivorship bias?
    options:
      - text: No, because the firms that failed are not in the file
        correct: true
        feedback: The list of firms was drawn up at the end of the sample.
      - text: Yes, because the rule uses only the past on each date
        feedback: The rule does. Was it the only selection that took place?
      - text: Yes, provided that the characteristics are also lagged
        feedback: Lagging settles what is known about a row. It cannot settle which rows there are.
      - text: No, because liquid firms are more likely to survive
        feedback: They may be, but an investor could have known that at the time, so it is no leak.
    explanation: >
      A point-in-time rule cannot undo a selection made before the data arrived. That takes a source
      that includes dead firms and their final returns.

  - id: panel-short-cut
    kind: numeric
    objective: managed
    section: Jointly, not one at a time
    variants: {rho: [0.4, 0.6, 0.8], b: [2, 3, 5]}
    prompt: >
      Two characteristics have mean zero, equal variances and correlation $@{rho}$. Returns are exactly
      $r = z_1 + @{b} z_2$. What does the one-at-a-time ratio $\sum z_1 r / \sum z_1^2$ give? Answer to
      one decimal.
    answer: 1 + rho * b
    tolerance: 0.04
    mistakes:
      - answer: 1
        feedback: That is what the joint solve gives. This ratio does not hold $z_2$ fixed.
    explanation: >
      The ratio credits $z_1$ with its share of $z_2$'s reward, and gives $1 + @{rho} \times @{b}$.
    check: |
      u, v = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
      r = u + b * (rho * u + np.sqrt(1 - rho**2) * v)
      result = u @ r / (u @ u)

  - id: panel-portfolio-facts
    kind: multiple
    objective: managed
    section: Managed portfolios
    prompt: >
      Managed portfolios are $x = (Z'Z)^{-1}Z'r$, where $Z$ holds correlated characteristics and a
      constant. Which statements about the momentum portfolio are true?
    options:
      - text: Its weights sum to zero.
        correct: true
        feedback: That is its exposure to the constant.
        holds: np.isclose(w.sum(), 0)
      - text: It has no exposure to the other characteristics.
        correct: true
        feedback: The weights satisfy $W'Z = I$.
        holds: np.allclose(w @ Z[:, 1:], 0)
      - text: Its weights are proportional to the momentum ranks.
        feedback: That is the one-at-a-time portfolio, which also bets on whatever goes with momentum.
        holds: np.corrcoef(w, Z[:, 0])[0, 1] > 0.999
      - text: Its return is uncorrelated with the other portfolios' returns.
        feedback: Having no exposure to a characteristic is not the same. Think of near twins.
        holds: abs(np.corrcoef(x)[0, 1]) < 0.1
      - text: Its exposure to momentum is exactly one.
        correct: true
        feedback: That is the diagonal of $W'Z = I$.
        holds: np.isclose(w @ Z[:, 0], 1)
      - text: Its weights change if another characteristic is dropped from $Z$.
        correct: true
        feedback: It then no longer has to hedge that one.
        holds: not np.allclose(w, np.linalg.pinv(Z[:, [0, 2]])[0])
    explanation: >
      The weights $W = Z(Z'Z)^{-1}$ give each portfolio an exposure of one to its own column of $Z$ and
      zero to the rest. Their returns can still be strongly correlated.
    check: |
      rng = np.random.default_rng(0)
      Z = np.column_stack([rng.normal(size=(50, 1)) + rng.normal(size=(50, 2)), np.ones(50)])
      w, x = np.linalg.pinv(Z)[0], np.linalg.pinv(Z) @ rng.normal(size=(50, 2000))

  - id: panel-twins-figure
    kind: single
    objective: managed
    section: Two characteristics that say the same thing
    prompt: >
      Each point is one date's returns on two managed portfolios, solved for jointly. What does the
      picture suggest about their two characteristics?
    figure:
      alt: Eighty points lie tightly along a falling line through the origin, out to about 20% either way.
      x_label: First portfolio, %
      y_label: Second portfolio, %
      series:
        - {mark: points, points: 80, x: 9 * normal(), y: -x + 0.6 * normal()}
    options:
      - text: They rank stocks almost alike
        correct: true
        feedback: Each portfolio must bet heavily on the small difference, from opposite sides.
        holds: abs(portfolios(0.998) - seen) < 0.02
      - text: They rank stocks in opposite orders
        feedback: That would be so for one-at-a-time portfolios. The joint solve inverts $Z'Z$.
        holds: abs(portfolios(-0.998) - seen) < 0.02
      - text: They are unrelated to each other
        feedback: Then neither portfolio would have to hedge the other's characteristic.
        holds: abs(portfolios(0) - seen) < 0.02
    explanation: >
      Noise gives the portfolios a covariance proportional to $(Z'Z)^{-1}$, whose off-diagonal entry has
      the opposite sign to the characteristics' correlation.
    check: |
      rng, seen = np.random.default_rng(0), np.corrcoef(series[0].x, series[0].y)[0, 1]
      def portfolios(rho):
          Z = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 200)
          return np.corrcoef(np.linalg.lstsq(Z, rng.normal(size=(200, 500)))[0])[0, 1]

  - id: panel-row-timing
    kind: single
    objective: panel
    section: The Panel
    prompt: A row of a daily `Panel` is dated Wednesday. What does it hold?
    options:
      - text: Tuesday's characteristics and Wednesday's return
        correct: true
        feedback: The date is that of the return, and the lag is already in place.
      - text: Wednesday's characteristics and Wednesday's return
        feedback: Wednesday's reversal and volatility are computed from that very return.
      - text: Wednesday's characteristics and Thursday's return
        feedback: That pair is sound, but it is not the date under which a panel files it.
      - text: Tuesday's characteristics and Thursday's return
        feedback: That is what you would get by lagging a panel a second time.
    explanation: >
      A panel pairs $z_{i,t-1}$ with $r_{i,t}$ once, when it is built, and dates the row $t$.

  - id: panel-rank-leak
    kind: single
    objective: timing
    section: Ranks
    prompt: >
      `d` has a row for every stock on every trading date. Each `z` should be known at the close of its
      row's date. Which line is the leak?
    code: |
      ret, n = pl.col("ret"), 21
      ret = ret.clip(-0.5, 0.5)                # line 1
      vol = ret.rolling_std(n).over("symbol")  # line 2
      d = d.with_columns(vol=vol.log())        # line 3
      z = pl.col("vol").rank().over("symbol")  # line 4
    options:
      - {text: Line 1, feedback: "The limits are fixed numbers, and these returns feed a characteristic, not a score."}
      - {text: Line 2, feedback: The window ends on the row's own date.}
      - {text: Line 3, feedback: A logarithm of one value looks at no other value.}
      - {text: Line 4, correct: true, feedback: "It ranks today among all of that stock's dates, the later ones included."}
    explanation: A rank uses everything that it is ranked against. Rank within each date, where all of that is known.
    check: |
      import polars as pl
      first = [pl.Series([2.0, later]).rank()[0] for later in (1.0, 3.0)]
      assert first[0] != first[1]
