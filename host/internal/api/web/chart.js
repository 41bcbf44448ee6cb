import { fill, find } from "./dom.js";
import { duration, rate, si } from "./format.js";

// The size of the chart's viewBox.
const width = 1000;
const height = 100;

/** @typedef {{ago: number, rate: number}} Point */

/**
 * Returns a round number that leaves a little room above the value.
 * @param {number} value
 */
function ceiling(value) {
  const least = Math.max(value * 1.05, 1);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return magnitude * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * magnitude >= least) ?? 10);
}

/**
 * Draws rates from zero up, and reads out the one under the pointer.
 * @param {Element} chart
 * @param {Point[]} points oldest first
 * @param {number} span the seconds from the left edge to the right
 */
export function drawChart(chart, points, span) {
  const top = ceiling(Math.max(0, ...points.map((point) => point.rate)));
  const x = (/** @type {Point} */ point) => (width * (1 - point.ago / span)).toFixed(1);
  const y = (/** @type {Point} */ point) => (height * (1 - point.rate / top)).toFixed(1);
  const trace = (/** @type {string} */ name, /** @type {string} */ path) => find(chart, name, SVGElement).setAttribute("d", path);

  const line = points.map((point, i) => `${i ? "L" : "M"}${x(point)} ${y(point)}`).join("");
  trace(".line", line);
  trace(".area", points[0] ? `${line}V${height}H${x(points[0])}Z` : "");
  fill(chart, { top: si(top, "H/s", 0), middle: si(top / 2, "H/s", 0), start: `${duration(span)} ago` });

  const plot = find(chart, "svg", SVGElement);
  plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const ago = (span * (box.right - event.clientX)) / box.width;
    const point = points.find((point) => point.ago <= ago) ?? points.at(-1);
    if (!point) return;
    trace(".cursor", `M${x(point)} 0V${height}`);
    fill(chart, { reading: `${rate(point.rate)} at ${new Date(Date.now() - 1000 * point.ago).toLocaleTimeString()}` });
  };
  plot.onpointerleave = () => {
    trace(".cursor", "");
    fill(chart, { reading: "" });
  };
}
