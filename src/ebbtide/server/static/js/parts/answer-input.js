// The box that an answer is typed in, with keys for the accented letters that the learner's keyboard may lack.

import { api } from "../api.js";
import { fill, h, keepFocus } from "../dom.js";

const CARDS_SAMPLED = 300;
const MOST_LETTERS = 16;
const ACCENTED = /(?![a-z])(?=\p{Script=Latin})\p{Ll}/gu;

const known = new Map();
addEventListener("hashchange", () => known.clear());

export function answerInput(question, attributes) {
  const input = h("input", {
    name: "answer",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    maxlength: 2000,
    "aria-label": "Your answer",
    ...attributes,
  });
  const keys = h("div.row.letters", { role: "toolbar", "aria-label": "Accented letters", onkeydown: arrowsMove });
  const key = (letter, at) =>
    h(
      "button.button",
      { type: "button", tabindex: at ? -1 : 0, onclick: () => type(input, letter), ...keepFocus },
      letter,
    );
  const id = JSON.stringify([question.deck, question.cue]);
  if (!known.has(id)) known.set(id, accentedLetters(question));
  known.get(id).then(
    (letters) => fill(keys, letters.map(key)),
    () => known.delete(id), // The question can be answered without them.
  );
  return [input, keys];
}

/** Take the letters from many answers, since those of this one alone would give it away. */
async function accentedLetters({ deck, cue }) {
  const { cards } = await api.get(`decks/${deck}/cards`, { limit: CARDS_SAMPLED });
  const answers = cards.filter((card) => card.cue === cue).map((card) => card.answer.text);
  const uses = {};
  for (const [letter] of answers.join("").normalize().toLowerCase().matchAll(ACCENTED))
    uses[letter] = (uses[letter] ?? 0) + 1;
  const commonestFirst = Object.keys(uses).sort((a, b) => uses[b] - uses[a]);
  return commonestFirst.slice(0, MOST_LETTERS).sort(new Intl.Collator().compare);
}

function type(input, letter) {
  input.setRangeText(letter, input.selectionStart, input.selectionEnd, "end");
  input.dispatchEvent(new Event("input"));
  input.focus();
}

function arrowsMove({ key, target }) {
  ({ ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling })[key]?.focus();
}
