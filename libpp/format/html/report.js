// The page of one profile. html/profile_data.cpp writes its data, and report.html is its markup.

import { EventCosts, sumCosts } from "./costs.js";
import { baseName, byId, element, pageData, remembered, shareBar, showText } from "./dom.js";
import { GraphCard, graphDefaults, unzoomed } from "./graph_card.js";
import { InvertedTree } from "./inverted.js";
import { bindKeys, bindShortcuts } from "./keys.js";
import { numbersWhere } from "./lists.js";
import { nameLine } from "./names.js";
import { showNotices } from "./notices.js";
import { countOf, formatAmount, formatCount, formatShare, formatWeight } from "./numbers.js";
import { FrameSearch } from "./search.js";
import { Stacks } from "./stacks.js";
import { ViewState } from "./state.js";
import { inclusiveShare, kindDot, SymbolPane } from "./symbol.js";
import { rowCount, SortableTable } from "./table.js";
import { Timeline } from "./timeline.js";
import { matchedWeight } from "./tree.js";
import { unpacker } from "./unpack.js";

const data = pageData();
const { events, images } = data;
const unpack = unpacker(data.alphabet);
const unpackOptional = (text) => unpack(text).map((number) => number - 1);
const frames = { name: data.frames.name, kind: unpackOptional(data.frames.kind) };
for (const column of ["image", "isNamed", "isListed", "linesLeftOut"]) frames[column] = unpack(data.frames[column]);
const parts = { strip: unpackOptional(data.parts.strip), choice: unpackOptional(data.parts.choice) };
const stacks = new Stacks(data.stacks, frames.name.length, unpack);
const imageNames = images.map(baseName);
const search = new FrameSearch(frames.name, frames.name.map((_, frame) => imageNames[frames.image[frame]]), frames.isNamed);

const defaults = { event: "", class: -1, strip: -1, time: "", inverted: 0, ...graphDefaults, sort: "self", filter: "" };
const state = new ViewState(defaults, render, [byId("flame"), byId("symbols"), byId("symbol")]);
const timeline = data.timeline && new Timeline(state, data.timeline, unpack);
let view; // the figures of an event, in what is chosen of it
let tree;

const costsOf = remembered((event) =>
  new EventCosts(event, parts.strip.length, data.timeline ? data.timeline.bounds.length - 1 : 0, unpack));

const viewOf = remembered((event, choice, strip, from, to) => {
  const hasPart = parts.strip.map((own, part) => (strip < 0 || own === strip) && (choice < 0 || parts.choice[part] === choice));
  const sums = sumCosts(stacks, costsOf(event), hasPart, from === undefined ? null : { from, to });
  // Without the slack, 1.1% of 1000 would be a little more than 11.
  return { ...sums, event, choice, unit: event.unit, least: ((sums.sum * data.threshold) / 100) * (1 - 1e-12) };
});

const invertedOf = remembered(({ self, sum }) => new InvertedTree(stacks, self, sum));

const pathOf = remembered((event) =>
  event.isTime && event.name === "critical-path" ? costsOf(event).byGroup(parts.strip, data.timeline.strips.length) : null);

/** A session has calls of functions without samples. */
const symbolsOf = remembered(({ ofFrames, calls, hasCall, least }) => {
  const weights = ofFrames.total.slice();
  calls.weight.forEach((weight, at) => {
    if (hasCall(at)) for (const end of [calls.caller[at], calls.callee[at]]) weights[end] = Math.max(weights[end], weight);
  });
  const all = numbersWhere(weights.length, (frame) => frames.isListed[frame] && weights[frame] > 0);
  return { count: all.length, rows: least > 0 ? all.filter((frame) => weights[frame] >= least) : all };
});

const rowsMatching = remembered((rows, matches) => (matches ? rows.filter((frame) => matches[frame]) : rows));

const hottestOf = remembered((rows, { self }) =>
  rows.reduce((best, frame) => (self[frame] > self[best] ? frame : best), rows[0]));

function busiestPrograms({ down }) {
  const programs = down.children(0)
    .filter((node) => down.total[node] > 0 && frames.kind[down.frame[node]] < 0 && down.frame[node] !== stacks.gapFrame)
    .sort((a, b) => down.total[b] - down.total[a]);
  const names = programs.slice(0, 3).map((node) => frames.name[down.frame[node]]);
  return names.join(", ") + (programs.length > names.length ? " and others" : "");
}

const pageTitle = busiestPrograms(viewOf(events[0], -1, -1, undefined, undefined)) || data.input;

function nodeCosts(node) {
  const cost = (weight) => `${formatShare(weight, view.sum)} (${formatAmount(weight, view.unit)})`;
  const hasSelf = tree.self?.[node] > 0 && tree.self[node] < tree.total[node];
  return cost(tree.total[node]) + (hasSelf ? `, self ${cost(tree.self[node])}` : "");
}

// The hue tells the kind of code. Lightness varies with the name, so that neighbours stay apart.
function nodeColor(node, theme) {
  const kind = node === 0 ? -1 : frames.kind[tree.frame[node]];
  if (kind < 0) return theme("group");
  const name = frames.name[tree.frame[node]];
  let hash = name.length;
  for (let at = Math.max(0, name.length - 24); at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 9973;
  return `hsl(${theme(`kind-${kind}`)} ${Number(theme("frame-lightness")) + (hash % 9) - 4}%)`;
}

const graph = new GraphCard(state, {
  names: frames.name,
  search,
  color: nodeColor,
  figures: nodeCosts,
  details: (node) => [nodeCosts(node)],
  image: (frame) => images[frames.image[frame]],
  isSymbol: (frame) => frames.kind[frame] >= 0,
  matched: (matches) => {
    // Stacks with gaps have lost frames that a function's own figure may still count.
    const weight = view.ofFrames.total.reduce((most, total, frame) => (matches[frame] ? Math.max(most, total) : most),
      matchedWeight(view.down, matches));
    return weight > 0 ? `${view.inGaps > 0 ? "at least " : ""}${formatShare(weight, view.sum)} matched` : "";
  },
});

function symbolColumns() {
  const self = (frame) => view.ofFrames.self[frame];
  const total = (frame) => view.ofFrames.total[frame];
  const image = (frame) => frames.image[frame];
  const inclusive = {
    key: "inclusive", title: "Inclusive", value: total,
    cell: (frame) => shareBar(inclusiveShare(view, total(frame)), total(frame) / view.sum),
  };
  return [
    {
      key: "self", title: "Self", value: self,
      cell: (frame) => shareBar(formatShare(self(frame), view.sum), self(frame) / view.sum),
    },
    {
      key: "weight", title: "Amount", value: self,
      cell: (frame) =>
        element("span", { title: `${formatCount(self(frame))} ${view.unit}` }, formatWeight(self(frame), view.unit)),
    },
    ...(data.hasStacks ? [inclusive] : []),
    {
      key: "name", title: "Symbol", isText: true,
      value: (frame) => frames.name[frame].toLowerCase(),
      cell: (frame) => nameLine(frames.name[frame], kindDot(frames.kind[frame])),
    },
    {
      key: "image", title: "Image", isText: true,
      value: (frame) => imageNames[image(frame)].toLowerCase(),
      cell: (frame) => element("span", { title: images[image(frame)] }, imageNames[image(frame)]),
    },
  ];
}

const table = new SortableTable(byId("symbols"), {
  columns: symbolColumns(),
  tie: (frame) => view.ofFrames.total[frame],
  onSort: (sort) => state.go({ sort }, "sort"),
  onChoose: (frame, series) => graph.choose(frame, series),
});

const lines = { file: unpack(data.lines.file), number: unpack(data.lines.number, Uint32Array) };
const pane = new SymbolPane(byId("symbol"), { ...data, stacks, frames, lines }, (frame) => graph.choose(frame));

const renderEvent = remembered((event) => {
  byId("event").value = event.name;
  document.querySelector("th.weight button").textContent = event.isTime && event.unit !== "samples" ? "Time"
    : event.unit === "samples" ? "Samples" : "Period";
  if (data.classes.length < 2) return;
  const shares = costsOf(event).byGroup(parts.choice, data.classes.length)
    .map((buckets) => formatShare(buckets.reduce((sum, weight) => sum + weight), event.total));
  byId("class").replaceChildren(element("option", { value: -1 }, "all"),
    ...data.classes.map((label, value) => element("option", { value }, `${label} (${shares[value]})`)));
  byId("class").parentElement.hidden = false;
});

function summaryOf({ event, choice, sum }) {
  const chosen = [...(choice < 0 ? [] : [data.classes[choice]]), ...(timeline?.describe() ?? [])];
  const whole = formatAmount(event.total, event.unit);
  let amounts = [formatAmount(event.samples, "samples"), `weighed by period: ${whole}`];
  if (chosen.length > 0) amounts = [`${formatWeight(sum, event.unit)} of ${whole} (${formatShare(sum, event.total)})`];
  else if (event.isTime || event.unit === "samples") amounts = [whole];
  const onlyClass = data.classes.length === 1 && choice < 0 ? data.classes : [];
  const input = pageTitle === data.input ? "" : data.input;
  return [input, event.name, ...chosen, ...amounts, ...onlyClass].filter(Boolean).join(" · ");
}

function whatIsLeftOut({ ofFrames, inGaps, isLow, sum, least, calls }) {
  const isBelowLeast = (weight) => weight > 0 && weight < least;
  const { framesLeftOut } = data.stacks;
  return [
    least > 0 && (tree.total.some(isBelowLeast) || ofFrames.total.some(isBelowLeast)) &&
      `Frames, symbols and calls below ${data.threshold}% are left out; they still count in every figure.`,
    framesLeftOut > 0 && `To fit the page, “(lesser functions)” stands for the ${countOf(framesLeftOut, "lightest function")}.`,
    inGaps > 0 && `To fit the page, light stacks with ${formatShare(inGaps, sum)} of the cost have “(frames left out)”, ` +
      `so the graph and the inclusive costs of ${isLow ? "symbols, calls and " : ""}lines may be too low by up to that.`,
    calls.leftOut > 0 && !isLow && `The page has no room for the ${countOf(calls.leftOut, "lightest call")}.`,
  ].filter(Boolean).join(" ");
}

const renderCaptions = remembered(() => {
  byId("summary").textContent = summaryOf(view);
  const byKind = data.kinds.map(() => 0);
  view.ofFrames.self.forEach((self, frame) => {
    if (frames.kind[frame] >= 0) byKind[frames.kind[frame]] += self;
  });
  byId("legend").replaceChildren(...data.kinds.flatMap((name, kind) => byKind[kind] === 0 ? [] : [
    element("li", { title: "Self cost in this kind of code" },
      kindDot(kind), `${name} `, element("span", {}, formatShare(byKind[kind], view.sum)))]));
  showText("left-out", view.sum === 0 ? `There is no ${view.event.name} in what is chosen.` : whatIsLeftOut(view));
});

function render(values) {
  const event = events.find(({ name }) => name === values.event) ?? events[0];
  const choice = values.class < data.classes.length ? values.class : -1;
  const range = timeline?.range;
  view = viewOf(event, choice, timeline?.strip ?? -1, range?.from, range?.to);
  tree = values.inverted ? invertedOf(view) : view.down;
  renderEvent(event);
  byId("class").value = choice;
  timeline?.show(pathOf(event));

  graph.show(tree, `${event.name} ${values.inverted}`, view.least);
  byId("top-down").setAttribute("aria-pressed", !values.inverted);
  byId("inverted").setAttribute("aria-pressed", Boolean(values.inverted));
  renderCaptions(tree);

  const symbols = symbolsOf(view);
  const rows = rowsMatching(symbols.rows, search.inTable(values.filter));
  const chosen = frames.kind[values.symbol] >= 0 ? values.symbol : hottestOf(symbols.rows, view.ofFrames);
  if (byId("filter").value !== values.filter) byId("filter").value = values.filter;
  byId("symbol-count").textContent = rowCount(rows.length, symbols.count);
  table.show({ rows, order: values.sort, chosen });
  pane.show(view, chosen);
}

function invert(inverted) {
  if (inverted !== state.values.inverted) state.go({ inverted, ...unzoomed });
}

document.title = `${pageTitle} – opsift`;
byId("title").textContent = pageTitle;
byId("picture").textContent = data.hasStacks ? "Flame graph" : "Applications, images and symbols";
byId("timeline-keys").hidden = !timeline;
byId("event").append(...events.map(({ name }) => element("option", { value: name }, name)));
byId("event").parentElement.hidden = events.length < 2;
byId("event").addEventListener("change", () => state.go({ event: byId("event").value, ...unzoomed }));
byId("class").addEventListener("change", () => state.go({ class: Number(byId("class").value), strip: -1 }));
byId("filter").addEventListener("input", () => state.go({ filter: byId("filter").value }, "filter"));
byId("top-down").addEventListener("click", () => invert(0));
byId("inverted").addEventListener("click", () => invert(1));
bindKeys(byId("filter"), {
  Enter: () => table.enter(),
  ArrowDown: () => table.enter(),
  Escape: () => table.focus() || byId("filter").blur(),
});
bindShortcuts({ f: () => byId("filter").select(), i: () => invert(state.values.inverted ? 0 : 1) });
showNotices(data);
render(state.values);
