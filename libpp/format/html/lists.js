// Lists of numbers, which stand for rows, frames or nodes. There may be hundreds of thousands.

/** The numbers below `count` that pass `test`. */
export function numbersWhere(count, test) {
  const found = [];
  for (let at = 0; at < count; at++) if (test(at)) found.push(at);
  return found;
}

/** The `count` items of the greatest value, in order. Ties go by `tieOf`, and then stay as they were. */
export function greatest(items, count, valueOf, tieOf = () => 0) {
  let chosen = items;
  if (items.length > count) {
    // Typed arrays sort ten times as fast as a comparison function can.
    const values = new Float64Array(items.length);
    items.forEach((item, at) => (values[at] = valueOf(item)));
    const least = values.slice().sort()[items.length - count];
    chosen = items.filter((_, at) => values[at] >= least);
  }
  return chosen
    .map((item) => ({ item, value: valueOf(item), tie: tieOf(item) }))
    .sort((a, b) => b.value - a.value || b.tie - a.tie)
    .slice(0, count)
    .map(({ item }) => item);
}
