// The question box with its filters, and the first screen.

import { go, state } from "./address.js";
import { get, withQuery } from "./api.js";
import { fill, h } from "./dom.js";

const form = document.getElementById("question");
const fields = form.elements;

let choices = null;

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const values = Object.fromEntries(new FormData(form));
  const asked = location.pathname === "/" ? { q: values.q.trim() } : { q: null, mode: null };
  go(withQuery(location.pathname, { ...values, ...asked }));
});
form.addEventListener("change", ({ target }) => target !== fields.q && form.requestSubmit());

/** Sets the form from the address. */
export function showQuestion() {
  const now = state();
  form.hidden = !["/", "/filings"].includes(location.pathname);
  for (const name of ["q", "mode", "company"]) fields[name].value = now[name] ?? "";
  for (const name of ["form", "year"]) offer(fields[name], [now[name]], now[name] ?? "");
  form.querySelector("button").textContent = now.mode === "ask" ? "Ask" : "Search";
  // The view reports whatever keeps the server from answering.
  if (!form.hidden) loadChoices().catch(() => {});
}

export async function welcomeView() {
  const { examples } = await loadChoices();
  const example = (q, at) =>
    h("li", null, h("a", { href: withQuery("/", { q, mode: at === 1 && "ask" }) }, q));
  const key = (name) => h("kbd", null, name);
  return h("div.welcome", null,
    h("ul", null, examples.map(example)),
    h("p.keys.quiet", null,
      key("/"), " question ", key("j"), key("k"), " results ", key("["), key("]"), " pages ",
      key("y"), key("n"), " right or wrong"));
}

async function loadChoices() {
  choices ??= get("/api/filters").then((loaded) => {
    fill(document.getElementById("companies"), loaded.companies.map((name) => h("option", { value: name })));
    offer(fields.form, loaded.forms, fields.form.value);
    offer(fields.year, loaded.years, fields.year.value);
    return loaded;
  });
  return choices.catch((error) => {
    choices = null;
    throw error;
  });
}

function offer(select, values, chosen) {
  const offered = new Set([...select.options].map((option) => option.value));
  for (const value of values) {
    if (value && !offered.has(String(value))) select.append(h("option", null, value));
  }
  select.value = chosen;
}
