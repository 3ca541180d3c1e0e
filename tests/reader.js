// What a reader cannot see, measured from the boxes that the browser has laid out.
window.reader = (() => {
  const SENTENCE = 8; // words
  const SMALLEST = 8; // pixels, which on paper are 6 points
  const root = () => document.querySelector("article") ?? document.querySelector("main");
  const quote = (node) => JSON.stringify(node.textContent.trim().replace(/\s+/g, " ").slice(0, 70));
  const shown = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest("[hidden], .enlarge");

  function* texts() {
    const walker = document.createTreeWalker(root(), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      if (walker.currentNode.data.trim() && shown(walker.currentNode.parentElement)) yield walker.currentNode;
    }
  }
  function boxes(node, start = 0, end = node.length) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((box) => box.width > 0.5);
  }
  function* clippers(node) {
    for (let box = node.parentElement; box !== document.body; box = box.parentElement) {
      if (getComputedStyle(box).overflowX !== "visible") yield box;
    }
  }
  function showsThatItScrolls(box) {
    const style = getComputedStyle(box);
    return style.overflowX === "auto" && parseFloat(style.borderRightWidth) >= 10 && style.backgroundImage !== "none";
  }

  function holdsFigures(box) {
    const cells = [...box.querySelectorAll("tbody td")];
    return cells.filter((cell) => /^[-−–+\d]/.test(cell.textContent.trim())).length > cells.length / 3;
  }

  // Text beyond the edge of its box or of the page. Code and columns of figures may scroll, with a sign.
  function cutOff() {
    const faults = new Set();
    for (const node of texts()) {
      const lines = boxes(node);
      const within = (left, right) => lines.every((line) => line.left >= left - 2 && line.right <= right + 2);
      const cutter = [...clippers(node)].find((box) => {
        const left = box.getBoundingClientRect().left + box.clientLeft;
        return !within(left, left + box.clientWidth);
      });
      const isSentence = !node.parentElement.closest("pre, math") && node.data.trim().split(/\s+/).length >= SENTENCE;
      if (!cutter) {
        if (!within(0, document.documentElement.clientWidth)) faults.add(`off the page: ${quote(node)}`);
      } else if (!showsThatItScrolls(cutter)) faults.add(`cut off with no sign: ${quote(cutter)}`);
      else if (cutter.closest(".equation")) faults.add(`a formula scrolls: ${quote(cutter.parentElement)}`);
      else if (isSentence && !holdsFigures(cutter)) faults.add(`a sentence scrolls: ${quote(node)}`);
    }
    return [...faults];
  }

  function brokenWords() {
    return [...texts()]
      .filter((node) => !node.parentElement.closest("pre, code, math, .sig, a[href^=http]") && boxes(node).length > 1)
      .flatMap((node) =>
        [...node.data.matchAll(/\p{L}{4,}|\d+[.,]\d+/gu)]
          .filter((word) => new Set(boxes(node, word.index, word.index + word[0].length).map((box) => box.top)).size > 1)
          .map(([word]) => `broken across lines: ${word}`),
      );
  }

  // A browser without MathML, or without the font, runs a formula's symbols together on one line.
  function badMaths() {
    const middle = (part) => part.getBoundingClientRect().top + part.getBoundingClientRect().height / 2;
    const isDrawn = {
      mfrac: ([top, bottom]) => middle(top) < middle(bottom) - 4,
      msub: ([base, script]) => middle(script) > middle(base) - 2 && script.getBoundingClientRect().left > base.getBoundingClientRect().left,
      msup: ([base, script]) => middle(script) < middle(base) + 1,
      mtable: (rows) => rows.length < 2 || middle(rows[0]) < middle(rows[1]) - 4,
      math: (parts) => parts.some((part) => part.getBoundingClientRect().width > 1),
    };
    const parts = [...root().querySelectorAll(Object.keys(isDrawn).join())].filter(shown);
    const faults = parts.filter((part) => !isDrawn[part.localName]([...part.children])).map((part) => `${part.localName} is flat: ${quote(part)}`);
    for (const piece of root().querySelectorAll(".piece > math")) {
      if (piece.getClientRects().length > 1) faults.push(`a formula breaks where it should not: ${quote(piece)}`);
    }
    for (const box of root().querySelectorAll(".equation [data-more]")) faults.push(`a formula has a strip of arrows: ${quote(box)}`);
    const hasFont = [...document.fonts].some((font) => font.family.includes("STIX") && font.status === "loaded");
    return parts.length && !hasFont ? [...faults, "the font for maths did not load"] : faults;
  }

  const tinyText = () =>
    [...root().querySelectorAll("table, pre")]
      .filter((block) => shown(block) && parseFloat(getComputedStyle(block).fontSize) < SMALLEST)
      .map((block) => `too small to read: ${quote(block)}`);

  // The page marks what scrolls one frame after it has been laid out.
  async function settled() {
    await document.fonts.ready;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  }

  return { settled, badMaths, unreadable: () => [...cutOff(), ...brokenWords(), ...tinyText()] };
})();
