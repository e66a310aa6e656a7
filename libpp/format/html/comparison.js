// The page of a comparison. html/comparison_page.cpp writes its data, and comparison.html is its markup.

import { byId, dot, element, pageData, remembered, showText } from "./dom.js";
import { GraphCard, graphDefaults, unzoomed } from "./graph_card.js";
import { bindKeys, bindShortcuts } from "./keys.js";
import { numbersWhere } from "./lists.js";
import { nameLine } from "./names.js";
import { showNotices } from "./notices.js";
import { formatCount, formatWeight } from "./numbers.js";
import { FrameSearch } from "./search.js";
import { ViewState } from "./state.js";
import { rowCount, SortableTable } from "./table.js";
import { CallTree, matchedWeight } from "./tree.js";

const data = pageData();
const { frames, views } = data;
const widthChoices = ["both", "baseline", "candidate"];
const verdicts = ["same", "gone", "faster", "new", "slower"]; // as they sort; all but the first are colours of the style
const totalRow = 0;
const defaults = { event: "", widths: "both", ...graphDefaults, sort: "change" };
const state = new ViewState(defaults, render, [byId("flame"), byId("symbols")]);
let view; // an event

const amount = (weight) => formatWeight(weight, view.unit);
const signed = (change) => (change === 0 ? "" : change > 0 ? "+" : "−") + amount(Math.abs(change));
const interval = (row) => `${signed(view.rows.low[row])} to ${signed(view.rows.high[row])}`;

function percent(change, base) {
  if (base <= 0) return "";
  const size = Math.abs((100 * change) / base);
  return `${change < 0 ? "−" : "+"}${size < 1000 ? size.toFixed(1) : formatWeight(size)}%`;
}

function fromTo(before, after) {
  const change = after - before;
  return `${amount(before)} → ${amount(after)} (${[signed(change), percent(change, before)].filter(Boolean).join(", ")})`;
}

const rowsOfFrames = remembered(({ rows }) => new Map(rows.frame.map((frame, row) => [frame, row])));

/** Undefined for a frame that has no row: a program, or a caller without samples of its own. */
function rowOf(node) {
  return node === 0 ? totalRow : rowsOfFrames(view).get(view.tree.frame[node]);
}

/** A node's mean cost in a run of the baseline, and in one of the candidate. */
function means({ tree }, node, isInclusive) {
  return isInclusive
    ? [tree.baselineTotal[node] / data.baselineRuns, tree.total[node] / data.candidateRuns]
    : [tree.baselineSelf[node] / data.baselineRuns, tree.self[node] / data.candidateRuns];
}

// Frames keep their order, whichever side the widths show.
const treeOf = remembered((shown, widths) => {
  const sides = shown.tree.parent.map((_, node) => means(shown, node, true));
  const both = sides.map(([before, after]) => before + after);
  const total = widths === "both" ? both : sides.map(([before, after]) => (widths === "baseline" ? before : after));
  return Object.assign(new CallTree(shown.tree.parent, shown.tree.frame, total), { rank: both });
});

// Code without a name is called after its image, so that libraries stay apart.
const frameNames = frames.name.map((name, frame) =>
  frames.isNamed[frame] || frames.image[frame] === "[unknown]" ? name : `[${frames.image[frame].replace(/^\[(.*)\]$/, "$1")}]`);
const search = new FrameSearch(frameNames, frames.image, frames.isNamed);

// Only a function that changed by more than the noise gets a colour, and only on the paths that changed
// with it. The colour is the deeper, the larger the part of the frame that the change is.
function nodeColor(node, theme) {
  const row = rowOf(node);
  const [before, after] = means(view, node, data.isInclusive || node === 0);
  const verdict = row === undefined ? "same" : view.rows.verdict[row];
  if (verdict === "same" || Math.sign(after - before) !== Math.sign(view.rows.change[row])) return theme("group");
  const part = Math.abs(after - before) / Math.max(...means(view, node, true));
  return `hsl(${theme(verdict)} ${theme("dot-lightness")} / ${Number(theme("change-opacity")) * (0.4 + 0.6 * Math.sqrt(part))})`;
}

function nodeDetails(node) {
  const row = rowOf(node);
  const self = means(view, node, false);
  const kind = node === 0 ? "Total" : `The function's ${data.isInclusive ? "inclusive" : "self"} cost, on all paths`;
  return [
    `With callees: ${fromTo(...means(view, node, true))}`,
    self.some(Boolean) ? `Self: ${fromTo(...self)}` : "",
    row === undefined ? "" : `${kind}: ${view.rows.verdict[row]}, ${interval(row)}`,
  ];
}

function matchedText(matches) {
  const before = matchedWeight({ ...view.tree, total: view.tree.baselineTotal }, matches) / data.baselineRuns;
  const after = matchedWeight(view.tree, matches) / data.candidateRuns;
  if (before + after > 0) return `${view.nodesLeftOut ? "at least " : ""}${amount(before)} → ${amount(after)} matched`;
  return view.rows.frame.some((frame) => matches[frame]) ? "only in the table" : "";
}

const graph = new GraphCard(state, {
  names: frameNames,
  search,
  color: nodeColor,
  figures: (node) => fromTo(...means(view, node, true)),
  details: nodeDetails,
  image: (frame) => frames.image[frame],
  isSymbol: (frame) => frames.image[frame] !== "",
  matched: matchedText,
});

function textColumn(key, title, texts, cellOf) {
  const text = (row) => texts[view.rows.frame[row]];
  return { key, title, isText: true, value: (row) => text(row).toLowerCase(), cell: (row) => cellOf(text(row)) };
}

function meanColumn(key, title) {
  return { key, title, value: (row) => view.rows[key][row], cell: (row) => amount(view.rows[key][row]) };
}

const table = new SortableTable(byId("symbols"), {
  columns: [
    {
      key: "verdict", title: "Verdict",
      value: (row) => verdicts.indexOf(view.rows.verdict[row]) + Number(view.rows.failsGate[row]) * verdicts.length,
      cell: (row) => element("span", {}, dot(view.rows.verdict[row]),
        view.rows.failsGate[row] ? element("strong", {}, `${view.rows.verdict[row]} (fails)`) : view.rows.verdict[row]),
    },
    textColumn("name", "Symbol", frames.name, nameLine),
    textColumn("image", "Image", frames.image, (title) => element("span", { title }, title)),
    meanColumn("baseline", "Baseline"),
    meanColumn("candidate", "Candidate"),
    {
      key: "change", title: "Change", value: (row) => Math.abs(view.rows.change[row]),
      cell: (row) => signed(view.rows.change[row]),
    },
    {
      key: "percent", title: "%",
      value: (row) => Math.min(view.rows.change[row] / view.rows.baseline[row] || 0, Number.MAX_VALUE),
      cell: (row) => percent(view.rows.change[row], view.rows.baseline[row]),
    },
    { key: "interval", title: "95% interval", value: (row) => view.rows.low[row], cell: interval },
  ],
  onSort: (sort) => state.go({ sort }, "sort"),
  onChoose: (row, series) => graph.choose(view.rows.frame[row], series),
});

// The rows after the listed ones only colour the graph.
const rowsMatching = remembered(({ rows, listedRows }, matches) =>
  numbersWhere(listedRows, (row) => !matches || matches[rows.frame[row]]));

const renderEvent = remembered(({ event, rows, nodesLeftOut }) => {
  const outcome = rows.verdict[totalRow] === "same" ? "within the noise" : rows.verdict[totalRow];
  document.title = `Total ${outcome} – opsift`;
  byId("title").textContent = `Total ${outcome}: ${fromTo(rows.baseline[totalRow], rows.candidate[totalRow])}`;
  byId("summary").textContent = [event, `95% interval ${interval(totalRow)}`, `symbols: ${view.verdicts}`].join(" · ");
  byId("event").value = event;
  byId("coloring").textContent =
    `A frame has a colour if its function's ${data.isInclusive ? "inclusive" : "self"} cost changed by more than the noise.` +
    (nodesLeftOut ? ` The ${formatCount(nodesLeftOut)} lightest frames are left out; they still count in every figure.` : "");
});

function render(values) {
  view = views.find(({ event }) => event === values.event) ?? views[0];
  renderEvent(view);
  const widths = widthChoices.includes(values.widths) ? values.widths : "both";
  for (const id of widthChoices) byId(id).setAttribute("aria-pressed", id === widths);
  graph.show(treeOf(view, widths), view.event);

  const rows = rowsMatching(view, search.inTable(values.search));
  table.show({ rows, order: values.sort, chosen: rowsOfFrames(view).get(values.symbol) });
  byId("symbol-count").textContent = rowCount(rows.length, view.rowCount);
}

for (const id of ["gate", "caveats"]) showText(id, data[id]);
byId("gate").classList.add(data.failsGate ? "slower" : "faster");
byId("event").append(...views.map(({ event }) => element("option", { value: event }, event)));
byId("event").parentElement.hidden = views.length < 2;
byId("event").addEventListener("change", () => state.go({ event: byId("event").value, ...unzoomed }));
for (const widths of widthChoices) byId(widths).addEventListener("click", () => state.go({ widths }));
bindKeys(byId("search"), { ArrowDown: () => table.enter() });
bindShortcuts({ f: () => byId("search").select() });
showNotices(data);
render(state.values);
