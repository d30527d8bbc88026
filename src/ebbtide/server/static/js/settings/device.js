// Preferences that belong to this browser rather than to the learner.

import { h } from "../dom.js";
import { checkbox, field, select } from "../parts/forms.js";

const THEMES = [
  ["", "Match this device"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

export function themeField() {
  const onchange = ({ target }) => {
    localStorage.setItem("theme", target.value);
    applyTheme();
  };
  return field("Theme", select({ onchange }, THEMES, localStorage.getItem("theme")));
}

export const movesOnAlone = () => localStorage.getItem("brisk") === "true";

export const paceField = () =>
  h(
    "fieldset",
    h("legend", "Pace"),
    checkbox("Move on by itself after a right answer", {
      checked: movesOnAlone(),
      onchange: ({ target }) => localStorage.setItem("brisk", target.checked),
    }),
  );
