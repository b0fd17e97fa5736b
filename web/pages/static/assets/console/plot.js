// Bar charts in SVG, each with a summary and a table of its numbers. Their styles are in console.css. Positions are
// percentages and nothing is scaled, so the text has the same size on every screen.

import { element } from "../ui/dom.js";
import { note } from "../ui/form.js";
import { formatNumber } from "../ui/format.js";

const HEIGHT = 200;
const TOP = 20;
const BASELINE = HEIGHT - 24;
const ROW = 42;
const LINE = 16;
/** The most characters that the two labels of an axis can have and still share a line on a phone. */
const AXIS_LETTERS = 32;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  node.append(...children);
  return node;
}

/**
 * Returns the axis step: the smallest of 1, 2 or 5 times a power of ten that reaches `max` in four steps.
 * @param {number} max
 */
function stepFor(max) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, max / 4)));
  return power * ([1, 2, 5].find((factor) => 4 * factor * power >= max) ?? 10);
}

/**
 * Draws counts as columns.
 * @param {{label: string, count: number}[]} bars
 * @param {[first: string, last: string]} ends The labels at the two ends of the axis.
 */
export function columnChart(bars, [first, last]) {
  const max = Math.max(1, ...bars.map(({ count }) => count));
  const step = stepFor(max);
  const steps = Math.ceil(max / step);
  const y = (/** @type {number} */ count) => BASELINE - ((BASELINE - TOP) * count) / (steps * step);
  const margin = 3 + 1.5 * formatNumber(steps * step).length;
  const width = (100 - margin) / bars.length;
  const grid = Array.from({ length: steps + 1 }, (_, i) => i * step).flatMap((count) => [
    svgElement("line", { x1: 0, x2: "100%", y1: y(count), y2: y(count) }),
    svgElement("text", { x: 0, y: y(count) - 4 }, formatNumber(count)),
  ]);
  const drawn = bars.map(({ label, count }, i) =>
    svgElement(
      "rect",
      {
        x: `${margin + (i + 0.1) * width}%`,
        width: `${0.8 * width}%`,
        y: y(count),
        height: BASELINE - y(count),
        rx: 2,
      },
      svgElement("title", {}, `${label}: ${formatNumber(count)}`),
    ),
  );
  const from = svgElement("text", { x: `${margin}%`, y: HEIGHT - 5 }, first);
  const height = HEIGHT + (first.length + last.length > AXIS_LETTERS ? LINE : 0);
  const to = svgElement("text", { x: "100%", y: height - 5, "text-anchor": "end" }, last);
  return svgElement("svg", { height }, ...grid, ...drawn, from, to);
}

/**
 * Draws named values as rows.
 * @param {{label: string, name: string, value: number, shown: string}[]} bars
 */
export function rowChart(bars) {
  const max = Math.max(...bars.map(({ value }) => Math.abs(value))) || 1;
  const rows = bars.flatMap(({ label, name, value, shown }, i) => [
    // The nested SVG clips a long name before it reaches the value.
    svgElement(
      "svg",
      { y: i * ROW, width: "78%", height: 22 },
      svgElement("text", { y: 16 }, `${label} · `, svgElement("tspan", { class: "name" }, name)),
    ),
    svgElement("text", { class: "name", x: "100%", y: i * ROW + 16, "text-anchor": "end" }, shown),
    svgElement("rect", { y: i * ROW + 22, width: `${(100 * Math.abs(value)) / max}%`, height: 10, rx: 2 }),
  ]);
  return svgElement("svg", { height: bars.length * ROW }, ...rows);
}

/**
 * @param {SVGElement} chart
 * @param {string} summary The chart's text alternative.
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function figure(chart, summary, headings, rows) {
  chart.setAttribute("class", "chart");
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", summary);
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = rows.map((cells) =>
    element("tr", {}, ...cells.map((cell) => element("td", {}, element("bdi", {}, cell)))),
  );
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  return [note(summary), chart, element("details", {}, element("summary", {}, "The numbers"), table)];
}
