// The page of one profile. html/profile_page.cpp writes its data, and report.html is its markup.

import { baseName, byId, element, findMatches, pageData, remembered, shareBar, showFacts } from "./dom.js";
import { nameLine } from "./names.js";
import { formatAmount, formatCount, formatShare, formatWeight } from "./numbers.js";
import { FlameGraph, matchedWeight } from "./flame.js";
import { ViewState } from "./state.js";
import { kindDot, SymbolPane } from "./symbol.js";
import { SortableTable } from "./table.js";

const data = pageData();
const { frames, images, views } = data;
const imageNames = images.map(baseName);
const defaults = { view: 0, inverted: 0, zoom: 0, search: "", symbol: -1, sort: "self", filter: "" };
const state = new ViewState(defaults, render);
const pageTitle = busiestPrograms(views[0].down) || data.input;
let view; // an event, in one class or in all of them
let tree;

const framesMatching = remembered((query) => findMatches(frames.name, query));

const rowsMatching = remembered(({ symbols }, query) => {
  const names = findMatches(symbols.frame.map((frame) => frames.name[frame]), query);
  const lower = query.toLowerCase();
  const inImage = imageNames.map((name) => name.toLowerCase().includes(lower));
  return [...symbols.frame.keys()].filter((row) => inImage[frames.image[symbols.frame[row]]] || names[row]);
});

const hottestRow = remembered(({ symbols }) =>
  symbols.self.reduce((best, self, row) => (self > symbols.self[best] ? row : best), 0));

function busiestPrograms({ parent, frame }) {
  const programs = frame.filter((each, node) => node > 0 && parent[node] === 0 && frames.kind[each] < 0);
  return programs.slice(0, 3).map((each) => frames.name[each]).join(", ") + (programs.length > 3 ? " and others" : "");
}

function nodeName(node) {
  return node === 0 ? "all" : frames.name[tree.frame[node]];
}

function nodeCosts(node) {
  const cost = (weight) => `${formatShare(weight, view.total)} (${formatAmount(weight, view.unit)})`;
  const hasSelf = tree.self?.[node] > 0 && tree.self[node] < tree.total[node];
  return cost(tree.total[node]) + (hasSelf ? `, self ${cost(tree.self[node])}` : "");
}

// The hue tells the kind of code. Lightness varies with the name, so that neighbours stay apart.
function nodeColor(node, style) {
  const kind = node === 0 ? undefined : frames.kind[tree.frame[node]];
  if (!(kind in data.kinds)) return style.getPropertyValue("--group");
  const name = nodeName(node);
  let hash = name.length;
  for (let at = Math.max(0, name.length - 24); at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 9973;
  const lightness = Number(style.getPropertyValue("--frame-lightness")) + (hash % 9) - 4;
  return `hsl(${style.getPropertyValue(`--kind-${kind}`)} ${lightness}%)`;
}

const flame = new FlameGraph(byId("flame"), {
  name: nodeName,
  color: nodeColor,
  describe: (node) => [
    element("div", { className: "name" }, nodeName(node)),
    element("div", {}, nodeCosts(node)),
    element("div", { className: "image" }, node === 0 ? "" : images[frames.image[tree.frame[node]]]),
  ],
  onCursor: (node) => byId("cursor").replaceChildren(
    element("span", { className: "name" }, nodeName(node)), " ", element("span", {}, nodeCosts(node))),
  onZoom: (zoom) => {
    const isSymbol = zoom !== 0 && view.symbols.frame.includes(tree.frame[zoom]);
    state.go(isSymbol ? { zoom, symbol: tree.frame[zoom] } : { zoom });
  },
});

function shareColumn(key, title, field) {
  const value = (row) => view.symbols[field][row];
  return { key, title, value, cell: (row) => shareBar(formatShare(value(row), view.total), value(row) / view.total) };
}

function symbolColumns() {
  const frame = (row) => view.symbols.frame[row];
  const name = (row) => frames.name[frame(row)];
  const image = (row) => frames.image[frame(row)];
  const self = (row) => view.symbols.self[row];
  return [
    shareColumn("self", "Self", "self"),
    { key: "weight", title: "Amount", value: self, cell: (row) => formatWeight(self(row), view.unit) },
    ...(data.hasStacks ? [shareColumn("inclusive", "Inclusive", "total")] : []),
    {
      key: "name", title: "Symbol", isText: true,
      value: (row) => name(row).toLowerCase(),
      cell: (row) => nameLine(name(row), kindDot(frames.kind[frame(row)])),
    },
    {
      key: "image", title: "Image", isText: true,
      value: (row) => imageNames[image(row)].toLowerCase(),
      cell: (row) => element("span", { title: images[image(row)] }, imageNames[image(row)]),
    },
  ];
}

const table = new SortableTable(byId("symbols"), {
  columns: symbolColumns(),
  onSort: (sort) => state.adjust({ sort }),
  onChoose: (row) => state.adjust({ symbol: view.symbols.frame[row] }),
});

const pane = new SymbolPane(byId("symbol"), data, (symbol) => state.go({ symbol }));

function fillChoice(id, choices, label, chosen) {
  byId(id).replaceChildren(...choices.map((each) =>
    element("option", { value: views.indexOf(each), selected: each === chosen }, label(each))));
  byId(id).parentElement.hidden = choices.length < 2;
}

function renderViewFacts() {
  const ofEvent = views.filter(({ event }) => event === view.event);
  const [whole] = ofEvent;
  fillChoice("event", views.filter(({ event }, at) => event !== views[at - 1]?.event), ({ event }) => event, whole);
  fillChoice("class", ofEvent, ({ label, total }) => `${label} (${formatShare(total, whole.total)})`, view);

  const summary = [...(pageTitle === data.input ? [] : [data.input]), view.event, formatAmount(view.samples, "samples")];
  if (view.unit !== "samples") summary.push(`weighed by period: ${formatAmount(view.total, view.unit)}`);
  if (ofEvent.length === 1 && view.label) summary.push(view.label);
  byId("summary").textContent = summary.join(" · ");
  document.querySelector("th.weight button").textContent = view.unit === "samples" ? "Samples" : "Period";

  byId("legend").replaceChildren(...data.kinds.flatMap((name, kind) => view.kinds[kind] === 0 ? [] : [
    element("li", { title: "Self cost in this kind of code" },
      kindDot(kind), `${name} `, element("span", {}, formatShare(view.kinds[kind], view.total)))]));
  byId("left-out").hidden = !view.leftOutBelow;
  byId("left-out").textContent =
    `Frames, symbols and calls below ${formatAmount(view.leftOutBelow, view.unit)} ` +
    `(${Number(((100 * view.leftOutBelow) / view.total).toPrecision(2))}%) are left out. They still count in every figure shown.`;
}

function renderFlame({ inverted, zoom, search }, marked) {
  tree = inverted ? view.up : view.down;
  const node = zoom < tree.parent.length ? zoom : 0;
  const matches = framesMatching(search);
  flame.show({ tree, zoom: node, matches, marked });
  byId("top-down").setAttribute("aria-pressed", !inverted);
  byId("inverted").setAttribute("aria-pressed", Boolean(inverted));
  byId("reset").disabled = node === 0;
  const matched = matches ? Math.max(matchedWeight(view.down, matches), matchedWeight(view.up, matches)) : 0;
  const found = `${view.leftOutBelow ? "at least " : ""}${formatShare(matched, view.total)} matched`;
  byId("matched").textContent = !matches ? "" : matched > 0 ? found : "no match";
}

function render(values) {
  const before = view;
  view = views[values.view] ?? views[0];
  if (view !== before) renderViewFacts();
  for (const id of ["search", "filter"]) if (byId(id).value !== values[id]) byId(id).value = values[id];
  renderFlame(values, values.symbol);

  const rows = rowsMatching(view, values.filter);
  const given = view.symbols.frame.indexOf(values.symbol);
  const chosen = given >= 0 ? given : hottestRow(view);
  table.show({ rows, order: values.sort, chosen });
  pane.show(view, chosen);
  const count = formatCount(view.symbolCount);
  byId("symbol-count").textContent = rows.length < view.symbolCount ? `${formatCount(rows.length)} of ${count}` : count;
}

function renderRecording() {
  document.title = `${pageTitle} – opsift`;
  byId("title").textContent = byId("title").title = pageTitle;
  byId("picture").textContent = data.hasStacks ? "Flame graph" : "Applications, images and symbols";
  showFacts(data);
}

function invert(inverted) {
  if (inverted !== state.values.inverted) state.go({ inverted, zoom: 0 });
}

function onShortcut(event) {
  if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = {
    "/": () => byId("search").select(),
    f: () => byId("filter").select(),
    g: () => byId("flame").focus(),
    i: () => invert(state.values.inverted ? 0 : 1),
    Escape: () => state.go({ zoom: 0 }),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

for (const id of ["event", "class"])
  byId(id).addEventListener("change", () => state.go({ view: Number(byId(id).value), zoom: 0 }));
for (const id of ["search", "filter"]) byId(id).addEventListener("input", () => state.adjust({ [id]: byId(id).value }));
byId("top-down").addEventListener("click", () => invert(0));
byId("inverted").addEventListener("click", () => invert(1));
byId("reset").addEventListener("click", () => state.go({ zoom: 0 }));
addEventListener("keydown", onShortcut);
renderRecording();
render(state.values);
