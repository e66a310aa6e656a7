// The timeline's card, in which the reader chooses a range of time and a strip.

import { hideTip, onNewLook, showTip } from "./canvas.js";
import { byId, dot, element } from "./dom.js";
import { bindKeys, bindShortcuts } from "./keys.js";
import { countOf, formatCount, formatWeight } from "./numbers.js";
import { bucketAt, formatRange, formatSeconds, parseRange } from "./range.js";
import { stateNames, StripPicture } from "./strips.js";

const leastDrag = 3; // in pixels; less is a click
const firstRangeShare = 0.1; // of the run, for a range that the keyboard starts

/** A strip's name, and what tells it from others of that name. */
function stripWords({ name, id, threads }) {
  if (!name) return [countOf(threads, "other thread"), ""];
  return [name, [id, threads > 1 ? `×${threads}` : null].filter((word) => word !== null).join(" ")];
}

export class Timeline {
  #state;
  #known;
  #bounds;
  #strips;
  #picture;
  #box = byId("strips");
  #buttons;
  #drawn = {};
  #drag = null; // {x, bucket, before, hasMoved}

  /** It looks after the settings `time` and `strip` of the state. */
  constructor(state, { known, bounds, strips }, unpack) {
    this.#state = state;
    this.#known = known;
    this.#bounds = bounds;
    this.#strips = strips.map((strip) =>
      ({ ...strip, loads: strip.loads.map((text) => unpack(text, Float64Array).map((load) => load / 1000)) }));
    this.#picture = new StripPicture(this.#box.querySelector("canvas"), bounds, this.#strips);
    this.#buttons = strips.map((_, strip) => this.#nameButton(strip));
    byId("strip-names").append(...this.#buttons);
    byId("time").hidden = false;
    byId("range").placeholder = formatRange({ from: 0, to: bounds.length - 1 }, bounds);
    byId("states").prepend(...(known === "states" ? stateNames : [known === "running" ? "running" : "samples"])
      .map((name, at) => element("li", {}, dot(stateNames[at]), name)));
    this.#bindPointer();
    this.#bindKeys();
    onNewLook(() => this.#picture.draw(this.#drawn.strip, this.#drawn.path));
  }

  /** The chosen range, as range.js has one. */
  get range() {
    return parseRange(this.#state.values.time, this.#bounds);
  }

  /** The chosen strip, or -1. */
  get strip() {
    return this.#state.values.strip < this.#strips.length ? this.#state.values.strip : -1;
  }

  /** What is chosen, in words. */
  describe() {
    const { range, strip } = this;
    return [...(strip < 0 ? [] : [this.#label(strip)]), ...(range ? [this.#timeText(range)] : [])];
  }

  /** `path` is as for StripPicture.draw(). */
  show(path) {
    const { range, strip } = this;
    if (strip !== this.#drawn.strip || path !== this.#drawn.path) this.#picture.draw(strip, path);
    this.#drawn = { strip, path };
    this.#buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === strip));
    byId("on-path").hidden = !path;
    byId("whole").disabled = !range && strip < 0;
    byId("range").value = formatRange(range, this.#bounds);
    byId("length").textContent =
      range ? formatWeight(this.#bounds[range.to] - this.#bounds[range.from], "nanoseconds") : "Drag to choose a range";
    byId("chosen-range").hidden = !range;
    if (!range) return;
    const [left, right] = [range.from, range.to].map((bucket) => 100 * this.#picture.placeOf(this.#bounds[bucket]));
    Object.assign(byId("chosen-range").style, { left: `${left}%`, width: `${right - left}%` });
  }

  #label(strip) {
    return stripWords(this.#strips[strip]).join(" ").trim();
  }

  #timeText({ from, to }) {
    return `${formatSeconds(this.#bounds[from])} to ${formatSeconds(this.#bounds[to])} s`;
  }

  #nameButton(strip) {
    const [name, ids] = stripWords(this.#strips[strip]);
    const onclick = () => this.#chooseStrip(strip === this.strip ? -1 : strip);
    const button = element("button", { title: this.#label(strip), tabIndex: -1, onclick },
      element("span", {}, name), " ", element("small", {}, ids));
    button.style.height = `${this.#picture.stripHeight}px`;
    return button;
  }

  // A strip and a class may have no sample in common.
  #chooseStrip(strip, series = "") {
    this.#state.go({ strip, class: -1 }, series);
  }

  #chooseRange(range, series = "") {
    this.#state.go({ time: formatRange(range, this.#bounds) }, series);
  }

  #bucketAt({ clientX }) {
    const { left, width } = this.#box.getBoundingClientRect();
    return bucketAt(this.#picture.timeAt((clientX - left) / width), this.#bounds);
  }

  #bindPointer() {
    const on = (type, handle) => this.#box.addEventListener(type, handle);
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.#box.setPointerCapture(event.pointerId);
      this.#drag = { x: event.clientX, bucket: this.#bucketAt(event), before: this.#state.values.time, hasMoved: false };
      hideTip();
    });
    on("pointermove", (event) => (this.#drag ? this.#dragTo(event) : this.#hover(event)));
    on("pointerup", () => {
      if (this.#drag) this.#chooseRange(this.#drag.hasMoved ? this.range : null);
      this.#drag = null;
    });
    // As when a finger goes on to scroll the page.
    on("pointercancel", () => {
      if (this.#drag) this.#state.preview({ time: this.#drag.before });
      this.#drag = null;
    });
    on("pointerleave", hideTip);
    byId("whole").addEventListener("click", () => this.#state.go({ time: "", strip: -1 }));
  }

  #dragTo(event) {
    const drag = this.#drag;
    drag.hasMoved ||= Math.abs(event.clientX - drag.x) >= leastDrag;
    if (!drag.hasMoved) return;
    const ends = [drag.bucket, this.#bucketAt(event)];
    this.#state.preview({ time: formatRange({ from: Math.min(...ends), to: Math.max(...ends) + 1 }, this.#bounds) });
  }

  #hover(event) {
    const strip = Math.floor((event.clientY - this.#box.getBoundingClientRect().top) / this.#picture.stripHeight);
    if (!(strip in this.#strips) || event.pointerType === "touch") {
      hideTip();
      return;
    }
    const at = this.#bucketAt(event);
    const { loads, threads } = this.#strips[strip];
    const amount = (load) => (threads > 1 ? `${formatCount(Number(load.toFixed(2)))} threads` : `${Math.round(100 * load)}%`);
    const states = stateNames.flatMap((name, state) => loads[state][at] > 0 && this.#known !== "events"
      ? [element("div", {}, dot(name), `${amount(loads[state][at])} ${name}`)] : []);
    showTip(event, [
      element("div", { className: "name" }, this.#label(strip)),
      element("div", { className: "image" }, this.#timeText({ from: at, to: at + 1 })),
      ...states,
    ]);
  }

  /** Moves the range by `buckets`, or with `isEnd` only its end. Without a range, it starts one. */
  #moveRange(buckets, isEnd) {
    const count = this.#bounds.length - 1;
    const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
    let { from, to } = this.range ?? { from: 0, to: Math.ceil(count * firstRangeShare) };
    const length = to - from;
    if (this.range && isEnd) {
      to = clamp(to + buckets, from + 1, count);
    } else if (this.range) {
      from = clamp(from + buckets, 0, count - length);
      to = from + length;
    }
    this.#chooseRange({ from, to }, "range");
  }

  #bindKeys() {
    const length = () => (this.range ? this.range.to - this.range.from : 0);
    bindKeys(this.#box, {
      ArrowLeft: ({ shiftKey }) => this.#moveRange(-1, shiftKey),
      ArrowRight: ({ shiftKey }) => this.#moveRange(1, shiftKey),
      PageUp: ({ shiftKey }) => this.#moveRange(-Math.ceil(length() / (shiftKey ? 2 : 1)), shiftKey),
      PageDown: ({ shiftKey }) => this.#moveRange(length(), shiftKey),
      ArrowUp: () => this.#chooseStrip(Math.max(this.strip - 1, -1), "strip"),
      ArrowDown: () => this.#chooseStrip(Math.min(this.strip + 1, this.#strips.length - 1), "strip"),
      Escape: () => this.#state.go({ time: "", strip: -1 }),
    });
    byId("range").addEventListener("change", () => {
      const text = byId("range").value.trim();
      const range = parseRange(text, this.#bounds);
      if (range || !text) this.#chooseRange(range);
      byId("range").value = formatRange(this.range, this.#bounds);
    });
    bindKeys(byId("range"), { Escape: () => this.#box.focus() });
    bindShortcuts({ t: () => this.#box.focus() });
  }
}
