// A deck's subdecks and tags: the list that narrows its cards to one of them, and the line that names a card's own.

import { h } from "../dom.js";

const inOrder = new Intl.Collator([], { numeric: true }).compare;

/** Make the list from the API's groups, leaving out any level that holds all `total` cards. `value` gives API parameters. */
export function groupPicker({ subdecks, tags }, total) {
  const group = (label, kind, counts) => {
    const names = Object.keys(counts).filter((name) => counts[name] < total);
    const isTelling = (level, at, levels) => counts[levels.slice(0, at + 1).join("::")] !== total;
    const levels = (name) => name.split("::").filter(isTelling).join(" › ");
    const option = (name) =>
      h("option", { value: JSON.stringify({ [kind]: name }) }, `${levels(name)} (${counts[name].toLocaleString()})`);
    return names.length > 0 && h("optgroup", { label }, names.sort(inOrder).map(option));
  };
  const element = h(
    "select",
    { "aria-label": "Subdeck or tag" },
    h("option", { value: "{}" }, "All cards"),
    group("Subdecks", "subdeck", subdecks),
    group("Tags", "tag", tags),
  );
  return { element, isNeeded: element.length > 1, value: () => JSON.parse(element.value) };
}

/** Only a subdeck's last level is shown, as its first ones tend to be those of every other card too. */
export function groupLine({ subdeck, tags }) {
  const names = [subdeck.split("::").at(-1), ...tags.map((tag) => `#${tag}`)].filter(Boolean).join(" · ");
  return names ? h("p.groups.muted.one-line", { title: names }, names) : null;
}
