/** @import { Step } from "../moves/tree.js" */
/** @import { Visit } from "../types.js" */
import { getGame, getRelated } from "../api/routes.js";
import { chessBoard } from "../board/chess-board.js";
import { gridBoard } from "../board/grid-board.js";
import { lineThrough } from "../moves/tree.js";
import { addressOf, keepAddress } from "../place.js";
import { announce, h, setTitle } from "../ui/dom.js";
import { sidesOf } from "../ui/words.js";
import { aboutPanel } from "./about.js";
import { commentary } from "./commentary.js";
import { LiveGame, withMoves } from "./live-game.js";
import { moveList } from "./move-list.js";
import { headline, spokenMove } from "./narration.js";
import { playerBar } from "./player-bar.js";
import { reviewPanel } from "./review.js";
import { statusPanel } from "./status.js";
import { stepper } from "./stepper.js";
import { gameTools } from "./tools.js";
import { typedMoveForm } from "./typed-move.js";
import { Variations } from "./variations.js";

/** @param {Visit} visit */
export async function open({ id, query, signal }) {
  const live = new LiveGame(await withMoves(await getGame(id)), draw, signal);
  const related = live.game.outcome ? await getRelated(id) : null;
  const isChess = live.game.kind === "chess";
  /** @type {number | null} The ply being looked at, or null to keep up with the game. */
  let browsed = /^\d+$/.test(query.get("ply") ?? "") ? Number(query.get("ply")) : null;
  /** @type {Step | null} The move being looked at in a variation. */
  let aside = null;
  let isTurnedRound = false;
  const shownPly = () => Math.min(browsed ?? Infinity, live.game.ply);

  /** @param {number} ply */
  function goTo(ply) {
    browsed = ply >= live.game.ply ? null : Math.max(ply, 0);
    aside = null;
    arrive();
  }

  /** @param {Step} step */
  function enter(step) {
    aside = step;
    browsed = lineThrough(step)[0].ply;
    arrive();
  }

  /** @param {number} ply Along the line being looked at, which before a variation is the game. */
  function stepTo(ply) {
    const step = aside && lineThrough(aside).findLast((each) => each.ply <= ply);
    if (step) enter(step);
    else goTo(ply);
  }

  /** @returns {[number, number]} */
  const place = () =>
    aside ? [aside.ply, lineThrough(aside).at(-1)?.ply ?? 0] : [shownPly(), live.game.ply];

  function arrive() {
    const move = aside ?? live.moves[shownPly() - 1];
    announce(move ? spokenMove(live.game, move) : "The starting position.");
    draw();
    keepAddress(addressOf(`/games/${id}`, { ply: browsed }), signal);
  }

  function turnRound() {
    isTurnedRound = !isTurnedRound;
    draw();
  }

  /** @param {string} move */
  const play = (move) => live.game.turn && live.act(live.game.turn, "moves", move);
  const board = isChess ? chessBoard(play) : gridBoard(live.game, play);
  const [top, bottom] = [playerBar(live, signal), playerBar(live, signal)];
  const status = statusPanel(live, () => goTo(Infinity), signal);
  const review = reviewPanel(live, Boolean(related?.review), goTo, draw, signal);
  const variations = new Variations(live, draw, signal);
  const moves = moveList(live, variations, goTo, enter);
  const comment = commentary(live, variations, enter);
  const tools = gameTools(live, related);
  const steps = stepper(place, stepTo, isChess && turnRound, signal);
  const typed = typedMoveForm(live);
  const about = aboutPanel(live);
  const record = h(
    "section",
    { class: "card record", "aria-label": "Moves" },
    moves.element,
    typed.element,
    tools.element,
  );
  const panels = [
    status.element,
    review.element,
    steps.element,
    record,
    comment.element,
    about.element,
  ];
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
    const next = aside ? null : judgements[ply];
    const view = aside ? variations.viewOf(aside) : live.viewAt(ply);
    // Fetching the neighbours now makes the next step instant.
    if (browsed !== null) for (const near of [ply - 1, ply + 1]) live.viewAt(near);
    if (view) {
      board.show({
        view,
        flipped,
        playable: browsed === null && !pending && held.includes(game.turn ?? ""),
        pending: (browsed === null && pending?.move) || null,
        better: next?.label ? next.best_move : null,
      });
    }
    top.show(sides[flipped ? 0 : 1], ply);
    bottom.show(sides[flipped ? 1 : 0], ply);
    element.dataset.status = game.status;
    status.show(browsed !== null && !game.outcome);
    review.show(ply, aside !== null);
    moves.show(ply, aside, judgements);
    comment.show(ply, aside);
    tools.show(ply, aside);
    steps.show();
    typed.show();
    about.show(ply, aside?.position, judgements.length > 0);
    if (!signal.aborted) setTitle(headline(live));
  }

  draw();
  live.follow();
  return element;
}
