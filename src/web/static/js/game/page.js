/** @import { Visit } from "../types.js" */
import { getGame } from "../api/routes.js";
import { chessBoard } from "../board/chess-board.js";
import { gridBoard } from "../board/grid-board.js";
import { announce, h, setTitle } from "../ui/dom.js";
import { sidesOf } from "../ui/words.js";
import { aboutPanel } from "./about.js";
import { LiveGame, withMoves } from "./live-game.js";
import { moveList } from "./move-list.js";
import { headline, spokenMove } from "./narration.js";
import { playerBar } from "./player-bar.js";
import { reviewPanel } from "./review.js";
import { statusPanel } from "./status.js";
import { stepper } from "./stepper.js";
import { typedMoveForm } from "./typed-move.js";

/** @param {Visit} visit */
export async function open({ id, signal }) {
  const live = new LiveGame(await withMoves(await getGame(id)), draw, signal);
  const isChess = live.game.kind === "chess";
  /** @type {number | null} The ply being looked at, or null to keep up with the game. */
  let browsed = null;
  let isTurnedRound = false;
  const shownPly = () => Math.min(browsed ?? Infinity, live.game.ply);

  /** @param {number} ply */
  function goTo(ply) {
    browsed = ply >= live.game.ply ? null : Math.max(ply, 0);
    const move = live.moves[shownPly() - 1];
    announce(move ? spokenMove(live.game, move) : "The starting position.");
    draw();
  }

  function turnRound() {
    isTurnedRound = !isTurnedRound;
    draw();
  }

  /** @param {string} move */
  const play = (move) => live.game.turn && live.act(live.game.turn, "moves", move);
  const board = isChess ? chessBoard(play) : gridBoard(live.game, play);
  const [top, bottom] = [playerBar(live, signal), playerBar(live, signal)];
  const status = statusPanel(live, () => goTo(Infinity));
  const review = reviewPanel(live, goTo, draw, signal);
  const moves = moveList(live, goTo);
  const steps = stepper(() => [shownPly(), live.game.ply], goTo, isChess && turnRound, signal);
  const typed = typedMoveForm(live);
  const about = aboutPanel(live);
  const record = h(
    "section",
    { class: "card record", "aria-label": "Moves" },
    moves.element,
    typed.element,
  );
  const panels = [status.element, review.element, steps.element, record, about.element];
  const element = h(
    "div",
    { class: "game" },
    h("div", { class: "table" }, top.element, board.element, bottom.element),
    h("div", { class: "panels" }, ...panels),
  );

  function draw() {
    const { game, held, pending } = live;
    const ply = shownPly();
    if (ply === game.ply) browsed = null;
    const sides = sidesOf(game);
    const flipped = (held.length === 1 && held[0] === sides[1]) !== isTurnedRound;
    const judgements = review.judgements();
    const judged = judgements[ply - 1];
    const view = live.viewAt(ply);
    // Fetching the neighbours now makes the next step instant.
    if (browsed !== null) for (const near of [ply - 1, ply + 1]) live.viewAt(near);
    if (view) {
      board.show({
        view,
        flipped,
        playable: browsed === null && !pending && held.includes(game.turn ?? ""),
        pending: (browsed === null && pending?.move) || null,
        better: judged?.label ? judged.best_move : null,
      });
    }
    top.show(sides[flipped ? 0 : 1], ply);
    bottom.show(sides[flipped ? 1 : 0], ply);
    element.dataset.status = game.status;
    status.show(browsed !== null && !game.outcome);
    review.show(ply);
    moves.show(ply, judgements);
    steps.show();
    typed.show();
    about.show(ply, judgements.length > 0);
    if (!signal.aborted) setTitle(headline(live));
  }

  draw();
  live.follow();
  return element;
}
