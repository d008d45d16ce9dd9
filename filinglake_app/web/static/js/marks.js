// The buttons by which a reader marks a page as the right or the wrong evidence.

import { filters, pageKey, state } from "./address.js";
import { get, put } from "./api.js";
import { announce, h } from "./dom.js";

const LABELS = { right: "✓ Right", wrong: "✕ Wrong" };

let verdicts = new Map();

export async function loadMarks(signal) {
  const marks = await get("/api/marks", { q: state().q, ...filters() }, signal);
  verdicts = new Map(marks.map((mark) => [pageKey(mark), mark.verdict]));
}

/** Shows each verdict on the cards of its page. */
export function showMarks() {
  for (const heading of document.querySelectorAll(".card a[data-page]")) {
    heading.parentElement.dataset.verdict = verdicts.get(heading.dataset.page) ?? "";
  }
}

export function markButtons(page) {
  const where = { filing_id: page.filing.filing_id, sequence: page.sequence, page: page.page };
  const key = pageKey(where);
  const refusal = h("span.refusal", { role: "alert" });
  const buttons = Object.entries(LABELS).map(([verdict, label]) =>
    h(`button.${verdict}`, { value: verdict, title: `Mark as the ${verdict} evidence`, onclick: () => mark(verdict) }, label));

  function show() {
    for (const button of buttons) button.ariaPressed = String(verdicts.get(key) === button.value);
    showMarks();
  }

  async function mark(pressed) {
    const verdict = verdicts.get(key) === pressed ? null : pressed;
    const own = verdicts;
    try {
      await put("/api/marks", { q: state().q, ...filters(), ...where, verdict });
      own.set(key, verdict);
      refusal.textContent = "";
      announce(verdict ? `Marked as ${verdict}` : "Mark taken back");
    } catch (error) {
      refusal.textContent = error.message;
    }
    show();
  }

  show();
  return h("div.marks", { role: "group", "aria-label": "Is this page the evidence?" }, refusal, buttons);
}
