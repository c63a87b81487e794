// The applications of the fleet page, as a table and as links.

import { el } from "./dom.js";
import { ABSENT, inWords, percent } from "./format.js";
import { withTip } from "./tooltip.js";
import {
  badge,
  idLine,
  OUTCOMES,
  pageLink,
  ranked,
  shuffleColumn,
  timeCell,
  twoLines,
} from "./widgets.js";

/** The name, as a link if the application has a page, and the id. */
export function appCell(app, place = null, name = app.appName || app.appId) {
  const attempt = app.attemptId > 1 && ` attempt ${app.attemptId}`;
  return [twoLines(pageLink(app.page, "fleet", name, place)), idLine(app.appId, attempt)];
}

/** The column for the application that `appOf(row)` gives. */
export function appColumn(label, appOf, placeOf = () => null) {
  const cell = (row) => appCell(appOf(row), placeOf(row));
  return { key: "appName", label, value: (row) => appOf(row).appName, cell, kind: "name" };
}

const userColumn = {
  key: "user",
  label: "User",
  cell: (app) => twoLines(app.user, app.queue),
  kind: "tag",
};
const outcomeColumn = {
  ...ranked("outcome", "Outcome", OUTCOMES),
  cell: (app) => withTip(badge(app.outcome), app.error || app.remarks),
};
const startColumn = { key: "startTime", label: "Started", cell: (app) => timeCell(app.startTime) };
const findingColumn = {
  key: "topFinding",
  label: "Top finding",
  cell: (app) =>
    app.topFinding ? withTip(el("span", inWords(app.topFinding)), app.topEvidence) : ABSENT,
  kind: "tag",
};
const firstColumns = [appColumn("Application", (app) => app), userColumn];
const timeColumns = [
  outcomeColumn,
  startColumn,
  { key: "durationMs", label: "Duration" },
  { key: "coreMsHeld", label: "Core time" },
];
const stakeColumns = [findingColumn, { key: "coreCostMs", label: "At stake" }];

export const failedRunColumns = [
  ...firstColumns,
  startColumn,
  { key: "error", label: "Error", kind: "prose" },
];
export const briefRunColumns = [...firstColumns, ...timeColumns, ...stakeColumns];
export const runColumns = [
  ...firstColumns,
  ...timeColumns,
  {
    key: "used",
    label: "Used",
    unit: "percent",
    meaning: "The share of its core time that tasks used",
    value: (app) => percent(app.coreMsUsed, app.coreMsHeld),
  },
  { key: "inputBytes", label: "Input" },
  shuffleColumn,
  { key: "diskSpillBytes", label: "Spill" },
  ...stakeColumns,
];
