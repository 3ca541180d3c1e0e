"""The helpers that put figures, tables and prose on a page."""

import datetime
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from bs4 import BeautifulSoup

import lib
from lib import InputError, plots
from lib._support.markup import inline_html, mathml, without_tags
from lib.course import page
from lib.course.tables import table_html
from lib.plots import style

AWKWARD = '<b onclick="x">A&B</b> ![i](j.png)'


def rows(html):
    table = BeautifulSoup(html, "html.parser").table
    return [[cell.get_text() for cell in row.find_all(["th", "td"])] for row in table("tr")]


def test_show_closes_the_figure_and_keeps_its_text_as_text(monkeypatch):
    bundles = []
    monkeypatch.setattr(style, "display", lambda bundle, **_: bundles.append(bundle))
    figure, _ = plt.subplots()
    style.show(figure, AWKWARD, caption="<i>Slope</i> $b$")
    assert not plt.fignum_exists(figure.number)
    assert set(bundles[0]) == {"text/html", "image/png", "text/plain"}
    shown = BeautifulSoup(bundles[0]["text/html"], "html.parser")
    assert shown.img["alt"] == AWKWARD
    assert shown.figcaption.get_text() == "<i>Slope</i> b" and shown.figcaption.math


def test_a_figure_needs_alt_text():
    with pytest.raises(InputError, match="alt text"):
        style.image_html(plt.subplots()[0], " ")


def test_a_table_is_formatted_for_reading():
    frame = pd.DataFrame(
        {"share": [-0.256, -1e-9, np.nan], "n": [2005, 12345, 1], "ok": [True, False, True]},
        index=[AWKWARD, "$5 or $6", "007"],
    )
    assert rows(table_html(frame, "Caption", {"share": "{:.1%}"})) == [
        ["", "share", "n", "ok"],
        [AWKWARD, "−25.6%", "2005", "yes"],
        ["$5 or $6", "0.0%", "12,345", "no"],
        ["007", "–", "1", "yes"],
    ]
    with pytest.raises(InputError, match="shear"):
        table_html(frame, "Caption", {"shear": "{}"})


def test_a_polars_table_keeps_its_integers_beside_a_null():
    frame = pl.DataFrame({"date": [datetime.date(2020, 1, 2), None], "n": [None, 3]})
    assert rows(table_html(frame, "Caption")) == [["date", "n"], ["2020-01-02", "–"], ["–", "3"]]


def test_tags_are_escaped_but_inequalities_and_code_are_not():
    assert without_tags("<b> $a<b$ `c<d` $5 <i> $6") == "&lt;b> $a<b$ `c<d` $5 &lt;i> $6"
    assert "<a" not in inline_html("[x](y)") and "<a" in inline_html("[x](y)", links=True)


def test_a_formula_is_drawn_or_refused():
    assert (
        "pt"
        not in BeautifulSoup(mathml(r"\begin{matrix}1\\[4pt]2\end{matrix}"), "html.parser").text
    )
    with pytest.raises(InputError, match="nonsense"):
        mathml(r"\nonsense")


def test_a_formula_is_well_formed_xml():
    formula = ElementTree.fromstring(mathml(r"\min_a \operatorname{rank} X < \log b \text{ \& c}"))
    assert {"\u2061", "<", "&"} < set("".join(formula.itertext()))


def test_the_helpers_are_at_the_front_door_and_in_their_homes():
    for name in ("explore", "quiz", "review", "say", "source", "table"):
        assert getattr(lib, name) is getattr(page, name)
    assert lib.show is plots.show
