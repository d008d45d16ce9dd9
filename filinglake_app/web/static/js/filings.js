// The list of the lake's filings.

import { filters, link, state } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { count, period } from "./format.js";
import { pageLink } from "./results.js";
import { empty } from "./states.js";
import { listing } from "./tables.js";

const LIMIT = 100;

export async function filingsView(signal) {
  const offset = Number(state().offset) || 0;
  const { total, filings } = await get("/api/filings", { ...filters(), offset, limit: LIMIT }, signal);
  if (!filings.length) return empty("No filing matches", "Try fewer filters.");
  const rows = filings.map((filing) => [
    pageLink("a", { ...filing, sequence: 1, page: 1 }, null, filing.company ?? filing.name),
    filing.form, period(filing), filing.period_end, filing.pages, filing.tables,
  ]);
  return [
    listing(["Company", "Form", "Period", "Date", "Pages", "Tables"], rows, ["Pages", "Tables"]),
    h("footer.quiet", null,
      `${offset + 1}–${offset + filings.length} of ${count(total, "filing")}`,
      offset > 0 && h("a", { href: link({ offset: Math.max(offset - LIMIT, 0) }) }, "Previous"),
      offset + LIMIT < total && h("a", { href: link({ offset: offset + LIMIT }) }, "Next")),
  ];
}
