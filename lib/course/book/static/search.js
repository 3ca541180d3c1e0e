// Ranks the book's sections against a query. SECTIONS comes from sections.js, and `Stemmer` and
// `stopwords` from Sphinx's language_data.js.

const WORD = /\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu; // an equation's number is one word
const IGNORED = new Set([...stopwords, "an", "what", "s"]);
const EXCERPT = 220; // letters
const MOST_RESULTS = 50;

const stemmer = new Stemmer();
const stems = new Map();
const fold = (word) => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
function stem(word) {
  if (!stems.has(word)) stems.set(word, stemmer.stemWord(fold(word).replace(/(?<=\w{3})iz(?=[aei])/, "is")));
  return stems.get(word);
}
const wordsOf = (text) => (text.match(WORD) ?? []).filter((word) => !IGNORED.has(word.toLowerCase()));
const stemsOf = (text) => wordsOf(text).map(stem);

const glossary = SECTIONS.filter((section) => section.defined_in);
const sections = SECTIONS.map((section) => ({
  ...section,
  inText: stemsOf(section.text),
  inHeading: stemsOf(section.heading),
  inBold: stemsOf(section.stressed),
  inTitle: stemsOf(section.page),
  terms: [...section.equations, ...glossary.filter((term) => term.defined_in === section.address).map((term) => term.heading)].map(stemsOf),
}));
const usualLength = sections.reduce((sum, section) => sum + section.inText.length, 0) / sections.length;
const vocabulary = [...stems].map(([word, root]) => [fold(word), root]);

// The stems that each word of the query stands for: its own, or those of the words that it begins.
function meanings(query) {
  return wordsOf(query).map((word) => {
    const same = vocabulary.filter(([, root]) => root === stem(word));
    const matches = same.length ? same : vocabulary.filter(([whole]) => whole.startsWith(fold(word)));
    return new Set(matches.map(([, root]) => root));
  });
}

// BM25, with a bonus for a heading, bold type, a phrase, and above all for the section that defines a term
// or holds an equation.
function rank(wanted) {
  const count = (words, roots) => words.filter((word) => roots.has(word)).length;
  const holds = (section, roots) => count(section.inText, roots) + count(section.inHeading, roots) > 0;
  const isPhrase = (words, at) => wanted.every((roots, i) => roots.has(words[at + i]));
  const isAll = (words) => words.length === wanted.length && isPhrase(words, 0);
  const rarity = wanted.map((roots) => Math.log(1 + sections.length / (1 + sections.filter((s) => holds(s, roots)).length)));

  function score(section) {
    const length = 0.6 + (0.4 * section.inText.length) / usualLength;
    const words = wanted.reduce((sum, roots, i) => {
      const times = count(section.inText, roots);
      const has = (words) => Math.sign(count(words, roots));
      const prominence = 0.8 * has(section.inHeading) + 0.4 * has(section.inBold) + 0.2 * has(section.inTitle);
      return sum + rarity[i] * (times / (times + length) + prominence);
    }, 0);
    const phrase = [section.inText, section.inHeading].some((all) => all.some((_, at) => isPhrase(all, at))) ? 1.5 : 1;
    const chapter = section.address.startsWith("notebooks/") || section.defined_in ? 2 : 1;
    const defines = section.terms.some(isAll);
    return words * phrase * chapter * (isAll(section.inHeading) ? 2.5 : 1) + (defines ? 1e6 : 0);
  }
  const found = sections.filter((section) => wanted.every((roots) => holds(section, roots)) || section.terms.some(isAll));
  // A glossary entry is only a summary, so the section that it summarises goes just before it.
  const terms = found.filter((section) => section.defined_in);
  const standing = (section) => Math.max(score(section), ...terms.filter((term) => term.defined_in === section.address).map((term) => score(term) + 1e-6));
  return found.map((section) => [standing(section), section]).sort((a, b) => b[0] - a[0]).map(([, section]) => section);
}

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const hitsIn = (text, wanted) => [...text.matchAll(WORD)].filter(([word]) => wanted.some((roots) => roots.has(stem(word))));

function marked(text, wanted) {
  const parts = [];
  let done = 0;
  for (const { 0: word, index } of hitsIn(text, wanted)) {
    parts.push(text.slice(done, index), element("mark", "", word));
    done = index + word.length;
  }
  return [...parts, text.slice(done)];
}

// The stretch of text that holds most of the query's words.
function excerpt(text, wanted) {
  const hits = hitsIn(text, wanted);
  const near = (hit) => hits.filter(({ index }) => index >= hit.index && index < hit.index + EXCERPT / 2);
  const variety = (hit) => new Set(near(hit).map(([word]) => stem(word))).size;
  const best = hits.reduce((a, b) => (variety(b) > variety(a) ? b : a), hits[0]);
  const start = text.lastIndexOf(" ", (best?.index ?? 0) - EXCERPT / 3) + 1;
  const end = `${text} `.indexOf(" ", Math.min(start + EXCERPT, text.length));
  return element("p", "excerpt", start ? "… " : "", ...marked(text.slice(start, end), wanted), end < text.length ? "\u00a0…" : "");
}

const field = document.querySelector(".bd-search-container input");
const summary = Object.assign(element("p", "search-summary"), { role: "status" });
const list = element("ol", "results");
document.querySelector("#search-results").append(summary, list);

function search() {
  const wanted = meanings(field.value);
  const found = wanted.length ? rank(wanted) : [];
  list.replaceChildren(
    ...found.slice(0, MOST_RESULTS).map(({ address, page, heading, text }) => {
      const link = Object.assign(element("a", "", ...marked(heading, wanted)), { href: address });
      return element("li", "", link, page === heading ? "" : element("span", "place", page), excerpt(text, wanted));
    }),
  );
  if (!field.value.trim()) summary.textContent = "";
  else if (!found.length) summary.textContent = "No section has all of those words. Try fewer, or others.";
  else if (found.length > MOST_RESULTS) summary.textContent = `The best ${MOST_RESULTS} of ${found.length} sections`;
  else summary.textContent = found.length === 1 ? "One section" : `${found.length} sections`;
}

field.value = new URLSearchParams(location.search).get("q") ?? "";
search();
field.addEventListener("input", search);
field.addEventListener("change", () => history.replaceState(null, "", `?${new URLSearchParams({ q: field.value })}`)); // for Back
