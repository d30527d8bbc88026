// Preferences that belong to this browser rather than to the learner.

import { h } from "../dom.js";
import { checkbox, field, select } from "../parts/forms.js";
import { onDevice } from "../storage.js";

const THEMES = [
  ["", "Match this device"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function applyTheme() {
  document.documentElement.dataset.theme = onDevice.get("theme") ?? "";
}

export function themeField() {
  const onchange = ({ target }) => {
    onDevice.set("theme", target.value);
    applyTheme();
  };
  return field("Theme", select({ onchange }, THEMES, onDevice.get("theme")));
}

export const movesOnAlone = () => onDevice.get("brisk") === "true";

export const paceField = () =>
  h(
    "fieldset",
    h("legend", "Pace"),
    checkbox("Move on by itself after a right answer", {
      checked: movesOnAlone(),
      onchange: ({ target }) => onDevice.set("brisk", `${target.checked}`),
    }),
  );
