// index.html: every application of an output.

import { startPage } from "./address.js";
import { loadTable, subset } from "./data.js";
import { addTo, byId, el } from "./dom.js";
import { runFilters } from "./filters.js";
import { ABSENT, counted, inWords, percent, show } from "./format.js";
import { refit } from "./layout.js";
import { addTable } from "./table.js";
import { withTip } from "./tooltip.js";
import {
  badge,
  findingColumns,
  idLine,
  OUTCOMES,
  pageLink,
  placeOfFinding,
  ranked,
  shuffleColumn,
  tile,
  timeCell,
  twoLines,
  workTiles,
} from "./widgets.js";

const allApps = loadTable("fleet");
const allFindings = loadTable("fleet_findings");
const unreadLogs = loadTable("profiling_status");

/** The name, as a link if the application has a page. */
function appCell(app, place) {
  const link = pageLink(app.page, "fleet", app.appName || app.appId, place);
  return [twoLines(link), idLine(app.appId, app.attemptId > 1 && ` attempt ${app.attemptId}`)];
}

function showAbout() {
  const starts = allApps.rows.map((app) => app.startTime).filter((start) => start > 0);
  starts.sort((a, b) => a - b);
  const [first, last] = [starts[0], starts.at(-1)].map((start) => show(start, "epoch ms"));
  const users = counted(new Set(allApps.rows.map((app) => app.user)).size, "user");
  const when = first === last ? `at ${first}` : `from ${first} to ${last}`;
  const warning = `${counted(unreadLogs.total, "log")} could not be profiled`;
  addTo(
    "about",
    starts.length > 0 && `Started by ${users}, ${when} `,
    unreadLogs.total > 0 && el("a", { href: "#unread" }, badge("failed", warning)),
  );
}

function showTotals(apps) {
  const count = (outcome) => apps.rows.filter((app) => app.outcome === outcome).length;
  const outcomes = ["failed", "unfinished"].map((word) => `${show(count(word), "count")} ${word}`);
  byId("totals").replaceChildren(
    tile("Applications", show(apps.total, "count"), outcomes.join(", ")),
    ...workTiles(apps.rows),
  );
}

function showFindings(passes) {
  const appOf = (row) => allApps.rows[row.appIndex - 1];
  const seen = new Set();
  const firstOfItsKind = (row) => seen.size < seen.add(`${row.appIndex} ${row.finding}`).size;
  const findings = subset(allFindings, (row) => passes(appOf(row)) && firstOfItsKind(row));
  const critical = (row) => row.severity === "critical";
  findings.rows.sort((a, b) => critical(b) - critical(a) || b.coreCostMs - a.coreCostMs);
  addTable("findings", findings, {
    columns: findingColumns({
      key: "appName",
      label: "Application",
      value: (row) => appOf(row).appName,
      cell: (row) => appCell(appOf(row), placeOfFinding(row)),
      kind: "name",
    }),
    pageSize: 5,
    empty: "Nothing stands out in these applications.",
  });
}

function showUnreadLogs() {
  addTable("unread", unreadLogs, {
    columns: [
      { key: "Event Log", label: "Log", kind: "code" },
      { key: "Description", label: "Why", kind: "prose" },
    ],
    pageSize: 5,
    noun: "logs",
  });
}

function showApplications(apps) {
  const finding = (app) =>
    app.topFinding ? withTip(el("span", inWords(app.topFinding)), app.topEvidence) : ABSENT;
  const outcome = (app) => withTip(badge(app.outcome), app.error || app.remarks);
  addTable("applications", apps, {
    columns: [
      { key: "appName", label: "Application", cell: (app) => appCell(app), kind: "name" },
      { key: "user", label: "User", cell: (app) => twoLines(app.user, app.queue), kind: "tag" },
      { ...ranked("outcome", "Outcome", OUTCOMES), cell: outcome },
      { key: "startTime", label: "Started", cell: (app) => timeCell(app.startTime) },
      { key: "durationMs", label: "Duration" },
      { key: "coreMsHeld", label: "Core time" },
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
      { key: "topFinding", label: "Top finding", cell: finding, kind: "tag" },
      { key: "coreCostMs", label: "At stake" },
    ],
    sort: "coreCostMs",
    pageSize: 50,
    noun: "applications",
    empty: allApps.total ? "No application passes the filters." : "No application was profiled.",
  });
}

startPage(() => {
  const filters = runFilters(allApps.rows, showRuns);
  function showRuns() {
    const apps = subset(allApps, filters.passes);
    showTotals(apps);
    showFindings(filters.passes);
    showApplications(apps);
    refit();
  }
  showAbout();
  addTo("filters", filters.element);
  showUnreadLogs();
  showRuns();
});
