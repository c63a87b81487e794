// The small parts of every page. Data enters the document only through `el`, and so only as text.

import { ABSENT, inWords, percent, show } from "./format.js";

/** `el("td.number", {title}, ...children)`. Children that are null or false are left out. */
export function el(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (rest[0]?.constructor === Object) Object.assign(node, rest.shift());
  node.append(...rest.flat().filter((child) => child || child === 0));
  return node;
}

export function byId(id) {
  return document.getElementById(id);
}

/** A table that the page holds: its rows as objects, and each column's unit and meaning. */
export function loadTable(name) {
  const source = document.querySelector(`script[data-table="${name}"]`);
  const { columns, rows, total } = JSON.parse(source.textContent);
  const keys = columns.map(([key]) => key);
  // Copies of one blank row share its layout, which makes thousands of wide rows quick to build.
  const blank = Object.fromEntries(keys.map((key) => [key, null]));
  const toObject = (cells) => {
    const row = { ...blank };
    for (let i = 0; i < keys.length; i++) row[keys[i]] = cells[i];
    return row;
  };
  return {
    name,
    total,
    columns: new Map(columns.map(([key, unit, meaning]) => [key, { unit, meaning }])),
    rows: rows.map(toObject),
  };
}

/** The table with only the rows that pass `test`. */
export function subset(table, test) {
  const rows = table.rows.filter(test);
  return { ...table, rows, total: rows.length };
}

export function sum(rows, key) {
  return rows.reduce((total, row) => total + row[key], 0);
}

export function largest(rows, ...keys) {
  return rows.reduce((most, row) => Math.max(most, ...keys.map((key) => row[key])), 0);
}

export function tile(label, value, remark) {
  return el("div", el("dt", label), el("dd", value), el("dd.muted", remark));
}

/** The totals of the work that `apps` did. */
export function workTiles(apps) {
  const total = (key) => sum(apps, key);
  const bytes = (key) => show(total(key), "bytes");
  const share = (part, whole, words) =>
    total(whole) > 0 && `${show(percent(total(part), total(whole)), "percent")} ${words}`;
  return [
    tile(
      "Core time held",
      show(total("coreMsHeld"), "ms"),
      share("coreMsUsed", "coreMsHeld", "used by tasks"),
    ),
    tile("Core time at stake", show(total("coreCostMs"), "ms"), "estimated from findings"),
    tile("Tasks", show(total("tasks"), "count"), `${show(total("failedTasks"), "count")} failed`),
    tile("Input", bytes("inputBytes"), `${bytes("shuffleWriteBytes")} shuffled`),
    tile(
      "Spilled to disk",
      bytes("diskSpillBytes"),
      share("gcTimeMs", "runTimeMs", "of run time in GC"),
    ),
  ];
}

const TONES = {
  bad: ["failed", "critical", "high", "slower"],
  warn: ["unfinished", "medium"],
  good: ["succeeded", "faster"],
};

/** An outcome, a severity or a verdict. The word says it; the colour only repeats it. */
export function badge(word, label = word) {
  if (!word) return ABSENT;
  const tone = Object.keys(TONES).find((key) => TONES[key].includes(word)) ?? "plain";
  return el(`span.badge.${tone}`, label);
}

export function widthOf(value, whole) {
  return `${Math.max(0, Math.min(100, percent(value, whole)))}%`;
}

/** A time, with a bar for its share of `wholeMs`. */
export function timeBar(ms, wholeMs, kind = "plain") {
  const fill = el(`span.${kind}`, { style: `width:${widthOf(ms, wholeMs)}` });
  return el("span.meter", el("span", show(ms, "ms")), el("span.track", ms > 0 && fill));
}

/** One line of text, with a quieter one below it. Each is cut to fit, and whole in its tooltip. */
export function twoLines(first, second) {
  const line = (spec, text) => el(spec, { title: text.textContent ?? text }, text);
  return [line("div.clip", first ?? ABSENT), second && line("div.clip.muted.small", second)];
}

/** A setting's value, which scrolls if it is long. */
export function settingValue(value) {
  return value === null ? el("span.muted", "not set") : el("div.value", value);
}

/** The columns of a table of findings, around the one that says where each is. */
export function findingColumns(where) {
  const kind = (row) => [el("strong", inWords(row.finding)), el("div", badge(row.severity))];
  const words = (row) => [el("div", row.evidence), el("div.muted", row.advice)];
  return [
    { key: "finding", label: "Finding", cell: kind },
    where,
    { key: "evidence", label: "Evidence and advice", cell: words, kind: "prose" },
    { key: "wallCostMs", label: "Time at stake" },
    { key: "coreCostMs", label: "Core time at stake" },
  ];
}
