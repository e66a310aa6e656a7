// A sortable table whose rows can be chosen. Rows are numbers; its owner says what their cells hold.

import { element } from "./dom.js";
import { bindKeys } from "./keys.js";
import { greatest } from "./lists.js";
import { formatCount } from "./numbers.js";

// There may be a hundred thousand rows, and a drag makes them anew at each step. So at first there is little more
// than a screenful, and others are added as the reader comes near them.
const firstPage = 32;
const nextPage = 200;

/** "12", or "3 of 12" */
export function rowCount(shown, all) {
  return (shown < all ? `${formatCount(shown)} of ` : "") + formatCount(all);
}

export class SortableTable {
  #box;
  #owner;
  #shown = { rows: null };
  #listed = []; // the rows that have a line
  #head = element("tr");
  #body = element("tbody");
  #more = element("button", { className: "more", onclick: () => this.#addPage(nextPage)[0].focus() });
  #empty = element("p", { className: "empty" }, "No symbol matches.");

  /**
   * `owner` has onSort(order), onChoose(row, series), `columns`, and perhaps tie(row), by which equal numbers go.
   * A column is {key, title, isText, value(row), cell(row)}: it sorts by `value`, and `cell` gives a string or an
   * element. An order is a column's key, for largest first or A to Z, or "-" and the key for the reverse. A
   * series is as for ViewState.go().
   */
  constructor(box, owner) {
    this.#box = box;
    this.#owner = owner;
    box.append(element("table", {}, element("thead", {}, this.#head), this.#body), this.#more, this.#empty);
    this.#head.append(...owner.columns.map(({ key, title }) => {
      const onclick = () => owner.onSort(this.#shown.order === key ? `-${key}` : key);
      return element("th", { className: key, scope: "col" }, element("button", { onclick }, title));
    }));
    box.addEventListener("scroll", () => {
      if (!this.#more.hidden && box.scrollTop > 0 && box.scrollTop + 2 * box.clientHeight > box.scrollHeight)
        this.#addPage(nextPage);
    });
    bindKeys(this.#body, {
      ArrowUp: ({ target }) => this.#choose(target.previousSibling, "rows"),
      ArrowDown: ({ target }) => this.#choose(target.nextSibling, "rows"),
      Enter: ({ target }) => this.#choose(target),
    });
  }

  /** The table is rebuilt only if `rows` is another array than before, or `order` differs. */
  show({ rows, order, chosen }) {
    const before = this.#shown;
    this.#shown = { rows, order, chosen };
    if (rows !== before.rows || order !== before.order) {
      this.#box.scrollTop = 0;
      this.#listed = [];
      this.#body.replaceChildren();
      this.#addPage(firstPage);
      this.#empty.hidden = rows.length > 0;
    }
    this.#markChosen();
  }

  /** Chooses the first row, and gives it the focus. */
  enter() {
    this.#choose(this.#body.firstChild);
  }

  /** Gives the focus to the chosen row, or the first. Returns false if there is none. */
  focus() {
    const line = this.#body.querySelector("[tabindex='0']");
    line?.focus();
    return Boolean(line);
  }

  #choose(line, series = "") {
    if (!line) return;
    line.focus();
    this.#owner.onChoose(this.#listed[line.sectionRowIndex], series);
  }

  #firstRows(count) {
    const { rows, order } = this.#shown;
    const { columns, tie } = this.#owner;
    const isReversed = order.startsWith("-");
    const column = columns.find(({ key }) => key === order.slice(isReversed ? 1 : 0)) ?? columns[0];
    const sign = Boolean(column.isText) === isReversed ? -1 : 1;
    columns.forEach((each, at) => {
      const direction = sign > 0 ? "ascending" : "descending";
      this.#head.cells[at].setAttribute("aria-sort", each === column ? direction : "none");
    });
    if (!column.isText) return greatest(rows, count, (row) => -sign * column.value(row), tie);
    return rows
      .map((row) => ({ row, value: column.value(row) }))
      .sort((a, b) => sign * ((a.value > b.value) - (a.value < b.value)))
      .slice(0, count)
      .map(({ row }) => row);
  }

  #addPage(size) {
    const first = this.#listed.length;
    this.#listed = this.#firstRows(first + size);
    const lines = this.#listed.slice(first).map((row) => {
      const cells = this.#owner.columns.map(({ key, cell }) => element("td", { className: key }, cell(row)));
      return element("tr", { tabIndex: -1, onclick: ({ currentTarget }) => this.#choose(currentTarget) }, ...cells);
    });
    this.#body.append(...lines);
    const left = this.#shown.rows.length - this.#listed.length;
    this.#more.hidden = left === 0;
    this.#more.textContent = `Show more (${formatCount(left)} left)`;
    this.#markChosen();
    return lines;
  }

  // One row is a tab stop; the arrow keys reach the others.
  #markChosen() {
    const chosen = this.#listed.indexOf(this.#shown.chosen);
    [...this.#body.rows].forEach((line, at) => {
      line.setAttribute("aria-current", at === chosen);
      line.tabIndex = at === Math.max(chosen, 0) ? 0 : -1;
    });
  }
}
