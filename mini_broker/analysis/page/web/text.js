// Building blocks. Text reaches the page only as text nodes and canvas text, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", onClick);
  return made;
}

// Control and direction characters would hide or reorder the text around them.
const unseen = /[\u0000-\u001f\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const visible = (text) =>
  text.replace(unseen, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
const visibleLines = (text) => text.split("\n").map(visible).join("\n");

const grouped = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const placeOf = ({ topic, partition }) => `${topic}/${partition}`;

function elapsed(microseconds, digits = 1) {
  if (microseconds < 1e7) return `${(microseconds / 1e3).toFixed(digits)} ms`;
  return `${(microseconds / 1e6).toFixed(digits + 2)} s`;
}

// "orders/0, 1; refunds/2"
const ownedText = (topics) =>
  Object.entries(topics).map(([topic, numbers]) => `${topic}/${numbers.join(", ")}`).join("; ");

// A cell is text or a node. A heading that begins with "#" is of a column of numbers.
function table(caption, headings, rows) {
  const look = (column) => (headings[column].startsWith("#") ? { class: "number" } : {});
  const head = headings.map((name, column) =>
    element("th", { scope: "col", ...look(column) }, name.replace("#", "")));
  const body = rows.map((cells) =>
    element("tr", {}, ...cells.map((cell, column) => element("td", { "data-heading": headings[column].replace("#", ""), ...look(column) }, cell))));
  return element("table", {}, element("caption", {}, ...caption),
    element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body));
}

// Wraps a function so that it runs only for new data, which spares focus and selected text.
function onChange(render) {
  let shown;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== shown) render(data);
    shown = text;
  };
}

// What the reader has chosen is kept in the page's address, so that a reload keeps it.
const address = {
  get: (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "",
  // With `isStep`, the browser's Back button undoes it.
  set(values, { isStep } = {}) {
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...values });
    const url = `${location.href.split("#")[0]}#${new URLSearchParams(all.filter(([, value]) => value))}`;
    if (url !== location.href) history[isStep ? "pushState" : "replaceState"](null, "", url);
  },
};

// The index of the first item that passes, in a list where all later ones pass too.
function firstPassing(items, passes) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function entryOf(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
