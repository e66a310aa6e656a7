// What one function costs in detail: its callers, its callees, and its lines with what they call.

/** Sums by key in which a stack counts once, however deep it recurses. Nodes must come in rising order. */
class InclusiveSums {
  weights = new Map();
  #nestedUntil = new Map();

  add(key, node, end, weight) {
    if (node < this.#nestedUntil.get(key)) return;
    this.#nestedUntil.set(key, end);
    this.weights.set(key, (this.weights.get(key) ?? 0) + weight);
  }
}

/** A call that the tree has too is listed because the tree has only part of it. */
function addListedCalls({ calls, hasCall }, thisEnd, otherEnd, frame, weights) {
  const listed = new Map();
  for (let at = calls[thisEnd].indexOf(frame); at >= 0; at = calls[thisEnd].indexOf(frame, at + 1))
    if (hasCall(at)) listed.set(calls[otherEnd][at], (listed.get(calls[otherEnd][at]) ?? 0) + calls.weight[at]);
  return new Map([...weights, ...listed]);
}

/** [key, weight], the heaviest first. */
function ranked(weights, isShown) {
  return [...weights].filter(([key, weight]) => isShown(key, weight)).sort((a, b) => b[1] - a[1]);
}

/**
 * `view` is from sumCosts(), with `least`, the lightest weight that is shown. `isCode(frame)` is false for what
 * only groups the functions. Returns {callers, callees, lines}: the calls are [frame, weight], and the lines
 * {line, self, total, callees}. The heaviest come first.
 */
export function costFunction(stacks, view, chosen, isCode) {
  const { parent, frame, end } = stacks;
  const [callers, callees, lineTotals] = [new InclusiveSums(), new InclusiveSums(), new InclusiveSums()];
  const lineSelves = new Map();
  const lineCallees = new Map();
  for (let node = 1; node < parent.length; node++) {
    const isOwn = frame[node] === chosen;
    const isCalled = frame[parent[node]] === chosen;
    if (!(isOwn || isCalled) || view.total[node] === 0) continue;
    const count = (sums, key) => sums.add(key, node, end[node], view.total[node]);
    if (isOwn) {
      const lines = stacks.linesOf(node);
      count(callers, frame[parent[node]]);
      for (const line of lines) count(lineTotals, line);
      lineSelves.set(lines.at(-1), (lineSelves.get(lines.at(-1)) ?? 0) + view.self[node]);
    }
    if (isCalled) {
      count(callees, frame[node]);
      for (const line of stacks.linesOf(parent[node])) {
        if (!lineCallees.has(line)) lineCallees.set(line, new InclusiveSums());
        count(lineCallees.get(line), frame[node]);
      }
    }
  }

  const calls = (weights) => ranked(weights, (other, weight) => isCode(other) && weight >= view.least);
  return {
    callers: calls(addListedCalls(view, "callee", "caller", chosen, callers.weights)),
    callees: calls(addListedCalls(view, "caller", "callee", chosen, callees.weights)),
    lines: ranked(lineTotals.weights, (line, weight) => line >= 0 && weight >= view.least).map(([line, total]) =>
      ({ line, total, self: lineSelves.get(line) ?? 0, callees: calls(lineCallees.get(line)?.weights ?? []) })),
    hasLinesBelowLeast: [...lineTotals.weights].some(([line, weight]) => line >= 0 && weight < view.least),
  };
}
