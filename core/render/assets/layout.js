// What depends on the window's width beyond what a style sheet can do.

import { tipClippedTexts } from "./tooltip.js";

const drawings = new WeakMap();

/** Has `refit` call `redraw` whenever `frame`, a div.drawing, has another width. */
export function onWidthChange(frame, redraw) {
  drawings.set(frame, { redraw, width: frame.clientWidth });
}

/** Call it after changing the document. A table too wide for its place shows its rows as cards. */
export function refit() {
  for (const table of document.querySelectorAll("table")) {
    table.classList.remove("cards");
    table.classList.toggle("cards", table.offsetWidth > table.parentNode.clientWidth);
  }
  for (const frame of document.querySelectorAll(".drawing")) {
    const drawing = drawings.get(frame);
    if (drawing.width === frame.clientWidth) continue;
    drawing.width = frame.clientWidth;
    drawing.redraw();
  }
  tipClippedTexts();
}

addEventListener("resize", refit);
