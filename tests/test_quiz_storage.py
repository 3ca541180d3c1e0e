"""What a browser keeps: progress, answers and tallies, across tabs, imports and edits of a bank.

`released/browser` was recorded from version 0.1's pages for the bank in `released/quizzes`, in
Chromium: the storage, what Export and Save CSV gave, and the answers that the chapter showed.
"""

import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect
from test_quiz_browser import BANKS, downloaded, press, progress_of

from lib.course.quiz.bank import load_bank, load_banks
from lib.course.quiz.orders import orders
from lib.course.quiz.pages import write_pages
from lib.course.quiz.widget import widget_html

RECORDED = Path(__file__).with_name("released") / "browser"
BANK = RECORDED.with_name("quizzes") / "02_principal_components.yml"
ANSWERS = """() => Object.fromEntries([...document.querySelectorAll(".quiz:has([data-mark])")].map(
  (card) => [card.dataset.id, [...card.querySelectorAll("input:checked, [type=text]")].map(
    (i) => i.type === "text" ? i.value : i.ariaLabel ?? i.parentElement.textContent).sort()]))"""
FILL_STORAGE = """() => {
  for (let size = 1 << 23; size; size >>= 1) try { localStorage[size] = "x".repeat(size) } catch {}
}"""
RESPELT = {"0.667": "0.67", "0.865": "0.86"}  # a ballot now has the decimals that are asked for
EDITS = {
    "unchanged": lambda questions: questions,
    "added": lambda questions: [questions[0] | {"id": "new"}, *questions],
    "removed": lambda questions: questions[1:],
    "reordered": lambda questions: questions[::-1],
}


def recorded(name):
    return json.loads((RECORDED / name).read_bytes())


def write_bank(folder, edit):
    bank = yaml.load(BANK.read_text(encoding="utf-8"), yaml.CBaseLoader)
    bank["questions"] = edit(bank["questions"])
    (folder / BANK.name).write_text(yaml.safe_dump(bank), encoding="utf-8")
    return load_bank(folder / BANK.name)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """The pages after each edit of the bank. Files on disk share one storage in Chromium."""
    folders = {name: tmp_path_factory.mktemp(name) for name in EDITS}
    for name, folder in folders.items():
        write_bank(folder, EDITS[name])
        (folder / "01_plain.yml").write_bytes((BANKS / "01_plain.yml").read_bytes())
        write_pages(folder, folder)
        cards = "".join(map(widget_html, load_banks(folder)[1].deal()))
        (folder / "chapter.html").write_text(f'<meta charset="utf-8">{cards}', encoding="utf-8")
    return folders


@pytest.fixture
def tab(browser, sites):
    """Open a page in a new tab of one browser, after putting `stored` in its storage."""
    faults = []

    def open_page(name, edit="unchanged", stored=None):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{sites[edit].as_uri()}/{name}")
        if stored:
            page.evaluate("stored => { Object.assign(localStorage, stored) }", stored)
            page.reload()
        return page

    with browser.new_context() as context:
        yield open_page
    assert not faults


def votes_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        return {
            (r["id"], RESPELT.get(r["text"], r["text"])): (
                int(r["first_vote"]),
                int(r["second_vote"]),
            )
            for r in rows
        }


def import_progress(page, progress):
    page.locator("#notice").evaluate("notice => notice.replaceChildren()")
    file = {"name": "p.json", "mimeType": "text/plain", "buffer": json.dumps(progress).encode()}
    page.locator("#file").set_input_files(file)
    expect(page.locator("#notice")).not_to_be_empty()
    return page.inner_text("#notice")


def test_no_edit_of_a_bank_deals_a_question_in_an_unknown_order():
    bank = load_bank(BANK)
    known = {question.id: dict(orders(question)) for question in bank.deal()}
    first = {question.id: question.options for question in bank.deal()}
    rng, moved = random.Random(0), 0
    for _ in range(50):
        kept = rng.sample(list(bank.variants.items()), rng.randint(1, len(bank.variants)))
        for question in replace(bank, variants=dict(kept)).deal():
            places = known[question.id][orders(question)[0][0]]
            assert tuple(question.options[place] for place in places) == first[question.id]
            moved += question.options != first[question.id]
    assert moved > 50


@pytest.mark.parametrize("edit", EDITS)
def test_released_answers_and_tallies_stay_with_their_options(tab, edit):
    answers, votes = recorded("answers.json"), votes_in(RECORDED / "tallies.csv")
    if edit == "removed":
        del answers["q6"]
        votes = {key: counts for key, counts in votes.items() if key[0] != "q6"}
    assert tab("chapter.html", edit, recorded("local_storage.json")).evaluate(ANSWERS) == answers

    page = tab("projector.html#q5", edit)
    assert votes_in(downloaded(page, "Save CSV")) == votes
    press(page, "PageDown b")
    voted = ("q5", page.locator("#stage .ballot > li").nth(1).get_attribute("data-text"))
    votes[voted] = (votes[voted][0] + 1, votes[voted][1])
    after = votes_in(downloaded(tab("projector.html"), "Save CSV"))
    assert {key: after[key] for key in votes} == votes


def test_released_answers_and_tallies_outlast_the_rewriting_of_the_courses_own_bank(tab, tmp_path):
    (tmp_path / BANK.name).write_bytes((RECORDED.parents[2] / "quizzes" / BANK.name).read_bytes())
    write_pages(tmp_path, tmp_path)
    cards = "".join(map(widget_html, load_banks(tmp_path)[0].deal()))
    (tmp_path / "chapter.html").write_text(f'<meta charset="utf-8">{cards}', encoding="utf-8")
    page = tab("projector.html", stored=recorded("local_storage.json"))
    page.goto((tmp_path / "chapter.html").as_uri())
    assert page.evaluate(ANSWERS) == recorded("answers.json")

    page.goto(f"{tmp_path.as_uri()}/projector.html#what-rescues-a-weak-factor")
    press(page, "PageDown")
    page.locator("li:has-text('Doubling each') input").fill("3")
    added = {("what-rescues-a-weak-factor", "Doubling each loading on the factor"): (3, 0)}
    assert votes_in(downloaded(page, "Save CSV")) == votes_in(RECORDED / "tallies.csv") | added


def test_an_answer_given_after_one_edit_outlasts_the_next(tab):
    page = tab("chapter.html", "added")
    for card in page.locator('.quiz[data-kind="single"]:not([data-id="new"])').all():
        card.locator("input").last.check()
        card.get_by_role("button", name="Check").click()
    assert len(page.evaluate(ANSWERS)) == 7
    assert tab("chapter.html", "reordered").evaluate(ANSWERS) == page.evaluate(ANSWERS)


def test_a_reworded_option_or_another_ballot_starts_blank(tab, tmp_path):
    def reword(questions):
        questions[0]["options"][0]["text"] = "Something else"
        questions[5]["mistakes"] = [{"answer": n, "feedback": "No."} for n in "789"]
        return questions

    write_bank(tmp_path, reword)
    write_pages(tmp_path, tmp_path)
    page = tab("projector.html", stored=recorded("local_storage.json"))
    page.goto((tmp_path / "projector.html").as_uri())
    kept = {name for name, _ in votes_in(downloaded(page, "Save CSV"))}
    assert set(recorded("answers.json")) - kept == {"q6", "variance-ratio-from-singular-values"}


@pytest.mark.parametrize("asleep", [False, True])
def test_two_projector_tabs_add_to_each_others_votes(tab, asleep):
    def settle(page):
        stored = "localStorage['latentbook.tallies']"
        for other in (one, two):
            other.wait_for_function(f"text => {stored} === text", arg=page.evaluate(stored))

    one, two = tab("projector.html#q6"), tab("projector.html#q6")
    if asleep:
        two.add_init_script("addEventListener('storage', (e) => e.stopImmediatePropagation())")
        two.reload()
    press(two, "PageDown")
    for page, keys in [
        (one, "PageDown 1 2 Escape"),
        (two, "a c"),
        (one, "n PageDown 5 Escape"),
        (two, "d"),
    ]:
        press(page, keys)
        settle(page)
    two.locator("#stage input").nth(1).fill("7")
    settle(two)
    firsts = [first for first, _ in votes_in(downloaded(one, "Save CSV")).values()]
    assert firsts[:5] == [13, 7, 1, 1, 5]
    press(one, "p PageDown")
    press(two, "Escape a")
    expect(one.locator("#stage input").first).to_have_value("14")


def test_released_progress_opens_whole_from_storage_and_from_its_file(tab):
    progress = recorded("progress.json")
    page = tab("practice.html")
    assert import_progress(page, progress) == "Progress imported."
    expect(page.locator("#chosen")).to_have_text("2")
    expect(page.locator("#topic")).to_contain_text("2. ")
    page.reload()
    assert progress_of(page) == progress
    page.evaluate("localStorage.clear()")
    page = tab("practice.html", "added", recorded("local_storage.json"))
    expect(page.locator("#total")).to_have_text("7 of 11 questions mastered")
    assert progress_of(page) == progress


def test_an_import_never_lowers_mastery(tab):
    mastered = recorded("progress.json")
    misses = dict.fromkeys(mastered["questions"], {"tries": 9, "streak": 0, "due": 92})
    missed = {"format": 1, "turn": 90, "hidden": [2], "questions": misses}
    page = tab("practice.html", stored={"latentbook.progress": json.dumps(missed)})
    import_progress(page, mastered)
    expect(page.locator("#total")).to_have_text("7 of 10 questions mastered")
    page = tab("practice.html", stored={"latentbook.progress": json.dumps(mastered)})
    import_progress(page, missed)
    expect(page.locator("p:has(#total)")).to_contain_text("0 of 3 questions mastered, and 7 in")


def test_neither_the_order_of_imports_nor_a_repeat_matters(tab):
    page, rng = tab("practice.html"), random.Random(0)

    def device():
        questions = {
            name: {field: rng.randrange(4) for field in ("tries", "streak", "due")}
            for name in rng.sample(["a", "b", "c", "constructor"], 3)
        }
        return {"format": 1, "turn": rng.randrange(6), "hidden": [], "questions": questions}

    def merged(*devices):
        merge = "all => JSON.stringify(JSON.parse(all).reduce((a, b) => (mergeProgress(a, b), a)))"
        return json.loads(page.evaluate(merge, json.dumps(devices)))

    for _ in range(20):
        a, b, c = device(), device(), device()
        assert merged(a, a) == a
        assert merged(a, b, c) == merged(c, merged(b, a), a, c)
        after = merged(a, b)["questions"]
        for name, record in [*a["questions"].items(), *b["questions"].items()]:
            assert after[name]["streak"] >= record["streak"]


@pytest.mark.parametrize(
    "fault", [FILL_STORAGE, "localStorage['latentbook.progress'] = '{'"], ids=["full", "damaged"]
)
def test_an_import_that_was_not_saved_says_so(tab, fault):
    page = tab("practice.html")
    page.evaluate(fault)
    for _ in range(2):
        notice = import_progress(page, recorded("progress.json"))
        assert "could not save" in notice and "imported" not in notice
    assert progress_of(page) == recorded("progress.json")
