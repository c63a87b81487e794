// The filters of the fleet page: which runs the page is about. They are kept in the address.

import { recall, remember } from "./address.js";
import { el } from "./dom.js";
import { OUTCOMES } from "./widgets.js";

const DAY_MS = 86_400_000;

function choice(key, label, values) {
  const options = ["", ...values].map((value) => el("option", { value }, value || "all"));
  return { key, label, input: el("select", options), passes: (run, value) => run[key] === value };
}

function day(key, label, passes) {
  const input = el("input", { type: "date" });
  return { key, label, input, passes: (run, value) => passes(run.startTime - Date.parse(value)) };
}

/** Gives the `element`, and `passes(run)`. It calls `changed` when the reader sets a filter. */
export function runFilters(runs, changed) {
  const present = (key) => [...new Set(runs.map((run) => run[key]))].filter(Boolean);
  const filters = [
    choice("user", "User", present("user").sort()),
    choice("outcome", "Outcome", OUTCOMES),
    day("from", "Started from (UTC)", (sinceMidnight) => sinceMidnight >= 0),
    day("until", "until", (sinceMidnight) => sinceMidnight < DAY_MS),
  ];
  for (const { key, input } of filters) {
    Object.assign(input, { name: key, value: recall(key) ?? "" });
    input.onchange = () => {
      remember({ [key]: input.value || null }, input);
      changed();
    };
  }
  return {
    element: filters.map(({ label, input }) => el("label", label, input)),
    passes: (run) => filters.every(({ input, passes }) => !input.value || passes(run, input.value)),
  };
}
