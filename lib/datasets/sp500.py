"""Download the daily prices of the S&P 500's members as of April 2021.

They are Alpha Vantage's, from the MIT-licensed Pooksoft/PooksoftSP500EquityPriceDataSet.
`sp500.sha256` pins 504 of its 505 files: the one for BF.B holds an error message.
"""

import os
import re
from pathlib import Path

import polars as pl
import pooch
import requests
from tqdm import tqdm

from .._support.errors import InputError

ADDRESS = (
    "https://raw.githubusercontent.com/Pooksoft/PooksoftSP500EquityPriceDataSet/"
    "19a3f02fd0751beebae28e790ed55f0c443ad59a/"
)
CHECKSUMS = Path(__file__).with_name("sp500.sha256")
COLUMNS = {
    "timestamp": pl.Date,
    "close": pl.Float64,
    "adjusted_close": pl.Float64,
    "volume": pl.Float64,
}


def download() -> pl.DataFrame:
    """Fetch each file that the cache lacks, check them all, and return one long table.

    `LATENTBOOK_CACHE` moves the cache, and `LATENTBOOK_MIRROR` names another copy of the files.
    """
    lines = (line.split() for line in CHECKSUMS.read_text(encoding="utf-8").splitlines())
    checksums = {name: checksum for checksum, name in lines}
    address = os.environ.get("LATENTBOOK_MIRROR") or ADDRESS
    cache = Path(os.environ.get("LATENTBOOK_CACHE") or pooch.os_cache("latentbook"))
    store = pooch.create(cache / "sp500", address, registry=checksums)
    tables: list[pl.DataFrame] = []
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # one bar in place of a line a file
    try:
        for name in tqdm(checksums, "sp500", unit="file", delay=1, disable=None, leave=False):
            tables.append(_read(store.fetch(name), name))
    except requests.RequestException as error:
        raise InputError(
            f"The sp500 data could not be downloaded from {address}: {_cause(error)} "
            f"{len(tables)} of {len(checksums)} files are kept in {cache}, so run this again to "
            "resume. The data called `sample` needs no network."
        ) from error
    except OSError as error:
        cause = getattr(error.__cause__ or error, "strerror", None) or error  # pooch wraps some
        raise InputError(
            f"The sp500 data could not be kept in {cache}: {cause}. Set the "
            "environment variable LATENTBOOK_CACHE to a folder that you can write in, with 153 MB "
            "free."
        ) from error
    except ValueError as error:
        raise InputError(
            f"The download of {name} from {address} does not match its checksum, and was "
            "discarded. Run this again; if it persists, a proxy may be changing the file."
        ) from error
    finally:
        logger.setLevel(level)
    return pl.concat(tables)


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered HTTP {error.response.status_code}."
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return (
            "its certificate is not trusted. If your network inspects HTTPS, set the environment "
            "variable REQUESTS_CA_BUNDLE to a file of your organisation's certificates. If not, "
            "check this computer's date."
        )
    return "there was no connection, or it broke. Are you offline?"


def _read(path: str, name: str) -> pl.DataFrame:
    table = pl.read_csv(path, columns=list(COLUMNS), schema_overrides=COLUMNS, glob=False)
    return table.with_columns(symbol=pl.lit(re.sub(r".*?DA-(.+)-T-.*", r"\1", name)))
