// Why a page ranked where it did: what each signal added to its score.

import { h } from "./dom.js";
import { spoken } from "./format.js";

const MEANINGS = {
  prefer: "Fits the company, period and form",
  statement: "Is the statement that the question needs",
  statements: "Found as a primary statement",
  line_items: "Has the line items",
  row: "A table row bears the question’s words",
  topic: "Is in the section for the topic",
  topic_words: "Uses the topic’s vocabulary",
  heading: "A heading bears the question’s words",
  coverage: "Covers the question’s words",
  phrases: "Has its phrases",
  amounts: "States amounts",
  early: "Comes early in the filing",
  listing: "Is a cover, contents or exhibit list",
  keyword: "Found by keywords",
  dense: "Found by meaning",
  cards: "Found by its summary card",
  page_keyword: "Keywords, in the page",
  chunk_keyword: "Keywords, in the passage",
  page_dense: "Meaning, of the page",
  chunk_dense: "Meaning, of the passage",
  rare_words: "Has the question’s rare words",
  word_pairs: "Has its words in pairs",
  word_triples: "Has its words in threes",
  close_words: "Has its words close together",
  named_labels: "Has a row or column that it names",
  label_words: "Its words are in table labels",
  years: "Names its years",
  table_years: "Has columns for its years",
  latest_year: "Its year is the table’s latest",
  length: "Length of the page",
  labels: "Number of table labels",
  heavy: "The cross-encoder’s reading",
  cover: "Lifted, so that each company and period is shown",
};

export function why(hit, best) {
  const signals = Object.entries(hit.why).sort(([, a], [, b]) => b - a);
  const largest = Math.max(...signals.map(([, part]) => Math.abs(part)));
  const versus = hit !== best;
  const rows = signals.map(([name, part]) =>
    h("tr", { title: name },
      h("th", { scope: "row" }, meaning(name)),
      h("td.bar", null, h(part < 0 ? "i.against" : "i", { style: { width: `${(100 * Math.abs(part)) / largest}%` } })),
      h("td.number", null, signed(part)),
      versus && h("td.number.quiet", null, signed(part - (best.why[name] ?? 0)))));
  const lacking = Object.entries(best.why).filter(([name]) => !(name in hit.why)).map(([name, part]) =>
    h("tr.quiet", { title: name }, h("th", { scope: "row" }, meaning(name)),
      h("td"), h("td.number", null, "–"), h("td.number", null, signed(-part))));
  return h("details.why", null,
    h("summary", null, `Why #${hit.rank}`),
    h("table", null,
      h("thead", null, h("tr", null, h("th", null, "Signal"), h("td"), h("th.number", null, "Adds"),
        versus && h("th.number", null, "vs #1"))),
      h("tbody", null, rows, lacking),
      h("tfoot", null, h("tr", null, h("th", null, "Score"), h("td"),
        h("td.number", null, hit.score.toFixed(2)),
        versus && h("td.number", null, signed(hit.score - best.score))))));
}

function meaning(signal) {
  return MEANINGS[signal] ?? spoken(signal).replace(/^./, (first) => first.toUpperCase());
}

function signed(value) {
  const text = Math.abs(value).toFixed(2);
  return Number(text) ? `${value < 0 ? "−" : "+"}${text}` : text;
}
