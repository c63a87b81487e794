// The one tooltip. It shows on hover, on a touch and with the keyboard's focus; Escape hides it.

import { el } from "./dom.js";

const tooltip = document.body.appendChild(el("div", { id: "tip", role: "tooltip", hidden: true }));
let tipOwner = null;

export function hideTip() {
  tooltip.hidden = true;
  tipOwner?.removeAttribute("aria-describedby");
  tipOwner = null;
}

/** Below `owner`, or above it where there is no room. `x` is from the window's left. */
export function showTip(owner, text, x = owner.getBoundingClientRect().left) {
  hideTip();
  tipOwner = owner;
  owner.setAttribute("aria-describedby", tooltip.id);
  Object.assign(tooltip, { textContent: text, hidden: false, style: "" });
  const { top, bottom } = owner.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const room = document.documentElement.clientWidth - width - 8;
  const above = bottom + height + 8 > innerHeight && top > height;
  tooltip.style.left = `${scrollX + Math.max(8, Math.min(x, room))}px`;
  tooltip.style.top = `${scrollY + (above ? top - height - 4 : bottom + 4)}px`;
}

/** Gives `node` a tooltip, and a place in the Tab order. */
export function withTip(node, text) {
  if (!text) return node;
  node.dataset.tip = text;
  node.tabIndex = 0;
  return node;
}

/** A text that is cut to fit has the whole in its tooltip. Call this when the layout has changed. */
export function tipClippedTexts() {
  const clips = [...document.querySelectorAll(".clip")];
  const cut = clips.map((clip) => clip.scrollHeight > clip.clientHeight + 1);
  clips.forEach((clip, i) => {
    const holder = clip.querySelector(":scope > a:only-child") ?? clip;
    holder.removeAttribute("data-tip");
    holder.removeAttribute("tabindex");
    if (cut[i]) withTip(holder, clip.textContent);
  });
}

for (const type of ["pointerover", "focusin"]) {
  addEventListener(type, ({ target }) => {
    if (target === tooltip || target.closest(".drawing")) return;
    const owner = target.closest("[data-tip]");
    if (owner) showTip(owner, owner.dataset.tip);
    // A page that scrolls to the keyboard's focus also moves under a resting pointer.
    else if (type === "focusin" || !tipOwner?.closest(":focus-visible")) hideTip();
  });
}
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
addEventListener("click", ({ target }) => target.closest("a, button") && hideTip());
addEventListener("popstate", hideTip);
