/** @import { Mistake, Query, Visit } from "../types.js" */
/** @import { Round } from "./round.js" */
import { hasCode, sentenceOf } from "../api/http.js";
import { squareOf } from "../board/squares.js";
import { addressOf, keepPlace, keptPlace } from "../place.js";
import { batchPanel } from "../review/batch.js";
import { searchOf } from "../review/search.js";
import { tokensOf } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { counted } from "../ui/words.js";
import { exercise } from "./exercise.js";
import { forget } from "./memory.js";
import { advance, newRound, skip } from "./round.js";

/**
 * Whose mistakes the address asks for: a side's in one game, or those of a search.
 * @param {URLSearchParams} address
 * @returns {Promise<{games: Query, moves: Query, isOwn: (mistake: Mistake) => boolean, back: Node}>}
 */
async function subjectOf(address) {
  const [id, side] = [address.get("game"), address.get("side")];
  if (id) {
    const back = h("a", { href: `#/games/${encodeURIComponent(id)}` }, "Back to the game");
    return { games: { ids: id }, moves: {}, isOwn: (each) => !side || each.side === side, back };
  }
  const { values, games, moves } = await searchOf(address);
  /** @param {Mistake} mistake A guest's seats have no name to search by. */
  const isOwn = ({ game, side }) => {
    const seats = values.mine ? tokensOf(game) : {};
    return Object.keys(seats).length === 0 || side in seats;
  };
  return {
    games,
    moves,
    isOwn,
    back: h("a", { href: addressOf("/archive", values) }, "Back to the games"),
  };
}

/** @param {Visit} visit */
export async function open({ query, signal }) {
  setTitle("Practice");
  const { games, moves, isOwn, back } = await subjectOf(query);
  const element = h("div");
  const refusal = notice();
  let screen = new AbortController();
  /** @type {Round} */
  let round;
  /** Whoever typed the last move gets the field again for the next position. */
  let isTyping = false;
  element.addEventListener("submit", () => (isTyping = true));
  element.addEventListener("pointerdown", ({ target }) => (isTyping &&= !squareOf(target)));

  /** Stops what the screen before was doing. */
  function nextScreen() {
    screen.abort();
    screen = new AbortController();
    return AbortSignal.any([signal, screen.signal]);
  }

  function keep() {
    if (!signal.aborted) keepPlace({ practice: round });
  }

  /** @type {(title: string, sentence: string, ...ways: Node[]) => void} */
  function say(title, sentence, ...ways) {
    const heading = h("h1", { tabindex: -1 }, title);
    fill(refusal);
    fill(
      element,
      h("div", { class: "dead-end" }, heading, h("p", {}, sentence), ...ways, refusal, back),
    );
    heading.focus({ preventScroll: true });
  }

  /** @type {(label: string, work: () => Promise<unknown>) => Node} */
  const way = (label, work) => actionButton(label, refusal, work, { class: "primary" });

  async function begin() {
    const chosen = await withKey(() => newRound({ ...games, ...moves }, isOwn));
    round = chosen.round;
    if (round.size > 0) return show();
    if (!signal.aborted) keepPlace({ practice: undefined });
    const { found } = chosen;
    const retry = () => begin().catch((error) => fill(refusal, sentenceOf(error)));
    const batch = batchPanel(games, (_, hasEnded) => hasEnded && retry(), nextScreen()).element;
    if (!found[0]) return say("No mistakes to retry", "Mistakes come from reviewed games.", batch);
    const restart = way("Start again", () => {
      forget(found);
      return begin();
    });
    say("All done", `You have been through ${counted(found.length, "position")}.`, restart, batch);
  }

  /** @param {(round: Round) => void} step */
  async function moveOn(step) {
    step(round);
    await show();
  }

  async function show() {
    const until = nextScreen();
    const { queue, size, solved } = round;
    keep();
    if (!queue[0]) {
      const score = `You solved ${solved} of ${size} at the first try.`;
      return say("Round complete", score, way("Go on", begin));
    }
    const on = { changed: keep, next: () => moveOn(advance), skip: () => moveOn(skip) };
    element.inert = true;
    const parts = await exercise(round, on, until).catch((error) => ({ error }));
    element.inert = false;
    if ("error" in parts) {
      const isGone = hasCode(parts.error, "not_found");
      return say(
        "This position did not load",
        isGone ? "Its game was deleted, changed or reviewed again." : sentenceOf(parts.error),
        ...(isGone ? [] : [way("Try again", show)]),
        actionButton("Skip", refusal, on.skip),
      );
    }
    const place = queue[0].isRepeat
      ? `Once more, with ${queue.length} to go`
      : `Position ${size - queue.filter(({ isRepeat }) => !isRepeat).length + 1} of ${size}`;
    const progress = h(
      "section",
      { class: "card stack", "aria-label": "Progress" },
      h("div", { class: "row spread" }, h("strong", {}, place), back),
      h("progress", { max: size, value: size - queue.length, "aria-label": "Positions finished" }),
      parts.source,
    );
    fill(
      element,
      h(
        "div",
        { class: "game practice" },
        h("div", { class: "table" }, parts.board),
        h("div", { class: "panels" }, parts.panel, progress),
      ),
    );
    (isTyping ? parts.input : parts.title).focus({ preventScroll: true });
  }

  const kept = /** @type {Round | undefined} */ (keptPlace().practice);
  if (kept) round = kept;
  await (kept ? show() : begin());
  return element;
}
