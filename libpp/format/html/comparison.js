// The page of a comparison. html/comparison_page.cpp writes its data, and comparison.html is its markup.

import { byId, element, findMatches, pageData, remembered, showFacts } from "./dom.js";
import { formatCount, formatWeight } from "./numbers.js";
import { FlameGraph } from "./flame.js";
import { ViewState } from "./state.js";
import { SortableTable } from "./table.js";

const data = pageData();
const { frames, views } = data;
const widthChoices = ["both", "baseline", "candidate"];
const verdicts = ["same", "gone", "faster", "new", "slower"]; // as they sort
const totalRow = 0;
const state = new ViewState({ view: 0, widths: "both", zoom: 0, search: "", symbol: -1, sort: "change" }, render);
let view; // an event

const amount = (weight) => (weight === 0 ? "0" : formatWeight(weight, view.unit));
const signed = (change) => (change === 0 ? "" : change > 0 ? "+" : "−") + amount(Math.abs(change));
const percent = (change, base) => (base > 0 ? `${change < 0 ? "−" : "+"}${Math.abs((100 * change) / base).toFixed(1)}%` : "");
const interval = (row) => `${signed(view.rows.low[row])} to ${signed(view.rows.high[row])}`;

function fromTo(before, after) {
  const change = after - before;
  return `${amount(before)} → ${amount(after)} (${[signed(change), percent(change, before)].filter(Boolean).join(", ")})`;
}

/** "slower", "faster" or "same". */
function direction(row) {
  return view.rows.low[row] > 0 ? "slower" : view.rows.high[row] < 0 ? "faster" : "same";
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

const treeOf = remembered((shown, widths) => ({
  ...shown.tree,
  total: shown.tree.total.map((_, node) => {
    const [before, after] = means(shown, node, true);
    return { baseline: before, candidate: after }[widths] ?? before + after;
  }),
}));

// Code without a name is called after its image, so that libraries stay apart.
const frameNames = frames.name.map((name, frame) =>
  frames.isNamed[frame] || frames.image[frame] === "[unknown]" ? name : `[${frames.image[frame].replace(/^\[(.*)\]$/, "$1")}]`);

const nodeName = (node) => (node === 0 ? "all" : frameNames[view.tree.frame[node]]);

// Only a function that changed by more than the noise gets a colour, and only on the paths that changed
// with it. The colour is the deeper, the larger the part of the frame that the change is.
function nodeColor(node, style) {
  const row = rowOf(node);
  const [before, after] = means(view, node, data.isInclusive || node === 0);
  const found = row === undefined ? "same" : direction(row);
  if (found === "same" || Math.sign(after - before) !== Math.sign(view.rows.change[row]))
    return style.getPropertyValue("--group");
  const part = Math.abs(after - before) / Math.max(...means(view, node, true));
  const shade = [`--${found}`, "--dot-lightness"].map((name) => style.getPropertyValue(name)).join(" ");
  return `hsl(${shade} / ${0.3 + 0.5 * Math.sqrt(part)})`;
}

function describeNode(node) {
  const row = rowOf(node);
  const self = means(view, node, false);
  const kind = node === 0 ? "Total" : `The function's ${data.isInclusive ? "inclusive" : "self"} cost, on all paths`;
  return [
    element("div", { className: "name" }, nodeName(node)),
    element("div", {}, `With callees: ${fromTo(...means(view, node, true))}`),
    element("div", {}, self.some(Boolean) ? `Self: ${fromTo(...self)}` : ""),
    element("div", {}, row === undefined ? "" : `${kind}: ${view.rows.verdict[row]}, ${interval(row)}`),
    element("div", { className: "image" }, node === 0 ? "" : frames.image[view.tree.frame[node]]),
  ];
}

const flame = new FlameGraph(byId("flame"), {
  name: nodeName,
  color: nodeColor,
  describe: describeNode,
  onCursor: (node) => byId("cursor").replaceChildren(
    element("span", { className: "name" }, nodeName(node)), " ", element("span", {}, fromTo(...means(view, node, true)))),
  onZoom: (zoom) => state.go({ zoom, symbol: view.tree.frame[zoom] }),
});

function textColumn(key, title, texts) {
  const text = (row) => texts[view.rows.frame[row]];
  const cell = (row) => element("span", { title: text(row) }, text(row));
  return { key, title, isText: true, value: (row) => text(row).toLowerCase(), cell };
}

function meanColumn(key, title) {
  return { key, title, value: (row) => view.rows[key][row], cell: (row) => amount(view.rows[key][row]) };
}

const table = new SortableTable(byId("symbols"), {
  columns: [
    {
      key: "verdict", title: "Verdict",
      value: (row) => verdicts.indexOf(view.rows.verdict[row]) + Number(view.rows.failsGate[row]) * verdicts.length,
      cell: (row) => element("span", {}, element("span", { className: `dot ${direction(row)}` }),
        view.rows.failsGate[row] ? element("strong", {}, `${view.rows.verdict[row]} (fails)`) : view.rows.verdict[row]),
    },
    textColumn("name", "Symbol", frames.name),
    textColumn("image", "Image", frames.image),
    meanColumn("baseline", "Baseline"),
    meanColumn("candidate", "Candidate"),
    {
      key: "change", title: "Change", value: (row) => Math.abs(view.rows.change[row]),
      cell: (row) => signed(view.rows.change[row]),
    },
    {
      key: "percent", title: "%",
      value: (row) => view.rows.change[row] / view.rows.baseline[row] || 0,
      cell: (row) => percent(view.rows.change[row], view.rows.baseline[row]),
    },
    { key: "interval", title: "95% interval", value: (row) => view.rows.low[row], cell: interval },
  ],
  onSort: (sort) => state.adjust({ sort }),
  onChoose: (row) => state.adjust({ symbol: view.rows.frame[row] }),
});

const framesMatching = remembered((query) => findMatches(frameNames, query));
const rowsMatching = remembered(({ rows }, matches) =>
  [...rows.frame.keys()].filter((row) => !matches || matches[rows.frame[row]]));

function renderEvent() {
  const { baseline, candidate, verdict } = view.rows;
  const outcome = verdict[totalRow] === "same" ? "within the noise" : verdict[totalRow];
  document.title = `Total ${outcome} – opsift`;
  byId("title").textContent = `Total ${outcome}: ${fromTo(baseline[totalRow], candidate[totalRow])}`;
  byId("summary").textContent = [view.event, `95% interval ${interval(totalRow)}`, `symbols: ${view.verdicts}`].join(" · ");
  byId("event").value = views.indexOf(view);
  byId("coloring").textContent =
    `A frame has a colour if its function's ${data.isInclusive ? "inclusive" : "self"} cost changed by more than the noise.` +
    (view.nodesLeftOut
      ? ` The ${formatCount(view.nodesLeftOut)} lightest frames are left out; they still count in every figure.`
      : "");
}

function render(values) {
  const before = view;
  view = views[values.view] ?? views[0];
  if (view !== before) renderEvent();
  if (byId("search").value !== values.search) byId("search").value = values.search;
  const widths = widthChoices.includes(values.widths) ? values.widths : "both";
  for (const id of widthChoices) byId(id).setAttribute("aria-pressed", id === widths);

  const tree = treeOf(view, widths);
  const zoom = tree.total[values.zoom] > 0 ? values.zoom : 0;
  const matches = framesMatching(values.search);
  flame.show({ tree, zoom, matches, marked: values.symbol });
  byId("reset").disabled = zoom === 0;

  const rows = rowsMatching(view, matches);
  table.show({ rows, order: values.sort, chosen: rowsOfFrames(view).get(values.symbol) });
  byId("symbol-count").textContent =
    (rows.length < view.rowCount ? `${formatCount(rows.length)} of ` : "") + formatCount(view.rowCount);
}

for (const id of ["gate", "caveats"]) Object.assign(byId(id), { textContent: data[id], hidden: !data[id] });
byId("gate").classList.add(data.failsGate ? "slower" : "faster");
byId("event").append(...views.map(({ event }, value) => element("option", { value }, event)));
byId("event").parentElement.hidden = views.length < 2;
byId("event").addEventListener("change", () => state.go({ view: Number(byId("event").value), zoom: 0 }));
for (const widths of widthChoices) byId(widths).addEventListener("click", () => state.go({ widths }));
byId("search").addEventListener("input", () => state.adjust({ search: byId("search").value }));
byId("reset").addEventListener("click", () => state.go({ zoom: 0 }));
showFacts(data);
render(state.values);
