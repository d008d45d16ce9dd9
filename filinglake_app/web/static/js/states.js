// What stands in for content that is loading, is empty, or has failed.

import { request } from "./api.js";
import { fill, h } from "./dom.js";

const underWay = new WeakMap();

/**
 * Fills an element with what `make` returns, and fires `loaded` on it.
 * It abandons whatever the element was loading before.
 */
export async function load(element, make, placeholder = loading()) {
  abandon(element);
  const controller = new AbortController();
  underWay.set(element, controller);
  element.setAttribute("aria-busy", "true");
  if (placeholder) fill(element, placeholder);
  let content;
  try {
    content = await make(controller.signal);
  } catch (error) {
    content = error.status === 401 ? signIn() : failure(error, () => load(element, make));
  }
  if (controller.signal.aborted) return false;
  element.removeAttribute("aria-busy");
  fill(element, content);
  element.dispatchEvent(new Event("loaded"));
  return true;
}

export function abandon(element) {
  underWay.get(element)?.abort();
  element.removeAttribute("aria-busy");
}

export function loading(shape = "cards") {
  return h(`div.loading.${shape}`, { role: "progressbar", "aria-label": "Loading" },
    h("i"), h("i"), h("i"));
}

export function empty(title, ...advice) {
  return h("div.empty", null, h("h2", null, title), h("p", null, advice));
}

/** A message of the server's, in which commands stand between backticks. */
export function message(text) {
  return text.split("`").map((part, at) => (at % 2 ? h("code", null, part) : part));
}

export function notes(texts) {
  return texts.map((text) => h("p.note", null, message(text)));
}

function failure(error, retry) {
  return h("div.failure", { role: "alert" },
    h("h2", null, "That didn’t work"),
    h("p", null, message(error.message)),
    ![404, 422].includes(error.status) && h("button", { onclick: retry }, "Try again"));
}

function signIn() {
  const token = h("input", { type: "password", "aria-label": "Token", pattern: "\\s*[!-~]+\\s*", required: "" });
  const refusal = h("p.refusal", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    const headers = { Authorization: `Bearer ${token.value.trim()}` };
    try {
      await request("/api/session", { method: "POST", headers });
      location.reload();
    } catch (error) {
      refusal.textContent = error.status === 401 ? "That is not the token." : error.message;
    }
  }
  return h("form.empty", { onsubmit },
    h("h2", null, "This lake needs a token"),
    h("p", null, "Whoever started the server has it."),
    token, " ", h("button.primary", null, "Sign in"), refusal);
}
