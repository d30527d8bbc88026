// Asking for a key, on a server that needs them.

import { api } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../parts/forms.js";

export function signInPage() {
  const signIn = async (fields) => {
    await api.post("/v1/sign-in", { key: fields.get("key").trim() });
    location.reload();
  };
  const key = h("input", {
    name: "key",
    type: "password",
    required: true,
    autocomplete: "current-password",
    "data-focus": true,
  });
  return h(
    "div.stack.loose.narrow.sign-in",
    h("div.stack.centred.hero", h("h1", "Sign in")),
    h(
      "section.panel",
      form(
        signIn,
        field("Your key", key, "Whoever runs this server can make you one."),
        h("div.row", h("button.button.primary", "Sign in")),
      ),
    ),
  );
}
