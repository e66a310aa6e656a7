// The tree from the sampled code up to its callers, as tree.js describes one. Whole, it would have a node for
// each frame of each stack, so a node gets its children only when they are asked for.
//
// Each stack has a walker, which climbs from its innermost frame. A node has those that have met its frames.

import { numbersWhere } from "./lists.js";

export class InvertedTree {
  parent = [0];
  frame = [-1];
  total;
  #stacks;
  #self;
  #starts; // by walker, nodes of the stacks
  #places;
  #walkers; // by node
  #children = [null];
  #depths = [0];
  #latest; // the node that was last made for each frame

  /** `self` is by node of the stacks. */
  constructor(stacks, self, sum) {
    this.#stacks = stacks;
    this.#self = self;
    this.#starts = numbersWhere(self.length, (node) => self[node] > 0);
    this.#places = Int32Array.from(this.#starts);
    this.#walkers = [[...this.#starts.keys()]];
    this.#latest = new Int32Array(stacks.frameCount);
    this.total = [sum];
  }

  children(node) {
    return (this.#children[node] ??= this.#branch(node));
  }

  /** A stack that the node is on, and how far up. */
  address(node) {
    return { zoom: node === 0 ? 0 : this.#starts[this.#walkers[node][0]], depth: this.#depths[node] };
  }

  find({ zoom, depth }) {
    const { parent, frame } = this.#stacks;
    let node = 0;
    for (let place = zoom; place > 0 && place < parent.length && this.#depths[node] < depth; place = parent[place]) {
      const child = this.children(node).find((each) => this.frame[each] === frame[place]);
      if (child === undefined) break;
      node = child;
    }
    return node;
  }

  seek(matches) {
    const { parent, frame } = this.#stacks;
    const depths = new Int32Array(parent.length); // of the innermost match on each stack, from its end
    let best = 0;
    for (let node = 1; node < parent.length; node++) {
      depths[node] = matches[frame[node]] ? 1 : depths[parent[node]] && depths[parent[node]] + 1;
      if (depths[node] > 0 && this.#self[node] > this.#self[best]) best = node;
    }
    this.find({ zoom: best, depth: depths[best] });
  }

  #branch(node) {
    const { parent, frame } = this.#stacks;
    const children = [];
    for (const walker of this.#walkers[node]) {
      const place = this.#places[walker];
      if (place === 0) continue;
      let child = this.#latest[frame[place]];
      if (child === 0 || this.parent[child] !== node) {
        child = this.#latest[frame[place]] = this.#add(node, frame[place]);
        children.push(child);
      }
      this.total[child] += this.#self[this.#starts[walker]];
      this.#walkers[child].push(walker);
      this.#places[walker] = parent[place];
    }
    this.#walkers[node].length = 1; // for its address
    return children;
  }

  #add(parent, frame) {
    this.frame.push(frame);
    this.total.push(0);
    this.#walkers.push([]);
    this.#children.push(null);
    this.#depths.push(this.#depths[parent] + 1);
    return this.parent.push(parent) - 1;
  }
}
