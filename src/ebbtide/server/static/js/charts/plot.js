// Axes for a chart, drawn at the size it is shown so that its text stays legible on a phone.

import { fill, h, svg } from "../dom.js";
import { percent } from "../words.js";

const MARGIN = { top: 10, right: 12, bottom: 24, left: 40 };
const LABEL_WIDTH = 72;

export const PERCENT_AXIS = { from: 0, to: 1, ticks: [0, 0.25, 0.5, 0.75, 1], label: percent };

const scale =
  ({ from, to }, start, end) =>
  (value) =>
    start + ((value - from) / (to - from)) * (end - start);

/**
 * Make a chart. An axis is { from, to, ticks, label }, `marks(x, y)` draws with the functions that place a value on
 * each, and `description` says in words what the picture shows.
 */
export function plot(description, across, up, marks) {
  const box = h("div.chart", { role: "img", "aria-label": description });
  const draw = ({ width, height }) => {
    if (!width) return; // It has left the page.
    const x = scale(across, MARGIN.left, width - MARGIN.right);
    const y = scale(up, height - MARGIN.bottom, MARGIN.top);
    const stride = Math.ceil((across.ticks.length * LABEL_WIDTH) / width);
    const rules = up.ticks.map((tick) => [
      svg("line.grid", { x1: x(across.from), x2: x(across.to), y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, up.label(tick)),
    ]);
    const labels = across.ticks
      .filter((_, at) => at % stride === 0)
      .map((tick) => svg("text", { x: x(tick), y: height - 4, "text-anchor": "middle" }, across.label(tick)));
    fill(box, svg("svg", { width, height, "aria-hidden": "true" }, rules, labels, marks(x, y)));
  };
  new ResizeObserver(([{ contentRect }]) => draw(contentRect)).observe(box);
  return box;
}

export const tooltip = (text) => svg("title", text);
