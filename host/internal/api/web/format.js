const prefixes = ["", "k", "M", "G", "T", "P", "E"];

/**
 * Writes a quantity as in "4.52 MH/s".
 * @param {number} value
 * @param {string} unit
 * @param {number} leastDecimals
 */
export function si(value, unit, leastDecimals = 2) {
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), prefixes.length - 1);
  const digits = { minimumFractionDigits: leastDecimals, maximumFractionDigits: 2 };
  return `${(value / 1000 ** power).toLocaleString("en", digits)} ${prefixes[power]}${unit}`;
}

/** @param {number} hashesPerSecond */
export const rate = (hashesPerSecond) => si(hashesPerSecond, "H/s");

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/**
 * Writes a time in its two largest units, as in "2 h 5 min".
 * @param {number} seconds
 */
export function duration(seconds) {
  const amounts = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const first = amounts.findIndex((amount) => amount > 0);
  const parts = ["d", "h", "min", "s"].map((unit, i) => (amounts[i] ? `${amounts[i]} ${unit}` : ""));
  return first < 0 ? "0 s" : parts.slice(first, first + 2).join(" ").trim();
}
