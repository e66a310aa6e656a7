// All the stacks of a profile, as one tree without weights. See report/page/line_tree.h.
//
// Nodes are numbered depth first, so those under `node` are the ones from there up to `end[node]`. Two nodes may
// differ only in their lines. `merged` is the tree in which they do not, and `mergedNode` leads to it.

import { CallTree } from "./tree.js";

export class Stacks {
  #spot;
  #lineStarts;
  #spotLines;

  constructor(packed, frameCount, unpack) {
    this.gapFrame = packed.gapFrame;
    this.frameCount = frameCount;
    this.#spot = unpack(packed.spot);
    this.#spotLines = unpack(packed.spotLines).map((line) => line - 1);
    this.#lineStarts = [0];
    for (const count of unpack(packed.spotLineCount)) this.#lineStarts.push(this.#lineStarts.at(-1) + count);
    this.#link(unpack(packed.rise), unpack(packed.spotFrame));
    this.#markOutermost();
    this.#merge();
  }

  /** The sites of the calls that are inlined at a node, and last its own line, or -1. */
  linesOf(node) {
    const spot = this.#spot[node - 1];
    return this.#spotLines.subarray(this.#lineStarts[spot], this.#lineStarts[spot + 1]);
  }

  #link(rises, frameOfSpot) {
    const count = rises.length + 1;
    const parent = (this.parent = new Int32Array(count));
    const frame = (this.frame = new Int32Array(count).fill(-1));
    const end = (this.end = new Int32Array(count).fill(count));
    for (let node = 1; node < count; node++) {
      let above = node - 1;
      for (let rise = rises[node - 1]; rise > 0; rise--, above = parent[above]) end[above] = node;
      parent[node] = above;
      frame[node] = frameOfSpot[this.#spot[node - 1]];
    }
  }

  // A recursive function's inclusive cost is that of its outermost frames.
  #markOutermost() {
    const { frame, end } = this;
    const nestedUntil = new Int32Array(this.frameCount);
    this.isOutermost = new Uint8Array(frame.length);
    for (let node = 1; node < frame.length; node++) {
      if (node < nestedUntil[frame[node]]) continue;
      this.isOutermost[node] = 1;
      nestedUntil[frame[node]] = end[node];
    }
  }

  // Each merged node has a list of members, whose children become its own. That needs no hashing.
  #merge() {
    const { frame, end } = this;
    const [parents, frames, firstMember, nextMember, mergedNode] = Array.from({ length: 5 }, () => new Int32Array(end.length));
    const latest = new Int32Array(this.frameCount); // the merged node that was last made for each frame
    let count = 1;
    for (let merged = 0; merged < count; merged++) {
      let member = firstMember[merged];
      do {
        for (let child = member + 1; child < end[member]; child = end[child]) {
          let target = latest[frame[child]];
          if (target === 0 || parents[target] !== merged) {
            target = latest[frame[child]] = count++;
            parents[target] = merged;
            frames[target] = frame[child];
          }
          mergedNode[child] = target;
          nextMember[child] = firstMember[target];
          firstMember[target] = child;
        }
        member = nextMember[member];
      } while (member !== 0);
    }
    frames[0] = -1;
    this.mergedNode = mergedNode;
    this.merged = new CallTree(parents.slice(0, count), frames.slice(0, count));
  }
}
