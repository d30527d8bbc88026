// A deck's cards, a page at a time, to search and edit.

import { api } from "../api.js";
import { fill, h, latest } from "../dom.js";
import { editCard } from "../parts/card-editor.js";
import { cardTable } from "../parts/card-table.js";
import { deckFrame, deckHeading } from "../parts/deck-frame.js";
import { select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";

const PAGE = 50;
const ORDERS = [
  ["deck", "In order"],
  ["weakest", "Weakest first"],
];

export async function cardsPage({ id }) {
  let offset = 0;
  const search = h("input", { type: "search", dir: "auto", placeholder: "Search", "aria-label": "Search the cards" });
  const order = select({ "aria-label": "Order" }, ORDERS);
  const list = h("div.panel.stack", { tabindex: -1 });
  const load = () => api.get(`decks/${id}/cards`, { search: search.value, order: order.value, offset, limit: PAGE });
  const update = latest(load, show, 100);
  const turnTo = (start) => {
    offset = start;
    return update();
  };
  search.oninput = order.onchange = () => turnTo(0);

  /** The table is drawn anew, so the keyboard is put back on the row it was in. */
  async function changed(row) {
    const [now] = await Promise.all([api.get(`decks/${id}`), update()]);
    page.firstChild.replaceWith(deckHeading(now));
    if (row != null) (list.querySelectorAll(".tools button")[row] ?? add).focus();
  }

  function show({ cards, total }) {
    if (!cards.length && offset) return turnTo(offset - PAGE);
    if (!total)
      return fill(
        list,
        h("p.empty", { role: "status" }, search.value ? "No card matches." : "No cards yet. Add the first one."),
      );
    fill(
      list,
      cardTable(cards, (card) => editCard(id, card, () => changed(cards.indexOf(card)))),
      total > PAGE &&
        pager(offset, total, async (start) => {
          await turnTo(start);
          list.focus();
          list.scrollIntoView();
        }),
    );
  }

  const [deck, first] = await Promise.all([api.get(`decks/${id}`), load()]);
  show(first);
  const add = h("button.button", { onclick: () => editCard(id, null, changed) }, icon("add"), "New card");
  const page = deckFrame(deck, h("div.stack", h("div.row", h("div.search", search), h("div", order), add), list));
  return page;
}

function pager(offset, total, turn) {
  const end = Math.min(offset + PAGE, total);
  return h(
    "div.row.apart",
    h("span.small.muted", `${(offset + 1).toLocaleString()}–${end.toLocaleString()} of ${total.toLocaleString()}`),
    h(
      "div.row",
      h("button.button", { disabled: !offset, onclick: () => turn(offset - PAGE) }, "Previous"),
      h("button.button", { disabled: end === total, onclick: () => turn(end) }, "Next"),
    ),
  );
}
