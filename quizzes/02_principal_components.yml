format: 1
title: Principal components
objectives:
  compute: Compute principal components from the SVD and with scikit-learn, and map new data onto them.
  variance: Show that the most variance and the least error are one problem, and read explained variance.
  recovery: Say when principal components recover the true factors, and when nothing can.
  conventions: Predict how signs, units and demeaning change the components.

questions:
  - id: q6
    kind: single
    objective: variance
    section: Explained variance
    prompt: PCA of $N$ observations of $M$ features keeps all $M$ components. What do their variance ratios sum to?
    options:
      - text: $\sigma_1$
        feedback: A singular value has the units of the data, and a ratio has none.
        holds: np.isclose(total, pca.singular_values_[0])
      - text: $M$
        feedback: That is the sum of the eigenvalues when the features are standardised, before they are turned into shares.
        holds: np.isclose(total, 4)
      - text: $1$
        correct: true
        feedback: Each ratio is a share of the same total.
        holds: np.isclose(total, 1)
      - text: $N$
        feedback: The sample size cancels between the top and the bottom of each ratio.
        holds: np.isclose(total, 50)
    explanation: >
      The ratios are $\sigma_k^2 / \sum_j \sigma_j^2$. All $M$ components together rebuild the data
      exactly, so they explain all of its variance.
    check: |
      from sklearn.decomposition import PCA
      pca = PCA().fit(np.random.default_rng(0).normal(size=(50, 4)))
      total = pca.explained_variance_ratio_.sum()

  - id: pca-leak
    kind: single
    objective: compute
    section: Mapping new data
    prompt: This code should measure how well PCA rebuilds firms that it has never seen. Which line is the leak?
    code: |
      train, test = X[:400], X[400:]        # line 1
      pca = PCA(n_components=3).fit(X)      # line 2
      scores = pca.transform(test)          # line 3
      copy = pca.inverse_transform(scores)  # line 4
      print(np.mean((test - copy) ** 2))
    options:
      - text: Line 1
        feedback: The two parts do not overlap. Follow where each is used afterwards.
      - text: Line 2
        correct: true
        feedback: The mean and the directions are learnt from `X`, which includes the test firms.
      - text: Line 3
        feedback: A firm's scores must come from its own features. Applying a fitted map learns nothing.
      - text: Line 4
        feedback: This applies the stored mean and directions, and changes neither.
    explanation: >
      A method can overfit without labels. Directions fitted on all of `X` lean towards the test
      firms' noise, so the error is too small. Fit on `train` alone.

  - id: q5
    kind: single
    objective: recovery
    section: Why is there a third component?
    prompt: >
      Three features are made from two factors plus noise, and the third variance ratio is 0.0006.
      You make the data again without the noise. What is the third ratio now?
    options:
      - text: Zero, up to roundoff
        correct: true
        feedback: The data now lies in a plane, and nothing varies at right angles to it.
        holds: third(50) < 1e-14
      - text: Still about 0.0006
        feedback: That variance came from somewhere. Could two factors alone have produced it?
        holds: third(50) > 1e-4
      - text: Undefined, because PCA fails
        feedback: PCA inverts nothing, and every matrix has an SVD, even one of deficient rank.
        holds: not np.isfinite(third(50))
      - text: It depends on the sample size
        feedback: Extra rows made from the same two factors lie in the same plane.
        holds: abs(third(50) - third(10)) > 1e-14
    explanation: >
      Without noise $X = FB'$ has rank 2, and centring cannot raise it. The third singular value is
      zero but for rounding, so the third component was noise all along.
    check: |
      from sklearn.decomposition import PCA
      from lib.datasets.examples import running_example
      def third(rows):
          return PCA().fit(running_example(0)[0][:rows]).explained_variance_ratio_[2]

  - id: q8
    kind: single
    objective: recovery
    section: What would make recovery worse, or better?
    prompt: >
      Ten financial ratios are made from two factors of comparable strength, with quite different
      loadings, plus a little noise. What do the singular values of the centred data look like?
    options:
      - text: Two large, and eight near zero
        correct: true
        feedback: Each factor lifts one singular value above the floor of noise.
        holds: s[1] > s[0] / 2 and s[2] < s[1] / 10
      - text: All ten of about the same size
        feedback: That is the mark of unrelated features of like variance, with no common factor.
        holds: s[-1] > s[0] / 2
      - text: One large, and nine near zero
        feedback: That needs one factor to dwarf the other, or their loadings to be proportional.
        holds: s[1] < s[0] / 10
      - text: A steady decay from first to last
        feedback: That suggests many factors of dwindling strength, as in a photograph.
        holds: (s[1:] > s[:-1] / 2).all()
    explanation: >
      The signal has rank 2, and both its singular values are large. Small noise lifts the other
      eight only a little above zero.
    check: |
      rng = np.random.default_rng(0)
      B = np.linalg.qr(rng.normal(size=(10, 2))).Q * 3
      X = rng.normal(size=(200, 2)) @ B.T + 0.1 * rng.normal(size=(200, 10))
      s = np.linalg.svdvals(X - X.mean(axis=0))

  - id: q3
    kind: single
    objective: conventions
    section: Units matter
    prompt: >
      Three demeaned features have similar variances. You change the third from dollars to cents, and
      run PCA again. What happens to the first direction $v_1$?
    options:
      - text: It stays, and only $\sigma_1$ grows
        feedback: That would be so if all three features were rescaled together.
        holds: np.isclose(after, before)
      - text: It turns away from the third feature
        feedback: A regression coefficient shrinks to offset larger numbers, but $v_1$ seeks variance.
        holds: after < before
      - text: It turns towards the third feature
        correct: true
        feedback: That feature now holds almost all the variance.
        holds: after > 0.999 > before
      - text: It stays, because the data is demeaned
        feedback: Demeaning removes each feature's level, and leaves its scale.
        holds: np.isclose(after, before)
    explanation: >
      The third variance grows by $100^2$, so $v_1$ is almost $(0, 0, 1)$, up to sign. Standardise
      features whose units are not comparable.
    check: |
      rng = np.random.default_rng(0)
      X = rng.normal(size=(200, 1)) + rng.normal(size=(200, 3))
      X -= X.mean(axis=0)
      before, after = (abs(np.linalg.svd(X * [1, 1, c]).Vh[0, 2]) for c in (1, 100))

  - id: variance-ratio-from-singular-values
    kind: numeric
    objective: variance
    section: Explained variance
    variants: {a: [5, 6, 8], b: [2, 3, 4]}
    prompt: >
      Centred data has three singular values: $@{a}$, $@{b}$ and $1$. What share of the variance does
      the first component explain? Give a fraction to two decimals.
    answer: a**2 / (a**2 + b**2 + 1)
    tolerance: 0.006
    mistakes:
      - answer: a / (a + b + 1)
        feedback: A singular value is on the scale of a standard deviation, not of a variance.
    explanation: The share is $@{a**2} / (@{a**2} + @{b**2} + 1) \approx @{round(answer, 2)}$.
    check: |
      from sklearn.decomposition import PCA
      X = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / 2 * [a, b, 1]
      result = PCA().fit(X).explained_variance_ratio_[0]

  - id: score-of-a-new-firm
    kind: numeric
    objective: compute
    section: Mapping new data
    variants: {a: [4, 6, 9], b: [1, 5, 7]}
    prompt: >
      A PCA was fitted to data with mean $(2, 3)$, and its first direction is $(0.6, 0.8)$. What is
      the first score of a new firm with features $(@{a}, @{b})$? Give one decimal.
    answer: 0.6 * (a - 2) + 0.8 * (b - 3)
    tolerance: 0.01
    mistakes:
      - answer: 0.6 * a + 0.8 * b
        feedback: Scores measure how a firm differs from the training sample's average.
    explanation: >
      Subtract the training mean to get $(@{a - 2}, @{b - 3})$. The inner product of that with the
      direction is $@{round(answer, 1)}$.
    check: |
      from sklearn.decomposition import PCA
      pca = PCA(1).fit(np.outer([-1, 0, 1], [0.6, 0.8]) + [2, 3])
      result = pca.transform([[a, b]])[0, 0]

  - id: direction-of-a-cloud
    kind: single
    objective: variance
    section: Most variance, least error
    prompt: Which vector is closest to the first principal direction of this cloud?
    figure:
      alt: >
        A long, thin cloud centred on the point (6, 8). It falls from about (2, 11) at the upper left
        to about (10, 5) at the lower right.
      x_label: Feature 1
      y_label: Feature 2
      equal_axes: true
      series:
        - {mark: points, points: 80, x: 6 + (i - 40.5) / 10, y: 8 - 0.75 * (x - 6) + 0.35 * normal()}
    options:
      - text: $(0.8, -0.6)$
        correct: true
        feedback: It runs along the cloud. Its negative would serve as well.
        holds: abs(v @ [0.8, -0.6]) > 0.99
      - text: $(0.6, 0.8)$
        feedback: That points from the origin to the cloud's mean, which PCA removes first.
        holds: abs(v @ [0.6, 0.8]) > 0.99
      - text: $(1.0, 0.0)$
        feedback: Feature 1 varies more than feature 2, but a blend of the two varies more still.
        holds: abs(v[0]) > 0.99
    explanation: >
      The first direction is the one along which the centred points spread most. Where the cloud
      lies makes no difference.
    check: |
      v = np.linalg.eigh(np.cov(series[0].x, series[0].y)).eigenvectors[:, -1]

  - id: shift-leaves-pca-alone
    kind: single
    objective: conventions
    section: Demean first
    prompt: What does this print?
    code: |
      import numpy as np
      from sklearn.decomposition import PCA
      X = np.array([[100, -1], [100, 0], [100, 1]])
      v = PCA(n_components=1).fit(X).components_[0]
      print(np.abs(v).round())
    predict: true
    options:
      - text: "`[0. 1.]`"
        correct: true
        feedback: Only the second feature varies.
      - text: "`[1. 0.]`"
        feedback: That is what the SVD of the raw matrix gives. Does a large feature have a large variance?
      - text: "`[1. 1.]`"
        feedback: That would be equal weights, rounded. `PCA` does not give each feature an equal say.
    explanation: >
      `PCA` centres the data, which turns the first column into zeros. Large numbers attract a
      component only if they vary.

  - id: what-rescues-a-weak-factor
    kind: multiple
    objective: recovery
    section: What would make recovery worse, or better?
    prompt: >
      In $x = Bf + \varepsilon$, even the best linear estimate of a weak factor has a correlation of
      only 0.5 with it. Which changes raise that ceiling?
    options:
      - text: More features that load on the factor
        correct: true
        feedback: Their signals add up, while their separate noises average out.
        holds: ceiling(np.tile(B, (5, 1)), 0.1) > ceiling(B, 0.1) + 0.01
      - text: Less noise in each feature
        correct: true
        feedback: What matters is the signal relative to the noise.
        holds: ceiling(B, 0.05) > ceiling(B, 0.1) + 0.01
      - text: More firms in the sample
        feedback: That helps to estimate $B$, but the ceiling already assumes that $B$ is known.
      - text: Multiplying all the data by 100
        feedback: That multiplies the noise as much as the signal.
        holds: ceiling(100 * B, 10) > ceiling(B, 0.1) + 0.01
      - text: Doubling each loading on the factor
        correct: true
        feedback: Each feature then carries more of it, in the same pattern and against the same noise.
        holds: ceiling(B * [1, 2], 0.1) > ceiling(B, 0.1) + 0.01
    explanation: >
      A firm's factor must be read from that firm's own features. The ceiling depends on the
      singular values of $B$ relative to the noise, and not on the number of firms.
    check: |
      from lib.datasets.examples import running_example
      B = running_example()[2]
      def ceiling(B, s):
          return np.sqrt(B[:, 1] @ np.linalg.solve(B @ B.T + s**2 * np.eye(len(B)), B[:, 1]))

  - id: standardising-and-the-first-share
    kind: single
    objective: conventions
    section: Units matter
    prompt: >
      You standardise each feature before PCA. What happens to the share of the variance that the first
      component explains?
    options:
      - text: It depends on the features' scales and correlations
        correct: true
        feedback: A dominant feature can make that share, or can hide a factor that the others have in common.
        holds: change(1000) < 0 < change(2)
      - text: It falls, since no feature can dominate the others
        feedback: It often does. But suppose that the widest feature is unrelated to nine that move together.
        holds: change(1000) < 0 and change(2) < 0
      - text: It rises, since common movement is no longer drowned
        feedback: It can. But what share does one feature take if its variance is a million times the rest?
        holds: change(1000) > 0 and change(2) > 0
      - text: It stays, since a share has no units
        feedback: That holds when all the features are rescaled by one number.
        holds: np.isclose(change(2), 0)
    explanation: >
      Standardising swaps the covariance matrix for the correlation matrix, which is another problem.
      Its first share can be larger or smaller.
    check: |
      def change(scale):
          C = 0.8 + 0.2 * np.eye(10)
          C[0, 1:] = C[1:, 0] = 0
          sd = np.array([scale] + [1] * 9)
          before, after = (np.linalg.eigvalsh(S)[-1] / np.trace(S) for S in (C * np.outer(sd, sd), C))
          return after - before
