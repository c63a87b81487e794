// index.html: every application of an output.

import { ABSENT, counted, inWords, percent, show } from "./format.js";
import { addTable } from "./table.js";
import {
  badge,
  byId,
  el,
  findingColumns,
  largest,
  loadTable,
  subset,
  tile,
  timeBar,
  twoLines,
  workTiles,
} from "./widgets.js";

const apps = loadTable("fleet");

/** The name, as a link if the application has a page. */
function appCell(app) {
  const name = app.appName || app.appId;
  const attempt = app.attemptId > 1 ? `, attempt ${app.attemptId}` : "";
  const beside = /^[^/]+\/[^/]+$/.test(app.page) ? "?fleet" : "";
  const link = app.page && el("a", { href: app.page + beside }, name);
  return twoLines(link ?? name, app.appId + attempt);
}

function showTotals() {
  const starts = apps.rows.map((app) => app.startTime).filter((start) => start > 0);
  const [first, last] = [Math.min, Math.max].map((pick) =>
    show(
      starts.reduce((a, b) => pick(a, b), starts[0]),
      "epoch ms",
    ),
  );
  const users = counted(new Set(apps.rows.map((app) => app.user)).size, "user");
  const outcomes = ["failed", "unfinished"].map(
    (outcome) =>
      `${show(apps.rows.filter((app) => app.outcome === outcome).length, "count")} ${outcome}`,
  );
  if (starts.length) {
    const when = first === last ? `at ${first}` : `from ${first} to ${last}`;
    byId("about").append(`Started by ${users}, ${when}`);
  }
  byId("totals").append(
    tile("Applications", show(apps.total, "count"), outcomes.join(", ")),
    ...workTiles(apps.rows),
  );
}

function showFindings() {
  const seen = new Set();
  const firstOfItsKind = (row) => seen.size < seen.add(`${row.appIndex} ${row.finding}`).size;
  const findings = subset(loadTable("fleet_findings"), firstOfItsKind);
  const appOf = (row) => apps.rows[row.appIndex - 1];
  addTable(byId("findings"), findings, {
    columns: findingColumns({
      label: "Application",
      value: (row) => appOf(row).appName,
      cell: (row) => appCell(appOf(row)),
      kind: "name",
    }),
    sort: "coreCostMs",
    pageSize: 5,
    empty: "Nothing stands out in any application.",
  });
}

function showFailures() {
  const failures = loadTable("profiling_status");
  if (!failures.total) {
    byId("failures").remove();
    document.querySelector('a[href="#failures"]').remove();
    return;
  }
  byId("about").append(
    " ",
    badge("failed", `${counted(failures.total, "log")} could not be profiled`),
  );
  addTable(byId("failures"), failures, {
    columns: [
      { key: "Event Log", label: "Log", kind: "code" },
      { key: "Description", label: "Why", kind: "prose" },
    ],
    pageSize: 5,
    noun: "failed logs",
  });
}

function showApplications() {
  const longest = largest(apps.rows, "durationMs");
  const finding = (app) =>
    app.topFinding ? el("span", { title: app.topEvidence }, inWords(app.topFinding)) : ABSENT;
  const outcome = (app) => el("span", { title: app.remarks ?? "" }, badge(app.outcome));
  const started = (app) => show(app.startTime, "epoch ms").split(/ (.*)/, 2);
  addTable(byId("applications"), apps, {
    columns: [
      { key: "appName", label: "Application", cell: appCell, kind: "name" },
      { key: "user", label: "User", cell: (app) => twoLines(app.user, app.queue), kind: "tag" },
      { key: "outcome", label: "Outcome", cell: outcome },
      { key: "startTime", label: "Started", cell: (app) => twoLines(...started(app)) },
      { key: "durationMs", label: "Duration", cell: (app) => timeBar(app.durationMs, longest) },
      { key: "coreMsHeld", label: "Core time" },
      { label: "Used", unit: "percent", value: (app) => percent(app.coreMsUsed, app.coreMsHeld) },
      { key: "inputBytes", label: "Input" },
      { key: "shuffleWriteBytes", label: "Shuffle" },
      { key: "diskSpillBytes", label: "Spill" },
      { key: "topFinding", label: "Top finding", cell: finding },
      { key: "coreCostMs", label: "At stake" },
    ],
    sort: "coreCostMs",
    pageSize: 50,
    noun: "applications",
    empty: "No application was profiled.",
  });
}

showTotals();
showFindings();
showFailures();
showApplications();
