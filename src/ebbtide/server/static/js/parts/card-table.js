// A table of cards, each with its recall, which opens its forgetting curve.

import { api } from "../api.js";
import { curveChart } from "../charts/curve.js";
import { h, later } from "../dom.js";
import { percent } from "../words.js";
import { face } from "./face.js";
import { groupLine } from "./groups.js";
import { icon } from "./icons.js";
import { closeButton, dialog } from "./notices.js";
import { meter } from "./standing.js";

/** With `grouped`, each card names its subdeck and tags. */
export function cardTable(cards, { onEdit, grouped } = {}) {
  const row = (card) =>
    h(
      card.suspended ? "tr.suspended" : "tr",
      h("td", face(card.question)),
      h("td", face(card.answer), grouped && groupLine(card)),
      h("td.recall", recall(card)),
      onEdit &&
        h(
          "td.tools",
          h(
            "button.button.quiet",
            { "aria-label": `Edit ${card.question.text || card.answer.text}`, onclick: () => onEdit(card) },
            icon("edit"),
          ),
        ),
    );
  const table = h(
    "table.cards.rated",
    h(
      "thead",
      h(
        "tr",
        h("th", "Question"),
        h("th", "Answer"),
        h("th.recall", "Recall"),
        onEdit && h("th.tools", h("span.spoken", "Edit")),
      ),
    ),
    h("tbody", cards.map(row)),
  );
  return h("div.card-list", table);
}

export const curveOf = (card) => later(api.get("curve", { item: card.item, cue: card.cue }).then(curveChart));

function recall(card) {
  if (card.suspended || card.p == null) return h("span.small.muted", card.suspended ? "Suspended" : "New");
  const onclick = () =>
    dialog(card.question.text || "Forgetting curve", (close) => [curveOf(card), closeButton(close)]);
  return h("button.gauge", { onclick, title: "Show the forgetting curve" }, meter(card.p), percent(card.p));
}
