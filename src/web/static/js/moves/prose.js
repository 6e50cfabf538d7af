/** @import { Child } from "../ui/dom.js" */
/** @import { Step } from "./tree.js" */
import { h } from "../ui/dom.js";
import { meaningsOf, proseOf, symbolsOf } from "./symbols.js";
import { numberOf, rivalsOf } from "./tree.js";

/**
 * Writes lines of a tree as a book would, with each move a button.
 * @param {string} start The position before ply 1.
 * @param {(step: Step) => void} goTo
 */
export function proseWriter(start, goTo) {
  /** @type {WeakMap<Step, HTMLElement>} */
  const buttons = new WeakMap();

  /** @param {string | null | undefined} comment */
  const said = (comment) => (proseOf(comment) ? [h("bdi", {}, proseOf(comment)), " "] : []);

  /** @type {(first: Step, isBranch: boolean) => Child[]} */
  function line(first, isBranch) {
    /** @type {Child[]} */
    const parts = said(first.lead);
    let isInterrupted = true;
    for (let step = first; step; step = step.children[0]) {
      const at = step;
      const number = numberOf(start, step.ply);
      const prefix = isInterrupted || number.endsWith(".") ? `${number} ` : "";
      const text = prefix + step.notation + symbolsOf(step.nags);
      const button = h(
        "button",
        { tabindex: -1, title: meaningsOf(step.nags), onclick: () => goTo(at) },
        text,
      );
      buttons.set(step, button);
      const rivals = step === first && isBranch ? [] : rivalsOf(step);
      const asides = [...said(step.comment), ...rivals.map(branch)];
      if (step !== first) parts.push(...said(step.lead));
      parts.push(button, " ", ...asides);
      isInterrupted = asides.length > 0;
    }
    return parts;
  }

  /** @param {Step} first */
  const branch = (first) => h("div", { class: "branch" }, ...line(first, true));

  return { line, branch, buttonOf: (/** @type {Step} */ step) => buttons.get(step) ?? null };
}

/**
 * Marks one button of a scrolling list as current, and keeps it in view.
 * @param {HTMLElement} list
 */
export function marker(list) {
  /** @type {HTMLElement | null} */
  let current = null;
  // Not `scrollIntoView`, which would also scroll the board off a phone's screen.
  function reveal() {
    list.scrollTop = current
      ? current.offsetTop - (list.clientHeight - current.offsetHeight) / 2
      : 0;
  }
  new ResizeObserver(reveal).observe(list);
  /** @param {HTMLElement | null} wanted */
  function mark(wanted) {
    if (wanted === current) return;
    current?.removeAttribute("aria-current");
    wanted?.setAttribute("aria-current", "step");
    // The list is one stop for the Tab key, and the arrow keys move within it.
    if (current) current.tabIndex = -1;
    if (wanted) wanted.tabIndex = 0;
    if (list.contains(document.activeElement)) wanted?.focus({ preventScroll: true });
    current = wanted;
    reveal();
  }
  return { mark, reveal };
}
