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

import lib
from lib.course.book.files import PAGES, find_chapters, matching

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

NOISE = re.compile(
    r"Warning\b|Traceback|\d+%\||it/s|<[\w.]+( .*)? (at 0x|size )|^Text\(|np\.float\d+\("
)
RAW_TEX = re.compile(r"\\[a-zA-Z]{2,}|\\[(\[]|\$\$|\$[^\s\d$][^$\n]*(?<!\s)\$")
PROSE = """() => {
  const body = document.body.cloneNode(true);
  body.querySelectorAll("script, style, noscript, pre, code, math").forEach((e) => e.remove());
  return body.textContent;
}"""
VIOLATIONS = """async () => {
  const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""
# Measuring contrast is slow, and one token of each colour of code tells as much as a thousand.
UNFOLD = """() => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const seen = new Set();
  for (const token of document.querySelectorAll(".highlight pre > span")) {
    if (seen.has(token.className)) token.replaceWith(token.textContent);
    seen.add(token.className);
  }
}"""
CLIPPED_CODE = """() => {
  document.querySelectorAll("details.solution").forEach((details) => (details.open = true));
  return [...document.querySelectorAll(".cell_input pre")]
    .filter((pre) => !pre.closest(".folded-code") && pre.scrollWidth > pre.clientWidth)
    .map((pre) => pre.textContent.split("\\n").sort((a, b) => b.length - a.length)[0])
    .map((line) => `too long a line: ${line}`);
}"""
SLIDE_FAULTS = """() => [...document.querySelectorAll(".slide")].flatMap((slide, i) => {
  const hidden = slide.hidden;
  slide.hidden = false;
  const frame = slide.getBoundingClientRect();
  const outside = [...slide.querySelectorAll("*")].some((part) => {
    const box = part.getBoundingClientRect();
    return part.checkVisibility() && (box.bottom > frame.bottom + 1 || box.right > frame.right + 1);
  });
  const zoom = Number(slide.querySelector(".blocks").style.zoom);
  slide.hidden = hidden;
  const fault = `slide ${i + 1}, zoom ${zoom}: ${slide.textContent.slice(0, 150)}`;
  return outside || zoom < 0.6 ? [fault] : [];
})"""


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
            page.wait_for_selector(".slide")
            faults += page.evaluate(SLIDE_FAULTS)
            # Pile every slide into one column, so that axe sees them all.
            page.add_style_tag(content="main.deck{position:absolute} .slide[hidden]{display:flex}")
        elif name in CHAPTERS:
            faults += page.evaluate(CLIPPED_CODE)
        page.evaluate(UNFOLD)
        page.add_style_tag(content="*, ::before, ::after {transition: none !important}")
        page.evaluate(AXE_SCRIPT)
        for width, scheme in [(1280, "light"), (1280, "dark"), (375, "dark"), (375, "light")]:
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            page.evaluate("new Promise((go) => requestAnimationFrame(() => setTimeout(go, 50)))")
            faults += [f"{width} {scheme} {fault}" for fault in page.evaluate(VIOLATIONS)]
            inks.add(page.evaluate("getComputedStyle(document.body).color"))
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"sideways scroll at {width}")
        faults += [f"raw TeX: {found[0]}" for found in RAW_TEX.finditer(page.evaluate(PROSE))]
        links = page.evaluate("[...new Set([...document.links].map((link) => link.href))]")
    faults += [f"broken link: {link}" for link in links if is_broken(link)]
    assert not faults, "\n".join(faults)
    assert len(inks) == 2, "the page does not follow the colour scheme"


def is_broken(link):
    address = urlsplit(link)
    if address.scheme != "file":
        return False
    target = Path(url2pathname(address.path))
    if not target.is_file():
        return True
    anchor = f'(id|data-section)="{re.escape(unquote(address.fragment))}"'
    return bool(address.fragment) and not re.search(anchor, target.read_text(encoding="utf-8"))


def test_the_phone_menu_opens_and_search_finds_a_chapter(book, browser):
    with browser.new_page(viewport={"width": 375, "height": 700}) as page:
        page.goto((book.html / "index.html").as_uri())
        page.locator("button.primary-toggle:visible").click()
        page.locator(f"dialog a[href='{CHAPTERS[0]}']").click()
        page.wait_for_url(f"**/{CHAPTERS[0]}")
        page.goto((book.html / "search.html").as_uri() + "?q=takeaways")
        page.wait_for_selector(f"#search-results a[href^='{CHAPTERS[0]}']")
