"""The packaged data against its packages' own loaders, and the download against a local server."""

import hashlib
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from lib import InputError
from lib.datasets import course_data as datasets
from lib.datasets import sp500


def test_sample_is_skfolios(monkeypatch):
    from skfolio.datasets import load_sp500_dataset

    monkeypatch.delenv("LATENTBOOK_DATA", raising=False)
    monkeypatch.delenv("LATENTBOOK_READ", raising=False)
    table = datasets.course_prices().table
    expected = load_sp500_dataset().sort_index(axis=1).pct_change().to_numpy().T.ravel()
    np.testing.assert_allclose(table["ret"].to_numpy(), expected)
    assert not table["suspect"].any()  # Apple's halving in September 2000 was real


def test_yields_and_portfolios_are_as_shipped():
    from linearmodels.datasets import french
    from pyesg.datasets import load_ust_historical

    np.testing.assert_array_equal(datasets.treasury_yields(), load_ust_historical())
    assert datasets.french_portfolios().equals(french.load().set_index("dates"))


def test_the_environment_chooses_the_courses_prices(tmp_path, monkeypatch):
    path = tmp_path / "mine.csv"
    path.write_text("date,close\n01/02/2021,4\n02/02/2021,5\n", encoding="utf-8")
    monkeypatch.setenv("LATENTBOOK_DATA", str(path))
    monkeypatch.setenv("LATENTBOOK_READ", '{"date_format": "%d/%m/%Y"}')
    assert datasets.course_prices().table["ret"].to_list() == [None, 0.25]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server of three small files, with a checksum list to match."""
    content = (
        b"timestamp,open,close,adjusted_close,volume\n2020-01-02,1,8,4,10\n2020-01-03,1,9,5,20\n"
    )
    names = [f"daily_adjusted/DA-{symbol}-T-2021-04-21.csv" for symbol in ("A", "BRK.B", "T")]
    state = SimpleNamespace(names=names, files=dict.fromkeys(names, content), asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path[1:])
            self.send_response(200 if self.path[1:] in state.files else 404)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(state.files.get(self.path[1:], content))

    checksums = tmp_path / "checksums"
    digest = hashlib.sha256(content).hexdigest()
    checksums.write_text("".join(f"{digest}  {name}\n" for name in names), encoding="utf-8")
    monkeypatch.setattr(sp500, "CHECKSUMS", checksums)
    monkeypatch.setenv("LATENTBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("LATENTBOOK_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.server = server
        yield state
        server.shutdown()


def test_download_then_cache(mirror, tmp_path):
    table = datasets.load_prices("sp500").table
    assert table["symbol"].to_list() == ["A", "A", "BRK.B", "BRK.B", "T", "T"]
    assert table.row(1)[2:5] == (0.25, False, 180)
    (tmp_path / "cache" / "sp500" / mirror.names[1]).write_bytes(b"damaged")
    assert datasets.load_prices("sp500").table.equals(table)
    assert mirror.asked == [*mirror.names, mirror.names[1]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:20], "1 of 3 files are kept"),
        (lambda content: content.replace(b"9", b"7"), "does not match its checksum"),
    ],
    ids=["cut off", "altered"],
)
def test_a_failed_download_resumes(mirror, spoil, message):
    second = mirror.names[1]
    content = mirror.files[second]
    mirror.files[second] = spoil(content)
    with pytest.raises(InputError, match=message):
        datasets.load_prices("sp500")
    mirror.files[second] = content
    mirror.asked.clear()
    assert datasets.load_prices("sp500").table.height == 6
    assert mirror.asked == mirror.names[1:]


def test_a_missing_file_is_not_skipped(mirror):
    del mirror.files[mirror.names[2]]
    with pytest.raises(InputError, match="HTTP 404"):
        datasets.load_prices("sp500")


def test_offline_is_a_message_and_never_other_data(mirror, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        monkeypatch.setenv("LATENTBOOK_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        with pytest.raises(InputError, match="offline"):
            datasets.load_prices("sp500")


def test_an_untrusted_certificate_is_named_and_the_advice_works(mirror, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("no openssl to make a certificate")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=mirror"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")
    mirror.server.socket = tls.wrap_socket(mirror.server.socket, server_side=True)
    monkeypatch.setenv("LATENTBOOK_MIRROR", f"https://127.0.0.1:{mirror.server.server_port}/")
    with pytest.raises(InputError, match="certificate is not trusted.*REQUESTS_CA_BUNDLE") as error:
        sp500.download()
    assert "offline" not in str(error.value)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "own.pem"))
    assert sp500.download().height == 6


def test_an_unwritable_cache_is_named_and_the_advice_works(mirror, tmp_path, monkeypatch):
    (tmp_path / "cache").touch()
    with pytest.raises(InputError, match="could not be kept in .*cache.*LATENTBOOK_CACHE"):
        sp500.download()
    monkeypatch.setenv("LATENTBOOK_CACHE", str(tmp_path / "Finance [2027]"))
    assert sp500.download().height == 6
