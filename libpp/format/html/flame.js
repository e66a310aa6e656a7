// A flame graph with its root at the top. It knows nothing of profiles: its owner names and colours the frames.
//
// Only the rows in sight are drawn, on a canvas that sticks to the top of a scrolling box: a canvas as tall as
// a deep recursion would be more than a browser allows.

import { hideTip, onNewLook, showTip, startDrawing } from "./canvas.js";
import { element } from "./dom.js";
import { bindKeys } from "./keys.js";
import { abbreviations } from "./names.js";
import { pathTo } from "./tree.js";

const rowHeight = 19;
const leastWidth = 0.4; // in pixels; narrower frames are not drawn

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
  #shown = { tree: null };
  #rows = []; // for each depth, {node, x, width} from left to right
  #zoomDepth = 0;
  #cursor = { depth: 0, node: 0, isPointedOut: false };
  #hovered = -1;

  /**
   * `owner` has, each for a node of the tree that is shown:
   *   name(node)          its label
   *   color(node, theme)  a CSS colour; see startDrawing()
   *   describe(node)      the elements of its tooltip
   *   onCursor(node)      the cursor has moved there
   *   onZoom(node)        it was clicked, or Enter was pressed on it
   */
  constructor(box, owner) {
    this.#box = box;
    this.#owner = owner;
    box.append(this.#sheet);
    this.#bindKeys();
    for (const type of ["scroll", "focus", "blur"]) box.addEventListener(type, () => this.#hover(null, true));
    this.#canvas.addEventListener("pointermove", (event) => this.#hover(event.pointerType === "touch" ? null : event));
    this.#canvas.addEventListener("pointerleave", () => this.#hover(null));
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#nodeAt(event);
      this.#hover(null);
      if (node >= 0) owner.onZoom(node);
    });
    onNewLook(() => {
      this.#layOut();
      this.#draw();
    });
  }

  /**
   * `tree` is as tree.js says, and `zoom` is one of its nodes. Those lighter than `least` are left out. `matches`,
   * if not null, is true for the frames that stand out. `marked` is a frame. The graph stays scrolled as it is
   * while `scene` stays the same.
   */
  show({ tree, zoom, least, matches, marked, scene }) {
    const before = this.#shown;
    this.#shown = { tree, zoom, least, matches, marked, scene };
    if (tree !== before.tree || zoom !== before.zoom) {
      this.#layOut();
      this.#setCursor(this.#zoomDepth, zoom);
    }
    if (scene !== before.scene) this.#scrollToZoom();
    this.#draw();
  }

  /** Puts the cursor on a node, and brings that into the part of the graph that the window shows. */
  pointOut(node) {
    const depth = pathTo(this.#shown.tree, node).length - 1;
    const { top, height } = this.#box.getBoundingClientRect();
    const inWindow = [Math.max(0, -top), Math.min(height, innerHeight - top)];
    const [from, to] = inWindow[1] - inWindow[0] >= 3 * rowHeight ? inWindow : [0, height];
    const y = depth * rowHeight - this.#box.scrollTop;
    if (y < from || y + 2 * rowHeight > to) this.#scrollRowTo(depth, (from + to) / 2);
    this.#setCursor(depth, node, true);
    this.#draw();
  }

  #scrollRowTo(depth, y) {
    this.#box.scrollTop = (depth - Math.floor(y / rowHeight)) * rowHeight;
  }

  #scrollToZoom() {
    const { clientWidth, clientHeight, scrollTop } = this.#box;
    const top = this.#zoomDepth * rowHeight;
    if (top < scrollTop || top > scrollTop + clientHeight / 2) this.#box.scrollTop = top - 3 * rowHeight;
    if (this.#zoomDepth > 0) return;
    // Many programs go through a screenful of frames before their stacks part ways.
    const trunk = this.#rows.findIndex((row) => row.every(({ width }) => width < 0.7 * clientWidth));
    if (trunk * rowHeight > clientHeight - 4 * rowHeight) this.#scrollRowTo(trunk, clientHeight / 2);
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
    const { tree, zoom, least } = this.#shown;
    const { total, rank = total } = tree;
    const rows = pathTo(tree, zoom).map((node) => [{ node, x: 0, width: fullWidth }]);
    this.#zoomDepth = rows.length - 1;
    const scale = fullWidth / total[zoom];
    const isDrawn = (node) => total[node] >= least && total[node] * scale >= leastWidth;
    for (;;) {
      const row = [];
      for (const above of rows.at(-1)) {
        let x = above.x;
        for (const node of tree.children(above.node).filter(isDrawn).sort((a, b) => rank[b] - rank[a])) {
          row.push({ node, x, width: total[node] * scale });
          x += total[node] * scale;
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
    const drawing = startDrawing(this.#canvas, clientWidth, height);
    const showsCursor = this.#cursor.isPointedOut || this.#box.matches(":focus-visible");
    const cursor = showsCursor ? this.#cursor.node : -1;
    const end = Math.min(this.#rows.length, Math.ceil((scrollTop + height) / rowHeight));
    for (let depth = Math.max(0, Math.floor(scrollTop / rowHeight)); depth < end; depth++)
      for (const place of this.#rows[depth])
        this.#drawFrame(drawing, place, depth * rowHeight - scrollTop, depth < this.#zoomDepth, place.node === cursor);
  }

  #drawFrame({ context, theme }, { node, x, width }, y, isAboveZoom, hasCursor) {
    const { tree, matches, marked } = this.#shown;
    const frame = node === 0 ? null : tree.frame[node];
    const isFaded = matches ? !matches[frame] && !(hasCursor && frame === marked) : isAboveZoom;
    const inner = width > 2 ? width - 1 : width;
    context.globalAlpha = isFaded ? 0.25 : 1;
    context.fillStyle = this.#owner.color(node, theme);
    context.fillRect(x, y, inner, rowHeight - 1);

    if (width > 26) {
      context.globalAlpha = isFaded ? 0.65 : 1;
      context.fillStyle = theme("text");
      context.fillText(fitted(context, this.#owner.name(node), width - 9), x + 5, y + rowHeight / 2);
    }
    if (hasCursor || node === this.#hovered || (frame === marked && width > 4)) {
      const line = hasCursor ? 2 : 1;
      context.globalAlpha = hasCursor || node === this.#hovered ? 1 : 0.7;
      context.strokeStyle = theme("text");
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
      this.#canvas.style.cursor = node < 0 ? "" : "pointer";
      this.#draw();
    }
    if (node < 0) hideTip();
    else showTip(event, this.#owner.describe(node));
  }

  #setCursor(depth, node, isPointedOut = false) {
    this.#cursor = { depth, node, isPointedOut };
    this.#owner.onCursor(node);
  }

  /** `pick(row, index of the cursor in its own row)` gives the place to go to, in the row that is `rows` below. */
  #moveCursor(rows, pick) {
    const depth = this.#cursor.depth + rows;
    const at = this.#rows[this.#cursor.depth]?.findIndex(({ node }) => node === this.#cursor.node);
    const place = pick(this.#rows[depth] ?? [], at);
    if (!place) return;
    this.#setCursor(depth, place.node);
    const lowest = (depth + 1) * rowHeight - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(Math.max(this.#box.scrollTop, lowest), depth * rowHeight);
    this.#draw();
  }

  #bindKeys() {
    const parentOf = (node) => this.#shown.tree.parent[node];
    bindKeys(this.#box, {
      ArrowLeft: () => this.#moveCursor(0, (row, at) => row[at - 1]),
      ArrowRight: () => this.#moveCursor(0, (row, at) => row[at + 1]),
      ArrowUp: () => this.#moveCursor(-1, (row) => row.find(({ node }) => node === parentOf(this.#cursor.node))),
      ArrowDown: () => this.#moveCursor(1, (row) => row.find(({ node }) => parentOf(node) === this.#cursor.node)),
      Enter: () => this.#owner.onZoom(this.#cursor.node),
    });
  }
}
