// Values in words.

const UNITS = { 1e3: "thousands", 1e6: "millions", 1e9: "billions" };

export function count(number, noun) {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

export function period({ fiscal_period: part, fiscal_year: year }) {
  if (!year) return "";
  return part && part !== "FY" ? `${part} FY${year}` : `FY${year}`;
}

export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** The innermost heading, which says the most, after the number of its item. */
export function section(path) {
  const headings = (path ?? "").split(" > ");
  const outer = headings.slice(0, -1);
  const item = outer.map((heading) => heading.match(/^Item [\w.]*\w/)?.[0]).find(Boolean);
  return [item ?? outer.at(-1), headings.at(-1)].filter(Boolean).join(" › ");
}

export function spoken(name) {
  return name.replaceAll("_", " ");
}

export function amount(value, unit) {
  const digits = Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 3 };
  const text = value.toLocaleString("en-US", digits);
  return unit === "percent" ? [`${text}%`, ""] : [text, unit === "ratio" ? "" : unit];
}

export function measure({ unit, scale }) {
  return [unit, UNITS[scale]].filter(Boolean).join(" ");
}

export function moment(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
