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
# <!-- slide: Today
# - Read a file, and account for every row.
# - Give each characteristic the right lag.
# - Plan a study, run it and read its verdict.
# - Catch a leak in a colleague's claim.
# -->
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
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl

import lib
from lib import Answer, check, claim, interval, label, quiz, review, say, show, table

# %% [markdown]
# ## Start here
#
# <!-- slide: Edit one cell, and the chapter follows your file
# [code: YOUR FILE]
# -->
#
# This chapter is a template. **Edit the next cell and no other**, then run them all: every table
# and sentence down to the worked example follows your file, which is only ever read. Until you
# name one, the course's 20 stocks stand in for it.

# %% tags=["parameters"]
# YOUR FILE AND ITS OPTIONS
file = "sample"  # such as Path("myprices.csv")
reading = {}  # such as {"duplicates": "last", "own": ["value"], "lag": 6}
universe = {}  # such as {"top": 100}; try {"start": "2015-01-01"}
plan = {"models": ["market", "pca", "ipca"], "n_factors": 3}  # try {"models": ["pca"]}

# %% [markdown]
# <!-- slide: The risk lies before the fit
# [figure]
# A mistake there raises no error, and often **improves** the result.
# -->
#
# You know the models by now, and fitting them takes one line. The risk lies in the steps before it,
# where a mistake raises no error and often *improves* the result.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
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
# ## Read it
#
# <!-- slide: Look at what was read, starting with the largest move
# [figure]
# [caption]
# -->
#
# `load_prices` works out titles, separators and the spelling of dates and numbers. It takes long
# and wide tables, in the formats that [its manual](../docs/data.md) lists. What a file cannot
# settle, it asks, and your answer goes in `reading`. Look first at the symbols: if one is not a
# stock, nothing that follows is worth reading.

# %%
prices = lib.load_prices(file, **reading)
print(f"{len(prices.calendar):,} {prices.frequency} dates, up to {prices.calendar[-1]}")
print(f"{len(prices.symbols):,} symbols, starting:")
print(fill(", ".join(prices.symbols[:20]), 80))
print(*(fill(f"Note: {note}", 80) for note in prices.notes), sep="\n")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
moves = prices.table.drop_nulls("ret")
wildest = moves.row(moves["ret"].abs().arg_max(), named=True)
stock = moves.filter(symbol=wildest["symbol"])
marked = stock.filter("suspect")
figure, ax = plt.subplots(figsize=(7.2, 2.8))
ax.plot(stock["date"], 100 * stock["ret"], linewidth=0.8)
ax.plot(wildest["date"], 100 * wildest["ret"], "o", markersize=13, markerfacecolor="none")
ax.plot(marked["date"], 100 * marked["ret"], "X", markersize=7, color="C6")
ax.set_title(wildest["symbol"], parse_math=False)
ax.set(ylabel="Return (%)")
ax.margins(y=0.12)
largest = f"{lib.signed(wildest['ret'], ',.0%')} on {wildest['date']}"
show(
    figure,
    f"One stock's {prices.frequency} returns over time. The largest, {largest}, is circled.",
    caption=f"The largest move in the file is {largest}. Look it up: was it news, a split or a "
    "typing error?" + " Crosses mark the returns that may be errors." * bool(len(marked)),
)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("own-ticker-output")

# %% [markdown]
# ## When was it known?
#
# <!-- slide: Which is the first return that it may forecast?
# A row is dated January, and holds January's earnings.
#
# They are announced during February.
# -->
#
# The built-in characteristics come from prices, so they are known at each close. Yours need not be.
# Databases date an accounting figure by the period that it *describes*, and it is published later.
# So `load_prices` refuses columns of your `own` without a **lag**: the number of periods from a
# row's date until its values were public.
#
# Say that January's earnings are announced during February. They are known by February's close, so
# the lag is 1, and the first return that they may forecast is March's.
#
# <!-- slide: March's: the lag is 1
# [figure]
# The **lag** counts the periods from a row's date until its values were public.
# -->

# %% jupyter={"source_hidden": true} tags=["hide-input"]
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

# %% [markdown]
# <!-- slide: A lag can be wrong both ways
# - **Too short** leaks the future, and looks like skill.
# - **Too long** quietly blunts the signal.
#
# For annual accounts, allow six months. Some research files are lagged already.
# -->
#
# Each column may have its own lag, as in `"lag": {"value": 6, "size": 0}`. For annual accounts in
# monthly data, six months is the usual allowance. If a figure is written only once a year, add
# `"carry": 12` to let it stand until the next: otherwise it is blank in eleven months of twelve,
# and a blank takes the middle rank. `panel.coverage()` counts the values that are there. A
# characteristic that is made from prices needs no lag, and can be
# [a function of your own](../docs/library.md#extending-it).
#
# Too *long* a lag is an error too, and a quiet one: it blunts a signal. Some research files are
# lagged already and some are not, so [the three standard ones](../docs/research.md) are read by
# name, as in `reading = {"layout": "gkx"}`.

# %%
panel = lib.make_panel(prices, **universe)
print(panel, fill(f"Characteristics: {', '.join(panel.names)}", 80), sep="\n")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("own-lag-month")

# %% [markdown]
# ## Plan, then run
#
# <!-- slide: Write the plan first, then run it
# [code: lib.run_study(panel]
# [figure]
# -->
#
# <!-- slide: The verdict, part one
# [result: Explaining.]
# -->
#
# <!-- slide: The verdict, part two
# [result: Forecasting.]
# -->
#
# <!-- slide: The verdict, part three
# [result: Trading.]
# -->
#
# <!-- slide: A verdict should end in a decision
# [result: What next.]
# -->
#
# The `plan` was written down before any score existed, and it should stay as it was. Keep it short,
# since every model adds tests, and the verdicts allow for all their tests by Holm's method. It can
# also fix the windows, as `valid_days` and `test_days`.

# %%
study = lib.run_study(panel, lib.Settings(**plan))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
show(
    *lib.forecast_chart(study.table()),
    caption=f"The {len(study.test.dates):,} test dates, with 95% intervals. Skill lies left of 1 "
    "and right of 0.",
)
say(f"""
    **Explaining.** {lib.verdicts.explanation_verdict(study)}

    **Forecasting.** {lib.verdicts.forecast_verdict(study)}

    **Trading.** {lib.verdicts.trading_verdict(study)}

    **What next.** {lib.verdicts.next_step(study)}
""")

# %% [markdown]
# ### What was dropped, and why
#
# <!-- slide: The ledger accounts for every row
# [table: The ledger]
# -->
#
# Cleaning is part of the method, and belongs in your paper. Each row of a file carries at most one
# return, and the **ledger** says what became of it.

# %%
fates = lib.ledger(prices, panel, study.test)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Each row of a file carries at most one return, and the ledger says what became of it"):
    assert sum(fates.values()) == prices.rows_read

# %% jupyter={"source_hidden": true} tags=["remove-input"]
counts = {lib.literal(why[0].upper() + why[1:]): rows for why, rows in fates.items()}
counts = pd.Series(counts | {"All rows read": prices.rows_read}, name="Rows")
table(counts, "The ledger. In a wide table, each filled cell is a row.", {"Rows": "{:,}"})
suspects = len(study.suspects)
say(
    f"The verdicts rest on {fates['scored on the test dates'] / prices.rows_read:.0%} of the rows. "
    + (
        f"Among them, {suspects:,} may be wrong: look them up in `study.suspects`."
        if suspects
        else "No move on the test dates looks like an error in the data."
    )
)

# %% [markdown]
# Different faults get different treatment.
#
# - A **repeated row** adds nothing, so one copy stays.
# - A **price of zero** is no price. The row goes, and the move across the gap is not scored as one
#   period's return. A portfolio that held the stock still bears it.
# - A **suspect return** [is scored](06_panels.ipynb#What-we-learn-from,-and-what-we-score), since it
#   might be real. If a verdict turns on it, you get both figures and no verdict. Then look the
#   event up and correct the file, or get adjusted prices.
#
# <!-- slide: One fault leaves no trace in any ledger
# If firms that failed were never in the file, nothing is dropped, and the result is still biased.
# [result: Here]
# -->
#
# One fault leaves no trace in any ledger. If firms that failed were never in the file, nothing is
# dropped and the result is still biased.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
last_dates = prices.table.group_by("symbol").agg(pl.col("date").max())["date"]
stopped = (last_dates < prices.calendar[-1]).sum()
say(
    f"Here {stopped:,} of the {len(last_dates):,} symbols stop before the data does, so at least "
    "some departures were kept. Ask whether all of them were."
    if stopped
    else "Here every symbol lasts until the data ends, so ask how they were chosen."
)
quiz("own-zero-price")

# %% [markdown]
# ## From the command line
#
# <!-- slide: The command line gives the same numbers
# [output: in Python]
# It also writes a report, the forecasts and the tables for your paper.
# -->
#
# `latentbook inspect` shows what was read, and `latentbook fit` runs the whole study. The next cell
# spells your options as that command, and runs it in a scratch folder. To keep the results, type it
# in a terminal, on one line.

# %%
saved = lib.fit_by_command(file, **reading, **universe, **plan)
for name, result in study.results.items():
    by_command = saved["models"][name]["held_out_r2"]
    in_python = result.held_out_r2.value
    print(f"{label(name)}: held-out R² {by_command:.2%}; in Python {in_python:.2%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("the numbers are the same"):
    assert np.isclose(by_command, in_python, atol=1e-4)

# %% [markdown]
# The command calls the functions that we called, so the numbers are the same. It writes these.
#
# | File | What it is for |
# |---|---|
# | `report.html` | reading and sharing: the verdicts, figures, splits and ledger, on one page |
# | `results.json` | your tables: every score, and the settings that made it |
# | `forecasts.parquet` | your own analysis: each forecast of each stock on each test date |
# | `factors.parquet`, `loadings.parquet` | each model's factors and loadings, for every fit |
# | `tables/` | your paper: the report's tables, as CSV and LaTeX |
#
# Add `--refit` for yearly refits. To see Part II of this book rerun on your prices, use
# `latentbook build --data` with your file. [The manual](../docs/fitting.md) lists every option.
#
# ## Forecast the next date
#
# <!-- slide: Forecast the date after the data ends
# [table: highest forecasts]
# Keep these, and score them later. No leak and no hindsight can reach that test.
# -->
#
# A fitted model is a few arrays and some settings. `Fitted` keeps them with the recipe for the
# panel, and can `save` them in a file that holds no code. Give it prices up to the latest close,
# and it forecasts the date after.

# %%
fitted = lib.Fitted.of(study, prices, start=universe.get("start"))
last_model = plan["models"][-1]
ahead = fitted.forecast_next(prices).filter(model=last_model, forecaster="mean")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
best = ahead.sort("forecast", descending=True, maintain_order=True).head(3).to_pandas()
best = best.assign(symbol=best["symbol"].map(lib.literal))[["date", "symbol", "forecast"]]
table(
    best.rename(columns=str.capitalize),
    f"The three highest forecasts of {label(last_model)}. The data ends on {prices.calendar[-1]}.",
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
# ## A worked example
#
# <!-- slide: Do earnings surprises forecast returns?
# A colleague says so, and sends this file.
# [output: Month-end data]
# What must you ask before you run anything?
# -->
#
# From here on we leave your file alone. A colleague sends you theirs, with a claim: *earnings
# surprises forecast returns*. It has 25 years of month-end prices for 120 firms, a valuation ratio,
# and each firm's earnings surprise. Is the claim true?
#
# We simulate it, faults and all, so that we can check our answer against the truth. Do not read the
# next cell until then.

# %% jupyter={"source_hidden": true} tags=["hide-input", "sealed"]
# The colleague's file. Run this cell now, and read it later.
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
attachment = Path(scratch.name, "colleague.csv")
text = sent.to_csv(sep=";", decimal=",", float_format="%.4f", index=False, lineterminator="\n")
attachment.write_text("Month-end data, all firms\n" + text, encoding="utf-8")
print(*attachment.read_text(encoding="utf-8").splitlines()[:5], sep="\n")

# %% [markdown]
# The title, the semicolons and the decimal commas are no trouble. Something else is.

# %%
try:
    lib.load_prices(attachment)
except lib.InputError as refusal:
    print(fill(str(refusal), 80))

# %% [markdown]
# <!-- slide: Ask what the file cannot tell you
# - Which of two conflicting prices is right? **The later.**
# - When is a month's surprise announced? **During the next month.**
# [code: told = | told = ]
# -->
#
# Two prices for one firm on one date are a question of fact, so we ask the colleague. The later
# rows are corrections. We also ask when a month's surprise is announced: during the next month.

# %%
told = {"duplicates": "last", "own": ["value", "surprise"], "lag": 1}
theirs = lib.load_prices(attachment, **told)
print(*(f"{why}: {rows}" for why, rows in theirs.dropped.items()), sep="\n")
print(*(fill(note, 80) for note in theirs.notes if "007" in note))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("This one falls before the test dates"):
    split = theirs.table.filter("suspect", symbol="007")
    assert split["ret"].item() < -0.85 and (theirs.calendar[-1] - split["date"].item()).days > 2922

# %% [markdown]
# Firm 007 did not lose nine tenths of its value. In a raw price, a ten-for-one split looks like
# ruin. This one falls before the test dates, so it reaches no score, and models see it winsorised.
#
# Our plan is IPCA with the mean forecaster, three years to validate and eight to test. A score is
# about a whole model, so to credit the surprise we must also run without it. For contrast we add
# what the colleague ran, with a lag of 0.

# %%
names = ["volatility", "momentum", "value", "surprise"]
test_of_claim = lib.Settings(["ipca"], valid_days=1096, test_days=2922)


def ipca_scores(data, names):
    scores = lib.run_study(lib.make_panel(data, names), test_of_claim).table()
    return scores.filter(forecaster="mean").row(0, named=True)


# %%
honest, without = ipca_scores(theirs, names), ipca_scores(theirs, names[:-1])
leaky = ipca_scores(lib.load_prices(attachment, **told | {"lag": 0}), names)

# %% jupyter={"source_hidden": true} tags=["remove-input"]
runs = {
    "Lag 1, with the surprise": honest,
    "Lag 1, without it": without,
    "Lag 0, with the surprise": leaky,
}
cells = {
    name: {"Mean IC": interval(row, "ic", ".3f"), "Sharpe ratio": interval(row, "sharpe", ".1f")}
    for name, row in runs.items()
}
table(pd.DataFrame(cells).T, "IPCA with the mean forecaster, and 95% intervals.")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
with claim("Something forecasts returns, but with the right lag the surprise adds nothing to it"):
    assert honest["ic_low"] > 0 and abs(honest["ic"] - without["ic"]) < 0.01
with claim("With the wrong one the IC more than doubles"):
    assert leaky["ic"] > 2 * honest["ic"] and leaky["ic_low"] > honest["ic_high"]

# %% [markdown]
# <!-- slide: With the right lag, the surprise adds nothing
# [last table]
# **No $p$-value warns of a leak.** The only hint is a Sharpe ratio too good to believe.
# -->
#
# Something forecasts returns, but with the right lag the surprise adds nothing to it. With the
# wrong one the IC more than doubles, and its interval is narrow and far from zero. **No $p$-value
# warns of a leak**: it looks just like skill. The only hint is a Sharpe ratio too good to believe.
#
# Now read the cell that made the file. The premium belongs to `value`. The surprise moves prices
# when it is published and says nothing after that, so the colleague's claim is false.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
quiz("own-find-leak")

# %% [markdown]
# ## A project
#
# <!-- slide: Your project: one characteristic, in a new market
# 1. Hand in a plan first.
# 2. Account for the data.
# 3. Run the plan, with and without your characteristic.
# 4. Try to break it.
# 5. Write it up, and list every run.
# -->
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
# <!-- slide: The marks are for the method
# [table | Marks]
# A well-supported null result can earn them all.
# -->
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
# <!-- slide: Takeaways
# - Account for every row, and ask about those that were never in the file.
# - Date a characteristic by when it was public. A leak passes every statistical test.
# - Fix the plan first. To credit a characteristic, run the study without it too.
# -->
#
# - Account for every row, and ask about the rows that were never in the file.
# - Date a characteristic by when it was public. A leak passes every statistical test.
# - Fix the plan first. To credit one characteristic, run the study without it too.
# - The command line and Python give the same numbers, and a saved model forecasts the next date.
# - The [chart of models](../which_model.md) says which model to use when. [Chapter
#   15](15_testing_a_model.ipynb) gives the tests that a referee will ask of it.
#
# ## Exercises
#
# All three use the worked example, and not your file.
#
# ### Exercise 14.1: does the cleaning matter?
#
# Suppose that the colleague could not say which of two conflicting prices was right. Rerun IPCA
# under each of the three policies. What would you report?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# The policies are `"first"`, `"last"` and `"drop"`. `told | {"duplicates": policy}` changes that
# option and keeps the others, and `ipca_scores(data, names)["ic"]` is the score.
#
# </details>

# %% tags=["answer"]
ics = ...  # three mean ICs, one for each policy


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("14.1", "ics")
def expected():
    mistakes = {"The surprise is leaking. Keep the lag of 1 in `told`.": [leaky["ic"]] * 3}
    yield Answer([honest["ic"]] * 3, mistakes, within=0.005)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 14.1
ics = []
for policy in "first", "last", "drop":
    other = lib.load_prices(attachment, **told | {"duplicates": policy})
    ics.append(ipca_scores(other, names)["ic"])
    print(f"{policy:5} IC {ics[-1]:.3f}")
with claim("The differences are far smaller than the interval"):
    assert np.ptp(ics) < 0.005

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 14.1</b>: what it shows</summary>
#
# The differences are far smaller than the interval, so name the policy that you planned and say
# that the others agree. Had they disagreed, the result would rest on three rows, and that would be
# the finding.
#
# </details>

# %% [markdown]
# ### Exercise 14.2: a placebo
#
# Shuffle the two columns among the firms within each month, and rerun IPCA on them alone.
# `load_prices` takes a data frame, so no new file is needed. Do it five times. What should happen?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# Start from `theirs.table.select("date", "symbol", "ret", "value", "surprise")`. In pandas,
# `groupby("date")[name].transform(rng.permutation)` shuffles within each month. That table is
# lagged already.
#
# </details>

# %% tags=["answer"]
shuffled = ...  # one of your frames, with columns date, symbol, ret, value and surprise
placebos = ...  # five mean ICs


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("14.2", "shuffled", "placebos")
def expected():
    def verdict(frame):
        keys = ["date", "symbol"]
        rows = pd.DataFrame({name: np.asarray(frame[name]) for name in [*keys, "value"]}).dropna()
        rows = rows.astype({"date": "datetime64[ms]"}).merge(real, on=keys, suffixes=("", "_real"))
        means = rows.groupby("date")[["value", "value_real"]].mean()
        if rows["value"].corr(rows["value_real"]) > 0.2:
            return "unmoved"
        return "within months" if means.corr().iloc[0, 1] > 0.9 else "across months"

    real = theirs.table.select("date", "symbol", "value").drop_nulls().to_pandas()
    scrambled = real.assign(value=np.random.default_rng(0).permutation(real["value"]))
    mistakes = {
        "Each firm still has its own `value`.": verdict(real),
        "You have shuffled across months. Keep each month's values in it.": verdict(scrambled),
    }
    yield Answer("within months", mistakes, probe=verdict)
    mistakes = {"These are as large as the real IC. Use the shuffled frame.": [honest["ic"]] * 5}
    yield Answer(np.zeros(5), mistakes, within=honest["ic"] / 2.5)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 14.2
own, placebos = told["own"], []
shuffled = theirs.table.select("date", "symbol", "ret", *own).to_pandas()
for _ in range(5):
    for name in own:
        shuffled[name] = shuffled.groupby("date")[name].transform(rng.permutation)
    placebos.append(ipca_scores(lib.load_prices(shuffled, own=own, lag=0), own)["ic"])
print("ICs:", np.round(placebos, 3))
with claim("The ICs should collapse to noise around zero, and they do"):
    assert np.abs(placebos).max() < honest["ic"] / 3

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 14.2</b>: what it shows</summary>
#
# The ICs should collapse to noise around zero, and they do. The lag is 0 because `theirs.table` has
# been lagged already. A placebo checks the machinery, and not the dates: shuffling would destroy a
# leak just as it destroys a real signal.
#
# </details>

# %% [markdown]
# ### Exercise 14.3: spot the leak from inside
#
# Compare each characteristic's [importance](09_conditional_autoencoder.ipynb#Importance) in IPCA at
# lags 0, 1 and 2. What pattern should make you suspicious?

# %% [markdown] tags=["hint"]
# <details><summary><b>Hint</b></summary>
#
# For each lag, load the file again, and run `lib.run_study` with `test_of_claim`. The fitted model
# is `run.results["ipca"].predictions.model`, and `lib.importance` takes it with `run.test`.
#
# </details>

# %% tags=["answer"]
surprise_lost = ...  # the importance of `surprise` at lags 0, 1 and 2, as fractions


# %% cellView="form" jupyter={"source_hidden": true} tags=["check"]
@check("14.3", "surprise_lost")
def expected():
    lost = []
    for lag in range(3):
        lagged = lib.make_panel(lib.load_prices(attachment, **told | {"lag": lag}), names)
        train, valid, test = lib.make_splits(lagged, test_of_claim)[0]
        lost.append(lib.importance(lib.IPCA(3).fit(train, valid), test)["surprise"])
    mistakes = {"Every run has a lag of 1. Load the file again for each.": [lost[1]] * 3}
    yield Answer(lost, mistakes, rtol=0.05, within=0.002)


# %% cellView="form" jupyter={"source_hidden": true} tags=["solution"]
# %%solution 14.3
lost = {}
for lag in 0, 1, 2:
    lagged = lib.load_prices(attachment, **told | {"lag": lag})
    run = lib.run_study(lib.make_panel(lagged, names), test_of_claim)
    lost[f"Lag {lag}"] = lib.importance(run.results["ipca"].predictions.model, run.test)
formats = dict.fromkeys(lost, "{:.1f}")
table(100 * pd.DataFrame(lost), "Points of total $R^2$ lost.", formats)
surprise_lost = [each["surprise"] for each in lost.values()]
with claim("`value` hardly notices the lag, while `surprise` falls off a cliff"):
    assert lost["Lag 0"]["surprise"] > 10 * abs(lost["Lag 1"]["surprise"])
    assert lost["Lag 2"]["value"] > 0.8 * lost["Lag 0"]["value"]

# %% [markdown] tags=["solution"]
# <details><summary><b>Solution 14.3</b>: what it shows</summary>
#
# `value` hardly notices the lag, while `surprise` falls off a cliff. A real signal can also be
# short-lived, so a cliff proves nothing. It tells you whose publication dates to check first.
#
# </details>

# %% [markdown]
# ## Review

# %% jupyter={"source_hidden": true} tags=["remove-input"]
review(14)
