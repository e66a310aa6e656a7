// How figures are written. They do not follow the reader's locale, so that two people see the same page.

const thousands = new Intl.NumberFormat("en-US");
const fractions = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

export function formatCount(count) {
  return (Math.abs(count) < 1 ? fractions : thousands).format(count);
}

export function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.005 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

// As in compare/comparison_words.cpp. Amounts below `least` are not scaled.
const scales = new Map([
  ["nanoseconds", { step: 1000, least: 1000, suffixes: [" ns", " µs", " ms", " s"] }],
  ["bytes", { step: 1024, least: 1024, suffixes: [" B", " KiB", " MiB", " GiB"] }],
]);
const countScale = { step: 1000, least: 1e5, suffixes: ["", "k", "M", "G"] };

/** A weight in three digits or a few more. It has no unit, unless that is time or memory. */
export function formatWeight(weight, unit) {
  if (weight === 0) return "0";
  const { step, least, suffixes } = scales.get(unit) ?? countScale;
  let power = 0;
  while (weight >= least && power + 1 < suffixes.length && weight >= step ** (power + 1)) power++;
  const scaled = weight / step ** power;
  return formatCount(scaled >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3))) + suffixes[power];
}

/** A weight with its unit. */
export function formatAmount(weight, unit) {
  if (scales.has(unit)) return formatWeight(weight, unit);
  return `${formatWeight(weight, unit)} ${weight === 1 ? unit.replace(/^(sample|event)s$/, "$1") : unit}`;
}

/** "1 line", "1,200 lines" */
export function countOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
