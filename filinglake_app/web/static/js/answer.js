// An answer: its figures with their formulas and inputs, or the passages that it rests on.

import { filters, go, pageKey, state } from "./address.js";
import { get, withQuery } from "./api.js";
import { announce, h, replacing } from "./dom.js";
import { amount, dotted, measure, period, section } from "./format.js";
import { heading, pageLink } from "./results.js";
import { message, notes } from "./states.js";
import { extracted } from "./tables.js";

/** Returns the content, and the evidence: each page with what to highlight on it. */
export async function answerView(signal) {
  const { q, after } = state();
  const answer = await get("/api/ask", { q, after, ...filters() }, signal);
  const { inputs } = answer;
  // The calculator's evidence is the rows of its inputs, which have cards of their own.
  const extracts = answer.method === "calculator" && !answer.abstained ? [] : answer.evidence;
  announce(answer.answer);
  const content = [
    statement(answer),
    notes([...answer.conflicts, ...answer.notes]),
    inputs.length > 0 && [h("h2.label", null, "Inputs"), h("ol.hits", null, inputs.map(inputCard))],
    extracts.length > 0 && [
      h("h2.label", null, answer.abstained ? "What came closest" : "Evidence"),
      h("ol.hits", null, extracts.map(extractCard)),
    ],
    answer.id && followUp(answer.id),
    h("footer.quiet", null,
      dotted(`By ${answer.method}`, `${Math.round(answer.ms)} ms`, `release ${answer.release}`, answer.id)),
  ];
  const evidence = [
    ...inputs.map((input, at) => ({ key: pageKey(input.citation), input: String(at + 1), cell: input })),
    ...extracts.map(({ citation, kind, text, section: path }) =>
      ({ key: pageKey(citation), section: path, [kind === "table" ? "quote" : "focus"]: text })),
  ];
  return { content, evidence };
}

function statement(answer) {
  if (answer.abstained) {
    return h("section.answer.abstained", null,
      h("h2", null, "The filings give no answer"), h("p", null, message(answer.reason ?? "")));
  }
  // An answer made of extracts is its evidence, which follows.
  if (answer.method === "extracts") return null;
  return h("section.answer", { "aria-label": "Answer" },
    answer.figures.map((each) => figure(each, answer.inputs)),
    (answer.figures.length !== 1 || answer.method !== "calculator" || answer.value === null) &&
      h("div.prose", null, extracted(answer.answer)));
}

function figure({ name, company, period: when, value, unit, formula, working }, inputs) {
  const [number, suffix] = amount(value, unit);
  const linked = (text) => {
    const named = inputs.filter((input) => input.name === text);
    const input = named.find((each) => each.citation.company === company) ?? named[0];
    return pageLink("a.term", input.citation, inputs.indexOf(input) + 1, text);
  };
  return h("div.figure", null,
    h("p.subject", null, dotted(company, name, when)),
    h("p.value", null, number, suffix && h("small", null, ` ${suffix}`)),
    h("p.formula", null, "= ", replacing(formula, inputs.map((input) => input.name), linked)),
    /\s[-+*/^×−]\s/.test(working) && h("p.formula.quiet", null, `= ${working}`));
}

function inputCard(input, at) {
  const { citation } = input;
  return h("li.card.input", null,
    pageLink("a.heading", citation, at + 1,
      h("strong", null, input.name),
      h("span.folio.printed", null, input.text, h("small", null, ` ${measure(input)}`))),
    h("p.section", null, dotted(input.row.at(-1), input.column.join(" "))),
    h("p.section", null, dotted(input.title, [citation.form, period(citation)].join(" ").trim(), `p. ${citation.page}`)));
}

function extractCard(extract, at) {
  return h("li.card", null,
    pageLink("a.heading", extract.citation, null, h("span.rank", null, at + 1), heading(extract.citation)),
    extract.section && h("p.section", { title: extract.section }, section(extract.section)),
    h("div.excerpt.whole", null, extracted(extract.text)));
}

function followUp(after) {
  const input = h("input", { "aria-label": "Follow-up", placeholder: "And the year before?", required: "" });
  function onsubmit(event) {
    event.preventDefault();
    go(withQuery("/", { q: input.value, mode: "ask", after }));
  }
  return h("form.follow-up", { onsubmit }, input, h("button", null, "Follow up"));
}
