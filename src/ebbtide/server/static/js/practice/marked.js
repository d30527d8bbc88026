// A practice test once it is marked.

import { fill, h } from "../dom.js";
import { feedbackPanel, overruled } from "../parts/feedback.js";
import { tide } from "../parts/icons.js";
import { percent } from "../words.js";
import { answerId, numbered } from "./paper.js";

export function marked(deck, test, keep, moveOn) {
  const { questions, feedback } = test;
  const [score, tally] = [h("p.score", { tabindex: -1, "data-focus": true }), h("p.muted")];
  const recount = () => {
    const right = feedback.filter(({ correct }) => correct).length;
    fill(score, percent(right / questions.length));
    fill(tally, `${right} of ${questions.length} right. These answers count towards your plan.`);
  };
  const mark = (place, at) => {
    const { correct, typed, response } = feedback[at];
    const overrule = async () => {
      feedback[at] = await overruled(feedback[at], answerId(test, at));
      keep(test);
      recount();
      mark(place, at).focus();
    };
    return fill(
      place,
      feedbackPanel(feedback[at], { chosen: !correct && !typed && response }),
      !correct && typed && h("div.row", h("button.button.quiet", { onclick: overrule }, "I was right")),
    );
  };
  const entry = (question, at) =>
    h("li.panel.stack", numbered(question, at), mark(h("div.stack.tight", { tabindex: -1 }), at));
  recount();
  return [
    h(
      "section.panel.stack.centred.tidal",
      score,
      tally,
      h(
        "div.row.middle",
        h("a.button.primary", { href: `#/decks/${deck.id}/learn` }, "Learn"),
        h("button.button", { onclick: () => moveOn(null) }, "Another test"),
      ),
      tide(),
    ),
    h("ol.paper.stack", questions.map(entry)),
  ];
}
