// The flame graph with its controls: zoom, search, and the steps from one match to the next.

import { byId, element, showText } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { bindKeys, bindShortcuts } from "./keys.js";
import { nameLine } from "./names.js";
import { matchingNodes, pathTo } from "./tree.js";

/** The settings of the page's state that are the card's. `symbol` is the chosen frame. */
export const graphDefaults = { zoom: 0, depth: 0, search: "", symbol: -1 };
export const unzoomed = { zoom: 0, depth: 0 };

// In pixels. A frame that is too thin to be seen gets a zoom in which it can be read.
const seenWidth = 6;
const readWidth = 60;

export class GraphCard {
  #state;
  #owner;
  #flame;
  #shown; // {tree, least, zoom}
  #steps = null; // {tree, sought, nodes, at}
  #isZoomAutomatic = false;

  /**
   * `owner` has `names`, by frame; `search`, a FrameSearch; and
   *   color(node, theme)  as for a FlameGraph
   *   figures(node)       its cost, on one line
   *   details(node)       the lines of its tooltip
   *   image(frame)
   *   isSymbol(frame)     whether a click on it chooses it
   *   matched(matches)    what those frames weigh, as text; "" if nothing
   */
  constructor(state, owner) {
    this.#state = state;
    this.#owner = owner;
    this.#flame = new FlameGraph(byId("flame"), {
      name: (node) => this.#nameOf(node),
      color: owner.color,
      describe: (node) => this.#describe(node),
      onCursor: (node) => byId("cursor").replaceChildren(
        element("span", { className: "name" }, nameLine(this.#nameOf(node))), " ", element("span", {}, owner.figures(node))),
      onZoom: (node) => this.#zoomTo(node),
    });
    byId("reset").addEventListener("click", () => this.#zoomTo(0));
    byId("previous").addEventListener("click", () => this.#step(-1));
    byId("next").addEventListener("click", () => this.#step(1));
    byId("search").addEventListener("input", () => this.#startSteps({ search: byId("search").value }, "search"));
    bindKeys(byId("search"), {
      Enter: ({ shiftKey }) => this.#step(shiftKey ? -1 : 1),
      Escape: () => byId("flame").focus(),
    });
    bindShortcuts({
      "/": () => byId("search").select(),
      g: () => byId("flame").focus(),
      n: () => this.#step(1),
      N: () => this.#step(-1),
      Escape: () => this.#zoomTo(0),
    });
  }

  /** Nodes lighter than `least` are left out. `scene` tells apart pictures that have little in common. */
  show(tree, scene, least = 0) {
    const { values } = this.#state;
    const isFirst = !this.#shown;
    const zoom = tree.find(values);
    this.#shown = { tree, least, zoom };
    const matches = this.#owner.search.inGraph(values.search);
    this.#flame.show({ tree, zoom, least, matches, marked: values.symbol, scene: `${scene} ${values.zoom} ${values.depth}` });
    byId("reset").disabled = values.zoom === 0;
    if (byId("search").value !== values.search) byId("search").value = values.search;
    showText("matched", matches ? this.#owner.matched(matches) || "no match" : "");
    if (this.#steps?.tree !== tree || this.#steps.sought !== (values.search || values.symbol)) this.#steps = null;
    if (isFirst) this.#pointOutLinked(values.search || values.symbol);
    this.#showStep();
  }

  /** Makes it the chosen symbol, and brings its heaviest frame into view. `series` is as for ViewState.go(). */
  choose(symbol, series = "") {
    if (!this.#state.values.search) this.#startSteps({ symbol }, series);
    else this.#reveal(this.#nodesOf(symbol)[0], { symbol }, series);
  }

  /** Whoever opens a link sees what its sender had sought, in the zoom that the link has. */
  #pointOutLinked(sought) {
    const { zoom } = this.#shown;
    const [node] = sought === graphDefaults.symbol ? [] : this.#nodesOf(sought);
    if (node !== undefined && this.#zoomFor(node, zoom) === zoom) this.#flame.pointOut(node);
  }

  #nameOf(node) {
    return node === 0 ? "all" : this.#owner.names[this.#shown.tree.frame[node]];
  }

  #describe(node) {
    return [
      element("div", { className: "name" }, this.#nameOf(node)),
      ...this.#owner.details(node).map((text) => element("div", {}, text)),
      element("div", { className: "image" }, node === 0 ? "" : this.#owner.image(this.#shown.tree.frame[node])),
    ];
  }

  #zoomTo(node) {
    const { tree } = this.#shown;
    const symbol = node !== 0 && this.#owner.isSymbol(tree.frame[node]) ? tree.frame[node] : this.#state.values.symbol;
    this.#isZoomAutomatic = false;
    this.#state.go({ ...tree.address(node), symbol });
  }

  /** The reader's own zoom is worth keeping. */
  #keptZoom() {
    return this.#isZoomAutomatic ? 0 : this.#shown.zoom;
  }

  /** `sought` is the text of a search, or a frame. */
  #nodesOf(sought) {
    const matches = typeof sought === "string" ? this.#owner.search.inGraph(sought) : { [sought]: true };
    return matchingNodes(this.#shown.tree, matches, this.#shown.least, this.#keptZoom());
  }

  /** The steps are among the matches of the search or, without one, the frames of the chosen symbol. */
  #startSteps(changes, series) {
    const { search, symbol } = { ...this.#state.values, ...changes };
    const sought = search || symbol;
    this.#steps = changes.search === "" ? null : { tree: this.#shown.tree, sought, nodes: this.#nodesOf(sought), at: 0 };
    this.#reveal(this.#steps?.nodes[0], changes, series);
  }

  #step(direction) {
    const steps = this.#steps;
    if (!steps?.nodes.length) {
      this.#startSteps({}, "search");
      return;
    }
    steps.at = (steps.at + direction + steps.nodes.length) % steps.nodes.length;
    this.#reveal(steps.nodes[steps.at], {}, "search");
  }

  /** Makes the changes, with any zoom that the node needs. It may be undefined. */
  #reveal(node, changes, series) {
    const { tree, zoom: before } = this.#shown;
    const kept = this.#keptZoom();
    const zoom = node === undefined ? kept : this.#zoomFor(node, kept);
    this.#isZoomAutomatic ||= zoom !== kept;
    this.#state.go(zoom === before ? changes : { ...changes, ...tree.address(zoom) }, series);
    if (node !== undefined) this.#flame.pointOut(node);
    this.#showStep();
  }

  #zoomFor(node, kept) {
    const { tree } = this.#shown;
    const widthUnder = (top) => (byId("flame").clientWidth * tree.total[node]) / tree.total[top];
    const path = pathTo(tree, node);
    return [kept, 0].find((top) => path.includes(top) && widthUnder(top) >= seenWidth) ??
      path.find((top) => widthUnder(top) >= readWidth) ?? node;
  }

  #showStep() {
    const { search, symbol } = this.#state.values;
    const count = this.#steps?.nodes.length;
    showText("step", count ? `${this.#steps.at + 1} of ${count}` : "");
    byId("previous").disabled = byId("next").disabled = count === 0 || (!search && symbol < 0);
  }
}
