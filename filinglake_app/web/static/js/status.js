// The lake's status: its counts, pending work, quarantine and releases.

import { get } from "./api.js";
import { h } from "./dom.js";
import { count, moment } from "./format.js";
import { message, notes } from "./states.js";
import { listing } from "./tables.js";

export async function statusView(signal) {
  const status = await get("/api/status", {}, signal);
  const { counts, quarantine, skipped, releases } = status;
  const pending = Object.entries(status.pending).filter(([, number]) => number);
  const part = (title, ...content) => h("section", null, h("h2", null, title), content);
  return h("div.report", null,
    h("h1", null, `Release ${status.release}`),
    h("p.quiet", null, status.lake),
    h("dl.counts", null, ["filings", "pages", "tables", "skipped", "quarantined"].map((name) =>
      h("div", null, h("dt", null, name), h("dd", null, (counts[name] ?? 0).toLocaleString("en-US"))))),
    notes(pending.map(([step, number]) => `The next \`filinglake build\` will ${step} ${count(number, "filing")}.`)),
    part("Quarantine", quarantine.length
      ? listing(["File", "Reason"], quarantine.map(({ name, location, reason }) =>
        [h("span", { title: location }, name), message(reason)]))
      : h("p.quiet", null, "Every file could be read.")),
    skipped.length > 0 &&
      part("Skipped", listing(["Reason", "Files"], skipped.map(({ reason, files }) => [reason, files]), ["Files"])),
    part("Releases", listing(
      ["Release", "State", "Created", "Encoder", "Index", "Filings", "Pages"],
      releases.toReversed().map((each) => [
        each.release, [each.state, each.candidate, each.pinned && "pinned"].filter(Boolean).join(", "),
        moment(each.created), each.encoder ?? "none", each.index, each.filings, each.pages,
      ]),
      ["Filings", "Pages"])),
    part("Marks", h("p", null,
      message("Pages marked right or wrong are a question set for `filinglake eval marks` and `filinglake train --marks`. "),
      h("a", { href: "/api/marks/questions", download: "" }, "Download the questions"))));
}
