// Building elements. Strings always become text nodes, so nothing a user wrote is ever read as markup.

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...rest);
}

/** h("a.button", { href }, "Learn") makes <a class="button" href=...>Learn</a>. The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** Replace an element's children. Lists are flattened, and null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** Attributes that let a control be clicked while the keyboard stays where it was. */
export const keepFocus = { onmousedown: (event) => event.preventDefault() };

/** Hold a place for content that takes a while, so that the rest of the page need not wait for it. */
export function later(promise) {
  const place = h("p.empty.waiting", "Working it out…");
  promise.then(
    (content) => place.replaceWith(content),
    (error) => place.replaceWith(h("p.notice.wrong", error.message)),
  );
  return place;
}

/** Make a function that runs `load` after a pause in the calls, and shows only the newest result. */
export function latest(load, show, pause = 150) {
  let newest = 0;
  return async () => {
    const turn = ++newest;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (turn !== newest) return;
    const result = await load();
    if (turn === newest) show(result);
  };
}
