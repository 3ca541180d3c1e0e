"""Every way of writing the same prices gives the same table, or a message that says why not."""

import gzip
import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from lib import InputError
from lib.course.cli import main
from lib.datasets.reading import options, read_prices

SYMBOLS = ["007", "KO", "NA"]


@pytest.fixture
def wide():
    """Thirty weekdays of three prices, one of them in the thousands."""
    steps = np.random.default_rng(0).normal(0, 0.02, (30, 3))
    prices = ([20, 1500, 80] * np.exp(steps.cumsum(axis=0))).round(2)
    return pd.DataFrame(prices, pd.bdate_range("2021-03-01", periods=30, name="date"), SYMBOLS)


@pytest.fixture
def long(wide):
    return wide.reset_index().melt("date", var_name="symbol", value_name="close")


@pytest.fixture
def read(tmp_path):
    def read(text, **given):
        path = tmp_path / "X [1].csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode("utf-8"))
        return read_prices(path, **given)

    return read


def assert_returns(prices, wide):
    """The returns are those that pandas computes from the clean prices."""
    found = prices.table.to_pandas().pivot(index="date", columns="symbol", values="ret")
    assert list(found.columns) == list(wide.columns)
    assert list(found.index) == list(wide.index)
    np.testing.assert_allclose(found, wide.pct_change(fill_method=None), atol=1e-9)


def csv(frame, **given):
    return frame.to_csv(index=False, lineterminator="\n", **given)


def spelt(long, number, **given):
    return csv(long.assign(close=long["close"].map(number)), **given)


def german(price):
    return f"{price:,.2f} €".translate(str.maketrans(",.", ".,"))


WRITERS = {
    "clean": csv,
    "decimal commas": lambda long: csv(long, sep=";", decimal=","),
    "tabs": lambda long: csv(long, sep="\t"),
    "windows": lambda long: "\ufeff" + csv(long).replace("\n", "\r\n"),
    "spaces before quotes": lambda long: csv(long, quoting=1).replace(",", ", "),
    "old Mac": lambda long: csv(long).replace("\n", "\r"),
    "long title": lambda long: "Some words, and more.\n" * 30 + csv(long, sep=";"),
    "blank first column": lambda long: "," + csv(long).replace("\n", "\n,"),
    "capitals": lambda long: csv(long).upper(),
    "mixed case": lambda long: csv(long).replace("KO", "ko", 3),
    "blank rows": lambda long: csv(long).replace("\n", "\n\n,,\n"),
    "title and footnote": lambda long: f"Prices, 2021\nDate,2021-05-01\n\n{csv(long)}From: me\n",
    "newest first": lambda long: csv(long[::-1]),
    "stray characters": lambda long: csv(long).replace("KO", "ＫO\u200b ", 2),
    "pandas index": lambda long: long.to_csv(),
    "two files joined": lambda long: csv(long[:40]) + csv(long[35:]),
    "dollars": lambda long: spelt(long, "${:,.2f}".format),
    "euros": lambda long: spelt(long, german, sep=";"),
    "other names": lambda long: csv(long.set_axis(["<DATE>", " Ticker", "Adj. Close"], axis=1)),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_text_as_people_save_it(read, long, wide, writer):
    assert_returns(read(WRITERS[writer](long)), wide)


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%Y%m%d",
        "%Y/%m/%d",
        "%d-%b-%y",
        "%d%b%Y",
        "%A, %B %d, %Y",
        "%m/%d/%Y 4:00 PM",
        "%Y-%m-%dT00:00:00+09:00",
        "%Y-%m-%d 23:00:00-05:00",
    ],
)
def test_date_spellings(read, long, wide, spelling):
    assert_returns(read(csv(long, date_format=spelling)), wide)


@pytest.mark.parametrize("spelling", ["%Y%m", "%Y-%m", "%m/%Y", "%b %Y", "%Ym%m"])
def test_a_month_alone_is_its_last_day(read, wide, spelling):
    wide.index = pd.date_range("2019-01-31", periods=30, freq="ME")
    assert_returns(read(wide.to_csv(date_format=spelling)), wide)


def test_tokyo_midnight_saved_in_utc_keeps_its_day(wide):
    assert_returns(read_prices(wide.tz_localize("Asia/Tokyo")), wide)
    assert_returns(read_prices(wide.tz_localize("Asia/Tokyo").tz_convert("UTC")), wide)


def test_day_or_month_first_is_never_guessed(read, wide):
    text = wide[:10].to_csv(date_format="%d/%m/%Y")
    with pytest.raises(InputError, match="'01/03/2021' could be day-first.*'%d/%m/%Y'"):
        read(text)
    assert_returns(read(text, date_format="%d/%m/%Y"), wide[:10])


def test_containers(tmp_path, long, wide):
    long.to_parquet(tmp_path / "long.parquet")
    wide.to_parquet(tmp_path / "wide.parquet")
    wide.assign(remark="checked").to_csv(tmp_path / "wide.csv")
    (tmp_path / "long.csv.gz").write_bytes(gzip.compress(csv(long).encode()))
    pl.from_pandas(long).write_excel(tmp_path / "long.xlsx", position="B3")
    long.to_csv(tmp_path / "long.zip", index=False)
    long.to_stata(tmp_path / "long.dta", write_index=False)
    long.to_feather(tmp_path / "long.feather")
    stacked = wide.rename_axis(None).stack().rename("close")
    frames = [long, wide, long.set_index(["date", "symbol"]), pl.from_pandas(long).lazy()]
    for source in [*tmp_path.iterdir(), *frames, wide.rename_axis(None), stacked]:
        assert_returns(read_prices(source), wide)


def test_a_folder_of_one_file_a_ticker(tmp_path, wide):
    for symbol in wide:
        wide[symbol].rename("Close").to_csv(tmp_path / f"{symbol}.csv")
    (tmp_path / "BAD.csv").write_text('{"Error Message": "no such ticker"}', encoding="utf-8")
    prices = read_prices(tmp_path)
    assert_returns(prices, wide)
    assert any("BAD.csv" in note for note in prices.notes)
    wide["KO"].rename("Adj Close").to_csv(tmp_path / "KO.csv")
    prices = read_prices(tmp_path)
    assert_returns(prices, wide)
    assert "Not adjusted, unlike the other prices: '007', 'NA'." in prices.notes
    wide["KO"].pct_change().rename("Return").to_csv(tmp_path / "KO.csv")
    with pytest.raises(InputError, match="same columns"):
        read_prices(tmp_path)


@pytest.mark.parametrize("by_ticker", [False, True])
def test_yfinance_headers(read, wide, by_ticker):
    fields = {"Adj Close": wide, "Close": wide + 5, "Volume": wide * 0 + 10}
    frame = pd.concat(fields, axis=1, names=["Price", "Ticker"])
    frame = frame.swaplevel(axis=1) if by_ticker else frame
    for prices in read(frame.to_csv()), read(frame.rename_axis(None).to_csv()), read_prices(frame):
        assert_returns(prices, wide)
        assert prices.table["dollar_volume"][0] == pytest.approx(10 * (wide.iloc[0, 0] + 5))


def test_several_sheets_need_a_choice(tmp_path, long, wide):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Prices")
        pl.from_pandas(long).write_excel(book, "US")
        pl.from_pandas(long[:9]).write_excel(book, "UK")
    with pytest.raises(InputError, match="'US', 'UK'.*sheet='US'"):
        read_prices(tmp_path / "book.xlsx")
    assert_returns(read_prices(tmp_path / "book.xlsx", sheet="US"), wide)


def test_units_of_returns_do_not_matter(read, wide):
    returns = wide.pct_change()[1:]
    expected = read_prices(returns).table
    np.testing.assert_allclose(expected["ret"], returns.to_numpy().T.ravel())
    with_signs = returns.map("{:.10%}".format).to_csv()
    for prices in read_prices(100 * returns), read(with_signs), read(with_signs, units="percent"):
        assert_frame_equal(prices.table, expected)
    with pytest.raises(InputError, match="units='percent'"):
        read_prices(8 * returns)
    with pytest.raises(InputError, match="gross returns"):
        read_prices(1 + returns)


def test_ken_frenchs_layout(read):
    prices = read(
        "Made up, in the library's layout.\n\n  Value weighted\n,Food ,Fun\n"
        "199001,  2.50, -99.99\n199002, -1.00,  4.00\n199003, -3.00,  1.50\n\n"
        "  Equal weighted\n,Food ,Fun\n199001, 9.00, 9.00\n"
    )
    assert prices.frequency == "monthly"
    assert prices.table["date"][0] == date(1990, 1, 31)
    assert prices.table["ret"].to_list() == pytest.approx([0.025, -0.01, -0.03, 0.04, 0.015])


def test_crsp_conventions(read):
    table = read(
        "PERMNO,date,PRC,VOL,RET,DLRET\n"
        "1,20100129,30,10,C,\n1,20100226,-33,20,0.1,\n1,20100331,16.5,40,0,\n"
        "1,20100430,8.25,5,-0.5,-0.2\n"
        "2,20100129,5,1,0.03,\n2,20100226,,,-99,\n2,20100331,6,1,0.2,\n2,20100430,,,B,-1\n"
    ).table
    assert table["ret"].to_list() == pytest.approx([None, 0.1, 0, -0.6, 0.03, None, -1])
    assert table["dollar_volume"][1] == 660
    assert not table["suspect"].any()


def test_suffixes_and_zero_volume(read):
    table = read("Date,Price,Vol.\n2024-01-02,2,1.5M\n2024-01-03,2,0\n2024-01-04,3,2K\n").table
    assert table["dollar_volume"].to_list() == [3e6, None, 6e3]


def test_duplicates(long, wide):
    twice = pd.concat([long, long[:4], long[2:3].assign(close=21.0)])
    with pytest.raises(InputError, match="007 on 2021-03-03.*21.0.*duplicates="):
        read_prices(twice)
    first = read_prices(twice, duplicates="first")
    assert first.dropped == {"exact duplicate": 4, "conflicting duplicate": 1}
    assert_returns(first, wide)
    for choice, price in ("last", 21.0), ("drop", np.nan):
        wide.iloc[2, 0] = price
        assert_returns(read_prices(twice, duplicates=choice), wide)


def test_bad_prices_are_counted_and_never_bridged(long, wide):
    long.loc[[3, 9, 15, 21], "close"] = [np.nan, np.inf, 0, -4]
    wide.iloc[[3, 9, 15, 21], 0] = np.nan
    prices = read_prices(long)
    assert prices.dropped == {"missing or non-finite price": 2, "non-positive price": 2}
    assert_returns(prices, wide)


@pytest.mark.parametrize("day", ["2021-02-28", "2021-03-13", "2021-04-02", "2021-04-10"])
def test_a_stray_row_stays_out_of_the_calendar(long, wide, day):
    long, wide = long[long["date"] != "2021-04-02"], wide.drop(pd.Timestamp("2021-04-02"))
    stray = pd.DataFrame({"date": [pd.Timestamp(day)], "symbol": "KO", "close": 1400.0})
    prices = read_prices(pd.concat([long, stray]))
    assert prices.dropped == {"stray holiday or weekend": 1}
    assert_returns(prices, wide)


def test_a_holiday_filled_forward_is_set_aside(wide):
    wide = pd.concat([wide, wide.add_prefix("Z")], axis=1).drop(pd.Timestamp("2021-04-02"))
    assert_returns(read_prices(wide.asfreq("D").ffill()), wide)


def test_thin_starts_thin_ends_and_weekend_markets_stay(wide):
    wide.iloc[:12, 1:] = wide.iloc[-1, 1:] = np.nan
    assert_returns(read_prices(wide), wide)
    every_day = wide.set_axis(pd.date_range("2021-03-01", periods=30))[["007"]]
    assert_returns(read_prices(every_day), every_day)


def test_monthly_dates_merge_and_a_missing_month_is_a_gap():
    months = [date(2020, month, 28) for month in (1, 2, 3, 5, 6)]
    prices = read_prices(
        pl.DataFrame(
            {
                "date": months + [month - timedelta(days=2) for month in months],
                "symbol": ["A"] * 5 + ["B"] * 5,
                "close": [10, 11, 11, 20, 18] * 2,
            }
        )
    )
    assert prices.table["date"].to_list() == months * 2
    assert prices.table["ret"].to_list() == pytest.approx([None, 0.1, 0, None, -0.1] * 2)


def test_no_daily_return_crosses_a_hole(wide):
    table = read_prices(pd.concat([wide[:5], wide[25:]])).table
    assert table.filter(date=wide.index[25].date())["ret"].null_count() == 3


@pytest.mark.parametrize("seed", range(5))
def test_later_data_leaves_earlier_rows_alone(long, seed):
    rng = np.random.default_rng(seed)
    long = long.sample(frac=0.9, random_state=seed).assign(size=rng.normal(size=81))
    long.loc[rng.choice(long.index, 3), "close"] *= [10, -1, 0.5]
    whole = read_prices(long, own=["size"], lag=2).table
    early = read_prices(long[long["date"] < "2021-03-27"], own=["size"], lag=2).table
    before = pl.col("date") < date(2021, 3, 22)
    assert_frame_equal(early.filter(before), whole.filter(before))


def one_stock(ratios, column="close", surge=None):
    """A stock that moves by `ratios` from its 26th day, when its volume is `surge` times usual."""
    steps = np.ones(30)
    steps[25 : 25 + len(ratios)] = ratios
    frame = pd.DataFrame({column: 50 * steps.cumprod()}, pd.bdate_range("2021-03-01", periods=30))
    if surge:
        frame = frame.assign(close=frame[column], volume=np.where(np.arange(30) == 25, surge, 1))
    return read_prices(frame)


@pytest.mark.parametrize(
    ("ratios", "column", "surge", "named"),
    [
        ([10, 0.1], "adj_close", None, "spikes"),
        ([0.505], "close", None, "splits"),
        ([0.505], "adj_close", 2, "splits"),
        ([300], "adj_close", None, "too large"),
        ([0.505], "adj_close", None, None),  # adjusted prices halve only in a crash
        ([0.505], "close", 20, None),  # and a crash brings a surge of trading
        ([0.06], "close", None, None),
        ([0.6, 1.5], "close", None, None),
    ],
)
def test_errors_are_marked_and_crashes_are_not(ratios, column, surge, named):
    prices = one_stock(ratios, column, surge)
    moves = prices.table[25 : 25 + len(ratios)]
    assert moves["ret"].to_list() == pytest.approx([ratio - 1 for ratio in ratios])
    assert prices.table["suspect"].sum() == moves["suspect"].sum() == (len(ratios) if named else 0)
    if named:
        assert any(named in note and "2021-04-05" in note for note in prices.notes)


def test_own_characteristics_move_by_dates_not_rows(long):
    long = long.assign(size=np.arange(90.0), suspect=1.0).drop(index=3)
    with pytest.raises(InputError, match="`lag`"):
        read_prices(long, own=["size"])
    prices = read_prices(long, own=["size", "suspect"], lag=2)
    assert prices.characteristics == ("size", "own_suspect")
    assert prices.table["size"][:6].to_list() == [None, None, 0, 2, None, 4]
    assert prices.table.filter(symbol="KO")["size"][:3].to_list() == [None, None, 30]
    assert read_prices(long).characteristics == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("date,close\n", "empty"),
        ("2020-01-02,5\n2020-01-03,6\n", "No header"),
        ("date,close\n2020-01-02,5\n", "too little history"),
        ("date,close\n2020-01-02,0\n2020-01-03,0\n", r"non-positive price \(2\)"),
        ("date,close\n2020-01-03,5\n2020-01-10,6\n2020-01-17,7\n", "weekly"),
        ("date,close\n2020-01-02 10:00,5\n2020-01-02 11:00,6\n", "intraday"),
        ("date,close\n2020-01-02,5\n2020-02-31,6\n", "'2020-02-31' is not a date"),
        ("date,close\n13/01/2020,5\n01/14/2020,6\n", "mix day-first"),
        ("date,close\n2020-01-02,5\n2020-01-03,about 6\n", "'about 6' in the column 'close'"),
        ("date;close\n2020-01-02;1,234\n2020-01-03;1,240\n", "decimal='comma'"),
        ("date,close\n2020-01-02,990.5\n2020-01-03,1,002.5\n", "more values than the header"),
        ("date,ticker,mid\n2020-01-02,A,5\n2020-01-03,A,6\n", "columns={'price': 'NAME'}"),
        ("date,close,Close\n2020-01-02,5,6\n2020-01-03,6,7\n", "could each be the price"),
        ("date,close\n2020-01-02,5\n".encode("utf-16"), "encoding="),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_options_answer_the_refusals(read):
    text = "Tag;Société;Mitte\n2020-01-02;É;1,250\n2020-01-03;É;1,500\n".encode("cp1252")
    columns = {"date": "Tag", "symbol": "Société", "price": "Mitte"}
    table = read(text, columns=columns, encoding="cp1252", decimal="comma").table
    assert table.row(1)[:3] == (date(2020, 1, 3), "É", pytest.approx(0.2))


@pytest.mark.parametrize("name", ["x.parquet", "x.xlsx", "x.csv.gz", "x.zip", "x.dta", "x.feather"])
def test_a_damaged_file_is_a_message(tmp_path, name):
    (tmp_path / name).write_bytes(b"not what its name says")
    with pytest.raises(InputError, match="again"):
        read_prices(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
def test_size_limit(read, long, monkeypatch, limit):
    monkeypatch.setattr(options, limit, 50)
    with pytest.raises(InputError, match="size limit"):
        read(csv(long))


def test_inspect(tmp_path, wide, capsys):
    path = tmp_path / "KO.csv"
    wide["KO"].rename("Mid").to_frame().assign(Volume=1).to_csv(path)
    assert main(["inspect", str(path)]) == 2
    assert "--columns" in capsys.readouterr().err
    assert main(["inspect", str(path), "--columns", "price=Mid", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["symbols"], found["dates"], found["dropped"]) == (1, 30, {})
    assert (found["first"], found["last"]) == ("2021-03-01", "2021-04-09")
    assert found["mean_return"] == pytest.approx(wide["KO"].pct_change().mean())
    assert found["columns"] == {"date": "date", "price": "Mid", "volume": "Volume"}
    assert main(["inspect", str(path), "--columns", "price=Mid"]) == 0
    assert "30, daily, from 2021-03-01 to 2021-04-09" in capsys.readouterr().out


@pytest.mark.parametrize(("shares", "suspects"), [(7, 1), (70, 0)])
def test_the_extra_shares_of_a_split_are_not_a_surge_of_trading(shares, suspects):
    frame = pl.DataFrame(
        {
            "date": np.busday_offset("2020-01-01", np.arange(40)),
            "adj_close": [70.0] * 30 + [10.0] * 10,
            "volume": [100] * 30 + [100 * shares] * 10,
        }
    )
    assert read_prices(frame).table["suspect"].sum() == suspects


def test_a_characteristic_of_letters_is_refused_for_that_reason():
    dates = np.busday_offset("2020-01-01", np.arange(3))
    frame = pl.DataFrame({"date": dates, "close": [1.0, 1.1, 1.2], "sector": ["a", "a", "b"]})
    with pytest.raises(InputError, match="'sector' holds no numbers"):
        read_prices(frame, own=["sector"], lag=0)


def test_a_possible_split_in_adjusted_prices_is_named_but_scored():
    prices = one_stock([1 / 7], "adj_close", None)
    assert not prices.table["suspect"].any()
    assert any("splits or news: " in note for note in prices.notes)
