// A sortable table whose rows can be chosen. Rows are numbers; its owner says what their cells hold.

import { element } from "./dom.js";
import { formatCount } from "./numbers.js";

const pageSize = 100; // rows are added as the reader asks for them: there may be a hundred thousand

export class SortableTable {
  #box;
  #owner;
  #shown = { rows: null };
  #sorted = [];
  #head = element("tr");
  #body = element("tbody");
  #more = element("button", { className: "more", onclick: () => this.#addPage(true) });
  #empty = element("p", { className: "empty" }, "No symbol matches.");

  /**
   * `owner` has onSort(order), onChoose(row) and `columns`. A column is {key, title, isText, value(row),
   * cell(row)}: it sorts by `value`, and `cell` gives a string or an element. An order is a column's key,
   * for largest first or A to Z, or "-" and the key for the reverse.
   */
  constructor(box, owner) {
    this.#box = box;
    this.#owner = owner;
    box.append(element("table", {}, element("thead", {}, this.#head), this.#body), this.#more, this.#empty);
    this.#head.append(...owner.columns.map(({ key, title }) => {
      const onclick = () => owner.onSort(this.#shown.order === key ? `-${key}` : key);
      return element("th", { className: key, scope: "col" }, element("button", { onclick }, title));
    }));
    this.#body.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** The table is rebuilt only if `rows` is another array than before, or `order` differs. */
  show({ rows, order, chosen }) {
    const before = this.#shown;
    this.#shown = { rows, order, chosen };
    if (rows !== before.rows || order !== before.order) {
      this.#sort();
      this.#body.replaceChildren();
      this.#addPage(false);
      this.#box.scrollTop = 0;
      this.#empty.hidden = rows.length > 0;
    }
    this.#markChosen();
  }

  #sort() {
    const { rows, order } = this.#shown;
    const { columns } = this.#owner;
    const isReversed = order.startsWith("-");
    const column = columns.find(({ key }) => key === order.slice(isReversed ? 1 : 0)) ?? columns[0];
    const sign = Boolean(column.isText) === isReversed ? -1 : 1;
    this.#sorted = rows
      .map((row) => ({ row, value: column.value(row) }))
      .sort((a, b) => sign * ((a.value > b.value) - (a.value < b.value)))
      .map(({ row }) => row);
    columns.forEach((each, at) => {
      const direction = sign > 0 ? "ascending" : "descending";
      this.#head.cells[at].setAttribute("aria-sort", each === column ? direction : "none");
    });
  }

  #addPage(takesFocus) {
    const first = this.#body.rows.length;
    const lines = this.#sorted.slice(first, first + pageSize).map((row) => {
      const cells = this.#owner.columns.map(({ key, cell }) => element("td", { className: key }, cell(row)));
      return element("tr", { tabIndex: -1, onclick: () => this.#owner.onChoose(row) }, ...cells);
    });
    this.#body.append(...lines);
    const left = this.#sorted.length - first - lines.length;
    this.#more.hidden = left === 0;
    this.#more.textContent = `Show more (${formatCount(left)} left)`;
    this.#markChosen();
    if (takesFocus) lines[0].focus();
  }

  // One row is a tab stop; the arrow keys reach the others.
  #markChosen() {
    const lines = [...this.#body.rows];
    const chosen = lines.findIndex((_, at) => this.#sorted[at] === this.#shown.chosen);
    lines.forEach((line, at) => {
      line.setAttribute("aria-current", at === chosen);
      line.tabIndex = at === Math.max(chosen, 0) ? 0 : -1;
    });
  }

  #onKey(event) {
    const line = event.target;
    const next = { ArrowUp: line.previousSibling, ArrowDown: line.nextSibling, Enter: line }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  }
}
