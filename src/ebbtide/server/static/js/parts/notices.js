// Speaking up over the page: toasts and dialogs.

import { h } from "../dom.js";
import { form } from "./forms.js";

export function toast(message) {
  const note = h("p", message);
  document.querySelector(".toasts").replaceChildren(note);
  setTimeout(() => note.remove(), 2500 + 50 * message.length);
}

/** Open a modal dialog. `content` is given the function that closes it. */
export function dialog(title, content) {
  const close = () => box.close();
  const box = h(
    "dialog.panel",
    { "aria-label": title, onclose: () => box.remove() },
    h("div.stack", h("h2", { dir: "auto" }, title), content(close)),
  );
  addEventListener("hashchange", close, { once: true });
  document.body.append(box);
  box.showModal();
}

/** Ask before doing something that cannot be undone. */
export function confirmFirst(title, consequence, verb, act) {
  dialog(title, (close) =>
    form(
      async () => {
        await act();
        close();
      },
      h("p.muted", consequence),
      h(
        "div.row.end",
        h("button.button", { type: "button", onclick: close }, "Cancel"),
        h("button.button.danger", verb),
      ),
    ),
  );
}
