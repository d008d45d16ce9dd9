// Tables and extracted text.

import { pathOf } from "./api.js";
import { h, replacing } from "./dom.js";
import { dotted, measure } from "./format.js";

/** A plain table. Columns whose heading is in `numeric` are set flush right. */
export function listing(headings, rows, numeric = []) {
  const cell = (tag) => (value, at) =>
    h(numeric.includes(headings[at]) ? `${tag}.number` : tag, null, value);
  return scrolling(h("table.listing", null,
    h("thead", null, h("tr", null, headings.map(cell("th")))),
    h("tbody", null, rows.map((row) => h("tr", null, row.map(cell("td")))))));
}

/** A filing's table, with its downloads. `picked` names the cells to stress. */
export function tableCard(page, table, picked) {
  const cells = new Map(table.cells.map((cell, at) => [String(cell.place), { ...cell, at }]));
  const csv = `${pathOf("tables", `${page.filing.filing_id}/${page.sequence}/${table.number}`)}/csv`;
  const content = (text, place) => {
    const cell = cells.get(String(place));
    if (!cell) return text;
    const title = dotted(measure(cell), [cell.period_start, cell.period_end].filter(Boolean).join(" to "));
    return h(picked.includes(`${table.number}.${cell.at}`) ? "mark" : "span", { title }, text);
  };
  return h("article.table-card", null,
    h("header", null,
      h("div", null, h("h3", null, table.title ?? "Untitled table"), h("p.quiet", null, table.scale_note)),
      h("a.button", { href: csv, download: "" }, "CSV"),
      h("a.button", { href: `${csv}?layout=cells`, download: "",
        title: "A line for each cell, with its value, scale and period" }, "Cells")),
    grid(table.grid, content),
    table.footnotes.map((note) => h("p.quiet", null, note)));
}

/** The lake's Markdown, which has only headings, paragraphs and tables. `words` are stressed. */
export function extracted(text, words = []) {
  const stressed = (part) => replacing(part, words, (word) => h("mark", null, word));
  return text.split(/((?:^\|.*\n?)+)/m).map((block, at) => {
    const lines = block.split("\n").filter((line) => /[^\s|-]/.test(line));
    if (at % 2) return lines.length > 0 && grid(lines.map(fields), stressed);
    return lines.map((line) =>
      h(/^#+ /.test(line) ? "h4" : "p", null, stressed(line.replace(/^#+ /, ""))));
  });
}

function fields(line) {
  return line.split(/(?<!\\)\|/).slice(1, -1).map((field) => field.trim().replaceAll("\\|", "|"));
}

function grid([headings = [], ...rows], content) {
  // Figures are short. A column of sentences reads better flush left, and must wrap.
  const isProse = headings.map((_, j) => !j || rows.some((row) => row[j]?.length > 24));
  const shared = sharedStart(headings.slice(1));
  const cell = (tag, i) => (text, j) =>
    h(isProse[j] ? tag : `${tag}.number`, null, content(text, [i, j]));
  return scrolling(h("table.grid", null,
    headings.some(Boolean) && h("thead", null,
      shared && h("tr", null, h("td"), h("th.number", { colspan: headings.length - 1 }, shared)),
      h("tr", null, headings.map((text, j) => (j ? text.slice(shared.length) : text)).map(cell("th", 0)))),
    h("tbody", null, rows.map((row, i) => h("tr", null, row.map(cell("td", i + 1)))))));
}

/** The long opening that all headings have, such as "Years Ended December 31, ". It is said once. */
function sharedStart([first = "", ...others]) {
  const ends = [...first.matchAll(/ /g)].map((space) => first.slice(0, space.index + 1));
  const start = ends.findLast((each) => others.every((other) => other.startsWith(each))) ?? "";
  return others.length && start.length > 10 ? start : "";
}

function scrolling(table) {
  return h("div.scrolling", null, table);
}
