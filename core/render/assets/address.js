// What the reader has done to a page lives in its address, so that Back, a reload and a pasted link
// all show the same. The fragment is a place, then the state: #stage-9.0&stages.sort=-tasks

import { refit } from "./layout.js";

let place = "";
let state = new URLSearchParams();
let saving = false;

function readAddress() {
  const [, first, rest] = location.hash.match(/^#?([^&]*)(.*)/);
  place = first;
  state = new URLSearchParams(rest);
}

function fragment() {
  return `#${place}${state.size ? "&" : ""}${state}`;
}

/** Null if the address does not have it. */
export function recall(key) {
  return state.get(key);
}

/** A null value is taken out. The section around `source`, if given, becomes the place. */
export function remember(changes, source) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) state.delete(key);
    else state.set(key, value);
  }
  if (source) place = source.closest("section")?.id ?? "";
  // Browsers limit how often the address may change, so one action writes it once.
  if (saving) return;
  saving = true;
  queueMicrotask(() => {
    saving = false;
    history.replaceState("seen", "", fragment());
  });
}

/** Scrolls to `element`, and gives the keyboard's focus to `control`. */
export function bringIntoView(element, control = element) {
  if (control.tabIndex < 0) control.tabIndex = -1;
  element.scrollIntoView();
  control.focus({ preventScroll: true });
}

/**
 * `draw()` fills a fresh <main> from the address, now and after each Back or Forward. It may return
 * a function that goes to a place which is no section, such as a row.
 */
export function startPage(draw) {
  const blank = document.querySelector("main").cloneNode(true);
  let visit;
  const arrive = () => {
    const section = document.querySelector(`section[id="${CSS.escape(place)}"]`);
    if (section) bringIntoView(section);
    else if (place) visit?.(place);
  };
  const redraw = () => {
    readAddress();
    document.querySelector("main").replaceWith(blank.cloneNode(true));
    visit = draw();
    refit();
    // Where the reader has been before, the browser restores the scroll position itself.
    if (history.state === null) arrive();
    history.replaceState("seen", "");
  };
  addEventListener("popstate", redraw);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    place = link.hash.slice(1);
    history.pushState("seen", "", fragment());
    arrive();
  });
  redraw();
}
