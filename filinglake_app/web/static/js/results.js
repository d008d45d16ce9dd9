// The pages that a search found, and what it took the question to mean.

import { filters, link, pageKey, state } from "./address.js";
import { get } from "./api.js";
import { announce, h } from "./dom.js";
import { count, dotted, period, section, spoken } from "./format.js";
import { empty, notes } from "./states.js";
import { extracted } from "./tables.js";
import { why } from "./why.js";

const HITS = 10;
const MORE_HITS = 30;

/** Returns the content, and the evidence: each page with what to highlight on it. */
export async function searchView(signal) {
  const { q, k = HITS } = state();
  const found = await get("/api/search", { q, k, ...filters(), excerpts: true }, signal);
  const { hits, excerpts } = found;
  announce(`${count(hits.length, "page")} found`);
  const content = [
    understood(found.understood),
    notes(found.notes),
    hits.length
      ? h("ol.hits", { "aria-label": "Results" }, hits.map((hit, at) => result(hit, excerpts[at], hits[0])))
      : empty("No page matches", "Try other words, or fewer filters."),
    h("footer.quiet", null,
      dotted(count(hits.length, "page"), `${Math.round(found.ms)} ms`, `release ${found.release}`),
      hits.length === HITS && h("a", { href: link({ k: MORE_HITS }) }, "Show more")),
  ];
  const evidence = hits.map((hit, at) => ({
    key: pageKey(hit),
    quote: hit.text,
    // A table's headings come with its rows, but are not what was found.
    focus: excerpts[at].words.length ? excerpts[at].text.replace(/^\|.*\n/, "") : "",
    section: hit.section,
  }));
  return { content, evidence };
}

/** A link that opens a page beside the list. */
export function pageLink(selector, where, input, ...children) {
  const page = pageKey(where);
  return h(selector, { href: link({ page, input }), "data-page": page, "data-input": input }, children);
}

export function heading(where) {
  return [
    h("strong", null, where.company ?? where.document),
    h("span.filed", null, dotted(where.form, period(where), where.sequence > 1 && where.document)),
    h("span.folio", null, `p. ${where.page}`),
  ];
}

function result(hit, excerpt, best) {
  return h("li.card", null,
    pageLink("a.heading", hit, null, h("span.rank", null, hit.rank), heading(hit)),
    hit.section && h("p.section", { title: hit.section }, section(hit.section)),
    h("div.excerpt", null, extracted(excerpt.text, excerpt.words)),
    why(hit, best));
}

function understood(read) {
  const targets = read.targets ?? [];
  const chips = [
    ...Object.entries(read.corrections ?? {}).map(([typed, meant]) => ["Spelling", `${typed} → ${meant}`]),
    ["Company", targets.map((target) => target.company)],
    ["Not in the lake", read.missing],
    ["Period", read.periods],
    ["Form", read.forms],
    ...Object.entries(read.ratios ?? {}).map(([name, formula]) => ["Ratio", spoken(name), spoken(formula)]),
    ["Line item", read.line_items?.map(spoken)],
    ["Statement", Object.keys(read.statements ?? {}).map(spoken)],
    ["Topic", read.topics?.map(spoken)],
  ]
    .map(([name, values, title]) => [name, [...new Set([values ?? []].flat())].join(", "), title])
    .filter(([, value]) => value);
  if (!chips.length && read.text) chips.push(["Searched for", read.text]);
  return h("dl.understood", { "aria-label": "How the question was understood" },
    chips.map(([name, value, title]) => h("div", { title }, h("dt", null, name), h("dd", null, value))));
}
