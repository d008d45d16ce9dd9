// The pane that shows one page: its original, its tables or its text.

import { go, link, pageKey, state } from "./address.js";
import { get, pathOf } from "./api.js";
import { h } from "./dom.js";
import { dotted, period, section } from "./format.js";
import { markButtons } from "./marks.js";
import { original } from "./original.js";
import { abandon, empty, load, loading } from "./states.js";
import { extracted, tableCard } from "./tables.js";

const pane = document.getElementById("viewer");
// The API's limit, and room in an address for two texts of three-byte characters.
const QUOTE_CHARACTERS = 3000;

let stage = h("div");

export function hideViewer() {
  [pane, stage].forEach(abandon);
  pane.hidden = true;
}

/** `evidence` is what the results or the answer have on this page. */
export async function showViewer(key, evidence) {
  pane.hidden = false;
  abandon(stage);
  const focused = pane.contains(document.activeElement) && document.activeElement.dataset.control;
  // The last page stays, dimmed, until the next is there.
  const shown = await load(pane, async (signal) => {
    const page = await get(pathOf("pages", key), {}, signal);
    const { tab } = state();
    const member = page.filing.documents.find((each) => each.sequence === page.sequence);
    const wanted = highlights(page, evidence);
    stage = h("div.stage", { tabindex: 0, "aria-label": "Page" });
    if (tab === "tables") load(stage, () => tables(page, wanted.cell), null);
    else if (tab === "text") load(stage, () => h("div.prose.reading", null, extracted(page.text)), null);
    else load(stage, (own) => original(key, member.format, wanted, own), loading("paper"));
    return [titleBar(page, member, evidence[0]?.section ?? page.section), toolBar(page, member, tab ?? null), stage];
  }, pane.querySelector(".stage") ? null : loading("paper"));
  if (!shown) return;
  if (!pane.querySelector(".back")) pane.prepend(back());
  if (focused) (pane.querySelector(`[data-control="${focused}"]`) ?? pane).focus();
}

function highlights(page, evidence) {
  const joined = (name) =>
    evidence.flatMap((each) => each[name] ?? []).join("\n").slice(0, QUOTE_CHARACTERS).toWellFormed();
  const identity = ({ row, column, text }) => JSON.stringify([row, column, text]);
  const cell = evidence.filter((each) => each.cell).flatMap(({ cell: input }) => {
    const cells = page.tables.find((table) => table.number === input.table)?.cells ?? [];
    const at = cells.findIndex((each) => identity(each) === identity(input));
    return at < 0 ? [] : `${input.table}.${at}`;
  });
  return { quote: joined("quote"), focus: joined("focus"), cell };
}

function tables(page, picked) {
  if (!page.tables.length) return empty("No tables on this page");
  return page.tables.map((table) => tableCard(page, table, picked));
}

function back() {
  return h("a.back.button", { href: link({ page: null, input: null, tab: null }) }, "‹ Back");
}

function titleBar(page, member, path) {
  const { filing } = page;
  const { q, after } = state();
  return h("header", null,
    back(),
    h("div.title", null,
      h("h2", null, filing.company ?? filing.name, " ", h("span.filed", null, dotted(filing.form, period(filing)))),
      h("p.section", { title: path }, dotted(member.document, section(path)))),
    // A follow-up means nothing without its earlier questions, so it would be a useless label.
    q && !after && markButtons(page));
}

function toolBar(page, member, tab) {
  const { filing_id, documents } = page.filing;
  const to = (number, sequence = page.sequence) =>
    link({ page: pageKey({ filing_id, sequence, page: number }), input: null });
  const step = (control, number, sign) => {
    const exists = number >= 1 && number <= member.pages;
    return h("a.button", {
      href: exists && to(number), "aria-disabled": !exists, "aria-label": `${control} page`, "data-control": control,
    }, sign);
  };
  const tabs = [[null, "Original"], ["tables", `Tables (${page.tables.length})`], ["text", "Text"]];
  const zoom = h("button", {
    "aria-pressed": String(pane.classList.contains("zoomed")),
    onclick: () => (zoom.ariaPressed = String(pane.classList.toggle("zoomed"))),
  }, "Zoom");
  return h("div.tools", null,
    h("nav.tabs", { "aria-label": "Views of the page" }, tabs.map(([name, label]) =>
      h("a", { href: link({ tab: name }), "aria-current": name === tab, "data-control": `tab-${name}` }, label))),
    documents.length > 1 && h("select",
      { "aria-label": "Document", "data-control": "document", onchange: (event) => go(to(1, event.target.value)) },
      documents.map((each) =>
        h("option", { value: each.sequence, selected: each === member }, dotted(each.type, each.document)))),
    h("div.pager", null,
      !tab && zoom,
      step("Previous", page.page - 1, "‹"),
      h("input", {
        type: "number", min: 1, max: member.pages, value: page.page, required: "",
        "aria-label": "Page number", "data-control": "number",
        title: page.label && `Printed as page ${page.label}`,
        onchange: ({ target }) => target.reportValidity() && go(to(target.valueAsNumber)),
      }),
      h("span.quiet", null, `of ${member.pages}`),
      step("Next", page.page + 1, "›")));
}
