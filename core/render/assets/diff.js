// diff/index.html: two runs side by side.

import { startPage } from "./address.js";
import { loadTable, subset, sum, tableOf } from "./data.js";
import { addTo, el } from "./dom.js";
import { ABSENT, counted, inWords, percent, show, signed } from "./format.js";
import { addTable, DataTable } from "./table.js";
import { addUnreadLogs } from "./unread.js";
import {
  badge,
  errorText,
  idLine,
  pageLink,
  settingValue,
  tile,
  timeBar,
  twoLines,
} from "./widgets.js";

const NOW_FAILS = "now fails";
/** The worst first. */
const VERDICTS = [NOW_FAILS, "slower", "faster", "added", "removed", "same"];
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

/** A run that fails may well end sooner, so its time says nothing. */
function verdictOf(row) {
  return row.newStatus === "failed" && row.baseStatus === "succeeded" ? NOW_FAILS : row.verdict;
}

/** A table with the worst verdict first, and the larger change first within a verdict. */
function loadRanked(name) {
  const table = loadTable(name);
  const rank = (row) => VERDICTS.indexOf(verdictOf(row));
  table.rows.sort((a, b) => rank(a) - rank(b) || Math.abs(b.deltaMs) - Math.abs(a.deltaMs));
  table.rows.forEach((row, place) => {
    row.place = place;
  });
  return table;
}

const apps = loadRanked("app_deltas");
const queries = loadRanked("sql_deltas");
const stages = loadRanked("stage_deltas");
const operators = loadRanked("operator_deltas");
const settings = loadTable("config_changes");

const [comparison] = loadTable("comparison").rows;
const unread = { base: loadTable("base_unread"), new: loadTable("new_unread") };
const runsOf = (side) =>
  new Map(loadTable(`${side}_runs`).rows.map((run) => [`${run.attemptId} ${run.appId}`, run]));
const runs = { base: runsOf("base"), new: runsOf("new") };
const runOf = (app, side) => runs[side].get(`${app[`${side}AttemptId`]} ${app[`${side}AppId`]}`);

const pairId = (row) => `${row.baseAppId ?? ""}~${row.newAppId ?? ""}`;
const queryId = (row) => `${pairId(row)}~${row.baseSqlID ?? ""}~${row.newSqlID ?? ""}`;
const pairs = new Map(apps.rows.map((app) => [pairId(app), app]));

function fromTo(row, name) {
  const [before, after] = [row[`base${name}`], row[`new${name}`]];
  return [...new Set([before, after])].filter((value) => value !== null).join(" → ");
}

function runLine(app, side) {
  const run = runOf(app, side);
  if (!run) return null;
  const started = el("time", show(run.appStartTime, "epoch ms"));
  const about = el(
    "div.muted.small",
    pageLink(run.folder, null, inWords(side)),
    ": ",
    started,
    run.user && `, ${run.user}`,
  );
  return [about, idLine(run.appId, run.attemptId > 1 && ` attempt ${run.attemptId}`)];
}

/** What a pair's evidence cannot know: the error, and that a run's partner may be an unread log. */
function remarkOn(app) {
  const missingFrom = { removed: "new", added: "base" }[app.verdict];
  const logs = unread[missingFrom]?.total;
  if (logs > 0) {
    const link = el("a", { href: "#unread" }, counted(logs, `${missingFrom} log`));
    return el(
      "div.warn",
      "Its other run may be missing only because ",
      link,
      " could not be read.",
    );
  }
  const run = runOf(app, "new");
  return app.newStatus === "failed" && run && el("div.alarm.clip", errorText(run));
}

/** Names the pair that a query or a setting belongs to. Its name alone may be another's too. */
function pairCell(row) {
  const app = pairs.get(pairId(row));
  return [el("div.clip", app.appName), idLine(app.newAppId ?? app.baseAppId)];
}

/** `name` is the column that names a row, and `time` the figure to compare. */
function deltaColumns(name, { time = "DurationMs", remark } = {}) {
  const bars = (row) => {
    const [before, after] = [row[`base${time}`], row[`new${time}`]];
    const most = Math.max(before, after);
    const kind = { [NOW_FAILS]: "hot", slower: "hot", faster: "cool" }[verdictOf(row)];
    return [timeBar(before, most, "past"), timeBar(after, most, kind)];
  };
  const change = (row) =>
    twoLines(
      signed(row.deltaMs, "ms"),
      Number.isFinite(row.deltaPercent) && signed(row.deltaPercent, "percent"),
    );
  const verdict = (row) => {
    if (verdictOf(row) === NOW_FAILS) return badge("failed", NOW_FAILS);
    const troubled = ["failed", "unfinished"].includes(row.newStatus);
    return [badge(row.verdict), troubled && el("div", badge(row.newStatus))];
  };
  const why = (row) => [
    row.cause && row.cause !== "unknown" && el("strong", `${inWords(row.cause)}. `),
    row.evidence,
    remark?.(row),
  ];
  return [
    { kind: "name", ...name },
    { key: "verdict", label: "Verdict", value: (row) => row.place, cell: verdict },
    { key: `new${time}`, label: "Before, after", cell: bars },
    { key: "deltaMs", label: "Change", cell: change },
    { key: "cause", label: "Cause and evidence", cell: why, kind: "prose" },
  ];
}

const appColumns = deltaColumns(
  {
    key: "appName",
    label: "Application",
    cell: (app) => [twoLines(app.appName), runLine(app, "base"), runLine(app, "new")],
  },
  { remark: remarkOn },
);
const queryColumns = deltaColumns({
  key: "description",
  label: "Query",
  cell: (row) => twoLines(row.description, `query ${fromTo(row, "SqlID")}`),
});
const stageColumns = deltaColumns({
  key: "name",
  label: "Stage",
  cell: (row) => twoLines(row.name, `stage ${fromTo(row, "StageId")}`),
});
const operatorColumns = deltaColumns(
  {
    key: "newNodeName",
    label: "Operator",
    cell: (row) =>
      twoLines(
        fromTo(row, "NodeName"),
        `node ${fromTo(row, "NodeID")}${row.timeShared ? ", with its codegen cluster's time" : ""}`,
      ),
  },
  { time: "TimeMs" },
);
const pairColumn = {
  key: "appName",
  label: "Application",
  value: (row) => pairs.get(pairId(row)).appName,
  cell: pairCell,
  kind: "name",
};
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
  return new DataTable(tableOf(rows), { columns, fixed: true, empty: "No figures." });
}

/** The rows of `table` that pass `test`, under a heading; nothing if there are none. */
function part(heading, owner, table, test, columns) {
  const own = subset(table, test);
  const widget = new DataTable(own, { id: `${table.name}-${owner}`, columns, pageSize: 5 });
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
  const id = pairId(app);
  const own = (row) => pairId(row) === id;
  const changed = (row) => own(row) && verdictOf(row) !== "same";
  const outsideSql = (row) => changed(row) && row.baseSqlID === null && row.newSqlID === null;
  return beside(
    sideBySide(apps, app),
    part("Queries that changed", id, queries, changed, queryColumns),
    part("Stages outside SQL that changed", id, stages, outsideSql, stageColumns),
    part("Changed settings", id, settings, own, settingColumns),
  );
}

function queryDetail(query) {
  const id = queryId(query);
  const own = (row) => queryId(row) === id;
  const changed = (row) => own(row) && row.verdict !== "same";
  return beside(
    sideBySide(queries, query),
    part("Stages", id, stages, own, stageColumns),
    part("Operators that changed", id, operators, changed, operatorColumns),
  );
}

function describeSide(side) {
  const starts = apps.rows.map((app) => runOf(app, side)?.appStartTime).filter(Boolean);
  starts.sort((a, b) => a - b);
  const [first, last] = [starts[0], starts.at(-1)].map((start) => show(start, "epoch ms"));
  const own = {
    base: "the run before each job's latest",
    new: `each job's latest run in ${comparison.new}`,
  };
  const lost = `${counted(unread[side].total, "log")} could not be read`;
  return [
    el("dt", inWords(side)),
    el(
      "dd",
      comparison.base === null ? own[side] : comparison[side],
      starts.length > 0 &&
        el(
          "span.muted",
          ` · ${counted(starts.length, "run")}, started ${first === last ? first : `${first} to ${last}`} `,
        ),
      unread[side].total > 0 && el("a", { href: "#unread" }, badge("failed", lost)),
    ),
  ];
}

function showUnread() {
  const rows = Object.entries(unread).flatMap(([side, logs]) =>
    logs.rows.map((log) => ({ ...log, side })),
  );
  const both = { ...unread.new, rows, total: unread.base.total + unread.new.total };
  addUnreadLogs(both, { key: "side", label: "Side" });
}

function showTotals() {
  const tiles = VERDICTS.map((verdict) => {
    const rows = apps.rows.filter((app) => verdictOf(app) === verdict);
    const delta = verdict === NOW_FAILS ? 0 : sum(rows, "deltaMs");
    return tile(
      inWords(verdict),
      show(rows.length, "count"),
      delta !== 0 && `${signed(delta, "ms")} in all`,
    );
  });
  addTo("totals", tiles);
  addTo(
    "about",
    `${counted(apps.total, "application")}, ${counted(queries.total, "query", "queries")} and `,
    `${counted(settings.total, "changed setting")}. A time counts as the same unless it differs by `,
    `more than both ${comparison.noisePercent}% and ${show(comparison.noiseMs, "ms")}. `,
    "Open a row for both runs side by side.",
    [stages, operators].some((table) => table.total > table.rows.length) &&
      " The lesser stages and operators are only in the CSV files.",
  );
}

startPage(() => {
  addTo("sides", describeSide("base"), describeSide("new"));
  showTotals();
  showUnread();
  addTable("applications", apps, {
    columns: appColumns,
    sort: "verdict",
    detail: appDetail,
    rowId: pairId,
    open: apps.rows.find((app) => [NOW_FAILS, "slower"].includes(verdictOf(app))),
    noun: "applications",
    empty: "There is nothing to compare.",
  });
  addTable("queries", queries, {
    columns: queryColumns.toSpliced(1, 0, pairColumn),
    sort: "verdict",
    detail: queryDetail,
    rowId: queryId,
    pageSize: 10,
    noun: "queries",
    empty: "Neither run has a SQL query.",
  });
  addTable("settings", settings, {
    columns: [pairColumn, ...settingColumns],
    noun: "settings",
    empty: "No setting changed.",
  });
});
