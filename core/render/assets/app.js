// The page of one application.

import { ABSENT, counted, show } from "./format.js";
import { addTable, DataTable } from "./table.js";
import {
  badge,
  byId,
  el,
  findingColumns,
  largest,
  loadTable,
  settingValue,
  subset,
  tile,
  timeBar,
  twoLines,
  widthOf,
  workTiles,
} from "./widgets.js";

const [app] = loadTable("application").rows;
const queries = loadTable("queries");
const stages = loadTable("stages");
const planNodes = loadTable("plan_nodes");
const widgets = new Map();

/** Leads to a query's or a stage's row, if the page has it. */
function jump(table, key, id, label = id) {
  if (id === null) return null;
  const row = table.rows.find((candidate) => candidate[key] === id);
  const onclick = () => widgets.get(table).reveal(row);
  return row ? el("button.link", { onclick }, label) : el("span", label);
}

/** From the shortest task to the longest: thick up to the median and thin past the 95th percentile. */
function taskSpread(stage) {
  const { taskMsMin: min, taskMsMedian: median, taskMsP95: p95, taskMsMax: max } = stage;
  if (max === null) return ABSENT;
  const span = (kind, from, to) =>
    el(`span.${kind}`, { style: `left:${widthOf(from, max)};width:${widthOf(to - from, max)}` });
  const title = Object.entries({ shortest: min, median, "95th percentile": p95, longest: max })
    .map(([name, ms]) => `${name} ${show(ms, "ms")}`)
    .join(", ");
  const plot = el(
    "span.spread",
    span("whisker", min, max),
    span("tail", median, p95),
    span("box", min, median),
  );
  return el(
    "span.meter",
    { title },
    el("span", show(median, "ms")),
    plot,
    el("span", show(max, "ms")),
  );
}

/** What queries and stages both have. */
function workColumns(table) {
  const longest = largest(table.rows, "durationMs");
  const failed = (row) => row.failedTasks > 0 && el("div.small.alarm", `${row.failedTasks} failed`);
  return [
    { key: "status", label: "Status", cell: (row) => badge(row.status) },
    { key: "durationMs", label: "Duration", cell: (row) => timeBar(row.durationMs, longest) },
    { key: "tasks", label: "Tasks", cell: (row) => [show(row.tasks, "count"), failed(row)] },
    { key: "inputBytes", label: "Input" },
    { key: "shuffleWriteBytes", label: "Shuffle" },
    { key: "diskSpillBytes", label: "Spill" },
  ];
}

function stageColumns(table) {
  const id = (row) => `${row.stageId}${row.attemptId > 0 ? `.${row.attemptId}` : ""}`;
  return [
    { key: "stageId", label: "Stage", cell: id },
    { key: "name", label: "Name", cell: (row) => twoLines(row.name, row.error), kind: "name" },
    ...workColumns(table),
    { key: "taskMsMax", label: "Task spread: median to longest", cell: taskSpread },
  ];
}

/** A query's operators from the result down, each with how many branchings lie above it. */
function planInOrder(sqlID) {
  const nodes = planNodes.rows.filter((node) => node.sqlID === sqlID);
  const byNumber = new Map(nodes.map((node) => [node.nodeID, { ...node, children: [] }]));
  const clusters = new Set(nodes.map((node) => node.clusterID));
  const roots = [];
  for (const node of byNumber.values()) {
    if (!clusters.has(node.nodeID)) (byNumber.get(node.parentID)?.children ?? roots).push(node);
  }
  const ordered = [];
  for (const pending = roots.reverse(); pending.length; ) {
    const node = pending.pop();
    const forks = node.children.length > 1;
    node.depth ??= 0;
    ordered.push(node);
    for (const child of node.children.reverse()) {
      pending.push(Object.assign(child, { depth: node.depth + forks, opensBranch: forks }));
    }
  }
  return ordered;
}

function operatorCell(node) {
  const gpu = /^(Execute )?Gpu/.test(node.nodeName);
  const text = node.description.startsWith(node.nodeName)
    ? node.description.slice(node.nodeName.length)
    : node.description;
  return el(
    `div.clip.operator${node.opensBranch ? ".branch" : ""}`,
    { title: node.description, style: `--depth:${Math.min(node.depth, 16)}` },
    el(gpu ? "strong.gpu" : "strong", node.nodeName),
    el("span.muted", ` ${text}`),
  );
}

/** A long plan scrolls, so its three costliest operators are named above it. */
function costliestOperators(nodes) {
  const timed = nodes.filter((node) => node.timeMs > 0 && !node.timeShared);
  const named = timed
    .sort((a, b) => b.timeMs - a.timeMs)
    .slice(0, 3)
    .map((node) => `${node.nodeName} (node ${node.nodeID}) ${show(node.timeMs, "ms")}`);
  return nodes.length > 15 && named.length > 0 && el("p.small", `Costliest: ${named.join(", ")}`);
}

function planTable(query) {
  const rows = planInOrder(query.sqlID);
  const most = largest(rows, "timeMs");
  const kind = (node) => (node.timeShared ? "shared" : node.timeMs >= most / 2 ? "hot" : "plain");
  const widget = new DataTable(
    { ...planNodes, rows, total: rows.length },
    {
      columns: [
        { key: "nodeID", label: "Node" },
        { key: "nodeName", label: "Operator", cell: operatorCell, kind: "name" },
        {
          key: "stageIds",
          label: "Stages",
          cell: (node) => twoLines(node.stageIds || null),
          kind: "tag",
        },
        { key: "rowsOut", label: "Rows out" },
        { key: "spillBytes", label: "Spill" },
        {
          key: "timeMs",
          label: "Time in tasks",
          cell: (node) => timeBar(node.timeMs, most, kind(node)),
        },
      ],
      fixed: true,
      pageSize: 100,
      empty:
        planNodes.total > planNodes.rows.length
          ? "This plan is not on the page; operators.csv has every plan."
          : "The log has no plan for this query.",
    },
  );
  const note = "A striped bar is the time of a whole codegen cluster, which its operators share.";
  return [
    costliestOperators(rows),
    widget.element,
    rows.some((node) => node.timeShared) && el("p.muted.small", note),
  ];
}

function queryDetail(query) {
  const own = subset(stages, (stage) => stage.sqlID === query.sqlID);
  const empty = query.stages
    ? "Its stages are not on the page; see stages.csv."
    : "It ran no stage.";
  return [
    query.description?.length > 60 && el("pre", query.description),
    query.error && el("pre.alarm", query.error),
    el("h3", "Plan"),
    ...planTable(query),
    el("h3", "Stages"),
    new DataTable(own, { columns: stageColumns(own), sort: "durationMs", empty }).element,
  ];
}

/** Every figure of the stage that is not zero. */
function stageDetail(stage) {
  const figures = [...stages.columns]
    .filter(([key, { unit }]) => stage[key] && unit !== "text" && unit !== "id")
    .map(([key, { unit, meaning }]) =>
      el("div", { title: meaning }, el("dt", key), el("dd", show(stage[key], unit))),
    );
  return [stage.error && el("pre.alarm", stage.error), el("dl.figures", figures)];
}

function showHeading() {
  const about = [
    app.appId + (app.attemptId > 1 ? `, attempt ${app.attemptId}` : ""),
    app.user,
    app.queue,
    app.sparkVersion && `Spark ${app.sparkVersion}`,
    `started ${show(app.startTime, "epoch ms")}`,
  ];
  byId("name").textContent = app.appName || app.appId;
  byId("about").append(badge(app.outcome), " ", about.filter(Boolean).join(" · "));
  byId("totals").append(
    tile(
      "Duration",
      show(app.durationMs, "ms"),
      app.peakCores && `on up to ${counted(app.peakCores, "core")}`,
    ),
    ...workTiles([app]),
  );
  // A folder may be copied anywhere: only its fleet page knows that it stands above this one.
  byId("fleet").hidden = location.search !== "?fleet";
}

function showFindings() {
  const where = (row) => [
    el("div", jump(queries, "sqlID", row.sqlID, `Query ${row.sqlID}`)),
    el("div", jump(stages, "stageId", row.stageId, `Stage ${row.stageId}`)),
    row.sqlID === null && row.stageId === null && "Application",
  ];
  addTable(byId("findings"), loadTable("findings"), {
    columns: findingColumns({ key: "sqlID", label: "Where", cell: where }),
    pageSize: 8,
    empty: "Nothing stands out in this application.",
  });
}

function showQueries() {
  const words = (row) => twoLines(row.description, row.error);
  const widget = addTable(byId("queries"), queries, {
    columns: [
      { key: "sqlID", label: "Query" },
      { key: "description", label: "Description", cell: words, kind: "name" },
      ...workColumns(queries),
      { key: "taskTimeMs", label: "Task time" },
    ],
    sort: "durationMs",
    detail: queryDetail,
    pageSize: 10,
    noun: "queries",
    empty: "The application ran no SQL query.",
  });
  widgets.set(queries, widget);
  const shown = widget.sorted.slice(0, widget.options.pageSize);
  if (shown.length) widget.open(shown.find((query) => query.status === "failed") ?? shown[0]);
}

function showStages() {
  const query = (row) => jump(queries, "sqlID", row.sqlID) ?? ABSENT;
  const [id, ...others] = stageColumns(stages);
  const widget = addTable(byId("stages"), stages, {
    columns: [id, { key: "sqlID", label: "Query", cell: query }, ...others],
    sort: "durationMs",
    detail: stageDetail,
    pageSize: 10,
    noun: "stages",
    empty: "The application ran no stage.",
  });
  widgets.set(stages, widget);
}

function showHostsAndSettings() {
  addTable(byId("hosts"), loadTable("hosts"), {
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
  addTable(byId("settings"), loadTable("spark_properties"), {
    columns: [
      { key: "propertyName", label: "Setting", kind: "code" },
      {
        key: "propertyValue",
        label: "Value",
        cell: (row) => settingValue(row.propertyValue),
        kind: "prose",
      },
    ],
    pageSize: 25,
    noun: "settings",
    empty: "The log has no settings.",
  });
}

showHeading();
showFindings();
byId("timeline").append(el("div.scroll", byId("drawing").content));
showQueries();
showStages();
showHostsAndSettings();
