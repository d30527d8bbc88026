// Learn: one question after another, in rounds, from one deck or from all of them.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { listenForKeys } from "../learn/keys.js";
import { answered, asking, waiting } from "../learn/question.js";
import { ROUND, Sitting } from "../learn/sitting.js";
import { dayDone, roundSummary } from "../learn/summary.js";
import { optionsButton, tools } from "../learn/tools.js";
import { icon } from "../parts/icons.js";
import { dialogIsOpen } from "../parts/notices.js";
import { hush, isSpeaking, voicesFor } from "../parts/speech.js";
import { movesOnAlone } from "../settings/device.js";
import { minutesSpent } from "../words.js";

const GLANCE_MS = 900;

export async function learnPage({ id, signal }) {
  const sitting = new Sitting(id ? Number(id) : null, signal);
  const [deck] = await Promise.all([id && api.get(`decks/${id}`), sitting.resume()]);
  const home = id ? `#/decks/${id}` : "#/";
  const [minutes, progress] = [h("span.small.muted"), h("div.progress")];
  const [stage, footer] = [h("section.panel.stage.stack.tidal"), h("footer.stack.tight")];
  const back = h(
    "a.button.quiet",
    { href: home },
    icon("back"),
    h("h1.one-line", { dir: "auto" }, deck?.name ?? "All decks"),
  );
  let drawn, glance;
  const moveOn = () => {
    if (isSpeaking()) glance = setTimeout(moveOn, GLANCE_MS / 3);
    else if (document.hasFocus() && !dialogIsOpen()) sitting.proceed();
  };

  sitting.onChange = () => {
    const { state } = sitting;
    fill(minutes, `${minutesSpent(state.today)} min`);
    fill(progress, (state.question || state.summary) && pips(state));
    fill(footer, tools(sitting, stage));
    // Another tab's news must not wipe an answer that is half typed.
    if (scene(state) === drawn || signal.aborted) return;
    drawn = scene(state);
    hush();
    stage.classList.toggle("fresh", !state.pending && !state.turn);
    const focused = fill(stage, content(sitting, home)).querySelector("[data-focus]");
    focused?.focus();
    focused?.scrollIntoView({ block: "nearest" }); // Focus alone leaves a button half below the edge of a phone.
    clearTimeout(glance);
    if (movesOnAlone() && state.turn && needsOnlyAGlance(state.turn.feedback)) glance = setTimeout(moveOn, GLANCE_MS);
  };
  signal.addEventListener("abort", hush);
  sitting.onChange();
  const page = h("div.learn.stack", h("header", back, minutes, optionsButton(sitting), progress), stage, footer);
  listenForKeys(page, signal);
  return page;
}

/** All that the stage shows. A question's prediction drifts with the clock, and is not shown. */
const scene = ({ id, question, pending, turn, summary }) =>
  JSON.stringify([id, { ...question, p: null }, question && voicesFor(question), !pending, turn?.feedback, summary]);

const needsOnlyAGlance = ({ verdict, answer }) => verdict === "correct" && !answer.media.length;

function content(sitting, home) {
  const { question, pending, turn, summary } = sitting.state;
  if (summary) return roundSummary(sitting.state, sitting);
  if (!question) return dayDone(sitting.state, sitting, home);
  if (turn) return answered(question, turn.feedback, sitting);
  return pending ? waiting(question, pending) : asking(question, sitting);
}

function pips({ round, question, turn }) {
  const tone = (at) => round[at]?.feedback.verdict ?? (at === round.length && question && !turn ? "current" : "");
  return h(
    "div.pips",
    { role: "progressbar", "aria-label": "This round", "aria-valuenow": round.length, "aria-valuemax": ROUND },
    Array.from({ length: ROUND }, (_, at) => h(`span.${tone(at)}`)),
  );
}
