// A deck's name and exam date, and taking it out or away.

import { api, url } from "../api.js";
import { h } from "../dom.js";
import { deckFrame } from "../parts/deck-frame.js";
import { field, form } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { confirmFirst, toast } from "../parts/notices.js";
import { go, refresh } from "../router.js";

export async function deckOptionsPage({ id }) {
  const deck = await api.get(`decks/${id}`);
  const [day, time] = deck.exam?.split("T") ?? ["", "09:00"];
  const save = async (fields) => {
    // With no zone, the server reads it in the learner's, which is also how it writes it.
    const exam = fields.get("day") ? `${fields.get("day")}T${fields.get("time") || "09:00"}` : null;
    await api.patch(`decks/${id}`, { name: fields.get("name"), exam });
    toast("Saved.");
    await refresh();
  };
  const remove = () =>
    confirmFirst(
      `Delete “${deck.name}”?`,
      "Its cards, pictures and sounds will be gone. Your past answers are kept.",
      "Delete",
      async () => {
        await api.delete(`decks/${id}`);
        go("/");
      },
    );
  const download = (type, label) =>
    h("a.button", { href: url(`decks/${id}/export`, { type }), download: true }, icon("download"), label);

  return deckFrame(
    deck,
    h(
      "div.columns",
      h(
        "section.panel",
        form(
          save,
          h("h2", "Exam and name"),
          h(
            "div.fields",
            field("Exam date", h("input", { type: "date", name: "day", value: day })),
            field("Time", h("input", { type: "time", name: "time", value: time.slice(0, 5) })),
          ),
          h(
            "p.small.muted",
            "With a date, study aims at the best score on that day. Without one, it keeps the cards for the long term.",
          ),
          field("Deck name", h("input", { name: "name", value: deck.name, required: true, dir: "auto" })),
          h("div.row", h("button.button.primary", "Save")),
        ),
      ),
      h(
        "section.panel.stack",
        h("h2", "Export"),
        h("p.muted", "An Anki package holds the pictures, sounds and your history too."),
        h("div.row", download("apkg", "Anki package"), download("csv", "Spreadsheet")),
        h("h2", "Delete"),
        h("div.row", h("button.button.danger", { onclick: remove }, "Delete this deck")),
      ),
    ),
  );
}
