// The one table widget: sorted, searched and paged in memory, so that only one page of rows is ever
// in the document.

import { isQuantity, show } from "./format.js";
import { el } from "./widgets.js";

const SEARCH_FROM_ROWS = 6;
const collator = new Intl.Collator("en", { numeric: true });

/** Absent values come last in either direction. */
function compareValues(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

function searchText(row) {
  const texts = Object.values(row).filter((value) => typeof value === "string");
  return texts.join("\n").toLowerCase();
}

/**
 * A column is {key, label}, and may have `value(row)` and `unit` if the data has no such key,
 * `cell(row)` for its content, and `kind`, a class. The options:
 *   columns   as above
 *   sort      the key to sort by at first; without it the rows keep their order
 *   pageSize  rows on a page
 *   detail    gives what opens below a row
 *   empty     what to say if there are no rows
 *   noun      what the rows are; with it, a longer table gets a search box
 *   fixed     true if the order of the rows has a meaning, and must stay
 */
export class DataTable {
  constructor(table, options) {
    this.options = { pageSize: 15, ...options };
    this.columns = options.columns.map((column) => ({
      value: (row) => row[column.key],
      ...table.columns.get(column.key),
      ...column,
    }));
    this.sorted = [...table.rows];
    this.opened = new Set();
    this.search = el("input.search", {
      type: "search",
      placeholder: `Search ${options.noun}`,
      ariaLabel: `Search ${options.noun}`,
      oninput: () => this.filter(),
    });
    this.headers = this.columns.map((column) => this.header(column));
    this.body = el("tbody");
    this.count = el("span.count", { role: "status" });
    this.previous = el("button", { onclick: () => this.turnTo(this.page - 1) }, "Previous");
    this.next = el("button", { onclick: () => this.turnTo(this.page + 1) }, "Next");
    this.element = table.rows.length ? this.frame(table) : el("p.muted", options.empty);
    if (options.sort) this.sortBy(this.columns.find((column) => column.key === options.sort));
    else this.filter();
  }

  frame({ name, rows, total }) {
    const { noun, detail, pageSize } = this.options;
    const corner = detail && el("th", { ariaLabel: "Details" });
    const head = el("thead", el("tr", corner, this.headers));
    const searchable = noun && rows.length >= SEARCH_FROM_ROWS;
    const partial = `Only ${show(rows.length, "count")} of ${show(total, "count")} are on this page; ${name}.csv has all.`;
    return el(
      "div",
      searchable && this.search,
      el("div.scroll", el("table", head, this.body)),
      el(
        "div.pager.muted",
        total > rows.length && el("span", partial),
        (searchable || rows.length > pageSize) && this.count,
        rows.length > pageSize && [this.previous, this.next],
      ),
    );
  }

  static cellClass(column) {
    return column.kind ?? (isQuantity(column.unit) ? "number" : "word");
  }

  header(column) {
    const button = el("button", { onclick: () => this.sortBy(column) }, column.label);
    const about = { scope: "col", title: column.meaning ?? "" };
    return el(
      `th.${DataTable.cellClass(column)}`,
      about,
      this.options.fixed ? column.label : button,
    );
  }

  /** Quantities start with the largest. Sorting by the same column again turns the order round. */
  sortBy(column) {
    const first = isQuantity(column.unit) ? -1 : 1;
    this.direction = column === this.sortColumn ? -this.direction : first;
    this.sortColumn = column;
    this.sorted.sort((a, b) => compareValues(column.value(a), column.value(b), this.direction));
    for (const header of this.headers) header.ariaSort = null;
    this.headers[this.columns.indexOf(column)].ariaSort =
      this.direction > 0 ? "ascending" : "descending";
    this.filter();
  }

  /** Keeps the rows that hold every word of the search. */
  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) this.texts ??= new Map(this.sorted.map((row) => [row, searchText(row)]));
    this.matches = this.sorted.filter((row) => words.every((w) => this.texts.get(row).includes(w)));
    this.turnTo(0);
  }

  turnTo(page) {
    const { pageSize } = this.options;
    const lastPage = Math.max(0, Math.ceil(this.matches.length / pageSize) - 1);
    this.page = Math.max(0, Math.min(page, lastPage));
    const start = this.page * pageSize;
    const rows = this.matches.slice(start, start + pageSize);
    const [from, to, all] = [start + 1, start + rows.length, this.matches.length].map((number) =>
      show(number, "count"),
    );
    this.body.replaceChildren();
    this.lines = new Map(rows.map((row) => [row, this.addRow(row)]));
    this.count.textContent = rows.length ? `${from}–${to} of ${all}` : "Nothing matches";
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    this.previous.ariaDisabled = this.page === 0;
    this.next.ariaDisabled = this.page === lastPage;
  }

  addRow(row) {
    const cells = this.columns.map((column) => {
      const value = column.value(row);
      const content = column.cell ? column.cell(row) : show(value, column.unit);
      const faint = !column.cell && !value && isQuantity(column.unit) ? ".muted" : "";
      return el(`td.${DataTable.cellClass(column)}${faint}`, content);
    });
    const line = this.body.appendChild(el("tr", cells));
    if (this.options.detail) this.makeExpandable(line, row);
    return line;
  }

  makeExpandable(line, row) {
    const button = el("button.expand", { ariaLabel: "Details" });
    const cell = el("td", { colSpan: this.columns.length + 1 });
    const below = el("tr.detail", cell);
    const update = () => {
      const open = this.opened.has(row);
      button.ariaExpanded = open;
      if (open && !cell.firstChild) cell.append(el("div", this.options.detail(row)));
      if (open) line.after(below);
      else below.remove();
    };
    line.className = "expandable";
    line.prepend(el("td.toggle", button));
    line.onclick = ({ target }) => {
      const selecting = target !== button && !getSelection().isCollapsed;
      if (selecting || target.closest("a, button.link")) return;
      if (!this.opened.delete(row)) this.opened.add(row);
      update();
    };
    update();
  }

  /** Opens the row's detail, and turns to its page. */
  open(row) {
    this.opened.add(row);
    this.search.value = "";
    this.filter();
    this.turnTo(Math.floor(this.matches.indexOf(row) / this.options.pageSize));
  }

  /** Also brings it into view, with the keyboard's focus. */
  reveal(row) {
    this.open(row);
    this.lines.get(row).scrollIntoView();
    this.lines.get(row).querySelector("button").focus({ preventScroll: true });
  }
}

/** Puts a table at the end of `parent`. */
export function addTable(parent, table, options) {
  const widget = new DataTable(table, options);
  parent.append(widget.element);
  return widget;
}
