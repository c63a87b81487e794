// The tables that a page holds (see page.h), and sums over their rows.

/** Its rows as objects, and each column's unit and meaning. `total` counts left-out rows too. */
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

/** A table of these rows, with the columns of `like`. */
export function tableOf(rows, like = { columns: new Map() }) {
  return { ...like, rows, total: rows.length };
}

/** The table with only the rows that pass `test`. */
export function subset(table, test) {
  return tableOf(table.rows.filter(test), table);
}

/** A Map from each key to its rows, both in their order. */
export function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (groups.has(key)) groups.get(key).push(row);
    else groups.set(key, [row]);
  }
  return groups;
}

export function sum(rows, key) {
  return rows.reduce((total, row) => total + row[key], 0);
}

export function largest(rows, ...keys) {
  return rows.reduce((most, row) => Math.max(most, ...keys.map((key) => row[key] ?? 0)), 0);
}
