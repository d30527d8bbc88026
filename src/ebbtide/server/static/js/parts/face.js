// One side of a card, and any other text that comes from one.

import { h } from "../dom.js";
import { hasFormula, typeset } from "./maths.js";
import { attachments } from "./media.js";

const size = (text) => (text.length > 70 ? "long" : text.length > 24 ? "medium" : "short");

/** Make an element of a card's text, which runs in its own direction, or of its markup if it has any. */
export function written(selector, text, html) {
  const element = h(selector, { dir: "auto" }, text);
  if (html) element.innerHTML = html; // The server sanitises it, and the content security policy stands behind that.
  typeset(element);
  return element;
}

export const face = ({ text, html, media }, { play = false } = {}) =>
  h(`div.face.${size(text)}`, written(html ? "div" : "div.plain", text, html), attachments(media, play));

export const isPlain = ({ text, html, media }) => !html && !media.length && !hasFormula(text);

/** A question's prompt, with the answer that it claims if it is true or false. */
export const posed = ({ prompt, claim }, options) => [
  face(prompt, options),
  claim != null && written("p.claim", claim),
];
