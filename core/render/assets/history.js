// One job's runs as a chart, and as a small line for a table's row.

import { Chart } from "./chart.js";
import { largest } from "./data.js";
import { el, shape } from "./dom.js";
import { show } from "./format.js";
import { pageAddress } from "./widgets.js";

const SPARKLINE = { width: 110, height: 26, runs: 60 };

function runKind({ outcome, durationMs, highMs }) {
  if (outcome === "failed") return "bad";
  return outcome === "unfinished" || (highMs !== null && durationMs > highMs) ? "warn" : undefined;
}

function describeRun(run) {
  const usual = `usual: ${show(run.lowMs, "ms")} to ${show(run.highMs, "ms")}`;
  return [
    `${show(run.startTime, "epoch ms")}: ${show(run.durationMs, "ms")}, ${run.outcome}`,
    run.errorClass,
    run.highMs !== null && usual,
    `${show(run.coreMsHeld, "ms")} of core time`,
    run.appId + (run.page ? "" : " (it has no page)"),
  ]
    .filter(Boolean)
    .join("\n");
}

function runsChart(runs, label, key, options) {
  const points = runs.map((run) => ({
    x: run.startTime,
    y: run[key] ?? 0,
    tip: describeRun(run),
    href: run.page && pageAddress(run.page, "trends"),
    kind: runKind(run),
  }));
  const chart = new Chart({ label, points, xUnit: "epoch ms", yUnit: "ms", ...options });
  return [el("h3", label), chart.element];
}

/** `allRuns` counts those that the page leaves out too. `withCoreTime` adds a second chart. */
export function historyCharts(runs, allRuns, withCoreTime) {
  const judged = runs.filter((run) => run.highMs !== null);
  const band = judged.map((run) => ({ x: run.startTime, low: run.lowMs, high: run.highMs }));
  const changes = runs.filter((run) => run.isChange);
  const rules = changes.map((run) => ({ x: run.startTime, label: "change" }));
  return [
    runsChart(runs, "Duration of each run", "durationMs", { band, rules }),
    withCoreTime && runsChart(runs, "Core time that each run held", "coreMsHeld"),
    el(
      "p.muted.small",
      band.length > 0 && "The band is what was usual. ",
      "A red run failed, and an amber one was above the band or did not finish. ",
      runs.some((run) => run.page) && "Click a run to open its page. ",
      allRuns > runs.length && `These are its last ${runs.length} runs.`,
    ),
  ];
}

export function sparkline(allRuns) {
  const { width, height } = SPARKLINE;
  const runs = allRuns.slice(-SPARKLINE.runs);
  const longest = largest(runs, "durationMs") || 1;
  const x = (i) => 3 + ((width - 6) * i) / Math.max(runs.length - 1, 1);
  const y = (run) => height - 3 - ((height - 6) * run.durationMs) / longest;
  const points = runs.map((run, i) => `${x(i)},${y(run)}`).join(" ");
  const failures = runs.map(
    (run, i) => run.outcome === "failed" && shape("circle.bad", { cx: x(i), cy: y(run), r: 2 }),
  );
  const line = shape("polyline.line", { points });
  return shape("svg.chart", { width, height, "aria-hidden": true }, line, failures);
}
