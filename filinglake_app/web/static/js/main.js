// Shows what the address says, and turns links into changes of the address.

import { go, link, narrow, state } from "./address.js";
import { answerView } from "./answer.js";
import { filingsView } from "./filings.js";
import "./keys.js";
import { loadMarks, showMarks } from "./marks.js";
import { showQuestion, welcomeView } from "./question.js";
import { referenceView } from "./reference.js";
import { searchView } from "./results.js";
import { load } from "./states.js";
import { statusView } from "./status.js";
import { hideViewer, showViewer } from "./viewer.js";

const VIEWS = { "/": questionView, "/filings": filingsView, "/status": statusView, "/docs": referenceView };
const main = document.getElementById("main");
const viewer = document.getElementById("viewer");

let shown = null;
let evidence = [];
let opener = null;

async function questionView(signal) {
  const { q, mode } = state();
  if (!q) return welcomeView();
  const [view] = await Promise.all([(mode === "ask" ? answerView : searchView)(signal), loadMarks(signal)]);
  signal.throwIfAborted();
  evidence = view.evidence;
  return view.content;
}

function show() {
  // Moving between pages changes the viewer alone.
  const view = link({ page: null, input: null, tab: null });
  if (view === shown) return showPage();
  [shown, evidence] = [view, []];
  const { q } = state();
  const section = document.querySelector(`.top nav a[href="${location.pathname}"]`);
  for (const each of section.parentElement.children) each.ariaCurrent = each === section ? "page" : null;
  document.title = `${q || section.textContent} · filinglake`;
  document.body.dataset.view = location.pathname === "/" && !q ? "welcome" : section.textContent.toLowerCase();
  showQuestion();
  hideViewer();
  cover(false);
  const isChoosing = document.activeElement.closest("#question");
  if (document.body.dataset.view === "welcome" && !isChoosing) document.querySelector("#question input").focus();
  load(main, VIEWS[location.pathname]);
}

function showPage() {
  if (main.ariaBusy) return;
  // A wide screen has room for the best page without being asked.
  const { page, input } = state().page || narrow.matches ? state() : { page: evidence[0]?.key, input: evidence[0]?.input };
  const links = [...main.querySelectorAll("a[data-page]")];
  for (const each of links) {
    const own = each.dataset;
    each.ariaCurrent = String(own.page === page && (!input || own.input === input));
    each.setAttribute("href", link({ page: own.page, input: own.input }));
  }
  showMarks();
  if (page && !main.querySelector("form.empty")) {
    showViewer(page, evidence.filter((each) => each.key === page && (!input || each.input === input)));
  } else {
    hideViewer();
  }
  cover(narrow.matches && !viewer.hidden);
}

/** On a narrow screen the viewer covers all else, which must then be out of the keyboard's reach. */
function cover(covered) {
  if (covered === main.inert) return;
  if (covered) opener = document.activeElement;
  for (const each of document.querySelectorAll(".top, #question, #main")) each.inert = covered;
  (covered ? viewer : opener)?.focus({ preventScroll: true });
}

addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  // All of a card opens its page, unless the reader is selecting text or has hit a control.
  const card = getSelection().isCollapsed && !event.target.closest("details") && event.target.closest(".card");
  const anchor = event.target.closest("a[href]") ?? (card ? card.querySelector("a") : null);
  if (anchor?.origin !== location.origin || !Object.hasOwn(VIEWS, anchor.pathname)) return;
  event.preventDefault();
  go(anchor.pathname + anchor.search);
});
// Submitting the same question asks it again, unless it is under way.
document.getElementById("question").addEventListener("submit", () => {
  if (!main.ariaBusy) shown = null;
}, { capture: true });
main.addEventListener("loaded", showPage);
narrow.addEventListener("change", showPage);
addEventListener("popstate", show);
show();
