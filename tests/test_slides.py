"""The slides as a lecturer meets them: the course's own decks, and the rules that make any deck."""

import re
import shutil
import statistics
from pathlib import Path

import jupytext
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from test_book import CHAPTERS

from lib.course.book.files import STATIC
from lib.course.book.slides import write_slides
from lib.course.quiz.font import MATHS_FONT
from lib.course.tables import table_html

pytestmark = pytest.mark.no_storage
ROOT = Path(__file__).parents[1]
WALK = Path(__file__).with_name("lecturer.js").read_text(encoding="utf-8")
PROJECTOR = {"width": 1024, "height": 768}
MARK = re.compile(r"<!-- slide:.*?-->", re.DOTALL)
each_chapter = pytest.mark.parametrize("name", CHAPTERS)


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def words(tag):
    return " ".join(tag.get_text().split())


def notes_of(slide):
    return words(BeautifulSoup(slide.template.decode_contents(), "html.parser"))


def walk(browser, deck):
    with browser.new_page(viewport=PROJECTOR) as page:
        page.goto(deck.as_uri())
        page.evaluate("document.fonts.load('1em \"STIX Two Math\"')")
        return page.evaluate(WALK)


@each_chapter
def test_every_slide_is_short_and_reads_from_the_back_row(book, browser, name):
    slides = walk(browser, (book.html / name).with_suffix(".slides.html"))
    assert not [fault for slide in slides for fault in slide["faults"]]
    assert statistics.median(slide["words"] for slide in slides) <= 45


@each_chapter
def test_every_point_has_notes_and_every_question_comes_before_its_answer(book, name):
    slides = read((book.html / name).with_suffix(".slides.html")).select(".slide")
    for before, slide in zip(slides, slides[1:-1], strict=False):
        title = words(slide.h1)
        if "answer" in slide["class"]:
            assert "question" in before["class"], title
        else:
            assert notes_of(slide), f"{title} has no notes: give its section a slide of its own"
            assert not slide.select(".body :is(.quiz-key, .quiz-explanation)"), title


@each_chapter
def test_the_page_holds_no_slide(book, name):
    assert "slide:" not in (book.html / name).read_text(encoding="utf-8")


@each_chapter
def test_a_slide_writes_no_number_of_its_own_and_no_result_beside_a_question(name):
    """The prose's numbers are guarded by claims, so a slide may only repeat those."""
    cells = jupytext.read((ROOT / name).with_suffix(".py")).cells
    text = "\n".join(cell.source for cell in cells)
    number = re.compile(r"\d+(?:[.,]\d+)+|\d\d+")
    guarded = set(number.findall(MARK.sub("", text)))
    for mark in MARK.findall(text):
        assert set(number.findall(mark)) <= guarded, mark
        if mark.splitlines()[0].endswith("?"):
            assert not re.search(r"^\[(last )?(result|caption)", mark, re.MULTILINE), mark
    assert not [cell for cell in cells if cell.source and not MARK.sub("", cell.source).strip()]


PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
LOOP = "total = 0\n\nfor step in range(9):\n" + "    total += step\n\n" * 10 + "print(total)"
QUIZ = """<form class="quiz"><p class="quiz-kind">Question · Choose one</p>
<div class="quiz-prompt"><p>Which is larger?</p></div>
<label class="quiz-option"><span>Ant</span></label>
<label class="quiz-option"><span>Bee</span></label>
<p class="quiz-key">Bee</p><div class="quiz-explanation"><p>It has more to carry.</p></div>
<ul class="quiz-notes"><li data-value="0">No</li><li data-value="1" data-right>Yes</li></ul></form>
"""


def figure(caption):
    image = f'<img src="{PIXEL}" alt="{caption}" width="700" height="300">'
    return f'<figure class="shown">{image}<figcaption>{caption}</figcaption></figure>'


def cell(code, output=""):
    source = f'<div class="highlight-python"><div class="highlight"><pre>{code}</pre></div></div>'
    return f'<div class="cell">{source * bool(code)}<div class="cell_output">{output}</div></div>'


def table(rows):

    frame = pd.DataFrame({"Row": [f"r{n}" for n in range(rows)], "Mean": 1, "Spread": 2})
    return table_html(frame, "Some rows")


def make_deck(folder, *sections):
    """The slides of a page with these sections, the page itself, and the notes to its author."""
    html = "".join(
        f'<section id="s{n}"><h2>Part {n}</h2>{part}</section>' for n, part in enumerate(sections)
    )
    article = BeautifulSoup(f'<section id="top"><h1>Tiny</h1>{html}</section>', "html.parser")
    for name in ("notebooks", "_static"):
        (folder / name).mkdir()
    for path in (STATIC / "content.css", MATHS_FONT):
        shutil.copy(path, folder / "_static")
    notes = write_slides(article, folder / "notebooks/01_tiny.html")
    return folder / "notebooks/01_tiny.slides.html", article, notes


def slides_of(deck):
    return read(deck).select(".slide")[1:]


def test_a_slide_shows_what_it_asks_for_and_keeps_the_prose_as_notes(tmp_path):
    deck, page, notes = make_deck(
        tmp_path,
        "<!-- slide: First $x$\nA <b>point</b>.\n[figure]\n--><p>Long prose.</p>"
        "<!-- slide: Second\n[figure]\n[caption]\n-->"
        + cell("", figure("One") + figure("Two") + "<p>It is 7.</p><p>So stop.</p>")
        + "<!-- slide: Again\n[figure: One]\n[last result: is]\n--><p>More prose.</p>",
    )
    first, second, again = slides_of(deck)
    assert [slide.img["alt"] for slide in (first, second, again)] == ["One", "Two", "One"]
    assert first.h1.math and words(first.select_one(".body")) == "A <b>point</b>."
    assert words(second.select_one(".body")) == "Two"
    assert words(again.select_one(".body")) == "It is 7."
    assert notes_of(first) == "Long prose.One"
    assert "point" not in str(page) and "Long prose" in str(page) and not notes


def test_a_slide_takes_some_lines_rows_or_columns(tmp_path):
    printed = '<div class="output stream"><pre>a &lt; 1\nb &lt; 2</pre></div>'
    deck, _, _ = make_deck(
        tmp_path,
        "<!-- slide: Parts\n[code | for step | total +=]\n[output | b]\n[table | Spread | r1]\n-->"
        + cell(LOOP, printed + table(3)),
    )
    [slide] = slides_of(deck)
    code, output = (pre.get_text().strip() for pre in slide.select(".body pre"))
    assert (code, output) == ("for step in range(9):\n    total += step", "b < 2")
    assert [words(c) for c in slide.select(".body :is(th, td)")] == ["Row", "Spread", "r1", "2"]


@pytest.mark.parametrize("wish", ["[figure]", "[table | Median]", "[result: zebra]", "[caption]"])
def test_a_slide_with_nothing_to_show_is_left_out_with_a_note(tmp_path, wish):
    deck, _, notes = make_deck(
        tmp_path,
        f"<!-- slide: Lost\n{wish}\n--><!-- slide: Kept -->"
        "<!-- slide: On other data\n[any table: Your stocks]\n-->" + table(2),
        "<!-- slide: Next part -->" + figure("Not the first part's"),
    )
    assert [words(slide.h1) for slide in slides_of(deck)] == ["Kept", "Next part"]
    assert notes == [f'01_tiny: the slide "Lost" finds no {wish}.']


def test_a_question_has_its_answer_on_the_next_slide(tmp_path):
    question, answer = slides_of(make_deck(tmp_path, cell("", QUIZ))[0])
    assert words(question.select_one(".body")) == "Which is larger? AntBee"
    assert words(answer.select_one(".body")) == "Bee It has more to carry."
    assert answer.li["value"] == "2" and notes_of(question) == "Answer: B"


def test_a_long_question_takes_two_slides_and_the_second_still_asks_it(tmp_path):
    long = QUIZ.replace("Which is", "Here is some background. " * 20 + "Which is")
    setting, question, _ = slides_of(make_deck(tmp_path, cell("", long))[0])
    assert words(setting).count("background") == 20 and not setting.li
    assert words(question.select_one(".body")) == "Which is larger? AntBee"


def test_a_section_with_no_marks_shows_all_but_its_folds(tmp_path, browser):
    prose = "<p>" + "Thirty five words. " * 12 + "</p>"
    printed = '<div class="output stream"><pre>360</pre></div>'
    solution = '<details class="solution"><p>Secret</p></details>'
    plain = 2 * prose + cell("import os") + cell(LOOP, printed) + table(25) + figure("F") + solution
    deck, _, _ = make_deck(tmp_path, "<!-- slide: Mine --><p>Only in the notes.</p>", plain)
    bodies = [slide.select_one(".body") for slide in slides_of(deck)]
    text = [words(body) for body in bodies]
    assert [shown.count("Thirty") for shown in text[:3]] == [0, 12, 12]
    [loop] = [shown for shown in text if "step" in shown]
    assert loop.count("total += step") == 10 and text[text.index(loop) + 1] == "print(total) 360"
    assert [len(body.select("tbody tr")) for body in bodies if body.table] == [8, 8, 9]
    assert text[-1] == "F" and not re.search("Secret|import|Only in", " ".join(text))
    assert "cut off" not in str(walk(browser, deck))


def test_the_walk_sees_a_crowded_slide(tmp_path, browser):
    crowded = f"<!-- slide: Crowded\n{'Far too many words. ' * 40}\n[figure]\n[table]\n-->"
    deck, _, _ = make_deck(tmp_path, crowded + figure("F") + table(9))
    assert len(walk(browser, deck)[1]["faults"]) == 4


@pytest.fixture
def hall(tmp_path, browser):
    slider = '<figure class="shown"><input type="range" max="3" value="0"></figure>'
    deck, _, _ = make_deck(
        tmp_path,
        f"<!-- slide: One --><p>Say this.</p><!-- slide: Two\n[figure]\n-->{slider}",
        "<!-- slide: Three -->",
    )
    with browser.new_context(viewport=PROJECTOR) as context:
        page = context.new_page()
        page.goto(deck.as_uri())
        yield page


def test_the_keys_turn_the_slides_even_after_a_click_on_full_screen(hall):
    hall.get_by_role("button", name="Full screen").click()
    hall.wait_for_function("document.fullscreenElement")
    for key, place in [(" ", 2), ("PageDown", 3), ("ArrowLeft", 2), ("End", 4), ("Home", 1)]:
        hall.keyboard.press(key)
        assert hall.inner_text("#place") == f"{place} / 4"
    assert hall.evaluate("!!document.fullscreenElement")
    hall.goto(hall.url.replace("#1", "#s1"))
    hall.get_by_role("heading", name="Three").wait_for()


def test_the_notes_are_in_a_window_of_their_own_that_keeps_in_step(hall):
    hall.keyboard.press(" ")
    with hall.expect_popup() as opening:
        hall.keyboard.press("n")
    desk = opening.value
    desk.get_by_text("Say this.").wait_for()
    assert "Say this" not in hall.inner_text("body") and "Two" in desk.inner_text("#coming")

    desk.keyboard.press(" ")
    hall.get_by_role("heading", name="Two").wait_for()
    desk.locator("main input").press("ArrowRight")
    hall.wait_for_function("document.querySelector('input').value == 1")
    hall.locator("input").press(" ")  # a slider has no use for it
    desk.locator("main").get_by_role("heading", name="Three").wait_for()
