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

const scales = new Map([
  ["nanoseconds", { step: 1000, names: ["ns", "µs", "ms", "s"] }],
  ["bytes", { step: 1024, names: ["B", "KiB", "MiB", "GiB", "TiB"] }],
]);

/** A weight without its unit, unless that is time or memory. */
export function formatWeight(weight, unit) {
  const scale = scales.get(unit);
  if (!scale) return formatCount(weight);
  let power = 0;
  while (power + 1 < scale.names.length && weight >= scale.step ** (power + 1)) power++;
  const scaled = weight / scale.step ** power;
  return `${power === 0 || scaled >= 100 ? formatCount(Math.round(scaled)) : scaled.toPrecision(3)} ${scale.names[power]}`;
}

/** A weight with its unit. */
export function formatAmount(weight, unit) {
  if (scales.has(unit)) return formatWeight(weight, unit);
  return `${formatCount(weight)} ${weight === 1 ? unit.replace(/^(sample|event)s$/, "$1") : unit}`;
}
