// Learn: one question after another, in rounds, from one deck or from all of them.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { keyButton, listenForKeys } from "../learn/keys.js";
import { answered, asking, waiting } from "../learn/question.js";
import { ROUND, Sitting } from "../learn/sitting.js";
import { dayDone, roundSummary } from "../learn/summary.js";
import { icon } from "../parts/icons.js";

export async function learnPage({ id, signal }) {
  const sitting = new Sitting(id ? Number(id) : null, signal);
  const [deck] = await Promise.all([id && api.get(`decks/${id}`), sitting.start()]);
  const home = id ? `#/decks/${id}` : "#/";
  const [progress, stage, footer] = [h("header"), h("section.panel.stage.stack.tidal"), h("footer.stack.tight")];
  const back = h("a.button.quiet", { href: home }, icon("back"), h("h1", { dir: "auto" }, deck?.name ?? "All decks"));
  let drawn;

  sitting.onChange = () => {
    const { state } = sitting;
    fill(progress, back, minutes(state.today), (state.question || state.summary) && pips(state));
    fill(footer, tools(sitting));
    // Another tab's news must not wipe an answer that is half typed.
    const scene = JSON.stringify([
      state.id,
      state.question?.format,
      state.question?.prompt,
      !state.pending,
      state.turn?.feedback,
      state.summary,
    ]);
    if (scene === drawn) return;
    drawn = scene;
    stage.classList.toggle("fresh", !state.pending && !state.turn);
    fill(stage, content(sitting, home)).querySelector("[data-focus]")?.focus();
  };
  sitting.onChange();
  const page = h("div.learn.stack", progress, stage, footer);
  listenForKeys(page, signal);
  return page;
}

function content(sitting, home) {
  const { question, pending, turn, summary } = sitting.state;
  if (summary) return roundSummary(sitting.state, sitting);
  if (!question) return dayDone(sitting.state, sitting, home);
  if (turn) return answered(question, turn.feedback, sitting);
  return pending ? waiting(question, pending) : asking(question, sitting);
}

const minutes = (today) => h("span.small.muted", `${Math.floor(today.minutes_spent)} of ${today.minutes} min`);

function pips({ round, question, turn }) {
  const tone = (at) => round[at]?.feedback.verdict ?? (at === round.length && question && !turn ? "current" : "");
  return h(
    "div.pips",
    { role: "progressbar", "aria-label": "This round", "aria-valuenow": round.length, "aria-valuemax": ROUND },
    Array.from({ length: ROUND }, (_, at) => h(`span.${tone(at)}`)),
  );
}

function tools(sitting) {
  const { question, round, pending, turn } = sitting.state;
  const reason = h("p.small.muted", { role: "status" });
  const explain = async () => {
    const { why } = await api.get("why", { item: question.item, cue: question.cue, deck: sitting.deck });
    fill(reason, why).className = "notice";
    document.querySelector(".typing input")?.focus();
  };
  return [
    pending &&
      sitting.offline &&
      h(
        "p.notice.close",
        { role: "alert" },
        "No connection. Your answer is kept here, and will be sent as soon as there is one.",
      ),
    h(
      "div.row.apart",
      keyButton(
        "button.button.quiet",
        "U",
        { disabled: !round.length || !!pending, onclick: () => sitting.undo() },
        icon("undo"),
        "Undo",
      ),
      question && !turn && !pending && keyButton("button.button.quiet", "W", { onclick: explain }, "Why this card?"),
    ),
    reason,
  ];
}
