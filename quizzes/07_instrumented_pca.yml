format: 1
title: Instrumented PCA
objectives:
  model: Write loadings as a linear function of characteristics, and say what that buys over PCA.
  estimate: Derive alternating least squares, and run it on each date's moments.
  identify: Say what the data can identify, and compare an estimate with the truth up to rotation.
  compare: Compare static and conditional models on later dates, and on stocks that were held out.

questions:
  - id: ipca-count
    kind: numeric
    objective: model
    section: What if loadings move?
    variants: {p: [9, 19, 35], k: [3, 4, 5]}
    prompt: >
      IPCA is fitted to 1,000 stocks, with $@{p}$ characteristics, a constant and $@{k}$ factors. How
      many entries has $\Gamma$?
    answer: (p + 1) * k
    tolerance: 0
    mistakes:
      - {answer: p * k, feedback: The constant is an instrument too.}
      - {answer: 1000 * k, feedback: That is static PCA's count. Here all stocks share one rule.}
    explanation: >
      $\Gamma$ has a row for each of the $@{p + 1}$ instruments and a column for each factor, however
      many stocks there are.
    check: |
      from lib.models.ipca import IPCA
      from lib.simulate import simulate_market
      panel = simulate_market(60, 20, characteristics=p).panel
      result = IPCA(k, max_iterations=1).fit(panel, panel).gamma.size

  - id: ipca-als-facts
    kind: multiple
    objective: estimate
    section: Alternating least squares
    prompt: Which statements about fitting IPCA by alternating least squares are true?
    options:
      - text: No step can raise the sum of squared errors.
        correct: true
        feedback: Each step minimises it over one block, and could have left that block alone.
      - text: Given each date's moments, a step's cost does not depend on the number of stocks.
        correct: true
        feedback: The stocks enter only through $Z'Z$ and $Z'r$.
      - text: Each step is a regression, so the end is always the global minimum.
        feedback: The problem is convex in each block, but the fit is their product.
      - text: Missing returns have to be filled in first, with zeros or with each date's mean return.
        feedback: An SVD needs a full matrix. A regression just uses the rows that it has.
    explanation: >
      The method descends, using small matrices that are summed over whichever stocks are present. Like
      k-means, it is not certain to find the best solution.

  - id: ipca-rotation
    kind: single
    objective: identify
    section: What can be identified
    prompt: >
      Two researchers reach the same least-squares minimum of IPCA, but normalise it differently. On what
      must they agree?
    options:
      - text: The fitted return of every stock on every date
        correct: true
        feedback: The rotation cancels between loadings and factors.
        holds: np.allclose(Z @ G @ F.T, Z @ G2 @ F2.T)
      - text: The first factor, up to its sign
        feedback: A rotation may blend the factors, as well as flip them.
        holds: abs(np.corrcoef(F[:, 0], F2[:, 0])[0, 1]) > 0.999
      - text: The correlation between the factors
        feedback: Orthogonal factors are a convention, which a rotation need not keep.
        holds: np.isclose(np.corrcoef(F.T)[0, 1], np.corrcoef(F2.T)[0, 1])
      - text: Which stock loads most on the first factor
        feedback: Their first factors may be different blends of the same ingredients.
        holds: (Z @ G)[:, 0].argmax() == (Z @ G2)[:, 0].argmax()
    explanation: >
      $\Gamma f = (\Gamma H)(H^{-1} f)$ for any invertible $H$. The product and the space of $\Gamma$'s
      columns are identified, and single columns are not.
    check: |
      rng, H = np.random.default_rng(0), np.array([[-1.0, 2], [2, 1]])
      Z, G, F = rng.normal(size=(50, 4)), rng.normal(size=(4, 2)), rng.normal(size=(99, 2))
      G2, F2 = G @ H, F @ np.linalg.inv(H).T

  - id: ipca-not-forecast
    kind: single
    objective: compare
    section: One interface for every model
    prompt: >
      A student trades on `signal` on the test dates, and earns a fortune. Which line uses returns that
      had not yet happened?
    code: |
      model = IPCA(3).fit(train, valid)    # line 1
      beta = model.loadings(test)          # line 2
      f = model.factors(test)              # line 3
      signal = (beta * f[test.day]).sum(axis=1)
    options:
      - {text: Line 1, feedback: The model is fitted on dates that all come before the test.}
      - {text: Line 2, feedback: Loadings use only the characteristics of the evening before.}
      - {text: Line 3, correct: true, feedback: A date's factors are a regression of that date's returns.}
      - {text: "None, since the model never saw the test dates", feedback: "$\\Gamma$ never saw them. Is it the only thing that is estimated?"}
    explanation: >
      Loadings times the same date's factors is a description of returns. A forecast must replace the
      factors with something known beforehand, such as their past mean.

  - id: ipca-loading
    kind: numeric
    objective: model
    section: What if loadings move?
    variants: {a: [0.2, 0.4, 0.8], f: [2, 3]}
    prompt: >
      A one-factor IPCA has $\Gamma = (0.5, -0.25, 1)'$ for volatility, momentum and the constant.
      Yesterday a stock's ranks were $@{a}$ for volatility and $-0.8$ for momentum. Today the factor is
      $@{f}$ per cent. What is the fitted return, in per cent, to two decimals?
    answer: (0.5 * a + 1.2) * f
    tolerance: 0.006
    mistakes:
      - {answer: (0.5 * a + 0.2) * f, feedback: The constant is an instrument whose value is 1.}
      - {answer: 0.5 * a + 1.2, feedback: That is the loading. It has yet to meet the factor.}
    explanation: The loading is $z'\Gamma = @{round(0.5 * a + 1.2, 2)}$, and it multiplies the factor.
    check: result = np.array([a, -0.8, 1]) @ np.array([0.5, -0.25, 1]) * f

  - id: ipca-full-output
    kind: single
    objective: estimate
    section: Why it is called PCA
    prompt: >
      Here there are as many factors as instruments, and `G` stands for an arbitrary $\Gamma$. The code
      compares the fitted returns, and then the factors, with those of the managed portfolios. What does
      it print?
    code: |
      import numpy as np
      rng = np.random.default_rng(0)
      Z, r = rng.normal(size=(50, 3)), rng.normal(size=50)
      G = rng.normal(size=(3, 3))
      x = np.linalg.lstsq(Z, r)[0]
      f = np.linalg.lstsq(Z @ G, r)[0]
      print(np.allclose(Z @ G @ f, Z @ x))
      print(np.allclose(f, x))
    predict: true
    options:
      - {text: "`True False`", correct: true, feedback: "The factors are a rotation of $x$, with the same fit."}
      - {text: "`True True`", feedback: "Changing the regressors' basis changes their coefficients."}
      - {text: "`False False`", feedback: "Compare the spaces that the columns of `Z` and of `Z @ G` span."}
      - {text: "`False True`", feedback: "The regressions have the same returns, but not the same regressors."}
    explanation: >
      A square, invertible $\Gamma$ restricts nothing, so $\Gamma f = x$. IPCA reduces the dimension only
      when it has fewer factors than instruments.

  - id: ipca-held-out-figure
    kind: numeric
    objective: compare
    section: Why the number of stocks matters
    prompt: >
      Both curves are measured on dates that the model was not fitted on. How many factors does the
      evidence support?
    figure:
      alt: >
        For one to six factors, total R squared is 30, 36, 40, 42, 44 and 46 per cent. With stocks held
        out it is 26, 29, 31, 29, 27 and 24.
      x_label: Factors
      y_label: R², %
      series:
        - {mark: line, label: total, y: [30, 36, 40, 42, 44, 46]}
        - {mark: line, label: stocks held out, y: [26, 29, 31, 29, 27, 24]}
    answer: 3
    tolerance: 0
    mistakes:
      - answer: 6
        feedback: Even on new dates, each factor is fitted to the returns that it then explains.
    explanation: >
      Beyond three, a factor helps only the stocks that it was computed from, so it is fitting their noise.
    check: result = series[1].x[series[1].y.argmax()]

  - id: ipca-new-stock
    kind: single
    objective: model
    section: What if loadings move?
    prompt: >
      A stock joins the universe after training has ended. What does IPCA need in order to give it
      loadings?
    options:
      - text: Its characteristics, turned into ranks
        correct: true
        feedback: Its loadings are $z'\Gamma$, with the $\Gamma$ that other stocks supplied.
      - text: A regression of its returns on the factors
        feedback: That is how a static model would have to learn about it.
      - text: A new row of $\Gamma$, and so a new fit
        feedback: Think about what the rows of $\Gamma$ stand for.
      - text: Its return on the date in question
        feedback: Loadings are known before the return is earned.
    explanation: IPCA knows stocks only by their characteristics, so a newcomer is no special case.

  - id: ipca-zero-row
    kind: single
    objective: identify
    section: What can be identified
    prompt: Which finding about $\Gamma$ would hold under every rotation?
    options:
      - text: Momentum's entries for all the factors are zero
        correct: true
        feedback: A zero row times any matrix is a zero row.
        holds: not rotated[0].any()
      - text: Volatility's entry for the second factor is zero
        feedback: A rotation mixes the entries within a row.
        holds: rotated[1, 1] == 0
      - text: The constant's entry for the first factor is positive
        feedback: A factor and its column can both be negated.
        holds: rotated[2, 0] > 0
    explanation: >
      "This characteristic affects no loading" is a statement about the model, and can be tested. A
      statement about one factor depends on the normalisation.
    check: rotated = np.array([[0, 0], [1, 0], [1, 0.5]]) @ np.array([[-1, 1], [-1, -1]])

  - id: ipca-what-moves
    kind: multiple
    objective: model
    section: What if loadings move?
    prompt: Under IPCA, a stock's loadings for today differ from those for yesterday. Which of these can be the cause?
    options:
      - text: Other stocks overtook it in momentum, though its own stood still
        correct: true
        feedback: The instruments are ranks, so they move when the other stocks do.
      - text: Today's factors are larger than yesterday's
        feedback: The factors multiply the loadings, and are no part of them.
      - text: Its own return today was unusually far from the fitted one
        feedback: Today's loadings were settled before today's return was earned.
      - text: $\Gamma$ is not the same on each date
        feedback: If it changed, what would be left to carry over to new dates?
      - text: Its row of $\Gamma$ has moved
        feedback: The rows of $\Gamma$ belong to instruments, and none to a stock.
    explanation: In $\beta_{i,t} = \Gamma' z_{i,t}$, only the ranked characteristics carry a date.
