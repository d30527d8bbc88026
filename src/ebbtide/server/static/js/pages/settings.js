// The learner's settings, saved as they change, and their data.

import { api, me, url } from "../api.js";
import { h } from "../dom.js";
import { checkbox, field, filePicker, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { confirmFirst, toast } from "../parts/notices.js";
import { clockTime, FORMATS } from "../words.js";

const THEMES = [
  ["", "Match this device"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

export async function settingsPage() {
  const settings = await api.get("settings");
  return h(
    "div.stack.loose.narrow",
    h("h1", "Settings"),
    dailyPanel(settings),
    questionsPanel(settings),
    appearancePanel(),
    dataPanel(),
  );
}

async function save(changes) {
  await api.patch("settings", changes);
  toast("Saved.");
}

/** Attributes that save a control under `name` when it changes. */
const saving = (name, read) => ({
  onchange: ({ target }) => target.reportValidity() && save({ [name]: read(target) }),
});

function dailyPanel({ minutes, target, zone, rollover }) {
  const number = (attributes) => h("input", { type: "number", required: true, ...attributes });
  const zones = [...new Set([zone, "UTC", ...Intl.supportedValuesOf("timeZone")])]
    .sort()
    .map((name) => [name, name.replaceAll("_", " ")]);
  const hours = Array.from({ length: 24 }, (_, hour) => [hour, clockTime(new Date(2001, 0, 1, hour))]);
  return h(
    "section.panel.stack",
    h("h2", "Each day"),
    h(
      "div.fields",
      field(
        "Minutes a day",
        number({ value: minutes, min: 1, max: 1440, ...saving("minutes", (input) => input.valueAsNumber) }),
        "Shared among all your decks.",
      ),
      field(
        "Target recall (%)",
        number({
          value: Math.round(target * 100),
          min: 50,
          max: 99,
          ...saving("target", (input) => input.value / 100),
        }),
        "Higher takes longer.",
      ),
    ),
    h(
      "div.fields",
      field(
        "Time zone",
        select(
          saving("zone", (input) => input.value),
          zones,
          zone,
        ),
      ),
      field(
        "A new day starts at",
        select(
          saving("rollover", (input) => Number(input.value)),
          hours,
          rollover,
        ),
      ),
    ),
  );
}

/** A group of checkboxes, of which at least one stays ticked. `choices` is a list of [value, label]. */
function someOf(legend, choices, chosen, onChange) {
  const onchange = ({ target, currentTarget }) => {
    const ticked = [...currentTarget.querySelectorAll(":checked")].map((box) => box.value);
    if (ticked.length) return onChange(ticked);
    target.checked = true;
    toast("At least one is needed.");
  };
  return h(
    "fieldset",
    { onchange },
    h("legend", legend),
    choices.map(([value, label]) => checkbox(label, { value, checked: chosen.includes(value) })),
  );
}

function questionsPanel({ formats, cues, strict, available_cues }) {
  const names = { forward: "Question → answer", backward: "Answer → question" };
  const asDeckHasThem = checkbox(
    "As each deck has them",
    { checked: !cues },
    "Untick this to be asked the other way round, or both ways.",
  );
  const directions = someOf(
    "Ask only",
    available_cues.map((cue) => [cue, names[cue] ?? cue]),
    cues ?? available_cues,
    (ticked) => save({ cues: ticked }),
  );
  directions.hidden = !cues;
  asDeckHasThem.onchange = ({ target }) => {
    directions.hidden = target.checked;
    return save({ cues: target.checked ? null : [...directions.querySelectorAll(":checked")].map((box) => box.value) });
  };
  return h(
    "section.panel.stack",
    h("h2", "Questions"),
    h("p.muted", "A card moves from choosing to typing as you come to know it."),
    someOf(
      "Formats",
      Object.entries(FORMATS).map(([format, { name }]) => [format, name]),
      formats,
      (ticked) => save({ formats: ticked }),
    ),
    h("fieldset", h("legend", "Directions"), asDeckHasThem),
    directions,
    h(
      "fieldset",
      h("legend", "Spelling"),
      checkbox(
        "Be strict",
        { checked: strict, ...saving("strict", (box) => box.checked) },
        "A typo or a missing accent counts as wrong.",
      ),
    ),
  );
}

function appearancePanel() {
  const onchange = ({ target }) => {
    localStorage.setItem("theme", target.value);
    applyTheme();
  };
  return h(
    "section.panel.stack",
    h("h2", "Appearance"),
    field("Theme", select({ onchange }, THEMES, localStorage.getItem("theme"))),
  );
}

function dataPanel() {
  const download = (address, label) => h("a.button", { href: address, download: true }, icon("download"), label);
  const leave = async (request) => {
    await request;
    localStorage.clear();
    sessionStorage.clear();
    location.assign("/");
  };
  const restore = (file) =>
    confirmFirst(
      "Restore this backup?",
      `Your decks, answers and settings will be replaced by those in ${file.name}.`,
      "Restore",
      () => leave(api.post("backup", file, { overwrite: true })),
    );
  const erase = () =>
    confirmFirst(
      "Delete everything?",
      "Every deck, answer and setting of yours will be gone for good.",
      "Delete everything",
      () => leave(api.delete("")),
    );
  return h(
    "section.panel.stack",
    h("h2", "Your data"),
    h("p.muted", "A backup holds your decks, pictures, sounds, answers and settings."),
    h(
      "div.row",
      download(url("backup"), "Back up"),
      filePicker([icon("upload"), "Restore"], restore),
      download(url("export"), "Answers as CSV"),
    ),
    h(
      "div.row",
      me.signed_in && h("button.button", { onclick: () => leave(api.delete("/v1/sign-in")) }, "Sign out"),
      h("button.button.danger", { onclick: erase }, "Delete everything"),
    ),
  );
}
