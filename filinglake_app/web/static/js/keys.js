// Keyboard shortcuts. Each does what a link or a button on the page does.

import { go, narrow } from "./address.js";

const press = (selector) => () => document.querySelector(`#viewer:not([hidden]) ${selector}`)?.click();

const ACTIONS = {
  "/": () => document.querySelector("#question input").select(),
  j: () => move(1),
  k: () => move(-1),
  "[": press('[data-control="Previous"]'),
  "]": press('[data-control="Next"]'),
  y: press(".marks .right"),
  n: press(".marks .wrong"),
  Escape: press(".back"),
};

addEventListener("keydown", (event) => {
  // AltGr, which some layouts need for a bracket, arrives as Ctrl and Alt together.
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
  if (event.target.matches("input:not([type=radio]), select")) {
    if (event.key === "ArrowDown" && event.target.name === "q") {
      event.preventDefault();
      move(0);
    }
  } else if (Object.hasOwn(ACTIONS, event.key)) {
    event.preventDefault();
    ACTIONS[event.key]();
  }
});

function move(step) {
  const links = [...document.querySelectorAll("#main a[data-page]:not(.term)")];
  const at = links.findIndex((each) => (narrow.matches ? each === document.activeElement : each.ariaCurrent === "true"));
  const next = links[at < 0 ? 0 : at + step];
  if (!next) return;
  next.focus({ preventScroll: true });
  next.closest("li, tr").scrollIntoView({ block: "nearest" });
  if (!narrow.matches) go(next.getAttribute("href"), { replace: true });
}
