/** @import { Step } from "../moves/tree.js" */
/** @import { LineMove, View } from "../types.js" */
/** @import { Round } from "./round.js" */
import { Problem, sentenceOf } from "../api/http.js";
import { getReview, tryMove } from "../api/reviews.js";
import { getGame, getView } from "../api/routes.js";
import { chessBoard } from "../board/chess-board.js";
import { gridBoard } from "../board/grid-board.js";
import { spokenMove, subline } from "../game/narration.js";
import { stepByKeys } from "../game/stepper.js";
import { moveInput } from "../game/typed-move.js";
import { lineThrough } from "../moves/tree.js";
import { viewOfStep } from "../moves/views.js";
import { addressOf } from "../place.js";
import { lineList, treeOfLine } from "../review/lines.js";
import { aFault, numbered } from "../review/words.js";
import { withKey } from "../ui/api-key.js";
import { announce, fill, h, notice, write } from "../ui/dom.js";
import { onSubmit } from "../ui/fields.js";
import { dateName, playerName, sidesOf, titled } from "../ui/words.js";
import { hintsFor } from "./hints.js";
import { record } from "./round.js";

/** @param {{game: string, ply: number}} mistake */
async function load({ game: id, ply }) {
  const [game, view, review] = await Promise.all([
    getGame(id),
    getView(id, ply - 1),
    getReview(id),
  ]);
  const mistake = review.moves[ply - 1];
  if (!mistake?.label) throw new Problem(404, "not_found", "It is no longer marked as a mistake.");
  return { game, view, mistake, fault: aFault(mistake.label) };
}

/**
 * The first position of a round: its board, and the panel that judges the moves tried on it.
 * @param {Round} round
 * @param {{changed: () => void, next: () => void, skip: () => void}} on
 * @param {AbortSignal} signal
 */
export async function exercise(round, on, signal) {
  const { game, view, mistake, fault } = await load(round.queue[0]);
  const { attempt } = round;
  const { side, ply } = mistake;
  const played = numbered(game.start_position, mistake);
  const hints = hintsFor(mistake, view);
  /** @param {LineMove[]} moves */
  const treeOf = (moves) =>
    treeOfLine(game, { ply: ply - 1, position: view.position, turn: side }, moves);
  const best = treeOf(
    mistake.best_line[0]
      ? mistake.best_line
      : [{ move: mistake.best_move ?? "", notation: mistake.best_notation ?? "" }],
  );
  const inGame = treeOf([mistake, ...mistake.refutation]);
  const isOver = () => attempt.isRevealed || Boolean(attempt.verdict?.good);
  /** The step that is being looked at. A root stands for the position to solve. */
  let current = treeOf([]);
  /** @type {WeakMap<Step, View>} */
  const views = new WeakMap();
  /** @type {string | null} */
  let pending = null;

  const board = game.kind === "chess" ? chessBoard(judge) : gridBoard(view, judge);
  const title = h("h1", { tabindex: -1 });
  const text = h("p");
  const afterword = h("p", { class: "muted" });
  const given = h("p", { class: "notice warning" });
  const refusal = notice();
  const lines = lineList(game.start_position, enter);
  const input = moveInput(game);
  const form = h("form", { class: "joined" }, input, h("button", {}, "Try"));
  /** @type {(label: string, work: () => void, kind?: string) => HTMLButtonElement} */
  function button(label, work, kind) {
    const element = h("button", { class: kind }, label);
    // The second click of a double click would land on whatever takes this button's place.
    element.addEventListener("click", ({ detail }) => {
      if (detail < 2 && !pending && element.ariaDisabled !== "true") work();
    });
    return element;
  }
  const again = button("Try again", () => change(() => (attempt.verdict = null)), "primary");
  const hint = button("Hint", () =>
    change(() => record(round, { hints: attempt.hints + 1, verdict: null })),
  );
  const reveal = button("Answer", () =>
    change(() => record(round, { isRevealed: true, verdict: null })),
  );
  const skip = button("Skip", on.skip);
  const next = button("Next", on.next, "primary");

  /** @param {string} move */
  async function judge(move) {
    if (pending || isOver()) return false;
    pending = move;
    fill(refusal);
    enter(treeOf([]));
    try {
      const verdict = await withKey(() => tryMove(game.id, ply, move));
      pending = null;
      if (!signal.aborted) change(() => record(round, { verdict }));
      return true;
    } catch (error) {
      pending = null;
      fill(refusal, sentenceOf(error));
      drawBoard();
      return false;
    }
  }

  /** @param {() => unknown} work On the attempt. */
  function change(work) {
    const focused = document.activeElement;
    work();
    on.changed();
    fill(refusal);
    draw();
    announce(`${title.textContent}. ${text.textContent} ${given.textContent}`);
    if (isOver()) next.focus({ preventScroll: true });
    else if (focused instanceof HTMLElement && focused.hidden) title.focus({ preventScroll: true });
  }

  /** @param {Step} step */
  function enter(step) {
    current = step;
    drawBoard();
    if (!step.parent || views.has(step)) return;
    viewOfStep(game, step)
      .then((loaded) => views.set(step, loaded))
      .then(drawBoard, (error) => fill(refusal, sentenceOf(error)));
  }

  function drawBoard() {
    const isAtStart = !current.parent;
    const shown = isAtStart ? view : views.get(current);
    lines.mark(current);
    if (!shown) return;
    board.show({
      view: shown,
      flipped: side === "black",
      playable: isAtStart && !pending && !isOver(),
      pending,
      better: isAtStart && isOver() ? mistake.best_move : null,
    });
  }

  function draw() {
    const { verdict, isRevealed } = attempt;
    const tried = treeOf(verdict ? [verdict, ...verdict.refutation] : []);
    const why = `In the game, ${played} was ${fault}. ${mistake.explanation ?? ""}`;
    if (verdict) {
      write(title, `${verdict.notation} is ${verdict.good ? "good" : "not good enough"}`);
      write(text, verdict.explanation);
    } else if (isRevealed) {
      write(title, `${mistake.best_notation} was best`);
      write(text, why);
    } else {
      write(title, `${titled(side)} to move`);
      write(text, `${played} was ${fault}. Find a better move. ${subline(view)}`);
    }
    title.dataset.verdict = verdict ? String(verdict.good) : "";
    write(afterword, verdict?.good ? why : "");
    afterword.hidden = !verdict?.good;
    write(given, isOver() ? "" : hints.slice(0, attempt.hints).join(" "));
    lines.list(
      isOver()
        ? [
            ["Best", best],
            ["Played", inGame],
          ]
        : [["Your try", tried]],
    );
    again.hidden = !verdict || isOver();
    // It keeps its place, or one more click would give the answer away.
    hint.ariaDisabled = String(attempt.hints >= hints.length);
    hint.hidden = reveal.hidden = skip.hidden = form.hidden = isOver();
    next.hidden = !isOver();
    enter(treeOf([]));
    const first = verdict?.good && verdict.move === mistake.best_move ? best : tried;
    enter(first.children[0] ?? best);
  }

  onSubmit(form, async () => {
    if (await judge(input.value.trim())) input.value = "";
    else input.select();
  });
  stepByKeys((distance) => {
    const line = lineThrough(current);
    // Until it is solved, the only line to step along is that of the move tried.
    if (!isOver() && !attempt.verdict) return;
    const step = line.findLast((each) => each.ply <= current.ply + distance);
    enter(step ?? line[0]?.parent ?? current);
    announce(step ? spokenMove(game, step) : "The position to solve.");
  }, signal);
  draw();

  const players = sidesOf(game).map((each) => playerName(game, each));
  const source = h(
    "p",
    { class: "muted" },
    "From ",
    h("a", { href: addressOf(`/games/${game.id}`, { ply }) }, h("bdi", {}, players.join(" v "))),
    dateName(game) && `, ${dateName(game)}`,
  );
  const panel = h(
    "section",
    { class: "card stack status" },
    h("header", {}, title, text),
    refusal,
    h("div", { class: "row actions" }, again, next, hint, reveal, skip),
    given,
    afterword,
    lines.element,
    form,
  );
  return { board: board.element, panel, source, title, input };
}
