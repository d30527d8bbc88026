// The options for reading a deck's file, for when the preview is not right.

import { h } from "../dom.js";
import { field, select } from "./forms.js";

const LABELS = {
  separator: "Separator",
  card_separator: "Card separator",
  question: "Question column",
  answer: "Answer column",
  sheet: "Sheet",
  encoding: "Encoding",
  header: "Header row",
  table: "Read as a table",
  html: "Anki’s HTML",
};
const SWITCHES = ["header", "table", "html"];

/** Make the fields. `values` gives them as the API's parameters. */
export function readingOptions(onChange) {
  const control = (name) =>
    SWITCHES.includes(name)
      ? select({ name }, [
          ["", "Detected"],
          ["true", "Yes"],
          ["false", "No"],
        ])
      : h("input", { name, placeholder: "Detected", autocomplete: "off" });
  const controls = Object.keys(LABELS).map(control);
  const fields = h(
    "div.fields",
    { oninput: onChange },
    controls.map((each) => field(LABELS[each.name], each)),
  );
  return {
    element: h("details", h("summary", "Reading options"), fields),
    values: () => Object.fromEntries(controls.map(({ name, value }) => [name, value])),
  };
}

/** The reader's messages name its options as in `header=False`; here they should name these fields. */
export function withFieldNames(message) {
  return message.replace(/([Pp]ass )?`(\w+)(?:=(\w+))?`/g, (option, pass, name, value) => {
    if (!LABELS[name]) return option;
    const verb = { "pass ": "set ", "Pass ": "Set " }[pass] ?? "";
    return `${verb}“${LABELS[name]}”${value ? ` to ${{ True: "Yes", False: "No" }[value] ?? value}` : ""}`;
  });
}
