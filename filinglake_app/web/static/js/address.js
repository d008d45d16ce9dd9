// All of the page's state is in its address, so any view can be shared as a link.

import { withQuery } from "./api.js";

export const narrow = matchMedia("(max-width: 900px)");

export function state() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** The address of this view with some of its state changed. */
export function link(changes) {
  return withQuery(location.pathname, { ...state(), ...changes });
}

export function go(url, { replace = false } = {}) {
  const same = url === location.pathname + location.search;
  history[replace || same ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function pageKey({ filing_id, sequence, page }) {
  return `${filing_id}/${sequence}/${page}`;
}

export function filters() {
  const { company, form, year } = state();
  return { company: company?.trim() || null, form: form || null, year: year || null };
}
