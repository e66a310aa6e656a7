// The trees that a flame graph draws. Node 0 is the root, and parents come before their children. A tree has
//   parent, frame, total   columns, by node
//   rank                   perhaps one more, by which siblings are in order if not by their total
//   children(node)         an array of nodes
//   address(node)          {zoom, depth}, which names the node in a link, and in any range or class
//   find(address)          that node or, if it weighs nothing here, the nearest above it that does
//   seek(matches)          makes sure that the columns have a node of those frames, if any stack has one

import { greatest, numbersWhere } from "./lists.js";

const mostSteps = 999;

/** The root is nobody's child, so 0 ends a list. */
function linkChildren(parent) {
  const first = new Uint32Array(parent.length);
  const next = new Uint32Array(parent.length);
  for (let node = parent.length - 1; node > 0; node--) {
    next[node] = first[parent[node]];
    first[parent[node]] = node;
  }
  return { first, next };
}

/** A tree whose columns are whole. */
export class CallTree {
  #links;

  constructor(parent, frame, total = null, links = linkChildren(parent)) {
    this.parent = parent;
    this.frame = frame;
    this.total = total;
    this.#links = links;
  }

  /** The same nodes with other weights. */
  weighed(total) {
    return new CallTree(this.parent, this.frame, total, this.#links);
  }

  children(node) {
    const found = [];
    for (let child = this.#links.first[node]; child !== 0; child = this.#links.next[child]) found.push(child);
    return found;
  }

  address(node) {
    return { zoom: node, depth: 0 };
  }

  find({ zoom }) {
    let node = zoom < this.parent.length ? zoom : 0;
    while (node > 0 && !(this.total[node] > 0)) node = this.parent[node];
    return node;
  }

  seek() {}
}

/** The nodes from the root down to `node`. */
export function pathTo({ parent }, node) {
  const path = [node];
  while (path.at(-1) !== 0) path.push(parent[path.at(-1)]);
  return path.reverse();
}

/** The weight under the frames that are true in `matches`, counted once where they nest. */
export function matchedWeight({ parent, frame, total }, matches) {
  const isCounted = new Uint8Array(parent.length);
  let sum = 0;
  for (let node = 1; node < parent.length; node++) {
    isCounted[node] = isCounted[parent[node]];
    if (isCounted[node] || !matches[frame[node]]) continue;
    isCounted[node] = 1;
    sum += total[node];
  }
  return sum;
}

/** The heaviest nodes of those frames that weigh `least`, without their recursive calls. Those under `top` come first. */
export function matchingNodes(tree, matches, least, top) {
  tree.seek(matches);
  const { parent, frame, total } = tree;
  const lastMatch = new Int32Array(parent.length).fill(-1); // the innermost matching frame on the way to each node
  const isUnderTop = new Uint8Array(parent.length);
  const found = numbersWhere(parent.length, (node) => {
    isUnderTop[node] = node === top || isUnderTop[parent[node]];
    if (node === 0) return false;
    const above = lastMatch[parent[node]];
    lastMatch[node] = matches[frame[node]] ? frame[node] : above;
    return lastMatch[node] !== above && total[node] > 0 && total[node] >= least;
  });
  return greatest(found, mostSteps, (node) => total[node] + isUnderTop[node] * total[0]);
}
