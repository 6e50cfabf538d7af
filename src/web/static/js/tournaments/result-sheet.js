// A round's pairings with a field for each result. Its rows last as long as the round is shown, so
// news from the server never takes the focus or what is being typed.

/** @import { Pairing, Tournament } from "../types.js" */
import { announce, fill, h, redraw, write } from "../ui/dom.js";
import { counted, sidesOf } from "../ui/words.js";
import { readResult } from "./result-text.js";
import { resultDialog } from "./ruling.js";
import { pairingsFrame, ratedPlayer, resultLabel } from "./tables.js";
import { isCutOff, keepTyped, sender, sendResults, typedFor, typedIn } from "./typed-results.js";
import { byNumber, isBye, pairingsOf, scoreLine } from "./words.js";

const UNREADABLE = "This is not a result. Type 1, 0 or 5, or press Esc.";

/** @param {string | null | undefined} result */
const fieldText = (result) => (result ? scoreLine(result) : "");

/**
 * @param {() => Tournament} current
 * @param {(tournament: Tournament) => void} show
 * @param {AbortSignal} signal
 */
export function resultSheet(current, show, signal) {
  const { id } = current();
  const sides = sidesOf(current());
  const status = h("p", { class: "notice warning screen-only", role: "status" });
  const help = h(
    "p",
    { class: "muted legend screen-only", id: "result-keys" },
    `Type ${sides[0] === "x" ? "X" : "White"}'s score and press Enter: 1, 0, or 5 for a draw. For a forfeit type + or -, and -- if neither came. Type over a result to correct it.`,
  );
  const frame = h("div");
  const element = h("div", { class: "stack" }, help, frame, status);
  /** @type {ReturnType<typeof row>[]} */
  let rows = [];
  let round = 0;

  /** @type {(from: HTMLInputElement, step: number) => void} */
  function moveOn(from, step) {
    const inputs = [...frame.querySelectorAll("input")];
    const next = inputs[inputs.indexOf(from) + step] ?? from;
    next.focus();
    next.select();
  }

  /** @param {Pairing} pairing */
  function row(pairing) {
    const board = { id, round: pairing.round, board: pairing.board };
    const state = h("small", { class: "screen-only", id: `board-${pairing.board}` });
    const input = h("input", {
      inputmode: "numeric",
      enterkeyhint: "next",
      autocomplete: "off",
      maxlength: 12,
      "aria-describedby": state.id,
    });

    /** @param {string} text */
    function enter(text) {
      const result = readResult(text);
      keepTyped(
        board,
        result === undefined
          ? { text, isEntered: false, refusal: UNREADABLE }
          : { text: fieldText(result), isEntered: true },
      );
      announce(`Board ${pairing.board}: ${result === undefined ? UNREADABLE : scoreLine(result)}`);
      draw();
    }
    const isDraft = () => typedFor(board)?.isEntered === false;
    input.addEventListener("input", () => {
      keepTyped(board, { text: input.value, isEntered: false });
      draw();
    });
    input.addEventListener("focus", () => input.select());
    // Leaving the window or the screen may come between the 1 and the rest of 1/2.
    input.addEventListener("blur", () => {
      const isMeant = document.hasFocus() && !signal.aborted && input.isConnected;
      if (isMeant && isDraft() && !typedFor(board)?.refusal) enter(input.value);
    });
    input.addEventListener("keydown", (event) => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1, Escape: 0 }[
        event.key
      ];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      if (step === 0) keepTyped(board, null);
      // It moves on even after a slip, or the results that follow would go to the wrong boards.
      else if (isDraft()) enter(input.value);
      draw();
      moveOn(input, step);
    });
    const onclick = () => resultDialog(current(), pairing, async (result) => enter(result));
    const choose = h(
      "button",
      { class: "link", tabindex: -1, "aria-label": `Choose: board ${pairing.board}`, onclick },
      "Choose",
    );
    const [players, printed] = [
      sides.map(() => h("td")),
      h("span", { class: !isBye(pairing) && "paper-only" }),
    ];
    const element = h(
      "tr",
      {},
      h("th", { scope: "row" }, isBye(pairing) ? "–" : String(pairing.board)),
      players[0],
      h("td", {}, printed, ...(isBye(pairing) ? [] : [input, choose, state])),
      players[1],
    );

    /** @type {(latest: Pairing, entrants: ReturnType<typeof byNumber>) => void} */
    function update(latest, entrants) {
      pairing = latest;
      const pair = sides.map((side) => entrants.get(pairing.seats[side]));
      pair.forEach((entrant, at) =>
        redraw(players[at], [entrant?.name, entrant?.rating], () => ratedPlayer(entrant)),
      );
      fill(printed, resultLabel(current(), pairing));
      input.ariaLabel = `Board ${pairing.board}: ${pair.map((entrant) => entrant?.name).join(" against ")}`;
      const typed = typedFor(board);
      const text = typed?.text ?? fieldText(pairing.result);
      if (input.value !== text) {
        input.value = text;
        // Then the next key replaces it, as it would have replaced an empty field.
        if (document.activeElement === input) input.select();
      }
      input.ariaInvalid = typed?.refusal ? "true" : null;
      input.classList.toggle("unsaved", Boolean(typed));
      choose.hidden = Boolean(typed && !typed.refusal);
      write(
        state,
        typed ? (typed.refusal ?? (typed.isEntered ? "Not saved yet" : "Press Enter")) : "",
      );
    }
    return { element, update };
  }

  function draw() {
    const tournament = current();
    const [pairings, entrants] = [pairingsOf(tournament, round), byNumber(tournament)];
    redraw(frame, [round, pairings.length], () => {
      rows = pairings.map(row);
      return [
        pairingsFrame(
          tournament,
          round,
          rows.map(({ element }) => element),
        ),
      ];
    });
    pairings.forEach((pairing, at) => rows[at].update(pairing, entrants));
    const typed = typedIn(id);
    const waiting = isCutOff() ? typed.filter(({ isEntered }) => isEntered).length : 0;
    const elsewhere = typed.find((each) => each.round !== round && !each.isEntered);
    const sentences = [
      waiting > 0 &&
        `Connection lost. This browser keeps ${counted(waiting, "result")}, and goes on trying.`,
      elsewhere &&
        `What you typed for round ${elsewhere.round}, board ${elsewhere.board} is not saved.`,
    ];
    write(status, sentences.filter(Boolean).join(" "));
  }

  /** @param {Event} event */
  function onProgress(event) {
    const tournament = /** @type {CustomEvent<Tournament | null>} */ (event).detail;
    if (tournament?.id === id) show(tournament);
    draw();
  }
  sender.addEventListener("progress", onProgress, { signal });
  addEventListener("storage", draw, { signal });
  sendResults();

  return {
    element,
    /** @param {number} shown */
    show(shown) {
      round = shown;
      draw();
    },
  };
}
