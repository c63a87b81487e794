// The page of one application.

import { startPage } from "./address.js";
import { loadTable } from "./data.js";
import { addTo, byId, el } from "./dom.js";
import { ABSENT, counted, show } from "./format.js";
import { addTable } from "./table.js";
import { Timeline } from "./timeline.js";
import { badge, findingColumns, settingValue, tile, workTiles } from "./widgets.js";
import { queryLink, showWork, slowestTasks, stageLink, taskColumns } from "./work.js";

const [app] = loadTable("application").rows;

function showHeading() {
  const about = [
    app.appId + (app.attemptId > 1 ? `, attempt ${app.attemptId}` : ""),
    app.user,
    app.queue,
    app.sparkVersion && `Spark ${app.sparkVersion}`,
    `started ${show(app.startTime, "epoch ms")}`,
  ];
  byId("name").textContent = app.appName || app.appId;
  addTo("about", badge(app.outcome), " ", about.filter(Boolean).join(" · "));
  addTo("error", app.error && el("pre.alarm", app.error));
  addTo(
    "totals",
    tile(
      "Duration",
      show(app.durationMs, "ms"),
      app.peakCores > 0 && `on up to ${counted(app.peakCores, "core")}`,
    ),
    workTiles([app]),
  );
  // A folder may be copied anywhere: only the page that links here knows that it is there.
  for (const link of document.querySelectorAll("nav .back")) {
    link.hidden = location.search !== `?${link.id}`;
  }
}

function showFindings() {
  const where = (row) => [
    el("div", queryLink(row.sqlID, "Query ")),
    el("div", stageLink(row.stageId, row.stageAttemptId, "Stage ")),
    row.sqlID === null && row.stageId === null && "Application",
  ];
  addTable("findings", loadTable("findings"), {
    columns: findingColumns({ key: "sqlID", label: "Where", cell: where }),
    pageSize: 8,
    empty: "Nothing stands out in this application.",
  });
}

function showTasksAndHosts() {
  const [id, ...others] = taskColumns;
  const stage = (task) => stageLink(task.stageId, task.stageAttemptId) ?? ABSENT;
  addTable("tasks", slowestTasks, {
    columns: [id, { key: "stageId", label: "Stage", cell: stage }, ...others],
    sort: "durationMs",
    pageSize: 5,
    noun: "tasks",
  });
  addTable("hosts", loadTable("hosts"), {
    columns: [
      { key: "host", label: "Host", kind: "prose" },
      { key: "executors", label: "Executors" },
      { key: "tasks", label: "Tasks" },
      { key: "failedTasks", label: "Failed tasks" },
      { key: "taskTimeMs", label: "Task time" },
      { key: "slowness", label: "Against other hosts" },
    ],
    sort: "taskTimeMs",
    pageSize: 10,
    noun: "hosts",
    empty: "The log names no host.",
  });
}

function showSettings() {
  const value = (row) => settingValue(row.propertyValue);
  addTable("settings", loadTable("spark_properties"), {
    columns: [
      { key: "propertyName", label: "Setting", kind: "code" },
      { key: "propertyValue", label: "Value", cell: value, kind: "prose" },
    ],
    pageSize: 25,
    noun: "settings",
    empty: "The log has no settings.",
  });
}

startPage(() => {
  showHeading();
  showFindings();
  showTasksAndHosts();
  showSettings();
  return showWork(new Timeline(byId("timeline")));
});
