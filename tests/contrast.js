// axe takes milliseconds to find the contrast of one element, and a page has thousands in a few
// looks. Once a look has passed, other text in that ink, size and stack of backgrounds passes too.
window.violations = (() => {
  const INK = ["color", "-webkit-text-fill-color", "-webkit-text-stroke", "text-shadow", "font-size", "font-weight"];
  const PLAIN = {
    "background-color": "rgba(0, 0, 0, 0)",
    "background-image": "none",
    opacity: "1",
    "mix-blend-mode": "normal",
    position: "static",
  };
  const grounds = new Map();
  const passed = new Set();

  function ground(element) {
    if (element && !grounds.has(element)) {
      const style = getComputedStyle(element);
      const own = Object.keys(PLAIN).filter((name) => style.getPropertyValue(name) !== PLAIN[name]);
      grounds.set(element, ground(element.parentElement) + own.map((name) => `${name}: ${style.getPropertyValue(name)};`).join(""));
    }
    return grounds.get(element) ?? "";
  }
  function look(element) {
    const style = getComputedStyle(element);
    const isSeen = axe.commons.dom.isVisibleOnScreen(element); // axe passes what is not
    return [isSeen, ground(element), ...INK.map((name) => style.getPropertyValue(name))].join();
  }

  const measure = axe._audit.checks["color-contrast"].evaluate;
  function evaluate(element, ...rest) {
    const key = look(element);
    const verdict = passed.has(key) || measure.call(this, element, ...rest);
    if (verdict === true) passed.add(key);
    return verdict;
  }
  axe.configure({ checks: [{ id: "color-contrast", evaluate }] });

  return async () => {
    grounds.clear();
    passed.clear();
    const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
  };
})();
