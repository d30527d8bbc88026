// The dialog that makes, changes, suspends or deletes a card.

import { api, newId, url } from "../api.js";
import { fill, h } from "../dom.js";
import { composing, field, filePicker, form } from "./forms.js";
import { icon } from "./icons.js";
import { attachments } from "./media.js";
import { cancelOr, closeDialogs, confirmFirst, dialog, toast } from "./notices.js";

const BLANK = { text: "", media: [] };

/** Edit `card` in the deck with that id, or make one card after another if it is null. `changed` follows each change. */
export function editCard(deck, card, changed) {
  const path = `decks/${deck}/cards`;
  dialog(card ? "Edit card" : "New card", (close) => {
    const question = side(deck, "Question", card?.question ?? BLANK);
    const answer = side(deck, "Answer", card?.answer ?? BLANK);
    const sides = () => ({ ...question.value("question"), ...answer.value("answer") });
    const finish = async (request, news) => {
      await request;
      closeDialogs();
      toast(news);
      await changed();
    };
    const change = (fields) => finish(api.patch(path, fields, { item: card.item, cue: card.cue }), "Card saved.");
    const remove = () =>
      confirmFirst("Delete this card?", "It will be gone in every direction it is asked.", "Delete", () =>
        finish(api.delete(path, { item: card.item }), "Card deleted."),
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
        cancelOr(h("button.button.primary", card ? "Save" : "Add card"), close, card ? "Cancel" : "Done"),
      ),
    );
    editor.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !composing(event)) editor.requestSubmit();
    });
    return editor;
  });
}

/** The text and attachments of one side. */
function side(deck, label, { text, html, media }) {
  const row = h("div.row.attached");
  let files;
  const list = (kept) => {
    files = kept;
    const shown = (file) => {
      const onclick = () => list(files.filter((other) => other !== file));
      const remove = h(
        "button.button.quiet",
        { type: "button", "aria-label": `Remove ${file.name}`, onclick },
        icon("wrong"),
      );
      return h("div.face", attachments([file]), remove);
    };
    fill(row, files.map(shown), picker);
  };
  const attach = async (file) => {
    // Phones call every photo image.jpg.
    const name = `${newId().slice(0, 6)}-${file.name}`;
    const path = `decks/${deck}/media/${encodeURIComponent(name)}`;
    await api.put(path, file);
    list([...files, { name, type: file.type, url: url(path) }]);
  };
  // Words copied from a document come with a picture of themselves, which nobody wants.
  const onpaste = ({ clipboardData: pasted }) => !pasted.getData("text") && pasted.files[0] && attach(pasted.files[0]);
  const input = h("textarea", { rows: 2, dir: "auto", onpaste }, text);
  const picker = filePicker([icon("add"), "Picture or sound"], attach, "image/*,audio/*");
  picker.classList.add("quiet");
  list(media);
  return {
    element: h("div.stack.tight", field(label, input, html && "Changing this text removes its formatting."), row),
    value: (key) => ({ [key]: input.value, [`${key}_media`]: files.map((file) => file.name) }),
    clear() {
      input.value = "";
      input.focus();
      list([]);
    },
  };
}
