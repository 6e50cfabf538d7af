import { announce, fill, h } from "./dom.js";
import { field } from "./fields.js";

/**
 * Read-only text with a button that copies it.
 * @param {string} label
 * @param {string} value
 */
export function copyField(label, value) {
  const input = h("input", { readonly: true, value });
  input.addEventListener("focus", () => input.select());
  const button = h(
    "button",
    { type: "button", "aria-label": `Copy the ${label.toLowerCase()}` },
    "Copy",
  );
  button.addEventListener("click", async () => {
    input.select();
    try {
      await navigator.clipboard.writeText(input.value);
    } catch {
      // Plain HTTP, as on a home network, has only the older way.
      if (!document.execCommand("copy")) return;
    }
    announce("Copied.");
    fill(button, "Copied");
    setTimeout(() => fill(button, "Copy"), 2000);
  });
  return { element: h("div", { class: "joined" }, field(label, input), button), input };
}

/** @param {string} id Gives the link that lets anyone watch the game, or take an open seat. */
export const linkTo = (id) => `${location.origin}/#/games/${id}`;
