// A page as it was filed: a picture of a PDF's, or sanitised HTML in a frame that runs nothing.

import { get, pathOf, request, withQuery } from "./api.js";
import { h } from "./dom.js";

// Filings are laid out for a sheet of letter paper, less its margins.
const SHEET_PIXELS = 816;

/** `wanted` holds the API's `quote`, `focus` and `cell`. */
export function original(key, format, wanted, signal) {
  return (format === "pdf" ? picture : frame)(pathOf("pages", key), wanted, signal);
}

async function picture(path, wanted, signal) {
  const image = h("img", { src: `${path}/image`, alt: "The page as it was filed" });
  const { width, height, highlights } = await get(`${path}/highlights`, wanted, signal);
  await image.decode();
  const share = (part, whole) => `${(100 * part) / whole}%`;
  const boxes = highlights.map(({ kind, box: [left, top, right, bottom] }) =>
    h(`mark.${kind}`, { style: {
      left: share(left, width),
      top: share(top, height),
      width: share(right - left, width),
      height: share(bottom - top, height),
    } }));
  const sheet = h("div.sheet", null, image, boxes);
  whenResized(sheet, signal, () => reveal(sheet, firstMark(sheet), 1, null));
  return sheet;
}

async function frame(path, wanted, signal) {
  const url = withQuery(`${path}/html`, wanted);
  // It is fetched first, since a frame would show a failure as raw JSON.
  await (await request(url, { signal })).text();
  // The same origin lets this script measure the page. Without allow-scripts, the page has none.
  const inner = h("iframe", { src: url, sandbox: "allow-same-origin", title: "The page as it was filed", tabindex: -1 });
  const sheet = h("div.sheet.framed", null, inner);
  inner.addEventListener("load", () => whenResized(sheet, signal, () => {
    const page = inner.contentDocument.documentElement;
    Object.assign(inner.style, { width: `${SHEET_PIXELS}px`, height: "1px" });
    const width = Math.max(page.scrollWidth, SHEET_PIXELS);
    inner.style.width = `${width}px`;
    const height = Math.max(page.scrollHeight, SHEET_PIXELS / 2);
    const scale = sheet.clientWidth / width;
    page.style.overflow = "hidden";
    Object.assign(inner.style, { height: `${height}px`, transform: `scale(${scale})` });
    sheet.style.height = `${height * scale}px`;
    reveal(sheet, firstMark(page), scale, sheet);
  }));
  return sheet;
}

function firstMark(root) {
  return root.querySelector("mark.focus") ?? root.querySelector("mark.quote");
}

/** Calls `fit` once the sheet is shown, and whenever its width changes. */
function whenResized(sheet, signal, fit) {
  let width = 0;
  const observer = new ResizeObserver(() => {
    if (sheet.clientWidth && sheet.clientWidth !== width) requestAnimationFrame(fit);
    width = sheet.clientWidth;
  });
  observer.observe(sheet);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** Scrolls to a mark that is out of sight. One in a frame is measured from that frame's `origin`. */
function reveal(sheet, mark, scale, origin) {
  const stage = sheet.parentElement;
  if (!mark || !stage) return;
  const { left, top } = origin ? origin.getBoundingClientRect() : { left: 0, top: 0 };
  const box = mark.getBoundingClientRect();
  const view = stage.getBoundingClientRect();
  const down = top + box.top * scale - view.top;
  const across = left + box.left * scale - view.left;
  if (down < 0 || down > view.height * 0.7) stage.scrollTop += down - view.height * 0.4;
  if (across < 0 || across > view.width * 0.8) stage.scrollLeft += across - view.width * 0.5;
}
