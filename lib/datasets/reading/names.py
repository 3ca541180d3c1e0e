"""Column names as data vendors spell them."""

import re
from collections.abc import Mapping, Sequence

from ..._support.errors import InputError

# For each role, the best name first: a PERMNO outlives a ticker, and a close beats a "price".
ROLES = {
    "date": "date timestamp datetime tradedate tradingdate datadate dlycaldt mthcaldt caldt dates "
    "pricedate yyyymm eom month period datum fecha",
    "symbol": "permno symbol ticker tickersymbol stocksymbol symbols tickers tic ric isin sedol "
    "cusip gvkey secid stockid assetid securityid asset stock security instrument id code name "
    "company firm",
    "adjusted_price": "adjclose adjustedclose closeadj closeadjusted adjprice adjustedprice "
    "adjcloseprice adjustedcloseprice adjustedclosingprice totalreturnindex",
    "price": "close closelast closeprice closingprice prc dlyprc mthprc price prices pxlast last "
    "lastprice schlusskurs schluss zuletzt dernier cierre",
    "return": "ret dlyret mthret totalreturn return returns dailyreturn monthlyreturn simplereturn",
    "delisting_return": "dlret delistingreturn",
    "volume": "volume vol dlyvol mthvol sharevolume pxvolume volumen",
    "dollar_volume": "dollarvolume dollarvol dlyprcvol mthprcvol",
}


def plain(name: str) -> str:
    """`Adj. Close`, `adj_close` and `<ADJ CLOSE> (USD)` are all `adjclose`."""
    return re.sub(r"\(.*\)|\[.*\]|pct|percent|[\W_]", "", name.casefold())


def find_roles(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """Give each role the position of the column that was chosen for it, or is named like it."""
    if unknown := set(chosen) - set(ROLES):
        raise InputError(f"--columns has no role {min(unknown)!r}. Use {', '.join(ROLES)}.")
    found = {role: position(names, name) for role, name in chosen.items()}
    free = ["" if at in found.values() else plain(name) for at, name in enumerate(names)]
    for role, spellings in ROLES.items():
        best = next((spelling for spelling in spellings.split() if spelling in free), None)
        if best and role not in found:
            alike = [name for name, key in zip(names, free, strict=True) if key == best]
            if len(alike) > 1 and role != "date":
                raise InputError(
                    f"The columns {listed(alike)} could each be the {role}. Remove one, or choose "
                    f"with --columns {role}=NAME."
                )
            found[role] = free.index(best)
    return found


def position(names: Sequence[str], wanted: str) -> int:
    """Where the one column of that name stands. Letter case matters only if it has to."""
    matches = [at for at, name in enumerate(names) if name == wanted] or [
        at for at, name in enumerate(names) if name.casefold() == wanted.casefold()
    ]
    if len(matches) != 1:
        how_many = "more than one" if matches else "no"
        raise InputError(f"There is {how_many} column {wanted!r}. The columns: {listed(names)}.")
    return matches[0]


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:60]) for name in names[:most]) + more or "none"
