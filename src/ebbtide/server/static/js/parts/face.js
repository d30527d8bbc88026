// One side of a card: its text, pictures and sounds.

import { h } from "../dom.js";

const size = (text) => (text.length > 70 ? "long" : text.length > 24 ? "medium" : "short");

export function face({ text, html, media }, { play = false } = {}) {
  const words = h(html ? "div" : "div.plain", { dir: "auto" }, text);
  if (html) words.innerHTML = html; // The server sanitises it, and the content security policy stands behind that.
  const firstSound = media.find(({ type }) => !type.startsWith("image/"));
  const attachments = media.map((file) =>
    file.type.startsWith("image/")
      ? h("img", { src: file.url, alt: "Picture on the card" })
      : h("audio", {
          src: file.url,
          controls: true,
          preload: "none",
          autoplay: play && file === firstSound,
          "aria-label": "Sound on the card",
        }),
  );
  return h(`div.face.${size(text)}`, words, attachments);
}
