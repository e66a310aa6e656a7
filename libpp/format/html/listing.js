// The hot lines of a function, among their neighbours and above what they call.

import { baseName, element } from "./dom.js";
import { formatAmount, formatCount, formatShare } from "./numbers.js";

const callsOfALine = 3;

export class Listing {
  #profile;
  #callButton;

  /** `profile` has `files`, `lines`, `contextLines` and `hasStacks`. callButton(frame) leads to a function. */
  constructor(profile, callButton) {
    this.#profile = profile;
    this.#callButton = callButton;
  }

  /** The elements for the lines of costFunction(): a name and a table for each file. */
  render(view, hotLines) {
    const { lines, files } = this.#profile;
    const byFile = new Map();
    for (const hot of hotLines) {
      if (!byFile.has(lines.file[hot.line])) byFile.set(lines.file[hot.line], new Map());
      byFile.get(lines.file[hot.line]).set(lines.number[hot.line], hot);
    }
    return [...byFile].flatMap(([file, byNumber]) => this.#file(view, files[file], byNumber, hotLines[0].total));
  }

  #file(view, { path, doubt, text }, byNumber, hottest) {
    const { contextLines, hasStacks } = this.#profile;
    const numbers = new Set(byNumber.keys());
    for (const hot of byNumber.keys())
      for (let number = hot - contextLines; number <= hot + contextLines; number++) if (number in text) numbers.add(number);

    const rows = [...numbers].sort((a, b) => a - b).flatMap((number, at) => {
      const hot = byNumber.get(number);
      const row = element("tr", { className: at > 0 && !numbers.has(number - 1) ? "after-gap" : "" },
        hasStacks ? this.#share(view, hot?.total) : null,
        this.#share(view, hot?.self),
        element("td", { className: "number" }, String(number)),
        element("td", {}, text[number] ?? ""));
      row.style.setProperty("--heat", hot ? 0.08 + (0.3 * hot.total) / hottest : 0);
      return [row, ...this.#calls(view, hot?.callees ?? [], /^\s*/.exec(text[number] ?? "")[0])];
    });
    const titles = ["Inclusive", "Self", "", ""].map((title) => element("th", { scope: "col" }, title));
    const head = hasStacks ? element("thead", {}, element("tr", {}, ...titles)) : null;
    let remark = Object.keys(text).length === 0 ? " (its text is not in this page)" : "";
    if (doubt) remark = ` ${doubt}`;
    return [
      element("p", { className: "file", title: path }, baseName(path) + remark),
      element("div", { className: "listing" }, element("table", {}, head, element("tbody", {}, ...rows))),
    ];
  }

  #share({ sum, unit }, weight) {
    return weight
      ? element("td", { className: "share", title: formatAmount(weight, unit) }, formatShare(weight, sum))
      : element("td");
  }

  #calls(view, callees, indent) {
    const row = (weight, content) => element("tr", { className: "called" },
      this.#share(view, weight), element("td", { colSpan: 2 }), element("td", {}, `${indent}↳ `, content));
    const rows = callees.slice(0, callsOfALine).map(([frame, weight]) => row(weight, this.#callButton(frame)));
    if (callees.length > rows.length) rows.push(row(0, `and ${formatCount(callees.length - rows.length)} more`));
    return rows;
  }
}
