// A practice test: choose its length, sit it, see it marked. The paper and its responses survive a reload.

import { api, me, newId } from "../api.js";
import { fill, h } from "../dom.js";
import { answerInput } from "../learn/question.js";
import { face } from "../parts/face.js";
import { feedbackPanel } from "../parts/feedback.js";
import { checkbox, composing, field, form } from "../parts/forms.js";
import { icon, tide } from "../parts/icons.js";
import { refresh } from "../router.js";
import { FORMATS, percent } from "../words.js";

const PAPER_FORMATS = ["recall", "choice", "true_false"];

export async function practicePage({ id }) {
  const deck = await api.get(`decks/${id}`);
  const key = `test/${me.learner}/${id}`;
  const test = JSON.parse(sessionStorage.getItem(key));
  const keep = (state) => sessionStorage.setItem(key, JSON.stringify(state));
  const moveOn = async (state) => {
    keep(state);
    await refresh();
    scrollTo(0, 0);
  };
  const stage = !test
    ? setUp(deck, moveOn)
    : test.result
      ? marked(deck, test, moveOn)
      : paper(deck, test, keep, moveOn);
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
    const { questions } = await api.post(`decks/${deck.id}/papers`, {
      size: Number(fields.get("size")),
      formats: fields.getAll("formats"),
    });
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

const heading = ({ format, prompt, claim }, at) =>
  h(
    "div.stack.tight",
    h("p.eyebrow", `${at + 1} · ${FORMATS[format].instruction}`),
    face(prompt),
    claim != null && h("p.claim", { dir: "auto" }, claim),
  );

function paper(deck, test, keep, moveOn) {
  const { questions, responses } = test;
  const tally = h("span.muted");
  const recount = () =>
    fill(tally, `${responses.filter((response) => response != null).length} of ${questions.length} answered`);
  const respond = (at, response) => {
    responses[at] = response;
    keep(test);
    recount();
  };
  const handIn = async () => {
    const answers = questions.map(({ item, cue, format, options, claim }, at) => ({
      id: `${test.id}-${at}`,
      question: { item, cue, format, options, claim },
      response: responses[at],
    }));
    await moveOn({ ...test, result: await api.post(`decks/${deck.id}/results`, answers) });
  };
  const entry = (question, at) =>
    h(
      "li.panel",
      h(
        "fieldset",
        h("legend", heading(question, at)),
        controls(question, at, responses[at], (response) => respond(at, response)),
      ),
    );
  return form(
    handIn,
    h("ol.paper.stack", { onkeydown: enterMovesOn }, questions.map(entry)),
    h(
      "div.row.apart",
      recount(),
      h(
        "div.row",
        h("button.button.quiet", { type: "button", onclick: () => moveOn(null) }, "Discard"),
        h("button.button.primary", "Hand in"),
      ),
    ),
  );
}

function controls(question, number, given, respond) {
  if (!question.options.length)
    return answerInput({ value: given, oninput: ({ target }) => respond(target.value.trim() || null) });
  const option = (text, at) =>
    h(
      "label.option",
      h("input", { type: "radio", name: `question-${number}`, checked: given === at, onchange: () => respond(at) }),
      h("span", { dir: "auto" }, text),
    );
  return h("div.options", question.options.map(option));
}

/** Enter would otherwise hand in the whole paper. */
function enterMovesOn(event) {
  if (event.key !== "Enter" || composing(event) || !event.target.matches("input")) return;
  event.preventDefault();
  const next = event.target.closest("li").nextElementSibling?.querySelector("input");
  (next ?? event.target.form.querySelector(".primary")).focus();
}

function marked(deck, { questions, result }, moveOn) {
  const entry = (feedback, at) => {
    const chosen = !feedback.correct && !feedback.typed && feedback.response;
    return h("li.panel.stack", heading(questions[at], at), feedbackPanel(feedback, { chosen }));
  };
  return [
    h(
      "section.panel.stack.centred.tidal",
      h("p.score", { tabindex: -1, "data-focus": true }, percent(result.score)),
      h("p.muted", `${result.right} of ${questions.length} right. These answers count towards your plan.`),
      h(
        "div.row.middle",
        h("a.button.primary", { href: `#/decks/${deck.id}/learn` }, "Learn"),
        h("button.button", { onclick: () => moveOn(null) }, "Another test"),
      ),
      tide(),
    ),
    h("ol.paper.stack", result.feedback.map(entry)),
  ];
}
