// A flame graph with its root at the top. It knows nothing of profiles: its owner names and colours the frames.
//
// A tree is columns of equal length, `parent`, `frame` and `total`. Node 0 is the root, and parents come first.
// Only the rows in sight are drawn, on a canvas that sticks to the top of a scrolling box: a canvas as tall as
// a deep recursion would be more than a browser allows.

import { element } from "./dom.js";
import { abbreviations } from "./names.js";

const rowHeight = 19;
const leastWidth = 0.4; // in pixels; narrower frames are not drawn

/** The weight under the frames that are true in `matches`, counted once where they nest. */
export function matchedWeight(tree, matches) {
  const isCounted = new Uint8Array(tree.parent.length);
  let sum = 0;
  for (let node = 1; node < isCounted.length; node++) {
    isCounted[node] = isCounted[tree.parent[node]];
    if (isCounted[node] || !matches[tree.frame[node]]) continue;
    isCounted[node] = 1;
    sum += tree.total[node];
  }
  return sum;
}

/** Children in the order of their nodes. The root is nobody's child, so 0 ends a list. */
function linkChildren(parent) {
  const first = new Uint32Array(parent.length);
  const next = new Uint32Array(parent.length);
  for (let node = parent.length - 1; node > 0; node--) {
    next[node] = first[parent[node]];
    first[parent[node]] = node;
  }
  return { first, next };
}

function fitted(context, name, room) {
  const choices = abbreviations(name);
  const whole = choices.find((each) => each.length < room / 2 && context.measureText(each).width <= room);
  if (whole) return whole;
  const text = choices.at(-1);
  let length = Math.min(text.length, Math.ceil(room / 2));
  let label = text.slice(0, length);
  for (let width; length > 1 && (width = context.measureText(label).width) > room; ) {
    length = Math.min(length - 1, Math.floor((length * room) / width));
    label = `${text.slice(0, length)}…`;
  }
  return length > 1 || text.length === 1 ? label : "";
}

export class FlameGraph {
  #box;
  #owner;
  #canvas = element("canvas");
  #sheet = element("div", {}, this.#canvas);
  #tip = element("div", { className: "tip", hidden: true });
  #shown = { tree: null };
  #links;
  #rows = []; // for each depth, {node, x, width} from left to right
  #zoomDepth = 0;
  #cursor = { depth: 0, node: 0 };
  #hovered = -1;

  /**
   * `owner` has, each for a node of the tree that is shown:
   *   name(node)          its label
   *   color(node, style)  a CSS colour; `style` is the graph's computed style, for the theme's variables
   *   describe(node)      the elements of its tooltip
   *   onCursor(node)      the keyboard has moved there
   *   onZoom(node)        it was clicked, or Enter was pressed on it
   */
  constructor(box, owner) {
    this.#box = box;
    this.#owner = owner;
    box.append(this.#sheet);
    document.body.append(this.#tip);
    box.addEventListener("keydown", (event) => this.#onKey(event));
    for (const type of ["scroll", "focus", "blur"]) box.addEventListener(type, () => this.#hover(null, true));
    this.#canvas.addEventListener("pointermove", (event) => this.#hover(event.pointerType === "touch" ? null : event));
    this.#canvas.addEventListener("pointerleave", () => this.#hover(null));
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#nodeAt(event);
      this.#hover(null);
      if (node >= 0) owner.onZoom(node);
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    addEventListener("resize", () => {
      this.#layOut();
      this.#draw();
    });
  }

  /** `zoom` is a node. `matches`, if not null, is true for the frames that stand out. `marked` is a frame. */
  show({ tree, zoom, matches, marked }) {
    const before = this.#shown;
    this.#shown = { tree, zoom, matches, marked };
    if (tree !== before.tree) this.#links = linkChildren(tree.parent);
    if (tree !== before.tree || zoom !== before.zoom) {
      this.#layOut();
      this.#moveCursor(this.#zoomDepth, zoom);
      const top = this.#zoomDepth * rowHeight;
      if (top > this.#box.scrollTop + this.#box.clientHeight / 2) this.#box.scrollTop = top - 3 * rowHeight;
      if (zoom === 0) this.#skipTrunk();
    }
    this.#draw();
  }

  // Many programs go through a screenful of frames before their stacks part ways.
  #skipTrunk() {
    const { clientWidth, clientHeight } = this.#box;
    const trunk = this.#rows.findIndex((row) => row.every(({ width }) => width < 0.7 * clientWidth)) * rowHeight;
    if (trunk > clientHeight - 4 * rowHeight) this.#box.scrollTop = trunk - Math.round(clientHeight / 2 / rowHeight) * rowHeight;
  }

  #layOut() {
    // A scroll bar that comes or goes with the new height changes the width.
    for (let width = -1, tries = 0; width !== this.#box.clientWidth && tries < 2; tries++) {
      width = this.#box.clientWidth;
      this.#placeRows(width);
      this.#sheet.style.height = `${this.#rows.length * rowHeight}px`;
      this.#canvas.style.height = "0";
    }
  }

  #placeRows(fullWidth) {
    const { tree, zoom } = this.#shown;
    const rows = [];
    for (let node = zoom; ; node = tree.parent[node]) {
      rows.push([{ node, x: 0, width: fullWidth }]);
      if (node === 0) break;
    }
    rows.reverse();
    this.#zoomDepth = rows.length - 1;
    const scale = fullWidth / tree.total[zoom];
    for (;;) {
      const row = [];
      for (const above of rows.at(-1)) {
        let x = above.x;
        for (let node = this.#links.first[above.node]; node !== 0; node = this.#links.next[node]) {
          const width = tree.total[node] * scale;
          if (width >= leastWidth) row.push({ node, x, width });
          x += width;
        }
      }
      if (row.length === 0) break;
      rows.push(row);
    }
    this.#rows = rows;
  }

  #draw() {
    const { clientWidth, clientHeight, scrollTop } = this.#box;
    const height = Math.min(clientHeight, this.#rows.length * rowHeight);
    this.#canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.#canvas.height = Math.round(height * devicePixelRatio);
    this.#canvas.style.height = `${height}px`;
    const context = this.#canvas.getContext("2d");
    const style = getComputedStyle(this.#box);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `${style.fontSize} ${style.fontFamily}`;
    context.textBaseline = "middle";
    const end = Math.min(this.#rows.length, Math.ceil((scrollTop + height) / rowHeight));
    for (let depth = Math.max(0, Math.floor(scrollTop / rowHeight)); depth < end; depth++)
      for (const place of this.#rows[depth])
        this.#drawFrame(context, style, place, depth * rowHeight - scrollTop, depth < this.#zoomDepth);
  }

  #drawFrame(context, style, { node, x, width }, y, isAboveZoom) {
    const { tree, matches, marked } = this.#shown;
    const frame = node === 0 ? null : tree.frame[node];
    const isFaded = matches ? !matches[frame] : isAboveZoom;
    const inner = width > 2 ? width - 1 : width;
    context.globalAlpha = isFaded ? 0.25 : 1;
    context.fillStyle = this.#owner.color(node, style);
    context.fillRect(x, y, inner, rowHeight - 1);

    context.fillStyle = context.strokeStyle = style.color;
    if (width > 26) {
      context.globalAlpha = isFaded ? 0.65 : 1;
      context.fillText(fitted(context, this.#owner.name(node), width - 9), x + 5, y + rowHeight / 2);
    }
    const hasCursor = node === this.#cursor.node && this.#box.matches(":focus-visible");
    if (hasCursor || node === this.#hovered || (frame === marked && width > 4)) {
      const line = hasCursor ? 2.5 : 1;
      context.globalAlpha = hasCursor || node === this.#hovered ? 1 : 0.7;
      context.lineWidth = line;
      context.strokeRect(x + line / 2, y + line / 2, inner - line, rowHeight - 1 - line);
    }
  }

  #nodeAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.#box.scrollTop) / rowHeight)] ?? [];
    return row.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.node ?? -1;
  }

  #hover(event, mustDraw = false) {
    const node = event ? this.#nodeAt(event) : -1;
    if (node !== this.#hovered || mustDraw) {
      this.#hovered = node;
      this.#tip.hidden = node < 0;
      this.#canvas.style.cursor = node < 0 ? "" : "pointer";
      if (node >= 0) this.#tip.replaceChildren(...this.#owner.describe(node));
      this.#draw();
    }
    if (node < 0) return;
    const { offsetWidth, offsetHeight } = this.#tip;
    const left = Math.max(4, Math.min(event.clientX + 12, document.documentElement.clientWidth - offsetWidth - 4));
    const fitsBelow = event.clientY + 22 + offsetHeight < innerHeight;
    this.#tip.style.translate = `${left}px ${fitsBelow ? event.clientY + 18 : event.clientY - offsetHeight - 10}px`;
  }

  #moveCursor(depth, node) {
    this.#cursor = { depth, node };
    const lowest = (depth + 1) * rowHeight - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(Math.max(this.#box.scrollTop, lowest), depth * rowHeight);
    this.#owner.onCursor(node);
  }

  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { parent } = this.#shown.tree;
    const { depth, node } = this.#cursor;
    const row = this.#rows[depth] ?? [];
    const at = row.findIndex((place) => place.node === node);
    const move = (step, place) => place && this.#moveCursor(depth + step, place.node);
    const action = {
      ArrowLeft: () => move(0, row[at - 1]),
      ArrowRight: () => move(0, row[at + 1]),
      ArrowUp: () => move(-1, depth > 0 && { node: parent[node] }),
      ArrowDown: () => move(1, this.#rows[depth + 1]?.find((place) => parent[place.node] === node)),
      Enter: () => this.#owner.onZoom(node),
      Escape: () => this.#owner.onZoom(0),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
    this.#draw();
  }
}
