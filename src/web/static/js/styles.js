import { unreachable } from "./api/http.js";
import { find } from "./ui/dom.js";

/** @type {Map<string, Promise<unknown>>} */
const requested = new Map();

/** @param {string} name */
function request(name) {
  const link = /** @type {HTMLLinkElement} */ (find(`link[data-href$="/${name}.css"]`));
  const loading = new Promise((onload, onerror) =>
    Object.assign(link, { onload, onerror, href: link.dataset.href }),
  ).catch(() => {
    requested.delete(name);
    link.removeAttribute("href");
    unreachable();
  });
  requested.set(name, loading);
  return loading;
}

/**
 * Loads style sheets that `index.html` lists. Their order there is their order in the cascade.
 * @param {string} [names] Separated by spaces.
 */
export const loadStyles = (names) =>
  Promise.all(names?.split(" ").map((name) => requested.get(name) ?? request(name)) ?? []);
