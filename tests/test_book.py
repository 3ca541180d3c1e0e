"""The built course: what its pages hold, and how they behave in a browser."""

import inspect
import os
import re
from dataclasses import is_dataclass
from operator import attrgetter
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import lib
from lib.course.book.files import PAGES, find_chapters, matching

pytestmark = pytest.mark.no_storage
ROOT = Path(__file__).parents[1]
ONLY = [int(number) for number in os.environ.get("CHAPTERS", "").split(",") if number]
CHAPTERS = [f"notebooks/{script.stem}.html" for script in find_chapters(ROOT, ONLY)]
SLIDES = [name.replace(".html", ".slides.html") for name in CHAPTERS]
WRITTEN = [
    path.relative_to(ROOT).with_suffix(".html").as_posix() for path in matching(ROOT, *PAGES)
]
EVERY_PAGE = [
    *CHAPTERS,
    *SLIDES,
    *WRITTEN,
    "api.html",
    "practice.html",
    "projector.html",
    "search.html",
]

READER = Path(__file__).with_name("reader.js")
AXE = f"{AXE_SCRIPT};{Path(__file__).with_name('contrast.js').read_text(encoding='utf-8')}"
PAPER = 658  # pixels between the margins of A4

NOISE = re.compile(
    r"Warning\b|Traceback|\d+%\||it/s|<[\w.]+( .*)? (at 0x|size )|^Text\(|np\.float\d+\("
)
CITATION = re.compile(
    r"[A-Z][a-z]+(?: and others)?(?: \((?:19|20)\d\d[ab]?\)|, (?:19|20)\d\d[ab]?[);])"
)
RAW_TEX = re.compile(r"\\[a-zA-Z]{2,}|\\[(\[]|\$\$|\$[^\s\d$][^$\n]*(?<!\s)\$")
PROSE = """() => {
  const body = document.body.cloneNode(true);
  body.querySelectorAll("script, style, noscript, pre, code, math").forEach((e) => e.remove());
  return body.textContent;
}"""
# Each element slows axe, and one token of each colour of code tells as much as a thousand.
UNFOLD = """() => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const seen = new Set();
  for (const token of document.querySelectorAll(".highlight pre > span")) {
    if (seen.has(token.className)) token.replaceWith(token.textContent);
    seen.add(token.className);
  }
}"""
PILE = ".deck main {position: absolute} .slide[hidden] {display: flex; overflow: clip}"
CLIPPED_CODE = """() => {
  document.querySelectorAll("details.solution").forEach((details) => (details.open = true));
  return [...document.querySelectorAll(".cell_input pre")]
    .filter((pre) => !pre.closest(".folded-code") && pre.scrollWidth > pre.clientWidth)
    .map((pre) => pre.textContent.split("\\n").sort((a, b) => b.length - a.length)[0])
    .map((line) => `too long a line: ${line}`);
}"""


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_no_cell_warns_and_no_link_leaves_the_book(book):
    assert not [note for note in book.notes if not (ONLY and "not in this book" in note)]


def test_every_page_is_tested(book):
    built = {path.relative_to(book.html).as_posix() for path in book.html.rglob("*.html")}
    assert {name for name in built if not name.startswith("_static/")} == set(EVERY_PAGE)


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_figure_has_a_caption_and_real_alt_text(book, name):
    images = read(book.html / name).select("article img")
    assert images
    for image in images:
        assert len(image["alt"].split()) >= 6, image["alt"]
        if not image.find_parent(class_="quiz"):
            caption = image.find_parent("figure").figcaption.get_text().strip()
            assert caption and caption != image["alt"], image["alt"]


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_warning_progress_bar_or_repr_reaches_the_page(book, name):
    page = read(book.html / name)
    printed = "\n".join(output.get_text() for output in page.select(".output.stream, .text_plain"))
    assert not [line for line in printed.splitlines() if NOISE.search(line)]
    assert not page.select(".dataframe"), "show a frame with table()"


def test_the_reference_is_the_front_door_with_every_setting(book):
    page = read(book.html / "api.html")
    entries = {e["id"].removeprefix("lib."): e for e in page.select("section > dl.py > dt")}
    public = {name for name in lib.__all__ if not inspect.ismodule(getattr(lib, name))}
    assert {name for name in entries if "." not in name} == public
    for name, entry in entries.items():
        value = attrgetter(name)(lib)
        if inspect.isfunction(value) or is_dataclass(value):
            shown = [
                argument.select_one(".n").get_text()
                for argument in entry.select(".sig-param:has(.n)")
            ]
            assert shown == list(inspect.signature(value).parameters), name
    assert "ArrayLike" in entries["ledoit_wolf"].text and "_SupportsArray" not in page.text
    assert "sparsity" in entries["ConditionalAutoencoder"].find_next_sibling("dd").get_text()


@pytest.mark.parametrize("name", EVERY_PAGE)
def test_page_in_a_browser(book, browser, name):
    faults, inks = [], set()
    with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        page.on("console", lambda m: m.type == "error" and faults.append(m.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: re.match("file:|data:|blob:", r.url) or faults.append(r.url))
        page.route(re.compile("^https?:"), lambda route: route.abort())
        page.goto((book.html / name).as_uri())
        if name in SLIDES:
            # Pile every slide into one column, so that axe sees them all.
            page.add_style_tag(content=PILE)
        elif name in CHAPTERS:
            faults += page.evaluate(CLIPPED_CODE)
        page.evaluate(UNFOLD)
        page.add_style_tag(content="*, ::before, ::after {transition: none !important}")
        page.add_script_tag(content=AXE)
        page.add_script_tag(path=READER)
        for width, scheme in [(1280, "light"), (1280, "dark"), (375, "dark"), (375, "light")]:
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            page.evaluate("reader.settled()")
            faults += [f"{width} {scheme} {fault}" for fault in page.evaluate("violations()")]
            if scheme == "light" and name not in SLIDES:
                faults += [f"{width} {fault}" for fault in page.evaluate("reader.unreadable()")]
            inks.add(page.evaluate("getComputedStyle(document.body).color"))
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"sideways scroll at {width}")
        if name in CHAPTERS or name in WRITTEN:
            page.set_viewport_size({"width": PAPER, "height": 800})
            page.emulate_media(media="print")
            faults += [f"on paper, {fault}" for fault in page.evaluate("reader.unreadable()")]
        faults += [f"raw TeX: {found[0]}" for found in RAW_TEX.finditer(page.evaluate(PROSE))]
        links = page.evaluate("[...new Set([...document.links].map((link) => link.href))]")
    faults += [f"broken link: {link}" for link in links if is_broken(link)]
    assert not faults, "\n".join(faults)
    assert len(inks) == 2, "the page does not follow the colour scheme"


def test_faint_text_is_found_behind_any_number_of_sound_paragraphs(browser):
    sound = '<p hidden style="color:#bbb">Unseen</p>' + "<p>Sound</p>" * 50
    faint = [
        '<p style="color:#bbb">Faint</p>',
        '<div style="background:#333"><p>Faint</p></div>',
        '<div style="opacity:0.3"><div><p>Faint</p></div></div>',
        '<h2 style="color:#888">Sound when large</h2><p style="color:#888">Faint</p>',
    ]
    with browser.new_page() as page:
        page.set_content(sound + "".join(faint) * 2)
        page.add_script_tag(content=AXE)
        found = [fault for fault in page.evaluate("violations()") if "contrast" in fault]
    assert ["Faint" in fault for fault in found] == [True] * 8


def is_broken(link):
    address = urlsplit(link)
    if address.scheme != "file":
        return False
    target = Path(url2pathname(address.path))
    if not target.is_file():
        return True
    anchor = f'(id|data-section)="{re.escape(unquote(address.fragment))}"'
    return bool(address.fragment) and not re.search(anchor, target.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_equation_number_and_citation_is_a_link(book, name):
    page = read(book.html / name).article
    numbers = {tag.get_text() for tag in page.select(".equation .tag")}
    for link in page.select("a[href*='#equation-']"):
        assert link["href"].endswith("-".join(re.findall(r"\d+", link.get_text())))
    for unwanted in page.select("a, pre, code, .equation, math, h2, h3, script, style, .quiz"):
        unwanted.decompose()
    cited = CITATION.findall(" ".join(page.get_text().split()))
    for output in page.select(".cell_output"):
        output.decompose()
    plain = re.findall(r"\([1-9]\d?\.\d\d?\)", page.get_text())
    assert not cited, "list the work in references.md"
    assert not [number for number in plain if number in numbers or not ONLY]


def test_each_glossary_term_leads_to_a_section_that_uses_it(book):
    pages = {name: read(book.html / name) for name in CHAPTERS}
    rows = read(book.html / "glossary.html").select("article tbody tr")
    links = [row.td.a for row in rows if row.td.a]
    assert links and (ONLY or len(links) == len(rows))
    for link in links:
        name, anchor = link["href"].split("#")
        section = pages[name].find("section", id=anchor)
        assert not (section.h1 or section.select(".solution")), link
        assert int(link.find_parent("tr")("td")[-1].get_text()) == int(name.split("/")[1][:2])
        word = re.match(r"[^\W\d_]+", link.get_text())[0][:6].lower()
        assert word in section.get_text().lower(), link


def test_every_list_of_chapters_agrees(book):
    titles = [read(book.html / name).h1.get_text().removesuffix("#") for name in CHAPTERS]
    front = read(book.html / "index.html")
    lists = [
        front.select(".bd-docs-nav a[href^='notebooks/']"),
        front.select("#a-map-of-the-course td a"),
        read(book.html / "practice.html").select("label:has(input[type=checkbox][value]) span"),
    ]
    for entries in lists:
        assert [entry.get_text().replace("'", "’") for entry in entries] == titles


@pytest.fixture
def phone(browser):
    with browser.new_page(viewport={"width": 375, "height": 700}, has_touch=True) as page:
        yield page


def test_both_drawers_of_a_phone_close_after_a_choice(book, phone):
    phone.goto((book.html / "index.html").as_uri())
    phone.locator("button.primary-toggle:visible").tap()
    phone.locator(f"dialog a[href='{CHAPTERS[0]}']").tap()
    phone.wait_for_url(f"**/{CHAPTERS[0]}")
    phone.locator("button.secondary-toggle:visible").tap()
    phone.locator("dialog a[href='#takeaways']").tap()
    expect(phone.locator("dialog[open]")).to_have_count(0)
    expect(phone.locator("#takeaways > h2")).to_be_in_viewport(timeout=30_000)


def test_a_tap_enlarges_a_figure(book, phone):
    phone.goto((book.html / CHAPTERS[0]).as_uri())
    small, large = phone.locator("article img.plot").first, phone.locator("dialog img")
    assert small.bounding_box()["width"] < 375
    for control in small, phone.get_by_role("button", name="Enlarge").first:
        control.tap()
        assert large.bounding_box()["width"] >= int(small.get_attribute("width"))
        assert large.get_attribute("alt") == small.get_attribute("alt")
        phone.get_by_role("button", name="Close").tap()
        expect(large).to_have_count(0)


SEARCHES = {
    "Eckart": "01_latent_variables.html#truncation",
    "eckart-young theorem": "01_latent_variables.html#truncation",
    "(2.1)": "02_principal_components.html#most-variance-least-error",
    "demeaning": "02_principal_components.html#demean-first",
    "Ecka": "01_latent_variables.html#truncation",
    "IPCA": "07_instrumented_pca.html#what-if-loadings-move",
    "Sharpe ratios": "08_risk_premium_pca.html#is-the-biggest-risk-the-best-paid",
    "batch normalization": "09_conditional_autoencoder.html#the-textbook-recipe-by-hand",
}


def test_search_lands_on_the_section_with_an_excerpt(book, phone):
    phone.goto((book.html / "search.html").as_uri() + "?q=%3Cb%3Ezzzz")
    expect(phone.get_by_role("status")).to_contain_text("No section")
    field, first = phone.locator("main input[name=q]"), phone.locator("#search-results li").first
    searches = {q: to for q, to in SEARCHES.items() if f"notebooks/{to.split('#')[0]}" in CHAPTERS}
    for query, section in searches.items():
        field.fill(query)
        assert first.locator("a").get_attribute("href") == f"notebooks/{section}", query
        assert first.locator("mark").count() and first.locator(".excerpt").inner_text(), query
    field.fill("takeaways")
    first.locator("a").tap()
    expect(phone.locator("#takeaways > h2")).to_be_in_viewport(timeout=30_000)
    phone.go_back()
    expect(first).to_contain_text("Takeaways")


def test_search_gives_no_answer_away(book):
    index = (book.html / "_static/sections.js").read_text(encoding="utf-8")
    page = read(book.html / CHAPTERS[0])
    for selector, indexed in [("section > p", True), (".solution p, .quiz-explanation p", False)]:
        lines = [p.get_text().split("\n")[0] for p in page.select(selector) if not p.find()]
        assert {line in index for line in lines if len(line) > 40} == {indexed}
