// An expected score, with its range on a scale from nothing to full marks.

import { h } from "../dom.js";
import { figures } from "../parts/standing.js";
import { percent } from "../words.js";

export function scoreRange(tone, label, { mean, low, high }) {
  const at = (share) => `${share * 100}%`;
  return h(
    `div.stack.tight.${tone}`,
    h(
      "div.row.apart.baseline",
      figures([[percent(mean), label]]),
      h("span.small.muted", `${percent(low)} to ${percent(high)}`),
    ),
    h(
      "div.range",
      { "aria-hidden": "true" },
      h("span", { style: { left: at(low), width: at(high - low) } }),
      h("i", { style: { left: at(mean) } }),
    ),
  );
}
