// An expected score, with its range on a scale from nothing to full marks.

import { h } from "../dom.js";
import { percent } from "../words.js";

export function scoreRange(tone, label, { mean, low, high }) {
  const at = (share) => `${share * 100}%`;
  return h(
    `div.stack.tight.${tone}`,
    h("div.row.apart", h("dl.figures", h("div", h("dt", label), h("dd", percent(mean), h("span.small.muted", ` ${percent(low)} to ${percent(high)}`))))),
    h("div.range", { "aria-hidden": "true" }, h("span", { style: { left: at(low), width: at(high - low) } }), h("i", { style: { left: at(mean) } })),
  );
}
