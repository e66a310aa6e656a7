// What the pictures share: a sharp canvas in the theme's colours, and a tooltip.

import { element } from "./dom.js";

/**
 * Clears a canvas and gives it a size in CSS pixels. Returns its context, in the font and the colour of the text
 * around it, and theme(name), which is the value of a variable of the style.
 */
export function startDrawing(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `${style.fontSize} ${style.fontFamily}`;
  context.textBaseline = "middle";
  const known = {};
  return { context, theme: (name) => (known[name] ??= style.getPropertyValue(`--${name}`)) };
}

/** Calls `redraw` when the window's size or theme changes. */
export function onNewLook(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  addEventListener("resize", redraw);
}

const tip = document.body.appendChild(element("div", { className: "tip", hidden: true }));

/** Shows the elements near the pointer. */
export function showTip({ clientX, clientY }, content) {
  tip.hidden = false;
  tip.replaceChildren(...content);
  const { offsetWidth, offsetHeight } = tip;
  const left = Math.max(4, Math.min(clientX + 12, document.documentElement.clientWidth - offsetWidth - 4));
  const fitsBelow = clientY + 22 + offsetHeight < innerHeight;
  tip.style.translate = `${left}px ${fitsBelow ? clientY + 18 : clientY - offsetHeight - 10}px`;
}

export function hideTip() {
  tip.hidden = true;
}
