// The pane of the chosen symbol: its costs, callers, callees and hot source lines.

import { dot, element, shareBar } from "./dom.js";
import { costFunction } from "./function.js";
import { Listing } from "./listing.js";
import { abbreviations, nameLine } from "./names.js";
import { countOf, formatAmount, formatCount, formatShare } from "./numbers.js";

const openCalls = 8; // further callers and callees are folded away

export function kindDot(kind) {
  return dot(`kind-${kind}`);
}

/** An inclusive cost's share of a view. */
export function inclusiveShare(view, weight) {
  return (view.isLow ? "≥" : "") + formatShare(weight, view.sum);
}

export class SymbolPane {
  #box;
  #profile;
  #onChoose;
  #listing;
  #view = null;
  #frame = null;

  /** `profile` has `stacks`, `frames`, `images`, and what a Listing needs. */
  constructor(box, profile, onChoose) {
    this.#box = box;
    this.#profile = profile;
    this.#onChoose = onChoose;
    this.#listing = new Listing(profile, (frame) => {
      const name = profile.frames.name[frame];
      return element("button", { title: name, onclick: () => onChoose(frame) }, abbreviations(name)[1]);
    });
  }

  /** `view` is as for costFunction(), with `unit`. `frame` is undefined if there is none to show. */
  show(view, frame) {
    if (view === this.#view && frame === this.#frame) return;
    const isOther = frame !== this.#frame;
    const hadFocus = this.#box.contains(document.activeElement);
    this.#view = view;
    this.#frame = frame;
    this.#box.replaceChildren(
      ...(frame === undefined ? [element("p", { className: "empty" }, "There is no symbol to show.")] : this.#content()));
    if (isOther) this.#box.scrollTop = 0;
    if (hadFocus) this.#box.focus({ preventScroll: true });
  }

  #content() {
    const { stacks, frames, images, hasStacks } = this.#profile;
    const [view, frame] = [this.#view, this.#frame];
    const found = costFunction(stacks, view, frame, (other) => frames.kind[other] >= 0);
    const [self, total] = [view.ofFrames.self[frame], view.ofFrames.total[frame]];
    const hasCalls = hasStacks || view.calls.weight.length > 0;
    const isStandIn = ["[wait]", ""].includes(images[frames.image[frame]]); // for a state, or for lesser functions
    return [
      element("h2", { className: "name" }, frames.name[frame]),
      element("p", { className: "image" }, kindDot(frames.kind[frame]), images[frames.image[frame]]),
      element("div", { className: "costs" },
        this.#cost("Self", formatShare(self, view.sum), self),
        hasStacks ? this.#cost("Inclusive", inclusiveShare(view, total), total) : null),
      ...(hasCalls ? [this.#calls("Callers", found.callers), this.#calls("Callees", found.callees)] : []),
      ...(isStandIn ? [] : [this.#source(found, total)]),
    ];
  }

  #cost(title, share, weight) {
    return element("div", {},
      element("h3", {}, title), element("strong", {}, share), element("span", {}, formatAmount(weight, this.#view.unit)));
  }

  #calls(title, calls) {
    const view = this.#view;
    const { frames } = this.#profile;
    const item = ([frame, weight]) =>
      element("button", { className: "call", title: formatAmount(weight, view.unit), onclick: () => this.#onChoose(frame) },
        shareBar(inclusiveShare(view, weight), weight / calls[0][1]),
        element("span", { className: "name" }, nameLine(frames.name[frame], kindDot(frames.kind[frame]))));
    const section = element("section", { className: title.toLowerCase() },
      element("h3", {}, title), ...calls.slice(0, openCalls).map(item));
    const mayLackSome = view.least > 0 || view.isLow || view.calls.leftOut > 0;
    if (calls.length === 0)
      section.append(element("p", { className: "none" }, mayLackSome ? "None large enough to be shown." : "None."));
    if (calls.length > openCalls) {
      const rest = element("details", {}, element("summary", {}, `${formatCount(calls.length - openCalls)} more`));
      rest.addEventListener("toggle", () => calls.slice(openCalls).forEach((call) => rest.append(item(call))), { once: true });
      section.append(rest);
    }
    return section;
  }

  #source(found, total) {
    const remark = this.#remarkOnLines(found, total);
    return element("section", { className: "source" },
      element("h3", {}, "Hot source lines"),
      ...this.#listing.render(this.#view, found.lines),
      remark ? element("p", { className: "none" }, remark) : null);
  }

  #remarkOnLines({ lines, hasLinesBelowLeast }, total) {
    const leftOut = this.#profile.frames.linesLeftOut[this.#frame];
    if (total === 0) return "No sample fell in this symbol.";
    if (leftOut > 0) return `The page has no room for this symbol's ${countOf(leftOut, "lightest line")}.`;
    if (hasLinesBelowLeast) return "Lines below the threshold are left out.";
    return lines.length === 0 ? "No line is known: there is no debug information for this code." : "";
  }
}
