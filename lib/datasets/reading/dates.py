"""Dates in any common spelling. Day-first against month-first is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

import polars as pl

from ..._support.errors import InputError, option

TIME = re.compile(r"[T\s,]+(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?\s*([AP]M)?[\w\s:+/-]*$", re.I)
WEEKDAY_OR_ORDINAL = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
MONTH_NAME = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")
NAMED_FORMATS = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
MONTH_FORMATS = ("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%Y m %m")
DAY_FIRST, MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")


@lru_cache(4096)
def is_date(text: str | None) -> bool:
    """Whether the text can be read as a date, one way or the other."""
    return any(_day(text or "", order) for order in (DAY_FIRST, MONTH_FIRST))


def trading_days(rows: pl.DataFrame, date_format: str | None) -> pl.Series:
    """Each row's date as written; a month is its last day. Intraday bars are refused."""
    if rows["date"].dtype == pl.Date:
        return rows["date"]
    times, in_utc = _times(rows["date"], date_format)
    distinct = times.unique()
    if distinct.dt.date().n_unique() < len(distinct):
        bars = rows.select("symbol", times).unique()
        each_day = bars.height / bars.with_columns(pl.col("date").dt.date()).n_unique()
        if each_day > 1.5:
            raise InputError(
                f"These are intraday bars (hourly, say): about {each_day:.0f} a day for each "
                "stock. The course takes daily or monthly data: keep each day's last close."
            )
    # East of Greenwich, local midnight saved in UTC falls on the eve: Sunday to Thursday.
    eves = distinct.filter(distinct.dt.hour() >= 14).dt.weekday().unique().sort().to_list()
    return (times + timedelta(hours=13) if in_utc and eves == [1, 2, 3, 4, 7] else times).dt.date()


def _times(column: pl.Series, date_format: str | None) -> tuple[pl.Series, bool]:
    """The column as times without a zone, and whether it said that they are in UTC."""
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.replace_time_zone(None), column.dtype.time_zone == "UTC"
    column = column.cast(pl.String)
    texts = column.unique(maintain_order=True).drop_nulls().to_list()
    days = _as_told(texts, date_format) if date_format else _either_order(texts)
    times = [
        datetime(day.year, day.month, day.day) + _time(text)
        for text, day in zip(texts, days, strict=True)
    ]
    in_utc = bool(re.search(r"(Z|UTC|\+00(:?00)?|^\d{9,})$", texts[0]))
    return column.replace_strict(texts, times, default=None, return_dtype=pl.Datetime), in_utc


def _either_order(texts: list[str]) -> list[date]:
    """Read every date day-first or month-first, whichever alone fits them all."""
    day_first = [_day(text, DAY_FIRST) for text in texts]
    month_first = [
        day if day and text[:4].isdigit() else _day(text, MONTH_FIRST)
        for text, day in zip(texts, day_first, strict=True)
    ]
    fitting = [[day for day in days if day] for days in (day_first, month_first) if all(days)]
    if fitting and fitting[0] == fitting[-1]:
        return fitting[0]
    readings = list(zip(texts, day_first, month_first, strict=True))
    if fitting:
        example = next(text for text, one, other in readings if one != other)
        advice = [option("date_format", _format_of(example, *order)) for order in ("dm", "md")]
        raise InputError(
            f"The dates are ambiguous: {example!r} could be day-first or month-first. Say which "
            f"with {advice[0]} or {advice[1]}."
        )
    for text, one, other in readings:
        if not one and not other:
            raise InputError(f"{text!r} is not a date. Correct it, or give `date_format`.")
    raise InputError(
        f"The dates mix day-first ({texts[month_first.index(None)]!r}) with month-first "
        f"({texts[day_first.index(None)]!r}). Write them all as year-month-day."
    )


def _format_of(text: str, first: str, second: str) -> str:
    """The format of a date like 01.02.21, given the letters of its first two fields."""
    year = "Y" if re.search(r"\d{4}", text := TIME.sub("", text)) else "y"
    letters = iter((first, second, year))
    return re.sub(r"\d+", lambda _: f"%{next(letters)}", text, count=3)


def _as_told(texts: list[str], date_format: str) -> list[date]:
    """Read every date in the given format, which may leave out the time of day."""
    days = []
    for text in texts:
        day = _first_fit(text, (date_format,)) or _first_fit(TIME.sub("", text), (date_format,))
        if not day:
            raise InputError(
                f"The date {text!r} does not fit {option('date_format', date_format)}."
            )
        days.append(day)
    return days


def _day(text: str, order: tuple[str, ...]) -> date | None:
    """Read one date, taking its day and month in `order` if only position tells them apart."""
    text = TIME.sub("", text).removesuffix(".0")
    with suppress(ValueError):
        return _plausible(date.fromisoformat(text))
    if text.isdecimal():
        if len(text) == 5:  # a spreadsheet's serial number
            return date(1899, 12, 30) + timedelta(days=int(text))
        if len(text) in (9, 10, 12, 13):  # Unix seconds or milliseconds
            seconds = int(text) // (1000 if len(text) > 10 else 1)
            return _plausible(date(1970, 1, 1) + timedelta(seconds=seconds))
        return _first_fit(text, ("%Y%m",)) if len(text) == 6 else None
    text = MONTH_NAME.sub(r"\1", WEEKDAY_OR_ORDINAL.sub("", text.lower()))
    parts = re.findall(r"\d+|[a-z]+", text)
    if len(parts) < 3 or parts[1] == "m":
        return _first_fit(" ".join(parts), MONTH_FORMATS)
    numeric = "".join(parts).isdecimal()
    return _first_fit(" ".join(parts), (*order, "%Y %m %d") if numeric else NAMED_FORMATS)


def _first_fit(text: str, formats: tuple[str, ...]) -> date | None:
    for spelling in formats:
        with suppress(ValueError, re.error):
            day = datetime.strptime(text, spelling).date()
            if "%y" in spelling and day.year > date.today().year:
                day = day.replace(year=day.year - 100)
            if "%d" not in spelling and "%j" not in spelling:
                day = (day + timedelta(days=31)).replace(day=1) - timedelta(days=1)
            return _plausible(day)
    return None


def _plausible(day: date) -> date | None:
    return day if 1700 <= day.year < 2262 else None


def _time(text: str) -> timedelta:
    """The time of day, as written: a stated offset from UTC is the exchange's own."""
    if text.isdecimal() and len(text) > 8:
        return timedelta(seconds=int(text) // (1000 if len(text) > 10 else 1) % 86_400)
    if not (found := TIME.search(text)):
        return timedelta()
    hour = int(found[1]) % 12 + 12 * (found[3].upper() == "PM") if found[3] else int(found[1])
    return timedelta(hours=hour, minutes=int(found[2]))
