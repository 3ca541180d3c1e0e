// Step through a chapter's slides. A second window, for the lecturer alone, shows the notes.
"use strict";

const slides = [...document.querySelectorAll("main > .slide")];
const byId = (id) => document.getElementById(id);
const isSpeaker = new URLSearchParams(location.search).has("notes");
let partner = isSpeaker ? opener : null; // the other of the two windows
let current = 0;

const tooWide = (box) => box.scrollWidth > box.clientWidth + 1;
const tooLarge = (box) => tooWide(box) || box.scrollHeight > box.clientHeight + 1;

function shrink(box, overflows) {
  for (let size = 98; size > 30 && overflows(box); size -= 2) box.style.fontSize = `${size}%`;
}

/** A long line of code or a wide formula shrinks alone, and the rest only if it still must. */
function fit(slide) {
  const body = slide.querySelector(".body");
  for (const box of [body, ...body.children]) box.style.fontSize = "";
  for (const part of body.children) shrink(part, tooWide);
  shrink(body, tooLarge);
}

function show(position) {
  current = Math.max(0, Math.min(slides.length - 1, position));
  slides.forEach((slide, at) => (slide.hidden = at !== current));
  fit(slides[current]);
  byId("place").textContent = `${current + 1} / ${slides.length}`;
  if (isSpeaker) showNotes();
  // Safari throws after 100 of these in quick succession, as a dragged slider or window would make.
  if (location.hash !== `#${current + 1}`) history.replaceState(null, "", `#${current + 1}`);
}

function showNotes() {
  byId("notes").replaceChildren(slides[current].querySelector(":scope > template").content.cloneNode(true));
  byId("notes").scrollTop = 0;
  for (const link of byId("notes").querySelectorAll("a")) link.target = "_blank";
  const coming = slides[current + 1]?.cloneNode(true);
  byId("coming").replaceChildren(coming ?? "");
  if (!coming) return;
  Object.assign(coming, { hidden: false, inert: true });
  fit(coming);
}

const sliders = () => [...slides[current].querySelectorAll("input[type=range]")];

/** Pages opened from disk have no origin to name, so each side checks the sender instead. */
function tellPartner() {
  partner?.postMessage({ slide: current, sliders: sliders().map((slider) => slider.value) }, "*");
}

function hearPartner({ source, data }) {
  if (!source || (isSpeaker ? source !== opener : source.opener !== window)) return;
  partner = source;
  if (data.slide !== current) show(data.slide); // or the notes would lose their place
  sliders().forEach((slider, at) => {
    slider.value = data.sliders[at];
    slider.dispatchEvent(new Event("input")); // which does not bubble, and so is not told back
  });
}

function go(position) {
  show(position);
  tellPartner();
}

/** The address holds a slide's number, or the name of a section that a link points to. */
function goToAddress() {
  const name = decodeURIComponent(location.hash.slice(1));
  go(Number(name) ? Math.trunc(name) - 1 : slides.findIndex((s) => s.dataset.section === name));
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

function openNotes() {
  if (!isSpeaker) partner = open(`?notes#${current + 1}`, "notes", "width=1200,height=750");
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  // A control keeps the keys it uses; a clicker's Page Up and Page Down always turn the slide.
  const inUse = event.target.matches(event.key === " " ? "button, summary" : "input, #notes");
  if (inUse && /^( |Arrow.*|Home|End)$/.test(event.key)) return;
  if (["ArrowRight", "ArrowDown", "PageDown", " "].includes(event.key)) go(current + 1);
  else if (["ArrowLeft", "ArrowUp", "PageUp"].includes(event.key)) go(current - 1);
  else if (event.key === "Home") go(0);
  else if (event.key === "End") go(Infinity);
  else if (event.key.toLowerCase() === "f") toggleFullScreen();
  else if (event.key.toLowerCase() === "n") openNotes();
  else return;
  event.preventDefault();
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => (document.documentElement.dataset.theme = dark.matches ? "dark" : "light");
followTheme();
dark.addEventListener("change", followTheme);

const actions = {
  previous: () => go(current - 1),
  next: () => go(current + 1),
  speaker: openNotes,
  fullscreen: toggleFullScreen,
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).onclick = action;
  byId(id).onmousedown = (event) => event.preventDefault(); // with the focus, it would take Space
}

document.body.className = isSpeaker ? "deck speaker" : "deck";
byId("notes").hidden = byId("coming").hidden = !isSpeaker;
byId("speaker").hidden = isSpeaker;
byId("fullscreen").hidden = !document.fullscreenEnabled; // as on an iPhone
goToAddress();
addEventListener("hashchange", goToAddress);
addEventListener("keydown", onKey);
addEventListener("message", hearPartner);
addEventListener("input", tellPartner);
addEventListener("resize", () => show(current));
addEventListener("load", () => show(current));
document.fonts.addEventListener("loadingdone", () => show(current));
matchMedia("print").addEventListener("change", ({ matches }) => (matches ? slides.forEach(fit) : show(current)));
