// A practice test: choose its length, sit it, see it marked. The paper and its responses survive a reload.

import { api, me, newId } from "../api.js";
import { h } from "../dom.js";
import { checkbox, field, form } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { marked } from "../practice/marked.js";
import { paper } from "../practice/paper.js";
import { refresh } from "../router.js";
import { inTab } from "../storage.js";
import { FORMATS } from "../words.js";

const PAPER_FORMATS = ["recall", "choice", "true_false"];

export async function practicePage({ id }) {
  const deck = await api.get(`decks/${id}`);
  const key = `test/${me.learner}/${id}`;
  const test = JSON.parse(inTab.get(key));
  const keep = (state) => inTab.set(key, JSON.stringify(state));
  const moveOn = async (state) => {
    keep(state);
    await refresh();
    scrollTo(0, 0);
  };
  const stage = test ? (test.feedback ? marked : paper)(deck, test, keep, moveOn) : setUp(deck, moveOn);
  return h(
    "div.stack.loose.narrow",
    h(
      "div.stack.tight",
      h("div.row", h("a.row.small", { href: `#/decks/${id}` }, icon("back"), h("bdi", deck.name))),
      h("h1", "Practice test"),
    ),
    stage,
  );
}

function setUp(deck, moveOn) {
  const start = async (fields) => {
    if (!fields.has("formats")) throw new Error("Tick at least one format.");
    const { questions } = await api.post(`decks/${deck.id}/papers`, {
      size: Number(fields.get("size")),
      formats: fields.getAll("formats"),
    });
    if (!questions.length) throw new Error("A test needs a card that is being studied and has an answer in words.");
    await moveOn({ questions, id: newId(), responses: questions.map(() => null) });
  };
  return h(
    "section.panel",
    form(
      start,
      h("p.muted", "Cards are drawn at random, as in a real exam, and nothing is marked until you hand it in."),
      field(
        "Questions",
        h("input", { name: "size", type: "number", required: true, min: 1, max: 200, value: Math.min(20, deck.cards) }),
      ),
      h(
        "fieldset",
        h("legend", "Formats"),
        PAPER_FORMATS.map((value) => checkbox(FORMATS[value].name, { name: "formats", value, checked: true })),
      ),
      h("div.row", h("button.button.primary", "Start the test")),
    ),
  );
}
