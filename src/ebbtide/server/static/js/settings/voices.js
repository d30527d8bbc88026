// Choosing the voices that read a deck aloud. They belong to this device, so this browser keeps the choice.

import { fill, h } from "../dom.js";
import { field, select } from "../parts/forms.js";
import { chooseVoice, chosenVoice, localVoices, whenVoicesChange } from "../parts/speech.js";

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

/** Only the language is taken from a voice's tag, since systems spell the rest in ways of their own. */
const label = ({ lang, name }) => `${LANGUAGES.of(lang.match(/^[a-z]{2,3}/i)?.[0] ?? "und")}: ${name}`;

export function voiceFields(deck) {
  const fields = h("div.fields");
  const draw = () => {
    const voices = localVoices().map((voice) => [voice.voiceURI, label(voice)]);
    const choices = [
      ["", voices.length ? "Not read aloud" : "No voices found"],
      ...voices.sort(([, a], [, b]) => a.localeCompare(b)),
    ];
    const picker = (title, side) => {
      const onchange = ({ target }) => chooseVoice(deck, side, target.value);
      return field(title, select({ onchange }, choices, chosenVoice(deck, side)));
    };
    fill(fields, picker("Voice for questions", "question"), picker("Voice for answers", "answer"));
  };
  draw();
  whenVoicesChange(draw);
  return h("div.stack.tight", fields, h("p.small.muted", "Only voices that run on this device are offered."));
}
