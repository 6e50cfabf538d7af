// Elements are built from nodes and strings, never from markup, so text always stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's children, skipping the absent ones.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] A function under `onclick` listens for `click`.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Rebuilds children only when `inputs` have changed, so focus and typing survive other updates.
 * @param {Element} element
 * @param {unknown} inputs
 * @param {() => Child[]} children
 */
export function redraw(element, inputs, children) {
  const key = JSON.stringify(inputs);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  fill(element, ...children());
}

/** @type {(element: Element, text: string) => void} */
export const write = (element, text) => redraw(element, text, () => [text]);

/** @param {string} selector Of an element in `index.html`. */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} name Of a symbol in `index.html`. */
export const icon = (name) =>
  svg(
    "svg",
    { class: `icon ${name}`, "aria-hidden": "true" },
    svg("use", { href: `#icon-${name}` }),
  );

/** @param {string} [sentence] Left out, the notice is unseen until it is filled. */
export const notice = (sentence) => h("p", { class: "notice", role: "alert" }, sentence);

/** @param {string} sentence For screen readers. */
export function announce(sentence) {
  const announcer = find("#announcer");
  if (announcer.childElementCount > 4) announcer.firstChild?.remove();
  announcer.append(h("p", {}, sentence));
}

const title = { screen: "", alert: "" };

function writeTitle() {
  document.title = [title.alert, title.screen, "Plyboard"].filter(Boolean).join(" · ");
}

/** @param {string} screen */
export function setTitle(screen) {
  title.screen = screen;
  writeTitle();
}

/** @param {string} alert Goes before every screen's title, until it is set to nothing. */
export function setTitleAlert(alert) {
  if (alert === title.alert) return;
  title.alert = alert;
  writeTitle();
}

const REACTION_MS = 400;
/** @type {WeakMap<Element, number>} */
const arrivals = new WeakMap();

/**
 * For buttons that have just appeared or moved unasked. A tap that was already on its way was
 * meant for something else, so they ignore it.
 * @param {Element} element
 */
export function ignoreEarlyTaps(element) {
  element.classList.add("arriving");
  clearTimeout(arrivals.get(element));
  arrivals.set(
    element,
    setTimeout(() => element.classList.remove("arriving"), REACTION_MS),
  );
}
