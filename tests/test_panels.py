"""Prices to a panel: the formulas, the point-in-time promise, and the textbook's traps."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import rankdata

from lib import InputError
from lib.characteristics import measure
from lib.datasets.reading import read_prices
from lib.panels import least_squares
from lib.simulate import simulate_market
from lib.universe import make_panel

DAYS = pd.bdate_range("2020-01-01", periods=330)


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    returns = rng.normal(0, 0.01, (len(DAYS), 1)) + rng.normal(0, 0.015, (len(DAYS), 12))
    close = pd.DataFrame(50 * (1 + returns).cumprod(0), DAYS, list("ABCDEFGHIJKL"))
    long = close.rename_axis(index="date", columns="symbol").stack().reset_index(name="close")
    return long.assign(volume=rng.integers(1000, 9000, len(long)))


def frame(rows, **options):
    return make_panel(read_prices(rows), **options).to_frame().sort("date", "symbol")


def at(rows, symbol, day):
    return (rows.symbol == symbol) & (rows.date == DAYS[day])


def test_characteristics_match_pandas(rows):
    close, volume = (
        rows.pivot(index="date", columns="symbol", values=v) for v in ("close", "volume")
    )
    returns = close.pct_change()
    market = returns.mean(axis=1)
    expected = {
        "dollar_volume": np.log(close * volume).rolling(21).mean(),
        "volatility": returns.rolling(21).std(),
        "reversal": close.pct_change(21),
        "momentum": close.shift(21) / close.shift(252) - 1,
        "mean_return": returns.rolling(21).mean(),
        "beta": returns.rolling(252).cov(market).div(market.rolling(252).var(), axis=0),
    }
    ours = measure(read_prices(rows), list(expected)).sort("date", "symbol")
    for name, values in expected.items():
        np.testing.assert_allclose(ours[name], values[252:].to_numpy().ravel(), atol=1e-10)


def test_yesterdays_ranks_meet_todays_return(rows):
    close = rows.pivot(index="date", columns="symbol", values="close").to_numpy()
    today = frame(rows).filter(date=DAYS[300].date())
    np.testing.assert_allclose(today["ret"], close[300] / close[299] - 1)
    ranks = 2 * rankdata(close[299] / close[278]) / 13 - 1
    np.testing.assert_allclose(today["reversal"], ranks, atol=1e-7)


def test_changing_the_future_leaves_the_past_alone(rows):
    later = rows.date > DAYS[290]
    changed = rows.assign(volume=rows.volume.where(~later, rows.volume[::-1].to_numpy() * 50))
    changed = changed[~(later & (rows.symbol == "C"))]
    past = pl.col("date") <= DAYS[291].date()
    before, after = (frame(table, top=9).filter(past).drop("ret") for table in (rows, changed))
    assert before.equals(after)


def test_row_order_and_symbol_names_change_nothing(rows):
    renamed = rows.assign(symbol=rows.symbol.map(lambda s: chr(200 - ord(s) - 20) + "x"))
    one, other = (
        make_panel(read_prices(t)) for t in (rows, renamed.sample(frac=1, random_state=1))
    )
    np.testing.assert_array_equal(one.z, other.z)
    np.testing.assert_array_equal(one.returns, other.returns)


def test_a_nan_price_is_a_missing_label_and_never_a_rank(rows):
    rows.loc[at(rows, "A", 300), "close"] = np.nan
    panel = frame(rows)
    own = dict(panel.filter(symbol="A").select("date", "ret").iter_rows())
    assert own[DAYS[300].date()] is None  # it was eligible the evening before
    assert own.get(DAYS[301].date()) is None  # a two-day return never stands in for one day's
    assert own[DAYS[302].date()] is not None
    assert np.abs(panel.drop("date", "symbol", "ret").to_numpy()).max() < 1


def test_windows_count_dates_and_not_rows(rows):
    away = (rows.symbol == "A") & rows.date.between(DAYS[270], DAYS[299])
    back = frame(rows[~away]).filter(pl.col("date") > DAYS[270].date(), symbol="A")
    assert back["date"].min() == DAYS[315].date()  # two thirds of a month of new returns


@pytest.mark.parametrize("name", ["dollar_volume", "volatility", "reversal", "mean_return"])
def test_a_window_needs_two_thirds_of_its_dates(rows, name):
    away = (rows.symbol == "A") & rows.date.between(DAYS[270], DAYS[299])
    back = measure(read_prices(rows[~away]), [name]).drop_nulls(name)
    first = back.filter(pl.col("date") > DAYS[270].date(), symbol="A")["date"].min()
    starts = 300 if name in ("dollar_volume", "reversal") else 301  # day 300 has no day's return
    assert first == DAYS[starts + 13].date()


def test_a_wild_return_counts_for_at_most_a_half_in_betas_market(rows):
    rows.loc[(rows.symbol == "A") & (rows.date >= DAYS[280]), "close"] *= 0.1
    rows.loc[(rows.symbol == "B") & (rows.date >= DAYS[290]), "close"] *= 3
    returns = rows.pivot(index="date", columns="symbol", values="close").pct_change()[-252:]
    slopes = np.polyfit(returns.clip(-0.5, 0.5).mean(axis=1), returns, 1)[0]
    ours = measure(read_prices(rows), ["beta"]).filter(date=DAYS[-1].date()).sort("symbol")
    np.testing.assert_allclose(ours["beta"], slopes)


def test_a_stock_that_trades_on_after_a_total_loss_still_has_a_reversal(rows):
    rows["return"] = rows.groupby("symbol").close.pct_change().mask(at(rows, "A", 300), -1)
    ours = measure(read_prices(rows[["date", "symbol", "return"]]), ["reversal"])
    after = ours.filter(date=DAYS[305].date(), symbol="A")["reversal"].item()
    assert after == pytest.approx(-1, abs=0.001)


def test_the_suspect_mark_sits_on_the_return_that_it_doubts(rows):
    rows.loc[(rows.symbol == "A") & (rows.date >= DAYS[300]), "close"] *= 1000
    panel = make_panel(read_prices(rows), ahead=True)
    assert panel.returns[panel.suspect] == pytest.approx([999], rel=0.1)


def test_a_date_needs_two_more_stocks_than_characteristics(rows):
    absent = rows.symbol.isin(list("ABCDE")) & (rows.date >= DAYS[327])
    panel = make_panel(read_prices(rows[~absent & ~at(rows, "F", 328) & ~at(rows, "F", 329)]))
    assert (panel.dates[-1], panel.counts[-1]) == (DAYS[328], 7)
    assert panel.notes[-1].endswith("fewer than 7 eligible stocks: 1.")
    assert panel.left_out["too few eligible stocks"] == 6


def test_a_stray_weekend_row_does_not_shrink_monday(rows):
    stray = pd.DataFrame(
        {"date": [pd.Timestamp("2021-02-06")], "symbol": "A", "close": 50.0, "volume": 10}
    )
    assert frame(pd.concat([rows, stray])).equals(frame(rows))


def test_one_day_without_volume_deletes_no_row(rows):
    whole = len(frame(rows))
    rows.loc[at(rows, "A", 280), "volume"] = 0
    assert len(frame(rows)) == whole


def test_the_universe_is_the_most_liquid(rows):
    rows.loc[rows.symbol.isin(["A", "B"]), "volume"] = 1
    assert set(frame(rows, top=10)["symbol"]) == set("CDEFGHIJKL")


def test_data_without_volume_does_without_and_says_so(rows):
    panel = make_panel(read_prices(rows.drop(columns="volume")))
    assert panel.names == ("volatility", "reversal", "momentum", "beta")
    assert "no volume" in panel.notes[0]


def test_the_day_ahead_has_characteristics_and_no_returns(rows):
    panel = make_panel(read_prices(rows), ahead=True)
    assert panel.dates[-1] == (DAYS[-1] + pd.offsets.BDay()).to_datetime64()
    assert np.isnan(panel[-1:].returns).all() and panel.counts[-1] == 12


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"top": 0}, "at least 1"),
        ({"top": 1}, "Too few stocks: 1, where 5 characteristics need at least 7"),
        ({"top": 7, "start": "2020-06-01"}, "Too little history"),
        ({"start": "2020-06-01"}, "Too little history"),
        ({"start": "2030-01-01"}, "No prices"),
        ({"characteristics": ["size"]}, "cannot supply"),
    ],
)
def test_an_impossible_panel_names_its_cause(rows, options, cause):
    with pytest.raises(InputError, match=cause):
        make_panel(read_prices(rows), **options)


def test_managed_portfolios_are_the_joint_regression():
    panel = simulate_market(40, 20, exit_rate=0.05).panel
    for t, rows in enumerate(panel.rows()):
        known = np.isfinite(panel.returns[rows])
        z = np.column_stack([panel.z[rows], np.ones(40)])
        expected = np.linalg.lstsq(z[known], panel.returns[rows][known])[0]
        np.testing.assert_allclose(panel.managed[t], expected, atol=1e-10)


def test_managed_portfolios_recover_exact_slopes():
    panel, slopes = simulate_market(40, 5).panel, np.array([0.1, -0.2, 0.3, 0, 0.5])
    exact = replace(panel, returns=panel.z @ slopes + 0.01)
    np.testing.assert_allclose(exact.managed, np.tile([*slopes, 0.01], (5, 1)), atol=1e-9)


def test_a_bad_price_is_tamed_and_a_market_crash_is_not():
    panel = simulate_market(40, 2, exit_rate=0).panel
    returns = panel.returns - 0.3 * (panel.day == 1)
    returns[0] = 100
    winsorised = replace(panel, returns=returns).winsorised
    assert winsorised[0] < 0.5
    np.testing.assert_array_equal(winsorised[1:], returns[1:])


@pytest.mark.parametrize(("stocks", "tail"), [(4, 1), (11, 1), (12, 2), (21, 2), (101, 10)])
def test_taming_stops_five_ranges_beyond_the_outer_tenths(stocks, tail):
    panel = simulate_market(stocks, 1, exit_rate=0).panel
    returns = np.r_[-100, panel.returns[2:], 100]
    low, high = (
        np.quantile(returns, 0.1, method="higher"),
        np.quantile(returns, 0.9, method="lower"),
    )
    assert np.sum(returns < low) == tail
    expected = returns.clip(low - 5 * (high - low), high + 5 * (high - low))
    np.testing.assert_allclose(replace(panel, returns=returns).winsorised, expected)


@pytest.mark.parametrize("returns", [[0.01, 0.02, 9], [0, 0, 0, 0, 0.01]])
def test_a_date_with_no_crowd_or_no_spread_is_not_tamed(returns):
    panel = replace(simulate_market(len(returns), 1).panel, returns=np.array(returns))
    assert panel.winsorised.tolist() == returns


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
def test_least_squares_is_the_pseudo_inverse_in_any_units(scale):
    rng = np.random.default_rng(0)
    columns, returns = scale * rng.normal(size=(30, 2))[:, [0, 1, 1]], rng.normal(size=30)
    (ours,) = least_squares((columns.T @ columns)[None], (returns @ columns)[None])
    np.testing.assert_allclose(ours, np.linalg.pinv(columns) @ returns, rtol=1e-3)


def test_keeping_some_characteristics_is_asking_for_those_alone(rows):
    prices = read_prices(rows)
    some = make_panel(prices, ["volatility", "reversal", "beta"]).only([True, False, True])
    asked = make_panel(prices, ["volatility", "beta"])
    assert some.to_frame().equals(asked.to_frame()) and some.coverage().equals(asked.coverage())


def test_a_panel_is_read_only_and_splits_by_calendar_days():
    panel = simulate_market(10, 100).panel
    train, valid, test = panel.split(valid_days=14, test_days=28)
    assert [len(part.dates) for part in (train, valid, test)] == [70, 10, 20]
    assert repr(valid) == "Panel(100 rows on 10 dates, 2000-04-10 to 2000-04-21)"
    with pytest.raises(ValueError, match="read-only"):
        test.returns[0] = 0
