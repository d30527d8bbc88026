// A deck's cards, a page at a time, to search and edit.

import { api } from "../api.js";
import { fill, h, latest } from "../dom.js";
import { editCard } from "../parts/card-editor.js";
import { cardTable } from "../parts/card-table.js";
import { deckFrame, deckHeading } from "../parts/deck-frame.js";
import { select } from "../parts/forms.js";
import { groupPicker } from "../parts/groups.js";
import { icon } from "../parts/icons.js";
import { closeDialogs, confirmFirst } from "../parts/notices.js";
import { count } from "../words.js";

const PAGE = 50;
const ORDERS = [
  ["deck", "In order"],
  ["weakest", "Weakest first"],
];

export async function cardsPage({ id }) {
  const listed = (query) => api.get(`decks/${id}/cards`, { ...query, limit: PAGE });
  const [deck, groups, first] = await Promise.all([api.get(`decks/${id}`), api.get(`decks/${id}/groups`), listed()]);
  const picker = groupPicker(groups, first.total);
  let offset = 0;
  const search = h("input", { type: "search", dir: "auto", placeholder: "Search", "aria-label": "Search the cards" });
  const order = select({ "aria-label": "Order" }, ORDERS);
  const list = h("div.panel.stack", { tabindex: -1 });
  const load = async () => {
    const filter = { search: search.value, ...picker.value() };
    return { filter, ...(await listed({ ...filter, order: order.value, offset })) };
  };
  const update = latest(load, show, 100);
  const turnTo = (start) => {
    offset = start;
    return update();
  };
  search.oninput = order.onchange = picker.element.onchange = () => turnTo(0);

  /** The table is drawn anew, so the keyboard is put back on the row it was in. */
  async function changed(row) {
    const [now] = await Promise.all([api.get(`decks/${id}`), update()]);
    page.firstChild.replaceWith(deckHeading(now));
    if (row != null) (list.querySelectorAll(".tools button")[row] ?? add).focus();
  }

  function show(found) {
    const { cards, total } = found;
    if (!cards.length && offset) return turnTo(offset - PAGE);
    if (!total)
      return fill(
        list,
        h(
          "p.empty",
          { role: "status" },
          search.value || picker.element.selectedIndex ? "No card matches." : "No cards yet. Add the first one.",
        ),
      );
    fill(
      list,
      total > 1 && suspensionRow(id, found, () => changed().then(() => list.focus())),
      cardTable(cards, {
        onEdit: (card) => editCard(id, card, () => changed(cards.indexOf(card))),
        grouped: picker.isNeeded,
      }),
      total > PAGE &&
        pager(offset, total, async (start) => {
          await turnTo(start);
          list.focus();
          list.scrollIntoView();
        }),
    );
  }

  show(first);
  const add = h("button.button", { onclick: () => editCard(id, null, changed) }, icon("add"), "New card");
  const controls = [
    h("div.search", search),
    picker.isNeeded && h("div.group-picker", picker.element),
    h("div", order),
    add,
  ];
  const page = deckFrame(deck, h("div.stack", h("div.row", controls), list));
  return page;
}

/** `filter` is the one that found these cards, whatever has been typed since. */
function suspensionRow(deck, { total, suspended, filter }, changed) {
  const button = (verb, affected, consequence) => {
    const act = async () => {
      await api.post(`decks/${deck}/suspensions`, { ...filter, suspended: verb === "Suspend" });
      closeDialogs();
      await changed();
    };
    const onclick = () => confirmFirst(`${verb} ${count(affected, "card")}?`, consequence, verb, act);
    return affected > 0 && h("button.button.quiet", { onclick }, `${verb} all`);
  };
  return h(
    "div.row.apart.suspension",
    h("span.small.muted", count(total, "card"), suspended > 0 && `, ${suspended.toLocaleString()} suspended`),
    h(
      "div",
      button("Suspend", total - suspended, "A suspended card keeps its history, but is not asked until you resume it."),
      button("Resume", suspended, "A resumed card carries on from its history."),
    ),
  );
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
