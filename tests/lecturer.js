// Step through a deck as a lecturer does, and say of each slide what the back row sees.
() => {
  const letters = (text) => text.match(/\S*[\p{L}\d]\S*/gu) ?? [];
  const seen = [];
  for (let left = document.querySelectorAll("main > .slide").length; left; left--) {
    const slide = document.querySelector("main > .slide:not([hidden])");
    const frame = slide.getBoundingClientRect();
    const parts = [...slide.querySelectorAll("*")].filter((part) => part.checkVisibility());
    const ownsText = (part) => [...part.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
    const size = (part) => parseFloat(getComputedStyle(part).fontSize);
    const smallest = (some) => Math.min(99, ...some.map(size));
    const inked = parts.filter((part) => part.matches("math") || (!part.closest("math") && ownsText(part)));
    const isDetail = (part) => part.closest("pre, table, code, .slider, .equation");
    const isOutside = (part) => {
      const box = part.getBoundingClientRect();
      return box.bottom > frame.bottom + 1 || box.right > frame.right + 1 || box.left < frame.left - 1;
    };
    const enlargement = (image) =>
      Math.min(...["Width", "Height"].map((side) => image[`client${side}`] / image.getAttribute(side)));

    const formulas = parts.filter((part) => part.matches("math"));
    formulas.forEach((formula) => (formula.style.display = "none"));
    const words = letters(slide.innerText).length + formulas.length;
    formulas.forEach((formula) => (formula.style.display = ""));

    const tests = {
      "over 70 words": words > 70,
      "prose under 24 px": smallest(inked.filter((part) => !isDetail(part))) < 24,
      "code, a table or a formula under 17 px": smallest(inked.filter(isDetail)) < 17,
      // At a scale of one, a figure's smallest labels are 13 pixels high.
      "a figure smaller than on the page": parts.some((part) => part.matches("img") && enlargement(part) < 1),
      "something cut off": parts.some(isOutside),
    };
    const title = slide.querySelector("h1").textContent;
    seen.push({ words, faults: Object.keys(tests).filter((fault) => tests[fault]).map((fault) => `${title}: ${fault}`) });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown", bubbles: true }));
  }
  return seen;
}
