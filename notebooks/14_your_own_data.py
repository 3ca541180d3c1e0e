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
# # Your own data
#
# **Objectives.** After this chapter you can
#
# - read a file of prices, and account for every row that was dropped;
# - add characteristics of your own, with the right lag;
# - run a study in Python or from the command line, and read its verdict;
# - save a model, and forecast the date after the data ends.
#
# **Prerequisites.** Panels from [chapter 6](06_panels.ipynb), scores from
# [chapter 10](10_forecasting.ipynb), and the errors of [chapter 12](12_misleading_backtests.ipynb).

# %%
import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl

import lib
from lib import interval, quiz, review, say, show, table

# %% [markdown]
# ## A file arrives
#
# A colleague sends you a file, with a claim: *earnings surprises forecast returns*. It has 25 years
# of month-end prices for 120 firms, a valuation ratio, and each firm's earnings surprise. Is the
# claim true?
#
# You know the models by now, and fitting them takes one line. The risk lies in the steps before it,
# where a mistake raises no error and often *improves* the result.

# %% tags=["hide-input"]
steps = ["your\nfile", "clean\nprices", "point-in-time\npanel", "fits and\nscores", "report"]
colours = ["C7", "C0", "C0", "C0", "C2"]
questions = ["What is\nin it?", "What was\ndropped?", "When was\nit known?", "What was\nplanned?"]
boxes = {s: lib.Box(s, 1.6 * i, 0, 1.25, 0.75, colours[i]) for i, s in enumerate(steps)}
boxes |= {q: lib.Box(q, 1.6 * i, -1.1, 1.25, 0.7, "C1") for i, q in enumerate(questions)}
show(
    lib.diagram(
        boxes, [*zip(steps, steps[1:], strict=False), *zip(questions, steps, strict=False)]
    ),
    "Five boxes in a row: your file, clean prices, point-in-time panel, fits and scores, report. "
    "Under the first four stand questions: what is in it, what was dropped, when was it known, and "
    "what was planned.",
    caption="The library does the upper row. Only you can answer the lower one.",
)

# %% [markdown]
# We simulate the colleague's file, faults and all, so that at the end we can check our answer
# against the truth. Leave the next cell folded until then. The open cells are a template for
# a file of your own.

# %% tags=["hide-input"]
rng = np.random.default_rng(0)
months, firms = 300, 120
value = rng.normal(size=firms) + np.cumsum(rng.normal(0, 0.05, (months, firms)), axis=0)
surprise = rng.normal(size=(months, firms))
returns = rng.normal(0.007, 0.04, (months, 1)) + rng.normal(0, 0.06, (months, firms))
returns[1:] += rng.normal(0.008, 0.015, (months - 1, 1)) * value[:-1]  # a factor with a premium
returns[1:] += 0.02 * surprise[:-1]  # prices jump when the surprise is published, a month later
close = 50 * np.cumprod(1 + returns, axis=0)
close[200:, 7] /= 10  # a split that nobody adjusted for
close[rng.integers(months, size=15), rng.integers(firms, size=15)] = 0  # the vendor's blank

month_ends = pd.date_range("2000-01-31", periods=months, freq="ME").strftime("%d.%m.%Y")
sent = pd.DataFrame({"Date": np.repeat(month_ends, firms)})
sent["Ticker"] = [f"{firm:03}" for firm in range(firms)] * months
sent["Close"], sent["value"], sent["surprise"] = close.ravel(), value.ravel(), surprise.ravel()
corrected = sent.iloc[[5000, 9000, 21000]].assign(Close=lambda rows: 1.01 * rows.Close)
sent = pd.concat([sent, sent.tail(firms), corrected])  # one month pasted twice, three corrections

scratch = TemporaryDirectory()
folder = Path(scratch.name)
file = folder / "colleague.csv"
text = sent.to_csv(sep=";", decimal=",", float_format="%.4f", index=False, lineterminator="\n")
file.write_text("Month-end data, all firms\n" + text, encoding="utf-8")
print(*file.read_text(encoding="utf-8").splitlines()[:5], sep="\n")

# %% [markdown]
# ## Read it
#
# The file has a title, semicolons, decimal commas, and tickers that a spreadsheet would turn into
# numbers. `load_prices` works such things out. It also takes Parquet, Excel, wide tables, folders
# and data frames, as [its manual](../docs/data.md) describes. What the file cannot settle, it asks.

# %%
try:
    lib.load_prices(file)
except lib.InputError as refusal:
    print(fill(str(refusal), 85))

# %% [markdown]
# Two prices for one firm on one date are a question of fact, so we ask the colleague. The later
# rows are corrections, and we keep those.

# %%
prices = lib.load_prices(file, duplicates="last")
symbols = prices.table["symbol"].n_unique()
print(f"{len(prices.table):,} {prices.frequency} rows, {symbols} firms")

# %% [markdown]
# ### What was dropped, and why
#
# Cleaning is part of the method, and belongs in your paper. Every row of the file is either kept or
# counted in `prices.dropped`, and `prices.notes` names what looked wrong.

# %% tags=["remove-input"]
ledger = {"in the file": len(sent)} | {why: -rows for why, rows in prices.dropped.items()}
ledger = pd.Series(ledger | {"kept": len(prices.table)}, name="Rows").rename(str.capitalize)
table(ledger, "The ledger of rows.", formats={"Rows": "{:,}"})
say("\n".join(f"- {note}" for note in prices.notes))

# %% tags=["hide-input"]
firm = prices.table.filter(symbol="007")
marked = firm.filter("suspect")
figure, ax = plt.subplots(figsize=(7.2, 2.8))
ax.plot(firm["date"], 100 * firm["ret"], linewidth=1)
ax.plot(marked["date"], 100 * marked["ret"], "X", markersize=9)
ax.set(ylabel="Return of firm 007 (%)")
ax.annotate("marked as suspect", (marked["date"][0], -90), (10, -3), textcoords="offset points")
show(
    figure,
    f"Monthly returns that stay near zero, but for one of {marked['ret'][0]:.0%} in "
    f"{marked['date'][0]:%B %Y}, which is marked with a cross.",
    caption="In a raw price, a ten-for-one split looks like ruin.",
)

# %% [markdown]
# The faults get different treatment, for different reasons.
#
# - A **repeated row** adds nothing, so one copy stays.
# - A **price of zero** is no price. The row goes, and the next month's return is unknown too, since
#   a return never bridges a gap.
# - A **suspect return** might be real, so it stays and is marked. Scores leave it out, and models
#   see it [tamed](06_panels.ipynb#what-we-learn-from-and-what-we-score) like any wild return. The
#   mark is a rule of thumb: look the event up, and use adjusted prices if you can get them.
#
# One fault leaves no trace in any ledger. If firms that failed were never in the file, nothing is
# dropped and the result is still biased. A file in which no firm ever stops trading, like this one,
# should make you ask how its firms were chosen.

# %% tags=["remove-cell"]
assert len(sent) == len(prices.table) + sum(prices.dropped.values())
assert len(marked) == 1 and marked["ret"][0] < -0.85 and prices.frequency == "monthly"

# %% tags=["remove-input"]
quiz("own-zero-price")

# %% [markdown]
# ## When was it known?
#
# The built-in characteristics come from prices, so they are known at each close. Yours need not be.
# Databases date an accounting figure by the period that it *describes*, and it is published later.
# So `load_prices` refuses your columns without a **lag**: the number of periods from a row's
# date until its values were public.
#
# The colleague says that January's surprise is announced during February. It is known by February's
# close, so the lag is 1, and the first return that it may forecast is March's.

# %% tags=["hide-input"]
figure, ax = plt.subplots(figsize=(7.2, 2.3))
ax.axvline(1, color="C7", linestyle=":")
ax.axvline(1.5, color="C6", linestyle="--")
ax.text(0.97, 2.5, "the row's date", ha="right")
ax.text(1.53, 2.5, "published, and the price jumps")
ax.barh([1.7, 0.7], 1, left=[1, 2], height=0.6, color=["C1", "C0"])
ax.text(2.04, 1.7, "a leak: holds the jump", va="center")
ax.text(2.5, 0.7, "a forecast", va="center", ha="center", color="white")
ax.set_xticks([0.5, 1.5, 2.5], ["January", "February", "March"])
ax.set_yticks([1.7, 0.7], ["lag 0", "lag 1"])
ax.set(xlim=(0, 3.05), ylim=(0.2, 3))
ax.tick_params(length=0)
ax.grid(False)
show(
    figure,
    "A timeline. A row is dated at the end of January and published in mid-February. With lag 0 it "
    "is paired with February's return, which holds the jump. With lag 1 it is paired with March's.",
    caption="The bars are the returns that January's row is asked to forecast.",
)

# %%
reading = {"duplicates": "last", "own": ["value", "surprise"], "lag": 1}
prices = lib.load_prices(file, **reading)
panel = lib.make_panel(prices, ["volatility", "momentum", "value", "surprise"])

# %% [markdown]
# One lag serves all your columns, so give the longest. That costs little for a slow ratio such as
# `value`. For annual accounts in monthly data, six months is the usual allowance.

# %% tags=["remove-input"]
quiz("own-lag-month")

# %% [markdown]
# ## Plan, then run
#
# Write the plan down before any score exists: the models, the number of factors and the windows.
# Ours has two static baselines and IPCA, with three years to validate and eight to test. With four
# characteristics and a few hundred dates there is little for a network to add, and each extra model
# is three more tests to allow for.

# %%
windows = {"valid_days": 1096, "test_days": 2922}  # calendar days
plan = lib.Settings(models=["market", "pca", "ipca"], n_factors=3, **windows)
study = lib.run_study(panel, plan)
results = study.table()

# %% tags=["hide-input"]
show(
    *lib.forecast_chart(results),
    caption=f"The {len(study.test.dates)} test months, with 95% intervals. Skill lies left of 1 "
    "and right of 0.",
)
say(f"""
    **Explaining.** {lib.verdicts.explanation_verdict(results)}

    **Forecasting.** {lib.verdicts.forecast_verdict(results)}

    **Trading.** {lib.verdicts.trading_verdict(results)}
""")

# %% [markdown]
# Something forecasts returns. But is it the surprise? Even PCA ranks the stocks, and it reads no
# characteristic. The verdict is about whole models, so the plan includes one more run, without the
# surprise. For contrast we also run what the colleague ran, with a lag of 0.


# %%
def ipca_scores(lag, names):
    panel = lib.make_panel(lib.load_prices(file, **reading | {"lag": lag}), names)
    return lib.run_study(panel, plan).table().row(by_predicate=IPCA_MEAN, named=True)


IPCA_MEAN = (pl.col("model") == "ipca") & (pl.col("forecaster") == "mean")
runs = {
    "Lag 1, with the surprise": ipca_scores(1, panel.names),
    "Lag 1, without it": ipca_scores(1, panel.names[:-1]),
    "Lag 0, with the surprise": ipca_scores(0, panel.names),
}
honest, without, leaky = runs.values()

# %% tags=["remove-input"]
cells = {
    name: {"Mean IC": interval(row, "ic", ".3f"), "Sharpe ratio": interval(row, "sharpe", ".1f")}
    for name, row in runs.items()
}
table(pd.DataFrame(cells).T, "IPCA with the mean forecaster, and 95% intervals.")

# %% [markdown]
# With the right lag the surprise adds nothing. With the wrong one the IC more than doubles, and its
# interval is narrow and far from zero. **No $p$-value warns of a leak**: it looks just like skill.
# The only hint is a Sharpe ratio too good to believe.
#
# Now unfold the cell that made the file. The premium belongs to `value`. The surprise moves prices
# when it is published and says nothing after that, so the colleague's claim is false.

# %% tags=["remove-cell"]
assert honest["ic_low"] > 0 and abs(honest["ic"] - without["ic"]) < 0.01
assert leaky["ic"] > 2 * honest["ic"] and leaky["ic_low"] > honest["ic_high"]
assert "better than chance, with" in lib.verdicts.forecast_verdict(results)
assert (results.filter(model="pca")["ic_low"] > 0).all()

# %% tags=["remove-input"]
quiz("own-find-leak")

# %% [markdown]
# ## From the command line
#
# `latentbook inspect` shows the ledger, and `latentbook fit` runs the whole study. In a terminal
# you would type `latentbook` and then the words that we pass to `main` here.

# %%
options = """--duplicates last --own value,surprise --lag 1
    --characteristics volatility,momentum,value,surprise
    --models market,pca,ipca --factors 3 --valid-days 1096 --test-days 2922"""
with redirect_stdout(StringIO()):
    lib.main(["fit", str(file), "--out", str(folder / "results"), *options.split()])
print(*sorted(path.name for path in (folder / "results").iterdir()))

# %% [markdown]
# | File | What it is for |
# |---|---|
# | `report.html` | reading and sharing: the verdicts, figures, splits and ledger, on one page |
# | `results.json` | your tables: every score, and the settings that made it |
# | `forecasts.parquet` | your own analysis: each forecast of each stock on each test date |
#
# The command calls the functions that we called, so the numbers are the same.

# %%
saved = json.loads((folder / "results" / "results.json").read_text(encoding="utf-8"))
ic = saved["models"]["ipca"]["forecasters"]["mean"]["ic"]
print(f"IPCA's mean IC: command line {ic:.4f}, Python {honest['ic']:.4f}")

# %% tags=["remove-cell"]
assert np.isclose(ic, honest["ic"])

# %% [markdown]
# Add `--refit` for yearly refits. To see Part II of this book rerun on your prices, use
# `latentbook build --data` with your file. [The manual](../docs/fitting.md) lists every option.
#
# ## Forecast the next date
#
# A fitted model is a few arrays and some settings. `Fitted` keeps them with the recipe for the
# panel, in a file that holds no code. Give it prices up to the latest close, and it forecasts the
# date after.

# %%
lib.Fitted.of(study, prices).save(folder / "model.npz")

ahead = lib.Fitted.load(folder / "model.npz").forecast_next(prices)
best = ahead.filter(IPCA_MEAN).sort("forecast", descending=True).head(3)

# %% tags=["remove-input"]
table(
    best.select("date", "symbol", "forecast").rename(str.capitalize),
    f"IPCA's three highest forecasts. The file ends on {prices.table['date'].max()}.",
    formats={"Forecast": "{:.2%}"},
)

# %% [markdown]
# From the command line, add `--save model.npz` to `fit`. Later, run
# `latentbook forecast model.npz` with the updated file. The weights stay as they were fitted, while
# the characteristics and the factors' history move on.
#
# Keep these forecasts, with the day on which you made them. Scored later, they are the one test
# that no leak and no hindsight can reach.
#
# ## A project
#
# Choose a market that this course has not used: another country, an industry, currencies or funds.
# You need at least 50 assets, and five years of daily or twenty of monthly data. Then ask whether
# **one characteristic of your own** helps to explain returns, and whether it helps to forecast
# them.
#
# 1. **Hand in a plan first**, on one page: the question, the source, the lag and its evidence, the
#    models, $K$, the windows, and the one score that will decide.
# 2. **Account for the data.** Give the ledger, look up three suspect returns, and say which assets
#    are missing from the file.
# 3. **Run the plan**, with and without your characteristic, against the market and PCA.
# 4. **Try to break it.** Lengthen the lag, shuffle your characteristic, and change the seed.
# 5. **Write at most 2,500 words.** Attach `report.html`, the commands, and a list of every run.
#
# ### Marking guide
#
# The marks are for the method. A well-supported null result can earn all of them.
#
# | Part | Marks | Full marks | At most half |
# |---|---|---|---|
# | Plan | 15 | fixed beforehand; departures are listed | choices follow the test scores |
# | Data | 25 | rows, lag and survivorship are accounted for | the lag has no evidence |
# | Models | 15 | baselines on the same dates; held-out $R^2$ | total $R^2$ offered as a forecast |
# | Inference | 25 | intervals, power, costs, every try counted | only the best run is shown |
# | Report | 20 | reproducible; claims match the intervals | a null is read as proof |
#
# ## Takeaways
#
# - Account for every row, and ask about the rows that were never in the file.
# - Date a characteristic by when it was public. A leak passes every statistical test.
# - Fix the plan first. To credit one characteristic, run the study without it too.
# - The command line and Python give the same numbers, and a saved model forecasts the next date.
# - Every model in this course was *data ≈ loadings × factors*.
#   The [chart of models](../which_model.md) says which to use when.
#
# ## Exercises
#
# ### Exercise 14.1: does the cleaning matter?
#
# Suppose that the colleague could not say which of two conflicting prices was right. Rerun IPCA
# under each of the three policies. What would you report?

# %% tags=["solution"]
by_policy = {}
for policy in "first", "last", "drop":
    other = lib.load_prices(file, **reading | {"duplicates": policy})
    scores = lib.run_study(lib.make_panel(other, panel.names), plan).table()
    by_policy[policy] = scores.filter(IPCA_MEAN)["ic"].item()
    print(f"{policy:5} IC {by_policy[policy]:.3f}")

# %% [markdown] tags=["solution"]
# The differences are far smaller than the interval, so name the policy that you planned and say
# that the others agree. Had they disagreed, the result would rest on three rows, and that would be
# the finding.

# %% [markdown]
# ### Exercise 14.2: a placebo
#
# Shuffle the two columns among the firms within each month, and rerun IPCA on them alone.
# `load_prices` takes a data frame, so no new file is needed. Do it five times. What should happen?

# %% tags=["solution"]
shuffled = prices.table.drop("suspect").to_pandas()
own, placebos = reading["own"], []
for _ in range(5):
    for name in own:
        shuffled[name] = shuffled.groupby("date")[name].transform(rng.permutation)
    placebo = lib.make_panel(lib.load_prices(shuffled, own=own, lag=0), own)
    placebos.append(lib.run_study(placebo, plan).table().filter(IPCA_MEAN)["ic"].item())
print("ICs:", np.round(placebos, 3))

# %% [markdown] tags=["solution"]
# The ICs should collapse to noise around zero, and they do. The lag is 0 because `prices.table` has
# been lagged already. A placebo checks the machinery, and not the dates: shuffling would destroy a
# leak just as it destroys a real signal.

# %% [markdown]
# ### Exercise 14.3: spot the leak from inside
#
# Compare each characteristic's [importance](09_conditional_autoencoder.ipynb#importance) in IPCA at
# lags 0, 1 and 2. What pattern should make you suspicious?

# %% tags=["solution"]
lost = {}
for lag in 0, 1, 2:
    lagged = lib.load_prices(file, **reading | {"lag": lag})
    run = lib.run_study(lib.make_panel(lagged, panel.names), plan)
    lost[f"Lag {lag}"] = lib.importance(run.results["ipca"].predictions.model, run.test)
formats = dict.fromkeys(lost, "{:.1f}")
table(100 * pd.DataFrame(lost), "Points of total $R^2$ lost.", formats)

# %% [markdown] tags=["solution"]
# `value` hardly notices the lag, while `surprise` falls off a cliff. A real signal can also be
# short-lived, so a cliff proves nothing. It tells you whose publication dates to check first.

# %% tags=["remove-cell"]
assert np.ptp(list(by_policy.values())) < 0.005 and np.abs(placebos).max() < honest["ic"] / 3
assert lost["Lag 0"]["surprise"] > 10 * abs(lost["Lag 1"]["surprise"])
assert lost["Lag 2"]["value"] > 0.8 * lost["Lag 0"]["value"]

# %% [markdown]
# ## Review

# %% tags=["remove-input"]
review(14)
