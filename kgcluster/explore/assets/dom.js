// Building elements. Strings only ever become text nodes, so no user's text is read as markup.
"use strict";

const $ = (id) => document.getElementById(id);
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "text", "title"]);

/** h("a.link", { href }, ...children). Children that are null, undefined or false are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const namespace = SVG_TAGS.has(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (isShown(value)) element.setAttribute(name, value);
  }
  return fill(element, children);
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isShown)) element.append(child);
  return element;
}

/** Scrolls `pane` alone. On a phone, scrollIntoView would move the page too. */
function reveal(element, pane) {
  const [box, frame] = [element, pane].map((part) => part.getBoundingClientRect());
  if (box.top < frame.top || box.bottom > frame.bottom) pane.scrollTop += box.top - frame.top - frame.height / 3;
}

const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const leastBy = (items, cost) => items.map((item) => [cost(item), item]).reduce((a, b) => (b[0] < a[0] ? b : a))[1];

const heading = (...children) => h("h2", { tabindex: -1, dir: "auto" }, children);
const section = (title, ...children) => h("section", h("h3", title), children);
const chips = (labels) => h("ul.chips", labels.map((label) => h("li", label)));
const remarks = (notes = []) => notes.map((note) => h("p.note", note));
const failure = (error) => h("p.error", { role: "alert" }, error.message);
const facts = (pairs) => h("dl.facts", pairs.map(([name, value]) => [h("dt", name), h("dd", value)]));

/** Rows of { label, share, value, colour, faint }. A share over 1 is off the scale, and its bar fades out. */
function bars(rows) {
  const bar = ({ label, share, value, colour, faint }) =>
    h(faint ? "li.faint" : "li", { "--share": Math.min(share, 1), "--colour": colour ?? "" },
      h("span.name", label), h(share > 1 ? "span.bar.beyond" : "span.bar"), h("span.value", value));
  return h("ul.bars", rows.map(bar));
}

const literally = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const anyOf = (words, pattern = literally) => new RegExp(`(${words.map(pattern).join("|")})`, "i");

function highlighted(text, words, pattern) {
  return words.length ? text.split(anyOf(words, pattern)).map((part, i) => (i % 2 ? h("mark", part) : part)) : text;
}
