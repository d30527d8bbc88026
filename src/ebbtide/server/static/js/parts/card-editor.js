// The dialog that makes, changes, suspends or deletes a card.

import { api, newId } from "../api.js";
import { fill, h } from "../dom.js";
import { composing, field, filePicker, form } from "./forms.js";
import { icon } from "./icons.js";
import { confirmFirst, dialog, toast } from "./notices.js";

const BLANK = { text: "", media: [] };

/** Edit `card`, or make new cards one after another if it is null. `changed` is called after each change. */
export function editCard(deck, card, changed) {
  const path = `decks/${deck.id}/cards`;
  dialog(card ? "Edit card" : "New card", (close) => {
    const question = side(deck, "Question", card?.question ?? BLANK);
    const answer = side(deck, "Answer", card?.answer ?? BLANK);
    const sides = () => ({ ...question.value("question"), ...answer.value("answer") });
    const finish = async (request) => {
      await request;
      close();
      await changed();
    };
    const change = (fields) => finish(api.patch(path, fields, { item: card.item, cue: card.cue }));
    const remove = () =>
      confirmFirst("Delete this card?", "It will be gone in every direction it is asked.", "Delete", () =>
        finish(api.delete(path, { item: card.item })),
      );
    const add = async () => {
      await api.post(path, sides());
      answer.clear();
      question.clear();
      toast("Card added.");
      await changed();
    };
    const editor = form(
      card ? () => change(sides()) : add,
      question.element,
      answer.element,
      h("p.small.muted", "Separate answers that are all right with a semicolon. Words in (brackets) are optional."),
      h(
        "div.row.apart",
        h(
          "div.row",
          card &&
            h(
              "button.button",
              { type: "button", onclick: () => change({ suspended: !card.suspended }) },
              card.suspended ? "Resume" : "Suspend",
            ),
          card && h("button.button.danger", { type: "button", onclick: remove }, "Delete"),
        ),
        h(
          "div.row",
          h("button.button", { type: "button", onclick: close }, card ? "Cancel" : "Done"),
          h("button.button.primary", card ? "Save" : "Add card"),
        ),
      ),
    );
    editor.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !composing(event)) editor.requestSubmit();
    });
    return editor;
  });
}

/** The text and attachments of one side. */
function side(deck, label, { text, media }) {
  const input = h("textarea", { rows: 2, dir: "auto" }, text);
  const files = h("div.row");
  let names;
  const list = (kept) => {
    names = kept;
    const detach = (name) =>
      h(
        "button.button.quiet",
        {
          type: "button",
          "aria-label": `Remove ${name}`,
          onclick: () => list(names.filter((other) => other !== name)),
        },
        name,
        icon("wrong"),
      );
    fill(files, names.map(detach), picker);
  };
  const attach = async (file) => {
    // Phones call every photo image.jpg.
    const name = `${newId().slice(0, 6)}-${file.name}`;
    await api.put(`decks/${deck.id}/media/${encodeURIComponent(name)}`, file);
    list([...names, name]);
  };
  const picker = filePicker([icon("add"), "Picture or sound"], attach, "image/*,audio/*");
  picker.classList.add("quiet");
  list(media.map((file) => file.name));
  return {
    element: h("div.stack.tight", field(label, input), files),
    value: (key) => ({ [key]: input.value, [`${key}_media`]: names }),
    clear() {
      input.value = "";
      input.focus();
      list([]);
    },
  };
}
