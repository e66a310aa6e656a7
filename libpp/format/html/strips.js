// The timeline's picture: a strip for each thread or process, above an axis. See report/page/strips.h.

import { startDrawing } from "./canvas.js";
import { formatSeconds } from "./range.js";

const axisHeight = 18;
const tickGap = 80; // at least, in pixels
const pathHeight = 3;

/** From the bottom of a strip up. Each is also a variable of the style. */
export const stateNames = ["running", "runnable", "blocked"];

/** 1, 2 or 5 times a power of ten. */
function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

export class StripPicture {
  #canvas;
  #bounds;
  #strips;
  #fullLoads; // of each strip, the load that fills its height

  /** A strip's `loads` are by state and bucket, in threads. */
  constructor(canvas, bounds, strips) {
    this.#canvas = canvas;
    this.#bounds = bounds;
    this.#strips = strips;
    this.#fullLoads = strips.map(({ loads, threads }) =>
      Math.min(threads, Math.max(1, ...loads[0].map((_, at) => loads.reduce((sum, state) => sum + state[at], 0)))));
    this.stripHeight = Math.max(15, Math.min(36, Math.floor(140 / strips.length)));
  }

  /** How far along the axis a time is, from 0 to 1. */
  placeOf(time) {
    return (time - this.#bounds[0]) / (this.#bounds.at(-1) - this.#bounds[0]);
  }

  timeAt(place) {
    return this.#bounds[0] + place * (this.#bounds.at(-1) - this.#bounds[0]);
  }

  /** `chosen` is a strip, or -1. `path`, if not null, has the critical path's time by strip and bucket. */
  draw(chosen, path) {
    const width = this.#canvas.clientWidth;
    const bottom = this.#strips.length * this.stripHeight;
    const drawing = startDrawing(this.#canvas, width, bottom + axisHeight);
    // On whole pixels, or seams would show between the buckets.
    const edges = this.#bounds.map((time) => Math.round(this.placeOf(time) * width * devicePixelRatio) / devicePixelRatio);
    this.#drawAxis(drawing, width, bottom);
    this.#strips.forEach((_, strip) => {
      const opacity = chosen < 0 || strip === chosen ? 1 : 0.3;
      this.#drawStates(drawing, edges, strip, opacity, path ? pathHeight + 1 : 0);
      if (path) this.#drawPath(drawing, edges, strip, opacity, path[strip]);
    });
  }

  #drawAxis({ context, theme }, width, bottom) {
    const [start, end] = [this.#bounds[0], this.#bounds.at(-1)];
    const step = roundUp(Math.max(1, ((end - start) * tickGap) / width));
    for (let time = Math.ceil(start / step) * step; time < end; time += step) {
      const x = Math.round(this.placeOf(time) * width);
      const label = `${formatSeconds(time)} s`;
      context.fillStyle = theme("line");
      context.fillRect(x, 0, 1, bottom + axisHeight - 3);
      context.fillStyle = theme("muted");
      if (x + 4 + context.measureText(label).width <= width) context.fillText(label, x + 4, bottom + axisHeight / 2 + 1);
    }
  }

  #drawStates({ context, theme }, edges, strip, opacity, margin) {
    const height = this.stripHeight - 3 - margin;
    const floor = strip * this.stripHeight + 1 + height;
    const filled = new Float64Array(edges.length - 1);
    context.globalAlpha = opacity;
    this.#strips[strip].loads.forEach((loads, state) => {
      context.fillStyle = theme(stateNames[state]);
      loads.forEach((load, at) => {
        if (load === 0) return;
        // A moment's work in a long wait must still show.
        const part = Math.min(Math.max((load / this.#fullLoads[strip]) * height, state === 0 ? 1 : 0), height - filled[at]);
        filled[at] += part;
        context.fillRect(edges[at], floor - filled[at], edges[at + 1] - edges[at], part);
      });
    });
  }

  #drawPath({ context, theme }, edges, strip, opacity, times) {
    const top = (strip + 1) * this.stripHeight - 2 - pathHeight;
    context.fillStyle = theme("path");
    for (let at = 0; at + 1 < edges.length; at++) {
      context.globalAlpha = opacity * Math.min(1, Math.sqrt(times[at] / (this.#bounds[at + 1] - this.#bounds[at])));
      context.fillRect(edges[at], top, edges[at + 1] - edges[at], pathHeight);
    }
  }
}
