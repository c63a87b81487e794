// diff/index.html: two runs side by side.

import { ABSENT, counted, inWords, percent, show, signed } from "./format.js";
import { addTable, DataTable } from "./table.js";
import {
  badge,
  byId,
  el,
  loadTable,
  settingValue,
  subset,
  sum,
  tile,
  timeBar,
  twoLines,
} from "./widgets.js";

const VERDICTS = ["slower", "faster", "added", "removed", "same"];
const FIGURES = {
  DurationMs: "Duration",
  TaskTimeMs: "Task time",
  GcTimeMs: "Garbage collection",
  PeakCores: "Cores",
  Tasks: "Tasks",
  FailedTasks: "Failed tasks",
  InputBytes: "Input",
  InputRows: "Input rows",
  ShuffleReadBytes: "Shuffle read",
  ShuffleWriteBytes: "Shuffle written",
  DiskSpillBytes: "Spilled to disk",
  OutputBytes: "Output",
};

/** A table with its regressions first, and the larger change first within a verdict. */
function loadRanked(name) {
  const table = loadTable(name);
  const rank = (row) => VERDICTS.indexOf(row.verdict);
  table.rows.sort((a, b) => rank(a) - rank(b) || Math.abs(b.deltaMs) - Math.abs(a.deltaMs));
  return table;
}

const apps = loadRanked("app_deltas");
const queries = loadRanked("sql_deltas");
const stages = loadRanked("stage_deltas");
const operators = loadRanked("operator_deltas");
const settings = loadTable("config_changes");

const pairOf = (row) => JSON.stringify([row.baseAppId, row.newAppId]);
const appNames = new Map(apps.rows.map((app) => [pairOf(app), app.appName]));
for (const row of [...queries.rows, ...settings.rows]) row.appName = appNames.get(pairOf(row));

function samePair(a, b) {
  return a.baseAppId === b.baseAppId && a.newAppId === b.newAppId;
}

function fromTo(row, name) {
  const [before, after] = [row[`base${name}`], row[`new${name}`]];
  return [...new Set([before, after])].filter((value) => value !== null).join(" → ");
}

/** `title(row)` gives the two lines that name a row, and `time` is the figure to compare. */
function deltaColumns(label, title, time = "DurationMs") {
  const bars = (row) => {
    const [before, after] = [row[`base${time}`], row[`new${time}`]];
    const most = Math.max(before, after);
    const kind = { slower: "hot", faster: "cool" }[row.verdict];
    return [timeBar(before, most, "past"), timeBar(after, most, kind)];
  };
  const change = (row) =>
    twoLines(
      signed(row.deltaMs, "ms"),
      Number.isFinite(row.deltaPercent) && signed(row.deltaPercent, "percent"),
    );
  const verdict = (row) => [
    badge(row.verdict),
    ["failed", "unfinished"].includes(row.newStatus) && el("div", badge(row.newStatus)),
  ];
  const why = (row) => [row.cause && el("strong", `${inWords(row.cause)}. `), row.evidence];
  const cell = (row) => twoLines(...title(row));
  return [
    { label, value: (row) => title(row)[0], cell, kind: "name" },
    { key: "verdict", label: "Verdict", cell: verdict },
    { key: `new${time}`, label: "Before, after", cell: bars },
    { key: "deltaMs", label: "Change", cell: change },
    { key: "cause", label: "Cause and evidence", cell: why, kind: "prose" },
  ];
}

const queryColumns = deltaColumns("Query", (row) => [
  row.description,
  `query ${fromTo(row, "SqlID")} of ${row.appName}`,
]);
const stageColumns = deltaColumns("Stage", (row) => [row.name, `stage ${fromTo(row, "StageId")}`]);
const operatorColumns = deltaColumns(
  "Operator",
  (row) => [fromTo(row, "NodeName"), `node ${fromTo(row, "NodeID")}`],
  "TimeMs",
);
const settingColumns = [
  { key: "propertyName", label: "Setting", kind: "code" },
  ...Object.entries({ baseValue: "Before", newValue: "After" }).map(([key, label]) => ({
    key,
    label,
    cell: (row) => settingValue(row[key]),
    kind: "code",
  })),
];

function sideBySide(table, pair) {
  const rows = Object.entries(FIGURES)
    .map(([name, label]) => ({
      name,
      label,
      before: pair[`base${name}`],
      after: pair[`new${name}`],
    }))
    .filter((row) => row.before || row.after);
  const figure = (key) => (row) => show(row[key], table.columns.get(`new${row.name}`).unit);
  const change = ({ before, after }) => {
    if (after === null || after === before) return ABSENT;
    return before === 0 ? "from none" : signed(percent(after - before, before), "percent");
  };
  const columns = [
    { key: "label", label: "Figure" },
    { label: "Before", cell: figure("before"), kind: "number" },
    { label: "After", cell: figure("after"), kind: "number" },
    { label: "Change", cell: change, kind: "number" },
  ];
  return new DataTable(
    { columns: new Map(), rows },
    { columns, fixed: true, empty: "No figures." },
  );
}

/** The rows of `table` that pass `test`, under a heading; nothing if there are none. */
function part(heading, table, test, columns) {
  const own = subset(table, test);
  const widget = new DataTable(own, { columns, pageSize: 5 });
  return own.total > 0 && el("div", el("h3", heading), widget.element);
}

function beside(figures, ...parts) {
  return el(
    "div.beside",
    el("div", el("h3", "Before and after"), figures.element),
    el("div", parts),
  );
}

function appDetail(app) {
  const own = (row) => samePair(row, app);
  const changed = (row) => own(row) && row.verdict !== "same";
  const outsideSql = (row) => changed(row) && row.baseSqlID === null && row.newSqlID === null;
  return beside(
    sideBySide(apps, app),
    part("Queries that changed", queries, changed, queryColumns),
    part("Stages outside SQL that changed", stages, outsideSql, stageColumns),
    part("Changed settings", settings, own, settingColumns),
  );
}

function queryDetail(query) {
  const own = (row) =>
    samePair(row, query) && row.baseSqlID === query.baseSqlID && row.newSqlID === query.newSqlID;
  return beside(
    sideBySide(queries, query),
    part("Stages", stages, own, stageColumns),
    part(
      "Operators that changed",
      operators,
      (row) => own(row) && row.verdict !== "same",
      operatorColumns,
    ),
  );
}

function showTotals() {
  const tiles = VERDICTS.map((verdict) => {
    const rows = apps.rows.filter((app) => app.verdict === verdict);
    const delta = sum(rows, "deltaMs");
    return tile(
      inWords(verdict),
      show(rows.length, "count"),
      delta !== 0 && `${signed(delta, "ms")} in all`,
    );
  });
  byId("totals").append(...tiles);
  byId("about").append(
    `${counted(apps.total, "application")}, ${counted(queries.total, "query", "queries")} and ` +
      `${counted(settings.total, "changed setting")}. Open a row for both runs side by side.`,
  );
  if ([stages, operators].some((table) => table.total > table.rows.length)) {
    byId("about").append(" The lesser stages and operators are only in the CSV files.");
  }
}

showTotals();
const ranking = addTable(byId("applications"), apps, {
  columns: deltaColumns("Application", (row) => [row.appName, fromTo(row, "AppId")]),
  detail: appDetail,
  noun: "applications",
  empty: "There is nothing to compare.",
});
if (apps.rows[0]?.verdict === "slower") ranking.open(apps.rows[0]);
addTable(byId("queries"), queries, {
  columns: queryColumns,
  detail: queryDetail,
  pageSize: 10,
  noun: "queries",
  empty: "Neither run has a SQL query.",
});
addTable(byId("settings"), settings, {
  columns: [{ key: "appName", label: "Application", kind: "prose" }, ...settingColumns],
  noun: "settings",
  empty: "No setting changed.",
});
