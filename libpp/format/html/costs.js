// The costs of one event, and their sums over what the reader has chosen. See report/page/event_costs.h.

/** The weights of the stacks that pass through each node, from those of the stacks that end there. */
function addUp(parent, self) {
  const total = self.slice();
  for (let node = total.length - 1; node > 0; node--) total[parent[node]] += total[node];
  return total;
}

/** An entry is the weight of one stack in one part and bucket. */
export class EventCosts {
  #node;
  #part;
  #bucket;
  #weight;
  #scale;
  #partCount;
  #bucketCount;

  constructor(event, partCount, bucketCount, unpack) {
    const { costs, calls, inclusive } = event;
    const amounts = (text) => unpack(text, Float64Array).map((weight) => weight / this.#scale);
    this.#scale = 10 ** event.decimals;
    this.#partCount = partCount;
    this.#bucketCount = bucketCount;
    this.#weight = unpack(costs.weight, Float64Array).map((grains) => grains * costs.grain);
    this.#place(unpack(costs.step, Float64Array));
    this.calls = { ...calls, weight: amounts(calls.weight) };
    for (const column of ["caller", "callee", "part"]) this.calls[column] = unpack(calls[column]);
    this.inclusive = { frame: unpack(inclusive.frame), weight: amounts(inclusive.weight) };
  }

  /**
   * By node of the stacks. `hasPart` has a flag for each part. `range` is {from, to} in buckets, or null for all
   * of them and what has no time.
   */
  byStack(nodeCount, hasPart, range) {
    const { from, to } = range ?? { from: 0, to: this.#bucketCount + 1 };
    const [node, part, bucket, weight] = [this.#node, this.#part, this.#bucket, this.#weight];
    const sums = new Float64Array(nodeCount);
    for (let at = 0; at < node.length; at++)
      if (bucket[at] >= from && bucket[at] < to && hasPart[part[at]]) sums[node[at]] += weight[at];
    return this.#scale === 1 ? sums : sums.map((sum) => sum / this.#scale);
  }

  /** For each of `count` groups, its weight in each bucket and last without a time. A part may have the group -1. */
  byGroup(groupOfPart, count) {
    const sums = Array.from({ length: count }, () => new Float64Array(this.#bucketCount + 1));
    for (let at = 0; at < this.#part.length; at++) {
      const group = groupOfPart[this.#part[at]];
      if (group >= 0) sums[group][this.#bucket[at]] += this.#weight[at] / this.#scale;
    }
    return sums;
  }

  #place(steps) {
    const rowLength = this.#bucketCount + 1;
    this.#node = new Int32Array(steps.length);
    this.#part = new Uint16Array(steps.length);
    this.#bucket = new Uint16Array(steps.length);
    for (let at = 0, position = 0; at < steps.length; at++) {
      position += steps[at];
      const row = Math.floor(position / rowLength);
      const node = Math.floor(row / this.#partCount);
      this.#node[at] = node;
      this.#part[at] = row - node * this.#partCount;
      this.#bucket[at] = position - row * rowLength;
    }
  }
}

/**
 * All figures of one choice of parts and time. `self` and `total` are by node of the stacks, `ofFrames` has the
 * same by frame, and `down` is the flame graph's tree.
 */
export function sumCosts(stacks, costs, hasPart, range) {
  const { parent, frame, isOutermost, mergedNode, merged, frameCount, gapFrame } = stacks;
  const self = costs.byStack(parent.length, hasPart, range);
  const total = addUp(parent, self);
  const ofFrames = { self: new Float64Array(frameCount), total: new Float64Array(frameCount) };
  const mergedSelf = new Float64Array(merged.parent.length);
  for (let node = 1; node < parent.length; node++) {
    if (total[node] === 0) continue;
    ofFrames.self[frame[node]] += self[node];
    if (isOutermost[node]) ofFrames.total[frame[node]] += total[node];
    mergedSelf[mergedNode[node]] += self[node];
  }

  // What stacks with gaps have lost is known only for the event as a whole.
  const isWhole = !range && hasPart.every(Boolean);
  const inGaps = gapFrame < 0 ? 0 : ofFrames.total[gapFrame];
  const { calls, inclusive } = costs;
  if (isWhole) inclusive.frame.forEach((each, at) => (ofFrames.total[each] = inclusive.weight[at]));
  const hasCall = inclusive.frame.length > 0 ? () => isWhole : (at) => !range && hasPart[calls.part[at]];
  const down = Object.assign(merged.weighed(addUp(merged.parent, mergedSelf)), { self: mergedSelf });
  return { self, total, sum: total[0], ofFrames, down, calls, hasCall, inGaps, isLow: inGaps > 0 && !isWhole };
}
