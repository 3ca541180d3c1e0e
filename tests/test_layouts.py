"""Vendors' layouts give the right stocks and returns, or a question whose advice does."""

import json
import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

from lib import InputError, load_prices
from lib.course.cli import main
from lib.course.flags import as_flags

DAYS = ["2023-05-15", "2023-05-16", "2023-05-17"]
A, B = [200, 204, 208.08], [10, 10.2, 10.404]  # each gains 2% a day


def lines(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


@pytest.fixture
def inspect(tmp_path, capsys):
    """`inspect --json` of a text or a path: its result, or its refusal."""

    def inspect(data, *options):
        if isinstance(data, str):
            (tmp_path / "mine.csv").write_text(data, encoding="utf-8")
            data = tmp_path / "mine.csv"
        code = main(["inspect", str(data), "--json", *options])
        printed = capsys.readouterr()
        assert code in (0, 2)
        return printed.err if code else json.loads(printed.out)

    return inspect


def assert_two_percent(found, symbols):
    assert isinstance(found, dict), found
    assert found["symbol_names"] == symbols
    assert found["mean_return"] == pytest.approx(0.02)
    assert found["returns"] == 2 * len(symbols)


def advice(refusal, flag):
    """The first use of a flag with its value, as a shell would pass it on."""
    return shlex.split(re.search(rf"{flag} (\"[^\"]*\"|\S*[^\s.,])", refusal)[0])


VOLUME, YIELD = [3000, 9000, 2000], [2.0, 1.96, 1.92]
READ = {
    "Chinese": (lines("日期,股票代码,收盘,成交量", DAYS, ["000002"] * 3, A, VOLUME), ["000002"]),
    "Compustat, through a split and a dividend": (
        lines(
            "gvkey,datadate,ajexdi,prccd,trfd",
            [7] * 3,
            DAYS,
            [4, 4, 1],
            [200, 204, 26.01],
            [1, "", 2],
        ),
        ["7"],
    ),
    "Tushare, ex rights": (
        lines("ts_code,trade_date,close,pct_chg", ["1.SZ"] * 3, DAYS, [10, 10.2, 7], ["", 2, 2]),
        ["1.SZ"],
    ),
    "yfinance, one ticker": (
        lines("Price,Close,Volume\nTicker,X.DE,X.DE", DAYS, A, VOLUME),
        ["X.DE"],
    ),
    "yfinance, reset": (lines("Date,Close,Close\n,X,Y", DAYS, A, B), ["X", "Y"]),
    "yfinance, flattened": (
        lines("Date,Close_X,Close_Y,Volume_X,Volume_Y", DAYS, A, B, VOLUME, VOLUME),
        ["X", "Y"],
    ),
    "yfinance, as tuples": (
        lines("Date,\"('Close', 'X')\",\"('Volume', 'X')\"", DAYS, A, VOLUME),
        ["X"],
    ),
    "quantmod": (lines("Index,X.Open,X.Close,X.Volume", DAYS, B[::-1], A, VOLUME), ["X"]),
    "Bloomberg": (
        lines(
            "Start Date,5/15/2023\n,X LN Equity,,Y LN Equity\n"
            ",Volume,Last Price,Volume,Last Price\nDates,PX_VOLUME,PX_LAST,PX_VOLUME,PX_LAST",
            DAYS,
            VOLUME,
            A,
            VOLUME,
            B,
        ),
        ["X LN Equity", "Y LN Equity"],
    ),
    "Datastream": (
        lines(
            "Name,#ERROR,Exe,Wye\nCode,,1(P),2(P)\nCURRENCY,,E,£",
            DAYS,
            ["$$ER: 2361", "", ""],
            A,
            B,
        ),
        ["Exe", "Wye"],
    ),
    "a row of units": (lines("Date,Open,Close\n,USD,USD", DAYS, B[::-1], A), ["mine"]),
    "yields beside prices": (
        lines("Date,X,X Yield,Y,Y Yield", DAYS, A, YIELD, B, YIELD),
        ["X", "Y"],
    ),
    "tickers that are words": (
        lines("Date,A,B,C,D,E,F,G,LAST,LOW", DAYS, *[A] * 9),
        [*"ABCDEFG", "LAST", "LOW"],
    ),
    "company names": (
        lines("Date,Société Générale,stock_2", DAYS, A, B),
        ["Société Générale", "stock_2"],
    ),
}


@pytest.mark.parametrize("kind", READ)
def test_exports_need_no_option(inspect, kind):
    assert_two_percent(inspect(READ[kind][0]), READ[kind][1])


def test_what_was_left_out_is_named(inspect):
    assert "'#ERROR'" in str(inspect(READ["Datastream"][0])["notes"])
    assert "'X Yield', 'Y Yield'" in str(inspect(READ["yields beside prices"][0])["notes"])
    failed = inspect(
        lines("Price,Adj Close,Close,Close\nTicker,Z,X,Z\nDate", DAYS, [""] * 3, A, [""] * 3)
    )
    assert_two_percent(failed, ["X"])
    assert "'Z'" in str(failed["notes"])


@pytest.mark.parametrize(
    ("text", "price"),
    [
        (lines("Datum,Kurs,Stück", DAYS, A, VOLUME), "Kurs"),
        (
            lines("Data,Massimo,Minimo,Chiusura", DAYS, [201, 205, 210], [199, 202, 207], A),
            "Chiusura",
        ),
        (lines("date,numer,kurs", DAYS, [4711] * 3, A), "kurs"),
        (lines("DATE,CLS,CHG", DAYS, A, [-1, 4, 4.08]), "CLS"),
        (lines("DATE,CLS,OPN,HGH,LW,QTY", DAYS, A, A, A, A, [3e6, 9e6, 2e6]), "CLS"),
        (lines("Date,No,Kurs", DAYS, [11, 12, 13], A), "Kurs"),
        (lines("Date,Kurs,Wert", DAYS, A, np.multiply(A, 1e7)), "Kurs"),
        (lines("Date,X,X_pb,X_ps", DAYS, A, YIELD, B), "X"),
        (lines("Date,Bid,Ask", DAYS, A, [300, 310, 305]), "Bid"),
    ],
)
def test_fields_are_never_taken_for_stocks(inspect, text, price):
    refusal = inspect(text)
    told = [word.replace("NAME", price) for word in advice(refusal, "--columns")]
    assert_two_percent(inspect(text, *told), ["mine"])


def test_unknown_fields_under_tickers_can_be_named(inspect):
    text = lines(",X,X,Y,Y\nDate,Kurs,Stück,Kurs,Stück", DAYS, A, VOLUME, B, VOLUME)
    told = [word.replace("NAME", "Kurs") for word in advice(inspect(text), "--columns")]
    assert_two_percent(inspect(text, *told), ["X", "Y"])


def test_stocks_that_look_like_fields_can_be_insisted_on(inspect):
    text = lines("Date,Class A,Class B,Rate", DAYS, A, np.multiply(A, 1.01), YIELD)
    told = advice(inspect(text), "--layout")
    assert_two_percent(inspect(text, *told, "--drop", "rate"), ["Class A", "Class B"])
    assert "no column 'Rates'" in inspect(text, *told, "--drop", "Rates")


def test_repeated_dates_are_traced_to_the_column_that_tells_them_apart(inspect):
    text = lines("date,Wertpapier Nr,close", DAYS * 2, [1, 1, 1, 2, 2, 2], A + B)
    assert_two_percent(inspect(text, *advice(inspect(text), "--columns")), ["1", "2"])
    text = lines("date,nr,kurs", DAYS * 2, [1, 1, 1, 2, 2, 2], A + B)
    assert "the dates repeat" in inspect(text) and "--duplicates" not in inspect(text)


def test_a_folder_of_zipped_days_asks_which_series(inspect, tmp_path):
    for day, share in zip(DAYS, A, strict=True):
        with zipfile.ZipFile(tmp_path / f"{day}.zip", "w") as archive:
            text = lines(
                "SYMBOL,SERIES,CLOSE,TIMESTAMP,",
                "XXY",
                ["N2", "EQ", "EQ"],
                [9, share, share],
                [day] * 3,
            )
            archive.writestr(f"inner/{day}.csv", text)
    found = inspect(tmp_path, *advice(inspect(tmp_path), "--where"))
    assert_two_percent(found, ["X", "Y"])
    assert (found["rows_read"], found["dropped"]) == (9, {"SERIES is not EQ": 3})


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        (lines("date,close", [*DAYS, DAYS[2]], [200, 204, 5, 208.08]), "--duplicates"),
        (lines("date,close", ["03.04.23", "04.04.23", "05.04.23"], A), "--date-format"),
        (
            "date;close\n"
            + "\n".join(f"{d};{p}" for d, p in zip(DAYS, ["2,500", "2,550", "2,601"], strict=True)),
            "--decimal",
        ),
        (lines("date,close,Close", DAYS, A, B[::-1]), "--columns"),
    ],
)
def test_following_the_advice_gives_the_right_result(inspect, text, flag):
    assert_two_percent(inspect(text, *advice(inspect(text), flag)), ["mine"])


def test_no_advice_can_pick_between_stocks_of_one_name(inspect):
    assert "no column names their stocks" in inspect(lines("Date,Close", DAYS * 2, A + B))
    refusal = inspect(lines("Date,X,X", DAYS, A, B))
    assert "share a name" in refusal and "--duplicates" not in refusal


def test_advice_is_quoted_for_a_shell():
    for name in "a b", "$(x)", 'say "no"', "it's":
        words = shlex.split(as_flags(f"`where={ {name: '1'}!r}`"))
        assert words == ["--where", f"{name}=1"]
    assert as_flags("`n_factors`, `test_days`, `sample`") == "--factors, --test-days, `sample`"


def test_a_file_saved_by_pandas_reads_as_its_frame_does(tmp_path):
    closes = pd.DataFrame({"X": A, "Y": B}, pd.period_range("2023-01", periods=3, freq="M"))
    daily = closes.set_axis(pd.to_datetime(DAYS))
    frames = closes, pd.concat({"Close": daily, "High": daily + 1, "Volume": daily * 0 + 5}, axis=1)
    for frame in frames:
        frame.to_parquet(tmp_path / "x.parquet")
        frame.to_feather(tmp_path / "x.feather")
        expected = load_prices(frame)
        assert expected.symbols == ["X", "Y"]
        for name in "x.parquet", "x.feather":
            assert load_prices(tmp_path / name).table.equals(expected.table)
    frames[1].to_excel(tmp_path / "merged cells.xlsx", engine="xlsxwriter")
    assert load_prices(tmp_path / "merged cells.xlsx").symbols == ["X", "Y"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("volatility", [0.01, 0.15])
def test_wide_tables_of_any_names_need_no_option(seed, volatility):
    rng = np.random.default_rng(seed)
    returns = pd.DataFrame(rng.normal(0, volatility, (80, 4 + 5 * seed)).clip(-0.9))
    returns.index = pd.date_range("2010-01-31", periods=80, freq="ME")
    returns = returns.add_prefix(["S", "Firm ", "", "stock_", "Fonds n°", "0"][seed])
    prices = (1 + returns).cumprod() * rng.lognormal(3, 1.5, returns.shape[1])
    for table in prices, returns, prices.sample(frac=1, random_state=seed):
        assert load_prices(table).symbols == sorted(returns.columns)


def test_portfolios_that_do_not_exist_yet_leave_the_others_readable(inspect):
    text = lines(",Corn,Chips,Ships", [192607, 192608], [3, -1], [-99.99] * 2, [-2, 8])
    found = inspect(text)
    assert_two_percent(found, ["Corn", "Ships"])
    assert "'Chips'" in str(found["notes"])


def test_an_unquoted_thousand_is_caught_however_far_down(inspect):
    days = pd.bdate_range("2020-01-01", periods=400).strftime("%Y-%m-%d")
    assert "more values than" in inspect(lines("date,close", days, [999.5] * 399 + ["1,002.5"]))


def test_too_many_rows_are_refused_before_any_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr("lib.datasets.reading.options.MAX_ROWS", 5)
    monkeypatch.setattr("polars.read_csv", lambda *_, **__: pytest.fail("parsed"))
    for name in "X", "Y":
        (tmp_path / f"{name}.csv").write_text(lines("date,close", DAYS, A), encoding="utf-8")
    (tmp_path / "wide.dat").write_text(lines("date,X,Y", DAYS, A, B), encoding="utf-8")
    for source in tmp_path, tmp_path / "wide.dat":
        with pytest.raises(InputError, match="size limit"):
            load_prices(source)
