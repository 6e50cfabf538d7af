import { h, icon } from "../ui/dom.js";

/** @type {[string, string, string, number][]} Each step's label, icon, key and distance. */
const STEPS = [
  ["Start of the game", "first", "Home", -Infinity],
  ["Previous move", "back", "ArrowLeft", -1],
  ["Next move", "next", "ArrowRight", 1],
  ["Latest move", "last", "End", Infinity],
];

/**
 * @param {(distance: number) => void} step
 * @param {AbortSignal} signal
 */
export function stepByKeys(step, signal) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const isTaken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
    const isTyping =
      event.target instanceof Element && event.target.closest("input, select, dialog");
    const distance = STEPS.find(([, , key]) => key === event.key)?.[3];
    if (isTaken || isTyping || !distance) return;
    event.preventDefault();
    step(distance);
  }
  addEventListener("keydown", onKey, { signal });
}

/**
 * The buttons and keys that step through a game.
 * @param {() => [number, number]} place The ply shown, and the last one.
 * @param {(ply: number) => void} goTo
 * @param {(() => void) | false} turnRound
 * @param {AbortSignal} signal
 */
export function stepper(place, goTo, turnRound, signal) {
  /** @type {(label: string, name: string, onclick: () => void) => HTMLElement} */
  const button = (label, name, onclick) =>
    h("button", { class: "quiet", "aria-label": label, title: label, onclick }, icon(name));
  /** @param {number} distance */
  const step = (distance) => goTo(place()[0] + distance);
  const steps = STEPS.map(([label, name, , distance]) => button(label, name, () => step(distance)));

  stepByKeys(step, signal);

  return {
    element: h(
      "div",
      { class: "card stepper" },
      ...steps,
      turnRound && button("Flip the board", "flip", turnRound),
    ),
    show() {
      const [ply, last] = place();
      // Not `disabled`, which would drop the focus at either end of the game.
      steps.forEach(
        (each, index) => (each.ariaDisabled = String(ply === (STEPS[index][3] < 0 ? 0 : last))),
      );
    },
  };
}
