// What can be done beside answering: undo, replay, ask why, correct the card, change how questions are asked.

import { api } from "../api.js";
import { fill, h, keepFocus } from "../dom.js";
import { editCard } from "../parts/card-editor.js";
import { icon } from "../parts/icons.js";
import { replay } from "../parts/media.js";
import { closeButton, dialog } from "../parts/notices.js";
import { questionFields } from "../settings/questions.js";
import { allSaved } from "../settings/saving.js";
import { voiceFields } from "../settings/voices.js";
import { keyButton } from "./keys.js";

const OFFLINE = "No connection. Your answer is kept here, and will be sent as soon as there is one.";

const tool = (selector, key, attributes, ...label) =>
  keyButton(`button.button.quiet${selector}`, key, { ...attributes, ...keepFocus }, label);

export function tools(sitting, stage) {
  const { question, round, pending, turn } = sitting.state;
  const reason = h("p", { role: "status" });
  const explain = async () => {
    const { why } = await api.get("why", { item: question.item, cue: question.cue, deck: sitting.deck });
    fill(reason, why).className = "notice";
    stage.querySelector("[data-focus]").focus({ preventScroll: true });
  };
  const answer = turn?.feedback.answer ?? question?.answer; // A flashcard comes with its answer.
  const edit = () =>
    editCard(question.deck, { ...question, question: question.prompt, answer }, async () => {
      await sitting.resume();
      await sitting.proceed();
    });
  return [
    pending && sitting.offline && h("p.notice.close", { role: "alert" }, OFFLINE),
    h(
      "div.row.apart",
      tool("", "U", { disabled: !round.length || !!pending, onclick: () => sitting.undo() }, icon("undo"), "Undo"),
      question && tool(".replay", "R", { onclick: () => replay(stage) }, icon("sound"), "Replay"),
      answer && !pending && tool("", "E", { onclick: edit }, icon("edit"), "Edit card"),
      question && !turn && !pending && tool("", "W", { onclick: explain }, "Why this card?"),
    ),
    reason,
  ];
}

export function optionsButton(sitting) {
  const open = async () => {
    const deck = sitting.deck ?? sitting.state.question?.deck;
    const settings = await api.get("settings");
    const box = dialog("How you are asked", (close) => [
      h("p.small.muted", "All but the voices hold for every deck."),
      questionFields(settings),
      deck && voiceFields(deck),
      closeButton(close),
    ]);
    box.addEventListener("close", () => allSaved().then(() => sitting.resume()));
  };
  return h("button.button.quiet", { onclick: open, ...keepFocus }, "Options");
}
