// Elements are built here and nowhere else. A string only ever becomes a text node.

/** `h("a.chip", {href, onclick}, ...children)`. Null, undefined, false and "" are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

/** The text, with each of `phrases` replaced by what `make` returns for it. */
export function replacing(text, phrases, make) {
  if (!phrases.length) return [text];
  const choices = phrases
    .toSorted((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${choices.join("|")})(?![\\p{L}\\p{N}])`, "u");
  return text.split(pattern).map((part, at) => (at % 2 ? make(part) : part));
}
