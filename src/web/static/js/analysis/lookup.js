/** @import { Step } from "../moves/tree.js" */
/** @import { Child } from "../ui/dom.js" */
import { hasCode, sentenceOf } from "../api/http.js";
import { askForKey } from "../ui/api-key.js";
import { fill, h } from "../ui/dom.js";

// Stepping quickly through a game asks about the last position only.
const SETTLE_MS = 200;

/**
 * Fills an element with what the server says of the position shown, asking once for each.
 * @template T
 * @param {HTMLElement} element
 * @param {() => Promise<T>} ask About the position shown now.
 * @param {(answer: T, step: Step) => Child[]} draw
 * @param {AbortSignal} signal
 */
export function lookup(element, ask, draw, signal) {
  /** @type {WeakMap<Step, T>} */
  const answers = new WeakMap();
  /** @type {Step | null} */
  let wanted = null;
  let timer = 0;

  /** @param {Child[]} content */
  function settle(...content) {
    fill(element, ...content).inert = false;
  }

  /** @param {Step} step */
  async function load(step) {
    if (signal.aborted) return;
    try {
      const answer = answers.get(step) ?? (await ask());
      answers.set(step, answer);
      if (step === wanted) settle(...draw(answer, step));
    } catch (error) {
      const isLocked = hasCode(error, "unauthorized");
      const retry = async () => (!isLocked || (await askForKey())) && load(step);
      const button = h(
        "button",
        { class: "link", onclick: retry },
        isLocked ? "Enter key" : "Try again",
      );
      const sentence = isLocked ? "This needs the server's key." : sentenceOf(error);
      if (step === wanted) settle(h("p", { class: "muted" }, sentence, " ", button));
    }
  }

  /** @param {Step | null} step Null shows nothing. */
  return function show(step) {
    if (step === wanted) return;
    wanted = step;
    clearTimeout(timer);
    if (!step) return settle();
    element.inert = true;
    if (answers.has(step)) load(step);
    else timer = setTimeout(() => load(step), SETTLE_MS);
  };
}
