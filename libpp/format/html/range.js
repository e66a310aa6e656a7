// Ranges of time. One is {from, to}, in buckets, without `to`; or null for the whole run. `bounds` has the start
// of each bucket and the end of the last, in nanoseconds. As text, a range is what --time takes.

/** Without an exponent or trailing zeros. */
export function formatSeconds(nanoseconds) {
  return (nanoseconds / 1e9).toFixed(9).replace(/\.?0+$/, "");
}

export function formatRange(range, bounds) {
  return range ? `${formatSeconds(bounds[range.from])}-${formatSeconds(bounds[range.to])}` : "";
}

/** The bucket that holds a time, or the nearest. */
export function bucketAt(nanoseconds, bounds) {
  return Math.min(Math.max(bounds.findLastIndex((bound) => bound <= nanoseconds), 0), bounds.length - 2);
}

/** The buckets that the text's range reaches into. Either end may be empty. Null if it is no range of the run. */
export function parseRange(text, bounds) {
  const ends = /^\s*(\d*\.?\d*)\s*-\s*(\d*\.?\d*)\s*$/.exec(text);
  if (!ends) return null;
  const from = Math.round(Number(ends[1]) * 1e9);
  const to = ends[2] === "" ? Infinity : Math.round(Number(ends[2]) * 1e9);
  if (!(from < to && from < bounds.at(-1) && to > bounds[0])) return null;
  return { from: bucketAt(from, bounds), to: bucketAt(to - 1, bounds) + 1 };
}
