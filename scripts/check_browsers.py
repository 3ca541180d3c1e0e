"""Read a built book in Firefox and in WebKit, Safari's engine, on a phone, a desk and a projector.

It needs `firefox` and `geckodriver`, and `WebKitWebDriver` with a screen: run it under `xvfb-run`.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait
from tqdm import tqdm

TESTS = Path(__file__).resolve().parents[1] / "tests"
PHONE, DESK, PROJECTOR = (375, 640), (1200, 640), (1024, 768)
MEASURE = f"""{(TESTS / "reader.js").read_text("utf-8")}
document.querySelectorAll("details").forEach((details) => (details.open = true));
reader.settled().then(() => arguments[0]([...reader.unreadable(), ...reader.badMaths()]));
"""
WALK = f"""const walk =
{(TESTS / "lecturer.js").read_text("utf-8")};
const font = document.fonts.load('1em "STIX Two Math"');
font.then(() => arguments[0](walk().flatMap((slide) => slide.faults)));
"""
VISIBLE = """const [root, selector] = arguments;
return [...(root ?? document).querySelectorAll(selector)].filter((e) => e.checkVisibility());
"""
IN_VIEW = """const box = document.querySelector(":target")?.getBoundingClientRect();
return box && box.top > -1 && box.top < innerHeight / 2;
"""


def program(name: str) -> str:
    """The path of a program that must be installed."""
    return shutil.which(name) or sys.exit(f"{name} is not on the PATH: see docs/building.md.")


def firefox() -> WebDriver:
    """Firefox, with no window."""
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = program("firefox")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit() -> WebDriver:
    """WebKitGTK's own small browser."""
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


def show(browser: WebDriver, page: Path, size: tuple[int, int], scratch: Path) -> None:
    """Open a page in a frame, since neither browser's window gets as narrow as a phone."""
    frame = scratch / "frame.html"
    style = "border:0;width:{}px;height:{}px".format(*size)
    frame.write_text(f'<iframe src="{page.as_uri()}" style="{style}"></iframe>', "utf-8")
    browser.get(frame.as_uri())
    browser.switch_to.frame(0)
    browser.execute_script("document.documentElement.style.scrollBehavior = 'auto'")


def until(browser: WebDriver, holds: Callable[[], object], fault: str) -> None:
    """Wait, and fail if it never holds."""
    WebDriverWait(browser, 30, poll_frequency=0.1).until(lambda _: holds(), fault)


def visible(within: WebDriver | WebElement, selector: str) -> list[WebElement]:
    """The elements on show."""
    browser, root = (within.parent, within) if isinstance(within, WebElement) else (within, None)
    return browser.execute_script(VISIBLE, root, selector)


def click(element: WebElement) -> None:
    """Click as a reader would, clear of the bar at the top."""
    element.parent.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def press(browser: WebDriver, keys: str) -> None:
    """Type into whatever was clicked. WebKit's driver cannot give the focus within a frame."""
    ActionChains(browser).send_keys(keys).perform()


def sliders(browser: WebDriver) -> Iterator[str]:
    """A click on the track, and then a key, must each show another picture."""
    for figure in visible(browser, ".explore"):
        seen = visible(figure, ".frame")
        click(visible(figure, "input")[0])
        seen += visible(figure, ".frame")
        press(browser, Keys.END)
        seen += visible(figure, ".frame")
        values = [frame.get_attribute("data-value") for frame in seen]
        if len(values) != 3 or len(set(values)) != 3:
            yield f"a slider showed {values}"


def quizzes(browser: WebDriver) -> Iterator[str]:
    """One question of each kind must mark a wrong answer wrong, and the right one right."""
    for kind in ("single", "multiple", "numeric"):
        for card in browser.find_elements(By.CSS_SELECTOR, f".quiz[data-kind={kind}]")[:1]:
            notes = card.find_elements(By.CSS_SELECTOR, ".quiz-notes > [data-right]")
            key = [note.get_dom_attribute("data-value") for note in notes]
            for mark in ("wrong", "right"):
                click(card.find_element(By.CSS_SELECTOR, "[type=reset]"))
                if kind == "numeric":
                    number = card.get_attribute("data-answer") if mark == "right" else "-98765"
                    click(visible(card, "input")[0])
                    press(browser, str(number))
                for option in visible(card, ".quiz-option input"):  # practice shuffles them
                    if (option.get_dom_attribute("value") in key) == (mark == "right"):
                        click(option)
                click(card.find_element(By.CSS_SELECTOR, ".quiz-actions button"))
                if not visible(card, f".quiz-status[data-mark={mark}]"):
                    yield f"{card.get_attribute('data-id')} did not mark a {mark} answer so"


def phone_controls(browser: WebDriver) -> None:
    """A figure must enlarge, and the drawer of sections must close after a choice."""
    click(visible(browser, "img.plot")[0])
    until(
        browser,
        lambda: [i for i in visible(browser, "dialog img") if i.rect["width"] > PHONE[0]],
        "a figure did not enlarge",
    )
    visible(browser, "dialog button")[0].click()
    until(browser, lambda: not visible(browser, "dialog"), "the figure did not close")
    visible(browser, "button.secondary-toggle")[0].click()
    until(browser, lambda: visible(browser, "dialog a"), "the drawer did not open")
    visible(browser, "dialog a")[0].click()
    until(browser, lambda: not visible(browser, "dialog"), "the drawer did not close")


def read(browser: WebDriver, page: Path, scratch: Path) -> Iterator[str]:
    """Any page must be legible at both widths, and a chapter's controls must work."""
    for size in PHONE, DESK:
        show(browser, page, size, scratch)
        faults = []
        if page.parent.name == "notebooks" and size == PHONE:
            faults += [*sliders(browser), *quizzes(browser)]
            phone_controls(browser)
        faults += browser.execute_async_script(MEASURE)
        yield from (f"at {size[0]} px, {fault}" for fault in faults)


def search(browser: WebDriver, page: Path, scratch: Path) -> Iterator[str]:
    """Typing must list sections, and the first must open at its heading."""
    show(browser, page, PHONE, scratch)
    click(visible(browser, "main input[name=q]")[0])
    press(browser, "takeaways")
    until(browser, lambda: visible(browser, "#search-results mark"), "nothing was found")
    yield from browser.execute_async_script(MEASURE)
    click(visible(browser, "#search-results a")[0])
    until(browser, lambda: browser.execute_script(IN_VIEW), "a result did not open at its section")


def practise(browser: WebDriver, page: Path, scratch: Path) -> Iterator[str]:
    """The question that is dealt must be marked, and the try stored, on a page from disk."""
    show(browser, page, PHONE, scratch)
    yield from quizzes(browser)
    yield from browser.execute_async_script(MEASURE)
    show(browser, page, DESK, scratch)
    if not browser.execute_script("return localStorage['latentbook.progress']"):
        yield "a reload lost the progress"


def project(browser: WebDriver, page: Path, scratch: Path) -> Iterator[str]:
    """A clicker must reach the answer, and not before the fourth press."""
    show(browser, page, PROJECTOR, scratch)
    visible(browser, "#stage")[0].click()
    for presses in range(1, 5):
        press(browser, Keys.PAGE_DOWN)
        if bool(visible(browser, ".explained")) != (presses == 4):
            yield f"press {presses} showed the wrong step"
    yield from browser.execute_async_script(MEASURE)


def lecture(browser: WebDriver, page: Path, scratch: Path) -> Iterator[str]:
    """Each slide must fit. The keys must turn them in full screen, and from the notes' window."""

    def reaches(slide: int, fault: str) -> None:
        until(browser, lambda: browser.current_url.endswith(f"#{slide}"), fault)

    show(browser, page, PROJECTOR, scratch)
    yield from browser.execute_async_script(WALK)
    browser.get(page.as_uri())
    hall, is_full = browser.current_window_handle, "return !!document.fullscreenElement"
    visible(browser, "#fullscreen")[0].click()
    until(browser, lambda: browser.execute_script(is_full), "the screen did not fill")
    press(browser, Keys.SPACE)
    reaches(2, "Space did not turn the slide after a click on Full screen")
    press(browser, "f")
    until(browser, lambda: not browser.execute_script(is_full), "F did not leave full screen")
    visible(browser, "#speaker")[0].click()
    until(browser, lambda: len(browser.window_handles) > 1, "the notes did not open")
    browser.switch_to.window(next(each for each in browser.window_handles if each != hall))
    try:
        until(
            browser,
            lambda: [n for n in visible(browser, "#notes") if n.text],
            "the notes were blank",
        )
        press(browser, Keys.SPACE)
        reaches(3, "Space did not turn the notes")
    finally:
        browser.close()
        browser.switch_to.window(hall)
    reaches(3, "the slides did not follow the notes")


def check(browser: WebDriver, page: Path, scratch: Path) -> Iterator[str]:
    """The faults of one page, when it is put to its own use."""
    uses = {"search": search, "practice": practise, "projector": project, "slides": lecture}
    try:
        yield from uses.get(page.stem.rpartition(".")[2], read)(browser, page, scratch)
    except WebDriverException as error:
        yield str(error.msg)


def main() -> int:
    """Print each fault, and return 1 if there are any."""
    engines = {"firefox": firefox, "webkit": webkit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", nargs="?", type=Path, default=Path("_build", "html"))
    parser.add_argument("--engine", choices=engines, help="this one alone")
    parser.add_argument("--pages", default="*", metavar="PATTERN", help="such as '02_*'")
    args = parser.parse_args()
    found = args.book.resolve().glob(f"**/{args.pages}.html")
    pages = sorted(p for p in found if "_static" not in p.parts)
    if not pages:
        parser.error(f"{args.book} has no such page. Build the book first.")
    faults = 0
    for name in [args.engine] if args.engine else engines:
        with engines[name]() as browser, TemporaryDirectory() as scratch:
            browser.set_window_size(DESK[0] + 80, 960)
            for page in tqdm(pages, desc=name, disable=None):
                for fault in check(browser, page, Path(scratch)):
                    tqdm.write(f"{name}, {page.name}: {fault}")
                    faults += 1
            print(f"{name} {browser.capabilities['browserVersion']}: read {len(pages)} pages")
    print(f"{faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
