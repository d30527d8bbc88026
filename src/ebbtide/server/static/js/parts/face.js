// One side of a card, and any other text that comes from one.

import { h } from "../dom.js";
import { attachments } from "./media.js";

const size = (text) => (text.length > 70 ? "long" : text.length > 24 ? "medium" : "short");

/** Make an element of a card's text, which runs in its own direction. */
export const written = (selector, text) => h(selector, { dir: "auto" }, text);

export function face({ text, html, media }, { play = false } = {}) {
  const words = written(html ? "div" : "div.plain", text);
  if (html) words.innerHTML = html; // The server sanitises it, and the content security policy stands behind that.
  return h(`div.face.${size(text)}`, words, attachments(media, play));
}

/** A question's prompt, with the answer that it claims if it is true or false. */
export const posed = ({ prompt, claim }, options) => [
  face(prompt, options),
  claim != null && written("p.claim", claim),
];
