// Predicted against actual success, a dot for each band of predictions.

import { svg } from "../dom.js";
import { count, percent } from "../words.js";
import { PERCENT_AXIS, plot, tooltip } from "./plot.js";

export function calibrationChart(bins) {
  const most = Math.max(...bins.map((bin) => bin.answers));
  const said = bins.map(
    (bin) => `Expected ${percent(bin.predicted)}, got ${percent(bin.actual)}, over ${count(bin.answers, "answer")}`,
  );
  return plot(said.join("; "), PERCENT_AXIS, PERCENT_AXIS, (x, y) => [
    svg("line.guide", { x1: x(0), y1: y(0), x2: x(1), y2: y(1) }),
    svg("text", { x: x(0) + 6, y: y(1) + 16 }, "↑ you got right"),
    svg("text", { x: x(1), y: y(0) - 8, "text-anchor": "end" }, "expected →"),
    bins.map((bin, at) =>
      svg(
        "circle.dot",
        { cx: x(bin.predicted), cy: y(bin.actual), r: 4 + 7 * Math.sqrt(bin.answers / most) },
        tooltip(said[at]),
      ),
    ),
  ]);
}
