// The pane of the chosen symbol: its costs, callers, callees and hot source lines.

import { baseName, element, shareBar } from "./dom.js";
import { nameLine } from "./names.js";
import { formatAmount, formatCount, formatShare } from "./numbers.js";

const openCalls = 8; // further callers and callees are folded away

function entriesWhere(column, value) {
  const found = [];
  for (let at = column.indexOf(value); at >= 0; at = column.indexOf(value, at + 1)) found.push(at);
  return found;
}

export function kindDot(kind) {
  return element("span", { className: `dot kind-${kind}` });
}

export class SymbolPane {
  #box;
  #data;
  #onChoose;
  #view = null;
  #frame = null;

  constructor(box, data, onChoose) {
    this.#box = box;
    this.#data = data;
    this.#onChoose = onChoose;
  }

  /** `row` is in the view's symbols. */
  show(view, row) {
    const frame = view.symbols.frame[row];
    if (view === this.#view && frame === this.#frame) return;
    this.#view = view;
    this.#frame = frame;
    if (frame === undefined) {
      this.#box.replaceChildren(element("p", { className: "empty" }, "No symbol is large enough to be shown."));
      return;
    }
    const { frames, images, hasStacks } = this.#data;
    const hadFocus = this.#box.contains(document.activeElement);
    const hasCalls = hasStacks || view.calls.weight.length > 0;
    this.#box.replaceChildren(
      element("h2", { className: "name" }, frames.name[frame]),
      element("p", { className: "image" }, kindDot(frames.kind[frame]), images[frames.image[frame]]),
      element("div", { className: "costs" },
        this.#cost("Self", view.symbols.self[row]),
        hasStacks ? this.#cost("Inclusive", view.symbols.total[row]) : null),
      ...(hasCalls ? [this.#calls("Callers", "callee", "caller"), this.#calls("Callees", "caller", "callee")] : []),
      this.#source(view.symbols.self[row]));
    this.#box.scrollTop = 0;
    if (hadFocus) this.#box.focus();
  }

  #cost(title, weight) {
    return element("div", {},
      element("h3", {}, title),
      element("strong", {}, formatShare(weight, this.#view.total)),
      element("span", {}, formatAmount(weight, this.#view.unit)));
  }

  #calls(title, thisEnd, otherEnd) {
    const { calls, total, unit, leftOutBelow } = this.#view;
    const { frames } = this.#data;
    const found = entriesWhere(calls[thisEnd], this.#frame);
    const item = (at) => {
      const frame = calls[otherEnd][at];
      const name = frames.name[frame];
      const properties = {
        className: "call",
        title: formatAmount(calls.weight[at], unit),
        onclick: () => this.#onChoose(frame),
      };
      return element("button", properties,
        shareBar(formatShare(calls.weight[at], total), calls.weight[at] / calls.weight[found[0]]),
        element("span", { className: "name" }, nameLine(name, kindDot(frames.kind[frame]))));
    };
    const section = element("section", { className: title.toLowerCase() },
      element("h3", {}, title), ...found.slice(0, openCalls).map(item));
    if (found.length === 0)
      section.append(element("p", { className: "none" }, leftOutBelow ? "None large enough to be shown." : "None."));
    if (found.length > openCalls) {
      const rest = element("details", {}, element("summary", {}, `${formatCount(found.length - openCalls)} more`));
      rest.addEventListener("toggle", () => rest.append(...found.slice(openCalls).map(item)), { once: true });
      section.append(rest);
    }
    return section;
  }

  #source(self) {
    const { lines } = this.#view;
    const section = element("section", { className: "source" }, element("h3", {}, "Hot source lines"));
    const found = entriesWhere(lines.frame, this.#frame);
    const byFile = new Map();
    for (const at of found) {
      if (!byFile.has(lines.file[at])) byFile.set(lines.file[at], new Map());
      byFile.get(lines.file[at]).set(lines.line[at], lines.weight[at]);
    }
    for (const [file, weights] of byFile)
      section.append(...this.#listing(this.#data.files[file], weights, lines.weight[found[0]]));
    if (found.length === 0) section.append(element("p", { className: "none" }, this.#whyNoLines(self)));
    return section;
  }

  #whyNoLines(self) {
    if (self === 0) return "No sample fell in this symbol's own code.";
    if (this.#view.hasAllLines) return "No line is known: there is no debug information for this code.";
    return "No line is known, or none is hot enough to be shown.";
  }

  #listing({ path, doubt, text }, weights, hottest) {
    const numbers = new Set(weights.keys());
    const reach = this.#data.contextLines;
    for (const hot of weights.keys())
      for (let number = hot - reach; number <= hot + reach; number++) if (number in text) numbers.add(number);

    const rows = [...numbers].sort((a, b) => a - b).map((number, at) => {
      const weight = weights.get(number);
      const className = at > 0 && !numbers.has(number - 1) ? "after-gap" : "";
      const row = element("tr", { className, title: weight ? formatAmount(weight, this.#view.unit) : "" },
        element("td", { className: "share" }, weight ? formatShare(weight, this.#view.total) : ""),
        element("td", { className: "number" }, String(number)),
        element("td", {}, text[number] ?? ""));
      row.style.setProperty("--heat", weight ? 0.08 + (0.3 * weight) / hottest : 0);
      return row;
    });
    let remark = Object.keys(text).length === 0 ? " (its text is not in this page)" : "";
    if (doubt) remark = ` ${doubt}`;
    return [
      element("p", { className: "file", title: path }, baseName(path) + remark),
      element("div", { className: "listing" }, element("table", {}, element("tbody", {}, ...rows))),
    ];
  }
}
