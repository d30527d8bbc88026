// How questions are asked: these fields stand both in Settings and in Learn.

import { h } from "../dom.js";
import { checkbox, field, select } from "../parts/forms.js";
import { toast } from "../parts/notices.js";
import { FORMATS } from "../words.js";
import { paceField } from "./device.js";
import { save, saving } from "./saving.js";

const SIDES = ["forward", "backward"];
const DIRECTIONS = [
  ["deck", "As each deck has them"],
  ["forward", "Question → answer"],
  ["backward", "Answer → question"],
  ["forward backward", "Both ways"],
];
const GAPS = "Gaps in a text";

export const questionFields = (settings) => [
  directionFields(settings),
  formatFields(settings),
  h(
    "fieldset",
    h("legend", "Spelling"),
    checkbox(
      "Be strict",
      { checked: settings.strict, ...saving("strict", (box) => box.checked) },
      "A typo or a missing accent counts as wrong.",
    ),
  ),
  paceField(),
];

const ticked = (group) => [...group.querySelectorAll(":checked")].map((box) => box.value);

function formatFields({ formats }) {
  const onchange = ({ target }) => {
    if (ticked(group).length) return save({ formats: ticked(group) });
    target.checked = true;
    toast("At least one format is needed.");
  };
  const group = h(
    "fieldset",
    { onchange },
    h("legend", "Formats"),
    Object.entries(FORMATS).map(([value, { name }]) => checkbox(name, { value, checked: formats.includes(value) })),
    h("p.small.muted", "A card moves from choosing to typing as you come to know it."),
  );
  return group;
}

/** Naming any cue turns off the rest, so cloze cards, which have no direction, stay on until they are unticked. */
function directionFields({ cues, available_cues }) {
  const further = Map.groupBy(
    available_cues.filter((cue) => !SIDES.includes(cue)),
    (cue) => (/^cloze\d+$/.test(cue) ? GAPS : `From “${cue}”`),
  );
  const isOn = (name) => (cues ? further.get(name).some((cue) => cues.includes(cue)) : name === GAPS);
  const others = h(
    "fieldset",
    h("legend", "Also ask"),
    [...further.keys()].map((name) => checkbox(name, { value: name, checked: isOn(name) })),
  );
  const choices = further.size ? [...DIRECTIONS, ["", "Only as ticked below"]] : DIRECTIONS;
  const direction = select({}, choices, cues ? SIDES.filter((side) => cues.includes(side)).join(" ") : "deck");
  const showOthers = () => (others.hidden = direction.value === "deck" || !further.size);
  const onchange = () => {
    showOthers();
    if (direction.value === "deck") return save({ cues: null });
    const sides = SIDES.filter((side) => direction.value.includes(side));
    const chosen = [...sides, ...ticked(others).flatMap((name) => further.get(name))];
    return chosen.length ? save({ cues: chosen }) : toast("Tick at least one way of asking.");
  };
  showOthers();
  return h("div.stack", { onchange }, field("Direction", direction), others);
}
